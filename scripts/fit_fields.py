#!/usr/bin/env python3
"""Fit the trees that say whether a column is a field, and write them to `tables/fields/model.json`.

    python scripts/fit_fields.py SITE...

Each SITE is a folder with `pages/` and `truth.jsonl`, as for benchmarks/score_tables.py.
It needs scikit-learn. It prints how the trees do on sites that were left out of their fit, five ways round.
The committed numbers come from the same sites and labels as those of fit_tables.py, which credits them.
"""

import argparse
import json
import pickle
import random
import sys
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from sitesift.extraction.markup.outline import spread
from sitesift.models import no_progress
from sitesift.sources.inputs import find_pages
from sitesift.tables.carry_edits import sample_rows
from sitesift.tables.fields import matching, scoring
from sitesift.tables.fields.candidates import candidates_of
from sitesift.tables.fields.vocabulary import meanings_of, words_of
from sitesift.tables.kinds import learn_kinds

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benchmarks"))
from score_tables import comparable, read_truth

FOLDS = 5
WRONG, RIGHT = 0.3, 0.6  # agreements
NAMES = []  # of the features, in order
# Each site is also asked for this many fields of other sites, so that the trees learn to leave a blank.
ABSENT = 2
RISING = (
    "_words",
    "_meaning",
    "_near",
    "_lead",
    "said",
    "looks_right",
    "name_covered",
    "name_kind",
    "same_name",
    "values_like",
    "near_kind",
    "abbreviated",
    "filled",
)


def study(folder):
    """The largest kind's template and candidates, and how well each candidate agrees with each attribute."""
    truth = read_truth(folder)
    about = json.loads(path.read_bytes()) if (path := folder / "site.json").exists() else {}
    about["is_detail"] = max(map(len, truth.values())) == 1
    refs = spread(list(find_pages([str(folder / "pages")], lambda _: None)), matching.SAMPLE_PAGES)
    kinds, _ = learn_kinds(refs, no_progress, lone=True) if refs else ([], {})
    if not kinds:
        return None
    template, pages = kinds[0][0].template, [ref.load() for ref in spread(kinds[0][1], matching.SAMPLE_PAGES)]
    each_page = [(sample_rows(template, [page]), truth.get(Path(page.path).name, [])) for page in pages]
    candidates = candidates_of(
        template, pages, {s.id: [r for rows, _ in each_page for r in rows[s.id]] for s in template.tables}
    )
    records = [record for each in truth.values() for record in each]
    fits = {name: [agreement(each, name, each_page, about) for each in candidates] for name in records[0]}
    scored = [
        name
        for name in fits
        if name not in ("url", *about.get("links", ())) and len({frozenset(r[name]) for r in records}) > 1
    ]
    return folder.name, template, candidates, fits, scored


def agreement(candidate, name, each_page, about):
    """F1 of a column as an attribute. A word more at either end is allowed: "by", "reviews"."""
    hits = found = wanted = 0
    for rows, records in each_page:
        cells = [cell for row in rows[candidate.spec.id] if (cell := row.get(candidate.column.id))]
        texts = [" ".join(cell) if isinstance(cell, list) else cell for cell in cells]
        if about["is_detail"] and texts:
            texts = [" ".join(texts)]
        left = Counter(form for record in records for form in record[name])
        for parts in map(str.split, texts):
            cuts = [parts, parts[1:] * parts[0].strip(":").isalpha(), parts[:-1] * parts[-1].isalpha()]
            if hit := next((form for cut in cuts if left[form := comparable(cut)] > 0), None):
                left[hit] -= 1
                hits += 1
        true = sum(bool(record[name]) for record in records)
        found, wanted = found + (min(true, len(texts)) if about.get("partial") else len(texts)), wanted + true
    return min(1, 2 * hits / max(1, found + wanted))


def absent_fields(fits, pool, seed):
    def meanings(names):
        return {each for name in names for word in words_of(name) for each in meanings_of(word) or [word]}

    others = [name for name in pool if not meanings([name]) & meanings(fits)]
    return random.Random(seed).sample(others, ABSENT)


def examples_of(site, pool):
    """For each field: its candidates' features, their agreements, and which of them to fit on."""
    name, template, candidates, fits, _ = site
    # Which table is meant is not for these trees to say, so they see only the right one, and a page's lists.
    tables = np.array([each.spec.id for each in candidates])
    right = max(
        template.tables, key=lambda t: sum(max(np.array(each) * (tables == t.id)) for each in fits.values())
    )
    in_reach = (tables == right.id) | (right.per == "page")
    # The labels accept some whole texts for each of their parts, which teaches nothing about either.
    in_reach &= (np.array(list(fits.values())) >= RIGHT).sum(axis=0) < 2
    examples = {}
    for field in (*fits, *absent_fields(fits, pool, name)):
        rows = scoring.features_of(field, candidates)
        NAMES[:] = rows[0]
        agreements = np.array(fits.get(field, [0] * len(rows)))
        # The labels leave out much that a page shows, so a column that is named as the field is no mistake.
        is_clear = np.array([field in fits or row["said"] < 1 for row in rows])
        is_clear &= in_reach & ((agreements <= WRONG) | (agreements >= RIGHT))
        examples[field] = np.array([list(row.values()) for row in rows], np.float32), agreements, is_clear
    return examples


def fit(examples):
    features, agreements, is_clear = map(
        np.concatenate, zip(*(e for s in examples for e in s.values()), strict=True)
    )
    # Most candidates are plainly wrong, so a third of the wrong ones stand for them all.
    weights = np.where(agreements >= RIGHT, 1, 3 * (np.arange(len(features)) % 3 == 0)) * is_clear
    trees = HistGradientBoostingClassifier(
        max_iter=200, learning_rate=0.06, max_leaf_nodes=12, min_samples_leaf=15, l2_regularization=3,
        max_features=0.25, max_bins=32, early_stopping=False, random_state=0,
        monotonic_cst=[int(name.endswith(RISING) and name != "field_words") for name in NAMES],
    )  # fmt: skip
    return trees.fit(features[weights > 0], agreements[weights > 0] >= RIGHT, weights[weights > 0])


def written(nodes, at=0):
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    sides = (written(nodes, node[side]) for side in ("left", "right"))
    return [NAMES[node["feature_idx"]], float(f"{node['num_threshold']:.4g}"), *sides]


def predicted(trees, examples):
    likelihoods = iter(trees.predict_proba(np.concatenate([each[0] for each in examples.values()]))[:, 1])
    return {field: list(islice(likelihoods, len(each[0]))) for field, each in examples.items()}


def outcome(site, likelihoods):
    """For each scored field and each absent one: the agreement of the column taken, or None for a blank."""
    _, template, candidates, fits, scored = site
    scores = {field: scoring.weighed(field, candidates, each) for field, each in likelihoods.items()}
    found = {}
    for asked in (scored, *([*scored, field] for field in scores if field not in fits)):
        taken = matching.best_table(template, candidates, {field: scores[field] for field in asked})[1]
        for field in (field for field in asked if field not in found):
            place = next((n for n, each in enumerate(candidates) if each is taken.get(field)), None)
            found[field] = None if place is None else fits[field][place] if field in fits else 0
    return found


def report(sites, likelihoods):
    figures = defaultdict(list)
    for site in sites:
        found, (name, _, _, fits, scored) = outcome(site, likelihoods[site[0]]), site
        row = (
            np.mean([found[field] or 0 for field in scored]),
            np.mean([max(fits[field], default=0) for field in scored]),
            np.mean([found[field] is not None and found[field] <= WRONG for field in scored]),
            np.mean([found[field] is not None for field in found if field not in fits]),
        )
        for family in (name.partition("-")[0], "all"):
            figures[family].append(row)
    print("          sites  F1     best   wrong  absent but filled")
    for family, rows in sorted(figures.items()):
        if len(rows) >= FOLDS:
            print(f"{family:10} {len(rows):4}", *(f" {each:.3f}" for each in np.mean(rows, axis=0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument(
        "--keep", type=Path, help="a file that keeps what was learned, for a quicker second run"
    )
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        sites = pickle.loads(args.keep.read_bytes())
    else:
        sites = [site for site in map(study, args.sites) if site and site[2] and site[4]]
        if args.keep:
            args.keep.write_bytes(pickle.dumps(sites))
    pool = sorted({field for site in sites for field in site[4]})
    examples = [examples_of(site, pool) for site in sites]
    likelihoods = {}
    for fold in range(FOLDS):
        trees = fit([each for number, each in enumerate(examples) if number % FOLDS != fold])
        likelihoods |= {sites[n][0]: predicted(trees, examples[n]) for n in range(fold, len(sites), FOLDS)}
    report(sites, likelihoods)
    trees = fit(examples)
    whole = [
        round(trees._baseline_prediction.item(), 3),
        *(written(each[0].nodes) for each in trees._predictors),
    ]
    lines = (json.dumps(tree, separators=(",", ":")) for tree in whole)
    scoring.MODEL_FILE.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
