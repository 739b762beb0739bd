"""A joined table: one row for each item of a list, with the columns of the page that the item links to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

from sitesift.errors import TemplateError
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.tables.by_name import JOINED_ID
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.table import unused_name

# The ids of a joined table's columns that come from the list start with this.
LISTED = "list:"


@dataclass(frozen=True, slots=True)
class Join:
    """It is kept in the notes of the detail pages' template, so that it lasts from run to run."""

    details: str  # the id of a table
    items: str  # the id of the list's table
    link: str  # the id of the list's column that leads to the pages
    is_item: bool  # each link is an item's own page, not one that items share, such as their author's
    repeats: Mapping[str, str]  # a list column's id, and that of the page's column that says the same
    name: str
    # The user's order of columns, as (id, name): a redesign changes the one, and a rename the other.
    order: Sequence[Sequence[str]] = ()
    replaces: bool = False  # it is the one table of these items, under the name of the pages' table
    variants: str = ""  # the name of the table of their variants, once there is one
    from_list: Sequence[str] = ()  # those of `repeats` that the list says better than the page

    @classmethod
    def of(cls, kind: Kind) -> Self | None:
        try:
            return cls(**kind.template.notes["join"]) if "join" in kind.template.notes else None
        except TypeError as error:
            raise TemplateError(
                f'The "join" in the template {kind.id}.json is damaged. Delete it there.'
            ) from error

    def note_in(self, kind: Kind) -> None:
        kind.template.notes["join"] = asdict(self)

    @property
    def id(self) -> str:
        return self.details + JOINED_ID

    @property
    def variants_id(self) -> str:
        return f"{self.details}+variants"

    def holds(self, specs: Mapping[str, TableSpec]) -> bool:
        """Whether it still applies, which a redesign may end."""
        if self.details not in specs or self.items not in specs:
            return False
        details, items = (
            {column.id for column in specs[table].columns} for table in (self.details, self.items)
        )
        return {self.link, *self.repeats} <= items and set(self.repeats.values()) <= details

    def spec(self, specs: Mapping[str, TableSpec]) -> TableSpec:
        details = [replace(column) for column in specs[self.details].columns]
        taken = {column.name.casefold() for column in details if not column.hidden}
        items = [
            replace(column, id=LISTED + column.id)
            for column in specs[self.items].columns
            if column.id not in self.repeats
        ]
        for column in items:
            column.name = unused_name(column.name + "_in_list" * (column.name.casefold() in taken), taken)
        for column in details:
            column.name = unused_name(column.name, taken) if column.hidden else column.name
        columns = details + items if self.is_item else items + details
        places = {label: place for place, labels in enumerate(self.order) for label in labels}
        columns.sort(key=lambda column: places.get(column.id, places.get(column.name, len(places))))
        return TableSpec(self.id, specs[self.details].name if self.replaces else self.name, "record", columns)

    def variants_spec(self, specs: Mapping[str, TableSpec]) -> TableSpec:
        columns = [replace(column) for column in specs[self.details].columns]
        return TableSpec(self.variants_id, self.variants, "record", columns)

    def column_of(self, listed: str) -> str:
        """The joined table's id for one of the list's columns."""
        return self.repeats.get(listed) or LISTED + listed

    def cells(self, listed: Cells, detail: Cells, *, list_first: bool = False) -> dict[str, RawCell]:
        """What the page lacks, the list gives. `list_first` where several of its rows share the page."""
        cells = {self.column_of(column): cell for column, cell in listed.items()}
        if list_first:
            return {**detail, **cells}
        return {**cells, **detail, **{self.repeats[id]: listed[id] for id in self.from_list if id in listed}}
