"""What each template finds in each version of a page. It is read once, and kept in the ledger."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import orjson

from sitesift.extraction.kinds.signature import Signature
from sitesift.extraction.kinds.similarity import SAME_KIND, similarity
from sitesift.extraction.kinds.sorting import PAGES_PER_BATCH, layout_of
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import Drift, TableSpec
from sitesift.models import OnProgress, Page, Progress
from sitesift.parallel import batched, parallel_map
from sitesift.sources.input_pages import PageRef
from sitesift.store import Store, StoredRef
from sitesift.store.bodies import Bodies
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.reading import EXTRACTING, loaded
from sitesift.tables.update.copies import PageHead, read_heads
from sitesift.tables.update.kept_rows import KEPT, Rows, kept_rows, with_kept
from sitesift.tables.update.ledger import Ledger, PageVersion

T = TypeVar("T")

_HEAD = "page head"  # the reader of what pages say about themselves
_NO_ROWS = b'{"rows":{}'
_KEPT_IN_MEMORY = 4_000_000  # bytes of JSON. Making the tables goes over all rows several times


class Readings:
    def __init__(self, store: Store, ledger: Ledger, on_progress: OnProgress) -> None:
        self._bodies, self._db, self._on_progress = Bodies(store.folder.absolute()), ledger.db, on_progress
        self._cached = set(self._db.execute("SELECT url, body_hash, reader FROM readings"))
        self._drifts: dict[tuple[str, str, str], Drift] = {}
        self._faults: dict[tuple[str, str, str], PageFault] = {}
        self._contents: OrderedDict[tuple[str, str, str], tuple[Any, int]] = OrderedDict()  # with sizes
        self._kept_bytes = 0
        self.readers: dict[Kind | None, str] = {}

    def ref(self, version: PageVersion) -> PageRef:
        return StoredRef(self._bodies, version.url, version.content_type, version.body_hash)

    def read(self, versions: Iterable[PageVersion], *, edited: bool = False) -> None:
        """Make sure that each version's kind has read it. Say `edited` if a template may have changed."""
        by_kind = defaultdict(list)
        for version in versions:
            if version.kind:
                by_kind[version.kind].append(version)
        for kind, own in by_kind.items():
            if edited or kind not in self.readers:
                self.readers[kind] = kind.reader()
            reader = self.readers[kind]
            if not (unread := [v for v in own if not self.fits(v) and self._key(v) not in self._drifts]):
                continue
            work = partial(_read_batch, kind.template.to_json(), kind.layout)
            for key, result in self._missing(work, reader, unread, EXTRACTING, kind.name):
                if isinstance(result, PageFault):
                    self._faults[key], self._drifts[key] = result, Drift(fits=False)
                    continue
                content, drift = result
                if kept := self._kept(*key[:2], kind):
                    reading = orjson.loads(content)
                    content, drift = orjson.dumps(reading | {"rows": with_kept(reading["rows"], kept)}), None
                if drift:
                    self._drifts[key] = drift
                if not drift or drift.fits:
                    self._put(key, content)

    def kept(self, version: PageVersion) -> Rows:
        """The rows that the first release read there, if it did."""
        return self._kept(version.url, version.body_hash, version.kind) if version.kind else {}

    def _kept(self, url: str, body_hash: str, kind: Kind) -> Rows:
        key = (url, body_hash, KEPT)
        return kept_rows(self._load(key), kind) if key in self._cached else {}

    def drift(self, version: PageVersion) -> Drift | None:
        """None for a version that fitted in an earlier run."""
        return self._drifts.get(self._key(version))

    def fault(self, version: PageVersion) -> PageFault | None:
        return self._faults.get(self._key(version))

    def fits(self, version: PageVersion) -> bool:
        return version.kind is not None and self._key(version) in self._cached

    def rows(self, version: PageVersion, spec: TableSpec) -> Sequence[Cells]:
        key = self._key(version)
        return self._content(key)["rows"].get(spec.id, ()) if key in self._cached else ()

    def without_rows(self, versions: Iterable[PageVersion]) -> list[PageVersion]:
        query = "SELECT url, body_hash, reader FROM readings WHERE substr(content, 1, ?) = ?"
        empty = set(self._db.execute(query, (len(_NO_ROWS), _NO_ROWS)))
        return [version for version in versions if not self.fits(version) or self._key(version) in empty]

    def filled(self, version: PageVersion) -> set[str]:
        """The ids of the columns that have a cell."""
        specs = version.kind.template.tables if version.kind else ()
        return {column for spec in specs for row in self.rows(version, spec) for column in row}

    def language(self, version: PageVersion) -> str | None:
        return self._content(self._key(version))["language"] or None

    def heads(self, versions: Sequence[PageVersion]) -> dict[PageVersion, PageHead]:
        for key, content in self._missing(read_heads, _HEAD, versions, "Reading pages"):
            self._put(key, content)
        contents = (self._load((version.url, version.body_hash, _HEAD)) for version in versions)
        return {version: PageHead(*content) for version, content in zip(versions, contents, strict=True)}

    def keep_only(self, versions: Iterable[PageVersion]) -> None:
        used = {(v.url, v.body_hash, reader) for v in versions for reader in (self._key(v)[2], _HEAD, KEPT)}
        self._db.executemany(
            "DELETE FROM readings WHERE url = ? AND body_hash = ? AND reader = ?", self._cached - used
        )

    def _missing(
        self,
        work: Callable[[Sequence[PageRef]], list[T]],
        reader: str,
        versions: Sequence[PageVersion],
        stage: str,
        note: str = "",
    ) -> Iterator[tuple[tuple[str, str, str], T]]:
        every = {(version.url, version.body_hash, reader): version for version in versions}
        keys = [key for key in every if key not in self._cached]
        batches = batched((self.ref(every[key]) for key in keys), PAGES_PER_BATCH)
        for done, pair in enumerate(
            zip(keys, chain.from_iterable(parallel_map(work, batches)), strict=True), 1
        ):
            if done % PAGES_PER_BATCH == 0 or done == len(keys):
                self._on_progress(Progress(stage, done, len(keys), note))
            yield pair

    def _key(self, version: PageVersion) -> tuple[str, str, str]:
        return version.url, version.body_hash, self.readers.get(version.kind, "")

    def _put(self, key: tuple[str, str, str], content: bytes) -> None:
        self._db.execute("INSERT INTO readings VALUES (?, ?, ?, ?)", (*key, content))
        self._cached.add(key)

    def _content(self, key: tuple[str, str, str]) -> Any:
        """A joined row needs two pages by turns, so the last two stay in memory, however large."""
        if key in self._contents:
            self._contents.move_to_end(key)
        else:
            while self._kept_bytes > _KEPT_IN_MEMORY and len(self._contents) > 1:
                _, (_, size) = self._contents.popitem(last=False)
                self._kept_bytes -= size
            stored = self._stored(key)
            self._contents[key] = orjson.loads(stored), len(stored)
            self._kept_bytes += len(stored)
        return self._contents[key][0]

    def _load(self, key: tuple[str, str, str]) -> Any:
        return orjson.loads(self._stored(key))

    def _stored(self, key: tuple[str, str, str]) -> bytes:
        query = "SELECT content FROM readings WHERE url = ? AND body_hash = ? AND reader = ?"
        content: bytes = self._db.execute(query, key).fetchone()[0]
        return content


def _read_batch(
    template_json: str, layout: Signature, refs: Sequence[PageRef]
) -> list[tuple[bytes, Drift | None] | PageFault]:
    """Hidden columns are read too, so that showing one needs no new reading."""
    template = loaded(template_json)
    specs = [spec for spec in template.tables if not spec.hidden]
    wanted = frozenset(column.id for spec in specs for column in spec.columns)

    def read(ref: PageRef) -> tuple[bytes, Drift | None]:
        page = ref.load()
        reading = template.read(page, wanted)
        rows = {spec.id: found for spec in specs if (found := reading.rows.get(spec.id))}
        drift = reading.drift if rows or _is_like(page, layout) else Drift(fits=False)
        return orjson.dumps({"rows": rows, "language": reading.language}), drift

    return [attempt(read, ref) for ref in refs]


def _is_like(page: Page, layout: Signature) -> bool:
    """Tells a list that has become empty from a page that has become something else."""
    own = layout_of(page)
    return isinstance(own, Signature) and similarity(own, layout) >= SAME_KIND
