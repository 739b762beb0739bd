"""Whether one slow or rate-limited host holds back the others, among 50 with 100 ms of latency."""

import asyncio
import random
import tempfile
import time
from functools import partial

from serve import NOT_FOUND, Site, response, serving
from timing import SITESIFT, print_table, time_command

HOSTS = [f"127.0.0.{number}" for number in range(1, 51)]  # macOS has only the first until they are aliased
PAGES = 60
LATENCY = 0.1
SLOW_LATENCY = 3
RETRY_AFTER = 15


def site(trouble: str, log: str) -> Site:
    """The first host has the trouble. `log` is kept as the seconds that the others have taken so far."""
    began = []

    async def answer(host: str, path: str) -> bytes:
        began.append(time.monotonic())
        is_troubled = host == HOSTS[0] and path.startswith("/p/")
        await asyncio.sleep(SLOW_LATENCY if is_troubled and trouble == "slow" else LATENCY)
        elapsed = time.monotonic() - began[0]
        if is_troubled and trouble == "rate-limited" and elapsed < RETRY_AFTER:
            return response(b"", 429, more=f"Retry-After: {RETRY_AFTER}\r\n")
        if path != "/" and not path.startswith("/p/"):
            return NOT_FOUND
        if host != HOSTS[0]:
            with open(log, "w") as file:  # noqa: PTH123
                file.write(str(elapsed))
        links = "".join(f'<a href="/p/{number}">page</a>' for number in range(1, PAGES))
        return response(f"<p>{random.Random(host + path).randbytes(200).hex()}{links}".encode())

    return answer


def main() -> None:
    rows = []
    for trouble in ("none", "slow", "rate-limited"):
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.NamedTemporaryFile("r") as log,
            serving(partial(site, trouble, log.name), HOSTS) as origins,
        ):
            whole = time_command([*SITESIFT, "crawl", *origins, "-o", folder])
            rows.append((trouble, f"{float(log.read()):.1f}", f"{whole.seconds:.1f}"))
    print_table(("Trouble on one host", "Seconds for the other 49", "Seconds for the whole command"), rows)


if __name__ == "__main__":
    main()
