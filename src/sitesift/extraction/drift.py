"""Whether a page still fits its template."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sitesift.extraction.schema import Drift
from sitesift.page.parse import Document, Element

_WITNESSES_NEEDED = 0.25
_SURELY = 0.8
_FILLED_SHARE = 0.5  # of the usual columns: with this many, a page fits whatever its markup


@dataclass(slots=True)
class Expectation:
    """What the pages learned from were like."""

    witnesses: list[str] = field(default_factory=list)  # selectors of the marks around their values
    empty_lengths: list[int] = field(
        default_factory=list
    )  # least and most text on a list page with no records

    holder: str = ""  # a selector of what holds a list's records

    def is_in_doubt(self, body: Element, *, is_list: bool, is_bare: bool) -> bool:
        """A list's records lie in a new place, or an item's page `is_bare`: most columns are blank."""
        return bool(self.holder) and body.select_one(self.holder) is None if is_list else is_bare

    def judge(
        self,
        body: Element,
        usual: Sequence[str],
        lost: Sequence[str],
        has_rows: bool,
        has_records: bool,
        labels: Sequence[str],
    ) -> Drift | None:
        """`usual` holds the columns read that were always filled, and `lost` those of them that are not."""
        if (
            self.empty_lengths
            and not has_records
            and min(self.empty_lengths) <= text_length(body) <= max(self.empty_lengths)
        ):
            return None
        filled = len(usual) - len(lost)
        if has_rows and filled > 1 and not (lost or labels):
            return None
        fits = has_rows and (
            filled >= max(2, _FILLED_SHARE * len(usual)) or self._is_recognised(body, filled, lost)
        )
        new_labels = tuple(dict.fromkeys(" ".join(label.split()).rstrip(":： ") for label in labels))
        return None if fits and not lost and not new_labels else Drift(fits, tuple(lost), new_labels)

    def _is_recognised(self, body: Element, filled: int, lost: Sequence[str]) -> bool:
        if not self.witnesses:
            return filled >= len(lost)
        needed = max(1.0, _WITNESSES_NEEDED * len(self.witnesses))
        for selector in self.witnesses:
            needed -= body.select_one(selector) is not None
            if needed <= 0:
                return True
        return False


def is_of_another_kind(document: Document, *, is_list: bool) -> bool:
    """Such as a category's page for a product's template, or a product's page for a category's.

    The first has a heading too, and the second has cards in its carousel.
    """
    from sitesift.page.subject import subject_of  # here, since most runs never need numpy

    subject = subject_of(document)
    return (subject.item if is_list else subject.listing) > _SURELY


def text_length(body: Element) -> int:
    return sum(map(len, body.text.split()))
