"""A table as rows whose cells carry their headers, with `rowspan` and `colspan` spread out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from sitesift.extraction.markup.parts import Row
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.markup.text import text_of
from sitesift.page.parse import Element, path_finder

TABLES = "table,[role=table],[role=grid]"
SECTION = "section"  # the header given to a row that spans the table and heads the rows below it
_HEADER_CELL = "th,[role=columnheader]"
_MOST_COLUMNS = 200
_ROWS_READ = 12  # to find the header
_LONGEST_HEADER = 60
_SPAN = re.compile(r"\s*\+?([0-9]{1,5})(?![0-9])")

_groups_in, _rows_in, _cells_in = map(path_finder, ("thead|tbody", "tr", "td|th"))

# A row's cells, one for every column that they cover, and whether it is in the head.
_Line = tuple[list[Element], bool]


def header_of(table: Element) -> list[str]:
    """Empty where the table has none."""
    return header_in(next(rows_of(table), Row()))


def header_in(row: Row) -> list[str]:
    names = [header for header, _ in row if header != SECTION]
    return names if 2 * sum(name[0] != "#" for name in names) >= len(names) else []


def rows_of(table: Element) -> Iterator[Row]:
    """The rows under the table's header. A header that comes again is no row."""
    lines = _lines(table)
    first = list(islice(lines, _ROWS_READ))
    plain = _plain_header(first)
    heads: list[list[Element]] = []
    headers: list[str] = []
    last_head: list[str] = []
    section: list[tuple[str, Element]] = []
    for cells, in_head in chain(first, lines):
        if len(cells) < 2 or cells[0] == cells[-1]:
            if cells and heads and not in_head and len(cells[0].text.strip()) < 2 * _LONGEST_HEADER:
                is_advert = headers and not section and _is_link_away(cells[0])
                section = [(SECTION, cells[0])] if cells[0].text.strip() and not is_advert else section
        elif in_head or _all_headers(cells) or (plain and _texts(cells, plain) == plain):
            heads = [cells] if headers else [*heads, cells]
            headers, last_head = [], _texts(cells)
        elif heads and _texts(cells, last_head) != last_head:
            if len(headers) < len(cells):
                headers = _headers(heads, len(cells))
            row = Row(zip(headers, cells, strict=False))
            row += section
            yield row


def head_and_lines(table: Element) -> tuple[list[Element], list[list[Element]]]:
    """The last row of header cells, and the other rows. A cell is there for each column that it covers."""
    head: list[Element] = []
    lines: list[list[Element]] = []
    for cells, in_head in _lines(table):
        if len(cells) > 1 and not (in_head or _all_headers(cells)):
            lines.append(cells)
        elif len(cells) > 1 and not lines:
            head = cells
    if (
        not head
        and lines
        and not any(character.isdigit() for character in lines[0][0].text)
        and _has_spans(lines[0])
    ):
        head = lines.pop(0)
    return head, lines


def _has_spans(cells: list[Element]) -> bool:
    return 1 < len(set(cells)) < len(cells)


def _is_link_away(cell: Element) -> bool:
    link = cell.select_one("a[href]:not([href^='#'])")
    return link is not None and link.text.strip() == cell.text.strip()


def _lines(table: Element) -> Iterator[_Line]:
    if table.tag != "table":
        for row in table.select("[role=row]"):
            yield row.select("[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]"), False
        return
    for group in _groups_in(table):
        in_head = group.tag == "thead"
        above: dict[int, tuple[Element, int]] = {}
        spans = group.select_one("[colspan],[rowspan]") is not None
        for row in _rows_in(group):
            cells = _cells_in(row)
            yield (_spread(cells, above) if spans else cells), in_head


def _spread(cells: list[Element], above: dict[int, tuple[Element, int]]) -> list[Element]:
    line: list[Element] = []
    pending = cells[::-1]
    while len(line) < _MOST_COLUMNS and (pending or any(column >= len(line) for column in above)):
        if len(line) in above:
            cell, left = above.pop(len(line))
            covered = 1
        elif pending:
            cell = pending.pop()
            left, covered = _span(cell, "rowspan"), _span(cell, "colspan") or 1
        else:
            cell, left, covered = Element("td"), 1, 1  # a short row leaves a gap
        for _ in range(min(covered, _MOST_COLUMNS)):
            if left != 1:  # a rowspan of 0 runs to the end of its group
                above[len(line)] = (cell, left - 1)
            line.append(cell)
    return line


def _span(cell: Element, name: str) -> int:
    """As a browser reads it: "2;" and "2px" are 2."""
    found = _SPAN.match(cell.attr(name) or "")
    return int(found[1]) if found else 1


def _all_headers(cells: list[Element]) -> bool:
    if not (cells[1].matches(_HEADER_CELL) or cells[-1].matches(_HEADER_CELL)):
        return False
    return all(cell.matches(_HEADER_CELL) or not cell.text.strip() for cell in cells)


def _texts(cells: list[Element], like: list[str] | None = None) -> list[str]:
    if like and cells[0].text.strip() != like[0]:
        return []
    return [cell.text.strip() for cell in cells]


def _plain_header(lines: list[_Line]) -> list[str]:
    """The first row's texts, if it is a header in plain cells: words, over figures, links or lighter type."""
    if any(in_head or (len(cells) > 1 and _all_headers(cells)) for cells, in_head in lines):
        return []
    top, *body = [cells for cells, _ in lines if len(cells) > 1 and cells[0] != cells[-1]] or [[]]
    body = [cells for cells in body if len(cells) == len(top)]
    texts = _texts(top)
    words = [" ".join(text.split()) for text in texts if text]
    if len(body) < 2 or len(words) < 2 or top[0].tag == "th":
        return []
    if any(len(text) > _LONGEST_HEADER or shape_of(text) for text in words) or words[0].endswith(":"):
        return []
    bold = "b,strong"
    if all(cell.select_one(bold) or not cell.text.strip() for cell in top):
        return texts if not all(cell.select_one(bold) for cell in body[0]) else []
    for head, *cells in islice(zip(top, *body, strict=True), _MOST_COLUMNS):
        figures = sum(any(map(str.isdigit, cell.text)) for cell in cells)
        if figures == len(cells) and head.text.strip() and not any(map(str.isdigit, head.text)):
            return texts if len(top) > 2 or len(body) > 4 else []
    return []


def _headers(heads: list[list[Element]], width: int) -> list[str]:
    names: list[str] = []
    seen: defaultdict[str, int] = defaultdict(int)
    for column in range(width):
        stack = dict.fromkeys(head[column] for head in heads if column < len(head))
        name = " ".join(filter(None, map(_header_text, stack))) or f"#{column + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _header_text(cell: Element) -> str:
    return text_of(cell).strip("▲▼△▽↑↓↕⇅ ")
