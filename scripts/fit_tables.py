#!/usr/bin/env python3
"""Fit the judgements that learning a template makes, and write them to `choosing/models.json`.

    python scripts/fit_tables.py SITE...

Each SITE is a folder with `pages/` and `truth.jsonl`, as for benchmarks/score_tables.py. It needs
scikit-learn. It prints how each judgement does on sites that were left out of its fit, five ways round.

The committed numbers come from 272 sites. Their truth is from SWDE (Hao, Cai, Pang and Zhang, 2011), the
scrapers of freelawproject/juriscraper and hhursev/recipe-scrapers, the gold standard of fhgr/harvest,
webdext-dataset and small public scrapers; the rest, mostly pages of WCXB (Foley, 2026), is model-labelled.
"""

import argparse
import json
import math
import pickle
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fitting.made_up_sites import made_up_sites
from scipy.optimize import minimize
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import average_precision_score

from sitesift.extraction.choosing import model
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.column_finding import candidates_of
from sitesift.extraction.choosing.column_ranking import column_features
from sitesift.extraction.choosing.drafts import aligned_records
from sitesift.extraction.choosing.list_features import list_features
from sitesift.extraction.choosing.roles import ROLES, role_features
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.choosing.tables import searched
from sitesift.extraction.choosing.whole_or_parts import Splitter
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import raw_text
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.structure.alignment import align
from sitesift.extraction.structure.list_finding import find_lists
from sitesift.models import Page
from sitesift.page.parse import parse

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benchmarks"))
from score_tables import read_truth

FOLDS, SHRINKAGE = 5, 2
MADE_UP = 240
# The truth's other words for a role.
ROLE_NAMES = {
    "name": "title", "product_name": "title", "user": "author", "judge": "author", "summary": "description",
    "snippet": "description", "ratings": "reviews",
}  # fmt: skip
TREES = {
    "main_list": (120, 5),
    "list_page": (60, 3),
    "whole": (100, 3),
    "wanted": (100, 4),
}  # how many, and how deep


@dataclass
class Site:
    pages: list[SamplePage]
    truth: list[list[dict[str, set[str]]]]  # each page's records: for each attribute, its accepted spellings
    is_list: bool
    partial: bool

    @classmethod
    def read(cls, folder):
        about = json.loads(path.read_bytes()) if (path := folder / "site.json").exists() else {}
        truth = read_truth(folder)
        names = spread(sorted(truth), 12)
        pages = [Page(f"file:///{name}", (folder / "pages" / name).read_bytes()) for name in names]
        links = {"url", *about.get("links", [])}
        records = [
            [
                {a: set(map(letters_of, forms)) for a, forms in each.items() if a not in links}
                for each in truth[name]
            ]
            for name in names
        ]
        is_list = max(map(len, records)) > 1
        return cls(
            [SamplePage.of(page, parse(page)) for page in pages],
            records,
            is_list,
            about.get("partial", False),
        )

    @classmethod
    def made_up(cls, written):
        pages = [Page(f"file:///{n}", html.encode()) for n, (html, _) in enumerate(written)]
        truth = [
            [
                {a: {letters_of(re.sub("<[^>]*>", "", value))} - {""} for a, value in each.items()}
                for each in records
            ]
            for _, records in written
        ]
        return cls([SamplePage.of(page, parse(page)) for page in pages], truth, len(truth[0]) > 1, False)


def list_fit(listing, pages, truth, partial):
    """An F1 of records, where one counts by the share of a true record's values that it holds."""
    hits = found = wanted = 0
    for records, page, true in zip(listing.pages, pages, truth, strict=True):
        texts = dict(enumerate(letters_of(raw_text(record)) for record in records))
        every = "|".join(texts.values())
        found, wanted = found + len(texts), wanted + len(true)
        for record in spread(true, 40):
            values = [
                text for forms in record.values() if forms and (text := min(forms, key=len)[:60]) in page
            ]
            if here := [value for value in values if value in every]:
                shares = ((sum(v in text for v in here) / len(values), -at) for at, text in texts.items())
                share, at = max(shares, default=(0, 0))
                if share >= 0.5:
                    del texts[-at]
                    hits += share * len(true) / min(len(true), 40)
    hits = min(hits, found)
    return 2 * hits / (wanted + (min(found, wanted + 0.05 * (found - wanted)) if partial else found))


def list_examples(site):
    """Each list's features and whether it is the right one; and the finder of the best."""
    pages, truth = zip(
        *spread(list(zip(site.pages, site.truth, strict=True)), len(searched(site.pages))), strict=True
    )
    listings = find_lists([page.body for page in pages])
    texts = [letters_of(page.body.text) for page in pages]
    fits = [list_fit(each, texts, truth, site.partial) if site.is_list else 0 for each in listings]
    best = max(fits, default=0)
    examples = [
        (f, (fit / (best or 1)) ** 3, fit)
        for f, fit in zip(list_features(listings, pages), fits, strict=True)
    ]
    return examples, listings[fits.index(best)].finder if best > 0.6 else None


def agreement(values, pages, site):
    """For each attribute, how well these values of the sample's rows match it."""
    fits = {}
    rows = len(pages) / sum(map(len, site.truth)) if site.is_list else 1
    for attribute in site.truth[0][0] if site.truth[0] else next(filter(None, site.truth))[0]:
        forms = [set().union(*(record[attribute] for record in page)) for page in site.truth]
        wanted = sum(bool(record[attribute]) for page in site.truth for record in page) * min(1, rows)
        hits = sum(text in forms[pages[row]] for row, text in values.items())
        fits[attribute] = (
            min(1, hits / max(1, wanted)) if site.partial else 2 * hits / (wanted + len(values) or 1)
        )
    return fits


def aligned(site, finder):
    if site.is_list:
        return finder and (site, *aligned_records(finder, site.pages)[:2])
    numbers = list(range(len(site.pages)))
    return site, align([page.body for page in site.pages], numbers), numbers


def whole_examples(site, root, pages):
    """A slot is to stay whole if it matches an attribute best, and to be split if one inside it does."""
    splitter = Splitter(root, not site.is_list)
    nodes = [node for node in root.walk() if node.texts]
    fits = {}
    for node in nodes:
        short = sum(map(len, node.texts.values())) < 8000 * len(node.texts)
        values = {row: letters_of("".join(map(text_of, node.values(row)))) for row in node.texts if short}
        fits[node] = agreement(values, pages, site)
    votes = Counter()
    for attribute in fits[root]:
        top = max(fits[node][attribute] for node in nodes)
        for best in [node for node in nodes if fits[node][attribute] == top > 0.6]:
            if not any(fits.get(child, {}).get(attribute) == top for child in best.children):
                votes[best] += 1
                votes.subtract(node for node in best.trail() if fits[node][attribute] < top)
    asked = (node for node in votes if votes[node] and splitter.plain_answer(node) is None)
    return [(splitter.features(node), votes[node] > 0) for node in asked]


def column_examples(site, root, pages):
    """Whether each column is wanted; and for those that are, the attribute that they hold."""
    rows = None if site.is_list else site.pages
    columns = candidates_of(root, rows)
    features = column_features(columns, root, rows)
    wanted, roles = [], []
    for column, column.features in zip(columns, features, strict=True):
        if not column.spare:
            fits = agreement(column.letters, pages, site)
            attribute = max(fits, key=fits.get)
            wanted.append((column.features, fits[attribute] > 0.45, 0))
            if column.source == "text" and (
                fits[attribute] > 0.45 or (site.is_list and column.varies and column.features["fill"] > 0.5)
            ):
                roles.append(
                    (
                        role_features(column, columns),
                        ROLE_NAMES.get(attribute, attribute) * (fits[attribute] > 0.45),
                    )
                )
    return wanted, roles


def role_examples(roles, role):
    """A column that the truth leaves out is of another role only if the truth has this one."""
    known = any(its == role for _, its in roles)
    return [(features, its == role, 0) for features, its in roles if its or known or role == "title"]


def fit(examples, question):
    """An example is its features, the answer, and for a list, the F1 of its records."""
    names = list(examples[0][0])
    count, depth = TREES.get(question, (50, 3))
    answers = [answer for _, answer, *_ in examples]
    boosting = GradientBoostingRegressor if question == "main_list" else GradientBoostingClassifier
    trees = boosting(
        n_estimators=count,
        max_depth=depth,
        learning_rate=0.07,
        subsample=0.7,
        min_samples_leaf=8,
        max_features=0.25,
        random_state=0,
    )
    trees.fit(np.array([[f[name] for name in names] for f, *_ in examples]), answers)
    mean = float(np.mean(answers))

    def written(tree, at=0):
        if tree.children_left[at] < 0:
            return round(float(tree.value[at, 0, 0]) * trees.learning_rate, 3)
        branches = (written(tree, side[at]) for side in (tree.children_left, tree.children_right))
        return [names[tree.feature[at]], float(f"{tree.threshold[at]:.4g}"), *branches]

    start = mean if question == "main_list" else math.log(mean / (1 - mean))
    return [round(start, 3), *(written(each[0].tree_) for each in trees.estimators_)]


def fit_and_report(question, by_site, models, used=lambda site: True):
    """Returns each example's score from a fit that left its site out."""
    scores = [[] for _ in by_site]
    for fold in range(FOLDS):
        trees = fit(
            [each for n, site in enumerate(by_site) if n % FOLDS != fold and used(site) for each in site],
            question,
        )
        scores[fold::FOLDS] = [[model.sum_of(trees, f) for f, *_ in site] for site in by_site[fold::FOLDS]]
    real = [list(zip(its, site, strict=True)) for its, site in zip(scores[:-MADE_UP], by_site, strict=False)]
    if question == "main_list":
        firsts = [
            max(site, key=lambda pair: pair[0])[1][2] for site in real if any(each[2] for _, each in site)
        ]
        print(f"{question}: the first list's records have F1 {np.mean(firsts):.3f}")
    else:
        answers, odds = zip(*((each[1], score) for site in real for score, each in site), strict=True)
        print(
            f"{question}: average precision {average_precision_score(answers, odds):.3f} "
            f"on {len(answers)} examples"
        )
    models[question] = fit([each for site in by_site if used(site) for each in site], question)
    lines = (f'"{name}": [\n' + ",\n".join(map(json.dumps, trees)) + "\n]" for name, trees in models.items())
    model.MODELS_FILE.write_text("{\n" + ",\n".join(lines).replace(", ", ",") + "\n}\n")
    model.fitted.cache_clear()
    return scores


def fit_rivals(by_site):
    """Weights under which each site's right list gets most of a softmax over its lists."""
    examples = [(number, f, answer) for number, site in enumerate(by_site) for f, answer, _ in site]
    names = list(examples[0][1])
    rows = np.array([[model.squashed(f[name]) for name in names] for _, f, _ in examples])
    spreads = rows.std(0) + 1e-6
    rows = (rows - rows.mean(0)) / spreads
    sites, right = np.array([each[0] for each in examples]), np.array([each[2] for each in examples]) ** 3

    def loss(weights):
        odds = np.exp((rows @ weights).clip(-40, 40))
        every, best = np.bincount(sites, odds), np.bincount(sites, odds * right) + 1e-30
        slope = rows.T @ (odds / every[sites] - odds * right / best[sites])
        return -np.log(best / every).sum() + SHRINKAGE * weights @ weights, slope + 2 * SHRINKAGE * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spreads
    return [
        [name, round(weight, 3)]
        for name, weight in zip(names, weights.tolist(), strict=True)
        if abs(weight) < 1e3
    ]


def page_examples(site, lists, scores):
    """The best few lists of a site of several pages, and whether its pages are there for them."""
    best = sorted(zip(scores, lists, strict=True), key=lambda pair: -pair[0])[:3]
    kept = [
        (f | {"score": score}, site.is_list, 0)
        for score, (f, _, gain) in best
        if gain > 0.4 or not site.is_list
    ]
    return kept * (len(site.pages) > 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument(
        "--lists", type=Path, help="a file that keeps the lists found, for a quicker second run"
    )
    args = parser.parse_args()
    sites = [Site.read(folder) for folder in args.sites] + list(map(Site.made_up, made_up_sites(MADE_UP)))
    models = {question: trees for question, trees in model.fitted().items() if question not in ROLES}
    if args.lists and args.lists.exists():
        finders = pickle.loads(args.lists.read_bytes())
    else:
        examples, finders = zip(*map(list_examples, sites), strict=True)
        models["rival_lists"] = fit_rivals([site for site in examples if any(gain for _, _, gain in site)])
        scores = fit_and_report("main_list", examples, models, lambda site: any(gain for _, _, gain in site))
        fit_and_report("list_page", list(map(page_examples, sites, examples, scores)), models)
        if args.lists:
            args.lists.write_bytes(pickle.dumps(finders))
    tables = list(map(aligned, sites, finders))
    wholes = [whole_examples(*table) if table else [] for table in tables]
    fit_and_report("whole", wholes, models)
    wanted, roles = zip(*(column_examples(*table) if table else ([], []) for table in tables), strict=True)
    fit_and_report("wanted", wanted, models)
    for role in ROLES:
        fit_and_report(role, [role_examples(each, role) for each in roles], models)


if __name__ == "__main__":
    main()
