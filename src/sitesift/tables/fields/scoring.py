"""The odds that a column is a field, against a blank. `scripts/fit_fields.py` fits the weights."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sitesift.embedding import Floats, embedding, unit
from sitesift.errors import SitesiftError
from sitesift.extraction.choosing.vocabulary import ROLE_OF
from sitesift.tables.fields.candidates import Candidate
from sitesift.tables.fields.vocabulary import MEANINGS, SAMPLES, meanings_of, words_of

MODEL_FILE = Path(__file__).with_name("model.json")

# An unknown word takes the kind of a known one that is at least this near in meaning.
_NEAR = 0.4
# A word this long may be cut short, or run on: "manuf", "casenumber".
_STEM = 4
_OF_FIXED_FORM = ("barcode", "phone", "email")


def odds_of(field: str, candidates: Sequence[Candidate]) -> list[float]:
    if not candidates:
        return []
    names, *groups = _model()
    weights = sum(np.array(each[1:]) for each in groups if each[0] in groups_of(field))
    sums = squashed([[row[name] for name in names] for row in features_of(field, candidates)]) @ weights
    return held_to_rules(field, candidates, np.exp(sums))


def held_to_rules(field: str, candidates: Sequence[Candidate], odds: Floats) -> list[float]:
    """A shown column of the field's own name beats a blank, and an impossible one has no chance."""
    words = words_of(field)
    return [
        max(
            float(own) * is_possible(words, each),
            float(each.clues["name"] == words != ("text",) and not each.column.hidden),
        )
        for each, own in zip(candidates, odds, strict=True)
    ]


def squashed(rows: Sequence[Sequence[float]]) -> Floats:
    table = np.array(rows, np.float32)
    return np.asarray(np.sign(table) * np.log1p(np.abs(table)))


def groups_of(field: str) -> list[str]:
    """A field's weights are the sum of those for any field, for its kind of value and for its role."""
    words = words_of(field)
    if any(MEANINGS[place][0] == "" for word in words for place in meanings_of(word)):
        role = "former"
    else:
        role = next((ROLE_OF[word] for word in reversed(words) if word in ROLE_OF), "other")
    kind, known = _kind_of(words)
    return ["any", f"kind {kind}", f"role {role}", "known" if known == 1 else "unknown"]


def is_possible(words: tuple[str, ...], candidate: Candidate) -> bool:
    """An ISBN has to look like one, and a link is only a link, unless the column has the field's name."""
    kind = _kind_of(words)[0]
    if candidate.column.source in ("link", "image") and kind not in ("link", "image", "email", "phone"):
        return words == candidate.clues["name"]
    if kind in _OF_FIXED_FORM and candidate.features[f"like_{kind}"] < 0.5:
        return bool(_share(words, candidate.clues["name"], by_meaning=False))
    return True


def features_of(field: str, candidates: Sequence[Candidate]) -> list[dict[str, float]]:
    words = words_of(field) or (field,)
    rows = []
    alike = Counter[str]()  # by table: the shown columns so far that look right
    for each in candidates:
        row = each.features | _of_pair(words, _kind_of(words)[0], each)
        inner = candidates[0].spec.per == "page" != each.spec.per  # a list within a detail page
        looks_right = row["looks_right"] > 0.5 and not each.column.hidden
        rows.append(
            row
            | {
                "bias": 1,
                "first": row["rank"] == 0,
                "first_alike": looks_right and not alike[each.spec.id],
                "alike_before": alike[each.spec.id],
                "constant": len(set(each.values)) == 1 < len(each.values),
                "unique": row["distinct"] > 0.9,
                "full": row["filled"] > 0.9,
                "short": row["length"] < 1.7,
                "long": row["length"] > 4,
                "one_word": row["words"] == 0,
                "has_digits": row["digits"] > 0.1,
                "inner": inner,
                "said_inner": inner * row["said"],
                "said_hidden": each.column.hidden * row["said"],
                "said_and_looks": row["said"] * row["looks_right"],
                "wants_many": words[-1].endswith("s") * (row["lists"] + (each.spec.per != "page")),
            }
        )
        alike[each.spec.id] += looks_right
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
    labels = candidate.clues["label"] + candidate.clues["heading"]
    is_labelled = bool(name) and set(labels).issuperset(word for word in name if word.isalpha())
    return features | {
        "phrase_near": max(0, _nearness(" ".join(words), " ".join(name))) if name else 0,
        "very_near": max(0, max(features[f"{where}_near"] for where in ("name", "label", "heading")) - 0.25),
        "extras": sum(not _share([word], words, True) for word in name) * features["name_meaning"],
        "unnamed": not name,
        "labelled_so": is_labelled * features["name_meaning"],
        "labelled_otherwise": is_labelled and not features["name_meaning"],
        "other_kind": known == 1 and its_kind != kind,
        "whole_name": features["name_meaning"] == 1,
        "same_head": bool(name) and _same(words[-1], name[-1], True),
        "same_name": [each.removesuffix("s") for each in name] == [each.removesuffix("s") for each in words],
        "said": max(features[f"{where}_meaning"] for where in ("name", "label", "near", "heading")),
        "other_things": sum(bool(meanings_of(word)) and not _share([word], words, True) for word in name),
        "near_kind": max(
            (_kind_of((word,))[0] == kind for word in candidate.clues["near"] if meanings_of(word)), default=0
        ),
        "name_covered": _share(name, words, by_meaning=True),
        "name_kind": known * (its_kind == kind),
        "kind_and_looks": (its_kind == kind) * own.get(f"like_{kind}", 0),
        "looks_right": own.get(f"like_{kind}", own.get(f"from_{kind}", 0)),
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
def _model() -> list[list[Any]]:
    """The features' names, then each group's name and weights."""
    model: list[list[Any]] = json.loads(MODEL_FILE.read_bytes())
    return model
