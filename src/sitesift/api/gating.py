"""Updating a collection's tables behind the gate. A site that fails it keeps its last good rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sitesift.models import OnProgress
from sitesift.store import Store
from sitesift.tables.fields.asking import Asking, SiteFields
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.fields.saved import save_sites, saved_asking
from sitesift.tables.gate import Failure, Required, fills, gone_blank, required_of, unless_required, unmet
from sitesift.tables.table import Table
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.pipeline import Request, Update, update_tables
from sitesift.wording import listed


@dataclass(frozen=True, slots=True)
class Demands:
    required: Required = field(default_factory=dict)  # besides what the collection's schema requires
    blanks: Sequence[tuple[str, str]] = ()  # a site, and a field that it lacks
    corrected: Sequence[str] = ()  # columns that this command changes on purpose


@dataclass(frozen=True, slots=True)
class Outcome:
    update: Update
    failures: list[Failure]
    sites: list[SiteFields]


class _GateClosedError(Exception):
    """Nothing of this try is saved."""


def update_behind_gate(
    store: Store,
    ledger: Ledger,
    earlier: Sequence[Table],
    request: Request,
    demands: Demands,
    on_progress: OnProgress,
) -> Outcome:
    """Where a site has got worse, the tables are made once more, from that site's pages as they last were."""
    asking = saved_asking(store, demands.blanks)
    gate = _Gate(earlier, demands, asking)
    try:
        update = update_tables(
            store, ledger, earlier, replace(request, fields=asking, check=gate.check), on_progress
        )
    except _GateClosedError:
        asking = saved_asking(store, demands.blanks)
        update = update_tables(
            store, ledger, earlier, replace(request, fields=asking, frozen=gate.frozen), on_progress
        )
        kept = f"{listed(gate.held, 10)}: the last good rows stay until a run passes the gate."
        update = replace(update, notes=[*update.notes, kept], lost=gate.lost)
    if asking:
        save_sites(store, asking)
        update = replace(update, notes=[*update.notes, *asking.notes, *asking.missing])
    return Outcome(update, gate.failures, asking.sites if asking else [])


class _Gate:
    def __init__(self, earlier: Sequence[Table], demands: Demands, asking: Asking | None) -> None:
        self._earlier, self._corrected, self._asking = earlier, demands.corrected, asking
        self._required = required_of(demands.required, asking.schema.required if asking else ())
        self.failures: list[Failure] = []
        self.lost: dict[str, list[str]] = {}  # the columns that a redesign would take away
        self.held: list[str] = []  # the sites whose rows stay as they were
        self.frozen: set[str] = set()  # and the hosts of their pages

    def check(self, update: Update) -> None:
        sites = [each.site for each in self._asking.sites] if self._asking else []
        blanked, lacking = self._gone_blank(update), unmet(update.tables, self._required, sites)
        # A site that never met a requirement has no good rows to keep.
        never = (
            {(f.site, f.column) for f in unmet(self._earlier, self._required, sites)} if lacking else set()
        )
        worse = {each.site for each in blanked} | {f.site for f in lacking if (f.site, f.column) not in never}
        self.failures, self.lost, self.held = blanked + lacking, update.lost, sorted(worse)
        for table in self._earlier if worse else ():
            self.frozen.update(
                host for site, fill in fills(table, ()).items() if site in worse for host in fill.hosts
            )
        if self.frozen:
            raise _GateClosedError

    def _gone_blank(self, update: Update) -> list[Failure]:
        """With --fields, only that table is guarded, since no other was asked for."""
        failures: list[Failure] = []
        for was in self._earlier:
            same = (each for each in update.tables if each.id == was.id or each.name == was.name)
            now = min(same, key=lambda each: each.id != was.id, default=None)
            if now is not None and (was.id == FIELDS or not self._asking):
                failures += gone_blank(was, now, update.lost.get(now.name, ()))
        sites = self._asking.sites if self._asking else []
        absent = {(site.site, each.name) for site in sites for each in site.fields if each.absent}
        failures = [failure for failure in failures if (failure.site, failure.column) not in absent]
        return unless_required(failures, {**self._required, **dict.fromkeys(self._corrected, 0)})
