"""Cookies from elsewhere than this run's jar: a Netscape cookie file, or a cluster's earlier batches."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sitesift.errors import SitesiftError
from sitesift.urls import folder_of, host_of

_MAX_FILE_BYTES = 10 * 1024 * 1024
_MAX_PER_DOMAIN = 180  # as in browsers
# `http.cookiejar` wants a title line and tabs, takes an expiry of 0 as past, and shows cookies in errors.
_LINE = re.compile(
    r"(\S+)\s+(TRUE|FALSE)\s+(\S+)\s+(TRUE|FALSE)(?:\t|\s+(-?[\d.]+))\s+([^\s;]+)(?:\s+([^\x00-\x1f]*))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class SavedCookie:
    host: str
    set_cookie: str  # as that host would have sent it


def read_cookie_file(path: Path) -> tuple[SavedCookie, ...]:
    advice = "Export the cookies from your browser in Netscape format (cookies.txt)."
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SitesiftError(
            f"Cannot read the cookie file {path}: {error.strerror}. Check the path."
        ) from error
    if len(data) > _MAX_FILE_BYTES:
        raise SitesiftError(f"{path} is larger than {_MAX_FILE_BYTES >> 20} MiB. {advice}")
    cookies = []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if not (fields := _LINE.fullmatch(line)):
            raise SitesiftError(f"Line {number} of {path} is not a cookie in UTF-8 text. {advice}")
        domain, subdomains, folder, secure, expires, name, value = fields.groups("")
        if 0 < int(expires.partition(".")[0] or 0) < time.time():
            continue
        host = domain.lstrip(".").lower()
        attributes = [f"{name}={value}", f"Path={folder}"]
        if subdomains.upper() == "TRUE" or domain.startswith("."):
            attributes.append(f"Domain={host}")
        if secure.upper() == "TRUE":
            attributes.append("Secure")
        cookies.append(SavedCookie(host, "; ".join(attributes)))
    if not cookies:
        raise SitesiftError(f"{path} holds no cookie that is still valid. Log in again. {advice}")
    return tuple(cookies)


class SentCookie(NamedTuple):
    url: str
    set_cookie: str


class CookieLog:
    """The latest of each cookie that servers have set, for a crawl whose client changes with each batch."""

    def __init__(self) -> None:
        self._by_domain: dict[str, dict[tuple[str, ...], SentCookie]] = {}

    def add(self, cookies: Iterable[SentCookie]) -> None:
        for cookie in cookies:
            name, *pairs = (part.partition("=") for part in cookie.set_cookie.split(";"))
            attributes = {key.strip().lower(): value.strip() for key, _, value in pairs}
            host = host_of(cookie.url)
            kept = self._by_domain.setdefault(attributes.get("domain", "").strip(".").lower() or host, {})
            key = (host, name[0], attributes.get("path") or folder_of(cookie.url))
            kept.pop(key, None)  # so that the latest comes last
            kept[key] = cookie
            if len(kept) > _MAX_PER_DOMAIN:
                del kept[next(iter(kept))]

    def for_host(self, host: str) -> list[SentCookie]:
        """Those that may apply. The jar that is given them decides."""
        labels = host.partition(":")[0].split(".")
        domains = dict.fromkeys([*(".".join(labels[start:]) for start in range(len(labels))), host])
        return [cookie for domain in domains for cookie in self._by_domain.get(domain, {}).values()]
