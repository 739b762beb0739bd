"""A page's layout, boiled down so that pages can be told apart by kind."""

import base64
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from sitesift.page.parse import Document, Element, Text

# Of a group's pages, the share that must have a part for it to be typical, and for it to be known.
_TYPICAL, _KNOWN = 0.7, 0.05
# A layout shows within this many elements; the rest of a huge page repeats it.
_MOST_ELEMENTS = 20_000

_UNSEEN = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "br", "link", "meta"})
# The markup inside these belongs to the author's prose, not to the template.
_PROSE = frozenset({"p", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "select", "textarea", "blockquote"})
_INLINE = frozenset({"b", "i", "em", "strong", "code", "tt", "kbd", "var", "sub", "sup", "abbr", "acronym"})
_NUMBERED = re.compile(r"[-_]?[^-_]*\d.*")
_DOMAIN = re.compile(
    r"(?:https?:)?//(?:[\w-]+\.)*?([\w-]+\.(?:(?:com?|org|net|gov|edu|ac|ne|or)\.[a-z]{2}|[\w-]+))(?![\w.-])"
)


@dataclass(frozen=True, slots=True)
class Signature:
    """The layout of a page, or of a group. A part is an element, known by its class or else by its parent."""

    within: dict[int, int]  # for each typical part, the characters of text anywhere inside it
    direct: dict[int, int]  # the characters that are its own and no inner part's
    known: frozenset[int]  # the typical parts and the optional ones, by each of their names
    home: str = ""  # the domain of the canonical URL
    fixed: frozenset[int] = frozenset()  # a group's parts whose own text is the same on every page
    checksums: dict[int, int] = field(default_factory=dict, compare=False)  # of a page's `direct` texts
    prose: frozenset[int] = field(default=frozenset(), compare=False)  # headings and paragraphs with no class

    def to_text(self) -> str:
        sizes = [(part, length, self.direct[part]) for part, length in self.within.items()]
        plain = json.dumps([sizes, sorted(self.known), self.home, sorted(self.fixed)])
        return base64.b64encode(zlib.compress(plain.encode())).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            sizes, known, home, fixed = json.loads(zlib.decompress(base64.b64decode(text)))
        except zlib.error as error:
            raise ValueError(str(error)) from error
        within, direct = {part: n for part, n, _ in sizes}, {part: n for part, _, n in sizes}
        return cls(within, direct, frozenset(known), home, frozenset(fixed))


class _Tree:
    """Nodes by number, each parent before its children."""

    def __init__(self) -> None:
        self.names = [(0, 0)]
        self.parents = [0]
        self.texts: list[tuple[int, str]] = []
        self.prose: set[int] = set()

    def add(self, parent: int, tag: str, classes: str | None = None) -> int:
        self.names.append(_names(tag, classes, self.names[parent]))
        self.parents.append(parent)
        if tag in _PROSE and not classes:
            self.prose.add(self.names[-1][0])
        return len(self.parents) - 1

    def signature(self, home: str = "") -> Signature:
        parts = [part for part, _ in self.names]
        lengths = [0] * len(parts)
        texts = defaultdict(list)
        for node, text in self.texts:
            lengths[node] += len(text)
            texts[parts[node]].append(text)
        within = dict.fromkeys(parts, 0)
        for node in range(len(parts) - 1, 0, -1):
            lengths[self.parents[node]] += lengths[node]
            within[parts[node]] += lengths[node]
        own = {part: "".join(texts.get(part, ())) for part in within}
        return Signature(
            within,
            direct={part: len(text) for part, text in own.items()},
            known=frozenset(name for names in set(self.names) for name in names),
            home=home,
            checksums={part: zlib.crc32(text.encode(errors="replace")) for part, text in own.items()},
            prose=frozenset(self.prose),
        )


def signature(document: Document) -> Signature:
    tree, body = _Tree(), document.select_one("body")
    pending = [(body, 0)] if body else []
    while pending and len(tree.parents) < _MOST_ELEMENTS:
        element, place = pending.pop()
        for node in element.children:
            if type(node) is Text:
                if text := node.data.strip():
                    tree.texts.append((place, text))
            elif type(node) is Element and (tag := node.tag) not in _UNSEEN:
                if tag in _INLINE:
                    tree.texts.append((place, node.text))
                elif tag in _PROSE:
                    tree.texts.append((tree.add(place, tag, node.attr("class")), node.text.strip()))
                else:
                    role = "labelled" if tag == "tr" and _is_labelled(node) else None
                    pending.append((node, tree.add(place, tag, node.attr("class") or role)))
    return tree.signature(_home(document))


def _is_labelled(row: Element) -> bool:
    """A label beside its value. In the same tags, a list has its labels above."""
    return [cell.tag for cell in row.children if type(cell) is Element] == ["th", "td"]


def data_signature(data: Any) -> Signature:
    """The layout of a page whose content is all in embedded JSON. Its parts are the keys."""
    tree = _Tree()
    pending = [(data, 0)]
    while pending and len(tree.parents) < _MOST_ELEMENTS:
        value, place = pending.pop()
        if isinstance(value, list):
            pending += [(item, place) for item in value]
        elif isinstance(value, dict):
            pending += [(member, tree.add(place, _NUMBERED.sub("", key))) for key, member in value.items()]
        else:
            tree.texts.append((place, str(value)))
    return tree.signature()


def _home(document: Document) -> str:
    head = document.select_one("head")
    link = head.select_one('link[rel="canonical"], meta[property="og:url"]') if head else None
    domain = _DOMAIN.match(link.attr("href") or link.attr("content") or "") if link else None
    return domain[1].lower() if domain else ""


@lru_cache(maxsize=1 << 14)
def _names(tag: str, classes: str | None, parents: tuple[int, int]) -> tuple[int, int]:
    """The first class says what an element is. A state may come before it, so the last counts too."""
    words = [word for each in (classes or "").split() if (word := _NUMBERED.sub("", each))]
    if words:
        return _hash(f"{tag}.{words[0]}"), _hash(f"{tag}.{words[-1]}")
    return _hash(tag, parents[0]), _hash(tag, parents[1])


def _hash(text: str, start: int = 0) -> int:
    return zlib.crc32(text.encode(errors="replace"), start)


def common_signature(members: Sequence[Signature]) -> Signature:
    """The layout that these pages share."""
    counts = Counter(part for member in members for part in member.within)
    typical = [part for part, count in counts.items() if count >= _TYPICAL * len(members)]
    names = Counter(name for member in members for name in member.known)
    middle = len(members) // 2

    def is_fixed(part: int) -> bool:
        return counts[part] > 1 and len({each.checksums.get(part) for each in members} - {None}) == 1

    return Signature(
        within={part: sorted([each.within.get(part, 0) for each in members])[middle] for part in typical},
        direct={part: sorted([each.direct.get(part, 0) for each in members])[middle] for part in typical},
        known=frozenset(name for name, count in names.items() if count >= _KNOWN * len(members)),
        home=max(member.home for member in members),
        fixed=frozenset(filter(is_fixed, typical)),
        prose=frozenset(part for member in members for part in member.prose),
    )
