"""Columns that the user asks for. Each must fill on a new page, after saving, and after learning again."""

import pytest

from sitesift.errors import SitesiftError
from sitesift.extraction.learning import learn
from sitesift.extraction.reshaping import merge_columns, split_column
from sitesift.extraction.schema import Hint
from sitesift.extraction.teaching import measure, teach
from sitesift.extraction.template import Template
from tests.extraction.made_up import NAMES, page, sentence

MAKERS = ["Ada Moss", "Ben Reed", "Cy Holt", "Di Lowe", "Ed Pike", "Flo Marsh"]
TOWNS = ["Ashby", "Birkdale", "Colne", "Denby", "Eccles", "Filey", "Goole", "Hythe", "Ilkley"]
NEW = range(8, 12)


def card(i):
    return (
        f"<li class=card data-sku=K{700 + i}><h3><a href=/item/{i}>{NAMES[i]}</a></h3>"
        f"<p class=price>${i + 30}.00</p><p class=maker>{MAKERS[i % 6]}</p>"
        f"<p class=about>{sentence(i, 6)[:-1]} with only {i + 50} made in all, {sentence(i + 40, 5).lower()}</p>"
        f"<span class=batch hidden>Lot {900 + i}</span><span class=shelf>{40 + 2 * i}</span>"
        f"<span class=aisle>{40 + i}</span></li>"
    )


def listing(n):
    shops = "".join(f"<li><a href=/shop/{town}>{town}</a></li>" for town in TOWNS[3 * n : 3 * n + 3])
    cards = "".join(map(card, range(4 * n, 4 * n + 4)))
    return page(f"<ul class=grid>{cards}</ul><aside><ol class=shops>{shops}</ol></aside>", n)


PAGES = [listing(0), listing(1)]


def saved(template):
    return Template.from_json(template.to_json(), "test")


def assert_lasts(template, name, expected, pages=PAGES, new=listing(2)):  # noqa: B008
    again = learn(pages, hints=saved(template).hints)
    for each in (template, saved(template), saved(again)):
        assert [row.get(name) for row in each.extract(new)] == expected


def taught(*hints, pages=PAGES):
    template = learn(pages)
    for hint in hints:
        (outcome,) = teach(template, pages, [hint])
        assert outcome.column, hint
    return template


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        pytest.param(Hint("wanted", "Ben Reed"), [MAKERS[i % 6] for i in NEW], id="a whole cell"),
        pytest.param(Hint("wanted", "51"), [str(i + 50) for i in NEW], id="inside a text"),
        pytest.param(Hint("wanted", "K701"), [f"K{700 + i}" for i in NEW], id="in an attribute"),
        pytest.param(Hint("wanted", "701"), [str(700 + i) for i in NEW], id="inside an attribute"),
        pytest.param(Hint("wanted", "Lot 901"), [f"Lot {900 + i}" for i in NEW], id="hidden"),
        pytest.param(Hint("wanted", "Birkdale"), TOWNS[6:], id="in a list that was not chosen"),
        pytest.param(Hint("wanted", selector=".batch"), [f"Lot {900 + i}" for i in NEW], id="a selector"),
        pytest.param(Hint("wanted", selector="h3 a::text"), NAMES[8:], id="a selector of text"),
        pytest.param(
            Hint("wanted", selector="::attr(data-sku)"),
            [f"K{700 + i}" for i in NEW],
            id="the record's attribute",
        ),
        pytest.param(
            Hint("wanted", selector="a::attr(href)"),
            [f"https://shop.example/item/{i}" for i in NEW],
            id="a selector of a link",
        ),
    ],
)
def test_one_hint_makes_the_first_column(hint, expected):
    template = taught(hint)
    assert template.tables[0].shown[0].name == "wanted"
    assert_lasts(template, "wanted", expected)


@pytest.mark.parametrize(("second", "step"), [("43", 1), ("48", 2)])
def test_a_second_example_settles_which_value_was_meant(second, step):
    template = taught(Hint("place", "40"), Hint("place", second))
    assert_lasts(template, "place", [str(40 + step * i) for i in NEW])


def test_a_second_example_corrects_the_first():
    template = taught(Hint("code", "Lot 901"), Hint("code", "K702"))
    assert_lasts(template, "code", [f"K{700 + i}" for i in NEW])


def test_an_example_inside_a_detail_pages_text():
    def product(i):
        return page(
            f"<h1>{NAMES[i]}</h1><p class=stock>In stock ({i + 20} available)</p><p>{sentence(i)}</p>", i
        )

    pages = list(map(product, range(4)))
    assert_lasts(taught(Hint("left", "22"), pages=pages), "left", ["29"], pages, product(9))


@pytest.mark.parametrize("example", ["0-1", "0.1"])
def test_a_literal_example_beats_a_cell_that_only_has_its_digits(example):
    def item(i):
        return f"<li><h3>{NAMES[i]}</h3><p class=bay>0{i}</p><p class=finish>{TOWNS[i].lower()} 0{example[1]}{i}</p></li>"

    pages = [page(f"<ul>{''.join(map(item, range(8)))}</ul>")]
    template = taught(Hint("grade", example), pages=pages)
    assert_lasts(template, "grade", [f"0{example[1]}{i}" for i in range(8)], pages, pages[0])


def test_a_long_example_that_is_copied_exactly_takes_no_neighbouring_words():
    def steps(i):
        return [sentence(10 * i + n, 20) for n in range(3 + i % 3)]

    def recipe(i):
        items = "".join(f"<li>{step}</li>" for step in steps(i))
        method = f"<h2>Method</h2><ol>{items}</ol><p>From {TOWNS[i]}</p>"
        return page(f"<h1>{NAMES[i]}</h1>{method}<h2>Notes</h2><p>{sentence(i, 9)}</p>", i)

    pages = list(map(recipe, range(4)))
    template = taught(Hint("method", " ".join(steps(0))), pages=pages)
    assert template.extract(recipe(5))[0]["method"] in (steps(5), " ".join(steps(5)))


def test_teaching_reports_the_first_values_and_the_share_filled():
    template = learn(PAGES)
    (outcome,) = teach(template, PAGES, [Hint("made", "51")])
    measure(template, PAGES, [outcome])
    assert (outcome.values[:3], outcome.filled) == (["50", "51", "52"], 1)


def test_an_example_on_no_page_changes_nothing():
    template = learn(PAGES)
    before = template.to_json()
    assert teach(template, PAGES, [Hint("wanted", "Zanzibar")]) == []
    assert template.to_json() == before


def test_a_broken_selector_is_refused():
    with pytest.raises(SitesiftError, match="not a CSS selector"):
        teach(learn(PAGES), PAGES, [Hint("wanted", selector="p[")])


def test_a_split_gives_parts_and_hides_the_whole():
    template = taught(Hint("who", "Ben Reed"))
    table = template.tables[0]
    split_column(template, table.id, table.columns[0].id, " ", ["given", "family"])
    assert "who" not in [column.name for column in table.shown]
    assert_lasts(template, "given", [MAKERS[i % 6].split()[0] for i in NEW])
    assert_lasts(template, "family", [MAKERS[i % 6].split()[1] for i in NEW])


def test_a_merge_joins_a_learned_column_and_a_taught_one():
    template = taught(Hint("who", "Ben Reed"), Hint("made", "51"))
    table = template.tables[0]
    merge_columns(template, table.id, [column.id for column in table.columns[:2]], "both")
    assert_lasts(template, "both", [f"{i + 50} {MAKERS[i % 6]}" for i in NEW])


@pytest.mark.parametrize("separator", [", ", " - ", " 1 ", "."])
def test_an_example_amid_many_separators_is_found_without_endless_backtracking(separator):
    def product(i):
        run = separator.join(f"w{chr(97 + (i + n) % 26)}" for n in range(60 - 8 * i))
        return page(f"<h1>{NAMES[i]}</h1><p class=parts>{run}{separator}{TOWNS[i]}{separator}{run}</p>", i)

    pages = list(map(product, range(6)))
    assert taught(Hint("town", "Ashby"), pages=pages).extract(pages[0])[0]["town"] == "Ashby"
