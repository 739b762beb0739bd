"""The best matches by tantivy's first score, and their term counts for ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import tantivy
from numpy.typing import NDArray

from sitesift.searching.index import Index, Word
from sitesift.searching.page_terms import BODY, ZONES, PageTerms

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]

# The low bits of a code, by which nearly all terms are passed over in one step.
_SIEVE_MASK = 0xFFFF


@dataclass(frozen=True, slots=True)
class Candidate:
    address: tantivy.DocAddress
    fingerprint: int
    first_score: float


def best_matches(index: Index, query: tantivy.Query, wanted: int) -> tuple[list[Candidate], int]:
    """Up to `wanted` matches without duplicates, and the number of all matches less the duplicates met."""
    limit = min(wanted, index.statistics.pages) or 1
    while True:
        found = index.searcher.search(query, limit)
        hits, count = found.hits, found.count  # type: ignore[attr-defined]
        fingerprints = index.searcher.fast_field_values("fingerprint", [address for _, address in hits])
        distinct: dict[int, Candidate] = {}
        for (score, address), value in zip(hits, fingerprints, strict=True):
            if (fingerprint := int(value or 0)) not in distinct:
                distinct[fingerprint] = Candidate(address, fingerprint, score)
        if len(distinct) >= wanted or len(hits) == count:
            return list(distinct.values())[:wanted], count - len(hits) + len(distinct)
        limit *= 4


class Pool:
    """The pages to be ranked, with all their terms in one array."""

    def __init__(self, index: Index, matches: list[Candidate]) -> None:
        self.matches = matches
        self.documents = [index.searcher.doc(match.address) for match in matches]
        self.records = [PageTerms.from_bytes(document["record"][0]) for document in self.documents]
        self.lengths: Integers = np.array([record.lengths for record in self.records])  # pages by zones
        self._ends = np.cumsum(self.lengths)
        self._codes = np.frombuffer(b"".join(record.codes for record in self.records), np.uint32)
        self._low_bits = self._codes.astype(np.uint16)

    def __len__(self) -> int:
        return len(self.matches)

    def places(self, words: Sequence[Word]) -> list[Integers]:
        """Where each word stands in the array, in rising order."""
        codes = [word.codes for word in words]
        sieve = np.zeros(_SIEVE_MASK + 1, bool)
        sieve[[code & _SIEVE_MASK for own in codes for code in own]] = True
        likely = np.flatnonzero(sieve.take(self._low_bits))
        found = self._codes[likely]
        return [likely[found == own[0] if len(own) == 1 else np.isin(found, own)] for own in codes]

    def passages(self) -> tuple[Integers, Integers, Integers]:
        """Each two stretches in a row: their page, and where they start and end in the array."""
        own = [np.frombuffer(record.stretches, np.uint32)[::2] for record in self.records]
        pages = np.repeat(np.arange(len(self)), [len(each) for each in own])
        body_ends = self._ends[BODY :: len(ZONES)][pages]
        starts = np.concatenate(own) + body_ends - self.lengths[pages, BODY]
        return pages, starts, np.minimum(np.append(starts, self._ends[[-1, -1]])[2:], body_ends)

    def counts(self, places: Sequence[Integers]) -> Floats:
        """By page, by each of `places`, and by zone."""
        counts = np.zeros((len(self), len(places), len(ZONES)))
        for column, own in enumerate(places):
            counts[:, column] = np.diff(np.searchsorted(own, self._ends), prepend=0).reshape(
                self.lengths.shape
            )
        return counts
