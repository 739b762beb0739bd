"""What a collection remembers of `--fields`: the schema, where the choices are, and what each site gave."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from sitesift.errors import InputError
from sitesift.extraction.edits import Edits
from sitesift.extraction.schema import Column, TableSpec
from sitesift.store import Store
from sitesift.tables.fields.asking import Asking, FieldChoice, SiteFields
from sitesift.tables.fields.choices import CHOICES, Choices
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.fields.schema import Schema, schema_of

_NAMES, _SCHEMA, _CHOICES, _SITES = "fields", "fields_schema", "fields_choices", "fields_sites"
_EDITS = "fields_edits"


def save_schema(store: Store, schema: Schema) -> None:
    store.set_setting(_NAMES, schema.names)
    store.set_setting(_SCHEMA, schema.document)


def saved_schema(store: Store) -> Schema:
    names, document = store.setting(_NAMES, []), store.setting(_SCHEMA, {})
    if not document:
        return schema_of(names)
    schema = schema_of(document)
    return replace(schema, fields=sorted(schema.fields, key=lambda each: names.index(each.name)))


def keep_choices_in(store: Store, folder: Path) -> None:
    store.set_setting(_CHOICES, str(folder.resolve()))


def choices_folder(store: Store) -> Path:
    return Path(store.setting(_CHOICES, None) or store.folder / CHOICES)


def saved_asking(store: Store, blanks: Sequence[tuple[str, str]]) -> Asking | None:
    schema = saved_schema(store)
    if not schema.fields:
        return None
    return Asking(schema, Choices.load(choices_folder(store)), blanks, _edited_columns(store, schema))


def _edited_columns(store: Store, schema: Schema) -> list[Column]:
    """Edits hold for as long as the same fields are asked for."""
    edited = [
        Column(name, name, hidden=hidden, type=type_) for name, hidden, type_ in store.setting(_EDITS, [])
    ]
    return edited if {column.id for column in edited} == set(schema.names) else []


def edit_fields(store: Store, edits: Edits) -> None:
    """The table of fields may be typed, ordered and have columns hidden. Its names are those asked for."""
    schema = saved_schema(store)
    if edits.rename or edits.name:
        raise InputError("The names of the table of fields are those of --fields. Give other ones there.")
    if edits.types and schema.document:
        raise InputError("The types of these fields are the schema's. Change them there.")
    columns = _edited_columns(store, schema) or [Column(name, name) for name in schema.names]
    edits.apply(TableSpec(FIELDS, FIELDS, "record", columns))
    store.set_setting(_EDITS, [(column.id, column.hidden, column.type) for column in columns])


def saved_sites(store: Store) -> list[SiteFields]:
    return [SiteFields.from_json(each) for each in store.setting(_SITES, [])]


def save_sites(store: Store, asking: Asking) -> None:
    """A guess that holds from run to run is no surer for that, so it keeps its first confidence."""
    earlier = {(site.site, each.name): each for site in saved_sites(store) for each in site.fields}

    def as_first_judged(site: str, now: FieldChoice) -> FieldChoice:
        was = earlier.get((site, now.name))
        if was is None or was.pinned or now.pinned or (was.table, was.column) != (now.table, now.column):
            return now
        return replace(now, confidence=was.confidence, evidence=was.evidence)

    asking.sites = [replace(s, fields=[as_first_judged(s.site, f) for f in s.fields]) for s in asking.sites]
    store.set_setting(_SITES, [asdict(site) for site in asking.sites])
    asking.choices.save()
