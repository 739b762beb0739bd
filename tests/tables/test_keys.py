import pytest

from sitesift.extraction.schema import Column, TableSpec
from sitesift.page.sameness import steady
from sitesift.tables.keys import choose_key


def spec(*names):
    return TableSpec("t", "t", "record", [Column(n, n, "link" if n == "url" else "text") for n in names])


def rule(names, *pages):
    chosen = choose_key(
        spec(*names), [[dict(zip(names, row, strict=True)) for row in page] for page in pages]
    )
    return tuple(chosen.columns), chosen.within_page


def test_an_item_is_known_by_its_link_and_not_by_its_rank():
    assert rule(["rank", "name", "url"], [("1", "A", "/a"), ("2", "B", "/b")]) == (("url",), False)


def test_a_link_that_several_items_share_is_no_key():
    assert rule(["quote", "url"], [("Be", "/ann"), ("Do", "/bob")], [("Go", "/ann")]) == (("quote",), False)


def test_a_name_that_comes_back_each_year_is_paired_with_the_year():
    seasons = [("Owls", "1990", "3"), ("Owls", "1991", "4"), ("Elks", "1990", "5")]
    assert rule(["team", "year", "wins"], seasons) == (("team", "year"), False)


def test_a_name_that_means_something_else_on_each_page_is_known_with_its_page():
    assert rule(["field", "size"], [("id", "4"), ("x", "1")], [("id", "8"), ("y", "1")]) == (("field",), True)


def test_a_rank_that_differs_from_list_to_list_does_not_part_an_item():
    by_name, by_date = [("1", "A", "/a"), ("2", "B", "/b")], [("1", "B", "/b"), ("2", "A", "/a")]
    assert rule(["rank", "name", "url"], by_name, by_date) == (("url",), False)


@pytest.mark.parametrize(
    ("link", "idle"),
    [("/p/{item}?from={page}&pos={place}", ["from", "pos"]), ("/show?n={item}&from={page}", ["from"])],
)
def test_parameters_that_say_where_a_link_was_clicked_are_no_part_of_its_key(link, idle):
    pages = [
        [{"name": name, "url": link.format(item=name, page=page, place=n)} for n, name in enumerate(names)]
        for page, names in (("all", "ABC"), ("sale", "DE"))
    ]
    assert choose_key(spec("name", "url"), pages).idle_parameters == idle


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Opened 6 months ago by Ann", "Opened about a year ago by Ann"),
        ("vor 3 Tagen", "vor einer Woche"),
        ("il y a 2 heures", "il y a 1 semaine"),
        ("hace 5 minutos", "ayer"),
        ("3 дня назад", "2 недели назад"),
        ("3日前", "2週間前"),
        ("Today at 10:15", "Yesterday at 10:15"),
        ("5h ago", "2 years, 3 months ago"),
        ("https://a.example/p?id=1&utm_source=x", "https://a.example/p?PHPSESSID=9f&id=1"),
        ("https://a.example/p.jpg?v=1", "https://a.example/p.jpg?v=2"),
    ],
)
def test_what_only_time_or_tracking_changes_is_steady(before, after):
    assert steady(before) == steady(after)


@pytest.mark.parametrize(
    "text", ["Ships in 3 days", "2 years", "USA Today Weekly", "5 ago 2024", "vor 3 Kunden"]
)
def test_other_spans_of_time_are_data(text):
    assert steady(text) == text


def test_a_relative_link_with_no_slash_is_a_key():
    assert rule(["name", "url"], [("A", "show.php?n=1"), ("B", "show.php?n=2")]) == (("url",), False)


def test_a_link_cell_may_hold_several_addresses():
    rows = [{"name": f"Lamp {n}", "url": f"/p/{n}?from=all"} for n in range(30)]
    rows[3]["url"] = ["/p/3?from=all", "/p/3-blue?from=all"]
    assert choose_key(spec("name", "url"), [rows]).columns == ("url",)


def test_a_posts_link_into_its_topic_is_no_page_of_its_own():
    pages = [[{"url": f"/topic/{t}?post={t}{n}#p{t}{n}"} for n in range(4)] for t in (1, 2)]
    chosen = choose_key(spec("url"), pages)
    assert (chosen.whole_pages, chosen.idle_parameters) == (False, [])
