"""A `table` as rows whose cells carry their headers, with `rowspan` and `colspan` spread out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sitesift.extraction.markup.parts import Row, text_of
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.labels import label_key
from sitesift.page.parse import Element

SECTION = "group"  # the header given to a row that spans the table and heads the rows below it
_MOST_COLUMNS = 200
_MOST_FACTS = 6
_ROWS_READ = 60  # to tell what kind of table it is


@dataclass(slots=True)
class Grid:
    named: bool = True  # cells go by their header's words; otherwise by their place
    plain_header: bool = False  # the first row is the header, though not marked as one

    def rows(self, table: Element) -> Iterator[Row]:
        heads: list[list[Element]] = []
        headers: list[str] = []
        section: list[tuple[str, Element]] = []
        for cells, in_head in _lines(table):
            if len(cells) > 1 and cells[0] == cells[-1]:
                section = [(SECTION, cells[0])] if cells[0].tag == "th" and heads else []
            elif in_head or _all_headers(cells) or (self.plain_header and not heads):
                heads = [cells] if headers else [*heads, cells]
                headers = []
            elif cells:
                if len(headers) < len(cells):
                    headers = _headers(heads if self.named else [], len(cells))
                yield Row([*zip(headers, cells, strict=False), *section])


def _lines(table: Element) -> Iterator[tuple[list[Element], bool]]:
    """Each row's cells, one for every column that they cover, and whether it is in the head."""
    for group in table.select(":scope > thead, :scope > tbody"):
        in_head = group.tag == "thead"
        above: dict[int, tuple[Element, int]] = {}
        spans = group.select_one("[colspan],[rowspan]") is not None
        for row in group.select(":scope > tr"):
            cells = row.select(":scope > td, :scope > th")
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
    value = (cell.attr(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1


def _all_headers(cells: list[Element]) -> bool:
    if len(cells) < 2 or cells[-1].tag != "th":
        return False
    return all(cell.tag == "th" or not cell.text.strip() for cell in cells)


def _headers(heads: list[list[Element]], width: int) -> list[str]:
    names: list[str] = []
    seen: Counter[str] = Counter()
    for column in range(width):
        stack = dict.fromkeys(head[column] for head in heads if column < len(head))
        name = " ".join(filter(None, map(_header_text, stack))) or f"#{column + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _header_text(cell: Element) -> str:
    return text_of(cell).strip("▲▼△▽↑↓↕⇅ ")


def learn_grid(tables: Sequence[Element]) -> Grid | None:
    """How to read these like tables as rows of records; None if they hold pairs, or only lay a page out."""
    if sum(table.select_one("table") is not None for table in tables) * 2 > len(tables):
        return None
    sheets = [sheet for table in tables if (sheet := list(islice(_lines(table), _ROWS_READ)))]
    lines = [cells for sheet in sheets for cells, _ in sheet if cells and cells[0] != cells[-1]]
    if not lines or len(lines) < 0.7 * sum(map(len, sheets)) - len(sheets):
        return None
    width, usual = Counter(map(len, lines)).most_common(1)[0]
    if usual < 0.7 * len(lines):
        return None
    heads = [next((c for c, in_head in sheet[:3] if in_head or _all_headers(c)), None) for sheet in sheets]
    marked = sum(head is not None and len(head) > 1 for head in heads) * 2 > len(sheets)
    sheets = [
        [line for line in sheet if len(line[0]) < 2 or line[0][0] != line[0][-1]] or sheet for sheet in sheets
    ]
    plain = not marked and width > 2 and _first_row_is_header(sheets)
    if _holds_pairs(sheets, width, marked or plain):
        return None
    if not (marked or plain):
        return Grid(named=False) if width > 2 and len(lines) >= 3 * len(sheets) else None
    firsts = [sheet[0][0] if plain else head or [] for sheet, head in zip(sheets, heads, strict=True)]
    words = Counter(word for cells in firsts for word in {label_key(cell.text) for cell in cells})
    steady = len(sheets) == 1 or sum(n for n in words.values() if n > 1) * 2 >= words.total()
    return Grid(named=steady, plain_header=plain)


_Sheet = list[tuple[list[Element], bool]]


def _first_row_is_header(sheets: list[_Sheet]) -> bool:
    tops = [tuple(text_of(cell) for cell in sheet[0][0]) for sheet in sheets]
    if any(len(sheet) < 2 or any(cell.tag == "th" for cell in sheet[0][0]) for sheet in sheets) or any(
        text.endswith(":") or shape_of(text) for text in tops[0]
    ):
        return False
    if len(sheets) > 1 and len(set(tops)) == 1 and sum(map(bool, tops[0])) > 2:
        return True
    body = [cells for cells, _ in sheets[0][1:] if len(cells) == len(tops[0])]
    columns = zip(tops[0], *body, strict=True)
    return len(body) > 1 and any(top and all(shape_of(text_of(c)) for c in cells) for top, *cells in columns)


def _holds_pairs(sheets: list[_Sheet], width: int, headed: bool) -> bool:
    """A label and its value in each row, or two such pairs."""
    rows = [[cells for cells, _ in sheet[headed:] if len(cells) == width] for sheet in sheets]
    every = [cells for sheet in rows for cells in sheet]
    firsts = {tuple(cells[0].text.strip() for cells in sheet) for sheet in rows}
    if (
        len(sheets) > 1
        and len(firsts) == 1
        and 1 < len(min(firsts)) <= _MOST_FACTS
        and not any(map(shape_of, min(firsts)))
    ):
        return True  # the same few row headings on every page
    if width > 2:
        marks = sum(":" in (c[0].text.rstrip()[-1:], c[1].text.strip()) or c[2].tag == "th" for c in every)
        if marks * 2 > len(every):
            return True
        if headed or width != 4:
            return False
    counts = Counter(key for sheet in rows for key in {label_key(cells[-2].text) for cells in sheet})
    return sum(n for key, n in counts.items() if n > 1 and key and not shape_of(key)) > 0.6 * len(every)
