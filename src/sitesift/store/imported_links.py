"""Links between imported pages, which can be settled only once all of them are in."""

import json
import sqlite3

from sitesift.store.writer import RunWriter


class ImportedLinks:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TEMP TABLE IF NOT EXISTS waiting (source INTEGER PRIMARY KEY, anchors TEXT)")

    def add(self, source: int, anchors: dict[str, str]) -> None:
        """`anchors` maps each target's URL key to its link's words."""
        self._db.execute("INSERT OR REPLACE INTO waiting VALUES (?, ?)", (source, json.dumps(anchors)))

    def settle(self, run: RunWriter) -> None:
        """Keep those that lead to a known URL."""
        for source, anchors in self._db.execute("SELECT * FROM waiting"):
            targets = self._db.execute(
                """SELECT urls.id, link.value, 0.0
                FROM json_each(?) AS link CROSS JOIN urls ON urls.key = link.key""",
                (anchors,),
            )
            run.put_links(source, targets.fetchall())
        self._db.execute("DELETE FROM waiting")
