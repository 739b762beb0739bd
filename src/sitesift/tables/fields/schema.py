"""What `--fields` asks for: plain names, or a row's JSON Schema, which a class or a dict of types gives."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from sitesift.errors import InputError
from sitesift.extraction.edits import checked
from sitesift.extraction.meaning.field import Field
from sitesift.files import read_json

Json: TypeAlias = dict[str, Any]
Fields: TypeAlias = Sequence[str] | os.PathLike[str] | Mapping[str, Any] | type

_DEEPEST = 20  # references that lead to one another
# Where a field may be of several types, it is read as the first of these.
_TYPES = ("array", "number", "integer", "boolean", "string")


@dataclass(frozen=True, slots=True)
class Schema:
    fields: list[Field]
    document: Json = field(default_factory=dict)  # empty for plain names
    required: list[str] = field(default_factory=list)  # and never null
    model: type | None = None  # of the instances that are wanted

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.fields]


def schema_of(given: Fields) -> Schema:
    if isinstance(given, type):
        return _from_document(_of_class(given), given.__name__, given)
    if isinstance(given, Mapping):
        if isinstance(given.get("properties"), Mapping) or given.keys() & {"$schema", "$ref"}:
            return _from_document(dict(given), "The schema")
        return _from_document(_of_types(given), "The dict of types")
    names = [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(names, Sequence) or not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError(
            "`fields` takes names, a JSON Schema or its file, a dict of types, a model or a dataclass."
        )
    if files := [name for name in names if not isinstance(name, str) or name.lower().endswith(".json")]:
        if len(names) > 1:
            raise InputError(f"{files[0]} gives all the fields. Put the other names in it.")
        return _from_document(read_json(Path(files[0])), str(files[0]))
    return Schema(_distinct([Field(checked(name)) for text in names for name in str(text).split(",")]))


def _of_class(model: type) -> Json:
    import pydantic

    try:
        return pydantic.TypeAdapter(model).json_schema()
    except (pydantic.PydanticUserError, NameError) as error:
        raise InputError(f"{model.__name__} gives no schema: {str(error).splitlines()[0]}") from None


def _of_types(types: Mapping[str, Any]) -> Json:
    """A value is a type such as `float`, JSON Schema's name for one, or the schema of one field."""
    import pydantic

    written = {
        n: {"type": t} if isinstance(t, str) else t for n, t in types.items() if isinstance(t, str | dict)
    }
    try:
        adapters = [(n, "validation", pydantic.TypeAdapter(t)) for n, t in types.items() if n not in written]
        schemas, shared = pydantic.TypeAdapter.json_schemas(adapters)  # type: ignore[arg-type]
    except pydantic.PydanticUserError as error:
        raise InputError(f"The dict of types gives no schema: {str(error).splitlines()[0]}") from None
    return {
        **shared,
        "properties": {n: written[n] if n in written else schemas[n, "validation"] for n in types},
    }


def _from_document(document: Any, source: str, model: type | None = None) -> Schema:
    from jsonschema import SchemaError, validators

    if not isinstance(document, dict):
        raise InputError(
            f'{source} is no JSON Schema. Write {{"properties": {{"price": {{"type": "number"}}}}}}'
        )
    try:
        validators.validator_for(document).check_schema(document)
    except SchemaError as error:
        raise InputError(
            f"{source} is no valid JSON Schema: at {error.json_path}, {error.message}."
        ) from None
    _check_references(document, document, source)
    row = _resolved(document, document)
    row = _resolved(row["items"], document) if isinstance(row.get("items"), dict) else row
    if not (properties := row.get("properties")):
        raise InputError(f'{source} names no field. List them under "properties".')
    if unknown := [name for name in row.get("required", ()) if name not in properties]:
        raise InputError(f'{source} requires {unknown[0]!r}, which is not among its "properties".')
    fields = _distinct([_field(name, its, document, source) for name, its in properties.items()])
    required = [
        n for n in row.get("required", ()) if "null" not in _types(_branches(properties[n], document))
    ]
    return Schema(fields, {**document, "properties": properties}, required, model)


def _check_references(part: Any, document: Json, source: str) -> None:
    """Nothing is ever fetched for a schema."""
    if isinstance(part, dict) and isinstance(reference := part.get("$ref"), str):
        try:
            _target(reference, document)
        except (LookupError, TypeError):
            raise InputError(
                f"{source} refers to {reference}, which is not in it. Write that part out."
            ) from None
    for each in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _check_references(each, document, source)


def _target(reference: str, document: Json) -> Any:
    start, *steps = reference.split("/")
    if start != "#":
        raise LookupError(reference)
    target = document
    for step in steps:
        target = target[step.replace("~1", "/").replace("~0", "~")]
    return target


def _resolved(part: Any, document: Json) -> Json:
    """With what it refers to written out."""
    merged = dict(part) if isinstance(part, dict) else {}
    for _ in range(_DEEPEST):
        others = [
            *merged.pop("allOf", ()),
            *([_target(merged.pop("$ref"), document)] if "$ref" in merged else ()),
        ]
        if not others:
            return merged
        for other in (each for each in others if isinstance(each, dict)):
            properties = other.get("properties", {}) | merged.get("properties", {})
            required = [*other.get("required", ()), *merged.get("required", ())]
            merged = other | merged | {"properties": properties, "required": required}
    raise InputError("The schema's references lead in a circle.")


def _branches(part: Any, document: Json) -> list[Json]:
    """`float | None` has two."""
    own = _resolved(part, document)
    return [own | _resolved(each, document) for each in (*own.get("anyOf", ()), *own.get("oneOf", ()))] or [
        own
    ]


def _types(branches: Sequence[Json]) -> dict[str, Json]:
    types: dict[str, Json] = {}
    for branch in branches:
        given = branch.get("type") or [_type_of(value) for value in branch.get("enum", ())]
        for name in [given] if isinstance(given, str) else given:
            types.setdefault(name, branch)
    return types


def _type_of(value: object) -> str:
    names = {bool: "boolean", int: "integer", float: "number", str: "string"}
    return names.get(type(value), "null")


def _field(name: str, part: Any, document: Json, source: str) -> Field:
    branches = _branches(part, document)
    types = _types(branches)
    type_ = next((each for each in _TYPES if each in types), "")
    own = types.get(type_, branches[0])
    inner = _branches(own.get("items"), document) if type_ == "array" else [own]
    if (not type_ and "object" in types) or (type_ == "array" and _types(inner).keys() & {"object", "array"}):
        raise InputError(
            f"{source}: {name} has fields of its own, and a cell has none. Make each a field of the row."
        )
    words = [
        value for each in inner for value in each.get("enum", [each.get("const")]) if isinstance(value, str)
    ]
    description = _resolved(part, document).get("description") or own.get("description", "")
    type_ = type_ or ("string" if words or own.get("format") else "")
    return Field(checked(name), type_, own.get("format", ""), description, tuple(words))


def _distinct(fields: list[Field]) -> list[Field]:
    if len({each.name.casefold() for each in fields}) < len(fields):
        raise InputError("A field is named twice in --fields. Name each once.")
    return fields
