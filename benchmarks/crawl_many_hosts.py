"""How busy one machine keeps 500 hosts that each take 100 ms to answer, with the manners of a real site."""

import argparse
import asyncio
import random
import shlex
import tempfile

from serve import NOT_FOUND, Site, response, serving
from timing import SITESIFT, print_table, time_command

HOSTS = [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(500)]  # Linux answers on all of them
PAGES = 30
LATENCY = 0.1


def site() -> Site:
    async def answer(host: str, path: str) -> bytes:
        await asyncio.sleep(LATENCY)
        if path != "/" and not path.startswith("/p"):
            return NOT_FOUND
        links = "".join(f'<a href="/p{number}">page</a>' for number in range(1, PAGES)) if path == "/" else ""
        return response(
            f"<title>{path}</title><p>{random.Random(host + path).randbytes(200).hex()}{links}".encode()
        )

    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sitesift", type=shlex.split, default=SITESIFT)
    command = parser.parse_args().sitesift
    with tempfile.TemporaryDirectory() as folder, serving(site, HOSTS) as origins:
        timing = time_command([*command, "crawl", *origins, "--per-host", "2", "-o", folder])
    pages = len(HOSTS) * PAGES
    row = (f"{pages:,}", f"{timing.seconds:.1f}", f"{timing.cpu_seconds:.1f}", f"{timing.peak_megabytes:.0f}")
    print_table(("Pages", "Seconds", "CPU seconds", "Peak MB"), [row])


if __name__ == "__main__":
    main()
