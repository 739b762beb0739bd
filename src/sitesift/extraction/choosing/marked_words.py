"""Inline markup in a title or a sentence is part of that text, unless the records agree that it is a slot.

<h3>Senior <em>Nurse</em> for Nights</h3>       one value
<p>Only <b>2</b> left</p>                       a slot: the words around it never change
<h3>Oak Stool <span class="new">New</span></h3> a slot: it stands apart, after the whole of the title
"""

import re
from collections import Counter
from itertools import islice

from sitesift.extraction.markup.parts import HEADINGS, INLINE, Part, has_words, parts_of
from sitesift.extraction.markup.shapes import MONEY
from sitesift.extraction.matching.slots import PROSE, TEXT
from sitesift.extraction.structure.alignment import Node
from sitesift.page.parse import Element

# With no class, these say how words look and not what they are.
_PHRASE_TAGS = frozenset("abbr b bdi cite code dfn em font i kbd mark nobr q samp strong tt u var".split())
_MARKING_CLASS = re.compile(
    r"highlight|hilite|match|keyword|search|literal|\bhl\b|nowrap|caps", re.IGNORECASE
)
_STEADY = 0.8  # in this share of rows, in one place, it is a slot
_NOW_AND_THEN = 0.5  # of the rows: as in "Start <span class=product>Orca</span> first"
_SUMS_READ = 6
_OWN_WORDS = 0.5  # of the rows have bare words that no other row has


def has_marked_words(node: Node) -> bool:
    bare = next((child for child in node.children if child.slot.key in (TEXT, PROSE) and child.texts), None)
    inner = [child for child in node.children if child is not bare]
    if bare is None or node.slot.many or not inner or any(c.label or c.tag not in INLINE for c in inner):
        return False
    rows = len(node.texts)
    if len(set(bare.texts.values())) < max(2, _OWN_WORDS * len(bare.texts)):
        return False
    is_title = _is_title(node)
    has_slot = any(
        len(child.texts) >= _STEADY * rows and (child.tag == "a" or not child.slot.many) for child in inner
    )
    if not is_title and (has_slot or 2 * bare.length < node.length):
        return False
    return any(_is_marked(child, node, rows, is_title) for child in inner if child.texts)


def has_badge(node: Node) -> bool:
    """A title or a sum that every row has, and after it in some a word that comes back, such as "New"."""
    parts = [child for child in node.children if child.texts]
    if len(parts) < 2 or node.slot.many or len(parts[0].texts) < len(node.texts):
        return False
    is_sum = all(map(MONEY.fullmatch, list(parts[0].texts.values())[:_SUMS_READ]))
    return (is_sum or _is_title(node)) and all(_is_badge(part, len(node.texts)) for part in parts[1:])


def _is_badge(part: Node, rows: int) -> bool:
    words = set(part.texts.values())
    is_stock = len(words) == 1 or 2 * len(words) <= len(part.texts)
    is_wording = all(text.replace(" ", "").rstrip("!").isalpha() for text in words)
    return bool(part.features) and len(part.texts) < _STEADY * rows and is_stock and is_wording


def _is_title(node: Node) -> bool:
    return any(each.tag in HEADINGS or each.tag == "a" for each in islice(node.trail(), 2))


def _is_marked(child: Node, node: Node, rows: int, is_title: bool) -> bool:
    elements = [(row, each) for row in child.texts for each in child.items[row] if isinstance(each, Element)]
    places = [_place(parts_of(node.items[row][0]), element) for row, element in elements]
    if not places or not all(element.select_one("br") is None for _, element in elements):
        return False
    if len(elements) > 1 and set(places) in ({"first"}, {"last"}) and _is_badge(child, rows):
        return False
    if not is_title and set(places) == {"alone"}:  # a header among a table's rows
        return False
    if child.tag == "a" and child.is_list and 2 * child.length > node.length:
        return False  # by <a>Ann Lee</a> and <a>Bo Park</a>
    usual, count = Counter(places).most_common(1)[0]
    is_steady = len(child.texts) >= _STEADY * rows and count >= _STEADY * len(places)
    classes = elements[0][1].attr("class") or ""
    is_phrase = (child.tag in _PHRASE_TAGS and not classes) or child.tag in ("code", "mark")
    if is_phrase or _MARKING_CLASS.search(classes):
        return not is_steady or (is_title and usual == "within")
    # Any other element is a badge or a field, unless it moves about in the text, or stands in for it.
    moves = len(set(places)) > 1 and ("within" in places or "alone" in places)
    is_now_and_then = len(child.texts) < (_STEADY if is_title else _NOW_AND_THEN) * rows
    return (is_title and moves and not is_steady) or (is_now_and_then and set(places) == {"within"})


def _place(parts: list[Part], element: Element) -> str:
    at = next((at for at, part in enumerate(parts) if not isinstance(part, str) and part == element), 0)
    before, after = (
        any(isinstance(p, str) and has_words(p) for p in side) for side in (parts[:at], parts[at:])
    )
    return "within" if before and after else "last" if before else "first" if after else "alone"
