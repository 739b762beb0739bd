"""When two cells of one item say the same, and when one goes on from the other."""

from sitesift.models import RawCell
from sitesift.page.sameness import same_value, steady
from sitesift.tables.keys import Cells
from sitesift.tables.matching import gist
from sitesift.tables.table import as_text
from sitesift.tables.update.copies import Copies

ELLIPSES = ("…", "...")
_SHORTEST_PROSE = 60


class CellLikeness:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies

    def is_same(self, one: RawCell, other: RawCell, across_designs: bool) -> bool:
        first, second = self.resolved(one), self.resolved(other)
        return same_value(first, second) or (across_designs and gist(steady(first)) == gist(steady(second)))

    def is_alike(self, one: RawCell, other: RawCell) -> bool:
        """As two views show one value: in another dress, or cut short."""
        short, long = sorted((as_text(one), as_text(other)), key=lambda text: len(text.rstrip(".…")))
        is_cut = short.endswith(ELLIPSES) and long.startswith(short.rstrip(".… "))
        return one == other or is_cut or self.is_same(one, other, across_designs=True)

    def resolved(self, cell: RawCell) -> RawCell:
        """With each link as the address by which its item is known."""
        if isinstance(cell, list):
            return [as_text(self.resolved(each)) for each in cell]
        is_link = cell and cell.startswith(("http://", "https://", "file:")) and " " not in cell
        return self._copies.key(cell) if cell and is_link else cell


def continued(first: Cells, further: Cells) -> Cells:
    """An item's text and lists go on over its pages. Any other value is that of its first page."""
    cells = {**further, **first}
    for column, cell in further.items():
        if cell and column in first and (isinstance(cell, list) or len(cell) > _SHORTEST_PROSE):
            before, more = ([each] if isinstance(each, str) else each or [] for each in (first[column], cell))
            if news := [value for value in more if value not in before]:
                cells[column] = [*before, *news]
    return cells
