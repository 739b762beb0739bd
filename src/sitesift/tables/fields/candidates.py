"""A column as a candidate for some field: what its values are like, and what the page says around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log1p
from statistics import fmean, median
from typing import TypeAlias

from sitesift.cells.currencies import CURRENCY
from sitesift.cells.types import form_of
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page, RawCell
from sitesift.page.parse import Document, Element, parse
from sitesift.page.text import title
from sitesift.tables.fields.vocabulary import words_of
from sitesift.tables.table import as_text

# Words by where they stand: in the column's "name", in a "label" or a "heading", "near" or "far" in markup.
Clues: TypeAlias = dict[str, tuple[str, ...]]

_VALUES_READ, _PAGES_LOCATED, _LOCATED, _ANCESTORS = 40, 2, 4, 6
_LABEL_LENGTH, _LABEL_WORDS = 40, 2
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "rel", "data-testid", "data-label", "data-title", "headers")
_FOLDERS = re.compile(r"^\w+://[^/]*|[^/?]*/?(?:\?.*)?$")  # what is left of an address without these
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b\.?"
_DATE = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|{_MONTH},? \d|\d\w*\.? {_MONTH}|\bago\b|day\b"
# What a whole value of each kind looks like.
LOOKS = {
    "price": rf"\D{{0,12}}(?:{CURRENCY}\s?\d[\d.,\s]*|\d[\d.,\s]*{CURRENCY})\D{{0,12}}",
    "date": rf"(?i:.{{0,20}}(?:{_DATE}).{{0,25}})",
    "number": r"\W?\d[\d.,\s]*[kKM%]?\W?(?: ?[^\W\d]+)?",
    "measure": r"\D{0,12}\d[\d.,\s/-]*(?:[^\W\d]|['\"]).{0,30}",
    "code": r"(?:\D{1,10} )?(?=\S*\d)[\w#][\w./:-]{2,24}(?:[,;&] ?.*)?",
    "person": r"(?:[Bb]y:? )?(?:[A-ZÀ-ÞА-Я][^\s\d]*,? ){1,3}[A-ZÀ-ÞА-Я][^\s\d]+",
    "place": r"[^,]{2,40}(?:, [^,]{2,30}){1,4}",
    "barcode": r"(?:.{0,12}[ :])?(?:\d[ -]?){7,13}[\dX]",
    "phone": r"(?!.*(?<![+\d])\d{12})\D{0,10}(?:\d[\s()./-]{0,2}){6,14}\d.{0,30}",
    "email": r"\S+@\S+\.\w+",
    "link": r"(?:https?://|file:/|www\.)\S+",
    "prose": r"(?s:(?:\S+\s+){10}.*|.{80,})",
}
_LOOKS = {kind: re.compile(pattern) for kind, pattern in LOOKS.items()}
_TAGS = {
    "heading": ("h1", "h2", "h3", "h4", "h5", "h6"),
    "h1": ("h1",),
    "anchor": ("a",),
    "time": ("time",),
    "struck": ("del", "s", "strike"),
    "cell": ("td",),
    "item": ("li",),
    "paragraph": ("p",),
}


@dataclass(slots=True)
class Candidate:
    spec: TableSpec
    column: Column
    values: list[str]  # a sample, without blanks
    features: dict[str, float]
    clues: Clues


def candidates_of(
    template: Template, pages: Sequence[Page], rows: Mapping[str, Sequence[Mapping[str, RawCell]]]
) -> list[Candidate]:
    """Every column that is filled in these pages, whose `rows` are given by table id."""
    documents = [parse(page) for page in pages[:_PAGES_LOCATED]]
    elements, titles = _elements(template, pages, documents), " ".join(map(title, documents))
    found = []
    for spec in template.tables:
        table: list[Candidate] = []
        for column in spec.columns:
            if not (cells := [cell for row in rows[spec.id] if (cell := row.get(column.id))]):
                continue
            values = [as_text(cell) for cell in spread(cells, _VALUES_READ)]
            places = elements[spec.id, column.id]
            chain = [*_upwards(places[0][1])[:3], *places[0][1].select("*")[:1]] if places else []
            features = _of_values(values) | {
                "per_page": spec.per == "page",
                "rows_a_page": log1p(len(rows[spec.id]) / len(pages)),
                "rank": len(table),
                "hidden": column.hidden,
                "filled": len(cells) / len(rows[spec.id]),
                "lists": fmean(isinstance(cell, list) for cell in cells),
                "in_title": len(values[0]) / len(titles) if values[0] in titles else 0,
            }
            features |= {
                f"from_{each}": column.source == each for each in ("text", "link", "image", "metadata")
            }
            features |= {
                f"in_{name}": any(each.tag in tags for each in chain) for name, tags in _TAGS.items()
            }
            table.append(Candidate(spec, column, values, features, _clues(column, values, places)))
        _compare(table, rows[spec.id])
        found += table
    return found


def _of_values(values: Sequence[str]) -> dict[str, float]:
    starts = [value[:200] for value in values]
    letters = "".join(starts)
    features = {
        f"like_{kind}": fmean(bool(look.fullmatch(v)) for v in starts) for kind, look in _LOOKS.items()
    }
    kinds = Counter(form_of(value, ()).kind for value in starts)
    features["like_date"] = max(
        features["like_date"], (kinds["date"] + kinds["datetime"] + kinds["instant"]) / len(values)
    )
    features["like_code"] *= 1 - features["like_date"]
    return features | {
        "length": log1p(median(map(len, values))),
        "words": log1p(median(value.count(" ") for value in values)),
        "distinct": len(set(values)) / len(values),
        "digits": sum(map(str.isdigit, letters)) / len(letters),
        "capitals": sum(map(str.isupper, letters)) / len(letters),
        "clock": fmean(bool(re.search(r"\d[:h]\d\d|\bago\b", value)) for value in starts),
        "stamps": fmean(bool(re.fullmatch(r"[\d-]{10}[T ][\d:.+-]+Z?", value)) for value in starts),
        "fractions": fmean(bool(re.match(r"\d[.,]\d\d?(?!\d)", value)) for value in starts),
        "hyphened": fmean(bool(re.search(r"\w[-/]\d", value)) for value in starts),
        "commas": fmean(", " in value for value in starts),
        "length_spread": log1p(max(map(len, values))) - log1p(min(map(len, values))),
        "whole_numbers": fmean(map(str.isdigit, starts)),
        "sentences": fmean(value.endswith((".", "!", "?", "。")) for value in values),
        "cut_short": fmean(value.endswith(("…", "...")) for value in values),
    }


def _compare(table: Sequence[Candidate], rows: Sequence[Mapping[str, RawCell]]) -> None:
    """Add how each column stands among the others of its table."""
    texts = [each for each in table if each.column.source == "text"]
    prices = [each.column.id for each in texts if each.features["like_price"] > 0.5]
    sums = [
        {key: _sum(as_text(row[key])) for key in prices if key in row} for row in spread(rows, _VALUES_READ)
    ]
    for each in table:
        beside = [(row[each.column.id], row.values()) for row in sums if each.column.id in row]
        each.features["dearer"] = fmean([max(all_) > its for its, all_ in beside] or [-1])
        each.features["cheaper"] = fmean(
            [any(its / 4 < one < its for one in all_) for its, all_ in beside] or [-1]
        )
        own, first = each.features, each.values[0]
        others = [other for other in texts if other is not each]
        own["columns"] = len(table)
        own["longer"] = sum(other.features["length"] > own["length"] for other in others)
        own["holds"] = sum(len(o.values[0]) < len(first) and o.values[0] in first for o in others)
        own["twins"] = sum(other.values == each.values for other in table) - 1
        own["held"] = sum(len(o.values[0]) > len(first) and first in o.values[0] for o in others)


def _sum(text: str) -> int:
    """Roughly, for telling the dearer of two prices."""
    whole = re.search(r"\d+(?:[.,\s]\d{3})*", text)
    return int(re.sub(r"\D", "", whole[0])[:15]) if whole else 0


def _elements(
    template: Template, pages: Sequence[Page], documents: Sequence[Document]
) -> dict[tuple[str, str], list[tuple[str, Element]]]:
    """For each table and column, its first few values, with the elements that hold them."""
    found = defaultdict[tuple[str, str], list[tuple[str, Element]]](list)
    for page, document in zip(pages, documents, strict=False):
        for at in template.locate(page):
            places = found[at.table, at.column]
            if at.selectors and len(places) < _LOCATED and (element := document.select_one(at.selectors[0])):
                places.append((at.value[0] if isinstance(at.value, list) else at.value or "", element))
    return found


def _upwards(node: object) -> list[Element]:
    chain: list[Element] = []
    while isinstance(node, Element) and len(chain) < _ANCESTORS and node.tag != "body":
        chain.append(node)
        node = node.parent
    return chain


def _clues(column: Column, values: Sequence[str], places: Sequence[tuple[str, Element]]) -> Clues:
    """A clue counts if most of the places have it: the words beside a value are often another value."""
    each = [_clues_at(*place) for place in places]
    clues = {where: _usual([found[where] for found in each]) for where in ("label", "near", "far", "heading")}
    shared = _usual([words_of(value[:_LABEL_LENGTH]) for value in values]) if len(set(values)) > 1 else ()
    return clues | {"name": words_of(column.name), "label": clues["label"] + shared[:_LABEL_WORDS]}


def _clues_at(value: str, element: Element) -> Clues:
    chain = _upwards(element)
    texts = [" ".join(each.text.split()) for each in chain]
    # Wrappers that hold nothing else speak of the value, and so do the elements within it.
    near = max(1, texts.count(texts[0])) if chain else 0
    own = [*chain[:near], *(element.select("*")[:_LOCATED] if value in "".join(texts[:1]) else ())]
    around = next((text.partition(value) for text in texts if value in text and text != value), ("", "", ""))
    before, after = words_of(around[0][-_LABEL_LENGTH:]), words_of(around[2][:_LABEL_LENGTH])
    # "/category/lamps" and "/users/7" say what a link's text is.
    folders = " ".join(_FOLDERS.sub("", each.attr("href") or "") for each in own)
    return {
        "label": (*before[-_LABEL_WORDS:], *after[:1] * value[-1:].isdigit()),
        "near": words_of(f"{_marks(own)} {folders}"),
        "far": words_of(_marks(chain[near : near + 2])),
        "heading": words_of(next(filter(None, map(_heading_before, chain[: near + 2])), "")),
    }


def _marks(elements: Sequence[Element]) -> str:
    return " ".join(each.attr(name) or "" for each in elements for name in _NAMING_ATTRIBUTES)


def _heading_before(element: Element) -> str:
    if (
        element.tag == "td"
        and (table := element.closest("table"))
        and (head := table.select_one("tr:has(th + th)"))
    ):
        place = sum(isinstance(each, Element) for each in element.previous_siblings)
        # An abbreviated header often has the whole words in a tooltip.
        for cell in [each for each in head.children if isinstance(each, Element)][place : place + 1]:
            tips = (each.attr("title") or "" for each in (cell, *cell.select("[title]")))
            return " ".join((cell.text[:_LABEL_LENGTH], *tips))
    node = element.previous_sibling
    for _ in range(_ANCESTORS):
        if isinstance(node, Element) and node.tag in (*_TAGS["heading"], "dt", "th", "label", "b", "strong"):
            return node.text.strip() if len(node.text.strip()) < _LABEL_LENGTH else ""
        node = node and node.previous_sibling
    return ""


def _usual(lists: Sequence[Sequence[str]]) -> tuple[str, ...]:
    counts = Counter(word for words in lists for word in dict.fromkeys(words) if word.isalpha())
    return tuple(word for word, count in counts.items() if 2 * count > len(lists))
