"""Sorting pages into known kinds, new kinds and those that cannot be learned from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from sitesift.extraction.kinds.families import Address, addresses, prefixes, site_and_path
from sitesift.extraction.kinds.grouping import Group, Shelf, group_pages
from sitesift.extraction.kinds.signature import Signature, data_signature, signature
from sitesift.extraction.kinds.similarity import is_prose_beside
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.metadata import read_metadata, subject_type
from sitesift.extraction.markup.parts import above
from sitesift.extraction.markup.script_data import script_data
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.models import OnProgress, Page, Progress, no_progress
from sitesift.page.parse import Document, is_json_answer, parse
from sitesift.page.subject import subject_of
from sitesift.page.walls import wall_kind
from sitesift.parallel import batched, parallel_map
from sitesift.sources.input_pages import PageRef

PAGES_PER_BATCH = 50
_MOST_GROUPS_READ = 100  # of one site, for the subject of their first pages
_SURELY_AN_ITEM = 0.9
_FEWEST_AROUND = 3  # elements between a heading and the body. Any page may have <main><article>
# Of its parts, the share that a page has of its site's frame. It needs more where the site is unknown.
_SHARED_FRAME, _SHARED_IF_UNKNOWN = 0.3, 0.6

_WALLS = {
    "challenge": "a bot challenge, not the page itself",
    "consent": "a consent wall, not the page itself (try --cookies)",
    "shell": "an empty JavaScript shell (try --render)",
}


@dataclass(slots=True)
class Sorting:
    """Pages are given by their places in the list that was sorted."""

    groups: list[Group] = field(default_factory=list)  # of new kinds, largest first
    refused: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by reason


def sort_pages(
    refs: Sequence[PageRef],
    known: Sequence[Group] = (),
    on_progress: OnProgress = no_progress,
    *,
    walls: bool = True,
) -> Sorting:
    """A page of a known kind is added to that group's `pages`. Only the others are grouped.

    Without `walls`, the pages are known to hold none, and are not searched for them.
    """
    where = addresses([ref.url for ref in refs])
    order = sorted(range(len(refs)), key=where.__getitem__)
    layouts = parallel_map(
        partial(_layouts, walls), batched((refs[place] for place in order), PAGES_PER_BATCH)
    )
    shelf, sorting = Shelf(known), Sorting()

    def strangers() -> Iterator[tuple[int, Address, Signature]]:
        for done, (place, layout) in enumerate(zip(order, chain.from_iterable(layouts), strict=True), 1):
            if done % PAGES_PER_BATCH == 0 or done == len(refs):
                on_progress(Progress("Grouping", done, len(refs)))
            if isinstance(layout, str):
                sorting.refused[layout].append(place)
            elif home := _home(shelf.alike(where[place].site, layout), refs[place].url, layout):
                home.pages.append(place)
            else:
                yield place, where[place], layout

    sorting.groups = _with_lone_pages_placed(group_pages(strangers()), refs)
    return sorting


def _with_lone_pages_placed(groups: list[Group], refs: Sequence[PageRef]) -> list[Group]:
    """A page like no other belongs with those of its site that are about the same kind of thing."""
    sizes = Counter(group.origin for group in groups)
    with_lone_pages = {group.origin for group in groups if len(group.pages) == 1}
    homes: dict[tuple[str, str], Group] = {}
    kept = []
    for group in groups:
        is_read = group.origin in with_lone_pages and 1 < sizes[group.origin] <= _MOST_GROUPS_READ
        signs = attempt(_signs_of_subject, refs[group.pages[0]]) if is_read else []
        signs = [] if isinstance(signs, PageFault) else signs
        near = (homes[group.origin, sign] for sign in signs if (group.origin, sign) in homes)
        if len(group.pages) == 1 and (
            home := next((each for each in near if _shares_frame(group, each)), None)
        ):
            home.absorb(group)
            home.settle()
        else:
            kept.append(group)
            for sign in signs:
                homes.setdefault((group.origin, sign), group)
    return sorted(kept, key=lambda group: -len(group.pages))


def _signs_of_subject(ref: PageRef) -> list[str]:
    """The type that it declares, such as Recipe, and the markup around the heading of an item."""
    document = parse(ref.load())
    signs = [subject_type(read_metadata(document, ""))]
    subject = subject_of(document)
    around = [form_of(each) for each in above(subject.heading)][:-2] if subject.heading else []
    if subject.item > _SURELY_AN_ITEM and len(around) >= _FEWEST_AROUND:
        signs.append(" ".join(around))
    return list(filter(None, signs))


def _shares_frame(page: Group, home: Group) -> bool:
    shared = len(home.layout.within.keys() & page.layout.within.keys()) / max(1, len(page.layout.within))
    return shared > (_SHARED_FRAME if page.origin else _SHARED_IF_UNKNOWN)


def layout_of(page: Page) -> Signature | str:
    """The page's signature, or why it is no page to learn from."""
    document = parse(page)
    layout = _data_or_wall(document)
    return signature(document) if layout is None else layout


def why_unlearnable(document: Document) -> str | None:
    layout = _data_or_wall(document)
    return layout if isinstance(layout, str) else None


def _data_or_wall(document: Document) -> Signature | str | None:
    wall = wall_kind(document)
    if (wall == "shell" or is_json_answer(document)) and (data := script_data(document)):
        return data_signature(data)
    return _WALLS[wall] if wall else None


def wall_of(page: Page) -> str | None:
    """Why a page that taught nothing is not what a visitor sees. A shell's JSON may hold only settings."""
    wall = wall_kind(parse(page))
    return _WALLS[wall] if wall else None


def _layouts(walls: bool, refs: list[PageRef]) -> list[Signature | str]:
    def layout(ref: PageRef) -> Signature | str:
        page = ref.load()
        return layout_of(page) if walls or "json" in page.content_type else signature(parse(page))

    layouts = (attempt(layout, ref) for ref in refs)
    return [each.reason if isinstance(each, PageFault) else each for each in layouts]


def _home(homes: list[Group], url: str, layout: Signature) -> Group | None:
    """The nearest by address, or else by layout."""
    families = prefixes(site_and_path(url)[1])
    related = (home for family in families for home in homes if family in home.families)
    return next(chain(related, (home for home in homes if not is_prose_beside(layout, home.layout))), None)
