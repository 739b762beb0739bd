"""A collection's site map: its folders and templates, its unlinked pages, its paths and its edges."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from sitesift.errors import InputError
from sitesift.export.csv import write_csv
from sitesift.export.files import output
from sitesift.export.folder_tree import Leaf, tree_lines
from sitesift.export.overwriting import check_output
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, no_progress
from sitesift.page.links import read_head, read_links
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf
from sitesift.parallel import batched
from sitesift.store.rows import StoredLink, StoredPage
from sitesift.store.site_map import Paths, SiteMap, edge_cost, resolved
from sitesift.store.store import Store
from sitesift.tables.table import RawBatch, Table, TableColumn
from sitesift.urls import host_of, resolve, typed_url, url_key

_EDGES_PER_BATCH = 5000


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    anchor: str
    score: float  # from 0 to 1: how promising the link was for the topic
    cost: float


@dataclass(frozen=True, slots=True)
class Step:
    url: str
    via: str  # the anchor that leads here; for a path's first page, how that was found
    cost: float  # of the path so far


class Map:
    """The site map of a collection, as it was when this was made."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        with Store.open(folder) as store:
            self._pages = {page.id: page for page in store.pages()}
            self._urls = dict(store.urls()) | {page.id: page.url for page in self._pages.values()}
            self._imported_links = list(_imported_links(store, self._pages))
            self._graph = SiteMap.of(self._pages, self._links(store))

    def tree(self, on_progress: OnProgress = no_progress) -> Iterator[str]:
        """Lines that show each folder, and how many of its pages each template made."""
        names = _template_names(self.folder, list(self._pages.values()), on_progress)
        authority = self._graph.authority()
        return tree_lines(Leaf(page.url, names[page.id], authority[page.id]) for page in self._pages.values())

    def unlinked(self) -> list[StoredPage]:
        """The pages that no chain of links reaches from a start page."""
        pages = (page for page in self._pages.values() if not self._paths.reaches(page.id))
        return sorted((page for page in pages if not page.url.startswith("file:")), key=lambda page: page.url)

    def path_to(self, url: str) -> list[Step]:
        """The cheapest path from a start page. For an unlinked page, from where the crawl came upon it."""
        with Store.open(self.folder) as store:
            page = store.page_at(self._whole(url))
            if page is None or page.id not in self._pages:
                raise InputError(
                    f"{url} is not stored here. See its pages with: sitesift pages {self.folder}"
                )
            paths = self._paths
            if not paths.reaches(page.id):
                found = [each.id for each in self._pages.values() if each.found_by not in ("link", "import")]
                paths = self._graph.shortest_paths(found)
            vertices = paths.trace(page.id)
            if not vertices:
                return [Step(page.url, page.found_by, 0.0)]
            wanted = set(pairwise(vertices))
            links = resolved(self._links(store))
            vias = {link.target: link.anchor for link in links if (link.source, link.target) in wanted}
        vias[vertices[0]] = self._pages[vertices[0]].found_by
        return [Step(self._urls[each], vias[each], round(float(paths.costs[each]), 4)) for each in vertices]

    def edges(self) -> Iterator[Edge]:
        """One for each pair of URLs that a link joins, whether or not its target was fetched."""
        with Store.open(self.folder) as store:
            for link in resolved(self._links(store)):
                if link.source in self._pages and link.target in self._urls:
                    ends = self._urls[link.source], self._urls[link.target]
                    yield Edge(*ends, link.anchor, link.score, round(edge_cost(link.score), 4))

    def write_edges(self, path: str | Path | None = None, *, force: bool = False) -> None:
        """As CSV, to a file or to standard output."""
        check_output(path, force=force)
        names = [field.name for field in fields(Edge)]

        def batches() -> Iterator[RawBatch]:
            for edges in batched(self.edges(), _EDGES_PER_BATCH):
                yield {name: [str(getattr(edge, name)) for edge in edges] for name in names}

        columns = tuple(TableColumn(name, name) for name in names)
        with output(None if path is None else Path(path)) as stream:
            write_csv(Table("edges", "edges", columns, len(self._graph.costs), batches), stream)

    @cached_property
    def _paths(self) -> Paths:
        """Where no start URL is a page, as with a sitemap or an import, a host starts at its shortest URL."""
        starts = [page for page in self._pages.values() if page.found_by == "start"]
        if not starts:
            longest_first = sorted(self._pages.values(), key=lambda page: (-len(page.url), page.url))
            starts = list({host_of(page.url): page for page in longest_first}.values())
        return self._graph.shortest_paths([page.id for page in starts])

    def _links(self, store: Store) -> Iterator[StoredLink]:
        replaced = {link.source for link in self._imported_links}
        yield from (link for link in store.links() if link.source not in replaced)
        yield from self._imported_links

    def _whole(self, url: str) -> str:
        return whole_url(url, next((page.url for page in self._pages.values()), ""))


def whole_url(text: str, first_url: str) -> str:
    """A path alone, such as `/docs/a.html`, is taken to be on the first page's host."""
    if text.startswith("/") and first_url:
        return resolve(first_url, text) or text
    return text if text.startswith("file:") else typed_url(text)


def _imported_links(store: Store, pages: dict[int, StoredPage]) -> Iterator[StoredLink]:
    """An import keeps only links to URLs that were known then, so a later import's pages would be missed."""
    imported = [page for page in pages.values() if page.found_by == "import" and page.url.startswith("http")]
    ids = {url_key(page.url): page.id for page in pages.values()} if imported else {}
    for page in imported:
        if not is_pdf(loaded := store.load(page)):
            document = parse(loaded)
            for link in read_links(document, read_head(document, page.url)):
                if target := ids.get(url_key(link.url)):
                    yield StoredLink(page.id, target, link.anchor, 0.0)


def _template_names(folder: Path, pages: list[StoredPage], on_progress: OnProgress) -> dict[int, str]:
    """A harvest's templates go by the names of their tables, and any others by number."""
    from sitesift.api.collection import Collection
    from sitesift.extraction.kinds.sorting import sort_pages
    from sitesift.tables.update.catalogue import Catalogue

    with Store.open(folder) as store:
        groups = {kind.empty_group(): kind.name for kind in Catalogue(store).kinds}
        known = Collection(folder).kinds() if groups else {}
        known |= {page.url: "PDF" for page in pages if declared_kind(page.content_type) == "pdf"}
        names = {page.id: known.get(page.url, "other") for page in pages}
        pages = [page for page in pages if page.url not in known]
        sorting = sort_pages([store.ref(page) for page in pages], list(groups), on_progress)
    several = (group for group in sorting.groups if len(group.pages) > 1)
    groups |= {group: f"template {number}" for number, group in enumerate(several, 1)}
    return names | {pages[place].id: name for group, name in groups.items() for place in group.pages}
