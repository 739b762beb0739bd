"""How much of a subject a topic crawl finds on a real WordPress, whose posts are Wikispeedia's articles.

The blog has its own search, sitemap and feed. Its categories are far broader than the subjects. The budgets
are those of crawl_manuals.py, and the crawls are real. real_software/site_wordpress.py says what to install.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from crawl_manuals import means, shares_found
from encyclopedia import read_articles
from manuals import Chapter
from simple_focus import SimpleFocus
from timing import print_table

import sitesift

sys.path.insert(0, str(Path(__file__).with_name("real_software")))
import site_wordpress
from hosting import Site, front
from made_up import moment

SUBJECTS, POSTS_OF_A_SUBJECT, OTHER_POSTS = 6, 12, 400


def blog(data: Path) -> tuple[list[dict], list[Chapter]]:
    """A subject's posts are known by the last part of their paths."""
    chance, chosen, chapters = random.Random(0), [], []
    others = [
        each for each in read_articles(data) if each["subjects"] and each["title"].replace(" ", "").isalpha()
    ]
    others = [each for each in others if each["title"].isascii()]
    for topic in list(map(json.loads, (data / "topics.jsonl").read_bytes().splitlines()))[1::2][:SUBJECTS]:
        inside = [
            each for each in others if any(name.startswith(topic["subject"]) for name in each["subjects"])
        ]
        others = [each for each in others if each not in inside]
        chosen += (own := chance.sample(inside, POSTS_OF_A_SUBJECT))
        slugs = frozenset(each["title"].lower().replace(" ", "-") for each in own)
        chapters.append(Chapter(topic["topic"], ["/"], slugs))
    chosen += chance.sample(others, OTHER_POSTS)
    chance.shuffle(chosen)
    posts = [
        {
            "title": each["title"],
            "date": f"{moment(number):%Y-%m-%d %H:%M:%S}",
            "author": "Editor",
            "category": each["subjects"][0].partition(".")[0].replace("_", " "),
            "tags": [],
            "text": each["text"].partition("\n")[2][:2000],
            "comments": [],
        }
        for number, each in enumerate(chosen)
    ]
    return posts, chapters


def crawl(origin: str, chapter: Chapter, way: str) -> None:
    """`way` is a strategy, `simple`, or the command of another release."""
    with tempfile.TemporaryDirectory() as scratch:
        options = {"topic": chapter.topic, "max_pages": chapter.budgets[-1]}
        if way == "simple":
            with patch("sitesift.crawler.crawler.choose_order", return_value=SimpleFocus(chapter.topic)):
                sitesift.crawl(origin, scratch, **options)
        elif way in ("hybrid", "breadth-first"):
            sitesift.crawl(origin, scratch, strategy=way, **options)
        else:
            flags = ["-o", scratch, "--topic", chapter.topic, "--max-pages", str(chapter.budgets[-1])]
            subprocess.run([*shlex.split(way), "crawl", origin, *flags], capture_output=True, check=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the Wikispeedia folder")
    parser.add_argument("--ways", nargs="+", default=["hybrid", "breadth-first", "simple"])
    arguments = parser.parse_args()
    posts, chapters = blog(arguments.data)
    with tempfile.TemporaryDirectory() as scratch, site_wordpress.serve(Path(scratch), posts) as served:
        answer = cache(lambda target, host: served.backend("GET", target, {"Host": host}, b""))
        site = Site(lambda _, target, headers, __: answer(target, headers.get("Host") or headers["host"]), {})
        with front(site) as origin:
            rows = []
            for way in arguments.ways:
                shares = []
                for chapter in chapters:
                    site.requests.clear()
                    crawl(origin, chapter, way)
                    asked = [each.rstrip("/").rpartition("/")[2] for each in site.requests]
                    shares.append(shares_found([each for each in asked if each != "robots.txt"], chapter))
                rows.append([way, means(shares)])
    print_table(["Crawl", "Share of a subject"], rows)


if __name__ == "__main__":
    main()
