"""How near each page is to a query in meaning."""

from dataclasses import dataclass

import numpy as np
import tantivy
from numpy.typing import NDArray

from sitesift.models import OnProgress
from sitesift.searching.candidates import Candidate, Floats, best_matches
from sitesift.searching.embedding import load_model
from sitesift.searching.index import Index
from sitesift.searching.query import Query
from sitesift.searching.schema import schema
from sitesift.searching.vectors import page_vectors

# Pages that join the pool by meaning, though they may have none of the query's words.
_NEAREST = 50
# Below this cosine, texts are unrelated.
_LEAST_SIMILARITY = 0.1


@dataclass(frozen=True, slots=True)
class Similarity:
    """Of every page to one query."""

    index: Index
    fingerprints: NDArray[np.int64]  # in rising order
    cosines: NDArray[np.float32]

    def nearest(self) -> list[Candidate]:
        best = np.argpartition(-self.cosines, min(_NEAREST, len(self.cosines)) - 1)[:_NEAREST]
        near = self.fingerprints[best[self.cosines[best] >= _LEAST_SIMILARITY]].tolist()
        return best_matches(self.index, _with_fingerprints(near), _NEAREST)[0]

    def count_matching(self, matches: list[Candidate], query: tantivy.Query) -> int:
        among = _with_fingerprints([match.fingerprint for match in matches])
        return len(best_matches(self.index, among.and_must_match(query), _NEAREST)[0])

    def of(self, matches: list[Candidate]) -> Floats:
        rows = np.searchsorted(self.fingerprints, [match.fingerprint for match in matches])
        return self.cosines.take(rows, mode="clip").astype(np.float64)


class Meanings:
    """The vectors of an index's pages."""

    def __init__(self, index: Index, model: str, on_progress: OnProgress) -> None:
        self._index = index
        self._model = load_model(model)
        rows = page_vectors(index, self._model, on_progress)
        self._fingerprints, self._vectors = np.array(rows["fingerprint"]), rows["vector"]

    def similarity_to(self, query: Query) -> Similarity | None:
        if not query.words or not len(self._vectors):
            return None
        wanted = self._model.embed(query.text if query.condition is None else " ".join(query.words))
        return Similarity(self._index, self._fingerprints, self._vectors @ wanted)


def _with_fingerprints(fingerprints: list[int]) -> tantivy.Query:
    return tantivy.Query.term_set_query(schema(), "fingerprint", fingerprints)
