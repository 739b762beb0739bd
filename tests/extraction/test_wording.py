"""The cuts around an example give the example, and of any other text only a piece of that text."""

from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.examples.wanted import Wanted
from sitesift.extraction.examples.wording import wordings
from sitesift.extraction.matching.cuts import cut_text

WORDS = st.sampled_from(
    ["only", "left", "Ann", "pages", "-", "|", "(a)", "[*]", "x", "£", "日本", "\\d", "3 May 2025"]
)
SIDES = st.lists(WORDS, max_size=4).map(" ".join)
NUMBERS = st.integers(4, 99).map(str)


@given(SIDES, SIDES, NUMBERS, NUMBERS)
def test_the_same_wording_gives_the_other_number(before, after, value, other):
    text, alike = (f"{before} {number} {after}".strip() for number in (value, other))
    (span,) = Wanted(value).spans(text)
    found = wordings(text, span, [text, alike])
    assert any(
        cut_text(text, each.cuts)[1] == value and cut_text(alike, each.cuts)[1] == other for each in found
    )


@given(SIDES, NUMBERS, NUMBERS)
def test_a_number_with_another_unit_is_never_taken(before, value, other):
    text, unlike = f"{before} {value} pages".strip(), f"{before} {other} days".strip()
    (span,) = Wanted(value).spans(text)
    assert not any(cut_text(unlike, each.cuts)[1] for each in wordings(text, span, [text, unlike]))


@given(NUMBERS, st.sampled_from(["1{}", "{}0", "2.{}", "{},5", "10:{}", "{} 000"]))
def test_a_piece_of_a_figure_is_not_the_value(value, longer):
    assert not Wanted(value).spans(f"about {longer.format(value)} here")
