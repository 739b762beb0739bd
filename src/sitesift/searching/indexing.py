"""Bring a collection's index up to date. Pages stream through, a batch at a time."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime

import tantivy
from filelock import FileLock

from sitesift.errors import OutputError
from sitesift.models import OnProgress, Progress, no_progress
from sitesift.parallel import parallel_map
from sitesift.searching.anchors import Anchors
from sitesift.searching.indexed_page import IndexedPage, PageToIndex, indexed_pages
from sitesift.searching.manifest import Manifest, Statistics, index_folder, seals_of
from sitesift.searching.page_terms import PageTerms
from sitesift.searching.schema import LENGTHS, schema, stored_text, term_query
from sitesift.searching.shared_text import SharedTexts
from sitesift.searching.sites import host_terms
from sitesift.store.rows import StoredPage
from sitesift.store.site_map import authority
from sitesift.store.store import Store

# New pages change the anchors, authority and menus of old ones, which only a rebuild brings in. So a small
# index is always rebuilt, and a large one once this share has changed: a constant cost for each page.
_ALWAYS_REBUILT = 500
_MOST_PATCHED_SHARE = 0.2

_BATCH_BYTES = 2_000_000
_BATCH_PAGES = 300
_WRITER_BYTES = 100_000_000

_Standing = Callable[[int], tuple[str, float]]  # a page's anchor text and authority, by its id


def update_index(store: Store, on_progress: OnProgress = no_progress) -> Manifest:
    """Catch up with the collection, or rebuild what is lost or damaged. Other updates wait their turn."""
    folder = index_folder(store)
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        old = Manifest.read(store)
        if old and old.is_current(store):
            return old
        try:
            if old and old.is_sound(store) and _can_patch(old, store):
                manifest = _patch(store, old, on_progress)
            else:
                manifest = _rebuild(store, on_progress)
        except ValueError as error:  # how tantivy reports a full disk
            raise OutputError(
                f"Cannot write {folder}: {error}. Check its permissions and free space."
            ) from error
        manifest.write(store)
        for other in folder.glob("build*"):
            if other.name != manifest.build:
                shutil.rmtree(other, ignore_errors=True)  # on Windows a reader can hold it; then next time
        return manifest


def _can_patch(old: Manifest, store: Store) -> bool:
    changes = store.sequence() - old.sequence
    pages = old.statistics.pages
    return changes == 0 or (
        changes > 0 and pages > _ALWAYS_REBUILT and old.patched + changes <= _MOST_PATCHED_SHARE * pages
    )


def _rebuild(store: Store, on_progress: OnProgress) -> Manifest:
    sequence, build = store.sequence(), index_folder(store) / f"build{uuid.uuid4().hex[:12]}"
    build.mkdir()
    index = tantivy.Index(schema(), str(build))
    ranks = authority(store)
    with closing(Anchors(store.links())) as anchors:
        sources = _sources(store, store.pages(), lambda page: (anchors.to(page), ranks.get(page, 1.0)))
        _write(index, (), sources, store.page_count(), on_progress)
    return Manifest(
        store.setting("id"), sequence, build.name, 0, _statistics(index, store), seals_of(build, {})
    )


def _patch(store: Store, old: Manifest, on_progress: OnProgress) -> Manifest:
    sequence, build = store.sequence(), index_folder(store) / old.build
    index = tantivy.Index.open(str(build))
    before = index.searcher()

    def standing(page_id: int) -> tuple[str, float]:
        for _, address in before.search(term_query("id", page_id), 1).hits:
            document = before.doc(address)
            return stored_text(document, "anchor_text"), PageTerms.from_bytes(document["record"][0]).authority
        return anchors.to(page_id), 1.0

    changed = [page.id for page in store.pages(since=old.sequence)]
    if changed:
        with closing(Anchors(store.links(since=old.sequence))) as anchors:
            sources = _sources(store, filter(None, map(store.page, changed)), standing)
            _write(index, changed, sources, len(changed), on_progress)
    statistics, seals = _statistics(index, store), seals_of(build, old.seals)
    return replace(
        old, sequence=sequence, patched=old.patched + len(changed), statistics=statistics, seals=seals
    )


def _sources(store: Store, pages: Iterable[StoredPage], standing: _Standing) -> Iterator[list[PageToIndex]]:
    sites = SharedTexts(store)
    batch: list[PageToIndex] = []
    size = 0
    for stored in pages:
        if stored.gone or stored.noindex:
            continue
        page = store.load(stored)
        batch.append(
            PageToIndex(stored.id, page, sites.of(page.url), *standing(stored.id), _changed(store, stored))
        )
        size += len(page.body)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _changed(store: Store, stored: StoredPage) -> float:
    fetched = datetime.fromisoformat(stored.fetched_at).timestamp()
    for name, value in store.response(stored)[1]:
        if name.lower() == "last-modified":
            with suppress(ValueError, OverflowError, OSError):
                return min(fetched, parsedate_to_datetime(value).timestamp())
    return fetched


def _write(
    index: tantivy.Index,
    outdated: Iterable[int],
    batches: Iterator[list[PageToIndex]],
    total: int,
    on_progress: OnProgress,
) -> None:
    writer = index.writer(_WRITER_BYTES, num_threads=1)  # one thread keeps the pages, and so ties, in order
    try:
        for page_id in outdated:
            writer.delete_documents_by_term("id", page_id)
        done = 0
        for batch in parallel_map(indexed_pages, batches):
            for indexed in batch:
                writer.add_document(_document(indexed))
            done += len(batch)
            on_progress(Progress("Indexing", done, total))
        writer.commit()
    finally:
        writer.wait_merging_threads()
    index.reload()


def _document(indexed: IndexedPage) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("id", indexed.page_id)
    document.add_integer("fingerprint", indexed.fingerprint)
    texts: dict[str, Iterable[str]] = {
        "content": (indexed.title_terms, indexed.body_terms),
        "title": (indexed.title_terms,),
        "anchors": (indexed.anchor_terms,),
        "names": indexed.names,
        "hosts": host_terms(indexed.url),
        "spellings": indexed.spellings,
        "url": (indexed.url,),
        "language": (indexed.language,),
    }
    for field, values in texts.items():
        for value in values:
            document.add_text(field, value)
    document.add_bytes("shown_title", indexed.title.encode())
    document.add_bytes("packed_text", indexed.packed_text)
    document.add_bytes("packed_sections", indexed.packed_sections)
    document.add_bytes("anchor_text", indexed.anchors.encode())
    document.add_bytes("record", indexed.record.to_bytes())
    for field, length in zip(LENGTHS, indexed.record.lengths, strict=True):
        document.add_float(field, length)
    document.add_float("distinct_terms", indexed.distinct_terms)
    document.add_float("date", indexed.record.date)
    return document


def _statistics(index: tantivy.Index, store: Store) -> Statistics:
    searcher = index.searcher()
    wanted = {field: {"avg": {"field": field}} for field in (*LENGTHS, "distinct_terms")}
    found = searcher.aggregate(tantivy.Query.all_query(), wanted | {"date": {"max": {"field": "date"}}})
    value = {field: float(result["value"] or 0) for field, result in found.items()}
    languages = sorted(searcher.terms_with_prefix("language", ""), key=lambda pair: -pair[1])
    return Statistics(
        pages=searcher.num_docs,
        left_out=max(0, store.page_count() - searcher.num_docs),
        zone_lengths=[value[field] for field in LENGTHS],
        distinct_terms=value["distinct_terms"],
        languages=[language for language, _ in languages],
        newest=value["date"],
    )
