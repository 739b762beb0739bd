"""A kind of page: its template, how to recognise its pages, and how its rows are known."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from hashlib import blake2b
from itertools import filterfalse
from typing import Self

from sitesift.errors import SitesiftError, TemplateError
from sitesift.extraction.choosing.tables import Wanted
from sitesift.extraction.kinds.grouping import Group
from sitesift.extraction.kinds.signature import Signature, common_signature
from sitesift.extraction.kinds.sorting import layout_of, sort_pages, wall_of
from sitesift.extraction.kinds.table_names import name_tables, site_name
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import PageFault, attempt, attempt_on_sample
from sitesift.extraction.schema import Hint, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, Page, Progress
from sitesift.page.parse import parse
from sitesift.page.subject import Subject, subject_of
from sitesift.parallel import parallel_map
from sitesift.sources.input_pages import PageRef
from sitesift.tables.keys import Cells, KeyRule, choose_key
from sitesift.tables.table import unused_name

# More pages than this teach a template little more.
SAMPLE_PAGES = 30
_PAGES_IF_HIDDEN = 4  # that are read to choose the key of a hidden table
# A site with a kind of so many pages was crawled. Its pages that are like no other are mostly about itself,
# so they give no row, and only some are searched for a list.
_CRAWLED, _MOST_LONE_PAGES = 6, 100
# A list of addresses to products or articles shows itself in so many kinds, of which this share are items.
_FEWEST_KINDS, _KINDS_JUDGED, _NEARLY_ALL = 5, 20, 0.75
# A lone page's list with fewer rows, or fewer well-filled columns, is most likely a menu.
_FEWEST_LONE_ROWS, _FEWEST_LONE_COLUMNS, _FULL = 3, 2, 0.8

LONE = "like no other page, and with no list of its own"
_COPIES = "alike, but with no data that differs from page to page"


@dataclass(slots=True, eq=False)
class Kind:
    template: Template
    site: str
    families: set[str]
    layout: Signature
    keys: dict[str, KeyRule]  # by the id of a table's spec
    learned_from: int
    id: str = ""  # the stem of its template's file
    provisional: str = ""  # its `edits()` when it was learned from an unfinished crawl

    @property
    def specs(self) -> dict[str, TableSpec]:
        """The tables that are not hidden, by their ids in a collection."""
        return {self.table_id(spec): spec for spec in self.template.tables if not spec.hidden}

    @property
    def name(self) -> str:
        return min(self.template.tables, key=lambda spec: spec.hidden).name

    @property
    def main(self) -> TableSpec | None:
        return next(iter(self.specs.values()), None)

    def reader(self) -> str:
        """It changes whenever the template may read a page differently. Names and order are no part of it."""
        ids = sorted((spec.id, column.id) for spec in self.specs.values() for column in spec.columns)
        saved = json.loads(self.template.to_json()) | {"tables": ids, "notes": _release()}
        return _digest(json.dumps(saved, sort_keys=True))

    def edits(self) -> str:
        """It changes with whatever the user can edit."""
        tables = [
            (spec.name, spec.hidden, [(c.id, c.name, c.hidden, c.type) for c in spec.columns])
            for spec in self.template.tables
        ]
        return _digest(json.dumps([tables, repr(self.template.hints), self.template.notes.get("join")]))

    def table_id(self, spec: TableSpec) -> str:
        return f"{self.id}/{spec.id}"

    def empty_group(self) -> Group:
        # Every address is under "/", so that says nothing about a new page's kind.
        return Group(self.site, self.layout, dict.fromkeys(sorted(self.families - {"/"})))

    def to_json(self) -> str:
        self.template.notes["pages"] = {
            "site": self.site,
            "addresses": sorted(self.families),
            "learned_from": self.learned_from,
            "layout": self.layout.to_text(),
        } | ({"provisional": self.provisional} if self.provisional else {})
        self.template.notes["keys"] = {table: asdict(rule) for table, rule in self.keys.items()}
        return self.template.to_json()

    @classmethod
    def of(cls, template: Template, stem: str) -> Self:
        try:
            pages, rules = template.notes["pages"], template.notes["keys"]
            keys = {spec.id: KeyRule(**rules[spec.id]) for spec in template.tables if spec.id in rules}
            layout, count = Signature.from_text(pages["layout"]), int(pages["learned_from"])
            families, provisional = set(pages["addresses"]), pages.get("provisional", "")
            return cls(template, pages["site"], families, layout, keys, count, stem, provisional)
        except (KeyError, TypeError, ValueError) as error:
            raise TemplateError(
                f"The notes in the template {stem}.json are missing or damaged. "
                "Restore the file, or delete it to learn those pages again."
            ) from error


@dataclass(frozen=True, slots=True)
class Lesson:
    """Pages to learn one kind from."""

    site: str
    families: set[str]
    sample: Sequence[PageRef]
    layout: Signature | None = None  # where it is known already
    wanted: Wanted = "all"  # of a lone page among others, only one table or none
    lone: bool = False  # a single page is a row, whatever it is about
    hints: Sequence[Hint] = ()
    known: Mapping[str, Cells] = field(default_factory=dict)  # by URL, a page's last values by column name


def learn_kind(lesson: Lesson) -> Kind | str:
    """The kind, or why there is none."""
    learned = attempt_on_sample(lambda sample: _learn_kind(replace(lesson, sample=sample)), lesson.sample)
    return learned.reason if isinstance(learned, PageFault) else learned


def _learn_kind(lesson: Lesson) -> Kind | str:
    pages = [ref.load() for ref in lesson.sample]
    layout = lesson.layout
    if layout is None:
        layouts = [each for each in map(layout_of, pages) if isinstance(each, Signature)]
        if not layouts:
            return str(layout_of(pages[0]))
        layout = common_signature(layouts)
    try:
        template = learn(
            pages, lone=lesson.lone, wanted=lesson.wanted, hints=_with_present_values(lesson, pages)
        )
    except SitesiftError:
        return wall_of(pages[0]) or (LONE if len(pages) == 1 else _COPIES)
    template.hints = list(lesson.hints)
    name_tables(template.tables, pages)
    rows = _records_of(template, pages)
    keys = {spec.id: choose_key(spec, rows[spec.id]) for spec in template.tables}
    is_answer = "json" in pages[0].content_type  # whose list is data, and never a menu
    has_data = any(
        spec.per == "page" or _is_data(spec, rows[spec.id]) for spec in template.tables if not spec.hidden
    )
    if lesson.wanted != "all" and not (is_answer or has_data):
        return LONE
    return Kind(template, lesson.site, lesson.families, layout, keys, len(pages))


def _records_of(template: Template, pages: Sequence[Page]) -> dict[str, list[list[Cells]]]:
    """By table and page. A hidden table is read on the first few pages only."""
    rows: dict[str, list[list[Cells]]] = {spec.id: [] for spec in template.tables}
    for number, page in enumerate(pages):
        specs = [spec for spec in template.tables if not spec.hidden or number < _PAGES_IF_HIDDEN]
        wanted = frozenset(column.id for spec in specs if spec.per == "record" for column in spec.columns)
        found = template.read(page, wanted).rows if wanted else {}
        for spec in specs:
            rows[spec.id].append([*found.get(spec.id, ())])
    return rows


def _with_present_values(lesson: Lesson, pages: Sequence[Page]) -> list[Hint]:
    """The user's example may have left the site, so a value of its column that a page shows now stands in."""

    def renewed(hint: Hint) -> Hint:
        values = ((lesson.known.get(page.url, {}).get(hint.name), page) for page in pages)
        shown = [
            value
            for value, page in values
            if isinstance(value, str)
            and all(word.encode() in page.body for word in re.findall(r"\w+", value))
        ]
        return replace(hint, example=max(shown, key=len)) if shown and hint.example else hint

    return list(dict.fromkeys(map(renewed, lesson.hints)))


def learn_groups(
    groups: Sequence[Group],
    refs: Sequence[PageRef],
    on_progress: OnProgress,
    *,
    among_others: bool,
    lone: bool,
    known: Iterable[Kind] = (),
    copies: Collection[str] = (),
    adapt: Callable[[Lesson], Lesson] = lambda lesson: lesson,
) -> Iterator[tuple[Group, Kind | str]]:
    """Learn each group, largest first. `copies` teach only where the other pages are too few.

    A page that is like no other gives its list, or else one row if it is about one thing. With `lone`, it is
    a row whatever it is about. But on a site that was crawled, it can only give a list.
    """
    crawled = {group.origin for group in groups if len(group.pages) >= _CRAWLED}
    crawled |= {kind.empty_group().origin for kind in known if kind.learned_from >= _CRAWLED}

    def is_stray(group: Group) -> bool:
        return len(group.pages) == 1 and group.origin in crawled and (bool(group.origin) or not lone)

    few = [group for group in groups if len(group.pages) < _CRAWLED and group.origin not in crawled]
    are_items = _is_a_list_of_items([refs[group.pages[0]] for group in few])

    def wanted(group: Group) -> Wanted:
        if is_stray(group):
            return "list"
        if are_items and len(group.pages) < _CRAWLED and group.origin not in crawled:
            return "rows"
        return "main" if len(group.pages) == 1 and among_others else "all"

    def lesson(group: Group) -> Lesson:
        originals = [place for place in group.pages if refs[place].url not in copies]
        pool = originals if len(originals) > 1 else group.pages
        richest = [place for _, _, place in group.richest if place in pool]
        places = [
            *richest,
            *spread([place for place in pool if place not in richest], SAMPLE_PAGES - len(richest)),
        ]
        is_alone = len(group.pages) == 1
        return adapt(
            Lesson(
                group.site,
                set(group.families),
                [refs[place] for place in places],
                group.layout,
                lone=lone and is_alone and not is_stray(group),
                wanted=wanted(group),
            )
        )

    strays = list(filter(is_stray, groups))
    tried = [*filterfalse(is_stray, groups), *strays[:_MOST_LONE_PAGES]]
    if tried:
        on_progress(Progress("Learning", 0, len(tried)))
    for done, pair in enumerate(zip(tried, parallel_map(learn_kind, map(lesson, tried)), strict=True), 1):
        on_progress(Progress("Learning", done, len(tried)))
        yield pair
    yield from ((group, LONE) for group in strays[_MOST_LONE_PAGES:])


def _is_a_list_of_items(refs: Sequence[PageRef]) -> bool:
    """Pages of many kinds, nearly all about one thing each. Then the doubtful ones are too."""
    if len(refs) < _FEWEST_KINDS:
        return False
    subjects = (
        attempt(lambda ref: subject_of(parse(ref.load())), ref) for ref in spread(refs, _KINDS_JUDGED)
    )
    items = [each.kind == "item" for each in subjects if isinstance(each, Subject)]
    return sum(items) > _NEARLY_ALL * len(items)


def learn_kinds(
    refs: Sequence[PageRef], on_progress: OnProgress, lone: bool = False
) -> tuple[list[tuple[Kind, list[PageRef]]], dict[str, list[str]]]:
    """Each kind with its pages, and the URLs of the other pages by the reason why they are in no table."""
    sorting = sort_pages(refs, on_progress=on_progress)
    kinds: list[tuple[Kind, list[PageRef]]] = []
    for group, learned in learn_groups(
        sorting.groups, refs, on_progress, among_others=len(refs) > 1, lone=lone
    ):
        if isinstance(learned, str):
            sorting.refused[learned] += group.pages
        else:
            name_apart(learned, (kind for kind, _ in kinds))
            kinds.append((learned, [refs[place] for place in sorted(group.pages)]))
    return kinds, {
        reason: [refs[place].url for place in places] for reason, places in sorting.refused.items()
    }


def _is_data(spec: TableSpec, pages: Sequence[Sequence[Cells]]) -> bool:
    rows = [row for page in pages for row in page]
    texts = [
        c
        for c in spec.shown
        if c.source in ("text", "link") and sum(c.id in row for row in rows) >= _FULL * len(rows)
    ]
    return len(rows) >= _FEWEST_LONE_ROWS and len(texts) >= _FEWEST_LONE_COLUMNS


def name_apart(kind: Kind, others: Iterable[Kind], keeping: Sequence[TableSpec] = ()) -> None:
    """Give a new kind's tables names that no other table has, except for the specs in `keeping`."""
    homes = {
        spec.name.casefold(): (other.site, spec.per) for other in others for spec in other.template.tables
    }
    taken = set(homes) | {spec.name.casefold() for spec in keeping}
    for spec in sorted(kind.template.tables, key=lambda spec: spec.hidden):
        if any(spec is kept for kept in keeping):
            continue
        site, per = homes.get(spec.name.casefold(), (kind.site, spec.per))
        if kind.site and site != kind.site:
            spec.name = "_".join(filter(None, (spec.name, site_name(kind.site))))
        elif per != spec.per:
            spec.name += "_list" if spec.per == "record" else "_details"
        spec.name = unused_name(spec.name, taken)


@cache
def _release() -> str:
    from importlib.metadata import version

    return version("sitesift")


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
