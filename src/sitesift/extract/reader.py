"""Applying a layout to a page. It visits only the elements on the way to a wanted field."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from sitesift.extract.features import features
from sitesift.extract.furniture import names_furniture
from sitesift.extract.layout import LABEL, TEXT, UNKNOWN, Layout, Slot, Token, records
from sitesift.extract.parts import HEADINGS, INLINE, Item, text_of
from sitesift.extract.positions import assign
from sitesift.extract.prices import is_struck, payable_near
from sitesift.extract.shapes import shape_of
from sitesift.extract.values import URL_READS, absolute, joined, reader_for
from sitesift.page.parse import Element

# Field id -> its text (a list where several items stood in its place); list id -> a `Found` for each record.
Found: TypeAlias = dict[str, Any]
ORIGINS = "origins"  # where asked for: field id -> the item that it was read from, the read, and its parent


@dataclass(slots=True)
class Visit:
    """One reading of one page."""

    base_url: str
    trace: bool = False
    most_records: int | None = None
    new_labels: list[str] = field(default_factory=list)
    reached: set[Slot] = field(default_factory=set)


@dataclass(slots=True)
class _Plan:
    """A slot, with only what is wanted from it."""

    slot: Slot
    reads: list[tuple[str, str, Callable[[Item], str]]]
    children: dict[Slot, "_Plan"]
    positions: dict[int, "_Plan"]
    is_price: bool
    has_lists: bool


def _plan(slot: Slot, wanted: Collection[str] | None) -> _Plan | None:
    reads = [
        (id_, read, reader_for(read)) for read, id_ in slot.fields.items() if wanted is None or id_ in wanted
    ]
    children = {
        each: plan for each in (slot.layout.slots if slot.layout else ()) if (plan := _plan(each, wanted))
    }
    positions = {place: plan for place, each in enumerate(slot.positions) if (plan := _plan(each, wanted))}
    if not (reads or children or positions):
        return None
    has_lists = slot.take == "records" or any(p.has_lists for p in (*children.values(), *positions.values()))
    return _Plan(slot, reads, children, positions, any(read == "price" for _, read, _ in reads), has_lists)


class Reader:
    def __init__(self, root: Slot, wanted: Collection[str] | None = None) -> None:
        self._plan = _plan(root, wanted)

    def read(self, body: Element, visit: Visit) -> Found:
        found: Found = {}
        if self._plan:
            _read(self._plan, body, body, found, visit)
        return found


def _read(plan: _Plan, item: Item, parent: Element, found: Found, visit: Visit) -> None:
    for id_, read, reader in plan.reads:
        if id_ not in found and (value := reader(item)):
            if read in URL_READS:
                value = absolute(visit.base_url, value)
            elif plan.slot.shape and read[0] != "@" and shape_of(value) != plan.slot.shape:
                continue  # nothing but its place marks this slot, and another kind of value stands there
            if value:
                found[id_] = value
                if visit.trace:
                    found.setdefault(ORIGINS, {})[id_] = (item, read, parent)
    if plan.children:
        _read_children(plan, item, item if isinstance(item, Element) else parent, found, visit)


def _read_children(plan: _Plan, item: Item, parent: Element, found: Found, visit: Visit) -> None:
    layout = plan.slot.layout
    assert layout
    tokens = layout.tokens(item)
    placed = dict(layout.place(tokens))
    if layout.labels or plan.slot.token == "row()":
        visit.new_labels += (t.label.label for t in tokens if t.label and t.label.key not in layout.met)
    for slot, child in plan.children.items():
        places = placed.get(slot)
        if not places:
            _read_missing(child, layout, tokens, parent, found, visit)
            continue
        if slot.take == "records":
            rows = found.setdefault(slot.list_id, [])
            for record in records(slot, tokens, places[: visit.most_records]):
                row: Found = {}
                _read(child, record, parent, row, visit)
                if row:
                    rows.append(row)
        elif slot.take == "nth":
            items = [tokens[place].item for place in places]
            wanted = [frozenset(position.profile) for position in slot.positions]
            for position, index in assign(wanted, items, slot.fixed).items():
                if position in child.positions:
                    _read(child.positions[position], items[index], parent, found, visit)
        elif slot.take == "prose":
            _read(child, joined([tokens[place].item for place in places]), parent, found, visit)
        elif len(places) > 1:
            _read_one_of(child, tokens, places, parent, found, visit)
        elif child.is_price and not tokens[places[0]].exact:
            _read_changed_price(child, tokens[places[0]].item, parent, found, visit)
        else:
            _read(child, tokens[places[0]].item, parent, found, visit)


def _read_one_of(
    plan: _Plan, tokens: list[Token], places: list[int], parent: Element, found: Found, visit: Visit
) -> None:
    """Several items stand where learning saw one. Read it only if it is clear which, or if they are a list."""
    slot = plan.slot
    places = [place for place in places if tokens[place].exact] or places
    if plan.is_price and (cheaper := payable_near(parent, None, set())):
        _read(plan, cheaper, parent, found, visit)
        return
    if slot.shape:
        places = [place for place in places if shape_of(text_of(tokens[place].item)) == slot.shape]
    tag = item.tag if places and isinstance(item := tokens[places[0]].item, Element) else ""
    marked = slot.token not in (tag, TEXT) or tag in ("a", "li", "dd", "img", "tr")
    if len(places) > 1 and not marked:
        usual = [place for place in places if (tokens[place - 1].name if place else "") in slot.follows]
        side_by_side = any(place + 1 in places for place in usual)
        places = places if side_by_side or not usual else usual
    rows: list[Found] = []
    for place in places:
        rows.append({})
        _read(plan, tokens[place].item, parent, rows[-1], visit)
    rows = [row for row in rows if row]
    if len(rows) > 1 and plan.children and not marked:
        most = max(map(len, rows))
        rows = [row for row in rows if len(row) == most]
    _gather(
        rows,
        found,
        as_list=marked
        and not plan.is_price
        and (not plan.children or tag in ("li", "a"))
        and tag not in HEADINGS,
        first_wins=bool(plan.children) or tag in HEADINGS,
    )


def _gather(rows: list[Found], found: Found, *, as_list: bool, first_wins: bool) -> None:
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row[key] for row in rows if key in row]
        if key == ORIGINS:
            found[ORIGINS] = {
                k: v for each in [*values[::-1], found.get(ORIGINS, {})] for k, v in each.items()
            }
        elif not all(isinstance(value, str) for value in values):
            found.setdefault(key, []).extend(
                each for value in values for each in ([value] if isinstance(value, str) else value)
            )
        elif len(distinct := list(dict.fromkeys(values))) == 1 and (key in rows[0] or as_list):
            found.setdefault(key, distinct[0])
        elif as_list:
            found.setdefault(key, distinct)
        elif first_wins and key in rows[0]:
            found.setdefault(key, values[0])


def _read_changed_price(plan: _Plan, item: Item, parent: Element, found: Found, visit: Visit) -> None:
    """A price in a new style may be the old price of a discount that learning never saw."""
    if isinstance(item, Element) and not any(
        is_struck(Element(tag, {"class": name[1:]})) for tag, name in _marks(plan.slot)
    ):
        for scope in (parent, parent.parent):
            if isinstance(scope, Element) and (cheaper := payable_near(scope, item, set())):
                _read(plan, cheaper, parent, found, visit)
                return
        if is_struck(item):
            return
    _read(plan, item, parent, found, visit)


def _marks(slot: Slot) -> list[tuple[str, str]]:
    tag, _, rest = slot.token.partition(".")
    return [(tag if tag.isalnum() else "span", "." + rest.replace(".", " "))]


def _read_missing(
    plan: _Plan, layout: Layout, tokens: list[Token], parent: Element, found: Found, visit: Visit
) -> None:
    """A slot is not where it was. Look for it only in markup that the template does not know."""
    slot = plan.slot
    if slot.token.startswith(LABEL) or not slot.always:
        return
    strange = [t.item for t in tokens if t.name == UNKNOWN and isinstance(t.item, Element)]
    if plan.is_price and strange and (cheaper := payable_near(parent, None, set())):
        _read(plan, cheaper, parent, found, visit)
        return
    if (
        len(layout.slots) == 1
        and not plan.children
        and slot.token in INLINE
        and [t.name for t in tokens] == [TEXT]
    ):
        _read(plan, tokens[0].item, parent, found, visit)  # the link or emphasis around a value is gone
        return
    if plan.children and not slot.token.isalnum():
        for wrapper in strange:
            if not any(map(names_furniture, features(wrapper))) and slot in dict(layout.place(layout.tokens(wrapper))):
                alone = _Plan(Slot("", layout=layout), [], {slot: plan}, {}, False, False)
                _read_children(alone, wrapper, wrapper, found, visit)
                return
    if plan.children and slot.take == "one" and slot.layout and not slot.layout.grid:
        # Its wrapper is gone or renamed: its children may stand here, or in one new element.
        for item in [*strange, parent][:4]:
            names = {token.name for token in slot.layout.tokens(item) if token.exact}
            usual = [each.token for each in slot.layout.slots if each.always]
            telling = [
                name
                for name in usual
                if name in names and (not name.isalnum() or name == "h1") and name != TEXT
            ]
            if telling and sum(name in names for name in usual) > 0.6 * len(usual):
                _read_children(plan, item, item, found, visit)
                return
