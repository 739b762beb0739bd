"""A column that might be: its recipe, and what it gives on the pages learned from."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sitesift.extraction.markup.fields import Field, Step
from sitesift.extraction.markup.parts import HEADINGS, has_words
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.layout import HEADING
from sitesift.extraction.matching.reader import Found
from sitesift.extraction.matching.recipes import Recipe
from sitesift.models import RawCell

_NOT_ALPHANUMERIC = re.compile(r"(?<!\d)[\W_]+(?!\d)|[^\w.,+-]+|(?<!\d)[.,]|[.,](?!\d)")


@dataclass(eq=False)
class Candidate:
    field: Field
    recipe: Recipe
    cells: list[RawCell]
    depth: int = 0  # the steps of the field's trail that lead to the table's row
    id: str = ""
    name: str = ""
    role: str = ""  # a name that its part in the record settles: title, price, old_price, url...
    score: float = 0.0
    aside: bool = False  # in a menu, an advert or a list of other things
    hidden: bool = False
    payable: bool = False
    alone: int = 1  # how many of its last steps hold no other text that varies
    leads: int = 1  # and in how many it is the first
    twins: list["Candidate"] = dataclasses.field(default_factory=list)  # other places with the same values

    @property
    def steps(self) -> Sequence[Step]:
        return self.field.trail[self.depth :]

    @property
    def label(self) -> str:
        """The nearest label over it, unless much lies between."""
        for up, step in enumerate(self.steps[::-1][:5]):
            if step.label:
                if up >= (self.alone if step.tag in HEADINGS else max(self.leads, 3)):
                    break
                return "" if step.label.startswith("#") and step.label[1:].isdigit() else step.label
        return ""

    @cached_property
    def texts(self) -> list[str]:
        """Each row's cell as one string."""
        return [" ".join(cell) if isinstance(cell, list) else cell or "" for cell in self.cells]

    @cached_property
    def keys(self) -> list[str]:
        """The cells as they are compared: by letters and figures."""
        return [comparable(text) for text in self.texts]

    @cached_property
    def filled(self) -> list[str]:
        return [text for text in self.texts if text]

    @property
    def fill(self) -> float:
        return len(self.filled) / len(self.cells)

    @cached_property
    def distinct(self) -> int:
        return len(set(self.filled))

    @property
    def variety(self) -> float:
        """0 where every cell is the same, 1 where no two are."""
        return (self.distinct - 1) / (len(self.filled) - 1) if len(self.filled) > 1 else 0.0

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.filled)) / len(self.filled) if self.filled else 0.0

    @cached_property
    def shape(self) -> str:
        shapes = [shape_of(text) for text in self.filled[:40]]
        usual = max(sorted(set(shapes)), key=shapes.count, default="")
        return usual if shapes.count(usual) >= 0.7 * len(shapes) else ""

    @property
    def is_metadata(self) -> bool:
        return self.field.reads == "metadata"

    def remade(self, rows: Sequence[Found], **changes: Any) -> "Candidate":
        """A copy with these changes to its recipe."""
        recipe = replace(self.recipe, **changes)
        return replace(self, recipe=recipe, cells=[recipe.cell(row) for row in rows])


def is_section(candidate: Candidate) -> bool:
    """Whether it holds the heading over each row's part of the page."""
    return bool(candidate.label) and candidate.steps[-1].key == HEADING


def note_company(candidates: Sequence[Candidate]) -> None:
    """Set `alone` and `leads`. An ancestor's name is a value's own only as far up as it has no company."""
    under: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    paths = {c: tuple(step.key for step in c.field.trail) for c in candidates}
    for candidate, path in paths.items():
        if candidate.field.is_text and candidate.distinct > 1 and not candidate.hidden:
            for up in range(min(len(path), 6)):
                under[path[: len(path) - up]].append(candidate)
    for candidate, path in paths.items():
        candidate.alone = candidate.leads = 1
        for up in range(1, min(len(path), 6)):
            others = [c for c in under[path[: len(path) - up]] if paths[c] != path]
            candidate.alone += not others
            candidate.leads += all(c.field.order > candidate.field.order for c in others)


def comparable(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text[:300].casefold()) + (str(len(text)) if len(text) > 400 else "")


def candidates_for(
    fields: Sequence[Field], paths: list[list[str]], rows: Sequence[Found]
) -> Iterator[Candidate]:
    """One for each field of the table's records, of those around them, and of lists inside them."""
    for each in fields:
        lists = list(each.lists)
        for path in paths:
            inside, around = lists[: len(path)] == path, bool(lists) and path[: len(lists)] == lists
            if inside or around:
                own = path[-1:] if inside else lists[-1:]
                depth = next((i for i, step in enumerate(each.trail) if [step.list_id] == own), 0)
                recipe = Recipe([each.id], lists[len(path) :])
                candidate = Candidate(each, recipe, [recipe.cell(row) for row in rows], depth, each.id)
                if any(map(has_words, candidate.filled)) or (
                    candidate.filled and (candidate.label or candidate.distinct > 1)
                ):
                    yield candidate
                break
