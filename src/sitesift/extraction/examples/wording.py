"""Cutting a value out of a longer text by the wording around it. A text without that wording gives nothing.

Only [2] left            "Only 12 left" gives 12, and "Ships in 3 days" nothing
[Wu-Tang Clan] - Gravel  the separator is " - ", with its spaces
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from sitesift.cells.currencies import CURRENCY
from sitesift.extraction.examples.wanted import Span
from sitesift.extraction.markup.shapes import DATE, MONEY
from sitesift.extraction.matching.cuts import Cut
from sitesift.lazy_pattern import lazy

_NUMBER = r"\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*"
_CODE = r"(?:[^\W\d]|[#-])*+\d[\w./,-]*(?<![.,-])"
_WORD = r"[^\W\d_]+"
_PIECE = lazy(rf"(?P<number>{_NUMBER})|(?P<sign>{CURRENCY})|(?P<word>{_WORD})|(?P<space>\s+)|.")
_FREE = r"[^\n]+?"
_FREE_LINES = r"(?s:.+?)"
_VALUE_STARTS = r"(?<!\d)(?<!\d[.,])"
_TOKEN_STARTS = r"(?<![\w.,-])"
_TOKEN_ENDS = r"(?![^\W_])"
_FIGURES = 0.25  # of its letters: a text with so many has a form, and a title with a number in it has none
_MOST_PIECES = 3  # of wording, on each side
_MOST_FORM_PIECES = 24
_STEM = 4  # letters that "review" and "reviews" share
_RARE = 0.35  # of the texts: an ending that so few have is an addition, and the others need none
_FEW_WORDS = 3
_MOST_WORDINGS = 3  # of any text, and as many of the example's form


@dataclass(frozen=True, slots=True)
class Wording:
    cuts: list[Cut]  # the value is part 1
    words: int  # sides that are held by a word
    is_free: bool  # any text may stand there, and not only one of the example's form
    is_optional: bool  # the text may end with the value


class _Side(NamedTuple):
    pattern: str
    size: int = 0  # in pieces
    has_word: bool = False
    is_optional: bool = False


def wordings(text: str, span: Span, others: Sequence[str]) -> list[Wording]:
    """Those that give the example, and differ in what they give of the other texts."""
    value = text[span[0] : span[1]]
    before, after = _pieces(text[: span[0]])[::-1], _pieces(text[span[1] :])
    found: dict[tuple[Span | None, ...], tuple[tuple[int, ...], Wording]] = {}
    for form in _forms(value):
        lefts, rights = _sides(text, span, form, before, after, others)
        for left, right in product(lefts, rights):
            if _find(text, left.pattern, form, right.pattern) == span:
                spans = tuple(_find(other, left.pattern, form, right.pattern) for other in others)
                wording = _wording(left, form, right)
                # Where the sample cannot tell them apart, the one that assumes least of other pages.
                merit = (not wording.is_optional, wording.words, not wording.is_free, -left.size - right.size)
                if spans not in found or merit > found[spans][0]:
                    found[spans] = merit, wording
    fullest = sorted(found, key=lambda spans: spans.count(None))
    free = [found[spans][1] for spans in fullest if found[spans][1].is_free]
    formed = [found[spans][1] for spans in fullest if not found[spans][1].is_free]
    return free[:_MOST_WORDINGS] + formed[:_MOST_WORDINGS]


def _wording(left: _Side, form: str, right: _Side) -> Wording:
    is_free = form in (_FREE, _FREE_LINES)
    first = Cut(f"{left.pattern}(?P<cut>)(?={form}{right.pattern})")
    second = Cut(f"{'(?s:.)' if is_free else form}(?P<cut>)(?={right.pattern})")
    return Wording([first, second], left.has_word + right.has_word, is_free, right.is_optional)


def _forms(value: str) -> list[str]:
    """Regular expressions for the like of the value."""
    if re.fullmatch(_NUMBER, value):
        return [f"{_VALUE_STARTS}(?>{_NUMBER})", *[r"(?<=\d[.,])\d++"] * value.isdigit()]
    if MONEY.fullmatch(value):
        return [f"{_VALUE_STARTS}(?>{MONEY.pattern})"]
    forms = [f"{_VALUE_STARTS}(?>{DATE})"] if re.fullmatch(DATE, value) else []
    if not forms and re.fullmatch(_CODE, value):
        forms.append(f"{_TOKEN_STARTS}(?>{_CODE})")
    pieces = _pieces(value)
    if _is_mostly_figures(value) and len(pieces) <= _MOST_FORM_PIECES:
        # "2014 S.D. 58" is a number, two words with full stops, and a number.
        built = "".join(_WORD if piece["word"] else _source(piece) for piece in pieces)
        forms.append(f"{_TOKEN_STARTS}(?>{built}){_TOKEN_ENDS}")
    if re.fullmatch(DATE, value):
        return forms
    return [*forms, _FREE_LINES if "\n" in value else _FREE]


def _is_mostly_figures(value: str) -> bool:
    return sum(map(str.isdigit, value)) >= max(1, _FIGURES * sum(map(str.isalnum, value)))


def by_form(value: str) -> Wording | None:
    """Of several texts, the one that is built as the value is: "756 views", and not "2 years ago"."""
    if not any(map(str.isdigit, value)) or len(pieces := _pieces(value)) > _MOST_FORM_PIECES:
        return None
    form = next((each for each in (DATE, MONEY.pattern, _NUMBER) if re.fullmatch(each, value)), None)
    cut = Cut(f"^(?P<cut>)(?=(?:{form or ''.join(map(_source, pieces))})$)")
    return Wording([cut], int(form is None and any(piece["word"] for piece in pieces)), False, False)


def _sides(
    text: str,
    span: Span,
    form: str,
    before: Sequence[re.Match[str]],
    after: Sequence[re.Match[str]],
    others: Sequence[str],
) -> tuple[list[_Side], list[_Side]]:
    """What may be asked for on each side. A word that says what the value is can never be left out."""
    lefts, rights = list(_contexts(before, backward=True)), list(_contexts(after, backward=False))
    nearest = lefts[0].pattern
    if before and (count := len(re.findall(nearest, text[: span[0]]))) > 1:  # which of several it is
        lefts.append(lefts[0]._replace(pattern=f"^(?>(?s:.*?){nearest}){{{count}}}", size=_MOST_PIECES))
        lefts.append(lefts[0]._replace(pattern=f"^(?>(?s:.*){nearest})", size=_MOST_PIECES))
    if form in (_FREE, _FREE_LINES):
        if after and after[0][0] == "." and len(after) > 1:  # "Acme Inc. (2024)" was copied without its stop
            rights += [
                side._replace(pattern=rf"\.?{side.pattern}") for side in _contexts(after[1:], backward=False)
            ]
        if after:
            ending = rights[0].pattern
            if re.search(ending, text[span[0] : span[1]]):  # the value has one of its own
                rights.append(rights[0]._replace(pattern=f"{ending}(?!(?s:.*){ending})", size=_MOST_PIECES))
            for side in rights[:2]:
                if sum(bool(_compiled(side.pattern).search(each)) for each in others) < _RARE * len(others):
                    rights.append(side._replace(pattern=f"(?:{side.pattern}|$)", is_optional=True))
        return lefts, rights
    is_number = re.fullmatch(_NUMBER, text[span[0] : span[1]]) is not None
    unit = _telling_word(after, form, others, backward=False)
    label = _telling_word(before, form, others, backward=True)
    anything = _Side("")
    if unit and (is_number or not label):
        return [*lefts, anything], [side for side in rights if side.has_word]
    if label:
        return [side for side in lefts if side.has_word], [*rights, anything]
    if not is_number:  # but what starts or ends its text is not looked for in the midst of another
        return lefts + [anything] * bool(before), rights + [anything] * bool(after)
    # A bare number could be anything, so it needs both its neighbours. A name beside it may be any name.
    if before and (names := _any_word(before, backward=True)):
        lefts.append(names)
    if after and (names := _any_word(after, backward=False)):
        rights.append(names)
    return lefts, rights


def _contexts(pieces: Sequence[re.Match[str]], *, backward: bool) -> Iterator[_Side]:
    """What stands on one side of the value, the nearest piece first and then with more."""
    if not pieces:
        yield _Side("^" if backward else "$")
    size = 0
    for count, piece in enumerate(pieces, 1):
        if piece["space"] and "\n" not in piece[0]:
            continue
        taken = list(pieces[:count])
        is_mark = piece.lastgroup is None
        if is_mark and count < len(pieces) and pieces[count]["space"]:
            taken.append(pieces[count])  # " - " is not the "-" of "Wu-Tang"
        size += 1
        yield _Side(_joined(taken, backward), size, any(each["word"] for each in taken))
        if size == _MOST_PIECES:
            return


def _telling_word(
    pieces: Sequence[re.Match[str]], form: str, others: Sequence[str], *, backward: bool
) -> bool:
    """Whether the word beside the value is wording, as in "2 left", and not data, as in "2019 Fiat"."""
    if not (names := _any_word(pieces, backward=backward)):
        return False
    word = next(piece[0] for piece in pieces if piece["word"])
    pattern = _compiled(names.pattern + form if backward else form + names.pattern)
    beside = (re.findall(_WORD, found[0]) for other in others if (found := pattern.search(other)))
    counts = Counter(words[0 if backward else -1][:_STEM].casefold() for words in beside if words)
    if len(counts) <= _FEW_WORDS and (word.islower() or max(counts.values(), default=0) > 1):
        return True
    if 2 * counts[word[:_STEM].casefold()] > max(2, counts.total()):
        return True
    return word.islower() and 2 * len(counts) <= counts.total()


def _any_word(pieces: Sequence[re.Match[str]], *, backward: bool) -> _Side | None:
    """The side with any word in the place of its nearest, if only spaces or a colon stand before that."""
    for count, piece in enumerate(pieces):
        if piece["word"]:
            between = _joined(pieces[:count], backward)
            return _Side(rf"\b{_WORD}{between}" if backward else between + _WORD, count + 1)
        if "\n" in piece[0] and not backward:
            return None
        if not piece["space"] and not (backward and piece[0] in ":：.#"):
            return None
    return None


def _pieces(text: str) -> list[re.Match[str]]:
    return list(_PIECE.finditer(text))


def _joined(pieces: Sequence[re.Match[str]], backward: bool) -> str:
    return "".join(map(_source, pieces[::-1] if backward else pieces))


def _source(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["space"]:
        return r"\n" if "\n" in text else r"\s"
    if piece["number"]:
        return f"(?>{_NUMBER})"
    if piece["sign"]:
        return CURRENCY
    if not piece["word"]:
        return re.escape(text)
    if not text.islower() or len(text) < _STEM - 1:
        return rf"(?<![^\W\d_])(?i:{re.escape(text)})(?![^\W\d_])" if text.isascii() else re.escape(text)
    stem = text[: max(_STEM, len(text) - 2)].removesuffix("s")
    return rf"(?<![^\W\d_])(?i:{re.escape(stem)})[^\W\d_]{{0,{len(text) - len(stem) + 2}}}+"


def _find(text: str, left: str, form: str, right: str) -> Span | None:
    """What the cuts would give. Trying their parts one by one spares compiling each combination."""
    for start in _edges(text, left, backward=True) if left else _edges(text, form, backward=False):
        if form in (_FREE, _FREE_LINES):
            end = next((end for end in _edges(text, right, backward=False) if end > start), None)
            if end is not None and (form == _FREE_LINES or "\n" not in text[start:end]):
                return start, end
        elif (found := _compiled(form).match(text, start)) and _compiled(right).match(text, found.end()):
            return found.span()
    return None


@lru_cache(maxsize=8192)
def _edges(text: str, pattern: str, *, backward: bool) -> list[int]:
    return [found.end() if backward else found.start() for found in _compiled(pattern).finditer(text)]


_compiled = lru_cache(maxsize=1024)(re.compile)
