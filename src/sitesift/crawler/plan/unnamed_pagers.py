"""Pagers whose URLs have no word for paging: "Next" to `/shop/2`, "3" to `/list-3.html`."""

import re
from collections import defaultdict
from collections.abc import Collection

from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.plan.url_groups import arranges, settings_of
from sitesift.pager_labels import is_onward
from sitesift.urls import host_of, plain_path

_ENDING = re.compile(r"(?:\.html?|/)$")
_NUMBER = re.compile(r"[-_/,]\W?[a-z]{0,2}(\d{1,6})(?:\.html?|/)?$")
_NUMBER_IN_QUERY = re.compile(r"=\d+(?:&|$)")


def unnamed_pagers(facts: PageFacts, *, is_start: bool, is_part: bool) -> set[str]:
    """`/item/5` may say "Next" to `/item/6`, so a number counts on only from a page that is a part."""
    url = facts.page.url
    own = _NUMBER.search(url) if is_part else None
    stem = url[: own.start()] if own else _ENDING.sub("", url)
    found = set()
    for link, anchor in facts.links.items():
        if link.startswith(stem) and (number := _NUMBER.match(link, len(stem))):
            is_pager = anchor == number[1] or is_onward(anchor)
        else:  # a tracker's front page goes on as `/issue?@startwith=50`
            is_near = (is_start or is_part) and "?" in link and host_of(link) == host_of(url)
            is_pager = is_near and bool(_NUMBER_IN_QUERY.search(link)) and is_onward(anchor)
        if is_pager:
            found.add(link)
    return found


def possible_pager(facts: PageFacts, records: Collection[str]) -> str | None:
    """A link below the records to `?sivu=2` or `?von=20`, in words that we do not know.

    A filter such as `?label=2` has other values beside it, which do not count on in steps of a page.
    """
    own, path = settings_of(facts.page.url), plain_path(facts.page.url)
    values: dict[str, dict[str, str]] = defaultdict(dict)  # links, by their one new parameter and its value
    below: set[str] = set()
    for link in facts.links:
        if link in records:
            below.clear()
        elif plain_path(link) == path and len(added := settings_of(link) - own) == 1:
            ((name, value),) = added
            values[name][value] = link
            below.add(link)
    for name, links in values.items():
        steps = {str(len(records) * page) for page in range(len(links) + 1)}
        second = links.get("2") if len(links) == 1 else None
        onward = second or (links.get(str(len(records))) if steps.issuperset(links) else None)
        if onward in below and not arranges(name):
            return onward
    return None
