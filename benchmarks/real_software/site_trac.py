"""Trac from PyPI: 240 tickets, some closed and some with comments."""

import random
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from hosting import Case, Site, forward_to, free_port, need, run, running
from made_up import LOGINS, moment, prose, titles
from records import every_record

_INSTALL = "pipx install trac --preinstall 'setuptools<80'"
_EVERY_STATUS = "status=accepted&status=assigned&status=closed&status=new&status=reopened"
_LISTED = "summary, id, status, type, owner, priority"
_SHOWN = f"{_LISTED}, milestone, component, version, reporter, keywords, resolution, description"
# Trac remembers the last query of each visitor, as it does in a browser.
_OF_ANY_VISIT = ("session", "cache")


def _fill(db: sqlite3.Connection) -> None:
    chance = random.Random(2)
    pick = chance.choice
    for number, summary in enumerate(titles(chance, 240), 1):
        status, time = pick(["new", "assigned", "accepted", "closed"]), int(moment(number).timestamp() * 1e6)
        ticket = {
            "id": number,
            "summary": summary,
            "time": time,
            "changetime": time,
            "status": status,
            "resolution": pick(["fixed", "wontfix", "duplicate"]) if status == "closed" else "",
            "type": pick(["defect", "enhancement", "task"]),
            "priority": pick(["blocker", "critical", "major", "minor", "trivial"]),
            "component": pick(["component1", "component2"]),
            "milestone": pick(["milestone1", "milestone2", "milestone3", ""]),
            "version": pick(["1.0", "2.0", ""]),
            "owner": pick(LOGINS),
            "reporter": pick(LOGINS),
            "keywords": pick(["orm", "cache", "forms", "docs", ""]),
            "cc": "",
            "description": prose(chance, chance.randint(1, 4)),
        }
        db.execute(f"INSERT INTO ticket ({', '.join(ticket)}) VALUES (:{', :'.join(ticket)})", ticket)
        changes = [("comment", "1", prose(chance, 1))] if status == "closed" or chance.random() < 0.4 else []
        if status == "closed":
            changes += [("status", "new", "closed"), ("resolution", "", ticket["resolution"])]
        rows = [(number, time + 10**10, ticket["owner"], *change) for change in changes]
        db.executemany("INSERT INTO ticket_change VALUES (?, ?, ?, ?, ?, ?)", rows)
    db.commit()


def _log_in(db: sqlite3.Connection) -> str:
    """An administrator's cookie."""
    cookie = secrets.token_hex(16)
    db.execute("INSERT INTO auth_cookie VALUES (?, 'ada', '127.0.0.1', unixepoch())", (cookie,))
    db.execute("INSERT INTO permission VALUES ('ada', 'TRAC_ADMIN')")
    db.commit()
    return cookie


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    project, port = folder / "project", free_port()
    run(need("trac-admin", _INSTALL), project, "initenv", "Lantern", "sqlite:db/trac.db")
    with closing(sqlite3.connect(project / "db/trac.db")) as db:
        _fill(db)
        db.row_factory = sqlite3.Row

        def tickets(fields: str):
            return lambda: list(map(dict, db.execute(f"SELECT {fields} FROM ticket")))

        cases = {
            "trac": Case(
                f"/query?{_EVERY_STATUS}&order=id",
                tickets(_SHOWN),
                rf"^/(ticket/\d+|query\?{_EVERY_STATUS}&order=id&page=\d+)$",
            ),
            "trac-form": Case(
                "/query?component=component1&order=id", tickets(_LISTED), flags=("--form", "0_component=*")
            ),
        }
        cases["trac-admin"] = replace(
            cases["trac"],
            include="",
            flags=("--header", f"Cookie: trac_auth={_log_in(db)}"),
            state=lambda: every_record(project / "db/trac.db", _OF_ANY_VISIT),
        )
        command = ["tracd", "--single-env", "--hostname=127.0.0.1", f"--port={port}", project]
        with running(command, port, folder / "trac.log"):
            yield Site(forward_to(port), cases)
