"""Learn one template from pages that are alike."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from sitesift.api.given import Given, given_pages
from sitesift.cells.types import remember_types
from sitesift.errors import InputError, NoDataError, SitesiftError
from sitesift.extraction import learning
from sitesift.extraction.kinds.sorting import wall_of, why_unlearnable
from sitesift.extraction.kinds.table_names import name_tables
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, Page, Progress, no_progress
from sitesift.page.parse import Document, parse
from sitesift.tables.gate import remember_full
from sitesift.tables.reading import read_tables
from sitesift.wording import listed

if TYPE_CHECKING:  # loading the code that teaches takes a tenth as long as most learning
    from sitesift.extraction.schema import Hint
    from sitesift.tables.hints import Examples


def learn(
    pages: Given,
    *,
    paper: bool = False,
    examples: "Examples | None" = None,
    selectors: "Examples | None" = None,
    edits_from: Template | None = None,
    on_progress: OnProgress = no_progress,
    on_note: Callable[[str], object] = lambda _: None,
) -> Template:
    """Give two or more pages of one kind, or one list page.

    `examples` maps a name to a value on one of the pages: it and its like become a column of that name.
    `edits_from` is an earlier template of these pages, whose names, order, types and taught columns are kept.
    `on_note` is told of each page that is left out, and of each column that is taught.
    """
    hints, taught = _hints(examples, selectors), edits_from.hints if edits_from else []
    problems: list[str] = []
    refs = list(given_pages(pages, problems, on_progress))
    sample = {}
    parsed: dict[Page, Document] = {}
    for ref in spread(sorted(refs, key=lambda ref: ref.url), learning.MOST_PAGES):
        page = ref.load()
        if not paper and (wall := why_unlearnable(parsed.setdefault(page, parse(page)))):
            problems.append(f"{page.name}: {wall}")
        else:
            sample[ref] = page
    if not sample:
        raise NoDataError(f"There is no page to learn from. {problems[-1]}.")
    for problem in problems:
        on_note(f"Left out {problem}")
    on_progress(Progress("Learning", 0, 1))
    try:
        template = learning.learn(
            list(sample.values()), paper=paper, lone=bool(hints or taught), hints=taught, parsed=parsed
        )
    except SitesiftError:
        if reason := wall_of(page):
            raise NoDataError(f"There is nothing to learn from. {page.name}: {reason}.") from None
        raise
    name_tables(template.tables, list(sample.values()))
    if edits_from:
        from sitesift.tables.carry_edits import carry_template_edits

        if gone := carry_template_edits(edits_from, template, list(sample.values())):
            on_note(f"These columns of the earlier template are not on these pages: {listed(gone, 12)}.")
    if hints:
        from sitesift.tables.hints import apply_hints

        teaching = apply_hints(hints, [("", template, refs)])
        if teaching.missing:
            raise InputError(" ".join(teaching.missing))
        for note in teaching.notes:
            on_note(note)
    on_progress(Progress("Learning", 1, 1))
    shown = [replace(spec, columns=spec.shown) for spec in template.tables if not spec.hidden]
    tables = read_tables(template, shown, sample, on_progress=on_progress).tables
    remember_types(template.notes, {column.id: column.type for table in tables for column in table.columns})
    remember_full(template, tables)
    return template


def _hints(examples: "Examples | None", selectors: "Examples | None") -> list["Hint"]:
    if not (examples or selectors):
        return []
    from sitesift.tables.hints import hints_of

    return hints_of(examples, selectors)
