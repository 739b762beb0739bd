import random
import re

import pytest

from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.page.markdown import to_markdown

URL = "https://site.example/manual"


def passages(html, size=2000):
    return to_markdown(Page(URL, html.encode(), "text/html; charset=utf-8")).passages(size)


def test_each_heading_starts_a_passage_under_those_above_it():
    html = (
        "<h1>Kilns</h1><h2 id=a>Gas</h2><p>One<h3>Burners</h3><p>Two<h2 id=b>Wood</h2><pre># no heading</pre>"
    )
    assert [(each.url, each.headings, each.text) for each in passages(html)] == [
        (f"{URL}#a", ("Kilns", "Gas"), "# Kilns\n\n## Gas\n\nOne"),
        (f"{URL}#a", ("Kilns", "Gas", "Burners"), "### Burners\n\nTwo"),
        (f"{URL}#b", ("Kilns", "Wood"), "## Wood\n\n```\n# no heading\n```"),
    ]


@pytest.mark.parametrize(
    "heading",
    [
        '<h2 id="é b">Gas</h2>',
        '<h2><a name="é b"></a>Gas</h2>',
        '<a name="é b"></a><h2>Gas</h2>',
        '<section id="é b"><header><h2>Gas</h2></header>',
    ],
)
def test_the_anchor_is_found_wherever_the_page_puts_it(heading):
    assert passages(f"<p>Before</p>{heading}<p>Text")[1].url == f"{URL}#%C3%A9%20b"


def test_a_long_list_of_definitions_is_cut_between_them():
    terms = "".join(f"<dt id=f{n}>f{n}()<dd>{'It does a thing. ' * 3}" for n in range(4))
    assert [each.url[len(URL) :] for each in passages(f"<h1 id=top>API</h1><dl>{terms}", 130)] == [
        "#top",
        "#f2",
    ]


def test_ids_differ_and_hold_when_another_section_changes():
    before = passages("<h2>Use</h2><p>a<h2>Use</h2><p>b<h2>End</h2><p>c")
    after = passages("<h2>New</h2><p>n<h2>Use</h2><p>edited<h2>Use</h2><p>b<h2>End</h2><p>c")
    assert len({each.id for each in after}) == 4
    assert [each.id for each in before] == [each.id for each in after[1:]]


def test_a_size_must_be_positive():
    with pytest.raises(SitesiftError, match="size"):
        passages("<p>a", 0)


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_and_no_row_or_code_block_is_cut(seed):
    chance, count = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(
            f"w{next(count)}{chance.choice(['', '', '.'])}" for _ in range(chance.randint(1, most))
        )

    makers = [
        lambda: f"<h{chance.randint(1, 4)}>{words(3)}</h1>",
        lambda: f"<p>{words(120)}</p>",
        lambda: f"<pre>{words(9)}\n\n```\n# {words(60)}</pre>",
        lambda: f"<ul><li>{words(30)}<li><pre>{words(20)}\n\n{words(20)}</pre></ul>",
        lambda: f"<blockquote><pre>{words(20)}\n\n{words(20)}</pre></blockquote>",
        lambda: (
            "<table><tr><th>A<th>B"
            + "".join(f"<tr><td>{words(5)}<td>{words(9)}" for _ in range(9))
            + "</table>"
        ),
    ]
    html, size = "".join(chance.choice(makers)() for _ in range(12)), chance.choice((120, 300, 900))
    texts = [each.text for each in passages(html, size)]
    assert re.findall(r"w\d+", "\n".join(texts)) == re.findall(r"w\d+", html)
    for text in texts:
        assert text.count("````") % 2 == 0
        assert text.count("```") % 2 == text.count("````") // 2 % 2
        assert len(text) <= size or "```" in text or "| " in text
        assert all(line.endswith(" |") for line in text.splitlines() if line.startswith("|"))
        assert size < 300 or "| w" not in text or "| A | B |\n| --- | --- |\n| w" in text


def test_a_note_does_not_head_what_follows_it():
    html = '<h2>Gas</h2><p>One.</p><div class="tip"><h3>Tip</h3><p>Two.</p></div><p>Three.</p>'
    assert [each.headings for each in passages(html)] == [("Gas",)]


@pytest.mark.parametrize("term", ["<dt>term{0}", "<dt id=a{0}>alias{0}<dt id=t{0}>term{0}"])
@pytest.mark.parametrize("size", range(150, 260, 10))
def test_a_term_stays_with_its_definition(term, size):
    entries = "".join(f"{term.format(n)}<dd><p>{'It holds a value. ' * 4}</p>" for n in range(9))
    assert all(each.text.endswith("value.") for each in passages(f"<dl>{entries}</dl>", size))
