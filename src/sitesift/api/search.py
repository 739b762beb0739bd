"""Search a collection."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from sitesift.errors import InputError
from sitesift.models import OnProgress, no_progress
from sitesift.searching.embedding import DEFAULT_MODEL
from sitesift.searching.engine import Engine
from sitesift.searching.index import Index
from sitesift.searching.results import Rank, Results
from sitesift.searching.semantic import Meanings
from sitesift.store.store import Store


def search(
    folder: str | Path,
    query: str,
    *,
    limit: int = 10,
    offset: int = 0,
    rank: Rank = "default",
    model: str | Path | None = None,
    on_progress: OnProgress = no_progress,
) -> Results:
    """The best pages for plain words or a Boolean query. The index first catches up, if it is behind.

    `model` is for `rank="semantic"`: a name on Hugging Face, or a folder.
    """
    _check_range(limit, offset)
    return _engine(folder, rank, model, on_progress).search(query, limit, offset)


def search_many(
    folder: str | Path,
    queries: Iterable[str],
    *,
    limit: int = 10,
    rank: Rank = "default",
    model: str | Path | None = None,
    details: bool = True,
    on_progress: OnProgress = no_progress,
) -> Iterator[Results]:
    """As `search`, for each query in turn. Without `details`, hits have no snippet and no explanation."""
    _check_range(limit, 0)
    engine = _engine(folder, rank, model, on_progress)
    return (engine.search(query, limit, details=details) for query in queries)


def _check_range(limit: int, offset: int) -> None:
    if limit < 1 or offset < 0:
        raise InputError("Give a limit of 1 or more, and an offset of 0 or more.")


def _engine(folder: str | Path, rank: Rank, model: str | Path | None, on_progress: OnProgress) -> Engine:
    if rank not in get_args(Rank):
        raise InputError(f"There is no rank '{rank}'. Choose from: {', '.join(get_args(Rank))}.")
    if model and rank != "semantic":
        raise InputError("A model is only used with --rank semantic. Add that, or leave out --model.")
    with Store.open(folder) as store:
        index = Index.open(store, on_progress)
    meanings = Meanings(index, str(model or DEFAULT_MODEL), on_progress) if rank == "semantic" else None
    return Engine(index, rank, meanings)
