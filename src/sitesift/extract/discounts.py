"""Which column is the price to pay, and which the price before a discount."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sitesift.extract.candidates import Candidate
from sitesift.extract.fields import make_id
from sitesift.extract.furniture import shared_steps
from sitesift.extract.prices import DEEPEST_CUT, OLD, OTHER_SUM, PAYABLE, REGULAR, STRUCK_TAGS
from sitesift.extract.reader import Found
from sitesift.extract.shapes import amount_of

# Two prices of one offer stand within this many steps of their common parent.
_NEAR = 4


def settle_prices(ranked: list[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """Shops keep the payable price in one place, and move it or strike it out on a discount."""
    sums = [
        c
        for c in ranked
        if c.field.reads == "price" and not c.aside and not c.recipe.within and not _is_cell(c)
    ]
    prices = [c for c in sums if not OTHER_SUM.search(_marks(c, 1))]
    main = next((c for c in prices if not is_old(c)), None)
    if main is None:
        return ranked
    others = [c for c in prices if c is not main and _steps_apart(c, main) <= _NEAR]
    payable, old, dearer = [main], [], []
    for other in others:
        order = _compare(other, main)
        if order == "apart" and not is_old(other):
            payable.append(other)
        elif order in ("apart", "dearer") and (is_old(other) or _is_old_beside(other, main, ranked)):
            old.append(other)
        elif order == "cheaper" and _replaces(other, main, ranked):
            payable.insert(0, other)
            dearer.append(main)
    # An old price that stands alone when there is no discount is the one to pay then.
    alone = [
        c
        for c in old
        if not is_old(c) and any(t and not any(p.texts[i] for p in payable) for i, t in enumerate(c.texts))
    ]
    fields = [name for c in (*payable, *alone) for name in c.recipe.fields]
    price = main.remade(replace(main.recipe, fields=fields), rows)
    price.payable = True
    settled = [price]
    if len(payable) > 1 or old or not main.label:
        price.role = "price"
    if old or dearer:
        lower = [name for c in payable if c not in dearer for name in c.recipe.fields]
        was = [*old, *dearer]
        recipe = replace(main.recipe, fields=[name for c in was for name in c.recipe.fields], needs=lower)
        settled.append(was[0].remade(recipe, rows))
        settled[1].role, settled[1].id = "old_price", make_id(was[0].id, "old")
    for candidate in settled:
        candidate.score = main.score
    used = {*payable, *old}
    return [new for c in ranked for new in (settled if c is main else [] if c in used else [c])]


def _is_cell(candidate: Candidate) -> bool:
    """In a column of a table, whose header names it."""
    return any(step.key == "row()" for step in candidate.steps)


def _marks(candidate: Candidate, steps: int = 2) -> str:
    near = candidate.steps[-steps:]
    own = (f for step in near for f in step.features if not f[1:].startswith(("with", "has")))
    words = re.sub(r"[^^\w ]|\d", "", candidate.filled[0])
    return " ".join((*own, candidate.label, candidate.steps[-1].caption if candidate.steps else "", words))


def is_old(candidate: Candidate) -> bool:
    struck = any(step.tag in STRUCK_TAGS for step in candidate.steps[-3:])
    marks = _marks(candidate)
    return struck or (OLD.search(marks) is not None and "msrp" not in marks.lower())


def _steps_apart(first: Candidate, second: Candidate) -> int:
    shared = shared_steps(first.field.trail, second.field.trail)
    return max(len(first.field.trail), len(second.field.trail)) - shared


def _pairs(first: Candidate, second: Candidate) -> list[tuple[int, float, float]]:
    amounts = (
        (row, amount_of(a), amount_of(b))
        for row, (a, b) in enumerate(zip(first.texts, second.texts, strict=True))
    )
    return [(row, a, b) for row, a, b in amounts if a and b]


def _compare(other: Candidate, main: Candidate) -> str:
    pairs = _pairs(other, main)
    if not pairs:
        return "apart"
    if all(DEEPEST_CUT * its < mine < its for _, mine, its in pairs):
        return "cheaper"
    if all(mine >= its for _, mine, its in pairs) and any(mine > its for _, mine, its in pairs):
        return "dearer"
    return "unrelated"


def _is_old_beside(other: Candidate, main: Candidate, everyone: Sequence[Candidate]) -> bool:
    marks = _marks(other)
    return bool(
        REGULAR.search(marks) or OLD.search(marks) or PAYABLE.search(_marks(main, 1))
    ) or _cut_is_shown(main, other, everyone)


def _replaces(lower: Candidate, main: Candidate, everyone: Sequence[Candidate]) -> bool:
    if PAYABLE.search(_marks(lower)) or REGULAR.search(_marks(main)) or _cut_is_shown(lower, main, everyone):
        return True
    # With no words to go by: the usual price changes its style just when the lower one appears.
    return lower.fill < 1 and main.steps[-1].restyled and _steps_apart(lower, main) <= 2


def _cut_is_shown(lower: Candidate, higher: Candidate, everyone: Sequence[Candidate]) -> bool:
    """Whether some column gives the percentage between these two."""
    pairs = _pairs(lower, higher)[:5]

    def shows(candidate: Candidate, row: int, cut: float) -> bool:
        found = re.search(r"(\d+)(?:[.,]\d+)? ?%", candidate.texts[row][:80])
        return found is not None and abs(int(found[1]) - cut) <= 1

    return bool(pairs) and any(all(shows(c, row, 100 - 100 * a / b) for row, a, b in pairs) for c in everyone)
