"""Text under headings and terms stays whole."""

import pytest

from tests.extraction.made_up import NAMES, WORDS, learned, row, rows, sentence


def paragraphs(seed, count=2):
    return "".join(f"<p>{sentence(seed + n)}</p>" for n in range(count))


@pytest.mark.parametrize(
    "heading",
    [
        '<h2>{0}<a href="#{0}">¶</a></h2>',
        '<div class="head"><h2>{0}</h2><span>[<a href="/edit">edit</a>]</span></div>',
        "<p><b>{0}</b></p>",
    ],
)
def test_a_heading_in_any_dress_heads_its_section(heading):
    def body(n):
        history = heading.format("History") + paragraphs(10 * n, 2 + n % 2) if n % 3 else ""
        return f"<h1>{NAMES[n]}</h1>{history}{heading.format('Care')}{paragraphs(10 * n + 5)}"

    template = learned(map(body, range(8)))
    assert row(template, body(10))["history"] == f"{sentence(100)} {sentence(101)}"
    assert row(template, body(9)) == {"title": NAMES[9], "care": f"{sentence(95)} {sentence(96)}"}


def test_a_heading_beside_its_value_is_a_label():
    def body(n):
        credits = (("Director", NAMES[n - 1]), ("Writer", NAMES[n - 2]), ("Star", NAMES[n - 3]))
        boxes = (f'<div class="credit"><h4>{job}:</h4><a href="/n">{name}</a></div>' for job, name in credits)
        return f"<h1>{NAMES[n]}</h1>{''.join(boxes)}"

    found = row(learned(map(body, range(6))), body(9))
    assert (found["director"], found["writer"], found["star"]) == (NAMES[8], NAMES[7], NAMES[6])


def test_a_permalink_sign_is_not_part_of_a_cell():
    def body(n):
        subheading = f'<h3>{WORDS[n]}<a href="#{WORDS[n]}">¶</a></h3>'
        return f"<h1>{NAMES[n]}</h1><h2>Care</h2>{paragraphs(n, 1)}{subheading}{paragraphs(n + 20, 1)}"

    found = row(learned(map(body, range(5))), body(7))
    assert found["care"] == f"{sentence(7)} {WORDS[7]} {sentence(27)}"


def test_a_qualified_name_is_one_title():
    def body(n):
        return f"<h1><span>shop::{WORDS[n % 2]}::</span>{WORDS[n]}</h1>{paragraphs(n)}"

    assert row(learned(map(body, range(6))), body(8))["title"] == f"shop::{WORDS[0]}::{WORDS[8]}"


def test_a_definition_keeps_the_notes_inside_it():
    def body(n):
        notes = (f'<div class="note"><p>{sentence(-k)}</p></div>' * (k == n % 5) for k in range(5 + n))
        entries = (
            f"<dt>{WORDS[k]}_{n}</dt><dd>{paragraphs(100 * n + 10 * k)}{note}</dd>"
            for k, note in enumerate(notes)
        )
        return f"<h1>Options</h1><dl>{''.join(entries)}</dl>"

    found = rows(learned(map(body, range(6))), body(7))
    assert f"{sentence(720)} {sentence(721)} {sentence(-2)}" in found[2].values()


def test_a_heading_of_names_still_gives_each_name():
    def body(n, authors):
        links = " and ".join(f'<a href="/by/{name}">{name}</a>' for name in authors)
        return f'<h1>{NAMES[n]}</h1><h3 class="author">by {links}</h3>{paragraphs(n)}'

    template = learned([body(0, ["Ann Lee"]), body(1, ["Bo Park", "Cy Dunn", "Di Roy"])])
    assert ["Ed Fox", "Flo Ng"] in row(template, body(2, ["Ed Fox", "Flo Ng"])).values()


def test_one_table_of_facts_is_told_from_the_other_tables():
    def body(n):
        facts = f"<tr><td>Maker:</td><td>{NAMES[n - 1]}</td></tr><tr><td>Since:</td><td>19{n}0</td></tr>"
        others = [
            "".join(f"<tr><td>{WORDS[k]}{n}</td><td>{sentence(n + k + t, 3)}</td></tr>" for k in range(3 + t))
            for t in range(n % 3 + 2)
        ]
        tables = (f'<div class="table"><table>{each}</table></div>' for each in [facts, *others])
        return f"<h1>{NAMES[n]}</h1>{''.join(tables)}{paragraphs(n, 4)}"

    found = row(learned(map(body, range(7))), body(8))
    assert (found["maker"], found["since"]) == (NAMES[7], "1980")


def test_a_labelled_row_of_links_is_not_cut_down_to_the_one_that_varies():
    def body(n):
        codes = ["en", "fr", *[["ja"], [], [], ["ko"], []][n % 5]]
        links = " | ".join(f'<a href="/{code}/{n}">{code}</a>' for code in codes)
        return f"<h1>{NAMES[n]}</h1><p><span>Languages: </span>{links}</p>{paragraphs(n)}"

    assert row(learned(map(body, range(10))), body(3))["languages"] == "en | fr | ko"


def test_a_rare_piece_leaves_no_hole_in_a_labelled_value():
    def body(n):
        middle = "<p>bool equal</p>" * (n % 5 == 0)
        form = (
            f'<div><span class="sig">void {WORDS[n]}{middle} with <i>{WORDS[n - 1]}</i> end{n}</span></div>'
        )
        facts = f"<tr><th>Form</th><td>{form}</td></tr><tr><th>Since</th><td>{n}</td></tr>"
        return f"<h1>{NAMES[n]}</h1><table>{facts}</table>"

    found = row(learned(map(body, range(10))), body(10))
    assert found["form"] == f"void {WORDS[10]} bool equal with {WORDS[9]} end10"


def test_links_that_turn_the_page_are_no_facts():
    def body(n):
        links = '<td><a href="/p">Prev</a></td><td><a href="/u">Up</a></td><td><a href="/n">Next</a></td>'
        titles = f'<td>{NAMES[n - 1]}</td><td><a href="/">Home</a></td><td>{NAMES[n + 1]}</td>'
        links = links.replace('<a href="/u">Up</a>', "") if n == 1 else links
        footer = f'<div class="navfooter"><table><tr>{links}</tr><tr>{titles}</tr></table></div>'
        return f"<div><h1>{NAMES[n]}</h1>{paragraphs(n)}</div>{footer}"

    found = row(learned(map(body, range(8))), body(9))
    assert list(found.values()) == [NAMES[9], f"{sentence(9)} {sentence(10)}"]


def test_a_term_in_code_is_the_whole_title_of_its_entry():
    def body(n):
        terms = (f"<code>--{WORDS[k]}{n}</code>" + f" <var>{WORDS[n]}</var>" * (k % 2) for k in range(5 + n))
        entries = (f"<dt>{term}</dt><dd>{sentence(20 * n + k)}</dd>" for k, term in enumerate(terms))
        return f"<h1>Options</h1><dl>{''.join(entries)}</dl>"

    second = rows(learned(map(body, range(6))), body(7))[1]
    assert second["title"] == f"--{WORDS[1]}7 {WORDS[7]}"
    assert sentence(141) in second.values()
