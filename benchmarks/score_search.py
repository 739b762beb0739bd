"""Score sitesift's search on judged collections: nDCG@10 and MAP at depth 100.

Each document becomes a saved page named after its id. The pages are added to a new
collection, and the queries are run as one batch. They are plain sentences, so
their quotation marks and leading hyphens are blanked: those would be operators.
"""

import argparse
import gzip
import html
import json
import math
import re
import shlex
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

PAGE = '<!doctype html><meta charset="utf-8"><title>{title}</title><body><p>{text}</p>'


def write_pages(corpus: Path, folder: Path) -> None:
    folder.mkdir()
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        for doc in map(json.loads, lines):
            page = PAGE.format(title=html.escape(doc["title"]), text=html.escape(doc["text"]))
            (folder / f"{doc['_id']}.html").write_text(page, encoding="utf-8")


def rankings(source: Path, command: list[str], flags: list[str]) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        pages, collection = Path(scratch) / "pages", Path(scratch) / "collection"
        write_pages(source / "corpus.jsonl.gz", pages)
        subprocess.run([*command, "add", pages, "-o", collection], check=True, stdout=subprocess.DEVNULL)
        queries = Path(scratch) / "queries.tsv"
        typed = (source / "queries.tsv").read_text("utf-8")
        queries.write_text(re.sub(r'"|(?<!\w)-+', " ", typed), encoding="utf-8")
        batch = ["--queries", queries, "--format", "trec", "--limit", "100"]
        run = subprocess.check_output([*command, "search", collection, *batch, *flags], encoding="utf-8")
    ranked = defaultdict(list)
    for query, _, url, *_ in map(str.split, run.splitlines()):
        ranked[query].append(Path(url).stem)
    return ranked


def ndcg(ranked: list[str], gains: dict[str, int]) -> float:
    def dcg(values: list[int]) -> float:
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(values[:10]))

    return dcg([gains.get(doc, 0) for doc in ranked]) / dcg(sorted(gains.values(), reverse=True))


def average_precision(ranked: list[str], gains: dict[str, int]) -> float:
    ranks = [rank for rank, doc in enumerate(ranked, 1) if doc in gains]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path, help="folders, each a judged collection")
    parser.add_argument("--command", default="sitesift", type=shlex.split)
    parser.add_argument("--flags", default="", type=shlex.split, help="for search: --flags='--rank semantic'")
    args = parser.parse_args()
    scores = []
    for source in args.collections:
        judged: dict[str, dict[str, int]] = defaultdict(dict)
        for query, _, doc, gain in map(str.split, (source / "qrels.txt").read_text().splitlines()):
            if int(gain) > 0:
                judged[query][doc] = int(gain)
        ranked = rankings(source, args.command, args.flags)
        both = [
            statistics.fmean(measure(list(dict.fromkeys(ranked[q])), judged[q]) for q in judged)
            for measure in (ndcg, average_precision)
        ]
        scores.append(both)
        print(f"{source.name:12} nDCG@10 {both[0]:.3f}  MAP {both[1]:.3f}")
    means = (round(statistics.fmean(column), 3) for column in zip(*scores, strict=True))
    print(json.dumps(dict(zip(("ndcg", "map"), means, strict=True))))


if __name__ == "__main__":
    main()
