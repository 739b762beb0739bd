"""Crawl a site on loopback, and see what the crawler asked of it."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

from serve import Site, response
from timing import SITESIFT

_LOG = "/.requests"


def logged(make_site: Callable[[], Site]) -> Site:
    site, requests = make_site(), []

    def answer(host: str, target: str):
        if target == _LOG:
            body = "\n".join(requests).encode()
            requests.clear()
            return response(body)
        if target != "/robots.txt":
            requests.append(unquote(target))
        return site(host, target)

    return answer


def requests_of(origin: str, folder: Path, *arguments: object) -> list[str]:
    """The paths that one crawl asks of a `logged` site, in order, but for robots.txt."""
    command = [*SITESIFT, "crawl", "-o", folder, *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return take_requests(origin)


def take_requests(origin: str) -> list[str]:
    """The paths asked of a `logged` site since this was last called."""
    with build_opener(ProxyHandler({})).open(origin + _LOG) as log:
        return log.read().decode().splitlines()
