"""From the fields of a table's rows to its columns."""

from collections.abc import Sequence

from sitesift.extraction.choosing.arrays import category_of, is_crumb, shape_arrays
from sitesift.extraction.choosing.candidates import Candidate, note_company
from sitesift.extraction.choosing.discounts import settle_prices
from sitesift.extraction.choosing.merging import drop_duplicates, merge_variants
from sitesift.extraction.choosing.naming import metadata_name, name_columns, own_name
from sitesift.extraction.choosing.ranking import hide_the_least, in_reading_order
from sitesift.extraction.choosing.sections import settle_sections
from sitesift.extraction.choosing.titles import find_title
from sitesift.extraction.choosing.worth import rank
from sitesift.extraction.markup.fields import Trail
from sitesift.extraction.markup.furniture import is_aside, is_beside, is_fact, is_furniture, shared_steps
from sitesift.extraction.matching.reader import Found

# Metadata that is about the page or its markup, not about its subject.
_SAYS_LITTLE = frozenset(
    "url keywords type locale site_name best_rating worst_rating width height alt".split()
)
_DESCRIPTION_LENGTH = 100


def choose_columns(
    candidates: list[Candidate], rows: Sequence[Found], page_titles: Sequence[str] | None, content: Trail
) -> list[Candidate]:
    """Merged, named and in order. `page_titles` is given where each row is a page."""
    per_page = page_titles is not None
    for candidate in candidates:
        candidate.aside = _is_aside(candidate, content, per_page)
    note_company(candidates)
    candidates = settle_sections(shape_arrays(candidates, rows))
    note_company(candidates)
    candidates = merge_variants(candidates, rows)
    title = find_title(candidates, page_titles)
    if title and not title.label:
        title.role = "name" if own_name(title)[0].endswith("name") else "title"
    if per_page:
        candidates += category_of(candidates, title, rows)
    ranked = settle_prices(rank(candidates, title, per_page), rows)
    _mark_image(ranked)
    if not per_page:
        _mark_link(ranked, title)
    ranked = drop_duplicates(sorted(ranked, key=lambda c: (c.hidden, not c.role)))
    hide_the_least(ranked)
    columns = in_reading_order(ranked)
    _prefer_displayed_text(columns, has_title=title is not None)
    name_columns(columns)
    return sorted(columns, key=lambda column: column.hidden)


def _is_aside(candidate: Candidate, content: Trail, per_page: bool) -> bool:
    if not per_page:
        return any(map(is_furniture, candidate.steps[1:]))
    # A box of labelled facts is content, even in a side column.
    trail = candidate.field.trail
    return is_aside(trail, content) and not (
        is_crumb(candidate) or is_fact(trail) or is_beside(trail, content)
    )


def _mark_link(ranked: Sequence[Candidate], title: Candidate | None) -> None:
    """A record's own link is the one on its title."""
    own = (c for c in ranked if c.field.reads == "@href" and not c.recipe.within)
    if links := [c for c in own if c.fill > 0.7 and c.variety > 0.3]:
        trail = title.field.trail if title else ()
        max(
            links, key=lambda c: (c.variety > 0.7, shared_steps(c.field.trail, trail), -c.field.order)
        ).role = "url"


def _mark_image(ranked: Sequence[Candidate]) -> None:
    images = (c for c in ranked if c.field.reads == "@src" and not c.aside and c.recipe.pick != "aligned")
    if image := next((c for c in images if c.fill > 0.5 and c.variety > 0.5), None):
        image.role = "image"


def _prefer_displayed_text(columns: Sequence[Candidate], *, has_title: bool) -> None:
    """Hide metadata whose name a displayed column has, even where the two disagree."""
    displayed = [column for column in columns if not column.is_metadata and not column.hidden]
    name_columns(displayed)
    taken = {column.name for column in displayed} | _SAYS_LITTLE
    if has_title:
        taken |= {"title", "name", "headline"}
    if any(column.field.is_text and column.length > _DESCRIPTION_LENGTH for column in displayed):
        taken.add("description")
    for column in columns:
        if column.is_metadata and not column.hidden:
            name = metadata_name(column.field.id)
            column.hidden = name in taken
            taken.add(name)
