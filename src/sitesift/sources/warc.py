"""The pages in one WARC file."""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import BodyKind, declared_kind, true_type
from sitesift.models import Page
from sitesift.sources.captures import Capture, Revisit, utc_date
from sitesift.sources.files import File
from sitesift.sources.gzipped import Unzipped, content_of
from sitesift.sources.input_pages import InputPage, PackedRef, PageRef, Skipped
from sitesift.sources.warc_records import BrokenWarc, WarcRecord, read_records, unchunked
from sitesift.store.bodies import body_hash
from sitesift.urls import resolve


@dataclass(frozen=True, slots=True)
class RecordRef:
    file: File
    url: str
    start: int
    end: int  # at or past the end of the record

    def load(self) -> Page:
        content, _ = content_of(io.BytesIO(self.file.read_range(self.start, self.end)))
        try:
            return _page(self.url, next(read_records(content)), ("html", "pdf", "json"))
        except (BrokenWarc, BadBody, StopIteration) as error:
            raise OSError(0, "the file changed while it was being read", self.file.name) from error


def scan_warc(
    file: File,
    content: IO[bytes],
    unzipped: Unzipped | None,
    offset: int | None,
    wanted: Collection[BodyKind],
) -> Iterator[Capture | Revisit | Skipped]:
    """`offset` is where the records start in `file`, or None where they cannot be found there again."""

    def refer_to(page: Page, record: WarcRecord) -> PageRef:
        if offset is not None and unzipped is None:
            return RecordRef(file, page.url, offset + record.start, offset + record.end)
        if offset is not None and unzipped and record.start in unzipped.members:
            return RecordRef(
                file, page.url, offset + unzipped.members[record.start], offset + unzipped.consumed
            )
        return PackedRef.of(page)  # a pipe, or a file gzipped in one piece, can be read only from its start

    try:
        for record in read_records(content):
            if not (url := _url_of(record)):
                continue
            kind, status = record.fields["warc-type"], record.status
            if status >= 400:
                yield Skipped(url, url, f"HTTP {status}", f"HTTP {status}", status, routine=True)
            elif kind == "revisit":
                may_be_page = declared_kind(record.content_type) not in ("other", "json")
                if (status < 300 or status == 304) and may_be_page:
                    yield _revisit(url, record)
            elif kind == "resource" or 200 <= status < 300:
                try:
                    page = _page(url, record, wanted)
                except BadBody as bad:
                    yield Skipped(
                        url, url, bad.kind, str(bad), status or None, routine=bad.kind == "not a page"
                    )
                    continue
                is_json = declared_kind(page.content_type) == "json"
                found = InputPage(
                    refer_to(page, record), _date_of(record), status or 200, record.headers, is_json
                )
                names = (record.fields.get("warc-record-id"), record.fields.get("warc-payload-digest"), url)
                yield Capture(found, body_hash(page.body), tuple(filter(None, names)))
    except BrokenWarc as error:
        yield Skipped(file.name, file.url, "broken WARC", str(error))


def _page(url: str, record: WarcRecord, wanted: Collection[BodyKind]) -> Page:
    encoding = record.header("content-encoding")
    reader = BodyReader(record.content_type, encoding, wanted)
    payload = unchunked(record)
    if record.status == 206 or (not encoding and _declared_length(record) > len(payload)):
        raise BadBody("truncated", "the archive holds only a part of it")
    if encoding and payload[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<!", b"<h", b"<H", b"<?")):
        reader = BodyReader(record.content_type, "", wanted)  # the archiver decoded it and kept the header
    reader.feed(payload)
    kind, body = reader.finish()
    return Page(url, body, true_type(record.content_type, kind))


def _revisit(url: str, record: WarcRecord) -> Revisit:
    fields = record.fields
    # A server's "not modified" vouches for the page at that URL. Otherwise only the digest does.
    digest = "" if "not-modified" in fields.get("warc-profile", "") else fields.get("warc-payload-digest", "")
    original_url = fields.get("warc-refers-to-target-uri", url).strip("<>")
    names = (fields.get("warc-refers-to"), digest or original_url)
    # A collection keeps bodies decoded, and the digest is of the payload as it was sent.
    coded = record.header("content-encoding") or record.header("transfer-encoding")
    return Revisit(
        url,
        _date_of(record),
        record.headers,
        tuple(filter(None, names)),
        original_url,
        body_digest="" if coded else digest,
        is_page=declared_kind(record.content_type) == "html",
    )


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
    return utc_date(record.fields.get("warc-date", ""))
