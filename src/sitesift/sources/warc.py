"""The pages in one WARC file."""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import IO

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import BodyKind, declared_kind, true_type
from sitesift.models import Page
from sitesift.sources.capture_secrets import CaptureSecrets
from sitesift.sources.captures import Capture, Revisit, posted_url, utc_date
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

    def read(url: str, record: WarcRecord, is_posted: bool) -> Capture:
        sent = _page(url, record, wanted)
        has_rows = secrets.check(sent)
        page = secrets.page(sent)
        content_hash = body_hash(page.body)
        shown = replace(page, url=posted_url(page.url, content_hash)) if is_posted else page
        ref = refer_to(shown, record) if page.body == sent.body else PackedRef.of(shown)
        is_data = declared_kind(page.content_type) == "json" and not has_rows
        headers = secrets.headers(url, record.headers)
        found = InputPage(ref, _date_of(record), record.status or 200, headers, is_data, has_rows)
        names = (record.fields.get("warc-record-id"), record.fields.get("warc-payload-digest"), page.url)
        return Capture(found, content_hash, tuple(filter(None, names)))

    secrets = CaptureSecrets()
    try:
        for record, is_posted in _with_methods(read_records(content)):
            if not (url := _url_of(record)):
                continue
            kind, status, shown = record.fields["warc-type"], record.status, secrets.url(url, is_data=False)
            if status >= 400:
                yield _left_out(secrets.url(url), f"HTTP {status}", f"HTTP {status}", status, routine=True)
            elif kind == "revisit":
                may_be_page = declared_kind(record.content_type) not in ("other", "json")
                if (status < 300 or status == 304) and may_be_page:
                    revisit = _revisit(shown, record)
                    yield revisit._replace(original_url=secrets.url(revisit.original_url, is_data=False))
            elif kind == "resource" or 200 <= status < 300:
                try:
                    yield read(url, record, is_posted)
                except BadBody as bad:
                    is_routine = bad.kind == "not a page"
                    yield _left_out(secrets.url(url), bad.kind, str(bad), status, routine=is_routine)
    except BrokenWarc as error:
        yield Skipped(file.name, file.url, "broken WARC", str(error))


def _left_out(url: str, kind: str, reason: str, status: int, *, routine: bool) -> Skipped:
    return Skipped(url, url, kind, reason, status or None, routine)


def _with_methods(records: Iterator[WarcRecord]) -> Iterator[tuple[WarcRecord, bool]]:
    """Each answer, and whether it was to a POST. Its request stands just before it, or just after."""
    request: WarcRecord | None = None
    held: WarcRecord | None = None
    try:
        for record in records:
            is_request = record.fields.get("warc-type") == "request"
            is_for_held = is_request and held is not None and _belong_together(record, held)
            if held:
                yield held, is_for_held and record.method == "POST"
            held = None
            if is_request:
                request = None if is_for_held else record
            elif request and _belong_together(request, record):
                yield record, request.method == "POST"
                request = None
            else:
                held = record
    except BrokenWarc:
        if held:
            yield held, False
        raise
    if held:
        yield held, False


def _belong_together(request: WarcRecord, answer: WarcRecord) -> bool:
    return request.fields.get("warc-target-uri") == answer.fields.get("warc-target-uri")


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
