"""Which of a slot's children are one flowing text."""

from collections import Counter, defaultdict
from statistics import fmean

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import (
    INLINE,
    first,
    raw_text,
)
from sitesift.extraction.matching.slots import (
    LABEL,
    PROSE,
    PROSE_TAGS,
    TEXT,
    Slot,
    Token,
)
from sitesift.page.parse import Element

_PROSE_LENGTH = 45  # the mean length of the pieces of a text that flows
_STEADY = 0.8
_FEWEST_TO_BE_IRREGULAR = 6  # of fewer pages, one may lack a field by chance


def join_prose(tokens: list[list[Token]], slots: dict[str, Slot], *, is_of_pages: bool) -> None:
    """Where paragraphs come in any number, they and whatever stands among them are one value.

    In a page's text, so are the sections, tables and listings that follow them on some pages.
    """
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for parent, row in enumerate(tokens):
        for key, _ in row:
            counts[key][parent] += 1
    flowing = {key for key in counts if slots[key].spellings and _flows(key, slots[key], counts[key], tokens)}
    if not flowing:
        return
    among: Counter[str] = Counter()
    for row in tokens:
        places = [at for at, (key, _) in enumerate(row) if key in flowing]
        among.update(key for key, _ in (row[places[0] : places[-1]] if places else ()))
    for key, count in counts.items():
        tag, *spelled = slots[key].spellings[0].split() if key[0] != LABEL else [""]
        steady = len(count) >= max(2, _STEADY * len(tokens)) and count.total() == len(count)
        inside = 2 * among[key] >= count.total()
        if tag == TEXT or (tag in PROSE_TAGS and tag != "figure"):
            bare = not spelled and not steady and (tag not in INLINE or TEXT in flowing)
            if bare or (inside and not (steady and spelled)):
                flowing.add(key)
        elif tag and inside and not steady and _reads_as_text(key, tokens):
            flowing.add(key)
        if tag and is_of_pages and not steady and _goes_on_with_the_text(key, tokens):
            flowing.add(key)
    slots[PROSE] = Slot(PROSE, sorted(spelling for key in flowing for spelling in slots[key].spellings))
    for row in tokens:
        row[:] = [(PROSE if key in flowing else key, item) for key, item in row]


def _flows(key: str, slot: Slot, count: Counter[int], tokens: list[list[Token]]) -> bool:
    if slot.spellings[0].split()[0] not in (TEXT, "p") or count.total() < 1.15 * len(count):
        return False
    lengths = [len(raw_text(item).strip()) for row in spread(tokens, 20) for its, item in row if its == key]
    length = fmean([each for each in lengths if each] or [0])
    return length >= (_PROSE_LENGTH if len(set(count.values())) > 1 else 4 * _PROSE_LENGTH)


def _reads_as_text(key: str, tokens: list[list[Token]]) -> bool:
    """A note between paragraphs is part of the text. A picture, a form or a box of links is not."""
    item = next(item for row in tokens for its, item in row if its == key)
    if (
        not isinstance(item, Element)
        or item.matches("figure,form,aside,nav")
        or item.select_one("form,figure")
    ):
        return False
    return 2 * sum(len(link.text) for link in item.select("a[href]")) < len(item.text.strip())


def _goes_on_with_the_text(key: str, tokens: list[list[Token]]) -> bool:
    """As <section><h2>Usage</h2><p>…</p></section> does, after the opening paragraphs."""
    items = [item for row in tokens for its, item in row if its == key]
    is_rare = len(tokens) >= _FEWEST_TO_BE_IRREGULAR and sum(
        key in dict(row) for row in tokens
    ) < _STEADY * len(tokens)
    if not is_rare and len(items) <= len(tokens):
        return False
    item = max(items[:8], key=lambda each: len(raw_text(each)))
    if (
        not isinstance(item, Element)
        or item.select_one("h1,form")
        or not first(item, "p,pre" + ",table" * is_rare)
    ):
        return False
    return 2 * sum(len(link.text) for link in item.select("a[href]")) < len(item.text.strip())
