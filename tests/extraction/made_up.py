"""Small made-up pages, for testing one rule at a time."""

import random

from sitesift.extraction.learning import learn
from sitesift.extraction.template import Template
from sitesift.models import Page

NAMES = [
    "Brass Desk Lamp", "Oak Stool", "Linen Shade", "Copper Kettle", "Slate Coaster", "Wool Throw",
    "Walnut Tray", "Glass Carafe", "Iron Hook", "Cork Mat", "Clay Vase", "Pine Shelf",
]  # fmt: skip
WORDS = [
    "river",
    "stone",
    "quiet",
    "harbour",
    "morning",
    "window",
    "garden",
    "yellow",
    "distant",
    "engine",
    "paper",
    "winter",
    "bridge",
    "cloud",
]


def sentence(seed, words=14):
    rng = random.Random(seed)
    return " ".join(rng.choice(WORDS) for _ in range(words)).capitalize() + "."


def page(body, number=0, head=""):
    html = (
        f'<!doctype html><html lang="en"><meta charset="utf-8">{head}<body>'
        '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
        f"<main>{body}</main><footer>Made up for tests</footer>"
    )
    return Page(f"https://shop.example/p/{number}", html.encode())


def learned(bodies):
    """A template from these bodies, after a trip through its file format."""
    pages = [body if isinstance(body, Page) else page(body, number) for number, body in enumerate(bodies)]
    return Template.from_json(learn(pages).to_json(), "test")


def rows(template, body):
    """The main table's rows, with blanks left out."""
    found = template.extract(body if isinstance(body, Page) else page(body, 99))
    return [{name: cell for name, cell in row.items() if cell is not None} for row in found]


def row(template, body):
    (only,) = rows(template, body)
    return only
