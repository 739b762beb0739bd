"""The one rule for how markup becomes a cell's text.

A cell holds what a sighted reader takes as the value. So what is hidden, struck out, a button or a footnote
mark is left out, unless there is nothing else. And figures never run together across an element's edge:

    $24<sup>99</sup>   $24.99        10<sup>3</sup>   10^3        <span>20</span><span>15</span>   20 15
"""

import re
from collections.abc import Container

from sitesift.cells.currencies import CURRENCY
from sitesift.extraction.markup.parts import INLINE, Item, above, parts_of, select, shown_body
from sitesift.lazy_pattern import lazy
from sitesift.models import Page
from sitesift.page.hidden import HIDDEN, has_unseen_class
from sitesift.page.parse import Element, Text, parse
from sitesift.page.text import is_permalink

STRUCK = "del,s,strike,[style*=line-through],.line-through,.text-decoration-line-through,.strikethrough"
_LEFT_OUT = f"noscript,{HIDDEN},{STRUCK},button,select,svg"
_FORMATTING = frozenset(("b", "em", "font", "i", "mark", "strong", "u", "wbr"))

# Stand-ins for the edges of elements, while the text is put together.
_OPENS, _RAISED, _CLOSES, _LINE = "\x01", "\x02", "\x03", "\x04"
_EDGE = r"[\x01-\x03\s]*"
_WHOLE = r"(?P<whole>\d{1,3}(?:[.,\s]\d{3})+|\d+)"
_CENTS = (
    rf"[\x03\s]*(?P<mark>[\x01]*[.,][\x03\s]*)?[\x01\x02]+\s*(?P<cents>\d\d)(?=\s*\x03|{_EDGE}{CURRENCY})"
)
_CENTS_AFTER_SIGN = lazy(rf"(?P<before>{CURRENCY}{_EDGE}){_WHOLE}{_CENTS}")
_CENTS_BEFORE_SIGN = lazy(rf"(?P<before>(?<![\d.,])){_WHOLE}{_CENTS}(?={_EDGE}{CURRENCY}(?!{_EDGE}\d))")
_SIGN_AS_MARK = lazy(rf"(?<![\d.,]){_WHOLE}{_EDGE}(?P<sign>€)[\x03]*[\x01\x02]+(?P<cents>\d\d)\x03")
_WORD_FOLLOWS = lazy(rf"{_EDGE}[^\W\d_]{{4}}")
_PRICE_IN_BLOCKS = lazy(rf"(?P<before>{CURRENCY})\n{_WHOLE}(?P<mark>\n?[.,])?\n(?P<cents>\d\d)")
_UNSIGNED_PRICE = lazy(rf"(?P<before>){_WHOLE}(?P<mark>\^)(?P<cents>\d\d)")
_MAY_HAVE_CENTS = lazy(r"\d[\x01-\x03\s.,€]*[\x01\x02]\s*\d\d(?!\d)")
_LONGEST_PRICED_LINE = 600
_POWER = lazy(r"(?<=\d)\x03*\x02\x01*(?=[-−–]?\d)")
_APART = lazy(r"[\x01\x03](?<=[^\W_].)[\x01\x03]*(?=[^\W_])")
_FOOTNOTE_MARK = lazy(r"\[[\w ]{1,20}\]|\(\w{1,2}\)|[*†‡§◊]+")
_REFERENCE = lazy(r"\[\d{1,3}\]")
# Punctuation that tied a piece of text to the elements beside it.
_LOOSE_START = lazy(r"^(?:[|·•»›,;:)\]] ?|[-–—/.>] )+")
_LOOSE_END, _END_LENGTH = re.compile(r"(?: ?[|·•»›,;(\[]| [-–—/>])+$"), 12


def text_of(item: Item) -> str:
    return lines_of(item).replace("\n", " ")


def text_of_markup(markup: str) -> str:
    return text_of(shown_body(parse(Page("", f"<body>{markup}".encode(), "text/html; charset=utf-8"))))


def lines_of(item: Item) -> str:
    """The text, with white space collapsed and a line for each block."""
    if type(item) is Element and item.select_one("*") is None:
        return _collapsed(item.text)
    if isinstance(item, str):
        return trimmed(_collapsed(item))
    if type(item) is Element:
        strings = item.stripped_strings
        only = next(strings, "")
        if next(strings, None) is None:
            return _collapsed(only)
    _write(item, out := [""], set(select(item, _LEFT_OUT)))
    if not (text := _joined(out)):
        _write(item, out := [""], None)
        text = _joined(out)
    if type(item) is not Element:
        return trimmed(text)
    price = ("\n" in text and _PRICE_IN_BLOCKS.fullmatch(text)) or (
        "^" in text and item.closest("[class*=price i]") is not None and _UNSIGNED_PRICE.fullmatch(text)
    )
    return _with_cents(price) if price else text


def _collapsed(text: str) -> str:
    """Most text has only single spaces inside it, and to see that is quicker than to split it."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def trimmed(text: str) -> str:
    """Without the punctuation that tied it to its neighbours, or a bracket whose other half is gone."""
    if text[:1].isalnum() and text[-1].isalnum():
        return text
    if not text[:1].isalnum():
        text = _LOOSE_START.sub("", text)
    if not text[-1:].isalnum():
        text = text[:-_END_LENGTH] + _LOOSE_END.sub("", text[-_END_LENGTH:])
    for opening, closing in ("()", "[]"):
        if text.startswith(opening) and closing not in text:
            text = text[1:].lstrip()
        elif text.endswith(closing) and opening not in text:
            text = text[:-1].rstrip()
    return text


def _write(item: Item, out: list[str], left_out: Container[Element] | None) -> None:
    """`left_out` holds what its markup alone leaves out. With None, nothing at all is."""
    for child in item if type(item) is Element else parts_of(item):
        if type(child) is Text:
            out.append(child.data)
        elif type(child) is Element:
            tag, classes = child.tag, child.attr("class")
            after_figure = out[-1][-1:].isdigit()
            if left_out is not None and (
                child in left_out
                or (classes and has_unseen_class(classes))
                or (tag == "sup" and _is_footnote_mark(child))
                or (tag == "a" and "#" in (child.attr("href") or "") and _is_mere_mark(child))
                or (after_figure and _REFERENCE.fullmatch(child.text))
            ):
                out.append(_OPENS + _CLOSES)
            elif tag == "pre" or tag == "code":  # coloured code is one run of text
                out += (_LINE, child.text, _LINE) if tag == "pre" else (child.text,)
            elif tag in _FORMATTING and not classes:
                if after_figure and type(child.previous_sibling) is Element and child.text[:1].isdigit():
                    out.append(_OPENS)
                _write(child, out, left_out)
            elif tag in INLINE:
                out.append(_RAISED if tag == "sup" else _OPENS)
                _write(child, out, left_out)
                out.append(_CLOSES)
            else:
                out.append(_LINE)
                _write(child, out, left_out)
                out.append(_LINE)
        elif type(child) is str:
            out.append(child)


def _joined(out: list[str]) -> str:
    lines = []
    for line in "".join(out).split(_LINE):
        if line := line.strip():
            if "  " in line or not line.isprintable():
                line = " ".join(line.split())
            if line := line if line.isprintable() else _without_edges(line):
                lines.append(line)
    return "\n".join(lines)


def _without_edges(line: str) -> str:
    if len(line) < _LONGEST_PRICED_LINE and _MAY_HAVE_CENTS.search(line):
        line = _CENTS_BEFORE_SIGN.sub(_with_cents, _CENTS_AFTER_SIGN.sub(_with_cents, line))
        line = _SIGN_AS_MARK.sub(r"\g<whole>,\g<cents> \g<sign>", line)
    if _RAISED in line:
        line = _POWER.sub("^", line).replace(_RAISED, "")
    line = _APART.sub(_space_if_needed, line).replace(_OPENS, "").replace(_CLOSES, "")
    return " ".join(line.split()) if "  " in line else line.strip()


def _space_if_needed(edges: re.Match[str]) -> str:
    """Between two figures, and between two elements that touch."""
    text = edges.string
    return (
        " "
        if _CLOSES + _OPENS in edges[0] or (text[edges.start() - 1].isdigit() and text[edges.end()].isdigit())
        else ""
    )


def _with_cents(found: re.Match[str]) -> str:
    between = found.string[found.end("whole") : found.start("cents")]
    if set(between) - {_OPENS, _CLOSES} == {" "} and (
        not found["before"] or _WORD_FOLLOWS.match(found.string, found.end())
    ):
        return found[0]  # "$24 12 reviews", or "4 25 €", which may be four at 25 € each
    comma = "." in found["whole"] or "," in (found["mark"] or "")
    return f"{found['before']}{found['whole']}{',' if comma else '.'}{found['cents']}"


def _is_mere_mark(link: Element) -> bool:
    return is_permalink(link) or _is_footnote_link(link)


def _is_footnote_link(link: Element) -> bool:
    if not (link.attr("href") or "").startswith("#"):
        return False
    text = link.text.strip()
    return _FOOTNOTE_MARK.fullmatch(text) is not None or (
        len(text) < 4 and link.select_one("sup") is not None
    )


def _is_footnote_mark(raised: Element) -> bool:
    """It is a link, or is spelled or classed as a mark, or a note on the page starts with the same mark."""
    mark = raised.text.strip()
    if raised.select_one("a[href]") is not None or _FOOTNOTE_MARK.fullmatch(mark):
        return True
    if raised.matches("[class*=note i],.fn,.ref,.reference"):
        return True
    before = raised.previous_sibling
    if len(mark) != 1 or not mark.isalnum() or before is None or not before.text[-1:].isdigit():
        return False
    *_, page = above(raised)
    notes = page.select(":is(p,li,div,td,small,span) > sup:first-child")
    return any(
        note.text.strip() == mark and (note.previous_sibling is None or note.previous_sibling.text.isspace())
        for note in notes[-50:]
    )
