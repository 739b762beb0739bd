"""Learning a layout: line up the children of like elements, then do the same inside each slot."""

from collections.abc import Sequence
from itertools import count

from sitesift.extraction.markup.features import class_features
from sitesift.extraction.markup.fields import Field, Step, Trail, make_id
from sitesift.extraction.markup.furniture import is_furniture
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Example, raw_text, text_of
from sitesift.extraction.markup.values import TEXT_READS, steady_shape
from sitesift.extraction.matching.labels import IN_TEXT
from sitesift.extraction.matching.layout import HEADING, Layout, Slot
from sitesift.extraction.matching.scattered import find_scattered
from sitesift.extraction.structure.arrangement import Levels, arrange
from sitesift.extraction.structure.scattered_learning import learn_scattered
from sitesift.extraction.structure.sightings import gather, kind_for
from sitesift.extraction.structure.slots import plan_slots
from sitesift.extraction.structure.value_learning import (
    attribute_reads,
    is_all_prose,
    is_minor_box_of_links,
    is_one_value,
    is_part_of_writing,
    is_run_of_names,
    is_signature,
    is_template,
    is_writing,
    text_read,
)
from sitesift.page.parse import Element

# Bounds that keep learning quick on any input.
_MOST_EXAMPLES = 120
_DEEPEST = 60
_MOST_FIELDS = 3000
# A slot that this share of its parents had is looked for elsewhere when a page lacks it.
_USUAL = 0.7


class Induction:
    """Learns the slots under a page's body, and notes every field that it meets."""

    def __init__(self, bodies: Sequence[Element]) -> None:
        self.root = Slot("body")
        self.fields: list[Field] = []
        self._pages = len(bodies)
        self._lengths = [len(body.text) for body in bodies]
        self._owners = count(len(bodies))
        self._fill(self.root, [Example(body, page, page) for page, body in enumerate(bodies)], ())
        for slot in learn_scattered(bodies):
            self._fill_scattered(slot, bodies)

    def _fill(self, slot: Slot, examples: Sequence[Example], trail: Trail) -> None:
        """Decide what to read from a slot, given what stood in it."""
        examples = spread(examples, _MOST_EXAMPLES)
        items = [example.item for example in examples]
        labelled = bool(trail and trail[-1].label)
        if len(self.fields) > _MOST_FIELDS or (not labelled and is_template(items)):
            return
        may_be_value = bool(trail) and any(raw_text(item).strip() for item in items)
        whole = len(trail) > _DEEPEST or (may_be_value and is_one_value(items, labelled))
        signature = not (whole or labelled) and is_signature(items)
        levels: Levels = []
        if not whole:
            comparable = self._pages > 1 or len({example.owner for example in examples}) > 1
            in_text = labelled and trail[-1].tag == IN_TEXT
            layout, levels = arrange(examples, with_labels=comparable and not (in_text or signature))
            # Unlabelled paragraphs are read one by one, so that an advert between them stays out.
            is_cell = labelled or not layout.has_paragraphs or (bool(trail) and trail[-1].tag == "dd")
            whole = may_be_value and is_all_prose(levels) and is_cell
            slot.layout = None if whole or not any(levels) else layout
        # A labelled value is read both whole and in pieces. Its values show which to keep.
        names = is_run_of_names(levels)
        writing = not (whole or labelled or names) and (signature or is_writing(items, levels))
        if whole or writing or names or (labelled and may_be_value):
            self._add(slot, text_read(items), trail)
        for read in attribute_reads(items, whole):
            self._add(slot, read, trail)
        if slot.layout:
            self._descend(slot.layout, levels, examples, trail, facts_only=writing)

    def _descend(
        self, layout: Layout, levels: Levels, examples: Sequence[Example], trail: Trail, *, facts_only: bool
    ) -> None:
        """With `facts_only`, the whole is a value already, and only short remarks in it are read apart."""
        plan_slots(layout, levels, trail)
        layout.met = {token.label.key for tokens in levels for token in tokens if token.label}
        seen = gather(layout, levels, examples, self._owners)
        for slot in layout.slots:
            slot.usual = seen[slot].parents >= _USUAL * len(levels)
            key = slot.token + (f" after {slot.after}" if slot.after else "")
            if slot.take == "records":
                slot.list_id = make_id(*(step.key for step in trail), key)
            for number, each in enumerate(slot.positions or [slot], 1):
                if seen[each].examples and not (facts_only and is_part_of_writing(slot, seen[each].examples)):
                    step = seen[each].step(
                        f"{key} {number}" if slot.positions else key,
                        kind_for(layout, slot),
                        min(2, self._pages),
                    )
                    self._fill_child(each, seen[each].examples, (*trail, step._replace(list_id=slot.list_id)))
        layout.slots = [slot for slot in layout.slots if any(each.fields for each in slot.walk())]

    def _fill_child(self, slot: Slot, examples: Sequence[Example], trail: Trail) -> None:
        if slot.take == "prose":
            self._add(slot, "text", trail)
            return
        if is_furniture(trail[-1]) and is_minor_box_of_links(examples[:3], self._lengths):
            return
        self._fill(slot, examples, trail)
        if slot.fields and not (trail[-1].features or trail[-1].label or slot.layout or slot.list_id):
            slot.shape = steady_shape([text_of(example.item) for example in spread(examples, _MOST_EXAMPLES)])

    def _fill_scattered(self, slot: Slot, bodies: Sequence[Element]) -> None:
        runs = [(page, *run) for page, body in enumerate(bodies) for run in find_scattered(slot, body)]
        found = [(page, element) for page, _, elements in runs for element in elements]
        first = found[0][1]
        slot.list_id = make_id("anywhere", *slot.profile)
        features = tuple(sorted(class_features(first.attr("class") or "")))
        examples = [Example(element, next(self._owners), page) for page, element in found]
        step = Step(slot.token, first.tag, features, list_id=slot.list_id, scattered=True)
        self._fill(slot, examples, (step,))
        if headings := [heading for _, heading, _ in runs if heading is not None]:
            is_title = first.tag not in ("table", "dl") and len(headings) > _USUAL * len(found)
            over = Step(HEADING, headings[0].tag) if is_title else Step(HEADING, label="section")
            slot.scattered.append(Slot(HEADING))
            self._add(slot.scattered[0], "text", (step, over))
        self.root.scattered.append(slot)

    def _add(self, slot: Slot, read: str, trail: Trail) -> None:
        slot.fields[read] = make_id(*(step.key for step in trail), "text" if read in TEXT_READS else read)
        self.fields.append(Field(slot.fields[read], trail, read, len(self.fields)))
