"""A sample of each table of a template that is learned already, from pages that it reads."""

from collections import defaultdict
from collections.abc import Sequence

from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.markup.metadata import LD, META, read_metadata
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import shown_body
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.records import HEADING
from sitesift.extraction.meaning.spots import Record
from sitesift.extraction.meaning.table_sample import VALUES_READ, Cell, ColumnSample, TableSample
from sitesift.extraction.meaning.vocabulary import is_neutral
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.schema import Location
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import base_url, parse
from sitesift.page.text import title

_ROWS_LOCATED = 3  # of each column of a list


def page_record(page: Page, repairs: Repairs | None = None) -> Record:
    document = parse(page)
    base = base_url(document, page)
    metadata = read_metadata(document, base)
    body = (repairs or Repairs()).apply(shown_body(document))
    return Record([body], True, title(document), base, metadata)


def table_samples(template: Template, pages: Sequence[Page]) -> dict[str, TableSample]:
    """By the table's id, with its columns in their order."""
    return samples_of(template, pages, [template.locate(page) for page in pages])


def samples_of(
    template: Template, pages: Sequence[Page], located: Sequence[Sequence[Location]]
) -> dict[str, TableSample]:
    # A table out of a script's JSON takes no selector, so it is judged by its columns, as a list is.
    in_markup = template.engine.tables if isinstance(template.engine, LayoutEngine) else {}
    per_page = {spec.id for spec in template.tables if spec.per == "page" and spec.id in in_markup}
    repairs = template.engine.repairs if isinstance(template.engine, LayoutEngine) else Repairs()
    records = [page_record(page, repairs) for page in pages] if per_page else []
    bodies = [each.tops[0] for each in records] or [repairs.apply(shown_body(parse(page))) for page in pages]
    rows: dict[str, dict[tuple[int, int], int]] = defaultdict(dict)
    places: dict[tuple[str, str], dict[int, tuple[int, Location]]] = defaultdict(dict)
    for number, locations in enumerate(located):
        for at in locations:
            row = rows[at.table].setdefault((number, at.row), len(rows[at.table]))
            places[at.table, at.column][number if at.table in per_page else row] = number, at
    samples = {}
    for spec in template.tables:
        own = [places[spec.id, column.id] for column in spec.columns]
        if spec.id in per_page:
            chosen = set(range(len(pages)))
        else:
            chosen = {row for each in own for row in list(each)[:_ROWS_LOCATED]}
        columns = []
        for column, its in zip(spec.columns, own, strict=True):
            cells = {}
            for row in sorted(chosen & its.keys()):
                number, at = its[row]
                root = bodies[number].parent or bodies[number]
                paths = dict.fromkeys([*at.selectors[:1], *at.selectors[-1:]])
                elements = [found for path in paths if (found := root.select_one(path))]
                cells[row] = Cell(_text(at), elements, _source(at), len(_texts(at)))
            values = [_text(at) for _, at in spread(list(its.values()), VALUES_READ)]
            fill = len(its) / max(1, len(rows[spec.id]))
            recipe = _recipe(template, spec.id, column.id)
            is_section = recipe is not None and HEADING in recipe.fields
            name = "" if is_neutral(column.name) else column.name
            columns.append(ColumnSample(values, fill, cells, recipe.pick if recipe else "", name, is_section))
        samples[spec.id] = TableSample(columns, records if spec.id in per_page else [])
    return samples


def _recipe(template: Template, table: str, column: str) -> Recipe | None:
    layout = template.engine.tables.get(table) if isinstance(template.engine, LayoutEngine) else None
    return layout.columns[column] if layout else None


def _texts(at: Location) -> list[str]:
    return [at.value] if isinstance(at.value, str) else list(at.value or ())


def _text(at: Location) -> str:
    return " ".join(_texts(at))


def _source(at: Location) -> str:
    if not at.attribute or at.attribute.startswith((LD, META)):
        return at.attribute or ""
    return f"@{at.attribute}" if at.selectors else at.attribute
