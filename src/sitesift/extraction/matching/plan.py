"""A layout cut down to the slots that lead to wanted fields."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from sitesift.extraction.markup.features import SELECTOR, is_opaque
from sitesift.extraction.markup.outline import Marks
from sitesift.extraction.markup.parts import HEADINGS, Item
from sitesift.extraction.markup.values import URL_READS, reader_for
from sitesift.extraction.matching.layout import MOST_SPELLINGS, Slot, Spelling
from sitesift.extraction.matching.tokens import Kind
from sitesift.page.parse import Element

_TELLING_TAGS = HEADINGS | {"cite", "time", "address"}


@dataclass(slots=True, eq=False)
class Plan:
    slot: Slot
    reads: list[tuple[str, Callable[[Item], str], bool, str]]  # field id, its reader, whether a URL, the read
    children: dict[str, list["Plan"]]  # by token
    positions: dict[int, "Plan"]
    profiles: list[Marks]
    anchor: str  # a selector that finds it anywhere on the page, if it has an id or a class of its own
    is_price: bool
    by_kind: bool  # each wanted child is an element that its tag and classes alone identify
    usual: int = field(init=False)  # how many of the wanted children most pages had

    is_list: bool = field(init=False)
    routes: dict[Spelling, "Plan | None"] = field(default_factory=dict)  # where a child so spelled goes

    def learn_route(self, spelling: Spelling, child: Element) -> bool:
        """False for a child that is not spelled as any was in learning."""
        assert self.slot.layout
        token, exact = self.slot.layout.kind_of(child)
        if exact:
            if len(self.routes) > MOST_SPELLINGS:
                self.routes.clear()
            self.routes[spelling] = self.children[token][0] if token in self.children else None
        return exact

    def __post_init__(self) -> None:
        self.is_list = self.slot.take == "records"
        self.usual = sum(child.slot.usual for child in self.inner())

    def inner(self) -> Iterator["Plan"]:
        for plans in self.children.values():
            yield from plans
        yield from self.positions.values()


def make_plan(slot: Slot, wanted: Collection[str] | None, kind: Kind | None = None) -> Plan | None:
    """None if nothing under the slot is wanted."""
    fields = ((read, id_) for read, id_ in slot.fields.items() if wanted is None or id_ in wanted)
    reads = [(id_, reader_for(read), read in URL_READS, read) for read, id_ in fields]
    layout = slot.layout
    kinds = {each.token: each for each in layout.kinds} if layout else {}
    children: dict[str, list[Plan]] = {}
    for each in layout.slots if layout else ():
        if plan := make_plan(each, wanted, kinds.get(each.token)):
            children.setdefault(each.token, []).append(plan)
    positions = {
        place: plan for place, each in enumerate(slot.positions) if (plan := make_plan(each, wanted))
    }
    if not (reads or children or positions):
        return None
    simple = (
        token in kinds and plan.slot.after is None and not (plan.slot.members or plan.positions)
        for token, plans in children.items()
        for plan in plans
    )
    by_kind = (
        layout is not None
        and not (layout.labels or layout.disguises or layout.opening or layout.shaped & children.keys())
        and all(simple)
    )
    profiles = [frozenset(position.profile) for position in slot.positions]
    return Plan(
        slot, reads, children, positions, profiles, anchor_of(kind), "payable" in slot.fields, by_kind
    )


def anchor_of(kind: Kind | None) -> str:
    if kind is None:
        return ""
    marks = [feature for feature in kind.core if SELECTOR.fullmatch(feature) and not is_opaque(feature)]
    if marks and marks[0][0] == "#":
        return marks[0]
    return kind.tag + "".join(marks) if marks or kind.tag in _TELLING_TAGS else ""
