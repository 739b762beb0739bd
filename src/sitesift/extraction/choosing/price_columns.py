"""Of a record's sums of money, one column for the price to pay and one for the price before a discount."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.markup.prices import DEEPEST_CUT, Sum, is_other_sum, payable, prices_in
from sitesift.extraction.markup.shapes import MONEY
from sitesift.extraction.markup.values import PRICES
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.structure.alignment import Node, make_id

_PRICE_WORDS = frozenset("price sale regular now our special current from starting each".split())
_LONGEST = 70  # of the text around a record's prices
_FARTHEST = 4  # steps between a price and its discount


def price_columns(columns: Sequence[Candidate]) -> list[Candidate]:
    """The columns, with those two in place of the ones that they are made of. They have been scored."""
    sums = {column: found for column in columns if _is_money(column) and (found := _sums(column))}
    proper = [column for column in sums if not _is_other(column, sums[column])]
    standing = [column for column in proper if not _is_old(column, sums[column])]
    if not standing:
        return list(columns)
    main = max(standing, key=lambda column: column.score * len(column.values))
    family = [main]
    for column in sorted(proper, key=lambda column: -len(column.values)):
        if column is not main and _belongs(column, family, sums):
            family.append(column)
    places = [each for column in family for each in (column, *column.variants)]
    places += [replace(main, node=node, values={}, variants=[]) for node in _kept_for_discounts(main)]
    found = {
        row: [each for column in family for each in sums[column].get(row, ())]
        for c in family
        for row in c.values
    }
    made = []
    for pick in ("price", "old_price"):
        recipe = Recipe([make_id(each.node.id, PRICES) for each in places if each.node], pick)
        cells = ((row, recipe.cell({recipe.fields[0]: found[row]})) for row in sorted(found))
        if values := {row: [cell] for row, cell in cells if isinstance(cell, str)}:
            variants = [replace(each, read=PRICES) for each in places[1:]]
            name = pick if pick == "old_price" or len({c.label for c in family}) > 1 or not main.label else ""
            made.append(
                replace(main, read=PRICES, values=values, recipe=recipe, variants=variants, name=name)
            )
    # Its old reading is kept, hidden, only where it has more words than these.
    kept = {text for column in made for text in column.texts}
    for column in family:
        column.spare = True
    return [column for column in columns if column not in family or not kept.issuperset(column.texts)] + made


def _kept_for_discounts(price: Candidate) -> list[Node]:
    """Elements beside the price and styled like it, which were empty in every row."""
    assert price.node
    own = price.node
    near = (child for node in islice(own.trail(), 1, 3) for child in node.children)
    return [
        node
        for node in near
        if not node.texts
        and node.tag == own.tag
        and len(node.features & own.features) > len(own.features) / 3
    ]


def _is_money(column: Candidate) -> bool:
    if (
        column.source != "text"
        or column.spare
        or column.recipe.cuts
        or column.length > _LONGEST
        or column.unseen
    ):
        return False
    rests = [MONEY.subn("", text) for text in column.texts]
    return fmean(count > 0 and len(rest) <= (20 if count > 1 else 16) * count for rest, count in rests) > 0.5


def _sums(column: Candidate) -> dict[int, list[Sum]]:
    found: dict[int, list[Sum]] = {}
    for each in (column, *column.variants):
        for row in each.node.items if each.node else ():
            assert each.node
            found.setdefault(row, []).extend(one for item in each.node.values(row) for one in prices_in(item))
    return {row: sums for row, sums in found.items() if sums}


def _is_old(column: Candidate, sums: dict[int, list[Sum]]) -> bool:
    return fmean(payable(each) is None for each in sums.values()) > 0.8


def _is_other(column: Candidate, sums: dict[int, list[Sum]]) -> bool:
    classes = " ".join(feature for node in column.wrappers for feature in node.features)
    own = fmean(all(one.other and one.amount for one in each) for each in sums.values()) > 0.6
    return own or is_other_sum(f"{column.label} {column.before} $1 {column.after}", classes)


def _belongs(
    column: Candidate, family: Sequence[Candidate], sums: dict[Candidate, dict[int, list[Sum]]]
) -> bool:
    """It stands in for the price where that is missing, or stands beside it only now and then, or is struck
    out.
    """
    main = family[0]
    assert column.node and main.node
    prices = {row: payable([each for c in family for each in sums[c].get(row, ())]) for row in column.values}
    ratios = [
        each.amount / (price.amount or 1)
        for row, price in prices.items()
        if price
        for each in sums[column].get(row, ())
        if each.amount
    ]
    if _is_old(column, sums[column]):
        return _steps(column.node, main.node) <= 2 * _FARTHEST and all(
            ratio < 1 / DEEPEST_CUT for ratio in ratios
        )
    if not _is_plain(column) or not (_is_plain(main) or column.label == main.label):
        return False
    if len(ratios) <= 0.1 * len(prices) or all(ratio == 1 for ratio in ratios):
        return _steps(column.node, main.node) <= 3 * _FARTHEST
    occasional = len(column.values) != len(main.values) or bool(column.roles & main.roles & {"price"})
    near = _steps(column.node, main.node) <= _FARTHEST
    return near and occasional and all(DEEPEST_CUT < ratio < 1 / DEEPEST_CUT for ratio in ratios)


def _is_plain(column: Candidate) -> bool:
    """Nothing calls it another price than the item's own, as "Club price" or "More offers from" would."""
    wording = " ".join([column.label, column.before, *(MONEY.sub("", text) for text in column.texts[:5])])
    return _PRICE_WORDS.issuperset(word for word in words_of(wording) if len(word) > 2)


def _steps(one: Node, other: Node) -> int:
    return len(set(one.trail()) ^ set(other.trail()))
