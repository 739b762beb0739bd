"""A column as a candidate for some field: what its values are like, and what the page says around them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import log1p
from statistics import fmean, median

from sitesift.cells.currencies import CURRENCY
from sitesift.cells.types import form_of
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Column, Location, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page, RawCell
from sitesift.page.parse import Element, parse
from sitesift.page.text import title
from sitesift.tables.fields.vocabulary import words_of
from sitesift.tables.table import as_text

_VALUES_READ, _PAGES_LOCATED, _ANCESTORS, _LABEL_LENGTH = 40, 2, 3, 40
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
    "phone": r"\D{0,10}(?:\d[\s()./-]{0,2}){6,14}\d",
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
    # Words by where they stand: "name", "label" (before or around the value), "near" and "far" (in markup).
    clues: dict[str, tuple[str, ...]] = field(default_factory=dict)


def candidates_of(
    template: Template, pages: Sequence[Page], rows: Mapping[str, Sequence[Mapping[str, RawCell]]]
) -> list[Candidate]:
    """Every column that is filled in these pages, whose `rows` are given by table id."""
    elements, titles = (
        _elements(template, pages),
        " ".join(title(parse(page)) for page in pages[:_PAGES_LOCATED]),
    )
    found = []
    for rank, spec in enumerate(template.tables):
        table = []
        for column in spec.columns:
            if not (cells := [cell for row in rows[spec.id] if (cell := row.get(column.id))]):
                continue
            values = [as_text(cell) for cell in spread(cells, _VALUES_READ)]
            chain = elements.get((spec.id, column.id), [])
            features = _of_values(values) | {
                "table_rank": rank,
                "table_hidden": spec.hidden,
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
            table.append(Candidate(spec, column, values, features, _clues(column, values, chain)))
        _compare(table)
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
        "whole_numbers": fmean(map(str.isdigit, starts)),
        "cut_short": fmean(value.endswith(("…", "...")) for value in values),
    }


def _compare(table: Sequence[Candidate]) -> None:
    """Add how each column stands among the others of its table."""
    texts = [each for each in table if each.column.source == "text"]
    for each in table:
        own, first = each.features, each.values[0]
        others = [other for other in texts if other is not each]
        own["columns"] = len(table)
        own["longer"] = sum(other.features["length"] > own["length"] for other in others)
        own["holds"] = sum(len(o.values[0]) < len(first) and o.values[0] in first for o in others)
        own["held"] = sum(len(o.values[0]) > len(first) and first in o.values[0] for o in others)


def _elements(template: Template, pages: Sequence[Page]) -> dict[tuple[str, str], list[Element]]:
    """For each table and column, an element that holds a value, and then its nearest ancestors."""
    found: dict[tuple[str, str], list[Element]] = {}
    for page in pages[:_PAGES_LOCATED]:
        document = parse(page)
        places: dict[tuple[str, str], Location] = {}
        for at in template.locate(page):
            if at.selectors and (at.table, at.column) not in found:
                places.setdefault((at.table, at.column), at)
        for key, at in places.items():
            found[key] = list(_upwards(document.select_one(at.selectors[0])))
    return found


def _upwards(node: object) -> Iterator[Element]:
    for _ in range(1 + _ANCESTORS):
        if isinstance(node, Element):
            yield node
            node = node.parent


def _clues(column: Column, values: Sequence[str], chain: Sequence[Element]) -> dict[str, tuple[str, ...]]:
    marks = [
        " ".join(each.attr(name) or "" for name in ("class", "id", "itemprop", "data-testid"))
        for each in chain
    ]
    texts = (" ".join(each.text.split()) for each in chain)
    before = next(filter(None, (text.partition(values[0])[0] for text in texts if values[0] in text)), "")
    counts = Counter(word for value in values for word in set(words_of(value[:_LABEL_LENGTH])))
    shared = [word for word, count in counts.items() if count > max(1, len(values) / 2) and word.isalpha()]
    return {
        "name": words_of(column.name),
        "label": (*words_of(before[-_LABEL_LENGTH:])[-2:], *sorted(shared)),
        "near": words_of(" ".join(marks[:2])),
        "far": words_of(" ".join(marks[2:])),
    }
