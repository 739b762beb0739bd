import pytest

from sitesift.api.search import search
from tests.searching.shelves import page, shelve

FILLER = "Nothing much is said here. " * 200


@pytest.mark.parametrize(
    ("text", "query", "lit"),
    [
        (f"A lamp. {FILLER} Two brass lamps stand here. {FILLER}", "brass lamp", ["brass", "lamps"]),
        (f"{FILLER} 😀 Un CAFÉ noir", "cafe", ["CAFÉ"]),
        ("天気" * 900 + "東京都です", "東京都", ["東京都"]),
        ("Set max_connections &lt;b&gt;", "max_connections", ["max_connections"]),
        ("An oak desk and a lamp", "oak OR lamp -(desk AND wool)", ["oak", "lamp"]),
    ],
    ids=["densest", "accent", "unspaced", "compound", "excluded"],
)
def test_the_snippet_shows_the_words_as_the_page_has_them(tmp_path, text, query, lit):
    [hit] = search(shelve(tmp_path, {"a": page(text)}), query)
    assert [text for text, highlighted in hit.pieces() if highlighted] == lit
    assert "".join(text for text, _ in hit.pieces()) == hit.snippet
    assert len(hit.snippet) < 250


@pytest.mark.parametrize("text", ["", "?!", "It begins so."])
def test_a_match_in_the_title_alone_shows_the_start(tmp_path, text):
    [hit] = search(shelve(tmp_path, {"a": page(text, "Lamp")}), "lamp")
    assert (hit.snippet, hit.highlights) == (text, ())


def test_a_hit_leads_to_the_section_that_matches_best(tmp_path):
    html = f"<h1>Kilns</h1><p>See vents. {FILLER}<section id=air><h2>Vents</h2><p>Open the vents first.</section>"
    [hit] = search(shelve(tmp_path, {"a": html + f"<h2 id=end>Cooling</h2><p>{FILLER}"}), "vents")
    assert (hit.passage_url, hit.headings) == (hit.url + "#air", ("Kilns", "Vents"))
    assert hit.passage.split() == "Vents Open the vents first.".split()
    assert "Nothing" not in hit.snippet
