"""Answer each request of one browser tab through the `Fetcher`.

It speaks the DevTools protocol itself, since Playwright's own routing never sees a redirect's next hop.
"""

import asyncio
import math
import re
import time
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from playwright.async_api import Error

from sitesift.actions import url_acts
from sitesift.media.charsets import guess_encoding
from sitesift.media.headers import is_secret
from sitesift.media.kinds import true_type
from sitesift.net.answer import ANYTHING, Answer, Problem, Request
from sitesift.net.cookies import Cookie
from sitesift.urls import domain_of, host_of, resolve

MAX_REQUESTS = 5000
# Data from another host may be the list itself, or a chat widget's poll that never answers.
OTHERS_SECONDS = 15.0
_ASSETS = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch", "Preflight", "Other")  # the last are workers' scripts and preloads
_METHODS = ("GET", "POST", "OPTIONS")  # searches and GraphQL read by POST
_SET_BY_THE_CLIENT = ("accept-encoding", "content-length", "cookie", "host", "user-agent")
_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\[nrt])*mutation\b')
# Scripts copy these into a header. They are shown no other cookie, since it may be the login.
_FOR_SCRIPTS = re.compile("[cx]srf", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Network:
    """What a tab needs of the fetcher."""

    load: Callable[[Request, bool], Awaitable[Answer]]  # the flag says that the answer may be cached
    cookies_for: Callable[[str], list[Cookie]]
    in_scope: Callable[[str], bool]
    excluded: Callable[[str], bool]


class TabRequests:
    def __init__(self, source: Answer, network: Network) -> None:
        self.moved_to: str | None = None  # where a script tried to take the tab
        self.failure: Problem | None = None  # of something that the page needs
        self.lacks_data = False
        self.caveats: set[str] = set()
        self.refused = 0  # requests for the site's own data that got none
        self.loading: dict[asyncio.Task[None], float] = {}  # until when each is worth waiting for
        self.awaited: list[str] = []
        self._source = source
        self._network = network
        self._session: Any = None
        self._main_frame: str | None = None
        self._asked: set[tuple[str, str]] = set()
        self._count = 0

    async def attach(self, session: Any) -> None:
        self._session = session
        session.on("Fetch.requestPaused", self._on_request)
        await session.send("Fetch.enable")
        await self._share_cookies()

    def is_awaiting(self, since: float) -> bool:
        """Whether something new is on its way. Trackers cannot prolong a wait that began at `since`."""
        now = time.monotonic()
        is_patient = now < since + OTHERS_SECONDS
        return any(until == math.inf or (is_patient and now < until) for until in self.loading.values())

    def _is_own(self, url: str) -> bool:
        is_web = url.startswith(("http://", "https://"))
        return (
            is_web
            and self._network.in_scope(url)
            and domain_of(host_of(url)) == domain_of(host_of(self._source.url))
        )

    def _on_request(self, event: dict[str, Any]) -> None:
        key = event["request"]["url"], event["request"].get("postData", "")
        task = asyncio.create_task(self._answer(event))
        is_others_data = event["resourceType"] in _DATA and not self._is_own(key[0])
        patience = 0 if key in self._asked else OTHERS_SECONDS if is_others_data else math.inf
        self.loading[task] = time.monotonic() + patience
        self._asked.add(key)
        task.add_done_callback(self.loading.pop)

    async def _answer(self, event: dict[str, Any]) -> None:
        asked, kind = event["request"], event["resourceType"]
        url = resolve(asked["url"], asked["url"])
        answer, accepted = None, asked["headers"].get("Accept", "")
        with suppress(Error):  # the tab has closed meanwhile
            if kind == "Document":
                answer = self._navigate(event["frameId"], url, asked["method"])
            elif url and accepted == "text/event-stream":
                self.note_stream(url)
            elif "prefetch" in asked["headers"].get("Sec-Purpose", "") or accepted.startswith("image/"):
                pass  # a page that the user might open next, or the tab's icon
            elif url and kind in _ASSETS + _DATA and asked["method"] in _METHODS:
                answer = await self._load(url, asked, kind)
            reply = {"requestId": event["requestId"]}
            if answer and answer.status and (answer.problem is None or answer.status >= 400):
                reply["responseCode"], reply["responsePhrase"] = answer.status, "Answered"
                reply["responseHeaders"] = [{"name": n, "value": v} for n, v in answer.headers.items()]
                with suppress(Error):  # a header that Chromium refuses
                    await self._session.send(
                        "Fetch.fulfillRequest", reply | {"body": b64encode(answer.body).decode()}
                    )
                    return
            await self._session.send(
                "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Failed"}
            )

    def _navigate(self, frame: str, url: str | None, method: str) -> Answer:
        source = self._source
        if self._main_frame is None:
            self._main_frame = frame
            content_type = true_type(source.content_type, "html")
            if "charset" not in content_type.lower():
                content_type += f"; charset={guess_encoding(source.body)}"
            return Answer(source.url, 200, {"content-type": content_type}, source.body)
        if url != source.url and method == "GET" and frame == self._main_frame:
            self.moved_to = self.moved_to or url
        return Answer(source.url, 204)  # the browser stays where it is; frames are crawled as links

    async def _load(self, url: str, asked: dict[str, Any], kind: str) -> Answer | None:
        if self._network.excluded(url):
            return None
        self._count += 1
        data = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        is_own = self._is_own(url)
        if self._count > MAX_REQUESTS:
            self.lack(f"stopped after {MAX_REQUESTS:,} requests")
            return None
        if kind in _DATA and _acts(url, data):
            answer = Answer(url, problem=Problem("acts", "it may change the site"))
        else:
            headers = self._headers(url, asked["headers"], is_own)
            request = Request(url, ANYTHING, headers, asked["method"], data or None, anonymous=not is_own)
            self.awaited.append(url)
            answer = await self._network.load(request, kind in _ASSETS)
            self.awaited.remove(url)
        if answer.problem and kind != "Stylesheet":
            self._note(answer, answer.problem, is_own, kind in _DATA)
        if is_own and kind in _DATA:
            await self._share_cookies()
        return answer

    def _headers(self, url: str, asked: Mapping[str, str], is_own: bool) -> dict[str, str]:
        headers = {
            name.title(): value for name, value in asked.items() if name.lower() not in _SET_BY_THE_CLIENT
        }
        if is_own and "Cookie" in asked:  # the client adds those that came from the server
            known = {cookie.name for cookie in self._network.cookies_for(url)}
            headers["Cookie"] = "; ".join(
                p for p in asked["Cookie"].split("; ") if p.partition("=")[0] not in known
            )
        return {name: value for name, value in headers.items() if value}

    async def _share_cookies(self) -> None:
        url = self._source.url
        for cookie in self._network.cookies_for(url):
            if _FOR_SCRIPTS.search(cookie.name) and not cookie.http_only:
                shared = {"name": cookie.name, "value": cookie.value, "path": cookie.path, "url": url}
                with suppress(Error):
                    await self._session.send("Network.setCookie", shared)

    def _note(self, answer: Answer, problem: Problem, is_own: bool, is_data: bool) -> None:
        """Half a list, kept as whole, would read as rows removed. But a dead tracker must not cost a page."""
        self.refused += is_data and answer.status not in (404, 410) and (is_own or bool(answer.status))
        host = host_of(answer.url)
        if problem.may_pass and is_own:
            detail = f"it needs {answer.url.partition('?')[0]}, which failed: {problem.detail}"
            self.failure = self.failure or replace(problem, detail=detail)
        elif problem.may_pass and is_data and (answer.status or problem.kind != "connection"):
            self.lack(f"data from {host} failed to come ({problem.detail})")
        elif problem.kind != "http error" or problem.may_pass:
            reason = problem.detail if problem.kind == "acts" else problem.kind
            self.caveats.add(f"scripts or data from {host} were left out ({reason})")

    def note_stream(self, url: str) -> None:
        """A WebSocket or an event stream. Another site's is mostly a chat widget's."""
        if self._network.excluded(re.sub("^ws", "http", url)):
            return
        host = host_of(url)
        caveat = f"a live connection to {host} was not opened"
        if domain_of(host) == domain_of(host_of(self._source.url)):
            self.lack(caveat)
        else:
            self.caveats.add(caveat)

    def lack(self, caveat: str) -> None:
        """Say that the page has more than was read, and why."""
        self.lacks_data = True
        self.caveats.add(caveat)


def _acts(url: str, data: bytes) -> bool:
    """As for a link, but a token is no sign here: scripts send one when they only read, too."""
    address, _, query = url.partition("?")
    form = "" if data.startswith((b"{", b"[")) else data.decode(errors="replace")
    pairs = [pair for pair in parse_qsl(f"{query}&{form}") if not is_secret(pair[0])]
    is_postback = "__VIEWSTATE" in form
    return (
        is_postback or bool(_MUTATION.search(data)) or url_acts(f"{address}?{urlencode(pairs)}".rstrip("?"))
    )
