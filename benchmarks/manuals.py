"""Debian's manuals as sites, with chapters to find. The topics are model-written."""

import json
import posixpath
import random
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

# Where each package puts its manual, under usr/share.
MANUALS = {
    "python3.11-doc": "doc/python3.11/html",
    "postgresql-doc-15": "doc/postgresql-doc-15/html",
    "octave-doc": "doc/octave/octave.html",
    "python-django-doc": "doc/python-django-doc/html",
    "gimp-help-en": "gimp/2.0/help/en",
    "debian-handbook": "doc/debian-handbook/html/en-US",
    "rust-doc": "doc/rust-doc/html/book",
    "apache2-doc": "doc/apache2-doc/manual/en",
    "python-sqlalchemy-doc": "doc/python-sqlalchemy-doc/html",
    "linux-doc-6.1": "doc/linux-doc-6.1/html",
    "python-scipy-doc": "doc/python-scipy-doc/html",
    "python-pandas-doc": "doc/python-pandas-doc/html",
    "cppreference-doc-en-html": "cppreference/doc/html/en",
    "libboost1.74-doc": "doc/libboost1.74-doc/doc/html",
}
# A crawl may make twice as many requests as its chapter has pages, and so many more.
SPARE_REQUESTS = (3, 60)

_REDIRECT = re.compile(rb'http-equiv="refresh"', re.IGNORECASE)
_UP_LINK = re.compile(rb'<(?:a|link)\b[^>]*(?:accesskey="[uU]"|rel="up")[^>]*>')
_HREF = re.compile(rb'href="([^"#]*)')


@dataclass(frozen=True)
class Chapter:
    topic: str
    starts: list[str]  # paths: the front page, and a page of another chapter
    wanted: frozenset[str]

    @property
    def budgets(self) -> list[int]:
        return [2 * len(self.wanted) + spare for spare in SPARE_REQUESTS]


def read_chapters(share: Path, manual: str) -> list[Chapter]:
    """A chapter is the pages that match a pattern, or a page and those whose "up" links lead to it."""
    parents = _parents(share / MANUALS[manual])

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


def _parents(folder: Path) -> dict[str, str]:
    """Where the "up" link of each page leads. Pages that only redirect are left out."""
    parents = {}
    for file in sorted(folder.rglob("*.html")):
        path, body = f"/{file.relative_to(folder).as_posix()}", file.read_bytes()
        if not _REDIRECT.search(body, 0, 3000):
            up = _UP_LINK.search(body)
            href = up and _HREF.search(up[0])
            target = href[1].decode() if href else ""
            parents[path] = target and posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return parents
