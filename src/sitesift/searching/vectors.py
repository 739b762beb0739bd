"""A vector for each page, kept by its content's fingerprint so that it outlives a rebuild of the index."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray

from sitesift.models import OnProgress, Progress
from sitesift.parallel import batched
from sitesift.searching.embedding import Model, unit
from sitesift.searching.index import Index
from sitesift.searching.schema import page_text, stored_text

# A passage nearly fills the model's 256 tokens. Later ones say less about a page, yet cost as much.
_PASSAGE_CHARACTERS = 1100
_MOST_PASSAGES = 3
_SHORTEST_PASSAGE = 150
# Each batch is saved, so an interrupted run loses little.
_BATCH = 32


def page_vectors(index: Index, model: Model, on_progress: OnProgress) -> NDArray[np.void]:
    """Rows of `fingerprint` and `vector`, by fingerprint. Only pages that have none yet are embedded."""
    row = np.dtype([("fingerprint", np.int64), ("vector", np.float32, model.dimensions)])
    path = index.folder / f"vectors-{model.identity}"
    seal = path.with_suffix(".seal")
    if not (path.is_file() and seal.is_file() and seal.read_bytes() == _seal(index, path)):
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock")):
            _update(index, model, path, row, on_progress)
            seal.write_bytes(_seal(index, path))
    return np.memmap(path, row, "r") if path.stat().st_size else np.empty(0, row)


def _seal(index: Index, path: Path) -> bytes:
    status = path.stat()
    return f"{index.version} {status.st_size} {status.st_mtime_ns}".encode()


def _update(index: Index, model: Model, path: Path, row: np.dtype[np.void], on_progress: OnProgress) -> None:
    hits = index.searcher.search(tantivy.Query.all_query(), index.statistics.pages or 1).hits
    addresses = [address for _, address in hits]
    pages = dict(zip(index.searcher.fast_field_values("fingerprint", addresses), addresses, strict=True))
    path.touch()
    _keep_sound(path, row, list(pages))
    done = set(np.fromfile(path, row)["fingerprint"].tolist())
    missing = [fingerprint for fingerprint in pages if fingerprint not in done]
    with path.open("ab") as file, ThreadPoolExecutor(os.cpu_count()) as threads:
        for number, batch in enumerate(batched(missing, _BATCH)):
            on_progress(Progress("Embedding", number * _BATCH, len(missing)))
            documents = [index.searcher.doc(pages[fingerprint]) for fingerprint in batch]
            vectors = threads.map(lambda document: _page_vector(model, document), documents)
            file.write(np.array(list(zip(batch, vectors, strict=True)), row).tobytes())
    if missing:
        on_progress(Progress("Embedding", len(missing), len(missing)))
        _keep_sound(path, row, list(pages))


def _keep_sound(path: Path, row: np.dtype[np.void], fingerprints: list[int | float | None]) -> None:
    """Sort the rows, and drop those of pages that are gone, and any that are damaged or cut short."""
    rows = np.fromfile(path, row)
    with np.errstate(all="ignore"):
        lengths = np.einsum("ij,ij->i", rows["vector"], rows["vector"])
    sound = np.flatnonzero(np.isin(rows["fingerprint"], np.array(fingerprints)) & (abs(lengths - 1) < 1e-3))
    draft = path.with_suffix(".new")
    rows[sound[np.unique(rows["fingerprint"][sound], return_index=True)[1]]].tofile(draft)
    draft.replace(path)


def _page_vector(model: Model, document: tantivy.Document) -> NDArray[np.float32]:
    title, text = stored_text(document, "shown_title"), " ".join(page_text(document).split())
    starts = range(0, max(1, len(text) - _SHORTEST_PASSAGE), _PASSAGE_CHARACTERS)[:_MOST_PASSAGES]
    vectors = [model.embed(f"{title} {text[start : start + _PASSAGE_CHARACTERS]}") for start in starts]
    return unit(np.sum([vector / number for number, vector in enumerate(vectors, 1)], axis=0))
