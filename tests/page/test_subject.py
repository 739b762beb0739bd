import random

import pytest

from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.subject import KINDS, pooled, subject_of

MENU = "<nav><a href=/>Home</a> <a href=/shop>Shop</a> <a href=/about>About</a></nav>"
NAMES = ["Ash stool", "Birch desk", "Cedar chest", "Elm bench", "Fir shelf", "Oak table", "Yew bowl"]
CARDS = "".join(
    f"<li class=ware><img src=/{n}.jpg><a href=/ware/{n}>{name}</a> <span class=cost>£{n + 20}.50</span></li>"
    for n, name in enumerate(NAMES)
)
POSTS = "".join(
    f"<div class=post><a class=user href=/u/{n}>member{n}</a> <time>2024-03-0{n + 1}</time>"
    f"<div class=text><p>I oiled my {name.lower()} twice last spring, and it has stood outside ever since "
    "without a mark on it.</p></div></div>"
    for n, name in enumerate(NAMES)
)
PRODUCT = (
    "<h1>Pine ladder</h1><img src=/ladder.jpg><p class=price>£48.00</p><button>Add to basket</button>"
    "<p>Five rungs of slow-grown pine, pegged by hand and finished with two coats of linseed oil.</p>"
)
PAGES = {
    "item": ("Pine ladder", f"{PRODUCT}<h2>You may also like</h2><ul>{CARDS}</ul>"),
    "listing": ("Furniture", f"<h1>Furniture</h1><ul>{CARDS}</ul><a href=?page=2>Next</a>"),
    "thread": ("Which oil for outdoors?", f"<h1>Which oil for outdoors?</h1>{POSTS}"),
    "neither": ("Sign in", "<h1>Sign in</h1><form><input><input type=password><button>Go</button></form>"),
}


def judged(title, content):
    html = f"<!doctype html><meta charset=utf-8><title>{title} | Joinery</title>{MENU}{content}"
    return subject_of(parse(Page("https://joinery.test/", html.encode())))


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_that_declares_nothing_is_judged_by_what_it_shows(kind):
    assert judged(*PAGES[kind]).kind == kind


def test_the_heading_is_the_one_that_the_title_names():
    assert judged("Pine ladder", f"<h1>Our workshop</h1>{PRODUCT}").heading.text == "Pine ladder"


def test_pages_of_one_kind_outvote_an_odd_one():
    assert pooled([judged(*PAGES[kind]) for kind in ("listing", "listing", "item")]).kind == "listing"


def test_any_markup_gets_probabilities_and_is_left_as_it_was():
    rng = random.Random(0)
    pieces = [
        "<div class=menu>",
        "</div>",
        "<h1>",
        "</h1>",
        "<a href=/>",
        "<img>",
        "<li>",
        "£3",
        " ",
        "<nav>",
    ]
    bodies = ["", "<frameset>", "<div>" * 3000, *("".join(rng.choices(pieces, k=40)) for _ in range(60))]
    for body in bodies:
        document = parse(Page("https://joinery.test/", body.encode()))
        before = document.html
        subject = subject_of(document)
        assert sum(getattr(subject, kind) for kind in KINDS) == pytest.approx(1)
        assert document.html == before
