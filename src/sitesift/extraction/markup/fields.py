"""What learning knows about each place that holds a value, before any is chosen as a column."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sitesift.extraction.markup.values import TEXT_READS


class Step(NamedTuple):
    """One slot on the way from the page's body to a value."""

    key: str
    tag: str = ""
    features: tuple[str, ...] = ()  # all that its elements had, in any state
    label: str = ""
    caption: str = ""  # unchanging words just before it
    list_id: str = ""
    hidden: bool = False
    scattered: bool = False  # found anywhere in the page by its markup
    restyled: bool = False  # its classes differ from page to page


Trail = tuple[Step, ...]


@dataclass(frozen=True)
class Field:
    id: str
    trail: Trail
    reads: str  # "text", "price", "@href" and so on
    order: int  # in the page

    @cached_property
    def lists(self) -> tuple[str, ...]:
        """The lists that it lies in, the outermost first."""
        return tuple(step.list_id for step in self.trail if step.list_id)

    @property
    def is_scattered(self) -> bool:
        return bool(self.trail) and self.trail[0].scattered

    @property
    def is_text(self) -> bool:
        return self.reads in TEXT_READS


def make_id(*keys: str) -> str:
    """The same place gets the same id, whenever it is learned."""
    return hashlib.blake2s("\n".join(keys).encode("utf-8", "replace"), digest_size=4).hexdigest()
