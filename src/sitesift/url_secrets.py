"""Keys and tokens in addresses, such as `?api_key=...`, which must never be stored, shown or exported.

Everything but the request itself sees a stand-in: `?api_key=REDACTED_api_key`.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import islice
from urllib.parse import quote, unquote

from sitesift.lazy_pattern import lazy
from sitesift.urls import host_of, is_session, parameters_of, without_parameters, without_userinfo

STAND_IN = "REDACTED_"
_STAND_IN = re.compile(rf"{STAND_IN}\w+")
_NAMES = (
    r"(?:[a-z]+[_.-])?(?:api|access|secret|private|subscription|consumer|auth|user)[_-]?key"
    r"|(?:[a-z]+[_.-]|\$\$)?(?:access|auth|oauth|api|app|private|refresh|id|bearer|session|user)[_-]?token"
    r"|(?:client|app|api|consumer)[_-]?secret|app[_-]?key|password|passwd|jwt|authorization"
)
_SECRET_NAME = lazy(_NAMES, re.IGNORECASE)
# These as often name a record, as in `/doc?token=9f2c` and `/issue?key=PROJ-1`, so the value has a say.
_RANDOM = r"(?=.*\d)[\w.~%=-]{16,}|\w{20,}|(?=.{8})(?:[\w-]*?(?:\d[a-z]|[a-z]\d)){2}[\w-]*|.*secret.*"
_SECRET_OR_ID = lazy(
    rf"(?:token|auth|secret|pwd)=.{{6,}}|(?:key|wskey|app_?id|sig|signature)=(?:{_RANDOM})", re.IGNORECASE
)
# A shorter value may be a word of the page too, so it is hidden only after its name.
_SHORTEST_ALONE, _SHORTEST_ID_ALONE = 8, 16
# Looking for these few ends of names is far quicker than for the pattern.
_NAME_END = re.compile(rb'=(?!")(?:(?<=ey=)|(?<=oken=)|(?<=ecret=)|(?<=jwt=))(?=[\w.~%+=|-]{12})')
_NAME_BEFORE = re.compile(rf"(?:[?&;]|\\u0026)({_NAMES})=\Z".encode(), re.IGNORECASE)
_VALUE = re.compile(rb"(?=[\w.~%+=|-]*\d)[\w.~%+=|-]{12,}")
_HOST_BEFORE = re.compile(rb"""/\\?/([^/\\?\s"'<>]+)[^\s"'<>]*\Z""")
_LONGEST_LINK = 2000
# A site may give every link a token of its own. Only this many are looked for in other answers too.
_MOST_SOUGHT = 32


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name))


class Secrets:
    """The values that were met, by host. It pickles, for cluster workers."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, tuple[str, str]]] = {}  # the name and value of each stand-in
        self._latest: deque[tuple[str, tuple[str, str]]] = deque(maxlen=_MOST_SOUGHT)

    def __bool__(self) -> bool:
        return bool(self._values)

    def only(self, host: str) -> "Secrets":
        own = Secrets()
        own._values = {at: dict(values) for at, values in self._values.items() if at == host}
        return own

    def hide_in_starts(self, urls: Sequence[str]) -> list[str]:
        """A `token` that differs among the start URLs of a host is each page's id."""
        values = defaultdict(set)
        for url in urls:
            for name, value in _pairs(url):
                values[_host(url), name].add(value)
        ids = {name for (_, name), found in values.items() if len(found) > 1}
        return [self.hide_in_url(url, ids=ids) for url in urls]

    def hide_in_url(self, url: str, *, ids: Iterable[str] | None = None) -> str:
        """With `ids`, a name that may be either is a secret's unless it is among them."""
        for name, value in _pairs(url):
            pair = f"{name}={value}"
            is_likely = ids is not None and name not in ids and _SECRET_OR_ID.fullmatch(pair)
            if is_secret_name(unquote(name)) or is_likely or is_session(pair):
                stand_in = self.add(_host(url), name, value)
                url = re.sub(rf"(?<=[?&]){re.escape(pair)}(?=&|$)", f"{name}={stand_in}", url)
        return url

    def add(self, host: str, name: str, value: str) -> str:
        """A renewed key keeps its stand-in. A second value, or one that may be an id, has its own."""
        known = self._values.setdefault(host, {})
        stand_in = STAND_IN + re.sub(r"\W+", "", unquote(name), flags=re.ASCII)
        if not is_secret_name(unquote(name)) or unquote(known.get(stand_in, ("", value))[1]) != unquote(
            value
        ):
            stand_in += "_" + sha256(unquote(value).encode()).hexdigest()[:8]
        if stand_in not in known:
            known[stand_in] = name, value
            self._latest.append((stand_in, (name, value)))
        return stand_in

    def hide(self, url: str, data: bytes) -> bytes:
        """In what `url` answered: the known values, and any more that its links to its own host carry."""
        host = host_of(url)
        found = set(_in_links(host, data))
        times = Counter(name for name, _ in found)
        # One that differs from link to link is each record's id, also in that record's own page.
        linked = [
            self.add(host, name, value)
            for name, value in sorted(found)
            if times[name] == 1 and value not in url
        ]
        if not (known := self._values.get(host)):
            return data
        sought = dict.fromkeys((*islice(known, _MOST_SOUGHT), *linked, *_STAND_IN.findall(url)))
        return _hidden(data, [(each, known[each]) for each in sought if each in known])

    def hide_latest(self, data: bytes) -> bytes:
        """Those of any host: a page may hold the token that another host gave out."""
        return _hidden(data, self._latest)

    def reveal(self, url: str, text: str) -> str:
        """For sending to `url`. A stand-in of another host, or of an earlier run, stays."""
        known = self._values.get(host_of(url), {})
        return _STAND_IN.sub(lambda found: known.get(found[0], ("", found[0]))[1], text)


def without_stale_sessions(url: str) -> str:
    """A site starts a new session for a request that has none."""
    stale = [
        name
        for name, value in parameters_of(url)
        if value.startswith(STAND_IN) and is_session(f"{name}={value}")
    ]
    return without_parameters(url, stale)


def hidden_parameter(url: str) -> str | None:
    """The name of one whose value is a stand-in."""
    found = re.search(rf"[?&]([^=&]+)={STAND_IN}", url)
    return found[1] if found else None


def _host(url: str) -> str:
    return host_of(without_userinfo(url))


def _pairs(url: str) -> list[tuple[str, str]]:
    """As they are written."""
    parts = (pair.partition("=") for pair in url.partition("?")[2].split("&"))
    return [(name, value) for name, _, value in parts if value and not value.startswith(STAND_IN)]


def _hidden(data: bytes, values: Iterable[tuple[str, tuple[str, str]]]) -> bytes:
    for stand_in, (name, value) in values:
        plain = unquote(value)
        for spelling in {value, plain, quote(plain, safe=""), plain.replace("/", "\\/")}:
            if len(plain) >= (_SHORTEST_ALONE if is_secret_name(name) else _SHORTEST_ID_ALONE):
                data = data.replace(spelling.encode(), stand_in.encode())
            else:
                after_name = rf"""({re.escape(name)}(?:=|%3D|":\s*")){re.escape(spelling)}(?![\w.~%+-])"""
                data = re.sub(after_name.encode(), rb"\g<1>" + stand_in.encode(), data)
    return data


def _in_links(host: str, data: bytes) -> Iterator[tuple[str, str]]:
    for sign in _NAME_END.finditer(data):
        start, end = sign.span()
        if not (value := _VALUE.match(data, end)) or value[0].startswith(STAND_IN.encode()):
            continue
        if name := _NAME_BEFORE.search(data, max(0, end - 60), end):
            elsewhere = _HOST_BEFORE.search(data, max(0, start - _LONGEST_LINK), start)
            if not elsewhere or elsewhere[1] == host.encode():
                yield name[1].decode(), value[0].decode()
