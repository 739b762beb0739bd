"""The gate: a column that is required and not filled, or that was full and has mostly gone blank."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import floor
from urllib.parse import urlsplit

from sitesift.errors import InputError
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.template import Template
from sitesift.models import RawCell
from sitesift.tables.table import Table, TableColumn

REQUIRED = 0.95  # of a site's rows, unless the user gives a share
_FULL, _MOSTLY_BLANK = 0.9, 0.5
_FEWEST_BLANKS = 2  # one page may simply lack a value
_FEWEST_ROWS = 4
_FULL_COLUMNS = "full"  # a note of a template
_UNNAMED_SITE, _ALL_SITES = "saved pages", "all pages"
_SITE, _PAGE, _KEY = "_site", "_page", "_key"

Required = Mapping[str, float]  # by column, the share of each site's rows


@dataclass(frozen=True, slots=True)
class Failure:
    site: str
    table: str
    column: str
    filled: int
    rows: int
    required: float | None = None  # None where the column was full, and has gone blank

    def __str__(self) -> str:
        share = floor(100 * self.filled / self.rows) if self.rows else 0
        rows = f"{self.filled:,} of {self.rows:,} rows of {self.table}"
        said = f"{self.site}: {self.column} is filled in {rows} ({share}%)"
        if not self.rows:
            return f"{self.site}: {self.column} is required, and no row of {self.table} has it."
        if self.required is not None:
            return f"{said}, and {100 * self.required:g}% are required."
        return f"{said}, and it used to be full. To accept that: --require {self.column}:0"


@dataclass(slots=True)
class Fill:
    """Of one site's rows."""

    rows: int = 0
    filled: Counter[str] = field(default_factory=Counter)  # by column id
    hosts: set[str] = field(default_factory=set)  # of its pages. Saved pages have the empty one

    def share(self, column: str) -> float:
        return self.filled[column] / self.rows if self.rows else 0


def required_of(given: Sequence[str] | Required, by_schema: Sequence[str] = ()) -> dict[str, float]:
    """From `price` or `price:0.5`. What is given overrides what a schema requires."""
    pairs: list[tuple[str, str | float]] = list(given.items()) if isinstance(given, Mapping) else []
    for text in () if isinstance(given, Mapping) else given.split(",") if isinstance(given, str) else given:
        name, colon, share = text.rpartition(":")
        pairs.append((name, share) if colon else (text, REQUIRED))
    required = {name.casefold(): (name, REQUIRED) for name in by_schema}
    for name, written in pairs:
        try:
            number = float(str(written).removesuffix("%")) / (100 if str(written).endswith("%") else 1)
        except ValueError:
            number = -1
        if not name.strip() or not 0 <= number <= 1:
            raise InputError(
                f"Write --require {name}:{written} as NAME, or with a share from 0 to 1, as NAME:0.5"
            )
        required[name.strip().casefold()] = name.strip(), number
    return dict(required.values())


def fills(table: Table, ids: Collection[str], keys: Collection[object] | None = None) -> dict[str, Fill]:
    """By site. With `keys`, only of the rows that have those."""
    found: dict[str, Fill] = {}
    for batch in table.source():
        pages = batch.get(_PAGE, ())
        hosts = {page: _host(page) for page in set(pages)}
        sites = batch.get(_SITE) or [hosts[page] or _UNNAMED_SITE for page in pages]
        numbers: dict[str, list[int]] = {}
        for number, site in enumerate(sites):
            if keys is None or batch[_KEY][number] in keys:
                numbers.setdefault(str(site), []).append(number)
        for site, own in numbers.items():
            fill = found.setdefault(site, Fill())
            fill.rows += len(own)
            fill.hosts.update(hosts[pages[number]] for number in own)
            fill.filled.update({id_: sum(bool(batch[id_][n]) for n in own) for id_ in ids if id_ in batch})
    if len(table) and not found and keys is None:  # its rows are with a cluster's workers
        return {_ALL_SITES: Fill(len(table), Counter({column.id: column.filled for column in table.columns}))}
    return found


def _host(page: RawCell) -> str:
    return urlsplit(page).netloc.removeprefix("www.") if isinstance(page, str) and "://" in page else ""


def unmet(tables: Sequence[Table], required: Required, sites: Sequence[str] = ()) -> list[Failure]:
    """Each name is looked for in the first table, and in each site's first that shows it.

    With `sites`, those of --fields, only in the first: a site that gave no row fails too.
    """
    failures = []
    for name, share in ((name, share) for name, share in required.items() if share):
        holders = [
            (t, c)
            for t in (tables[:1] if sites else tables)
            if (c := _named(t.columns if sites else t.shown, name))
        ]
        judged: set[str] = set()
        for table, column in holders:
            for site, fill in fills(table, [column.id]).items():
                if site not in judged and fill.filled[column.id] < share * fill.rows - 1e-9:
                    failures.append(
                        Failure(site, table.name, column.name, fill.filled[column.id], fill.rows, share)
                    )
                judged.add(site)
        lacking = {
            site: (table.name, fill.rows) for table in tables[::-1] for site, fill in fills(table, ()).items()
        }
        if sites or not lacking:
            lacking = dict.fromkeys(sites or [_UNNAMED_SITE], (tables[0].name if tables else "any table", 0))
        failures += [
            Failure(s, table, name, 0, rows, share) for s, (table, rows) in lacking.items() if s not in judged
        ]
    return failures


def gone_blank(earlier: Table, now: Table, lost: Collection[str] = ()) -> Iterator[Failure]:
    """The items that were there before are judged, since new ones may be of a poorer sort.

    `lost` are the names of columns that no page shows any more. After a redesign, which moves the other
    columns too, the table goes on without them.
    """
    own = {column.id for column in earlier.shown if column.id[0] != "_" and column.name not in lost}
    if 2 * len(own & {column.id for column in now.columns}) <= len(own):
        lost = ()
    pairs = {}
    for was in (column for column in earlier.shown if column.id[0] != "_"):
        column = _named(now.columns, was.name) or next((c for c in now.columns if c.id == was.id), None)
        if (column is None and was.name in lost) or (
            column and not column.hidden and column.filled < was.filled
        ):
            pairs[was.id] = (column.id, column.name) if column else ("", was.name)
    if not pairs:
        return
    ids, before = [id_ for id_, _ in pairs.values()], fills(earlier, pairs)
    keys = {key for batch in earlier.source() for key in batch.get(_KEY, ())}
    every, same = fills(now, ids), fills(now, ids, keys) if keys else {}
    for site, old in before.items():
        # Where the column was the key, no row is recognised.
        new = same[site] if site in same and 2 * same[site].rows > old.rows else every.get(site)
        for was_id, (id_, name) in pairs.items() if new else ():
            if new and old.share(was_id) >= _FULL and _is_mostly_blank(new.filled[id_], new.rows):
                yield Failure(site, now.name, name, new.filled[id_], new.rows)


def remember_full(template: Template, tables: Sequence[Table]) -> None:
    """Note the columns that the pages learned from filled. A few rows prove nothing."""
    template.notes[_FULL_COLUMNS] = [
        column.id
        for table in tables
        for column in table.columns
        if column.id != _PAGE and len(table) >= _FEWEST_ROWS and column.filled >= _FULL * len(table)
    ]


def under_template(table: Table, template: Template) -> Iterator[Failure]:
    """A column that only a few rows were seen to fill has to be blank on every row."""
    layout = template.engine.tables.get(table.id) if isinstance(template.engine, LayoutEngine) else None
    usual = layout.usual if layout else []
    full = template.notes.get(_FULL_COLUMNS, usual)
    watched = [c for c in table.shown if c.id in (*full, *usual) and c.filled <= len(table) - _FEWEST_BLANKS]
    for site, fill in fills(table, [column.id for column in watched]).items() if watched else ():
        for column in watched:
            filled = fill.filled[column.id]
            if _is_mostly_blank(filled, fill.rows) and (column.id in full or not filled):
                yield Failure(site, table.name, column.name, filled, fill.rows)


def _is_mostly_blank(filled: int, rows: int) -> bool:
    return filled < _MOSTLY_BLANK * rows and rows - filled >= _FEWEST_BLANKS


def unless_required(failures: Sequence[Failure], required: Required) -> list[Failure]:
    """A share that the user gave for a column takes the place of the default."""
    names = {name.casefold() for name in required}
    return [failure for failure in failures if failure.column.casefold() not in names]


def _named(columns: Sequence[TableColumn], name: str) -> TableColumn | None:
    return next((column for column in columns if column.name.casefold() == name.casefold()), None)
