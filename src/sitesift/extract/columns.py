"""From the fields of a table's rows to its columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitesift.extract.candidates import Candidate, note_company
from sitesift.extract.discounts import settle_prices
from sitesift.extract.fields import Trail, make_id
from sitesift.extract.furniture import is_aside, is_fact, is_furniture, shared_steps
from sitesift.extract.merging import drop_duplicates, merge_variants
from sitesift.extract.naming import metadata_name, name_columns, own_name
from sitesift.extract.ranking import FIXED_WORDING, arrange, find_title, score_columns
from sitesift.extract.reader import Found
from sitesift.extract.recipes import nested
from sitesift.extract.sections import settle_sections
from sitesift.extract.slots import BREADCRUMB

# Metadata that is about the page or its markup, not about its subject.
_SAYS_LITTLE = {"url", "keywords", "type", "locale", "site_name", "best_rating", "worst_rating", "width", "height", "alt"}


def choose_columns(
    candidates: list[Candidate], rows: Sequence[Found], page_titles: Sequence[str] | None, content: Trail
) -> list[Candidate]:
    """Merged, named and in order. `page_titles` is given where each row is a page."""
    per_page = page_titles is not None
    for candidate in candidates:
        if per_page:
            candidate.aside = is_aside(candidate.field.trail, content) and not _is_crumb(candidate)
            # A box of labelled facts is content, even in a side column.
            candidate.aside &= not is_fact(candidate.field.trail)
        else:
            candidate.aside = any(map(is_furniture, candidate.steps[1:]))
    note_company(candidates)
    candidates = settle_sections(_shape_lists(candidates, rows))
    note_company(candidates)
    candidates = merge_variants(candidates, rows)
    title = find_title(candidates, page_titles)
    if title and not title.label:
        title.role = "name" if own_name(title)[0].endswith("name") else "title"
    if per_page:
        candidates += _categories(candidates, title, rows)
    ranked = settle_prices(score_columns(candidates, title, per_page), rows)
    if not per_page:
        _mark_link(ranked, title)
    _mark_image(ranked, title, per_page)
    ranked = drop_duplicates(sorted((c for c in ranked if c.score > FIXED_WORDING), key=lambda c: (c.hidden, not c.role)))
    columns = arrange(ranked)
    name_columns([column for column in columns if not column.is_metadata])
    shown = {column.name for column in columns if not column.hidden} | _SAYS_LITTLE
    if title:
        shown |= {"title", "name", "headline"}
    if any(column.length > 100 and not column.hidden and column.field.is_text for column in columns):
        shown.add("description")
    for column in columns:
        column.hidden |= column.is_metadata and metadata_name(column.field.id) in shown  # displayed text wins
        if column.is_metadata and not column.hidden:
            shown.add(metadata_name(column.field.id))
    name_columns(columns)
    return sorted(columns, key=lambda column: column.hidden)


def _is_crumb(candidate: Candidate) -> bool:
    return any(BREADCRUMB.search(feature) for step in candidate.steps for feature in step.features)


def _shape_lists(candidates: list[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """Say how each list inside a row becomes cells."""
    by_list: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_list[tuple(candidate.recipe.within)].append(candidate)
    shaped = by_list.pop((), [])
    for path, members in by_list.items():
        records = sum(len(nested(row, list(path))) for row in rows)
        full = [
            c for c in members if c.field.is_text and sum(len(cell or ()) for cell in c.cells) > 0.5 * records
        ]
        crumbs = _is_crumb(members[0])
        if crumbs or len(members) > 1:
            members = merge_variants(members, rows) if not crumbs else _join_crumbs(members, rows)
        for candidate in members:
            single = sum(len(set(cell)) > 1 for cell in candidate.cells if cell) <= 0.1 * len(
                candidate.filled
            )
            constant = len({text for cell in candidate.cells if cell for text in cell}) == 1
            pick = (
                "one"
                if (single and candidate.label) or constant
                else "aligned"
                if len(full) > 1 and not crumbs
                else "all"
            )
            shaped.append(candidate.remade(replace(candidate.recipe, pick=pick), rows))  # type: ignore[arg-type]
            if pick == "all" and not crumbs and _first_stands_apart(candidate):
                shaped.append(candidate.remade(replace(candidate.recipe, pick="first"), rows))
                shaped[-1].id = make_id(candidate.id, "first")
    return sorted(shaped, key=lambda candidate: candidate.field.order)


def _join_crumbs(members: list[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """The last crumb is seldom a link, but it belongs to the same trail."""
    texts = [candidate for candidate in members if candidate.field.is_text]
    if not texts:
        return []
    fields = [name for candidate in texts for name in candidate.recipe.fields]
    return [texts[0].remade(replace(texts[0].recipe, fields=fields), rows)]


def _first_stands_apart(candidate: Candidate) -> bool:
    """A list of facts often opens with the same kind of fact: a few values that never stand further down."""
    cells = [cell for cell in candidate.cells if cell]
    firsts = {cell[0] for cell in cells}
    later = {text for cell in cells for text in cell[1:]}
    return (
        candidate.field.is_text
        and 1 < len(firsts) <= 0.75 * len(cells)
        and firsts.isdisjoint(later)
        and len(later) > 1
    )


def _categories(
    candidates: list[Candidate], title: Candidate | None, rows: Sequence[Found]
) -> list[Candidate]:
    """A breadcrumb trail's last step before the page itself."""
    trail = next(
        (c for c in candidates if c.recipe.within and c.field.is_text and _is_crumb(c) and c.distinct > 1),
        None,
    )
    if trail is None:
        return []
    category = trail.remade(
        replace(trail.recipe, pick="category", unless=title.recipe.fields if title else []), rows
    )
    trail.role = "breadcrumb"
    category.id = make_id(trail.id, "category")
    category.role = "" if any(c.label.lower().startswith("category") for c in candidates) else "category"
    return [category] if category.filled else []


def _mark_link(ranked: Sequence[Candidate], title: Candidate | None) -> None:
    """A record's own link is the one on its title."""
    links = [
        c
        for c in ranked
        if c.field.reads == "@href" and not c.recipe.within and c.fill > 0.7 and c.variety > 0.7
    ]
    if links:
        trail = title.field.trail if title else ()
        max(links, key=lambda c: (shared_steps(c.field.trail, trail), -c.field.order)).role = "url"


def _mark_image(ranked: Sequence[Candidate], title: Candidate | None, per_page: bool) -> None:
    images = [
        c for c in ranked if c.field.reads == "@src" and not c.aside and c.fill > 0.5 and c.variety > 0.5
    ]
    images = [c for c in images if c.recipe.pick != "aligned"]
    if images:
        images[0].role = "image"
