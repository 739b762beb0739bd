"""Files on this machine, or wherever fsspec reaches (`s3://...`)."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote_from_bytes

from sitesift.errors import SitesiftError, import_extra
from sitesift.models import Page

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_NUMBERS = re.compile(r"([0-9]{1,18})")


@dataclass(frozen=True, slots=True)
class File:
    name: str  # as the user gave it
    location: str  # absolute, since a worker has a folder of its own
    named: bool  # by the user, rather than met in a folder

    @property
    def url(self) -> str:
        return self.location if is_remote(self.location) else _file_url(self.location)

    def open(self, buffering: int = io.DEFAULT_BUFFER_SIZE) -> IO[bytes]:
        if is_remote(self.location):
            system, path = file_system(self.location)
            stream: IO[bytes] = system.open(path, "rb")
            return stream
        return open(self.location, "rb", buffering)  # noqa: PTH123 (a Path costs more than the open)

    def read_range(self, start: int, end: int) -> bytes:
        if is_remote(self.location):  # one request, with none of an open file's reading ahead
            system, path = file_system(self.location)
            return bytes(system.cat_file(path, start=start, end=end))
        with self.open() as stream:
            stream.seek(start)
            return stream.read(end - start)

    def size_and_date(self) -> tuple[int, datetime | None]:
        if is_remote(self.location):
            system, path = file_system(self.location)
            return system.size(path), None
        facts = os.stat(self.location)  # noqa: PTH116
        return facts.st_size, datetime.fromtimestamp(facts.st_mtime, UTC)


@dataclass(frozen=True, slots=True)
class FileRef:
    file: File
    url: str
    content_type: str

    def load(self) -> Page:
        with self.file.open(buffering=0) as stream:
            return Page(self.url, stream.read(), self.content_type, self.file.name)


def _file_url(path: str) -> str:
    """As `Path.as_uri`, which costs as much as reading a small page."""
    return Path(path).as_uri() if os.name == "nt" else "file://" + quote_from_bytes(os.fsencode(path))


def is_remote(path: str) -> bool:
    return "://" in path and bool(_REMOTE.match(path))


def file_system(url: str) -> tuple[Any, str]:
    try:
        system, path = import_extra("fsspec", "cluster").url_to_fs(url)
    except (ValueError, ImportError) as error:
        raise SitesiftError(f"Cannot reach {url}: {error}. Check the address.") from error
    return system, path


def list_files(path: str) -> Iterator[File | Path]:
    """The files at or under `path`, in natural order. A collection comes as its folder."""
    if is_remote(path):
        return _remote_files(path)
    if not Path(path).exists():
        raise SitesiftError(
            f"{path} does not exist. Give a saved page, a folder, a WARC file or a collection."
        )
    location = os.path.abspath(path)  # noqa: PTH100 (`resolve` would follow links)
    return _walk(path, location) if Path(path).is_dir() else iter([File(path, location, named=True)])


def _walk(name: str, location: str) -> Iterator[File | Path]:
    with os.scandir(location) as listing:
        entries = {entry.name: entry for entry in listing if not entry.name.startswith(".")}
    if "collection.sqlite" in entries:
        yield Path(name)
        return
    for short in sorted(entries, key=natural_order):
        entry = entries[short]
        shown = os.path.join(name, short)  # noqa: PTH118 (keeps the user's spelling)
        if entry.is_file():
            yield File(shown, entry.path, named=False)
        elif entry.is_dir(follow_symlinks=False) and not _holds_parts(short, entries):
            yield from _walk(shown, entry.path)


def _holds_parts(folder: str, beside: dict[str, os.DirEntry[str]]) -> bool:
    """A browser saves a page's frames and adverts in `NAME_files`."""
    stem = folder.removesuffix("_files")
    return stem != folder and (f"{stem}.html" in beside or f"{stem}.htm" in beside)


def _remote_files(url: str) -> Iterator[File]:
    if url.lower().startswith(("http://", "https://")):
        raise SitesiftError(f"{url} is a web address, not a file. Fetch it with sitesift crawl or harvest.")
    system, path = file_system(url)
    if system.isfile(path):
        return iter([File(url, url, named=True)])
    paths = system.glob(path) if "*" in path else system.find(path)
    if not paths:
        raise SitesiftError(f"There are no files at {url}. Check the address and your credentials.")
    urls = map(system.unstrip_protocol, sorted(paths, key=natural_order))
    return (File(each, each, named=False) for each in urls)


def natural_order(name: str) -> list[str | int]:
    """So that page-2 comes before page-10."""
    return [int(part) if index % 2 else part for index, part in enumerate(_NUMBERS.split(name))]
