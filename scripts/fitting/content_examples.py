"""Pages with a label on each line, for the model of main content."""

import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from fitting.labelled import LabelledPage, about_site, host, read_lines
from sitesift.models import Page
from sitesift.page.blocks import body_of, read_blocks
from sitesift.page.content_features import Features, features, headline_of, tokens
from sitesift.page.parse import Text, parse
from sitesift.page.text import visible_text

RUN = 4  # so many words in a row place a line in the truth
NEARBY_WORDS = 150
PAGES_OF_A_MANUAL = 12
FEWEST_RECORDS = 3
MOST_BLOCKS = 2000  # of a list, as a longer one teaches no more


@dataclass
class Example:
    site: str
    features: Features
    tokens: list[list[str]]
    sizes: np.ndarray  # the words in each block
    labels: np.ndarray  # the share of them that is main content
    known: np.ndarray


def words(text):
    return re.findall(r"\w+", text.lower())


def runs_in(text):
    return zip(*(text[start:] for start in range(RUN)), strict=False)


def labels_of(lines, truth):
    """Place the truth's words in the page. Of two copies of a run, the one amid more of the truth has it."""
    page, wanted = [word for line in lines for word in line], words(truth)
    runs, found = Counter(runs_in(wanted)), defaultdict(list)
    matched = np.zeros(len(page) + 1)
    for place, run in enumerate(runs_in(page)):
        if run in runs:
            found[run].append(place)
            matched[place] = 1 / len(found[run]) ** 0.1  # the first copy wins a tie
    running, places = np.r_[0, matched.cumsum()], np.arange(len(matched))
    company = running.take(places + NEARBY_WORDS, mode="clip") - running.take(
        places - NEARBY_WORDS, mode="clip"
    )
    covered = np.zeros(len(page))
    for run, copies in found.items():
        for place in sorted(copies, key=lambda place: -company[place])[: runs[run]]:
            covered[place : place + RUN] = 1
    # Names, prices and headings are shorter than a run: they count where the truth has words to spare.
    spare = Counter(wanted) - Counter(word for word, is_in in zip(page, covered, strict=True) if is_in)
    starts, flat = np.cumsum([0, *map(len, lines)]), f" {' '.join(wanted)} "
    for number in sorted(range(len(lines)), key=lambda number: -company[starts[number]]):
        line, part = lines[number], covered[starts[number] : starts[number + 1]]
        left = Counter(word for word, is_in in zip(line, part, strict=True) if not is_in)
        if left and left <= spare and (part.any() or len(line) > RUN or f" {' '.join(line)} " in flat):
            spare -= left
            part[:] = 1
    return np.array([covered[start:end].mean() if end > start else 0 for start, end in pairwise(starts)])


def example(site, document, truth):
    """None where the page does not show half of the truth."""
    blocks = read_blocks(body_of(document))
    lines = [words(block.text) for block in blocks]
    sizes, labels = np.array([len(line) for line in lines]), labels_of(lines, truth)
    if sizes @ labels <= len(words(truth)) / 2:
        return None
    worded = np.flatnonzero(sizes)  # a picture goes with the text around it
    labels = np.interp(np.arange(len(blocks)), worded, labels[worded])
    page = features(blocks, document, headline_of(blocks, document))
    by_block = [list(map(sys.intern, each)) for each in tokens(blocks, document)]
    return Example(site, page, by_block, sizes, labels, np.ones(len(blocks), bool))


def shortened(whole, document, chance):
    """With most of its content and some or all of its furniture cut, as WCXB has few small pages."""
    blocks = read_blocks(body_of(document))
    content = [at for at, block in enumerate(blocks) if block.text and whole.labels[at] > 0.5]
    wanted = content[: chance.choice((1, 2, 3, 5, 8, 15))]
    cut_share = 1 if chance.random() < 0.3 else chance.uniform(0.2, 0.8)
    for at, block in enumerate(blocks[:-1]):
        is_wanted = any(block.first <= place <= at for place in wanted)
        if not is_wanted and (whole.labels[block.first : at + 1].max() > 0.5 or chance.random() < cut_share):
            for node in block.wrappers[-1:] or block.nodes:
                node.extract()
    if chance.random() < 0.4:
        for text in [node for node in body_of(document).descendants if isinstance(node, Text)]:
            text.data = " ".join(text.data.split()[: chance.randint(1, 8)]) + " "
    if chance.random() < 0.4:
        for element in document.remove("meta, script").select("[class], [id]"):
            element.attrs.pop("class", None)
            element.attrs.pop("id", None)
    truth = " ".join(text for at in wanted for node in blocks[at].nodes for text in node.strings)
    return example(whole.site, document, truth)


def wcxb_pages(folder, left_out):
    for row in read_lines(folder):
        if "main_content" in row and (site := host(row["url"]) or row["id"]) not in left_out:
            path = folder / (row.get("file") or f"html/{row['id']}.html.gz")
            yield site, row, LabelledPage(path.resolve(), site, "").load()


def wcxb_examples(folder, left_out):
    chance = random.Random(0)
    for site, row, page in wcxb_pages(folder, left_out):
        if whole := example(site, document := parse(page), row["main_content"]):
            yield whole
            if chance.random() < 1 / 3 and (short := shortened(whole, document, chance)):
                yield short


def list_examples(sites, labelled):
    """The truth has some values of each record. So their box is content, and links elsewhere are not.

    The `labelled` hosts are passed over, as their whole content is known.
    """
    for site in sites:
        row = read_lines(site)[0]
        if len(row["records"]) < FEWEST_RECORDS or host(about_site(site).get("url")) in labelled:
            continue
        document = parse(Page("https://site.example/", (site / "pages" / row["page"]).read_bytes()))
        name = host(about_site(site).get("url")) or site.name
        cells = (cell for record in row["records"] for cell in record.values() if isinstance(cell, list))
        values = (str(value) for cell in cells for value in cell)
        page = example(name, document, " ".join(v for v in values if "/" not in v[:7]))
        if not page or len(page.sizes) > MOST_BLOCKS:
            continue
        found, first = np.r_[0, (page.labels * page.sizes).cumsum()], page.features.tree.first
        box, places = np.argmax(found[1:] - found[first] >= 0.9 * found[-1]), np.arange(len(first))
        inside = (places >= first[box]) & (places <= box)
        is_link = np.array([2 * block.linked > len(block.text) for block in read_blocks(body_of(document))])
        if found[-1] >= 0.1 * page.sizes[inside].sum():
            page.known = np.where(inside, (page.labels > 0.2) | ~is_link, is_link & (page.labels == 0))
            page.labels = inside.astype(float)
            yield page


def manual_examples(folder, selector):
    files = sorted(Path(folder).rglob("*.html"))
    for file in random.Random(0).sample(files, min(len(files), PAGES_OF_A_MANUAL)):
        document = parse(Page("https://site.example/", file.read_bytes()))
        if page := example(selector, document, " ".join(map(visible_text, document.select(selector)))):
            yield page
