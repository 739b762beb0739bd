"""Which repairs the pages of a sample need."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sitesift.cells.availability import find_availability
from sitesift.extraction.markup.features import as_css, class_features, is_wordy
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.text import STRUCK
from sitesift.extraction.matching.labels import LONGEST_LABEL, label_key
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.repairs.ages import split_ages
from sitesift.extraction.repairs.grouped_lists import Group, groups_in, heading_key
from sitesift.extraction.repairs.icon_labels import ICONS, are_labels
from sitesift.extraction.repairs.inline import LABEL_PIECES, split_labels
from sitesift.extraction.repairs.sign_cells import spans_with_signs
from sitesift.page.hidden import HIDDEN, SWITCHED_OFF
from sitesift.page.parse import Document, Element, Node
from sitesift.page.style_rules import StyleRule, style_rules

_FRAME = "nav,header,footer,aside,dialog,[role=dialog]"
_HOLDS_AGE = ":is(a,span,time,abbr,b,strong,em):not(:has(*))"
_LONGEST_BADGE = 60
_MOST_WORDINGS = 3  # that one place hides: more are data, folded away
_A_LIST = 3  # so many on one page are in its records
_MOST_GROUPED_ITEMS = 60
_FIGURE = re.compile(r"\d")
_PAGES_WITH_SIGNS, _PAGES_WITH_ICONS = 3, 10  # that are looked at
_LAST_STEP = re.compile(r"[^\s>+~]+$")
_CLASS_NAME = re.compile(r"\.([\w-]+)")
_SIGN_CELL = re.compile(r"\s*(?:[()%+$€£¥−–-]|\)%|%\))\s*")


def find_repairs(documents: Sequence[Document]) -> Repairs:
    bodies = [body for document in documents if (body := document.select_one("body")) is not None]
    rules = _rules_in_use(documents[0], bodies)
    striking = [rule.selector for rule in rules if "line-through" in rule.value and not rule.conditional]
    return Repairs(
        spelling=True,
        unshown=_unshown(bodies, rules),
        struck=",".join([STRUCK, *striking]),
        labels=_split_labels(bodies),
        icons=_labelled_by_icons(bodies),
        ages=_with_split_ages(bodies),
        signs=any(map(_has_sign_cells, spread(bodies, _PAGES_WITH_SIGNS))),
        lists=_grouped_lists(bodies),
    )


def _with_split_ages(bodies: Sequence[Element]) -> str:
    pages = spread(bodies, _PAGES_WITH_SIGNS)
    tags = {element.tag for body in pages for element, _, _ in split_ages(body, _HOLDS_AGE)}
    return ",".join(f"{tag}:not(:has(*))" for tag in sorted(tags))


def _rules_in_use(document: Document, bodies: Sequence[Element]) -> list[StyleRule]:
    """Those that are for a class which the pages have."""
    rules = list(style_rules(document))
    classed = (each for body in spread(bodies, _A_LIST) for each in body.select("[class]")) if rules else ()
    used = set(" ".join({each.attr("class") or "" for each in classed}).split())
    kept = []
    for rule in rules:
        names = _CLASS_NAME.findall(_last_step(rule.selector).partition(":")[0])
        if names and names[0] in used:
            with suppress(ValueError):  # a browser drops such a rule too
                Element("p").matches(rule.selector), Element("p").matches(_last_step(rule.selector))
                kept.append(rule)
    return kept


def _last_step(selector: str) -> str:
    return found[0] if (found := _LAST_STEP.search(selector)) else ""


def _unshown(bodies: Sequence[Element], rules: Sequence[StyleRule]) -> dict[str, list[str]]:
    """Places that hold the same few words on every page or record, and show them only where they apply."""
    hiding = [rule for rule in rules if rule.hides and not rule.conditional]
    may_be_hidden = ",".join([HIDDEN, SWITCHED_OFF, *(rule.selector for rule in hiding)])
    places: dict[str, Element] = {}
    for element in (each for body in bodies for each in body.select(may_be_hidden)):
        if (
            len(text := element.text) < 4 * _LONGEST_BADGE
            and text.strip()
            and element.closest(_FRAME) is None
        ):
            places.setdefault(_place_of(element), element)
    unshown = {}
    for place, example in places.items():
        by_rules = list(_hidden_by(example, hiding, rules))
        selector = f"{place}:is({','.join([HIDDEN, SWITCHED_OFF, *by_rules])})"
        if wordings := _stock_wordings(bodies, place, selector, bool(by_rules)):
            unshown[selector] = wordings
    return unshown


def _place_of(element: Element) -> str:
    """A selector for it and its like, shown or not."""
    parent = element.parent
    own = _step(element)
    return f"{_step(parent)} > {own}" if isinstance(parent, Element) else own


def _step(element: Element) -> str:
    classes = sorted(filter(is_wordy, class_features(element.attr("class") or "")))
    # A modifier, as in `cost--reduced`, comes and goes.
    steady = (
        each for each in classes if "--" not in each and f"{each}," not in SWITCHED_OFF.replace(")", ",")
    )
    return re.sub(r"\W", r"\\\g<0>", element.tag) + "".join(map(as_css, steady))


def _hidden_by(element: Element, hiding: Sequence[StyleRule], rules: Sequence[StyleRule]) -> Iterator[str]:
    """A selector for each rule that hides it, less the rules that would show it again."""
    its = [rule for rule in rules if element.matches(_last_step(rule.selector))]
    for rule in (each for each in hiding if each in its):
        showing = [
            other.selector
            for other in its
            if other.name == rule.name and not other.hides and (other > rule or other.conditional)
        ]
        yield f"{rule.selector}:not({','.join([*showing, f'[style*={rule.name}]'])})"


def _stock_wordings(bodies: Sequence[Element], place: str, hidden: str, by_rules: bool) -> list[str]:
    """What the place hides, if that is a few stock phrases which would be taken for values."""
    by_page = [[" ".join(each.text.split()) for each in body.select(hidden)] for body in bodies]
    wordings = Counter(text for texts in by_page for text in texts if text)
    if not 0 < len(wordings) <= _MOST_WORDINGS or max(map(len, wordings)) > _LONGEST_BADGE:
        return []
    every = Counter(" ".join(each.text.split()) for body in bodies for each in body.select(place))
    if any(every[text] < 2 for text in wordings) and not all(map(find_availability, wordings)):
        return []
    is_switched = any(every[text] > count for text, count in wordings.items())
    is_taken = by_rules and (max(map(len, by_page)) >= _A_LIST or any(map(find_availability, wordings)))
    return sorted(wordings) if is_switched or is_taken else []


def _split_labels(bodies: Sequence[Element]) -> list[str]:
    """Those that some element holds whole. Otherwise a bold value may stand before the next bold label."""
    split = {key for body in bodies for key, nodes in split_labels(body) if not _is_code(nodes[0])} - {""}
    pieces = (each.text for body in bodies for each in body.iter_elements(LABEL_PIECES)) if split else ()
    whole = {
        label_key(text)
        for text in pieces
        if len(text) <= LONGEST_LABEL and text.rstrip().endswith((":", "："))
    }
    return sorted(split & whole)


def _is_code(node: Node) -> bool:
    return isinstance(node, Element) and node.closest("pre,code") is not None


def _labelled_by_icons(bodies: Sequence[Element]) -> list[str]:
    rows: dict[str, dict[Node | None, dict[Element, None]]] = defaultdict(lambda: defaultdict(dict))
    for icon in (each for body in spread(bodies, _PAGES_WITH_ICONS) for each in body.select(ICONS)):
        item = icon.parent
        if isinstance(item, Element) and _FIGURE.search(item.text[:_LONGEST_BADGE]):
            rows[_place_of(item)][item.parent][item] = None
    return [place for place, its in rows.items() if "." in place and are_labels([*map(list, its.values())])]


def _has_sign_cells(body: Element) -> bool:
    cells = (cell for cell in body.iter_elements("td") if _SIGN_CELL.fullmatch(cell.text))
    tables = dict.fromkeys(table for cell in cells if (table := cell.closest("table")) is not None)
    return any(any(spans_with_signs(table)) for table in tables)


def _grouped_lists(bodies: Sequence[Element]) -> dict[str, str]:
    """Places that most pages fill with one list of words, in groups whose names are the page's own."""
    places = (
        dict.fromkeys(place for body in bodies for place in _places_of_groups(body))
        if len(bodies) > 1
        else {}
    )
    lists: dict[str, str] = {}
    for selector, heading in places:
        found = [
            [groups for each in body.select(selector) if (groups := groups_in(each, heading))]
            for body in bodies
        ]
        pages = [each[0] for each in found if len(each) == 1]
        if 2 * len(pages) > len(bodies) and all(map(_is_plain_list, pages)) and _vary(pages):
            lists.setdefault(selector, heading)
    return lists


def _places_of_groups(body: Element) -> Iterator[tuple[str, str]]:
    later = body.select(":is(ul,ol) + * + :is(ul,ol), div + div > :is(h3,h4,h5,h6,p,strong) + :is(ul,ol)")
    parents = dict.fromkeys(
        up for each in later for up in list(each.ancestors)[:2] if isinstance(up, Element)
    )
    for holder in parents:
        headings = filter(
            None, map(heading_key, holder.select(":scope > :is(h2,h3,h4)")[:_MOST_GROUPED_ITEMS])
        )
        for heading in (*headings, *[""] * ("." in _step(holder))):
            if len(groups_in(holder, heading)) > 1 and holder.closest(_FRAME) is None:
                yield _step(holder), heading
                break


def _is_plain_list(groups: Sequence[Group]) -> bool:
    """Not records, nor a directory of links."""
    items = [item for group in groups for item in group.items.select(":scope > li")]
    linked = sum(len(link.text) for item in items for link in item.select("a[href]"))
    has_records = any(item.select_one("h2,h3,h4,li") is not None for item in items)
    return (
        len(items) <= _MOST_GROUPED_ITEMS
        and 2 * linked < sum(len(item.text) for item in items)
        and not has_records
    )


def _vary(pages: Sequence[Sequence[Group]]) -> bool:
    """Subheadings that most pages have, such as "Pros" and "Cons", name columns."""
    names = Counter(
        name
        for groups in pages
        for name in {label_key(g.subheading.text) for g in groups if g.subheading is not None}
    )
    is_sometimes_whole = any(len(groups) == 1 and groups[0].subheading is None for groups in pages)
    return bool(names) and (is_sometimes_whole or 2 * max(names.values()) <= len(pages))
