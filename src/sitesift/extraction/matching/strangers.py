"""Slots for the children that learning never saw: a new wrapper, a rebuilt class, a discount or a label."""

from sitesift.extraction.markup.features import features
from sitesift.extraction.markup.parts import (
    Item,
    Row,
    as_parts,
    has_words,
    is_blank,
    raw_text,
)
from sitesift.extraction.markup.shapes import MONEY, shape_of
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import PRICES
from sitesift.extraction.matching.labels import LONGEST_LABEL, lead_at, opened
from sitesift.extraction.matching.slots import (
    LABEL,
    LOOSE,
    PROSE,
    PROSE_TAGS,
    Slot,
    Sorter,
    Token,
    is_hashed,
)
from sitesift.extraction.matching.visit import Visit
from sitesift.page.parse import Element


class Strangers:
    def __init__(self, slot: Slot, sorter: Sorter) -> None:
        self._slot, self._sorter = slot, sorter
        self._keys = {child.key: child for child in slot.children}
        self._price = price_key(slot)

    def place(self, item: Item, tokens: list[Token], visit: Visit) -> tuple[tuple[str, ...], list[Item]]:
        """The keys and items of all the children. A slot that is filled already takes no stranger."""
        vacant = self._keys.keys() - {key for key, _ in tokens}
        rebuilt = self._rebuilt(tokens, vacant)
        prose = [at for at, (key, _) in enumerate(tokens) if key == PROSE] or [len(tokens)]
        placed: list[Token] = []
        for at, (key, piece) in enumerate(tokens):
            near = key[1:] if key[0] == LOOSE else ""
            if key in self._keys:
                placed.append((key, piece))
            elif type(piece) is Element and piece in visit.records:
                continue
            elif key[0] == LABEL:
                if key[1:] not in self._slot.labels:
                    visit.new_labels.append(item[at][0] if type(item) is Row else key[1:].capitalize())
            elif self._price and (not near or near == self._price) and _is_price(piece):
                placed.append((self._price, piece))  # a discount, in markup of its own
            elif near and (near in vacant or self._keys[near].many):
                placed.append((near, piece))
            elif at in rebuilt:
                placed.append((rebuilt[at], piece))
            elif inner := self._unwrapped(piece, vacant):
                placed += inner
            elif label := marked_label(piece) or (PROSE not in self._keys and self._new_label(tokens, at)):
                visit.new_labels.append(label)
            elif PROSE in self._keys and (prose[0] < at < prose[-1] or _is_prose(piece)):
                placed.append((PROSE, piece))
        return tuple(key for key, _ in placed), [piece for _, piece in placed]

    def _rebuilt(self, tokens: list[Token], vacant: set[str]) -> dict[int, str]:
        """A new build changes hashed classes. Their order stays, so match by it if none is missing."""
        hashed = [c for c in self._slot.children if c.spellings and is_hashed(c.spellings[0].split()[1:])]
        if not hashed or any(child.key not in vacant for child in hashed):
            return {}
        new = [
            at
            for at, (_, piece) in enumerate(tokens)
            if type(piece) is Element and is_hashed(features(piece))
        ]
        return (
            {at: child.key for at, child in zip(new, hashed, strict=True)} if len(new) == len(hashed) else {}
        )

    def _new_label(self, tokens: list[Token], at: int) -> str:
        """Among labelled values, the first words of a row, or the first of two strangers."""
        piece = tokens[at][1]
        if not self._slot.labels or not (
            parts := opened(piece) if type(piece) is Element else as_parts(piece)
        ):
            return ""
        if (lead := lead_at(parts, 0)) and (lead.marked or not all(map(is_blank, parts[1:]))):
            return lead.text
        leads_two = (
            at + 1 < len(tokens) and tokens[at + 1][0] == LOOSE and (not at or tokens[at - 1][0] != LOOSE)
        )
        return lead.text if leads_two and (lead := lead_at(as_parts(piece), 0)) else ""

    def _unwrapped(self, piece: Item, vacant: set[str], depth: int = 3) -> list[Token]:
        """What a new wrapper holds, if all of that is missing from its usual place."""
        if type(piece) is not Element or not vacant or not depth:
            return []
        inner: list[Token] = []
        for key, each in zip(*self._sorter.sort(piece), strict=True):
            if key.removeprefix(LOOSE) in vacant and not isinstance(each, str):
                inner.append((key.removeprefix(LOOSE), each))
            elif deeper := self._unwrapped(each, vacant, depth - 1):
                inner += deeper
            elif raw_text(each).strip():
                return []
        return inner


def price_key(slot: Slot) -> str:
    """Of the child whose sums of money are read, if there is one."""
    return next((c.key for c in slot.children if any(PRICES in s.reads for s in (c, *c.positions))), "")


def marked_label(item: Item) -> str:
    """The label that a short element starts with, if it has an element of its own and a colon."""
    if type(item) is not Element or len(item.text) > 2 * LONGEST_LABEL or not (parts := opened(item)):
        return ""
    lead = lead_at(parts, 0)
    return lead.text if lead and lead.marked and lead.tag and not all(map(is_blank, parts[1:])) else ""


def _is_price(piece: Item) -> bool:
    """It shows sums of money and nothing else."""
    return shape_of(text := text_of(piece)) == "price" and not has_words(MONEY.sub("", text))


def _is_prose(piece: Item) -> bool:
    return type(piece) is not Element or (piece.tag in PROSE_TAGS and not piece.attr("class"))
