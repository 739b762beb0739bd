"""Bodies are kept compressed, each once, under their hash."""

import hashlib
import sqlite3
import threading
from dataclasses import dataclass

import zstandard

# Level 1 packs HTML within a tenth of level 3's size, in two thirds of the time.
_LEVEL = 1

_per_thread = threading.local()  # a compressor is costly to make, and not thread-safe


@dataclass(frozen=True, slots=True)
class PackedBody:
    hash: str
    packed: bytes


def body_hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


def pack(body: bytes) -> PackedBody:
    if not hasattr(_per_thread, "compressor"):
        _per_thread.compressor = zstandard.ZstdCompressor(level=_LEVEL)
    return PackedBody(body_hash(body), _per_thread.compressor.compress(body))


def read_body(db: sqlite3.Connection, digest: str) -> bytes:
    (packed,) = db.execute("SELECT packed FROM bodies WHERE hash = ?", (digest,)).fetchone()
    return zstandard.decompress(packed)
