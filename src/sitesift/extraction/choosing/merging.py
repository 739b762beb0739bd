"""One value, one column: joining a layout's variants, and dropping what a page says twice."""

from collections import defaultdict
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.discounts import is_old
from sitesift.extraction.choosing.naming import own_name
from sitesift.extraction.markup.shapes import amount_of
from sitesift.extraction.matching.labels import label_key
from sitesift.extraction.matching.reader import Found

_MOST_RIVALS = 12


def merge_variants(candidates: Sequence[Candidate], rows: Sequence[Found]) -> list[Candidate]:
    """Places that are never both filled hold the same field, if they have the same label or marks, or
    differ only by a wrapper."""
    merged: list[Candidate] = []
    places: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda c: -len(c.filled)):
        named, ending = _identity(candidate), _ending(candidate)
        wrapped = (
            place for place in places[ending][:_MOST_RIVALS] if _differ_by_wrappers(candidate, merged[place])
        )
        for place in (*(places[named][:_MOST_RIVALS] if named else ()), *(wrapped if ending else ())):
            home = merged[place]
            if not any(mine and its for mine, its in zip(home.texts, candidate.texts, strict=True)):
                fields = [*home.recipe.fields, *candidate.recipe.fields]
                merged[place] = home.remade(rows, fields=fields)
                break
        else:
            places[named].append(len(merged))
            places[ending].append(len(merged))
            merged.append(candidate)
    return sorted(merged, key=lambda candidate: candidate.field.order)


def _ending(candidate: Candidate) -> tuple[object, ...]:
    if not candidate.steps or candidate.label or candidate.aside or candidate.field.reads == "price":
        return ()
    reads = "text" if candidate.field.is_text else candidate.field.reads
    return _path(candidate)[-1], reads, tuple(candidate.recipe.within)


def _path(candidate: Candidate) -> list[str]:
    keys = [step.key.partition(" after ")[0] for step in candidate.steps]
    return [*keys[:-1], candidate.steps[-1].tag or "p"] if keys[-1] == "prose()" else keys


def _differ_by_wrappers(rare: Candidate, usual: Candidate) -> bool:
    if [step.key for step in rare.steps] == [step.key for step in usual.steps]:
        return True  # the same place, in two lists that make one table
    short, long = sorted((_path(rare), _path(usual)), key=len)
    steps = iter(long)
    like_values = rare.shape == usual.shape and usual.length / 3 <= rare.length <= usual.length * 3
    return (
        like_values
        and len(long) - len(short) <= 3
        and all(key in steps for key in short)
        and (short != long or not short[-1].isalnum() or len(short) > 2)
    )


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
    return (
        *mark,
        reads,
        candidate.field.reads == "price" and is_old(candidate),
        tuple(candidate.recipe.within),
    )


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
    if candidate.field.is_text and not rival.field.is_text:
        return same == len(rows) and candidate.shape != "url"  # a displayed address is often shortened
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
            return sum(amount_of(f"${mine[:20]}") == amount_of(its) for mine, its in pairs) >= 0.7 * len(
                pairs
            )
        if candidate.field.reads not in ("@href", "@src"):
            stems = [(mine.rstrip(".… ")[:60].casefold(), its.casefold()) for mine, its in pairs]
            if sum(len(mine) > 12 and mine in its for mine, its in stems) >= 0.7 * len(pairs):
                return True
    if rival.distinct < 2 or rival.length < 4 or not all(its in mine for mine, its in pairs):
        return False
    return len({mine.replace(its, "\0") for mine, its in pairs}) == 1
