"""`pages --format markdown` beside trafilatura, which must be installed.

python benchmarks/markdown_quality.py FOLDER SELECTOR [FOLDER SELECTOR ...]

The selector picks each page's true content. Both outputs are rendered back to HTML and compared with it.
"""

import argparse
import tempfile
import time
from collections import Counter

import trafilatura
from markdown_it import MarkdownIt

from sitesift.api.add import add
from sitesift.models import Page
from sitesift.page.markdown import to_markdown
from sitesift.page.parse import parse
from sitesift.page.text import visible_text
from sitesift.page.words import words
from sitesift.searching.shared_text import SharedTexts
from sitesift.store.store import Store

RENDERER = MarkdownIt("commonmark").enable("table")
RENDERER.validateLink = lambda url: True  # it would print `file:` links as text
PEER_OPTIONS = {
    "output_format": "markdown",
    "include_tables": True,
    "include_links": True,
    "favor_recall": True,
}


def inventory(parts):
    """The words, the code blocks line for line, and the words of each table cell."""
    blocks = (block.text.strip().splitlines() for part in parts for block in part.select("pre"))
    cells = (words(visible_text(cell)) for part in parts for cell in part.select("td, th"))
    return {
        "words": Counter(word for part in parts for word in words(visible_text(part))),
        "code": Counter(tuple(line.rstrip() for line in block) for block in blocks),
        "cells": Counter("".join(cell) for cell in cells if cell),
    }


def row(convert, pages, selector):
    true, given, right = Counter(), Counter(), Counter()
    seconds = 0
    for page in pages:
        start = time.process_time()
        markdown = convert(page) or ""
        seconds += time.process_time() - start
        wanted = inventory(parse(page).select(selector))
        got = inventory(
            [parse(Page(page.url, RENDERER.render(markdown).encode(), "text/html; charset=utf-8"))]
        )
        for kind in wanted:
            true[kind] += wanted[kind].total()
            given[kind] += got[kind].total()
            right[kind] += (wanted[kind] & got[kind]).total()
    shares = [right["words"] / given["words"], *(right[kind] / (true[kind] or 1) for kind in true)]
    return " | ".join(f"{share:.1%}" for share in shares) + f" | {seconds:.1f} s"


def compare(folder, selector):
    with tempfile.TemporaryDirectory() as scratch:
        add(folder, scratch)
        with Store.open(scratch) as store:
            pages = [store.load(page) for page in store.pages() if "html" in page.content_type]
            sites = SharedTexts(store)
            tools = {
                "sitesift": lambda page: to_markdown(page, sites.of(page.url)).markdown,
                "trafilatura": lambda page: trafilatura.extract(page.body, url=page.url, **PEER_OPTIONS),
            }
            for tool, convert in tools.items():
                print(f"| {folder} ({len(pages):,}) | {tool} | {row(convert, pages, selector)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", nargs="+", metavar="FOLDER SELECTOR")
    manuals = parser.parse_args().manuals
    print("| Manual | Tool | Word precision | Word recall | Code blocks intact | Table cells intact | CPU |")
    print("|---" * 7 + "|")
    for folder, selector in zip(manuals[::2], manuals[1::2], strict=True):
        compare(folder, selector)


if __name__ == "__main__":
    main()
