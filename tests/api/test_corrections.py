"""An example is a place: the column is that element and that wording, in the table and the site that were named."""

import json

import pytest

from sitesift import (
    Collection,
    InputError,
    Merge,
    On,
    RenameError,
    Split,
    edit_columns,
    extract,
    find_places,
    harvest,
    list_columns,
    preview_column,
    preview_reshape,
)
from tests.loopback import sitesift
from tests.small_shops import NAMES, cells, north_item, save, south_item
from tests.small_shops import shop as served

PEOPLE = ["Ada Moss", "Ben Reed", "Cy Holt", "Di Lowe"]


def listing(extras):
    cards = (
        f"<li class=card><h3><a href=/item/{n}>{NAMES[n]}</a></h3><p class=price>£{n + 21}.11</p>{extra}</li>"
        for n, extra in enumerate(extras)
    )
    return f"<html lang=en><title>All items</title><main><ul>{''.join(cards)}</ul></main>"


def taught(pages, value):
    return cells(next(iter(extract(pages, examples={"wanted": value}, raw=True).tables.values())), "wanted")


def rows(folder):
    return next(iter(Collection(folder).tables.values()))


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("2", {"Only 2 left": "2", "Ships in 3 days": None, "Only 14 left": "14", "£8 off": None, "Sold out": None}),
        ("2", {"Only 2 left": "2", "3 days to ship": None, "5 colours": None, "£8 off": None, "Sold out": None}),
        ("576", {"Paperback, 576 pages, 2019": "576", "Ebook, 2020": None, "1 page": "1", "2021, 88 pages": "88"}),
        ("50 000", {"from 50 000 kr, 3 May": "50 000", "By agreement, 7 May": None, "from 61 500 kr, 9 May": "61 500", "12 May": None}),
        ("50 000", {"50 000 - 60 000 €": "50 000", "12 May": None, "41 000 - 45 000 €": "41 000", "Negotiable": None}),
        ("2019", {"2019 Fiat": "2019", "2021 Honda": "2021", "2008 Saab": "2008", "2011 Opel": "2011", "2001 Kia": "2001"}),
        ("Kendrick Lamar", {"Kendrick Lamar - DNA": "Kendrick Lamar", "Wu-Tang Clan - Gravel Pit": "Wu-Tang Clan", "Jay-Z - Izzo - Live": "Jay-Z", "Interlude": None}),
        ("Ann", {"Ann x Bo": "Ann", "Max x Rex": "Max", "Lux x Axel": "Lux", "Dex x Jo": "Dex"}),
        ("3 May 2025", {"Filed 3 May 2025": "3 May 2025", "Argued 4 May 2025": None, "Filed 9 June 2024": "9 June 2024", "Filed late": None}),
    ],
)  # fmt: skip
def test_a_part_of_a_text_is_blank_where_its_wording_is_absent(example, expected):
    assert taught(listing(f"<p class=note>{text}</p>" for text in expected), example) == list(
        expected.values()
    )


def test_only_a_whole_value_matches():
    assert taught(listing(f"<p>{n + 9} available</p>" for n in range(5)), "11") == [
        "9",
        "10",
        "11",
        "12",
        "13",
    ]
    for piece in ("11", "2.2", "lder", "$21.11"):
        with pytest.raises(InputError, match="No column holds"):
            taught(listing([""] * 5), piece)


TWINS = listing(f"<i class=shelf>{40 + 2 * n}</i> <i class=aisle>{40 + n}</i>" for n in range(6))


def test_places_that_are_as_likely_are_listed_and_one_more_example_chooses():
    with pytest.raises(InputError, match="Several places") as raised:
        taught(TWINS, "40")
    assert "'42', '44'" in str(raised.value) and "'41', '42'" in str(raised.value)
    assert taught(TWINS, ["40", "43"])[:2] == ["40", "41"]
    named = extract(TWINS, examples={"shelf_number": "40"})
    assert cells(next(iter(named.tables.values())), "shelf_number")[1] == 42 and "also in" in named.notes[0]


def test_a_listed_place_can_be_taken(tmp_path):
    folder = harvest(save(tmp_path / "pages", [TWINS]), tmp_path / "shop").folder
    (place,) = [each for each in find_places(folder, "40") if each.values[0] == "41"]
    edit_columns(folder, examples={"bay": "40"}, page=place.page, at=place.at)
    assert cells(rows(folder), "bay") == list(range(40, 46))


def test_a_selection_says_which_of_two_equal_numbers_is_meant(tmp_path):
    page = listing(f"<p class=wins>won {5 + n} of {5 + 3 * n}</p>" for n in range(5))
    folder = harvest(save(tmp_path / "pages", [page]), tmp_path / "shop").folder
    url = cells(rows(folder), "_page")[0]
    for number, second in enumerate(("6", "8")):
        assert (
            preview_column(folder, "n", example="5", page=url, at=f".wins::text({number})").rows[1][1]
            == second
        )


def test_an_example_goes_to_the_site_that_shows_it_or_that_is_named(tmp_path):
    shops = [
        save(tmp_path / "north", map(north_item, range(10))),
        save(tmp_path / "south", map(south_item, range(12))),
    ]
    table = extract(shops, fields=["title", "score"], examples={"score": "3.9"}).tables["fields"]
    assert {row["_site"] for row in table if row["score"]} == {"north"}  # the other shop shows 39

    flags = [
        "--example",
        "shade=Red",
        "--on",
        "north",
        "--example",
        "shade=Green",
        "--on",
        shops[1] / "01.html",
    ]
    done = sitesift("extract", *shops, "--fields", "title,shade", *flags, "--format", "jsonl")
    assert all(json.loads(line)["shade"] for line in done.stdout.splitlines()) and done.returncode == 0
    with pytest.raises(InputError, match="--on west is no page or site"):
        extract(shops, examples={"shade": On("Red", "west")})


def test_a_second_example_corrects_the_first_and_a_repeat_says_so(tmp_path):
    def issue(n):
        return (
            f"<title>{NAMES[n]}</title><h1>{NAMES[n]}</h1><p class=by>{PEOPLE[n % 4]}</p>"
            f"<p>The {NAMES[n]} wobbles</p><p class=to>{PEOPLE[n * 2 % 4]}</p>"
        )

    folder, notes = harvest(save(tmp_path / "pages", map(issue, range(8))), tmp_path / "issues").folder, []
    edit_columns(folder, examples={"owner": "Ben Reed"})
    for _ in range(2):
        edit_columns(folder, examples={"owner": On("Cy Holt", "03.html")}, on_note=notes.append)
    assert cells(rows(folder), "owner") == [PEOPLE[n * 2 % 4] for n in range(8)]
    assert ["nothing changed" in note for note in notes] == [False, True]


def test_only_the_table_that_is_named_is_taught(tmp_path):
    pages = save(tmp_path / "pages", [*map(north_item, range(6)), listing(["<h1>Offer</h1>"] * 3 + [""] * 9)])
    folder = harvest(pages, tmp_path / "shop").folder
    before = list_columns(folder)
    items = next(name for name, columns in before.items() if "sku" in [each.name for each in columns])
    (cards,) = before.keys() - {items}
    with pytest.raises(InputError, match=f"No column of {cards} holds"):
        edit_columns(folder, cards, examples={"code": "N-701"})
    edit_columns(folder, items, selectors={"x": "h1"})
    after = list_columns(folder)
    assert (after.keys(), after[cards], after[items][0].name) == (before.keys(), before[cards], "x")


@pytest.fixture
def shop(tmp_path):
    artists = ["Wu-Tang Clan - Pit", "Max - Lights", "Jay-Z - Izzo", "Nas - Hero", "Eve - Satisfaction"]
    tags = "<ul class=tags><li>rap</li><li>tag{0}</li>{1}</ul>".format
    page = listing(
        f"<h4>{text}</h4>{tags('abcde'[n], '<li>old</li><li>gold</li>' * (n % 3))}"
        for n, text in enumerate(artists)
    )
    folder = harvest(save(tmp_path / "pages", [page]), tmp_path / "shop").folder
    edit_columns(folder, selectors={"song": "h4", "labels": ".tags li"})
    return folder


@pytest.mark.parametrize(
    ("name", "value", "said"), [("amount", "£22.11", "price"), ("price", "Birch stool", "price_2")]
)
def test_no_column_is_renamed_in_silence(shop, name, value, said):
    with pytest.raises(RenameError, match=said):
        edit_columns(shop, examples={name: value}, may_rename=False)
    assert cells(rows(shop), "price")[1] == 22.11
    notes = []
    edit_columns(shop, examples={name: value}, on_note=notes.append)
    assert said in notes[0].partition("sampled rows")[2]


def test_splits_and_merges_are_previewed_and_removed(shop):
    names = rows(shop).names
    split = Split("song", " - ", ["who", "what"])
    assert preview_reshape(shop, None, split).rows[0] == ["Wu-Tang Clan - Pit", "Wu-Tang Clan", "Pit"]
    with pytest.raises(InputError, match="No cell of song has two parts"):
        edit_columns(shop, split=Split("song", " x ", ["who", "what"]))
    edit_columns(shop, split=split)
    edit_columns(
        shop, split=Split("labels", " | ", ["genre", "rest"]), merge=Merge(["what", "who"], "credit")
    )
    assert (cells(rows(shop), "credit")[0], cells(rows(shop), "genre")[0]) == ("Pit Wu-Tang Clan", "rap")
    assert sitesift("columns", shop, "--remove", "credit,who,what,genre,rest").returncode == 0
    assert rows(shop).names == names
    with pytest.raises(InputError, match="was learned"):
        edit_columns(shop, remove=["price"])


def test_keep_leaves_just_those_columns_through_later_runs(shop, tmp_path):
    edit_columns(shop, keep=["song", "title"])
    for suffix in ("csv", "xlsx", "sqlite", "parquet") * 2:
        harvest(shop, tmp_path / f"shop.{suffix}")
    assert (tmp_path / "shop.csv").read_text("utf-8-sig").splitlines()[0] == "song,title"
    assert next(iter(extract(shop).tables.values())).names == ["song", "title"]
    edit_columns(shop, show=["_page"])
    assert rows(shop).names == ["song", "title", "_page"]


def test_a_taught_column_reaches_the_tables_other_designs_and_outlives_a_redesign(site, tmp_path):
    def redesigned(n):
        html = (
            north_item(n)
            .replace("<main>", "<section class=new><div><div>")
            .replace("class=price", "class=now")
        )
        return (
            html.replace("<dl>", "<dl class=facts>")
            .replace("<h1>", "<header><h1>")
            .replace("</h1>", "</h1></header>")
        )

    site.pages = served(map(north_item, range(12)))
    folder = harvest(site.url, tmp_path / "shop", examples={"nth": "302"}).folder
    site.pages = served([*map(north_item, range(6)), *map(redesigned, range(6, 12))])
    harvest(folder, refresh=True)
    assert len(list(folder.glob("templates/*.json"))) > 1
    edit_columns(folder, examples={"wood": "birch stool"}, page=f"{site.url}/item/1", at=".about")
    assert cells(rows(folder), "nth") == list(range(300, 312))
    assert all(cells(rows(folder), "wood"))
