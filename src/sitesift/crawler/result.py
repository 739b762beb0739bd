"""What a crawl did, and why it ended."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from sitesift.store.addresses import Address
from sitesift.store.verdict import Verdict

Ending: TypeAlias = Literal[
    "frontier empty", "budget", "no more alike", "interrupted", "robots.txt", "blocked", "errors"
]


class Refusal(NamedTuple):
    began: float  # when it was asked for
    address: Address


@dataclass(slots=True)
class RunCounts:
    """Counts kept while a crawl runs."""

    stored: int = 0  # live pages in scope, from this run and earlier ones
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    gone: int = 0
    listings: int = 0
    nofollow: int = 0
    closed_starts: list[str] = field(default_factory=list)
    overfull: int = 0
    held: int = 0
    locked_out: int = 0  # stored pages that now ask for a login
    refusals: list[Refusal] = field(default_factory=list)  # since the last page that loaded
    new_ids: set[int] = field(default_factory=set)
    more: dict[str, str] = field(default_factory=dict)
    first_failure: tuple[str, str] | None = None  # its kind, and its URL with the reason
    failures: Counter[str] = field(default_factory=Counter)
    caveats: Counter[str] = field(default_factory=Counter)
    crawl_delays: dict[str, float] = field(default_factory=dict)
    given_up: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlResult:
    folder: Path
    ending: Ending
    left: int  # URLs still waiting; the same command takes them up
    pages: int  # in the collection now
    new: int  # this and the next three count this run's pages
    changed: int
    unchanged: int
    gone: int
    held: int  # pages that look gone, but are so many that a later refresh must agree
    budget: int | None
    seconds: float
    scope: str  # "folder", "host", "domain" or "web"
    places: list[str]  # the folders, hosts or domains in scope
    siblings: list[str]  # hosts of the same domain that were left out
    outside_folder: int  # links left out
    filtered: int  # links left out by --include and --exclude
    acting: int  # links left because they would change the site
    risky: int  # links left because, with a login, only lists and their items are followed
    lacks_list: bool  # and no list was found
    unfinished: dict[str, int]  # how many URLs wait for each start URL of an earlier command
    more: dict[str, str]  # lists that go on beyond what was fetched, and the sign of it, by URL
    failures: dict[str, int]  # by kind, the commonest first
    repeats: int  # URLs that gave another page's text
    views: dict[str, int]  # parameters and routes that only showed known items, and how many URLs were left
    without_data: dict[str, int]  # the same for those whose samples held no data, or none like the example
    elsewhere: dict[str, int]  # and for those that a harvest of one list does not need
    traps: dict[str, int]  # why URLs were dropped, and how many
    given_up: dict[str, str]  # why, by origin
    crawl_delays: dict[str, float]  # seconds, by origin
    nofollow: int  # pages whose links were left alone
    closed_starts: list[str]  # the start pages among them
    overfull: int  # pages with more links than are read
    noindex: int
    shells: int  # pages that are empty without JavaScript
    rendered: bool
    caveats: dict[str, int]  # what rendered pages may lack, and on how many
    topic: str | None
    like: list[str]
    relevant: int  # pages on the topic, or like the examples
    weight_table: dict[str, float]
    verdict: Verdict = field(default_factory=lambda: Verdict("partial", "unfinished"))  # set as the run ends

    @property
    def complete(self) -> bool:
        return self.ending != "interrupted" and not self.left
