"""Fit the weights in crawler/order/link_score.py, on simulated crawls of five manuals and of Wikispeedia.

Each round crawls with the weights so far, and notes the candidates at each choice. The weights that make the
best choices over all rounds are then scaled, so that the first candidate's score is its chance of a hit.
It needs scipy.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

import numpy as np
from encyclopedia import read_subjects, render_articles
from manuals import FITTED, manual_folder, read_chapters, read_pages
from scipy.optimize import minimize
from simulated_crawl import ORIGIN, SimulatedSite

from sitesift.crawler.order.link_score import WEIGHTS, features, link_scores
from sitesift.crawler.order.strategies import choose_order

NAMES = list(WEIGHTS)
# The others may only count in a link's favour.
EITHER_SIGN = {"popular", "mentions", "like_irrelevant", "commonplace"}
# Where the embedding cannot read a site, its words and folders are all there is. These sites are all English.
LEAST = {"words": 1.0, "neighbours": 2.0, "label_alone": 15.0}
FIXED = {"base", "under_start"}  # the second only breaks ties
BEST, OTHERS, CHOICES_A_CRAWL = 80, 40, 25
# A hub that names all the missing pages is worth this much of a hit.
REVEALING = 0.7
# A chapter is easy to finish once it is found, so the choices before that count this many times over.
SEARCHING = 3.0
# The fit values one request at a time, so it explores too little. These were chosen by whole crawls.
BOLDNESS, LABELS = 1.6, ("label", "best_label")
CHOSEN = {"sequence": (4.0, 2.0), "contents": (2.5, 2.0), "ancestor": (1.2, 1.0), "folder_index": (1.0, 1.0)}
SHRINKAGE, HOPELESS = 0.003, 0.02


@dataclass(frozen=True)
class Task:
    site: SimulatedSite
    topic: str
    start: str
    wanted: frozenset[str]
    budget: int
    is_manual: bool
    sitemap: bool = False


@dataclass(frozen=True)
class Choice:
    is_manual: bool
    weight: float
    features: np.ndarray  # a row for each of some candidates, the best first
    rewards: np.ndarray
    log_counts: np.ndarray  # how many candidates each row stands for


def crawl(task: Task, choices: list[Choice], strategy: str = "hybrid") -> float:
    """The share of the wanted pages that is found."""
    order, got, random = choose_order(strategy, topic=task.topic), set(), np.random.default_rng(len(choices))
    for path in task.site.crawl(order, task.start, task.budget, sitemap=task.sitemap):
        if got and task.wanted - got and random.random() < CHOICES_A_CRAWL / task.budget:
            choices += choice_among(order._candidates, order._feedback, task, got, random)
        got.add(path)
    return len(got & task.wanted) / len(task.wanted)


def choice_among(
    candidates, feedback, task: Task, got: set[str], random: np.random.Generator
) -> Iterator[Choice]:
    rows, site, missing = candidates.rows(), task.site, task.wanted - got
    known = candidates.evidence(rows)
    paths = [site.path_of(candidates.keys[row]) for row in rows.tolist()]
    rewards = np.array([path in missing for path in paths], dtype=np.float32)
    if task.is_manual and (hidden := missing.difference(paths)):
        for at in np.flatnonzero(
            known["contents"] + known["ancestor"] + known["folder_index"] + known["below"]
        ):
            if not rewards[at] and paths[at] in site.bodies:
                rewards[at] = REVEALING * len(hidden & site.targets(ORIGIN + quote(paths[at]))) / len(missing)
    if rewards.any():
        ranked = np.argsort(-link_scores(known, feedback))
        rest = ranked[BEST:][rewards[ranked[BEST:]] == 0]
        sure, sample = ranked[~np.isin(ranked, rest)], random.permutation(rest)[:OTHERS]
        kept, values = np.r_[sure, sample], features(known, feedback)
        counts = np.r_[np.ones(len(sure)), np.full(len(sample), len(rest) / max(len(sample), 1))]
        weight = SEARCHING if task.is_manual and missing == task.wanted else 1.0
        table = np.stack([values[name][kept] for name in NAMES], axis=1).astype(np.float32)
        table = np.hstack([table * np.float32(1 - feedback.openness), table * np.float32(feedback.openness)])
        yield Choice(task.is_manual, weight, table, rewards[kept], np.log(counts, dtype=np.float32))


def fit(choices: list[Choice], manual_share: float = 0.5) -> dict[str, tuple[float, float]]:
    """It maximises the log of the reward that a softmax over the candidates would earn."""
    table, rewards, offsets = (
        np.concatenate([getattr(each, name) for each in choices])
        for name in ("features", "rewards", "log_counts")
    )
    sizes = np.array([len(each.rewards) for each in choices])
    starts, spread = sizes.cumsum() - sizes, np.maximum(table.std(axis=0), 0.05)
    table /= spread
    blend = table[starts][:, [0, len(NAMES)]] * spread[[0, len(NAMES)]]  # the base, which comes first
    weights, manual = np.array([(each.weight, each.is_manual) for each in choices]).T
    weights *= np.where(
        manual, manual_share / (weights @ manual), (1 - manual_share) / (weights @ (1 - manual))
    )

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ scaled.astype(np.float32) + offsets
        chances = np.exp(odds - np.maximum.reduceat(odds, starts).repeat(sizes))
        chances /= np.add.reduceat(chances, starts).repeat(sizes)
        earned = np.add.reduceat(chances * rewards, starts)
        slopes = (
            chances
            * (earned.repeat(sizes) - rewards)
            * (weights / (earned + HOPELESS)).astype(np.float32).repeat(sizes)
        )
        return SHRINKAGE * scaled @ scaled - weights @ np.log(
            earned + HOPELESS
        ), slopes @ table + 2 * SHRINKAGE * scaled

    bounds = [
        (0, 0) if name in FIXED else (None if name in EITHER_SIGN else LEAST.get(name, 0) * each, None)
        for name, each in zip(NAMES * 2, spread, strict=True)
    ]
    scaled = minimize(loss, np.full(len(bounds), 0.1), jac=True, bounds=bounds, options={"maxiter": 60}).x
    firsts, hits = np.c_[table[starts] @ scaled, blend], rewards[starts]
    slope, *bases = minimize(
        lambda p: weights @ (np.logaddexp(0, firsts @ p) - hits * (firsts @ p)), [0.2, -3, -3]
    ).x
    fitted = (slope * scaled / spread).reshape(2, -1).T
    fitted[0] = bases
    return dict(zip(NAMES, map(tuple, fitted.round(2).tolist()), strict=True)) | {
        "under_start": WEIGHTS["under_start"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path, help="the usr/share folder of the unpacked manuals")
    parser.add_argument("data", type=Path, help="the Wikispeedia folder")
    arguments = parser.parse_args()
    rounds: list[list[Task]] = [[], [], []]
    for manual in FITTED:
        site = SimulatedSite(read_pages(manual_folder(arguments.share, manual)))
        for each in read_chapters(manual, site.bodies):
            for number, tasks in enumerate(rounds):
                tasks.append(
                    Task(
                        site, each.topic, each.starts[number % 2], each.wanted, each.budget, True, number == 2
                    )
                )
    site = SimulatedSite(render_articles(arguments.data))
    for topics in (arguments.data / "topics.jsonl", Path(__file__).with_name("further_topics.jsonl")):
        for each in read_subjects(arguments.data, topics):
            for start, tasks in zip(each.starts, rounds, strict=True):
                tasks.append(Task(site, each.topic, start, each.wanted, len(each.wanted), False))
    choices: list[Choice] = []
    for tasks in rounds:
        print(f"Found {fmean(crawl(task, choices) for task in tasks):.3f}")
        WEIGHTS.update(fit(choices))
    bolder = {name: tuple(round(BOLDNESS * each, 2) for each in WEIGHTS[name]) for name in LABELS}
    print(WEIGHTS | bolder | CHOSEN)


if __name__ == "__main__":
    main()
