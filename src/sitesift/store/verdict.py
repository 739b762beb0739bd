"""How a run went. It is worked out once and stored, so the command, the library and the web page agree."""

from dataclasses import asdict, dataclass, field, replace
from typing import Literal, Self

from sitesift.store.store import Store
from sitesift.wording import counted

# A setting: the store's `sequence` when the tables were made, and a hash of their templates.
TABLES_MADE_FROM = "tables_made_from"
_SETTING = "verdict"


@dataclass(frozen=True, slots=True)
class Verdict:
    state: Literal["complete", "partial", "failed"]
    ending: str  # the crawl's, or "imported", "cut short", "unfinished", "vanished" or "unreadable"
    reason: str = ""  # why it is not complete, in whole sentences
    refresh: bool = False
    checked: int = 0  # pages that gave a usable answer
    failed: dict[str, int] = field(default_factory=dict)  # pages that gave none, by cause
    left: int = 0  # URLs that were never asked for
    tables_up_to_date: bool = False

    @property
    def complete(self) -> bool:
        return self.state == "complete"

    @property
    def is_troubled(self) -> bool:
        """Whether it fell short for a cause other than a limit that the user set."""
        if self.state != "partial":
            return self.state == "failed"
        if self.ending in ("frontier empty", "budget", "no more alike", "imported"):
            return self.refresh and bool(self.failed)
        return self.refresh or self.ending != "robots.txt"

    def failing(self, ending: str, reason: str) -> Self:
        return replace(self, state="failed", ending=ending, reason=reason, tables_up_to_date=False)

    def __str__(self) -> str:
        pages = counted(self.checked + sum(self.failed.values()) + self.left, "page")
        checked = pages if self.complete else f"{self.checked:,} of {pages}"
        return f"{self.state.capitalize()}: checked {checked}. {self.reason}".rstrip()


def save_verdict(store: Store, verdict: Verdict) -> None:
    """Make it the verdict on the collection's latest run."""
    runs = store.runs()
    store.set_setting(_SETTING, {"run": runs[-1].id if runs else 0, "verdict": asdict(verdict)})


def last_verdict(store: Store) -> Verdict | None:
    """None before the first run. A run that was killed, or is still going, is "unfinished"."""
    if not (runs := store.runs()):
        return None
    run, saved = runs[-1], store.setting(_SETTING, {})
    if saved.get("run") == run.id:
        verdict = Verdict(**saved["verdict"])
    elif run.complete:
        ending = "imported" if run.kind == "import" else "frontier empty"
        verdict = Verdict("complete", ending, refresh=run.kind == "refresh", checked=store.page_count())
    else:
        checked = sum(page.run == run.id or run.kind != "refresh" for page in store.pages())
        reason = "The run did not finish."
        verdict = Verdict("partial", "unfinished", reason, run.kind == "refresh", checked)
        verdict = replace(verdict, left=store.page_count() - checked)
    current = store.setting(TABLES_MADE_FROM, [None])[0] == store.sequence()
    return replace(verdict, tables_up_to_date=current and verdict.state != "failed")
