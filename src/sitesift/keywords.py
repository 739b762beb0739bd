"""The keyword arguments that the library's calls share, for type checkers and editors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict


class FetchKeywords(TypedDict, total=False):
    """How each URL is requested. Each is the flag of the same name."""

    headers: Sequence[str] | Mapping[str, str]
    cookies: str | Path | None
    render: bool
    delay: float | None
    per_host: int | None
    public_only: bool


class CrawlKeywords(FetchKeywords, total=False):
    """With `fields`, which each call declares itself, these are the fields of `CrawlOptions`."""

    topic: str | None
    like: Sequence[str]
    strategy: Literal["hybrid", "focused", "path-ascending", "breadth-first"]
    max_pages: int | None
    max_level: int
    scope: Literal["folder", "host", "domain", "web"] | None
    include: Sequence[str]
    exclude: Sequence[str]
    documents: bool
    refresh: bool
    form: Sequence[str] | Mapping[str, str]
