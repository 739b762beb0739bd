"""One guarded, bounded HTTP request. Redirects are left to the caller, who checks every hop."""

import asyncio
import socket
import ssl
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from http.client import responses

import aiohttp
from yarl import URL

from sitesift.media.body import BadBody, BodyReader
from sitesift.net import guard
from sitesift.net.access import Access
from sitesift.net.answer import BYTES_A_SECOND, REDIRECTS, Answer, Problem, Request
from sitesift.net.cookies import Cookie, CookieJar, SentCookie, read_set_cookies
from sitesift.net.proxies import Proxies
from sitesift.net.retries import is_rate_limit
from sitesift.urls import origin_of

# Content-Security-Policy and Link headers outgrow aiohttp's 8 KiB.
_MAX_HEADER_BYTES = 128 * 1024
_MAX_HEADERS = 256
_MOST_CONNECTIONS = 1024
_FILES_A_REQUEST = 4  # its own socket, idle ones that are kept alive, and the rest of the program
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 525)})
# They describe the transfer, not the decoded body; and cookies are never stored.
_DROPPED_HEADERS = ("set-cookie", "set-cookie2", "content-encoding", "content-length", "transfer-encoding")


@dataclass(frozen=True, slots=True)
class _Route:
    """How to reach one origin."""

    session: aiohttp.ClientSession
    headers: Mapping[str, str]
    jar: CookieJar
    proxy: str | None
    reach: guard.Reach


def most_connections() -> int:
    """How many requests may be in flight. Raises the process's limit on open files, as far as it may."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_CONNECTIONS * _FILES_A_REQUEST
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed // _FILES_A_REQUEST


class Client:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._proxies = Proxies()
        self._routes: dict[str, _Route] = {}
        self._sessions: dict[guard.Reach, aiohttp.ClientSession] = {}
        self._jars: dict[int | None, CookieJar] = {}
        self._received: list[SentCookie] | None = None

    def take_over(self, cookies: Iterable[SentCookie]) -> list[SentCookie]:
        """Go on from another client's cookies. Those that come from now on are added to the list returned."""
        for origin, cookie in cookies:
            self._jar(origin).add([cookie])
        self._received = []
        return self._received

    def cookies_for(self, url: str) -> list[Cookie]:
        return self._jar(origin_of(url)).for_url(url)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def send(self, request: Request) -> Answer:
        """Whatever the server or the network does, the result is an `Answer`."""
        try:
            async with asyncio.timeout(request.deadline) as timeout:
                return await self._exchange(request, timeout)
        except TimeoutError:
            problem = Problem("timeout", f"no whole answer within {request.deadline:g} s", may_pass=True)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            problem = _problem_from(error)
        return Answer(request.url, problem=problem)

    async def _exchange(self, request: Request, timeout: asyncio.Timeout) -> Answer:
        url = URL(request.url, encoded=True)
        if url.raw_user is not None or url.raw_password is not None:
            url = url.with_user(None)
        origin = origin_of(request.url)
        route = self._routes.get(origin) or self._open_route(origin)
        if route.proxy and route.reach < guard.Reach.ANY:
            # The socket hook sees only the proxy, so the target is checked here.
            for address in await asyncio.to_thread(guard.addresses_of, url.raw_host or ""):
                guard.check(address, route.reach)
        headers = request.headers if request.anonymous else _with_login(request, route)
        began = time.monotonic()
        async with route.session.request(
            request.method, url, headers=headers, data=request.data, proxy=route.proxy, allow_redirects=False
        ) as response:
            if "Set-Cookie" in response.headers and not request.anonymous:
                cookies = list(read_set_cookies(request.url, response.headers.getall("Set-Cookie")))
                route.jar.add(cookies)
                if self._received is not None:
                    self._received += [SentCookie(origin, cookie) for cookie in cookies]
            return await _read(request, response, time.monotonic() - began, timeout)

    def _open_route(self, origin: str) -> _Route:
        proxy = self._proxies.for_origin(origin)
        reach = self._access.reach_for(origin)
        session = self._session(guard.Reach.ANY if proxy else reach)
        route = _Route(session, self._access.headers_for(origin), self._jar(origin), proxy, reach)
        self._routes[origin] = route
        return route

    def _session(self, reach: guard.Reach) -> aiohttp.ClientSession:
        if reach not in self._sessions:
            connector = aiohttp.TCPConnector(
                limit=0,
                ttl_dns_cache=300,
                resolver=aiohttp.ThreadedResolver(),  # the system's own answers, as `guard` gets them
                socket_factory=partial(guard.guarded_socket, reach),
            )
            self._sessions[reach] = aiohttp.ClientSession(
                connector=connector,
                headers={
                    "User-Agent": self._access.user_agent,
                    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                    "Accept-Encoding": "gzip, deflate, br",
                },
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                auto_decompress=False,  # aiohttp takes a gzip stream that ends early as whole
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
                max_headers=_MAX_HEADERS,
            )
        return self._sessions[reach]

    def _jar(self, origin: str) -> CookieJar:
        """Cookies know nothing of ports, but another port is another service, so each has its own jar."""
        port = URL(origin).explicit_port
        if port not in self._jars:
            is_start = port is None or any(URL(start).explicit_port == port for start in self._access.headers)
            self._jars[port] = CookieJar(self._access.cookies if is_start else ())
        return self._jars[port]


def _with_login(request: Request, route: _Route) -> Mapping[str, str]:
    """The user's headers win over the request's own, but cookies add up."""
    own = request.headers or {}
    headers = {**own, **route.headers} if own else route.headers
    pairs = [f"{cookie.name}={cookie.value}" for cookie in route.jar.for_url(request.url)]
    if pairs or "Cookie" in own:
        given = route.headers.get("Cookie"), own.get("Cookie")
        return {**headers, "Cookie": "; ".join(filter(None, [*given, *pairs]))}
    return headers


async def _read(
    request: Request, response: aiohttp.ClientResponse, latency: float, timeout: asyncio.Timeout
) -> Answer:
    status = response.status
    headers = _headers_of(response)
    encoding = headers.get("content-encoding", "")
    for name in _DROPPED_HEADERS:
        headers.pop(name, None)
    if status == 304 or (status in REDIRECTS and "location" in headers):
        return Answer(request.url, status, headers, latency=latency)
    if not 200 <= status < 300 or status == 206:
        return Answer(request.url, status, headers, problem=_status_problem(status, headers), latency=latency)
    try:
        reader = BodyReader(headers.get("content-type", ""), encoding, request.wanted, request.first_bytes)
        while not reader.full and (data := await response.content.readany()):
            reader.feed(data)
            if not response.content.at_eof():
                earned = (timeout.when() or 0) + len(data) / BYTES_A_SECOND
                timeout.reschedule(min(earned, asyncio.get_running_loop().time() + request.deadline))
        kind, body = reader.finish()
    except BadBody as bad:
        problem = Problem(bad.kind, str(bad), may_pass=bad.kind == "truncated")
        return Answer(request.url, status, headers, problem=problem, latency=latency)
    return Answer(request.url, status, headers, body, kind, None, latency)


def _headers_of(response: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in response.raw_headers:
        name = raw_name.decode("latin-1").lower()
        try:
            value = raw_value.decode()
        except UnicodeDecodeError:
            value = raw_value.decode("latin-1")
        single = name not in headers or name in ("location", "content-type")
        headers[name] = value if single else f"{headers[name]}, {value}"
    return headers


def _status_problem(status: int, headers: Mapping[str, str]) -> Problem:
    detail = f"HTTP {status} {responses.get(status, '')}".rstrip()
    if is_rate_limit(status, headers):
        return Problem("rate limit", detail, may_pass=True)
    return Problem("http error", detail, may_pass=status in _PASSING_STATUSES)


def _problem_from(error: Exception) -> Problem:
    """In our own words, since aiohttp's messages can hold a proxy's password."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if guard.REFUSAL in str(cause):
        return Problem("private address", f"refused: it leads to {guard.REFUSAL}")
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return Problem("connection", "the proxy named in the environment cannot be reached", may_pass=True)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Problem("connection", f"the proxy answered HTTP {error.status}", may_pass=error.status >= 500)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "not trusted")
        return Problem("tls", f"bad TLS certificate: {reason}")
    if isinstance(cause, ssl.SSLError):
        passing = isinstance(cause, ssl.SSLEOFError)
        return Problem("tls", f"TLS failed ({cause.reason}); the site may speak only http://", passing)
    if isinstance(cause, socket.gaierror):
        return Problem("dns", "the host name was not found", may_pass=cause.errno == socket.EAI_AGAIN)
    if isinstance(error, ValueError):
        return Problem("bad url", "not a usable web address")
    if isinstance(error, aiohttp.ClientPayloadError):
        return Problem("truncated", "the body ended early", may_pass=True)
    if isinstance(error, aiohttp.ClientResponseError):
        return Problem("damaged", "the answer is not valid HTTP, or its headers are too large")
    if isinstance(error, aiohttp.ClientConnectorError):
        return Problem("connection", "the host refused the connection or cannot be reached", may_pass=True)
    return Problem("truncated", "the server dropped the connection", may_pass=True)
