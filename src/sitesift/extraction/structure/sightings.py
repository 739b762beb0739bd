"""What stood in each slot of a layout, over the examples that it is learned from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sitesift.extraction.markup.fields import Step
from sitesift.extraction.markup.parts import INLINE, UNSEEN, Example, Item, raw_text
from sitesift.extraction.markup.values import joined
from sitesift.extraction.matching.layout import PROSE, Layout, Slot, Token, records
from sitesift.extraction.matching.positions import assign
from sitesift.extraction.matching.tokens import Kind
from sitesift.extraction.structure.arrangement import Levels
from sitesift.page.parse import Element

_STEADY_CAPTION = 0.7


@dataclass(slots=True)
class Sightings:
    examples: list[Example] = field(default_factory=list)
    parents: int = 0  # how many had it
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)  # as spelled, with their tags
    captions: Counter[str] = field(default_factory=Counter)  # the words just before it

    def step(self, key: str, kind: Kind | None, fewest: int) -> Step:
        """A caption must have been seen `fewest` times."""
        ((caption, times),) = self.captions.most_common(1)
        label, tag = self.labels.most_common(1)[0][0] if self.labels else ("", kind.tag if kind else "")
        elements = [each.item for each in self.examples if isinstance(each.item, Element)]
        return Step(
            key,
            tag=tag,
            features=tuple(kind.core) if kind else (),
            label=label,
            caption=caption if times >= max(fewest, _STEADY_CAPTION * self.captions.total()) else "",
            hidden=bool(elements) and all(element.matches(UNSEEN) for element in elements[:5]),
            restyled=len({element.attr("class") for element in elements}) > 1,
        )


def gather(
    layout: Layout, levels: Levels, examples: Sequence[Example], owners: Iterator[int]
) -> dict[Slot, Sightings]:
    """By slot, and by each of a slot's positions. Every record is an owner, numbered from `owners`."""
    seen: dict[Slot, Sightings] = defaultdict(Sightings)
    for tokens, (_, owner, page) in zip(levels, examples, strict=True):
        placed = layout.place(tokens)
        for slot in layout.slots:
            if not (places := placed.get((slot.token, slot.after))):
                continue
            seen[slot].parents += 1
            if label := tokens[places[0]].label:
                for each in (slot, *slot.positions):
                    seen[each].labels[" ".join(label.label.split()), label.form.partition(".")[0]] += 1
            for target, place, item in _occupants(slot, tokens, places):
                seen[target].examples.append(
                    Example(item, next(owners) if slot.take == "records" else owner, page)
                )
                if place is not None:
                    seen[target].captions[_caption(tokens, place)] += 1
    return seen


def _occupants(slot: Slot, tokens: list[Token], places: list[int]) -> Iterator[tuple[Slot, int | None, Item]]:
    items = [tokens[place].item for place in places]
    if slot.take == "nth":
        wanted = [frozenset(position.profile) for position in slot.positions]
        for position, index in assign(wanted, items, slot.fixed).items():
            yield slot.positions[position], places[index], items[index]
    elif slot.take == "records":
        for number, record in enumerate(records(slot, tokens, places)):
            yield slot, None if number else places[0], record
    else:
        yield slot, places[0], joined(items) if slot.take == "prose" else items[0]


def _caption(tokens: list[Token], place: int) -> str:
    for token in tokens[max(0, place - 2) : place][::-1]:
        if token.label:
            break
        if (text := raw_text(token.item)).strip():
            stands_alone = isinstance(token.item, Element) and token.item.tag in ("p", "li", "button")
            return " ".join(text.split()) if len(text) < 200 and (":" in text or not stands_alone) else ""
    return ""


def kind_for(layout: Layout, slot: Slot) -> Kind | None:
    """Prose goes by the kind of its paragraphs, if they are of one."""
    if slot.token == PROSE:
        blocks = [kind for kind in layout.kinds if kind.token in layout.prose and kind.tag not in INLINE]
        return blocks[0] if len(blocks) == 1 else None
    return next(
        (
            kind
            for kind in layout.kinds
            if slot.token in (kind.token, f"{kind.token}:{slot.token.rpartition(':')[2]}")
        ),
        None,
    )
