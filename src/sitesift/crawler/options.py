"""What the user can ask of a crawl."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sitesift.crawler.order import DEFAULT_MAX_LEVEL, STRATEGIES
from sitesift.errors import InputError

SCOPES = ("folder", "host", "domain", "web")
# A topic asks for the best pages rather than all, and the web has no end.
OPEN_ENDED_PAGES = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions:
    """Each is the flag of the same name."""

    topic: str | None = None  # "" drops the topic of an earlier run
    like: Sequence[str] = ()
    strategy: str = "hybrid"
    max_pages: int | None = None
    max_level: int = DEFAULT_MAX_LEVEL
    scope: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    delay: float | None = None
    per_host: int | None = None
    headers: Sequence[str] | Mapping[str, str] = field(default=(), repr=False)
    cookies: str | Path | None = None
    documents: bool = False
    refresh: bool = False
    render: bool = False
    form: Sequence[str] | Mapping[str, str] = ()  # each as NAME=VALUE
    fields: Sequence[str] = ()  # the columns that a harvest asks for, which steer the order
    public_only: bool = False  # not even a start URL may lead to a private address

    def __post_init__(self) -> None:
        for name in ("like", "include", "exclude", "headers", "fields", "form"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, (one,))
        if isinstance(self.form, Mapping):
            object.__setattr__(self, "form", tuple(f"{name}={value}" for name, value in self.form.items()))
        if any(each.find("=") < 1 for each in self.form):
            raise InputError("--form takes NAME=VALUE, such as --form state=CA or --form 'state=*'.")
        if self.strategy not in STRATEGIES:
            raise InputError(f"There is no strategy '{self.strategy}'. Try {', '.join(STRATEGIES)}.")
        if self.scope not in (None, *SCOPES):
            raise InputError(f"There is no scope '{self.scope}'. Try {', '.join(SCOPES)}.")
        for flag, value, least in (
            ("--max-pages", self.max_pages, 1),
            ("--max-level", self.max_level, 0),
            ("--per-host", self.per_host, 1),
            ("--delay", self.delay, 0),
        ):
            if value is not None and not least <= value < math.inf:
                raise InputError(f"{flag} cannot be {value}. Give a number that is {least} or more.")

    @property
    def budget(self) -> int | None:
        return self.max_pages or (OPEN_ENDED_PAGES if self.topic or self.scope == "web" else None)

    @property
    def keeps_documents(self) -> bool:
        return self.documents or bool(self.topic)

    @property
    def ascends_past_folder(self) -> bool:
        """Whether a start URL that ends in a folder is only a place to start."""
        return bool(self.topic or self.like) or self.strategy == "path-ascending"


# Fetches the start URLs and nothing else: no link matches the pattern, and this order looks for no others.
ONLY_STARTS = CrawlOptions(strategy="breadth-first", include=("(?!)",))
