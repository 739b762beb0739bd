"""Bodies are kept compressed, each once, under their hash."""

import hashlib
import sqlite3
import weakref
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from sitesift.store.database import connect_unchecked
from sitesift.zstd import compressed, zstd


class PackedBody(NamedTuple):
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
    return PackedBody(body_hash(body), compressed(body))


def read_body(db: sqlite3.Connection, digest: str) -> bytes:
    (packed,) = db.execute("SELECT packed FROM bodies WHERE hash = ?", (digest,)).fetchone()
    return zstd.decompress(packed)
