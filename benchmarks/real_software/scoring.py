"""Compare a harvest's CSV files with the items in the site's database."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ][\d:.]+ ?(?:Z|[+-][\d:]+)?)?")


@dataclass
class Score:
    table: str = "none"
    rows: int = 0
    title: str = ""  # the column that holds the items' titles
    found: int = 0  # items that have a row
    right: int = 0
    wrong: list[str] = field(default_factory=list)
    blank: Counter = field(default_factory=Counter)  # by field: values that the item's row lacks
    repeats: int = 0  # rows past the first for an item


def score_tables(folder: Path, items: list[dict]) -> list[Score]:
    """A score for each table that lists the items, that with the most right cells first."""
    csv.field_size_limit(1 << 30)
    by_name = {next(iter(item.values())): item for item in items}
    names = re.compile("|".join(map(re.escape, by_name)))
    scores = []
    for path in sorted(path for path in folder.glob("*.csv") if not path.is_symlink()):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [{k: v for k, v in row.items() if not k.startswith("_")} for row in csv.DictReader(file)]
        readings = []
        for column in rows[0] if rows else ():  # each column that may say which item a row is
            pairs = [(by_name[name[0]], row) for row in rows if (name := names.search(row[column]))]
            if pairs:
                readings.append(_score(Score(path.stem, len(rows)), pairs))
        scores += sorted(readings, key=lambda score: -score.right)[:1]
    return sorted(scores, key=lambda score: (-score.right, score.rows))


def _score(score: Score, pairs: list[tuple[dict, dict]]) -> Score:
    first = list({id(item): (item, row) for item, row in reversed(pairs)}.values())
    score.found, score.repeats = len(first), len(pairs) - len(first)
    for name in first[0][0]:
        cells = {column: [(item[name], row[column]) for item, row in first] for column in first[0][1]}
        filled = sum(bool(_plain(item[name])) for item, _ in first)
        matches = {column: sum(bool(b) and _same(a, b) for a, b in cells[column]) for column in cells}
        holds = {column: sum(_holds(a, b) for a, b in cells[column]) for column in cells}
        column = max(cells, key=lambda column: matches[column] + holds[column])
        if max(matches[column], holds[column]) <= filled / 2:  # any agreement is by chance
            score.blank[name] += filled
            continue
        if name == next(iter(first[0][0])):
            score.title = column
        for value, cell in cells[column]:
            if _same(value, cell):
                score.right += 1
            elif cell:
                score.wrong.append(f"{name}: column {column} has {cell[:90]!r} for {value!r:.90}")
            else:
                score.blank[name] += 1
    return score


def _plain(value: object) -> str:
    text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return " ".join(text.split())


def _holds(value: object, cell: str) -> bool:
    return bool(_plain(value)) and re.search(rf"\b{re.escape(_plain(value))}(?!\w)", cell) is not None


def _same(value: object, cell: str) -> bool:
    """Allows what the page itself adds: `#12`, a time after a date, an e-mail address, a dash for nothing."""
    if isinstance(value, list):
        return set(filter(None, value)) == set(re.findall(r"\w+", cell.replace("No tags", "")))
    value, cell = _plain(value), _plain(re.sub(r"</?p>|<\S+@\S+>", "", cell)).lstrip("#'")
    if date := _ISO_DATE.fullmatch(cell):
        cell = date[1]
    try:
        return float(value) == float(cell)
    except ValueError:
        return value == cell
