"""A table before it is part of a template: its rows lined up, and its columns chosen."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import islice

from sitesift.extraction.choosing.candidates import Candidate, letters_of
from sitesift.extraction.choosing.columns import choose_columns
from sitesift.extraction.choosing.header_rows import BELOW_HEADER, header_row, name_by_headers
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, elements_of, raw_text
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import TEXT
from sitesift.extraction.matching.labels import LONGEST_LABEL
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.records import HEADING, Records, headings_over
from sitesift.extraction.matching.slots import Slot
from sitesift.extraction.structure.alignment import Node, align
from sitesift.extraction.structure.list_finding import has_text
from sitesift.page.parse import Element

RECORDS_READ = 80  # and half as many again that have unusual markup
_SEARCHED_FOR_UNUSUAL = 30  # times as many
_MOST_CORE, _CORE_FILL = 4, 0.7
_ELEMENTS_READ = 300
_PAGES_WITH_SECTIONS = 8  # that are read for the headings over records


@dataclass(eq=False)
class Draft:
    """A table, before it is part of a template."""

    finder: Records | None  # None where each page is a row
    root: Node
    pages: list[int]  # the page that each row is on
    columns: list[Candidate]
    unshown: float
    hidden: bool = False
    counts: list[int] = field(default_factory=list)  # of each page's records
    name: str = ""  # of a list, should its markup have no word for a record
    is_subject: bool = False  # its pages are surely each about one thing

    @property
    def shown(self) -> list[Candidate]:
        return [column for column in self.columns if not column.hidden]


def page_draft(pages: Sequence[SamplePage], others: Set[Element] = frozenset()) -> Draft:
    """What is in `others` gives no shown column."""
    root = aligned_pages(pages, others)
    return Draft(None, root, list(range(len(pages))), *choose_columns(root, pages))


def aligned_pages(pages: Sequence[SamplePage], others: Set[Element]) -> Node:
    return align([page.body for page in pages], range(len(pages)), closed=others)


def list_draft(
    finder: Records, pages: Sequence[SamplePage], wanted: Sequence[str] = (), most: int = RECORDS_READ
) -> Draft:
    """The sample has the records that show the `wanted` values."""
    root, numbers, counts = aligned_records(finder, pages, wanted, most)
    columns, unshown = choose_columns(root, None)
    if not wanted and (headers := header_row(finder, root, columns)):
        draft = list_draft(replace(finder, selector=finder.selector + BELOW_HEADER), pages, most=most)
        name_by_headers(draft.shown, headers, draft.columns)
        return draft
    core = core_of(columns, len(numbers))
    kept = [row for row in root.items if 2 * sum(row in column.values for column in core) >= len(core)]
    if 1 < len(kept) < len(numbers) and not wanted:  # adverts and headers among the records teach nothing
        numbers, records = [numbers[row] for row in kept], [root.items[row][0] for row in kept]
        root = align(records, numbers, _inside(finder, records))
        columns, unshown = choose_columns(root, None)
    if section := _section(root, [pages[number].body for number in numbers], columns):
        columns.insert(sum(not c.hidden and c.source == "text" for c in columns), section)
    return Draft(finder, root, numbers, columns, unshown, counts=counts)


def core_of(columns: Sequence[Candidate], rows: int) -> list[Candidate]:
    """The few columns that make a row what it is. A record has at least half of them."""
    full = [
        c for c in columns if not c.hidden and c.node and c.node.parent and len(c.values) >= _CORE_FILL * rows
    ]
    by_list: dict[Node | Candidate, Candidate] = {}  # the items of one list come and go together
    for column in sorted(full, key=lambda column: -len(column.values) * (1 + column.score)):
        items = (
            (node for node in column.node.trail() if node.is_list and node.tag == "li") if column.node else ()
        )
        by_list.setdefault(next(iter(items), column), column)
    return list(by_list.values())[:_MOST_CORE]


def _inside(finder: Records, records: Sequence[Item]) -> set[Element]:
    return {record for record in records if finder.extent == "element" and isinstance(record, Element)}


def _section(root: Node, bodies: Sequence[Element], columns: Sequence[Candidate]) -> Candidate | None:
    """The heading over each record, where a page has its records under several."""
    values: dict[int, list[str]] = {}
    several = False
    for body in list(dict.fromkeys(bodies))[:_PAGES_WITH_SECTIONS]:
        rows = [row for row in root.items if bodies[row] is body]
        headings = headings_over([root.items[row][0] for row in rows], body)
        texts = {
            row: [text]
            for row, each in zip(rows, headings, strict=True)
            if each and (text := text_of(each)) and len(text) <= LONGEST_LABEL
        }
        several |= 1 < len(set(headings) - {None}) <= 0.7 * len(rows) and len(texts) > 0.7 * len(rows)
        values |= texts
    name = numbered("section", {column.name for column in columns})
    return (
        Candidate(Node(Slot(), None, root.items), TEXT, values, Recipe([HEADING]), name=name)
        if several
        else None
    )


def aligned_records(
    finder: Records, pages: Sequence[SamplePage], wanted: Sequence[str] = (), most: int = RECORDS_READ
) -> tuple[Node, list[int], list[int]]:
    found = [[record for record in finder.find(page.body) if has_text(record)] for page in pages]
    records = [(number, record) for number, each in enumerate(found) for record in each]
    sample = [records[at] for at in _sampled([record for _, record in records], wanted, most)]
    nested = _inside(finder, [record for _, record in records])
    numbers = [number for number, _ in sample]
    return align([record for _, record in sample], numbers, nested), numbers, list(map(len, found))


def _elements(record: Item) -> Iterator[Element]:
    every = (each for top in elements_of(record) for each in top.iter_elements(include_self=True))
    return islice(every, _ELEMENTS_READ)


def _sampled(records: Sequence[Item], wanted: Sequence[str], most: int) -> list[int]:
    """Records from all over, and those that have markup which none of these has."""
    chosen = set(spread(range(len(records)), most))
    if len(chosen) < len(records):
        for probe in (letters_of(value)[:40] for value in wanted):
            chosen.update(
                islice((at for at, each in enumerate(records) if probe in letters_of(raw_text(each))), 3)
            )
        seen = {form for at in chosen for form in map(form_of, _elements(records[at]))}
        for at in spread(range(len(records)), _SEARCHED_FOR_UNUSUAL * most):
            if len(chosen) >= most + most // 2:
                break
            forms = set(map(form_of, _elements(records[at])))
            if not forms <= seen:
                chosen.add(at)
                seen |= forms
    return sorted(chosen)
