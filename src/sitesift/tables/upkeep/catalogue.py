"""What a collection's tables are called and made of. Its templates/ folder is the user's to edit."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from sitesift.errors import SitesiftError
from sitesift.extraction.edits import Edits
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.store import Store
from sitesift.tables.kinds import Kind
from sitesift.tables.table import unused_name
from sitesift.tables.upkeep.joins import LISTED, Join, Resolver, find_join
from sitesift.tables.upkeep.ledger import Ledger
from sitesift.tables.upkeep.records import RECORDS, records_spec, save_records_spec

TEMPLATES = "templates"


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._store = store
        paths = sorted((store.folder / TEMPLATES).glob("[!.]*.json"))
        self.kinds = [Kind.of(Template.load(path), path.stem) for path in paths]
        self.records = records_spec(store)
        self._saved = {kind.id: kind.to_json() for kind in self.kinds}
        names = Counter(spec.name.casefold() for spec in self.specs.values())
        if twice := [name for name, count in names.items() if count > 1]:
            raise SitesiftError(
                f"Two tables in {store.folder / TEMPLATES} are named {twice[0]!r}. Rename one."
            )

    @property
    def specs(self) -> dict[str, TableSpec]:
        """The tables that pages or records give directly, and that are not hidden, by id."""
        specs = {table: spec for kind in self.kinds for table, spec in kind.specs.items()}
        return specs | ({RECORDS: self.records} if self.records else {})

    @property
    def joins(self) -> list[Join]:
        specs = self.specs
        return [join for kind in self.kinds if (join := _join_of(kind)) and join.holds(specs)]

    @property
    def all_specs(self) -> dict[str, TableSpec]:
        specs = self.specs
        return specs | {join.id: join.spec(specs) for join in self.joins}

    def find_joins(self, sizes: Counter[str | None], ledger: Ledger, resolve: Resolver) -> None:
        """`sizes` counts each kind's pages. A join that was found before stays as it is while it can."""
        for kind in self.kinds:
            earlier = _join_of(kind)
            if earlier and earlier.holds(self.specs):
                continue
            if join := find_join(kind, self.kinds, sizes[kind.id], ledger, resolve):
                taken = {spec.name.casefold() for spec in self.all_specs.values()}
                name = earlier.name if earlier else unused_name(join.name, taken)
                kind.template.notes["join"] = asdict(
                    replace(join, name=name, order=earlier.order if earlier else ())
                )

    def edit(self, table_id: str, edits: Edits) -> None:
        specs = self.all_specs
        spec = specs[table_id]
        edits.apply(spec, list(specs.values()))
        for kind in self.kinds:
            if (join := _join_of(kind)) and join.id == table_id:
                self._edit_sources(join, spec)
                order = [(column.id, column.name) for column in spec.columns] if edits.order else join.order
                kind.template.notes["join"] = asdict(replace(join, name=spec.name, order=order))

    def _edit_sources(self, join: Join, edited: TableSpec) -> None:
        """A joined table's columns are those of its two sources, so the edit is theirs too."""
        before = {column.id: column for column in join.spec(self.specs).columns}
        changed = [column for column in edited.columns if column != before[column.id]]
        for table, prefix in ((join.details, ""), (join.items, LISTED)):
            own = {c.id.removeprefix(prefix): c for c in changed if c.id.startswith(LISTED) == bool(prefix)}
            Edits(
                rename={
                    key: column.name for key, column in own.items() if column.name != before[column.id].name
                },
                hide=[key for key, column in own.items() if column.hidden],
                show=[key for key, column in own.items() if not column.hidden],
            ).apply(self.specs[table])

    def save(self, ledger: Ledger) -> None:
        """Inside the ledger's transaction. An unchanged template's file stays as the user left it."""
        for kind in self.kinds:
            if (text := kind.to_json()) != self._saved.get(kind.id):
                ledger.promise(Path(TEMPLATES, f"{kind.id}.json"), text)
                self._saved[kind.id] = text
        if self.records:
            save_records_spec(self._store, self.records)


def _join_of(kind: Kind) -> Join | None:
    try:
        return Join(**kind.template.notes["join"]) if "join" in kind.template.notes else None
    except TypeError as error:
        raise SitesiftError(
            f'The "join" in the template {kind.id}.json is damaged. Delete it there.'
        ) from error
