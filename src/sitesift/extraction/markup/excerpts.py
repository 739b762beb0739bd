"""One value out of a longer text, as the end of a selector asks for it.

p.meta::after(Posted by)::phrase     "Anna Lee" in "Posted by Anna Lee | 3 May 2025"
p::after(SKU)                        what follows that label, to the end of its line
.stars::number(2)                    "120" in "4.5 (120 reviews)"
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sitesift.cells.dates import DATE
from sitesift.cells.durations import find_duration
from sitesift.cells.numbers import MONEY

_OF_THE_CLOCK = r"(?i:[ap]\.?m\b\.?|uhr)"
_PATTERNS = {
    "amount": MONEY.pattern,
    "date": DATE,
    "duration": r"(?:\d+(?:[.,]\d+)? ?[^\W\d_]{1,9}\b\.?(?:,? ?(?:and )?(?=\d))?){1,3}",
    "clock": rf"(?<![\d.:])\d\d?(?:[:h]\d\d(?: ?{_OF_THE_CLOCK})?|(?:\.\d\d)? ?{_OF_THE_CLOCK})",
    "number": r"(?<![\w.,:])\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}(?!\d))*(?:[kK]\b)?(?![:\d])",
    "code": r"(?<![\w-])(?=[\w./-]*\d)[A-Za-z\d][A-Za-z\d_./-]*[A-Za-z\d]",
}
KINDS = (*_PATTERNS, "phrase")
_BREAK = rf"{DATE}|[\n|·•»()（）,;]|[:：](?!\d)|\s[-–—/]\s|\s(?i:on|published|updated)\b"
_SUFFIX = re.compile(
    rf"(?:::after\((?P<label>[^()]+)\))?(?:::(?P<kind>{'|'.join(KINDS)})(?:\((?P<nth>[1-9]\d?)\))?)?$"
)
_LOOSE = " :：#.-–—|"

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Excerpt:
    label: str = ""
    kind: str = ""
    nth: int = 1

    def __str__(self) -> str:
        text = f"::after({self.label})" if self.label else ""
        if self.kind:
            text += f"::{self.kind}" if self.nth == 1 else f"::{self.kind}({self.nth})"
        return text

    def of(self, text: str) -> str:
        """Empty where the text has no such part."""
        if self.label:
            if not (label := _label_pattern(self.label).search(text)):
                return ""
            text = text[label.end() :].lstrip(_LOOSE).partition("\n")[0]
        if not self.kind:
            return text
        spans = list(spans_of(self.kind, text))
        return text[slice(*spans[self.nth - 1])] if len(spans) >= self.nth else ""


def split_excerpt(selector: str) -> tuple[str, Excerpt | None]:
    """The selector without its end, and the excerpt that the end asks for."""
    found = _SUFFIX.search(selector)
    if not found or not found[0]:
        return selector, None
    excerpt = Excerpt(found["label"] or "", found["kind"] or "", int(found["nth"] or 1))
    return selector[: found.start()], excerpt


def spans_of(kind: str, text: str) -> Iterator[Span]:
    if kind != "phrase":
        found = _compiled(_PATTERNS[kind]).finditer(text)
        yield from (each.span() for each in found if kind != "duration" or find_duration(each[0]))
        return
    start = 0
    for end, next_start in [*(each.span() for each in _compiled(_BREAK).finditer(text)), (len(text), 0)]:
        piece = text[start:end]
        if any(map(str.isalnum, piece)):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = next_start


_compiled = cache(re.compile)


@lru_cache(maxsize=1024)
def _label_pattern(label: str) -> re.Pattern[str]:
    """ "Price" is not found in "List Price", but "by" is in "Written by"."""
    start = r"(?<![^\W\d_] )" if label[0].isupper() else ""
    return re.compile(rf"{start}(?<![^\W\d_]){re.escape(label)}(?![^\W\d_])", re.IGNORECASE)
