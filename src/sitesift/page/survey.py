"""One quick walk over a page: its texts in order, what each is part of, and the markup that repeats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element, Node, Text
from sitesift.page.text import HEADINGS, UNSEEN

Span: TypeAlias = tuple[int, int]  # from one piece up to another

# What a piece may be part of: by the tags around it, and then by the words of their classes and ids.
_PARTS_BY_TAG = {
    "link": "a",
    "heading": " ".join(HEADINGS),
    "h1": "h1",
    "paragraph": "p blockquote",
    "code": "pre code",
    "cell": "td",
    "label": "th dt label",
    "bold": "b strong",
    "bullet": "li",
    "control": "button",
    "form": "form",
    "time": "time",
    "main": "main",
    "article": "article",
    "header": "header",
    "picture": "img",
    "field": "input select textarea",
}
_PARTS_BY_WORD = {
    "frame": "menu|nav(?![ay])|footer|cookie|consent|modal|drawer|sidebar",
    "related": "relat|recomm|similar|upsell|cross-?sell|also|popular|trending|recent|more",
    "carousel": "carousel|slide|swiper|slick",
    "comment": "comment|review",
    "message": "message|reply|answer|postbit|postbody|post_|thread|topic|forum",
    "user": "user|avatar|member|poster",
    "byline": "author|byline",
    "results": "result|listing|collection|catalog|archive|categor|search",
    "card": "card|tile|teaser|item",
    "pager": "pagin|pager|page-?n|load-?more",
    "filter": "filter|facet|sort|refine",
    "detail": "detail|single|pdp",
    "body": "entry-content|(?:article|post|story)[-_]*(?:body|content|text)|description",
    "facts": "spec(?!ial)|attribute|ingredient|instruction|sku",
    "buying": "add-?_?to|quantity|qty|buy",
    "price": "price",
    "pitch": "hero|cta|testimonial|feature|service|faq|pricing",
    "crumb": "crumb",
    "share": "share",
}
PARTS = {name: 1 << place for place, name in enumerate((*_PARTS_BY_TAG, *_PARTS_BY_WORD))}

_TAG_PARTS: defaultdict[str, int] = defaultdict(int)
for _name, _tags in _PARTS_BY_TAG.items():
    for _tag in _tags.split():
        _TAG_PARTS[_tag] |= PARTS[_name]
_WORDS = lazy("|".join(f"(?P<{name}>{words})" for name, words in _PARTS_BY_WORD.items()))
_SKIPPED = (UNSEEN - {"noscript"}) | {"svg", "br"}  # some forums send their threads in a `noscript`
_FRAMES = frozenset({"nav", "footer", "aside", "dialog"})
_WORDLESS = frozenset({"img", "input", "select", "textarea"})
_DIGITS = re.compile(r"\d+")
_MOST_PIECES = 6000  # a page has shown what it is by then


@dataclass(slots=True)
class Survey:
    """A piece is a text, or a picture or form field, whose text is empty."""

    texts: list[str] = field(default_factory=list)
    parts: list[int] = field(default_factory=list)  # of each piece, as a sum of `PARTS`
    links: dict[int, str] = field(default_factory=dict)  # the address of the link that starts at a piece
    headings: list[tuple[Element, Span]] = field(default_factory=list)
    # Elements of one tag and class, in parents of one tag and class: the cards of a grid, or a menu's items.
    repeats: dict[tuple[str, str], list[Span]] = field(default_factory=lambda: defaultdict(list))
    named: list[tuple[int, Span]] = field(default_factory=list)  # the parts that an element's names give it


def survey(body: Element) -> Survey:
    """The document is not changed."""
    found = Survey()
    texts, parts = found.texts, found.parts
    # A stack, since pages nest deeper than Python recurses.
    stack: list[tuple[Element, Iterator[Node], str, int, int, int]] = [(body, iter(body), "body", 0, 0, 0)]
    while stack:
        element, children, shape, within, named, start = stack[-1]
        for child in children if len(texts) < _MOST_PIECES else ():
            if type(child) is Text:
                if text := child.data.strip():
                    texts.append(text)
                    parts.append(within)
            elif type(child) is Element and (tag := child.tag) not in _SKIPPED:
                its_shape, by_tag, by_name = _read_markup(tag, child.attr("class"), child.attr("id"))
                if tag not in _WORDLESS:
                    stack.append((child, iter(child), its_shape, within | by_tag, by_name, len(texts)))
                    break
                if child.attr("type") != "hidden":
                    texts.append("")
                    parts.append(within | by_tag)
        else:
            stack.pop()
            if stack and len(texts) > start:
                span = start, len(texts)
                found.repeats[stack[-1][2], shape].append(span)
                if named:
                    found.named.append((named, span))
                if shape[0] == "a" and element.tag == "a":
                    found.links[start] = element.attr("href") or ""
                elif shape[0] == "h" and element.tag in HEADINGS:
                    found.headings.append((element, span))
    return found


@lru_cache(maxsize=8192)
def _read_markup(tag: str, classes: str | None, id_: str | None) -> tuple[str, int, int]:
    """Its shape, the parts that its tag makes it, and those that its names do."""
    names = (classes or "").split()
    by_name = PARTS["frame"] if tag in _FRAMES else 0
    for name in (*names, id_ or ""):
        by_name |= _parts_named(name)
    return f"{tag}.{_DIGITS.sub('', names[0])}" if names else tag, _TAG_PARTS.get(tag, 0), by_name


@lru_cache(maxsize=8192)
def _parts_named(name: str) -> int:
    return sum({PARTS[found.lastgroup or ""] for found in _WORDS.finditer(name.lower())})
