"""The four strategies, each put together from the parts that it uses."""

from collections.abc import Sequence

from sitesift.crawler.order import DEFAULT_MAX_LEVEL
from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Order
from sitesift.crawler.order.breadth_first import BreadthFirst
from sitesift.crawler.order.coverage import Coverage
from sitesift.errors import InputError


def choose_order(
    strategy: str,
    *,
    topic: str | None = None,
    like: Sequence[str] = (),
    fields: Sequence[str] = (),
    max_level: int = DEFAULT_MAX_LEVEL,
) -> Order:
    """`like` holds the keys of the example pages, which are start URLs too."""
    ascent = Ascent() if strategy in ("hybrid", "path-ascending") else None
    steers = strategy in ("hybrid", "focused")
    if fields and steers and not topic and not like:
        from sitesift.crawler.order.by_fields import ByFields

        return ByFields(fields, ascent)
    if not topic and not like:
        return BreadthFirst(ascent, Coverage() if steers else None)

    # These load numpy and an embedding, which a plain crawl does without.
    from sitesift.crawler.order.focus import Focus
    from sitesift.crawler.order.like import Like
    from sitesift.crawler.order.rating import RatingOrder
    from sitesift.crawler.order.relevance import Topic

    if topic and not like:
        return Focus(Topic(topic), max_level, ascent) if steers else RatingOrder(ascent, Topic(topic))
    if not steers:
        raise InputError(f"--like chooses its own order, so it cannot be {strategy}. Leave out --strategy.")
    return Like(like, ascent, Topic(topic) if topic else None)
