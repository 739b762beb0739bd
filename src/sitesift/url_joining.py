"""A link's address, as a browser would resolve it. Most links are plain, and need no parser."""

import re
from functools import lru_cache

from ada_url import join_url

# An address that a browser would not respell, so that joining it is a matter of putting two strings together.
_PLAIN_ADDRESS = re.compile(
    r"(?:(?P<site>https://(?:[a-z][a-z\d]*(?:-[a-z\d]+)*\.)+[a-z]+/)|(?P<up>/|(?:\.\./)*))"
    r"(?P<path>[\w-][\w.,~+-]*(?:/[\w-][\w.,~+-]*)*/?(?:\?[\w=&%.,+-]+)?(?:#[\w.-]+)?)",
    re.ASCII,
)


def joined_url(base: str, href: str) -> str | None:
    """None where the two make no address."""
    if plain := _PLAIN_ADDRESS.fullmatch(href):
        if plain["site"]:
            return href
        if start := _start_of(base, plain["up"] or "./"):
            return start + plain["path"]
    return _parsed(base, href)


def _parsed(base: str, href: str) -> str | None:
    try:
        return str(join_url(base, href))
    except ValueError:
        return None


_start_of = lru_cache(maxsize=256)(_parsed)
