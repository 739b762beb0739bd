"""A template as JSON. The tables come first, and are the user's to edit; the learned part follows."""

import json
import re
import zlib
from collections import Counter
from typing import Any, NamedTuple

from sitesift.errors import TemplateError
from sitesift.extraction.column_selectors import obey_selectors, write_selectors
from sitesift.extraction.engines import LayoutEngine, PaperEngine
from sitesift.extraction.json_form import built, plain
from sitesift.extraction.schema import Column, Hint, TableSpec

FORMAT = 3
_ENGINES: dict[str, type[LayoutEngine | PaperEngine]] = {"default": LayoutEngine, "paper": PaperEngine}


class Contents(NamedTuple):
    tables: list[TableSpec]
    engine: LayoutEngine | PaperEngine
    notes: dict[str, Any]
    hints: list[Hint]
    migrated: dict[str, Any] | None = None  # the learned part as format 1 had it


def dump(contents: Contents) -> str:
    write_selectors(contents.tables, contents.engine)
    tables = [
        {"name": t.name, "hidden": t.hidden, "per": t.per, "id": t.id}
        | ({"selector": t.selector} if t.selector else {})
        | ({"unshown": t.unshown} if t.unshown else {})
        | {"columns": list(map(_column, t.columns))}
        for t in contents.tables
    ]
    learned = plain(contents.engine)
    for layout in learned.get("tables", {}).values():
        layout["columns"] = dict(sorted(layout["columns"].items()))  # their rank changes with the sample
    mode = "paper" if isinstance(contents.engine, PaperEngine) else "default"
    whole = {"sitesift_template": FORMAT, "tables": tables, "mode": mode, "learned": learned}
    if contents.migrated:
        whole |= {"sitesift_template": 1, "learned": contents.migrated}
    return _lay_out(whole | {"hints": plain(contents.hints), "notes": contents.notes}, "") + "\n"


def _column(column: Column) -> dict[str, Any]:
    """What a user edits comes first."""
    selector = {"selector": column.selector} if column.selector else {}
    return {"name": column.name, "hidden": column.hidden, **selector, **plain(column)}


def _lay_out(value: Any, indent: str) -> str:
    """Indented, but with a line for each column and each slot, so that a change touches few lines."""
    inner = indent + " "
    if _is_one_line(value):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _lay_out(each, inner) for each in value) + f"\n{indent}]"
    lines = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_lay_out(each, inner)}"
        for key, each in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _is_one_line(value: Any) -> bool:
    if isinstance(value, list):
        are_positions = all(isinstance(each, dict) and "profile" in each for each in value)
        return all(map(_is_one_line, value)) if are_positions else not isinstance(value[0], dict)
    if not isinstance(value, dict) or "fields" in value:
        return True
    if "key" in value:
        return "children" not in value and _is_one_line(value.get("positions"))
    return not any(isinstance(each, dict) or not _is_one_line(each) for each in value.values())


def load(text: str | bytes, source_name: str) -> Contents:
    try:
        whole = json.loads(text)
        if not isinstance(whole, dict) or "sitesift_template" not in whole:
            raise TemplateError(f"{source_name} is not a sitesift template. Make one with `sitesift learn`.")
        version = built(int, whole["sitesift_template"], "sitesift_template")
        if version > FORMAT:
            raise TemplateError(
                f"{source_name} was saved by a later version of sitesift. Upgrade to read it."
            )
        if migrated := whole["learned"] if version == 1 and whole["mode"] == "default" else None:
            from sitesift.extraction.migration import from_format_1

            whole["learned"] = from_format_1(migrated)
        _give_ids(whole["tables"])
        tables = built(list[TableSpec], whole["tables"], "tables")
        engine = built(_ENGINES[whole["mode"]], whole["learned"], "learned")
        obey_selectors(tables, engine)
        _check(tables, engine)
        write_selectors(tables, engine)  # earlier formats had none
        notes = built(dict[str, Any], whole.get("notes", {}), "notes")
        if version < 3:
            from sitesift.extraction.earlier_types import keep_measures_as_text

            keep_measures_as_text(tables, notes)
        return Contents(tables, engine, notes, built(list[Hint], whole.get("hints", []), "hints"), migrated)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, re.error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise TemplateError(
            f"The template {source_name} is damaged: {cause}. Mend it, or learn it again."
        ) from None


def _give_ids(tables: Any) -> None:
    """A column that the user adds needs only a name and a selector."""
    for table in built(list[dict[str, Any]], tables, "tables"):
        for column in table["columns"] if isinstance(table["columns"], list) else ():
            if isinstance(column, dict) and "selector" in column and "id" not in column:
                column["id"] = f"{zlib.crc32(json.dumps([table['id'], column['name']]).encode()):08x}"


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
