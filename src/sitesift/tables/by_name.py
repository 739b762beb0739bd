"""Tables by name."""

from collections.abc import Iterable, Sequence

from sitesift.tables.table import Table

JOINED = "_joined"
JOINED_ID = "+joined"  # ends the id of a joined table


class Tables(dict[str, Table]):
    """`products_joined` finds `products`, where that is the table that joins a list to its items' pages."""

    def __init__(self, tables: Iterable[Table] = ()) -> None:
        super().__init__((table.name, table) for table in tables)

    def __missing__(self, name: str) -> Table:
        if name.endswith(JOINED) and name.removesuffix(JOINED) in self:
            return self[name.removesuffix(JOINED)]
        raise KeyError(f"There is no table {name!r}. Choose from: {', '.join(self) or '(none)'}.")


def joined_names(tables: Sequence[Table]) -> dict[str, Table]:
    """The tables that join a list to its items' pages, by their second names."""
    taken = {table.name.casefold() for table in tables}
    joined = (table for table in tables if table.id.endswith(JOINED_ID) and JOINED not in table.name)
    return {name: table for table in joined if (name := table.name + JOINED).casefold() not in taken}
