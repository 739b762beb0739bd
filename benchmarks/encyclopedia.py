"""The Wikispeedia graph as a site: 4,600 articles, their links, and the subjects that label them."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from serve import NOT_FOUND, Site, response


@dataclass(frozen=True)
class Subject:
    topic: str
    starts: list[str]  # paths
    wanted: frozenset[str]


def path_of(name: str) -> str:
    initial = name[0].lower()
    return f"/wp/{initial if 'a' <= initial <= 'z' else 0}/{name.replace('/', '_')}.htm"


def read_articles(data: Path) -> list[dict]:
    with gzip.open(data / "pages.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def read_subjects(data: Path, topics: Path | None = None) -> list[Subject]:
    labels = {path_of(article["name"]): article["subjects"] for article in read_articles(data)}
    subjects = []
    for topic in map(json.loads, (topics or data / "topics.jsonl").read_text(encoding="utf-8").splitlines()):
        prefix = f"{topic['subject']}."
        wanted = (path for path, names in labels.items() if any(f"{n}.".startswith(prefix) for n in names))
        subjects.append(Subject(topic["topic"], list(map(path_of, topic["starts"])), frozenset(wanted)))
    return subjects


def render(title: str, paragraphs: list[str], links: dict[str, str]) -> bytes:
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    items = "".join(f'<li><a href="{quote(path)}">{escape(label)}</a>' for path, label in links.items())
    name = escape(title)
    return f"<!doctype html><title>{name}</title><h1>{name}</h1>{text}<ul>{items}</ul>".encode()


def render_articles(data: Path) -> dict[str, bytes]:
    return {
        path_of(article["name"]): render(
            article["title"],
            article["text"].splitlines()[1:],
            {path_of(name): name.replace("_", " ") for name in article["links"]},
        )
        for article in read_articles(data)
    }


def encyclopedia(data: Path, listings: bool) -> Site:
    """With `listings`, each folder answers with an index, to which no article links."""
    pages = render_articles(data)
    folders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in pages if listings else ():
        while path != "/":
            folder = path[: path.rstrip("/").rindex("/") + 1]
            folders[folder][path] = path.removeprefix(folder)
            path = folder
    pages |= {folder: render(f"Index of {folder}", [], entries) for folder, entries in folders.items()}
    return lambda _, target: response(body) if (body := pages.get(unquote(target))) else NOT_FOUND
