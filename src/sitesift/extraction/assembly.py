"""Putting a template together from the tables and columns chosen."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.choosing.buy_button import add_buy_button
from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.drafts import Draft, core_of
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.choosing.vocabulary import THINGS, class_words
from sitesift.extraction.drift import Expectation
from sitesift.extraction.engines import EmbeddedTable, LayoutEngine, TableLayout, route_of
from sitesift.extraction.markup.embedded import RecordSet
from sitesift.extraction.markup.features import as_css, features, is_wordy
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import select
from sitesift.extraction.matching.slots import Slot
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.structure.alignment import Node, make_id
from sitesift.extraction.template import Template
from sitesift.page.parse import Element

_MORE_THINGS = frozenset(("topic", "thread", "reply", "issue", "commit", "variant", "step", "ingredient"))
_ONE_ROUTE = 0.8


def assemble(
    drafts: Sequence[Draft],
    record_sets: Sequence[RecordSet],
    expects: Expectation,
    repairs: Repairs,
) -> Template:
    has_dates = any(c.shape == "date" or c.read == "@datetime" for draft in drafts for c in draft.columns)
    engine = LayoutEngine({}, {}, expects, repairs if has_dates else replace(repairs, struck=""))
    tables = [add_table(draft, engine) for draft in drafts]
    embedded = [_embedded_table(record_set, engine) for record_set in record_sets]
    shown = [column for draft in drafts if not draft.hidden for column in draft.shown]
    if (
        embedded
        and not any(draft.is_subject for draft in drafts)
        and sum(column.source == "text" for column in shown) < 2
    ):
        # The markup shows next to nothing, so the data that its scripts would show is the main table.
        tables.insert(0, embedded.pop(0))
        tables[0].hidden = False
    taken: set[str] = set()
    for table in (*tables, *embedded):
        table.name = numbered(table.name, taken)
        taken.add(table.name)
    return Template(tables + embedded, engine)


def add_table(draft: Draft, engine: LayoutEngine) -> TableSpec:
    finder = draft.finder
    table_id = make_id("table", *([finder.selector, finder.extent] if finder else ()))
    while table_id in engine.tables:
        table_id = make_id(table_id)
    rows = len(draft.pages)
    chosen = {make_id(table_id, column.id): column for column in draft.columns}
    full = {id_: c for id_, c in chosen.items() if not c.hidden and len(c.values) >= _ONE_ROUTE * rows}
    core = core_of(draft.columns, rows)
    link = next((id_ for id_, column in full.items() if column.name == "url" and finder), "")
    routes = Counter(route_of(each[0]) for each in chosen[link].values.values()) if link else Counter[str]()
    engine.tables[table_id] = TableLayout(
        finder,
        [slots_for(draft.root, draft.columns)],
        {id_: column.recipe for id_, column in chosen.items()},
        usual=[id_ for id_, column in full.items() if len(column.values) == rows],
        core=[id_ for id_, column in chosen.items() if column in core],
        title="" if finder else next((id_ for id_, c in chosen.items() if c.heading == 1 and c in core), ""),
        link=link,
        route=next((route for route, count in routes.items() if count >= _ONE_ROUTE * rows), ""),
        optional=0 in draft.counts,
    )
    columns = [as_column(id_, column) for id_, column in chosen.items()]
    if any(column.recipe.pick == "price" for column in draft.shown):
        add_buy_button(draft, table_id, columns, engine)
    name = _list_name(draft) if finder else "pages"
    return TableSpec(table_id, name, "record" if finder else "page", columns, draft.hidden, draft.unshown)


def slots_for(root: Node, columns: Sequence[Candidate]) -> Slot:
    """A tree with only the ways to these columns, and the siblings that must not be mistaken for them."""
    reads: dict[Node, dict[str, str]] = defaultdict(dict)
    for column in columns:
        for each, name in zip((column, *column.variants), column.recipe.fields, strict=False):
            if each.node:
                reads[each.node][each.read] = name
    below: dict[Node, int] = {}
    slots: dict[Slot, Slot] = {}
    for node in reversed(list(root.walk())):
        own, inner = reads.get(node, {}), sum(below[child] for child in node.children)
        below[node] = bool(own) + inner
        slot = slots[node.slot] = replace(node.slot, reads=own, children=[], positions=[], labels={})
        if inner:
            slot.labels = node.slot.labels
            slot.children = [slots[each] for each in node.slot.children]
            slot.positions = [slots.get(each, each) for each in node.slot.positions]
        if below[node] and node.parent and not slot.many and len(node.items) >= 0.8 * len(root.items):
            slot.anchor = _anchor(node, root, below[node])
    return slots[root.slot]


def _anchor(node: Node, root: Node, fields: int) -> str:
    """A selector that finds it in each row.

    A lone value is known only by an id: its class may be a stranger's too.
    """
    marks = (f for f in sorted(node.features) if is_wordy(f) and (f[0] == "#" or fields > 1))
    for selector in (node.tag + as_css(feature) for feature in marks):
        rows = spread(list(node.items), 6)
        if all(select(root.items[row][0], selector) == node.items[row] for row in rows):
            return selector
    return ""


def as_column(id_: str, candidate: Candidate) -> Column:
    examples = [text[:80].replace("\n", " ") for text in list(dict.fromkeys(candidate.texts))[:2]]
    # Microdata writes its numbers as JSON does, whatever the page's language.
    source = "metadata" if candidate.read == "@content" else candidate.source
    column = Column(id_, candidate.name, source, candidate.hidden, examples)
    column.role, column.confidence = candidate.role, round(candidate.confidence, 1)
    return column


def _list_name(draft: Draft) -> str:
    """What the markup calls a record, as in <li class="product-card"> or <ul class="reviews">."""
    root = draft.root
    nodes = [root, *(child for child in root.children if len(root.children) == 1)]
    words = [word for node in nodes for each in class_words(node.features) for word in each]
    if root.element and isinstance(holder := root.element.parent, Element):
        words += [
            word[:-1] for each in class_words(features(holder)) for word in each[-1:] if word[-1] == "s"
        ]
    thing = next((word for word in words if word in THINGS or word in _MORE_THINGS), "")
    return re.sub(r"(?<=[^aeiou])y$", "ie", thing) + "s" if thing else draft.name or "records"


def _embedded_table(records: RecordSet, engine: LayoutEngine) -> TableSpec:
    table_id = make_id("embedded", *records["path"])
    keys = {make_id(table_id, key): key for key in records["fields"]}
    engine.embedded[table_id] = EmbeddedTable(records, keys)
    columns = [Column(id_, records["fields"][key], "metadata") for id_, key in keys.items()]
    return TableSpec(table_id, records["name"], records["per"], columns, hidden=True)
