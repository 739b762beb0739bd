"""Datasette from PyPI: one table of 450 airports."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hosting import Case, Site, forward_to, free_port, need, running
from made_up import moment, titles

_TABLE = """CREATE TABLE airports (id INTEGER PRIMARY KEY, name TEXT, country TEXT, size TEXT,
    elevation INTEGER, latitude REAL, opened TEXT)"""


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    chance, port = random.Random(3), free_port()
    with closing(sqlite3.connect(folder / "travel.db")) as db:
        db.execute(_TABLE)
        for number, name in enumerate(titles(chance, 450), 1):
            country = chance.choice(["Chile", "Ghana", "Japan", "Norway", "Peru", "Spain"])
            size = chance.choice(["small", "medium", "large", None])
            place = chance.randint(-10, 4000), round(chance.uniform(-60, 70), 3)
            row = number, name, country, size, *place, f"{moment(-9 * number):%Y-%m-%d}"
            db.execute("INSERT INTO airports VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        db.commit()
        db.row_factory = sqlite3.Row

        def airports() -> list[dict]:
            return [{"name": row["name"], **row} for row in db.execute("SELECT * FROM airports")]

        cases = {
            "datasette": Case("/travel/airports", airports, r"^/travel/airports(/\d+|\?_next=\d+)$"),
            "datasette-api": Case("/travel/airports.json", airports),
        }
        command = [need("datasette", "pipx install datasette"), folder / "travel.db", "--port", port]
        with running(command, port, folder / "datasette.log"):
            yield Site(forward_to(port), cases)
