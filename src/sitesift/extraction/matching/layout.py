"""A learned template: for each element, where its children go.

A slot is found by the weakest sufficient key: its token where that is unique, else its label, else the
landmark before it and its place among its like. Learning and reading share this one placement.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

from sitesift.extraction.markup.features import NAMING_ATTRIBUTES, class_features, features, is_opaque
from sitesift.extraction.markup.furniture import interrupts_prose
from sitesift.extraction.markup.parts import (
    HEADINGS,
    INLINE,
    Item,
    Part,
    Row,
    Run,
    as_parts,
    parts_of,
    text_of,
)
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.grid import Grid
from sitesift.extraction.matching.headings import undisguised
from sitesift.extraction.matching.labels import Labelled, Labels, is_table_of_facts
from sitesift.extraction.matching.tokens import Kind, holds_more, match_kind
from sitesift.extraction.matching.wrappers import unwrapped
from sitesift.page.parse import Element

TEXT, PROSE, ROW, UNKNOWN = "text()", "prose()", "row()", "?"
HEADING = "heading()"  # the one over a scattered record
LABEL = "="  # starts the token of a labelled value
PROSE_TAGS = INLINE | (HEADINGS - {"h1"}) | {"p", "pre", "blockquote", "ul", "ol", "dl", "br", "hr", "figure"}
_TELLING_SHAPES = frozenset(("price", "phone", "email", "url", "date"))
MOST_SPELLINGS = 2000  # that are remembered: ids and classes may differ in every record
_IS_EXACT = attrgetter("exact")
Spelling: TypeAlias = tuple[object, ...]

# one: a single child. nth: like children, told apart by place. prose: its pieces are joined.
# records: each repeat is a row.
Take: TypeAlias = Literal["one", "nth", "prose", "records"]


@dataclass(slots=True, eq=False)
class Slot:
    token: str
    take: Take = "one"
    after: str | None = None  # the landmark before it ("" for none), where its token stands elsewhere too
    usual: bool = False  # it was in most parents
    several: bool = False  # now and then there were more than one, and each counts
    follows: list[str] = field(default_factory=list)  # the tokens that came just before it
    members: list[str] = field(default_factory=list)  # the siblings that belong to the record that it starts
    heads: bool = False  # it is a heading over several members, which may come without it
    list_id: str = ""
    positions: list["Slot"] = field(default_factory=list)
    fixed: bool = False  # every position was always there
    profile: list[str] = field(default_factory=list)  # what a position's items had in common
    shape: str = ""  # the kind of value that it always held, where nothing else marks it
    fields: dict[str, str] = field(default_factory=dict)  # what to read -> field id
    layout: "Layout | None" = None
    # Found by their markup: in the body, lists; in such a list, the heading over each record.
    scattered: list["Slot"] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)  # other forms that such a list's records have

    def walk(self) -> Iterator["Slot"]:
        yield self
        for slot in (*self.positions, *self.scattered, *(self.layout.slots if self.layout else ())):
            yield from slot.walk()


class Token(NamedTuple):
    name: str
    item: Item
    exact: bool = True
    label: Labelled | None = None


@dataclass(slots=True, eq=False)
class Layout:
    kinds: list[Kind] = field(default_factory=list)
    wrappable: dict[str, bool] = field(default_factory=dict)  # the children that a new wrapper may hold
    disguises: set[str] = field(default_factory=set)  # of the children that stand for headings
    labels: Labels | None = None
    grid: Grid | None = None
    shaped: set[str] = field(default_factory=set)  # tokens that are split further by their kind of value
    prose: set[str] = field(default_factory=set)  # tokens that run together into one value
    opening: str = ""  # one of those, which is a value of its own where it comes first
    landmarks: set[str] = field(default_factory=set)
    one_after_each: dict[str, list[str]] = field(default_factory=dict)  # token -> the landmarks before it
    met: set[str] = field(default_factory=set)  # the labels and headers that learning saw
    slots: list[Slot] = field(default_factory=list)
    _matches: dict[Spelling, tuple[str, bool]] = field(default_factory=dict)
    _attributes: tuple[str, ...] | None = None

    @property
    def has_paragraphs(self) -> bool:
        return any(
            kind.token in self.prose and kind.tag not in INLINE and kind.tag != "br" for kind in self.kinds
        )

    @property
    def attributes(self) -> tuple[str, ...]:
        """Those besides class and id that can change a child's kind here."""
        if self._attributes is None:
            spelled = {feature for kind in self.kinds for seen in kind.seen for feature in seen}
            names = [name for name in NAMING_ATTRIBUTES if any(f.startswith(f"[{name}=") for f in spelled)]
            has_price = any(read in ("price", "payable") for slot in self.slots for read in slot.fields)
            self._attributes = (*names, "style") if has_price else tuple(names)
        return self._attributes

    def kind_of(self, element: Element) -> tuple[str, bool]:
        """`match_kind`, remembered by spelling."""
        key: Spelling = (element.tag, element.attr("class"), element.attr("id"))
        if attributes := self.attributes:
            key += tuple(map(element.attr, attributes))
        if match := self._matches.get(key):
            return match
        inner_key = (*key, holds_more(element))  # only an exact match does not depend on this
        if match := self._matches.get(inner_key):
            return match
        token, exact = match_kind(self.kinds, element)
        if len(self._matches) > MOST_SPELLINGS:
            self._matches.clear()
        self._matches[key if exact else inner_key] = (token or UNKNOWN, exact)
        return token or UNKNOWN, exact

    def pieces(self, parts: list[Part]) -> Sequence[Part | Labelled]:
        return self.labels.split(parts) if self.labels else parts

    def tokens(self, item: Item) -> list[Token]:
        if isinstance(item, Row):
            return [self.token(Labelled(header.casefold(), header, "th", cell)) for header, cell in item]
        if self.grid and isinstance(item, Element):
            return [Token(ROW, row) for row in self.grid.rows(item)]
        parts = undisguised(parts_of(item), self.disguises)
        tokens = self._tokens(parts)
        if not all(map(_IS_EXACT, tokens)):
            if self.wrappable:
                tokens = self._tokens(unwrapped(parts, self.wrappable))
            self._match_rebuilt(tokens)
        return self.join_prose(tokens) if self.prose else tokens

    def _tokens(self, parts: list[Part]) -> list[Token]:
        """White space matters only inside prose."""
        pieces = self.pieces(parts)
        if self.prose:
            return list(map(self.token, pieces))
        return [self.token(piece) for piece in pieces if type(piece) is not str or piece.strip()]

    def token(self, piece: Part | Labelled, kind: str | None = None) -> Token:
        if isinstance(piece, Labelled):
            return Token(LABEL + piece.key, piece.value, True, piece)
        if isinstance(piece, str):
            name, exact = ("" if not piece or piece.isspace() else TEXT), True
        else:
            name, exact = (kind, True) if kind else self.kind_of(piece)
        if name in self.shaped and (shape := telling_shape(piece)):
            name = f"{name}:{shape}"
        return Token(name, piece, exact)

    def _match_rebuilt(self, tokens: list[Token]) -> None:
        """A new build changes hashed classes. Their order stays, so match by it if none is missing."""
        hashed = [kind for kind in self.kinds if kind.core and all(map(is_opaque, kind.core))]
        for tag in {kind.tag for kind in hashed}:
            kinds = [kind.token for kind in hashed if kind.tag == tag]
            places = [i for i, token in enumerate(tokens) if token.name == UNKNOWN and _is_hashed(token, tag)]
            if any(token.name in kinds for token in tokens) or len(kinds) not in (1, len(places)):
                continue
            for number, place in enumerate(places):
                tokens[place] = Token(kinds[number % len(kinds)], tokens[place].item)

    def join_prose(self, tokens: list[Token]) -> list[Token]:
        """Drop white space, and make one token of each run of prose."""
        out: list[Token] = []
        run: Run | None = None
        last = max((place for place, token in enumerate(tokens) if token.name in self.prose), default=-1)
        first = next((token for token in tokens if token.name in self.prose), None) if self.opening else None
        for place, token in enumerate(tokens):
            strange = token.name == UNKNOWN and self.prose
            if token is first and token.name == self.opening:
                out.append(token)
                run = None
            elif token.name in self.prose or (strange and _may_be_prose(token.item, bool(out), place < last)):
                if run is None:
                    out.append(Token(PROSE, run := Run()))
                run += as_parts(token.item)
            elif token.name:
                out.append(token)
                run = None
            elif run is not None:
                run.append(" ")
        return out

    def place(self, tokens: list[Token]) -> dict[tuple[str, str | None], list[int]]:
        """Where the tokens stand, by a slot's `token` and `after`."""
        places: dict[tuple[str, str | None], list[int]] = {}
        after = ""
        for place, token in enumerate(tokens):
            places.setdefault((token.name, None), []).append(place)
            if self.landmarks:
                places.setdefault((token.name, after), []).append(place)
                if token.name in self.landmarks:
                    after = token.name
        for name, afters in self.one_after_each.items():
            if len(every := places.get((name, None), ())) == len(
                afters
            ):  # all are there, if not their landmarks
                places.update({(name, after): [place] for after, place in zip(afters, every, strict=True)})
        return places


def records(slot: Slot, tokens: list[Token], starts: list[int]) -> list[Item]:
    """A list's records. One that has no wrapper runs from its first token to its last member."""
    if not slot.members:
        return [tokens[place].item for place in starts]
    if slot.heads:  # members may stand before the first heading, or have none
        unheaded = enumerate(tokens[: starts[0] if starts else None])
        first = (
            i
            for i, token in unheaded
            if token.name in slot.members and token.name not in (TEXT, PROSE, "br", "hr")
        )
        starts = [*islice(first, 1), *starts]
    out: list[Item] = []
    for start, stop in pairwise([*starts, len(tokens)]):
        end = start + 1
        for place in range(start + 1, stop):
            if tokens[place].name in slot.members:
                end = place + 1
            elif stop == len(tokens) and tokens[place].name != UNKNOWN:
                break  # the list is over: what follows is not the last record's
        run = Run()
        for token in tokens[start:end]:
            run += (*as_parts(token.item), " ")
        out.append(run)
    return out


def telling_shape(item: Item) -> str:
    """What sets it apart from siblings in the same markup, if anything does."""
    if isinstance(item, Element) and is_table_of_facts(item):
        return "facts"
    return shape if (shape := shape_of(text_of(item))) in _TELLING_SHAPES else ""


def _is_hashed(token: Token, tag: str) -> bool:
    item = token.item
    return isinstance(item, Element) and item.tag == tag and all(map(is_opaque, features(item)))


def _may_be_prose(item: Item, begun: bool, goes_on: bool) -> bool:
    """Markup that learning never saw belongs to the text if it lies inside it, or is made for text."""
    if not isinstance(item, Element) or interrupts_prose(item):
        return False
    if item.tag in HEADINGS:
        return begun and goes_on
    plain = not class_features(item.attr("class") or "")
    return (begun and goes_on) or (
        item.tag in PROSE_TAGS and (plain or (begun and item.tag not in ("p", "span", "a")))
    )
