"""What a site sends to its own scripts: JSON answers, and the fragments behind a "load more" button."""

import json

import pytest

import sitesift
from sitesift.models import Page
from tests.extraction.made_up import NAMES, learned, page, rows


def answer(data, number=0, content_type="application/json"):
    return Page(f"https://shop.example/api?page={number}", json.dumps(data).encode(), content_type)


def items(numbers):
    return [{"name": NAMES[i], "stock": i + 3, "url": f"/item/{i}"} for i in numbers]


@pytest.mark.parametrize(
    "wrap",
    [
        pytest.param(lambda found: found, id="a bare list"),
        pytest.param(
            lambda found: {"count": 12, "next": f"?after={found[-1]['stock']}", "results": found}, id="paging"
        ),
        pytest.param(
            lambda found: {"data": {"items": {"edges": [{"node": each} for each in found]}}}, id="edges"
        ),
    ],
)
def test_the_records_of_a_json_answer_are_rows(wrap):
    template = learned(answer(wrap(items(range(4 * n, 4 * n + 4))), n) for n in range(2))
    assert rows(template, answer(wrap(items([9])))) == [
        {"name": NAMES[9], "stock": "12", "url": "https://shop.example/item/9"}
    ]


def test_an_answer_about_one_thing_is_one_row():
    template = learned(answer(each, n) for n, each in enumerate(items(range(4))))
    assert [row["name"] for row in rows(template, answer(items([9])[0]))] == [NAMES[9]]


def test_an_answers_text_cannot_close_the_script_that_holds_it():
    template = learned([answer(items(range(5)))])
    odd = [{"name": "a </script> <!-- b", "stock": 1}, *items([7])]
    assert [row["stock"] for row in rows(template, answer(odd))] == ["1", "10"]


def test_an_empty_last_answer_has_no_rows():
    assert rows(learned([answer({"results": items(range(5))})]), answer({"results": []})) == []


CARD = "<h3><a href=/item/{0}>{1}</a></h3><p class=price>${0}.50</p>"
LISTS = {
    "list items": ("<ul class=grid>{}</ul>", f"<li>{CARD}</li>"),
    "cards": ("<div id=results>{}</div>", f"<div class=card>{CARD}</div>"),
    "runs": ("<div id=results>{}</div>", CARD),
    "table rows": (
        "<table><thead><tr><th>Name<th>Price<tbody>{}</table>",
        "<tr><td>{1}</td><td>${0}.50</td></tr>",
    ),
}


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("kind", LISTS)
def test_a_fragment_gives_the_rows_that_it_would_give_in_the_page(kind, count):
    around, item = LISTS[kind]
    first, more = (
        "".join(item.format(i, NAMES[i]) for i in each) for each in (range(6), range(6, 6 + count))
    )
    template = learned([around.format(first)])
    expected = rows(template, page(around.format(more)))
    assert len(expected) == count
    assert rows(template, Page("https://shop.example/more?page=2", more.encode())) == expected


def test_a_fragment_of_something_else_gives_no_rows():
    around, item = LISTS["list items"]
    template = learned([around.format("".join(item.format(i, NAMES[i]) for i in range(6)))])
    assert rows(template, Page("https://shop.example/basket", b"<li>Your basket is empty</li>")) == []


def test_a_rare_key_and_a_deep_one_are_columns(tmp_path):
    lamps = [{"id": n, "name": f"Lamp {n}", "a": {"b": {"c": {"d": {"e": {"f": n}}}}}} for n in range(300)]
    lamps[170]["recalled"] = "yes"
    (tmp_path / "a.json").write_text(json.dumps(lamps))
    (table,) = sitesift.harvest(tmp_path / "a.json", tmp_path / "c").tables.values()
    assert {"recalled", "a_b_c_d_e_f"} <= set(table.names)
