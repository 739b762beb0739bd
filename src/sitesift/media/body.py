"""Read a body piece by piece, and stop as soon as it proves unwanted or too large."""

import zlib
from collections.abc import Collection, Iterator
from typing import Any, Literal

from sitesift.media.kinds import (
    MAX_BYTES,
    SNIFF_BYTES,
    BodyKind,
    declared_kind,
    is_media,
    kind_of,
    media_type,
)
from sitesift.zstd import zstd

# The most that one step of decompression gives, so that a bomb is noticed before it fills memory.
_STEP = 256 * 1024
_MOST_CODINGS = 3


class BadBody(Exception):
    def __init__(self, kind: Literal["not a page", "too large", "truncated", "damaged"], detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


class _Zlib:
    """gzip, in any number of members, and deflate with or without its wrapper."""

    def __init__(self) -> None:
        self._stream: Any = None

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            while data:
                if self._stream is None:
                    wrapped = data[0] == 0x1F or data[0] & 0x0F == zlib.DEFLATED
                    self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32 if wrapped else -zlib.MAX_WBITS)
                elif self._stream.eof:
                    if data[0] != 0x1F:  # padding after the end, which browsers ignore
                        return
                    self._stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
                yield (piece := self._stream.decompress(data, _STEP))
                while len(piece) == _STEP and not self._stream.eof:
                    yield (piece := self._stream.decompress(self._stream.unconsumed_tail, _STEP))
                data = self._stream.unused_data
        except zlib.error as error:
            raise BadBody("damaged", "the compressed body is damaged") from error

    def complete(self) -> bool:
        return self._stream is None or self._stream.eof


class _Brotli:
    def __init__(self) -> None:
        import brotlicffi

        self._stream = brotlicffi.Decompressor()
        self._error = brotlicffi.Error

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            yield self._stream.process(data, output_buffer_limit=_STEP)
            while not self._stream.can_accept_more_data():
                yield self._stream.process(b"", output_buffer_limit=_STEP)
        except self._error as error:
            raise BadBody("damaged", "the compressed body is damaged") from error

    def complete(self) -> bool:
        return bool(self._stream.is_finished())


class _Zstd:
    """In any number of frames."""

    def __init__(self) -> None:
        self._stream = zstd.ZstdDecompressor()

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            while data:
                if self._stream.eof:
                    self._stream = zstd.ZstdDecompressor()
                yield self._stream.decompress(data, _STEP)
                while not (self._stream.eof or self._stream.needs_input):
                    yield self._stream.decompress(b"", _STEP)
                data = self._stream.unused_data
        except zstd.ZstdError as error:
            raise BadBody("damaged", "the compressed body is damaged") from error

    def complete(self) -> bool:
        return self._stream.eof


_DECODERS: dict[str, type[_Zlib | _Brotli | _Zstd]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": _Zlib,
    "br": _Brotli,
    "zstd": _Zstd,
}


class BodyReader:
    """Give `feed` each piece as it arrives, then call `finish`. Any of the three may raise `BadBody`."""

    def __init__(
        self,
        content_type: str,
        content_encoding: str,
        wanted: Collection[BodyKind],
        first_bytes: int | None = None,
    ) -> None:
        self.full = False  # it has its `first_bytes`, and wants no more
        self._first_bytes = first_bytes
        self._content_type = content_type
        self._wanted = wanted
        # `gzip, br` was gzipped first, so it is undone last. Browsers ignore an unknown coding.
        codings = [name for name in map(str.strip, content_encoding.lower().split(",")) if name in _DECODERS]
        if len(codings) > _MOST_CODINGS:
            raise BadBody("damaged", f"compressed more than {_MOST_CODINGS} times over")
        self._decoders = [_DECODERS[name]() for name in reversed(codings)]
        self._between = 0  # bytes passed from one decoder to the next
        self._pieces: list[bytes] = []
        self._size = 0
        self._kind: BodyKind | None = None
        if is_media(content_type):
            self._identify()

    def feed(self, data: bytes) -> None:
        for piece in self._decoded(data, self._decoders) if self._decoders else (data,):
            self._pieces.append(piece)
            self._size += len(piece)
            if self._first_bytes and self._size >= self._first_bytes:
                self.full = True
                return
            if self._size >= SNIFF_BYTES:
                kind = self._kind or self._identify()
                if self._size > MAX_BYTES[kind]:
                    raise BadBody("too large", f"larger than the limit of {MAX_BYTES[kind] >> 20} MiB")

    def finish(self) -> tuple[BodyKind, bytes]:
        if not self.full and not all(decoder.complete() for decoder in self._decoders):
            raise BadBody("truncated", "the compressed body ends early")
        return self._kind or self._identify(), b"".join(self._pieces)[: self._first_bytes]

    def _decoded(self, data: bytes, decoders: list[_Zlib | _Brotli | _Zstd]) -> Iterator[bytes]:
        first, *rest = decoders
        for piece in first.decode(data):
            self._between += len(piece) if rest else 0
            if self._between > (most := max(MAX_BYTES.values())):  # padding, which never reaches the body
                raise BadBody("too large", f"larger than the limit of {most >> 20} MiB")
            yield from self._decoded(piece, rest) if rest else (piece,)

    def _identify(self) -> BodyKind:
        self._kind = kind = kind_of(self._content_type, b"".join(self._pieces))
        if kind not in self._wanted:
            labelled_so = kind == declared_kind(self._content_type)
            name = (
                media_type(self._content_type) if labelled_so else "binary data" if kind == "other" else kind
            )
            raise BadBody("not a page", f"not a web page ({name})")
        return kind
