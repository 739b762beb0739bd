"""Choosing the pages to learn a kind from, the second time."""

from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.kinds.families import addresses
from sitesift.extraction.learning import MOST_PAGES
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.misfits import Misfits
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.upkeep.ledger import Ledger

# A sample takes this many pages for each column or label, so that a rare one is seen to vary.
_WITNESSES = 2
# Odd pages may crowd out typical ones, but not below this.
_FEWEST_TYPICAL = SAMPLE_PAGES // 2


def telling_pages(misfits: Misfits) -> list[str]:
    """Pages with what the template lacks. Every label gets one before any gets a second."""
    labelled = [misfits.labels[label].first for label in misfits.commonest_labels()]
    rounds = (urls[place] for place in range(_WITNESSES) for urls in labelled if place < len(urls))
    return list(dict.fromkeys([*misfits.unfit.first, *rounds]))


def resample(kind: Kind, urls: Sequence[str], telling: Sequence[str], ledger: Ledger) -> list[str]:
    """An even spread of `urls`, with those that fill each present column and the `telling` ones."""
    special = list(dict.fromkeys([*_witnesses(kind, set(urls), ledger), *telling]))
    special = special[: MOST_PAGES - _FEWEST_TYPICAL]
    ordered = [url for _, url in sorted(zip(addresses(urls), urls, strict=True))]
    return list(dict.fromkeys([*spread(ordered, min(SAMPLE_PAGES, MOST_PAGES - len(special))), *special]))


def _witnesses(kind: Kind, among: set[str], ledger: Ledger) -> list[str]:
    urls: dict[str, None] = {}
    for table, spec in kind.specs.items():
        wanted = Counter({column.id: _WITNESSES for column in spec.shown})
        for row in ledger.rows_of(table):
            if row.page in among and (filled := wanted.keys() & row.cells.keys()):
                urls[row.page] = None
                wanted -= Counter(filled)
            if not wanted:
                break
    return list(urls)[:SAMPLE_PAGES]
