"""Records that are spread over a page's sections."""

from tests.extraction.made_up import NAMES, WORDS, learned, page, sentence


def rows(template, body):
    """A module's page is both one thing and a list, so either table may come first."""
    template.tables.sort(key=lambda table: (table.hidden, table.per != "record"))
    return template.extract(page(body))


def entry(name, kind="function"):
    return (
        f'<div class="api {kind}"><span class="name">{name}</span><span class="returns">{name[:3]}_t</span>'
        f'<p class="summary">{sentence(name)}</p></div>'
    )


def manual(n, extra=""):
    def section(k):
        entries = "".join(entry(f"{WORDS[k]}_{n}_{i}") for i in range(3))
        inside = f"<h2>{NAMES[(n + k) % 12]}</h2>{entries}{extra if k == 0 else ''}"
        return "<section>" * (k + 1) + inside + "</section>" * (k + 1)

    return f"<h1>Module {n}</h1>{''.join(map(section, range(3)))}"


def test_each_record_takes_the_heading_of_its_section():
    found = rows(learned(map(manual, range(5))), manual(6))
    assert [(each["name"], each["section"]) for each in found] == [
        (f"{WORDS[k]}_6_{i}", NAMES[6 + k]) for k in range(3) for i in range(3)
    ]


def test_records_that_share_a_class_and_a_layout_are_one_table():
    def body(n):
        return manual(n, entry(f"method_{n}", "method"))

    names = [each["name"] for each in rows(learned(map(body, range(5))), body(6))]
    assert len(names) == 10
    assert names[3] == "method_6"


def test_records_under_another_heading_say_so():
    related = f"<section><h2>You may also like</h2>{entry('stray')}</section>"
    *_, last = rows(learned(map(manual, range(5))), manual(6) + related)
    assert (last["name"], last["section"]) == ("stray", "You may also like")


def test_an_entry_with_two_terms_gives_both():
    def body(n):
        terms = (f"<dt>--{WORDS[k]}{n}</dt>" + (f"<dt>-{n}</dt>" if k == 1 else "") for k in range(10))
        entries = (
            f'<dl class="option">{term}<dd><p>{sentence(10 * n + k)}</p></dd></dl>'
            for k, term in enumerate(terms)
        )
        return f"<h1>Options</h1>{''.join(entries)}"

    found = rows(learned(map(body, range(5))), body(7))
    assert f"--{WORDS[0]}7" in found[0].values()
    assert f"--{WORDS[1]}7" in str(found[1]) and "'-7'" in str(found[1])


def test_glossaries_in_a_pages_sections_leave_the_page_its_table():
    def body(n):
        def glossary(seed):
            terms = (f"<dt>{WORDS[k]}{seed}</dt><dd>{sentence(seed + k, 22)}</dd>" for k in range(3 + n % 3))
            return f'<dl class="terms">{"".join(terms)}</dl>'

        texts = {
            "Purpose": f"<p>{sentence(n, 60)}</p>",
            "Inputs": glossary(100 * n),
            "Outputs": glossary(100 * n + 50),
            "Notes": f"<p>{sentence(-n - 1, 60)}</p>",
        }
        sections = (f"<section><h2>{heading}</h2>{text}</section>" for heading, text in texts.items())
        return f"<h1>{NAMES[n]}</h1>{''.join(sections)}"

    (pages,) = (table for table in learned(map(body, range(8))).tables if table.per == "page")
    assert not pages.hidden
    assert [column.name for column in pages.shown] == ["title", "purpose", "inputs", "outputs", "notes"]


def test_a_box_that_shares_a_class_with_its_records_is_not_one_of_them():
    def body(n):
        boxes = (
            f'<section><h2>{NAMES[n + k]}</h2><div class="api box">'
            f"{''.join(entry(f'{WORDS[k]}_{n}_{i}') for i in range(4))}</div></section>"
            for k in range(3)
        )
        return f"<h1>Module {n}</h1>{'<div>'.join(boxes)}"

    names = [each.get("name") for each in rows(learned(map(body, range(5))), body(6))]
    assert names == [f"{WORDS[k]}_6_{i}" for k in range(3) for i in range(4)]
