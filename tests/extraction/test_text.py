"""How markup becomes a cell's text, how a text is cut into columns, and how a link becomes an address."""

import random

import pytest
from ada_url import join_url
from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.markup.text import text_of_markup
from sitesift.extraction.markup.values import absolute
from sitesift.extraction.matching.cuts import cut_text
from sitesift.extraction.structure.cut_learning import learn_cuts
from tests.extraction.made_up import NAMES, sentence


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$24<sup>99</sup>", "$24.99"),
        ("$1,299<sup>00</sup>", "$1,299.00"),
        ("1.299<sup>95</sup> €", "1.299,95 €"),
        ("24<span>€</span><sup>99</sup>", "24,99 €"),
        ("$<b>24</b><sup>.99</sup>", "$24.99"),
        ("$24<sup>99</sup> $30<sup>50</sup>", "$24.99 $30.50"),
        ("<span>$24</span> <span>12 left</span>", "$24 12 left"),
        ("<span>$24</span> <span>12</span> reviews", "$24 12 reviews"),
        ("<span>$24.50</span><span>12</span>", "$24.50 12"),
        ("<div>$24</div><div>12</div>", "$24 12"),
        ("10<sup>3</sup>", "10^3"),
        ("10<sup>-12</sup>", "10^-12"),
        ("40 m<sup>2</sup>", "40 m2"),
        ("21<sup>st</sup>", "21st"),
        ("H<sub>2</sub>O", "H2O"),
        ("<span>20</span><span>15</span>", "20 15"),
        ("<b>20</b><b>15</b>", "20 15"),
        ("<span>Oak</span><span>Stool</span>", "Oak Stool"),
        ("<b>K</b>ettle", "Kettle"),
        ("Kett<wbr>le", "Kettle"),
        ("Oak<br>Stool", "Oak Stool"),
        ("830<sup><a href=#n>1</a></sup>", "830"),
        ("830<sup>†</sup>", "830"),
        ("<del>20</del><ins>15</ins>", "15"),
        ("<del>20</del>", "20"),
        ("15<span hidden>20</span>", "15"),
        ("<span class=sr-only>Price</span> $15 <button>Buy</button>", "$15"),
        ("<span class='hidden md:inline'>Oak</span> Stool", "Oak Stool"),
        ("Use <code><span>f</span><span>(1)</span></code>", "Use f(1)"),
    ],
)
def test_a_cell_holds_what_a_reader_sees(markup, text):
    assert text_of_markup(markup) == text


@given(
    st.integers(0, 9999),
    st.integers(0, 9999),
    st.sampled_from(["span", "sup", "sub", "small", "a", "div", "ins"]),
)
def test_figures_never_run_together_across_the_edge_of_an_element(left, right, tag):
    for markup in (f"{left}<{tag}>{right}</{tag}>", f"<{tag}>{left}</{tag}>{right}"):
        assert f"{left}{right}" not in text_of_markup(markup)


def cut(texts, *, is_title=False):
    cuts = learn_cuts(texts, is_title=is_title, is_labelled=False).cuts
    return [list(filter(None, cut_text(text, cuts))) for text in texts]


@pytest.mark.parametrize(
    ("form", "parts"),
    [
        ("{name} · {day} May 2025", ["{name}", "{day} May 2025"]),
        ("{name} | {code} | ${day}.50", ["{name}", "{code}", "${day}.50"]),
        ("by {name} on {day} May 2025", ["{name}", "{day} May 2025"]),
        ("{name} ({code}) (May {day}, 2017)", ["{name}", "{code}", "May {day}, 2017"]),
        ("{name}\n{code}", ["{name}", "{code}"]),
        ("Maker: {name}, Seats: {day}", ["{name}", "{day}"]),
        ("{day} reviews", ["{day}"]),
        ("{day} km", ["{day} km"]),
        ("${day}.00 - ${day}.50", ["${day}.00 - ${day}.50"]),
        ("May {day}, 2017", ["May {day}, 2017"]),
    ],
)
def test_texts_are_cut_at_the_wording_that_they_share(form, parts):
    values = [{"name": name, "day": n + 2, "code": f"16-P-{335 + 7 * n}"} for n, name in enumerate(NAMES)]
    assert cut([form.format(**each) for each in values]) == [
        [part.format(**each) for part in parts] for each in values
    ]


def test_prose_and_titles_stay_whole():
    prose = [f"{sentence(n, 6)[:-1]}, and {sentence(n + 20, 5).lower()}" for n in range(12)]
    titles = [f"{name}: {sentence(n, 3)[:-1]}" for n, name in enumerate(NAMES)]
    assert cut(prose) == [[text] for text in prose]
    assert cut(titles, is_title=True) == [[text] for text in titles]


def test_a_lone_part_goes_to_the_column_of_its_shape():
    texts = [f"{name} · {n + 1} May 2025" for n, name in enumerate(NAMES)]
    cuts = learn_cuts(texts, is_title=False, is_labelled=False).cuts
    assert cut_text("9 June 2025", cuts) == ["", "9 June 2025"]
    assert cut_text("Oak Stool", cuts) == ["Oak Stool", ""]


BASES = [
    "https://shop.example", "https://shop.example/a/b/c.html?x=1#top", "http://user@shop.example:8080/a/",
    "https://shop.example//a//b", "file:///saved/pages/1.html", "file:///C:/saved/1.html",
]  # fmt: skip
STARTS = [
    "",
    "",
    "/",
    "//",
    "../",
    "../../../",
    "./",
    "https://cdn.example/",
    "https://xn--a.example/",
    "https://a.b1/",
]
PIECES = [
    "a",
    "B",
    "7",
    "-",
    "_",
    ".",
    "..",
    "/",
    "/",
    "~",
    "+",
    ",",
    "?",
    "=",
    "&",
    "%2e",
    "%",
    "#",
    " ",
    "é",
    "'",
    "\\",
]


def test_the_quick_way_to_join_a_link_agrees_with_a_browsers():
    rng = random.Random(1)
    for _ in range(10_000):
        base, href = rng.choice(BASES), rng.choice(STARTS) + "".join(rng.choices(PIECES, k=rng.randint(1, 5)))
        try:
            expected = join_url(base, href)
        except ValueError:
            expected = ""
        assert absolute(base, href) == expected, (base, href)
