"""Fitting whether a slot is one value or several, and which columns are wanted."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from fitting.sites import Site
from fitting.subject import FOLDS
from fitting.trees import fit_trees, fold_of
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.column_finding import candidates_of
from sitesift.extraction.choosing.column_ranking import column_features
from sitesift.extraction.choosing.drafts import aligned_pages, aligned_records
from sitesift.extraction.choosing.judgements import Features, Question, model_file
from sitesift.extraction.choosing.list_ranking import rank_lists
from sitesift.extraction.choosing.other_things import other_things
from sitesift.extraction.choosing.tables import searched
from sitesift.extraction.choosing.whole_or_parts import Splitter
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.matching.records import Records
from sitesift.extraction.structure.alignment import Node
from sitesift.trees import load_trees, save_trees

HOLDS_IT = 0.45  # the F1 at which a column holds an attribute


class Table(NamedTuple):
    site: Site
    root: Node
    pages: list[int]  # that each row is on


class Example(NamedTuple):
    site: str
    is_real: bool
    features: Features
    answer: bool


def table_of(site: Site, finder: Records | None) -> Table | None:
    """`finder` finds the records of a list's pages."""
    if not site.is_list:
        others = other_things(site.pages, rank_lists(searched(site.pages)))
        return Table(site, aligned_pages(site.pages, others), list(range(len(site.pages))))
    return Table(site, *aligned_records(finder, site.pages)[:2]) if finder else None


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
    return [Example(site.name, site.is_real, splitter.features(node), votes[node] > 0) for node in asked]


def wanted_examples(site, root, pages):
    """A column is wanted if it holds one of the truth's attributes."""
    rows = None if site.is_list else site.pages
    columns = candidates_of(root, rows)
    return [
        Example(site.name, site.is_real, its, max(agreement(column.letters, pages, site).values()) > HOLDS_IT)
        for column, its in zip(columns, column_features(columns, root, rows), strict=True)
        if not (column.spare or column.is_of_others)
    ]


def fit_question(question: Question, examples: list[Example], depth: int) -> None:
    names = list(examples[0].features)
    rows = np.array([[each.features[name] for name in names] for each in examples], np.float32)
    answers, is_real = np.array([(each.answer, each.is_real) for each in examples]).T
    folds = np.array([fold_of(each.site, FOLDS) for each in examples])

    def fit(used):
        return fit_trees(
            names,
            rows[used],
            answers[used],
            count=150,
            depth=depth,
            learning_rate=0.06,
            feature_fraction=0.25,
        )

    odds = np.zeros(len(rows))
    for fold in range(FOLDS):
        odds[folds == fold] = fit(folds != fold).sums(rows[folds == fold])
    best_first = answers[is_real][np.argsort(-odds[is_real])]
    precisions = best_first.cumsum() / np.arange(1, len(best_first) + 1)
    print(f"{question}: average precision {precisions[best_first].mean():.3f} on {len(best_first)} examples")
    save_trees(model_file(question), {question: fit(folds >= 0)})
    load_trees.cache_clear()
