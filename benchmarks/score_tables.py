"""Score sitesift's tables on pages that it did not learn from.

For each site the product learns from every second page (30 at most) and extracts
from all of them. The scorer then does what a user does: on the learning pages it
picks one table and, among that table's first 40 columns, one column per attribute.
Only the other pages are scored. An attribute that never varies on the learning
pages cannot be told from the template, and is left out.

f1 and precision are means over attributes, then over sites. "whole" is the share of
records with every attribute right in one row, absent ones blank. "first" says that
the picked table came first. Cells are compared on their letters and digits, with
the signs and separators of numbers. A record's "_also" lists other right answers.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COLUMNS_READ = 40
NO_COLUMN = ""
WORD = re.compile(r"(?:^-(?=\d))?(?:[^\W_]|(?<=\d)[.,](?=\d))+")

Row = dict[str, Any]
Record = dict[str, set[str]]  # attribute -> accepted forms; none where it is absent
Table = dict[str, list[Row]]  # page -> rows


def words(text: str) -> list[str]:
    return WORD.findall(text.strip().casefold())


def comparable(cell: Any) -> str:
    parts = cell if isinstance(cell, list) else [cell]
    return "".join(word for part in parts if part is not None for word in words(str(part)))


def accepted_forms(values: list[list[str]], any_part: bool) -> list[set[str]]:
    """Accept each value with or without the words that every value starts or ends with."""
    whole = [words(" ".join(parts)) for parts in values]
    present = [value for value in whole if value]
    varies = len({tuple(value) for value in present}) > 1
    head = len(os.path.commonprefix(present)) if varies else 0
    tail = len(os.path.commonprefix([value[::-1] for value in present])) if varies else 0
    forms = []
    for parts, value in zip(values, whole, strict=True):
        cuts = {"".join(value[i : len(value) - j]) for i in range(head + 1) for j in range(tail + 1)}
        forms.append((cuts | {comparable(part) for part in parts if any_part}) - {""})
    return forms


def read_truth(site: Path) -> dict[str, list[Record]]:
    lines = [json.loads(line) for line in (site / "truth.jsonl").read_text("utf-8").splitlines()]
    written = [record for line in lines for record in line["records"]]
    forms = {
        name: iter(accepted_forms([record[name] for record in written], lines[0].get("any", False)))
        for name in written[0]
        if name != "_also"
    }

    def accepted(record: dict[str, Any]) -> Record:
        also = record.get("_also", {})
        return {a: next(each) | set(map(comparable, also.get(a, []))) for a, each in forms.items()}

    return {line["page"]: [accepted(record) for record in line["records"]] for line in lines}


def run_product(command: list[str], paper: bool, learning: list[Path], pages: list[Path]) -> dict[str, Table]:
    with tempfile.TemporaryDirectory() as scratch:
        template = Path(scratch) / "template.json"
        learn = [*command, "learn", *learning, "-o", template, *["--paper"] * paper]
        extract = [
            *command,
            "extract",
            *pages,
            "--template",
            template,
            "--format",
            "jsonl",
            "--raw",
        ]
        for call in (learn, extract):
            done = subprocess.run(call, capture_output=True, encoding="utf-8", check=False)
            if done.returncode:
                print(f"exit {done.returncode}: {done.stderr.strip()[-300:]}", file=sys.stderr)
    tables: dict[str, Table] = defaultdict(lambda: defaultdict(list))
    for line in filter(None, done.stdout.split("\n")):
        row = json.loads(line)
        tables[row["_table"]][Path(row["_page"]).name].append(row)
    return tables


def columns_of(table: Table) -> list[str]:
    names = (name for rows in table.values() for row in rows for name in row)
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def precision_and_f1(
    table: Table, column: str, attribute: str, truth: dict[str, list[Record]]
) -> tuple[float, float]:
    hits = filled = wanted = 0
    for page, records in truth.items():
        cells = [cell for row in table.get(page, []) if (cell := comparable(row.get(column)))]
        filled += len(cells)
        for record in records:
            wanted += bool(record[attribute])
            if hit := next((cell for cell in cells if cell in record[attribute]), None):
                cells.remove(hit)
                hits += 1
    return hits / filled if filled else 1.0, 2 * hits / (filled + wanted) if filled + wanted else 1.0


def share_of_whole_records(table: Table, picks: dict[str, str], truth: dict[str, list[Record]]) -> float:
    def is_whole(row: Row, record: Record) -> bool:
        return all(comparable(row.get(column)) in (record[a] or {""}) for a, column in picks.items())

    return statistics.fmean(
        any(is_whole(row, record) for row in table.get(page, []))
        for page, records in truth.items()
        for record in records
    )


@dataclass
class Score:
    f1: float = 0.0
    precision: float = 0.0
    records: float = 0.0
    main_first: float = 0.0
    columns: int = 0
    misses: str = "no rows"


def score_site(site: Path, command: list[str], learn_from: int, paper: bool) -> Score | None:
    truth = read_truth(site)
    seen = dict(list(truth.items())[::2][:learn_from])
    unseen = {page: records for page, records in truth.items() if page not in seen}
    examples = [record for records in seen.values() for record in records]
    attributes = [a for a in examples[0] if len({frozenset(record[a]) for record in examples}) > 1]
    if not attributes:
        return None
    tables = run_product(
        command, paper, *([site / "pages" / page for page in part] for part in (seen, truth))
    )

    def pick(table: Table) -> tuple[float, dict[str, str]]:
        columns = [NO_COLUMN, *columns_of(table)[:COLUMNS_READ]]
        fit = {(a, c): precision_and_f1(table, c, a, seen)[1] for a in attributes for c in columns}
        picks = {a: max(columns, key=lambda c, a=a: fit[a, c]) for a in attributes}
        return sum(fit[pair] for pair in picks.items()), picks

    if not tables:
        return Score()
    best = max(tables, key=lambda name: pick(tables[name])[0])
    table, picks = tables[best], pick(tables[best])[1]
    found = {a: precision_and_f1(table, picks[a], a, unseen) for a in attributes}
    return Score(
        f1=statistics.fmean(f1 for _, f1 in found.values()),
        precision=statistics.fmean(precision for precision, _ in found.values()),
        records=share_of_whole_records(table, picks, unseen),
        main_first=best == next(iter(tables)),
        columns=sum(len(columns_of(each)) for each in tables.values()),
        misses=" ".join(f"{a}={f1:.2f}({picks[a]})" for a, (_, f1) in found.items() if f1 < 0.995),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders that hold pages/ and truth.jsonl")
    parser.add_argument("--paper", action="store_true", help="learn in paper mode")
    parser.add_argument("--command", default="sitesift", type=shlex.split)
    parser.add_argument("--learn-from", type=int, default=30, metavar="N", help="most pages to learn from")
    args = parser.parse_args()
    scores = []
    print(f"{'site':32} F1    prec. whole first cols  below 1")
    for site in args.sites:
        if (s := score_site(site, args.command, args.learn_from, args.paper)) is None:
            continue
        scores.append(s)
        print(
            f"{site.name:32} {s.f1:.3f} {s.precision:.3f} {s.records:.3f} "
            f"{s.main_first:<5.0f} {s.columns:<5} {s.misses}"
        )
    names = ("f1", "precision", "records", "main_first")
    means = {name: round(statistics.fmean(getattr(s, name) for s in scores), 3) for name in names}
    print(json.dumps({**means, "columns": statistics.median(s.columns for s in scores)}))


if __name__ == "__main__":
    main()
