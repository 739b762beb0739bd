"""Which tables a collection publishes: each site's items first, then their children, then the rest."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sitesift.extraction.kinds.families import site_and_path
from sitesift.store import StoredPage
from sitesift.tables.kinds import Kind
from sitesift.tables.update.asides import why_aside
from sitesift.tables.update.borrowed_columns import hide_borrowed_columns
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.children import Families, split_history, split_variants
from sitesift.tables.update.clocks import hide_clocks
from sitesift.tables.update.comparison import Snapshots
from sitesift.tables.update.first_table import first_table, holder_of
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.join_finding import find_joins
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.names import name_thread, name_title, prefer_listed_title, take_plain_name
from sitesift.tables.update.sheets import Sheet, joined_sheet, leave_out_forms, plain_sheet
from sitesift.wording import counted, listed

_NOT_INDEXED = 0.1  # the weight of such a page: forms and logins ask not to be indexed, and should not lead


@dataclass(slots=True)
class Outline:
    sheets: list[Sheet] = field(default_factory=list)
    aside: list[tuple[Sheet, str]] = field(default_factory=list)  # each with the reason

    def notes(self) -> list[str]:
        tables = [f"{s.spec.name} ({counted(len(s.rows), 'row')}; {why})" for s, why in self.aside if s.rows]
        return [f"Set aside: {listed(tables, 8)}. To have one, add --table NAME."] if tables else []


def make_outline(
    catalogue: Catalogue,
    tables: Mapping[str, TableItems],
    snapshots: Snapshots,
    pages: Sequence[StoredPage],
    fresh: Collection[Kind],
    *,
    with_variants: bool,
) -> Outline:
    """What it decides of `fresh` kinds is noted in their templates, so that tables do not come and go."""
    crawl, copies = snapshots.crawl, snapshots.copies
    starts, examples = (_versions_at(urls, snapshots) for urls in (crawl.starts, crawl.examples))
    find_joins(catalogue, list(tables.values()), copies, fresh, {start.url for start in starts})
    sheets = _sheets(catalogue, tables)
    not_indexed = {page.url for page in pages if page.noindex}
    for sheet in sheets if starts else ():
        leave_out_forms(sheet, not_indexed)
    for sheet in [sheet for sheet in sheets if with_variants and not examples and sheet.join]:
        sheets += filter(None, [split_variants(sheet, catalogue, copies, crawl.links_to)])
    fetched = {page.url: page.fetched_at for page in pages}
    for sheet in (sheet for sheet in sheets if (sheet.details or sheet.source).table.lead in fresh):
        hide_clocks(sheet, fetched)
    relevance = {page.url: page.relevance for page in pages if page.relevance is not None}
    page_weights = dict.fromkeys(not_indexed, _NOT_INDEXED) | relevance
    if relevance:  # a topic says what is wanted, wherever the crawl began
        starts = []
    by_site = defaultdict(list)
    for sheet in sheets:
        by_site[sheet.site].append(sheet)
    outline, ranked = Outline(), []
    for site, own in by_site.items():
        families = Families([sheet for sheet in own if not sheet.stands_beside], copies)
        weights = _weights(own, families, page_weights)
        liked = [*filter(None, (holder_of(own, page, families) for page in _one_a_kind(examples, site)))]
        own_starts = _one_a_kind(starts, site)
        pointed = (
            first_table(own, page, crawl.links_from(page.url), families, weights) for page in own_starts
        )
        heads = [*dict.fromkeys(liked or pointed)] or [first_table(own, None, [], families, weights)]
        for sheet in liked:  # a row for each page like the example, and for nothing else that its list has
            sheet.rows = [row for row in sheet.rows if row.detail or not sheet.join]
        kept: list[Sheet] = []
        for sheet in _ordered(own, heads, families, weights):
            reason = catalogue.why_aside(sheet.spec.name)
            is_open = reason is None and sheet not in heads and sheet.source.table.lead in fresh
            if is_open and (reason := why_aside(sheet, kept, families, [page.url for page in own_starts])):
                catalogue.set_aside(sheet.spec.name, reason)
            if liked and reason is None and sheet.parent not in heads:
                reason = "it is not of the pages given to --like"
            if reason and sheet not in heads:
                outline.aside.append((sheet, reason))
            else:
                kept.append(sheet)
        if heads[0].source.table.lead in fresh:
            take_plain_name(heads[0], [sheet for sheet in own if sheet not in kept], catalogue)
        ranked.append((weights[heads[0]], _finished(kept, catalogue, fresh)))
    outline.sheets = [sheet for _, kept in sorted(ranked, key=lambda pair: -pair[0]) for sheet in kept]
    return outline


def _one_a_kind(pages: Sequence[PageVersion], site: str) -> list[PageVersion]:
    """The first of the site's pages of each kind. One that gave no table may still link to the items."""
    own = (page for page in pages if (page.kind.site if page.kind else site_and_path(page.url)[0]) == site)
    firsts: dict[Kind | None, PageVersion] = {}
    for page in own:
        firsts.setdefault(page.kind, page)
    return list(firsts.values())


def _finished(kept: Sequence[Sheet], catalogue: Catalogue, fresh: Collection[Kind]) -> list[Sheet]:
    sheets = []
    for sheet in kept:
        is_new = (sheet.details or sheet.source).table.lead in fresh
        if sheet.parent and sheet.parent not in kept:
            sheet.parent, sheet.parent_keys = None, {}
        if is_new and not sheet.parent:
            hide_borrowed_columns(sheet, [child for child in kept if child.parent is sheet])
        if is_new and sheet is kept[0]:
            prefer_listed_title(sheet)
            name_title(sheet)
        if is_new and sheet.parent is kept[0] and kept[0].source.table.lead in fresh:
            name_thread(kept[0], sheet, catalogue)
        sheets.append(sheet)
        if sheet.parent and not sheet.has_own_pages:
            sheets += filter(
                None, [split_history(sheet, catalogue, is_new=is_new and sheet.parent is kept[0])]
            )
    return sheets


def _versions_at(urls: Sequence[str], snapshots: Snapshots) -> list[PageVersion]:
    pages = (snapshots.copies.page_of(url) or snapshots.copies.moved_to(url) for url in urls)
    return [snapshots.current[page] for page in pages if page in snapshots.current]


def _sheets(catalogue: Catalogue, tables: Mapping[str, TableItems]) -> list[Sheet]:
    specs, joins = catalogue.specs, catalogue.joins
    replaced = {table for join in joins if join.replaces for table in (join.details, join.items)}
    replaced -= {
        id for id, spec in specs.items() if spec.per == "record" and catalogue.why_aside(spec.name) == ""
    }
    plain = [plain_sheet(table) for id, table in tables.items() if id not in replaced]
    return [joined_sheet(join, tables, specs) for join in joins] + plain


def _weights(
    sheets: Sequence[Sheet], families: Families, page_weights: Mapping[str, float]
) -> dict[Sheet, float]:
    """The pages about each sheet's items. A thread's pages count for the list of topics, too."""
    pages = {sheet: {row.item.version.url for row in sheet.rows} for sheet in sheets}
    weights = {sheet: sum(page_weights.get(page, 1) for page in pages[sheet]) for sheet in sheets}
    for sheet in (sheet for sheet in sheets if not sheet.has_own_pages and not sheet.join):
        if parent := families.parent_of(sheet):
            weights[parent] = max(weights[parent], weights[sheet] + 1)
    for sheet in (sheet for sheet in sheets if sheet.parent):
        weights[sheet] = 0
    return weights


def _ordered(
    sheets: Sequence[Sheet], heads: Sequence[Sheet], families: Families, weights: Mapping[Sheet, float]
) -> list[Sheet]:
    """Each parent with its children. A list whose rows have pages of their own is nobody's child."""
    for sheet in sheets:
        is_child = sheet not in heads and not sheet.has_own_pages and not sheet.join
        if is_child and (parent := families.parent_of(sheet)) and parent.parent is not sheet:
            families.adopt(sheet, parent)
    ordered: list[Sheet] = []

    def add(sheet: Sheet) -> None:
        if sheet not in ordered:
            ordered.append(sheet)
            children = [child for child in sheets if child.parent is sheet]
            for child in sorted(children, key=lambda child: child.has_own_pages):
                add(child)

    for sheet in [*heads, *sorted(sheets, key=lambda sheet: (sheet.parent is not None, -weights[sheet]))]:
        add(sheet)
    return ordered
