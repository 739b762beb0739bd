#!/usr/bin/env python3
"""Fit the weights that say which column is a field, and write them to `tables/fields/model.json`.

    python scripts/fit_fields.py SITE...

Each SITE is a folder with `pages/` and `truth.jsonl`, as for benchmarks/score_tables.py.
It needs SciPy. It prints how the weights do on sites that were left out of their fit, five ways round.
The committed numbers come from the same sites and labels as those of fit_tables.py, which credits them.
"""

import argparse
import json
import pickle
import random
import sys
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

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

FOLDS, STEPS = 5, 150
WRONG, RIGHT = 0.3, 0.6  # agreements
NAMES = []  # of the features, in order
# Each site is also asked for this many fields of other sites, so that the weights learn to leave a blank.
ABSENT = 2
ABSENT_WEIGHT = 0.5
# How hard weights are pulled to 0: those for any field, and those for a kind or role.
SHRINKAGE, GROUP_SHRINKAGE = 0.15, 0.3


# Features whose weights may not go below 0, by how their names end, and those that may not go above.
RISING = (
    "_words",
    "_meaning",
    "_near",
    "said",
    "looks_right",
    "_looks",
    "name_covered",
    "name_kind",
    "same_name",
    "values_like",
    "near_kind",
    "abbreviated",
    "filled",
    "same_head",
    "whole_name",
    "labelled_so",
    "first_alike",
)
FALLING = ("extras", "other_things", "other_kind", "labelled_otherwise", "numbered", "hidden", "constant")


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

    others = [name for name in sorted(pool) if not meanings([name]) & meanings(fits)]
    return random.Random(seed).sample(others, ABSENT)


def examples_of(site, pool):
    """For each field: its candidates' features, their agreements, which to fit on, and its weight."""
    name, template, candidates, fits, _ = site
    # These weights do not choose the table, so they see only the right one, and a page's lists.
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
        is_clear = np.array([agreements.max() >= RIGHT or row["said"] < 1 for row in rows])
        is_clear &= in_reach & ((agreements <= WRONG) | (agreements >= RIGHT))
        is_clear &= [scoring.is_possible(words_of(field), each) for each in candidates]
        features = scoring.squashed([list(row.values()) for row in rows])
        # Else the weights learn that any unknown word means what the sites' commonest unknown word does.
        weight = max(1, pool[field]) ** -0.5 if "unknown" in scoring.groups_of(field) else 1
        examples[field] = features, agreements, is_clear, weight if field in fits else ABSENT_WEIGHT
    return examples


def fit(examples):
    """Weights by group, under which a field's right columns, or else a blank, get most of a softmax."""
    asked = [(scoring.groups_of(field), *each) for site in examples for field, each in site.items()]
    asked = sorted((each for each in asked if each[3].any()), key=lambda each: each[0])
    groups = sorted({group for each in asked for group in each[0]})
    alike = [
        (key, np.concatenate([e[1][e[3]] for e in each])) for key, each in groupby(asked, lambda e: e[0])
    ]
    uses = np.array([[group in key for group in groups] for key, _ in alike], np.float32)
    blocks = [block for _, block in alike]
    spreads = np.concatenate(blocks).std(0) + 0.3
    ends = np.cumsum([len(block) for block in blocks])[:-1]
    fields = np.concatenate([np.full(each[3].sum(), n) for n, each in enumerate(asked)])
    agreements = np.concatenate([each[2][each[3]] for each in asked])
    right = agreements**3 * (agreements >= RIGHT)
    is_blank, counts = np.bincount(fields, right) == 0, np.array([each[4] for each in asked])
    pull = np.array([[SHRINKAGE if group == "any" else GROUP_SHRINKAGE] for group in groups])
    scale = 1 / spreads / np.sqrt(pull)

    def loss(flat):
        weights = (uses @ (flat.reshape(scale.shape) * scale)).astype(np.float32)
        sums = np.concatenate([block @ each for block, each in zip(blocks, weights, strict=True)])
        odds = np.exp(sums.clip(-60, 60), dtype=float)
        every, best = 1 + np.bincount(fields, odds), is_blank + np.bincount(fields, odds * right)
        errors = (odds * ((counts / every)[fields] - right * (counts / best)[fields])).astype(np.float32)
        slope = uses.T @ [each @ block for block, each in zip(blocks, np.split(errors, ends), strict=True)]
        return counts @ np.log(every / best) + flat @ flat, (slope * scale).ravel() + 2 * flat

    bounds = [
        (0 if name.endswith(RISING) else -np.inf, 0 if name in FALLING else np.inf) for name in NAMES
    ] * len(groups)
    flat = minimize(
        loss, np.zeros(scale.size), jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": STEPS}
    ).x
    return dict(zip(groups, flat.reshape(scale.shape) * scale, strict=True))


def predicted(weights, site, examples):
    return {
        field: scoring.held_to_rules(
            field,
            site[2],
            np.exp(features @ sum(weights.get(group, 0) for group in scoring.groups_of(field))),
        )
        for field, (features, *_) in examples.items()
    }


def outcome(site, scores):
    """For each scored field and each absent one: the agreement of the column taken, or None for a blank."""
    _, template, candidates, fits, scored = site
    found = {}
    for asked in (scored, *([*scored, field] for field in scores if field not in fits)):
        taken = matching.best_table(template, candidates, {field: scores[field] for field in asked})[1]
        for field in (field for field in asked if field not in found):
            place = next((n for n, each in enumerate(candidates) if each is taken.get(field)), None)
            found[field] = None if place is None else fits[field][place] if field in fits else 0
    return found


def report(sites, odds):
    figures = defaultdict(list)
    for site in sites:
        found, (name, _, _, fits, scored) = outcome(site, odds[site[0]]), site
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
    pool = Counter(field for site in sites for field in site[4])
    examples = [examples_of(site, pool) for site in sites]
    odds = {}
    for fold in range(FOLDS):
        weights = fit([each for number, each in enumerate(examples) if number % FOLDS != fold])
        for n in range(fold, len(sites), FOLDS):
            odds[sites[n][0]] = predicted(weights, sites[n], examples[n])
    report(sites, odds)
    whole = [NAMES, *([group, *each.round(2).tolist()] for group, each in fit(examples).items())]
    lines = (json.dumps(line, separators=(",", ":")) for line in whole)
    scoring.MODEL_FILE.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
