"""Roundup, a tracker from PyPI, with its classic template: 140 issues with messages."""

import os
import random
import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hosting import Case, Site, forward_to, free_port, need, run, running
from made_up import LOGINS, prose, titles
from records import every_record, rows_of

_INSTALL = "pipx install roundup"
_ISSUES = """SELECT _title AS title, i.id, s._name AS status, p._name AS priority, u._username AS assignee
    FROM _issue i JOIN _status s ON s.id = _status JOIN _priority p ON p.id = _priority
    JOIN _user u ON u.id = _assignedto"""
# Roundup writes its own address into every page, so its pages are passed on with the front's in its place.
_OWN_HOST = "tracker.invalid"


def _commands() -> Iterator[str]:
    chance, messages = random.Random(8), 0
    yield from (f"create user username={name} roles=User" for name in LOGINS)
    for title in titles(chance, 140):
        own = range(messages + 1, (messages := messages + chance.randint(1, 3)) + 1)
        for _ in own:
            yield f'create msg author={chance.choice(LOGINS)} content="{prose(chance, 2)}"'
        status = chance.choice(["unread", "deferred", "need-eg", "in-progress", "testing"])
        priority = chance.choice(["critical", "urgent", "bug", "feature", "wish"])
        fields = f"status={status} priority={priority} assignedto={chance.choice(LOGINS)}"
        yield f'create issue title="{title}" {fields} messages={",".join(map(str, own))}'
    yield "commit"


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    home, port, password = folder / "tracker", free_port(), secrets.token_hex(8)
    admin = need("roundup-admin", _INSTALL), "-i", home
    settings = f"tracker_web=http://{_OWN_HOST}/t/,mail_domain=tracker.invalid,mail_debug={folder}/mail.txt"
    run(
        *admin,
        "install",
        "classic",
        "sqlite",
        f"{settings},mail_host=127.0.0.1,password_pbkdf2_default_rounds=1000",
    )
    run(*admin, "initialise", password)
    run(*admin, input="\n".join(_commands()) + "\n")
    database, forward = home / "db/db", forward_to(port)

    def backend(method, target, headers, body):
        host = headers["Host"]
        status, sent, page = forward(
            method, target, headers | {"Host": _OWN_HOST, "Accept-Encoding": "identity"}, body
        )
        sent = [(name, value.replace(_OWN_HOST, host)) for name, value in sent]
        return status, sent, page.replace(_OWN_HOST.encode(), host.encode())

    def issues() -> list[dict]:
        return rows_of(database, _ISSUES)

    login = ("--header", f"Authorization: Basic {b64encode(f'admin:{password}'.encode()).decode()}")
    cases = {
        "roundup": Case("/t/", issues, r"^/t/issue(\d+$|\?@startwith=[1-9])"),
        "roundup-admin": Case(
            "/t/", issues, flags=login, state=lambda: every_record(database, ("otks", "sessions"))
        ),
    }
    command = ["roundup-server", "-n", "127.0.0.1", "-p", port, "-t", "thread"]
    if os.geteuid() == 0:  # it refuses to run as root
        run("chown", "-R", "nobody", folder)
        command += ["-u", "nobody"]
    command.append(f"t={home}")
    with running(command, port, folder / "roundup.log"):
        yield Site(backend, cases)
