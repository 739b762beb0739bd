"""A start page's list gets its own template, if it was sorted among pages that only share its frame."""

from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import attempt
from sitesift.page.parse import parse
from sitesift.page.subject import subject_of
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
        if not (others and _is_a_list_apart(start, kind, spread(others, SAMPLE_PAGES), draft.readings)):
            continue
        sample = [*map(draft.readings.ref, spread(own, SAMPLE_PAGES))]
        found = learn_kind(Lesson(kind.site, set(), sample, wanted="list"))
        if not (isinstance(found, Kind) and found.main and found.main.per == "record"):
            continue
        if not _is_repeated([replace(page, kind=found) for page in own], others, draft):
            kinds.append(found)
            moves |= {page.url: Placement(found) for page in own}
    return moves, kinds


def _is_a_list_apart(
    page: PageVersion, kind: Kind, others: Sequence[PageVersion], readings: Readings
) -> bool:
    """Whether it is there for a list that is neither its template's main table nor on the other pages."""
    readings.read([page, *others])
    lists = [spec for spec in kind.specs.values() if spec.per == "record" and readings.rows(page, spec)]
    if any(spec is kind.main or any(readings.rows(other, spec) for other in others) for spec in lists):
        return False
    return attempt(lambda ref: subject_of(parse(ref.load())).kind, readings.ref(page)) == "listing"


def _is_repeated(own: Sequence[PageVersion], others: Sequence[PageVersion], draft: Draft) -> bool:
    """A summary of the latest entries adds no item to the full log."""
    draft.readings.read([*own, *others])
    items, known = (listed_pages(pages, draft.readings, draft.copies) for pages in (own, others))
    return 2 * len(items & known) > len(items)
