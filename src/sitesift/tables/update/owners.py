"""Which item a page belongs to: it is the item's own page, a further page of it, or a page under it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sitesift.tables.update.copies import Copies, list_address

# `/lamp/reviews/7` is under `/lamp`.
_DEEPEST = 2


class Owners:
    def __init__(self, items: Iterable[tuple[str, str]], copies: Copies) -> None:
        """`items` gives the address and the key of each."""
        self._copies = copies
        pages = [(copies.page_of(link) or copies.moved_to(link) or link, key) for link, key in items]
        self._by_page = {copies.key(page): key for page, key in reversed(pages)}
        # `/?p=7` looks like a page of the list at `/`, but so do all its siblings.
        counts = Counter(map(list_address, self._by_page))
        self._by_address = {
            address: key
            for page, key in self._by_page.items()
            if counts[address := list_address(page)] == 1 and _is_below_root(address)
        }

    def at(self, url: str) -> str | None:
        """The key of the item whose own page this is."""
        return self._by_page.get(self._copies.key(url))

    def of(self, url: str) -> str | None:
        """The key of the item that this page belongs to."""
        url = url.partition("#")[0]
        return self.at(url) or self._by_address.get(list_address(url)) or self.above(url)

    def above(self, url: str) -> str | None:
        return next(filter(None, map(self._by_address.get, _addresses_above(list_address(url)))), None)


def _is_below_root(address: str) -> bool:
    return "/" in address or not address.endswith("?")


def _addresses_above(address: str) -> Iterator[str]:
    """Without one of its parameters, then the folders that it is in."""
    path, _, query = address.partition("?")
    pairs = query.split("&") if query else []
    for left_out in pairs:
        yield f"{path}?{'&'.join(pair for pair in pairs if pair != left_out)}"
    for _ in range(_DEEPEST):
        path = path.rpartition("/")[0]
        yield f"{path}?"
