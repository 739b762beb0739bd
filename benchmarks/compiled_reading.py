"""Check that the compiled reader gives the tolerant reader's cells and drift, on real pages and mutated ones.

Also count the columns whose selector, used alone, gives their cells. Templates learn from half the pages.
"""

import argparse
import random
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from mutations import mutated
from timing import print_table

from sitesift.errors import SitesiftError
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.learning import learn
from sitesift.extraction.template import Template
from sitesift.models import Page

WARM_UP = 70  # pages, after which all is compiled


def compare(template: Template, pages: list[Page], mutations: int) -> Counter[str]:
    engine, counts, chance = template.engine, Counter[str](), random.Random(0)
    assert isinstance(engine, LayoutEngine)
    shown = [column.id for table in template.tables if not table.hidden for column in table.shown]
    changed = [replace(page, body=mutated(page.body, chance)) for page in islice(cycle(pages), mutations)]
    for columns in {frozenset(shown), frozenset(shown[:4])}:
        for page in islice(cycle(pages), WARM_UP if len(pages) > 2 else 2):
            engine.read(page, columns)
        for kind, its in (("real", pages), ("mutated", changed)):
            for page in its:
                counts[f"Readings of {kind} pages"] += 1
                is_same = engine.read(page, columns) == engine.read(page, columns, compiled=False)
                counts[f"Different, on {kind} pages"] += not is_same
    return counts


def try_selectors(template: Template, pages: list[Page]) -> Counter[str]:
    retyped = deepcopy(template)
    table = retyped.tables[0]
    columns = [column for column in table.shown if column.selector]
    for column in columns:
        retyped.add_column(table, column, column.selector)
    before, after = ([row for page in pages for row in each.extract(page)] for each in (template, retyped))
    same = sum([row[c.name] for row in before] == [row[c.name] for row in after] for c in columns)
    return Counter(
        {"Columns": len(table.shown), "With a selector": len(columns), "That gives every cell": same}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+", help="folders that each hold pages/")
    parser.add_argument("--mutations", type=int, default=20, help="mutated pages for each site")
    args = parser.parse_args()
    total = Counter[str]()
    for site in (site for site in args.sites if (site / "pages").is_dir()):
        pages = [
            Page(path.resolve().as_uri(), path.read_bytes()) for path in sorted((site / "pages").iterdir())
        ]
        try:
            template = learn(pages[: max(2, min(10, len(pages) // 2))], lone=True)
        except SitesiftError:
            continue
        counts = compare(template, pages, args.mutations)
        if any(count for name, count in counts.items() if name.startswith("Different")):
            print(site.name, dict(counts))
        total.update(counts)
        total.update(try_selectors(template, pages[:10]) + Counter(Sites=1))
    print_table(["", "Count"], total.items())


if __name__ == "__main__":
    main()
