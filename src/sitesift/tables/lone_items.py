"""A list of addresses on many sites, each about one thing, is one table and not a table for each site."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sitesift.extraction.meaning.vocabulary import ROLES
from sitesift.extraction.schema import TableSpec
from sitesift.tables.hints import Learned

_FEWEST_KINDS = 3
_MOST_PAGES = 5  # a kind with more has a table of its own, with all its columns
_USUAL = 0.2  # of the kinds have a role, for it to be a column


class LoneItems(NamedTuple):
    kinds: list[Learned]
    name: str
    fields: list[str]


def lone_items(learned: Sequence[Learned]) -> LoneItems | None:
    """The kinds of a few pages each, with the roles that they have in common. Most must be single pages."""
    kinds = [each for each in learned if _main(each).per == "page" and len(each.pages) <= _MOST_PAGES]
    if len(kinds) < _FEWEST_KINDS or 2 * sum(len(each.pages) == 1 for each in kinds) < len(kinds):
        return None
    counts = Counter(role for each in kinds for role in {column.role for column in _main(each).shown})
    fields = [role.name for role in ROLES if counts[role.name] >= _USUAL * len(kinds)]
    # A name that is taken gets its site's name, or a number, after it.
    names = [_main(each).name for each in kinds]
    uses = {
        name: sum(other == name or other.startswith(f"{name}_") for other in names) for name in names[:20]
    }
    name = max(uses, key=uses.__getitem__)
    return LoneItems(kinds, name if 2 * uses[name] > len(kinds) else "items", fields) if fields else None


def _main(kind: Learned) -> TableSpec:
    return min(kind.template.tables, key=lambda spec: spec.hidden)
