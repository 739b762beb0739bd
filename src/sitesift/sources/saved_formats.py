"""The two formats in which a browser saves pages whole: MHTML (RFC 2557) and HAR."""

import base64
import email
import json
from collections.abc import Collection, Iterator
from email.utils import parsedate_to_datetime
from typing import Any

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import BodyKind, declared_kind, media_type, true_type
from sitesift.models import Page
from sitesift.sources.captures import Capture, utc_date
from sitesift.sources.files import File
from sitesift.sources.input_pages import InputPage, PackedRef, Skipped
from sitesift.store.bodies import body_hash
from sitesift.urls import resolve

# Firefox cuts the bodies in a HAR file at 1 MiB. In shorter ones, a wrong `size` means nothing.
_CUT_BODY = 1_000_000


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
    return InputPage(PackedRef.of(page), date, file_url=file.url)


def read_har(file: File, data: bytes, wanted: Collection[BodyKind]) -> Iterator[Capture | Skipped]:
    try:
        entries = list(json.loads(data)["log"]["entries"])
    except (ValueError, LookupError, TypeError):
        yield Skipped(file.name, file.url, "damaged", "the HAR file is cut short, or is not HAR")
        return
    for number, entry in enumerate(entries, 1):
        try:
            if url := resolve(entry["request"]["url"], entry["request"]["url"]):
                yield from _har_entry(url, entry, wanted)
        except (ValueError, LookupError, TypeError, AttributeError):
            yield Skipped(file.name, file.url, "damaged", f"entry {number} of the HAR file is malformed")


def _har_entry(url: str, entry: Any, wanted: Collection[BodyKind]) -> Iterator[Capture | Skipped]:
    status, content = int(entry["response"]["status"]), entry["response"].get("content") or {}
    pairs = [(str(header["name"]), str(header["value"])) for header in entry["response"].get("headers") or ()]
    content_type, text = content.get("mimeType") or "", content.get("text") or ""
    if not status or status >= 400:
        failure = f"HTTP {status}" if status else "no answer"
        yield Skipped(url, url, failure, failure, status or None, routine=True)
    elif status == 200 and not text and declared_kind(content_type) == "html":
        yield Skipped(url, url, "no body", "the HAR file was saved without this page's content")
    elif text and (status < 300 or status == 304):  # for a 304, browsers save what their cache held
        if content.get("encoding") == "base64":
            body = base64.b64decode(text)
        else:  # decoded already, whatever charset it came in
            body, content_type = text.encode(errors="replace"), f"{media_type(content_type)}; charset=utf-8"
        try:
            page = _page(url, content_type, body, wanted)
            if status == 206 or _CUT_BODY < len(body) < content.get("size", 0) - len("\ufeff".encode()):
                raise BadBody("truncated", "the HAR file holds only a part of it")
        except BadBody as bad:
            yield Skipped(url, url, bad.kind, str(bad), status, routine=bad.kind == "not a page")
            return
        headers = [pair for pair in pairs if not pair[0].startswith(":")]  # HTTP/2's `:status`
        date = utc_date(entry.get("startedDateTime") or "")
        is_json = declared_kind(page.content_type) == "json"
        yield Capture(InputPage(PackedRef.of(page), date, 200, headers, is_json), body_hash(page.body), ())


def _page(
    url: str, content_type: str, body: bytes, wanted: Collection[BodyKind], file: File | None = None
) -> Page:
    reader = BodyReader(content_type, "", wanted)
    reader.feed(body)
    kind, body = reader.finish()
    return Page(url, body, " ".join(true_type(content_type, kind).split()), file.name if file else None)
