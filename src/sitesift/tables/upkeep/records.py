"""The Dublin Core records of OAI-PMH repositories, as a table."""

from dataclasses import asdict

import orjson

from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.store import Record, Store
from sitesift.tables.upkeep.ledger import Ledger, Row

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


def update_records(store: Store, ledger: Ledger, spec: TableSpec | None) -> TableSpec | None:
    """Put the records in the ledger, the most relevant first, and give each field a column."""
    ledger.drop(RECORDS)
    fields = set[str]()
    for record in sorted(store.records(), key=lambda record: -(record.relevance or 0)):
        cells = _cells(record)
        fields.update(cells)
        ledger.add([Row(RECORDS, record.repository, record.identifier, orjson.dumps(cells))])
    if fields:
        spec = spec or TableSpec(RECORDS, "records", "record", [])
        fields -= {column.id for column in spec.columns}
        ranked = dict.fromkeys([*_FIRST, *sorted(fields)])
        spec.columns += [Column(name, name, "metadata") for name in ranked if name in fields]
    return spec


def _cells(record: Record) -> dict[str, RawCell]:
    cells: dict[str, RawCell] = {
        name: values[0] if len(values) == 1 else values for name, values in record.fields.items()
    }
    cells |= {"url": record.landing_url, "datestamp": record.datestamp}
    return {name: cell for name, cell in cells.items() if cell}
