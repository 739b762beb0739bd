"""From the tokens of like elements to slots: single values, lists, and siblings told apart by place."""

from collections import defaultdict

from sitesift.extraction.markup.fields import Trail
from sitesift.extraction.markup.furniture import BREADCRUMB
from sitesift.extraction.markup.parts import Item
from sitesift.extraction.matching.layout import LABEL, PROSE, ROW, TEXT, Layout, Slot
from sitesift.extraction.structure.arrangement import Levels
from sitesift.extraction.structure.repeats import Structure, find_structure
from sitesift.extraction.structure.siblings import Siblings


def plan_slots(layout: Layout, levels: Levels, trail: Trail) -> None:
    """Give the layout its landmarks, and slots that are as yet empty."""
    siblings = {
        name: Siblings(name, by_segment[""]) for name, by_segment in _by_segment(levels, set()).items()
    }
    fillers = {name for name, each in siblings.items() if each.most > 1 and each.say_nothing()}
    structure = find_structure(
        [[token.name for token in tokens if token.name not in fillers] for tokens in levels]
    )
    starts = {
        name: members for name, members in structure.records.items() if _starts(name, structure, siblings)
    }
    claimed = fillers.union(*starts.values())
    # A labelled item in a list does not cut the list in two.
    in_list = layout.labels is not None and "li" in layout.labels.wrappers
    layout.landmarks = {name for name in structure.landmarks if not (in_list and name.startswith(LABEL))}
    segments = _by_segment(levels, layout.landmarks)
    is_trail = any(BREADCRUMB.search(step.key) for step in trail)
    in_record = any(step.list_id for step in trail)
    for name, follows in _page_order(levels).items():
        each = siblings[name]
        parts = {after: Siblings(name, rows) for after, rows in segments[name].items()}
        if name in starts:
            members = sorted({*starts[name], *fillers})
            layout.slots.append(Slot(name, "records", members=members, heads=name in structure.groups))
        elif name in claimed:
            continue
        elif each.most == 1:
            layout.slots.append(Slot(name, "prose" if name == PROSE else "one", follows=sorted(follows)))
        elif (name == PROSE and layout.has_paragraphs) or each.hold_paragraphs():
            layout.slots.append(Slot(name, "prose"))  # one text, though pictures or adverts break it up
        elif name == ROW or is_trail or (name.startswith(LABEL) and len(each.counts) > 1):
            layout.slots.append(Slot(name, "records"))
        elif in_record and len(parts) == 1 and each.are_nearly_always_one():
            layout.slots.append(Slot(name, several=True))
        elif any(part.most > 1 for part in parts.values()) and each.are_records():
            layout.slots.append(Slot(name, "records"))  # one list, even where a banner stands in it
        else:
            layout.slots += (part.slot(after if len(parts) > 1 else None) for after, part in parts.items())
            if all(part.counts == {1: len(each.rows)} for part in parts.values()):
                layout.one_after_each[name] = list(parts)
    if all(slot.after is None for slot in layout.slots):
        layout.landmarks = set()


def _starts(name: str, structure: Structure, siblings: dict[str, Siblings]) -> bool:
    """Whether a token that the tree found repeating does start records with no wrapper."""
    first, members = siblings[name], structure.records[name]
    if name.partition(".")[0] == "a" and members == [TEXT] and "br" not in siblings:
        return False  # links in a sentence
    if name in structure.groups and first.are_full() and any(siblings[member].are_rich for member in members):
        return False  # a heading may stand over several records, but this is an advert among them
    if len(first.counts) > 2 and all(siblings[member].counts == first.counts for member in members):
        return name not in (TEXT, PROSE)  # as many of each on every page, however many that is
    return first.may_start_records()


def _by_segment(levels: Levels, landmarks: set[str]) -> dict[str, dict[str, list[list[Item]]]]:
    """Each token's items by the landmark before them, in a row for each parent."""
    segments: dict[str, dict[str, list[list[Item]]]] = defaultdict(lambda: defaultdict(list))
    for tokens in levels:
        here: dict[tuple[str, str], list[Item]] = defaultdict(list)
        after = ""
        for token in tokens:
            here[token.name, after].append(token.item)
            after = token.name if token.name in landmarks else after
        for (name, after), items in here.items():
            segments[name][after].append(items)
    return segments


def _page_order(levels: Levels) -> dict[str, set[str]]:
    """Every token in the order that pages have them, with those that it came straight after."""
    order: list[str] = []
    follows: dict[str, set[str]] = {}
    for tokens in levels:
        previous = ""
        for token in tokens:
            if token.name not in follows:
                order.insert(order.index(previous) + 1 if previous else 0, token.name)
            follows.setdefault(token.name, set()).add(previous)
            previous = token.name
    return {name: follows[name] for name in order}
