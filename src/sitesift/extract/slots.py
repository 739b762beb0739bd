"""From the tokens of like elements to slots: single values, lists, and siblings told apart by place."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sitesift.extract.fields import Trail
from sitesift.extract.layout import LABEL, PROSE, ROW, TELLING_SHAPES, TEXT, Layout, Slot, Token
from sitesift.extract.outline import is_rich, likeness, outline, spread, strings_in
from sitesift.extract.parts import Item, elements_of, has_words, raw_text, select, text_of
from sitesift.extract.positions import MOST_POSITIONS, learn_positions
from sitesift.extract.repeats import find_structure
from sitesift.extract.shapes import shape_of

BREADCRUMB = re.compile("bread-?crumb|crumbs", re.IGNORECASE)
# Siblings whose outlines are this alike are records of one list.
_ALIKE = 0.5
_IDENTICAL = 0.9  # and these are, even where each keeps its words and its place
# Place has a meaning where this share of the positions keep a mark of their own, such as a word or a class.
_MARKED = 0.5

Rows = list[list[Item]]  # a token's items, for each parent that has any


def shaped_tokens(levels: Sequence[Sequence[Token]]) -> set[str]:
    """Like siblings that hold different kinds of value, such as the lines of an address."""
    mixed: Counter[str] = Counter()
    holders: Counter[str] = Counter()
    for tokens in spread(levels, 20):
        by_name: dict[str, list[Item]] = defaultdict(list)
        for token in tokens:
            if token.name and not token.label:
                by_name[token.name].append(token.item)
        for name, items in by_name.items():
            if name == TEXT and "br" not in by_name:
                continue
            if 1 < len(items) <= 12 and all(strings_in(item) <= 1 for item in items):
                holders[name] += 1
                shapes = {shape_of(text) for item in items if has_words(text := text_of(item))}
                mixed[name] += len(shapes) > 1 and not shapes.isdisjoint(TELLING_SHAPES)
    return {name for name, count in mixed.items() if count >= 0.6 * holders[name] and count}


def plan_slots(layout: Layout, levels: Sequence[Sequence[Token]], trail: Trail) -> None:
    """Give the layout its landmarks, and slots that are as yet empty."""
    rows = _by_token(levels)
    fillers = {name for name, each in rows.items() if max(map(len, each)) > 1 and _say_nothing(name, each)}
    structure = find_structure([[t.name for t in tokens if t.name not in fillers] for tokens in levels])
    starts = {name: members for name, members in structure.records.items() if _start_records(name, rows)}
    for name in [name for name, members in starts.items() if members == [TEXT] and "br" not in rows]:
        if name.partition(".")[0] == "a":
            del starts[name]  # links in a sentence
    for name in structure.groups & starts.keys():
        # A heading may stand over several records. Something as full as they are is an advert among them.
        if strings_in(rows[name][0][0]) > 2 and any(is_rich(rows[member][0]) for member in starts[name]):
            del starts[name]
    claimed = fillers.union(*starts.values())
    # A labelled item in a list does not cut the list in two.
    in_list = layout.labels is not None and "li" in layout.labels.wrappers
    layout.landmarks = {name for name in structure.landmarks if not (in_list and name.startswith(LABEL))}
    segments, follows = _by_segment(levels, layout.landmarks)
    in_order = any(BREADCRUMB.search(step.key) for step in trail)
    for name in _page_order(levels):
        if name in starts:
            layout.slots.append(Slot(name, "records", members=sorted({*starts[name], *fillers}), heads=name in structure.groups))
        elif name in claimed:
            continue
        elif max(map(len, rows[name])) == 1:
            layout.slots.append(
                Slot(name, "prose" if name == PROSE else "one", follows=sorted(follows[name]))
            )
        elif (name == PROSE and layout.has_paragraphs) or _hold_paragraphs(name, rows[name]):
            layout.slots.append(Slot(name, "prose"))  # one text, though pictures or adverts break it up
        elif name == ROW or name.startswith(LABEL) or in_order or _are_records(rows[name], segments[name]):
            layout.slots.append(Slot(name, "records"))
        else:
            for after, each in segments[name].items():
                layout.slots.append(_repeated(name, each, after if len(segments[name]) > 1 else None))
    if all(slot.after is None for slot in layout.slots):
        layout.landmarks = set()


def _by_token(levels: Sequence[Sequence[Token]]) -> dict[str, Rows]:
    rows: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for parent, tokens in enumerate(levels):
        for token in tokens:
            rows[token.name][parent].append(token.item)
    return {name: list(each.values()) for name, each in rows.items()}


def _by_segment(
    levels: Sequence[Sequence[Token]], landmarks: set[str]
) -> tuple[dict[str, dict[str, Rows]], dict[str, set[str]]]:
    """Each token's items by the landmark before them, and the tokens that it ever came straight after."""
    segments: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    follows: dict[str, set[str]] = defaultdict(set)
    for tokens in levels:
        here: dict[tuple[str, str], list[Item]] = defaultdict(list)
        after = previous = ""
        for token in tokens:
            here[token.name, after].append(token.item)
            follows[token.name].add(previous)
            previous = token.name
            after = token.name if token.name in landmarks else after
        for (name, after), items in here.items():
            segments[name][after].append(items)
    return segments, follows


def _page_order(levels: Sequence[Sequence[Token]]) -> list[str]:
    order: list[str] = []
    seen: set[str] = set()
    for tokens in levels:
        previous = None
        for name in dict.fromkeys(token.name for token in tokens):
            if name not in seen:
                seen.add(name)
                order.insert(order.index(previous) + 1 if previous else 0, name)
            previous = name
    return order


def _say_nothing(name: str, rows: Rows) -> bool:
    """Rules, spacers, commas and "back to top" links: they repeat, but hold no data."""
    if name.startswith(LABEL):
        return False
    items = spread([item for row in rows for item in row], 30)
    texts = {" ".join(raw_text(item).split()) for item in items}
    if len(texts) > 1 and any(map(has_words, texts)):
        return False
    sources = {e.attr("src") or e.attr("content") for item in items for e in select(item, "img,meta")}
    return len(sources) < 2


def _hold_paragraphs(name: str, rows: Rows) -> bool:
    items = spread([item for row in rows for item in row], 20)
    if "." not in name or max(map(len, rows)) > 6 or any(select(item, "h1,h2,h3,h4,time") for item in items[:1]):
        return False
    inside = sum(len(p.text) for item in items for top in elements_of(item) for p in top.select("p:not([class])"))
    return inside > max(200 * len(items), 0.9 * sum(len(raw_text(item)) for item in items))


def _start_records(name: str, rows: dict[str, Rows]) -> bool:
    counts = set(map(len, rows[name]))
    if name in (TEXT, PROSE) or _one_holds_the_title(rows[name]) or (len(rows[name]) > 1 and counts == {2}):
        return False
    if likeness([item for row in rows[name] for item in row]) < _ALIKE:
        return False
    return max(counts) > MOST_POSITIONS or learn_positions(spread(rows[name], 30))[1] < _MARKED


def _are_records(rows: Rows, segments: dict[str, Rows]) -> bool:
    """Cards and the like are one list, even where a banner stands among them."""
    items = [item for row in rows for item in row]
    if all(len(row) == 1 for each in segments.values() for row in each) or not is_rich(items):
        return False
    counts = set(map(len, rows))
    if (len(rows) > 1 and counts == {2}) or _one_holds_the_title(rows) or likeness(items) < _ALIKE:
        return False
    if max(counts) > MOST_POSITIONS or (likeness(items) >= _IDENTICAL and _is_marked_up(items[0])):
        return True
    return learn_positions(spread(rows, 30))[1] < _MARKED


def _one_holds_the_title(rows: Rows) -> bool:
    """Then they are the page's blocks, however alike."""
    return all(sum(bool(select(item, "h1")) for item in row) == 1 for row in rows[:5] if len(row) <= MOST_POSITIONS) and len(rows[0]) <= MOST_POSITIONS


def _is_marked_up(item: Item) -> bool:
    return sum(mark[0] == "." for mark in outline(item)) > 2


def _repeated(name: str, rows: Rows, after: str | None) -> Slot:
    """One token that comes several times between two landmarks."""
    counts = Counter(map(len, rows))
    if name == PROSE or max(counts) == 1:
        return Slot(name, "prose" if name == PROSE else "one", after)
    if max(counts) > MOST_POSITIONS:
        return Slot(name, "records", after)
    items = [item for row in rows for item in row]
    if counts[1] >= 0.6 * len(rows) and all(shape_of(text_of(row[0])) == "price" for row in rows[:10]):
        return Slot(name, "one", after)  # now and then a range
    profiles, marked = learn_positions(spread(rows, 30))
    fixed = len(counts) == 1
    listed = name.startswith(("li", "a.", "dd", "option", "img")) or name == "a"
    if is_rich(items) or any(strings_in(item) > 2 for item in spread(items, 8)):
        by_place = likeness(items) < _ALIKE or (len(rows) > 1 and (fixed or marked >= _MARKED))
    elif len(rows) == 1:
        by_place = likeness(items) < _ALIKE
    elif fixed:
        by_place = marked >= _MARKED or (not listed and max(counts) <= 8)
    else:
        by_place = (
 marked >= (0.75 if listed else _MARKED)
        )
    if not (by_place or _one_holds_the_title(rows)):
        return Slot(name, "records", after)
    return Slot(
        name, "nth", after, positions=[Slot(name, profile=sorted(each)) for each in profiles], fixed=fixed
    )
