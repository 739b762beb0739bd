"""Cookies by RFC 6265, and from a Netscape cookie file.

aiohttp's jar drops a value's quotes, and sends only one of two cookies that share a name.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sitesift.errors import InputError
from sitesift.lazy_pattern import lazy
from sitesift.net.retries import http_date
from sitesift.urls import domain_of, host_of, path_of

_MAX_FILE_BYTES = 10 * 1024 * 1024
_MAX_PER_DOMAIN = 180  # as in browsers
# `http.cookiejar` wants a title line and tabs, takes an expiry of 0 as past, and shows cookies in errors.
_LINE = lazy(
    r"(#HttpOnly_)?([^\s#]+)\s+(TRUE|FALSE)\s+(\S+)\s+(TRUE|FALSE)(?:\t|\s+(-?\d+)(?:\.\d*)?)"
    r"\s+([^\s;]+)(?:\s+([^\x00-\x1f]*))?",
    re.IGNORECASE,
)
_PORT = re.compile(r":\d+$")
_UNSENDABLE = lazy("[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


class Cookie(NamedTuple):
    domain: str
    path: str
    name: str
    value: str  # with any quotes
    subdomains: bool
    secure: bool
    http_only: bool
    expires: float


class CookieJar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._by_domain: dict[str, dict[tuple[str, str], Cookie]] = {}
        self.add(cookies)

    def add(self, cookies: Iterable[Cookie]) -> None:
        """One that has expired stays, unsent, in place of the one that it ends."""
        for cookie in cookies:
            kept = self._by_domain.setdefault(cookie.domain, {})
            kept.pop((cookie.name, cookie.path), None)  # so that the oldest comes first
            kept[cookie.name, cookie.path] = cookie
            if len(kept) > _MAX_PER_DOMAIN:
                del kept[next(iter(kept))]

    def for_host(self, host: str) -> list[Cookie]:
        name = _PORT.sub("", host)
        return [
            cookie
            for domain in _domains_above(name)
            for cookie in self._by_domain.get(domain, {}).values()
            if cookie.subdomains or domain == name
        ]

    def for_url(self, url: str) -> list[Cookie]:
        """5.4: longer paths first."""
        if not self._by_domain:
            return []
        path, now = path_of(url), time.time()
        cookies = (
            cookie
            for cookie in self.for_host(host_of(url))
            if cookie.expires > now
            and (url.startswith("https:") or not cookie.secure)
            and f"{path}/".startswith(cookie.path if cookie.path.endswith("/") else f"{cookie.path}/")
            and len(path) >= len(cookie.path)
        )
        return sorted(cookies, key=lambda cookie: -len(cookie.path))


def _domains_above(name: str) -> list[str]:
    labels = name.split(".")
    return [name] if labels[-1].isdigit() else [".".join(labels[start:]) for start in range(len(labels))]


def read_set_cookies(url: str, headers: Iterable[str]) -> Iterator[Cookie]:
    """5.2 and 5.3."""
    host = _PORT.sub("", host_of(url))
    for header in headers:
        (name, equals, value), *pairs = (part.partition("=") for part in header.split(";"))
        attributes = {key.strip().lower(): text.strip() for key, _, text in pairs}
        domain = attributes.get("domain", "").lstrip(".").lower()
        # A host may name itself or a domain above it, but not `co.uk`.
        is_own = domain in ("", host) or (domain in _domains_above(host) and domain.endswith(domain_of(host)))
        if not (equals and is_own) or _UNSENDABLE.search(name + value):
            continue
        if not (path := attributes.get("path", "")).startswith("/"):
            path = path_of(url).rpartition("/")[0] or "/"
        if re.fullmatch(r"-?[0-9]+", age := attributes.get("max-age", "")):
            expires: float | None = time.time() + float(age)
        else:
            expires = http_date(attributes.get("expires", ""))
        flags = bool(domain), "secure" in attributes, "httponly" in attributes
        yield Cookie(
            domain or host,
            path,
            name.strip(),
            value.strip(),
            *flags,
            math.inf if expires is None else expires,
        )


def read_cookie_file(path: Path) -> tuple[Cookie, ...]:
    """A line that is not a cookie is passed over, as curl does."""
    advice = "Export the cookies from your browser in Netscape format (cookies.txt)."
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the cookie file {path}: {error.strerror}. Check the path.") from error
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {_MAX_FILE_BYTES >> 20} MiB. {advice}")
    lines = map(str.strip, data.decode("utf-8-sig", "replace").splitlines())
    cookies = [_from_line(*fields.groups("")) for fields in map(_LINE.fullmatch, lines) if fields]
    if not cookies:
        raise InputError(f"{path} holds no cookie in UTF-8 text. {advice}")
    if not (live := tuple(cookie for cookie in cookies if cookie.expires > time.time())):
        raise InputError(f"{path} holds no cookie that is still valid. Log in again. {advice}")
    return live


def _from_line(*fields: str) -> Cookie:
    http_only, domain, subdomains, path, secure, expires, name, value = fields
    flags = subdomains.upper() == "TRUE" or domain.startswith("."), secure.upper() == "TRUE", bool(http_only)
    until = float(expires or 0)
    host = _PORT.sub("", domain.lstrip(".").lower())  # wget writes the port
    return Cookie(host, path, name, value, *flags, until if until > 0 else math.inf)


class SentCookie(NamedTuple):
    origin: str
    cookie: Cookie


class CookieLog:
    """The cookies that servers have set, for a crawl whose client changes with each batch."""

    def __init__(self) -> None:
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)  # by port

    def add(self, cookies: Iterable[SentCookie]) -> None:
        for origin, cookie in cookies:
            self._jars["".join(_PORT.findall(origin))].add([cookie])

    def for_host(self, host: str) -> list[SentCookie]:
        jar = self._jars["".join(_PORT.findall(host))]
        return [SentCookie(f"http://{host}", cookie) for cookie in jar.for_host(host)]
