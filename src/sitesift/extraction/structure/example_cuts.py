"""Cuts that give one example's value out of a longer text, and its like out of like texts."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from sitesift.extraction.markup.shapes import DATE, MONEY, shape_of
from sitesift.extraction.matching.cuts import Cut, cut_text

_NUMBER = r"\d(?:[\d.,]|\s(?=\d{3}\b))*(?<![.,])"
_CODE = r"(?<![\w#-])(?:[^\W\d]|[#-])*+\d[\w./-]*(?<![.-])"
_PIECE = re.compile(rf"{DATE}|{_NUMBER}|[^\W\d_]+|\S|\n")
_MOST_CONTEXT = 3


def cuts_around(text: str, start: int, end: int, others: Sequence[str]) -> list[Cut]:
    """Two cuts, so that the value is part 1. They fit the example, and as many others as can be."""
    value = text[start:end]
    forms = (DATE, MONEY.pattern, _NUMBER, _CODE)
    form = next((f"(?:{each})" for each in forms if re.fullmatch(each, value)), "")
    ahead = f"(?={form})" if form else ""
    lefts = [f"{context}(?P<cut>\\s*){ahead}" for context in _contexts(text[:start], form, backward=True)]
    rights = [f"(?P<cut>\\s*)(?={context})" for context in _contexts(text[end:], form, backward=False)]
    rights = [f"{form}(?P<cut>)"] * bool(form) + rights
    wanted = cut_text(value, [])[0]

    def worth(cuts: list[Cut]) -> float:
        parts = (cut_text(other, cuts)[1] for other in others)
        return sum(
            1 + (shape_of(part) == shape_of(value) and len(part) < 3 * len(value) + 10)
            for part in parts
            if part
        )

    tried = ([Cut(left), Cut(right)] for left, right in product(lefts, rights))
    return max((cuts for cuts in tried if cut_text(text, cuts)[1] == wanted), key=worth, default=[])


def _contexts(text: str, form: str, *, backward: bool) -> Iterator[str]:
    """Regular expressions for what stands on one side of the value, the most particular first."""
    pieces = _PIECE.findall(text)
    if not pieces:
        yield "^" if backward else "$"
        return
    for size in range(min(_MOST_CONTEXT, len(pieces)), 0, -1):
        yield r"\s*".join(map(_source, pieces[-size:] if backward else pieces[:size]))
    nearest = _source(pieces[-1] if backward else pieces[0])
    count = len(re.findall(nearest, text))
    if backward:
        yield f"^(?>(?s:.*?){nearest}){{{count}}}"
        yield f"^(?s:.*){nearest}"
        yield from [r"(?<![\w.,-])", r"^(?s:.*)(?<![\w.,-])"] * bool(form)
    else:
        yield f"{nearest}(?!(?>(?s:.*?){nearest}){{{count}}})"


def _source(piece: str) -> str:
    if re.fullmatch(DATE, piece):
        return f"(?:{DATE})"
    return _NUMBER if piece[0].isdigit() else re.escape(piece)
