"""Accounts give a sign a cell of its own, so that their figures line up: | $ | (318 | ) |"""

from collections.abc import Iterator
from itertools import groupby

from sitesift.cells.currencies import CURRENCY
from sitesift.extraction.matching.grid import head_and_lines
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element

_CLOSING = lazy(r"\)|%\)?|\)%")
_OPENING = lazy(r"[(+]")
_DASH = lazy(r"[-−–]")
_CURRENCY = lazy(CURRENCY)
_FIGURES = lazy(r"[-−(]?\d[\d.,' ]*\)?")
_LOSS = lazy(r"\((\d[\d.,' ]*)(%?)\)(%?)")
_LONGEST_SIGN = 3


def join_signs(body: Element) -> None:
    for table in body.select("table"):
        for lines, home in spans_with_signs(table):
            _join(lines, home)


def spans_with_signs(table: Element) -> Iterator[tuple[list[list[Element]], int]]:
    """Each run of columns that holds one number and its signs: its cells by row, and its header's place."""
    head, lines = head_and_lines(table)
    width = max(map(len, lines), default=0)
    lines = [line for line in lines if len(line) == width and line[0] != line[-1]]
    owners = [_owner(column, head, lines) for column in range(width)] if lines else []
    for owner, run in groupby(range(len(owners)), owners.__getitem__):
        if len(columns := list(run)) > 1:
            span = [line[columns[0] : columns[-1] + 1] for line in lines]
            if all(map(_is_one_value, span)) and _has_sign_cells(span):
                yield (
                    span,
                    head.index(owner) - columns[0] if owner in head[columns[0] : columns[-1] + 1] else 0,
                )


def _owner(column: int, head: list[Element], lines: list[list[Element]]) -> Element:
    """The header cell that a column belongs under. One of signs, with no header, goes with its neighbour."""
    if column >= len(head) or not _text(head[column]):
        texts = {_text(line[column]) for line in lines} - {""}
        can_lead = column + 1 < len(lines[0]) and any(
            _FIGURES.fullmatch(_text(line[column + 1])) for line in lines
        )
        if texts and all(map(_is_sign, texts)):
            closes = any(map(_CLOSING.fullmatch, texts)) or not can_lead
            column = max(0, column - 1) if closes else column + 1
    return head[column] if column < len(head) else lines[0][column]


def _text(cell: Element) -> str:
    return " ".join(cell.text.split())


def _is_sign(text: str) -> bool:
    patterns = (_CLOSING, _OPENING, _DASH, _CURRENCY)
    return len(text) <= _LONGEST_SIGN and any(pattern.fullmatch(text) for pattern in patterns)


def _is_one_value(cells: list[Element]) -> bool:
    return sum(bool(text) and not _is_sign(text) for text in map(_text, set(cells))) <= 1


def _has_sign_cells(span: list[list[Element]]) -> bool:
    """A dash stands for nothing, and is no sign, if figures stand in its column too or come before it."""
    rows = [texts for cells in span if any(map(_FIGURES.fullmatch, texts := list(map(_text, cells))))]
    figures = min(
        (at for texts in rows for at, text in enumerate(texts) if _FIGURES.fullmatch(text)), default=0
    )
    signs = [(at, text) for texts in rows for at, text in enumerate(texts) if _is_sign(text)]
    return bool(signs) and not any(at >= figures and _DASH.fullmatch(text) for at, text in signs)


def _join(span: list[list[Element]], home: int) -> None:
    """Each row's value goes under the header. A currency that only some rows have is left out."""
    rows = [[_text(cell) for cell in dict.fromkeys(cells)] for cells in span]
    numbers = [texts for texts in rows if any(map(_FIGURES.fullmatch, texts))]
    is_money = all(any(map(_CURRENCY.fullmatch, texts)) for texts in numbers)
    for cells, texts in zip(span, rows, strict=True):
        value = "".join(text for text in texts if not _CURRENCY.fullmatch(text))
        value = _LOSS.sub(r"-\1\2\3", value) if _LOSS.fullmatch(value) else value
        if is_money and texts in numbers:
            value = f"{value} {next(filter(_CURRENCY.fullmatch, texts))}"
        singles = []
        for cell in dict.fromkeys(cells):
            cell.clear()
            cell.attrs["colspan"] = "1"
            singles += [cell, *(added := [Element("td") for _ in range(cells.count(cell) - 1)])]
            cell.insert_after(*added)
        singles[home].set_text(value)
