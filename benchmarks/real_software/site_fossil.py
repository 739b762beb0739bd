"""Debian's Fossil: a tracker with 110 tickets, and a forum with 70 threads."""

import random
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from hosting import Backend, Case, Site, forward_to, free_port, need, run, running
from made_up import prose, titles
from records import every_record, rows_of

_TICKETS = "SELECT title, type, status, subsystem FROM ticket"
_THREADS = """SELECT substr(comment, length('Post: ') + 1) AS title FROM event
    JOIN forumpost ON fpid = objid WHERE fpid = froot"""


def _add_tickets(repository: Path, chance: random.Random, names: list[str]) -> None:
    for title in names:
        fields = {
            "title": title,
            "type": chance.choice(["Code_Defect", "Documentation", "Feature_Request"]),
            "status": chance.choice(["Open", "Open", "Review", "Fixed"]),
            "subsystem": chance.choice(["parser", "network", "storage"]),
            "icomment": prose(chance, 3),
        }
        run("fossil", "ticket", "add", *(part for pair in fields.items() for part in pair), "-R", repository)


def _post(backend: Backend, path: str, cookie: str, **fields: str) -> dict[str, str]:
    """The answer's headers."""
    headers = {
        "Host": "127.0.0.1",
        "Referer": "http://127.0.0.1/",
        "Cookie": cookie,
        "Content-Type": "application/x-www-form-urlencoded",
    }
    return dict(backend("POST", path, headers, urlencode(fields).encode())[1])


def _add_threads(backend: Backend, cookie: str, chance: random.Random, names: list[str]) -> None:
    for title in names:
        answer = _post(backend, "/forume1", cookie, title=title, content=prose(chance, 3), submit="Submit")
        first = re.search(r"[0-9a-f]{8,}", answer["Location"])[0]
        for _ in range(chance.choice([0, 1, 2, 5])):
            _post(
                backend, "/forume2", cookie, fpid=first, reply="1", content=prose(chance, 2), submit="Submit"
            )


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    repository, port, password = folder / "site.fossil", free_port(), secrets.token_hex(8)
    chance = random.Random(12)
    names = titles(chance, 180)
    run(need("fossil", "apt-get install fossil"), "init", "--admin-user", "boss", repository)
    run("fossil", "user", "password", "boss", password, "-R", repository)
    run("fossil", "user", "default", "boss", "-R", repository)
    # By default a visitor with no login is shown no links, and no forum.
    run("fossil", "user", "capabilities", "nobody", "2ghjorz", "-R", repository)
    _add_tickets(repository, chance, names[:110])
    command = ["fossil", "server", "--localhost", "--nojail", "--port", port, repository]
    with running(command, port, folder / "fossil.log"):
        backend = forward_to(port)
        answer = _post(backend, "/login", "", u="boss", p=password)
        cookie = answer["Set-Cookie"].partition(";")[0]
        _add_threads(backend, cookie, chance, names[110:])
        cases = {}
        for name, start, query in (("tickets", "/rptview?rn=1", _TICKETS), ("forum", "/forum", _THREADS)):

            def items(query: str = query) -> list[dict]:
                return rows_of(repository, query)

            cases[f"fossil-{name}"] = Case(start, items)
            cases[f"fossil-{name}-admin"] = Case(
                start,
                items,
                flags=("--header", f"Cookie: {cookie}"),
                state=lambda: every_record(repository, ("accesslog", "config")),
            )
        yield Site(backend, cases)
