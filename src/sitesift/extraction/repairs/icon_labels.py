"""Figures that only an icon tells apart: <li><i class="icon icon-bed"></i> 3</li>. It is their label."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sitesift.page.parse import Element

ICONS = ":is(li,span,div,p) > :is(i,svg,img,span:empty):is(:first-child,:last-child)"
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_FILLING = frozenset(
    "icon icons ico fa fas far fal fab bi glyphicon svg img material solid regular fw".split()
)
_LONGEST_FACT = 30
_FEWEST_ROWS = 3


def label_by_icons(body: Element, selector: str) -> None:
    """Each item takes its icon's name as a class, and so has a slot and a name of its own."""
    for item in body.select(selector):
        if name := icon_name(item):
            item.add_class(name)


def icon_name(item: Element) -> str:
    icon = next((each for each in item.select(":scope > *") if each.matches(ICONS)), None)
    if icon is None or icon.text.strip():
        return ""
    said = icon.attr("data-icon") or icon.attr("title") or icon.attr("aria-label") or ""
    file = (icon.attr("src") or "").rpartition("/")[2].partition(".")[0]
    use = icon.select_one("use")
    sprite = "" if use is None else (use.attr("href") or use.attr("xlink:href") or "").rpartition("#")[2]
    names = _NAME.findall(said or file or sprite or icon.attr("class") or "")
    words = (word for name in names for word in re.split("[-_]", name.lower()))
    return "-".join(dict.fromkeys(word for word in words if len(word) > 1 and word not in _FILLING))


def are_labels(rows: Sequence[Sequence[Element]]) -> bool:
    """Every icon comes once in a row, with a short value that changes, and some rows lack some."""
    values = defaultdict(list)
    for items in rows:
        names = list(map(icon_name, items))
        if not all(names) or len(set(names)) < len(names):
            return False
        for name, item in zip(names, items, strict=True):
            values[name].append(" ".join(item.text.split()))
    telling = [
        texts
        for texts in values.values()
        if len(texts) >= _FEWEST_ROWS and len(set(texts)) > 1 and max(map(len, texts)) <= _LONGEST_FACT
    ]
    return len(telling) > 1 and 2 * len(telling) > len(values) and len(set(map(len, rows))) > 1
