"""Every column that aligned rows may have. Each text of a row is in one of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sitesift.cells.finding import are_measures
from sitesift.extraction.choosing.candidates import Candidate, markup_candidates, text_candidate
from sitesift.extraction.choosing.merging import mark_copies, merge_variants
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.choosing.whole_or_parts import Splitter
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import INLINE, first, has_words
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.markup.text import trimmed
from sitesift.extraction.matching.cuts import Cut, cut_text
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.structure.alignment import Node
from sitesift.extraction.structure.cut_learning import Cutting, learn_cuts

_MOST_STATES, _LONGEST_STATE = 3, 20
_LONGEST_MEASURE, _MEASURES_READ = 30, 12
_NO_WORDING = "a[href],button,label,[role=button],[class*=btn]"


def candidates_of(root: Node, pages: Sequence[SamplePage] | None) -> list[Candidate]:
    rows = len(root.items)
    wholes = list(Splitter(root, pages is not None).whole_nodes())
    texts = [found for node in wholes if (found := text_candidate(node)) and any(map(has_words, found.texts))]
    texts += [
        found
        for node in root.walk()
        if (node.label or (node.tag == "td" and node.parent is root)) and not node.texts
        if (found := text_candidate(node)) and (node.parent is root or _says_yes_or_no(found))
    ]
    for column in texts:
        _take_wording(column)
    if pages and rows > 1:
        texts = [column for column in texts if column.varies or column.label or len(column.values) < rows]
    columns = [part for column in merge_variants(texts, rows) for part in _cut(column, pages is not None)]
    inside = {inner: whole for whole in wholes for inner in whole.walk() if inner is not whole}
    # Under a value that stays whole, only markup that nearly every row has is a column: not the links in a
    # text.
    nodes = [
        node for node in root.walk() if node not in inside or len(node.items) >= 0.8 * len(inside[node].items)
    ]
    columns += merge_variants([found for node in nodes for found in markup_candidates(node)], rows)
    columns += metadata_candidates(pages or ())
    mark_copies(sorted((c for c in columns if not c.spare), key=_preference))
    return columns


def _says_yes_or_no(column: Candidate) -> bool:
    """In a few words that come back, unlike the description of a photograph."""
    return len(set(column.texts)) <= _MOST_STATES and column.length < _LONGEST_STATE


def _preference(column: Candidate) -> tuple[bool, bool, bool, int, bool, bool]:
    is_text = column.source == "text"
    return (
        is_text and column.unseen,
        not is_text,
        column.control,
        -len(column.values),
        column.heading != 1,
        not column.label,
    )


def metadata_candidates(pages: Sequence[SamplePage]) -> Iterator[Candidate]:
    for key in dict.fromkeys(key for page in pages for key in page.metadata if "@" not in key):
        values = {row: page.metadata[key] for row, page in enumerate(pages) if key in page.metadata}
        several = any(len(set(each)) > 1 for each in values.values())
        values = values if several else {row: each[:1] for row, each in values.items()}
        yield Candidate(None, key, values, Recipe([key], "array" if several else "one"))


def _take_wording(column: Candidate) -> None:
    """Note the unchanging words that stand right before and after it."""
    for node in (each for each in column.wrappers if each.parent):
        siblings = [each for each in node.parent.children if each.texts]  # type: ignore[union-attr]
        at = siblings.index(node) if node in siblings else -1
        for side, beside in (
            ("before", siblings[max(0, at - 1) : max(0, at)]),
            ("after", siblings[at + 1 : at + 2]),
        ):
            for each in beside if at >= 0 and not getattr(column, side) else ():
                texts = {text.rstrip("s") for text in each.texts.values()}
                plain = (
                    (not each.tag or each.tag in INLINE or each.slot.key == node.slot.key)
                    and first(each.sample, _NO_WORDING) is None
                    and len(each.texts) >= 0.8 * len(node.texts)
                    and len(each.texts) > 1
                )
                if (
                    plain
                    and len(texts) == 1
                    and len(text := max(each.texts.values())) < 30
                    and not shape_of(text)
                ):
                    setattr(column, side, text)


def _cut(column: Candidate, per_page: bool) -> Iterator[Candidate]:
    """Its parts, and the whole as a spare; or the column as it is."""
    yield column
    if column.recipe.pick == "array" or any(node.tag in ("pre", "code") for node in column.wrappers):
        return
    if column.length < _LONGEST_MEASURE and are_measures(spread(column.texts, _MEASURES_READ)):
        return
    is_title = bool(column.heading or column.link or "title" in column.roles)
    texts = (
        () if column.shape or (per_page and column.label) else spread(column.texts, 60)
    )  # a page's label names all of its value
    cutting = learn_cuts(texts, is_title=is_title, is_labelled=bool(column.label))
    if not cutting.cuts and (words := _closing_link(column)):
        cutting = Cutting([Cut(rf"(?P<cut>\s*{re.escape(words)}\W*$)")], [""])
    if not cutting.cuts:
        return
    column.spare = True
    cut = {row: [cut_text(text, cutting.cuts) for text in texts] for row, texts in column.values.items()}
    wording = [column.before, *cutting.wording, column.after]
    for part in range(len(cutting.cuts) + 1):
        values = {
            row: found
            for row, each in cut.items()
            if (found := [parts[part] for parts in each if parts[part]])
        }
        if any(has_words(text) for texts in values.values() for text in texts):
            recipe = replace(column.recipe, cuts=cutting.cuts, part=part)
            yield replace(
                column,
                values=values,
                recipe=recipe,
                before=wording[part],
                after=wording[part + 1],
                spare=False,
            )


def _closing_link(column: Candidate) -> str:
    """The words of a link that ends some of the texts and never changes, such as "Read more"."""
    links = [
        node
        for node in column.wrappers[0].walk()
        if node.texts
        and node not in column.wrappers
        and (node.tag == "a" or (not node.children and first(node.sample, "a")))
    ]
    for words in (
        trimmed(min(node.texts.values())) for node in links[::-1][:3] if len(set(node.texts.values())) == 1
    ):
        ending = [text for text in column.texts if words in text[-len(words) - 3 :]]
        is_usual = len(ending) >= max(2, len(column.texts) / 10) or any(f"| {words}" in t for t in ending)
        if is_usual and max(map(len, ending)) > len(words) + 2:
            return words
    return ""
