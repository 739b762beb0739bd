"""Fitting which list is the main one, and whether pages are there for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from fitting.labelled import LabelledPage
from fitting.made_up_pages import in_a_plain_frame, made_up_page
from fitting.sites import Site, sample_of
from fitting.subject import FOLDS
from fitting.trees import fit_trees, fold_of
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.judgements import Features, model_file
from sitesift.extraction.choosing.list_features import list_features
from sitesift.extraction.choosing.list_page import PAGES_JUDGED, list_page_features, with_subject
from sitesift.extraction.choosing.list_ranking import judge_lists, possible_lists
from sitesift.extraction.choosing.tables import searched
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import raw_text
from sitesift.extraction.matching.records import Records
from sitesift.models import Page
from sitesift.page.subject import Subject
from sitesift.page.subject_features import subject_features
from sitesift.trees import likelihoods, load_trees, save_trees

MADE_UP_PAGES = 400
ONE_ITEM_IN = 4  # of the lone pages about one thing, which are many and slow to search
MADE_UP_WEIGHT = 0.5
RIGHT_LIST = 0.6  # the F1 of its records
# The likelihood of a list page can only rise with the first of these, and only fall with the second.
RISING = "lists score text_share count one_title tidy_text tidy_values content pages_with".split()
FALLING = "item titles_differ leads_recur own_texts own_share own_heading".split()


@dataclass
class Example:
    """Pages of one kind, or one page, with every list that they may hold."""

    site: str
    is_list: bool
    is_real: bool
    subjects: list[Features]  # of a few of its pages
    lists: list[Features] = field(default_factory=list)
    as_pages: list[Features] = field(default_factory=list)  # `list_page_features`, were each list the best
    fits: list[float] = field(default_factory=list)  # the F1 of each list's records, where those are known
    finder: Records | None = None  # of the right list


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


def example_of(site: Site) -> Example:
    pages = searched(site.pages)
    truth = [site.truth[site.pages.index(page)] for page in pages if site.truth]
    subjects = [subject_features(page.document)[0] for page in spread(pages, PAGES_JUDGED)]
    example = Example(site.name, site.is_list, site.is_real, subjects)
    listings = possible_lists(pages)
    example.lists = list_features(listings, pages)
    example.as_pages = [
        list_page_features(*pair, pages) for pair in zip(listings, example.lists, strict=True)
    ]
    if site.is_list and truth and listings:
        texts = [letters_of(page.body.text) for page in pages]
        example.fits = [list_fit(each, texts, truth, site.partial) for each in listings]
        if max(example.fits) > RIGHT_LIST:
            example.finder = listings[int(np.argmax(example.fits))].finder
    return example


def lone_sites(pages: Iterable[LabelledPage]) -> Iterator[Site]:
    """Pages of which only the subject is known."""
    for number, page in enumerate(pages):
        is_list = page.subject in ("listing", "thread")
        if is_list or number % ONE_ITEM_IN == 0 or not page.url:
            yield Site(page.site, [sample_of(page.load())], [], is_list, is_real=True)
    for seed in range(-MADE_UP_PAGES, 0):
        subject, words, content = made_up_page(f"lone {seed}")
        page = Page("file:///made-up", in_a_plain_frame(seed, words, content).encode())
        yield Site(str(seed), [sample_of(page)], [], subject in ("listing", "thread"))


def fit_main_list(examples: list[Example]) -> list[tuple[int, float]]:
    """Returns each example's best list and its score, by a fit that left its site out."""
    known = [each for each in examples if any(each.fits)]
    by_fold = [_main_list_models([e for e in known if fold_of(e.site, FOLDS) != n]) for n in range(FOLDS)]
    best = []
    for example in examples:
        judged = judge_lists(by_fold[fold_of(example.site, FOLDS)], example.lists)
        best.append((judged.index(max(judged)), max(judged)[1]))
    firsts = [e.fits[at] for e, (at, _) in zip(examples, best, strict=True) if e.is_real and any(e.fits)]
    print(f"main list: the first list's records have F1 {np.mean(firsts):.3f} on {len(firsts)} samples")
    save_trees(model_file("main_list"), _main_list_models(known))
    load_trees.cache_clear()
    return best


def _main_list_models(examples: list[Example]):
    names = list(examples[0].lists[0])
    rows = np.array([[its[name] for name in names] for each in examples for its in each.lists], np.float32)
    gains = np.array([(fit / max(each.fits)) ** 3 for each in examples for fit in each.fits])
    owners = np.array([number for number, each in enumerate(examples) for _ in each.fits])
    right = gains**6

    def softmax_loss(sums, _):
        """The right lists of each example should get most of a softmax over its lists."""
        odds = np.exp(sums.clip(-30, 30))
        shares = odds / np.bincount(owners, odds)[owners]
        wanted = odds * right / np.bincount(owners, odds * right)[owners]
        return shares - wanted, np.maximum(shares * (1 - shares), 1e-4)

    shared = {"count": 250, "depth": 5, "feature_fraction": 0.25, "extra_trees": True}
    return {
        "alone": fit_trees(names, rows, gains, objective="l2", learning_rate=0.06, **shared),
        "beside_rivals": fit_trees(names, rows, gains, objective=softmax_loss, lambda_l2=5.0, **shared),
    }


def fit_list_page(
    examples: list[Example],
    best: list[tuple[int, float]],
    unseen_subject: Callable[[str, list[Features]], Subject],
):
    features = [
        with_subject(each.as_pages[at], unseen_subject(each.site, each.subjects), score)
        for each, (at, score) in zip(examples, best, strict=True)
    ]
    names = list(features[0])
    rows = np.array([[each[name] for name in names] for each in features], np.float32)
    is_list, is_real = np.array([(each.is_list, each.is_real) for each in examples]).T
    folds = np.array([fold_of(each.site, FOLDS) for each in examples])

    def fit(used):
        return fit_trees(
            names,
            rows[used],
            is_list[used],
            weights=np.where(is_real, 1, MADE_UP_WEIGHT)[used],
            count=150,
            depth=3,
            learning_rate=0.06,
            monotone_constraints=[(name in RISING) - (name in FALLING) for name in names],
        )

    found = np.zeros(len(rows))
    for fold in range(FOLDS):
        found[folds == fold] = likelihoods(fit(folds != fold).sums(rows[folds == fold]))
    is_alone = rows[:, names.index("is_alone")] > 0
    for title, which in (("one page", is_real & is_alone), ("several pages", is_real & ~is_alone)):
        right = ((found > 0.5) == is_list)[which]
        print(f"list page, from {title}: {right.mean():.3f} of {len(right)} are right")
    save_trees(model_file("list_page"), {"list_page": fit(folds >= 0)})
    load_trees.cache_clear()
    return found
