"""Fitting the model of meaning, and measuring it on sites that it left out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fitting.labelled import site_folders
from fitting.meaning_examples import (
    Example,
    Site,
    Study,
    absent_by_family,
    lone_page_examples,
    lone_pages,
    site_examples,
)
from fitting.trees import fit_trees, fold_of
from sitesift.extraction.meaning.judging import SURE
from sitesift.extraction.meaning.model import ANY_ROLE, MODEL_FILE, OWN_FIELD, model_names, odds
from sitesift.extraction.meaning.rivals import NAMES
from sitesift.extraction.meaning.vocabulary import CONCEPTS
from sitesift.trees import Trees, save_trees

_FOLDS, _MADE_UP_SITES = 3, 850
_FEWEST_SITES = 10  # that show a role, for it to have trees of its own
_KEPT_RIVALS = 14  # of the wrong ones, the likeliest under a first, rough fit
# More of these never speaks against a value.
_RISING = ("said", "near_", "same_name", "label_covered", "fit", "same_said", "same_value", "fill")
_NOT_RISING = ("said_order", "said_less", "said_text", "fitting_before")
# Trees for any field do not see which other words are around, but for these.
_GENERAL_CUES = [concept.name for concept in CONCEPTS.values() if not concept.kind]
# Thresholds that are drawn at random, as `extra_trees` has them, fit each site less closely.
_PARAMETERS = {
    "feature_fraction": 0.3, "min_data_in_leaf": 8, "max_bin": 31, "max_delta_step": 2.0, "lambda_l2": 5,
    "extra_trees": True,
}  # fmt: skip


def fit_meaning(folders: list[Path], left_out: Collection[str]) -> None:
    sites = [Site.read(folder) for folder in site_folders(folders, left_out)]
    pool = Counter(name for site in sites for name in site.attributes)
    sites += map(Site.made_up, range(_MADE_UP_SITES))
    lone = [page for folder in folders if (folder / "html").is_dir() for page in lone_pages(folder)]
    lone = [each for each in lone if each.page.site not in left_out]
    absent = absent_by_family(lone)
    examples = [each for site in sites for each in site_examples(site, Study.of(site.pages()), pool)]
    for page in lone:
        examples += lone_page_examples(page, Study.of(page.pages()), absent[page.family])
    pruned = without_easy_rivals(examples)
    scored = [each for each in examples if each.truth is not None]
    report(left_out_answers(scored, pruned, _FOLDS), SURE)
    save_trees(MODEL_FILE, fit_models(pruned))


def fit_models(examples: Sequence[Example]) -> dict[str, Trees]:
    by_model = defaultdict(list)
    for example in examples:
        for name in model_names(example.question) if len(example.rows) else ():
            by_model[name].append(example)
    models = {
        ANY_ROLE: _fit(by_model.pop(ANY_ROLE), None, count=70, depth=5, learning_rate=0.25),
        OWN_FIELD: _fit(by_model.pop(OWN_FIELD), None, count=300, depth=4, learning_rate=0.15),
    }
    for name, its in by_model.items():
        if len({each.site for each in its if each.right.any()}) >= _FEWEST_SITES:
            base, count = (ANY_ROLE, 130) if CONCEPTS[name].role else (OWN_FIELD, 40)
            models[name] = _fit(its, models[base], count=count, depth=4, learning_rate=0.22)
    return models


def _fit(examples: Sequence[Example], base: Trees | None, **parameters) -> Trees:
    rows = np.vstack([each.rows for each in examples])
    start = base.sums(rows) if base else 0
    if base is None:
        general = {f"{where}_{cue}" for cue in _GENERAL_CUES for where in ("markup", "wording")}
        rows[:, [name.startswith(("markup_", "wording_")) and name not in general for name in NAMES]] = 0
    rising = [int(name.startswith(_RISING) and name not in _NOT_RISING) for name in NAMES]
    if all(each.question.concept is CONCEPTS["price"] for each in examples):
        rising[NAMES.index("picked_as_price")] = 1
        rising[NAMES.index("other_sum")] = rising[NAMES.index("crossed_out")] = -1
    parameters = (
        _PARAMETERS | parameters | {"objective": _softmax(examples, start), "monotone_constraints": rising}
    )
    return fit_trees(NAMES, rows, np.zeros(len(rows)), **parameters)


def _softmax(examples: Sequence[Example], start: np.ndarray | int) -> Callable:
    """The loss is that the right rivals together, or else the blank, do not get all of the likelihood."""
    sizes = [len(each.rows) for each in examples]
    group = np.repeat(np.arange(len(examples)), sizes)
    right = np.concatenate([each.right for each in examples])
    weights = np.repeat([each.weight for each in examples], sizes)

    def objective(sums: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        each = np.exp(sums + start)
        shares = each / (1 + np.bincount(group, each))[group]
        wanted = each * right / (np.bincount(group, each * right)[group] + 1e-30)
        return weights * (shares - wanted), weights * np.maximum(shares * (1 - shares), 1e-4)

    return objective


def without_easy_rivals(examples: Sequence[Example]) -> list[Example]:
    """Most rivals are plainly wrong. Leaving those out makes the fit several times as quick."""
    some = [each for each in examples[::7] if len(each.rows)]
    rough = _fit(some, None, count=40, depth=5, learning_rate=0.3, extra_trees=False)
    pruned = []
    for each in examples:
        kept = each.right.copy()
        kept[np.argsort(-rough.sums(each.rows))[: _KEPT_RIVALS + kept.sum()]] = True
        pruned.append(replace(each, rows=each.rows[kept], right=each.right[kept]))
    return pruned


def answer(example: Example, models: Mapping[str, Trees]) -> tuple[float, bool, str]:
    """The confidence in the likeliest value, whether that is right, and its text."""
    if not len(example.rows):
        return 0.0, False, ""
    each = odds(example.question, example.rows, models)
    shares = np.bincount(example.values, each) / (1 + each.sum())
    best = int(np.argmax(each * (example.values == shares.argmax())))
    return float(shares.max()), bool(example.right[best]), example.texts[best]


def left_out_answers(
    examples: Sequence[Example], pruned: Sequence[Example], folds: int
) -> list[tuple[Example, float, bool, str]]:
    answers = []
    for fold in range(folds):
        models = fit_models([each for each in pruned if fold_of(each.site, folds) != fold])
        answers += [(each, *answer(each, models)) for each in examples if fold_of(each.site, folds) == fold]
    return answers


def report(answers: Sequence[tuple[Example, float, bool, str]], sure: float) -> None:
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    bands = defaultdict(list)
    for example, confidence, is_right, _ in answers:
        if example.truth is not None:
            name = example.question.field.name if example.question.is_role else "own fields"
            is_sure = confidence >= sure
            counts[example.family][name].update(
                wanted=bool(example.truth), given=is_sure, right=is_sure and is_right
            )
            bands[min(9, int(confidence * 10))].append(is_right)
    for family, fields in sorted(counts.items()):
        total = sum(fields.values(), Counter())
        each = " ".join(f"{name} {_f1(its):.2f}" for name, its in fields.items() if its["wanted"] >= 10)
        precision = total["right"] / max(1, total["given"])
        print(f"{family:15} F1 {_f1(total):.3f}, precision {precision:.3f}: {each}")
    print(
        "Right, by confidence:",
        ", ".join(f"0.{n}: {np.mean(its):.2f} of {len(its)}" for n, its in sorted(bands.items())),
    )


def _f1(counts: Counter[str]) -> float:
    return 2 * counts["right"] / max(1, counts["given"] + counts["wanted"])
