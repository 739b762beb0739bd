"""Whether a cell that is clicked in `sitesift serve` can be seen in its stored page, in Chromium.

    python benchmarks/stored_pages.py SITES [--cells N] [--only REGEX] [--keep FOLDER] [--shots FOLDER]

SITES has a folder for each site, with its saved pages in `pages/`. Each is harvested, and cells of its main
table are drawn at random. The browser is given only the served views, and every other request is refused.

visible     the marked text is the cell's value, lies in the frame's view, and changes the pixels there
uncovered   the value is topmost at five points of its first line, and no other text overlaps it
right row   the panel lists the table's row, and the mark is nearer to that row's own text than to another's
"""

import argparse
import random
import re
import secrets
import socket
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

import uvicorn
from playwright.sync_api import Page, sync_playwright
from starlette.applications import Starlette
from timing import print_table

from sitesift.api.harvest import harvest
from sitesift.errors import SitesiftError
from sitesift.net.chromium import QUIET_FLAGS, find_chromium
from sitesift.tables.table import Table, as_text
from sitesift.web.server import make_app
from sitesift.web.workspace import Workspace

TOKEN = secrets.token_hex()
NO_HOSTS = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")
CHECKS = ("visible", "uncovered", "right row")
LOOK = (Path(__file__).parent / "stored_pages.js").read_text(encoding="utf-8")
INK = """() => {
    const page = document.querySelector("iframe").contentDocument;
    for (const each of page.querySelectorAll("[data-sift=chosen], [data-sift=chosen] *"))
        each.style.setProperty("-webkit-text-fill-color", "transparent", "important");
}"""


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def telling_texts(table: Table, rows: list[dict], row: dict) -> Iterator[list[str]]:
    """For each text column that tells this page's rows apart: this row's value, then the others'."""
    beside = [each for each in rows if each["_page"] == row["_page"] and each is not row]
    for column in table.shown:
        own = letters(as_text(row[column.id]))
        others = {letters(as_text(each[column.id])) for each in beside}
        distinct = len(others) > 0.9 * len(beside) and not any(each in own or own in each for each in others)
        if column.type.kind == "text" and not column.id.startswith("_") and len(own) > 8 and distinct:
            yield [own, *others]


def check_cell(page: Page, origin: str, table: Table, rows: list[dict], number: int, column: str) -> dict:
    """Which of CHECKS hold, and how the value was shown."""
    row = rows[number]
    query = urlencode({"column": column, "row": number, "key": row["_key"]})
    page.goto(f"{origin}/cell/{quote(table.name, safe='')}?{query}")
    page.locator("iframe:not([aria-busy])").wait_for()
    seen = page.evaluate(LOOK, list(telling_texts(table, rows, row)))
    if seen is None:
        return dict.fromkeys(CHECKS, False) | {"way": "not marked"}
    before = seen["box"] and page.screenshot(clip=seen["box"])
    page.evaluate(INK)
    painted = bool(before) and before != page.screenshot(clip=seen["box"])
    values = row[column] if isinstance(row[column], list) else [row[column]]
    drawn = iter(letters(seen["text"]))  # in order, though the page may put a button between them
    says_it = all(letter in drawn for letter in letters("".join(values))[:80])
    in_row = {letters(as_text(cell)[:200]) for cell in row.values()}
    listed = bool(seen["panel"]) and all(letters(value) in in_row for value in seen["panel"])
    way = "plain" if "forced" in page.url else "printed" if seen["printed"] else "styled"
    checks = (painted and says_it, seen["uncovered"], listed and seen["nearest"])
    return dict(zip(CHECKS, checks, strict=True)) | {"way": way}


def check_site(page: Page, origin: str, table: Table, cells: int, seed: str) -> Iterator[tuple[str, dict]]:
    rows = list(table.raw_rows())
    columns = [column for column in table.shown if not column.id.startswith("_") and column.filled]
    chance = random.Random(seed)
    for column in chance.sample(columns, min(cells, len(columns))):
        number = chance.choice([place for place, row in enumerate(rows) if row[column.id]])
        yield f"{column.name} {number}", check_cell(page, origin, table, rows, number, column.id)


@contextmanager
def browsing(app: Starlette) -> Iterator[tuple[Page, str]]:
    """A browser's page that can reach only the app, and the app's origin."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener, sync_playwright() as playwright:
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET_FLAGS, *NO_HOSTS])
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(300_000)
        page.route(lambda url: not url.startswith(f"{origin}/"), lambda route: route.abort())
        page.goto(f"{origin}/?token={TOKEN}")
        yield page, origin
        server.should_exit = True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", type=Path)
    parser.add_argument("--cells", type=int, default=3, help="for each site, each of another column")
    parser.add_argument("--only", default="", help="a regular expression for the sites' names")
    parser.add_argument("--keep", type=Path, help="keep the collections here, and use those that are there")
    parser.add_argument("--shots", type=Path, help="save a screenshot of each failure here")
    args = parser.parse_args()
    sites = [each.parent for each in sorted(args.sites.glob("*/pages"))]
    scratch = tempfile.TemporaryDirectory()
    app = make_app(Workspace(Path(scratch.name)), TOKEN)
    counts, ways = Counter[str](), Counter[str]()
    with scratch, browsing(app) as (page, origin):
        for site in (site for site in sites if re.search(args.only, site.name)):
            folder = (args.keep or Path(scratch.name)) / site.name
            if not folder.exists():
                with suppress(SitesiftError):
                    harvest(site / "pages", folder)
            app.state.workspace = Workspace(folder)
            if not (table := next(filter(len, app.state.workspace.tables().values()), None)):
                counts["sites with no table"] += 1
                continue
            counts["sites"] += 1
            for cell, result in check_site(page, origin, table, args.cells, site.name):
                failed = [check for check in CHECKS if not result[check]]
                counts.update(["cells", *(set(CHECKS) - set(failed)), *([] if failed else ["all three"])])
                ways[result["way"]] += 1
                if failed:
                    print(f"{site.name}, {cell} ({result['way']}): not {', '.join(failed)}", flush=True)
                if failed and args.shots:
                    page.reload()
                    page.screenshot(path=args.shots / f"{site.name} {quote(cell, safe=' ')}.png")
    names = ["sites", "sites with no table", "cells", *CHECKS, "all three"]
    print_table([*names, *ways], [[*(counts[name] for name in names), *ways.values()]])


if __name__ == "__main__":
    main()
