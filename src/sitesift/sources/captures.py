"""From the records of any number of WARC files to pages: revisits get their bodies, and repeats go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple, TypeAlias

from sitesift.models import Page
from sitesift.sources.input_pages import InputPage, PackedRef, PageRef, Skipped


class Capture(NamedTuple):
    found: InputPage
    body_hash: str
    names: tuple[str, ...]  # by which a revisit may refer to it: record id, payload digest, URL


class Revisit(NamedTuple):
    url: str
    fetched_at: datetime | None
    headers: Sequence[tuple[str, str]]
    refers_to: tuple[str, ...]
    original_url: str
    body_digest: str  # empty where there is none to check
    is_page: bool


class _Original(NamedTuple):
    ref: PageRef
    body_hash: str


class _Moved(NamedTuple):
    """Another URL's body."""

    url: str
    original: PageRef

    def load(self) -> Page:
        return replace(self.original.load(), url=self.url)


Scanned: TypeAlias = InputPage | Skipped | Capture | Revisit


def pages_or_else_data(items: Iterable[Scanned], kind: str) -> Iterator[Scanned]:
    """Beside pages, JSON and feeds are mostly their settings and repeats. Alone, they are the data."""
    held: list[tuple[InputPage, Scanned]] = []
    has_pages = False
    for item in items:
        page = item.found if isinstance(item, Capture) else item
        if isinstance(page, InputPage) and page.is_data:
            plain = page._replace(is_data=False)
            held.append((page, item._replace(found=plain) if isinstance(item, Capture) else plain))
        else:
            has_pages |= isinstance(page, InputPage) and not page.has_rows
            has_pages |= isinstance(page, Revisit) and page.is_page
            yield item
    for page, item in held:
        url = page.ref.url
        yield Skipped(url, url, kind, "JSON or a feed, among pages", routine=True) if has_pages else item


def settle(items: Iterable[Scanned], earlier: Callable[[str], Page | None]) -> Iterator[InputPage | Skipped]:
    """`earlier` gives the page at a URL, for a revisit whose original is not among the items."""
    originals: dict[str, _Original] = {}
    latest: dict[str, str] = {}  # each URL's body hash
    waiting: list[Revisit] = []
    saved_from: set[str] = set()

    def unless_repeated(found: InputPage, body_hash: str) -> Iterator[InputPage]:
        if latest.get(found.ref.url) != body_hash:
            latest[found.ref.url] = body_hash
            yield found

    def revisited(revisit: Revisit, original: _Original) -> Iterator[InputPage]:
        found = InputPage(_Moved(revisit.url, original.ref), revisit.fetched_at, headers=revisit.headers)
        return unless_repeated(found, original.body_hash)

    def original_of(revisit: Revisit) -> _Original | None:
        return next(filter(None, map(originals.get, revisit.refers_to)), None)

    for item in items:
        if isinstance(item, InputPage) and item.file_url:
            yield _under_file_url(item) if item.ref.url in saved_from else item
            saved_from.add(item.ref.url)
        elif isinstance(item, InputPage | Skipped):
            yield item
        elif isinstance(item, Capture):
            originals.update(dict.fromkeys(item.names, _Original(item.found.ref, item.body_hash)))
            yield from unless_repeated(item.found, item.body_hash)
        elif original := original_of(item):
            yield from revisited(item, original)
        else:
            waiting.append(item)
    for revisit in waiting:
        if original := original_of(revisit) or _from_earlier(revisit, earlier):
            yield from revisited(revisit, original)
        else:
            reason = "a revisit record whose original is in another WARC file; give both together"
            yield Skipped(revisit.url, revisit.url, "revisit", reason, routine=not revisit.is_page)


def posted_url(url: str, body_hash: str) -> str:
    """One address answers many posts, so each answer is known by its content."""
    from sitesift.urls import with_parameter

    return with_parameter(url, "_post", body_hash[:10])


def utc_date(text: str, parse: Callable[[str], datetime] = datetime.fromisoformat) -> datetime | None:
    try:
        date = parse(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _under_file_url(item: InputPage) -> InputPage:
    """A list that is paged by script has one address for all its pages, and each was saved on purpose."""
    page = item.ref.load()
    mark = f"<!-- saved from url=({len(page.url):04}){page.url} -->\n".encode()
    body = page.body if page.body.startswith((b"\xef\xbb", b"\xff\xfe", b"\xfe\xff")) else mark + page.body
    return item._replace(ref=PackedRef.of(replace(page, url=item.file_url, body=body)))


def _from_earlier(revisit: Revisit, earlier: Callable[[str], Page | None]) -> _Original | None:
    from sitesift.store.bodies import body_hash

    page = earlier(revisit.original_url)
    if page is None or _differs(page.body, revisit.body_digest):
        return None
    return _Original(PackedRef.of(page), body_hash(page.body))


def _differs(body: bytes, digest: str) -> bool:
    import hashlib
    from base64 import b32encode

    algorithm, _, value = digest.lower().partition(":")
    if algorithm not in ("sha1", "sha256"):
        return False
    actual = hashlib.new(algorithm, body).digest()
    return value.rstrip("=") not in (b32encode(actual).decode().rstrip("=").lower(), actual.hex())
