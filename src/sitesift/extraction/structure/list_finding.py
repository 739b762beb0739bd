"""Every way in which a page may be read as a list of records. Which of them matter is judged elsewhere."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, filterfalse, pairwise

from sitesift.extraction.markup.features import as_css, features, form_of, is_opaque, is_wordy
from sitesift.extraction.markup.outline import Marks, outline, overlap, spread
from sitesift.extraction.markup.parts import (
    HEADINGS,
    INLINE,
    Item,
    above,
    as_parts,
    elements_of,
    has_words,
    is_blank,
    raw_text,
)
from sitesift.extraction.matching.grid import TABLES, header_of
from sitesift.extraction.matching.records import Records, climb_heights, climbed, runs_from
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import CHILDREN, Element, Node, Text

_MOST_FEATURES = 4  # of one element, that are each tried as its mark
_LARGEST, _MOST_TITLES = 45, 12  # sets of marks that are tried: those with most text, and those like titles
_HIGHEST_CLIMB = 8
_SELF_EVIDENT = frozenset(("article", "dt", "h2", "h3", "h4", "h5"))  # these need no class to be marks
_SENTENCE_SO_FAR = lazy(r"[^\W\d],?\s+[^\W\d]+,?\s+[(“\"]?$|[\u3040-\u9fff]{4}$")
_MOST_IN_SENTENCES = 0.3  # the other marked words start a sentence, or follow another mark
_MENUS = "nav,footer,[role=navigation],header:has(nav)"
_LONGEST_BYLINE = 400  # in the footer of a record
_NO_RECORDS = "select,svg,pre,button"


@dataclass(eq=False)
class Listing:
    finder: Records
    pages: list[list[Item]]  # the records of each page

    @cached_property
    def records(self) -> list[Item]:
        return [record for page in self.pages for record in page]

    @cached_property
    def tops(self) -> set[Element]:
        return set(chain.from_iterable(map(elements_of, self.records)))

    @cached_property
    def holders(self) -> set[Element]:
        found: set[Element] = set()
        for top in self.tops:
            for each in above(top):
                if each in found:
                    break
                found.add(each)
        return found

    @cached_property
    def length(self) -> int:
        return sum(len(raw_text(record).strip()) for record in self.records)

    @cached_property
    def _ways_up(self) -> list[set[Node]]:
        starts = (elements[0] for record in spread(self.records, 12) if (elements := elements_of(record)))
        return [{start, *start.ancestors} for start in starts]

    def share_within(self, other: "Listing") -> float:
        """Of its records, how many are those of the other, or lie inside them."""
        outside = sum(map(other.tops.isdisjoint, self._ways_up))
        return (len(self._ways_up) - outside) / max(1, len(self._ways_up))

    def is_part_of(self, other: "Listing") -> bool:
        """The other has the same records, with more of each or with their header."""
        count, others = len(self.records), len(other.records)
        if other.finder.extent == "grid":
            if (
                self.finder.extent != "element"
                or not min(0.8 * count, count - 3 * len(self.pages)) <= others <= count
            ):
                return False
            rows = {cell.parent for cell in other.tops}
            return sum(not way.isdisjoint(rows) for way in self._ways_up) >= min(0.8, others / count) * len(
                self._ways_up
            )
        if (self.finder.extent, other.finder.extent) != (
            "element",
            "element",
        ) or not count <= others <= 1.04 * count:
            return False
        holders = {top for way in self._ways_up for top in way & other.tops}
        return (
            other.length > self.length
            and len(holders) == len(self._ways_up)
            and self.share_within(other) == 1
        )


def find_lists(bodies: Sequence[Element]) -> list[Listing]:
    marks: dict[str, list[list[Element]]] = defaultdict(lambda: [[] for _ in bodies])
    lengths: dict[Element, int] = {}
    for page, body in enumerate(bodies):
        for selector, element, length in _marks(body):
            marks[selector][page].append(element)
            lengths[element] = length
    distinct: dict[tuple[Element, ...], str] = {}
    for selector in sorted((s for s in marks if max(map(len, marks[s])) > 1), key=_frailty):
        distinct.setdefault(tuple(element for page in marks[selector] for element in page), selector)
    largest = sorted(
        filterfalse(_are_marked_words, distinct),
        key=lambda each: -sum(min(lengths[e], 600) for e in each) * math.log(len(each)),
    )
    titles = [
        each for each in largest[_LARGEST:] if each[0].tag in HEADINGS or each[0].tag in ("a", "dt", "b")
    ]
    found: dict[tuple[object, ...], Listing] = {}
    selected: dict[str, list[list[Element]]] = {}
    finders = [
        f
        for each in largest[:_LARGEST] + titles[:_MOST_TITLES]
        for f in _finders(distinct[each], marks[distinct[each]])
    ]
    for finder in sorted(
        (*_grids(bodies), *finders, *_broken_lines(bodies)), key=lambda f: (f.up, _frailty(f.selector))
    ):
        if finder.selector not in selected:
            selected[finder.selector] = [body.select(finder.selector) for body in bodies]
        pages = [list(filter(has_text, finder.around(each))) for each in selected[finder.selector]]
        if max(map(len, pages)) > 1 and not (finder.extent == "run" and _are_single_elements(pages)):
            listing = Listing(finder, pages)
            found.setdefault((finder.extent, len(listing.records), frozenset(listing.tops)), listing)
    return [
        each
        for each in found.values()
        if not any(each is not other and each.is_part_of(other) for other in found.values())
    ]


def _are_single_elements(pages: Sequence[Sequence[Item]]) -> bool:
    """Runs that each end with their first element are no runs, and the plain selector finds the same."""
    return all(is_blank(part) for page in pages for run in page for part in as_parts(run)[1:])


def has_text(record: Item) -> bool:
    """Without putting all of it together."""
    if type(record) is Element:
        return next(record.stripped_strings, None) is not None
    return any(
        next(p.stripped_strings, "") if isinstance(p, Element) else p.strip() for p in as_parts(record)
    )


def _are_marked_words(marks: Sequence[Element]) -> bool:
    """As in <p>Call it with <code>--all</code> to list every file.</p>"""
    if marks[0].tag not in INLINE:
        return False
    sample = spread(marks, 12)
    return sum(map(_is_in_a_sentence, sample)) > _MOST_IN_SENTENCES * len(sample)


def _is_in_a_sentence(element: Element) -> bool:
    while element.previous_sibling is None and isinstance(element.parent, Element):
        if (element := element.parent).tag not in INLINE:
            return False
    before = element.previous_sibling
    return type(before) is Text and _SENTENCE_SO_FAR.search(before.data[-40:]) is not None


def _frailty(selector: str) -> tuple[bool, bool, int, int]:
    """Of selectors that find the same, the best names the record itself, in few and plain words."""
    own = selector.rpartition(" ")[2]
    return (
        ":nth" in selector,
        own.isalnum(),
        selector.count(" ") + 3 * any(map(str.isdigit, own[2:])),
        len(selector),
    )


def _marks(body: Element) -> Iterator[tuple[str, Element, int]]:
    """Each element that holds text, under each selector that may find it and its like."""
    pending = [(body, "body", "body", "body")]
    most = len(body.text.strip()) / 2  # a `nav` that holds more was never closed
    while pending:
        parent, near, scope, exact = pending.pop()
        children = parent.find_all(axis=CHILDREN)
        seen: defaultdict[str, int] = defaultdict(int)
        inner = []
        for child in children:
            tag = child.tag
            seen[tag] += 1
            if not (length := len(child.text.strip())):
                continue
            if not tag.replace("-", "").isalnum():
                inner.append((child, "*", scope, "*"))
                continue
            own, whole, id_ = _spellings(tag, features(child))
            for selector in (*own, whole) if own or tag in _SELF_EVIDENT else ():
                yield selector, child, length
                yield f"{scope} {selector}", child, length
            if tag in ("li", "tr", "item") and not own:
                yield f"{scope} {tag}", child, length
            for selector in {tag, whole, *own[:2]}:
                yield f"{near} > {selector}", child, length
                if len(children) > 2:
                    yield f"{exact} > {selector}", child, length
            is_menu = _LONGEST_BYLINE < length < most and child.matches(_MENUS)
            if not is_menu and child.select_one("*") is not None and not child.matches(_NO_RECORDS):
                path = id_ or f"{exact} > {tag}:nth-of-type({seen[tag]})"
                landmark = id_ or (tag if tag == "main" else scope)
                inner.append((child, whole if own else id_ or f"{near} > {tag}", landmark, path))
        pending += reversed(inner)


@lru_cache(maxsize=8192)
def _spellings(tag: str, found: Marks) -> tuple[tuple[str, ...], str, str]:
    """Selectors: by each of its features, by all of them, and by its id."""
    shared = [
        f for f in found if f[0] != "#" and (is_wordy(f) or is_opaque(f) or sum(map(str.isdigit, f)) < 3)
    ]
    best = sorted(shared, key=lambda f: (not is_wordy(f), ":" in f, f[0] == ".", -len(f), f))[:_MOST_FEATURES]
    id_ = next((as_css(f) for f in found if f[0] == "#" and sum(map(str.isdigit, f)) < 3), "")
    wordy = [f for f in best if is_wordy(f)] or best[:1]
    return tuple(tag + as_css(f) for f in best), tag + "".join(map(as_css, wordy)), id_


def _finders(selector: str, pages: list[list[Element]]) -> Iterator[Records]:
    """The marks themselves, what wraps each, and that with the siblings after it."""
    pages = [list(dict.fromkeys(page)) for page in pages if len(page) > 1]
    if not pages:
        return
    marks = max(pages, key=len)[:100]
    heights = sorted(climb_heights(marks, _HIGHEST_CLIMB))
    up = heights[(len(heights) - 1) // 2]
    yield from [Records(selector)] * bool(up and heights[0] < up)
    yield Records(selector, up=up)
    runs = list(runs_from(climbed(marks, up), None))
    pairs = pairwise((elements_of(run), any(has_words(raw_text(part)) for part in run[1:])) for run in runs)
    followed = [(run, goes_on) for (run, goes_on), (after, _) in pairs if run[0].parent == after[0].parent]
    inner = [run for run, _ in followed]
    if inner and 2 * sum(goes_on for _, goes_on in followed) >= len(inner) and not _holds_its_like(inner):
        forms = Counter(form for run in inner for form in set(map(form_of, run[1:])))
        yield Records(
            selector, "run", up, sorted(form for form, count in forms.items() if count > 0.05 * len(inner))
        )


def _holds_its_like(runs: list[list[Element]]) -> bool:
    """The siblings after a mark are records too, such as cards with a `.sale-price` for their `.price`."""

    def has_twin(run: list[Element]) -> bool:
        own = outline(run[0])
        is_plain = run[0].tag in ("tr", "p") or form_of(run[0]) == "div"  # these may take turns
        like = (each for each in run[1:8] if form_of(each) == form_of(run[0]))
        return any(not is_plain or (len(own) > 1 and overlap(outline(each), own) > 0.5) for each in like)

    sample = spread(runs, 8)
    return 3 * sum(map(has_twin, sample)) > len(sample)


def _grids(bodies: Sequence[Element]) -> Iterator[Records]:
    headers = Counter(
        tuple(name.casefold() for name in header_of(table))
        for body in bodies
        for table in body.select(TABLES)[:100]
    )
    for header, _ in headers.most_common(8):
        if header:
            yield Records(TABLES, "grid", members=list(header))


def _broken_lines(bodies: Sequence[Element]) -> Iterator[Records]:
    breaks = Counter(br.parent for br in bodies[0].select("br,hr"))
    for parent, count in breaks.most_common(2):
        if (
            count > 4
            and isinstance(parent, Element)
            and len(parent.select(":scope > :is(div,table,p,ul)")) < count / 4
        ):
            yield Records(parent.css_path(), "lines")
            yield Records(parent.css_path(), "stanzas")
