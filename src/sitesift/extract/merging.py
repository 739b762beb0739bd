"""One value, one column: joining a layout's variants, and dropping what a page says twice."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitesift.extract.candidates import Candidate
from sitesift.extract.discounts import is_old
from sitesift.extract.labels import label_key
from sitesift.extract.naming import own_name
from sitesift.extract.reader import Found
from sitesift.extract.shapes import amount_of


def merge_variants(candidates: Sequence[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """Places with the same label or the same marks, never both filled, hold the same field."""
    merged: list[Candidate] = []
    places: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for candidate in candidates:
        key = _identity(candidate)
        for place in places[key] if key else ():
            home = merged[place]
            if not any(mine and its for mine, its in zip(home.texts, candidate.texts, strict=True)):
                merged[place] = home.remade(
                    replace(home.recipe, fields=[*home.recipe.fields, *candidate.recipe.fields]), rows
                )
                break
        else:
            places[key].append(len(merged))
            merged.append(candidate)
    return merged


def _identity(candidate: Candidate) -> tuple[object, ...]:
    if candidate.is_metadata or not candidate.steps or candidate.aside:
        return ()
    last = candidate.steps[-1]
    name, sure = own_name(candidate)
    if candidate.label:
        mark = (label_key(candidate.label), name if sure else "")
    elif last.tag == "h1" or sure or last.features:
        mark = ("", "h1" if last.tag == "h1" else name if sure else last.key)
    elif len(candidate.steps) > 1 and candidate.steps[-2].features:
        mark = (candidate.steps[-2].key, last.key)
    else:
        return ()
    reads = "text" if candidate.field.is_text else candidate.field.reads
    return (*mark, reads, candidate.field.reads == "price" and is_old(candidate), tuple(candidate.recipe.within))


def drop_duplicates(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Keep the first of each set of columns that say the same. Two labels are two fields, even so."""
    kept: list[Candidate] = []
    by_key: dict[tuple[int, str], list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        rows = [row for row, key in enumerate(candidate.keys) if key]
        rivals = dict.fromkeys(rival for row in rows[:3] for rival in by_key[row, candidate.keys[row]])
        twin = next((rival for rival in rivals if _repeats(candidate, rival, rows)), None)
        if twin is None and not candidate.label and not candidate.role:
            twin = next((rival for rival in kept[:25] if _restates(candidate, rival, rows)), None)
        if twin:
            twin.twins.append(candidate)
            continue
        kept.append(candidate)
        for row in rows:
            by_key[row, candidate.keys[row]].append(candidate)
    return kept


def _repeats(candidate: Candidate, rival: Candidate, rows: list[int]) -> bool:
    if candidate.role or (
        candidate.label and candidate.field.is_text and not candidate.aside and _adds_label(candidate, rival)
    ):
        return False
    same = sum(candidate.keys[row] == rival.keys[row] for row in rows)
    if candidate.field.is_text and len({candidate.keys[row] for row in rows}) < 2 and candidate.fill > 0.5:
        return False  # agreeing on one value is no sign of being one field
    return same >= (0.9 if candidate.field.is_text else 0.7) * len(rows)


def _adds_label(candidate: Candidate, rival: Candidate) -> bool:
    if rival.label:
        return label_key(rival.label) != label_key(candidate.label)
    return rival.role == "price"


def _restates(candidate: Candidate, rival: Candidate, rows: list[int]) -> bool:
    """The same value in other dress: inside fixed words, cut short, or a price as a bare number."""
    if len(rows) < 2 or not rival.field.is_text or not all(rival.keys[row] for row in rows[:3]):
        return False
    pairs = [(candidate.texts[row], rival.texts[row]) for row in rows[:30] if rival.texts[row]]
    if not candidate.field.is_text:
        if rival.shape == "price":
            return sum(amount_of(f"${mine}") == amount_of(its) for mine, its in pairs) >= 0.7 * len(pairs)
        if candidate.field.reads not in ("@href", "@src"):
            stems = [(mine.rstrip(".… ")[:60].casefold(), its.casefold()) for mine, its in pairs]
            if sum(len(mine) > 12 and mine in its for mine, its in stems) >= 0.7 * len(pairs):
                return True
    if rival.distinct < 2 or rival.length < 4 or not all(its in mine for mine, its in pairs):
        return False
    frames = [mine.replace(its, "\0") for mine, its in pairs]
    return len(os.path.commonprefix(frames)) == max(map(len, frames))
