"""How a cell is made from the fields that a reading found."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from sitesift.extraction.markup.prices import former, payable
from sitesift.extraction.matching.cuts import Cut, cut_text
from sitesift.models import RawCell

Found: TypeAlias = dict[str, list[Any]]  # field id -> its texts, or its sums of money

# one: a text, or an array where the page has several.  category: a breadcrumb's last step before the page.
# joined: all its texts, as one.
Pick = Literal["one", "array", "first", "price", "old_price", "category", "joined"]


@dataclass(slots=True)
class Recipe:
    """One column."""

    fields: list[
        str
    ]  # the first that is filled gives the cell: variants of a layout keep it in different places
    pick: Pick = "one"
    cuts: list[Cut] = field(default_factory=list)
    part: int = 0  # among those that the cuts give
    merged: list["Recipe"] = field(
        default_factory=list
    )  # other columns that it is made of; for "category", the title
    selector: str = field(default="", compare=False)  # the column's, as it was last written or obeyed
    edited: bool = False  # the user wrote that selector, so learning again keeps it

    @property
    def reads(self) -> list[str]:
        return [*self.fields, *(name for recipe in self.merged for name in recipe.reads)]

    def cell(self, found: Found) -> RawCell:
        if self.pick in ("price", "old_price"):
            sums = [each for name in self.fields for each in found.get(name, ())]
            chosen = payable(sums) if self.pick == "price" else former(sums)
            return chosen.text if chosen else None
        others = [cell for recipe in self.merged if (cell := recipe.cell(found))] if self.merged else []
        texts = None
        for name in self.fields:
            if (texts := found.get(name)) is not None:
                break
        if self.pick == "category":
            return next((text for text in (texts or [])[:0:-1] if not _names(text, others)), None)
        if texts is None:
            texts = [text for cell in others for text in ([cell] if isinstance(cell, str) else cell)]
        if self.pick == "joined":
            texts = ["\n".join(texts)]
        if self.cuts:
            texts = [cut_text(text, self.cuts)[self.part] for text in texts]
        texts = [text.replace("\n", " ") for text in texts if text]
        if self.pick == "array" or not texts:
            return texts or None
        return texts[0] if self.pick == "first" or len(set(texts)) == 1 else texts


def _names(crumb: str, titles: list[Any]) -> bool:
    start = crumb.rstrip(".… ")
    return any(title == crumb or (start != crumb and str(title).startswith(start)) for title in titles)
