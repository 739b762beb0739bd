"""The Dublin Core records of OAI-PMH repositories, as a table."""

from dataclasses import asdict
from typing import TypeAlias

import orjson

from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.store import Record, Store
from sitesift.tables.update.ledger import Ledger

RecordRows: TypeAlias = dict[tuple[str, str], dict[str, RawCell]]  # by repository and identifier

RECORDS = "oai"
_SETTING = "record_table"
_FIRST = ("title", "creator", "date", "description", "subject", "url")


def records_spec(store: Store) -> TableSpec | None:
    """It has no template, so the collection keeps the user's edits."""
    saved = store.setting(_SETTING)
    return (
        TableSpec(**saved | {"columns": [Column(**column) for column in saved["columns"]]}) if saved else None
    )


def save_records_spec(store: Store, spec: TableSpec) -> None:
    store.set_setting(_SETTING, asdict(spec))


def read_records(store: Store) -> RecordRows:
    """The most relevant first."""
    records = sorted(store.records(), key=lambda record: -(record.relevance or 0))
    return {(record.repository, record.identifier): _cells(record) for record in records}


def with_columns_for(records: RecordRows, spec: TableSpec | None) -> TableSpec | None:
    if fields := {name for cells in records.values() for name in cells}:
        spec = spec or TableSpec(RECORDS, "records", "record", [])
        fields -= {column.id for column in spec.columns}
        ranked = dict.fromkeys([*_FIRST, *sorted(fields)])
        spec.columns += [Column(name, name, "metadata") for name in ranked if name in fields]
    return spec


def stored_records(ledger: Ledger) -> RecordRows:
    """The last run's."""
    rows = ledger.db.execute("SELECT * FROM records")
    return {(repository, identifier): orjson.loads(cells) for repository, identifier, cells in rows}


def save_records(ledger: Ledger, records: RecordRows) -> None:
    ledger.db.execute("DELETE FROM records")
    packed = ((*key, orjson.dumps(cells)) for key, cells in records.items())
    ledger.db.executemany("INSERT INTO records VALUES (?, ?, ?)", packed)


def _cells(record: Record) -> dict[str, RawCell]:
    cells: dict[str, RawCell] = {
        name: values[0] if len(values) == 1 else values for name, values in record.fields.items()
    }
    cells |= {"url": record.landing_url, "datestamp": record.datestamp}
    return {name: cell for name, cell in cells.items() if cell}
