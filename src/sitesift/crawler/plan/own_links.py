"""Which of a record's links is its own: the title, and not the author, a tag or a "Delete" button."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from sitesift.actions import (
    has_command_class,
    is_also_a_name,
    is_command,
    is_guarded,
    opens_editor,
    text_may_act,
    url_acts,
)
from sitesift.crawler.plan.url_groups import section_of
from sitesift.page.links import Link
from sitesift.page.parse import Element
from sitesift.urls import origin_of

Refusal: TypeAlias = Literal["guarded", "editor", "verb"]

_SEPARATORS = re.compile(r"([/?&=;])")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
# A board's row also links to its last post, whose title is the longer.
_LATEST = "[class*=last-post i], [class*=lastpost i], [class*=last_post i], [class*=latest i]"
# Stands for the part of a URL that names the record.
_ANY_ID = "7"
# A route may be named for these, as a parliament's `/vote/7` is.
_KINDS_OF_RECORD = ("vote", "voter", "ban")
# With a login, a label that every record shares must say that it only shows the record.
_SHOWS = re.compile(
    r"\W*(?:(?:view|show|see|read|open|more|details?|info|continue reading"
    r"|anzeigen|ansehen|mehr|voir|ver)\b.*)?",
    re.IGNORECASE,
)
_SLOT_DEPTH = 3
_SHARE_OF_HEADING = 0.3


class OwnLink(NamedTuple):
    url: str
    anchor: str
    name: str  # the parts of its URL that no other record's has
    refusal: Refusal | None  # why it may not be followed


def slots_of(links: Sequence[Link]) -> dict[str, Link]:
    """One record's links, by where each stands in it: `td2 strong a 0`."""
    slots: dict[str, Link] = {}
    seen: Counter[str] = Counter()
    for link in links:
        tags = [link.element.tag]
        for each in islice(link.element.ancestors, _SLOT_DEPTH):
            if isinstance(each, Element) and each.tag in ("td", "th"):
                tags.append(f"td{sum(isinstance(cell, Element) for cell in each.previous_siblings)}")
                break
            tags.append(getattr(each, "tag", ""))
        place = " ".join(reversed(tags))
        slots[f"{place} {seen[place]}"] = link
        seen[place] += 1
    return slots


def own_slot(records: Sequence[dict[str, Link]], *, logged_in: bool) -> str | None:
    """The best slot that may be followed. Failing that, the title's, so that its refusal can be told."""
    columns: dict[str, list[Link]] = defaultdict(list)
    for record in records:
        for slot, link in record.items():
            columns[slot].append(link)
    distinct = {slot: len({link.url for link in links}) / len(records) for slot, links in columns.items()}
    ranked = sorted(
        (slot for slot in columns if distinct[slot] > 0.5),
        key=lambda slot: (round(distinct[slot] + 0.04, 1), *_likeness_to_titles(columns[slot])),
        reverse=True,
    )
    ranked = [slot for slot in ranked if _leads_to_records(columns[slot], logged_in)]
    for slot in ranked:
        refusals = [link.refusal for link in as_own_links(columns[slot], logged_in=logged_in)]
        if 2 * refusals.count(None) > len(refusals):
            return slot
    return next((slot for slot in ranked if are_titles(columns[slot])), None)


def as_own_links(links: Sequence[Link], *, logged_in: bool, section: str = "") -> list[OwnLink]:
    """A word that names one record is no verb: `/p/toggle` beside `/p/lamp`. One that all share may be.

    `section` is where this list's records led on another page.
    """
    parts = [_SEPARATORS.split(link.url[len(origin_of(link.url)) :]) for link in links]
    counts = Counter(part for each in dict.fromkeys(map(tuple, parts)) for part in set(each))
    usual = Counter(section_of(link.url) for link in links if not is_command(link.anchor))
    usual[section] += len(links)
    own_links = []
    for link, its in zip(links, parts, strict=True):
        unique = [part for part in its if counts[part] == 1] if len(links) > 1 else []
        names = {
            part for part in its if _is_name(part, link, unique, is_everywhere=1 < counts[part] == len(links))
        }
        route = origin_of(link.url) + "".join(_ANY_ID if part in names else part for part in its)
        # A product named "Delete" has the route of the others. A button in a title's place has not.
        is_button = is_command(link.anchor) and 2 * usual[section_of(link.url)] < len(links)
        refusal = "guarded" if is_button else _refusal(link, route, logged_in)
        own_links.append(OwnLink(link.url, link.anchor, " ".join(unique), refusal))
    return own_links


def are_titles(links: Sequence[Link]) -> bool:
    """Their words differ from record to record, or they are headings."""
    if all(map(is_heading, links)):
        return True
    commonest = Counter(link.anchor for link in links).most_common(1)[0][1]
    commands = sum(text_may_act(link.url, link.anchor) for link in links)
    return (commonest == 1 or 2 * commonest <= len(links)) and 2 * commands < len(links)


def is_heading(link: Link) -> bool:
    """As against a small part of one, as "[link]" is of "By Ann on 3 March [link]"."""
    around = link.element.closest(_HEADINGS)
    if around is None:
        return link.element.select_one(_HEADINGS) is not None
    return len(link.anchor) >= _SHARE_OF_HEADING * len(" ".join(around.text.split()))


def _likeness_to_titles(links: Sequence[Link]) -> tuple[bool, bool, bool, float]:
    in_heading = any(map(is_heading, links))
    is_latest = all(link.element.closest(_LATEST) for link in links)
    return are_titles(links), not is_latest, in_heading, fmean(len(link.anchor) for link in links)


def _leads_to_records(links: Sequence[Link], logged_in: bool) -> bool:
    if any(has_command_class(link.element.attr("class")) for link in (links[0], links[-1])):
        return False
    if not are_titles(links):
        if logged_in:
            return all(_SHOWS.fullmatch(link.anchor) and _is_labelled_or_pictured(link) for link in links)
        return not any(is_command(link.anchor) for link in links)
    # "Feature Brass lamp" at `/items/7/feature`: one verb, in the words and after the id.
    first_words = {link.anchor.partition(" ")[0] for link in links}
    last_steps = {link.url.rstrip("/").rpartition("/")[2] for link in links}
    return not (logged_in and len(links) > 1 and len(first_words) == len(last_steps) == 1)


def _is_labelled_or_pictured(link: Link) -> bool:
    """An icon alone may mean anything."""
    return any(map(str.isalpha, link.anchor)) or link.element.select_one("img:not([src*=icon])") is not None


def _is_name(part: str, link: Link, unique: Collection[str], *, is_everywhere: bool) -> bool:
    word = unquote(part).lower()
    if word in _KINDS_OF_RECORD:
        return not link.url.rstrip("/").endswith(f"/{part}") or not is_everywhere
    if is_also_a_name(word) and (part.isupper() or not is_everywhere):
        return True
    if not is_everywhere and re.sub("[-_+]", " ", word) == link.anchor.lower():
        return True
    if part not in unique:
        return False
    # A `token` is the record's id if nothing else tells the records apart. A `nonce` never is.
    return len(unique) == 1 and (f"={part}" not in link.url or not url_acts(_without_token(link.url)))


def _without_token(url: str) -> str:
    return re.sub(r"(?<=[?&])token=", "id=", url)


def _refusal(link: Link, route: str, logged_in: bool) -> Refusal | None:
    if is_guarded(route, {name: link.element.attr(name) or "" for name in link.element.attrs}):
        return "guarded"
    if url_acts(route):
        return "verb"
    return "editor" if logged_in and opens_editor(route) else None
