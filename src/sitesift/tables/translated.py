"""Which columns of a template from format 1 its translation does not read, where no stored rows can tell."""

from collections.abc import Sequence

from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.tables.table import Table

_COMPARED = 80  # characters of a value that were saved as an example


def unread_columns(template: Template, specs: Sequence[TableSpec], tables: Sequence[Table]) -> list[str]:
    """As `table.column`. The template says which columns had values, which always did, and what some were."""
    names = []
    for spec, table in zip(specs, tables, strict=True):
        layout = template.engine.tables.get(spec.id) if isinstance(template.engine, LayoutEngine) else None
        if layout is None:
            continue
        filled = {column.id: column.filled for column in table.columns}
        lacking = _lacking_examples(spec, table)
        for column in spec.columns:
            has_gaps = column.id in layout.usual and filled[column.id] < len(table)
            if has_gaps or not filled[column.id] or column.id in lacking:
                names.append(f"{spec.name}.{column.name}")
    return names


def _lacking_examples(spec: TableSpec, table: Table) -> set[str]:
    """The columns without one of their examples, if these seem to be the pages that those came from."""
    unseen = {
        column.id: {each for each in column.examples if not each.startswith("file:")}
        for column in spec.columns
    }
    asked = [id_ for id_, examples in unseen.items() if examples]
    for batch in table.source():
        for id_ in asked:
            texts = (cell if isinstance(cell, str) else " ".join(cell) for cell in batch[id_] if cell)
            unseen[id_] -= {text[:_COMPARED] for text in texts}
    lacking = {id_ for id_ in asked if unseen[id_]}
    return lacking if 2 * len(lacking) < len(asked) else set()


def translation_note(unread: Sequence[str]) -> str:
    fault = f"These columns lack cells that it may have given: {', '.join(unread)}." if unread else ""
    return (
        "The template is from an earlier release, and was translated; its file is as it was. "
        f"{fault or 'Some cells may differ.'} "
        "To renew it and keep your edits: sitesift learn PAGES -o TEMPLATE"
    )
