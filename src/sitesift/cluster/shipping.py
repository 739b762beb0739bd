"""Packing a task for a worker that may be on another machine."""

import io
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from sitesift.errors import SitesiftError
from sitesift.sources.files import File, is_remote
from sitesift.sources.input_pages import PackedRef
from sitesift.store.rows import StoredRef

AskWorkers: TypeAlias = Callable[[Callable[[], bool]], bool]


@dataclass(frozen=True, slots=True)
class Parcel:
    """Opaque to Dask, which would search a task's arguments for its own keys, and log them on a failure."""

    pickled: bytes = field(repr=False)


class Shipper:
    """`ask_workers` says whether something holds on every worker. None if they run on this machine."""

    def __init__(self, ask_workers: AskWorkers | None) -> None:
        self._ask_workers = ask_workers
        self._shared_folders: set[Path] = set()

    def pack(self, work: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Parcel:
        buffer = io.BytesIO()
        _Pickler(buffer, self).dump(partial(work, *args, **kwargs))
        return Parcel(buffer.getvalue())

    def stand_in(self, value: object) -> PackedRef | None:
        """A stored page travels with its task, since SQLite cannot be shared between machines."""
        if self._ask_workers is None:
            return None
        if isinstance(value, File) and not is_remote(value.location):
            self.check_shared(Path(value.location))
        return PackedRef.of(value.load()) if isinstance(value, StoredRef) else None

    def check_shared(self, path: Path) -> None:
        if self._ask_workers and path.parent not in self._shared_folders:
            if not self._ask_workers(partial(os.path.exists, path)):
                raise SitesiftError(
                    f"The cluster's workers cannot see {path}. "
                    "Mount it at the same path on each, or use an address like s3://bucket/folder."
                )
            self._shared_folders.add(path.parent)


class _Pickler(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO, shipper: Shipper) -> None:
        super().__init__(buffer, pickle.HIGHEST_PROTOCOL)
        self._shipper = shipper

    def reducer_override(self, value: object) -> Any:
        if ref := self._shipper.stand_in(value):
            return PackedRef, (ref.url, ref.content_type, ref.packed)
        return NotImplemented


def run_shipped(parcel: Parcel) -> Any:
    """On a worker. An error that the user can mend comes back as a value, to be raised there."""
    try:
        return pickle.loads(parcel.pickled)()
    except (SitesiftError, OSError) as error:
        return error
