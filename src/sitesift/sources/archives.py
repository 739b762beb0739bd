"""The files in a zip, WACZ or tar archive. Nothing is unpacked to disk."""

import bz2
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import IO, Any, Self

from sitesift.media.kinds import MAX_BYTES
from sitesift.zstd import zstd

# Against bombs, an archive may unpack to this much, and `_MOST_GROWTH` times its own size besides.
FREE_BYTES = 256 * 1024 * 1024
_MOST_GROWTH = 300
# What a damaged archive raises, from `members` or from a member's content.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zstd.ZstdError, zlib.error, struct.error),
    *(EOFError, NotImplementedError, OverflowError, ValueError),
)


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    date: datetime | None
    content: IO[bytes] | None  # open until the next member is asked for. None where it cannot be read
    offset: int | None = None  # in the archive, if it lies there as it is
    beside: Callable[[str], bytes] = lambda _: b""  # what another member holds, by its name
    lies_beside_har: bool = False


def members(archive: IO[bytes], head: bytes, size: int) -> Iterator[Member]:
    """Raises OSError, with the cause as its `strerror`, for a bomb."""
    room = FREE_BYTES + _MOST_GROWTH * size
    return _in_zip(archive, room) if head.startswith(b"PK") else _in_tar(archive, head, room)


def _too_large() -> OSError:
    return OSError(
        0, f"it unpacks to over {_MOST_GROWTH} times its size. If you trust it, unpack it yourself"
    )


def _in_zip(archive: IO[bytes], room: int) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as opened:
        files = [info for info in opened.infolist() if not info.is_dir()]
        if sum(info.file_size for info in files) > room:  # zipfile gives no more than is declared
            raise _too_large()
        has_har = any(info.filename.endswith(".har") for info in files)
        for info in files:
            name, is_stored = info.filename.replace("\\", "/"), info.compress_type == zipfile.ZIP_STORED
            if not _is_readable(info):
                yield Member(name, None, None)
                continue
            with opened.open(info) as content:
                archive.seek(info.header_offset + 26)  # the lengths of the local header's name and extras
                offset = info.header_offset + 30 + sum(struct.unpack("<HH", archive.read(4)))
                beside = partial(_zip_member, opened, name[: name.rfind("/") + 1])
                yield Member(name, _zip_date(info), content, offset if is_stored else None, beside, has_har)


def _is_readable(info: zipfile.ZipInfo) -> bool:
    """Not if it is encrypted. And zipfile cannot bound one step of bzip2 or LZMA."""
    return not info.flag_bits & 1 and info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _zip_member(opened: zipfile.ZipFile, folder: str, name: str) -> bytes:
    with suppress(KeyError, *DAMAGE):
        if _is_readable(info := opened.getinfo(folder + name)):
            with opened.open(info) as content:
                return content.read(max(MAX_BYTES.values()) + 1)
    return b""


def _zip_date(info: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*info.date_time, tzinfo=UTC)
    except ValueError:
        return None


def _in_tar(stream: Any, head: bytes, room: int) -> Iterator[Member]:
    if head.startswith(b"BZh"):
        stream = bz2.BZ2File(stream)
    elif head.startswith(b"\xfd7zXZ"):
        stream = lzma.LZMAFile(stream)  # noqa: SIM115 (it holds no file of its own)
    elif head.startswith(b"\x28\xb5\x2f\xfd"):
        stream = zstd.ZstdFile(stream)
    with tarfile.open(fileobj=_Limited(stream, room), mode="r|", tarinfo=_WholeHeader) as opened:
        for info in opened:
            if (room := room - info.size) < 0:
                raise _too_large()
            if not info.isdir():
                content = opened.extractfile(info) if info.isfile() else None
                yield Member(info.name, datetime.fromtimestamp(info.mtime, UTC), content)


class _WholeHeader(tarfile.TarInfo):
    """tarfile takes a cut or damaged header for the archive's end, which is a block of zeros."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise tarfile.ReadError(str(error)) from error


class _Limited(io.BytesIO):
    """tarfile reads an extended header whole, however long it says that it is."""

    def __init__(self, stream: IO[bytes], room: int) -> None:
        self._stream = stream
        self._room = room

    def read(self, size: int | None = None) -> bytes:
        data = self._stream.read(size or 0)
        self._room -= len(data)
        if self._room < 0:
            raise _too_large()
        return data
