import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.api.search import search
from tests.searching.shelves import SITE, found, page, shelve

WORDS = ["brass", "desk", "lamp", "oak", "wool", "the"]
HOSTS = ["a.example", "shop.a.example", "b.example"]


@pytest.fixture(scope="module")
def random_pages(tmp_path_factory):
    chance = random.Random(0)
    pages = {
        f"https://{chance.choice(HOSTS)}/{number}": (
            chance.choices(WORDS, k=2),
            [*chance.choices(WORDS, k=chance.randint(0, 5)), f"n{number}"],
        )
        for number in range(60)
    }
    html = {url: page(" ".join(body), " ".join(title)) for url, (title, body) in pages.items()}
    return shelve(tmp_path_factory.mktemp("random"), html), pages


def has(words, phrase):
    return f" {phrase} " in f" {' '.join(words)} "


# Each query is its text, and a naive test of (url, title, body).
word = st.sampled_from([*WORDS, "absent"])
phrase = st.lists(word, min_size=1, max_size=3).map(" ".join)
leaves = st.one_of(
    word.map(lambda w: (w, lambda url, title, body: w in title + body)),
    phrase.map(lambda p: (f'"{p}"', lambda url, title, body: has(title, p) or has(body, p))),
    phrase.map(lambda p: (f'title:"{p}"', lambda url, title, body: has(title, p))),
    st.sampled_from(HOSTS).map(lambda h: (f"site:{h}", lambda url, title, body: f"{h}/" in url)),
)


def compound(parts):
    def negated(sign, a):
        return f"{sign}{a[0]}", lambda *page: not a[1](*page)

    def joined(sign, a, b):
        return f"({a[0]}{sign}{b[0]})", lambda *page: (any if "OR" in sign else all)(
            (a[1](*page), b[1](*page))
        )

    grouped = parts.map(lambda a: (f"({a[0]})", a[1]))
    return st.builds(negated, st.sampled_from(["NOT ", "-"]), grouped | leaves) | st.builds(
        joined, st.sampled_from([" AND ", " OR ", " "]), parts, parts
    )


@given(st.recursive(leaves, compound, max_leaves=8), st.sampled_from(["default", "likelihood"]))
def test_boolean_queries_match_what_a_naive_evaluator_does(random_pages, query, rank):
    folder, pages = random_pages
    text, holds = query
    results = search(folder, f"{text} NOT absent", limit=100, rank=rank)
    assert sorted(hit.url for hit in results) == sorted(url for url in pages if holds(url, *pages[url]))
    assert results.total == len(results)


@given(
    st.text()
    | st.lists(st.sampled_from([*'()"-:/ \\*', " AND ", "NOT ", "site:", "title:", "oak"])).map("".join)
)
def test_no_text_raises_or_finds_nothing_without_saying_why(random_pages, text):
    results = search(random_pages[0], text)
    assert results or results.note


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    pages = {
        "a": page("A brass lamp. What's new in C++? Set max_connections."),
        "b": page("A brass desk, for plain C. It has connections, to the max."),
        "docs/c": page("An oak desk.", "Oak furniture"),
        "docs2/d": page("To be or not to be."),
        "de": page("Die alten Häuser", language="de"),
        "fr": page("Les chevaux ont des généralités", language="fr"),
        "pt": page("Muitas informações", language="pt"),
        "ru": page("Интересные книги", language="ru"),
        "tokyo": page("東京都の天気", language="ja"),
        "kyoto": page("京都の猫", language="ja"),
        "http://127.0.0.1:8000/e": page("A brass bell."),
    }
    return shelve(tmp_path_factory.mktemp("shelf"), pages)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("lamp oak", "a docs/c"),
        ("lamp OR desk AND oak", "a docs/c"),
        ("lamp OR desk -oak", "a b"),
        ("desk NOT brass", "docs/c"),
        ("“brass desk”", "b"),
        ("title:(furniture OR lamp)", "docs/c"),
        ("site:site.example/docs/", "docs/c"),
        ("brass site:127.0.0.1", "http://127.0.0.1:8000/e"),
        ("site:http://127.0.0.1:8000/", "http://127.0.0.1:8000/e"),
        ("what's", "a"),
        ("C++", "a"),
        ("max_connections", "a"),
        ("oak-lamp", "a docs/c"),
        (f"{SITE}docs/c", "docs/c"),
        ("(lamp", "a"),
        ('lamp"', "a"),
        ("lamp AND", "a"),
        ("(" * 5000 + "lamp OR lamp", "a"),
        ("to be or not to be", "b docs2/d"),
        ("the lamp", "a"),
        ("Haus", "de"),
        ("cheval", "fr"),
        ("generalites", "fr"),
        ("informação", "pt"),
        ('"muitas informacoes"', "pt"),
        ("КНИГА", "ru"),
        ("東京", "tokyo"),
        ("京都", "kyoto tokyo"),
        ("猫", "kyoto"),
        ("京都 -東京", "kyoto"),
    ],
    ids=lambda value: value[:30],
)
def test_a_query_finds_what_its_writer_means(shelf, query, names):
    assert sorted(found(shelf, query)) == names.split()


def test_operators_that_do_not_add_up_are_reported(shelf):
    assert search(shelf, "(lamp OR desk").note == "Read as plain words, because a bracket has no partner."
