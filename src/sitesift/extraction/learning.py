"""Learning a template from pages that are alike, or from one page's list."""

from collections.abc import Mapping, Sequence
from itertools import combinations, islice

from sitesift.errors import InputError, NoDataError
from sitesift.extraction.assembly import assemble
from sitesift.extraction.choosing.drafts import Draft
from sitesift.extraction.choosing.list_page import subject_of_pages
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.choosing.tables import Wanted, choose_tables, searched
from sitesift.extraction.drift import Expectation, text_length
from sitesift.extraction.engines import PaperEngine
from sitesift.extraction.markup.embedded import find_record_sets
from sitesift.extraction.markup.features import as_css, class_features, form_of, is_wordy
from sitesift.extraction.markup.outline import overlap, spread
from sitesift.extraction.markup.parts import above, elements_of
from sitesift.extraction.paper import learn_parts
from sitesift.extraction.repairs.finding import find_repairs
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import Document, parse, source_text

MOST_PAGES = 60  # more teach little that is new
_LEAST_OVERLAP = 0.2  # of two pages' kinds of element
_MOST_WITNESSES = 8
_HOLDERS, _A_LIST = 2, 0.7
_NOTICE_LENGTH = 100  # room for "Nothing was found"


def learn(
    pages: Sequence[Page],
    *,
    paper: bool = False,
    lone: bool = False,
    wanted: Wanted = "all",
    hints: Sequence[Hint] = (),
    parsed: Mapping[Page, Document] | None = None,
) -> Template:
    """The result does not depend on the order of the pages.

    With `lone`, a page is a row whatever it is about. Documents that are `parsed` already are used up.
    """
    distinct = {page.body: page for page in sorted(pages, key=lambda page: page.url, reverse=True)}
    sample = spread(sorted(distinct.values(), key=lambda page: (page.url, page.body)), MOST_PAGES)
    if not sample:
        raise NoDataError("There are no pages to learn from. Give two or more alike, or one list page.")
    template = _learn_as_published(sample) if paper else _learn_layout(sample, parsed or {}, lone, wanted)
    if hints and template.tables:
        from sitesift.extraction.teaching import teach

        teach(template, showing_first(pages, hints), hints)
        template.hints = list(hints)  # one that no page bears out today may hold again
    if any(not table.hidden for table in template.tables):
        return template
    if len(sample) == 1:
        which = "These pages are all the same, and hold" if len(pages) > 1 else "This page holds"
        raise NoDataError(f"{which} no list to learn from. Give two or more different pages of one kind.")
    raise NoDataError(
        "These pages have nothing in common to learn from. Give pages of one kind, from one site."
    )


def showing_first(pages: Sequence[Page], hints: Sequence[Hint]) -> list[Page]:
    """The pages, from those that have most of the examples' longest words."""
    words = [max(hint.example.split(), key=len).encode() for hint in hints if hint.example]
    return sorted(pages, key=lambda page: (-sum(word in page.body for word in words), page.url))


def _learn_as_published(pages: Sequence[Page]) -> Template:
    if len(pages) < 2:
        raise InputError("Paper mode compares pages. Give two or more different pages, or leave out --paper.")
    engine = PaperEngine(learn_parts([source_text(page) for page in pages]))
    rows = [row for page in pages for row in engine.read(page, None).rows.get(PaperEngine.TABLE, ())]
    groups = [part.group for part in engine.parts if part.group]
    columns = [Column(group, group, hidden=not any(group in row for row in rows)) for group in groups]
    shared = bool(engine.parts[0].pattern and columns)
    return Template([TableSpec(PaperEngine.TABLE, "pages", "page", columns)] if shared else [], engine)


def _learn_layout(
    pages: Sequence[Page], parsed: Mapping[Page, Document], lone: bool, wanted: Wanted
) -> Template:
    documents = [parsed[page] if page in parsed else parse(page) for page in pages]
    record_sets = find_record_sets(documents)  # first, as a sample page loses its scripts
    repairs = find_repairs(documents)  # and its style sheets
    sample = list(map(SamplePage.of, pages, documents))
    for page in sample:
        repairs.apply(page.body)
    drafts = choose_tables(sample, lone=lone, wanted=wanted) if _share_a_template(sample) else []
    template = assemble(drafts, record_sets, _expectation(drafts, sample), repairs)
    template.write_selectors([page.body for page in spread(sample, 3)])
    return template


def _share_a_template(pages: Sequence[SamplePage]) -> bool:
    """Any two pages may both have a heading. Pages of one kind have their markup in common too."""
    marks = [frozenset(map(form_of, page.body.select("*")[:1000])) for page in spread(pages, 6)]
    return len(marks) == 1 or any(overlap(*pair) >= _LEAST_OVERLAP for pair in combinations(marks, 2))


def _expectation(drafts: Sequence[Draft], pages: Sequence[SamplePage]) -> Expectation:
    if not drafts:
        return Expectation()
    main = drafts[0]
    full = [c for c in main.shown if c.source == "text" and len(c.values) == len(main.pages)]
    marks = (
        feature for column in full for node in column.wrappers[:2] for feature in sorted(node.features)[:1]
    )
    witnesses = list(dict.fromkeys(map(as_css, filter(is_wordy, marks))))[:_MOST_WITNESSES]
    if main.finder is None:
        return Expectation(witnesses)
    record = sum(len(text.replace(" ", "")) for text in main.root.texts.values()) // len(main.pages)
    frames = (text_length(page.body) - record * count for page, count in zip(pages, main.counts, strict=True))
    frame = max(0, min(frames))
    return Expectation(witnesses, [frame // 4, frame + max(2 * record, _NOTICE_LENGTH)], _holder(main, pages))


def _holder(main: Draft, pages: Sequence[SamplePage]) -> str:
    """As `div.results > ul.grid`. Empty where the pages are not surely lists, or differ in it."""
    start = next(iter(elements_of(main.root.sample)), None)
    around = [each for each in islice(above(start), _HOLDERS) if each.tag.isalnum()] if start else []
    if (
        len(around) < _HOLDERS
        or around[-1].tag == "html"
        or subject_of_pages(searched(pages)).lists < _A_LIST
    ):
        return ""
    marks = ([*filter(is_wordy, sorted(class_features(each.attr("class") or "")))][:1] for each in around)
    steps = [each.tag + "".join(map(as_css, its)) for each, its in zip(around, marks, strict=True)]
    selector = " > ".join(reversed(steps))
    listed = (page for page, count in zip(pages, main.counts, strict=True) if count)
    return selector if all(page.body.select_one(selector) for page in listed) else ""
