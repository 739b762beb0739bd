"""Indexing and query times on made-up sites, whose pages are random paragraphs of a manual.

python benchmarks/search_scale.py MANUAL_FOLDER [--pages 10000 100000] [--keep FOLDER]
"""

import argparse
import html
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sitesift.api.add import add
from sitesift.api.search import search
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.words import words

QUERIES = 100
MENU = "".join(f'<a href="{number}.html">Department {number}</a> ' for number in range(8))


def paragraphs_of(manual):
    documents = (parse(Page(path.name, path.read_bytes())) for path in sorted(manual.glob("*.html")))
    texts = (" ".join(paragraph.text.split()) for document in documents for paragraph in document.select("p"))
    return [text for text in texts if len(words(text)) >= 20]


def excerpt(chance, paragraphs, length):
    found = words(chance.choice(paragraphs))
    start = chance.randrange(len(found) - length)
    return found[start : start + length]


def write_site(folder, count, paragraphs):
    """Pages of about 600 words, with a long tail, a menu and five links each."""
    chance = random.Random(0)
    folder.mkdir()
    for number in range(count):
        title = " ".join(excerpt(chance, paragraphs, 4))
        chosen = chance.choices(paragraphs, k=1 + int(chance.lognormvariate(2, 0.8)))
        body = "".join(f"<p>{html.escape(text)}" for text in chosen)
        for _ in range(5):
            body += (
                f'<p><a href="{chance.randrange(count)}.html">{" ".join(excerpt(chance, paragraphs, 3))}</a>'
            )
        page = (
            f'<meta charset="utf-8"><title>{title}</title><div class="top">{MENU}</div><h1>{title}</h1>{body}'
        )
        (folder / f"{number}.html").write_text(page, encoding="utf-8")


def run_command(collection, query):
    """The seconds that it takes, and its peak memory in MB."""
    command = [sys.executable, "-m", "sitesift", "search", collection, query]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def median_milliseconds(collection, queries):
    times = []
    for query in queries:
        start = time.perf_counter()
        search(collection, query)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def measure(collection, paragraphs):
    chance = random.Random(1)
    short = [" ".join(excerpt(chance, paragraphs, chance.randint(1, 4))) for _ in range(QUERIES)]
    long = [" ".join(excerpt(chance, paragraphs, 12)) for _ in range(QUERIES)]
    boolean = ['("{} {}" OR {}) AND {} -{}'.format(*excerpt(chance, paragraphs, 5)) for _ in range(QUERIES)]
    (collection / "index" / "manifest").unlink(missing_ok=True)
    indexing, memory = run_command(collection, "first")
    size = sum(path.stat().st_size for path in (collection / "index").rglob("*")) / 1e6
    median_milliseconds(collection, short[:10])
    warm = [f"{median_milliseconds(collection, queries):.0f} ms" for queries in (short, long, boolean)]
    whole = statistics.median(run_command(collection, query)[0] for query in short[:9])
    return [f"{indexing:.0f} s", f"{memory:.0f} MB", f"{size:.0f} MB", *warm, f"{whole:.2f} s"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path)
    parser.add_argument("--pages", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="keep the collections here, and use them again")
    args = parser.parse_args()
    paragraphs = paragraphs_of(args.manual)
    print("| Pages | Indexing | Peak memory | Index | 1-4 words | 12 words | Boolean | Whole command |")
    print("|---" * 8 + "|")
    for count in args.pages:
        with tempfile.TemporaryDirectory() as scratch:
            collection = (args.keep or Path(scratch)) / str(count)
            if not collection.exists():
                write_site(Path(scratch) / "pages", count, paragraphs)
                add(Path(scratch) / "pages", collection)
            print(f"| {count:,} | {' | '.join(measure(collection, paragraphs))} |", flush=True)


if __name__ == "__main__":
    main()
