"""Finding a slot on a page that departs from the layout. Tolerant, never inventive: in doubt, nothing."""

from collections.abc import Iterator

from sitesift.extract.furniture import is_furniture_element
from sitesift.extract.layout import LABEL, TEXT, Layout, Slot, Token
from sitesift.extract.parts import INLINE, Item, text_of
from sitesift.extract.plan import Plan
from sitesift.extract.prices import is_struck, only_price, payable_near
from sitesift.extract.shapes import shape_of
from sitesift.page.parse import Element

_LISTED_TAGS = ("a", "li", "dd", "img", "tr")
_WRAPPERS_TRIED = 4


def stand_in(plan: Plan, layout: Layout, tokens: list[Token], parent: Element) -> Item | None:
    """The slot's token is not among the children. Look only in markup that the template does not know."""
    slot = plan.slot
    if slot.token.startswith(LABEL) or slot.take != "one":
        return None
    strange = [t.item for t in tokens if not t.exact and isinstance(t.item, Element) and not is_furniture_element(t.item)]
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
    return next((e for e in (*strange[:_WRAPPERS_TRIED], parent) if _holds_usual_children(slot.layout, e)), None)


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


def by_anchor(lost: Plan, body: Element, by_class: bool | None = None) -> Iterator[tuple[Plan, Element]]:
    """What lay under a lost slot, wherever it is now.

    An id is proof enough. A class could be a related item's, so it counts only where the page's whole
    subject has moved, title and all, and only if nothing else on the page has it.
    """
    if by_class is None:
        by_class = lost.slot.token[:2] != "h1" and any(slot.token[:2] == "h1" for slot in lost.slot.walk())
    if lost.slot.take == "records" and not lost.positions:
        return
    if lost.anchor.startswith("#") or (by_class and lost.anchor and not lost.positions):
        found = body.select(lost.anchor)
        above = (each for element in found[:1] for each in element.ancestors if isinstance(each, Element))
        if len(found) == 1 and not any(each.tag == "li" or (each != body and is_furniture_element(each)) for each in above):
            yield lost, found[0]
            return
    for plan in lost.inner():
        yield from by_anchor(plan, body, by_class)
