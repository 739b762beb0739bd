"""How likely a user is to want each column. This orders and hides columns; it never deletes one."""

import re
from collections.abc import Sequence
from statistics import fmean

from sitesift.extraction.choosing.candidates import Candidate, letters_of
from sitesift.extraction.choosing.sample import SamplePage, frame_around
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import elements_of
from sitesift.extraction.matching.slots import PROSE
from sitesift.extraction.structure.alignment import Node
from sitesift.page.parse import Element

_ROLES = ("title", "description", "body", "author", "date", "price")
_ADDRESS = re.compile(r"https?://")


def column_features(
    columns: Sequence[Candidate], root: Node, pages: Sequence[SamplePage] | None
) -> list[dict[str, float]]:
    """`pages` are the rows, in a table that has one for each page."""
    rows = len(root.items)
    order = {node: place for place, node in enumerate(root.walk())}
    texts = [column for column in columns if column.source == "text" and not column.spare]
    places = sorted(order[column.node] for column in texts if column.node and column.varies)
    rank = {place: at for at, place in enumerate(places)}
    titles = [letters_of(page.title) for page in pages or ()]
    subject = max(
        texts, key=lambda c: (_share_in(c, titles) * min(c.length, 30), c.heading == 1), default=None
    )
    longest = max((column.length * len(column.values) for column in texts), default=1)
    home = set(subject.node.trail()) if pages and subject and subject.node else set()
    found = []
    for column in columns:
        node, sample = column.node, spread(column.texts, 12)
        trail = list(node.trail()) if node else []
        element = node.element if node else None
        frame = frame_around(element) if element and pages else None
        within = {each.element for each in (home or trail[-1:])}
        place = rank.get(order[node], len(rank)) if node else -1
        found.append({
            "per_page": pages is not None,
            "rows": rows,
            "columns": len(rank),
            "fill": len(column.values) / rows,
            "distinct": len(set(column.texts)) / len(column.values),
            "varies": column.varies,
            "length": column.length,
            "longest": column.length * len(column.values) / longest,
            "words": fmean(text.count(" ") for text in sample),
            "figures": fmean(sum(map(str.isdigit, text)) / len(text) for text in sample),
            "capital": fmean(text[0].isupper() for text in sample),
            "address": fmean(bool(_ADDRESS.match(text)) for text in sample),
            "array": fmean(map(len, column.values.values())),
            "attribute": column.source == "attribute",
            "metadata": node is None,
            "key_depth": column.read.count(".") if node is None else 0,
            "declared": bool(column.declared),
            "in_title": _share_in(column, titles),
            "heading": column.heading,
            "link": column.link is not None,
            "labelled": bool(column.label),
            "under_label": any(each.label for each in trail),
            "worded": bool(column.before or column.after),
            "cut": bool(column.recipe.cuts),
            "prose": any(each.slot.key == PROSE for each in column.wrappers),
            "positions": sum(bool(each.slot.positions) for each in trail),
            "unseen": column.unseen,
            "control": column.control,
            "beside": frame is not None
            and frame not in within
            and not _is_in_the_story(frame, within),
            "content": _content(node, pages) if node and pages else -1,
            "place": place,
            "relative_place": place / max(1, len(rank)),
            "depth": len(trail),
            "from_subject": len(home - set(trail)) if home and node else 0,
            "after_subject": place - rank.get(order[subject.node], 0)
            if home and subject and subject.node and node
            else 0,
            "named_other": bool(column.roles.difference(_ROLES)),
            **{f"named_{role}": role in column.roles for role in _ROLES},
            **{f"is_{shape}": column.shape == shape for shape in ("price", "date", "number", "phone")},
        })  # fmt: skip
    return found


def _content(node: Node, pages: Sequence[SamplePage]) -> float:
    """How likely it is to be main content, on the first pages."""
    for each in node.trail():
        for row in range(min(2, len(pages))):
            if found := [element for item in each.items.get(row, ()) for element in elements_of(item)][:5]:
                return max(map(pages[row].content.likelihood, found))
    return -1


def _share_in(column: Candidate, titles: Sequence[str]) -> float:
    if not titles:
        return 0.0
    return sum(len(text) > 2 and text in titles[row] for row, text in column.letters.items()) / len(titles)


def _is_in_the_story(frame: Element, within: set[Element | None]) -> bool:
    """An article's own header or footer. `within` are the elements around the title, on one of the pages."""
    article = frame.parent.closest("article") if frame.parent else None
    return article is not None and (article in within or article.select_one("h1") is not None)
