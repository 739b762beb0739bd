"""Records in the JSON that a page embeds, as rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.script_data import DEEPEST, script_data
from sitesift.extraction.markup.text import text_of_markup
from sitesift.extraction.schema import RecordSet as RecordSet
from sitesift.models import RawCell
from sitesift.page.parse import Document, is_json_answer
from sitesift.page.walls import wall_kind
from sitesift.urls import resolve

Path: TypeAlias = tuple[str, ...]
Record: TypeAlias = dict[str, Any]
Cells: TypeAlias = dict[str, RawCell]

_EACH = "*"  # in a path: each item of a list, or each member whose key is an id
# Objects with fewer fields, in a list inside a record, are its tags or images: an array cell, not a table.
_FEWEST_FIELDS = 3
# Deeper than this inside a record lie the parts of other things, not its own fields.
_FIELD_DEPTH = 4
_MOST_FIELDS, _MOST_SETS = 100, 5
# A JSON answer is all data, so every key of its records is a column, however rare or deep, up to this many.
_MOST_ANSWER_FIELDS = 1000
# A field that fewer records have is noise, and records that share fewer of their fields are not alike.
_RAREST_FIELD, _LEAST_ALIKE = 0.02, 0.3
# A page's own record outranks a short list beside it (its reviews), but paging counters not a full one.
_OWN_RECORD_WEIGHT = 4
# A list of names with links is a menu, unless the page has little else.
_MENU_WEIGHT = 0.1
_SAMPLE = 8  # pages

_ID_IN_KEY = re.compile(r"(?<=[:/]).*|^(?=.*\d)[0-9a-fA-F-]+$")
_WRAPPERS = frozenset(
    {"node", "nodes", "edges", "data", "attributes", "fields", "props", "pageProps", "rendered"}
)
_MARKUP = re.compile(r"</[a-z]+\d?>|<br ?/?>|&(?:#\d+|amp|quot|nbsp);")
_ADDRESS_NAME = re.compile(r"(?i)(url|uri|href|link|src|image|img|thumbnail|photo)s?$")


def find_record_sets(documents: Sequence[Document]) -> list[RecordSet]:
    """The tables in these pages' JSON, richest first. What the pages repeat (a menu) is left out."""
    found: dict[Path, dict[int, list[Record]]] = defaultdict(lambda: defaultdict(list))
    listed: set[Path] = set()
    are_answers = all(map(is_json_answer, documents))
    sample = documents if are_answers else spread(documents, _SAMPLE)
    pages = [data for data in map(script_data, sample) if data]
    for number, data in enumerate(pages):
        seen: set[int] = set()
        for source, values in data.items():
            for value in values:
                for path, record, in_list in _objects(value, (source,), False, seen):
                    found[path][number].append(record)
                    if in_list:
                        listed.add(path)
    differ = any(data != pages[0] for data in pages)
    sets = [_listed(path, found[path], differ, are_answers) for path in found if path in listed]
    fewest = (
        2
        if pages and (wall_kind(documents[0]) == "shell" or is_json_answer(documents[0]))
        else _FEWEST_FIELDS
    )  # a shell has nothing else
    single = [_single(path, by_page, len(pages), fewest, are_answers) for path, by_page in found.items()]
    sets.append(max(filter(None, single), key=lambda scored: scored[0], default=None))
    ranked = sorted(filter(None, sets), key=lambda scored: (-scored[0], -len(scored[1]["path"])))
    return [record_set for _, record_set in ranked[:_MOST_SETS]]


def read_record_sets(
    document: Document, url: str, record_sets: Sequence[RecordSet], new_keys: list[str] | None = None
) -> list[list[Cells]]:
    """Each set's rows in this page. A row maps the keys of `fields` to cells, and leaves blanks out.

    The keys that a JSON answer's records have, and their set lacks, are added to `new_keys`.
    """
    data, is_answer = script_data(document), is_json_answer(document)
    tables = []
    for record_set in record_sets:
        source, *steps = record_set["path"]
        fields, rows = record_set["fields"], []
        found: dict[str, RawCell] = {}
        for record in _follow(data.get(source, []), steps):
            found |= (cells := _flattened(record, is_answer))
            if row := {key: _absolute(key, cells[key], url) for key in fields if key in cells}:
                rows.append(row)
        tables.append(rows)
        if is_answer and new_keys is not None and len(fields) < _MOST_ANSWER_FIELDS:
            new_keys += [key for key in found if key not in fields]
    return tables


def _step(key: str, member: Any) -> str:
    """Stores keep records under their ids, as in {"Product:17": {...}}. Such keys share one step."""
    return _ID_IN_KEY.sub(_EACH, key, count=1) if isinstance(member, dict) and _is_id(key) else key


@lru_cache(maxsize=4096)
def _is_id(key: str) -> bool:
    return _ID_IN_KEY.sub(_EACH, key, count=1) != key


def _objects(value: Any, path: Path, in_list: bool, seen: set[int]) -> Iterator[tuple[Path, Record, bool]]:
    if not isinstance(value, dict | list) or len(path) > DEEPEST or id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, dict):
        yield path, value, in_list
        for key, member in value.items():
            if isinstance(member, (dict, list)):
                step = _step(key, member)
                yield from _objects(member, (*path, step), step != key, seen)
    else:
        alike = all(isinstance(item, dict | None) for item in value)
        for item in value:
            yield from _objects(item, (*path, _EACH), alike, seen)


def _follow(values: list[Any], steps: list[str]) -> list[Record]:
    for step in steps:
        reached = []
        for value in values:
            if isinstance(value, list) and step == _EACH:
                reached += value
            elif isinstance(value, dict):
                reached += [member for key, member in value.items() if _step(key, member) == step]
        values = list({id(value): value for value in reached}.values())
    return [value for value in values if isinstance(value, dict)]


def _listed(
    path: Path, by_page: dict[int, list[Record]], differ: bool, is_answer: bool
) -> tuple[float, RecordSet] | None:
    pages = [[_flattened(record, is_answer) for record in records] for records in by_page.values()]
    repeated = differ and len(set(map(repr, pages))) * 2 <= len(pages)
    if repeated or max(map(len, pages)) < 2:
        return None
    rows = [row for rows in pages for row in rows]
    keys = _keys(rows)
    varying = _varying(rows, keys)
    nested = any(_EACH in step for step in path[:-1])
    if len(varying) < (_FEWEST_FIELDS if nested else 2):
        return None
    if not is_answer and sum(map(len, rows)) < _LEAST_ALIKE * len(rows) * len(keys):
        return None
    is_menu = sum(not _ADDRESS_NAME.search(key) for key in varying) < 2
    score = _richness(rows, varying) * (_MENU_WEIGHT if is_menu else 1)
    return score, _record_set(path, "record", _every_key(rows) if is_answer else keys, varying)


def _single(
    path: Path, by_page: dict[int, list[Record]], pages: int, fewest: int, is_answer: bool
) -> tuple[float, RecordSet] | None:
    """The object that each page has once, scored by its own values that differ from page to page."""
    if len(by_page) < max(2, pages / 2) or any(len(records) > 1 for records in by_page.values()):
        return None
    rows = [_flattened(record, is_answer) for (record,) in by_page.values()]
    keys = _keys(rows)
    varying = _varying(rows, keys)
    own = [key for key in varying if "." not in key]
    if len(own) < 2 or len(varying) < fewest:
        return None
    return _richness(rows, own) * _OWN_RECORD_WEIGHT, _record_set(
        path, "page", _every_key(rows) if is_answer else keys, varying
    )


def _keys(rows: list[Cells]) -> list[str]:
    counts = Counter(key for row in rows for key in row)
    return [key for key, count in counts.items() if count >= _RAREST_FIELD * len(rows)][:_MOST_FIELDS]


def _every_key(rows: list[Cells]) -> list[str]:
    """In the order that they came. Past the limit, the rarest are left out."""
    counts = Counter(key for row in rows for key in row)
    kept = dict(counts.most_common(_MOST_ANSWER_FIELDS))
    return [key for key in counts if key in kept]


def _varying(rows: list[Cells], keys: list[str]) -> list[str]:
    return [key for key in keys if any(row.get(key) != rows[0].get(key) for row in rows)]


def _richness(rows: list[Cells], keys: list[str]) -> int:
    return sum(len({row[key] for row in rows if isinstance(row.get(key), str)}) for key in keys)


def _record_set(path: Path, per: Literal["page", "record"], keys: list[str], varying: list[str]) -> RecordSet:
    fields: dict[str, str] = {}
    for key in sorted(keys, key=lambda key: key not in varying):
        steps = key.split(".")
        name = _snake("_".join([step for step in steps if step not in _WRAPPERS] or steps[-1:])) or "value"
        fields[key] = f"{name}_{len(fields) + 1}" if name in fields.values() else name
    name = _last_name(path) or ("pages" if per == "page" else "records")
    return RecordSet(name=name, per=per, path=list(path), fields=fields)


def _last_name(path: Sequence[str]) -> str:
    names = [_snake(step) for step in path[1:] if step not in _WRAPPERS]
    return next(filter(None, reversed(names)), "")


def _snake(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name))).lower()


def _flattened(record: Record, is_answer: bool, depth: int = 0) -> Cells:
    cells: Cells = {}
    for key, member in record.items():
        if key.startswith(("__", "$", "@", "_links")) or (type(member) is dict and _is_id(key)):
            continue
        if isinstance(member, dict):
            is_own = depth < (DEEPEST if is_answer else _FIELD_DEPTH)
            inner = _flattened(member, is_answer, depth + 1) if is_own else {}
            cells |= {f"{key}.{name}": cell for name, cell in inner.items()}
        elif isinstance(member, list):
            cells |= _array_cells(key, member)
        elif text := _text(member):
            cells[key] = text
    return cells


def _array_cells(key: str, items: list[Any]) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = defaultdict(list)
    for item in items:
        named = {f"{key}.{name}": v for name, v in item.items()} if isinstance(item, dict) else {key: item}
        for name, value in named.items():
            if ".__" not in name and (text := _text(value)):
                cells[name].append(text)
    return cells if len(cells) < _FEWEST_FIELDS else {}


def _text(value: Any) -> str:
    if isinstance(value, str):
        text = value.encode(errors="replace").decode()
        if _MARKUP.search(text):
            return text_of_markup(text)
        return "" if text == "$undefined" else " ".join(text.split())
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        text = format(Decimal(f"{value:.15g}"), "f")  # further digits are the noise of binary fractions
        # On a German page "1.299" would be typed as 1299. "1.2990" reads one way everywhere.
        return f"{text}0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
    return ""


@lru_cache(maxsize=4096)
def _names_address(key: str) -> bool:
    return bool(_ADDRESS_NAME.search(key))


def _absolute(key: str, cell: RawCell, url: str) -> RawCell:
    if not cell or not _names_address(key):
        return cell
    if isinstance(cell, list):
        return [_address(text, url) for text in cell]
    return _address(cell, url)


def _address(text: str, url: str) -> str:
    return (text.startswith("/") and resolve(url, text)) or text
