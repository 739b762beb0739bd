#!/usr/bin/env python3
"""Fit main content and the judgements that learning a template makes, and write them into `src/sitesift/`.

    python scripts/fit.py FOLDER...

docs/refitting.md gives the layout of a FOLDER of labelled pages, and credits those that the committed numbers
come from. The test cases and made-up pages are always added. Each figure printed is for sites left out.
"""

import argparse
from functools import partial
from itertools import chain
from pathlib import Path

from fitting import columns, content, lists, subject
from fitting.examples import fit_examples
from fitting.labelled import labelled_pages, site_folders
from fitting.meaning import fit_meaning
from fitting.sites import sites_in


def fit_tables(folders: list[Path], left_out: set[str]) -> None:
    """Each judgement is fitted on what the one before it gives."""
    pages = labelled_pages(folders, left_out)
    subject_by_fold = subject.fit_subject(subject.examples_of(pages))
    sites = list(sites_in(site_folders(folders, left_out)))
    first_pages = [site.first_page() for site in sites if len(site.pages) > 1]
    of_sites = list(map(lists.example_of, sites))
    lone = chain(first_pages, lists.lone_sites(page for page in pages if page.is_lone))
    examples = [each for each in chain(of_sites, map(lists.example_of, lone)) if each.lists]
    best = lists.fit_main_list(examples)
    lists.fit_list_page(examples, best, partial(subject.unseen_subject, subject_by_fold))
    tables = [columns.table_of(site, each.finder) for site, each in zip(sites, of_sites, strict=True)]
    tables += [columns.table_of(site, None) for site in first_pages if not site.is_list]
    tables = list(filter(None, tables))
    columns.fit_question("whole", [each for table in tables for each in columns.whole_examples(*table)], 3)
    columns.fit_question("wanted", [each for table in tables for each in columns.wanted_examples(*table)], 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--leave-out", type=Path, metavar="FILE", help="hosts not to fit on, one to a line")
    parser.add_argument(
        "--manual",
        nargs=2,
        action="append",
        default=[],
        metavar=("FOLDER", "SELECTOR"),
        help="pages, and their content",
    )
    args = parser.parse_args()
    for folder in args.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    hosts = args.leave_out.read_text("utf-8-sig").lower().split() if args.leave_out else []
    left_out = {host.removeprefix("www.") for host in hosts}
    content.fit_content(args.folders, left_out, args.manual)  # first, as the tables' features ask it
    fit_tables(args.folders, left_out)
    fit_meaning(args.folders, left_out)
    fit_examples(site_folders(args.folders, left_out))  # last, as it learns templates


if __name__ == "__main__":
    main()
