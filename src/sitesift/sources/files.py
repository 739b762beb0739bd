"""Files on this machine, or wherever fsspec reaches (`s3://...`)."""

import html
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote_from_bytes, unquote

from sitesift.errors import FetchError, InputError, import_extra
from sitesift.media.kinds import MAX_BYTES
from sitesift.models import Page

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_NUMBERS = re.compile(r"([0-9]{1,18})")
_LOGIN = re.compile(r"(?:(?<=://)|^)[^/\\:]*:(?!//|\\|\d+/)(?:[^/]*|.*)@")
RESOURCES = "browser's resource folder"
_STEM_AND_WORD = re.compile(r"(.+)[-_.]([^-_.\d\s]+)")
_FILES_WORDS = """files file dateien fichiers bestanden archivos arquivos ficheiros fitxers fitxategiak filer
    tiedostot pliki soubory súbory elemei fișiere dosyalar datoteke fajlovi failid fails bylos файлы файли
    αρχεία ファイル 文件 檔案 파일""".split()


class File(NamedTuple):
    name: str  # as the user gave it
    location: str  # absolute, since a worker has a folder of its own
    named: bool  # by the user, rather than met in a folder
    left_out: str = ""  # what it is, where that is a reason not to read it

    @property
    def url(self) -> str:
        return without_login(self.location) if is_remote(self.location) else _file_url(self.location)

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

    def beside(self, name: str) -> bytes:
        """What another file in its folder holds, or nothing."""
        if not is_remote(self.location) and re.fullmatch(r"\w[\w.-]*", name):
            with suppress(OSError), Path(self.location).with_name(name).open("rb") as other:
                return other.read(max(MAX_BYTES.values()) + 1)
        return b""

    @property
    def lies_beside_har(self) -> bool:
        return not is_remote(self.location) and _has_har(self.location.rpartition(os.sep)[0])

    def size_and_date(self) -> tuple[int, datetime | None]:
        if is_remote(self.location):
            system, path = file_system(self.location)
            return system.size(path), None
        facts = os.stat(self.location)  # noqa: PTH116
        return facts.st_size, datetime.fromtimestamp(facts.st_mtime, UTC)


class FileRef(NamedTuple):
    file: File
    url: str
    content_type: str

    def load(self) -> Page:
        with self.file.open(buffering=0) as stream:
            return Page(self.url, stream.read(), self.content_type, self.file.name)


@lru_cache(maxsize=1)
def _has_har(folder: str) -> bool:
    return any(Path(folder or os.sep).glob("*.har"))


def _file_url(path: str) -> str:
    """As `Path.as_uri`, which costs as much as reading a small page."""
    return Path(path).as_uri() if os.name == "nt" else "file://" + quote_from_bytes(os.fsencode(path))


def is_remote(path: str) -> bool:
    return "://" in path and bool(_REMOTE.match(path))


def without_login(path: object) -> str:
    """For showing a path, which may be `ftp://ann:secret@host/`, or a web address given by mistake."""
    return _LOGIN.sub("", str(path))


def file_system(url: str) -> tuple[Any, str]:
    try:
        system, path = import_extra("fsspec", "cluster").url_to_fs(url)
    except (ValueError, ImportError) as error:
        raise FetchError(
            f"Cannot reach {without_login(url)}: {without_login(error)}. Check the address."
        ) from error
    return system, path


def list_files(path: str) -> Iterator[File | Path]:
    """The files at or under `path`, in natural order. A collection comes as its folder."""
    if is_remote(path):
        return _remote_files(path)
    if not Path(path).exists():
        raise InputError(
            f"{without_login(path)} does not exist. Give a saved page, a folder, an archive or a collection."
        )
    location = os.path.abspath(path)  # noqa: PTH100 (`resolve` would follow links)
    return _walk(path, location) if Path(path).is_dir() else iter([File(path, location, named=True)])


def _walk(name: str, location: str) -> Iterator[File | Path]:
    with os.scandir(location) as listing:
        entries = {entry.name: entry for entry in listing}
    if "collection.sqlite" in entries:
        yield Path(name)
        return

    def page_beside(short: str) -> bytes | None:
        with suppress(KeyError, OSError), Path(entries[short]).open("rb") as page:
            return page.read(MAX_BYTES["html"])
        return None

    for short in sorted(entries, key=natural_order):
        entry = entries[short]
        shown = os.path.join(name, short)  # noqa: PTH118 (keeps the user's spelling)
        if short.startswith("."):
            yield File(shown, entry.path, False, "hidden file")
        elif entry.is_file():
            yield File(shown, entry.path, named=False)
        elif not entry.is_dir(follow_symlinks=False):
            yield File(shown, entry.path, False, "linked folder or special file")
        elif holds_resources(short, page_beside):
            yield File(shown, entry.path, False, RESOURCES)
        else:
            yield from _walk(shown, entry.path)


def holds_resources(folder: str, page_beside: Callable[[str], bytes | None]) -> bool:
    """A browser saves the frames and adverts of `NAME.html` in `NAME_files`, in the user's language."""
    if not (parts := _STEM_AND_WORD.fullmatch(folder)):
        return False
    for ending in (".html", ".htm", ".xhtml"):
        if (page := page_beside(parts[1] + ending)) is not None:
            # In any other language, the page shows it: it embeds from the folder, and links to nothing there.
            inside = rf"""\s*=\s*["']?(?:\./)?{re.escape(folder)}/"""
            text = html.unescape(unquote(page.decode(errors="replace")))
            return parts[2].lower() in _FILES_WORDS or bool(
                re.search(f"src{inside}", text) and not re.search(rf"<a\s[^<>]*href{inside}", text)
            )
    return False


def _remote_files(url: str) -> Iterator[File]:
    name = without_login(url)
    if url.lower().startswith(("http://", "https://")):
        raise InputError(f"{name} is a web address, not a file. Fetch it with sitesift crawl or harvest.")
    system, path = file_system(url)
    if system.isfile(path):
        return iter([File(name, url, named=True)])
    paths = system.glob(path) if "*" in path else system.find(path)
    if not paths:
        raise InputError(f"There are no files at {name}. Check the address and your credentials.")
    urls = map(system.unstrip_protocol, sorted(paths, key=natural_order))
    return (File(without_login(each), each, named=False) for each in urls)


def natural_order(name: str) -> list[str | int]:
    """So that page-2 comes before page-10."""
    return [int(part) if index % 2 else part for index, part in enumerate(_NUMBERS.split(name))]
