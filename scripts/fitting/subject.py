"""Fitting what a page is about: `sitesift/page/subject.weights`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fitting.labelled import LabelledPage
from fitting.made_up_pages import in_a_plain_frame, made_up_page
from fitting.trees import fit_trees, fold_of
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.subject import KINDS, MODEL_FILE, Subject, pooled, probabilities
from sitesift.page.subject_features import DECLARED, NAMED, subject_features
from sitesift.trees import load_trees, save_trees

FOLDS = 4
MADE_UP = 900
MADE_UP_WEIGHT = 0.4
ITEM_WEIGHT = 0.5  # the public sets have four times as many items as lists
ONE_FRAME_IN = 6  # of the real pages, this many lend their menus and footer to a made-up page


@dataclass
class Example:
    site: str
    subject: str
    features: dict[str, float]
    source: str = ""  # the file of a real page


def examples_of(pages: list[LabelledPage]) -> list[Example]:
    examples = []
    for number, page in enumerate(pages):
        document = parse(page.load())
        examples.append(Example(page.site, page.subject, subject_features(document)[0], str(page.path)))
        main, title = document.select_one("main"), document.select_one("title")
        if main and title and number % ONE_FRAME_IN == 0:
            subject, words, content = made_up_page(MADE_UP + number)
            document.remove("script,meta,link,h1")
            document.select_one("body").attrs["class"] = ""
            title.set_text(words)
            main.set_inner_html(content)
            examples.append(Example(page.site, subject, subject_features(document)[0]))
    for seed in range(MADE_UP):
        subject, words, content = made_up_page(seed)
        document = parse(Page("file:///made-up", in_a_plain_frame(seed, words, content).encode()))
        examples.append(Example(str(seed), subject, subject_features(document)[0]))
    return examples


def without(rows, names, *marks):
    """The rows of the same pages, had they declared nothing, or had their classes meant nothing."""
    blank = subject_features(parse(Page("file:///blank", b"")))[0]
    masked = rows.copy()
    for column, name in enumerate(names):
        if name.startswith(marks):
            masked[:, column] = blank[name]
    return masked


def fit_subject(examples: list[Example]):
    """Returns the models of each fold."""
    names = list(examples[0].features)
    rows = np.array([[each.features[name] for name in names] for each in examples], np.float32)
    subjects = np.array([KINDS.index(each.subject) for each in examples])
    sizes = Counter((each.site, each.subject) for each in examples)
    is_real = np.array([bool(each.source) for each in examples])
    weights = np.where(is_real, 1, MADE_UP_WEIGHT) / np.sqrt([sizes[e.site, e.subject] for e in examples])
    weights[subjects == KINDS.index("item")] *= ITEM_WEIGHT
    undeclared = without(rows, names, DECLARED)
    # Every other page is seen again undeclared, and the rest with no telling class either.
    is_odd = np.arange(len(rows))[:, None] % 2 == 1
    barer = np.where(is_odd, undeclared, without(rows, names, DECLARED, NAMED))

    def fit(used):
        return {
            kind: fit_trees(
                names,
                np.vstack([rows[used], barer[used]]),
                np.tile(subjects[used] == number, 2),
                weights=np.tile(weights[used], 2),
                count=250,
                depth=5,
                extra_trees=True,
                feature_fraction=0.15,
                max_bin=31,
                lambda_l2=5.0,
            )
            for number, kind in enumerate(KINDS)
        }

    folds = np.array([fold_of(each.site, FOLDS) for each in examples])
    by_fold = [fit(folds != fold) for fold in range(FOLDS)]
    found = np.zeros((2, len(rows), len(KINDS)))
    for fold, models in enumerate(by_fold):
        found[:, folds == fold] = [probabilities(models, each[folds == fold]) for each in (rows, undeclared)]
    for name, its in zip(("as they are", "with nothing declared"), found, strict=True):
        _report(f"subject, real pages {name}", its[is_real], subjects[is_real])
    save_trees(MODEL_FILE, fit(folds >= 0))
    load_trees.cache_clear()
    return by_fold


def unseen_subject(by_fold, site: str, pages: list[dict[str, float]]) -> Subject:
    """By the models that left this site out."""
    models = by_fold[fold_of(site, FOLDS)]
    rows = np.array([[each[name] for name in models["item"].names] for each in pages], np.float32)
    return pooled([Subject(*each) for each in probabilities(models, rows).tolist()])


def _report(title, found, subjects):
    is_list = np.isin(subjects, (KINDS.index("listing"), KINDS.index("thread")))
    lists = found[:, KINDS.index("listing")] + found[:, KINDS.index("thread")]
    is_right, is_sure = found.argmax(1) == subjects, found.max(1) >= 0.9
    print(f"{title}: {is_right.mean():.3f} of {len(found)} are right")
    print(f"  a list or not: {np.mean((lists > 0.5) == is_list):.3f}")
    print(f"  {is_sure.mean():.2f} are 0.9 sure, and {is_right[is_sure].mean():.3f} of those are right")
    for number, kind in enumerate(KINDS):
        taken = np.bincount(found[subjects == number].argmax(1), minlength=len(KINDS))
        print(f"  {kind:8} taken for {dict(zip(KINDS, taken.tolist(), strict=True))}")
