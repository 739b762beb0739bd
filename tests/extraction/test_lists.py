import pytest

from tests.extraction.made_up import NAMES, learned, page, rows, sentence


def card(i, state="", tags=("a",), price=True):
    labels = "".join(f'<a class="tag" href="/t/{tag}">{tag}</a>' for tag in tags)
    cost = f'<span class="price">${i + 5}.00</span>' * price
    return (
        f'<li class="card {state}"><img src="/i/{i}.png" alt="{NAMES[i]}"><h3><a href="/p/{i}">{NAMES[i]}</a></h3>'
        f'{cost}<div class="tags">{labels}</div></li>'
    )


def cards(*items):
    return f"<h1>All</h1><ul class='results'>{''.join(items)}</ul>"


@pytest.fixture(scope="module")
def shop():
    states = ["odd first", "even", "odd sold-out", "even featured", "odd last"]
    return learned(
        [cards(*(card(i, state, tags=["x", "y", f"z{i}"][i % 3 :]) for i, state in enumerate(states)))]
    )


def test_one_list_page_is_enough(shop):
    assert rows(shop, cards(card(7, "active", tags=("new", "blue")), card(8, price=False, tags=()))) == [
        {
            "title": NAMES[7],
            "price": "$12.00",
            "tag": ["new", "blue"],
            "image": "https://shop.example/i/7.png",
            "url": "https://shop.example/p/7",
        },
        {"title": NAMES[8], "image": "https://shop.example/i/8.png", "url": "https://shop.example/p/8"},
    ]


def test_a_list_may_have_one_item(shop):
    assert [row["title"] for row in rows(shop, cards(card(9)))] == [NAMES[9]]


@pytest.mark.parametrize("body", [cards(), "<h1>All</h1><p>Nothing found.</p>"])
def test_an_empty_list_is_no_drift(shop, body):
    assert rows(shop, body) == []
    assert shop.read(page(body)).drift is None


def test_an_advert_among_the_records_is_not_one(shop):
    advert = '<li class="advert"><a href="/ad">Buy now</a></li>'
    assert [row["title"] for row in rows(shop, cards(card(1), advert, card(2)))] == NAMES[1:3]


def test_a_grids_rows_do_not_split_the_list():
    def grid(numbers):
        lines = (numbers[at : at + 3] for at in range(0, len(numbers), 3))
        return "".join(f"<ul class='row'>{''.join(map(card, line))}</ul>" for line in lines)

    assert [row["title"] for row in rows(learned([grid(range(8))]), grid(range(5, 12)))] == NAMES[5:12]


def test_records_take_the_heading_of_their_group():
    def menu(**courses):
        return "".join(
            f"<h2>{name}</h2><ul>{''.join(map(card, dishes))}</ul>" for name, dishes in courses.items()
        )

    template = learned([menu(Starters=[0, 1], Mains=[2, 3, 4], Sweets=[5, 6])])
    found = rows(template, menu(Soups=[7], Salads=[8, 9]))
    assert [(row["section"], row["title"]) for row in found] == [
        ("Soups", NAMES[7]),
        ("Salads", NAMES[8]),
        ("Salads", NAMES[9]),
    ]


@pytest.mark.parametrize(
    "record",
    [
        "<h3>{name}</h3><p class='blurb'>{text}</p>{price}<hr>",
        "<dt>{name}</dt><dd>{text} {price}</dd>",
        "<div class='name'>{name}</div><div class='about'>{text}</div>{price}",
        "<b>{name}</b><br>{text}<br>{price}<br><br>",
    ],
)
def test_records_may_span_siblings_with_no_wrapper(record):
    def listing(numbers):
        prices = {i: f"<span class='price'>€{i}.25</span>" * (i % 4 != 3) for i in numbers}
        entries = (record.format(name=NAMES[i], text=sentence(i, 6), price=prices[i]) for i in numbers)
        return f"<h1>List</h1><div>{''.join(entries)}<div class='pager'>Next</div></div>"

    found = rows(learned([listing(range(6))]), listing([6, 7, 8]))
    assert [set(row.values()) for row in found] == [
        {NAMES[6], sentence(6, 6), "€6.25"},
        {NAMES[7], sentence(7, 6)},
        {NAMES[8], sentence(8, 6), "€8.25"},
    ]


def test_a_record_may_span_two_table_rows():
    def news(numbers):
        pair = (
            "<tr class='story'><td class='rank'>{0}.</td><td class='title'><a href='/s/{0}'>{1}</a></td></tr>"
            "<tr><td></td><td class='sub'><span class='score'>{0}1 points</span> by <a class='user'>u{0}</a></td></tr>"
            "<tr class='spacer'></tr>"
        )
        return f"<table>{''.join(pair.format(i, NAMES[i]) for i in numbers)}</table>"

    found = rows(learned([news(range(5))]), news([7, 8]))
    assert [row["title"] for row in found] == NAMES[7:9]
    assert {"71", "u7"} <= set(found[0].values())
    assert {"81", "u8"} <= set(found[1].values())


def table(head, *lines):
    cells = ("".join(c if c.startswith("<") else f"<td>{c}</td>" for c in line) for line in lines)
    return f"<table>{head}{''.join(f'<tr>{line}</tr>' for line in cells)}</table>"


HEAD = "<tr><th>Team</th><th>Won</th><th>Lost</th></tr>"
LEAGUE = table(HEAD, ["Owls", "3", "1"], ["Foxes", "2", ""], ["Hares", "0", "4"])


def test_cells_go_by_their_headers():
    moved = table("<tr><th>Team</th><th>Drawn</th><th>Lost</th><th>Won</th></tr>", ["Bears", "9", "5", ""])
    assert rows(learned([LEAGUE]), moved) == [{"team": "Bears", "lost": "5"}]
    assert learned([LEAGUE]).read(page(moved)).drift.new_labels == ("Drawn",)


def test_spans_keep_later_cells_in_their_columns():
    spanned = table(HEAD, ["<td rowspan=2>Bears</td>", "1", "2"], ["3", "4"], ["<td colspan=2>Off</td>", "5"])
    assert rows(learned([LEAGUE]), spanned) == [
        {"team": "Bears", "won": "1", "lost": "2"},
        {"team": "Bears", "won": "3", "lost": "4"},
        {"team": "Off", "won": "Off", "lost": "5"},
    ]


def test_stacked_headers_join_and_totals_are_no_record():
    head = (
        "<thead><tr><th rowspan=2>Team</th><th colspan=2>Home</th></tr><tr><th>W</th><th>L</th></tr></thead>"
        "<tfoot><tr><td>All</td><td>5</td><td>5</td></tr></tfoot>"
    )
    body = table(head, ["Owls", "3", "1"], ["Foxes", "2", "4"])
    assert rows(learned([body]), body) == [
        {"team": "Owls", "home_w": "3", "home_l": "1"},
        {"team": "Foxes", "home_w": "2", "home_l": "4"},
    ]


def test_a_header_row_may_be_plain_cells():
    body = table("", ["Team", "Won", "Lost"], ["Owls", "3", "1"], ["Foxes", "2", "7"], ["Hares", "0", "4"])
    assert rows(learned([body]), body)[0] == {"team": "Owls", "won": "3", "lost": "1"}


def test_the_same_teams_on_every_page_are_not_labels():
    def season(year):
        return "".join(
            f"<div class='team'><span class='name'>{name}</span><span class='wins'>{(year * 7 + i) % 30}</span>"
            f"<span class='coach'>Coach {year}{name[0]}</span></div>"
            for i, name in enumerate(["Owls", "Foxes", "Hares", "Bears"])
        )

    assert [row["name"] for row in rows(learned(map(season, range(3))), season(9))] == [
        "Owls",
        "Foxes",
        "Hares",
        "Bears",
    ]


def test_a_list_of_bare_links_is_a_table():
    def index(numbers):
        return "<ul>" + "".join(f"<li><a href='/p/{i}'>{NAMES[i]}</a></li>" for i in numbers) + "</ul>"

    assert rows(learned([index(range(8))]), index([9])) == [
        {"title": NAMES[9], "url": "https://shop.example/p/9"}
    ]


def test_adverts_above_and_below_a_list_do_not_own_it():
    def results(numbers, adverts):
        advert = "<li class='paid'><b>Buy {0}</b><p>Cheap {0}</p><cite>ad{0}.example</cite></li>"
        return cards(
            advert.format(numbers[0]) * adverts, *map(card, numbers), advert.format(numbers[1]) * adverts
        )

    template = learned([results([0, 1, 2], 1), results([3, 4, 5, 6], 1)])
    assert [row["title"] for row in rows(template, results([7, 8], 0))] == NAMES[7:9]


def test_records_under_sections_of_any_depth_are_one_list():
    def entries(*numbers):
        entry = "<dl class='function'><dt><code class='name'>f{0}</code></dt><dd><p class='about'>{1}</p></dd></dl>"
        return "".join(entry.format(i, sentence(i)) for i in numbers)

    def manual(i):
        inner = f"<section><h3>Part {i}</h3>{entries(i + 3, i + 4, i + 5)}</section>"
        return f"<section><h2>Chapter {i}</h2>{entries(i, i + 1, i + 2)}{inner}</section>"

    deeper = f"<section><section><section>{entries(70, 71)}</section>{entries(72)}</section></section>"
    assert [row["name"] for row in rows(learned(map(manual, (0, 10, 20))), deeper)] == ["f70", "f71", "f72"]


def test_emphasis_left_open_loses_no_record(shop):
    found = rows(shop, cards(card(1), card(2).replace("</h3>", "</h3><b>"), card(3)))
    assert [(row["title"], row["price"]) for row in found] == [(NAMES[i], f"${i + 5}.00") for i in (1, 2, 3)]


def test_like_cells_keep_their_order_when_the_landmark_between_them_is_gone():
    def match(i, middle):
        return f"<li class='match'><span class='team'>{NAMES[i]}</span>{middle}<span class='team'>{NAMES[i + 1]}</span></li>"

    template = learned([cards(*(match(i, f"<b class='score'>{i}:1</b>") for i in range(6)))])
    assert rows(template, cards(match(8, ""))) == [{"title": NAMES[8], "team": NAMES[9]}]


def test_lines_of_labelled_text_belong_to_the_name_above_them():
    def entry(i):
        return f"<b>{NAMES[i]}</b><br>" + f"Brand: Maker {i}<br>" * (i != 1) + f"Price: ${i}.50<hr>"

    body = "<h1>List</h1>" + "".join(map(entry, range(8)))
    found = rows(learned([body]), body)
    assert [len(row) for row in found] == [3, 2, 3, 3, 3, 3, 3, 3]
    assert set(found[0].values()) == {NAMES[0], "Maker 0", "$0.50"}


def test_reviewers_who_come_back_are_not_labels():
    def product(i):
        review = "<div class='review'><b>{}</b><p>{}</p><time>2024-01-0{}</time></div>"
        reviews = (
            review.format(["Ash", "Birch", "Elm", "Fir"][(i + n) % 4], sentence(i * 4 + n), n + 1)
            for n in range(i % 4)
        )
        return f"<h1>{NAMES[i]}</h1><p class='price'>${i}.00</p><h2>Reviews</h2>{''.join(reviews)}"

    names = {column.name for table in learned(map(product, range(12))).tables for column in table.columns}
    assert "price" in names and names.isdisjoint({"ash", "birch", "elm", "fir"})
