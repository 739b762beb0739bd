"""Fit the weights of crawler/order/link_score.py and exploring.py, on simulated crawls.

It crawls with the weights as they are, and notes the candidates at some choices. The weights that would have
chosen best are then scaled, so that the best candidate's score is its chance of a hit. Those for closed sites
come from manuals, and those for an open web from Wikispeedia. With --folds it also crawls each manual with
weights that were fitted without it.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from urllib.parse import quote, urljoin

import numpy as np
from crawl_manuals import simulated_shares
from encyclopedia import read_subjects, render_articles
from manuals import MANUALS, read_chapters
from scipy.optimize import minimize
from simulated_crawl import SimulatedSite, path_of
from timing import print_table

from sitesift.crawler.order import exploring, link_score
from sitesift.crawler.order.strategies import choose_order

OPEN_WEB = "Wikispeedia"
CLOSED_ONLY = {"path", "list", "folder_labels", "folder_pages", "listed_by", "sequence", "best_sibling"}
OPEN_ONLY = {"endorsement", "company", "like_irrelevant"}
AGAINST = {"like_irrelevant", "commonplace", "folder_depth"}  # the others may only count in a link's favour
# Where the embedding cannot read a site, its words and folders are all there is. These sites are all English.
# And the fit looks one request ahead, so it undervalues a book's next page, and staying near the start.
LEAST = {"words": 1.0, "label": 6.0, "sequence": 8.0, "parents": 1.5}
LEAST_IN_EXPLORING = {"nearness": 8.0, "label": 15.0}
# Of a choice's candidates, the best so many are noted, and a sample of the others.
BEST, SAMPLE = 60, 40
CHOICES_A_CRAWL = 12
# A chapter is easy to finish once it is found, so its first so many requests are noted more often till then.
SEARCH_REQUESTS, SEARCH_RATE = 30, 0.3
SHRINKAGE, HOPELESS = 0.006, 0.02


@dataclass(frozen=True)
class Choice:
    site: str
    evidence: dict[str, np.ndarray]  # of some candidates, the best first
    hits: np.ndarray
    log_counts: np.ndarray  # how many candidates each stands for


class Notes:
    """The choices of many crawls: of a link to follow, and of one to explore."""

    def __init__(self) -> None:
        self.following: list[Choice] = []
        self.exploring: list[Choice] = []
        self._chance = random.Random(0)

    def crawl(self, name: str, site: SimulatedSite, task, start: str, budget: int) -> None:
        order, missing = choose_order("hybrid", topic=task.topic), set(task.wanted)
        for number, path in enumerate(site.crawl(order, start, budget)):
            is_searching = name != OPEN_WEB and missing == task.wanted and number < SEARCH_REQUESTS
            if number and self._chance.random() < (SEARCH_RATE if is_searching else CHOICES_A_CRAWL / budget):
                rows = order.candidates.rows()
                paths = [path_of(order.candidates.keys[row]) for row in rows.tolist()]
                evidence = order.candidates.evidence(rows)
                scores = link_score.link_scores(evidence, order.feedback.openness)
                self.following += self._choice(name, evidence, scores, [each in missing for each in paths])
                if is_searching and len(hidden := missing.difference(paths)) > len(missing) / 2:
                    prospects = order.candidates.prospects(rows)
                    hits = [each in missing or not hidden.isdisjoint(targets(site, each)) for each in paths]
                    self.exploring += self._choice(
                        name, prospects, exploring.exploring_worth(prospects), hits
                    )
            missing.discard(path)
            if not missing:
                break

    def _choice(self, site: str, evidence: dict, scores: np.ndarray, hits: list[bool]) -> list[Choice]:
        if all(hits) or not any(hits):
            return []
        ranked = np.argsort(-scores).tolist()
        counts = dict.fromkeys(ranked[:BEST], 1.0)
        for outcome in (True, False):
            rest = [at for at in ranked[BEST:] if hits[at] == outcome]
            sample = self._chance.sample(rest, min(SAMPLE, len(rest)))
            counts |= {at: len(rest) / len(sample) for at in sample}
        kept = list(counts)
        noted = {name: values[kept] for name, values in evidence.items()}
        return [Choice(site, noted, np.array(hits)[kept], np.log(list(counts.values()), dtype=np.float32))]


@cache
def targets(site: SimulatedSite, path: str) -> set[str]:
    """Where a page links to. Parsing every candidate would take ten times as long."""
    hrefs = set(re.findall(rb'<a [^>]*?href="([^"#:]+)', site.body_at(path) or b""))
    folder = quote(path.rpartition("/")[0]) + "/"
    return {_joined(folder, href) for href in hrefs}


@cache
def _joined(folder: str, href: bytes) -> str:
    return urljoin(folder, href.decode(errors="replace"))


def fit(choices: Sequence[Choice], names: Sequence[str], least: dict[str, float]) -> dict[str, float]:
    """It maximises the log of the hits that a softmax over the candidates would make. Sites count alike."""
    table = np.vstack([np.stack([each.evidence[name] for name in names], axis=1) for each in choices])
    hits = np.concatenate([each.hits for each in choices])
    offsets = np.concatenate([each.log_counts for each in choices])
    sizes = np.array([len(each.hits) for each in choices])
    starts, spread = sizes.cumsum() - sizes, table.std(axis=0) + 1e-3
    table = (table / spread).astype(np.float32)
    by_site = Counter(each.site for each in choices)
    shares = np.array([1 / by_site[each.site] / len(by_site) for each in choices])

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ scaled.astype(np.float32) + offsets
        chances = np.exp(odds - np.maximum.reduceat(odds, starts).repeat(sizes))
        chances /= np.add.reduceat(chances, starts).repeat(sizes)
        earned = np.add.reduceat(chances * hits, starts)
        stakes = (shares / (earned + HOPELESS)).astype(np.float32).repeat(sizes)
        slopes = (chances * (earned.repeat(sizes) - hits) * stakes) @ table
        return SHRINKAGE * scaled @ scaled - shares @ np.log(
            earned + HOPELESS
        ), slopes + 2 * SHRINKAGE * scaled

    bounds = [
        (None, 0) if name in AGAINST else (least.get(name, 0) * each, None)
        for name, each in zip(names, spread, strict=True)
    ]
    scaled = minimize(loss, np.full(len(names), 0.1), jac=True, bounds=bounds, options={"maxiter": 40}).x
    return dict(zip(names, (scaled / spread).round(2).tolist(), strict=True))


def calibrated(choices: Sequence[Choice], left_out: Iterable[str]) -> dict[str, float]:
    weights = fit(choices, [name for name in link_score.WEIGHTS if name not in {"base", *left_out}], LEAST)
    odds = np.array([sum(each.evidence[name][0] * weights[name] for name in weights) for each in choices])
    hits = np.array([each.hits[0] for each in choices])

    def loss(line: np.ndarray) -> float:
        scaled = line[0] * odds + line[1]
        return (np.logaddexp(0, scaled) - hits * scaled).mean()

    slope, base = minimize(loss, [0.2, -2]).x.tolist()
    return {name: round(slope * weight, 2) for name, weight in weights.items()} | {"base": round(base, 2)}


def refit(notes: Notes, manuals: Sequence[str]) -> None:
    closed = calibrated([each for each in notes.following if each.site in manuals], OPEN_ONLY)
    opened = calibrated([each for each in notes.following if each.site == OPEN_WEB], CLOSED_ONLY)
    link_score.WEIGHTS.update(
        {name: (closed.get(name, 0.0), opened.get(name, 0.0)) for name in link_score.WEIGHTS}
    )
    exploring.WEIGHTS.update(
        fit(
            [each for each in notes.exploring if each.site in manuals],
            [*exploring.WEIGHTS],
            LEAST_IN_EXPLORING,
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path, help="the usr/share folder of the unpacked manuals")
    parser.add_argument("data", type=Path, help="the Wikispeedia folder")
    parser.add_argument("--folds", type=int, default=0)
    arguments = parser.parse_args()
    notes = Notes()
    sites = {manual: SimulatedSite.of_folder(arguments.share / folder) for manual, folder in MANUALS.items()}
    chapters = {manual: read_chapters(arguments.share, manual) for manual in MANUALS}
    for manual, site in sites.items():
        for number, each in enumerate(chapters[manual]):
            notes.crawl(manual, site, each, each.starts[number % 3 == 2], each.budgets[-1])
    site = SimulatedSite(render_articles(arguments.data).get)
    for topics in (arguments.data / "topics.jsonl", Path(__file__).with_name("further_topics.jsonl")):
        for each in read_subjects(arguments.data, topics):
            for start in each.starts:
                notes.crawl(OPEN_WEB, site, each, start, len(each.wanted))
    rows = []
    for fold in range(arguments.folds):
        left_out = list(MANUALS)[fold :: arguments.folds]
        refit(notes, [manual for manual in MANUALS if manual not in left_out])
        for manual in left_out:
            shares = [simulated_shares(sites[manual], each, "hybrid") for each in chapters[manual]]
            rows.append([manual, *(f"{fmean(each):.2f}" for each in zip(*shares, strict=True))])
    print_table(["Left out", "Smaller budget", "Larger budget"], rows)
    refit(notes, list(MANUALS))
    print(link_score.WEIGHTS, exploring.WEIGHTS, sep="\n")


if __name__ == "__main__":
    main()
