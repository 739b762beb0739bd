"""Bodies are kept compressed, each once, under their hash."""

import hashlib
import sqlite3
import threading
import weakref
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from sitesift.store.database import connect_unchecked
from sitesift.zstd import zstd

# Level 1 packs HTML to within a twentieth of level 3's size, in two thirds of the time.
_LEVEL = 1

_per_thread = threading.local()  # a compressor is costly to make, and not thread-safe


@dataclass(frozen=True, slots=True)
class PackedBody:
    hash: str
    packed: bytes


class Bodies:
    """Reads a collection's bodies from any process, through one connection that opens at first use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self._folder,)

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = connect_unchecked(self._folder)
        weakref.finalize(self, db.close)
        return db

    def read(self, digest: str) -> bytes:
        return read_body(self._db, digest)


def body_hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


def pack(body: bytes) -> PackedBody:
    if not hasattr(_per_thread, "compressor"):
        _per_thread.compressor = zstd.ZstdCompressor(_LEVEL)
    return PackedBody(body_hash(body), _per_thread.compressor.compress(body, zstd.ZstdCompressor.FLUSH_FRAME))


def read_body(db: sqlite3.Connection, digest: str) -> bytes:
    (packed,) = db.execute("SELECT packed FROM bodies WHERE hash = ?", (digest,)).fetchone()
    return zstd.decompress(packed)
