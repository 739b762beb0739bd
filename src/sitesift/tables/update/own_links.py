"""A list whose template lacks its rows' own links gets them from their headings."""

from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.tables.keys import KeyRule
from sitesift.tables.kinds import Kind
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.draft import Draft

_ID, _SELECTOR = "own_link", ":is(h1, h2, h3, h4) a::attr(href)"
_PAGES_TRIED, _FEWEST_ROWS = 3, 3
_NEARLY_ALL = 0.9


def add_own_links(kind: Kind, draft: Draft) -> bool:
    """Where one template reads a blog's lists and its posts, whose titles are no links. Whether it did."""
    spec = next((spec for spec in kind.specs.values() if spec.per == "record"), None)
    engine, pages = kind.template.engine, draft.pages()[kind]
    if spec is None or not isinstance(engine, LayoutEngine) or spec.id not in engine.tables:
        return False
    if not kind.main or kind.main.per != "page" or kind.keys.get(spec.id, KeyRule()).link(spec):
        return False
    lists = [page for page in pages if len(draft.readings.rows(page, spec)) >= _FEWEST_ROWS]
    if not lists:
        return False
    trial = Template.from_json(kind.template.to_json(), "the template")
    _add(trial, next(own for own in trial.tables if own.id == spec.id))
    own_pages = {page.url for page in pages}
    for page in spread(lists, _PAGES_TRIED):
        reading = attempt(lambda ref: trial.read(ref.load(), frozenset([_ID])), draft.readings.ref(page))
        rows = [] if isinstance(reading, PageFault) else reading.rows.get(spec.id, [])
        reached = {draft.copies.page_of(as_text(row.get(_ID))) for row in rows} & own_pages - {page.url}
        if len(reached) < _NEARLY_ALL * max(len(rows), _FEWEST_ROWS):
            return False
    _add(kind.template, spec)
    kind.keys[spec.id] = KeyRule([_ID], within_page=False, whole_pages=True)
    return True


def _add(template: Template, spec: TableSpec) -> None:
    name = unused_name("link", {column.name.casefold() for column in spec.columns})
    template.add_column(spec, Column(_ID, name, "link", hidden=True), _SELECTOR)
