"""autoscraper, given the examples of `score_first_try.py --mode example`, and scored in the same way.

Each rule that it learns is a column, and the scorer picks the best for each attribute. Its lists of
values are lined up as rows by position. It needs beautifulsoup4 before 4.13, or it learns no rules.
"""

import argparse
import json
import statistics
from itertools import zip_longest
from pathlib import Path

import score_first_try
from autoscraper import AutoScraper
from autoscraper_tables import read
from score_first_try import Site, comparable_table, grade, pick_columns

FIGURES = ("f1", "precision", "whole")


def rows(scraper: AutoScraper, html: str) -> list[dict[str, str]]:
    soup = scraper._get_soup(html=html)
    found = {
        "exact": scraper.get_result_exact(soup=soup, grouped=True, keep_blank=True),
        "similar": scraper.get_result_similar(soup=soup, grouped=True, keep_blank=True),
        "by name": scraper.get_result_similar(soup=soup, group_by_alias=True, keep_blank=True),
    }
    columns = {f"{way} {rule}": values for way, rules in found.items() for rule, values in rules.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip_longest(*columns.values())]


def score(site: Site) -> dict[str, float]:
    pages = [page for page, records in site.truth.items() for _ in records]
    scraper, given = AutoScraper(), []
    for attribute in site.attributes:
        number = next(n for n, record in enumerate(site.records) if record[attribute])
        wanted = {attribute: [" ".join(site.written[number][attribute])]}
        scraper.build(html=read(site.folder, pages[number]), wanted_dict=wanted, update=True)
        given.append(site.records[number])
    table = comparable_table({page: rows(scraper, read(site.folder, page)) for page in site.truth})
    return grade(table, pick_columns(table, site, by_name=False), site, given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="site folders, as for score_tables.py")
    score_first_try.COLUMNS_READ = 10_000  # its rules come in no useful order
    results = [score(site) for site in map(Site.read, parser.parse_args().sites) if site.attributes]
    means = {name: round(statistics.fmean(each[name] for each in results), 3) for name in FIGURES}
    print(json.dumps({"sites": len(results)} | means))


if __name__ == "__main__":
    main()
