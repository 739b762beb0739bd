"""Translating a template of format 1 into today's. Ids, names and edits stay as they were.

Format 1 had one tree of slots for the whole page. Each list in it becomes a selector, with its own tree.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, TypeAlias

from sitesift.extraction.markup.features import as_css
from sitesift.extraction.markup.values import FORMAT_1_TEXT, PRICES
from sitesift.extraction.matching.labels import label_key
from sitesift.extraction.matching.records import HEADING
from sitesift.extraction.matching.slots import LABEL, PROSE, ROW, TEXT

Json: TypeAlias = dict[str, Any]

_READS = {"text": FORMAT_1_TEXT, "price": "text", "payable": "text"}
_PICKS = {"all": "array", "aligned": "array"}


def from_format_1(learned: Json) -> Json:
    root = learned["root"]
    tables = {id_: _table(root, table) for id_, table in learned["tables"].items()}
    return {key: value for key, value in learned.items() if key != "root"} | {"tables": tables}


def _table(root: Json, table: Json) -> Json:
    prices = {
        name
        for recipe in table["columns"].values()
        if recipe.get("needs")
        for name in (*recipe["fields"], *recipe["needs"])
    }
    prices |= {
        name for slot in _walk(root) for read, name in slot.get("fields", {}).items() if read == "payable"
    }
    ways = [_way_to(path[-1], [root]) for path in table["paths"] if path]
    records = [way[-1] for way in ways] or [root]
    # What a record took from the list around it, or from a scattered heading, is the heading over it.
    inside = {
        name
        for record in records
        for slot in _walk(record, scattered=False)
        for name in slot.get("fields", {}).values()
    }
    columns = {
        id_: _recipe(recipe, prices, inside if ways else None) for id_, recipe in table["columns"].items()
    }
    usual = table.get("usual", [])
    firsts = {id_: next(iter(columns[id_]["fields"]), "") for id_ in usual}
    own = [id_ for id_, first in firsts.items() if first != HEADING and ":" not in first]
    return {
        "records": _finder(ways) if ways else None,
        "roots": [_by_place(_slot(record, "", [], prices)) for record in records],
        "columns": columns,
        "usual": usual,
        "core": own[:2] if ways else own[:4],
        "optional": table.get("optional", False),
    }


def _recipe(old: Json, prices: set[str], inside: set[str] | None) -> Json:
    fields = old["fields"]
    if inside is not None and inside.isdisjoint(fields):
        return {"fields": [HEADING]}
    if len(fields) > 1 and prices.issuperset(fields) and not (old.get("needs") or old.get("within")):
        # The first place with a price gave the cell, and not the lowest of them all.
        return {
            "fields": [],
            "pick": "first",
            "merged": [_recipe({"fields": [f]}, prices, None) for f in fields],
        }
    if old.get("needs") or (not old.get("within") and prices.issuperset(fields)):
        return {
            "fields": [f"{name}$" for name in (*fields, *old.get("needs", []))],
            "pick": "old_price" if old.get("needs") else "price",
        }
    # A step in JSON-LD is now its property's own value.
    fields = [
        *fields,
        *(name.partition(".itemListElement")[0].removesuffix(".text") for name in fields if ":" in name),
    ]
    pick = _PICKS.get(old.get("pick", "all"), old.get("pick")) if old.get("within") else "one"
    return {
        "fields": list(dict.fromkeys(fields)),
        "pick": pick,
        "merged": [{"fields": [name]} for name in old.get("unless", [])],
    }


def _inner(slot: Json, scattered: bool = True) -> list[Json]:
    return [
        *slot.get("positions", []),
        *slot.get("layout", {}).get("slots", []),
        *slot.get("scattered", []) * scattered,
    ]


def _walk(slot: Json, scattered: bool = True) -> Iterator[Json]:
    yield slot
    for each in _inner(slot, scattered):
        yield from _walk(each, scattered)


def _way_to(list_id: str, way: list[Json]) -> list[Json]:
    if way[-1].get("list_id") == list_id:
        return way
    return next(filter(None, (_way_to(list_id, [*way, each]) for each in _inner(way[-1]))), [])


def _kinds(token: str, layout: Json) -> list[Json]:
    tokens = layout.get("prose", []) if token == PROSE else [token, token.rpartition(":")[0]]
    return [kind for kind in layout.get("kinds", []) if kind["token"] in tokens]


def _finder(ways: Sequence[list[Json]]) -> Json:
    *_, parent, record = ways[0]
    layout = parent.get("layout", {})
    finder: Json = {"selector": ", ".join(map(_selector, ways))}
    grid = layout.get("grid") if record["token"] == ROW else record.get("layout", {}).get("grid")
    if grid is not None and grid.get("named", True):
        row = record if record["token"] == ROW else record["layout"]["slots"][0]
        return finder | {"extent": "grid", "members": row["layout"].get("met", [])}
    if record["token"] == ROW:
        return {"selector": ", ".join(f"{_selector(way)} > tbody > tr" for way in ways)}
    if "members" in record and record not in parent.get("scattered", []):
        kinds = (kind for token in record["members"] for kind in _kinds(token, layout))
        forms = (
            kind["tag"] + "".join(f for f in seen if f[0] == ".") for kind in kinds for seen in kind["seen"]
        )
        return finder | {
            "extent": "run" if _kinds(record["token"], layout) else "stanzas",
            "members": sorted(forms),
        }
    return finder


def _selector(way: Sequence[Json]) -> str:
    selector, gap = "body", " > "
    for parent, slot in pairwise(way):
        if slot in parent.get("scattered", []):
            selector = slot["token"]
        elif kinds := _kinds(slot["token"], parent.get("layout", {})):
            selector += gap + _step(kinds[0], parent["layout"]["kinds"])
            gap = " " if slot.get("members") else " > "
        elif slot["token"].startswith(LABEL):
            gap = " "
    return selector


def _step(kind: Json, siblings: Sequence[Json]) -> str:
    """One with no marks of its own is known by lacking its siblings'. It may still be `odd` or `even`."""
    tag: str = kind["tag"]
    if kind["seen"] != [[]]:
        return tag + _marks(kind)
    others = [marks for each in siblings if each["tag"] == tag and (marks := _marks(each))]
    return f"{tag}:not({','.join(others)})" if others else tag


def _marks(kind: Json) -> str:
    """A class may have lost its hash."""
    core = kind.get("core", [])
    return "".join(f'[class*="{f[1:]}"]' if f[0] == "." and '"' not in f else as_css(f) for f in core)


def _slot(old: Json, key: str, spellings: list[str], prices: set[str]) -> Json:
    reads = {_READS.get(read, read): name for read, name in old.get("fields", {}).items()}
    if priced := [name for read, name in reads.items() if name in prices and read[0] != "@"]:
        reads[PRICES] = f"{priced[0]}$"
    slot: Json = {"key": key, "spellings": spellings, "reads": reads}
    slot["many"] = old.get("take") in ("records", "prose", "nth") or old.get("several", False)
    if old.get("take") == "nth":
        positions = [
            _slot(each, str(n), [], prices) | {"profile": _profile(each)}
            for n, each in enumerate(old["positions"])
        ]
        return slot | {"positions": positions, "fixed": old.get("fixed", False)}
    layout = old.get("layout", {})
    if "grid" in layout:
        return slot | {"children": _rows(layout, prices)}
    by_key = sorted(layout.get("slots", []), key=lambda each: _key(each, layout))
    children = {
        key: _child(list(same), key, layout, prices)
        for key, same in groupby(by_key, lambda s: _key(s, layout))
    }
    for kind in layout.get("kinds", []):  # siblings that must not be mistaken for those that are read
        key = PROSE if kind["token"] in layout.get("prose", []) else kind["token"]
        children.setdefault(key, {"key": key, "spellings": _spellings(key, layout)})
    known = (each.partition(" ")[2] for each in layout.get("labels", {}).get("known", []))
    labels = {*known, *layout.get("met", [])} if "labels" in layout else set()
    in_rows = "tags" not in layout.get("labels", {})
    return slot | {
        "children": list(children.values()),
        "labels": dict.fromkeys(sorted(map(label_key, labels)), in_rows),
    }


def _by_place(row: Json) -> Json:
    """The cells of a table with no header went by "#1", "#2" and so on. They are now a row's positions."""
    cells = {child["key"]: child for child in row.get("children", [])}
    if not cells or not all(key.startswith(f"{LABEL}#") for key in cells):
        return row
    count = max(int(key[2:]) for key in cells)
    positions = [cells.get(f"{LABEL}#{n + 1}", {}) | {"key": str(n)} for n in range(count)]
    return row | {
        "children": [{"key": "td", "spellings": ["td", "th"], "many": True, "positions": positions}]
    }


def _rows(layout: Json, prices: set[str]) -> list[Json]:
    """A table within a row, whose cells were an array's items."""
    rows = [_slot(row, ROW, [], prices) for row in layout.get("slots", [])]
    return [row | {"many": True} for row in rows]


def _key(slot: Json, layout: Json) -> str:
    token: str = slot["token"]
    return token.rpartition(":")[0] if token.rpartition(":")[0] in layout.get("shaped", []) else token


def _spellings(key: str, layout: Json) -> list[str]:
    spelled = [
        " ".join([kind["tag"], *seen]) for kind in _kinds(key, layout) for seen in kind.get("seen", [])
    ]
    return spelled + [TEXT] * (key == TEXT or (key == PROSE and TEXT in layout.get("prose", [])))


def _child(same: list[Json], key: str, layout: Json, prices: set[str]) -> Json:
    """Slots that had one token and were told apart by a landmark or a shape are now its positions."""
    spellings = _spellings(key, layout)
    if len(same) == 1 and "after" not in same[0] and same[0]["token"] == key:
        return _slot(same[0], key, spellings, prices)
    places = [
        (each, position)
        for each in sorted(same, key=layout["slots"].index)
        for position in each.get("positions", [each])
    ]
    positions = []
    for number, (old, position) in enumerate(places):
        shape = old["token"].removeprefix(key)
        marks = [f"<{token}" for token in old.get("follows", [old.get("after", "")])] + [
            shape,
            f":{shape}",
        ] * bool(shape)
        profile = dict.fromkeys(marks, 1.0) | _profile(position)
        positions.append(_slot(position, str(number), [], prices) | {"profile": profile})
    return {"key": key, "spellings": spellings, "many": True, "positions": positions}


def _profile(position: Json) -> dict[str, float]:
    marks = (mark for mark in position.get("profile", []) if mark)
    return {
        each: 1.0
        for mark in marks
        for each in ((f"^{mark[1:-1]}", f"${mark[1:-1]}") if mark[0] == '"' else (mark,))
    }
