"""Fit the model of main content, and score its Markdown with whole sites left out."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from fitting.content_examples import Example, list_examples, manual_examples, wcxb_examples, wcxb_pages, words
from fitting.content_network import fit_network
from fitting.labelled import read_lines, site_folders
from fitting.trees import fold_of
from sitesift.page import content_model
from sitesift.page.markdown import to_markdown

FOLDS = 3
LINK_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
NOT_TEXT = re.compile(rf"!\[[^\]]*\]{LINK_TARGET}|(?<=\]){LINK_TARGET}")


def fit_content(folders: list[Path], left_out: Collection[str], manuals: Sequence[tuple[str, str]]) -> None:
    """Each of the manuals is a folder of pages, and the selector of their content."""
    if not any("main_content" in line for folder in _lone(folders) for line in read_lines(folder)):
        print("Main content is left as it is, since no lone page has a main_content.")
        return
    examples = examples_of(folders, left_out, manuals)
    shipped, scores = content_model.WEIGHTS_FILE, defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for fold in range(FOLDS):
            content_model.WEIGHTS_FILE = Path(scratch, f"{fold}.weights")
            fit_network(
                [each for each in examples if fold_of(each.site, FOLDS) != fold], content_model.WEIGHTS_FILE
            )
            for site, row, page in (
                each for folder in _lone(folders) for each in wcxb_pages(folder, left_out)
            ):
                if fold_of(site, FOLDS) == fold:
                    result = score(to_markdown(page).markdown, row["main_content"])
                    scores["all"].append(result)
                    scores[row["type"]].append(result)
    print("Main content: pages, precision, recall, F1")
    for kind, each in sorted(scores.items()):
        print(f"  {kind:16} {len(each):5}", *(f"{mean:.3f}" for mean in np.mean(each, axis=0)))
    content_model.WEIGHTS_FILE = shipped
    fit_network(examples, shipped)


def examples_of(
    folders: list[Path], left_out: Collection[str], manuals: Sequence[tuple[str, str]]
) -> list[Example]:
    examples = [each for folder in _lone(folders) for each in wcxb_examples(folder, left_out)]
    examples += list_examples(site_folders(folders, left_out), {each.site for each in examples})
    return examples + [each for manual in manuals for each in manual_examples(*manual)]


def score(markdown: str, truth: str) -> tuple[float, float, float]:
    """WCXB's precision, recall and F1, of bags of words."""
    got, wanted = Counter(words(NOT_TEXT.sub(" ", markdown))), Counter(words(truth))
    if not wanted:
        return float(not got), float(not got), float(not got)
    shared = (got & wanted).total()
    return shared / (got.total() or 1), shared / wanted.total(), 2 * shared / (got.total() + wanted.total())


def _lone(folders: list[Path]) -> list[Path]:
    return [folder for folder in folders if (folder / "html").is_dir()]
