"""A collection's pages as a WARC file."""

from http.client import responses
from io import BytesIO
from typing import IO

from warcio import StatusAndHeaders, WARCWriter

from sitesift.media.headers import is_secret
from sitesift.models import Page


class WarcExport:
    """Bodies are stored decoded, so each is written plain, under headers that say so."""

    def __init__(self, stream: IO[bytes], *, version: str, gzip: bool) -> None:
        self._writer = WARCWriter(stream, gzip=gzip, warc_version=version)
        about = {"software": "sitesift", "format": f"WARC File Format {version}"}
        self._writer.write_record(self._writer.create_warcinfo_record("", about))

    def write(self, page: Page, fetched_at: str, status: int, headers: list[tuple[str, str]]) -> None:
        http = None
        if not page.url.startswith("file:"):
            kept = [(name, value) for name, value in headers if name.lower() != "content-type"]
            kept += [("Content-Type", page.content_type), ("Content-Length", str(len(page.body)))]
            lines = [
                (_one_line(name), _one_line(value))
                for name, value in kept
                if name.isascii() and not is_secret(name)
            ]
            http = StatusAndHeaders(f"{status} {responses.get(status, 'OK')}", lines, protocol="HTTP/1.1")
        record = self._writer.create_warc_record(
            page.url,
            "response" if http else "resource",
            BytesIO(page.body),
            len(page.body),
            warc_content_type="" if http else _one_line(page.content_type),
            warc_headers_dict={"WARC-Date": fetched_at},
            http_headers=http,
        )
        self._writer.write_record(record)


def _one_line(text: str) -> str:
    return " ".join(text.split())
