"""Columns that only say when the page was made: "generated at 2024-05-03 14:30:07" is no item's date."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST, day_within, read_date
from sitesift.extraction.markup.outline import spread
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.sheets import Sheet

_ROWS_TRIED, _FEWEST = 30, 3
_LONGEST = 60  # characters: a longer cell says more than the time
_SLACK, _MINUTE = timedelta(seconds=3), timedelta(minutes=1)
_NEARLY_ALL = 0.8  # an answer may be slow
_ZONE_STEP, _FARTHEST_ZONE = timedelta(minutes=15), timedelta(hours=14)


def hide_clocks(sheet: Sheet, fetched: Mapping[str, str]) -> None:
    """In its template too, and under a name that misleads nobody. `fetched` has each page's time, by URL."""
    source = sheet.details or sheet.source
    if source.spec.per != "page":
        return
    items = spread([item for _, item in source.rows() if item.version.url in fetched], _ROWS_TRIED)
    rows = [(source.cells(item), datetime.fromisoformat(fetched[item.version.url])) for item in items]
    taught = {hint.name for kind in source.table.designs for hint in kind.template.hints}
    clocks = {
        column.id
        for column in source.spec.shown
        if column.name not in taught and column.id != source.spec.title
        if _is_clock([(as_text(cells[column.id]), when) for cells, when in rows if cells.get(column.id)])
    }
    if not clocks:
        return
    for spec in (source.spec, sheet.spec, *([sheet.variants.spec] if sheet.variants else [])):
        taken = {column.name for column in spec.columns if column.id not in clocks}
        for column in (column for column in spec.columns if column.id in clocks):
            column.name, column.hidden = unused_name("page_time", taken), True
    source.table.write_back()


def _is_clock(shown: list[tuple[str, datetime]]) -> bool:
    """Whether the texts move on, and nearly each is the time of its request, all in one time zone."""
    if len(shown) < _FEWEST or len({text for text, _ in shown}) == 1:
        return False
    zones = Counter(zone for text, when in shown for zone in _zones(text, when))
    return max(zones.values(), default=0) >= _NEARLY_ALL * len(shown)


def _zones(text: str, when: datetime) -> set[timedelta]:
    """The offsets from UTC at which the text tells that time."""
    written = day_within(text, ()) if len(text) <= _LONGEST else None
    zones = set()
    for order in (DAY_FIRST, MONTH_FIRST):
        if written and isinstance(moment := read_date(written, order, ()), datetime):
            offset = moment.replace(tzinfo=moment.tzinfo or UTC) - when
            zone = round(offset / _ZONE_STEP) * _ZONE_STEP
            most_behind = _SLACK if moment.second else _SLACK + _MINUTE  # it may show no seconds
            if -_SLACK <= zone - offset <= most_behind and abs(zone) <= _FARTHEST_ZONE:
                zones.add(zone)
    return zones
