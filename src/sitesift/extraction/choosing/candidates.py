"""A column that a table may have, with its values in the sample."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import fmean

from sitesift.extraction.choosing.vocabulary import class_roles
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import HEADINGS, first
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.markup.values import (
    CSS,
    ELLIPSIS,
    FULL_TITLE,
    ICON,
    IMAGE,
    LINK,
    RATING,
    TEXT,
    reader_for,
)
from sitesift.extraction.matching.grid import rows_of
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import source_of
from sitesift.extraction.matching.slots import PROSE
from sitesift.extraction.schema import Source
from sitesift.extraction.structure.alignment import Node, make_id
from sitesift.media.headers import is_secret
from sitesift.page.hidden import is_unseen
from sitesift.page.parse import Element

_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_VALUE_ATTRIBUTES = ("datetime", "content", "title", "aria-label", "alt", "value")
_LONGEST_ATTRIBUTE = 300


@dataclass(eq=False)
class Candidate:
    node: Node | None  # None for what the page's metadata says, or a selector finds
    read: str  # or the metadata's key
    values: dict[int, list[str]]  # by row. Blank rows are left out
    recipe: Recipe
    variants: list["Candidate"] = field(default_factory=list)  # the same column in other places
    before: str = ""  # unchanging words around its values
    after: str = ""
    name: str = ""
    declared: str = ""  # the key under which the page's metadata has the same values
    features: dict[str, float] = field(default_factory=dict)  # by which it was scored
    score: float = 0.0
    spare: bool = False  # another column has its values, whole or in parts
    hidden: bool = False
    role: str = ""  # where it is sure
    confidence: float = 0.0

    @cached_property
    def id(self) -> str:
        return make_id(
            *self.recipe.fields[:1],
            self.recipe.pick * (self.recipe.pick in ("old_price", "category")),
            *[str(self.recipe.part)] * bool(self.recipe.cuts),
        )

    @property
    def source(self) -> Source:
        if self.node is None:
            return source_of(self.read.removeprefix(CSS))
        if self.read[0] != "@":
            return "text"
        return "link" if self.read == LINK else "image" if self.read == IMAGE else "attribute"

    @property
    def texts(self) -> list[str]:
        return list(map(" ".join, self.values.values()))

    @cached_property
    def letters(self) -> dict[int, str]:
        """For comparing with another column."""
        return {row: letters_of("".join(each)[:2000]) for row, each in self.values.items()}

    @cached_property
    def length(self) -> float:
        return fmean(map(len, self.texts))

    @property
    def varies(self) -> bool:
        return len(set(self.texts)) > 1

    @cached_property
    def shape(self) -> str:
        """The kind of value that most are."""
        sample = spread([each[0] for each in self.values.values()], 20)
        shape, count = Counter(map(shape_of, sample)).most_common(1)[0]
        return shape if count >= 0.6 * len(sample) else ""

    @cached_property
    def wrappers(self) -> list[Node]:
        """Its node, those above it that hold little else, and those below that hold all of it."""
        if self.node is None:
            return []
        own = self.node.length
        found = [self.node]
        while (inner := [c for c in found[-1].children if c.texts]) and len(inner) == 1:
            found.append(inner[0])
        for node in self.node.trail():
            if node is not self.node:
                others = (c for c in node.children if c not in found and len(set(c.texts.values())) > 1)
                if node.parent is None or sum(c.length for c in others) > 0.15 * own:
                    break
                found.append(node)
        return found

    @cached_property
    def marks(self) -> frozenset[str]:
        """The classes and ids of its wrappers."""
        return frozenset(feature for node in self.wrappers for feature in node.features)

    @cached_property
    def label(self) -> str:
        return next((node.label for node in self.wrappers if node.label and node.label[0] != "#"), "")

    @cached_property
    def header(self) -> str:
        """Over its cell, where records were not read as the rows of a table."""
        cell = next((node.sample for node in self.wrappers if node.tag == "td"), None)
        table = cell.closest("table") if isinstance(cell, Element) else None
        rows = islice(rows_of(table), 200) if table else ()
        return next((header for row in rows for header, each in row if each == cell and header[0] != "#"), "")

    @cached_property
    def roles(self) -> set[str]:
        return {role for node in self.wrappers for role in class_roles(node.features)}

    @cached_property
    def heading(self) -> int:
        """The rank of the heading that it is, or 0."""
        element = self.node and self.node.element
        around = element.closest(",".join(HEADINGS)) if element else None
        tags = [node.tag for node in self.wrappers] + [around.tag if around else ""]
        return next((int(tag[1]) for tag in tags if tag in HEADINGS), 0)

    @cached_property
    def link(self) -> Element | None:
        """The link that it is the text of."""
        elements = [node.sample for node in self.wrappers if node.tag == "a"]
        return next((each for each in elements if isinstance(each, Element)), None)

    @cached_property
    def unseen(self) -> bool:
        """Hidden in every row, though the row is not."""
        nodes = [node for node in self.node.trail() if node.parent] if self.node else []
        return any(
            node.tag
            and all(
                isinstance(i[0], Element) and is_unseen(i[0]) for i in spread(list(node.items.values()), 8)
            )
            for node in nodes
        )

    @cached_property
    def is_of_others(self) -> bool:
        """It is mostly a menu, cards or comments, on a page about something else."""
        closed = [node for node in self.node.walk() if node.is_closed] if self.node else []
        if not (self.node and closed):
            return False
        return 2 * sum(node.length for node in closed) >= self.node.length

    @cached_property
    def control(self) -> bool:
        nodes = self.node.trail() if self.node else ()
        return any(
            node.parent and isinstance(node.sample, Element) and node.sample.matches(_CONTROLS)
            for node in nodes
        )


_CONTROLS = "button,[role=button],[role=menu],[role=tooltip],[class*=btn i],a[class*=button i]"


def letters_of(text: str) -> str:
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_SIGNS).decode()
    return _NOT_LETTERS.sub("", text.casefold())


def candidate(node: Node, read: str) -> Candidate | None:
    reader = reader_for(read)
    values: dict[int, list[str]] = {}
    for row in node.items:
        for value in filter(None, map(reader, node.values(row))):
            values.setdefault(row, []).extend([value] if isinstance(value, str) else value)
    several = sum(len(each) > 1 for each in values.values())
    recipe = Recipe(
        [make_id(node.id, TEXT if read in (FULL_TITLE, ICON) else read)],
        "array" if several > 0.1 * len(values) else "one",
    )
    if node.is_list and read == TEXT and node.tag in ("", "p"):
        recipe.pick, values = "joined", {row: ["\n".join(each)] for row, each in values.items()}
    return Candidate(node, read, values, recipe) if values else None


def text_candidate(node: Node) -> Candidate | None:
    is_cut_short = any(text.endswith(ELLIPSIS) for text in node.texts.values()) and first(
        node.sample, "[title]"
    )
    is_cell = node.tag == "td" and node.parent and node.parent.tag != "tr"
    has_icons = (is_cell or node.label) and len(node.texts) < len(node.items)
    return candidate(node, FULL_TITLE if is_cut_short else ICON if has_icons else TEXT)


def _holds_a_secret(element: Element) -> bool:
    """A form's token belongs to the user's session, so no column may keep it."""
    is_field = element.tag in ("input", "meta")
    return is_field and (element.attr("type") == "password" or is_secret(element.attr("name") or ""))


def markup_candidates(node: Node) -> Iterator[Candidate]:
    """Its links, pictures and the attributes that hold a value."""
    if node.slot.key == PROSE or not isinstance(element := node.sample, Element):
        return
    is_list = node.is_list and (not node.children or not node.texts)
    reads = [
        read
        for read, tag in ((LINK, "a"), (IMAGE, "img"))
        if element.tag == tag or (is_list and element.select_one(tag))
    ]
    if not (node.is_list or _holds_a_secret(element)):
        reads += [
            f"@{name}"
            for name in _VALUE_ATTRIBUTES
            if name in element.attrs or (name == "content" and element.tag == "link")
        ]
        # Stars may share their element with a title: <h3 class="star-rating Four">Sturdy</h3>
        is_shown = any(map(str.isdigit, "".join(islice(node.texts.values(), 3)))) and node.tag not in HEADINGS
        reads += [RATING] * (not is_shown and bool(reader_for(RATING)(element)))
        reads += [ICON] * (element.tag == "input" and element.attr("type") == "checkbox")
    for read in reads:
        if (
            (found := candidate(node, read))
            and found.varies
            and (read in (LINK, IMAGE) or found.length < _LONGEST_ATTRIBUTE)
        ):
            yield found
