"""What a collection's tables are called and made of. Its templates/ folder is the user's to edit."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from sitesift.errors import TemplateError
from sitesift.extraction.edits import Edits
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.store import Store
from sitesift.tables.keys import Cells, KeyRule
from sitesift.tables.kinds import Kind
from sitesift.tables.table import unused_name
from sitesift.tables.update.history import History
from sitesift.tables.update.joins import LISTED, Join
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.oai_records import RECORDS, records_spec, save_records_spec

TEMPLATES = "templates"
MIGRATED = "migrated"  # a note in a translated template, until the next harvest has checked it
_ASIDE = "aside"  # a note: why each of the template's tables is not published, by its name


class Design(NamedTuple):
    """One template's part in a table."""

    spec: TableSpec
    rule: KeyRule
    ids: dict[str, str]  # the table's id for each of the spec's columns

    def translated(self, row: Cells) -> Cells:
        return {self.ids[column]: cell for column, cell in row.items() if column in self.ids}


@dataclass(slots=True, eq=False)
class MergedTable:
    """Templates whose tables have one name fill one table. Their columns are matched by name too."""

    spec: TableSpec  # a copy, with the table's id in the collection
    designs: dict[Kind, Design] = field(default_factory=dict)

    @property
    def lead(self) -> Kind:
        return next(iter(self.designs))

    @property
    def is_main(self) -> bool:
        """Whether it is what the pages of all its designs are about."""
        return all(map(self.is_main_of, self.designs))

    def is_main_of(self, kind: Kind) -> bool:
        return kind in self.designs and self.designs[kind].spec is kind.main

    def add(self, kind: Kind, spec: TableSpec) -> None:
        if spec.per != self.spec.per:
            raise TemplateError(f"Two unlike tables in {TEMPLATES}/ are named {spec.name!r}. Rename one.")
        columns, ids, place = self.spec.columns, {}, 0
        places = {column.name.casefold(): column for column in columns}
        for own in spec.columns:
            if (column := places.get(own.name.casefold())) is None:
                column = replace(own, id=f"{kind.id}:{own.id}" if self.designs else own.id)
                columns.insert(place, column)
            ids[own.id], place = column.id, columns.index(column) + 1 if self.designs else place + 1
        self.designs[kind] = Design(spec, kind.keys.get(spec.id, KeyRule()), ids)

    def write_back(self) -> None:
        """Give each template the edits that were made to `spec`."""
        edited = {column.id: (place, column) for place, column in enumerate(self.spec.columns)}
        for spec, _, ids in self.designs.values():
            spec.name = self.spec.name
            spec.columns.sort(key=lambda own: edited[ids[own.id]][0])
            for own in spec.columns:
                column = edited[ids[own.id]][1]
                own.name, own.hidden, own.type = column.name, column.hidden, column.type


def merge_tables(kinds: Iterable[Kind]) -> list[MergedTable]:
    """The tables that are not hidden. `products.json` leads `products_2.json`."""
    tables: dict[str, MergedTable] = {}
    for kind in sorted(kinds, key=lambda kind: kind.id):
        for table_id, spec in kind.specs.items():
            empty = MergedTable(replace(spec, id=table_id, columns=[]))
            tables.setdefault(spec.name.casefold(), empty).add(kind, spec)
    return list(tables.values())


def why_aside(kind: Kind, name: str) -> str | None:
    if (reason := kind.template.notes.get(_ASIDE, {}).get(name)) is None:
        return None
    taught = {hint.name for hint in kind.template.hints}
    columns = (column for spec in kind.specs.values() if spec.name == name for column in spec.columns)
    return "" if any(column.name in taught for column in columns) else str(reason)


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._store = store
        paths = sorted((store.folder / TEMPLATES).glob("[!.]*.json"))
        self.kinds = [Kind.of(Template.load(path), path.stem) for path in paths]
        self.records = records_spec(store)
        self._saved = {kind.id: kind.to_json() for kind in self.kinds}
        for kind in (kind for kind in self.kinds if kind.template.migrated):
            kind.template.notes[MIGRATED], self._saved[kind.id] = True, ""
        merge_tables(self.kinds)  # refuses a clash of names

    @property
    def specs(self) -> dict[str, TableSpec]:
        """The tables that pages or records give directly, and that are not hidden, by id."""
        specs = {table.spec.id: table.spec for table in merge_tables(self.kinds)}
        return specs | ({RECORDS: self.records} if self.records else {})

    @property
    def joins(self) -> list[Join]:
        specs = self.specs
        return [join for kind in self.kinds if (join := Join.of(kind)) and join.holds(specs)]

    @property
    def histories(self) -> list[History]:
        specs = self.specs
        return [history for kind in self.kinds if (history := History.of(kind)) and history.holds(specs)]

    @property
    def all_specs(self) -> dict[str, TableSpec]:
        """With the joined tables, in place of those whose names they have taken."""
        specs = self.specs
        every = dict(specs)
        for join in self.joins:
            every[join.id] = join.spec(specs)
            if join.replaces:
                del every[join.details]
            if join.variants:
                every[join.variants_id] = join.variants_spec(specs)
        return every | {history.id: history.spec(specs) for history in self.histories}

    def published_name(self, name: str) -> str:
        """That of the table that shows this one's columns."""
        specs = self.specs
        joins = (join for join in self.joins if join.replaces and specs[join.items].name == name)
        return next((specs[join.details].name for join in joins if self.why_aside(name) != ""), name)

    def variants_spec(self, join: Join) -> TableSpec:
        """The table is named when its first variant is met."""
        taken = {spec.name.casefold() for id, spec in self.all_specs.items() if id != join.variants_id}
        join = replace(join, variants=unused_name(join.variants or "variants", taken))
        for kind in self.kinds:
            if (own := Join.of(kind)) and own.id == join.id:
                join.note_in(kind)
        return join.variants_spec(self.specs)

    def why_aside(self, name: str) -> str | None:
        """Why a table is not published. It is "" for one that the user has asked for or taught."""
        reasons = (why_aside(kind, name) for kind in self.kinds)
        return next((reason for reason in reasons if reason is not None), None)

    def forget_aside(self, name: str) -> None:
        for kind in self.kinds:
            kind.template.notes.get(_ASIDE, {}).pop(name, None)

    def set_aside(self, name: str, reason: str) -> None:
        """With "" it is published, whatever it repeats."""
        for table in merge_tables(self.kinds):
            if table.spec.name.casefold() == name.casefold():
                table.lead.template.notes.setdefault(_ASIDE, {})[table.spec.name] = reason

    def edit(self, table_id: str, edits: Edits) -> None:
        tables = {table.spec.id: table for table in merge_tables(self.kinds)}
        sources = self.specs | {key: table.spec for key, table in tables.items()}
        specs = {key: sources.get(key, spec) for key, spec in self.all_specs.items()}
        spec, touched = specs[table_id], [table_id]
        for join in self.joins:  # a list that is not published gives up its name
            if join.replaces and join.items != table_id and specs[join.items].name == edits.name:
                specs[join.items].name = unused_name(f"{edits.name}_list", {s.name for s in specs.values()})
                touched.append(join.items)
        edits.apply(spec, list(specs.values()))
        for kind in self.kinds:
            if (own := Join.of(kind)) and table_id in (own.id, own.variants_id):
                _edit_join(own, spec, sources, is_reordered=bool(edits.order or edits.keep)).note_in(kind)
                touched += [own.details, own.items]
            if (history := History.of(kind)) and table_id == history.id:
                sources[history.table].columns[:] = spec.columns
                replace(history, name=spec.name).note_in(kind)
                touched.append(history.table)
        for key in tables.keys() & touched:
            tables[key].write_back()

    def save(self, ledger: Ledger) -> None:
        """Inside the ledger's transaction. An unchanged template's file stays as the user left it."""
        texts = {kind.id: kind.to_json() for kind in self.kinds}
        for stem in texts.keys() | self._saved.keys():
            if texts.get(stem) != self._saved.get(stem):
                ledger.promise(Path(TEMPLATES, f"{stem}.json"), texts.get(stem))
        self._saved = texts
        if self.records:
            save_records_spec(self._store, self.records)


def _edit_join(join: Join, edited: TableSpec, specs: dict[str, TableSpec], *, is_reordered: bool) -> Join:
    _edit_sources(join, edited, specs)
    if edited.id == join.variants_id:
        places = {column.id: place for place, column in enumerate(edited.columns)}
        specs[join.details].columns.sort(key=lambda column: places[column.id])
        return replace(join, variants=edited.name)
    if join.replaces:
        specs[join.details].name = edited.name
    order = [(column.id, column.name) for column in edited.columns] if is_reordered else join.order
    return replace(join, name=edited.name, order=order)


def _edit_sources(join: Join, edited: TableSpec, specs: dict[str, TableSpec]) -> None:
    """A joined table's columns are those of its two sources, so the edit is theirs too."""
    unedited = join.spec(specs) if edited.id == join.id else join.variants_spec(specs)
    before = {column.id: column for column in unedited.columns}
    changed = [column for column in edited.columns if column != before[column.id]]
    for table, prefix in ((join.details, ""), (join.items, LISTED)):
        own = {c.id.removeprefix(prefix): c for c in changed if c.id.startswith(LISTED) == bool(prefix)}
        hidden = [key for key, column in own.items() if column.hidden]
        Edits(
            rename={key: column.name for key, column in own.items() if column.name != before[column.id].name},
            # A table keeps one column, even if the joined table shows none of its own.
            hide=hidden[{column.id for column in specs[table].shown} <= set(hidden) :],
            show=[key for key, column in own.items() if not column.hidden],
            types={key: column.type for key, column in own.items()},
        ).apply(specs[table])
