"""Words that hold a sentence together and say nothing of its subject."""

from functools import cache

import tantivy

# Articles, pronouns, auxiliaries, prepositions and conjunctions, and what an apostrophe leaves of them.
_ENGLISH = """
    a about above after again against all also am among an and another any anyone anything are as at be
    because been before being below between both but by can could d did do does doing don done during each
    either else etc ever for from had has have having he her here hers him his how however i if in into is it
    its itself just ll m may me might more most much must my neither no nor not of on once only onto or other
    others our ours per re s shall she should since so some such t than that the their theirs them themselves
    then there these they this those though through thus to too until upon us ve very via was we were what
    when where whether which while who whom whose why will with within without would yet you your yours
"""
_ENGLISH_WORDS = frozenset(_ENGLISH.split())

# The languages for which tantivy has a list.
_LISTED = {
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}


def is_stop_word(word: str, language: str = "en") -> bool:
    """`word` is in lower case and not stemmed."""
    if language in _LISTED:
        return not _remover(language).analyze(word)
    return word in _ENGLISH_WORDS


@cache
def _remover(language: str) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    return builder.filter(tantivy.Filter.stopword(_LISTED[language])).build()
