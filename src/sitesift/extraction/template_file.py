"""A template as JSON. The tables come first, and are the user's to edit; the learned part follows."""

import json
import re
from collections import Counter
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints, is_typeddict

from sitesift.errors import TemplateError
from sitesift.extraction.engines import LayoutEngine, PaperEngine
from sitesift.extraction.schema import Hint, TableSpec

FORMAT = 3
_ENGINES: dict[str, type[LayoutEngine | PaperEngine]] = {"default": LayoutEngine, "paper": PaperEngine}


class Contents(NamedTuple):
    tables: list[TableSpec]
    engine: LayoutEngine | PaperEngine
    notes: dict[str, Any]
    hints: list[Hint]
    migrated: dict[str, Any] | None = None  # the learned part as format 1 had it


def dump(contents: Contents) -> str:
    tables = [
        {"name": t.name, "hidden": t.hidden, "per": t.per, "id": t.id}
        | ({"unshown": t.unshown} if t.unshown else {})
        | {"columns": [{"name": c.name, "hidden": c.hidden} | _plain(c) for c in t.columns]}
        for t in contents.tables
    ]
    mode = "paper" if isinstance(contents.engine, PaperEngine) else "default"
    whole = {"sitesift_template": FORMAT, "tables": tables, "mode": mode, "learned": _plain(contents.engine)}
    if contents.migrated:
        whole |= {"sitesift_template": 1, "learned": contents.migrated}
    return _lay_out(whole | {"hints": _plain(contents.hints), "notes": contents.notes}, "") + "\n"


def _plain(value: Any) -> Any:
    """JSON's own types, with defaults left out."""
    if is_dataclass(value):
        kept = ((f, getattr(value, f.name)) for f in fields(value) if f.name[0] != "_")
        return {
            f.name: _plain(v)
            for f, v in kept
            if v != (f.default if f.default_factory is MISSING else f.default_factory())
        }
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return sorted(value) if isinstance(value, set) else value


def _lay_out(value: Any, indent: str) -> str:
    """Indented, but with whatever is short or flat on one line."""
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    inner = indent + " "
    if not any(
        isinstance(child, dict) or (isinstance(child, list) and child and isinstance(child[0], dict))
        for child in children
    ):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _lay_out(each, inner) for each in value) + f"\n{indent}]"
    lines = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_lay_out(each, inner)}"
        for key, each in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def load(text: str | bytes, source_name: str) -> Contents:
    try:
        whole = json.loads(text)
        if not isinstance(whole, dict) or "sitesift_template" not in whole:
            raise TemplateError(f"{source_name} is not a sitesift template. Make one with `sitesift learn`.")
        version = _build(int, whole["sitesift_template"], "sitesift_template")
        if version > FORMAT:
            raise TemplateError(
                f"{source_name} was saved by a later version of sitesift. Upgrade to read it."
            )
        if migrated := whole["learned"] if version == 1 and whole["mode"] == "default" else None:
            from sitesift.extraction.migration import from_format_1

            whole["learned"] = from_format_1(migrated)
        tables = _build(list[TableSpec], whole["tables"], "tables")
        engine = _build(_ENGINES[whole["mode"]], whole["learned"], "learned")
        _check(tables, engine)
        notes = _build(dict[str, Any], whole.get("notes", {}), "notes")
        if version < 3:
            from sitesift.extraction.earlier_types import keep_measures_as_text

            keep_measures_as_text(tables, notes)
        return Contents(tables, engine, notes, _build(list[Hint], whole.get("hints", []), "hints"), migrated)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, re.error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise TemplateError(
            f"The template {source_name} is damaged: {cause}. Mend it, or learn it again."
        ) from None


_hints = cache(get_type_hints)


def _build(kind: Any, value: Any, name: str) -> Any:
    """Make the type that the dataclasses declare, checking as it goes."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any or (origin is Literal and value in arguments):
        return value
    if origin in (Union, UnionType):
        return None if value is None else _build(arguments[0], value, name)
    if (is_dataclass(kind) or is_typeddict(kind)) and isinstance(value, dict):
        hints = _hints(kind)
        if unknown := value.keys() - hints.keys():
            raise ValueError(f'"{min(unknown)}" is not a key of "{name}"')
        needed = (
            [f.name for f in fields(kind) if f.default is f.default_factory] if is_dataclass(kind) else hints
        )
        if missing := [key for key in needed if key not in value]:
            raise KeyError(missing[0])
        return kind(**{key: _build(hints[key], each, key) for key, each in value.items()})
    if origin in (list, set) and isinstance(value, list):
        return origin(_build(arguments[0], each, name) for each in value)
    if origin is dict and isinstance(value, dict):
        return {key: _build(arguments[1], each, name) for key, each in value.items()}
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise ValueError(f'"{name}" cannot be {json.dumps(value)[:40]}')


def _check(tables: list[TableSpec], engine: LayoutEngine | PaperEngine) -> None:
    if not tables:
        raise ValueError("it has no tables")
    for names in ([table.name for table in tables], *([c.name for c in table.columns] for table in tables)):
        for name, count in Counter(names).items():
            if count > 1 or not name.strip() or name.startswith("_"):
                raise ValueError(f'the name "{name}" is used twice, is blank or starts with "_"')
    for table in tables:
        if unknown := {column.id for column in table.columns} - engine.column_ids(table.id):
            raise ValueError(f'the id "{min(unknown)}" is not one that was learned')
    if isinstance(engine, LayoutEngine):
        engine.check_patterns()
