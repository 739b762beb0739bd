from datetime import UTC, datetime

import pytest

from sitesift.api.add import add
from sitesift.api.search import search
from sitesift.searching.engine import POOL
from tests.searching.shelves import found, page, shelve

both_ranks = pytest.mark.parametrize("rank", ["default", "likelihood"])


def saved(tmp_path, pages):
    """Through `add`, which keeps the links."""
    (tmp_path / "pages").mkdir()
    for name, html in pages.items():
        (tmp_path / "pages" / f"{name}.html").write_text(html, encoding="utf-8")
    add(tmp_path / "pages", tmp_path / "shelf")
    return tmp_path / "shelf"


def names(folder, query, rank):
    return [url.rpartition("/")[2].removesuffix(".html") for url in found(folder, query, rank=rank)]


@both_ranks
def test_a_word_counts_most_in_the_title_then_in_a_heading(tmp_path, rank):
    pages = {
        "body": page("lamp <h2>one</h2>", "two shades"),
        "heading": page("one <h2>lamp shades</h2>", "two"),
        "title": page("two <h2>one</h2>", "lamp shades"),
    }
    assert found(shelve(tmp_path, pages), "lamp", rank=rank) == ["title", "heading", "body"]


@both_ranks
def test_a_page_is_found_by_what_links_call_it(tmp_path, rank):
    folder = saved(tmp_path, {"a": page('<a href="b.html">tariffs</a>'), "b": page("What things cost")})
    assert "b" in names(folder, "tariffs", rank)
    assert names(folder, '"tariffs"', rank) == ["a"]


@both_ranks
def test_of_equal_pages_the_one_with_more_links_to_it_is_first(tmp_path, rank):
    pages = {f"from{number}": page(f'{number} <a href="b.html"><img src="i.png"></a>') for number in range(4)}
    folder = saved(tmp_path, pages | {"a": page("lamp one"), "b": page("lamp two")})
    assert names(folder, "lamp", rank) == ["b", "a"]


@both_ranks
def test_a_content_page_comes_before_an_index_page(tmp_path, rank):
    pages = {"index": page('<a href="x">brass lamp one</a>'), "content": page("brass lamp two")}
    assert found(shelve(tmp_path, pages), "lamp", rank=rank) == ["content", "index"]


@both_ranks
def test_of_equal_pages_the_newest_is_first(tmp_path, rank):
    now = {"fetched_at": datetime(2026, 1, 1, tzinfo=UTC)}
    shelve(
        tmp_path,
        {"old": page('lamp one<meta property="article:published_time" content="2011-05-06">')},
        **now,
    )
    shelve(
        tmp_path,
        {"middle": page("lamp two")},
        headers=[("Last-Modified", "Wed, 01 Jan 2020 00:00:00 GMT")],
        **now,
    )
    shelve(tmp_path, {"new": page("lamp six")}, **now)
    assert found(tmp_path, "lamp", rank=rank) == ["new", "middle", "old"]


def test_words_side_by_side_beat_words_apart(tmp_path):
    pages = {"apart": page("brass one two lamp"), "together": page("one brass lamp two")}
    assert found(shelve(tmp_path, pages), "brass lamp") == ["together", "apart"]


def test_a_pages_name_finds_it_before_pages_that_use_the_words_more(tmp_path):
    pages = {
        "as": page("create table " * 9, "CREATE TABLE AS | Manual"),
        "plain": page("x", "CREATE TABLE | Manual"),
    }
    shelve(tmp_path, pages)
    assert found(tmp_path, "create table")[0] == "plain"
    assert found(tmp_path, "create table as")[0] == "as"


def test_feedback_lifts_the_page_that_is_like_the_best_ones(tmp_path):
    pages = {f"best{number}": page(f"jaguar jaguar rainforest n{number}") for number in range(10)}
    pages |= {f"other{number}": page(f"engine n{number}") for number in range(10)}
    shelve(tmp_path, pages | {"car": page("jaguar engine"), "cat": page("jaguar rainforest")})
    assert found(tmp_path, "jaguar")[-2:] == ["cat", "car"]
    assert found(tmp_path, "jaguar", rank="likelihood")[-2:] == ["car", "cat"]


@both_ranks
def test_the_explanation_adds_up_to_the_score(tmp_path, rank):
    [hit] = search(shelve(tmp_path, {"a": page("brass lamp lamp", "Lamp")}), "brass lamp", rank=rank)
    assert sum(value for _, value in hit.explanation) == pytest.approx(hit.score)
    assert {'"lamp" (title 1, body 2)', "authority", "length", "newness", "genre"} <= dict(
        hit.explanation
    ).keys()


def test_paging_past_the_ranked_pool_gives_each_page_once_in_falling_order(tmp_path):
    count = POOL + 50
    shelve(
        tmp_path, {str(number): page("lamp " + f"n{number} " * (1 + number % 17)) for number in range(count)}
    )
    hits = [hit for start in range(0, count, 60) for hit in search(tmp_path, "lamp", limit=60, offset=start)]
    assert len({hit.url for hit in hits}) == len(hits) == count
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_duplicates_appear_once_and_crowd_out_nothing(tmp_path):
    copies = {f"copy{number}": page(f"lamp lamp<footer>{number}</footer>") for number in range(POOL + 50)}
    results = search(shelve(tmp_path, copies | {"other": page("a lamp and more")}), "lamp")
    assert (len(results), results.total) == (2, 2)


def test_a_long_page_with_the_words_in_one_passage_beats_one_that_scatters_them(tmp_path):
    filler = "Nothing much is said here. " * 80
    scattered, together = f"brass {filler} lamp {filler}", f"{filler} lamp of old brass {filler}"
    shelve(tmp_path, {"scattered": page(scattered), "together": page(together)})
    assert found(tmp_path, "brass lamp") == ["together", "scattered"]
