"""Which column is the price to pay, and which the price before a discount."""

import re
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.markup.fields import make_id
from sitesift.extraction.markup.furniture import shared_steps
from sitesift.extraction.markup.prices import DEEPEST_CUT, OLD, OTHER_SUM, PAYABLE, REGULAR, STRUCK_TAGS
from sitesift.extraction.markup.shapes import amount_of
from sitesift.extraction.matching.layout import ROW
from sitesift.extraction.matching.reader import Found

# Two prices of one offer stand within this many steps of their common parent.
_NEAR = 4


def settle_prices(ranked: list[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """Shops keep the payable price in one place, and move it or strike it out on a discount."""
    prices = [candidate for candidate in ranked if _is_a_price(candidate)]
    main = next((candidate for candidate in prices if not is_old(candidate)), None)
    if main is None:
        return ranked
    payable = [main]
    old: list[Candidate] = []
    for other in (c for c in prices if c is not main and _steps_apart(c, main) <= _NEAR):
        order = _compare(other, main)
        if order == "apart":
            (old if is_old(other) else payable).append(other)
        elif order == "dearer" and (is_old(other) or _replaces(main, other, ranked)):
            old.append(other)
        elif order == "cheaper" and _replaces(other, main, ranked):
            payable = [other, *(c for c in payable if c is not main)]
            old.append(main)
    # A price that is old only beside a lower one is the one to pay when it stands alone.
    settled = [main.remade(rows, fields=_fields([*payable, *(c for c in old if not is_old(c))]))]
    settled[0].payable = True
    settled[0].role = "price" if len(payable) > 1 or old or not main.label else ""
    if old:
        settled.append(old[0].remade(rows, fields=_fields(old), needs=_fields(payable)))
        settled[1].role, settled[1].id = "old_price", make_id(old[0].id, "old")
    replaced: dict[Candidate, list[Candidate]] = {c: [] for c in (*payable, *old)} | {main: settled}
    return [new for candidate in ranked for new in replaced.get(candidate, [candidate])]


def _fields(candidates: Sequence[Candidate]) -> list[str]:
    return list(dict.fromkeys(name for candidate in candidates for name in candidate.recipe.fields))


def _is_a_price(candidate: Candidate) -> bool:
    if candidate.field.reads != "price" or candidate.aside or candidate.hidden or candidate.recipe.within:
        return False
    in_a_table = any(step.key == ROW for step in candidate.steps)  # whose header names it
    return not in_a_table and not OTHER_SUM.search(_marks(candidate, 1))


def _marks(candidate: Candidate, steps: int = 2) -> str:
    near = candidate.steps[-steps:]
    own = (f for step in near for f in step.features if not f[1:].startswith(("with", "has")))
    words = re.sub(r"[^\w ]|\d", "", candidate.filled[0])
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


def _replaces(lower: Candidate, main: Candidate, everyone: Sequence[Candidate]) -> bool:
    if (
        PAYABLE.search(_marks(lower))
        or REGULAR.search(marks := _marks(main))
        or OLD.search(marks)
        or _cut_is_shown(lower, main, everyone)
    ):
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
