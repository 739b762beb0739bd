"""A page's layout, boiled down so that pages can be told apart by kind."""

import base64
import json
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from sitesift.page.parse import Document, Element, Text

# Pages at least this similar are of one kind.
SAME_KIND = 0.5

# Of a group's pages, the share that must have a part for it to be typical, and for it to be known.
_TYPICAL, _KNOWN = 0.7, 0.05
# Pages of one site share more than this of their parts, whatever their kinds.
_SHARED_BY_A_SITE = 0.5
# Two layouts are alternatives once each keeps this share of its content in parts that the other lacks.
_ALTERNATIVE = 0.4
# A part that differs alone is a state, such as a category's name used as a class, and not a layout.
_FEWEST_OWN_PARTS = 2
# A layout shows within this many elements; the rest of a huge page repeats it.
_MOST_ELEMENTS = 20_000

_UNSEEN = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "br", "link", "meta"})
# The markup inside these belongs to the author's prose, not to the template.
_PROSE = frozenset({"p", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "select", "textarea", "blockquote"})
_INLINE = frozenset({"b", "i", "em", "strong", "code", "tt", "kbd", "var", "sub", "sup", "abbr", "acronym"})
_NUMBERED = re.compile(r"[-_]?[^-_]*\d.*")
_DOMAIN = re.compile(r"(?:https?:)?//(?:[\w-]+\.)*([\w-]+\.[\w-]+)")


@dataclass(frozen=True, slots=True)
class Signature:
    """The layout of a page, or of a group. A part is an element, known by its class or else by its parent."""

    within: dict[int, int]  # for each typical part, the characters of text anywhere inside it
    direct: dict[int, int]  # the characters that are its own and no inner part's
    known: frozenset[int]  # the typical parts and the optional ones
    home: str = ""  # the domain of the canonical URL

    def to_text(self) -> str:
        sizes = [(part, length, self.direct[part]) for part, length in self.within.items()]
        return base64.b64encode(
            zlib.compress(json.dumps([sizes, sorted(self.known), self.home]).encode())
        ).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            sizes, known, home = json.loads(zlib.decompress(base64.b64decode(text)))
        except zlib.error as error:
            raise ValueError(str(error)) from error
        return cls(
            {part: n for part, n, _ in sizes}, {part: n for part, _, n in sizes}, frozenset(known), home
        )


def signature(document: Document) -> Signature:
    body = document.select_one("body")
    parts, parents, lengths = [0], [0], [0]
    pending = [(body, 0)] if body else []
    while pending and len(parts) < _MOST_ELEMENTS:
        element, place = pending.pop()
        for node in element.children:
            if type(node) is Text:
                lengths[place] += len(node.data.strip())
            elif type(node) is Element and (tag := node.tag) not in _UNSEEN:
                if tag in _INLINE:
                    lengths[place] += len(node.text)
                    continue
                if tag not in _PROSE:
                    pending.append((node, len(parts)))
                parts.append(_part(tag, node.attr("class"), parts[place]))
                parents.append(place)
                lengths.append(len(node.text.strip()) if tag in _PROSE else 0)
    return _summed(parts, parents, lengths, _home(document))


def data_signature(data: Any) -> Signature:
    """The layout of a page whose content is all in embedded JSON. Its parts are the keys."""
    parts, parents, lengths = [0], [0], [0]
    pending = [(data, 0)]
    while pending and len(parts) < _MOST_ELEMENTS:
        value, place = pending.pop()
        if isinstance(value, list):
            pending += [(item, place) for item in value]
        elif isinstance(value, dict):
            for key, member in value.items():
                pending.append((member, len(parts)))
                parts.append(_part(_NUMBERED.sub("", key), None, parts[place]))
                parents.append(place)
                lengths.append(0)
        else:
            lengths[place] += len(str(value))
    return _summed(parts, parents, lengths)


def _summed(parts: list[int], parents: list[int], lengths: list[int], home: str = "") -> Signature:
    """The lists describe a tree, node by node, with each parent before its children."""
    direct = dict.fromkeys(parts, 0)
    within = direct.copy()
    for part, length in zip(parts, lengths, strict=True):
        direct[part] += length
    for place in range(len(parts) - 1, 0, -1):
        lengths[parents[place]] += lengths[place]
        within[parts[place]] += lengths[place]
    return Signature(within, direct, frozenset(direct), home)


def _home(document: Document) -> str:
    head = document.select_one("head")
    link = head.select_one('link[rel="canonical"], meta[property="og:url"]') if head else None
    domain = _DOMAIN.match(link.attr("href") or link.attr("content") or "") if link else None
    return domain[1].lower() if domain else ""


@lru_cache(maxsize=1 << 14)
def _part(tag: str, classes: str | None, parent: int) -> int:
    # The first class says what an element is; later ones and numbers say which one, or in what state.
    name = next(filter(None, (_NUMBERED.sub("", each) for each in (classes or "").split())), "")
    return zlib.crc32(f"{tag}.{name}".encode(errors="replace"), 0 if name else parent)


def common_signature(members: Sequence[Signature]) -> Signature:
    """The layout that these pages share."""
    counts = Counter(part for member in members for part in member.within)
    typical = [part for part, count in counts.items() if count >= _TYPICAL * len(members)]
    middle = len(members) // 2
    return Signature(
        within={part: sorted([each.within.get(part, 0) for each in members])[middle] for part in typical},
        direct={part: sorted([each.direct.get(part, 0) for each in members])[middle] for part in typical},
        known=frozenset(part for part, count in counts.items() if count >= _KNOWN * len(members)),
        home=max(member.home for member in members),
    )


def similarity(one: Signature, other: Signature) -> float:
    """From 0 to 1, where `SAME_KIND` divides pages of one kind from pages of two.

    Kinds are alternatives: each holds its content in parts that the other lacks. An optional block,
    however large, differs on one side only, and a "sold out" badge holds too little of the content.
    """
    own = len(one.within.keys() - other.known) + len(other.within.keys() - one.known)
    shared = 1 - own / (len(one.within) + len(other.within))
    if shared < _SHARED_BY_A_SITE or (_has_own_content(one, other) and _has_own_content(other, one)):
        return shared * SAME_KIND
    return SAME_KIND + shared * (1 - SAME_KIND)


def differ_in_content(one: Signature, other: Signature) -> bool:
    """Whether either keeps much of its content in parts that the other lacks."""
    return _has_own_content(one, other) or _has_own_content(other, one)


def _has_own_content(layout: Signature, other: Signature) -> bool:
    own = layout.within.keys() - other.known
    if len(own) < _FEWEST_OWN_PARTS:
        return False
    held = max(max(layout.within[part] for part in own), sum(layout.direct[part] for part in own))
    # Text of the same length in the same part is the site's menu or footer, which says nothing of the kind.
    furniture = sum(length for _, length in layout.direct.items() & other.direct.items())
    return held >= _ALTERNATIVE * max(1, sum(layout.direct.values()) - furniture)
