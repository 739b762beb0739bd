"""Decide what an answer is: a page of its own, a repeat, a stand-in, a listing or a failure."""

from sitesift.crawler.page_facts import PageFacts, read_page
from sitesift.crawler.plan.url_groups import settings_of
from sitesift.crawler.recorder import Recorder
from sitesift.crawler.stand_ins import is_notice
from sitesift.crawler.worker import TaskResult
from sitesift.models import Page
from sitesift.net.answer import EMPTY
from sitesift.page.walls import WALL_NAMES
from sitesift.store import StoredPage
from sitesift.store.addresses import GONE_STATUSES, Address, State
from sitesift.store.bodies import read_body
from sitesift.store.writer import Fetch
from sitesift.urls import plain_path

_FEW_RECORDS = 5


class Answers:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def record(self, address: Address, lead: Address, outcome: TaskResult) -> bool:
        """`lead` is the URL first asked for, and `address` where it led. Says whether that is now a page."""
        recorder = self._recorder
        fetch, facts, previous = outcome.fetch, outcome.facts, recorder.previous(address)
        if facts and facts.wall and (facts.wall != "shell" or (previous and not previous.wall)):
            name = WALL_NAMES[facts.wall]
            recorder.fail(address, "deferred", name, f"a {name} stands in place of the page", fetch)
        elif facts and recorder.intake.form and lead.key in recorder.setup.starts:
            if recorder.intake.take_form(facts):
                return self._page(address._replace(role="form"), lead, fetch, facts, previous)
            recorder.run.add_fetch(Fetch(fetch.url, fetch.fetched_at, fetch.status))
            recorder.addresses.settle(address.id, "read")
        elif facts and facts.is_empty and address.is_pager and not facts.pagers:  # past the end
            recorder.counts.stored -= bool(previous)
            recorder.addresses.settle(address.id, "missing" if previous else "skipped")
        elif facts:
            return self._page(address, lead, fetch, facts, previous)
        elif outcome.listing:
            recorder.put_listing(address, fetch, outcome.listing)
        elif outcome.problem == EMPTY and not previous and recorder.plan.site(lead.url).is_needed(lead):
            recorder.notice(address, fetch)
        elif problem := outcome.problem:
            kind = f"HTTP {fetch.status}" if problem.kind == "http error" else problem.kind
            state: State = "deferred" if problem.may_pass or previous else "skipped"
            if previous and fetch.status in GONE_STATUSES:
                state = "missing"
            if problem.kind == "not a page":
                recorder.traps.note_not_a_page(address)
            recorder.fail(address, state, kind, problem.detail, fetch)
        elif previous:
            recorder.run.confirm_page(address.id, fetch)
            recorder.counts.unchanged += 1
            recorder.follow(address, lead, recorder.read_stored(previous))
            return True
        else:
            recorder.fail(
                address, "skipped", "HTTP 304", "HTTP 304 Not Modified, for a page never seen", fetch
            )
        return False

    def _page(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, previous: StoredPage | None
    ) -> bool:
        recorder = self._recorder
        assert fetch.body
        is_same = previous is not None and previous.body_hash == fetch.body.hash
        if not is_same and self._turn_away(address, lead, fetch, facts, previous):
            return False
        found_by = "start" if lead.found_by == "start" else address.found_by
        recorder.put_page(address, fetch, facts, found_by)
        if previous is None:
            recorder.counts.stored += 1
            recorder.counts.new += 1
            recorder.counts.new_ids.add(address.id)
            recorder.notices.note_new(address, facts)
        else:
            recorder.counts.unchanged += is_same
            recorder.counts.changed += not is_same
        recorder.follow(address, lead, facts)
        return True

    def _turn_away(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, previous: StoredPage | None
    ) -> bool:
        recorder = self._recorder
        if lead.found_by == "start" and not previous:
            return False  # the user asked for this very page
        marks = facts.fingerprint
        state: State = "doubtful" if previous else "skipped"
        original_id = recorder.addresses.page_saying(
            (marks.text, marks.echo), other_than=address.id, since_run=recorder.setup.revisit_since
        )
        if original_id and marks.echo and self._differs_as_an_item(lead, facts):
            original_id = None
        if original_id and previous and recorder.read_stored(previous).fingerprint.wording == marks.wording:
            original_id = None  # it has not turned into that page: only a clock or a price set them apart
        if facts.is_apology and lead.found_by != "start":
            state = "missing" if previous else state
            recorder.fail(address, state, "soft 404", "says that the page is missing, with status 200", fetch)
            recorder.traps.note_repeat(address, address, ())
        elif original_id and self._is_shared_notice(original_id, facts, previous):
            recorder.notice(address, fetch)
        elif original_id:
            original = recorder.addresses.get(original_id)
            if facts.is_json and address.role == "pager" and not previous:
                recorder.counts.more[original.url] = "has more, but the way to ask for it was not found"
            is_suspect = recorder.traps.suspects(address)
            recorder.traps.note_repeat(address, original, recorder.intake.take_repeat(address, facts))
            if not (previous or is_suspect) and self._displaces(address, original, facts):
                self._replace(original, address, lead, fetch, facts, "has the same text as")
            else:
                recorder.fail(
                    address, state, "repeat", f"has the same text as {original.url}", fetch, original_id
                )
        elif previous:
            return False
        elif original_id := self._original_of(address, lead, facts):
            self._copy(address, lead, fetch, facts, recorder.addresses.get(original_id))
        elif lead.role == "pager" and recorder.plan.site(lead.url).is_first_part_again(lead, facts):
            recorder.fail(address, "skipped", "view", "shows only items that other pages showed", fetch)
        else:
            return False
        return True

    def _original_of(self, address: Address, lead: Address, facts: PageFacts) -> int | None:
        """Two records of a start page's list are two items, whatever a canonical link says."""
        recorder = self._recorder
        original_id = recorder.copies.original_of(address, facts, recorder.read_stored)
        both = {lead.id, original_id or 0}
        return (
            None
            if original_id and recorder.plan.site(lead.url).lists.are_listed_at_start(both)
            else original_id
        )

    def _differs_as_an_item(self, lead: Address, facts: PageFacts) -> bool:
        """On a record's own page, what echoes the URL is a value: a job's city, an event's date."""
        is_same_text = self._recorder.addresses.page_saying(
            (facts.fingerprint.text, None), other_than=lead.id, since_run=0
        )
        return not (is_same_text or lead.is_pager) and self._recorder.plan.site(lead.url).is_own_link(lead)

    def _copy(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, original: Address
    ) -> None:
        """Its links are left too, since they lead to more such copies."""
        if self._recorder.copies.is_canonical(address) and original.found_by != "start":
            self._replace(original, address, lead, fetch, facts, "is a copy of")
        else:
            self._recorder.fail(
                address, "skipped", "repeat", f"is a copy of {original.url}", fetch, original.id
            )

    def _replace(
        self, old: Address, new: Address, lead: Address, fetch: Fetch, facts: PageFacts, why: str
    ) -> None:
        recorder = self._recorder
        recorder.put_page(new, fetch, facts, new.found_by)
        recorder.addresses.settle(new.id, "stored")
        recorder.intake.take_page(new, lead, facts)
        recorder.run.mark_gone(old.id)
        recorder.addresses.repoint(old.id, new.id)
        recorder.fail(old, "skipped", "repeat", f"{why} {new.url}", None, new.id)

    def _is_shared_notice(self, original_id: int, facts: PageFacts, previous: StoredPage | None) -> bool:
        """Whether the page that it repeats has only now lost its content too. That one gets it back."""
        recorder = self._recorder
        original = recorder.store.page(original_id)
        if not (original and recorder.setup.revisit_since and original.run == recorder.run.id):
            return False
        earlier = recorder.store.earlier_version(original, recorder.setup.revisit_since)
        if not earlier or not earlier.body:
            return (
                bool(previous) and original.id > recorder.setup.last_url_id and self._loses(previous, facts)
            )
        page = Page(earlier.url, read_body(recorder.store.db, earlier.body.hash), earlier.content_type)
        old = read_page(page, {}, logged_in=recorder.intake.scope.logged_in)
        if earlier.body.hash == original.body_hash or not is_notice(old, facts, is_shared=True):
            return False
        address = recorder.addresses.get(original_id)
        recorder.put_page(address, earlier, old, address.found_by)
        recorder.intake.take_page(address, address, old)
        recorder.counts.changed -= 1
        recorder.notices.texts.add(facts.fingerprint.text)
        recorder.notice(address, None)
        return True

    def _loses(self, previous: StoredPage | None, facts: PageFacts) -> bool:
        return previous is not None and is_notice(self._recorder.read_stored(previous), facts, is_shared=True)

    def _displaces(self, copy: Address, original: Address, facts: PageFacts) -> bool:
        """One URL stands for a text, whichever answered first. But a finished run's choice stays."""
        recorder = self._recorder
        is_better = recorder.copies.is_canonical(copy) or (
            not facts.canonical and self._is_plainer(copy, original)
        )
        if not is_better or recorder.setup.revisit_since:
            return False
        page = recorder.store.page(original.id)
        return page is not None and page.found_by != "start" and page.run > recorder.setup.last_complete

    def _is_plainer(self, one: Address, other: Address) -> bool:
        """A home page's link to the last post, `/topic/lamps?post=7`, is nearer, but it does not last."""
        has_own, has_other = (bool(settings_of(each.url)) for each in (one, other))
        if plain_path(one.url) != plain_path(other.url) or has_own == has_other:
            return _rank(one) < _rank(other)
        return has_own if self._query_names_items(one if has_own else other) else has_other

    def _query_names_items(self, address: Address) -> bool:
        """Where the start's list leads to `/item?id=7` and its like, a bare `/item` is only the latest."""
        plan = self._recorder.plan
        source = plan.trail.sources.get(address.id, 0)
        records = plan.site(address.url).lists.records(source) if plan.trail.is_in_start_list(source) else []
        paths = [plain_path(record.own.url) for record in records if record.own]
        return paths.count(plain_path(address.url)) > max(_FEW_RECORDS, len(paths) / 2)


def _rank(address: Address) -> tuple[bool, int, int, str]:
    """Lowest for the URL that the site itself names, nearest to the start, and then shortest."""
    return address.found_by == "ascent", address.depth, len(address.key), address.key
