"""The four strategies, each put together from the parts that it uses."""

from collections.abc import Sequence

from sitesift.crawl.order import DEFAULT_MAX_LEVEL
from sitesift.crawl.order.base import Order


def choose_order(
    strategy: str, *, topic: str | None = None, like: Sequence[str] = (), max_level: int = DEFAULT_MAX_LEVEL
) -> Order:
    """`like` holds the keys of the example pages, which are start URLs too."""
    return Order()
