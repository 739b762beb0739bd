"""One reading of one page: what its readers share."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sitesift.extraction.markup.parts import Item
from sitesift.page.parse import Element

if TYPE_CHECKING:
    from sitesift.extraction.matching.reader import Reader

Origin = tuple[Item, str, Element]  # where a value was read, how, and the nearest element around that


@dataclass(slots=True)
class Visit:
    base_url: str
    is_fragment: bool = False
    records: Container[Item] = ()  # of the list that is being read: one inside another is no part of it
    origins: dict[str, list[Origin]] | None = None  # by field id, where they are asked for
    compiled: bool = True  # False: the tolerant reader does it all
    new_labels: list[str] = field(default_factory=list)
    moved: list["Reader"] = field(default_factory=list)  # slots that were not in their place
