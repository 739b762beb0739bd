import pytest

from sitesift.extraction.markup.excerpts import split_excerpt
from sitesift.extraction.matching.selectors import texts_selected
from sitesift.models import Page
from sitesift.page.parse import parse

BODY = parse(
    Page(
        "",
        b"""<p class="meta">Posted by <a>Anna Lee</a> on May 3, 2025 | 4 comments</p>
        <span class="stars" title="4.5 out of 5">4.5 (1,204 reviews)</span>
        <dl><dt>List Price</dt><dd>$30.00</dd><dt>Price</dt><dd>Now $24.00 each</dd><dt>SKU:</dt><dd>A-17</dd></dl>
        <p class="time">Ready in 1 hr 5 mins, with rest</p>""",
    )
).select_one("body")


@pytest.mark.parametrize(
    ("selector", "texts"),
    [
        (".meta::after(by)::phrase", ["Anna Lee"]),
        (".meta::date", ["May 3, 2025"]),
        (".stars::number(2)", ["1,204"]),
        (".stars::attr(title)::number", ["4.5"]),
        ("dl::label(Price)::amount", ["$24.00"]),
        ("dl::after(SKU)", []),
        (".meta::after(Posted)", ["by Anna Lee on May 3, 2025 | 4 comments"]),
        ("dl::after(Weight)", []),
        (".time::duration", ["1 hr 5 mins"]),
        (".meta::amount", []),
    ],
)
def test_a_selector_may_end_in_the_part_of_a_text_that_it_wants(selector, texts):
    assert texts_selected(selector, BODY) == texts
    css, excerpt = split_excerpt(selector)
    assert f"{css}{excerpt}" == selector
