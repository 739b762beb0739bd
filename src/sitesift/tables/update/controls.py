"""Columns of an item's page that only hold one of its controls: "Next ticket", "Back to results", "RSS"."""

from collections import defaultdict
from collections.abc import Sequence

from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.page.parse import Element
from sitesift.tables.keys import Cells
from sitesift.tables.table import as_text
from sitesift.tables.update.items import Item, TableItems

_PAGES_A_COLUMN = 3
_MENU = "nav, [role=navigation], .nav"
_BREADCRUMBS = "[class*=crumb i], [aria-label*=crumb i]"


def control_columns(source: TableItems, items: Sequence[Item]) -> set[str]:
    """Their ids. A brand that all items share is a link with one wording too, but it leads to one place."""
    rows = [(item, source.cells(item)) for item in items]
    columns: dict[Item, list[str]] = defaultdict(list)
    for column in (column for column in source.spec.shown if column.source == "text"):
        filled = {item: as_text(cells[column.id]) for item, cells in rows if cells.get(column.id)}
        if len(filled) >= _PAGES_A_COLUMN and len(set(filled.values())) == 1:
            for item in list(filled)[:_PAGES_A_COLUMN]:
                columns[item].append(column.id)
    links: dict[str, list[Element]] = defaultdict(list)
    for item, ids in columns.items():
        if not isinstance(found := attempt(lambda each: _links(source, each), item), PageFault):
            for column_id in found.keys() & ids:
                links[column_id].append(found[column_id])
    labels = {id_ for id_, its in links.items() if len(its) == _PAGES_A_COLUMN and _are_controls(its)}
    addresses = (column.id for column in source.spec.shown if column.source == "link")
    return labels | {id_ for id_ in addresses if _leads_below(id_, rows)}


def _leads_below(column: str, rows: Sequence[tuple[Item, Cells]]) -> bool:
    """Whether each link is the page's own address and the same few steps more: `/lamp/reviews/add`."""
    ends = [as_text(cells.get(column)).removeprefix(item.version.url) for item, cells in rows]
    is_alike = len(ends) >= _PAGES_A_COLUMN and len(set(ends)) == 1
    return is_alike and ends[0] != "" and "." not in ends[0]  # which spares files, and other addresses


def _links(source: TableItems, item: Item) -> dict[str, Element]:
    """By column id, the link whose words are the cell."""
    design, document = source.design(item.version), source.document(item)
    links = {}
    for at in source.locate(item):
        if not (design and at.table == design.spec.id and at.selectors):
            continue
        element = document.select_one(at.selectors[0])
        link = element and (element.closest("a[href]") or element.select_one("a[href]"))
        if link and _letters(link.text) == _letters(as_text(at.value)):
            links[design.ids[at.column]] = link
    return links


def _are_controls(links: Sequence[Element]) -> bool:
    lead_apart = len({link.attr("href") for link in links}) == len(links)
    return lead_apart or all(link.closest(_MENU) and not link.closest(_BREADCRUMBS) for link in links)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
