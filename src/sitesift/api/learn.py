"""Learn one template from pages that are alike."""

from collections.abc import Callable, Mapping

from sitesift.api.given import Given, given_pages
from sitesift.cells.types import remember_types
from sitesift.errors import SitesiftError
from sitesift.extraction import learning
from sitesift.extraction.kinds.sorting import layout_of, wall_of
from sitesift.extraction.kinds.table_names import name_tables
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, Progress, no_progress
from sitesift.tables.examples import name_by_examples
from sitesift.tables.reading import read_tables


def learn(
    pages: Given,
    *,
    paper: bool = False,
    examples: Mapping[str, str] | None = None,
    on_progress: OnProgress = no_progress,
    on_note: Callable[[str], object] = lambda _: None,
) -> Template:
    """Give two or more pages of one kind, or one list page.

    `examples` maps a name to a value on one of the pages: the column that holds it takes that name.
    `on_note` is told of each page that is left out.
    """
    problems: list[str] = []
    refs = list(given_pages(pages, problems, on_progress))
    sample = {}
    for ref in spread(sorted(refs, key=lambda ref: ref.url), learning.MOST_PAGES):
        page = ref.load()
        if not paper and isinstance(wall := layout_of(page), str):
            problems.append(f"{page.name}: {wall}")
        else:
            sample[ref] = page
    if not sample:
        raise SitesiftError(f"There is no page to learn from. {problems[-1]}.")
    for problem in problems:
        on_note(f"Left out {problem}")
    on_progress(Progress("Learning", 0, 1))
    try:
        template = learning.learn(list(sample.values()), paper=paper)
    except SitesiftError:
        if reason := wall_of(page):
            raise SitesiftError(f"There is nothing to learn from. {page.name}: {reason}.") from None
        raise
    name_tables(template.tables, list(sample.values()))
    tables = read_tables(template, template.tables, refs if examples else sample).tables
    _, missing = name_by_examples(examples or {}, list(zip(template.tables, tables, strict=True)))
    if missing:
        raise SitesiftError(" ".join(missing.values()))
    remember_types(template.notes, {column.id: column.type for table in tables for column in table.columns})
    return template
