"""One query, from its text to its hits."""

import numpy as np
import tantivy

from sitesift.page.anchors import anchored
from sitesift.searching.candidates import Pool, best_matches
from sitesift.searching.index import Index
from sitesift.searching.matching import Sought, sought_in, tantivy_query
from sitesift.searching.query import Query, parse_query
from sitesift.searching.ranking import Scores, default_scores, likelihood_scores
from sitesift.searching.results import Hit, Rank, Results
from sitesift.searching.schema import stored_text
from sitesift.searching.semantic import Meanings
from sitesift.searching.snippets import Excerpt, excerpt

# So many of the best matches by BM25 are ranked in full. The rest follow them in BM25's order.
POOL = 200

_ZONE_NAMES = ("title", "headings", "body", "anchors")

_Explanation = tuple[tuple[str, float], ...]


class Engine:
    def __init__(self, index: Index, rank: Rank, meanings: Meanings | None = None) -> None:
        self._index = index
        self._rank = rank
        self._meanings = meanings

    def search(self, text: str, limit: int, offset: int = 0, details: bool = True) -> Results:
        """Without `details`, hits have no snippet and no explanation."""
        query = parse_query(text)
        sought = sought_in(self._index, query)
        wanted = max(POOL, offset + limit)
        matching = tantivy_query(self._index, query, sought)
        matches, total = best_matches(self._index, matching, wanted)
        best, rest = matches[:POOL], matches[POOL:]
        similarity = self._meanings.similarity_to(query) if self._meanings else None
        if similarity and query.condition is None:
            pooled = {match.fingerprint for match in best}
            alike = [match for match in similarity.nearest() if match.fingerprint not in pooled]
            best += alike
            pooled.update(match.fingerprint for match in alike)
            rest = [match for match in rest if match.fingerprint not in pooled]
            total += len(alike) - similarity.count_matching(alike, matching)
        if not best:
            return Results((), 0, self._why_nothing(query))

        pool = Pool(self._index, best)
        if self._rank == "likelihood":
            scores = likelihood_scores(self._index, pool, sought)
        else:
            scores = default_scores(self._index, pool, sought, similarity.of(best) if similarity else None)
        totals = scores.total
        hits = []
        for page in np.argsort(-totals, kind="stable")[offset : offset + limit].tolist():
            parts = _explanation(scores, page) if details else ()
            hits.append(self._hit(pool.documents[page], totals[page], parts, sought))
        for match in rest[max(0, offset - len(best)) : max(0, offset + limit - len(best))]:
            score = totals.min() + match.first_score - matches[POOL - 1].first_score
            parts = ((f"BM25 alone, after the best {POOL}", float(score)),) if details else ()
            hits.append(self._hit(self._index.searcher.doc(match.address), score, parts, sought))
        return Results(tuple(hits), total, query.note)

    def _hit(self, document: tantivy.Document, score: float, parts: _Explanation, sought: Sought) -> Hit:
        rarities = [self._index.rarity(word.pages) for word in sought.words]
        shown = excerpt(document, sought.words, rarities) if parts else Excerpt()
        url = stored_text(document, "url")
        return Hit(
            page_id=document["id"][0],
            url=url,
            title=stored_text(document, "shown_title"),
            score=float(score),
            snippet=shown.snippet,
            highlights=shown.highlights,
            explanation=parts,
            passage_url=anchored(url, shown.anchor),
            headings=shown.headings,
            passage=shown.passage,
        )

    def _why_nothing(self, query: Query) -> str:
        statistics = self._index.statistics
        if not statistics.pages:
            why = "The collection has no pages to search."
        elif query.condition is not None:
            why = "No page meets every condition. Without operators, any one word is enough."
        elif query.words:
            why = "No page has any of these words, outside menus and footers."
        else:
            why = "The query has no words: punctuation is not indexed."
        left_out = f"Pages left out as noindex: {statistics.left_out:,}." if statistics.left_out else None
        return " ".join(filter(None, (query.note, why, left_out)))


def _explanation(scores: Scores, page: int) -> _Explanation:
    labels = {label: label for label in scores.parts}
    for label, counts in zip(scores.words, scores.counts[page].tolist(), strict=True):
        zones = [f"{name} {count:.0f}" for name, count in zip(_ZONE_NAMES, counts, strict=False) if count]
        labels[label] = f"{label} ({', '.join(zones) or 'absent'})"
    return tuple((labels[label], float(part[page]) or 0.0) for label, part in scores.parts.items())
