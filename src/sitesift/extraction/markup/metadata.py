"""What a page says about its own subject in JSON-LD, microdata and OpenGraph."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import unescape
from typing import Any

from sitesift.extraction.markup.script_literals import as_json
from sitesift.extraction.markup.text import text_of_markup
from sitesift.extraction.markup.values import absolute, without_vocabulary
from sitesift.page.parse import Document

LD, META = "ld:", "meta:"  # how the field ids start
# Entities that describe the site or its navigation, not the page's subject.
_FURNITURE = frozenset(
    "BreadcrumbList WebSite WebPage SiteNavigationElement ItemList ImageObject SearchAction "
    "CollectionPage".split()
)
# Properties that describe other things than the subject, or only the markup.
_ABOUT_OTHERS = frozenset(
    "isRelatedTo isSimilarTo isAccessoryOrSparePartFor isConsumableFor itemListElement review "
    "reviews comment hasVariant potentialAction breadcrumb mainEntityOfPage isPartOf logo sameAs".split()
)
_META_NAMES = (
    "og:",
    "product:",
    "article:",
    "book:",
    "citation_",
    "dc.",
    "description",
    "author",
    "keywords",
)
_URL_KEYS = ("url", "image", "thumbnailUrl", "og:url", "og:image")
_OWN_VALUE = ("@value", "itemListElement", "text")
_SUBJECT = re.compile(r"ld:(Recipe|Product|\w*Article|\w+Posting|Event|Movie|Book)\.")
_DEEPEST = 3
_MOST_ITEMS = 100
_MICRODATA = "@microdata"  # JSON-LD of the same type comes before it
# As people write it, JSON-LD has raw line breaks in strings, last commas, and comments or CDATA around it.
_DECODER = json.JSONDecoder(strict=False)
_START = re.compile(r'\{\s*"|\[\s*\{')


def read_metadata(document: Document, base_url: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for key, value in (*_linked_data(document), *_meta_tags(document)):
        if text := " ".join(value.split()):
            is_url = key.removeprefix(META).removeprefix(LD).rpartition(".")[2] in _URL_KEYS
            if text := absolute(base_url, text) if is_url else text:
                found.setdefault(key, []).append(text)
    return found


def subject_type(metadata: Iterable[str]) -> str:
    """The schema.org type of the one thing that a page is about, if its keys give one."""
    return min(
        (found[1] for key in metadata if (found := _SUBJECT.match(key))),
        key=lambda name: "Article" in name or "Blog" in name,
        default="",
    )


def _meta_tags(document: Document) -> Iterator[tuple[str, str]]:
    for meta in document.select("head > meta[content]"):
        name = meta.attr("property") or meta.attr("name") or ""
        if name.lower().startswith(_META_NAMES):
            yield META + name.lower(), meta.attr("content") or ""
        elif name := meta.attr("itemprop") or "":
            yield META + name, meta.attr("content") or ""


def _linked_data(document: Document) -> Iterator[tuple[str, str]]:
    by_type: dict[str, list[dict[str, Any]]] = {}
    for entity in _entities([*_scripts(document), *map(_as_linked_data, document.microdata())], 0):
        kind = entity.get("@type")
        kind = str(kind[0] if isinstance(kind, list) and kind else kind).rpartition("/")[2]
        if kind not in _FURNITURE and not (
            kind in by_type and _MICRODATA in entity and _MICRODATA not in by_type[kind][0]
        ):
            by_type.setdefault(kind, []).append(entity)
    for kind, entities in by_type.items():
        if len(entities) > 1:
            # Related items are often marked up too. The subject is the one that the page is named after.
            heading = document.select_one("h1") or document.select_one("title")
            title = " ".join(heading.text.split()) if heading else ""
            entities = [
                each
                for each in entities
                if isinstance(each.get("name"), str) and each["name"].strip() == title
            ]
        for entity in entities[:1]:
            yield f"{LD}{kind}.@type", kind
            yield from _flatten(entity, LD + kind, 0)


def _scripts(document: Document) -> Iterator[Any]:
    for script in document.select("script[type*='ld+json' i]"):
        if start := _START.search(text := script.text):
            for mend in (str, as_json):
                with suppress(ValueError, RecursionError):
                    yield _DECODER.raw_decode(mend(text[start.start() :]))[0]
                    break


def _as_linked_data(item: Any, depth: int = 0) -> Any:
    """A microdata item, in the shape of JSON-LD."""
    if isinstance(item, str) or depth > _DEEPEST:
        return item if isinstance(item, str) else None
    members = {
        name: [_as_linked_data(each, depth + 1) for each in values]
        for name, values in item.properties.items()
    }
    return {name: each[0] if len(each) == 1 else each for name, each in members.items()} | {
        "@type": item.type,
        _MICRODATA: True,
    }


def _entities(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for each in value:
            yield from _entities(each, depth + 1)
    elif isinstance(value, dict):
        yield from _entities(value.get("@graph") or value.get("mainEntity"), depth + 1)
        if "@type" in value:
            yield value


def _flatten(value: Any, key: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for each in value[:_MOST_ITEMS]:
            if not isinstance(each, list):
                yield from _flatten(each, key, depth)
    elif isinstance(value, dict):
        # A step or a value in a wrapper is the property's own, and so are the name and steps of a section.
        if depth and (inner := next((name for name in _OWN_VALUE if name in value), None)):
            yield from _flatten(value.get("name") if inner == "itemListElement" else None, key, depth)
            yield from _flatten(value[inner], key, depth)
            return
        for name, each in value.items() if depth < _DEEPEST else ():
            if not name.startswith("@") and name not in _ABOUT_OTHERS:
                yield from _flatten(each, f"{key}.{name}", depth + 1)
    elif isinstance(value, str):
        yield (
            key,
            without_vocabulary(text_of_markup(unescape(value)) if "<" in value or "&" in value else value),
        )
    elif value is not None:
        yield key, str(value).lower()
