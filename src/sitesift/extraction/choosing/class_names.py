"""The names that a column's classes suggest. Most classes are about looks, and suggest none."""

import re
from collections.abc import Iterator

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.vocabulary import FIELD_WORDS, ROLE_OF, THINGS, class_words

# After the word for a thing in a class, these add nothing: `author-name`, `price-wrapper`.
_FILLER = frozenset(
    "name text value link links label count num number wrap wrapper container box item inner list s".split()
)
_STYLE_PREFIXES = frozenset("text font bg fa icon btn has is typography".split())
_LOOKS = (_FILLER - {"name"}) | frozenset(
    "col row column grid cell flex block inline outer panel section content main body entry card tile "
    "info detail details data field val txt font bold italic small smaller large big medium light "
    "dark left right center centre middle top bottom first last second clear btn button icon muted "
    "primary secondary default normal hidden visible show header head footer meta gray grey black "
    "white red green blue relative absolute rounded truncate nowrap ellipsis underline uppercase full "
    "lead active".split()
)
_PLAIN_WORD = re.compile(r"(?=.*[aeiouy])[a-z]{3,12}")
_SENTENCE = 70  # a text this long is not the name of a thing
_MOST_WORDS = 3


def class_name(column: Candidate) -> str:
    """From a class only where it ends in a word for a thing: `product-price`, but not `font-weight-bold`."""
    for node in column.wrappers:
        for words in sorted(map(_without_filler, class_words(node.features)), key=len):
            last = words[-1] if words else ""
            if not (last in ROLE_OF or last in FIELD_WORDS or last in THINGS) or words[0] in _STYLE_PREFIXES:
                continue
            if ROLE_OF.get(last) == "body" or last in ("item", "product", "listing"):
                continue
            if last in THINGS and (column.length > _SENTENCE or node is not column.node):
                continue
            qualifier = [
                word
                for word in words[-2:-1]
                if word in FIELD_WORDS or ROLE_OF.get(word) not in (None, "body", ROLE_OF.get(last))
            ]
            return "_".join([*qualifier, last])
    return ""


def only_class(column: Candidate) -> str:
    """On an English page, an element's one class, if that is a plain word which is not about looks."""
    node = next((node for node in column.wrappers[:3] if node.features), None)
    page = node.element.closest("html") if node and node.element else None
    if node is None or page is None or len(node.features) > 1:
        return ""
    word = min(node.features)[1:]
    is_english = (page.attr("lang") or "en").lower().startswith("en")
    return word if is_english and _PLAIN_WORD.fullmatch(word) and word not in _LOOKS else ""


def names_by_class(column: Candidate) -> Iterator[str]:
    """Each class of several plain words as it stands, such as `last-poster`."""
    for node in column.wrappers[:3]:
        for words in class_words(node.features):
            is_plain = all(map(_PLAIN_WORD.fullmatch, words)) and words[0] not in _STYLE_PREFIXES
            if is_plain and 1 < len(words) <= _MOST_WORDS and not _LOOKS.issuperset(words):
                yield "_".join(words)


def _without_filler(words: tuple[str, ...]) -> tuple[str, ...]:
    while len(words) > 1 and words[-1] in _FILLER and words[-2] not in ("product", "item"):
        words = words[:-1]
    return words
