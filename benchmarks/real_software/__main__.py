"""Harvest real site software on loopback, at default settings, and check the tables against its database.

    apt-get install wordpress wordpress-theme-twentytwentyone mediawiki cgit php-cli php-mysql php-sqlite3 \\
        mariadb-server fossil
    pipx install trac --preinstall 'setuptools<80'  # apart, since Trac trips on Datasette's python-multipart
    pipx install datasette
    pipx install roundup
    pipx install django --preinstall django-spirit --preinstall django-machina \\
        --preinstall 'django-oscar[sorl-thumbnail]==4.*'
    pipx install 'flaskbb>=2.2' --python python3.14
    micromamba install -c conda-forge gitea
    python benchmarks/real_software                 # every case
    python benchmarks/real_software trac-form cgit  # some
    python benchmarks/real_software --serve trac    # only serve it, until Ctrl-C
"""

import argparse
import json
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from hosting import Case, Site, front
from scoring import Score, score_tables

CASES = {
    "wordpress": ["wordpress", "wordpress-api", "wordpress-admin", "wordpress-editor"],
    "trac": ["trac", "trac-form", "trac-admin"],
    "datasette": ["datasette", "datasette-api"],
    "mediawiki": ["mediawiki"],
    "cgit": ["cgit"],
    "oscar": ["oscar", "oscar-customer", "oscar-staff", "oscar-addresses"],
    "spirit": ["spirit", "spirit-admin"],
    "roundup": ["roundup", "roundup-admin"],
    "gitea": ["gitea", "gitea-admin"],
    "machina": ["machina", "machina-admin"],
    "flaskbb": ["flaskbb", "flaskbb-member", "flaskbb-admin"],
    "fossil": ["fossil-tickets", "fossil-tickets-admin", "fossil-forum", "fossil-forum-admin"],
}
HEADER = (
    *("Case", "Items", "Tables", "First table", "Titles in", "Rows", "Items missing", "Wrong cells"),
    *("Blank cells", "Repeated rows, all tables", "Requests", "With --include", "Records changed", "Exit"),
    *("Refresh: requests", "Refresh: changes", "Refresh: exit"),
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    every = [name for names in CASES.values() for name in names]
    parser.add_argument("cases", nargs="*", default=every, metavar="CASE", help=", ".join(every))
    parser.add_argument("--serve", choices=CASES, help="print the site's addresses, and wait")
    parser.add_argument("--port", type=int, default=0, help="by default, a free one")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep each collection, summary and request log"
    )
    parser.add_argument(
        "--quick", action="store_true", help="leave out the refresh, and the crawl with --include"
    )
    parser.add_argument("--most", type=int, default=2000, help="interrupt a run after this many requests")
    parser.add_argument("--sitesift", type=shlex.split, default=[sys.executable, "-m", "sitesift"])
    options = parser.parse_args()
    if unknown := set(options.cases) - set(every):
        parser.error(f"no such case: {', '.join(unknown)}")
    return options


def run_sitesift(site: Site, options: argparse.Namespace, output: Path, *words: str) -> tuple[str, int]:
    """The number of requests, and the exit status."""
    site.requests.clear()
    if "--refresh" not in words:
        shutil.rmtree(output, ignore_errors=True)
    logs = output.with_name(output.name + "-refresh" * ("--refresh" in words))
    stopped = False
    with logs.with_suffix(".txt").open("w") as summary, output.with_suffix(".json").open("w") as result:
        command = [*options.sitesift, *words, "-o", output, "--json"]
        process = subprocess.Popen(command, stdout=result, stderr=summary)
        try:
            while process.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                if len(site.requests) > options.most and not stopped:
                    process.send_signal(signal.SIGINT)
                    stopped = True
        finally:
            process.kill()
    logs.with_suffix(".requests").write_text("\n".join(site.requests))
    return f"over {options.most:,}" if stopped else f"{len(site.requests):,}", process.returncode


def summary_of(output: Path) -> dict:
    """What the last run printed."""
    return json.loads(output.with_suffix(".json").read_text() or "{}")


def measure(name: str, case: Case, site: Site, origin: str, options: argparse.Namespace) -> tuple:
    items, before, output = case.items(), case.state(), options.keep / name
    start = (origin + case.start, *case.flags)
    requests, status = run_sitesift(site, options, output, "harvest", *start)
    changed = before ^ case.state()
    tables = [each["name"] for each in summary_of(output).get("tables", [])]
    scores = score_tables(output / "tables", items)
    best = next((score for score in scores if [score.table] == tables[:1]), Score(*tables[:1]))
    again, changes, status_again = "", "", ""
    if tables and not options.quick:
        again, status_again = run_sitesift(site, options, output, "harvest", *start, "--refresh")
        counts = summary_of(output).get("changes") or {}
        changes = sum(counts.get(kind, 0) for kind in ("added", "removed", "changed"))
    by_hand = ""
    if case.include and not options.quick:
        narrowed = options.keep / f"{name}-include"
        by_hand, _ = run_sitesift(site, options, narrowed, "crawl", *start, "--include", case.include)
    details = [f"{s.table}: {s.rows} rows for {s.found} items, {s.repeats} repeated" for s in scores]
    details += [*best.wrong[:5], *(f"{field}: {count} blank" for field, count in best.blank.items())]
    details += [f"changed: {record}" for record in sorted(changed)[:10]]
    print(name, *details, sep="\n  ", file=sys.stderr, flush=True)
    return (
        *(name, len(items), len(tables), best.table, best.title, best.rows, len(items) - best.found),
        *(len(best.wrong), best.blank.total(), sum(score.repeats for score in scores), requests, by_hand),
        *(len({record[:2] for record in changed}) if before else "", status, again, changes, status_again),
    )


def main() -> None:
    options = arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    for row in () if options.serve else (HEADER, ["---"] * len(HEADER)):
        print_row(row)
    for software, names in CASES.items():
        names = [name for name in names if name in options.cases]
        if not names or options.serve not in (None, software):
            continue
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            site = stack.enter_context(import_module(f"site_{software}").serve(folder))
            origin = stack.enter_context(front(site, options.port))
            if options.serve:
                for name, case in site.cases.items():
                    print(f"{name}: {shlex.join([origin + case.start, *case.flags])}", flush=True)
                with suppress(KeyboardInterrupt):
                    signal.pause()
                return
            own = argparse.Namespace(**vars(options) | {"keep": options.keep or folder})
            own.keep.mkdir(parents=True, exist_ok=True)
            for name in names:
                print_row(measure(name, site.cases[name], site, origin, own))


def print_row(row: Sequence) -> None:
    print("| " + " | ".join(map(str, row)) + " |", flush=True)


if __name__ == "__main__":
    main()
