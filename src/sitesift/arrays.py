"""Files of named arrays, as the fitted models are kept: safetensors in Zstandard.

numpy's own archives take five times as long to open, which is a twentieth of a short command.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from sitesift.zstd import zstd

_LEVEL = 19


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    contiguous = {name: np.ascontiguousarray(each) for name, each in arrays.items()}
    path.write_bytes(zstd.compress(save(contiguous), _LEVEL))


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    return load(zstd.decompress(path.read_bytes()))


def array_of_words(words: Iterable[str]) -> NDArray[np.uint8]:
    """None may hold a line break."""
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def words_in(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")
