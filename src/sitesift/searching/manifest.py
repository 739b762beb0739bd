"""`index/manifest`: what the index was made from, and how its files must look if they are sound."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self, TypeAlias

from sitesift.store.store import Store

# Raise this with any change to what is indexed, and older indexes are rebuilt.
FORMAT = 3

_NAME = "manifest"
_CHUNK_BYTES = 1 << 20

Seal: TypeAlias = tuple[int, int, int]  # a file's size, time of change and checksum


@dataclass(frozen=True, slots=True)
class Statistics:
    pages: int
    left_out: int  # pages that ask not to be indexed
    zone_lengths: list[float]  # the mean of each zone
    distinct_terms: float  # the mean for a page
    languages: list[str]  # most used first
    newest: float


@dataclass(frozen=True, slots=True)
class Manifest:
    collection: str
    sequence: int  # the last change to the collection that the index holds
    build: str  # the folder with tantivy's files. A rebuild makes a new one, so that it disturbs no reader
    patched: int  # pages changed since that build
    statistics: Statistics
    seals: dict[str, Seal]

    @classmethod
    def read(cls, store: Store) -> Self | None:
        """None where it is missing or damaged, or belongs to another collection or format."""
        try:
            checksum, _, text = (index_folder(store) / _NAME).read_bytes().partition(b"\n")
        except (FileNotFoundError, NotADirectoryError):
            return None
        if checksum != _first_line(text):
            return None
        fields = json.loads(text)
        manifest = cls(**fields | {"statistics": Statistics(**fields["statistics"])})
        return manifest if manifest.collection == store.setting("id") and manifest.build.isalnum() else None

    def write(self, store: Store) -> None:
        text = json.dumps(asdict(self)).encode()
        draft = index_folder(store) / f"{_NAME}.new"
        draft.write_bytes(_first_line(text) + b"\n" + text)
        draft.replace(draft.with_name(_NAME))

    def withdraw(self, store: Store) -> None:
        """For an index that looks unchanged yet will not open. One that has just replaced it stays."""
        if self.read(store) == self:
            (index_folder(store) / _NAME).unlink(missing_ok=True)

    def is_current(self, store: Store) -> bool:
        """Quick enough for every query: it reads no file of the index."""
        folder = index_folder(store) / self.build
        unchanged = (_looks_unchanged(folder / name, seal) for name, seal in self.seals.items())
        return self.sequence == store.sequence() and all(unchanged)

    def is_sound(self, store: Store) -> bool:
        """A file that was only copied or touched passes."""
        found = seals_of(index_folder(store) / self.build, self.seals)
        return all(name in found and found[name][2] == seal[2] for name, seal in self.seals.items())


def index_folder(store: Store) -> Path:
    return store.folder / "index"


def seals_of(folder: Path, known: dict[str, Seal]) -> dict[str, Seal]:
    files = (path for path in folder.glob("*") if path.suffix != ".lock")
    return {
        path.name: known[path.name] if _looks_unchanged(path, known.get(path.name)) else _seal(path)
        for path in files
    }


def _first_line(text: bytes) -> bytes:
    return b"%d %d" % (FORMAT, zlib.crc32(text))


def _looks_unchanged(path: Path, seal: Seal | None) -> bool:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return seal is not None and (status.st_size, status.st_mtime_ns) == (seal[0], seal[1])


def _seal(path: Path) -> Seal:
    checksum, status = 0, path.stat()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return status.st_size, status.st_mtime_ns, checksum
