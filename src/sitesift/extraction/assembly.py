"""Putting a template together from the tables and columns chosen."""

from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.drafts import Draft
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.choosing.tables import list_name
from sitesift.extraction.drift import Expectation
from sitesift.extraction.engines import EmbeddedTable, LayoutEngine, TableRecipe
from sitesift.extraction.markup.embedded import RecordSet
from sitesift.extraction.markup.fields import make_id
from sitesift.extraction.matching.layout import Slot
from sitesift.extraction.schema import Column, Source, TableSpec
from sitesift.extraction.template import Template

_MOST_HIDDEN = 40
_SOURCES: dict[str, Source] = {"@href": "link", "@src": "image", "metadata": "metadata"}


def assemble(
    root: Slot, drafts: Sequence[Draft], record_sets: Sequence[RecordSet], expects: Expectation
) -> Template:
    engine = LayoutEngine(root, {}, {}, expects)
    tables = [_table(draft, engine) for draft in drafts]
    embedded = [_embedded_table(record_set, engine) for record_set in record_sets]
    kept = [column for draft in drafts for column in _kept(draft)]
    if embedded and sum(column.field.is_text and not column.hidden for column in kept) < 3:
        # The markup shows next to nothing, so the data that its scripts would show is the main table.
        tables.insert(0, embedded.pop(0))
        tables[0].hidden = False
    payable = {name for column in kept if column.payable for name in column.recipe.fields}
    _prune(root, {name for column in kept for name in column.recipe.reads}, payable)
    taken: set[str] = set()
    for table in (*tables, *embedded):
        table.name = numbered(table.name, taken)
        taken.add(table.name)
    return Template(tables + embedded, engine)


def _kept(draft: Draft) -> list[Candidate]:
    return draft.candidates[: sum(not column.hidden for column in draft.candidates) + _MOST_HIDDEN]


def _table(draft: Draft, engine: LayoutEngine) -> TableSpec:
    table_id = make_id("table", *draft.paths[0])
    chosen = {make_id(table_id, column.id): column for column in _kept(draft)}
    usual = [id_ for id_, column in chosen.items() if column.fill == 1 and not column.hidden]
    engine.tables[table_id] = TableRecipe(
        draft.paths, {id_: c.recipe for id_, c in chosen.items()}, usual, draft.optional
    )
    columns = [_column(id_, column) for id_, column in chosen.items()]
    if draft.per_page:
        return TableSpec(table_id, "pages", "page", columns, draft.hidden)
    return TableSpec(table_id, list_name(draft), "record", columns, draft.hidden)


def _column(id_: str, candidate: Candidate) -> Column:
    source = "text" if candidate.field.is_text else _SOURCES.get(candidate.field.reads, "attribute")
    examples = [text[:80] for text in list(dict.fromkeys(candidate.filled))[:2]]
    return Column(id_, candidate.name, source, candidate.hidden, examples)


def _embedded_table(records: RecordSet, engine: LayoutEngine) -> TableSpec:
    table_id = make_id("embedded", *records["path"])
    keys = {make_id(table_id, key): key for key in records["fields"]}
    engine.embedded[table_id] = EmbeddedTable(records, keys)
    columns = [Column(id_, records["fields"][key], "metadata") for id_, key in keys.items()]
    return TableSpec(table_id, records["name"], records["per"], columns, hidden=True)


def _prune(slot: Slot, used: set[str], payable: set[str]) -> bool:
    """Forget what no column reads, and mark the price to pay. Returns whether anything is left."""
    reads = ((read, id_) for read, id_ in slot.fields.items() if id_ in used)
    slot.fields = {"payable" if id_ in payable else read: id_ for read, id_ in reads}
    slot.scattered = [each for each in slot.scattered if _prune(each, used, payable)]
    if slot.layout:
        slot.layout.slots = [each for each in slot.layout.slots if _prune(each, used, payable)]
        if not slot.layout.slots:
            slot.layout = None
    positions = [each for each in slot.positions if _prune(each, used, payable)]
    return bool(positions or slot.fields or slot.layout)
