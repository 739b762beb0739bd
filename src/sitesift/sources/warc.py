"""The pages in WARC files."""

import hashlib
import pickle
import tempfile
from base64 import b32encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO, Self

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import Kind, declared_kind, true_type
from sitesift.models import Page
from sitesift.sources.files import File
from sitesift.sources.found import Found, PackedRef, Skipped
from sitesift.sources.warc_records import BrokenWarc, WarcRecord, read_records, unchunked
from sitesift.urls import resolve


class WarcReader:
    """One reader serves several files, since a revisit record may refer to any of them."""

    def __init__(self, wanted: set[Kind]) -> None:
        self._wanted = wanted
        self._originals = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
        self._places: dict[str, int] = {}  # in `_originals`, by record id, payload digest and URL
        self._waiting: list[tuple[str, WarcRecord]] = []
        self._given: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._originals.close()

    def read(self, file: File, stream: IO[bytes]) -> Iterator[Found | Skipped]:
        try:
            for record in read_records(stream):
                if url := _url_of(record):
                    yield from self._read_record(url, record)
        except BrokenWarc as error:
            yield Skipped(file.name, file.url, "broken WARC", str(error))

    def late_revisits(self, earlier: Callable[[str], Page | None]) -> Iterator[Found | Skipped]:
        """Those whose original had not been read when they were."""
        for url, record in self._waiting:
            original = self._original(url, record)
            if not original and (page := earlier(record.fields.get("warc-refers-to-target-uri", url))):
                original = PackedRef.of(page) if _has_digest(record, page) else None
            if original:
                yield from self._once(replace(original, url=url), record)
            else:
                reason = "a revisit record whose original is in another WARC file; add both together"
                yield Skipped(
                    url, url, "revisit", reason, routine=declared_kind(record.content_type) != "html"
                )

    def _read_record(self, url: str, record: WarcRecord) -> Iterator[Found | Skipped]:
        kind, status = record.fields.get("warc-type"), record.status
        if status >= 400:
            yield Skipped(url, url, f"HTTP {status}", f"HTTP {status}", status, routine=True)
        elif kind == "revisit" and (status < 300 or status == 304):
            if original := self._original(url, record):
                yield from self._once(replace(original, url=url), record)
            elif declared_kind(record.content_type) != "other":
                self._waiting.append((url, record))
        elif kind == "resource" or (kind == "response" and 200 <= status < 300):
            try:
                ref = PackedRef.of(self._page(url, record))
            except BadBody as bad:
                yield Skipped(url, url, bad.kind, str(bad), status or None, routine=bad.kind == "not a page")
                return
            self._remember(ref, record)
            yield from self._once(ref, record)

    def _page(self, url: str, record: WarcRecord) -> Page:
        encoding = record.header("content-encoding")
        reader = BodyReader(record.content_type, encoding, self._wanted)
        payload = unchunked(record)
        if record.status == 206 or (not encoding and _declared_length(record) > len(payload)):
            raise BadBody("truncated", "the archive holds only a part of it")
        if encoding and payload[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(
            (b"<!", b"<h", b"<H", b"<?")
        ):
            reader = BodyReader(record.content_type, "", self._wanted)  # decoded, with the header kept
        reader.feed(payload)
        kind, body = reader.finish()
        return Page(url, body, true_type(record.content_type, kind))

    def _once(self, ref: PackedRef, record: WarcRecord) -> Iterator[Found]:
        """A page that was captured again unchanged is still one page."""
        if (key := hash((ref.url, ref.packed))) not in self._given:
            self._given.add(key)
            status = record.status if 200 <= record.status < 300 else 200
            yield Found(ref, _date_of(record), status, record.headers)

    def _remember(self, ref: PackedRef, record: WarcRecord) -> None:
        place = self._originals.seek(0, 2)
        pickle.dump(ref, self._originals)
        for key in (record.fields.get("warc-record-id"), record.fields.get("warc-payload-digest"), ref.url):
            if key:
                self._places[key] = place

    def _original(self, url: str, record: WarcRecord) -> PackedRef | None:
        fields = record.fields
        keys = [fields.get("warc-refers-to"), fields.get("warc-payload-digest")]
        if not _claims_same_payload(record):
            keys.append(fields.get("warc-refers-to-target-uri", url))
        for key in keys:
            if key in self._places:
                self._originals.seek(self._places[key])
                original: PackedRef = pickle.load(self._originals)
                return original
        return None


def _claims_same_payload(record: WarcRecord) -> bool:
    """Then the page at the same URL will not do: it may be another version."""
    return "warc-payload-digest" in record.fields and "not-modified" not in record.fields.get(
        "warc-profile", ""
    )


def _has_digest(record: WarcRecord, page: Page) -> bool:
    """A stored body is decoded, so a digest can only be checked for a payload that was sent plain."""
    if (
        not _claims_same_payload(record)
        or record.header("content-encoding")
        or record.header("transfer-encoding")
    ):
        return True
    name, _, digest = record.fields["warc-payload-digest"].partition(":")
    if name.lower() not in ("sha1", "sha256"):
        return True
    actual = hashlib.new(name.lower(), page.body).digest()
    return digest.upper().rstrip("=") in (b32encode(actual).decode().rstrip("="), actual.hex().upper())


def _url_of(record: WarcRecord) -> str | None:
    """None for the archiver's own records: `dns:`, `metadata:`, `urn:`."""
    target = record.fields.get("warc-target-uri", "")
    if record.fields.get("warc-type") not in ("response", "resource", "revisit"):
        return None
    return target if target.startswith("file:") else resolve(target, target)


def _declared_length(record: WarcRecord) -> int:
    length = record.header("content-length")
    return int(length[:18]) if length.isdecimal() and not record.header("transfer-encoding") else 0


def _date_of(record: WarcRecord) -> datetime | None:
    try:
        date = datetime.fromisoformat(record.fields.get("warc-date", ""))
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
