"""`--report`: for each site, table and column, where it is read from, why, how surely, and how full it is."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sitesift.extraction.schema import Column
from sitesift.extraction.template import Template
from sitesift.files import replacing
from sitesift.tables.fields.asking import SiteFields
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.gate import Failure, fills
from sitesift.tables.table import Table, TableColumn

FORMAT = 1


def write_report(
    path: Path,
    tables: Sequence[Table],
    templates: Sequence[Template],
    sites: Sequence[SiteFields],
    failures: Sequence[Failure],
) -> None:
    by_site: dict[str, list[dict[str, Any]]] = {}
    for table in tables:
        for site, entry in _of_fields(table, sites) if table.id == FIELDS else _of_table(table, templates):
            by_site.setdefault(site, []).append(entry)
    report = {
        "sitesift_report": FORMAT,
        "sites": [{"site": site, "tables": entries} for site, entries in by_site.items()],
        "failures": [asdict(failure) for failure in failures],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(report, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def _of_fields(table: Table, sites: Sequence[SiteFields]) -> Iterator[tuple[str, dict[str, Any]]]:
    types = {column.id: column.type.name for column in table.columns}
    for site in sites:
        columns = [{"name": each.name, "type": types.get(each.name)} | asdict(each) for each in site.fields]
        yield site.site, {"name": table.name, "rows": site.rows, "columns": columns}


def _of_table(table: Table, templates: Sequence[Template]) -> Iterator[tuple[str, dict[str, Any]]]:
    shown = [column for column in table.shown if column.id[0] != "_"]
    about = {column.id: _about(column, templates) for column in shown}
    for site, fill in fills(table, about).items():
        columns = [about[column.id] | {"fill": round(fill.share(column.id), 3)} for column in shown]
        yield site, {"name": table.name, "rows": fill.rows, "columns": columns}


def _about(column: TableColumn, templates: Sequence[Template]) -> dict[str, Any]:
    """A collection's column has its template's id, after that of its design or of its list."""
    own_id = column.id.rpartition(":")[2]
    every = ((template, each) for template in templates for spec in template.tables for each in spec.columns)
    holders = [pair for pair in every if pair[1].id == own_id]
    template, own = max(holders, key=lambda pair: pair[1].name == column.name, default=(None, Column("", "")))
    evidence = [
        f"the example {hint.example!r}"
        if hint.example
        else "a selector"
        if hint.selector
        else "other columns"
        for hint in (template.hints if template else ())
        if hint.made(own)
    ]
    confidence = 1.0 if evidence else own.confidence if own.role else None
    if own.role and not evidence:
        evidence.append(f"judged to be the {own.role}")
    evidence += ["a label of the page"] * ("::label(" in own.selector)
    evidence += ["declared by the page"] * (own.source == "metadata")
    return {
        "name": column.name,
        "type": column.type.name,
        "source": own.source,
        "selector": own.selector,
        "sample": own.examples,
        "confidence": confidence,
        "evidence": evidence,
    }
