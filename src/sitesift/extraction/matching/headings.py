"""Headings in disguise: alone in a wrapper, or a paragraph in bold. Each heads the siblings after it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.parts import HEADINGS, Part, is_blank, parts_of, raw_text
from sitesift.extraction.matching.labels import LONGEST_LABEL, label_key
from sitesift.page.parse import Element, Text

_WRAPPERS = ("div", "header")
_CHILDREN_READ = 400


class _Disguised(NamedTuple):
    heading: Element
    disguise: str  # the wrapper's form and any other words in it, such as "edit". A value there would vary


def learn_disguises(levels: Sequence[list[Part]]) -> set[str]:
    """Those that divide their parents into sections, under words that come back."""
    keys: dict[str, list[tuple[int, str]]] = defaultdict(list)
    sections: Counter[str] = Counter()
    for parent, parts in enumerate(levels):
        filled = [part for part in parts[:_CHILDREN_READ] if not is_blank(part)]
        found = list(map(_disguised, filled))
        for place, each in enumerate(found):
            if each:
                after = slice(place + 1, place + 3)
                keys[each.disguise].append((parent, label_key(each.heading.text)))
                sections[each.disguise] += _is_section(filled[after], found[after])
    return {name for name, seen in keys.items() if 3 * sections[name] >= len(seen) and _come_back(seen)}


def undisguised(parts: list[Part], disguises: set[str]) -> list[Part]:
    if not disguises:
        return parts
    return [each.heading if (each := _disguised(p)) and each.disguise in disguises else p for p in parts]


def _disguised(part: Part) -> _Disguised | None:
    if isinstance(part, str) or part.tag not in (*_WRAPPERS, "p") or len(part.text) > 4 * LONGEST_LABEL:
        return None
    first, *rest = [each for each in parts_of(part) if not is_blank(each)] or [""]
    if isinstance(first, str):
        return None
    if part.tag in _WRAPPERS:
        disguise = " ".join([form_of(part), *"".join(map(raw_text, rest)).split()])
        return _Disguised(first, disguise) if first.tag in HEADINGS and first.tag != "h1" else None
    if first.tag not in ("b", "strong") or rest or first.select_one("a[href]") or not label_key(first.text):
        return None
    heading = Element("h6")
    heading.append(Text(first.text))
    return _Disguised(heading, form_of(part))


def _is_section(after: list[Part], headings: list[_Disguised | None]) -> bool:
    """More than the one block that any label has for its value."""
    if not after or headings[0]:
        return False
    is_list = isinstance(after[0], Element) and after[0].tag in ("ul", "ol")
    return is_list or (len(after) == 2 and not headings[1])


def _come_back(seen: list[tuple[int, str]]) -> bool:
    holders = Counter(key for _, key in set(seen))
    parents = len({parent for parent, _ in seen})
    shared = 2 * max((count for key, count in holders.items() if key), default=0) >= parents
    return (
        len(seen) >= 1.3 * parents
        and shared
        and 2 * sum(bool(key) and holders[key] > 1 for _, key in seen) >= len(seen)
    )
