"""HTML tables, reshaped to what a Markdown table can hold."""

import re

from sitesift.page.parse import Element

# Wider spans mean "the whole row", and would only add empty columns.
_WIDEST_SPAN = 30
# Bounds the cells that a few tall ones can add to a table.
_MOST_FILLED_COLUMNS = 100


def reshape_tables(content: Element) -> None:
    for table in content.select("table"):
        if _is_layout(table):
            _undo(table)
        else:
            _square(table)


def _rows(table: Element) -> list[Element]:
    return table.select(":scope > * > tr")


def _cells(row: Element) -> list[Element]:
    return row.select(":scope > :is(td, th)")


def _is_layout(table: Element) -> bool:
    """Whether it only places things, or holds what a line of a Markdown table cannot."""
    rows = _rows(table)
    return (
        table.attr("role") == "presentation"
        or len(rows) < 2
        or table.select_one("table, h1, h2") is not None
        or (
            table.find("th") is None
            and (table.find("pre") is not None or all(len(_cells(row)) < 2 for row in rows))
        )
    )


def _undo(table: Element) -> None:
    for row in _rows(table):
        for cell in _cells(row):
            cell.tag = "div"
        row.tag = "div"
    for part in (table, *table.select(":scope > :is(caption, thead, tbody, tfoot)")):
        part.tag = "div"


def _square(table: Element) -> None:
    """Markdown has no spans: a cell's text is repeated in the rows it covers, and blanks fill its columns."""
    for caption in table.select(":scope > caption"):
        caption.tag = "p"
        table.insert_before(caption)
    if not table.select_one("[colspan], [rowspan]"):
        return
    covered: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that it covers
    for number, row in enumerate(_rows(table)):
        waiting = _cells(row)[::-1]
        covered = {column: cover for column, cover in covered.items() if cover[1] >= number}
        placed: list[Element] = []
        while waiting or len(placed) <= max(covered, default=-1):
            if len(placed) in covered or not waiting:
                placed.append(_cell(covered.get(len(placed), ("", 0))[0]))
                continue
            cell = waiting.pop()
            last_row = number + _take_span(cell, "rowspan") - 1
            for part in (
                cell,
                *(_cell("") for _ in range(min(_take_span(cell, "colspan"), _WIDEST_SPAN) - 1)),
            ):
                if last_row > number and len(placed) < _MOST_FILLED_COLUMNS:
                    covered[len(placed)] = (part.text, last_row)
                placed.append(part)
        row.extend(placed)


def _take_span(cell: Element, name: str) -> int:
    span = re.match(r"\s*([0-9]{1,5})", str(cell.attrs.pop(name, "")))
    return max(1, int(span[1])) if span else 1


def _cell(text: str) -> Element:
    cell = Element("td")
    cell.text = text
    return cell
