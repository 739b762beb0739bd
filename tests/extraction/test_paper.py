import re

from hypothesis import given, settings
from hypothesis import strategies as st

from sitesift.extraction import paper
from sitesift.extraction.learning import learn
from sitesift.extraction.trinary_tree import Search, Settings, create_trinary_tree, find_pattern
from sitesift.models import Page


def results(*books):
    entries = "<br/><br/>".join(f"{title}<br/><b>{author}</b><br/>{price}" for title, author, price in books)
    return f"<html><head><title>Results</title></head><body><h1>Results:</h1>{entries}<br/></body></html>"


PAGES = [
    results(("Tides", "Ash", "$10")),
    results(("Moss", "Birch", "$21"), ("Flint", "Cedar", "$32")),
    results(("Dunes", "Elm", "$43"), ("Reeds", "Fir", "$54"), ("Peat", "Hazel", "$65")),
]


def test_the_running_example_has_the_papers_six_groups():
    parts = paper.learn_parts(PAGES, max_size=10)
    assert [part.group for part in parts if part.group] == list("ABCDEF")
    assert [part.closure for part in parts if part.closure] == ["*"]
    assert paper.capture(parts, PAGES[2]) == {
        "A": ["Dunes"],
        "B": ["Elm", "Fir"],
        "C": ["$43", "$54"],
        "D": ["Reeds", "Peat"],
        "E": ["Hazel"],
        "F": ["$65"],
    }


def test_paper_mode_extracts_every_repeat_from_an_unseen_page():
    template = learn([Page(f"file:///{i}", html.encode()) for i, html in enumerate(PAGES)], paper=True)
    books = [(f"Title {i}", f"Author {i}", f"${i}") for i in range(5)]
    (row,) = template.extract(results(*books))
    cells = [text for cell in row.values() if cell for text in ([cell] if isinstance(cell, str) else cell)]
    assert sorted(cells) == sorted(text for book in books for text in book)
    assert re.fullmatch(template.regex(), results(*books))


def test_paper_mode_matches_all_or_nothing():
    parts = paper.learn_parts(PAGES)
    changed = PAGES[1].replace("<h1>Results:", "<h1>Found:")
    assert paper.capture(parts, changed) is None
    assert re.match(paper.regex(parts), changed) is None


def test_a_script_block_is_one_token():
    assert paper.tokenize("<p>a\n b<SCRIPT>1<2</script> <!-- <b> -->") == [
        "<p>",
        "a b",
        "<SCRIPT>1<2</script>",
        "<!-- <b> -->",
    ]


def test_a_node_is_optional_where_only_some_texts_are_empty():
    root = create_trinary_tree(["abX", "ab", "abY"], Settings(1, 5))
    prefixes, separators, suffixes = root.children
    assert (root.pattern, separators.texts) == ("ab", [None] * 3)
    assert suffixes.is_optional and not prefixes.is_optional and not root.is_repeatable


@given(st.lists(st.text("abc", min_size=1, max_size=12), min_size=2, max_size=4), st.integers(1, 6))
def test_the_pattern_found_is_the_longest_shared_within_the_bounds(texts, most):
    pieces = (texts[0][at : at + size] for at in range(12) for size in range(1, most + 1))
    longest = max(len(piece) for piece in pieces if all(piece in text for text in texts))
    found = find_pattern(texts, 1, most, Search())
    assert len(found) == longest and all(found in text for text in texts)


MARKUP = st.lists(
    st.sampled_from(
        [
            *[
                "<b>",
                "</b>",
                "<br>",
                "<p>",
                "a",
                "b c",
                "(x*",
                "\n",
                "<",
                ">",
                "<!--",
                "-->",
                "<script>",
                "</script>",
            ]
        ]
    ),
    max_size=25,
).map("".join)


@settings(max_examples=400)
@given(st.lists(MARKUP, min_size=2, max_size=4), MARKUP, st.integers(1, 4))
def test_the_expression_matches_every_page_learned_from_and_agrees_with_extraction(pages, other, max_size):
    parts = paper.learn_parts(pages, max_size)
    expression = re.compile(paper.regex(parts))
    assert all(expression.fullmatch(html) for html in pages)
    for html in (*pages, other):
        match, groups = expression.fullmatch(html), paper.capture(parts, html)
        assert (match is None) == (groups is None)
        for name, captures in (groups or {}).items():
            assert " ".join(paper.tokenize(match[name])) == captures[-1]
