"""What a crawl needs to know of a page. Text, tables and the index are left to later stages."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from sitesift.actions import (
    ACTING_ATTRIBUTES,
    acts,
    has_command_class,
    is_command,
    is_guarded,
    text_may_act,
)
from sitesift.crawler.fingerprint import Fingerprint, fingerprint, fingerprint_of_bytes
from sitesift.crawler.json_paging import next_in_header, onward_from
from sitesift.lazy_pattern import lazy
from sitesift.media.json_answer import JsonAnswer
from sitesift.media.kinds import declared_kind
from sitesift.models import Page
from sitesift.page.links import MOST_LINKS, Head, Link, read_head, read_links, refresh_target, robot_rules
from sitesift.page.pagers import next_fragment, pager_controls, pager_links, pages_taken_for_one, sign_of_more
from sitesift.page.parse import Document, Element, is_fragment, parse
from sitesift.page.walls import Wall, wall_kind
from sitesift.urls import split_paging, url_key

# Characters of text. A page that only forwards its reader says little more than "This page has moved".
_LONGEST_STUB = 300
# A page with more text than this may be about missing pages, rather than one of them.
_LONGEST_APOLOGY = 500
# All that a page with a notice may have, and how much of that in paragraphs.
LONGEST_BRIEF, _MOST_BRIEF_PROSE = 5000, 1200
# Looking for a wall costs more than parsing. A wall with this much text hides most of it, and has few links.
_AMPLE_TEXT = 1500
_AMPLE_LINKS = 30
_FEW_LINKS = 3
_OF_WALLS = ("script", "form", "button", "iframe")  # a wall with more than a few links has one of these
_HIDING = "[hidden], [style*=none], [style*=hidden], noscript, template"
_MARKED_LINKS = ",".join(f"a[{name}]" for name in ACTING_ATTRIBUTES)
_MISSING = lazy(
    r"(?:^|[|:–—] ?|- )\W*(?:(?:oops|sorry|error)\W+)*(?:404\W+(?:error\W*)?)?"
    r"(?:(?:th\w+ )?(?:(?:page|file|product|item|article|listing) )?(?:is |was )?"
    r"(?:not found|no longer (?:available|exists)|(?:could ?n.t|can ?not|could not) be found|does ?n.t exist)"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|страница не найдена)"
    r"\W*(?:404\W*)?(?:$|[|:–—-])",
    re.IGNORECASE | re.MULTILINE,
)


class PageFacts(NamedTuple):
    page: Page
    fingerprint: Fingerprint
    noindex: bool
    links: Mapping[str, str] = {}  # each URL's anchor; none under `nofollow`
    feeds: Sequence[str] = ()
    documents: Sequence[str] = ()
    nofollow: bool = False  # and so it has links that were left out
    wall: Wall | None = None
    forwards_to: str | None = None  # where a page that is nothing but a `meta` refresh leads
    heading: str = ""  # the title and the first `h1`, a line each
    canonical: str | None = None  # where that is another URL
    acting: Sequence[str] = ()  # links that change the site, which `links` lacks
    misnamed: Mapping[str, str] = {}  # those that may only be named like a command
    risky: Set[str] = frozenset()  # links that a crawl with a login leaves
    pagers: Set[str] = frozenset()  # links to other parts of the same list
    endpoints: Set[str] = frozenset()  # pagers that are no links, and may lie in any folder
    probe: str | None = None  # the next part of the list, if there is one, where nothing names it
    more: str | None = None  # what shows that the list goes on, where no pager leads on
    is_empty: bool = False  # a JSON answer without records
    error: str | None = None  # what a JSON answer says has gone wrong
    is_brief: bool = False  # it says so little that it may be a notice
    language: str = ""
    translations: Mapping[str, str] = {}  # URLs by language

    @property
    def is_json(self) -> bool:
        return declared_kind(self.page.content_type) == "json"

    @property
    def says_missing(self) -> bool:
        return bool(_MISSING.search(self.heading))

    @property
    def is_apology(self) -> bool:
        """A "not found" page beyond doubt, whatever its status."""
        return self.fingerprint.length < _LONGEST_APOLOGY and self.says_missing


def read_page(page: Page, headers: Mapping[str, str], *, logged_in: bool = False) -> PageFacts:
    """`headers` has lower-case names."""
    rules = robot_rules(headers["x-robots-tag"]) if "x-robots-tag" in headers else set()
    if (kind := declared_kind(page.content_type)) == "pdf":
        return PageFacts(page, fingerprint_of_bytes(page), "noindex" in rules)
    if kind == "json":
        return _read_json(page, headers, "noindex" in rules)
    document = parse(page)
    head = read_head(document, page.url)
    rules |= head.rules
    links, acting, risky = _sort_links(document, head, logged_in)
    forward = head.refresh.url if head.refresh else refresh_target(page.url, headers.get("refresh", ""))
    if forward:
        links.setdefault(forward, "")
    names_next = any("next" in (link.element.attr("rel") or "").lower() for link in head.neighbours)
    controls = [] if names_next else [link for link in pager_controls(document, head.base) if not _acts(link)]
    endpoints = {link.url for link in controls} - links.keys()
    if "link" in headers and (named := next_in_header(page.url, headers["link"])):
        endpoints.add(named)
    pagers = pager_links(page.url, links) | endpoints | {link.url for link in controls}
    links |= dict.fromkeys(endpoints, "")
    heading = _heading(document)
    marks = fingerprint(document, page.url, links)
    is_plainly_content = marks.length > _AMPLE_TEXT and (
        len(links) > _AMPLE_LINKS or not document.select_one(_HIDING)
    )
    wall = None if is_plainly_content or _is_static(document, links) else wall_kind(document)
    if wall == "shell":
        marks = fingerprint_of_bytes(page)
    is_stub = len(links) == 1 and (wall == "shell" or marks.length < _LONGEST_STUB)
    if not (forward and is_stub and url_key(forward) != url_key(page.url)):
        forward = None
    leads_on = "nofollow" not in rules and (names_next or _leads_on(page.url, pagers))
    # A script counts the pages of a "load more" button, so the rows that it fetches name no next one.
    is_open_ended = not (leads_on or heading) and is_fragment(page)
    canonical = head.canonical if head.canonical and url_key(head.canonical) != url_key(page.url) else None
    more = pages_taken_for_one(links) or (None if leads_on else sign_of_more(document))
    root = document.find("html")
    follows = "nofollow" not in rules
    return PageFacts(
        page=page,
        fingerprint=marks,
        noindex="noindex" in rules,
        links=links if follows else {},
        feeds=head.feeds if follows else [],
        documents=head.documents if follows else [],
        nofollow=not follows and bool(links),
        wall=wall,
        forwards_to=forward,
        heading=heading,
        canonical=canonical,
        acting=sorted(acting),
        misnamed=_misnamed(acting) if acting else {},
        risky=risky,
        pagers=pagers if follows else set(),
        endpoints=endpoints,
        probe=next_fragment(page.url, document) if is_open_ended and follows else None,
        more=more,
        is_brief=marks.length <= LONGEST_BRIEF and not _has_much_prose(document),
        language=((root and root.attr("lang")) or "").lower(),
        translations=head.translations,
    )


def _read_json(page: Page, headers: Mapping[str, str], noindex: bool) -> PageFacts:
    """Only a next page that it names. `JsonLists` tries for any other."""
    answer = JsonAnswer.read(page.url, page.body, headers)
    onward = onward_from(answer)
    named = {way.url for way in onward.ways if way.is_sure and onward.promise}
    return PageFacts(
        *(page, fingerprint_of_bytes(page), noindex),
        links=dict.fromkeys(named, ""),
        pagers=named,
        endpoints=named,
        is_empty=not answer.count,
        error=answer.error,
    )


def _sort_links(
    document: Document, head: Head, logged_in: bool
) -> tuple[dict[str, str], dict[str, Link], set[str]]:
    """The anchor of each link that does not act, the links that do, and those too risky with a login."""
    links: dict[str, str] = {}
    is_suspect = logged_in or bool(document.select_one(_MARKED_LINKS))
    for url, anchor, element in () if is_suspect else read_links(document, head):
        if _is_suspect(anchor, element.attr("class")):
            is_suspect = _acts(Link(url, anchor, element))
        if is_suspect or len(links) == MOST_LINKS:
            break
        if not links.get(url):
            links[url] = anchor
    if not is_suspect:
        return links, {}, set()
    # "Show" and "Delete" may lead to one URL, so here every link is looked at, and one with words decides.
    links, acting, risky, plain = {}, dict[str, Link](), set[str](), set[str]()
    for link in read_links(document, head, repeats=True):
        if _acts(link):
            acting.setdefault(link.url, link)
        elif len(links) < MOST_LINKS:
            links[link.url] = links.get(link.url) or link.anchor
            is_nofollow = "nofollow" in (link.element.attr("rel") or "").lower()
            is_risky = logged_in and (is_nofollow or text_may_act(link.url, link.anchor))
            (risky if is_risky else plain).add(link.url)
    kept = {url: anchor for url, anchor in links.items() if anchor or url not in acting}
    return kept, {url: link for url, link in acting.items() if url not in kept}, risky - plain


def _acts(link: Link) -> bool:
    element = link.element
    if element.tag == "link":
        return False
    attributes = {name: element.attr(name) or "" for name in element.attrs}
    if _is_icon(link.anchor):  # `<i class="fa fa-trash">`, `<img src="delete.png">`
        attributes["class"] = " ".join(
            [attributes.get("class", ""), *map(_icon_name, element.select("*")[:3])]
        )
    return acts(link.url, link.anchor, attributes)


def _misnamed(acting: dict[str, Link]) -> dict[str, str]:
    """A button's label is on every record, and a title on one. Twins have it in their URLs too."""
    counts = Counter(link.anchor for link in acting.values())
    found = {}
    for url, (_, anchor, element) in acting.items():
        is_slug = url.rstrip("/").endswith("/" + anchor.lower().replace(" ", "-"))
        if not _is_icon(anchor) and (counts[anchor] == 1 or is_slug or not is_command(anchor)):
            attributes = {name: element.attr(name) or "" for name in element.attrs}
            if not (is_guarded("", attributes) or has_command_class(attributes.get("class"))):
                found[url] = anchor
    return found


@lru_cache(maxsize=16_384)
def _is_suspect(anchor: str, classes: str | None) -> bool:
    return _is_icon(anchor) or is_command(anchor) or has_command_class(classes)


def _is_icon(anchor: str) -> bool:
    return len(anchor) < 3 and (anchor in "xX" or not anchor.isalnum())


def _icon_name(icon: Element) -> str:
    return f"{icon.attr('class') or ''} {(icon.attr('src') or '').rpartition('/')[2].partition('.')[0]}"


def _leads_on(url: str, pagers: set[str]) -> bool:
    """Whether any of them is a later part than this."""
    here = part.number or 0 if (part := split_paging(url)) else 0
    return any(not part or part.number is None or part.number > here for part in map(split_paging, pagers))


def _is_static(document: Document, links: Mapping[str, str]) -> bool:
    return len(links) > _FEW_LINKS and not any(map(document.find_all, _OF_WALLS))


def _has_much_prose(document: Document) -> bool:
    return sum(len(each.text) for each in document.select("p, pre, dd")) > _MOST_BRIEF_PROSE


def _heading(document: Document) -> str:
    elements = (document.find(tag) for tag in ("title", "h1"))
    return "\n".join(" ".join(element.text[:300].split()) for element in elements if element)
