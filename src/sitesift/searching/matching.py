"""Which pages match a query. tantivy's own parser is not used: it gets `a AND NOT b` wrong."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise, product

import tantivy
from tantivy import Occur

from sitesift.page.words import is_unspaced
from sitesift.searching.index import Index, Word
from sitesift.searching.query import All, Any, Condition, Not, Phrase, Query, Site
from sitesift.searching.schema import schema, term_query
from sitesift.searching.sites import site_query
from sitesift.searching.vocabulary import language_of_term, name_of

# tantivy's BM25 only picks the pages that are then ranked with care, so these need not be exact.
_FIELD_BOOSTS = {"content": 1.0, "title": 0.5, "anchors": 0.3}
_NAME_BOOST = 2.0
# Bounds the ways to spell a phrase in which many words have several terms.
_MOST_SPELLINGS = 32


@dataclass(frozen=True, slots=True)
class Sought:
    """A query in the terms of one index."""

    words: list[Word]
    repeats: list[int]  # how often the query has each
    neighbours: list[tuple[int, int, int]]  # two of `words` that follow each other, and how far apart
    name: Word  # the whole query, as a title or a URL


def sought_in(index: Index, query: Query) -> Sought:
    """Stop words count only where there is nothing else, as in "to be or not to be"."""
    known = {text: word for text in dict.fromkeys(query.words) if (word := index.word(text)).terms}
    telling = [
        (place, text) for place, text in enumerate(query.words) if not _says_little(index, query, place)
    ]
    placed = [(place, text) for place, text in telling or enumerate(query.words) if text in known]
    repeats = Counter(text for _, text in placed)
    number = {text: at for at, text in enumerate(repeats)}
    neighbours = {(number[a], number[b], end - start) for (start, a), (end, b) in pairwise(placed) if a != b}
    name = index.known(query.text, [query.text, name_of(query.words)], ("names",))
    return Sought([known[text] for text in repeats], list(repeats.values()), sorted(neighbours), name)


def _says_little(index: Index, query: Query, place: int) -> bool:
    """A stop word, or a single character of a script without spaces where the query has it in a pair."""
    word = query.words[place]
    if len(word) == 1 and is_unspaced(word):
        return any(len(other) == 2 and word in other for other in query.words[max(0, place - 1) : place + 2])
    return index.is_stop_word(word)


def tantivy_query(index: Index, query: Query, sought: Sought) -> tantivy.Query:
    """Matches what the query matches, with a first score."""
    named = [tantivy.Query.boost_query(term_query("names", name), _NAME_BOOST) for name in sought.name.terms]
    scored = _any(named + _weighted_terms(index, sought))
    if query.condition is not None:
        required = _matching(index, query.condition)
    elif len(query.words) > 1 and len(query.text.split()) == 1:
        # `max_connections`, `e-mail` or a URL is one thing. Its parts stand in only if no page has it.
        required = _any([*named, _phrase(index, Phrase(query.words))])
        if not index.searcher.search(required, 1, count=False).hits:
            return scored
    else:
        return scored
    unscored = tantivy.Query.const_score_query(required, 0.0)
    return tantivy.Query.boolean_query([(Occur.Must, unscored), (Occur.Should, scored)])


def _weighted_terms(index: Index, sought: Sought) -> list[tantivy.Query]:
    # A word is as rare as all its terms together, however few pages are in one of the languages.
    return [
        tantivy.Query.boost_query(
            term_query(field, term), boost * repeats * index.rarity(word.pages) / index.rarity(pages)
        )
        for word, repeats in zip(sought.words, sought.repeats, strict=True)
        for term, pages in word.terms.items()
        for field, boost in _FIELD_BOOSTS.items()
    ]


def _matching(index: Index, condition: Condition) -> tantivy.Query:
    match condition:
        case Phrase():
            return _phrase(index, condition)
        case Site(address):
            return site_query(address)
        case Not(part):
            return tantivy.Query.boolean_query(
                [(Occur.Must, tantivy.Query.all_query()), (Occur.MustNot, _matching(index, part))]
            )
        case All(parts):
            return tantivy.Query.boolean_query([(Occur.Must, _matching(index, part)) for part in parts])
        case Any(parts):
            return _any([_matching(index, part) for part in parts])


def _phrase(index: Index, phrase: Phrase) -> tantivy.Query:
    field = "title" if phrase.in_title else "content"
    words = [index.word(text) for text in phrase.words]
    if len(words) == 1:
        return _any([term_query(field, term) for term in words[0].terms])
    spelled = []
    for language in index.statistics.languages:
        choices = ([term for term in word.terms if language_of_term(term) == language] for word in words)
        for terms in islice(product(*choices), _MOST_SPELLINGS):
            spelled.append(tantivy.Query.phrase_query(schema(), field, list(terms)))
    return _any(spelled)


def _any(queries: list[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])
