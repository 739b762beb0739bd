"""Tables by name."""

from collections.abc import Iterable

from sitesift.tables.table import Table

JOINED = "_joined"


class Tables(dict[str, Table]):
    """`products_joined` finds `products`, where that is the table that joins a list to its items' pages."""

    def __init__(self, tables: Iterable[Table] = ()) -> None:
        super().__init__((table.name, table) for table in tables)

    def __missing__(self, name: str) -> Table:
        if name.endswith(JOINED) and name.removesuffix(JOINED) in self:
            return self[name.removesuffix(JOINED)]
        raise KeyError(f"There is no table {name!r}. Choose from: {', '.join(self) or '(none)'}.")
