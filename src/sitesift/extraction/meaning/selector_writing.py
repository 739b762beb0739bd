"""Selectors that lead to one value of a page, and should lead to its like on other pages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from sitesift.extraction.markup.excerpts import Excerpt
from sitesift.extraction.markup.features import as_css, features, is_opaque, is_wordy
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.matching.selectors import label_step, texts_selected
from sitesift.extraction.meaning.clues import Clues
from sitesift.extraction.meaning.spots import Spot
from sitesift.extraction.meaning.surroundings import Box
from sitesift.extraction.meaning.vocabulary import Concepts, concepts_in
from sitesift.page.parse import Element

_MOST_MATCHES = 40  # reading a page reads each of them
_MARKS_TRIED, _OUTER_BOXES_TRIED = 2, 3
_LABELLED_PATHS_TRIED = 3
_TELLING_TAGS = ("h1", "time", "del", "ins", "main", "article", "header", "address")


def read_selectors(
    selectors: Sequence[str], body: Element, metadata: Mapping[str, Sequence[str]]
) -> Sequence[str]:
    """The texts of the first that finds any."""
    for selector in selectors:
        is_declared = selector.startswith((LD, META))
        if texts := metadata.get(selector, ()) if is_declared else texts_selected(selector, body):
            return texts
    return ()


def selectors_for(spot: Spot, clues: Clues, concepts: Concepts) -> Iterator[str]:
    """Each gives the value as its first. Those that say most of what it is come first."""
    if spot.box is None:
        yield spot.source
        return
    body = spot.record.tops[0]
    for css, ending in dict.fromkeys(_proposals(spot, spot.box, clues, concepts)):
        if len(body.select(css)) <= _MOST_MATCHES and texts_selected(css + ending, body)[:1] == [spot.text]:
            yield css + ending


def _proposals(spot: Spot, box: Box, clues: Clues, concepts: Concepts) -> Iterator[tuple[str, str]]:
    excerpt = spot.excerpt or Excerpt()
    label = clues.label.strip(" :：#")
    if not spot.source and not excerpt.label and _is_label(label, clues, concepts):
        around = next(islice(box.upwards(), clues.label_levels, None), box)
        endings = label_step(label) + str(replace(excerpt, nth=1)), str(replace(excerpt, label=label, nth=1))
        paths = islice(_paths(around, concepts), _LABELLED_PATHS_TRIED) if around.depth > 1 else ()
        yield from ((css, ending) for css in paths for ending in endings)
    attribute = f"::attr({spot.source[1:]})" if spot.source else ""
    has_attribute = f"[{spot.source[1:]}]" if spot.source.replace("-", "")[1:].isalnum() else ""
    for css in _paths(box, concepts):
        yield css + has_attribute * (box.tag != "link"), f"{attribute}{excerpt}"


def _is_label(label: str, clues: Clues, concepts: Concepts) -> bool:
    if not label or clues.label_levels > 2 or any(each.isdigit() or each in "()" for each in label):
        return False
    return clues.is_marked or bool(concepts_in(label) & concepts)


def _paths(box: Box, concepts: Concepts) -> Iterator[str]:
    """By its own marks, by those of the boxes around it, and at last by its position."""
    own = _names(box, concepts)
    yield from own
    outer = [each for each in islice(box.upwards(), 1, None) if each.depth > 1 and _names(each, concepts)]
    for each in outer[:_OUTER_BOXES_TRIED]:
        yield from (f"{name} {(own or [_tag(box)])[0]}" for name in _names(each, concepts))
    for each in outer[:_OUTER_BOXES_TRIED]:
        steps = [_step(inner) for inner in islice(box.upwards(), box.depth - each.depth)]
        yield " > ".join([_names(each, concepts)[0], *reversed(steps)])
    yield " > ".join(["body", *reversed([_step(each) for each in box.upwards() if each.depth > 1])])


def _names(box: Box, concepts: Concepts) -> list[str]:
    """A word for the field is the best mark. One with a number in it may be this page's alone."""
    marks = [each for each in features(box.element) if is_wordy(each) or (each[0] == "." and is_opaque(each))]
    marks.sort(
        key=lambda each: (not concepts_in(each) & concepts, is_opaque(each), not concepts_in(each), each)
    )
    names = [_tag(box) + as_css(each) for each in marks[:_MARKS_TRIED]]
    for attribute in ("name", "property", "rel"):
        if value := box.element.attr(attribute):
            names.insert(0, f"{_tag(box)}[{attribute}={json.dumps(value, ensure_ascii=False)}]")
    return [*names, box.tag] if box.tag in _TELLING_TAGS else names


def _tag(box: Box) -> str:
    return box.tag if box.tag.replace("-", "").isalnum() else "*"


def _step(box: Box) -> str:
    before = [each for each in box.element.previous_siblings if getattr(each, "tag", "") == box.tag]
    return f"{_tag(box)}:nth-of-type({len(before) + 1})"
