"""What ranking needs of a page, kept beside it because tantivy gives no access to term frequencies."""

import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from sitesift.searching.vocabulary import term_codes

TITLE, HEADINGS, BODY, ANCHORS, NAMES = ZONES = range(5)

# Authority, link share and date; the length of each zone; the size of `stretches`.
_HEADER = struct.Struct(f"=3d{len(ZONES)}II")
_CODE_BYTES = 4


@dataclass(frozen=True, slots=True)
class PageTerms:
    authority: float  # 1 for the average page
    link_share: float  # of its text: near 1 for an index page
    date: float
    lengths: tuple[int, ...]  # of each zone, in terms
    stretches: bytes  # for each, where it starts among the body's terms and then in its text
    codes: bytes  # of the terms in order, zone after zone

    @classmethod
    def of(
        cls,
        zones: Sequence[Sequence[str]],
        stretches: list[int],
        authority: float,
        link_share: float,
        date: float,
    ) -> Self:
        codes = array("I", term_codes(chain.from_iterable(zones))).tobytes()
        return cls(
            authority, link_share, date, tuple(map(len, zones)), array("I", stretches).tobytes(), codes
        )

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        header = _HEADER.unpack_from(packed)
        start = _HEADER.size + header[-1]
        return cls(
            header[0], header[1], header[2], header[3:-1], packed[_HEADER.size : start], packed[start:]
        )

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(self.authority, self.link_share, self.date, *self.lengths, len(self.stretches))
        return header + self.stretches + self.codes

    def zone(self, zone: int) -> memoryview:
        start = sum(self.lengths[:zone]) * _CODE_BYTES
        return memoryview(self.codes)[start : start + self.lengths[zone] * _CODE_BYTES].cast("I")
