"""Applying a layout to a page. It visits only the elements on the way to a wanted field."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

from sitesift.extraction.markup.parts import HEADINGS, Item, Row
from sitesift.extraction.markup.prices import cheaper_of, only_price, payable_near
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.markup.values import absolute, joined
from sitesift.extraction.matching import recovery
from sitesift.extraction.matching.labels import Labelled, is_fact_length, marked_label
from sitesift.extraction.matching.layout import LABEL, UNKNOWN, Layout, Slot, Spelling, Token, records
from sitesift.extraction.matching.plan import Plan, make_plan
from sitesift.extraction.matching.positions import assign
from sitesift.extraction.matching.scattered import find_scattered
from sitesift.page.parse import CHILDREN, Element

# Field id -> its text (a list where several items stood in its place); list id -> a `Found` for each record.
Found: TypeAlias = dict[str, Any]
ORIGINS = "origins"  # where asked for: field id -> the item that it was read from, the read, and its parent


class Reader:
    def __init__(self, root: Slot, wanted: Collection[str] | None = None) -> None:
        self._plan = make_plan(root, wanted)
        self._scattered: list[tuple[Plan, Plan | None]] = []
        for slot in root.scattered:
            heading = make_plan(slot.scattered[0], wanted) if slot.scattered else None
            if plan := make_plan(slot, wanted) or (heading and make_plan(slot, None)):
                self._scattered.append((plan, heading))

    def read(self, body: Element, visit: "Visit") -> Found:
        found: Found = {}
        if self._plan:
            visit.read(self._plan, body, body, found)
        for plan, heading_plan in self._scattered:
            rows = found.setdefault(plan.slot.list_id, [])
            for heading, elements in find_scattered(plan.slot, body):
                start = len(rows)
                visit.read_records(plan, elements, body, found)
                if heading_plan and heading is not None:
                    for row in rows[start:]:
                        visit.read(heading_plan, heading, body, row)
        visit.recover(body, None, found)
        return found


@dataclass(slots=True)
class Visit:
    """One reading of one page."""

    base_url: str
    trace: bool = False
    most_records: int | None = None
    new_labels: list[str] = field(default_factory=list)
    lost: list[Plan] = field(default_factory=list)

    def read(self, plan: Plan, item: Item, parent: Element, found: Found) -> None:
        for id_, reader, is_url, read in plan.reads:
            if id_ in found or not (value := reader(item)):
                continue
            if is_url:
                value = absolute(self.base_url, value)
            elif plan.slot.shape and read[0] != "@" and shape_of(value) != plan.slot.shape:
                continue  # nothing but its place marks this slot, and another kind of value stands there
            if value:
                found[id_] = value
                if self.trace:
                    found.setdefault(ORIGINS, {})[id_] = (item, read, parent)
        if not plan.children:
            return
        layout = plan.slot.layout
        assert layout
        if type(item) is Row:
            self._read_cells(plan, layout, item, parent, found)
        elif type(item) is not Element:
            self._read_children(plan, layout, item, parent, found)
        elif not (plan.by_kind and self._read_by_kind(plan, layout, item, found)):
            self._read_children(plan, layout, item, item, found)

    def _read_by_kind(self, plan: Plan, layout: Layout, element: Element, found: Found) -> bool:
        """The common case, made quick. Reads nothing, and says so, if anything here is unusual."""
        routes, attributes = plan.routes, layout.attributes
        hits: dict[Plan, Element] = {}
        repeats: dict[Plan, list[Item]] | None = None
        usual = 0
        for child in element.find_all(axis=CHILDREN):
            key: Spelling = (child.tag, child.attr("class"), child.attr("id"))
            if attributes:
                key += tuple(map(child.attr, attributes))
            if key not in routes and not plan.learn_route(key, child):
                return False
            if (inner := routes[key]) is None:
                continue
            if inner.is_list:
                repeats = repeats or {}
                usual += inner.slot.usual and inner not in repeats
                repeats.setdefault(inner, []).append(child)
            elif inner in hits:
                return False
            else:
                hits[inner] = child
                usual += inner.slot.usual
        if usual < plan.usual:
            return False
        for inner, child in hits.items():
            self.read(inner, child, element, found)
        for inner, items in repeats.items() if repeats else ():
            self.read_records(inner, items, element, found)
        return True

    def _read_cells(self, plan: Plan, layout: Layout, row: Row, parent: Element, found: Found) -> None:
        for header, cell in row:
            key = header.casefold()
            if plans := plan.children.get(LABEL + key):
                self.read(plans[0], cell, parent, found)
            elif key not in layout.met:
                self.new_labels.append(header)

    def _read_children(self, plan: Plan, layout: Layout, item: Item, parent: Element, found: Found) -> None:
        tokens = layout.tokens(item)
        placed = layout.place(tokens)
        if layout.labels:
            new = (token.label for token in tokens if token.label and token.label.key not in layout.met)
            self.new_labels += (each.label for each in new if _could_be_learned(each, layout))
        if (UNKNOWN, None) in placed and not layout.has_paragraphs:
            self.new_labels += filter(None, (marked_label(tokens[at].item) for at in placed[UNKNOWN, None]))
        for inner in plan.inner():
            slot = inner.slot
            places = placed.get((slot.token, slot.after))
            if slot.take == "records" and (places or slot.heads):
                self.read_records(inner, records(slot, tokens, places or []), parent, found)
            elif not places:
                if (other := recovery.stand_in(inner, layout, tokens, parent)) is not None:
                    self.read(inner, other, parent, found)
                elif slot.usual:
                    self.lost.append(inner)
            elif slot.take == "nth":
                self._read_positions(inner, [tokens[place].item for place in places], parent, found)
            elif slot.take == "prose":
                self.read(inner, joined([tokens[place].item for place in places]), parent, found)
            elif len(places) > 1:
                self._read_several(inner, tokens, places, parent, found)
            elif tokens[places[0]].exact or not inner.is_price:
                self.read(inner, tokens[places[0]].item, parent, found)
            elif (price := recovery.changed_price(tokens[places[0]].item, parent)) is not None:
                self.read(inner, price, parent, found)

    def read_records(self, plan: Plan, items: Sequence[Item], parent: Element, found: Found) -> None:
        rows = found.setdefault(plan.slot.list_id, [])
        outer, self.lost = self.lost, []
        for item in islice(items, self.most_records):
            row: Found = {}
            self.read(plan, item, parent, row)
            if self.lost:
                self.recover(item, plan.slot, row)
            if row:
                rows.append(row)
        self.lost = outer

    def recover(self, scope: Item, record: Slot | None, found: Found) -> None:
        while self.lost:
            filled = set(found)
            for plan, element in recovery.by_anchor(self.lost.pop(0), scope, record):
                if plan.slot.list_id in filled:
                    continue
                if plan.slot.take == "records":
                    self.read_records(plan, [element], element, found)
                else:
                    self.read(plan, element, element, found)

    def _read_positions(self, plan: Plan, items: list[Item], parent: Element, found: Found) -> None:
        assigned = assign(plan.profiles, items, plan.slot.fixed)
        for position, inner in plan.positions.items():
            if position in assigned:
                self.read(inner, items[assigned[position]], parent, found)
            else:
                self.lost.append(inner)

    def _read_several(
        self, plan: Plan, tokens: list[Token], places: list[int], parent: Element, found: Found
    ) -> None:
        """Several items stand where learning saw one. They are a list, or one is right, or none is read."""
        if plan.is_price and (
            price := payable_near(parent)
            or only_price(parent)
            or cheaper_of([tokens[p].item for p in places])
        ):
            self.read(plan, price, parent, found)
            return
        if not (plan.slot.layout and plan.slot.layout.labels):
            labels = {place: marked_label(tokens[place].item) for place in places}
            self.new_labels += filter(None, labels.values())
            places = [place for place in places if not labels[place]]
        rows: list[Found] = []
        for item in recovery.likeliest(plan.slot, tokens, places):
            rows.append({})
            self.read(plan, item, parent, rows[-1])
        marked, tag = recovery.is_marked(plan.slot), plan.slot.token.partition(".")[0]
        most = 1 if marked or plan.slot.several or not plan.children else max(map(len, rows), default=1)
        rows = [row for row in rows if row and len(row) >= most]
        as_list = plan.slot.several or (
            marked and not plan.is_price and tag not in HEADINGS and (not plan.children or tag in ("li", "a"))
        )
        _gather(rows, found, as_list=as_list, first_wins=bool(plan.children) or tag in HEADINGS)


def _could_be_learned(pair: Labelled, layout: Layout) -> bool:
    """Amid prose, a bold opening to a paragraph is no field."""
    return pair.form[:2] in HEADINGS or is_fact_length(pair.value) or not layout.has_paragraphs


def _gather(rows: list[Found], found: Found, *, as_list: bool, first_wins: bool) -> None:
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row[key] for row in rows if key in row]
        if key == ORIGINS:
            found[key] = {
                id_: origin for each in (*values[::-1], found.get(key, {})) for id_, origin in each.items()
            }
        elif key in found and isinstance(found[key], str):
            continue
        elif (
            first_wins
            and not as_list
            and isinstance(values[0], list)
            and all(len(each) < 2 for each in values[0])
        ):
            found[key] = rows[0].get(key, [])  # another item's array is not this one's
        elif not all(isinstance(value, str) for value in values):
            found.setdefault(key, []).extend(
                each for v in values for each in ([v] if isinstance(v, str) else v)
            )
        elif as_list and len(set(values)) > 1:
            found[key] = list(dict.fromkeys(values))
        elif as_list or (key in rows[0] and (first_wins or len(set(values)) == 1)):
            found[key] = values[0]
