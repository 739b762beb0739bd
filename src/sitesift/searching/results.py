"""What a search returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, overload

Rank: TypeAlias = Literal["default", "likelihood", "semantic"]


@dataclass(frozen=True, slots=True)
class Hit:
    page_id: int
    url: str
    title: str
    score: float
    snippet: str  # plain text
    highlights: tuple[tuple[int, int], ...]  # where the query's words are in it, as slices
    explanation: tuple[tuple[str, float], ...]  # the parts that add up to the score
    # The part of the page that matches best. The snippet is from it.
    passage_url: str = ""  # with its anchor, where the page has one
    headings: tuple[str, ...] = ()
    passage: str = ""  # plain text

    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet in order, each piece with whether it is highlighted."""
        cuts = [0, *(cut for span in self.highlights for cut in span), len(self.snippet)]
        pieces = ((self.snippet[cuts[at] : cuts[at + 1]], at % 2 == 1) for at in range(len(cuts) - 1))
        return [piece for piece in pieces if piece[0]]


@dataclass(frozen=True, slots=True)
class Results(Sequence[Hit]):
    hits: tuple[Hit, ...]
    total: int  # all matches. Duplicates far beyond these hits may be among them
    note: str | None = None  # for the user: how the query was read, or why nothing matches

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[at]
