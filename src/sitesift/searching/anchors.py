"""The anchor text of the links to each page, gathered on disk because links outnumber pages many times."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from sitesift.parallel import batched
from sitesift.store.rows import StoredLink

_LINKS_AT_ONCE = 100_000
_LONGEST_ANCHOR = 100
# A page's most used anchors, and how often one can count: a menu on every page is still one author's word.
_MOST_ANCHORS = 10
_MOST_REPEATS = 3
# Text that leads to more pages than this ("Next", "read more") describes none of them.
_MOST_TARGETS = 8


class Anchors:
    def __init__(self, links: Iterable[StoredLink]) -> None:
        self._db = sqlite3.connect("")  # a temporary file, which closing deletes
        self._db.execute(
            "CREATE TABLE anchors (target, text, uses, PRIMARY KEY (target, text)) WITHOUT ROWID"
        )
        pairs = (
            (link.target, link.anchor[:_LONGEST_ANCHOR])
            for link in links
            if link.anchor and link.source != link.target
        )
        for batch in batched(pairs, _LINKS_AT_ONCE):
            self._db.executemany(
                "INSERT INTO anchors VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
                ((target, text, uses) for (target, text), uses in Counter(batch).items()),
            )
        self._db.execute(
            "DELETE FROM anchors WHERE text IN (SELECT text FROM anchors GROUP BY text HAVING count(*) > ?)",
            (_MOST_TARGETS,),
        )

    def to(self, page_id: int) -> str:
        """A line for each use that counts."""
        rows = self._db.execute(
            "SELECT text, uses FROM anchors WHERE target = ? ORDER BY uses DESC, text LIMIT ?",
            (page_id, _MOST_ANCHORS),
        )
        return "".join(f"{text}\n" * min(uses.bit_length(), _MOST_REPEATS) for text, uses in rows)

    def close(self) -> None:
        self._db.close()
