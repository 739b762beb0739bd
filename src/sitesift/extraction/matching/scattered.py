"""Records that share no parent: a manual's entries, say, under sections nested to any depth."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from sitesift.extraction.markup.features import SELECTOR, class_features, form_of
from sitesift.extraction.markup.furniture import is_furniture_element
from sitesift.extraction.markup.outline import is_rich, likeness, spread
from sitesift.extraction.markup.parts import text_of
from sitesift.extraction.matching.layout import Slot
from sitesift.page.parse import CHILDREN, Element

_HOLDERS = "div[class],dl[class],li[class],article,section[class],details[class],table"
_ELEMENTS_READ = 3000
_SHARE_OF_TEXT = 0.1
_MOST_SLOTS = 2
_MOST_WRAPPERS = 3


def learn_scattered(bodies: Sequence[Element]) -> Iterator[Slot]:
    """Slots for the like elements that hold much of these pages, but not side by side."""
    sample = spread(bodies, 10)
    groups: dict[tuple[str, ...], list[list[Element]]] = defaultdict(lambda: [[] for _ in sample])
    for page, body in enumerate(sample):
        for element in body.select(_HOLDERS)[:_ELEMENTS_READ]:
            groups[(form_of(element), *_header(element))][page].append(element)
    total = sum(len(body.text) for body in sample)
    weighed = []
    for (form, *header), pages in groups.items():
        members = [element for page in pages for element in page]
        if sum(map(bool, pages)) < len(sample) / 2 or not (header or SELECTOR.fullmatch(_last_class(form))):
            continue
        if len({_holder(element, bool(header)) for element in members}) < 1.3 * sum(map(bool, pages)):
            continue
        some = spread(members, 60)
        share = sum(len(element.text) for element in some) * len(members) / len(some) / max(1, total)
        if share >= _SHARE_OF_TEXT / (1 + bool(header)) and share < 1 and _are_records(members, bool(header)):
            weighed.append((share, form, header, members))
    for _, form, header, members in sorted(weighed, key=lambda each: -each[0])[:_MOST_SLOTS]:
        ((usual, _),) = Counter(_surroundings(element) for element in spread(members, 50)).most_common(1)
        yield Slot(
            members[0].tag + _last_class(form), "records", members=sorted(usual), profile=[form, *header]
        )


def find_scattered(slot: Slot, body: Element) -> list[Element]:
    """The same markup in other surroundings, such as a box of related items, is not among them."""
    form, *header = slot.profile
    like = (e for e in body.select(slot.token) if form_of(e) == form and _header(e) == header)
    return [element for element in like if _surroundings(element).issubset(slot.members)]


def _last_class(form: str) -> str:
    return "." + form.rpartition(".")[2] if "." in form else ""


def _header(element: Element) -> list[str]:
    row = element.select_one("tr") if element.tag == "table" else None
    return [text_of(cell) for cell in row.select("th")] if row and row.select_one("th + th") else []


def _holder(element: Element, is_table: bool) -> object:
    """Its parent, past any wrappers of its own. A table holds its records itself."""
    if is_table:
        return element
    above = (each for each in islice(element.ancestors, _MOST_WRAPPERS) if isinstance(each, Element))
    return next(
        (each for each in above if len(each) > 3 or len(each.find_all(axis=CHILDREN)) > 1), element.parent
    )


def _are_records(members: list[Element], is_table: bool) -> bool:
    if is_table:
        return True
    parents = Counter(element.parent for element in members)
    listed = sum(count for count in parents.values() if count > 2)
    return listed > len(members) / 2 and is_rich(members) and likeness(members) >= 0.5


def _surroundings(element: Element) -> frozenset[str]:
    above = [each for each in element.ancestors if isinstance(each, Element)][:-2]  # below `body`
    marked = (
        each for each in above if class_features(each.attr("class") or "") or is_furniture_element(each)
    )
    return frozenset(map(form_of, marked))
