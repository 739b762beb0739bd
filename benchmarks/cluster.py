"""What a Dask cluster costs beside one machine's own processes, on the same cores.

python benchmarks/cluster.py /usr/share/doc/postgresql-doc-15/html
"""

import argparse
import asyncio
import logging
import shutil
import tempfile
from pathlib import Path

import distributed
import loky
from serve import NOT_FOUND, response, serving
from timing import SITESIFT, print_table, time_command

HOSTS = [f"127.0.0.{number}" for number in range(1, 21)]
PAGES_A_HOST = 200
LATENCY = 0.1


async def slow_shop(host: str, path: str) -> bytes:
    await asyncio.sleep(LATENCY)
    if not path[1:].isdecimal() or (number := int(path[1:])) >= PAGES_A_HOST:
        return NOT_FOUND
    children = [child for child in range(8 * number + 1, 8 * number + 9) if child < PAGES_A_HOST]
    links = "".join(f'<a href="/{child}">Lamp {child}</a>' for child in children)
    return response(f"<h1>Lamp {number} of {host}</h1>{links}".encode())


def make_shop():
    return slow_shop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path, help="the PostgreSQL manual's folder")
    parser.add_argument("--copies", type=int, default=20, help="of its pages on SQL commands")
    given = parser.parse_args()
    commands = sorted(given.manual.glob("sql-*.html"))
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(make_shop, HOSTS) as origins,
        distributed.LocalCluster(
            host="127.0.0.1",
            protocol="tcp://",
            processes=True,
            dashboard_address="127.0.0.1:0",
            n_workers=loky.cpu_count(),
            threads_per_worker=1,
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        for copy in range(given.copies):
            (folder := Path(scratch, "pages", str(copy))).mkdir(parents=True)
            for page in commands:
                shutil.copy(page, folder)
        time_command([*SITESIFT, "learn", *commands, "-o", "t.json"], scratch)
        extract = ["extract", "--template", "t.json", "--format", "jsonl"]
        jobs = {
            "Extract 2 pages": [*extract, *commands[:2]],
            f"Extract {len(commands) * given.copies:,} pages": [*extract, "pages"],
            f"Crawl {len(HOSTS) * PAGES_A_HOST:,} pages on {len(HOSTS)} hosts, {LATENCY * 1000:g} ms away": [
                *("crawl", "-o", "out"),
                *(f"{origin}/0" for origin in origins),
            ],
        }

        def seconds(job: list[object], *flags: str) -> str:
            shutil.rmtree(Path(scratch, "out"), ignore_errors=True)
            return f"{time_command([*SITESIFT, *job, *flags], scratch).seconds:.1f} s"

        running = ("--cluster", cluster.scheduler_address)
        seconds(jobs["Extract 2 pages"], *running)  # the workers' first task imports sitesift
        print_table(
            ("Job", "One machine", "A running cluster", "`--cluster local`"),
            (
                (name, seconds(job), seconds(job, *running), seconds(job, "--cluster", "local"))
                for name, job in jobs.items()
            ),
        )


if __name__ == "__main__":
    main()
