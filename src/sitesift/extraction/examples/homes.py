"""Which table some examples are columns of: one that the template has, or a list that it passed over."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from sitesift.extraction.choosing.list_ranking import rank_lists
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.examples.sheet import RecordFinder
from sitesift.extraction.examples.spots import Spot
from sitesift.extraction.markup.features import as_css, class_features, is_wordy
from sitesift.extraction.markup.parts import Item, first, raw_text
from sitesift.extraction.matching.records import Records
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.page.parse import Element

Spots = Mapping[str, Sequence[Spot]]  # by the column's name

_PAGES_SEARCHED, _LISTS_TRIED = 2, 25
_BOXES_TRIED = 3
_COARSE, _FEW_WORDS = 5, 20  # a record with so many times the words around the examples is no one thing
_MAIN = 1.4  # the main table gives way only to a list that holds so many times as much
_SWALLOWS = 1.2  # `main li` finds the cards, and a menu's items too


@dataclass(eq=False)
class Home:
    records: RecordFinder
    spec: TableSpec | None  # None for a table that the template lacks
    is_facts: bool = False  # its records are the labelled values of one thing

    def holds(self, spots: Spots) -> set[str]:
        return {name for name, own in spots.items() if any(self.has(spot) for spot in own)}

    def has(self, spot: Spot) -> bool:
        return self.records.number_of(spot) is not None

    def record_of(self, spot: Spot) -> Item | None:
        number = self.records.number_of(spot)
        return None if number is None else self.records.records(spot.page)[number]

    def together(self, spots: Spots) -> int:
        """The most examples that one record shows."""
        shown = {
            (name, spot.page, number)
            for name, own in spots.items()
            for spot in own
            if (number := self.records.number_of(spot)) is not None
        }
        return max(Counter((page, number) for _, page, number in shown).values(), default=0)


def own_homes(template: Template, table_ids: Set[str] | None) -> list[Home]:
    engine = template.engine
    assert isinstance(engine, LayoutEngine)
    return [
        Home(RecordFinder(engine.tables[spec.id].records), spec)
        for spec in template.tables
        if spec.id in engine.tables and (table_ids is None or spec.id in table_ids)
    ]


def other_lists(own: Sequence[Home], pages: Sequence[SamplePage]) -> Iterator[Home]:
    known = [home.records.finder for home in own]
    for ranked in rank_lists(pages[:_PAGES_SEARCHED])[:_LISTS_TRIED]:
        if ranked.listing.finder not in known:
            yield Home(RecordFinder(ranked.listing.finder), None, ranked.is_facts)


def homes_for(
    spots: Spots, template: Template, pages: Sequence[SamplePage], table_ids: Set[str] | None
) -> list[Home]:
    """The likeliest first. `table_ids` are the only tables that may be taken."""
    own = own_homes(template, table_ids)
    if table_ids is not None:
        return sorted((home for home in own if home.holds(spots)), key=lambda home: -home.together(spots))
    main = own[0] if own else None
    page = next((home for home in own if home.records.finder is None), Home(RecordFinder(None), None))
    is_one_row = main is page and len(pages) == 1
    lists = [home for home in own if home is not page]
    if not any(home.together(spots) == len(spots) for home in lists) and (main is not page or is_one_row):
        showing = list(dict.fromkeys([*(spot.page for each in spots.values() for spot in each), *pages]))
        lists += other_lists(own, showing)

    def merit(home: Home) -> float:
        count = (len(home.holds(spots)) + home.together(spots)) / 2
        if home is main:
            return count * _MAIN
        if home.spec is None and _is_coarse(home, spots):
            return count / 2
        return count - 0.1 * bool(main and count and _swallows(home, main, pages[0])) - 0.5 * home.is_facts

    around = [] if main is page else list(_lists_around(spots))
    best = max([*lists, *around[: len(spots) > 1]], key=merit, default=None)
    around = [home for home in around if home is not best]
    if best is None or not best.holds(spots):
        return [*around, page] if len(pages) == 1 else [page]
    if not _is_for_page(best, spots, is_main=main is page, pages=len(pages)):
        return [best, *around, page] if len(pages) == 1 else [best, page, *around]
    return [page] if is_one_row else [page, best]


def _boxes(spots: Spots) -> Iterator[tuple[Spot, Element]]:
    """The elements that show all the examples, the smallest first."""
    seen = [[spot for spot in own if spot.is_seen] for own in spots.values()]
    for spot in min(seen, key=len)[:1]:
        inner = spot.chain[:-2]  # without `body` and `html`
        yield from ((spot, box) for box in inner if all(any(box in s.chain for s in own) for own in seen))


def _is_coarse(home: Home, spots: Spots) -> bool:
    """Its records are whole sections of the page, which hold the examples as they hold everything."""
    for spot, box in islice(_boxes(spots), len(spots) > 1):
        if (record := home.record_of(spot)) is not None:
            return len(raw_text(record).split()) > _COARSE * (len(box.text.split()) + _FEW_WORDS)
    return False


def _lists_around(spots: Spots) -> Iterator[Home]:
    """The smallest box that shows all the examples, and the boxes like it: a list that the search missed."""
    for spot, box in islice(_boxes(spots), _BOXES_TRIED):
        marks = sorted(filter(is_wordy, class_features(box.attr("class") or "")), key=lambda m: (-len(m), m))
        if box.tag.isalnum() and (marks or box.tag not in ("div", "span")):
            records = RecordFinder(Records(box.tag + "".join(map(as_css, marks[:1]))))
            if len(records.records(spot.page)) > 1:
                yield Home(records, None)
                return


def _is_for_page(best_list: Home, spots: Spots, *, is_main: bool, pages: int) -> bool:
    """A page holds every example, so that alone says nothing. What it shows outside the list does."""
    outside = {name for name, own in spots.items() if any(s.is_seen and not best_list.has(s) for s in own)}
    together = best_list.together(spots)
    records = (best_list.record_of(spot) for own in spots.values() for spot in own if spot.is_seen)
    if is_main and any(record is not None and first(record, "h1") for record in records):
        return True  # the article, and its comments, which are articles too
    if not is_main:
        return pages > 1 and together < len(spots) and (2 * together < len(spots) or outside == set(spots))
    if pages == 1:
        return best_list.is_facts or outside == set(spots) or 2 * together <= len(spots)
    is_shown = best_list.spec is not None and not best_list.spec.hidden
    return bool(outside) or together < len(spots) or not (is_shown or len(spots) > 1)


def _swallows(home: Home, main: Home, page: SamplePage) -> bool:
    finders = (home.records.finder, main.records.finder)
    if any(finder is None or finder.extent != "element" for finder in finders):
        return False
    wider, own = (set(each.records.records(page)) for each in (home, main))
    return bool(own) and own < wider and len(wider) > _SWALLOWS * len(own)
