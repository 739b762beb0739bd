"""The pages in whatever the user names: saved pages, folders, archives and collections."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TypeAlias

from sitesift.media.kinds import BodyKind, declared_kind
from sitesift.models import Page
from sitesift.parallel import batched, parallel_map
from sitesift.sources.captures import Scanned, pages_or_else_data, settle
from sitesift.sources.files import File, is_remote, list_files
from sitesift.sources.formats import OTHER_FILE, WARC_NAME, scan_file
from sitesift.sources.input_pages import InputPage, PageRef, Skipped
from sitesift.wording import counted, listed

__all__ = ["PageRef", "Skipped", "find_pages", "list_inputs", "read_inputs"]

Paths: TypeAlias = Iterable[str | os.PathLike[str]]

_REMOTE_BATCH = 100
_ENDINGS_SHOWN = 5


def find_pages(
    paths: Paths, on_problem: Callable[[Skipped], object] = lambda _: None, *, pdf: bool = False
) -> Iterator[PageRef]:
    """Each HTML page once. A missing path raises; a bad file goes to `on_problem`, and the rest are read."""
    others: Counter[str] = Counter()
    for item in read_inputs(list_inputs(paths), {"html", "pdf"} if pdf else {"html"}):
        if isinstance(item, InputPage):
            yield item.ref
        elif not item.routine:
            on_problem(item)
        elif item.kind == OTHER_FILE:
            others[Path(item.name).suffix.lower() or "with no ending"] += 1
    if others:
        endings = listed((f"{count:,} {ending}" for ending, count in others.most_common()), _ENDINGS_SHOWN)
        name = f"Left out {counted(others.total(), OTHER_FILE)}"
        on_problem(Skipped(name, "", OTHER_FILE, endings))


def list_inputs(paths: Paths) -> Iterator[File | Path]:
    """Raises at once for a path that is missing, though folders are walked only as needed."""
    return chain.from_iterable([list_files(os.fspath(path)) for path in paths])


def read_inputs(
    files: Iterable[File | Path],
    wanted: set[BodyKind],
    earlier: Callable[[str], Page | None] = lambda _: None,
) -> Iterator[InputPage | Skipped]:
    """`earlier` gives the page at a URL, for a revisit record whose original is in none of these files."""
    return settle(pages_or_else_data(_scan_all(_each_once(files), wanted), OTHER_FILE), earlier)


def _each_once(files: Iterable[File | Path]) -> Iterator[File | Path]:
    seen: set[str] = set()
    for file in files:
        if (location := file.location if isinstance(file, File) else str(file.resolve())) not in seen:
            seen.add(location)
            yield file


def _scan_all(files: Iterable[File | Path], wanted: set[BodyKind]) -> Iterator[Scanned]:
    """Workers take what is slow to look through. A saved page on this machine is quicker to do here."""
    for batch_size, run in groupby(files, _batch_size):
        head = list(islice(run, 2))
        if batch_size and len(head) > 1:
            batches = batched(chain(head, run), batch_size)  # noqa: B031
            yield from chain.from_iterable(parallel_map(partial(_scan_batch, wanted), batches, long=True))
        else:
            for file in chain(head, run):
                yield from _scan(file, wanted)


def _batch_size(file: File | Path) -> int:
    if isinstance(file, Path):
        return 0
    return 1 if WARC_NAME.search(file.name) else _REMOTE_BATCH if is_remote(file.location) else 0


def _scan_batch(wanted: set[BodyKind], files: list[File | Path]) -> list[Scanned]:
    return [item for file in files for item in _scan(file, wanted)]


def _scan(file: File | Path, wanted: set[BodyKind]) -> Iterator[Scanned]:
    return scan_file(file, wanted) if isinstance(file, File) else _read_collection(file, wanted)


def _read_collection(folder: Path, wanted: set[BodyKind]) -> Iterator[InputPage]:
    from sitesift.store.store import Store

    with Store.open(folder) as store:
        for stored in store.pages():
            if "pdf" in wanted or declared_kind(stored.content_type) != "pdf":
                yield InputPage(
                    store.ref(stored), datetime.fromisoformat(stored.fetched_at), *store.response(stored)
                )
