"""How many requests `--like` needs for 95% of one template's pages, on generated shops and real manuals."""

import argparse
import math
import random
import re
import tempfile
from functools import partial
from pathlib import Path

from request_log import logged, requests_of
from serve import NOT_FOUND, Site, folder_site, response, serving
from timing import print_table

COUNTS = {"product": 1000, "review": 1000, "post": 2000, "tag": 300, "member": 394, "blog": 200}
COUNTS |= {"category": 100, "department": 5, "home": 1}
WORDS = ["brass", "oak", "linen", "desk", "floor", "wall", "reading", "small", "tall", "warm", "plain", "old"]
PER_PAGE = 10
PAGES_PER_CATEGORY = 5


def address(style: str, kind: str, number: int) -> str:
    if kind == "home":
        return "/"
    chance = random.Random(f"{kind}{number}")
    slug = f"{'-'.join(chance.sample(WORDS, 3))}-{chance.getrandbits(40)}"
    if style == "flat names":
        return f"/{slug}.html"
    if style == "opaque numbers":
        return f"/view?id={chance.getrandbits(40)}"
    if kind == "category":
        return f"/category/{number // PAGES_PER_CATEGORY}/?page={number % PAGES_PER_CATEGORY + 1}"
    return f"/{kind}/{slug}"


def shop_page(style: str, kind: str, number: int) -> str:
    chance = random.Random(f"page {kind}{number}")

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    def link(to: str, which: int, label: str = "") -> str:
        return f'<a href="{address(style, to, which % COUNTS[to])}">{label or words(3)}</a>'

    def items(name: str, to: str, numbers: range | list[int]) -> str:
        entries = "".join(f"<li>{link(to, each)} <span>{words(4)}</span>" for each in numbers)
        return f"<ul class={name}>{entries}</ul>"

    def some(name: str, to: str, count: int) -> str:
        return items(name, to, chance.sample(range(COUNTS[to]), count))

    listed = range(number * PER_PAGE, (number + 1) * PER_PAGE)
    pager = f"<div class=pager>{link(kind, number + 1, 'Next')}</div>"
    main = {
        "product": lambda: (
            f"<div class=product><p class=price>${number}.50<p class=about>{words(80)}</p><table class=specs>"
            f"<tr><th>Finish<td>{words(2)}<tr><th>Size<td>{words(2)}</table>{link('review', number)}</div>"
            + some("tags", "tag", 2)
        ),
        "review": lambda: (
            f"<section class=review><blockquote class=said>{words(90)}</blockquote>"
            f"<cite>{link('member', number)}</cite>{link('product', number)}</section>"
        ),
        "post": lambda: f"<article class=post><p>{words(150)}</article>{some('tags', 'tag', 2)}",
        "tag": lambda: some("posts", "post", 8) + some("picks", "product", 1),
        "member": lambda: f"<dl class=profile><dt>About<dd>{words(40)}</dl>{some('posts', 'post', 2)}",
        "blog": lambda: items("posts", "post", listed) + pager,
        "category": lambda: (
            items("grid", "product", listed) + pager * bool((number + 1) % PAGES_PER_CATEGORY)
        ),
        "department": lambda: items("aisles", "category", range(number * 20, number * 20 + 20, 5)),
        "home": lambda: some("posts", "post", 10) + items("departments", "department", range(5)),
    }[kind]()
    menu = f"<nav>{link('home', 0, 'Home')} {link('blog', 0, 'Blog')}</nav>"
    return (
        f"<title>{words(3)}</title>{menu}<main><h1>{words(4)}</h1>{main}</main><footer>The Lamp Shop</footer>"
    )


def shop(style: str) -> Site:
    """Each product is in one category, under a department. No product links to another."""
    pages = {
        address(style, kind, number): response(shop_page(style, kind, number).encode())
        for kind, count in COUNTS.items()
        for number in range(count)
    }
    return lambda _, target: pages.get(target, NOT_FOUND)


def measure(name: str, make_site: partial, size: int, wanted: list[str], example: str) -> list[object]:
    row: list[object] = [name, size, len(wanted)]
    with serving(partial(logged, make_site)) as (origin,), tempfile.TemporaryDirectory() as scratch:
        url = origin + example
        like = requests_of(origin, Path(scratch, "like"), "--like", url)
        plain = requests_of(origin, Path(scratch, "plain"), url, "--strategy", "breadth-first")
    for requests in (like, plain):
        hits = [place for place, path in enumerate(requests, 1) if path in set(wanted)]
        needed = math.ceil(0.95 * len(wanted))
        row.append(hits[needed - 1] if len(hits) >= needed else "never")
    return [*row, len(set(like) & set(wanted)), len(like)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--manual",
        nargs=3,
        action="append",
        default=[],
        metavar=("FOLDER", "EXAMPLE", "PATTERN"),
        help="also a folder of HTML, a page in it, and a regular expression that the wanted pages contain",
    )
    manuals = parser.parse_args().manual
    rows = []
    for style in ("folders", "flat names", "opaque numbers"):
        products = [address(style, "product", number) for number in range(COUNTS["product"])]
        rows.append(
            measure(f"Shop, {style}", partial(shop, style), sum(COUNTS.values()), products, products[517])
        )
    for folder, example, pattern in manuals:
        pages = {f"/{path.relative_to(folder).as_posix()}": path for path in Path(folder).rglob("*.html")}
        wanted = [page for page, path in pages.items() if re.search(pattern.encode(), path.read_bytes())]
        rows.append(measure(example, partial(folder_site, Path(folder)), len(pages), wanted, f"/{example}"))
    header = ["Site", "Pages", "Wanted", "Requests for 95%", "Breadth-first", "Found", "Requests in all"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
