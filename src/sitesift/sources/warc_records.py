"""Whole records from a WARC 1.0 or 1.1 stream.

warcio's own iterator passes a truncated record as whole, refuses a file gzipped in one piece and reads lines
of any length. So only its record parser is used, over a stream that has none of those faults.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from sitesift.media.body import BadBody
from sitesift.media.kinds import MAX_BYTES, is_media

_MAX_HEADER_BYTES = 1024 * 1024
_MAX_PAYLOAD = max(MAX_BYTES.values())
_BLOCK = 1024 * 1024
_CHUNK_START = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")


class BrokenWarc(Exception):
    pass


@dataclass(frozen=True, slots=True)
class WarcRecord:
    fields: dict[str, str]  # the WARC header, under lower-case names
    status: int  # 0 without an HTTP header
    headers: list[tuple[str, str]]
    content_type: str
    payload: bytes  # as sent; left out where its type says that it is no page
    length: int  # of the payload
    start: int  # in the uncompressed file
    end: int
    method: str  # of a request

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")


class _Strict:
    """Raises where the stream ends early or a header has no end."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._header_room = 0
        self.offset = 0

    def first_line(self) -> bytes:
        """Of the next record. Empty at the end of the stream."""
        while (line := self._stream.readline(_MAX_HEADER_BYTES)).isspace():
            self.offset += len(line)
        self.offset += len(line)
        self._header_room = _MAX_HEADER_BYTES
        return line

    def end_record(self) -> None:
        mark = self._stream.read(1)
        self.offset += len(mark)
        if mark not in (b"\r", b"\n", b""):
            raise ValueError("the record does not end where its Content-Length says")

    def read(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise EOFError
        self.offset += size
        return data

    def readline(self, size: int = _MAX_HEADER_BYTES) -> bytes:
        line = self._stream.readline(min(size, _MAX_HEADER_BYTES))
        self.offset += len(line)
        self._header_room -= len(line)
        if self._header_room <= 0:
            raise ValueError("the header has no end")
        if len(line) < size and not line.endswith(b"\n"):
            raise EOFError
        return line


def read_records(content: IO[bytes]) -> Iterator[WarcRecord]:
    """Raises `BrokenWarc`, saying where, after the last whole record."""
    loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
    stream = _Strict(content)
    count = offset = 0
    last = ""
    try:
        while line := stream.first_line():
            offset = stream.offset - len(line)
            record = _read_record(loader, stream, line)
            yield record
            count += 1
            last = record.fields.get("warc-target-uri", last)
            offset = record.end
    except (EOFError, ValueError, ArchiveLoadFailed, zlib.error) as error:
        fault = "truncated" if isinstance(error, EOFError) else "damaged"
        after = f", after {last.partition('?')[0]}" if last else ""
        raise BrokenWarc(
            f"{fault} at record {count + 1} (byte {offset:,} of the uncompressed file{after}); "
            "the records before it were read"
        ) from error


def _read_record(loader: Any, stream: _Strict, first_line: bytes) -> WarcRecord:
    if not first_line.endswith(b"\n") and len(first_line) < _MAX_HEADER_BYTES:
        raise EOFError
    start = stream.offset - len(first_line)
    parsed = loader.parse_record_stream(stream, first_line, "warc", no_record_parse=True)
    fields = {name.lower(): value for name, value in parsed.rec_headers.headers}
    if not fields.get("content-length", "").isdecimal():
        raise ValueError("the record has no length")
    block = parsed.raw_stream
    http = loader.load_http_headers(parsed.rec_type, fields.get("warc-target-uri", ""), block, parsed.length)
    code = http.get_statuscode() if http else ""
    content_type = (http.get_header("Content-Type") if http else parsed.content_type) or ""
    length = block.limit
    keep = not is_media(content_type) and length <= _MAX_PAYLOAD
    payload = block.read() if keep else b""
    while block.read(_BLOCK):
        pass
    stream.end_record()
    status = int(code) if code.isdecimal() and len(code) == 3 else 0
    headers, method = (http.headers, http.protocol) if http else ([], "")
    return WarcRecord(fields, status, headers, content_type, payload, length, start, stream.offset, method)


def unchunked(record: WarcRecord) -> bytes:
    """The payload without its transfer coding. Raises `BadBody` unless it is all there."""
    payload = record.payload
    if record.length > _MAX_PAYLOAD:
        raise BadBody("too large", f"larger than the limit of {_MAX_PAYLOAD >> 20} MiB")
    if "warc-truncated" in record.fields or "warc-segment-number" in record.fields:
        raise BadBody("truncated", "the archive holds only the start of it")
    # Some archivers undo the chunks and keep the header.
    if "chunked" not in record.header("transfer-encoding").lower() or not _CHUNK_START.match(payload):
        return payload
    pieces: list[bytes] = []
    position = 0
    while chunk := _CHUNK_START.match(payload, position):
        if not (size := int(chunk[1], 16)):
            return b"".join(pieces)
        position = min(chunk.end() + size, len(payload))
        pieces.append(payload[chunk.end() : position])
    raise BadBody("truncated", "the archive holds only the start of it")
