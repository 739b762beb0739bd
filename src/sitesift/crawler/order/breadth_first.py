"""Orders that go through a whole site: by depth, or every kind of page early."""

from collections.abc import Callable, Iterable, Sequence

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import NO_RATING, Lead, Order, Outcome, Rating, Visit
from sitesift.crawler.order.coverage import Coverage
from sitesift.urls import folder_of

# Added to a priority, it outweighs any depth or turn.
_AHEAD = 1e8
# With more start URLs than this, none is where the user wants to dig first.
_MOST_START_FOLDERS = 100


class BreadthFirst(Order):
    """Breadth-first, unless given a `Coverage`. With an `Ascent` it is the paper's path-ascending crawl."""

    def __init__(self, ascent: Ascent | None, coverage: Coverage | None = None) -> None:
        self.discovers = ascent is not None
        self.start_folders: tuple[str, ...] = ()
        self._ascent = ascent
        self._turn: Callable[[Lead], float] = coverage.turn if coverage else lambda lead: lead.depth

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        if self._ascent:
            for lead in leads:
                if lead.found_by != "link":
                    self._note(lead, self._ascent)
        return [self._precedence(lead) - self._turn(lead) for lead in leads]

    def visit(self, visit: Visit) -> Rating:
        if self._ascent:
            if visit.lead.found_by == "start":
                self._start(visit.page.url, self._ascent)
            self._ascent.stored(visit.lead, visit.page.url)
        return NO_RATING

    def ascents(self) -> list[str]:
        return self._ascent.release() if self._ascent else []

    def recall(self, known: Iterable[tuple[Lead, Outcome]]) -> None:
        for lead, outcome in known:
            self._turn(lead)
            if self._ascent:
                self._note(lead, self._ascent)
                if outcome == "stored" and not self.reads_pages:
                    self._ascent.stored(lead, lead.url)

    def _note(self, lead: Lead, ascent: Ascent) -> None:
        if lead.found_by == "start":
            self._start(lead.url, ascent)
        elif lead.found_by == "ascent":
            ascent.queued(lead.url)

    def _start(self, url: str, ascent: Ascent) -> None:
        ascent.start(url)
        folder = folder_of(url).partition("://")[2]
        if folder.count("/") > 1 and len(self.start_folders) < _MOST_START_FOLDERS:
            self.start_folders = (*{*self.start_folders, folder},)

    def _precedence(self, lead: Lead) -> float:
        if lead.found_by == "start":
            return 2 * _AHEAD
        return _AHEAD if lead.key.startswith(self.start_folders) else 0
