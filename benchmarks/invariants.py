"""Check the extractor's invariants on real sites. They need no truth.

Conservation: the share of the records' varying words that are in a shown cell, for lists found by a selector.
Stability: the share of the main table's usual columns that half of the pages also give, cell for cell.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from timing import print_table

from sitesift.errors import SitesiftError
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.parts import shown_body
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import parse

WORD = re.compile(r"\w+")
USUAL = 0.5  # a word in more of the records is template, and a column in fewer is rare


def conservation(template: Template, pages: list[Page]) -> float | None:
    engine = template.engine
    layout = engine.tables.get(template.tables[0].id) if isinstance(engine, LayoutEngine) else None
    if layout is None or layout.records is None:
        return None
    by_page = [
        [set(WORD.findall(text_of(record))) for record in layout.records.find(shown_body(parse(page)))]
        for page in pages
    ]
    counts = Counter(word for records in by_page for words in records for word in words)
    most = USUAL * sum(map(len, by_page))
    kept = []
    for page, records in zip(pages, by_page, strict=True):
        cells = (cell for row in template.extract(page) for cell in row.values() if cell)
        shown = set(WORD.findall(" ".join(c if isinstance(c, str) else " ".join(c) for c in cells)))
        kept += [word in shown for words in records for word in words if counts[word] <= most]
    return fmean(kept) if kept else None


def usual_columns(template: Template, pages: list[Page]) -> set[str]:
    """Each as its cells, whatever its name."""
    rows = [row.values() for page in pages for row in template.extract(page)]
    return {str(cells) for cells in zip(*rows, strict=True) if fmean(map(bool, cells)) >= USUAL}


def stability(template: Template, pages: list[Page]) -> float | None:
    if len(pages) < 4 or not (columns := usual_columns(template, pages[::2])):
        return None
    return len(columns & usual_columns(learn(pages[::2]), pages[::2])) / len(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders that hold pages/ of one kind")
    scores: dict[str, dict[str, float]] = {"conservation": {}, "stability": {}}
    for folder in parser.parse_args().folders:
        paths = sorted((folder / "pages").iterdir())[:30]
        pages = [Page(path.resolve().as_uri(), path.read_bytes()) for path in paths]
        try:
            template = learn(pages)
            for check in (conservation, stability):
                if (score := check(template, pages)) is not None:
                    scores[check.__name__][folder.name] = score
        except SitesiftError as error:
            print(f"{folder.name}: {error}")
    print_table(
        ["Invariant", "Sites", "Mean", "Median", "Sites under 0.9", "Worst"],
        (
            [
                *(name, len(its), f"{fmean(its.values()):.3f}", f"{median(its.values()):.3f}"),
                sum(score < 0.9 for score in its.values()),
                ", ".join(f"{site} {its[site]:.2f}" for site in sorted(its, key=its.__getitem__)[:8]),
            ]
            for name, its in scores.items()
            if its
        ),
    )


if __name__ == "__main__":
    main()
