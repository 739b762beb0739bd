"""Families of URLs, such as /product/... or /manual/sql-...: a hint of which pages are of one kind."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import urlsplit

# Fewer pages than this under one prefix are no family: they go with the prefix above.
_SMALLEST_FAMILY = 10
# On a small site, half of its pages are a family, down to this many.
_SMALLEST_HALF = 3
_FIRST_WORD = re.compile(r"[^\W\d_]{2,}[-_]")


class Address(NamedTuple):
    """Sorting by address gives an order that owes nothing to the order of fetching."""

    site: str  # empty for a saved page
    rank: int  # larger families first
    family: str
    shuffle: bytes  # spreads the first pages of a family over the whole of it


def addresses(urls: Sequence[str]) -> list[Address]:
    places = [site_and_path(url) for url in urls]
    sizes = Counter((site, prefix) for site, path in places for prefix in prefixes(path))
    totals = Counter(site for site, _ in places)
    least = {site: min(_SMALLEST_FAMILY, max(_SMALLEST_HALF, total // 2)) for site, total in totals.items()}
    families = [
        next((prefix for prefix in prefixes(path) if sizes[site, prefix] >= least[site]), "/")
        for site, path in places
    ]
    members = Counter((site, family) for (site, _), family in zip(places, families, strict=True))
    return [
        Address(site, -members[site, family], family, _shuffle(path.removeprefix(family)))
        for (site, path), family in zip(places, families, strict=True)
    ]


def site_and_path(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc.removeprefix("www."), parts.path + (f"?{parts.query}" if parts.query else "")


def prefixes(path: str) -> list[str]:
    """The families that a path could belong to, narrowest first."""
    *folders, name = path.partition("?")[0].split("/")
    word = _FIRST_WORD.match(name)
    steps = [f"{folder}/" for folder in folders] + ([word[0]] if word else [])
    return list(accumulate(steps))[::-1]


def _shuffle(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()
