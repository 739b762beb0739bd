"""Where a crawl may connect and which secrets go where, settled once from what the user gave."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ada_url import URL

from sitesift.errors import InputError
from sitesift.net.cookies import Cookie, read_cookie_file
from sitesift.net.guard import Reach, addresses_of, reach_of
from sitesift.url_secrets import Secrets
from sitesift.urls import origin_of

USER_AGENT = "sitesift/0.1 (a crawler run by its user; obeys robots.txt)"

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:[ \t]*([^\x00-\x08\x0a-\x1f\x7f]*?)\s*", re.ASCII)
DNS_THREADS = 64


@dataclass(frozen=True, slots=True)
class Access:
    """Pickles, for cluster workers. It holds secrets, so it is never stored or printed."""

    reach: Reach = Reach.PUBLIC
    # Start origins that are private themselves: the user asked for them by name.
    trusted: frozenset[str] = frozenset()
    user_agent: str = USER_AGENT
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)  # by start origin
    cookies: tuple[Cookie, ...] = field(default=(), repr=False)
    secrets: Secrets = field(default_factory=Secrets, repr=False)  # those of addresses
    starts: tuple[str, ...] = ()  # whose answers may give out such secrets again

    def reach_for(self, origin: str) -> Reach:
        return Reach.ANY if origin in self.trusted else self.reach

    def only(self, host: str) -> "Access":
        """As much of it as concerns one host."""
        origins = {f"http://{host}", f"https://{host}"}
        headers = {origin: self.headers[origin] for origin in origins if origin in self.headers}
        cookies = tuple(cookie for cookie in self.cookies if cookie.domain in host)
        starts = tuple(url for url in self.starts if origin_of(url) in origins)
        secrets = self.secrets.only(host)
        return Access(self.reach, self.trusted & origins, self.user_agent, headers, cookies, secrets, starts)

    def headers_for(self, origin: str) -> Mapping[str, str]:
        """A site that moves from http to https keeps its headers. No other origin gets them."""
        return self.headers.get(origin) or self.headers.get(origin.replace("https:", "http:", 1), {})


def grant_access(
    start_urls: Iterable[str],
    headers: Iterable[str] | Mapping[str, str] = (),
    cookie_file: str | Path | None = None,
    *,
    public_only: bool = False,
) -> Access:
    """`start_urls` are absolute, with any `user:password@` still in them. Blocks while it asks DNS.

    With `public_only`, a private address is refused even as a start: for URLs that the user did not choose.
    """
    given = _read_headers(headers)
    user_agent = given.pop("User-Agent", USER_AGENT)
    cookies = read_cookie_file(Path(cookie_file)) if cookie_file else ()
    by_origin: dict[str, dict[str, str]] = {}
    hosts: dict[str, str] = {}
    for url in map(URL, start_urls):
        hosts[url.origin] = url.hostname.strip("[]")
        own = by_origin.setdefault(url.origin, dict(given))
        if url.username or url.password:
            login = unquote_to_bytes(f"{url.username}:{url.password}")
            own["Authorization"] = f"Basic {b64encode(login).decode()}"
    if public_only:
        return Access(Reach.PUBLIC, frozenset(), user_agent, by_origin, cookies)
    with ThreadPoolExecutor(DNS_THREADS) as pool:
        private = pool.map(_is_private, hosts.values())
        trusted = frozenset(origin for origin, inside in zip(hosts, private, strict=True) if inside)
    # With even one public start, a link to a private address could have come from outside.
    reach = Reach.PRIVATE if trusted and len(trusted) == len(hosts) else Reach.PUBLIC
    return Access(reach, trusted, user_agent, by_origin, cookies)


def _is_private(host: str) -> bool:
    addresses = addresses_of(host)
    return bool(addresses) and all(reach_of(address) > Reach.PUBLIC for address in addresses)


def _read_headers(headers: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    lines = (
        [f"{name}: {value}" for name, value in headers.items()] if isinstance(headers, Mapping) else headers
    )
    found = {}
    for number, line in enumerate(lines, 1):
        if not (header := _HEADER.fullmatch(line)):
            # The line itself is not shown, since it may hold a secret.
            raise InputError(f"Header {number} is malformed. Write it on one line, as 'Name: value'.")
        found[header[1].title()] = header[2]
    return found
