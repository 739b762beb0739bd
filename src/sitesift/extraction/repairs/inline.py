"""Repairs within a line of text."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from sitesift.cells.dates import STRUCK_OUT, day_within
from sitesift.extraction.matching.labels import LONGEST_LABEL, label_key
from sitesift.page.parse import Element, Node, Text

LABEL_PIECES = ("b", "strong", "em", "i", "u", "span", "label", "font")
_NEXT_TO_ITS_LIKE = ",".join(["b + strong, strong + b", *(f"{tag} + {tag}" for tag in LABEL_PIECES)])
_MOST_PIECES = 4
_FRACTION_BARS = ("⁄", "/", "∕")
_FRACTION = re.compile(r"(?:\d+ +)?\d+/\d+")
_LONGEST_STRUCK = 600  # a whole row or card may be struck out
_YEAR = re.compile(r"\d{4}|\d\.\d\d\.\d\d")


def spell_out(body: Element) -> None:
    for element in body.select("ruby,sub,span.frac,[data-cfemail]"):
        if element.closest("body") is None:  # it went with an earlier one
            continue
        if element.tag == "sub":
            _join_fraction(element)
        elif element.tag == "span" and element.has_class("frac"):
            _join_styled_fraction(element)
        elif element.tag == "ruby":  # <ruby>山<rt>やま</rt></ruby>
            _replace([element], element.remove("rt,rp,rtc").text)
        elif address := _undisguised(element.attr("data-cfemail") or ""):
            _replace([element], address)


def _replace(nodes: list[Node], text: str) -> None:
    parent = nodes[0].parent
    nodes[0].replace_with(Text(text))
    for node in nodes[1:]:
        node.extract()
    if isinstance(parent, Element):
        parent.normalize()


def _undisguised(code: str) -> str:
    """Cloudflare hides whatever has an @ in it, by an exclusive or with its first byte."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(code)
        return bytes(byte ^ key for byte in rest).decode()
    return ""


def _join_fraction(under: Element) -> None:
    """2<sup>3</sup>⁄<sub>4</sub> is "2 3/4"."""
    bar = under.previous_sibling
    over = bar.previous_sibling if bar is not None else None
    if bar is None or bar.text.strip() not in _FRACTION_BARS or not isinstance(over, Element):
        return
    if over.tag == "sup" and over.text.strip().isdigit() and under.text.strip().isdigit():
        holder = under.parent
        _replace([over, bar, under], f" {over.text.strip()}/{under.text.strip()}")
        if isinstance(holder, Element) and holder.tag == "span" and _FRACTION.fullmatch(holder.text.strip()):
            _replace([holder], holder.text)


def _join_styled_fraction(holder: Element) -> None:
    """<span class="frac">2<span class="sr-only">+</span><span>3</span>⁄<span>4</span></span>"""
    pieces = [text for text in holder.stripped_strings if text != "+"]
    if len(pieces) > 2 and pieces[-2] in _FRACTION_BARS:
        text = " ".join([*pieces[:-3], f"{pieces[-3]}/{pieces[-1]}"])
        if _FRACTION.fullmatch(text):
            _replace([holder], f" {text}")


def mark_struck_dates(body: Element, struck: str) -> None:
    """A cancelled day must not read as a live one. Where another stands beside it, it is left out anyway."""
    for element in body.select(struck):
        text = " ".join(element.text.split())
        if len(text) > _LONGEST_STRUCK or STRUCK_OUT in text:
            continue
        around = element.closest("time[datetime]")
        times = [
            *element.select("time[datetime]"),
            *([around] if around and around.text == element.text else []),
        ]
        for time in times:
            del time.attrs["datetime"]
        texts = [node for node in element.descendants if type(node) is Text and not node.data.isspace()]
        dated = [node for node in texts if _has_date(node.data)] or (
            texts[-1:] if times or _has_date(text) else []
        )
        for node in dated:
            node.replace_with(Text(f"{node.data.rstrip()} {STRUCK_OUT}"))


def _has_date(text: str) -> bool:
    return _YEAR.search(text) is not None and day_within(" ".join(text.split()), ()) is not None


def split_labels(body: Element) -> Iterator[tuple[str, list[Node]]]:
    """Like elements that touch and end in a colon, as in <b>Opening </b><b>hours:</b>, with their key."""
    for last in body.select(_NEXT_TO_ITS_LIKE):
        after = last.next_sibling
        if not (
            last.text.rstrip().endswith((":", "：")) or (type(after) is Text and after.data.startswith(":"))
        ):
            continue
        nodes: list[Node] = [last]
        for node in last.previous_siblings:
            if type(node) is Text and node.data.isspace():
                nodes.insert(0, node)
                continue
            if (
                getattr(node, "tag", "") not in LABEL_PIECES
                or ":" in node.text
                or len(nodes) > 2 * _MOST_PIECES
            ):
                break
            nodes.insert(0, node)
            if node.text.strip() and len(text := "".join(each.text for each in nodes)) <= LONGEST_LABEL:
                yield label_key(text), list(nodes)


def join_labels(body: Element, keys: Collection[str]) -> None:
    for key, (first, *rest) in reversed(list(split_labels(body))):
        if key in keys and isinstance(first, Element) and all(node.parent is not None for node in rest):
            first.set_text(first.text + "".join(node.extract().text for node in rest))
