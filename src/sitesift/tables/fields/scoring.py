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
from sitesift.tables.fields.candidates import Candidate
from sitesift.tables.fields.vocabulary import KINDS, MEANINGS, meanings_of, words_of

MODEL_FILE = Path(__file__).with_name("model.json")

# An unknown word takes the kind of a known one that is at least this near in meaning.
_NEAR = 0.4
# A word this long may be cut short, or have another ending: "manuf", "publication" and "published".
_STEM = 5
# Each of these is also given as its lead over the best other column of the table.
_COMPARED = ("name_words", "name_meaning", "name_near", "said", "looks_right", "values_near")


def likelihoods(field: str, candidates: Sequence[Candidate]) -> list[float]:
    return [likelihood(_trees(), features) for features in features_of(field, candidates)]


def likelihood(trees: Sequence[Any], features: dict[str, float]) -> float:
    odds = 0.0
    for tree in trees:
        while type(tree) is list:
            tree = tree[2] if features[tree[0]] <= tree[1] else tree[3]
        odds += tree
    return 1 / (1 + math.exp(-odds))


def features_of(field: str, candidates: Sequence[Candidate]) -> list[dict[str, float]]:
    words = words_of(field) or (field,)
    kind, known = _kind_of(words)
    of_field = {f"wants_{each}": float(each == kind) for each in KINDS} | {
        "known": known,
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
    features = {}
    for where, clues in candidate.clues.items():
        features[f"{where}_words"] = _share(words, clues, by_meaning=False)
        features[f"{where}_meaning"] = _share(words, clues, by_meaning=True)
        features[f"{where}_near"] = max(
            (float(_vector(w) @ _vector(c)) for w in words for c in clues), default=0
        )
    name, (its_kind, known) = candidate.clues["name"], _kind_of(candidate.clues["name"])
    own = candidate.features
    return features | {
        "said": max(features[f"{where}_meaning"] for where in ("name", "label", "near")),
        "name_covered": _share(name, words, by_meaning=True),
        "name_kind": known if its_kind == kind else -known,
        "looks_right": own.get(f"like_{kind}", own.get(f"from_{kind}", -1)),
        "values_near": float(
            _vector(" ".join(words)) @ _vector(" ".join(v[:60] for v in candidate.values[:12]))
        ),
    }


def _share(words: Sequence[str], clues: Sequence[str], by_meaning: bool) -> float:
    """How many of the words are among the clues."""

    def same(word: str, clue: str) -> bool:
        if word.removesuffix("s") == clue.removesuffix("s") or (
            by_meaning and meanings_of(word) & meanings_of(clue)
        ):
            return True
        return min(len(word), len(clue)) >= _STEM - 1 and (word.startswith(clue) or clue.startswith(word))

    if words and "".join(words) in ("".join(clues), *clues):
        return 1
    return sum(any(same(word, clue) for clue in clues) for word in words) / max(1, len(words))


@lru_cache(maxsize=4096)
def _kind_of(words: tuple[str, ...]) -> tuple[str, float]:
    """The kind of value that a name asks for, and how sure that is. The last word says most: `store_url`."""
    kinds = [MEANINGS[min(found)][0] for word in words if (found := meanings_of(word))]
    # Many things have a name or a number, so "author_name" is a person and "phone_number" a phone.
    if telling := [kind for kind in kinds if kind not in ("", "title", "code")] or list(filter(None, kinds)):
        return telling[-1], 1
    vector = _vector(" ".join(words))
    nearness, kind = max((float(vector @ _vector(word)), kind) for kind, known in MEANINGS for word in known)
    return (kind, nearness) if nearness >= _NEAR else ("", 0)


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
