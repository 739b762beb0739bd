"""Values, not fragments: which children run together into one cell."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

from sitesift.extraction.markup.furniture import interrupts_prose
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import (
    BARS,
    BLOCKS,
    HEADINGS,
    INLINE,
    Item,
    elements_of,
    has_words,
    parts_of,
    raw_text,
    select,
)
from sitesift.extraction.matching.layout import LABEL, PROSE_TAGS, TEXT, Token
from sitesift.page.parse import Element

# Mean lengths, in characters, of text that reads as paragraphs: among several, and standing alone.
_PARAGRAPH, _LONE_PARAGRAPH = 45, 120
_FEWEST_OPENINGS = 4
_EMPHASIS = frozenset(
    ("b", "strong", "i", "em", "code", "var", "kbd", "tt", "sup", "sub", "mark", "u", "font")
)
_STRUCTURE = "table,form,h1,div[class],div[id]"
_QUALIFIER = re.compile(r"[^\s\d](?:::|[./_])$")
_WORD = re.compile(r"\w+")

Level = Sequence[Token]  # one parent's children, white space left out


def learn_prose(levels: Sequence[Level]) -> set[str]:
    """The tokens that join into one value wherever they stand side by side."""
    items: dict[str, list[Item]] = defaultdict(list)
    holders: dict[str, Counter[int]] = defaultdict(Counter)
    for parent, tokens in enumerate(levels):
        for token in tokens:
            if not token.name.startswith(LABEL):
                items[token.name].append(token.item)
                holders[token.name][parent] += 1
    paragraphs = {name for name in items if _are_paragraphs(name, items[name], holders[name], levels)}
    prose = _phrase(levels, items, holders)
    if TEXT in paragraphs and "br" in items:
        prose |= {TEXT, "br"}
    if paragraphs - {TEXT} or "br" in prose:
        prose |= paragraphs
        prose |= {name for name in items if _is_amid(name, prose, items[name], holders[name], levels)}
    return prose


def learn_opening(levels: Sequence[Level], prose: set[str]) -> str:
    """The token of a block of code that nearly every text starts with, as a function's page does."""
    runs = ([token for token in tokens if token.name in prose] for tokens in levels)
    firsts = Counter(run[0].name for run in runs if len(run) > 1 and select(run[0].item, "pre"))
    fewest = max(_FEWEST_OPENINGS, 0.9 * len(levels))
    return next((name for name, count in firsts.items() if count >= fewest), "")


def _tag(name: str) -> str:
    return name.partition(".")[0].partition("#")[0].partition("[")[0].partition("~")[0].partition(":")[0]


def _length(item: Item) -> int:
    return len(" ".join(raw_text(item)[:2000].split()))


def _are_paragraphs(name: str, items: list[Item], holders: Counter[int], levels: Sequence[Level]) -> bool:
    tag, sample = _tag(name), spread(items, 40)
    if tag not in ("p", "pre", "blockquote", "div", "span", "font", TEXT):
        return False
    lengths = [length for item in sample if (length := _length(item))]
    several = max(holders.values()) > 1
    if not lengths or sum(lengths) / len(lengths) < (_PARAGRAPH if several else _LONE_PARAGRAPH):
        return tag == "p" and name == tag and several and max(lengths, default=0) > 2 * _LONE_PARAGRAPH
    if len({raw_text(item) for item in sample}) * 2 <= len(sample):
        return False
    linked = sum(_length(link) for item in sample for link in select(item, "a[href]"))
    if linked > 0.5 * sum(lengths):
        return False
    if sum(any(top.select_one(_STRUCTURE) for top in elements_of(item)) for item in sample) > 0.3 * len(
        sample
    ):
        return False
    if tag in ("div", "span", "font") and (not several or _share_a_frame(sample)):
        return False
    bare = sum(len(part.strip()) for item in sample for part in parts_of(item) if isinstance(part, str))
    if tag == "p" and several and bare < 0.5 * sum(lengths) and _share_a_frame(sample):
        return False
    if len(holders) > 1 and len(set(holders.values())) == 1 and several:
        rows = [[token.item for token in levels[parent] if token.name == name] for parent in holders]
        return all(max(map(_length, column)) >= _PARAGRAPH for column in zip(*rows[:20], strict=True))
    return True


def _share_a_frame(items: Sequence[Item]) -> bool:
    """Whether nearly all hold the same classed element or the same words: a template made them."""
    marks: Counter[str] = Counter()
    for item in items:
        found: set[str] = set()
        for top in elements_of(item):
            for element in islice(top.iter_elements(), 60):
                if (name := element.attr("class") or element.attr("id")) and element.tag not in _EMPHASIS:
                    found.add(f"{element.tag}.{name}")
                elif element.tag in ("h1", "table", "time"):
                    found.add(element.tag)
            found.update(
                text for text in islice(top.stripped_strings, 30) if len(text) > 3 and has_words(text)
            )
        marks.update(found)
    return len(items) > 1 and max(marks.values(), default=0) >= max(2, 0.8 * len(items))


def _is_amid(
    name: str, prose: set[str], items: list[Item], holders: Counter[int], levels: Sequence[Level]
) -> bool:
    """Whether this token is part of the writing around it: a list, a note, a subheading."""
    if name in prose:
        return True
    tag = _tag(name)
    sample = [item for item in spread(items, 8) if isinstance(item, Element)]
    if sum(map(interrupts_prose, sample)) * 2 > len(sample):
        return False
    tabled = sum(len(select(item, "tr")) > 3 for item in sample) * 2 > len(sample)
    if tabled and len(holders) >= 0.6 * len(levels):
        return False  # a table that most pages have may be their list
    before = between = 0
    for parent in holders:
        inside = [place for place, token in enumerate(levels[parent]) if token.name in prose]
        for place, token in enumerate(levels[parent]):
            if token.name == name:
                before += not inside or place < inside[0]
                between += bool(inside) and inside[0] < place < inside[-1]
    usual = len(holders) >= max(2, 0.6 * len(levels))
    if tag == "h1" or (tag in HEADINGS and before >= 0.6 * len(holders)):
        return False  # a title, or the heading that starts each record
    if tag in PROSE_TAGS and name == tag:
        if usual and tag in INLINE and TEXT not in prose:
            return between >= 0.3 * len(items)
        return not (usual and not between and tag not in ("br", "p") and max(holders.values()) == 1)
    if usual and (not between or _share_a_frame(spread(items, 20))):
        return False
    return (
        between > 0 or name == tag or (not before and tag != "p" and _length(items[0]) >= 2 * _LONE_PARAGRAPH)
    )


def _phrase(
    levels: Sequence[Level], items: dict[str, list[Item]], holders: dict[str, Counter[int]]
) -> set[str]:
    """Bare text that varies, with the inline markup inside it."""
    texts = Counter(text for item in items.get(TEXT, ()) if has_words(text := raw_text(item).strip()))
    # "by", "and" and "(Author)" keep coming back, however they are put together.
    words = Counter(word for text, count in texts.items() for word in _WORD.findall(text[:300]) * count)
    rare = sum(count for word, count in words.items() if count <= max(1, len(levels) // 20) or word.isdigit())
    alone = sum([token.name for token in tokens] == [TEXT] for tokens in levels)
    wording = len(words) > 15 or rare > 0.25 * words.total() or (len(texts) > 1 and alone > 0.1 * len(levels))
    inline = {name for name, found in items.items() if _tag(name) in INLINE and _is_phrasing(found[0])}
    if not (wording and inline):
        return set()
    joined = {name for name in inline if not _stands_apart(name, items[name], holders[name], levels)}
    return joined | {TEXT} if joined else set()


def _is_phrasing(item: Item) -> bool:
    return isinstance(item, Element) and (item.select_one(BLOCKS) is None or item.tag in _EMPHASIS)


def _stands_apart(name: str, items: list[Item], holders: Counter[int], levels: Sequence[Level]) -> bool:
    """An inline element is a value of its own if it keeps to one edge of the text."""
    sides: Counter[tuple[bool, bool]] = Counter()
    for parent in holders:
        tokens = levels[parent]
        for place, token in enumerate(tokens):
            if token.name == name:
                sides[_text_beside(tokens[place::-1]), _text_beside(tokens[place:])] += 1
    if set(sides) == {(False, False)} and any(token.name == "br" for token in levels[next(iter(holders))]):
        return True  # on a line of its own
    if _tag(name) == "a" and len(holders) >= max(2, 0.7 * len(levels)):
        every = sum(_length(token.item) for tokens in levels for token in tokens)
        if sum(map(_length, items)) > 0.5 * every:
            return True  # a run of links, with words only to join them
    if sides[True, True] or (sides[True, False] and sides[False, True]):
        return False
    if sides[False, True] and all(_QUALIFIER.search(raw_text(item)) for item in items):
        return False  # the start of a name, as in `std::` and `vector`
    tag, share = _tag(name), len(holders) / len(levels)
    if len(items) > 1 and len({raw_text(item) for item in items}) == 1 and tag in ("a", "span"):
        return True  # "Map it", "Read more"
    if all(raw_text(item).rstrip().endswith(("»", "›", "→")) for item in items):
        return True
    if tag == "a" and all(_follows_a_bar(name, levels[parent]) for parent in holders):
        return True
    if tag in ("img", "time", "del", "s", "strike", "ins", "small"):
        return True
    if max(holders.values()) > 1 and tag != "span":
        return False
    if name != tag:
        return tag == "span" or share >= 0.9
    return share >= 0.9 and (len(levels) >= 5 or tag in ("span", "a"))


def _follows_a_bar(name: str, tokens: Level) -> bool:
    return any(
        b.name == name and raw_text(a.item).rstrip().endswith(tuple(BARS)) for a, b in pairwise(tokens)
    )


def _text_beside(tokens: Level) -> bool:
    """Whether bare words follow the first token on its line."""
    for token in tokens[1:]:
        if token.name == TEXT and has_words(raw_text(token.item)):
            return True
        if token.name != TEXT and _tag(token.name) not in INLINE:
            break
    return False
