"""Which of the URLs that a page or a listing names are followed, and in which role."""

from collections.abc import Sequence

from sitesift.actions import url_acts
from sitesift.crawler.form_search import FormSearch
from sitesift.crawler.frontier import Frontier, lead_of
from sitesift.crawler.order.base import Lead, Order, Visit
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.plan.link_choice import Choice, LinkChoice
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.unnamed_pagers import possible_pager
from sitesift.crawler.queueing import OUTSIDE, Queueing
from sitesift.crawler.scope import Scope
from sitesift.media.kinds import declared_kind
from sitesift.page.links import MOST_LINKS, read_head, read_links
from sitesift.page.parse import parse
from sitesift.sources.listing import Listing
from sitesift.store import Record
from sitesift.store.addresses import Address, Addresses, Role
from sitesift.store.writer import RunWriter
from sitesift.urls import host_of, origin_of, path_of, split_paging, url_key, whole_list


class Intake:
    def __init__(
        self,
        run: RunWriter,
        addresses: Addresses,
        frontier: Frontier,
        scope: Scope,
        order: Order,
        documents: bool,
        form: FormSearch | None,
        lists_first: bool,
        trail: Trail,
        choice: LinkChoice,
    ) -> None:
        self._trail, self._choice = trail, choice
        self.unread_items: dict[str, str] = {}  # why records' own links were left, by the list's URL
        self.doubted_pagers: dict[str, str] = {}  # signs of more that a login kept us from trying
        self.has_found_list = False
        self._has_history = addresses.last_id > 0
        self.form = form
        self._api_hosts: set[str] = set()
        self._run = run
        self.scope = scope
        self._order = order
        self._documents = documents
        self._queueing = Queueing(addresses, frontier, scope, order, lists_first=lists_first)
        self._ids = self._queueing.ids

    def widen(self, typed: str, landed: str, *, listing: bool, is_api: bool = False) -> None:
        """A start URL has come to rest."""
        if self.scope.add_start(typed, landed, listing=listing):
            self._ids.clear()
        if not listing:
            self.discover(landed, is_api=is_api)

    def discover(self, url: str, *, is_api: bool = False) -> None:
        """An API or a search is all that is wanted of its site, so no sitemap or folder is looked for."""
        if is_api:
            self._api_hosts.add(host_of(url))
        elif self._order.discovers and self._explores(url):
            self._queueing.add_listing(f"{origin_of(url)}/robots.txt", "sitemap", "robots")

    def take_page(self, address: Address, lead: Address, facts: PageFacts) -> list[int]:
        """Have the order judge a stored page, and queue its links. Returns the ids of all those links."""
        depth = address.depth + 1
        if lead.found_by == "start":
            self._trail.starts.add(address.id)
        facts = self._choice.with_all_pagers(facts, address.role, is_start=address.id in self._trail.starts)
        links, fresh = self._sort_links(address, facts)
        if self._documents and not self.scope.keeps_to_lists(address.url):
            papers = dict.fromkeys(self._papers(address, facts), facts.heading.partition("\n")[0])
            links |= self._queueing.sort(papers.items(), "link", depth, guests=True, fresh=fresh)[0]
        scores = self.judge(address, lead, facts, links, len(fresh))
        self._queueing.admit(fresh)
        targets = {url_id: (url_id, anchor, scores.get(url, 0.0)) for url, (url_id, anchor) in links.items()}
        self._run.put_links(address.id, list(targets.values()))
        self._trail.note(address.id, lead.id, targets, _pagers(facts, links))
        if facts.feeds and self._order.discovers and self._explores(address.url):
            for feed in facts.feeds:
                self._queueing.add_feed(feed)
        return list(targets)

    def take_repeat(self, address: Address, facts: PageFacts) -> list[int]:
        """Queue a repeat's links, as the same text can lead to other pages. Returns the new ids."""
        facts = self._choice.with_all_pagers(facts, address.role, is_start=address.id in self._trail.starts)
        links, fresh = self._sort_links(address, facts)
        self._trail.note(address.id, address.id, [new.id for new in fresh.values()], _pagers(facts, links))
        self._queueing.admit(fresh)
        return [new.id for new in fresh.values()]

    def take_form(self, facts: PageFacts) -> bool:
        """Queue the searches of a start page's form. Says whether the page itself is one's result."""
        assert self.form
        fresh: dict[str, Address] = {}
        urls = self._sort_searches(self.form.submissions(facts.page, facts.links), 1, fresh)
        self._queueing.admit(fresh)
        return url_key(facts.page.url) in map(url_key, urls)

    def take_listing(self, address: Address, url: str, listing: Listing) -> None:
        # Landing pages lie behind handle and DOI servers, but only a repository that the user named vouches.
        guests = listing.kind == "oai" and address.depth == 0
        entries = {entry.url: entry.text for entry in listing.pages}
        for record in listing.records:
            if record.landing_url:
                entries[record.landing_url] = record.text
            fields = (record.identifier, record.datestamp, record.fields, record.landing_url)
            self._run.put_record(Record(listing.repository, *fields, self._order.relevance_of(record.text)))
        for identifier in listing.deleted:
            self._run.delete_record(listing.repository, identifier)
        if address.depth == 0 and not any(self.scope.has_host(host_of(entry)) for entry in entries):
            guests = True  # such as a feed that the user named, served apart from its site
        self._queueing.admit(self._queueing.sort(entries.items(), listing.kind, 1, guests=guests)[1])
        for more in listing.more:
            # A host's robots.txt may name sitemaps anywhere; a listing, only those beside it or in scope.
            if (
                address.role == "robots"
                or host_of(more) == host_of(url)
                or self.scope.has_host(host_of(more))
            ):
                self._queueing.add_listing(more, listing.kind, depth=address.depth)
        if address.role == "robots" and not listing.more:
            self._queueing.guess(f"{origin_of(url)}/sitemap.xml")

    def ascend(self) -> None:
        while folders := self._order.ascents():
            # `/blog/page/` is no folder, but half of `/blog/page/2`.
            wanted = (url for url in folders if self._explores(url) and not split_paging(f"{url}2"))
            inside = (url for url in wanted if self.scope.holds(url, url_key(url)) and self.scope.passes(url))
            self._queueing.admit(self._queueing.sort(((url, "") for url in inside), "ascent", 1)[1])

    def _explores(self, url: str) -> bool:
        """Whether its site's sitemaps, feeds and folders are looked for."""
        return not (self.form or host_of(url) in self._api_hosts or self.scope.keeps_to_lists(url))

    def _sort_links(
        self, address: Address, facts: PageFacts
    ) -> tuple[dict[str, tuple[int, str]], dict[str, Address]]:
        scope, depth, named = self.scope, address.depth + 1, facts.links
        if self.form and address.role in ("page", "item") and not scope.is_named(address.url):
            return {}, {}  # a search ends at the pages of its results
        scope.acting.update(
            hash(url) for url in facts.acting if scope.has_url(url) and not self._ids.get(url)
        )
        if risky := {url for url in facts.risky - facts.pagers if not scope.is_named(url)}:
            scope.risky.update(hash(url) for url in risky if scope.has_host(host_of(url)))
            named = {url: anchor for url, anchor in named.items() if url not in risky}
        if self.form:
            named = self.form.results_among(address.url, named, facts.pagers)
        fresh: dict[str, Address] = {}
        pagers: dict[str, tuple[int, str]] = {}
        for url, anchor in [*named.items(), (facts.probe or "", "")] if facts.pagers or facts.probe else ():
            if url not in facts.pagers and url != facts.probe:
                continue
            if url in facts.endpoints or url == facts.probe or self.form:
                is_allowed = (
                    scope.has_host(host_of(url))
                    and scope.passes(url)
                    and (facts.is_json or not url_acts(url))
                )
            elif url_acts(url):  # as innocent as the page itself, if that is `?city=DEL`
                is_own = whole_list(url) == whole_list(address.url)
                is_allowed = scope.allows(url, url_key(url), is_vouched=is_own)
            else:
                is_allowed = self._ids.get(url) != OUTSIDE and scope.allows(url, url_key(url), is_paging=True)
            if is_allowed:
                role: Role = "probe" if url == facts.probe else "pager"
                pagers[url] = self._queueing.id_of(url, "link", role, depth, anchor, fresh), anchor
                self._ids[url] = pagers[url][0]
        if self.form and not facts.is_json and (posted := self.form.next_page(facts.page)):
            pagers |= self._sort_searches([posted], depth, fresh)
        is_start = address.id in self._trail.starts
        if scope.keeps_to_lists(address.url):
            choice = self._choice.with_login(facts, address.role, is_start=is_start)
            links = self._sort_chosen(address, choice, fresh) | pagers
            if choice.has_list and not pagers and (onward := possible_pager(facts, choice.links)):
                self.doubted_pagers[address.url] = (
                    f"may go on at {onward}, which with a login needs --include"
                )
            others = (url for url in facts.links if url not in links and not self._ids.get(url))
            scope.risky.update(
                hash(url) for url in others if scope.has_url(url) and url_key(url) != address.key
            )
            scope.risky.difference_update(map(hash, links))
            return links, fresh
        links = self._queueing.sort(named.items(), "link", depth, fresh=fresh)[0] | pagers
        if scope.acting and not facts.nofollow:
            doubted = {*facts.misnamed, *(url for url in named if hash(url) in scope.acting)} - links.keys()
            is_list = is_start or bool(pagers) or address.role not in ("page", "item", "guest")
            if doubted:
                links |= self._sort_chosen(
                    address, self._choice.despite_words(facts, doubted, is_list=is_list), fresh
                )
        return links, fresh

    def _sort_chosen(
        self, address: Address, choice: Choice, fresh: dict[str, Address]
    ) -> dict[str, tuple[int, str]]:
        self.has_found_list |= choice.has_list
        if commands := [
            own for own in choice.refused if own.refusal == "verb" and self.scope.passes(own.url)
        ]:
            self.unread_items[address.url] = (
                f"lists items whose links look like commands, such as {commands[0].url}"
            )
        links = {}
        for url, (role, anchor) in choice.links.items():
            if self.scope.allows(url, url_key(url), is_vouched=True):
                self._ids[url] = self._queueing.id_of(url, "link", role, address.depth + 1, anchor, fresh)
                self.scope.acting.discard(hash(url))
                links[url] = self._ids[url], anchor
        return links

    def _sort_searches(
        self, urls: list[str], depth: int, fresh: dict[str, Address]
    ) -> dict[str, tuple[int, str]]:
        assert self.form
        roles: dict[str, Role] = {url: "post" if url_key(url) in self.form.posts else "form" for url in urls}
        return {
            url: (self._queueing.id_of(url, "link", role, depth, "", fresh), "")
            for url, role in roles.items()
        }

    def judge(
        self, address: Address, lead: Address, facts: PageFacts, links: dict[str, tuple[int, str]], fresh: int
    ) -> dict[str, float]:
        """Record the page's relevance, and return the best score of each link."""
        document = None
        leads: list[Lead] = []
        if self._order.reads_pages and declared_kind(facts.page.content_type) != "pdf":
            document = parse(facts.page)  # again, since a document cannot travel from a cluster's worker
            depth = address.depth + 1
            for url, anchor, element in read_links(
                document, read_head(document, facts.page.url), repeats=True
            ):
                if url in links and len(leads) < MOST_LINKS:
                    leads.append(Lead(url, url_key(url), "link", depth, anchor, element))
        verdict = self._order.visit(Visit(lead_of(lead), facts.page, document, leads, fresh))
        if verdict.relevance is not None or verdict.relevant is not None or self._has_history:
            self._run.judge_page(address.id, verdict.relevance, verdict.relevant)
        scores: dict[str, float] = {}
        for link, score in zip(
            leads, verdict.link_scores if verdict.link_scores is not None else (), strict=False
        ):
            scores[link.url] = max(scores.get(link.url, 0.0), round(float(score), 4))
        return scores

    def _papers(self, address: Address, facts: PageFacts) -> Sequence[str]:
        """The PDFs that are wanted wherever they lie: a page's own, and those beside a landing page."""
        if address.role != "guest":
            return facts.documents
        host = host_of(facts.page.url)
        beside = (
            url for url in facts.links if host_of(url) == host and path_of(url).lower().endswith(".pdf")
        )
        return [*facts.documents, *beside]


def _pagers(facts: PageFacts, links: dict[str, tuple[int, str]]) -> list[int]:
    return sorted(links[url][0] for url in (*facts.pagers, facts.probe or "") if url in links)
