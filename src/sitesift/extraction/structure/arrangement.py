"""Learning how to turn the children of like elements into tokens."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from sitesift.extraction.markup.outline import spread, strings_in
from sitesift.extraction.markup.parts import Example, Item, Row, has_words, parts_of, select, text_of
from sitesift.extraction.matching.grid import learn_grid
from sitesift.extraction.matching.headings import learn_disguises, undisguised
from sitesift.extraction.matching.labels import is_table_of_facts
from sitesift.extraction.matching.layout import ROW, TEXT, Layout, Token, telling_shape
from sitesift.extraction.matching.tokens import learn_kinds
from sitesift.extraction.matching.wrappers import unwrapped, usual_spellings
from sitesift.extraction.structure.label_learning import learn_labels
from sitesift.extraction.structure.prose import learn_opening, learn_prose
from sitesift.page.parse import Element

_MOST_CHILDREN = 400  # of each element: a longer list teaches nothing more
_MOST_LINES = 12

Levels = list[list[Token]]  # the tokens of each example


def arrange(examples: Sequence[Example], *, with_labels: bool) -> tuple[Layout, Levels]:
    """A layout that has no slots as yet, and the tokens that it makes of these examples."""
    items = [example.item for example in examples]
    tables = [item for item in items if isinstance(item, Element) and item.tag == "table"]
    if len(tables) == len(items) and (grid := learn_grid(spread(tables, 30))):
        rows = (islice(grid.rows(table), _MOST_CHILDREN) for table in tables)
        return Layout(grid=grid), [[Token(ROW, row) for row in each] for each in rows]
    layout = Layout()
    if isinstance(items[0], Row):
        return layout, [layout.tokens(item) for item in items]

    children = [parts_of(item)[: 2 * _MOST_CHILDREN] for item in items]
    layout.disguises = learn_disguises(children)
    children = [undisguised(parts, layout.disguises) for parts in children]
    layout.wrappable = usual_spellings(children)
    if layout.wrappable:
        children = [unwrapped(parts, layout.wrappable) for parts in children]
    if with_labels:
        layout.labels = learn_labels(children, [example.owner for example in examples])
    pieces = [layout.pieces(parts) for parts in children]
    elements = [[piece for piece in each if isinstance(piece, Element)] for each in pieces]
    layout.kinds, kinds = learn_kinds(elements, [example.page for example in examples])

    def tokenized() -> Levels:
        return [
            [layout.token(p, kinds[p] if isinstance(p, Element) else None) for p in each] for each in pieces
        ]

    levels = tokenized()
    layout.shaped = _shaped_tokens(levels)
    if layout.shaped:
        levels = tokenized()
    named = [[token for token in tokens if token.name] for tokens in levels]
    layout.prose = learn_prose(named)
    layout.opening = learn_opening(named, layout.prose)
    return layout, [layout.join_prose(tokens) for tokens in levels]


def _shaped_tokens(levels: Levels) -> set[str]:
    """Like siblings that hold different kinds of value, such as the lines of an address, or one table
    of facts among tables of other things."""
    mixed: Counter[str] = Counter()
    holders: Counter[str] = Counter()
    for tokens in spread(levels, 20):
        by_name: dict[str, list[Item]] = defaultdict(list)
        for token in tokens:
            if token.name and not token.label:
                by_name[token.name].append(token.item)
        if "br" not in by_name:
            by_name.pop(TEXT, None)  # pieces of one line
        for name, items in by_name.items():
            if not 1 < len(items) <= _MOST_LINES:
                continue
            if all(strings_in(item) <= 1 for item in items):
                holders[name] += 1
                mixed[name] += len({telling_shape(item) for item in items if has_words(text_of(item))}) > 1
            elif all(select(item, "table") for item in items):
                holders[name] += 1
                mixed[name] += sum(isinstance(i, Element) and is_table_of_facts(i) for i in items) == 1
    return {name for name, count in mixed.items() if count >= 0.6 * holders[name]}
