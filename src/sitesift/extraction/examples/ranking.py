"""Which of the ways to read an example gives the column that the user meant.

It is a weighted sum of named features. `scripts/fit.py` fits the weights.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from math import log
from pathlib import Path
from statistics import fmean

from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.examples.sheet import Sheet
from sitesift.extraction.examples.ways import Way
from sitesift.extraction.markup.features import features, words_of
from sitesift.extraction.markup.outline import overlap, spread
from sitesift.extraction.markup.shapes import shape_of

WEIGHTS = Path(__file__).with_name("weights.json")
Features = dict[str, float]

_CELLS_COMPARED = 40
_SAME = 0.9  # of one way's cells
_NEAR = 25  # characters on each side of a value that may say what it is
_STEM = 5
_RUNS = re.compile(r"(\d+)|([^\W\d_]+)|\s+")


def score(features: Features) -> float:
    return sum(weight * features.get(name, 0) for name, weight in _weights().items())


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights


def way_features(
    ways: Sequence[Way], name: str, sheet: Sheet, company: Mapping[int, float], taught: Set[str]
) -> list[Features]:
    """`company` is the share of the other examples that each row shows. `taught` are ids of columns."""
    distinct = {tuple(way.letters.items()): way for way in ways}.values()
    fullest = max(len(way.cells) for way in ways)
    labelled = [way for way in ways if _is_labelled(way)]
    has_exact = any(way.fit == 1 and not way.is_member and len(way.cells) > 1 for way in ways)
    rows = []
    for way in ways:
        its = _of_source(way, taught) | _of_values(way, sheet, fullest) | _beside_others(way, distinct)
        its |= _beside_cells(way, distinct)
        its["inexact_beside_exact"] = float(has_exact and way.fit < 1)
        its["member_beside_exact"] = float(has_exact and way.is_member)
        its["stray_headings"] = _stray_headings(way, sheet)
        its["named"] = _name_share(way, name, taught)
        its["same_name"] = its["column"] * float(way.column is not None and way.column.name == name)
        its["company"] = max(company.get(sheet.row_of[spot], 0) for spot in way.spots)
        its["against_label"] = _against(way, labelled)
        its["items"] = its["list"] * its["selector"] * (1 - its["member"])  # without the headings among them
        its["full_column"] = its["column"] * (1 - min(1, 3 * its["misses_its_like"]))
        rows.append(its)
    # The example may be a list of items. On another page, their box may hold headings too.
    is_list = any(its["list"] and not its["member"] for its in rows)
    for its in rows:
        its["declared_list"] = is_list * its["metadata"]
        its["section"] = is_list * its["labelled"]
        its["column_of_list"] = is_list * its["column"]
    return rows


def _beside_others(way: Way, others: Iterable[Way]) -> Features:
    """Another way may give the same cells and more: rows in a second layout, or else strangers."""
    own, value = way.letters, way.spots[0].wanted.value
    missed, added = 0.0, 0.0
    for other in others:
        short, long = sorted((own, other.letters), key=len)
        if len(short) == len(long) or sum(long.get(row) == text for row, text in short.items()) < _SAME * len(
            short
        ):
            continue
        fuller = way if long is own else other
        extra = [text for row, text in fuller.texts.items() if row not in short]
        known = [fuller.texts[row] for row in spread([row for row in short if row in long], _CELLS_COMPARED)]
        alike = fmean(_is_among(text, known or [value]) for text in spread(extra, _CELLS_COMPARED))
        if fuller is way:
            added = max(added, (1 - alike) * len(extra) / len(long))
        else:
            missed = max(missed, max(0, 2 * alike - 1) * len(extra) / len(long))
    return {"misses_its_like": missed, "adds_strangers": added}


def _beside_cells(way: Way, others: Iterable[Way]) -> Features:
    """Where another way fills a row too, this cell may be a piece of that one, or less like the example."""
    kind = _kind(way.spots[0].wanted.value)
    rows = spread(list(way.cells), _CELLS_COMPARED)
    is_cut = way.wording is not None
    cut_short, outdone = 0.0, 0.0
    for other in others:
        differing = [row for row in rows if other.letters.get(row, way.letters[row]) != way.letters[row]]
        if is_cut and other.wording:
            cut_short = max(cut_short, sum(way.letters[row] in other.letters[row] for row in differing))
        outdone = max(
            outdone,
            sum((_kind(other.texts[row]) == kind) - (_kind(way.texts[row]) == kind) for row in differing),
        )
    return {"cut_short": (cut_short / len(rows)) ** 0.5, "outdone": (outdone / len(rows)) ** 0.5}


def _stray_headings(way: Way, sheet: Sheet) -> float:
    """Whether some of its cells have a heading among their lines, though the example has none."""
    if way.wording or not way.spots[0].wanted.is_long:
        return 0

    def has_heading(row: int) -> bool:
        lines = [line for text in way.reach.texts[row] for line in text.splitlines()]
        return len(lines) > 1 and not sheet.rows[row].subheadings.isdisjoint(map(letters_of, lines))

    rows = spread(list(way.cells), _CELLS_COMPARED)
    return float(not has_heading(sheet.row_of[way.spots[0]]) and any(map(has_heading, rows)))


def _is_labelled(way: Way) -> bool:
    """It goes by a word of the page, and so is blank where that word is missing."""
    if way.wording:
        return bool(way.wording.words) and all(spot.is_whole for spot in way.spots)
    return bool(way.reach.label)


def _against(way: Way, labelled: Sequence[Way]) -> float:
    """The share of its cells that the label beside the example does not bear out."""
    own = [each for each in labelled if len(each.cells) > 1 and not set(each.spots).isdisjoint(way.spots)]
    return fmean(
        all(each.letters.get(row) != text for each in own) for row, text in way.letters.items()
    ) * bool(own)


def _is_among(text: str, known: Sequence[str]) -> bool:
    """Whether it is of the kind of some of these, and about as long."""
    kind = _kind(text)
    return any(_kind(each) == kind and len(each) / 2 - 4 < len(text) < 2 * len(each) + 8 for each in known)


def _of_source(way: Way, taught: Set[str]) -> Features:
    reach, wording, column = way.reach, way.wording, way.column
    node = reach.slots.node if reach.slots else None
    trail = list(node.trail())[:3] if node else []
    is_bare = reach.kind == "selector" and not re.search(r"[.#\[]", reach.key)
    is_learned = column is not None and column.id not in taught
    return {
        "column": float(is_learned),
        "shown": float(is_learned and column is not None and not column.hidden),
        "selector": float(reach.kind == "selector"),
        "bare_tag": float(is_bare),
        "loose_descendant": float(reach.kind == "selector" and " " in reach.key and ">" not in reach.key),
        "metadata": float(all(spot.element is None for spot in way.spots)),
        "attribute": float(all(spot.attribute and spot.element is not None for spot in way.spots)),
        "unseen": float(not any(spot.is_seen for spot in way.spots)),
        "heading": float(
            any(each.tag in ("h1", "h2", "h3") for spot in way.spots for each in spot.chain[:3])
        ),
        "by_position": float(":nth" in reach.key or any(each.slot.key.isdigit() for each in trail)),
        "variants": float(bool(reach.slots and reach.slots.variants)),
        "cut": float(wording is not None and len(wording.cuts) > 1),
        "by_form": float(wording is not None and len(wording.cuts) == 1),
        "labelled": float(_is_labelled(way)),
        "cut_by_words": wording.words / 2 if wording else 0,
        "cut_free": float(bool(wording and wording.is_free)),
        "cut_optional": float(bool(wording and wording.is_optional)),
        "whole_spot": float(any(spot.is_whole for spot in way.spots)),
        "member": float(way.is_member),
        "inexact": min(1, 10 * (1 - way.fit)),
    }


def _of_values(way: Way, sheet: Sheet, fullest: int) -> Features:
    """How its cells on the other rows compare with the example."""
    value, own = way.spots[0].wanted.value, sheet.row_of[way.spots[0]]
    others = [row for row in way.texts if row != own]
    texts = [way.texts[row] for row in spread(others, _CELLS_COMPARED)] or [value]
    fill = len(way.cells) / fullest
    alike = fmean(_kind(text) == _kind(value) for text in texts)
    stretches = [log((len(text) + 5) / (len(value) + 5)) for text in texts]
    is_list = isinstance(way.cells[own], list)
    several = fmean(len(set(each)) > 1 for each in way.reach.texts.values())
    return {
        "filled_alike": fill * alike,
        "filled_unlike": fill * (1 - alike),
        "rows_filled": len(way.cells) / len(sheet.rows),
        "far_longer": fmean(each > 1 for each in stretches),
        "only_the_example": float(not others),
        "same_marks": fmean(overlap(_marks(text), _marks(value)) for text in texts),
        "longer": fmean(min(2, max(0, each)) for each in stretches),
        "shorter": fmean(min(2, max(0, -each)) for each in stretches),
        "constant": float(bool(others) and len(set(way.letters.values())) == 1),
        "constant_everywhere": float(len(set(way.letters.values())) == 1 < len(way.cells) == len(sheet.rows)),
        "distinct": len(set(way.letters.values())) / len(way.cells),
        "literal": float("".join(value.split()) in "".join(way.texts[own].split())),
        "list": float(is_list),
        "stray_lists": 0 if is_list else fmean(isinstance(cell, list) for cell in way.cells.values()),
        "repeats": fmean(
            isinstance(cell, list) and len(set(cell)) == 1 < len(cell) for cell in way.cells.values()
        ),
        "first_of_several": several if way.pick == "first" and not way.wording else 0,
        "runs_over_lines": _more_lines(way, own),
    }


def _more_lines(way: Way, own: int) -> float:
    """The share of its whole cells with several blocks, where the example has one."""
    texts = way.reach.texts
    if way.wording or "\n" in texts[own][0]:
        return 0
    return fmean("\n" in each[0] for each in texts.values())


def _name_share(way: Way, name: str, taught: Set[str]) -> float:
    """How many of the user's words the page, or what was learned of it, has for the place."""
    said = [way.reach.label]
    if (column := way.reach.column) and column.id not in taught:
        said += [column.name, column.role]
    for spot in way.spots:
        start, end = spot.span or (0, 0)
        said += [spot.attribute, spot.text[max(0, start - _NEAR) : start], spot.text[end : end + _NEAR]]
        said += (feature for element in spot.chain[:2] for feature in features(element))
    stems = {word[:_STEM].rstrip("s") for text in said for word in words_of(text)}
    return fmean([word[:_STEM].rstrip("s") in stems for word in words_of(name) if len(word) > 1] or [0])


@lru_cache(maxsize=4096)
def _kind(text: str) -> tuple[str, bool]:
    is_short = len(text) < 40
    return shape_of(text), is_short and 5 * sum(map(str.isdigit, text)) >= max(1, len(text))


@lru_cache(maxsize=4096)
def _marks(text: str) -> frozenset[str]:
    """Pairs of neighbouring kinds of character: "£5.20" has "£9", "9." and ".9"."""
    kinds = "^" + _RUNS.sub(lambda run: "9" if run[1] else "a" if run[2] else "", text[:200]) + "$"
    return frozenset(kinds[n : n + 2] for n in range(len(kinds) - 1))
