"""Hashes under which a page that says nothing new equals the page that it repeats."""

import re
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import parse_qsl, unquote

from sitesift.page.parse import Document
from sitesift.urls import origin_of, path_of

# Below this many characters a page may be about its pictures or frames, so their addresses count as text.
_SHORT_TEXT = 1000
# With this much other text, a filter's name is a label on the content and not the content itself.
_TEXT_BESIDE_FILTERS = 100
_DATA_IN_SCRIPT = re.compile(r"""\[\s*\{|\\?["']\s*:""")
# Few real paths have more parts than this.
_DEEPEST_PLAIN_PATH = 12
_BLANKS = b" \t\r\n"

_YEAR = r"(?:1[89]|2\d)\d\d"
_DATE_IN_URL = re.compile(
    rf"(?<!\d){_YEAR}(?:[-/_.]\d\d?(?:[-/_.]\d\d?)?(?!\d)(?![-_]\w)|[01]\d[0-3]\d(?=[/&]|$))"
    r"|(?<=[?&_])(?:year|month|week|day|date|yr|mo|ym)=[^&]*|(?:cal|[ck]alend\w+)[/.?].*",
    re.IGNORECASE,
)
_PAGE_IN_URL = re.compile(
    r"[?&](?:page|paged|pg|page_?(?:no|num|number)|offset|start|skip)=(-?\d{1,9})", re.I
)
_NAMES_OF_DATES = re.compile(
    r"\b(?:jan|feb|m[aä]r|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|mon|tue|wed|thu|fri|sat|sun)"
    r"(?:r?uary?|ch|il|[eyiz]|ust|t?ember|t|ober|(?:s|nes|rs|ur)?day)?\b",
    re.IGNORECASE,
)
_WHOLE_DATE = re.compile(rf"{_YEAR}[-/.]\d\d?(?:[-/.]\d\d?)?|(?:\d\d?[-/.]){{1,2}}{_YEAR}")
_DAYS_OF_A_MONTH = re.compile(
    r"(?:(?:2\d|3[01]) ){0,6}0?1 0?2 0?3 0?4 (?:\d\d? ){23}28(?: 29)?(?: 30)?(?: 31)?(?: 1?\d\b){0,14}"
)
_CLOCK = re.compile(r"\d\d:\d\d:\d\d(?:\.\d+)?")
_NUMBER = re.compile(r"(?<![\w.,])-?(\d{1,9})(?:st|nd|rd|th)?(?![.,]?\w)")
_PUNCTUATION = re.compile(r"[\s,]+")


@dataclass(frozen=True, slots=True)
class Fingerprint:
    text: int  # of all that the page says
    echo: int | None  # of that, less what only echoes a date, page number, filter or path in its URL
    gist: int  # of its words alone, without numbers
    length: int  # of its text, less white space


def fingerprint_of_bytes(body: bytes) -> Fingerprint:
    digest = _hash(body)
    return Fingerprint(digest, None, digest, len(body))


def fingerprint(document: Document, url: str) -> Fingerprint:
    """Empties the document's scripts and styles."""
    code = list(document.iter_elements(("script", "style")))
    # Tokens and timers in scripts change with every request, but records in a script are content.
    beside = [
        script
        for element in code
        if element.tag == "script" and _DATA_IN_SCRIPT.search(script := element.text)
    ]
    for element in code:
        element.clear()
    spaced = document.text
    text = (encoded := spaced.encode()).translate(None, _BLANKS)
    length = len(spaced) - (len(encoded) - len(text))
    if length < _SHORT_TEXT:
        shown = document.iter_elements(("img", "frame", "iframe", "video", "audio", "source"))
        beside += [(element.attr("src") or "").partition("?")[0] for element in shown]
    extra = "".join(beside).encode()
    echoless = _without_echo(document, url)
    return Fingerprint(
        _hash(text + extra),
        None if echoless is None else _hash(echoless.encode() + extra),
        _hash(text.translate(None, b"0123456789")),
        length,
    )


def _without_echo(document: Document, url: str) -> str | None:
    """None for a URL of which nothing could be a mere echo: an item's number or name is content."""
    from_path = url[len(origin_of(url)) :]
    query = from_path.partition("?")[2]
    dates = _DATE_IN_URL.findall(from_path)
    pages = _PAGE_IN_URL.findall(from_path)
    filters = [value for _, value in parse_qsl(query) if not re.search(r"\d", value)] if "&" in query else []
    mirrors = _links_below_itself(document, path_of(url))
    if not (query or dates or mirrors):
        return None
    text = _CLOCK.sub("", " ".join(" ".join(document.strings).split()))
    if dates or pages or filters or mirrors:
        for echo in (url, from_path, unquote(from_path), query):
            text = text.replace(echo, "") if len(echo) > 1 else text
    if dates:
        text = _NAMES_OF_DATES.sub("", _WHOLE_DATE.sub("", _DAYS_OF_A_MONTH.sub("", text)))
    if numbers := [int(number) for number in re.findall(r"\d{1,9}", " ".join(dates + pages))]:
        near = {number + step for number in numbers for step in (-1, 0, 1)}  # "previous" and "next" too
        text = _NUMBER.sub(lambda found: "" if int(found[1]) in near else found[0], text)
    if filters and len(text) > _TEXT_BESIDE_FILTERS:
        for value in filters:
            text = text.replace(value, "")
    return _PUNCTUATION.sub("", text)


def _links_below_itself(document: Document, path: str) -> bool:
    """The marks of a page that answers at any depth, as when `/x/more/` has the relative link `more/`."""
    segments = path.split("/")
    if len(segments) < 3:
        return False
    if repeated_folders(path) or len(segments) > _DEEPEST_PLAIN_PATH:
        return True
    tails = ("/".join(segments[-count:]) for count in range(2, min(len(segments), 5)))
    selector = ",".join(f'a[href="{prefix}{tail}"]' for tail in tails for prefix in ("", "./"))
    return bool(document.select_one(selector))


def repeated_folders(path: str) -> int:
    """How many of a path's names came earlier in it. Numbers and initials (`/1/1/a/a/`) do not count."""
    names = [name for name in path.split("/") if len(name) > 1 and not name.isdigit()]
    return len(names) - len(set(names))


def _hash(data: bytes) -> int:
    return int.from_bytes(sha256(data).digest()[:8], signed=True)  # SQLite's integers are signed
