"""autoscraper's F1 on the pages that score_tables.py scores. It is given the right values of five pages.

It needs beautifulsoup4 before 4.13: with later ones it learns no rules.
"""

import argparse
import json
import re
import statistics
from pathlib import Path

from autoscraper import AutoScraper
from score_tables import precision_and_f1, read_truth

LABELLED_PAGES = 5


def score_site(site: Path) -> tuple[float, float]:
    truth = read_truth(site)
    seen = dict(list(truth.items())[::2][:30])
    unseen = {page: records for page, records in truth.items() if page not in seen}
    written = {(line := json.loads(text))["page"]: line["records"] for text in (site / "truth.jsonl").open()}
    examples = [record for records in seen.values() for record in records]
    attributes = [a for a in examples[0] if len({frozenset(record[a]) for record in examples}) > 1]
    scraper = AutoScraper()
    for page in list(seen)[:LABELLED_PAGES]:
        wanted = {a: values[:1] for a in attributes if (values := written[page][0][a])}
        if wanted:
            scraper.build(html=read(site, page), wanted_dict=wanted, update=True)
    # One column for each rule that it learned. As with sitesift, the user picks the best on the seen pages.
    table = {page: rows(scraper, read(site, page)) for page in truth}
    rules = {column for found in table.values() for row in found for column in row} | {""}
    picks = {
        a: max(sorted(rules), key=lambda c, a=a: precision_and_f1(table, c, a, seen)[1]) for a in attributes
    }
    scores = [precision_and_f1(table, picks[a], a, unseen) for a in attributes]
    return statistics.fmean(f1 for _, f1 in scores), statistics.fmean(precision for precision, _ in scores)


def read(site: Path, page: str) -> str:
    html = (site / "pages" / page).read_text("utf-8", errors="replace")
    return re.sub(
        r"(?<=[\s\"'])\{", "", html
    )  # its parser fails on an attribute name that starts with a brace


def rows(scraper: AutoScraper, html: str) -> list[dict[str, str]]:
    """A row for each value, from its exact and its similar matches, by rule and by attribute."""
    found = []
    for name, match in (("exact", scraper.get_result_exact), ("similar", scraper.get_result_similar)):
        for grouping in ("grouped", "group_by_alias"):
            columns = match(html=html, **{grouping: True})
            found += ({f"{name} {key}": value} for key, values in columns.items() for value in values)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders that hold pages/ and truth.jsonl")
    f1, precision = zip(*map(score_site, parser.parse_args().sites), strict=True)
    print(
        json.dumps({"f1": round(statistics.fmean(f1), 3), "precision": round(statistics.fmean(precision), 3)})
    )


if __name__ == "__main__":
    main()
