"""Which children of like parents are the same thing, from record to record or from page to page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sitesift.extraction.markup.features import features, is_opaque, is_wordy
from sitesift.extraction.markup.outline import Marks, common, outline, overlap, spread
from sitesift.extraction.markup.prices import is_old
from sitesift.page.parse import Element

_ALIKE = 0.6  # of two outlines
_STEADY = 0.8  # in this share of its parents, once each, an element has a place of its own
_MOST_RIVALS = 60


@dataclass(eq=False)
class SiblingKind:
    tag: str
    spellings: list[Marks]
    members: list[Element]
    parents: Counter[int]

    @cached_property
    def outline(self) -> Marks:
        return common([outline(member) for member in spread(self.members, 4)], 0.4)

    @cached_property
    def is_old_price(self) -> bool:
        return len(self.members[0].text) < 100 and is_old(self.members[0])

    @property
    def repeats(self) -> bool:
        return len(self.members) > len(self.parents)

    @property
    def name(self) -> str:
        """Its tag and the most telling of the features that all its members have."""
        core = frozenset.intersection(*self.spellings)
        telling = sorted(core, key=lambda feature: (not is_wordy(feature), feature[0] == ".", feature))
        return self.tag + "".join(telling[:2])

    def is_steady(self, parents: int) -> bool:
        return parents > 1 and not self.repeats and len(self.parents) >= _STEADY * parents

    def meets(self, other: "SiblingKind") -> bool:
        return not self.parents.keys().isdisjoint(other.parents)


def sibling_kinds(children: Sequence[Sequence[Element]], pages: Sequence[int]) -> list[SiblingKind]:
    """`children` has a list for each parent, and `pages` says which page that parent is on."""
    by_tag: dict[str, list[tuple[int, Element, Marks]]] = defaultdict(list)
    for parent, elements in enumerate(children):
        for element in elements:
            by_tag[element.tag].append((parent, element, features(element)))
    return [
        kind
        for tag, each in by_tag.items()
        for kind in _merged(_by_spelling(tag, each, pages), len(children))
    ]


def _by_spelling(
    tag: str, members: list[tuple[int, Element, Marks]], pages: Sequence[int]
) -> list[SiblingKind]:
    holders: dict[str, list[int]] = defaultdict(list)
    for parent, _, found in members:
        for feature in found:
            holders[feature].append(parent)
    stable = {feature for feature, parents in holders.items() if _is_stable(feature, parents, pages)}
    kinds: dict[Marks, SiblingKind] = {}
    for parent, element, found in members:
        spelling = found & stable
        if spelling not in kinds:
            kinds[spelling] = SiblingKind(tag, [spelling], [], Counter())
        kinds[spelling].members.append(element)
        kinds[spelling].parents[parent] += 1
    return sorted(kinds.values(), key=lambda kind: -len(kind.members))


def _is_stable(feature: str, parents: list[int], pages: Sequence[int]) -> bool:
    """Ids, hashes and numbered classes must prove themselves by coming back. Words need not."""
    if feature[0] != "#" and is_wordy(feature):
        return True
    if len(pages) == 1:
        return len(parents) > 1 or is_wordy(feature)
    if pages[0] == pages[-1] or feature[0] != ".":
        return len(set(parents)) >= max(2, len(pages) // (4 if is_wordy(feature) or feature[0] == "." else 2))
    return len({pages[parent] for parent in parents}) > 1


def _merged(spelled: list[SiblingKind], parents: int) -> list[SiblingKind]:
    kinds: list[SiblingKind] = []
    for new in spelled:
        rivals = kinds[:_MOST_RIVALS]
        beside = {f for old in rivals if old.meets(new) for spelling in old.spellings for f in spelling}
        fit, best = max(
            ((_fit(old, new, beside, parents), -i) for i, old in enumerate(rivals)), default=(0, 0)
        )
        if fit:
            home = kinds[-best]
            home.spellings += new.spellings
            home.members += new.members
            home.parents += new.parents
        else:
            kinds.append(new)
    return kinds


def _fit(old: SiblingKind, new: SiblingKind, beside: set[str], parents: int) -> float:
    """How well `new` passes for `old` in another state; 0 if it does not. Its siblings have `beside`."""
    mine, its = new.spellings[0], old.spellings[0]
    if old.is_old_price != new.is_old_price:
        return 0
    alike = min(len(old.outline), len(new.outline)) > 1 and overlap(old.outline, new.outline) >= _ALIKE
    if not old.meets(new):
        # Never side by side: the same thing, if it has a class or an inside that only these two have.
        unnamed = all(map(is_opaque, mine | its)) and old.outline == new.outline and not beside
        if new.tag == "td" or (mine & its) - beside or alike or unnamed:
            return overlap(mine, its) + alike + 0.01
        return 0
    if new.tag == "td":
        return 0.01  # cells go by position
    if old.is_steady(parents) and new.is_steady(parents):
        return 0
    # Side by side: members of one list, if they have the same words, or are alike inside.
    same_words = set(filter(is_wordy, mine)) == set(filter(is_wordy, its)) and not any(
        map(is_opaque, mine ^ its)
    )
    dressed = old.repeats and not new.is_steady(parents) and bool(mine & its) and (mine >= its or mine <= its)
    listed = new.tag in ("li", "tr", "option") and old.repeats and not new.is_steady(parents)
    return overlap(mine, its) + 0.01 if same_words or dressed or (alike and (mine & its or listed)) else 0
