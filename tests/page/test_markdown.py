import re

from hypothesis import given
from hypothesis import strategies as st

from sitesift.export.markdown_folder import file_name, markdown_file
from sitesift.models import Page
from sitesift.page.markdown import to_markdown

URL = "https://site.example/docs/page.html"


def markdown(html):
    return to_markdown(Page(URL, html.encode(), "text/html; charset=utf-8")).markdown


def test_headings_and_code_survive_and_the_menu_does_not():
    html = '<nav>Home</nav><h1>1.&nbsp;Use<a href="#use">¶</a></h1>'
    html += '<pre class="language-py">if x:\n    y_z()</pre>'
    assert markdown(html) == "# 1. Use\n\n```py\nif x:\n    y_z()\n```"


def test_links_and_images_are_absolute_and_follow_the_base():
    html = '<base href="/v2/"><a href="a.html" title="A">a</a> <img src="../i.png" alt="i"> '
    html += '<a href="javascript:x()">j</a>'
    assert markdown(html) == "[a](https://site.example/v2/a.html) ![i](https://site.example/i.png) j"


def test_spanning_cells_keep_the_others_in_their_columns():
    html = "<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td>4|5</table>"
    assert markdown(html).splitlines() == [
        "| a | b | c |",
        "| --- | --- | --- |",
        "| 1 | 2 |  |",
        r"| 1 | 3 | 4\|5 |",
    ]


def test_a_table_that_only_lays_out_the_page_becomes_paragraphs():
    assert markdown("<table><tr><td><h1>Title</h1><td><p>Text</table>") == "# Title\n\nText"


def test_a_power_does_not_read_as_more_digits():
    assert markdown("10<sup>3</sup> on the 1<sup>st</sup>") == "10^3 on the 1st"


def test_a_title_cannot_break_out_of_the_front_matter():
    page = Page(URL, b'<title>a: "b"\n---\nurl: x</title><p>Text')
    assert markdown_file(to_markdown(page), "2026-01-02T03:04:05Z").decode().splitlines() == [
        "---",
        f'url: "{URL}"',
        r'title: "a: \"b\" --- url: x"',
        'fetched_at: "2026-01-02T03:04:05Z"',
        "---",
        "",
        "Text",
    ]


@given(st.text())
def test_file_names_are_safe_and_differ_even_where_case_is_ignored(path):
    name = file_name(f"{URL}/../{path}a")
    assert re.fullmatch(r"\w[\w-]*\.md", name)
    assert len(name.encode()) < 128
    assert name.lower() != file_name(f"{URL}/../{path}A").lower()


def test_an_address_that_cannot_be_read_costs_only_its_own_link():
    html = '<base href="http://[x"><a href="http://[y">bad</a> <a href="a#b">good</a>'
    assert markdown(html).endswith("[good](https://site.example/docs/a#b)")
