"""Names that only the whole site shows: of the items' table, of their posts, and of their titles."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sitesift.extraction.markup.outline import spread
from sitesift.tables.kinds import Kind
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.history import History
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.joins import LISTED, Join
from sitesift.tables.update.sheets import Sheet

_ROWS_TRIED, _FEWEST, _MOST = 40, 3, 0.8
_LONGEST_STEM = 50
_NAMELESS = ("pages", "records", "objects")
_ITEM_NOUNS = ("products", "posts", "articles", "jobs", "events", "recipes", "issues", "tickets", "topics")
_OF_POSTS = ("posts", "comments", "messages", "replies", "reviews", "answers")


def name_joined(details: TableItems, items: TableItems, catalogue: Catalogue, *, is_of_others: bool) -> None:
    """The one table has the name of the pages, unless another says better what its rows are.

    `is_of_others` where most of those pages are no items of this list.
    """
    own, listed = details.spec.name, re.sub(r"_\d+$", "", items.spec.name)
    stem = own.removesuffix("_pages").removesuffix("_details")
    is_made_up = own != stem or own in _NAMELESS
    if stem in _ITEM_NOUNS and (stem not in _OF_POSTS or details.table.is_main):
        name = stem
    elif listed not in _NAMELESS and (is_made_up or is_of_others or listed in _ITEM_NOUNS):
        name = listed
    else:
        return
    # Who has the name gives it up, if that is the list, a hidden table, or the comments on these pages.
    specs = [(kind, spec) for kind in catalogue.kinds for spec in kind.template.tables]
    holders = [(kind, spec) for kind, spec in specs if spec.name == name != own]
    designs = {*details.table.designs, *items.table.designs}
    if any(not spec.hidden and kind not in designs for kind, spec in holders):
        return
    taken = _taken(catalogue)
    other = unused_name(f"{name}_list" if items.spec.name == name else "comments", taken)
    for _, spec in holders:
        spec.name = unused_name(f"{name}_cards", taken) if spec.hidden else other
    for design in details.table.designs.values():
        design.spec.name = name


def name_thread(topics: Sheet, posts: Sheet, catalogue: Catalogue) -> None:
    """Pages at `/topic/7` gave their posts the name `topic`, which is that of the list that leads to them."""
    name, link = posts.spec.name, topics.link(topics.rows[0]) or ""
    link = topics.source.copies.page_of(link) or link
    nouns = [f"{step}s" for step in link.split("/")[3:-1] if f"{step}s" in _ITEM_NOUNS]
    if nouns and not topics.join and name in _OF_POSTS and topics.spec.name not in _ITEM_NOUNS:
        topics.spec.name = unused_name(nouns[-1], _taken(catalogue))
        topics.source.table.write_back()
    is_folder = not {name, name.removesuffix("s")}.isdisjoint(link.split("/")[3:])
    if topics.join or not posts.source.table.is_main or name in _OF_POSTS or not is_folder or len(name) < 3:
        return
    taken = _taken(catalogue) - {name, topics.spec.name}
    for sheet, wanted in ((topics, name.removesuffix("s") + "s"), (posts, "posts")):
        sheet.spec.name = unused_name(wanted, taken)
        sheet.source.table.write_back()


def take_plain_name(first: Sheet, aside: Sequence[Sheet], catalogue: Catalogue) -> None:
    """`airports_records` or `airports_2` is `airports`, where the table of that name was set aside."""
    stem = re.sub(r"(?:_records|_list|_\d)$", "", first.spec.name)
    other = next((sheet for sheet in aside if sheet.spec.name == stem and not sheet.join), None)
    if other is None or first.join or not (reason := catalogue.why_aside(stem)):
        return
    was = first.spec.name
    catalogue.forget_aside(stem)
    other.spec.name, first.spec.name = unused_name(f"{stem}_pages", _taken(catalogue)), stem
    for sheet in (other, first):
        sheet.source.table.write_back()
    catalogue.set_aside(other.spec.name, reason.replace(was, stem))


def name_files(catalogue: Catalogue, fresh: Collection[Kind]) -> bool:
    """Name each new template's file after its main table, as that is called now. Whether any has changed."""
    own = sorted((kind for kind in catalogue.kinds if kind in fresh), key=lambda kind: kind.id)
    stems = {kind: file_stem(kind) for kind in own}
    if all(re.fullmatch(rf"{re.escape(stem)}(_\d+)?", kind.id) for kind, stem in stems.items()):
        return False
    taken = {kind.id.casefold() for kind in catalogue.kinds if kind not in fresh}
    ids = {kind.id: unused_name(stems[kind], taken) for kind in own}

    def moved(table: str) -> str:
        stem, _, spec = table.partition("/")
        return f"{ids.get(stem, stem)}/{spec}"

    for kind in catalogue.kinds:
        kind.id = ids.get(kind.id, kind.id)
        if join := Join.of(kind):
            replace(join, details=moved(join.details), items=moved(join.items)).note_in(kind)
        if history := History.of(kind):
            replace(history, table=moved(history.table)).note_in(kind)
    return True


def file_stem(kind: Kind) -> str:
    shown = list(kind.specs.values())
    joined = next((spec for spec in shown if spec.per == "page" and "join" in kind.template.notes), None)
    return re.sub(r"\W", "_", joined.name if joined else kind.name)[:_LONGEST_STEM]


def refresh_names(tables: Iterable[TableItems]) -> None:
    """After their templates' tables have been renamed."""
    for table in tables:
        table.spec.name = table.table.designs[table.table.lead].spec.name


def _taken(catalogue: Catalogue) -> set[str]:
    specs = (spec for kind in catalogue.kinds for spec in kind.template.tables)
    return {spec.name.casefold() for spec in (*specs, *catalogue.all_specs.values())}


def prefer_listed_title(sheet: Sheet) -> None:
    """Pages that are headed "Issue 92" have their titles in another column: the one that the list shows."""
    join, details = sheet.join, sheet.details
    if not (join and details and (own := join.repeats.get(sheet.source.spec.title))):
        return
    headings = [sheet.title(sheet.cells(row)) for row in spread(sheet.rows, _ROWS_TRIED) if row.detail]
    is_numbered = len({re.sub(r"\d+", "", each) for each in headings}) == 1 < len(set(headings))
    is_titled = any(c.id == sheet.source.spec.title and c.name == "title" for c in sheet.source.spec.columns)
    is_taught = any(hint.name == "title" for kind in details.table.designs for hint in kind.template.hints)
    if own == details.spec.title or not (is_numbered and is_titled) or is_taught:
        return
    heading = details.spec.title
    for spec in (details.spec, sheet.spec):
        taken = {column.name for column in spec.columns}
        for column in spec.columns:
            if column.id == own:
                column.name, column.role, column.hidden = "title", "title", False
            elif column.id == heading or column.name == "title":
                column.name, column.role = unused_name("heading", taken), ""
        spec.columns.sort(key=lambda column: column.id != own)
    details.table.write_back()
    for spec, _, ids in details.table.designs.values():
        for column in (column for column in spec.columns if ids[column.id] in (own, heading)):
            column.role = "title" if ids[column.id] == own else ""


def name_title(sheet: Sheet) -> None:
    """A list may head its titles "Topic" or "Summary". They are what each row's own page is headed with."""
    source, copies = sheet.source, sheet.source.copies
    if any(column.name in ("title", "name") for column in sheet.spec.shown) or sheet.spec.per != "record":
        return
    pages = ((row, copies.page_of(sheet.link(row) or "")) for row in spread(sheet.rows, _ROWS_TRIED))
    heads = [(sheet.cells(row), copies.heads[page]) for row, page in pages if page and page in copies.heads]
    if len(heads) < _FEWEST:
        return

    def length(id: str) -> int:
        """Of its distinct values, if nearly all stand in their pages' headings or titles."""
        values = [(as_text(cells.get(id)), head) for cells, head in heads]
        found = {text for text, head in values if text in head.heading or text in head.title}
        worded = [text for text in found if any(map(str.isalpha, text))]
        return sum(map(len, worded)) if len(worded) >= _MOST * len(heads) else 0

    texts = [column for column in sheet.spec.shown if column.source == "text"]
    best = max(texts, key=lambda column: length(column.id), default=None)
    if best is None or not length(best.id):
        return
    owner = sheet.details if sheet.details and not best.id.startswith(LISTED) else source
    if best.name in {hint.name for kind in owner.table.designs for hint in kind.template.hints}:
        return
    for spec, id in ((owner.spec, best.id.removeprefix(LISTED)), (sheet.spec, best.id)):
        taken = {column.name for column in spec.columns}
        for column in spec.columns:
            if column.id == id:
                column.name = "title"
            elif column.name == "title":  # a hidden one
                column.name = unused_name("title", taken)
    owner.table.write_back()
