"""How likely a column is to be a field. `scripts/fit_fields.py` fits the trees in `model.json`."""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sitesift.embedding import Floats, embedding, unit
from sitesift.errors import SitesiftError
from sitesift.extraction.choosing.model import sum_of
from sitesift.tables.fields.candidates import Candidate
from sitesift.tables.fields.vocabulary import KINDS, MEANINGS, SAMPLES, meanings_of, words_of

MODEL_FILE = Path(__file__).with_name("model.json")

# An unknown word takes the kind of a known one that is at least this near in meaning.
_NEAR = 0.4
# A word this long may be cut short, or run on: "manuf", "casenumber".
_STEM = 4
# Under this likelihood a field stays blank.
LIKELY = 0.2
# What a hidden column counts for.
_HIDDEN = 0.85
_OF_FIXED_FORM = ("barcode", "phone", "email")
# Each of these is also given as its lead over the best other column of the table.
_COMPARED = ("name_words", "name_meaning", "name_near", "said", "looks_right", "values_near", "values_like")


def likelihoods(field: str, candidates: Sequence[Candidate]) -> list[float]:
    odds = (sum_of(_trees(), features) for features in features_of(field, candidates))
    return weighed(field, candidates, [1 / (1 + math.exp(-each)) for each in odds])


def weighed(field: str, candidates: Sequence[Candidate], alone: Sequence[float]) -> list[float]:
    """The trees' likelihoods, held to plain rules. A shown column of the field's own name beats a blank."""
    words = words_of(field)
    return [
        max(
            likelihood * (_HIDDEN if each.column.hidden else 1) * _is_possible(words, each),
            LIKELY * (words_of(each.column.name) == words != ("text",) and not each.column.hidden),
        )
        for each, likelihood in zip(candidates, alone, strict=True)
    ]


def _is_possible(words: tuple[str, ...], candidate: Candidate) -> bool:
    """An ISBN has to look like one. And a value that the page labels as one thing is not another."""
    name, kind = candidate.clues["name"], _kind_of(words)[0]
    if kind in _OF_FIXED_FORM and candidate.features[f"like_{kind}"] < 0.5:
        return bool(_share(words, name, by_meaning=False))
    if _share(words, name, by_meaning=True):
        return True
    labels = candidate.clues["label"] + candidate.clues["heading"]
    is_labelled = bool(name) and set(labels).issuperset(word for word in name if word.isalpha())
    return not (is_labelled and any(map(meanings_of, name)) and kind not in ("title", _kind_of(name)[0]))


def features_of(field: str, candidates: Sequence[Candidate]) -> list[dict[str, float]]:
    words = words_of(field) or (field,)
    kind, known = _kind_of(words)
    of_field = {f"wants_{each}": float(each == kind) for each in KINDS} | {
        "known": known,
        "wants_many": words[-1].endswith("s"),
        "wants_former": any(MEANINGS[place][0] == "" for word in words for place in meanings_of(word)),
        "field_words": len(words),
    }
    rows = [each.features | of_field | _of_pair(words, kind, each) for each in candidates]
    for table in {each.spec.id for each in candidates}:
        own = [row for row, each in zip(rows, candidates, strict=True) if each.spec.id == table]
        for name in _COMPARED:
            best, second, *_ = sorted([0.0, *(row[name] for row in own)], reverse=True)
            for row in own:
                row[f"{name}_lead"] = row[name] - (second if row[name] == best else best)
        for place, row in enumerate(own):
            row["alike_before"] = sum(other["looks_right"] > 0.5 for other in own[:place])
    return rows


def _of_pair(words: tuple[str, ...], kind: str, candidate: Candidate) -> dict[str, float]:
    # "text_2" is what a column is called when nothing names it.
    name = tuple(word for word in candidate.clues["name"] if not word.isdigit() or word in words)
    name = () if name in (("text",), ("number",)) else name
    features = {}
    for where, clues in (candidate.clues | {"name": name}).items():
        features[f"{where}_words"] = _share(words, clues, by_meaning=False)
        features[f"{where}_meaning"] = _share(words, clues, by_meaning=True)
        features[f"{where}_near"] = max((_nearness(w, c) for w in words for c in clues), default=0)
    its_kind, known = _kind_of(name)
    values = _vector(" ".join(value[:60] for value in candidate.values[:12]))
    own = candidate.features
    return features | {
        "same_name": [each.removesuffix("s") for each in name] == [each.removesuffix("s") for each in words],
        "said": max(features[f"{where}_meaning"] for where in ("name", "label", "near", "heading")),
        "other_meaning": sum(bool(meanings_of(word)) and not _share([word], words, True) for word in name),
        "near_kind": max(
            (_kind_of((word,))[0] == kind for word in candidate.clues["near"] if meanings_of(word)), default=0
        ),
        "name_covered": _share(name, words, by_meaning=True),
        "name_kind": known if its_kind == kind else -known,
        "looks_right": own.get(f"like_{kind}", own.get(f"from_{kind}", -1)),
        "values_near": float(_vector(" ".join(words)) @ values),
        "values_like": float(_vector(SAMPLES.get(kind, kind)) @ values),
        "numbered": candidate.column.name[-1].isdigit() and not words[-1].isdigit(),
        "abbreviated": any(_abbreviates(clue, "".join(words)) for clue in name),
    }


@lru_cache(maxsize=1 << 16)
def _same(word: str, clue: str, by_meaning: bool) -> bool:
    if word.removesuffix("s") == clue.removesuffix("s") or (
        by_meaning and meanings_of(word) & meanings_of(clue)
    ):
        return True
    return min(len(word), len(clue)) >= _STEM and (word.startswith(clue) or clue.startswith(word))


def _abbreviates(short: str, word: str) -> bool:
    """As "pts" does "points"."""
    letters = iter(word)
    return (
        1 < len(short) < min(len(word), 5) and short[0] == word[0] and all(each in letters for each in short)
    )


def _share(words: Sequence[str], clues: Sequence[str], by_meaning: bool) -> float:
    """How many of the words are among the clues."""
    if words and "".join(words) in ("".join(clues), *clues):
        return 1
    return sum(any(_same(word, clue, by_meaning) for clue in clues) for word in words) / max(1, len(words))


@lru_cache(maxsize=4096)
def _kind_of(words: tuple[str, ...]) -> tuple[str, float]:
    """The kind of value that a name asks for, and how sure that is. The last word says most: `store_url`."""
    kinds = [MEANINGS[min(found)][0] for word in words if (found := meanings_of(word))]
    # Many things have a name or a number, so "author_name" is a person and "phone_number" a phone.
    if telling := [kind for kind in kinds if kind not in ("", "title", "code")] or list(filter(None, kinds)):
        return telling[-1], 1
    nearness, kind = max(
        (_nearness(" ".join(words), word), kind) for kind, known in MEANINGS for word in known
    )
    return (kind, nearness) if nearness >= _NEAR else ("", 0)


@lru_cache(maxsize=1 << 16)
def _nearness(one: str, other: str) -> float:
    return float(_vector(one) @ _vector(other))


@lru_cache(maxsize=8192)
def _vector(text: str) -> Floats:
    return unit(embedding().of_word(text)) if has_embedding() else np.zeros(1, np.float32)


@cache
def has_embedding() -> bool:
    try:
        return bool(embedding())
    except SitesiftError:
        return False


@cache
def _trees() -> list[Any]:
    trees: list[Any] = json.loads(MODEL_FILE.read_bytes())
    return trees
