"""Reading one choice of columns from page after page, and whether each page still fits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sitesift.extraction.drift import Expectation, is_of_another_kind
from sitesift.extraction.markup.metadata import LD, read_metadata
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import shown_body
from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.table_reader import INTERNAL, Cells, TableLayout, TableReader
from sitesift.extraction.matching.visit import Visit
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.schema import Drift, Reading, RecordSet
from sitesift.models import Page
from sitesift.page.boilerplate import Boilerplate, Needed, is_emptied
from sitesift.page.parse import Document, Element, base_url, is_fragment, parse

Rows = dict[str, list[Cells]]

# Finding the boilerplate costs about 25 parses, so it waits until the job has shown itself to be long.
_PAGES_BEFORE_BOILERPLATE = 64
_SAMPLE_PAGES = 6
_MOST_MISSES = 20  # pages that had to be parsed twice, beyond a fifth of all
# What any reading looks for all over a page: its base, its encoding, its title and its footnotes.
_ALWAYS_NEEDED = "base, link[rel=canonical i], meta, title:not(svg title), h1, sup"
_LINKED_DATA = "script[type*=json i], [itemprop]"


@dataclass(slots=True)
class EmbeddedTable:
    records: RecordSet
    keys: dict[str, str]  # column id -> key in the JSON


class PageReader:
    def __init__(
        self,
        tables: Mapping[str, TableLayout],
        embedded: Mapping[str, EmbeddedTable],
        expects: Expectation,
        repairs: Repairs,
        columns: frozenset[str] | None,
    ) -> None:
        self.tables = {
            id_: TableReader(table, columns)
            for id_, table in tables.items()
            if any(columns is None or column in columns for column in table.columns)
        }
        asked = {
            table_id: {id_: key for id_, key in table.keys.items() if columns is None or id_ in columns}
            for table_id, table in embedded.items()
        }
        self.embedded = {table_id: keys for table_id, keys in asked.items() if keys}
        self._record_sets = [embedded[table_id].records for table_id in self.embedded]
        self._declared = frozenset(name for reader in self.tables.values() for name in reader.declared)
        self._expects, self._repairs = expects, repairs
        self._boilerplate: Boilerplate | None = None
        self._sample: dict[bytes, Page] = {}
        self._count = self._misses = 0

    def read(self, page: Page, *, compiled: bool = True) -> Reading:
        """Without `compiled`, the tolerant reader has the whole page. It is slower, and gives the same."""
        if not compiled:
            return self._read(page, parse(page), compiled=False)
        self._count += 1
        if boilerplate := self._boilerplate:
            if (document := boilerplate.parse(page)) is not None:
                reading = self._read(page, document)
                if any(reading.rows.values()):  # a page with none is judged by all its text
                    return reading
            self._misses += 1
            if self._misses > _MOST_MISSES + self._count // 5:
                self._boilerplate = None
        reading = self._read(page, parse(page))
        if self._count <= _PAGES_BEFORE_BOILERPLATE and not self.embedded:
            self._note(page, reading)
        return reading

    def open(self, document: Document, visit: Visit) -> tuple[Rows, Found, Element]:
        """What the scripts hold, as rows and as metadata, and then the body without them."""
        rows = self._embedded_rows(document, visit) if self.embedded else {}
        metadata = read_metadata(document, visit.base_url, self._declared) if self._declared else {}
        return rows, metadata, self._repairs.apply(shown_body(document))

    def _read(self, page: Page, document: Document, *, compiled: bool = True) -> Reading:
        visit = Visit(base_url(document, page), is_fragment(page), compiled=compiled)
        embedded, metadata, body = self.open(document, visit)
        from_scripts = any(embedded.values())
        rows = {id_: list(reader.rows(body, metadata, visit)) for id_, reader in self.tables.items()}
        if from_scripts and not any(map(any, rows.values())):
            new_keys = tuple(dict.fromkeys(visit.new_labels))
            drift = Drift(fits=True, new_labels=new_keys) if new_keys else None
        else:
            drift = self._drift(rows, document, body, visit)
        if drift and drift.lost_ids:
            lost = tuple(id_ for id_ in drift.lost_ids if not id_.startswith(INTERNAL))
            drift = replace(drift, lost_ids=lost)
        language = root.attr("lang") if (root := document.root) else None
        if drift and not drift.fits and not from_scripts:
            return Reading({}, drift, language)
        asked = {id_: self.tables[id_].as_asked(each) for id_, each in rows.items()}
        return Reading(asked | embedded, drift, language)

    def _embedded_rows(self, document: Document, visit: Visit) -> Rows:
        from sitesift.extraction.markup.embedded import read_record_sets

        sets = read_record_sets(document, visit.base_url, self._record_sets, visit.new_labels)
        return {
            table_id: [{id_: record[key] for id_, key in keys.items() if key in record} for record in records]
            for (table_id, keys), records in zip(self.embedded.items(), sets, strict=True)
        }

    def _drift(self, rows: Rows, document: Document, body: Element, visit: Visit) -> Drift | None:
        main = next(iter(self.tables), "")
        usual: list[str] = []
        lost: list[str] = []
        for id_, reader in self.tables.items():
            # A list that some pages lacked is missed only where nothing else was found either.
            if rows[id_] or (id_ == main and not (reader.table.optional and any(map(any, rows.values())))):
                usual += reader.usual
                filled = set().union(*rows[id_])
                lost += [column for column in reader.usual if column not in filled]
        if (
            main
            and self.tables[main].table.title in lost
            and len(set(lost) & {*self.tables[main].table.core}) > 1
        ):
            return Drift(fits=False, lost_ids=tuple(lost))
        if rows.get(main) and not visit.is_fragment:
            is_list, is_bare = self.tables[main].table.records is not None, 0 < len(usual) <= 2 * len(lost)
            if self._expects.is_in_doubt(body, is_list=is_list, is_bare=is_bare) and (
                is_emptied(document) or is_of_another_kind(document, is_list=is_list)
            ):
                return Drift(fits=False, lost_ids=tuple(lost))  # an emptied page is then read whole
        return self._expects.judge(
            body, usual, lost, any(rows.values()), bool(rows.get(main)), visit.new_labels
        )

    def _note(self, page: Page, reading: Reading) -> None:
        """Keep the last few different pages that gave rows, and in the end find what they share."""
        if self._count > _PAGES_BEFORE_BOILERPLATE - 3 * _SAMPLE_PAGES and any(reading.rows.values()):
            self._sample[page.body] = page
        if self._count < _PAGES_BEFORE_BOILERPLATE:
            return
        sample, self._sample = list(spread(list(self._sample.values()), _SAMPLE_PAGES)), {}
        if len(sample) > 2 and (boilerplate := Boilerplate.of(sample, self._needed)):
            shorter = ((each, boilerplate.parse(each)) for each in sample)
            if all(
                it is not None and self._read(each, it) == self._read(each, parse(each))
                for each, it in shorter
            ):
                self._boilerplate = boilerplate

    def _needed(self, document: Document) -> Needed:
        whole = [_ALWAYS_NEEDED, *self._repairs.lists]
        present = [*self._expects.witnesses, *filter(None, [self._expects.holder])]
        if any(name.startswith(LD) for name in self._declared):
            whole.append(_LINKED_DATA)
            present.append("[itemscope]")
        needs = Needed(
            [element for selector in whole for element in document.select(selector)],
            [element for selector in present for element in document.select(selector)],
        )
        body = self._repairs.apply(shown_body(document))
        for reader in self.tables.values():
            reader.note_needs(body, needs)
        return needs
