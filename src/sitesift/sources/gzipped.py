"""Gzip files, read so that one member can be found again without reading those before it."""

import io
import zlib
from typing import IO, Any

_BLOCK = 16 * 1024
_MAGIC = b"\x1f\x8b"


class Unzipped(io.RawIOBase):
    """Raises EOFError where the file ends inside a member, and `zlib.error` where it is damaged."""

    def __init__(self, file: IO[bytes]) -> None:
        self.members: dict[int, int] = {}  # where each starts in the file, by where it starts in the content
        self.consumed = 0  # bytes of the file
        self._file = file
        self._given = 0
        self._waiting = b""
        self._member: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            if not self._waiting:
                self._waiting = self._file.read(_BLOCK)
                self.consumed += len(self._waiting)
            at_end = not self._waiting
            if self._member is None or self._member.eof:
                if at_end:
                    return 0
                self._waiting = self._waiting.lstrip(b"\0")  # padding
                if not self._waiting:
                    continue
                self.members[self._given] = self.consumed - len(self._waiting)
                self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)
            data = self._member.decompress(self._waiting, len(buffer))
            self._waiting = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
            if data:
                buffer[: len(data)] = data
                self._given += len(data)
                return len(data)
            if at_end:
                raise EOFError


def content_of(file: IO[bytes]) -> tuple[io.BufferedReader, Unzipped | None]:
    """What the file holds, gzipped or not."""
    stream: Any = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)
    if not stream.peek(len(_MAGIC)).startswith(_MAGIC):
        return stream, None
    unzipped = Unzipped(stream)
    return io.BufferedReader(unzipped), unzipped
