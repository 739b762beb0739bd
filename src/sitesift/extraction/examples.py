"""Which of all that a table's rows hold is the value that the user gave as an example."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sitesift.extraction.choosing.candidates import Candidate, candidate, letters_of
from sitesift.extraction.choosing.column_finding import metadata_candidates
from sitesift.extraction.choosing.drafts import Draft
from sitesift.extraction.choosing.merging import absorb, adopt_variants
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.features import as_css, features, is_wordy
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, above, elements_of, raw_text, select
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import CSS, IMAGE, LINK, TEXT
from sitesift.extraction.matching.cuts import cut_text
from sitesift.extraction.structure.alignment import Node
from sitesift.extraction.structure.example_cuts import cuts_around
from sitesift.page.parse import Element

_NEARLY = 0.9  # of a long text, which a user copies with a word more or less
_LONG = 100
_PROBE = 40  # so much of a value's start shows where it is
_LONGEST_CUT = 2000
_ATTRIBUTE = re.compile(r' (?!class=|style=|d=|srcset=)[\w-]+="([^"]*)"')
_SHORT = 6  # a value of so few letters may match another by chance
_FIGURE = re.compile(r"\d+(?:[.,\s']\d{3}(?!\d))*")
_MOST_CUT = 6  # texts that are tried


class Example(NamedTuple):
    value: str
    within: Element | None = None  # where the user pointed


def shows(records: Sequence[Item], values: Sequence[str], within: Element | None) -> int:
    """How many of the values the records hold, in their text or their attributes."""
    if within is not None:
        records = [record for record in records if _touches(record, within)]
    waiting = {letters_of(value)[:_PROBE] for value in values}
    count = len(waiting)
    for read in (raw_text, text_of, _attribute_text):
        for record in records if waiting else ():
            text = letters_of(read(record))
            waiting = {probe for probe in waiting if probe not in text}
    return count - len(waiting)


def is_coincidence(value: str, texts: Iterable[str]) -> bool:
    """Texts have a short value's letters, but none its figures: "01" is not "0-1", nor "25" "2.5"."""
    wanted = letters_of(value)
    if len(wanted) > _SHORT:
        return False
    alike = [_figures(text) for text in texts if letters_of(text) == wanted]
    return bool(alike) and _figures(value) not in alike


def _figures(text: str) -> list[str]:
    return list(map(letters_of, _FIGURE.findall(text)))


def _attribute_text(record: Item) -> str:
    return " ".join(_ATTRIBUTE.findall("".join(each.html for each in elements_of(record))))


def _touches(item: Item, element: Element) -> bool:
    around = {element, *above(element)}
    return any(each in around or element in above(each) for each in elements_of(item)) or (
        isinstance(item, str) and item.strip() in element.text
    )


def _attributes_with(element: Element, probe: str) -> list[str]:
    values = (
        (name, letters_of((element.attr(name) or "")[:_LONGEST_CUT]))
        for name in element.attrs
        if name not in ("style", "srcset")
    )
    return [
        name
        for name, text in values
        if probe in text or (name in ("href", "src") and len(text) > 3 and text in probe)
    ]


def column_for(
    examples: Sequence[Example], draft: Draft, pages: Sequence[SamplePage] | None
) -> Candidate | None:
    """A later example corrects an earlier one, unless both are right: each in its own layout of a record."""
    options = [list(_matches(example, draft, pages)) for example in examples]
    found = next((each for each in reversed(options) if each), None)
    if found is None:
        return None
    wanted = [letters_of(example.value) for example in examples]
    best = max(found, key=lambda pair: (sum(text in pair[1].letters.values() for text in wanted), pair[0]))[1]
    for others in filter(None, options):
        other = max(others, key=lambda pair: pair[0])[1]
        if (
            best.node
            and other.node
            and other.recipe.cuts == best.recipe.cuts
            and best.values.keys().isdisjoint(other.values)
        ):
            absorb(best, other)
    return best


def _matches(
    example: Example, draft: Draft, pages: Sequence[SamplePage] | None
) -> Iterator[tuple[tuple[float, ...], Candidate]]:
    """Each candidate that has the value, with how well it has it."""
    wanted = letters_of(example.value)
    learned = [column for column in draft.columns if _is_at(column.node, example.within)]
    every = [*learned, *_holders(draft.root, example, wanted), *metadata_candidates(pages or ())]
    every += _scattered(draft.root, wanted) if len(wanted) > _LONG else ()
    whole = False
    for column in every:
        fit = max((_likeness(wanted, text) for text in _letters(column)), default=0)
        if fit >= _NEARLY and not is_coincidence(example.value, column.texts):
            whole = True
            if column not in learned:
                adopt_variants(column, draft.columns)
            yield (fit, column in learned, column.source == "text", len(column.values), column.score), column
    if whole:
        return
    pattern = re.compile(r"[\W_]*".join(map(re.escape, wanted[:400])), re.IGNORECASE)
    longer = [
        column
        for column in every
        if column.length < _LONGEST_CUT and any(wanted in text for text in column.letters.values())
    ]
    literal = {column for column in longer if any(example.value in text for text in column.texts)}
    longer.sort(key=lambda column: (column.source != "text", column not in literal, column.length))
    for column in longer[:_MOST_CUT]:
        if cut := _cut_out(column, example.value, pattern):
            # A value amid a word or a longer figure is more likely a coincidence.
            fits = (0, cut[0], column.source == "text", column in literal)
            yield (*fits, len(cut[1].values), -column.length), cut[1]


def _letters(column: Candidate) -> Iterable[str]:
    return column.letters.values() if column.length < 1000 else map(letters_of, column.texts)


def _likeness(wanted: str, text: str) -> float:
    short, long = sorted((wanted, text), key=len)
    return float(short == long) if len(short) < _LONG else len(short) / len(long) * (short[:_PROBE] in long)


def _is_at(node: Node | None, within: Element | None) -> bool:
    return within is None or (
        node is not None and any(_touches(item, within) for each in node.items.values() for item in each)
    )


def _holders(root: Node, example: Example, wanted: str) -> Iterator[Candidate]:
    probe = wanted[:_PROBE]
    for node in root.walk():
        if not _is_at(node, example.within):
            continue
        reads = {TEXT} if any(probe[:12] in letters_of(text) for text in node.texts.values()) else set()
        for element in (item for items in node.items.values() for item in items if type(item) is Element):
            reads.update(f"@{name}" for name in _attributes_with(element, probe))
        for read in sorted(reads):
            if found := candidate(node, read):
                if read in (LINK, IMAGE):  # the user has the whole address, and the page may not
                    found.letters = {
                        row: wanted if wanted.endswith(text) else text for row, text in found.letters.items()
                    }
                yield found


def _scattered(root: Node, wanted: str) -> Iterator[Candidate]:
    """A value that is all the like items in a row, such as ingredients that stand under several headings."""
    elements = (each for items in root.items.values() for each in select(items[0], "li,p,div,tr"))
    starts = (
        each
        for each in elements
        if len(each.text) < 2000 and len(text := letters_of(each.text)) > 3 and wanted.startswith(text)
    )
    selectors = []
    for start in islice(starts, 4):
        boxes = [each for each in (start, *above(start)) if any(map(is_wordy, features(each)))][:3]
        selectors += [
            as_css(f) + f" {start.tag}" * (box != start) for box in boxes for f in sorted(features(box))[:3]
        ]
    for selector in dict.fromkeys(selectors):
        if found := candidate(root, CSS + selector):
            yield found


def _cut_out(column: Candidate, value: str, pattern: re.Pattern[str]) -> tuple[bool, Candidate] | None:
    texts = [text for each in column.values.values() for text in each]
    for search in (
        re.compile(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"),
        re.compile(re.escape(value)),
        pattern,
    ):
        for text in [text for text in texts if search.search(text)][:2]:
            if (found := search.search(text)) and (
                cuts := cuts_around(text, *found.span(), [each[:_LONGEST_CUT] for each in spread(texts, 20)])
            ):
                parts = {
                    row: [part for t in each if (part := cut_text(t, cuts)[1])]
                    for row, each in column.values.items()
                }
                recipe = replace(column.recipe, cuts=cuts, part=1, pick="first")
                if column.recipe.cuts or column.recipe.pick in ("price", "old_price", "category"):
                    return None
                bounded = not (
                    text[found.start() - 1 : found.start()].isalnum() or text[found.end() :][:1].isdigit()
                )
                return bounded, replace(
                    column, values={row: each for row, each in parts.items() if each}, recipe=recipe
                )
    return None
