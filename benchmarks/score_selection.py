#!/usr/bin/env python3
"""Score a column that is made by selecting one value in a page, as the web page makes it.

For each attribute of each site, one true value from the middle of the records is selected at its place. Where
several elements show it, that is one of the kind in which other records show theirs. Where the value is a
number with words, as "576 pages" is, the number alone is selected as well.
The other records are then scored.

"right" is the share of their cells that have the true value, or are blank where there is none. "invented" is
the share that are filled where there is none, and "wrong" those that hold something else. A record that the
table has no row for counts as blank. "parts" are the selections of less than an element's whole text.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from score_first_try import Site, comparable_table, pair, pick_columns
from score_tables import comparable

from sitesift.api.given import given_pages
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import above, shown_body
from sitesift.models import no_progress
from sitesift.page.parse import Element, parse
from sitesift.tables.hints import Learned, apply_hints, hints_of
from sitesift.tables.kinds import learn_kinds

NAME = "selected"
WORDED_NUMBER = re.compile(r"(\D*?)(\d+(?:[.,]\d+)*)(\D*)")
LONGEST_WORDING = 25
OTHER_RECORDS = 8
FATES = ("right", "invented", "wrong", "blank")


class Selection(NamedTuple):
    attribute: str
    text: str
    page: str
    at: str
    is_part: bool
    truth: list[set[str] | None]  # for each record, the right cells. None where it is not scored


def learned_of(site: Site) -> list[Learned]:
    refs = list(given_pages([site.folder / "pages"], [], no_progress))
    return [Learned(kind.site, kind.template, its) for kind, its in learn_kinds(refs, no_progress, True)[0]]


def squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


def showing(element: Element, value: str) -> list[Element]:
    """The smallest elements with this text."""
    if value not in squeezed(element.text):
        return []
    return [each for child in element if isinstance(child, Element) for each in showing(child, value)] or [
        element
    ]


def markup_of(element: Element) -> tuple[object, ...]:
    return tuple((each.tag, each.attr("class")) for each in islice((element, *above(element)), 2))


def place_of(body: Element, values: dict[str, str], attribute: str, usual: Counter[object]) -> Element | None:
    """`usual` counts the other records that show their value in each kind of element."""
    others = [
        {box for element in showing(body, squeezed(value))[:30] for box in (element, *above(element))}
        for name, value in values.items()
        if name != attribute and value
    ]
    value = squeezed(values[attribute])

    def likeliness(element: Element) -> tuple[object, ...]:
        steps = (next((n for n, box in enumerate(above(element)) if box in each), 0) for each in others)
        return usual[markup_of(element)], squeezed(element.text) == value, -sum(steps)

    return max(showing(body, value), key=likeliness, default=None)


def selections(site: Site, learned: list[Learned]) -> Iterator[Selection]:
    refs = {Path(ref.url).name: ref for each in learned for ref in each.pages}
    pages = [page for page, records in site.truth.items() for _ in records]
    body_of = cache(lambda page: shown_body(parse(refs[page].load())))
    for attribute in site.attributes:
        having = [n for n, record in enumerate(site.records) if record[attribute] and pages[n] in refs]
        if not having:
            continue
        number = having[len(having) // 2]
        values = {name: " ".join(site.written[number][name]) for name in site.attributes}
        ref, value = refs[pages[number]], values[attribute]
        usual = Counter[object]()
        for other in spread([n for n in having if n != number], OTHER_RECORDS):
            shown = squeezed(" ".join(site.written[other][attribute]))
            elements = showing(body_of(pages[other]), shown)
            usual.update(
                {markup_of(each) for each in elements if len(squeezed(each.text)) < 5 * len(shown) + 20}
            )
        element = place_of(body_of(pages[number]), values, attribute, usual)
        if element is None:  # it is only in an attribute or a script, or has other text in its midst
            continue
        truth = [None if n == number else record[attribute] for n, record in enumerate(site.records)]
        is_part = comparable(element.text) != comparable(value)
        yield Selection(attribute, value, ref.url, element.css_path(), is_part, truth)
        found = WORDED_NUMBER.fullmatch(value)
        if found and len(value) < LONGEST_WORDING and re.search(r"[^\W\d]{3}", value):
            numbers = [_number_in(" ".join(each[attribute]), found) for each in site.written]
            numbers[number] = None
            yield Selection(attribute, found[2], ref.url, element.css_path(), True, numbers)


def _number_in(value: str, example: re.Match[str]) -> set[str] | None:
    """A value in other words is not scored, since its number may or may not mean the same."""
    if not re.search(r"\d", value):
        return set()
    found = WORDED_NUMBER.fullmatch(value)
    is_alike = found and all(found[n].rstrip("s") == example[n].rstrip("s") for n in (1, 3))
    return {comparable(found[2])} if found and is_alike else None


def fates_of(selection: Selection, site: Site, learned: list[Learned]) -> tuple[Counter[str], list[str]]:
    """How many cells met each fate, and the first cells that are not right."""
    home = next(each for each in learned if any(ref.url == selection.page for ref in each.pages))
    refs, template = sorted(home.pages, key=lambda ref: ref.url != selection.page), deepcopy(home.template)
    teaching = apply_hints(hints_of({NAME: selection.text}), [(home.site, template, refs)], selection.at)
    spec, rows = template.tables[0], defaultdict(list)
    for ref in refs if teaching.taught else ():
        for row in template.read(ref.load(), frozenset(c.id for c in spec.shown)).rows.get(spec.id, ()):
            rows[Path(ref.url).name].append({column.name: row.get(column.id) for column in spec.shown})
    table = comparable_table(rows)
    picks = pick_columns(table, site, by_name=False)
    paired = [
        row for page, records in site.truth.items() for row in pair(records, table.get(page, []), picks)
    ]
    fates, faults = Counter[str](), []
    for forms, row in zip(selection.truth, paired, strict=True):
        if forms is not None:
            # A word such as "by" may stand at one end of every cell.
            cells = {cell for name, cell in row.items() if name.partition("~")[0] == NAME and cell}
            fate = "right" if cells & forms or not (cells or forms) else "wrong" if cells else "blank"
            fates["invented" if fate == "wrong" and not forms else fate] += 1
            faults += [f"{row.get(NAME)!r:.40} for {min(forms, default='')!r:.40}"] * (fate != "right")
    return fates, faults[:2]


def summary(results: list[Counter[str]]) -> dict[str, float]:
    shares = {fate: round(fmean(each[fate] / each.total() for each in results), 3) for fate in FATES}
    return {"selections": len(results), **shares}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path, help="folders with pages/ and truth.jsonl")
    parser.add_argument("--quiet", action="store_true", help="only the means")
    args = parser.parse_args()
    results = defaultdict(list)
    for site in map(Site.read, args.sites):
        learned = learned_of(site)
        for selection in selections(site, learned):
            fates, faults = fates_of(selection, site, learned)
            if not fates:
                continue
            groups = [
                "all",
                *["parts"] * selection.is_part,
                *["with rows that lack it"] * (set() in selection.truth),
            ]
            for group in groups:
                results[group].append(fates)
            if fates["right"] < 0.9 * fates.total() and not args.quiet:
                print(site.folder.name, selection.attribute, repr(selection.text[:40]), dict(fates), *faults)
    for group, its in results.items():
        print(f"{group:24}", json.dumps(summary(its)))


if __name__ == "__main__":
    main()
