"""The four strategies on Wikispeedia: what each fetches, and what a Boolean search then finds."""

import argparse
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean
from urllib.parse import quote, unquote

from encyclopedia import Subject, encyclopedia, read_subjects
from request_log import logged, requests_of
from serve import serving
from timing import print_table

from sitesift.api.search import search
from sitesift.crawler.order import STRATEGIES

BUDGET = 200
# The paper counts a query's relevant matches among its first 20.
FIRST_RESULTS = 20
QUERIES = {
    "politics and government": "(election OR parliament) AND government",
    "engineering": "(bridge OR engine OR dam) AND design",
    "television": "television AND (series OR broadcast)",
    "geology": "(rock OR mineral) AND NOT music",
    "british monarchs": "(king OR queen) AND England AND reign",
    "chemical compounds": "(acid OR salt) AND compound",
    "insects reptiles fish": "species AND (insect OR reptile OR fish) AND NOT bird",
    "physics": "(energy OR force) AND particle",
    "ancient history mythology": "ancient AND (myth OR god OR empire)",
    "us presidents": '"United States" AND president AND elected',
}


def fetched(requests: list[str], subject: Subject) -> tuple[float, float, float]:
    """Precision, recall and F. Every request counts, so a probe that finds nothing has a cost."""
    requests = requests[:BUDGET]
    hits = len(subject.wanted.intersection(requests))
    return hits / len(requests), hits / len(subject.wanted), 2 * hits / (len(requests) + len(subject.wanted))


def matched(folder: Path, origin: str, subject: Subject) -> tuple[int, int, int]:
    """All matches, the relevant ones among the first results, and all relevant ones."""
    hits = search(folder, QUERIES[subject.topic], limit=BUDGET).hits
    relevant = [unquote(hit.url.removeprefix(origin)) in subject.wanted for hit in hits]
    return len(relevant), sum(relevant[:FIRST_RESULTS]), sum(relevant)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of pages.jsonl.gz and topics.jsonl")
    parser.add_argument("--listings", action="store_true", help="let the folders answer with an index")
    arguments = parser.parse_args()
    measures, matches = defaultdict(list), defaultdict(list)
    with serving(partial(logged, partial(encyclopedia, arguments.data, arguments.listings))) as (origin,):
        for subject in read_subjects(arguments.data):
            for strategy in STRATEGIES:
                with tempfile.TemporaryDirectory() as scratch:
                    folder = Path(scratch, "out")
                    flags = ("--topic", subject.topic, "--strategy", strategy, "--max-pages", BUDGET)
                    requests = requests_of(origin, folder, origin + quote(subject.starts[0]), *flags)
                    measures[strategy].append(fetched(requests, subject))
                    if subject.topic in QUERIES:
                        matches[f"`{QUERIES[subject.topic]}`"].append(matched(folder, origin, subject))
    print_table(
        ["Strategy", "Precision", "Recall", "F"],
        (
            [name, *(f"{fmean(each):.3f}" for each in zip(*rows, strict=True))]
            for name, rows in measures.items()
        ),
    )
    print()
    by_strategy = zip(*matches.values(), strict=True)
    matches["Total"] = [tuple(map(sum, zip(*counts, strict=True))) for counts in by_strategy]
    print_table(
        ["Query", *STRATEGIES],
        ([query, *(" / ".join(map(str, counts)) for counts in row)] for query, row in matches.items()),
    )


if __name__ == "__main__":
    main()
