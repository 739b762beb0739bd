"""Gitea from conda-forge: 130 issues, open and closed, with labels, milestones, assignees and comments."""

import getpass
import json
import random
import re
import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

from hosting import Backend, Case, Site, forward_to, free_port, need, run, running
from made_up import LOGINS, prose, titles
from records import every_record, rows_of

_CONFIG = """
RUN_USER = {user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
PUBLIC_URL_DETECTION = auto
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/site.db
SQLITE_JOURNAL_MODE = WAL
[git]
HOME_PATH = {folder}/home
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
"""
_LABELS, _MILESTONES = ("bug", "docs", "feature", "question"), ("Spring", "Autumn")
_ISSUES = """SELECT i.name AS title, "index", u.name AS author, content,
    iif(is_closed, 'Closed', 'Open') AS state FROM issue i JOIN user u ON u.id = poster_id"""
# Reading an issue marks its notice as read, as it does in a browser.
_OF_ANY_VISIT = ("issue_user", "notification")
_REPOSITORY = "/ada/lantern"


def _fill(backend: Backend, password: str) -> None:
    def send(method: str, path: str, login: str = "ada", **fields: object) -> None:
        key = b64encode(f"{login}:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {key}", "Content-Type": "application/json"}
        status, _, body = backend(method, f"/api/v1{path}", headers, json.dumps(fields).encode())
        if status >= 300:
            raise SystemExit(f"Gitea refused {path}: {body!r}")

    chance, home = random.Random(8), f"/repos{_REPOSITORY}"
    send("POST", "/user/repos", name="lantern", auto_init=True)
    for login in LOGINS[1:]:
        send("PUT", f"{home}/collaborators/{login}", permission="write")
    for name in _LABELS:
        send("POST", f"{home}/labels", name=name, color="#336699")
    for title in _MILESTONES:
        send("POST", f"{home}/milestones", title=title)
    for number, title in enumerate(titles(chance, 130), 1):
        fields = {
            "body": prose(chance, chance.randint(1, 4)),
            "labels": chance.sample(range(1, len(_LABELS) + 1), chance.randrange(3)),
            "milestone": chance.randrange(len(_MILESTONES) + 1),
            "assignees": chance.sample(LOGINS, chance.randrange(2)),
        }
        send("POST", f"{home}/issues", chance.choice(LOGINS), title=title, **fields)
        for _ in range(chance.choice([0, 0, 1, 2, 5])):
            send("POST", f"{home}/issues/{number}/comments", chance.choice(LOGINS), body=prose(chance, 2))
        if chance.random() < 0.3:
            send("PATCH", f"{home}/issues/{number}", state="closed")


def _log_in(backend: Backend, password: str) -> str:
    """The administrator's cookies."""
    jar = SimpleCookie()

    def ask(method: str, form: dict[str, str]) -> str:
        headers = {"Cookie": header(), "Content-Type": "application/x-www-form-urlencoded"}
        _, answered, body = backend(method, "/user/login", headers, urlencode(form).encode())
        for value in (value for name, value in answered if name.lower() == "set-cookie"):
            jar.load(value)
        return body.decode()

    def header() -> str:
        return "; ".join(f"{name}={cookie.value}" for name, cookie in jar.items() if cookie.value)

    hidden = dict(re.findall(r'name="(_csrf)" value="([^"]*)', ask("GET", {})))
    ask("POST", hidden | {"user_name": "ada", "password": password})
    return header()


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    port, password, database = free_port(), secrets.token_hex(12), folder / "site.db"
    (folder / "app.ini").write_text(_CONFIG.format(user=getpass.getuser(), folder=folder, port=port))
    gitea = need("gitea", "micromamba install -c conda-forge gitea"), "--config", folder / "app.ini"
    run(*gitea, "migrate")
    for login in LOGINS:
        run(
            *(*gitea, "admin", "user", "create", f"--username={login}", f"--password={password}"),
            *(
                f"--email={login}@lantern.invalid",
                f"--admin={login == 'ada'}",
                "--must-change-password=false",
            ),
        )

    def issues() -> list[dict]:
        return rows_of(database, _ISSUES)

    with running([*gitea, "web"], port, folder / "gitea.log"):
        backend = forward_to(port)
        _fill(backend, password)
        start = f"{_REPOSITORY}/issues"
        cases = {
            "gitea": Case(start, issues),
            "gitea-admin": Case(
                f"{start}?state=all",
                issues,
                flags=("--header", f"Cookie: {_log_in(backend, password)}"),
                state=lambda: every_record(database, _OF_ANY_VISIT),
            ),
        }
        yield Site(backend, cases)
