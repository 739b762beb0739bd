"""The text that a reader sees."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sitesift.media.kinds import kind_of
from sitesift.models import Page
from sitesift.page.hidden import is_hidden
from sitesift.page.parse import Document, Element, Node, Text, parse
from sitesift.page.pdf import read_pdf

UNSEEN = frozenset({
    "audio", "canvas", "datalist", "desc", "head", "iframe", "noembed", "noframes", "noscript", "rp",
    "script", "style", "template", "title", "video",
})  # fmt: skip
BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "dialog", "dir",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre",
    "section", "summary", "table", "tr", "ul",
})  # fmt: skip
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Boxes that share a line, but whose words never run together.
_CELLS = frozenset({"td", "th", "button", "img", "input", "select", "svg", "text", "textarea"})
_is_lazy_source = lru_cache(maxsize=256)(re.compile(r"data-(?:[\w-]*src|original|lazy|url)").fullmatch)
_PERMALINK_SIGNS = frozenset("¶#§🔗◆")


def is_permalink(link: Element) -> bool:
    """The sign beside a heading that links to that heading."""
    return link.text.strip() in _PERMALINK_SIGNS and "#" in (link.attr("href") or "")


def image_source(image: Element) -> str:
    """The picture that a browser would end up showing: `data-src` before a placeholder in `src`."""
    lazy = [image.attr(name) or "" for name in image.attrs if _is_lazy_source(name)]
    sources = [each for each in lazy if "." in each or "/" in each] if lazy else []
    sources.append(image.attr("src") or "")
    if (first := sources[0].strip()) and first[:5].lower() != "data:":
        return first
    choices = (image, *(picture.select("source") if (picture := image.closest("picture")) else ()))
    sets = (each.attr("data-srcset") or each.attr("srcset") or "" for each in choices)
    sources += [words[0].rstrip(",") for words in map(str.split, sets) if words]
    return next((each for each in map(str.strip, sources) if each and each[:5].lower() != "data:"), "")


def is_pdf(page: Page) -> bool:
    return kind_of(page.content_type, page.body) == "pdf"


def read_text(page: Page) -> tuple[str, str]:
    """The title and all visible text, of HTML or a PDF."""
    if is_pdf(page):
        return read_pdf(page.body)
    document = parse(page)
    return title(document), visible_text(document)


def title(document: Document) -> str:
    """The `title`, or else the first heading."""
    for selector in ("title:not(svg title)", "h1"):
        if (element := document.select_one(selector)) and (text := " ".join(element.text.split())):
            return text
    return ""


def visible_text(node: Node) -> str:
    """A line for each block, with white space collapsed."""
    return "\n".join(visible_lines(node))


def visible_lines(node: Node) -> Iterator[str]:
    """Lazy, so that a caller who needs only the start pays only for that."""
    pieces: list[str] = []
    open_elements = [("div", iter(node.children))]  # a stack, since pages nest deeper than Python recurses
    preformatted = 0
    while open_elements:
        for child in open_elements[-1][1]:
            if type(child) is Text:
                pieces.append(child.data)
            elif type(child) is Element and (tag := child.tag) not in UNSEEN and not is_hidden(child):
                open_elements.append((tag, iter(child.children)))
                change = 1
                break
        else:
            tag = open_elements.pop()[0]
            change = -1
        if tag in BLOCKS:
            if pieces:
                text = "".join(pieces)
                pieces.clear()
                for line in text.splitlines() if preformatted else (text,):
                    if words := line.split():
                        yield " ".join(words)
            if tag == "pre":
                preformatted += change
        elif tag in _CELLS:
            pieces.append(" ")
