"""Netscape cookie files, as curl, wget and browser extensions save them."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from sitesift.errors import SitesiftError

_MAX_FILE_BYTES = 10 * 1024 * 1024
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
