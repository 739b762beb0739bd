"""Finding a slot on a page that departs from the layout. Tolerant, never inventive: in doubt, nothing."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile

from sitesift.extraction.markup.furniture import is_furniture_element
from sitesift.extraction.markup.parts import INLINE, Item, elements_of, select, text_of
from sitesift.extraction.markup.prices import is_struck, only_price, payable_near
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.layout import LABEL, TEXT, Layout, Slot, Token
from sitesift.extraction.matching.plan import Plan
from sitesift.page.parse import Element

_LISTED_TAGS = ("a", "li", "dd", "img", "tr")
_WRAPPERS_TRIED = 4


def stand_in(plan: Plan, layout: Layout, tokens: list[Token], parent: Element) -> Item | None:
    """The slot's token is not among the children. Look only in markup that the template does not know."""
    slot = plan.slot
    if slot.token.startswith(LABEL) or slot.take != "one":
        return None
    strange = [
        t.item
        for t in tokens
        if not t.exact and isinstance(t.item, Element) and not is_furniture_element(t.item)
    ]
    if plan.is_price and (strange or slot.usual) and (price := payable_near(parent) or only_price(parent)):
        return price
    if not slot.usual:
        return None
    if slot.token in INLINE and len(layout.slots) == 1 and [token.name for token in tokens] == [TEXT]:
        return tokens[0].item  # the link or emphasis around a value is gone
    if slot.layout is None or slot.layout.grid:
        return None
    for wrapper in strange[:_WRAPPERS_TRIED] if plan.anchor else ():
        inside = [token.item for token in layout.tokens(wrapper) if token.name == slot.token]
        if len(inside) == 1 and _holds_usual_children(slot.layout, inside[0], share=1):
            return inside[0]
    # Its element is renamed or gone, so its children stand in a new one, or right here.
    return next(
        (e for e in (*strange[:_WRAPPERS_TRIED], parent) if _holds_usual_children(slot.layout, e)), None
    )


def _holds_usual_children(layout: Layout, item: Item, share: float = 0.6) -> bool:
    names = {token.name for token in layout.tokens(item) if token.exact}
    usual = [slot.token for slot in layout.slots if slot.usual]
    there = [name for name in usual if name in names]
    telling = any(name == "h1" or (not name.isalnum() and not name.endswith("()")) for name in there)
    return telling and len(there) >= share * len(usual) and (len(there) > 1 or bool(_inner_layouts(layout)))


def _inner_layouts(layout: Layout) -> list[Layout]:
    return [slot.layout for slot in layout.slots if slot.layout]


def changed_price(item: Item, parent: Element) -> Item | None:
    """A price in a new style may be the old price of a discount that learning never saw."""
    if not isinstance(item, Element):
        return item
    scopes = (scope for scope in (parent, parent.parent) if isinstance(scope, Element))
    cheaper = next(filter(None, (payable_near(scope, item) for scope in scopes)), None)
    return cheaper or (None if is_struck(item) else item)


def is_marked(slot: Slot) -> bool:
    """Whether its token says what it is, so that several of them are several of the same thing."""
    return slot.token in _LISTED_TAGS or not (slot.token.isalnum() or slot.token == TEXT)


def likeliest(slot: Slot, tokens: list[Token], places: list[int]) -> list[Item]:
    """Several items stand where learning saw one. Those that nothing speaks against."""
    places = [place for place in places if tokens[place].exact] or places
    if slot.shape:
        places = [place for place in places if shape_of(text_of(tokens[place].item)) == slot.shape]
    if not is_marked(slot):
        usual = [place for place in places if (tokens[place - 1].name if place else "") in slot.follows]
        if usual and not any(place + 1 in places for place in usual):
            places = usual
    return [tokens[place].item for place in places]


def by_anchor(lost: Plan, scope: Item, record: Slot | None) -> Iterator[tuple[Plan, Element]]:
    """What lay under a lost slot, wherever it is now in its page or its record.

    An id is proof enough, and so is a class inside a record that had it in one place only. On a page, a
    class could be a related item's: it counts only where the whole subject has moved, title and all.
    """
    if record:
        tokens = Counter(slot.token for slot in record.walk())
        return _anchored(lost, scope, lambda plan: tokens[plan.slot.token] == 1)
    moved = lost.slot.token[:2] != "h1" and any(slot.token[:2] == "h1" for slot in lost.slot.walk())
    return _anchored(lost, scope, lambda plan: moved or plan.anchor.startswith("#"))


def _anchored(plan: Plan, scope: Item, trusted: Callable[[Plan], bool]) -> Iterator[tuple[Plan, Element]]:
    if plan.slot.take == "records":
        found = (
            select(scope, plan.anchor)
            if "." in plan.anchor and plan.children and not plan.slot.members
            else []
        )
        siblings = len(found) > 1 and len({element.parent for element in found}) == 1
        if siblings and not _is_anothers(found[0], set(elements_of(scope))):
            yield from ((plan, element) for element in found)
        return
    if plan.anchor and not plan.positions and trusted(plan):
        found = select(scope, plan.anchor)
        if len(found) == 1 and not _is_anothers(found[0], set(elements_of(scope))):
            yield plan, found[0]
            return
    for inner in plan.inner():
        yield from _anchored(inner, scope, trusted)


def _is_anothers(element: Element, tops: set[Element]) -> bool:
    above = takewhile(lambda each: each not in tops, () if element in tops else element.ancestors)
    return any(
        isinstance(each, Element) and (each.tag == "li" or is_furniture_element(each) or is_struck(each))
        for each in above
    )
