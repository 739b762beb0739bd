"""A start page's list gets its own template, if it was sorted among pages that only share its frame."""

from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import attempt
from sitesift.page.parse import parse
from sitesift.page.subject import subject_of
from sitesift.sources.input_pages import PageRef
from sitesift.tables.keys import KeyRule
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, Lesson, learn_kind
from sitesift.tables.update.copies import list_address
from sitesift.tables.update.draft import Draft, Moves, Placement
from sitesift.tables.update.first_table import is_home
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.listed_pages import listed_pages
from sitesift.tables.update.readings import Readings

_MOST_STARTS = 8  # where there are more, they are mostly items


def learn_start_lists(
    draft: Draft, learned: Sequence[Kind], starts: Sequence[str]
) -> tuple[Moves, list[Kind]]:
    """`learned` are the kinds that this run has learned. Also gives the new ones."""
    moves, kinds, pages = Moves(), [], draft.pages()
    for start in filter(None, map(draft.current.get, list(dict.fromkeys(starts))[:_MOST_STARTS])):
        if not (kind := start.kind) or kind not in learned or is_home(start.url) or start.url in moves:
            continue
        address = list_address(start.url)
        own = [page for page in pages[kind] if list_address(page.url) == address]
        others = [page for page in pages[kind] if list_address(page.url) != address]
        if others and (found := _better_kind(start, own, others, draft)):
            kinds.append(found)
            moves |= {page.url: Placement(found) for page in own}
    return moves, kinds


def _better_kind(
    start: PageVersion, own: Sequence[PageVersion], others: Sequence[PageVersion], draft: Draft
) -> Kind | None:
    """One that leads to items which the others' template misses, or gives a list where that gives none."""
    readings = draft.readings

    def items_of(pages: Sequence[PageVersion]) -> set[str]:
        readings.read(pages)
        return listed_pages(pages, readings, draft.copies)

    shared = _shared_lists(start, spread(others, SAMPLE_PAGES), readings)
    # Rows that a link or an id tells apart are items, and no jumble of whatever the pages have.
    is_read = items_of([start]) or any(not key.within_page for key in shared)
    if is_read or attempt(_subject, readings.ref(start)) != "listing":
        return None
    sample = [*map(readings.ref, spread(own, SAMPLE_PAGES))]
    found = learn_kind(Lesson(site_and_path(start.url)[0], set(), sample, wanted="list"))
    if not (isinstance(found, Kind) and found.main and found.main.per == "record"):
        return None
    if items := items_of([replace(page, kind=found) for page in own]):
        # A summary of the latest entries adds no item to the full log.
        return found if 2 * len(items & items_of(others)) <= len(items) else None
    return None if shared else found


def _subject(ref: PageRef) -> str:
    return subject_of(parse(ref.load())).kind


def _shared_lists(page: PageVersion, others: Sequence[PageVersion], readings: Readings) -> list[KeyRule]:
    """The keys of the page's lists that are its template's main table, or that the other pages fill too."""
    if (kind := page.kind) is None:
        return []
    readings.read([page, *others])
    return [
        kind.keys.get(spec.id, KeyRule())
        for spec in kind.specs.values()
        if spec.per == "record" and readings.rows(page, spec)
        if spec is kind.main or any(readings.rows(other, spec) for other in others)
    ]
