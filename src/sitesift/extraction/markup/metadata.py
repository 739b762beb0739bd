"""What a page says about its own subject in JSON-LD, microdata and OpenGraph."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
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
    "BreadcrumbList WebSite SiteNavigationElement ItemList ImageObject SearchAction CollectionPage".split()
)
_OF_A_PAGE = ("@type", "datePublished", "dateModified", "author")  # all that counts of a `WebPage`
# Properties that describe other things than the subject, or only the markup.
_ABOUT_OTHERS = frozenset(
    "isRelatedTo isSimilarTo isAccessoryOrSparePartFor isConsumableFor itemListElement review "
    "reviews comment hasVariant potentialAction breadcrumb mainEntityOfPage isPartOf logo sameAs".split()
)
_META_NAME = re.compile(
    r"og:|product:|article:|book:|citation_|dc\.|description|keywords"
    r"|.*(?:author|byline|date|publish|price|brand|sku|availability)"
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


def read_metadata(
    document: Document, base_url: str, wanted: Collection[str] | None = None
) -> dict[str, list[str]]:
    """Asking for a few keys is quicker, most of all where none is of linked data."""
    found: dict[str, list[str]] = {}
    pairs: list[tuple[str, str]] = []
    if wanted is None or any(key.startswith(LD) for key in wanted):
        pairs += _linked_data(document, wanted)
    if wanted is None or any(key.startswith(META) for key in wanted):
        pairs += _meta_tags(document)
    for key, value in pairs:
        if (wanted is None or key in wanted) and (text := " ".join(value.split())):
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
    head = document.find("head")  # a search of the whole document would walk the body too
    for meta in head.select("head > meta[content]") if head is not None else ():
        name = meta.attr("property") or meta.attr("name") or ""
        if _META_NAME.match(name.lower()):
            yield META + name.lower(), meta.attr("content") or ""
        elif name := meta.attr("itemprop") or "":
            yield META + name, meta.attr("content") or ""


def _linked_data(document: Document, wanted: Collection[str] | None) -> Iterator[tuple[str, str]]:
    by_type: dict[str, list[dict[str, Any]]] = {}
    entities = list(_entities([*_scripts(document), *map(_as_linked_data, document.microdata())], 0))
    for entity in entities:
        kind = entity.get("@type")
        kind = str(kind[0] if isinstance(kind, list) and kind else kind).rpartition("/")[2]
        if kind not in _FURNITURE:
            by_type.setdefault(kind, []).append(entity)
    by_id = {entity["@id"]: entity for entity in entities if isinstance(entity.get("@id"), str)}
    for kind, its in by_type.items():
        if not (subject := _subject_among(its, document)):
            continue
        yield f"{LD}{kind}.@type", kind
        if kind == "WebPage":
            subject = {name: subject[name] for name in _OF_A_PAGE if name in subject}
        elif "offers" not in subject and isinstance(variants := subject.get("hasVariant"), list):
            subject["offers"] = [each.get("offers") for each in variants[:1] if isinstance(each, dict)]
        for name, value in subject.items():
            key = f"{LD}{kind}.{name}"
            if _is_own(name) and (wanted is None or any(each.startswith(key) for each in wanted)):
                yield from _flatten(_referred(value, by_id), key, 1)


def _subject_among(entities: list[dict[str, Any]], document: Document) -> dict[str, Any]:
    """Related items are often marked up too. The subject is the one that the page is named after.

    Several plug-ins may each describe it. The first that has a property gives it.
    """
    scripted = [each for each in entities if _MICRODATA not in each]
    own = scripted or entities
    if len(set(map(_name_of, own))) > 1:
        heading = document.select_one("h1") or document.select_one("title")
        title = " ".join(heading.text.split()) if heading else ""
        own = [each for each in own if title and _name_of(each) == title]
    elif len(own) > 1 and not _name_of(own[0]):
        return {}
    if own and scripted:
        own += [each for each in entities if _MICRODATA in each and _name_of(each) == _name_of(own[0])]
    subject: dict[str, Any] = {}
    for entity in own:
        subject |= {name: value for name, value in entity.items() if name not in subject}
    return subject


def _name_of(entity: dict[str, Any]) -> str:
    name = entity.get("name") or entity.get("headline")
    return " ".join(unescape(name).split()) if isinstance(name, str) else ""


def _referred(value: Any, by_id: dict[str, dict[str, Any]]) -> Any:
    """`"author": {"@id": "#anna"}` stands for the name of the entity that has that id."""
    if isinstance(value, list):
        return [_referred(each, by_id) if isinstance(each, dict) else each for each in value[:_MOST_ITEMS]]
    if isinstance(value, dict) and value.keys() <= {"@id", "@type"} and isinstance(value.get("@id"), str):
        entity = by_id.get(value["@id"], {})
        return {"name": entity["name"]} if "name" in entity else entity
    return value


def _is_own(name: str) -> bool:
    return not name.startswith("@") and name not in _ABOUT_OTHERS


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
        if inner := next((name for name in _OWN_VALUE if name in value), None):
            yield from _flatten(value.get("name") if inner == "itemListElement" else None, key, depth)
            yield from _flatten(value[inner], key, depth)
            return
        for name, each in value.items() if depth < _DEEPEST else ():
            if _is_own(name):
                yield from _flatten(each, f"{key}.{name}", depth + 1)
    elif isinstance(value, str):
        yield (
            key,
            without_vocabulary(text_of_markup(unescape(value)) if "<" in value or "&" in value else value),
        )
    elif value is not None:
        yield key, str(value).lower()
