#!/usr/bin/env python3
"""Count the corrections that it takes to bring `--fields` to a right table.

A site's first five attributes are asked for. A field is right at an F1 of 0.9, as `score_first_try.py` scores
it. While one is not, the user gives one more `--example` for it, from the first record that is still wrong,
and gives up on that field after two.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from score_first_try import Site, comparable_table, grade, pair, pick_columns

import sitesift

FIELDS, RIGHT, MOST_EXAMPLES = 5, 0.9, 2


def wrong_fields(site: Site, examples: dict[str, list[sitesift.On]]) -> dict[str, list[sitesift.On]]:
    """For each, the true values of the records that it misses."""
    rows = defaultdict(list)
    try:
        result = sitesift.extract(site.folder / "pages", fields=site.attributes, examples=examples, raw=True)
        for row in result.tables["fields"]:
            rows[Path(row["_page"]).name].append(row)
    except sitesift.SitesiftError:
        pass
    table = comparable_table(rows)
    picks = pick_columns(table, site, by_name=True)
    paired = [
        (page, row) for page, own in site.truth.items() for row in pair(own, table.get(page, []), picks)
    ]
    return {
        name: [
            sitesift.On(" ".join(written[name]), page)
            for record, written, (page, row) in zip(site.records, site.written, paired, strict=True)
            if record[name] and row.get(picks[name]) not in record[name]
        ]
        for name, f1 in grade(table, picks, site, [])["each"].items()
        if f1 < RIGHT
    }


def corrected(site: Site) -> tuple[int, list[str]]:
    """The examples given, and the fields that stayed wrong."""
    examples: dict[str, list[sitesift.On]] = {}
    wrong = wrong_fields(site, examples)
    for _ in range(MOST_EXAMPLES):
        unused = {
            name: [v for v in values if v not in examples.get(name, ())] for name, values in wrong.items()
        }
        if not any(unused.values()):
            break
        examples |= {name: [*examples.get(name, ()), values[0]] for name, values in unused.items() if values}
        wrong = wrong_fields(site, examples)
    return sum(map(len, examples.values())), list(wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path, help="folders with pages/ and truth.jsonl")
    results = []
    for site in map(Site.read, parser.parse_args().sites):
        site.attributes = site.attributes[:FIELDS]
        count, wrong = corrected(site)
        results.append((len(site.attributes), count, not wrong))
        print(f"{site.folder.name:36} {len(site.attributes)} fields, {count} examples", *wrong, flush=True)
    names = ("fields", "corrections", "right in the end")
    print(
        json.dumps(
            {
                name: round(fmean(each), 2)
                for name, each in zip(names, zip(*results, strict=True), strict=True)
            }
        )
    )


if __name__ == "__main__":
    main()
