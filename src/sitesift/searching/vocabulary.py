"""The terms of the index. Each carries its language, so that one language's stems never match another's."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

from sitesift.page.words import ENGLISH, stem, terms, without_accents, words

# Latin and Greek letters with accents, which people often type without.
_ACCENTED = re.compile("[\u00c0-\u024f\u0300-\u03ff\u1e00-\u1fff]")


def marked(term: str, language: str) -> str:
    return term if language == ENGLISH else f"{term}@{language}"


def language_of_term(term: str) -> str:
    return term.partition("@")[2] or ENGLISH


def index_terms(text: str, language: str) -> list[str]:
    found = terms(text, language)
    return found if language == ENGLISH else [marked(term, language) for term in found]


def term_codes(found: Iterable[str]) -> Iterable[int]:
    """Numbers that stand for terms when they are counted. A rare clash nudges a score, never a match."""
    return map(zlib.crc32, map(str.encode, found))


def name_of(title_words: Iterable[str]) -> str:
    """A whole title as one term, which a query matches only by being that title, word for word."""
    return "=" + " ".join(map(without_accents, title_words))


def spellings(text: str, language: str) -> set[str]:
    """`bare=term` for each word that a stemmer would treat otherwise if it were typed without accents."""
    if not _ACCENTED.search(text):
        return set()
    return {pair for run in set(text.split()) if not run.isascii() for pair in _spellings(run, language)}


@lru_cache(maxsize=50_000)
def _spellings(run: str, language: str) -> list[str]:
    forms = ((without_accents(word), stem(word, language)) for word in words(run) if _ACCENTED.search(word))
    return [f"{bare}={marked(term, language)}" for bare, term in forms if stem(bare, language) != term]
