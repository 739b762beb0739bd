"""Tokens with context: which children of an element are the same thing from page to page.

A token is a tag with the classes and ids that prove stable. Its context is the slot of its parent.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sitesift.extraction.markup.features import features, is_opaque
from sitesift.extraction.markup.outline import Marks, common, is_rich, outline, overlap, spread
from sitesift.extraction.markup.parts import BLOCKS
from sitesift.extraction.markup.prices import OLD
from sitesift.extraction.matching.wrappers import WRAPPING_TAGS
from sitesift.page.parse import Element

# Outlines this alike belong to the same kind of record.
_ALIKE = 0.6
# In this share of its parents, once each, an element has a place of its own.
_STEADY = 0.8
_MOST_SPELLINGS = 150
# These tags mean the same whatever class is put on them.
_TELLING_TAGS = frozenset(("h1", "li", "tr", "td", "dd", "dt", "img", "time", "table", "tbody"))
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True)
class Kind:
    token: str
    tag: str
    core: list[str] = field(default_factory=list)  # the features that every member had
    seen: list[list[str]] = field(default_factory=list)  # each set of features that a member had


def holds_more(element: Element) -> bool:
    """With marked elements inside, a loose match is safe: they must match too before anything is read."""
    return element.select_one("[class],[id]") is not None and element.select_one(BLOCKS) is not None


def match_kind(kinds: Sequence[Kind], element: Element) -> tuple[str | None, bool]:
    """The element's token, and whether it is spelled just as when it was learned."""
    tag, found = element.tag, features(element)
    mine = [kind for kind in kinds if kind.tag == tag]
    known = found.intersection(feature for kind in mine for seen in kind.seen for feature in seen)
    strange = {f for f in found - known if f[0] != "#" and not is_opaque(f) and not _DIGITS.search(f)}
    roomy = holds_more(element)
    named = tag in WRAPPING_TAGS and any(f[0] == "#" and not _DIGITS.search(f) for f in found - known)
    if known or not strange or roomy or tag in _TELLING_TAGS:
        for kind in mine:
            if any(known == frozenset(seen) for seen in kind.seen):
                return kind.token, not (strange or (named and not known))
    within = [kind for kind in mine or kinds if kind.core and found.issuperset(kind.core)]
    if within:
        return max(within, key=lambda kind: len(kind.core)).token, False
    if loose := [kind for kind in mine if not kind.core and len(kind.seen) > 1 and tag == "a"]:
        return loose[0].token, False
    near = sorted(((max(overlap(found, frozenset(s)) for s in k.seen), k.token) for k in mine), reverse=True)
    if near and near[0][0] > (0.0 if roomy else 0.5) and (len(near) == 1 or near[0][0] > near[1][0]):
        return near[0][1], False
    return None, False


@dataclass
class _Cluster:
    spellings: list[Marks]
    members: list[Element]
    parents: Counter[int]

    @cached_property
    def outline(self) -> Marks:
        return common([outline(member) for member in spread(self.members, 6)])

    @cached_property
    def rich(self) -> bool:
        return is_rich(self.members)

    @property
    def core(self) -> Marks:
        return frozenset.intersection(*self.spellings)

    @property
    def repeats(self) -> bool:
        return max(self.parents.values()) > 1

    def is_steady(self, parents: int) -> bool:
        return parents > 1 and not self.repeats and len(self.parents) >= _STEADY * parents

    def meets(self, other: "_Cluster") -> bool:
        return not self.parents.keys().isdisjoint(other.parents)


def learn_kinds(
    children: Sequence[Sequence[Element]], pages: Sequence[int]
) -> tuple[list[Kind], dict[Element, str]]:
    """Sort the children of like parents into kinds. `pages` says which page each parent is on."""
    by_tag: dict[str, list[tuple[int, Element, Marks]]] = defaultdict(list)
    for parent, elements in enumerate(children):
        for element in elements:
            by_tag[element.tag].append((parent, element, features(element)))
    kinds: list[Kind] = []
    tokens: dict[Element, str] = {}
    for tag, members in by_tag.items():
        for cluster in _merge(_by_spelling(members, pages), len(children)):
            core = sorted(cluster.core)
            token = tag + "".join(_telling(core))
            if taken := sum(kind.token.partition("~")[0] == token for kind in kinds):
                token += f"~{taken + 1}"
            kinds.append(Kind(token, tag, core, sorted(map(sorted, cluster.spellings))))
            tokens.update(dict.fromkeys(cluster.members, token))
    return kinds, tokens


def _telling(core: list[str]) -> list[str]:
    return sorted(
        core,
        key=lambda feature: (is_opaque(feature), bool(_DIGITS.search(feature)), feature[0] == ".", feature),
    )[:2]


def _by_spelling(members: list[tuple[int, Element, Marks]], pages: Sequence[int]) -> list[_Cluster]:
    holders: dict[str, list[int]] = defaultdict(list)
    for parent, _, found in members:
        for feature in found:
            holders[feature].append(parent)
    stable = {feature for feature, parents in holders.items() if _is_stable(feature, parents, pages)}
    clusters: dict[Marks, _Cluster] = {}
    for parent, element, found in members:
        spelling = found & stable
        if spelling not in clusters:
            clusters[spelling] = _Cluster([spelling], [], Counter())
        clusters[spelling].members.append(element)
        clusters[spelling].parents[parent] += 1
    return sorted(clusters.values(), key=lambda cluster: -len(cluster.members))


def _is_stable(feature: str, parents: list[int], pages: Sequence[int]) -> bool:
    """Ids, hashes and numbered classes must prove themselves by coming back. Words need not."""
    numbered = is_opaque(feature) or _DIGITS.search(feature) is not None
    if feature[0] != "#" and not numbered:
        return True
    if len(pages) == 1:
        return len(parents) > 1 or not numbered
    if pages[0] == pages[-1] or feature[0] == "#":
        return len(set(parents)) >= max(2, len(pages) // (2 if numbered else 4))
    return len({pages[parent] for parent in parents}) > 1


def _merge(spelled: list[_Cluster], parents: int) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    for new in spelled:
        rivals = clusters[:_MOST_SPELLINGS]
        beside = {f for old in rivals if old.meets(new) for spelling in old.spellings for f in spelling}
        fit, best = max(
            ((_fit(old, new, beside, parents), -i) for i, old in enumerate(rivals)), default=(0, 0)
        )
        if fit:
            home = clusters[-best]
            home.spellings += new.spellings
            home.members += new.members
            home.parents += new.parents
        else:
            clusters.append(new)
    return clusters


def _is_variant(first: str, second: str) -> bool:
    """`.user` and `.user-online`."""
    short, long = sorted((first, second), key=len)
    return len(short) > 5 and long.startswith((f"{short}-", f"{short}_"))


def _place(element: Element) -> list[str]:
    return [each.tag for each in element.previous_siblings if isinstance(each, Element)][:3]


def _wordy(spelling: Marks) -> Marks:
    return frozenset(feature for feature in spelling if not _DIGITS.search(feature))


def _fit(old: _Cluster, new: _Cluster, beside: set[str], parents: int) -> float:
    """How well `new` passes for `old` in another state; 0 if it does not. Its siblings have `beside`."""
    mine, its = new.core, old.core
    shared = mine & its
    if not (old.rich and new.rich) and any(map(OLD.search, mine)) != any(map(OLD.search, its)):
        return 0  # a price that is struck out is never the price in another state
    alike = old.rich and new.rich and overlap(old.outline, new.outline) >= _ALIKE
    if (
        (plain := _wordy(mine))
        and plain == _wordy(its)
        and (old.repeats or new.repeats)
        and not any(map(is_opaque, mine ^ its))
    ):
        return 3  # they differ only in numbered classes
    if (
        old.repeats
        and new.repeats
        and old.parents == new.parents
        and mine - its
        and its - mine
        and sum(old.parents.values()) > 4
    ):
        return 0  # as many of the one as of the other, everywhere: two cells of each record
    if not old.meets(new):
        # Never side by side: the same thing, if it has a class or an inside that only these two have.
        if shared - beside or alike or any(_is_variant(a, b) for a in mine - beside for b in its):
            return overlap(mine, its) + alike + 0.01
        # A link is often classed by what it leads to.
        is_link = old.members[0].tag == "a" and not (old.repeats or new.repeats)
        return (
            0.01
            if is_link and _place(old.members[0]) == _place(new.members[0]) and len(mine) == 1 >= len(its)
            else 0
        )
    renumbered = mine != its and {_DIGITS.sub("", f) for f in mine} == {_DIGITS.sub("", f) for f in its}
    if alike and (renumbered or not (old.is_steady(parents) and new.is_steady(parents))):
        related = shared or renumbered or not mine or not its or (old.repeats and new.repeats)
        return 1 + overlap(mine, its) if related else 0
    dressed = shared and (mine >= its or mine <= its) and not (old.rich or new.rich)
    if dressed and old.repeats and old.members[0].tag == "li" and not new.repeats:
        return overlap(mine, its)
    return (
        overlap(mine, its) if dressed and old.repeats and not (new.is_steady(parents) or new.repeats) else 0
    )
