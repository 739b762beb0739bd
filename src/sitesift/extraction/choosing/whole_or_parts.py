"""Whether a slot is one value, or its children are. Both readings are at hand, so their values decide."""

from collections.abc import Iterator
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from sitesift.cells.finding import are_measures
from sitesift.extraction.choosing.judgements import likelihoods_of
from sitesift.extraction.choosing.marked_words import has_badge, has_marked_words
from sitesift.extraction.choosing.vocabulary import class_roles
from sitesift.extraction.markup.outline import likeness, outline, spread
from sitesift.extraction.markup.parts import HEADINGS, INLINE, Row, elements_of, first
from sitesift.extraction.markup.shapes import MONEY, shape_of
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.matching.slots import PROSE, TEXT
from sitesift.extraction.structure.alignment import Node

_FULL, _MUCH = 0.8, 0.3
_MANY_MEMBERS, _ALIKE = 6, 0.7
_LONGEST_FACT, _PARAGRAPH = 200, 70


class _Leaf(NamedTuple):
    rows: int
    length: int  # in all rows
    varies: bool
    typed: bool
    labelled: bool


class Splitter:
    def __init__(self, root: Node, per_page: bool) -> None:
        self._root, self._per_page = root, per_page
        self._leaves: dict[Node, list[_Leaf]] = {}
        self._closed_text: dict[Node, int] = {}  # the length of the menus, cards and comments in it
        for node in reversed(list(root.walk())):
            inner = [leaf for child in node.children for leaf in self._leaves[child]]
            if node.label and inner:
                inner[0] = inner[0]._replace(labelled=True)
            closed = (
                (node.length,) if node.is_closed else (self._closed_text[child] for child in node.children)
            )
            self._closed_text[node] = sum(closed)
            self._leaves[node] = inner or ([_leaf(node)] if node.texts else [])

    def whole_nodes(self) -> Iterator[Node]:
        """Every text of a row is in exactly one of these."""
        pending = [self._root]
        while pending:
            node = pending.pop()
            if node.texts and self.is_whole(node):
                yield node
            else:
                pending += reversed(node.children)

    def is_whole(self, node: Node) -> bool:
        answer = self.plain_answer(node)
        return likelihoods_of("whole", [self.features(node)])[0] > 0.5 if answer is None else answer

    def plain_answer(self, node: Node) -> bool | None:
        """None where it takes judgement."""
        parts = [child for child in node.children if child.texts]
        if node.holds_records or self._closed_text[node] > _MUCH * node.length:
            return False
        if not parts:
            return True
        if len(parts) == 1 and not parts[0].label and _letters(parts[0]) == _letters(node):
            return (
                bool(node.parent) and _is_one_value(node) if parts[0].slot.many else parts[0].slot.key == TEXT
            )
        if node.parent and has_marked_words(node):
            return True
        if has_badge(node):
            return False
        if (self._per_page or node.tag == "a") and _is_a_series(node) and not _has_places(node):
            return True
        if node.tag == "code" and node.distinctness >= 0.5:
            return False  # a name, and further on another
        if node.parent is None or (self._per_page and (_has_places(node) or _holds_a_fact(node))):
            return False
        if (
            node.tag in ("pre", "code")
            or (node.tag == "dt" and not first(node.sample, "a[href]"))
            or _is_prose(node, parts)
            or _is_one_value(node)
            or _is_tags(node)
            or _is_sentence(node, parts)
        ):
            return True
        if node.slot.many and len(parts) > 3 and _length(node) < 3 * sum(len(part.texts) for part in parts):
            return True  # a word, letter by letter
        if self._is_one_of(node, parts) or self._is_text_with_extras(node, parts):
            return True
        # Labelled facts are never run together.
        facts = [part for part in parts if part.label and len(part.texts) >= _FULL * len(node.texts)]
        if facts and (len(facts) > 1 or len(parts) == 1):
            return False
        is_cell = any(isinstance(each.parent.sample, Row) for each in list(node.trail())[:3] if each.parent)
        if self._per_page:
            return True if _is_fact(node) or self._is_section(node) else None
        return True if not is_cell and (_is_fact(node) or (node.tag == "dd" and _is_labelled(node))) else None

    def _is_one_of(self, node: Node, parts: list[Node]) -> bool:
        """Each row has one of its parts, which is one text: "In stock" in green, or "Sold out" in red."""
        lone = all(len(self._leaves[part]) == 1 and not part.label for part in parts)
        return lone and len(parts) > 1 and sum(len(part.texts) for part in parts) <= len(node.texts)

    def _is_text_with_extras(self, node: Node, parts: list[Node]) -> bool:
        """A message that only now and then has a quotation, a list or a note."""
        rows = len(node.texts)
        usual = [part for part in parts if len(part.texts) >= 0.6 * rows]
        if len(usual) != 1 or rows < 4 or _length(node) < 150 * rows or node.slot.many:
            return False
        is_named = not class_roles(node.features).isdisjoint(("body", "description"))
        return usual[0].slot.key in (PROSE, TEXT) and (is_named or _length(usual[0]) > 0.7 * _length(node))

    def _is_section(self, node: Node) -> bool:
        """Text under a heading, with no facts or sums of its own."""
        steady = [leaf for leaf in self._leaves[node] if leaf.rows >= _FULL * len(node.texts) and leaf.varies]
        if (
            not _is_labelled(node)
            or _length(node) < _LONGEST_FACT / 2 * len(node.texts)
            or first(node.sample, "h1")
            or any(map(_has_places, node.walk()))
        ):
            return False
        is_text = first(node.sample, "p,pre,dd,blockquote") or _length(node) > 3 * _LONGEST_FACT * len(
            node.texts
        )
        short = sum(leaf.labelled or leaf.typed for leaf in steady)
        return (
            bool(is_text) and (len(node.texts) < 4 or short < 2) and sum(leaf.labelled for leaf in steady) < 2
        )

    def features(self, node: Node) -> dict[str, float]:
        rows, leaves = len(node.texts), self._leaves[node]
        length = _length(node)
        parts = [child for child in node.children if child.texts]
        full = [leaf for leaf in leaves if leaf.rows >= _FULL * rows]
        counts = [len(items) for items in node.items.values()]
        around = [node, *(each for each in node.trail() if each.parent and _length(each) <= 1.1 * length)][:4]
        roles = {role for each in around for role in class_roles(each.features)}
        tags = {each.tag for each in around}

        def text_in(*, tags: frozenset[str] = frozenset(), key: str = "") -> float:
            return sum(_length(part) for part in parts if part.tag in tags or part.slot.key == key) / length

        return {
            "rows": rows,
            "per_page": self._per_page,
            "prose": node.slot.key == PROSE,
            "list": node.is_list,
            "fixed": node.slot.fixed,
            "distinctness": node.distinctness,
            "count": fmean(counts),
            "count_range": max(counts) - min(counts),
            "length": length / rows,
            "share_of_row": length / _length(self._root),
            "heading": not tags.isdisjoint(HEADINGS),
            "link": "a" in tags,
            "paragraph": not tags.isdisjoint(("p", "pre", "blockquote", "dd")),
            "cell": "td" in tags,
            "items": node.tag in ("li", "ul", "ol"),
            "inline": node.tag in INLINE,
            "labelled": any(each.label for each in around),
            "named_text": not roles.isdisjoint(("description", "body")),
            "named_title": "title" in roles,
            "named_price": "price" in roles,
            "named_other": bool(roles - {"description", "body", "title", "price"}),
            "parts": len(parts),
            "usual_parts": sum(len(part.texts) >= 0.6 * rows for part in parts),
            "parts_in_a_row": sum(len(part.texts) for part in parts) / rows,
            "part_fill": fmean(len(part.texts) / rows for part in parts),
            "largest_part": max(map(_length, parts)) / length,
            "classed_parts": fmean(bool(part.features) for part in parts),
            "named_parts": sum(bool(class_roles(part.features)) for part in parts),
            "bare_text": text_in(key=TEXT),
            "inline_text": text_in(tags=INLINE),
            "prose_text": text_in(key=PROSE),
            "breaks": fmean(any(e.tag == "br" for e in elements_of(i[0])) for i in node.items.values())
            if not node.tag
            else max((len(c.items) / rows for c in node.children if c.tag == "br"), default=0),
            "leaves": len(leaves),
            "full_leaves": len(full),
            "full_varying": sum(leaf.varies for leaf in full),
            "full_constant": sum(not leaf.varies for leaf in full),
            "full_typed": sum(leaf.typed for leaf in full),
            "full_labelled": sum(leaf.labelled for leaf in full),
            "typed": fmean(leaf.typed for leaf in leaves),
            "leaf_fill": fmean(leaf.rows / rows for leaf in leaves),
            "text_fill": sum(leaf.length * leaf.rows / rows for leaf in leaves) / length,
            "leaf_length": fmean(leaf.length / leaf.rows for leaf in leaves),
        }


def _length(node: Node) -> int:
    return node.length or 1


def _letters(node: Node) -> int:
    return sum(len(text) - text.count(" ") for text in node.texts.values())


def _leaf(node: Node) -> _Leaf:
    texts = list(node.texts.values())
    return _Leaf(len(texts), _length(node), len(set(texts)) > 1, bool(shape_of(texts[0])), bool(node.label))


def _is_one_value(node: Node) -> bool:
    """A sum, a date, a measure or a single word, in whatever pieces."""
    if node.is_list or _length(node) > 150 * len(node.texts):
        return False
    texts = [text_of(node.values(row)[0]) for row in spread(list(node.texts), 7)]
    plain = (
        shape_of(text) in ("date", "percent") or len(text.split()) == 1 or MONEY.fullmatch(text.strip("*()"))
        for text in texts
    )
    if sum(map(bool, plain)) >= 0.7 * len(texts) or are_measures(texts):
        return True
    # With words beside it, a sum stays whole only if no child has all of it.
    sums = sum(len(MONEY.findall(text)) == 1 and shape_of(text) == "price" for text in texts)
    return sums >= 0.7 * len(texts) and not any(
        MONEY.search(t) for c in node.children for t in list(c.texts.values())[:3]
    )


def _is_a_series(node: Node) -> bool:
    """Ingredients, steps or the sections of a text: the third is just one more, and no field of the page."""
    if not node.is_list or node.tag == "td" or any(first(i, "h1") for i in next(iter(node.items.values()))):
        return False
    counts = [len(items) for items in node.items.values()]
    is_open_ended = len(set(counts)) > 1 and node.length > _PARAGRAPH * sum(counts)
    if fmean(counts) < _MANY_MEMBERS and not is_open_ended:
        return False
    facts = [each for each in node.walk() if each.label and each.length < _LONGEST_FACT * len(each.texts)]
    facts = [each for each in facts if len(each.texts) == 1 or len(set(each.texts.values())) > 1]
    if any(len(each.texts) >= _FULL * len(node.texts) for each in facts[node.label != "" :]):
        return False
    members = spread(max(node.items.values(), key=len), 8)
    return likeness([outline(each) for each in members]) > _ALIKE


def _has_places(node: Node) -> bool:
    """Short items that mean the same from page to page: the engine, then the gearbox, then the mileage."""
    items = sum(map(len, node.items.values()))
    is_short = _length(node) < 45 * items and items < 9 * len(node.items)
    return (
        node.is_list and node.tag == "li" and len(node.items) >= 5 and node.distinctness >= 0.25 and is_short
    )


def _holds_a_fact(node: Node) -> bool:
    """A long text that has, in every row, a labelled line with a value of the row's own."""
    rows = len(node.texts)
    facts = (each for each in node.walk() if each.label and _length(each) < 40 * rows)
    is_long = rows > 2 and _length(node) > _LONGEST_FACT * rows
    return is_long and any(len(set(each.texts.values())) == rows for each in facts)


def _is_labelled(node: Node) -> bool:
    return any(each.label for each in takewhile(lambda each: _length(each) == _length(node), node.trail()))


def _is_fact(node: Node) -> bool:
    """A line after a label. Part of it would pass for all of it."""
    inner = [each for each in node.walk() if each is not node]
    if (
        not _is_labelled(node)
        or _length(node) > _LONGEST_FACT * len(node.texts)
        or any(each.label or each.tag == "br" for each in inner)
    ):
        return False
    return not any(map(MONEY.search, node.texts.values())) and not any(
        each.tag in ("li", "td") and each.is_list for each in inner
    )


def _is_prose(node: Node, parts: list[Node]) -> bool:
    """Plain paragraphs, with at most something rare among them."""
    if node.slot.many:
        return all(p.tag == "p" and not p.features and _length(p) > _PARAGRAPH * len(p.texts) for p in parts)
    paragraphs = [
        part for part in parts if part.tag == "p" and part.slot.many and _length(part) > 0.8 * _length(node)
    ]
    return bool(paragraphs) and all(2 * len(p.texts) < len(node.texts) for p in parts if p not in paragraphs)


def _is_sentence(node: Node, parts: list[Node]) -> bool:
    """Words of its own on both sides of its inline markup, with no line break."""
    bare = next((part for part in parts if part.slot.key in (TEXT, PROSE)), None)
    if bare is None or any(child.tag and child.tag not in INLINE for child in node.children):
        return False
    around = [
        items
        for items in bare.items.values()
        if sum(len(each.split()) > 2 for each in items if isinstance(each, str)) > 1
    ]
    return (
        len(set(bare.texts.values())) > 0.8 * len(bare.texts)
        and 2 * len(around) > len(node.texts)
        and _length(bare) > 0.6 * _length(node)
    )


def _is_tags(node: Node) -> bool:
    """Like links or items in any number, with nothing to tell one place from the next."""
    if (
        not node.is_list
        or node.slot.fixed
        or node.tag not in ("a", "li")
        or any(each.label for each in node.children)
    ):
        return False
    if node.tag == "li":
        return len(node.slot.spellings) == 1 and (node.distinctness < 0.6 or len(node.items) < 6)
    routes = {mark for each in node.slot.positions for mark in each.profile if mark[0] == "/" or "=" in mark}
    return len(routes) <= 2 or node.distinctness < 0.3
