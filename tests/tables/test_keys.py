from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.schema import Column, TableSpec
from sitesift.tables.keys import KeyRule, choose_key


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


@given(st.lists(st.dictionaries(st.sampled_from("ab"), st.sampled_from(["x", "y", "z"]))), st.randoms())
def test_keys_are_distinct_within_a_page_and_owe_nothing_to_position(rows, random):
    def keys(rows):
        return sorted(KeyRule(["a"]).keys(spec("a", "b"), "page", rows))

    assert len(set(keys(rows))) == len(rows)
    assert keys(random.sample(rows, len(rows))) == keys(rows)
