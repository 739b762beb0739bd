"""A topic crawl with no server and no store: the order alone, over pages that are parsed once."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from sitesift.crawler.order.base import Lead, Order, Visit
from sitesift.models import Page
from sitesift.page.links import read_head, read_links
from sitesift.page.parse import Document, parse
from sitesift.urls import url_key

ORIGIN = "http://127.0.0.1"


class SimulatedSite:
    def __init__(self, body_at: Callable[[str], bytes | None]) -> None:
        self.body_at = body_at
        self.read = cache(self._read)

    @classmethod
    def of_folder(cls, folder: Path) -> "SimulatedSite":
        return cls(lambda path: file.read_bytes() if (file := folder / path[1:]).is_file() else None)

    def crawl(self, order: Order, start: str, budget: int) -> Iterator[str]:
        """The path of each request, just before it is made."""
        seen: dict[str, Lead] = {}
        priorities: dict[str, float] = {}  # of the URLs that wait

        def admit(leads: list[Lead]) -> None:
            if fresh := {lead.key: lead for lead in leads if lead.key not in seen}:
                seen.update(fresh)
                priorities.update(zip(fresh, order.admit(list(fresh.values())), strict=True))

        admit([_lead(ORIGIN + quote(start), "start")])
        if order.discovers:
            admit([_lead(f"{ORIGIN}/sitemap.xml", "sitemap")._replace(guessed=True)])
        for _ in range(budget):
            if not priorities:
                break
            lead = seen[next(iter(order.choices()), None) or max(priorities, key=priorities.get)]
            yield path_of(lead.key)
            priorities.pop(lead.key, None)
            order.taken(lead.key)
            if read := self.read(lead.url):
                page, document, links = read
                fresh = [link._replace(depth=lead.depth + 1) for link in links if link.key not in seen]
                order.visit(Visit(lead, page, document, links, len(fresh)))
                admit(fresh)
            else:
                order.missed(lead)
            while folders := order.ascents():
                admit([_lead(url, "ascent") for url in folders])

    def _read(self, url: str) -> tuple[Page, Document, list[Lead]] | None:
        if (body := self.body_at(path_of(url_key(url)))) is None:
            return None
        document = parse(page := Page(url, body))
        links = [
            Lead(target, key, "link", 1, text, element)
            for target, text, element in read_links(document, read_head(document, url), repeats=True)
            if target.startswith(f"{ORIGIN}/") and path_of(key := url_key(target)).endswith(("htm", "html"))
        ]
        return page, document, links


@cache
def path_of(key: str) -> str:
    path = unquote(key[key.index("/") :].partition("?")[0])
    return f"{path}index.html" if path.endswith("/") else path


def _lead(url: str, found_by: str) -> Lead:
    return Lead(url, url_key(url), found_by, 0)
