"""Learning a template from pages that are alike, or from one page's list."""

from collections.abc import Sequence
from itertools import combinations

from sitesift.errors import SitesiftError
from sitesift.extraction.assembly import assemble
from sitesift.extraction.choosing.drafts import Draft
from sitesift.extraction.choosing.tables import choose_tables
from sitesift.extraction.drift import Expectation, text_length, witnesses_for
from sitesift.extraction.engines import PaperEngine
from sitesift.extraction.markup.embedded import find_record_sets
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.fields import Field
from sitesift.extraction.markup.metadata import read_metadata
from sitesift.extraction.markup.outline import overlap, spread
from sitesift.extraction.markup.parts import shown_body
from sitesift.extraction.matching.reader import Found, Reader, Visit
from sitesift.extraction.matching.recipes import table_rows
from sitesift.extraction.paper import learn_parts
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.structure.induction import Induction
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import Element, base_url, parse, source_text
from sitesift.page.text import title

MOST_PAGES = 60  # more teach little that is new
_RECORDS_READ, _RECORDS_A_PAGE = 300, 15  # of each list, in all and at least
_LEAST_OVERLAP = 0.2  # of two pages' kinds of element
_MANY_RECORDS, _LEAST_SHARE = 10, 0.1  # a list page has that many, or that share of its text in them
_NOTICE_LENGTH = 100  # room for "Nothing was found"


def learn(pages: Sequence[Page], *, paper: bool = False) -> Template:
    """The result does not depend on the order of the pages."""
    distinct = {page.body: page for page in sorted(pages, key=lambda page: page.url, reverse=True)}
    sample = spread(sorted(distinct.values(), key=lambda page: (page.url, page.body)), MOST_PAGES)
    if not sample:
        raise SitesiftError("There are no pages to learn from. Give two or more alike, or one list page.")
    template = _learn_as_published(sample) if paper else _learn_layout(sample)
    if any(not table.hidden for table in template.tables):
        return template
    if len(sample) == 1:
        which = "These pages are all the same, and hold" if len(pages) > 1 else "This page holds"
        raise SitesiftError(f"{which} no list to learn from. Give two or more different pages of one kind.")
    raise SitesiftError(
        "These pages have nothing in common to learn from. Give pages of one kind, from one site."
    )


def _learn_as_published(pages: Sequence[Page]) -> Template:
    if len(pages) < 2:
        raise SitesiftError(
            "Paper mode compares pages. Give two or more different pages, or leave out --paper."
        )
    engine = PaperEngine(learn_parts([source_text(page) for page in pages]))
    rows = [row for page in pages for row in engine.read(page, None).rows.get(PaperEngine.TABLE, ())]
    groups = [part.group for part in engine.parts if part.group]
    columns = [Column(group, group, hidden=not any(group in row for row in rows)) for group in groups]
    shared = bool(engine.parts[0].pattern and columns)
    return Template([TableSpec(PaperEngine.TABLE, "pages", "page", columns)] if shared else [], engine)


def _learn_layout(pages: Sequence[Page]) -> Template:
    documents = [parse(page) for page in pages]
    # Scripts hold embedded records and metadata, so those are read before the body is emptied of scripts.
    record_sets = find_record_sets(spread(documents, 8))
    bases = list(map(base_url, documents, pages))
    found: list[Found] = list(map(read_metadata, documents, bases))
    metadata = dict.fromkeys(key for page in found for key in page)
    bodies = [shown_body(document) for document in documents]

    induction = Induction(bodies)
    reader = Reader(induction.root)
    for page, body, base in zip(found, bodies, bases, strict=True):
        page |= reader.read(body, Visit(base, most_records=max(_RECORDS_A_PAGE, _RECORDS_READ // len(pages))))
    fields = induction.fields
    fields += [Field(key, (), "metadata", order) for order, key in enumerate(metadata, len(fields))]
    drafts = choose_tables(fields, found, [title(document) for document in documents])
    if drafts and not (_share_a_template(drafts, bodies) if len(pages) > 1 else _fills(drafts[0], bodies[0])):
        drafts = []
    return assemble(induction.root, drafts, record_sets, _expectation(drafts, found, bodies))


def _fills(records: Draft, body: Element) -> bool:
    """Whether a lone page is a list page, and not one that merely has a list."""
    shown = sum(c.length * c.fill for c in records.candidates if c.field.is_text and not c.hidden)
    return records.count >= _MANY_RECORDS or shown * records.count >= _LEAST_SHARE * text_length(body)


def _share_a_template(drafts: Sequence[Draft], bodies: Sequence[Element]) -> bool:
    """Any two pages may both have a heading. Pages of one kind have their markup in common too."""
    marks = [frozenset(map(form_of, body.select("*")[:2000])) for body in spread(bodies, 12)]
    if all(overlap(first, second) < _LEAST_OVERLAP for first, second in combinations(marks, 2)):
        return False
    return any(not draft.per_page or any(len(c.filled) > 1 for c in draft.candidates) for draft in drafts)


def _expectation(drafts: Sequence[Draft], found: Sequence[Found], bodies: Sequence[Element]) -> Expectation:
    shown = [[c for c in draft.candidates if c.field.is_text and not c.hidden] for draft in drafts]
    witnesses = witnesses_for([c.field.trail for columns in shown for c in columns if c.fill == 1])
    if not drafts or drafts[0].per_page:
        return Expectation(witnesses)
    record = int(sum(c.length * c.fill for c in shown[0]))
    counts = (len(table_rows(page, drafts[0].paths)) for page in found)
    frame = max(
        0, min(text_length(body) - record * count for body, count in zip(bodies, counts, strict=True))
    )
    return Expectation(witnesses, [frame // 4, frame + max(2 * record, _NOTICE_LENGTH)])
