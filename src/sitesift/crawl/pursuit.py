"""Follow one URL from the frontier through its redirects, checking every hop, to where it ends."""

import asyncio
from dataclasses import dataclass, field

from sitesift.crawl.frontier import is_ordered, lead_of
from sitesift.crawl.order.base import Order
from sitesift.crawl.reading import Reading
from sitesift.crawl.recorder import Recorder
from sitesift.crawl.refresh import answers_alike, is_transformed, missing_sibling
from sitesift.crawl.scope import Scope
from sitesift.crawl.worker import Outcome, Task, Worker
from sitesift.media.kinds import Kind
from sitesift.net.answer import DOCUMENTS, LISTINGS, PAGES
from sitesift.store.addresses import Address, State
from sitesift.urls import origin_of, url_key, url_shape

MOST_HOPS = 10
# A refresh asks for at most this many URLs that cannot exist, to learn what a soft 404 looks like.
_MOST_PROBES = 32


@dataclass(slots=True)
class Pursuit:
    worker: Worker
    recorder: Recorder
    scope: Scope
    order: Order
    documents: bool
    # A redirect waits for a request that is under way, so that its target is fetched once.
    _under_way: dict[str, list[asyncio.Event]] = field(default_factory=dict)
    _probes: dict[str, "asyncio.Future[Outcome]"] = field(default_factory=dict)

    async def pursue(self, lead: Address) -> None:
        is_page = await (
            self._listing(lead) if lead.role in ("listing", "guess", "robots") else self._page(lead)
        )
        if not is_page and is_ordered(lead):
            self.order.missed(lead_of(lead))
        self.recorder.intake.ascend()

    async def _listing(self, lead: Address) -> bool:
        """Its redirects stay out of the frontier: a missing sitemap may lead to a page that is wanted."""
        task = Task(lead.url, frozenset() if lead.role == "robots" else LISTINGS)
        for _ in range(MOST_HOPS + 1):
            outcome = await self._run(task)
            if not outcome.location:
                return self.recorder.record(lead, lead, outcome)
            task = Task(outcome.location, LISTINGS)
        self._give_up(lead)
        return False

    async def _page(self, lead: Address) -> bool:
        recorder = self.recorder
        typed = recorder.plan.starts.get(lead.key)
        hops: dict[str, tuple[Address, int | None]] = {}  # by key: each URL passed, and its status
        address = lead
        if lead.key in self._under_way:  # a redirect reached it in the instant since it was taken
            address, is_settled = await self._claim(lead.url, lead.key, lead, hops)
            if is_settled:
                return False
        for _ in range(MOST_HOPS + 1):
            is_page = False
            outcome = await self._ask(address, lead)
            if (url := outcome.location) is None:
                if typed and (not outcome.problem or address.key != lead.key):
                    recorder.intake.widen(typed, address.url, listing=bool(outcome.listing))
                elif typed and outcome.fetch.status:
                    recorder.intake.discover(address.url)
                is_page = await self._conclude(address, lead, outcome)
                break
            key = url_key(url)
            if not (typed or lead.role == "guest" or key == lead.key or self.scope.allows(url, key)) or (
                not typed and self.scope.excludes(url) and key != lead.key
            ):
                recorder.fail(address, "skipped", "out of scope", f"redirects to {url}", outcome.fetch)
                break
            recorder.run.add_fetch(outcome.fetch)
            hops[address.key] = address, outcome.fetch.status
            address, is_settled = await self._claim(url, key, lead, hops)
            if is_settled:
                if typed:
                    recorder.intake.widen(typed, address.url, listing=address.role == "listing")
                break
        else:
            for passed, _ in (hops | {address.key: (address, None)}).values():
                self._give_up(passed)
            return False
        hops.pop(address.key, None)
        for passed, status in hops.values():
            recorder.moved(passed, status, recorder.addresses.get(address.id))
        return is_page

    async def _claim(
        self, url: str, key: str, lead: Address, hops: dict[str, tuple[Address, int | None]]
    ) -> tuple[Address, bool]:
        """A redirect's target, and whether it has been settled already."""
        recorder = self.recorder
        while key in self._under_way:
            self._under_way[key].append(done := asyncio.Event())
            await done.wait()
        known = recorder.addresses.find(key)
        if known is None:
            place = (recorder.addresses.new_id(), key, url, origin_of(url))
            address = Address(*place, lead.found_by, lead.role, lead.depth, 0, lead.text, "taken")
            recorder.addresses.add([address])
            return address, False
        is_fresh_failure = (
            known.kind is not None and known.run == recorder.run.id and known.status is not None
        )
        if known.state in ("stored", "read") or (is_fresh_failure and key not in hops):
            return known, True
        recorder.frontier.take(known)
        if known.state == "queued":
            self.order.taken(key)
        address = known._replace(url=url, origin=origin_of(url), state="taken")
        if address.role != "listing":
            address = address._replace(role="guest" if lead.role == "guest" else "page")
        recorder.addresses.rewrite(address)
        return address, False

    async def _ask(self, address: Address, lead: Address) -> Outcome:
        recorder = self.recorder
        wanted: frozenset[Kind] = PAGES | DOCUMENTS if self.documents else PAGES
        if lead.found_by == "start":
            wanted |= DOCUMENTS | LISTINGS
        elif self.order.discovers:
            wanted |= LISTINGS if address.key.endswith(".xml.gz") else {"xml"}
        conditional = recorder.plan.conditional and recorder.previous(address)
        task = Task(address.url, wanted, recorder.addresses.validators(address.id) if conditional else None)
        waiting = self._under_way.setdefault(address.key, [])
        try:
            return await self._run(task)
        finally:
            self._under_way.pop(address.key, None)
            for done in waiting:
                done.set()

    async def _run(self, task: Task) -> Outcome:
        outcome = await self.worker.run(task)
        if outcome.given_up:
            self.recorder.frontier.close(origin_of(task.url))
            self.recorder.tally.given_up[origin_of(task.url)] = outcome.given_up.detail
        if outcome.crawl_delay:
            self.recorder.tally.crawl_delays[origin_of(task.url)] = outcome.crawl_delay
        return outcome

    async def _conclude(self, address: Address, lead: Address, outcome: Outcome) -> bool:
        if outcome.reading and await self._has_vanished(address, outcome.reading):
            state: State = "doubtful" if self.recorder.previous(address) else "skipped"
            state = "deferred" if address.found_by == "start" else state
            reason = "now answers as a missing page does, with status 200"
            self.recorder.fail(address, state, "soft 404", reason, outcome.fetch)
            return False
        return self.recorder.record(address, lead, outcome)

    async def _has_vanished(self, address: Address, reading: Reading) -> bool:
        """Whether a stored page has turned into a soft 404, or an ascent has met one."""
        previous = self.recorder.previous(address)
        if not previous and address.found_by == "ascent":
            probes = (probe.result().reading for probe in self._probes.values() if probe.done())
            return any(answers_alike(reading, probe) for probe in probes if probe)
        if not previous or reading.wall or self.recorder.store.load(previous).body == reading.page.body:
            return False
        old = self.recorder.read_stored(previous)
        if not is_transformed(old, reading):
            return False
        if reading.says_missing and not old.says_missing:
            return True
        if address.found_by == "start" and len(reading.links) > len(old.links) / 2:
            return False  # many sites answer every unknown URL with their home page
        shape = url_shape(sibling := missing_sibling(address.url))
        if shape not in self._probes and len(self._probes) < _MOST_PROBES:
            self._probes[shape] = asyncio.ensure_future(self._run(Task(sibling, PAGES)))
        probe = (await self._probes[shape]).reading if shape in self._probes else None
        return probe is not None and answers_alike(reading, probe)

    def _give_up(self, lead: Address) -> None:
        self.recorder.fail(lead, "skipped", "redirect loop", f"given up after {MOST_HOPS} redirects")
