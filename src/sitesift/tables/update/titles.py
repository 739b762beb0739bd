"""A table of items has their titles under that name."""

from sitesift.extraction.markup.outline import spread
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.joins import LISTED
from sitesift.tables.update.sheets import Sheet

_ROWS_TRIED, _FEWEST, _MOST = 40, 3, 0.8


def name_title(sheet: Sheet) -> None:
    """A list may head its titles "Topic" or "Summary". They are what each row's own page is headed with."""
    source, copies = sheet.source, sheet.source.copies
    if any(column.name in ("title", "name") for column in sheet.spec.shown) or sheet.spec.per != "record":
        return
    pages = ((row, copies.page_of(sheet.link(row) or "")) for row in spread(sheet.rows, _ROWS_TRIED))
    heads = [(sheet.cells(row), copies.heads[page]) for row, page in pages if page in copies.heads]
    if len(heads) < _FEWEST:
        return

    def length(id: str) -> int:
        """Of its distinct values, if nearly all stand in their pages' headings or titles."""
        values = [(as_text(cells.get(id)), head) for cells, head in heads]
        found = {text for text, head in values if text in head.heading or text in head.title}
        worded = [text for text in found if any(map(str.isalpha, text))]
        return sum(map(len, worded)) if len(worded) >= _MOST * len(heads) else 0

    texts = [column for column in sheet.spec.shown if column.source == "text"]
    best = max(texts, key=lambda column: length(column.id), default=None)
    if best is None or not length(best.id):
        return
    owner = sheet.details if sheet.details and not best.id.startswith(LISTED) else source
    if best.name in {hint.name for kind in owner.table.designs for hint in kind.template.hints}:
        return
    for spec, id in ((owner.spec, best.id.removeprefix(LISTED)), (sheet.spec, best.id)):
        taken = {column.name for column in spec.columns}
        for column in spec.columns:
            if column.id == id:
                column.name = "title"
            elif column.name == "title":  # a hidden one
                column.name = unused_name("title", taken)
    owner.table.write_back()
