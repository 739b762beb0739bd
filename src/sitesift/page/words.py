"""Text to words, and words to the terms under which their forms meet: one rule for pages and queries."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import chain

import Stemmer

from sitesift.lazy_pattern import lazy
from sitesift.page.stop_words import is_stop_word

ENGLISH = "en"

# The languages that have a Snowball stemmer: ISO 639-1 code, then the 639-3 code that detection gives.
_STEMMED = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ar:ara ca:cat cs:ces da:dan de:deu el:ell en:eng eo:epo es:spa et:est eu:eus fa:pes fi:fin fr:fra
        ga:gle hi:hin hu:hun hy:hye id:ind it:ita lt:lit ne:nep nl:nld no:nob pl:pol pt:por ro:ron ru:rus
        sr:srp sv:swe ta:tam tr:tur yi:yid""",
    )
)
_LANGUAGES = {"nb": "no", "nn": "no"} | {
    code: short for short in _STEMMED for code in (short, _STEMMED[short])
}
_NOT_LATIN = frozenset({"ar", "el", "fa", "hi", "hy", "ne", "ru", "ta", "yi"})

# Enough text to tell a language by.
_DETECTION_CHARACTERS = 600
# Words that no other language has. They spare most English pages the detector, which is slow.
_ENGLISH_SIGNS = re.compile(r"\s(?:the|and|with|that|this|from)\s")
_FEWEST_SIGNS = 2

# Longer runs of letters are encoded data, which their start identifies well enough.
_LONGEST_WORD = 64
# Bounds the memory of remembered terms, at about 40 MB for each language.
_REMEMBERED = 100_000

# Scripts whose words spaces do not part: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
# Accents, vowel points and invisible joiners: part of a word, but people leave them out when they type.
_OPTIONAL = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d\u2060"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs
_WORD = lazy(
    rf"([{_UNSPACED}]+)"
    r"|[a-zA-Z](?:\+\+|#(?!\w))"  # C++ and C# are not C
    rf"|[^\W_{_UNSPACED}](?:[^\W_{_UNSPACED}]+|[{_OPTIONAL}{_INDIC}]+)*"
)
_ASCII_WORD = re.compile(r"[a-z](?:\+\+|#(?!\w))|[a-z0-9]+")
_OPTIONAL_MARK = re.compile(f"[{_OPTIONAL}]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060"))
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN_END = "\u024f"


def language_of(declared: str | None, text: str) -> str:
    """The language to stem by: the one declared (`de-AT`), else the one detected, else English."""
    code = re.split("[-_]", (declared or "").strip().lower())[0]
    return _LANGUAGES.get(code, ENGLISH) if code else _detected(text[:_DETECTION_CHARACTERS])


def _detected(text: str) -> str:
    """The detector is sure of itself even on a few names, so common words or accents must bear it out."""
    if len(_ENGLISH_SIGNS.findall(text)) >= _FEWEST_SIGNS:
        return ENGLISH
    from turbohtml.detect import detect_language

    guess = _LANGUAGES.get(detect_language(text).language or "", ENGLISH)
    found = {word for word in words(text) if len(word) > 1}
    english = {word for word in found if is_stop_word(word)}
    signs = sum(not word.isascii() or is_stop_word(word, guess) for word in found - english)
    return guess if signs >= max(_FEWEST_SIGNS, len(english)) else ENGLISH


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the words are. In a script without spaces, each character and each pair counts as one."""
    for match in _WORD.finditer(text):
        start, end = match.span()
        if match[1] is None:
            yield start, end
            continue
        for at in range(start, end):
            yield at, at + 1
            if at + 2 <= end:
                yield at, at + 2


def words(text: str) -> list[str]:
    """The words in order, in lower case."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [
        unicodedata.normalize("NFKC", text[start:end].translate(_INVISIBLE)).casefold().replace(" ", "")
        for start, end in word_spans(text)
    ]


def is_unspaced(word: str) -> bool:
    """Whether it is in a script that does not part words with spaces."""
    return bool((match := _WORD.match(word)) and match[1])


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_STROKED) or word


def stem(word: str, language: str = ENGLISH) -> str:
    """The term for one of `words`. A word in another script than the language's is taken as borrowed."""
    if word[0] <= _LATIN_END:
        language = ENGLISH if language in _NOT_LATIN else language
    elif language != "sr" and _CYRILLIC.match(word):
        language = "ru"
    return without_accents(_stemmer(language).stemWord(word[:_LONGEST_WORD]) or word)


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """The `stem` of each word, in order. `language` comes from `language_of`."""
    return list(chain.from_iterable(map(_known_terms(language).__getitem__, text.split())))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


class _KnownTerms(dict[str, tuple[str, ...]]):
    """The terms of each run of text between spaces. Most runs recur, so most cost one look-up."""

    def __init__(self, language: str) -> None:
        self._stem = lru_cache(_REMEMBERED)(partial(stem, language=language))

    def __missing__(self, run: str) -> tuple[str, ...]:
        if len(self) >= _REMEMBERED:
            self.clear()
        found = tuple(map(self._stem, words(run)))
        if len(run) <= _LONGEST_WORD:
            self[run] = found
        return found


_known_terms = cache(_KnownTerms)
