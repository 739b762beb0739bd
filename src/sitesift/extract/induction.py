"""Learning a layout: line up the children of like elements, then do the same inside each slot."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from sitesift.extract import values
from sitesift.extract.features import class_features
from sitesift.extract.fields import Field, Step, Trail, make_id
from sitesift.extract.grid import learn_grid
from sitesift.extract.label_learning import learn_labels
from sitesift.extract.labels import Labelled
from sitesift.extract.layout import LABEL, PROSE, ROW, TEXT, Layout, Slot, Token, records
from sitesift.extract.outline import spread
from sitesift.extract.parts import HEADINGS, INLINE, Example, Item, Row, Run, has_words, parts_of, raw_text, text_of
from sitesift.extract.positions import assign
from sitesift.extract.prose import learn_prose
from sitesift.extract.scattered import find_scattered, learn_scattered
from sitesift.extract.slots import plan_slots, shaped_tokens
from sitesift.extract.tokens import learn_kinds
from sitesift.extract.value_learning import attribute_reads, is_one_value, text_read
from sitesift.extract.wrappers import unwrapped, usual_spellings
from sitesift.page.parse import Element

# Bounds that keep learning quick on any input.
_MOST_EXAMPLES = 120
_MOST_CHILDREN = 600
_DEEPEST = 80
_MOST_FIELDS = 3000
# Text that is the same on every page is template. A short piece may be a value that the sample never varied.
_SHORT = 100
_USUAL = 0.7


class Induction:
    """Learns the slots under a page's body, and notes every field that it meets."""

    def __init__(self) -> None:
        self.fields: list[Field] = []
        self._records = count()
        self._pages = 0

    def learn(self, bodies: Sequence[Element]) -> Slot:
        root = Slot("body")
        self._pages = len(bodies)
        self._fill(root, [Example(body, page, page) for page, body in enumerate(bodies)], ())
        for slot in learn_scattered(bodies):
            found = [(page, element) for page, body in enumerate(bodies) for element in find_scattered(slot, body)]
            slot.list_id = make_id("anywhere", *slot.profile)
            step = Step(slot.token, found[0][1].tag, tuple(sorted(class_features(found[0][1].attr("class") or ""))), list_id=slot.list_id)
            self._fill(slot, [Example(element, next(self._records), page) for page, element in found], (step,))
            root.scattered.append(slot)
        return root

    def _fill(self, slot: Slot, examples: Sequence[Example], trail: Trail) -> None:
        """Decide what to read from a slot, given what stood in it."""
        examples = spread(examples, _MOST_EXAMPLES)
        items = [example.item for example in examples]
        labelled = bool(trail and trail[-1].label)
        texts = [raw_text(item) for item in items]
        wordy = any(not text.isspace() for text in texts if text)
        if len(self.fields) > _MOST_FIELDS or (not labelled and _is_template(items, texts, trail)):
            return
        whole = wordy and bool(trail) and (len(trail) > _DEEPEST or is_one_value(items, labelled))
        if not whole and len(trail) <= _DEEPEST:
            layout, levels = self._arrange(examples)
            whole = wordy and bool(trail) and _is_all_prose(levels) and (labelled or not layout.has_paragraphs)
            if not whole and any(levels):
                slot.layout = layout
        section = labelled and slot.layout is not None and _is_section(trail[-1], slot.layout)
        if whole or section or (slot.layout and _is_a_run_of_names(levels)):
            self._add(slot, text_read(items), trail)
        for read in attribute_reads(items, whole):
            self._add(slot, read, trail)
        if slot.layout:
            self._descend(slot.layout, levels, examples, trail)

    def _add(self, slot: Slot, read: str, trail: Trail) -> None:
        kind = "text" if read in values.TEXT_READS else read
        slot.fields[read] = make_id(*(step.key for step in trail), kind)
        self.fields.append(Field(slot.fields[read], trail, read, len(self.fields)))

    def _arrange(self, examples: Sequence[Example]) -> tuple[Layout, list[list[Token]]]:
        """How to turn these elements' children into tokens, and the tokens."""
        layout = Layout()
        items = [example.item for example in examples]
        tables = [item for item in items if isinstance(item, Element) and item.tag == "table"]
        if len(tables) == len(items) and (grid := learn_grid(spread(tables, 30))):
            layout.grid = grid
            rows = (
                [Token(ROW, row) for row, _ in zip(grid.rows(t), range(_MOST_CHILDREN), strict=False)]
                for t in tables
            )
            return layout, list(rows)
        if isinstance(items[0], Row):
            return layout, [layout.tokens(item) for item in items]
        children = [parts_of(item)[: 2 * _MOST_CHILDREN] for item in items]
        if usual := usual_spellings(children):
            layout.wrappable = usual
            children = [unwrapped(parts, usual) for parts in children]
        owners = [example.owner for example in examples]
        if self._pages > 1 or len(set(owners)) > 1:
            layout.labels = learn_labels(children, owners)
        pieces = [layout.pieces(parts) for parts in children]
        elements = [[piece for piece in each if isinstance(piece, Element)] for each in pieces]
        layout.kinds, kinds = learn_kinds(elements, [example.page for example in examples])

        def tokenized() -> list[list[Token]]:
            return [
                [layout.token(p, kinds[p] if isinstance(p, Element) else None) for p in each]
                for each in pieces
            ]

        levels = tokenized()
        if shaped := shaped_tokens(levels):
            layout.shaped = shaped
            levels = tokenized()
        layout.prose = learn_prose([[token for token in tokens if token.name] for tokens in levels])
        return layout, [layout.join_prose(tokens) for tokens in levels]

    def _descend(
        self, layout: Layout, levels: list[list[Token]], examples: Sequence[Example], trail: Trail
    ) -> None:
        plan_slots(layout, levels, trail)
        found: dict[Slot, list[Example]] = defaultdict(list)
        present: Counter[Slot] = Counter()
        labels: dict[Slot, Labelled | None] = {}
        before: dict[Slot, Counter[str]] = defaultdict(Counter)
        for tokens, (_, owner, page) in zip(levels, examples, strict=True):
            placed = layout.place(tokens)
            for slot in layout.slots:
                if not (places := placed.get((slot.token, slot.after))):
                    continue
                present[slot] += 1
                items = [tokens[place].item for place in places]
                labels.setdefault(slot, tokens[places[0]].label)
                if slot.take == "nth":
                    wanted = [frozenset(position.profile) for position in slot.positions]
                    for position, index in assign(wanted, items, slot.fixed).items():
                        found[slot.positions[position]].append(Example(items[index], owner, page))
                        before[slot.positions[position]][_caption(tokens, places[index])] += 1
                    continue
                before[slot][_caption(tokens, places[0])] += 1
                if slot.take == "records":
                    found[slot] += (
                        Example(r, next(self._records), page) for r in records(slot, tokens, places)
                    )
                elif slot.take == "prose":
                    found[slot].append(Example(values.joined(items), owner, page))
                else:
                    found[slot].append(Example(items[0], owner, page))
        layout.met = {token.label.key for tokens in levels for token in tokens if token.label}
        for slot in layout.slots:
            slot.usual = present[slot] >= _USUAL * len(levels)
            for number, each in enumerate(slot.positions or [slot]):
                if found[each]:
                    step = _step(layout, slot, number, found[each], labels[slot], before[each])
                    if slot.take == "records":
                        slot.list_id = make_id(*(s.key for s in trail), step.key)
                        step = step._replace(list_id=slot.list_id)
                    self._fill_slot(each, found[each], (*trail, step))
        layout.slots = [slot for slot in layout.slots if any(each.fields for each in slot.walk())]

    def _fill_slot(self, slot: Slot, examples: list[Example], trail: Trail) -> None:
        if slot.take == "prose":
            self._add(slot, "text", trail)
            return
        self._fill(slot, examples, trail)
        if not trail[-1].features and not trail[-1].label and slot.take != "records" and slot.layout is None:
            slot.shape = values.steady_shape([text_of(example.item) for example in examples])


def _is_template(items: list[Item], texts: list[str], trail: Trail) -> bool:
    if len(items) < 2 or texts.count(texts[0]) < len(texts):
        return False
    if len(words := "".join(texts[0].split())) > _SHORT:
        return True
    same = all(isinstance(item, Element) and item.html == items[0].html for item in items)  # type: ignore[union-attr]
    return same and (not words or len(items[0].select("a")) > 1)  # type: ignore[union-attr]


def _is_all_prose(levels: list[list[Token]]) -> bool:
    names = {
        token.name
        for tokens in levels
        for token in tokens
        if not raw_text(token.item).isspace() and raw_text(token.item)
    }
    return (
        len(names) == 1
        and names <= {PROSE, "text()"}
        and all(sum(t.name in names for t in tokens) <= 1 for tokens in levels)
    )


def _is_a_run_of_names(levels: list[list[Token]]) -> bool:
    """ "Ann, Bo and Cy (editor)" says more than its links do."""
    tokens = [token for each in levels for token in each]
    inline = all(isinstance(t.item, str) or (isinstance(t.item, Element) and t.item.tag in INLINE) for t in tokens)
    words = {t.item.strip() for t in tokens if isinstance(t.item, str) and has_words(t.item)}
    several = any(len(names := [t.name for t in each if t.name != TEXT]) > len(set(names)) for each in levels)
    return inline and several and len(words) > 1 and {t.name.partition(".")[0] for t in tokens} == {TEXT, "a"}


def _is_section(step: Step, layout: Layout) -> bool:
    """What stands under a heading is one cell, even where a list inside it makes a table too."""
    return step.tag in HEADINGS


def _caption(tokens: list[Token], place: int) -> str:
    for token in tokens[max(0, place - 2) : place][::-1]:
        if token.name.startswith(LABEL):
            break
        if (text := raw_text(token.item)).strip():
            block = isinstance(token.item, Element) and token.item.tag in ("p", "li", "button")
            return " ".join(text.split()) if len(text) < 200 and (not block or ":" in text) else ""
    return ""


def _step(
    layout: Layout,
    slot: Slot,
    number: int,
    examples: list[Example],
    label: Labelled | None,
    before: Counter[str],
) -> Step:
    key = (
        slot.token
        + (f" after {slot.after}" if slot.after else "")
        + (f" {number + 1}" if slot.positions else "")
    )
    kind = next((kind for kind in layout.kinds if kind.token == slot.token.partition(":")[0]), None)
    if slot.token == PROSE and len(blocks := [k for k in layout.kinds if k.token in layout.prose and k.tag not in INLINE]) == 1:
        kind = blocks[0]
    caption, times = before.most_common(1)[0] if before else ("", 0)
    first = examples[0].item
    hidden = isinstance(first, Element) and all(values.is_unseen(example.item) for example in examples[:5])
    return Step(
        key,
        tag=label.form.partition(".")[0] if label else kind.tag if kind else "",
        features=tuple(kind.core) if kind else (),
        label=" ".join(label.label.split()) if label else "",
        caption=caption if times >= max(2, 0.7 * before.total()) else "",
        hidden=hidden,
        restyled=len({e.item.attr("class") for e in examples if isinstance(e.item, Element)}) > 1,
    )
