"""Fit the model of main content, `sitesift/page/content_model.npz`. It needs torch.

python scripts/fit_content.py WCXB --folds 4     score Markdown with whole sites left out
python scripts/fit_content.py WCXB               fit on every page, and write the model

docs/benchmarks.md has the full command, and the credit for the data.
"""

import argparse
import json
import pickle
import re
import tempfile
import zlib
from collections import Counter, defaultdict
from dataclasses import fields
from pathlib import Path

import numpy as np
import torch
from content_examples import list_examples, manual_examples, wcxb_examples, wcxb_pages, words

from sitesift.page import content_model
from sitesift.page.content_model import ROUNDS, Features, network
from sitesift.page.markdown import to_markdown
from sitesift.urls import host_of

# Twice the width or the epochs scores no better on sites that are left out.
WIDTH, EPOCHS, PAGES_A_STEP, RATE, DECAY = 32, 10, 8, 0.004, 0.3
FEWEST_SITES = 20  # that have a token, for it to be in the vocabulary
# A page loses this share of its tokens, and now and then all of its words or all of its classes. So the
# model also knows pages in other languages, and pages whose classes are gibberish.
TOKENS_DROPPED, KIND_DROPPED = 0.4, 0.15
# The loss is cross entropy plus this much of an F score, in which recall has this weight.
SCORE_WEIGHT, RECALL_WEIGHT = 0.7, 1.5

LINK_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
NOT_TEXT = re.compile(rf"!\[[^\]]*\]{LINK_TARGET}|(?<=\]){LINK_TARGET}")


def forest(pages):
    """Several pages' features as those of one, for torch."""
    starts = np.cumsum([0, *(len(page.sizes) for page in pages)]).tolist()
    joined = {}
    for name in (field.name for field in fields(Features)):
        shift = {"first": 1, "neighbours": 1, "page": 1, "tour": 1, "opened": 2}.get(name, 0)
        parts = [getattr(page.features, name) + shift * at for page, at in zip(pages, starts, strict=False)]
        joined[name] = torch.from_numpy(np.concatenate(parts, axis=int(name == "neighbours")))
    return Features(**joined)


def meanings(table, pages, kinds, chance):
    """`pages` has each page's pairs of block and token."""
    ids, lengths = [], []
    for blocks, tokens in pages:
        dropped = chance.random(len(kinds)) < TOKENS_DROPPED
        for kind in ("class", "word"):
            dropped |= (kinds == kind) & (chance.random() < KIND_DROPPED)
        dropped[0] = False
        ids.append(tokens[~dropped[tokens]])
        lengths.append(np.bincount(blocks[~dropped[tokens]]))
    ids, lengths = torch.from_numpy(np.concatenate(ids)), torch.from_numpy(np.concatenate(lengths))
    sums = torch.nn.functional.embedding_bag(ids, table, lengths.cumsum(0) - lengths, mode="sum")
    return sums / lengths.sqrt()[:, None]


def loss_of(page, odds):
    known = torch.from_numpy(page.known & (page.features.weight[:, 0] > 0))
    sizes, labels = torch.from_numpy(page.sizes).float() * known, torch.from_numpy(page.labels).float()
    weight = (sizes + 2) ** 0.7 * known  # short lines count for more than their words
    entropy = torch.nn.functional.binary_cross_entropy_with_logits(odds, labels, weight, reduction="sum")
    kept = odds.sigmoid() * sizes
    score = (1 + RECALL_WEIGHT**2) * (kept @ labels) / (RECALL_WEIGHT**2 * (sizes @ labels) + kept.sum())
    return entropy / weight.sum() + SCORE_WEIGHT * (1 - score)


def first_weights(tokens, numbers):
    weights = {
        "tokens": torch.randn(tokens, WIDTH) * 0.02,
        "numbers": torch.randn(numbers, WIDTH) / numbers**0.5,
        "votes": torch.randn(WIDTH, 2) * 0.01,
    }
    for turn in range(ROUNDS):
        weights[f"round{turn}"] = torch.randn(8, WIDTH, WIDTH) * 0.3 / (8 * WIDTH) ** 0.5
        weights[f"bias{turn}"] = torch.zeros(WIDTH)
    return {name: each.requires_grad_() for name, each in weights.items()}


def fit(pages, file, seed=0):
    torch.manual_seed(seed)
    chance = np.random.default_rng(seed)
    sites = Counter(
        token for _, token in {(p.site, token) for p in pages for own in p.tokens for token in own}
    )
    vocabulary = ["", *sorted(token for token, count in sites.items() if count >= FEWEST_SITES)]
    rows = {token: row for row, token in enumerate(vocabulary)}
    kinds = np.array(
        ["tag" if t[:1] in "<" else "class" if t[1:] and t[0] in ".>@" else "word" for t in rows]
    )
    pairs = [
        np.array([(at, rows[t]) for at, own in enumerate(page.tokens) for t in ("", *own) if t in rows]).T
        for page in pages
    ]
    weights = first_weights(len(rows), pages[0].features.numbers.shape[1])
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=DECAY)
    steps = len(pages) // PAGES_A_STEP
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=EPOCHS * steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for chosen in np.array_split(chance.permutation(len(pages)), steps):
            batch = [pages[at] for at in chosen]
            tokens = meanings(weights["tokens"], [pairs[at] for at in chosen], kinds, chance)
            odds = network(weights, forest(batch), tokens).split([len(page.sizes) for page in batch])
            optimiser.zero_grad()
            (sum(map(loss_of, batch, odds)) / len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    numbers = {name: each.detach().numpy().astype(np.float16) for name, each in weights.items()}
    np.savez_compressed(file, vocabulary=vocabulary, **numbers)


def fold_of(site, folds):
    return zlib.crc32(site.encode()) % folds


def score(markdown, truth):
    """WCXB's precision, recall and F1, of bags of words."""
    got, wanted = Counter(words(NOT_TEXT.sub(" ", markdown))), Counter(words(truth))
    if not wanted:
        return (float(not got),) * 3
    shared = (got & wanted).total()
    return shared / (got.total() or 1), shared / wanted.total(), 2 * shared / (got.total() + wanted.total())


def validate(examples, wcxb, left_out, folds, folder):
    scores = defaultdict(list)
    for fold in range(folds):
        content_model.WEIGHTS_FILE = folder / f"fold{fold}.npz"
        fit([each for each in examples if fold_of(each.site, folds) != fold], content_model.WEIGHTS_FILE)
        for site, row, page in wcxb_pages(wcxb, left_out):
            if fold_of(site, folds) == fold:
                result = score(to_markdown(page).markdown, row["main_content"])
                for kind in (row["type"], "all", *["all with a truth"] * bool(row["main_content"])):
                    scores[kind].append(result)
    print(f"{'type':16} pages prec. recall F1")
    for kind, each in sorted(scores.items()):
        print(f"{kind:16} {len(each):5}", *(f"{mean:.3f}" for mean in np.mean(each, axis=0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "wcxb", type=Path, help="html/ID.html.gz, and truth.jsonl: id, type, url, main_content"
    )
    parser.add_argument("--lists", type=Path, nargs="*", default=[], help="each has pages/ and truth.jsonl")
    parser.add_argument("--manual", nargs=2, action="append", default=[], metavar=("FOLDER", "SELECTOR"))
    parser.add_argument("--leave-out", type=Path, nargs="*", default=[], help="JSON files, each with a url")
    parser.add_argument("--cache", type=Path, help="a file that keeps the pages' features between runs")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the folds' models")
    args = parser.parse_args()
    torch.set_num_threads(1)
    urls = (json.loads(file.read_bytes()).get("url") or "" for file in args.leave_out)
    left_out = {host_of(url) for url in urls if "://" in url}
    if args.cache and args.cache.exists():
        examples = pickle.loads(args.cache.read_bytes())
    else:
        examples = [*wcxb_examples(args.wcxb, left_out), *list_examples(args.lists)]
        examples += [each for manual in args.manual for each in manual_examples(*manual)]
        if args.cache:
            args.cache.write_bytes(pickle.dumps(examples))
    if args.folds:
        with tempfile.TemporaryDirectory() as scratch:
            validate(examples, args.wcxb, left_out, args.folds, args.keep or Path(scratch))
    else:
        fit(examples, content_model.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
