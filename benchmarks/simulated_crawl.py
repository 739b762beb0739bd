"""A topic crawl with no server and no store: the order alone, over pages that are parsed once."""

from collections.abc import Iterator
from functools import cache
from urllib.parse import quote, unquote

from sitesift.crawler.order.base import Lead, Order, Visit
from sitesift.models import Page
from sitesift.page.links import read_head, read_links
from sitesift.page.parse import Document, parse
from sitesift.urls import url_key

ORIGIN = "http://127.0.0.1"


class SimulatedSite:
    def __init__(self, bodies: dict[str, bytes]) -> None:
        self.bodies = bodies
        self.read, self.targets, self.path_of = cache(self._read), cache(self._targets), cache(self._path_of)

    def _path_of(self, key: str) -> str:
        path = unquote(key[key.index("/") :].partition("?")[0])
        return f"{path}index.html" if path.endswith("/") else path

    def crawl(self, order: Order, start: str, budget: int, *, sitemap: bool = False) -> Iterator[str]:
        """The path of each request, just before it is made."""
        seen: dict[str, Lead] = {}

        def admit(leads: list[Lead]) -> None:
            if fresh := {lead.key: lead for lead in leads if lead.key not in seen}:
                seen.update(fresh)
                order.admit(list(fresh.values()))

        admit([_lead(ORIGIN + quote(start), "start")])
        if sitemap:
            admit([_lead(ORIGIN + quote(path), "sitemap") for path in self.bodies])
        elif order.discovers:
            admit([_lead(f"{ORIGIN}/sitemap.xml", "sitemap")._replace(guessed=True)])
        while budget and (keys := order.choices()):
            budget -= 1
            lead = seen[keys[0]]
            yield self.path_of(lead.key)
            order.taken(lead.key)
            if self.path_of(lead.key) in self.bodies:
                page, document, links = self.read(lead.url)
                order.visit(Visit(lead, page, document, links, sum(link.key not in seen for link in links)))
                admit(links)
            else:
                order.missed(lead)
            while folders := order.ascents():
                admit([_lead(url, "ascent") for url in folders])

    def _targets(self, url: str) -> set[str]:
        return {self.path_of(link.key) for link in self.read(url)[2]}

    def _read(self, url: str) -> tuple[Page, Document, list[Lead]]:
        document = parse(page := Page(url, self.bodies[self.path_of(url_key(url))]))
        links = [
            Lead(target, key, "link", 1, text, element)
            for target, text, element in read_links(document, read_head(document, url), repeats=True)
            if target.startswith(f"{ORIGIN}/")
            and self.path_of(key := url_key(target)).endswith(("htm", "html"))
        ]
        return page, document, links


def _lead(url: str, found_by: str) -> Lead:
    return Lead(url, url_key(url), found_by, 0)
