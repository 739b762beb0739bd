"""Learning a template from pages that are alike, or from one page's list."""

from collections.abc import Sequence
from itertools import combinations

from sitesift.errors import SitesiftError
from sitesift.extract.candidates import Candidate
from sitesift.extract.drift import Expectation, text_length, witnesses_for
from sitesift.extract.embedded import find_record_sets
from sitesift.extract.engines import EmbeddedTable, LayoutEngine, PaperEngine, TableRecipe
from sitesift.extract.features import form_of
from sitesift.extract.fields import Field, make_id
from sitesift.extract.induction import Induction
from sitesift.extract.layout import Slot
from sitesift.extract.metadata import read_metadata
from sitesift.extract.outline import overlap, spread
from sitesift.extract.paper import learn_parts
from sitesift.extract.parts import shown_body
from sitesift.extract.reader import Found, Reader, Visit
from sitesift.extract.recipes import table_rows
from sitesift.extract.schema import Column, Source, TableSpec
from sitesift.extract.tables import Draft, choose_tables, list_name
from sitesift.extract.template import Template
from sitesift.models import Page
from sitesift.page.parse import Element, parse, source_text
from sitesift.page.text import title

MOST_PAGES = 60  # more teach little that is new
_RECORDS_READ, _RECORDS_A_PAGE = 300, 15
_MOST_HIDDEN = 40
_LEAST_OVERLAP = 0.2
_NOTICE_LENGTH = 100  # room for "Nothing was found"
_SOURCES: dict[str, Source] = {"@href": "link", "@src": "image", "metadata": "metadata"}


def learn(pages: Sequence[Page], *, paper: bool = False) -> Template:
    """The result does not depend on the order of the pages."""
    distinct = {page.body: page for page in sorted(pages, key=lambda page: page.url, reverse=True)}
    sample = spread(sorted(distinct.values(), key=lambda page: page.url), MOST_PAGES)
    if not sample:
        raise SitesiftError("There are no pages to learn from. Give two or more alike, or one list page.")
    template = _learn_as_published(sample) if paper else _learn_layout(sample)
    if template.tables:
        return template
    if len(sample) == 1:
        which = "These pages are all the same, and hold" if len(pages) > 1 else "This page holds"
        raise SitesiftError(f"{which} no list to learn from. Give two or more different pages of one kind.")
    raise SitesiftError(
        "These pages have nothing in common to learn from. Give pages of one kind, from one site."
    )


def _learn_as_published(pages: Sequence[Page]) -> Template:
    if len(pages) < 2:
        raise SitesiftError(
            "Paper mode compares pages. Give two or more different pages, or leave out --paper."
        )
    engine = PaperEngine(learn_parts([source_text(page) for page in pages]))
    rows = [row for page in pages for row in engine.read(page, None).rows.get(PaperEngine.TABLE, ())]
    groups = [part.group for part in engine.parts if part.group]
    columns = [Column(group, group, hidden=not any(group in row for row in rows)) for group in groups]
    shared = bool(engine.parts[0].pattern and columns)
    return Template([TableSpec(PaperEngine.TABLE, "pages", "page", columns)] if shared else [], engine)


def _learn_layout(pages: Sequence[Page]) -> Template:
    documents = [parse(page) for page in pages]
    bases = [document.base_url(page.url) for document, page in zip(documents, pages, strict=True)]
    metadata = [read_metadata(document, base) for document, base in zip(documents, bases, strict=True)]
    record_sets = find_record_sets(spread(documents, 8))
    bodies = [shown_body(document) for document in documents]
    induction = Induction()
    root = induction.learn(bodies)
    reader = Reader(root)
    visits = [Visit(base, most_records=max(_RECORDS_A_PAGE, _RECORDS_READ // len(pages))) for base in bases]
    found = [
        reader.read(body, visit) | meta for body, visit, meta in zip(bodies, visits, metadata, strict=True)
    ]
    keys = dict.fromkeys(key for meta in metadata for key in meta)
    fields = induction.fields + [Field(key, (), "metadata", 10_000 + i) for i, key in enumerate(keys)]
    drafts = choose_tables(fields, found, [title(document) for document in documents])
    if len(pages) > 1 and not _share_a_template(drafts, bodies):
        drafts = []
    engine = LayoutEngine(root, {}, {}, _expectation(drafts, found, bodies) if drafts else Expectation())
    tables = [_table(draft, engine) for draft in drafts]
    for record_set in record_sets:
        table_id = make_id("embedded", *record_set["path"])
        engine.embedded[table_id] = EmbeddedTable(
            record_set, {make_id(table_id, k): k for k in record_set["fields"]}
        )
        columns = [
            Column(id_, record_set["fields"][key], "metadata")
            for id_, key in engine.embedded[table_id].keys.items()
        ]
        tables.append(TableSpec(table_id, record_set["name"], record_set["per"], columns, hidden=True))
    _show_embedded(tables, drafts)
    columns_kept = [column for draft in drafts for column in _kept(draft)]
    payable = {name for column in columns_kept if column.payable for name in column.recipe.fields}
    _prune(root, {name for column in columns_kept for name in column.recipe.reads}, payable)
    return Template(_named_apart(tables), engine)


def _share_a_template(drafts: Sequence[Draft], bodies: Sequence[Element]) -> bool:
    """Any two pages may both have a heading. Pages of one kind have their markup in common too."""
    marks = [frozenset(map(form_of, body.select("*")[:2000])) for body in spread(bodies, 12)]
    if all(overlap(first, second) < _LEAST_OVERLAP for first, second in combinations(marks, 2)):
        return False
    return any(not draft.per_page or any(len(c.filled) > 1 for c in draft.candidates) for draft in drafts)


def _expectation(drafts: Sequence[Draft], found: Sequence[Found], bodies: Sequence[Element]) -> Expectation:
    main = drafts[0]
    texts = [c for c in main.candidates if c.field.is_text and not c.hidden]
    columns = (c for draft in drafts for c in draft.candidates if c.field.is_text and not c.hidden)
    witnesses = witnesses_for([c.field.trail for c in columns if c.fill == 1])
    if main.per_page:
        return Expectation(witnesses)
    record = sum(c.length * c.fill for c in texts)
    frames = [text_length(body) - record * len(table_rows(page, main.paths)) for page, body in zip(found, bodies, strict=True)]
    frame = max(0, int(min(frames)))
    return Expectation(witnesses, [frame // 4, frame + max(2 * int(record), _NOTICE_LENGTH)])


def _kept(draft: Draft) -> list[Candidate]:
    return draft.candidates[: sum(not column.hidden for column in draft.candidates) + _MOST_HIDDEN]


def _table(draft: Draft, engine: LayoutEngine) -> TableSpec:
    chosen = _kept(draft)
    table_id = make_id("table", *draft.paths[0])
    ids = {column: make_id(table_id, column.id) for column in chosen}
    usual = [ids[column] for column in chosen if column.fill == 1 and not column.hidden]
    engine.tables[table_id] = TableRecipe(
        draft.paths, {ids[column]: column.recipe for column in chosen}, usual
    )
    columns = [_column(ids[column], column) for column in chosen]
    if draft.per_page:
        return TableSpec(table_id, "pages", "page", columns, draft.hidden)
    return TableSpec(table_id, list_name(draft), "record", columns, draft.hidden)


def _column(id_: str, candidate: Candidate) -> Column:
    source = "text" if candidate.field.is_text else _SOURCES.get(candidate.field.reads, "attribute")
    examples = [text[:80] for text in list(dict.fromkeys(candidate.filled))[:2]]
    return Column(id_, candidate.name, source, candidate.hidden, examples)


def _show_embedded(tables: list[TableSpec], drafts: Sequence[Draft]) -> None:
    """Where the markup shows next to nothing, the data that its scripts would show is the main table."""
    texts = sum(c.field.is_text and not c.hidden for draft in drafts for c in draft.candidates)
    if len(tables) > len(drafts) and texts < 3:
        tables.insert(0, tables.pop(len(drafts)))
        tables[0].hidden = False


def _named_apart(tables: list[TableSpec]) -> list[TableSpec]:
    taken: set[str] = set()
    for table in tables:
        stem, number = table.name, 1
        while table.name in taken:
            number += 1
            table.name = f"{stem}_{number}"
        taken.add(table.name)
    return tables


def _prune(slot: Slot, used: set[str], payable: set[str]) -> bool:
    """Forget what no column reads, and mark the price to pay. Returns whether anything is left."""
    slot.fields = {"payable" if id_ in payable else read: id_ for read, id_ in slot.fields.items() if id_ in used}
    slot.scattered = [each for each in slot.scattered if _prune(each, used, payable)]
    if slot.layout:
        slot.layout.slots = [each for each in slot.layout.slots if _prune(each, used, payable)]
        if not slot.layout.slots:
            slot.layout = None
    return any([_prune(each, used, payable) for each in slot.positions]) or bool(slot.fields or slot.layout)
