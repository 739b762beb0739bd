"""Debian's manuals as sites, with chapters to find. The topics are model-written."""

import json
import posixpath
import random
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from sitesift.models import Page
from sitesift.page.parse import parse

# Where each package puts its manual, under usr/share. Link scores are fitted on the first five only.
FITTED = {
    "python3.11-doc": "doc/python3.11/html",
    "postgresql-doc-15": "doc/postgresql-doc-15/html",
    "octave-doc": "doc/octave/octave.html",
    "python-django-doc": "doc/python-django-doc/html",
    "gimp-help-en": "gimp/2.0/help/en",
}
UNSEEN = {
    "debian-handbook": "doc/debian-handbook/html/en-US",
    "rust-doc": "doc/rust-doc/html/book",
    "apache2-doc": "doc/apache2-doc/manual/en",
}


@dataclass(frozen=True)
class Chapter:
    topic: str
    starts: list[str]  # paths: the front page, and a page of another chapter
    wanted: frozenset[str]

    @property
    def budget(self) -> int:
        return 2 * len(self.wanted) + 3


def manual_folder(share: Path, manual: str) -> Path:
    return share / (FITTED | UNSEEN)[manual]


def read_pages(folder: Path) -> dict[str, bytes]:
    return {
        f"/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in sorted(folder.rglob("*.html"))
    }


def read_chapters(manual: str, pages: dict[str, bytes]) -> list[Chapter]:
    """A chapter is the pages that match a pattern, or a page and those whose "up" links lead to it."""
    parents = {}
    for path, body in pages.items():
        document = parse(Page(path, body))
        if not document.select_one('meta[http-equiv="refresh" i]'):
            up = document.select_one('a[accesskey="u" i], link[rel="up"]')
            href = up.attr("href").partition("#")[0] if up else ""
            parents[path] = href and posixpath.normpath(posixpath.join(posixpath.dirname(path), href))

    def lies_in(path: str, chapter: str) -> bool:
        return fnmatch(path, f"/{chapter}") or (
            "*" not in chapter and parents.get(path, path) != path and lies_in(parents[path], chapter)
        )

    lines = Path(__file__).with_name("manual_topics.jsonl").read_text(encoding="utf-8").splitlines()
    topics = {
        each["topic"]: frozenset(path for path in parents if lies_in(path, each["chapter"]))
        for each in map(json.loads, lines)
        if each["manual"] == manual
    }
    inner = frozenset().union(*topics.values())
    return [
        Chapter(topic, ["/index.html", random.Random(topic).choice(sorted(inner - wanted))], wanted)
        for topic, wanted in topics.items()
    ]
