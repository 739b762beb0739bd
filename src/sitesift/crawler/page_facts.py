"""What a crawl needs to know of a page. Text, tables and the index are left to later stages."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sitesift.crawler.fingerprint import Fingerprint, fingerprint, fingerprint_of_bytes
from sitesift.media.kinds import declared_kind
from sitesift.models import Page
from sitesift.page.links import MOST_LINKS, read_head, read_links, refresh_target, robot_rules
from sitesift.page.parse import Document, parse
from sitesift.page.walls import Wall, wall_kind
from sitesift.urls import url_key

# Characters of text. A page that only forwards its reader says little more than "This page has moved".
_LONGEST_STUB = 300
# A page with more text than this may be about missing pages, rather than one of them.
_LONGEST_APOLOGY = 500
# Looking for a wall costs more than parsing. A wall with this much text hides most of it, and has few links.
_AMPLE_TEXT = 1500
_AMPLE_LINKS = 30
_HIDING = "[hidden], [style*=none], [style*=hidden], noscript, template"
_MISSING = re.compile(
    r"(?:^|[|:–—] ?|- )\W*(?:(?:oops|sorry|error)\W+)*(?:404\W+(?:error\W*)?)?"
    r"(?:(?:th\w+ )?(?:(?:page|file|product|item|article|listing) )?(?:is |was )?"
    r"(?:not found|no longer (?:available|exists)|(?:could ?n.t|can ?not|could not) be found|does ?n.t exist)"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|страница не найдена)"
    r"\W*(?:404\W*)?(?:$|[|:–—-])",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class PageFacts:
    page: Page
    fingerprint: Fingerprint
    noindex: bool
    links: dict[str, str] = field(default_factory=dict)  # each URL's anchor; none under `nofollow`
    feeds: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    nofollow: bool = False  # and so it has links that were left out
    wall: Wall | None = None
    forwards_to: str | None = None  # where a page that is nothing but a `meta` refresh leads
    heading: str = ""  # the title and the first `h1`, a line each

    @property
    def says_missing(self) -> bool:
        return bool(_MISSING.search(self.heading))

    @property
    def is_apology(self) -> bool:
        """A "not found" page beyond doubt, whatever its status."""
        return self.fingerprint.length < _LONGEST_APOLOGY and self.says_missing


def read_page(page: Page, headers: Mapping[str, str]) -> PageFacts:
    """`headers` has lower-case names."""
    rules = robot_rules(headers["x-robots-tag"]) if "x-robots-tag" in headers else set()
    if declared_kind(page.content_type) == "pdf":
        return PageFacts(page, fingerprint_of_bytes(page), "noindex" in rules)
    document = parse(page)
    head = read_head(document, page.url)
    rules |= head.rules
    links: dict[str, str] = {}
    for url, anchor, _ in read_links(document, head):
        if not links.get(url):
            links[url] = anchor
            if len(links) == MOST_LINKS:
                break
    forward = head.refresh.url if head.refresh else refresh_target(page.url, headers.get("refresh", ""))
    if forward:
        links.setdefault(forward, "")
    heading = _heading(document)
    marks = fingerprint(document, page.url, links)
    is_plainly_content = marks.length > _AMPLE_TEXT and (
        len(links) > _AMPLE_LINKS or not document.select_one(_HIDING)
    )
    wall = None if is_plainly_content else wall_kind(document)
    if wall == "shell":
        marks = fingerprint_of_bytes(page)
    is_stub = len(links) == 1 and (wall == "shell" or marks.length < _LONGEST_STUB)
    if not (forward and is_stub and url_key(forward) != url_key(page.url)):
        forward = None
    if "nofollow" in rules:
        return PageFacts(page, marks, "noindex" in rules, {}, [], [], bool(links), wall, forward, heading)
    return PageFacts(
        page, marks, "noindex" in rules, links, head.feeds, head.documents, False, wall, forward, heading
    )


def _heading(document: Document) -> str:
    elements = (document.find(tag) for tag in ("title", "h1"))
    return "\n".join(" ".join(element.text[:300].split()) for element in elements if element)
