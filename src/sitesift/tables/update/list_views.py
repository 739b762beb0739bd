"""Lists that are views of other lists, and the ways in which they link to one item."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from sitesift.page.sameness import path_and_query
from sitesift.tables.keys import KeyRule, without_parameters
from sitesift.tables.update.copies import Copies
from sitesift.urls import is_paging, parameters_of

_DIGITS = re.compile(r"\d+")


def views_among(keys: Mapping[str, set[str]]) -> set[str]:
    """The lists that mostly show what other lists show. `keys` are their rows', by their addresses.

    Lists at different paths count only beside one that has most of the items. Without such a list they
    are separate things, such as the pages of a manual, whose rows may well be equal.
    """
    whole = defaultdict[str, set[str]](set)  # `/2` and `/3` may be pages of one list
    for address, own in keys.items():
        whole[_DIGITS.sub("", address)] |= own
    has_main = 2 * max(map(len, whole.values()), default=0) >= len(set().union(*whole.values()))
    groups = defaultdict(list)
    for address in keys:
        groups["" if has_main else address.partition("?")[0]].append(address)
    views = set[str]()
    for addresses in (addresses for addresses in groups.values() if len(addresses) > 1):
        counts = Counter(chain.from_iterable(keys[address] for address in addresses))
        shared = {key for key, count in counts.items() if count > 1}
        views.update(address for address in addresses if 2 * len(keys[address] & shared) > len(keys[address]))
    return views


def is_detour(link: str, plain: str) -> bool:
    """`/sale/products/elm` beside `/products/elm`, or `/commit/docs?id=4a7` beside `/commit/?id=4a7`."""
    (path, query), (plain_path, plain_query) = path_and_query(link), path_and_query(plain)
    is_below = bool(query) and query == plain_query and path.startswith(plain_path.rstrip("/") + "/")
    return is_below or path.endswith("/" + plain_path.partition("/")[2])


def link_key(link: str, page: str, rule: KeyRule, copies: Copies) -> str:
    """The address by which an item is known, from its link on the list at `page`."""
    if rule.whole_pages and ("#" in link or "?" in link):
        address = link.partition("#")[0]
        paging = [name for name, value in parameters_of(address) if is_paging(name, value)]
        first = without_parameters(address, paging)
        link = first if copies.page_of(first) else address
    if "?" in link and not copies.page_of(link):
        link = without_parameters(copies.without_additions(link, page), rule.idle_parameters)
    return copies.key_on(page, link)
