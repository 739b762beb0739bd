"""How a list inside a row becomes cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.merging import merge_variants
from sitesift.extraction.markup.fields import make_id
from sitesift.extraction.markup.furniture import BREADCRUMB
from sitesift.extraction.matching.reader import Found
from sitesift.extraction.matching.recipes import nested


def shape_arrays(candidates: Sequence[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    by_list: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_list[tuple(candidate.recipe.within)].append(candidate)
    shaped = by_list.pop((), [])
    for members in by_list.values():
        shaped += _trail(members, rows) if is_crumb(members[0]) else _arrays(members, rows)
    return sorted(shaped, key=lambda candidate: candidate.field.order)


def _arrays(members: list[Candidate], rows: Sequence[Found]) -> Iterator[Candidate]:
    records = sum(len(nested(row, members[0].recipe.within)) for row in rows)
    usual = sum(c.field.is_text and sum(len(cell or ()) for cell in c.cells) > records / 2 for c in members)
    for candidate in merge_variants(members, rows):
        cells = [cell for cell in candidate.cells if cell]
        single = sum(len(set(cell)) > 1 for cell in cells) <= 0.1 * len(cells)
        if (single and candidate.label) or len({text for cell in cells for text in cell}) == 1:
            yield candidate.remade(rows, pick="one")
        elif usual > 1:
            yield candidate.remade(rows, pick="aligned")  # so that the nth values of each belong together
        else:
            yield candidate
            if candidate.field.is_text and _first_stands_apart(cells):
                first = candidate.remade(rows, pick="first")
                first.id = make_id(candidate.id, "first")
                yield first


def _first_stands_apart(cells: Sequence[Sequence[str]]) -> bool:
    """A list of facts often opens with the same kind of fact: a few values that never stand further down."""
    firsts = {cell[0] for cell in cells}
    later = {text for cell in cells for text in cell[1:]}
    return 1 < len(firsts) <= 0.75 * len(cells) and len(later) > 1 and firsts.isdisjoint(later)


def is_crumb(candidate: Candidate) -> bool:
    return any(BREADCRUMB.search(feature) for step in candidate.steps for feature in step.features)


def _trail(members: list[Candidate], rows: Sequence[Found]) -> Iterator[Candidate]:
    """The last crumb is seldom a link, but it belongs to the same trail."""
    texts = sorted((c for c in members if c.field.is_text), key=lambda c: -c.distinct)
    if texts:
        yield texts[0].remade(
            rows,
            fields=[name for c in texts if c.distinct > 1 for name in c.recipe.fields]
            or texts[0].recipe.fields,
        )


def category_of(
    candidates: Sequence[Candidate], title: Candidate | None, rows: Sequence[Found]
) -> Iterator[Candidate]:
    """A breadcrumb trail's last step before the page itself."""
    trails = (c for c in candidates if c.recipe.within and c.distinct > 1 and is_crumb(c))
    # A page may have several. The true one starts from the same place every time.
    if trail := min(trails, key=lambda c: len({cell[0] for cell in c.cells if cell}), default=None):
        category = trail.remade(rows, pick="category", unless=title.recipe.fields if title else [])
        category.id = make_id(trail.id, "category")
        category.role = "" if any(c.label.lower().startswith("category") for c in candidates) else "category"
        trail.role = "breadcrumb"
        if category.filled:
            yield category
