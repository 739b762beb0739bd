"""A page's own content as Markdown, for people and retrieval systems."""

import hashlib
import json
import re
from functools import partial
from urllib.parse import unquote

from ada_url import join_url
from turbohtml import Markdown

from sitesift.models import Page
from sitesift.page.content import Frame, own_content
from sitesift.page.links import read_head
from sitesift.page.parse import Element, Text, parse
from sitesift.page.pdf import read_pdf
from sitesift.page.text import is_pdf, title

_STYLE = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    # An underscore inside a word is never emphasis, and escaping it would hide `snake_case` from a search.
    escaping=Markdown.Escaping(underscores=False),
)
# With the hash and a folder's path, this stays within Windows' 260 characters.
_LONGEST_NAME_BYTES = 100
# Wider spans mean "the whole row", and would only add empty columns.
_WIDEST_SPAN = 30
# Bounds the cells that a few tall ones can add to a table.
_MOST_FILLED_COLUMNS = 100


def to_markdown(page: Page, frame: Frame) -> str:
    return _read(page, frame)[1]


def markdown_file(page: Page, frame: Frame, fetched_at: str) -> str:
    """With YAML front matter that says where it came from."""
    heading, text = _read(page, frame)
    printable = "".join(filter(str.isprintable, heading))
    fields = {"url": page.url, "title": printable, "fetched_at": fetched_at}
    matter = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return f"---\n{matter}---\n\n{text}\n"


def file_name(url: str) -> str:
    """A readable name that depends on the URL alone. The hash parts URLs that would read the same."""
    address = re.sub(r"\.html?$", "", unquote(url.partition("://")[2]).lower())
    readable = re.sub(r"\W+", "-", address).encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip("-")
    return f"{readable or 'page'}-{hashlib.sha256(url.encode()).hexdigest()[:12]}.md"


def _read(page: Page, frame: Frame) -> tuple[str, str]:
    if is_pdf(page):
        heading, text = read_pdf(page.body)
        paragraph = Element("p")
        paragraph.text = text
        return heading, paragraph.to_markdown(_STYLE)
    document = parse(page)
    heading, base = title(document), read_head(document, page.url).base
    content = own_content(document, frame)
    content.rewrite_links(partial(_absolute, base))
    _tidy_links(content)
    for table in content.select("table"):
        if _is_layout(table):
            _undo(table)
        else:
            _square(table)
    for control in content.select("button, label, textarea"):
        control.insert_adjacent_html("afterend", " ")
    for power in content.select("sup"):
        if power.text.lstrip("-−").isdigit() and not power.select_one("a") and not power.closest("a"):
            power.insert_adjacent_html("afterbegin", "^")  # else 10³ would read 103
    for piece in content.descendants:
        if type(piece) is Text and "\xa0" in piece.data:
            piece.data = piece.data.replace("\xa0", " ")  # else it is written as an entity
    # A rule at either end only parted the content from the frame, and would read as front matter.
    return heading, content.to_markdown(_STYLE).removeprefix("---\n\n").removesuffix("\n\n---")


def _absolute(base: str, href: str) -> str:
    try:
        return join_url(base, href)
    except ValueError:
        return href


def _tidy_links(content: Element) -> None:
    """Drop what has no address worth keeping: inline image data, scripts, and links with nothing to click."""
    for image in content.select("img[src^='data:' i], img:not([src])"):
        image.attrs.pop("src", None)
        image.tag = "span"
        image.text = image.attr("alt") or ""
    for link in content.select("a[href]"):
        link.attrs.pop("title", None)
        is_script = (
            (link.attr("href") or "").strip().lower().startswith(("javascript:", "data:", "vbscript:"))
        )
        if is_script or not (link.text.strip() or link.find("img")):
            link.unwrap()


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
