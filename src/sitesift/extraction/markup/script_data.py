"""The JSON that a page carries in its scripts. Nothing is run: what is not JSON is passed over."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sitesift.extraction.markup.script_literals import STRING, as_json, json_string
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Document
from sitesift.page.walls import wall_kind

# Real data nests less than half as deep. Nuxt's references can form cycles.
DEEPEST = 40

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_TARGET = (
    r"""(?:\b(?:window|self|globalThis)(?:\.|\[["'])|\b(?:var|let|const)\s+|^(?=__))"""
    r"""([\w$.]{1,80})(?:["']\])?\s*=\s*"""
)
_BEFORE_JSON = r"""(?:(?=\{\s*"|\[\s*\{\s*")|JSON\.parse\(\s*(?=["']))"""
_ASSIGNMENT = lazy(_TARGET + _BEFORE_JSON)
_ANY_ASSIGNMENT = lazy(r"=\s*+" + _BEFORE_JSON)  # many times quicker, as it starts with a sign
_LITERAL = re.compile(_TARGET + r"(?=\{|\[\s*\{)")
_FLIGHT = "self.__next_f.push("
_FLIGHT_LINE = re.compile(r"^[0-9a-f]+:(?=[\[{])", re.MULTILINE)
_PROPS = ("data-page", "data-props", "data-react-props")
_ABOUT_THE_SITE = ("WebSite", "WebPage", "Organization", "BreadcrumbList")
# Assignments that are not JSON cost a scan each. A script with this many is a program, not data.
_MOST_ASSIGNMENTS, _MOST_LITERALS = 100, 10
# Shared members make a value larger than its array. Shared at every level, they would double it each time.
_MOST_GROWTH = 50


def script_data(document: Document) -> dict[str, list[Any]]:
    """Values by the id of their script or the name of their variable."""
    found: dict[str, list[Any]] = {}
    flight = []
    for script in document.select("script:not([src])"):
        kind, text = (script.attr("type") or "").lower(), script.text.strip()
        if "json" in kind and "ld+json" not in kind:
            name, value = script.attr("id") or "json", _decode(text.removeprefix("<!--").lstrip())
            found.setdefault(name, []).append(
                _revived(value) if name == "__NUXT_DATA__" else _with_named_rows(value)
            )
        elif text.startswith(_FLIGHT):  # Next.js streams its data in pieces
            pushed = _decode(text, len(_FLIGHT))
            if isinstance(pushed, list) and len(pushed) == 2 and isinstance(pushed[1], str):
                flight.append(pushed[1])
        elif kind in ("", "module") or "javascript" in kind:
            for name, value in _assignments(text):
                found.setdefault(name, []).append(value)
    if stream := "".join(flight):
        found["__next_f"] = [
            _decode(line.partition(":")[2]) for line in stream.split("\n") if _FLIGHT_LINE.match(line)
        ]
    if not any(map(any, found.values())) and wall_kind(document) == "shell":
        for name, value in _last_resorts(document):
            if value:
                found.setdefault(name, []).append(value)
    return found


def _with_named_rows(value: Any) -> Any:
    """{"columns": ["id", "name"], "rows": [[1, "Ash"]]} has the record {"id": 1, "name": "Ash"}."""
    if not isinstance(value, dict):
        return value
    lists = [each for each in value.values() if isinstance(each, list) and each]
    for key, rows in value.items():
        if isinstance(rows, list) and rows and all(isinstance(row, list) for row in rows):
            heads = (
                [n.get("name") if isinstance(n, dict) else n for n in each]
                for each in lists
                if len(each) == len(rows[0])
            )
            if names := next((each for each in heads if all(isinstance(name, str) for name in each)), None):
                return value | {key: [dict(zip(names, row, strict=False)) for row in rows]}
    return value


def _last_resorts(document: Document) -> Iterator[tuple[str, Any]]:
    """JSON-LD, object literals and attributes. Beside visible content they hold metadata and settings."""
    for script in document.select("script:not([src])"):
        text = script.text.strip()
        if "ld+json" in (script.attr("type") or "").lower():
            yield from ((f"ld+json {thing.get('@type')}", thing) for thing in _things(_decode(text)))
        else:
            for match in islice(_LITERAL.finditer(text), _MOST_LITERALS):
                yield match[1], _decode(as_json(text[match.end() :]))
    for name in _PROPS:
        for element in document.select(f"[{name}]"):
            yield name, _decode((element.attr(name) or "").strip())


def _things(linked: Any) -> list[dict[str, Any]]:
    """What one JSON-LD script describes, but for the site and the way to the page."""
    graph = linked.get("@graph", linked) if isinstance(linked, dict) else linked
    things = graph if isinstance(graph, list) else [graph]
    return [
        thing for thing in things if isinstance(thing, dict) and thing.get("@type") not in _ABOUT_THE_SITE
    ]


def _decode(text: str, start: int = 0) -> Any:
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def _assignments(script: str) -> Iterator[tuple[str, Any]]:
    if not _ANY_ASSIGNMENT.search(script):
        return
    for _, match in zip(range(_MOST_ASSIGNMENTS), _ASSIGNMENT.finditer(script), strict=False):
        if literal := STRING.match(script, match.end()):
            inner = _decode(json_string(literal))
            yield match[1], _decode(inner.strip()) if inner else None
        else:
            yield match[1], _decode(script, match.end())


def _revived(flat: Any) -> Any:
    """Nuxt writes one flat array, in which objects and arrays hold the positions of their members."""
    if not isinstance(flat, list):
        return None
    done: dict[int, Any] = {}
    sizes: dict[int, int] = {}

    def value(place: Any, depth: int) -> Any:
        if not isinstance(place, int) or not 0 <= place < len(flat) or depth > DEEPEST:
            return None
        item = flat[place]
        if not isinstance(item, dict | list):
            return item
        if place not in done:
            done[place] = None  # what a cycle finds
            if isinstance(item, dict):
                done[place] = {key: value(member, depth + 1) for key, member in item.items()}
            elif len(item) > 1 and isinstance(item[0], str):  # a wrapper, such as ["Reactive", 1]
                done[place] = item[1] if item[0] == "Date" else value(item[1], depth + 1)
            else:
                done[place] = [value(member, depth + 1) for member in item]
            members = item.values() if isinstance(item, dict) else item
            sizes[place] = 1 + sum(sizes.get(member, 1) for member in members if isinstance(member, int))
            if sizes[place] > _MOST_GROWTH * len(flat):
                done[place], sizes[place] = None, 1
        return done[place]

    return value(0, 0)
