"""Zstandard, which is in the standard library from Python 3.14."""

import sys
import threading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compressed", "zstd"]

# Level 1 packs HTML to within a twentieth of level 3's size, in two thirds of the time.
_LEVEL = 1

_per_thread = threading.local()  # a compressor is costly to make, and not thread-safe


def compressed(data: bytes) -> bytes:
    if not hasattr(_per_thread, "compressor"):
        _per_thread.compressor = zstd.ZstdCompressor(_LEVEL)
    packed: bytes = _per_thread.compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
    return packed
