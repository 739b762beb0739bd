"""A row's `_key`: what it is about, never where it stands."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import TypeAlias

from sitesift.actions import url_acts
from sitesift.cells.types import form_of
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.page.sameness import steady
from sitesift.tables.table import as_text
from sitesift.urls import parameters_of, whole_list

Cells: TypeAlias = Mapping[str, RawCell]

# Real lists have the odd advert or repeat among their items.
_NEARLY_ALL = 0.95
# Two rows with one key are the same item if they agree in this share of their cells.
_SAME_ITEM = 0.8
# Pairs are tried among this many of the first columns.
_PAIRED = 6
_IDENTIFIER = re.compile(r"(^|_)(id|sku|isbn|ean|upc|gtin|code|ref|reference)\d*(_|$)")
_NUMBER_SIGN = re.compile(r"#\d+")
_YEAR_OR_CODE = re.compile(r"\d{4,}")


@dataclass(frozen=True, slots=True)
class KeyRule:
    """Which cells tell a list's items apart. With no columns, a record is known by all that it says."""

    columns: Sequence[str] = ()
    within_page: bool = True  # the columns tell apart only the rows of one page
    idle_parameters: Sequence[str] = ()  # those of its link that say where it was clicked: `?from=sale`
    counters: Sequence[str] = ()  # columns that count up the page, and so may be only a row's rank
    whole_pages: bool = False  # each link is to an item's page, so `?page=2#c41` only says where to read on

    def is_unique(self, spec: TableSpec) -> bool:
        """Whether it is a link or an identifier, so that two equal rows are one item listed twice."""
        columns = [column for column in spec.columns if column.id in self.columns]
        return any(column.source == "link" or _IDENTIFIER.search(column.name) for column in columns)

    def link(self, spec: TableSpec) -> str | None:
        """The id of the column that leads to each item's own page, if that is the key."""
        links = (column.id for column in spec.columns if column.source == "link")
        return None if self.within_page else next((id for id in links if [id] == list(self.columns)), None)


def choose_key(spec: TableSpec, pages: Sequence[Sequence[Cells]]) -> KeyRule:
    """The simplest rule that tells apart the items on these pages."""
    if spec.per == "page" or not any(pages):
        return KeyRule()
    pages = [[_steady_row(row) for row in page] for page in pages]
    rows = [row for page in pages for row in page]
    counters = [column.id for column in spec.columns if _counts_up(column.id, pages)]
    candidates = list(_candidates(spec, rows, counters))
    links = {column.id for column in spec.columns if column.source == "link"}
    for columns in candidates:
        if _identifies(columns, rows, counters, columns[0] in links) and _unique_within(columns, pages):
            rule = KeyRule(columns, False, (), counters)
            idle = _idle_parameters(columns[0], pages, counters) if rule.link(spec) else []
            whole_pages = bool(rule.link(spec)) and _lead_to_whole_pages(columns[0], pages)
            return replace(rule, idle_parameters=idle, whole_pages=whole_pages)
    return KeyRule(next((each for each in candidates if _unique_within(each, pages)), ()), True, (), counters)


def without_parameters(link: str, names: Collection[str]) -> str:
    if not names or "?" not in link:
        return link
    address, mark, fragment = link.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in names)
    return path + "?" * bool(kept) + kept + mark + fragment


def _steady_row(row: Cells) -> Cells:
    return {column: steady(cell) if isinstance(cell, str) else cell for column, cell in row.items()}


def _counts_up(column: str, pages: Sequence[Sequence[Cells]]) -> bool:
    numbers = ([as_text(row.get(column)).strip("#.)") for row in page] for page in pages if len(page) > 1)
    steps = (pair for page in numbers for pair in pairwise(page))
    return any(len(page) > 1 for page in pages) and all(
        one.isdecimal() and len(one) < 10 and other == str(int(one) + 1) for one, other in steps
    )


def _lead_to_whole_pages(column: str, pages: Sequence[Sequence[Cells]]) -> bool:
    links = [{as_text(row[column]) for row in page if column in row} for page in pages]
    is_long = any(len(page) > 2 for page in links)
    return is_long and all(len(set(map(_page_of, page))) == len(page) for page in links)


def _page_of(link: str) -> str:
    """A post's `/topic/lamps?post=286#p286` only points into `/topic/lamps`."""
    address, _, fragment = link.partition("#")
    places = [name for name, value in parameters_of(address) if value in re.findall(r"\d+", fragment)]
    return whole_list(without_parameters(address, places))


def _idle_parameters(column: str, pages: Sequence[Sequence[Cells]], counters: Sequence[str]) -> list[str]:
    """All of them where the paths are enough; otherwise those that change only from one page to the next."""
    pages = [
        [{**row, column: link.partition("#")[0]} for row in page if isinstance(link := row.get(column), str)]
        for page in pages
    ]
    queries = [[dict(parameters_of(as_text(row[column]))) for row in page] for page in pages]
    names = sorted({name for page in queries for query in page for name in query})
    values = {name: [{query.get(name) for query in page} for page in queries if page] for name in names}
    by_page = [name for name, each in values.items() if max(map(len, each)) == 1 < len(set().union(*each))]
    for idle in (names, by_page) if names else ():
        bare = [
            [{**row, column: without_parameters(as_text(row.get(column)), idle)} for row in page]
            for page in pages
        ]
        distinct = (sum(len({row.get(column) for row in page}) for page in each) for each in (pages, bare))
        if len(set(distinct)) == 1 and _identifies(
            [column], [row for page in bare for row in page], counters, True
        ):
            return [name for name in idle if not _IDENTIFIER.search(name.lower())]
    return []


def _candidates(spec: TableSpec, rows: Sequence[Cells], counters: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Links, then identifiers, then names, then pairs. Never measures, which change."""
    links, identifiers, names, seconds = [], [], [], []
    for column in (*spec.shown, *(c for c in spec.columns if c.hidden and c.source == "link")):
        values = [cell for row in rows if isinstance(cell := row.get(column.id), str)]
        if (
            len(values) < (0.5 if column.source == "link" else _NEARLY_ALL) * len(rows)
            or column.source == "image"
        ):
            continue
        kind = Counter(form_of(value, ()).kind for value in values[:50]).most_common(1)[0][0]
        if column.source == "link":
            if not any(url_acts(f"https://host/{value}") for value in values[:5] if "?" in value):
                links.append(column.id)
        elif _IDENTIFIER.search(column.name) or (
            column.id not in counters and all(map(_NUMBER_SIGN.fullmatch, values))
        ):
            identifiers.append(column.id)
        elif kind == "text":
            names.append(column.id)
        elif kind == "date" or all(map(_YEAR_OR_CODE.fullmatch, values)):
            seconds.append(column.id)
    full = [link for link in links if sum(link in row for row in rows) >= _NEARLY_ALL * len(rows)]
    partial = [link for link in links if link not in full and link == links[0]]  # the item's own comes first
    yield from ((column,) for column in full + identifiers + partial + names[:1])
    yield from ((name, second) for name in names[:1] for second in seconds[:_PAIRED])
    yield from ((column,) for column in names[1:] + seconds)
    yield from combinations((identifiers + names + seconds)[:_PAIRED], 2)


def _identifies(
    columns: Sequence[str], rows: Sequence[Cells], counters: Sequence[str], is_link: bool
) -> bool:
    """Whether rows with one key are one item. A link is better evidence than a name, so less must agree."""
    first: dict[tuple[str, ...], Cells] = {}
    rows, alike = _with_key(columns, rows), 0
    for row in rows:
        other = first.setdefault(_value(columns, row), row)
        compared = (row.keys() & other.keys()).difference(counters)
        differing = sum(other[column] != row[column] for column in compared)
        share = differing / max(1, len(compared) - is_link)
        alike += share < 0.5 if is_link else 1 - share >= _SAME_ITEM
    return alike >= _NEARLY_ALL * len(rows)


def _unique_within(columns: Sequence[str], pages: Sequence[Sequence[Cells]]) -> bool:
    pages = [_with_key(columns, page) for page in pages]
    distinct = sum(len({_value(columns, row) for row in page}) for page in pages)
    return distinct >= _NEARLY_ALL * sum(map(len, pages))


def _with_key(columns: Sequence[str], rows: Sequence[Cells]) -> list[Cells]:
    return [row for row in rows if any(_value(columns, row))]


def _value(columns: Sequence[str], row: Cells) -> tuple[str, ...]:
    return tuple(as_text(row.get(column)) for column in columns)
