"""Which way to read "1.299" or "01/02/2024".

The column's own values decide, then the table's other columns, then an earlier run, and last `lang`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST
from sitesift.cells.languages import day_comes_first, decimal_mark
from sitesift.cells.types import Form

Forms: TypeAlias = Mapping[Form, int]

# Values that are this rare in a column, or alone, may be slips.
_FEW = 0.1
# A third of the values ending in 00 is usual for thousands, and next to impossible for three decimals.
_ROUND = 1 / 3
_THREE_FIGURES = re.compile(r"[.,]\d{3}(?!\d)")


@dataclass(frozen=True, slots=True)
class Context:
    """What is known from outside a column's values."""

    neighbours: frozenset[str]  # the notations that the table's other columns show
    earlier: str
    languages: frozenset[str]
    whole: bool  # the values are said to be, or used to be, whole numbers
    by_program: bool  # as in JSON-LD or a latitude, which have a decimal point in any language


def shown_notation(forms: Forms) -> str | None:
    """The notation that more than a few values show, and hardly any contradict."""
    votes = _votes(forms)
    firm = [notation for notation, count in votes.items() if not _few(count, forms)]
    return firm[0] if len(firm) == 1 else None


def choose_notation(forms: Forms, context: Context) -> str | None:
    """The one way to read these forms: blank if no value needs one, and None if none can be chosen."""
    votes, first = _votes(forms), next(iter(forms))
    is_date = not first.figures
    shown = shown_notation(forms) or ("." if context.by_program and not is_date and not votes else None)
    earlier = context.earlier if any(context.earlier in form.notations for form in forms) else ""
    if not any(form.ambiguous for form in forms):
        if len(votes) < 2:
            return next(iter(votes), shown or earlier)
        return "" if first.kind == "price" else shown  # "$1,299.00" beside "1.299,00 €": each reads one way
    possible = (DAY_FIRST, MONTH_FIRST) if is_date else (".", ",")
    beside = _only(context.neighbours.intersection(possible))
    spoken = _only(_spoken(language, is_date) for language in context.languages)
    if shown:
        chosen: str | None = shown
    elif len(votes) > 1:
        chosen = earlier if earlier and all(_few(count, forms) for count in votes.values()) else None
    elif lone := _only(votes):
        chosen = _despite(lone, forms, beside, earlier, spoken)
    else:
        chosen = beside or earlier or _by_look(forms, spoken, context.whole)
    # A price with three decimals is likelier to be a misreading.
    doubted = chosen and first.kind == "price" and not context.by_program and _has_decimals(forms, chosen)
    return None if doubted else chosen


def _despite(lone: str, forms: Forms, beside: str | None, earlier: str, spoken: str | None) -> str | None:
    """One odd cell never rescales a column: `1,00` leaves `1,234` and `2,500` as they were."""
    if earlier:
        return lone if beside == lone else earlier
    fits = any(
        _THREE_FIGURES.search(form.figures) or not form.figures for form in forms if not form.ambiguous
    )
    if fits or lone == (beside or spoken):
        return lone
    return beside or (None if spoken or _has_decimals(forms, lone) else lone)


def _by_look(forms: Forms, spoken: str | None, whole: bool) -> str | None:
    """Pages often have the wrong `lang`, so the values have to look the way that it reads them."""
    doubtful = {form: count for form, count in forms.items() if form.ambiguous}
    first = next(iter(doubtful))
    if not first.figures:
        return spoken
    thousands = _only({"." if "," in form.figures else "," for form in doubtful})
    if whole or all(form.grouped for form in doubtful):
        return thousands or spoken
    rounded = sum(count for form, count in doubtful.items() if form.figures.endswith("00"))
    like_thousands = (
        first.kind == "price"
        or len(doubtful) < len(forms)  # a column with three decimals would have them in every value
        or rounded >= _ROUND * sum(doubtful.values())
    )
    if spoken == thousands:
        return spoken if like_thousands or spoken == "." else None
    return None if like_thousands else spoken


def _votes(forms: Forms) -> Counter[str]:
    votes = Counter[str]()
    for form, count in forms.items():
        if len(form.notations) == 1:
            votes[form.notations[0]] += count
    return votes


def _few(count: int, forms: Forms) -> bool:
    marked = sum(n for form, n in forms.items() if form.ambiguous or len(form.notations) == 1)
    return count == 1 or count < _FEW * marked


def _has_decimals(forms: Forms, mark: str) -> bool:
    return any(mark in form.figures for form in forms if form.ambiguous)


def _spoken(language: str, is_date: bool) -> str | None:
    if is_date:
        return DAY_FIRST if day_comes_first(language) else None
    return decimal_mark(language)


def _only(choices: Iterable[str | None]) -> str | None:
    distinct = set(choices)
    return distinct.pop() if len(distinct) == 1 else None
