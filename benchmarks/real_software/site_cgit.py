"""Debian's cgit: a repository of 130 commits."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from hosting import Case, Site, need, run
from made_up import PEOPLE, moment, prose, titles

# As shipped, every page says `nofollow`, and a crawl rightly ends at the first.
_CONFIG = "virtual-root=/\nrobots=index, follow\nrepo.url=lantern\nrepo.path={}\n"
_STATIC = {"/robots.txt": "text/plain", "/cgit.css": "text/css"}


def _history() -> str:
    chance = random.Random(5)
    commits = []
    for number, subject in enumerate(titles(chance, 130)):
        name = chance.choice(PEOPLE)
        who = f"{name} <{name.split()[0].lower()}@lantern.invalid> {moment(number).timestamp():.0f} +0000"
        message, text = f"{subject}\n\n{prose(chance, 1)}\n", f"{prose(chance, 2)}\n"
        commits.append(
            f"commit refs/heads/master\nauthor {who}\ncommitter {who}\ndata {len(message)}\n{message}"
            f"M 644 inline notes/{chance.randrange(6)}.txt\ndata {len(text)}\n{text}\n"
        )
    return "".join(commits)


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    program, repository = need("/usr/lib/cgit/cgit.cgi", "apt-get install cgit git"), folder / "lantern.git"
    run("git", "init", "--bare", "--initial-branch=master", repository)
    run("git", "-C", repository, "fast-import", input=_history())
    (folder / "cgitrc").write_text(_CONFIG.format(repository))

    def cgi(method, target, headers, _):
        path, _, query = target.partition("?")
        if path in _STATIC:
            return 200, [("Content-Type", _STATIC[path])], Path(f"/usr/share/cgit{path}").read_bytes()
        environment = {"CGIT_CONFIG": str(folder / "cgitrc"), "HTTP_HOST": headers["Host"]}
        environment |= {"REQUEST_METHOD": method, "PATH_INFO": unquote(path), "QUERY_STRING": query}
        output = subprocess.run([program], env=environment, capture_output=True, check=False).stdout
        head, _, body = output.partition(b"\n\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), list(fields.items()), body

    def commits() -> list[dict]:
        lines = run("git", "-C", repository, "log", "--format=%s|%H|%an|%as|%b").splitlines()
        fields = ("subject", "hash", "author", "date", "message")
        return [dict(zip(fields, line.split("|"), strict=True)) for line in lines if line]

    include = r"^/lantern/(log/(\?ofs=\d+)?|commit/\?id=\w+)$"
    yield Site(cgi, {"cgit": Case("/lantern/", commits, include)})
