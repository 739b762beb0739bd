"""Whether a cell that is clicked in `sitesift serve` can be seen in its stored page, in Chromium.

    python benchmarks/stored_pages.py SITES [--cells N] [--only PREFIX] [--keep FOLDER] [--shots FOLDER]

SITES has a folder for each site, with its saved pages in `pages/`. Each is harvested, and cells of its main
table are drawn at random. The browser is given only the served views, and every other request is refused.

visible     the marked text is the cell's value, lies in the frame's view, and changes the pixels there
uncovered   the value is topmost at five points of its first line, and no other text overlaps it
right row   the panel lists the table's row, and the mark is nearer to that row's own text than to another's
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import Page, sync_playwright
from timing import SITESIFT, print_table
from web_server import served

from sitesift.api.collection import Collection
from sitesift.net.chromium import QUIET_FLAGS, find_chromium
from sitesift.tables.table import Table, as_text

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


def check_site(page: Page, folder: Path, cells: int) -> Iterator[tuple[str, dict]]:
    table = next(iter(Collection(folder).tables.values()))
    rows = list(table.raw_rows())
    columns = [column for column in table.shown if not column.id.startswith("_") and column.filled]
    chance = random.Random(folder.name)
    with served(folder) as address:
        origin = address.partition("/?")[0]
        page.context.route(lambda url: not url.startswith(f"{origin}/"), lambda route: route.abort())
        page.context.request.get(address)
        for column in chance.sample(columns, min(cells, len(columns))):
            number = chance.choice([place for place, row in enumerate(rows) if row[column.id]])
            yield f"{column.name} {number}", check_cell(page, origin, table, rows, number, column.id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", type=Path)
    parser.add_argument("--cells", type=int, default=3, help="for each site, each of another column")
    parser.add_argument("--only", default="", help="a regular expression for the sites' names")
    parser.add_argument("--every", type=int, default=1, help="take only each Nth site")
    parser.add_argument("--keep", type=Path, help="keep the collections here, and use those that are there")
    parser.add_argument("--shots", type=Path, help="save a screenshot of each failure here")
    args = parser.parse_args()
    sites = [
        each.parent for each in sorted(args.sites.glob("*/pages")) if re.search(args.only, each.parent.name)
    ]
    counts, ways = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        flags = [
            *QUIET_FLAGS,
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
        ]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        for site in sites[:: args.every]:
            folder = (args.keep or Path(scratch)) / site.name
            if not folder.exists():
                subprocess.run([*SITESIFT, "harvest", site / "pages", "-o", folder], capture_output=True)
            if not (folder.exists() and any(map(len, Collection(folder).tables.values()))):
                counts["sites with no table"] += 1
                continue
            counts["sites"] += 1
            with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
                page = context.new_page()
                for cell, result in check_site(page, folder, args.cells):
                    failed = [check for check in CHECKS if not result[check]]
                    counts.update(["cells", *(set(CHECKS) - set(failed)), *([] if failed else ["all three"])])
                    ways[result["way"]] += 1
                    if failed:
                        print(f"{site.name}, {cell} ({result['way']}): not {', '.join(failed)}", flush=True)
                        if args.shots:
                            page.reload()
                            page.screenshot(path=args.shots / f"{site.name} {quote(cell, safe=' ')}.png")
    names = ["sites", "sites with no table", "cells", *CHECKS, "all three"]
    print_table([*names, *ways], [[*(counts[name] for name in names), *ways.values()]])


if __name__ == "__main__":
    main()
