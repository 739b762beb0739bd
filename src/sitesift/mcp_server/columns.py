"""A table's columns, and each site's fields, as an agent is told of them: a short line each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitesift.mcp_server.answers import shortened
from sitesift.store import Store
from sitesift.tables.fields.asking import Candidate, FieldChoice, SiteFields
from sitesift.tables.fields.doubts import TRUSTED, WELL_FILLED, doubt_of
from sitesift.tables.reshaping import template_columns
from sitesift.tables.table import Table, as_text
from sitesift.tables.update.catalogue import Catalogue

_SAMPLES, _SAMPLE_CHARACTERS, _MOST_OTHERS = 2, 50, 3


def columns_of(table: Table, folder: Path) -> Iterator[dict[str, Any]]:
    with Store.open(folder) as store:
        learned = template_columns(Catalogue(store), table.id)
    first = next(table.source(), {})
    for column in sorted(table.columns, key=lambda column: column.hidden):
        if column.id.startswith("_"):
            continue
        texts = dict.fromkeys(as_text(cell) for cell in first.get(column.id, ()) if cell)
        fill = column.filled / max(len(table), 1)
        is_guess = any(
            own.role == column.name and own.confidence < TRUSTED for _, own in learned.get(column.id, ())
        )
        doubts = {
            column.note: bool(column.note),
            "its name is an unsure guess": is_guess,
            "mostly blank": fill < WELL_FILLED and not column.hidden,
        }
        doubt = "; ".join(words for words, holds in doubts.items() if holds)
        yield _said(
            name=column.name,
            type=column.type.name,
            sample=_sample(list(texts)),
            fill=_share(fill),
            hidden=column.hidden,
            doubt=shortened(doubt),
        )


def fields_of(site: SiteFields, *, with_others: bool) -> dict[str, Any]:
    fields = {field.name: field_of(field, with_others=with_others) for field in site.fields}
    return {"site": site.site, "rows": site.rows, "fields": fields}


def field_of(field: FieldChoice, *, with_others: bool = False) -> dict[str, Any]:
    """Its other candidates come with any doubt."""
    doubt = doubt_of(field)
    others = field.candidates[:_MOST_OTHERS] if doubt or with_others else []
    return _said(
        **(_candidate(field) if field.column else {}),
        fill=_share(field.fill) if field.column else "",
        pinned=field.pinned and not field.absent,
        absent=field.absent,
        doubt=doubt,
        others=list(map(_candidate, others)),
    )


def _candidate(each: Candidate) -> dict[str, Any]:
    return {"column": each.column, "sample": _sample(each.sample), "confidence": round(each.confidence, 2)}


def _sample(texts: list[str]) -> list[str]:
    return [shortened(text, _SAMPLE_CHARACTERS) for text in texts[:_SAMPLES]]


def _share(fill: float) -> str:
    """Said only where some rows are blank."""
    return "" if fill >= 1 else f"{int(100 * fill)}%"


def _said(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
