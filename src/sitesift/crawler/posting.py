"""Send a posted search, on a site that may keep the search in its session.

Such a site shows every search's results at one address, `/results` and `/results?page=2`. So searches are
sent one at a time, and one is sent again before a further page of it is asked for.
"""

import asyncio
import re
from collections.abc import Collection
from html import escape
from typing import NamedTuple
from urllib.parse import unquote_plus

from sitesift.actions import url_acts
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.stand_ins import is_login_url
from sitesift.media.kinds import BodyKind
from sitesift.net.answer import MOST_HOPS, Answer
from sitesift.net.fetcher import Fetcher
from sitesift.page.forms import Submission
from sitesift.page.links import read_head, read_links
from sitesift.page.pagers import pager_links
from sitesift.page.parse import Document, parse
from sitesift.pager_labels import is_onward
from sitesift.url_secrets import Secrets
from sitesift.urls import host_of, resolve

_BEFORE_BASE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s*(?:<!--.*?-->|<(?:!doctype|\?xml|html|head)\b[^>]*>))*", re.I | re.S
)


class Post(NamedTuple):
    sent: Submission  # without data, a link that only makes sense after the search
    referer: str
    values: tuple[str, ...]  # those searched for
    search: "Post | None" = None  # what must have been sent last before it


def names_search(text: str, values: Collection[str]) -> bool:
    """Whether an address or a posted body says by itself what is searched for."""
    plain = unquote_plus(text)
    found = (re.search(rf"[=/\n]{re.escape(value)}(?![^&/?\r])", plain, re.I) for value in values if value)
    return any(values) and all(found)


def session_pagers(document: Document, post: Post) -> dict[str, str]:
    """The anchor of each link to another page of the results that does not name the search."""
    head = read_head(document, post.sent.url)
    links = {link.url: link.anchor for link in read_links(document, head, repeats=True)}
    onward = {link.url for link in read_links(document, head, repeats=True) if is_onward(link.anchor)}
    return {
        url: "next" if url in onward else links[url]
        for url in pager_links(head.base, links) | pager_links(post.sent.url, links)
        if not names_search(url, post.values)
    }


def without_session_pagers(facts: PageFacts, post: Post) -> PageFacts:
    """`FormSearch.next_page` leads on in their place."""
    bound = session_pagers(parse(facts.page), post)
    links = {url: anchor for url, anchor in facts.links.items() if url not in bound}
    return facts._replace(links=links, pagers=facts.pagers - bound.keys())


class Poster:
    def __init__(self, fetcher: Fetcher, secrets: Secrets) -> None:
        self._fetcher = fetcher
        self._secrets = secrets
        self._turn = asyncio.Lock()
        self._latest: Post | None = None

    async def send(self, post: Post, wanted: Collection[BodyKind]) -> Answer:
        async with self._turn:
            if post.search and post.search != self._latest:
                self._latest = None
                if (answer := await self._follow(post.search, wanted)).problem:
                    return answer
            self._latest = post.search or post
            return await self._follow(post, wanted)

    async def _follow(self, post: Post, wanted: Collection[BodyKind]) -> Answer:
        """A redirect to an address that names the search is left to the crawl, as any other is."""
        url, data = self._secrets.reveal(post.sent.url, post.sent.url), post.sent.data
        data = data and self._secrets.reveal(url, data.decode("latin-1")).encode("latin-1")
        for hop in range(MOST_HOPS):
            headers = {"Referer": post.referer} | (
                {} if data is None else {"Content-Type": post.sent.content_type}
            )
            answer = await self._fetcher.fetch(url, wanted, headers, data)
            if not (target := answer.location and resolve(url, answer.location)):
                return _with_base(answer) if hop or data is None else answer
            keeps_data = answer.status in (307, 308)
            if host_of(target) != host_of(url) or url_acts(target) or is_login_url(target):
                break
            if names_search(target, post.values) and not keeps_data:
                break
            url, data = target, data if keeps_data else None
        return answer._replace(headers={**answer.headers, "location": target or ""})


def _with_base(answer: Answer) -> Answer:
    """It is stored under a made-up URL, and its relative links must still start from the real one."""
    if answer.kind != "html" or re.search(rb"<base\s[^>]*href", answer.body, re.IGNORECASE):
        return answer
    start = found.end() if (found := _BEFORE_BASE.match(answer.body)) else 0
    base = f'<base href="{escape(answer.url)}">'.encode()
    return answer._replace(body=answer.body[:start] + base + answer.body[start:])
