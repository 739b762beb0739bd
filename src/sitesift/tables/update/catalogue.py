"""What a collection's tables are called and made of. Its templates/ folder is the user's to edit."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from sitesift.errors import TemplateError
from sitesift.extraction.edits import Edits
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.store import Store
from sitesift.tables.keys import Cells, KeyRule
from sitesift.tables.kinds import Kind
from sitesift.tables.update.joins import LISTED, Join
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.oai_records import RECORDS, records_spec, save_records_spec

TEMPLATES = "templates"
MIGRATED = "migrated"  # a note in a translated template, until the next harvest has checked it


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
        return self.designs[self.lead].spec is self.lead.main

    @property
    def title(self) -> str | None:
        """The id of the column that says what each row is."""
        texts = [column for column in self.spec.columns if column.source in ("text", "metadata")]
        best = min(texts, key=lambda column: (column.role != "title", column.hidden), default=None)
        return best.id if best else None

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
    def all_specs(self) -> dict[str, TableSpec]:
        specs = self.specs
        return specs | {join.id: join.spec(specs) for join in self.joins}

    def edit(self, table_id: str, edits: Edits) -> None:
        tables = {table.spec.id: table for table in merge_tables(self.kinds)}
        specs = self.all_specs | {key: table.spec for key, table in tables.items()}
        spec = specs[table_id]
        edits.apply(spec, list(specs.values()))
        touched = [table_id]
        for kind in self.kinds:
            if (join := Join.of(kind)) and join.id == table_id:
                _edit_sources(join, spec, specs)
                moved = edits.order or edits.keep
                order = [(column.id, column.name) for column in spec.columns] if moved else join.order
                kind.template.notes["join"] = asdict(replace(join, name=spec.name, order=order))
                touched = [join.details, join.items]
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


def _edit_sources(join: Join, edited: TableSpec, specs: dict[str, TableSpec]) -> None:
    """A joined table's columns are those of its two sources, so the edit is theirs too."""
    before = {column.id: column for column in join.spec(specs).columns}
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
