"""The two formats in which a browser saves pages whole: MHTML (RFC 2557) and HAR."""

import base64
import email
import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypeAlias

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import BodyKind, declared_kind, media_type, true_type
from sitesift.models import Page
from sitesift.sources.capture_secrets import CaptureSecrets
from sitesift.sources.captures import Capture, posted_url, utc_date
from sitesift.sources.files import File
from sitesift.sources.input_pages import InputPage, PackedRef, Skipped
from sitesift.store.bodies import body_hash
from sitesift.urls import resolve

# Firefox cuts the bodies in a HAR file at 1 MiB. In shorter ones, a wrong `size` means nothing.
_CUT_BODY = 1_000_000

# Playwright keeps each body in a file beside the HAR file. This gives one by its name, or nothing.
Attached: TypeAlias = Callable[[str], bytes]


class _Answer(NamedTuple):
    page: Page
    date: datetime | None
    headers: list[tuple[str, str]]
    has_rows: bool
    is_posted: bool


def read_mhtml(file: File, data: bytes) -> InputPage | Skipped:
    """The page itself. Its frames, like its images, are left out."""
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    parts = list(message.walk())
    pages = [part for part in parts if declared_kind(part.get_content_type()) == "html"]
    if not pages:
        return Skipped(file.name, file.url, "damaged", "the MHTML file holds no HTML")
    root = next(
        (part for part in pages if part.get("Content-ID", "") == message.get_param("start")), pages[0]
    )
    try:
        if message.defects and root is parts[-1]:
            raise BadBody("truncated", "the MHTML file ends within the page")
        location = "".join(str(root["Content-Location"] or message["Snapshot-Content-Location"]).split())
        body: Any = root.get_payload(decode=True)
        page = _page(resolve(location, location) or file.url, str(root["Content-Type"]), body, {"html"}, file)
    except BadBody as bad:
        return Skipped(file.name, file.url, bad.kind, str(bad))
    date = utc_date(str(message["Date"]), parsedate_to_datetime)
    return InputPage(PackedRef.of(CaptureSecrets().page(page)), date, file_url=file.url)


def read_har(
    file: File, data: bytes, wanted: Collection[BodyKind], attached: Attached
) -> Iterator[Capture | Skipped]:
    try:
        entries = list(json.loads(data)["log"]["entries"])
    except (ValueError, LookupError, TypeError):
        yield Skipped(file.name, file.url, "damaged", "the HAR file is cut short, or is not HAR")
        return
    secrets = CaptureSecrets()
    # All are read before any is handed on, since a page may hold the token that a later request sends.
    answers: list[_Answer | Skipped] = []
    for number, entry in enumerate(entries, 1):
        try:
            if url := resolve(entry["request"]["url"], entry["request"]["url"]):
                answers += _har_entry(url, entry, wanted, attached, secrets)
        except (ValueError, LookupError, TypeError, AttributeError):
            reason = f"entry {number} of the HAR file is malformed"
            answers.append(Skipped(file.name, file.url, "damaged", reason))
    for answer in answers:
        yield answer if isinstance(answer, Skipped) else _capture(answer, secrets)


def _har_entry(
    url: str, entry: Any, wanted: Collection[BodyKind], attached: Attached, secrets: CaptureSecrets
) -> Iterator[_Answer | Skipped]:
    status, content = int(entry["response"]["status"]), entry["response"].get("content") or {}
    for name, value in _headers(entry["request"]):
        secrets.note_header(url, name, value)
    content_type, body = _har_body(content, attached)
    kind = declared_kind(content_type)
    shown = secrets.url(url, is_data=kind != "html")
    if not status or status >= 400:
        failure = f"HTTP {status}" if status else "no answer"
        yield Skipped(shown, shown, failure, failure, status or None, routine=True)
    elif status == 200 and not body and (kind == "html" or (kind == "json" and content.get("size", 0) > 0)):
        yield Skipped(shown, shown, "no body", "the HAR file was saved without this page's content")
    elif body and (status < 300 or status == 304):  # for a 304, browsers save what their cache held
        try:
            page = _page(url, content_type, body, wanted)
            if status == 206 or _CUT_BODY < len(body) < content.get("size", 0) - len("\ufeff".encode()):
                raise BadBody("truncated", "the HAR file holds only a part of it")
            has_rows = secrets.check(page)
        except BadBody as bad:
            yield Skipped(shown, shown, bad.kind, str(bad), status, routine=bad.kind == "not a page")
            return
        date = utc_date(entry.get("startedDateTime") or "")
        is_posted = entry["request"].get("method", "GET") != "GET"
        yield _Answer(page, date, _headers(entry["response"]), has_rows, is_posted)


def _har_body(content: Any, attached: Attached) -> tuple[str, bytes]:
    """Its type and its bytes."""
    content_type, text = content.get("mimeType") or "", content.get("text") or ""
    if not text and (name := content.get("_file") or content.get("_sha1")):
        return content_type, attached(name) if declared_kind(content_type) != "other" else b""
    if content.get("encoding") == "base64":
        return content_type, base64.b64decode(text)
    # It is decoded already, whatever charset it came in.
    return f"{media_type(content_type)}; charset=utf-8", text.encode(errors="replace")


def _headers(message: Any) -> list[tuple[str, str]]:
    pairs = ((str(header["name"]), str(header["value"])) for header in message.get("headers") or ())
    return [pair for pair in pairs if not pair[0].startswith(":")]  # HTTP/2's `:status`


def _capture(answer: _Answer, secrets: CaptureSecrets) -> Capture:
    page = secrets.page(answer.page)
    content_hash = body_hash(page.body)
    if answer.is_posted:
        page = replace(page, url=posted_url(page.url, content_hash))
    is_data = declared_kind(page.content_type) == "json" and not answer.has_rows
    headers = secrets.headers(page.url, answer.headers)
    found = InputPage(PackedRef.of(page), answer.date, 200, headers, is_data, answer.has_rows)
    return Capture(found, content_hash, ())


def _page(
    url: str, content_type: str, body: bytes, wanted: Collection[BodyKind], file: File | None = None
) -> Page:
    reader = BodyReader(content_type, "", wanted)
    reader.feed(body)
    kind, body = reader.finish()
    return Page(url, body, " ".join(true_type(content_type, kind).split()), file.name if file else None)
