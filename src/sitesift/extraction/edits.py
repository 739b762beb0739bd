"""The user's corrections to a table: names, what is hidden, and the order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Protocol, TypeVar

from sitesift.errors import InputError
from sitesift.extraction.schema import TableSpec


class _Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


N = TypeVar("N", bound=_Named)


@dataclass(frozen=True, slots=True)
class Edits:
    """Columns are given by name or id."""

    rename: Mapping[str, str] = field(default_factory=dict)
    hide: Sequence[str] = ()
    show: Sequence[str] = ()
    order: Sequence[str] = ()  # these come first, and the rest keep their order
    name: str | None = None  # for the table
    keep: Sequence[str] = ()  # these are shown, in this order, and the rest are hidden
    types: Mapping[str, str | None] = field(default_factory=dict)  # None lets the values decide again

    def apply(self, table: TableSpec, beside: Sequence[TableSpec] = ()) -> None:
        """The table may not take the name of one `beside` it."""
        if self.name and self.name.strip().casefold() in (
            each.name.casefold() for each in beside if each is not table
        ):
            raise InputError(f"There is a table named {self.name!r} already. Choose another name.")
        renamed = [(find(table.columns, old, "column"), checked(new)) for old, new in self.rename.items()]
        former = {column.name: column for column, _ in renamed}
        for column, name in renamed:
            column.name = name
        names = [column.name.casefold() for column in table.columns]
        for _, name in renamed:
            if names.count(name.casefold()) > 1:
                raise InputError(f"{table.name} already has a column {name!r}. Rename that one too.")
        hidden, shown, first, kept, typed = (
            [
                former[name]
                if name in former and name.casefold() not in names
                else find(table.columns, name, "column")
                for name in given
            ]
            for given in (self.hide, self.show, self.order or self.keep, self.keep, list(self.types))
        )
        for column in table.columns if kept else hidden + shown:
            column.hidden = column not in shown + kept
        if hidden or shown or kept:
            table.unshown = 0.0  # the user has seen what there is
        for column, type_ in zip(typed, self.types.values(), strict=True):
            column.type = type_
        if not table.shown:
            raise InputError(f"That would hide every column of {table.name}. Leave at least one.")
        table.columns.sort(key=lambda column: first.index(column) if column in first else len(first))
        table.name = table.name if self.name is None else checked(self.name)


def checked(name: str) -> str:
    name = name.strip()
    if not name or name.startswith("_") or not name.isprintable():
        raise InputError(f"{name!r} cannot be a name. Use printable text that does not start with '_'.")
    return name


def find(choices: Sequence[N], name: str, what: str) -> N:
    """The table or column with this name or id, in any case."""
    wanted = name.strip().casefold()
    for choice in choices:
        if wanted in (choice.name.casefold(), choice.id.casefold()):
            return choice
    if what == "table" and wanted.endswith("_joined"):  # a list and its items' pages are one table
        return find(choices, wanted.removesuffix("_joined"), what)
    names = [choice.name for choice in choices]
    close = get_close_matches(name, names, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names) or '(none)'}."
    raise InputError(f"There is no {what} {name!r}. {hint}")
