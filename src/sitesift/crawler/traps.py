"""Stop asking for URLs of a kind that keeps giving nothing new.

A URL has traits: its shape, its folder, each parameter, its file type, and being linked only from repeats
of one page. A trait is spent after a streak of repeats of one text. URLs with a spent trait are held back,
but for a thinning sample; if a sample brings something new, all of them are released.
"""

import mimetypes
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache
from typing import Literal, NamedTuple

from sitesift.crawler.url_text import repeated_folders
from sitesift.store.addresses import Address
from sitesift.urls import host_of, path_of, url_shape

# Repeats in a row that spend a trait. A folder holds many kinds of page, so it is given longer.
_STREAKS = {"shape": 8, "parameter": 8, "via": 8, "folder": 24, "type": 3}
# A trait that has paid is allowed a streak as long as its count of distinct pages, up to this.
_LONGEST_STREAK = 100
# `/docs/docs/` happens; a path that repeats this many of its own names comes from a relative link.
_MOST_REPEATED_FOLDERS = 4
_MOST_TRAITS = 50_000


class Trait(NamedTuple):
    kind: Literal["shape", "parameter", "folder", "via", "type"]
    name: str


class Hold(NamedTuple):
    kind: str  # of failure
    reason: str


class Traps:
    def __init__(self) -> None:
        self._distinct: Counter[Trait] = Counter()
        self._streaks: dict[Trait, Counter[int]] = defaultdict(Counter)  # by the id of the page repeated
        self._spent: set[Trait] = set()
        self._held: dict[Trait, list[int]] = defaultdict(list)
        self._asked: Counter[Trait] = Counter()
        self._suspects: dict[int, Trait] = {}  # by URL id
        self._linkers: dict[int, Address] = {}  # by a suspect's id, the repeat that linked to it

    def hold(self, address: Address) -> Hold | None:
        """Why this URL is not worth a request, if it is not."""
        if address.key.count("/") > _MOST_REPEATED_FOLDERS and (
            repeated_folders(path_of(address.url)) >= _MOST_REPEATED_FOLDERS
        ):
            return Hold("trap", f"paths on {host_of(address.url)} that keep growing")
        if not self._spent:
            return None
        trait = next((trait for trait in self._traits(address) if trait in self._spent), None)
        if trait is None:
            return None
        self._asked[trait] += 1
        asked = self._asked[trait]
        if trait.kind != "via" and asked >= 4 and asked.bit_count() == 1:  # the 4th, the 8th, the 16th...
            return None
        self._held[trait].append(address.id)
        if trait.kind == "type":
            return Hold("not a page", f"not fetched, as other {trait.name} files were not pages")
        links = "links from repeats of " if trait.kind == "via" else ""
        return Hold("trap", f"{links}{trait.name} kept repeating the same text")

    def note_distinct(self, address: Address, links: Collection[int] = ()) -> list[int]:
        """A URL gave something new, and links to these ids. Returns the ids that are now released."""
        released: list[int] = []
        if len(self._distinct) > _MOST_TRAITS:  # most are the shapes of single pages
            self._distinct = Counter(dict(self._distinct.most_common(_MOST_TRAITS // 10)))
        traits = self._traits(address)
        linker = self._linkers.pop(address.id, None)
        if linker and not address.key.startswith(linker.key):  # list pages may differ only in their links
            traits += self._traits(linker)
        for trait in traits:
            self._distinct[trait] += 1
            if self._streaks.pop(trait, None):
                self._spent.discard(trait)
                self._asked.pop(trait, 0)
                released += self._held.pop(trait, ())
        self._suspects.pop(address.id, None)
        for url_id in self._suspects.keys() & links if self._suspects else ():
            held = self._held.get(self._suspects.pop(url_id), [])
            if url_id in held:
                held.remove(url_id)
                released.append(url_id)
        return released

    def note_repeat(self, address: Address, original: Address, fresh_links: Collection[int]) -> None:
        """A "not found" page is given as its own original."""
        innocent = _parameters(address.key) & _parameters(original.key)
        blameless = {_parameter_trait(url_shape(address.url), pair) for pair in innocent}
        for trait in self._traits(address):
            if trait.kind != "type" and trait not in blameless:
                # A parameter that changes no page is useless. But a folder of copies of different pages,
                # such as a translation under way, may hold a page of its own anywhere.
                self._strike(trait, 0 if trait.kind == "parameter" or original is address else original.id)
        self._suspects.pop(address.id, None)
        self._linkers.pop(address.id, None)
        self._linkers.update(dict.fromkeys(fresh_links, address))
        self._suspects.update(dict.fromkeys(fresh_links, Trait("via", original.url)))

    def suspects(self, address: Address) -> bool:
        """Whether only repeats link to it."""
        return address.id in self._suspects

    def note_not_a_page(self, address: Address) -> None:
        for trait in self._traits(address):
            if trait.kind == "type":
                self._strike(trait, 0)

    def _strike(self, trait: Trait, text: int) -> None:
        self._streaks[trait][text] += 1
        paid = 0 if trait.kind == "via" else min(self._distinct[trait], _LONGEST_STREAK)
        if self._streaks[trait][text] >= max(_STREAKS[trait.kind], paid):
            self._spent.add(trait)

    def _traits(self, address: Address) -> list[Trait]:
        shape = url_shape(address.url)
        traits = [self._suspects[address.id]] if address.id in self._suspects else []
        traits.append(Trait("shape", shape))
        if "?" in address.key:
            return traits + sorted({_parameter_trait(shape, pair) for pair in _parameters(address.key)})
        traits.append(Trait("folder", f"{shape.rstrip('/').rpartition('/')[0]}/*"))
        name = address.key.rpartition("/")[2]
        if (suffix := name[name.rfind(".") :].lower()) in _other_files() and ":" not in name:  # `File:a.png`
            traits.append(Trait("type", f"{host_of(address.url)}/*{suffix}"))
        return traits


def _parameters(key: str) -> set[str]:
    return set(filter(None, key.partition("?")[2].split("&")))


def _parameter_trait(shape: str, pair: str) -> Trait:
    return Trait("parameter", f"{shape.partition('?')[0]}?{pair.partition('=')[0]}=")


@cache
def _other_files() -> set[str]:
    """The suffixes of files that are seldom pages."""
    return {suffix for suffix, media in mimetypes.types_map.items() if "html" not in media} | {
        ".gz",
        ".xz",
        ".7z",
    }
