import pytest

from tests.extraction.made_up import NAMES, WORDS, learned, page, row, sentence

PAIR_FORMS = {
    "table": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "plain table": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "wrapped definitions": ("<dl>{}</dl>", "<div><dt>{}</dt><dd>{}</dd></div>"),
    "bold items": ("<ul>{}</ul>", "<li><b>{}:</b> {}</li>"),
    "colon outside": ("<ul>{}</ul>", "<li><strong>{}</strong>: {}</li>"),
    "plain items": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "paragraphs": ("<div>{}</div>", "<p><span>{}:</span> <span>{}</span></p>"),
    "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "plain lines": ("<p>{}</p>", "{}: {}<br>"),
    "rows": ("<div>{}</div>", '<div class="row"><div class="k">{}</div><div class="v">{}</div></div>'),
    "grid": ("<div>{}</div>", '<span class="k">{}</span><span class="v">{}</span>'),
    "bare grid": ("<div>{}</div>", "<div>{}</div><div>{}</div>"),
}


def facts(form, name, **pairs):
    outer, inner = PAIR_FORMS[form]
    return f"<h1>{name}</h1>" + outer.format("".join(inner.format(*pair) for pair in pairs.items()))


def fact_template(form, count=4):
    colours = ["red", "green", "blue", "grey"]
    return learned(
        facts(form, NAMES[i], Colour=colours[i], Weight=f"{i + 2} kg", Origin="Peru") for i in range(count)
    )


@pytest.mark.parametrize("form", PAIR_FORMS)
@pytest.mark.parametrize("count", [2, 4])
def test_a_label_beats_position(form, count):
    moved = facts(form, "Tin Cup", Origin="Chile", Weight="9 kg")
    assert row(fact_template(form, count), moved) == {"title": "Tin Cup", "origin": "Chile", "weight": "9 kg"}


@pytest.mark.parametrize("form", PAIR_FORMS)
def test_a_new_label_fills_no_other_column(form):
    unseen = facts(form, "Tin Cup", Voltage="230 V", Weight="9 kg", Origin="Chile")
    assert row(fact_template(form), unseen) == {"title": "Tin Cup", "origin": "Chile", "weight": "9 kg"}


@pytest.mark.parametrize("form", PAIR_FORMS)
def test_an_empty_value_is_blank(form):
    unseen = facts(form, "Tin Cup", Colour="", Weight="9 kg", Origin="Chile")
    assert row(fact_template(form), unseen) == {"title": "Tin Cup", "origin": "Chile", "weight": "9 kg"}


@pytest.mark.parametrize("form", PAIR_FORMS)
def test_a_new_label_is_reported_and_can_be_learned(form):
    rare = facts(form, "Tin Cup", Colour="teal", Voltage="230 V", Weight="9 kg", Origin="Chile")
    assert fact_template(form).read(page(rare)).drift.new_labels == ("Voltage",)
    usual = [facts(form, NAMES[i], Colour=f"c{i}x", Weight=f"{i} kg", Origin="Peru") for i in range(9)]
    assert row(learned([*usual, rare]), rare)["voltage"] == "230 V"


def test_names_come_in_the_pages_own_script():
    template = learned(
        facts("table", NAMES[i], **{"Цвет": f"к{i}", "重量": f"{i}克", "Größe": f"{i} m"}) for i in range(3)
    )
    assert [column.name for column in template.tables[0].shown] == ["title", "цвет", "重量", "größe"]


def product(i, *, brand=True, classes="", wrap="{}"):
    maker = f'<span class="brand">Maker {i}</span>' if brand else ""
    inner = f'<h1>{NAMES[i]}</h1>{maker}<span class="sku">K-{i}0</span><p class="price">${i + 10}.50</p>'
    return f'<div class="product {classes}">{wrap.format(inner)}</div>'


def test_a_missing_optional_field_is_blank():
    template = learned(product(i, brand=i != 1) for i in range(4))
    assert row(template, product(7, brand=False)) == {"title": NAMES[7], "price": "$17.50", "sku": "K-70"}


@pytest.mark.parametrize("change", [{"classes": "sold-out featured"}, {"wrap": '<div class="new">{}</div>'}])
def test_a_new_state_or_wrapper_changes_nothing(change):
    template = learned(product(i) for i in range(3))
    assert row(template, product(7, **change)) == row(template, product(7))


def test_layout_variants_share_their_columns():
    def variant(i):
        return product(i) if i % 2 else f"<section><article>{product(i, classes='wide')}</article></section>"

    template = learned(variant(i) for i in range(6))
    assert [set(row(template, variant(i))) for i in (8, 9)] == [{"title", "price", "brand", "sku"}] * 2


@pytest.mark.parametrize("spelling", ["css-{build}x{n}k9z", "Card_{word}__{build}Xy{n}a"])
def test_hashed_classes_may_change_with_each_build(spelling):
    def built(i, build):
        a, b, c = (
            spelling.format(build=build, n=n, word=word) for n, word in enumerate(["box", "maker", "cost"])
        )
        return f'<div class="{a}"><h1>{NAMES[i]}</h1><div class="{b}">Maker {i}</div><div class="{c}">${i}.99</div></div>'

    for builds in ([1, 1, 1], [1, 2, 3]):
        template = learned(built(i, build) for i, build in enumerate(builds))
        assert sorted(row(template, built(7, 8)).values()) == ["$7.99", NAMES[7], "Maker 7"]


def test_unmarked_siblings_never_take_a_neighbours_value():
    def lines(i, *skip):
        values = [f"Hall {NAMES[i]}", f"2024-0{i + 1}-11", f"£{i + 4}.00"]
        return f"<h1>Event {i}</h1>" + "".join(
            f"<div>{v}</div>" for n, v in enumerate(values) if n not in skip
        )

    template = learned(lines(i) for i in range(4))
    whole = row(template, lines(6))
    assert len(whole) == 4
    for skip in range(3):
        assert row(template, lines(6, skip)).items() < whole.items()
        assert len(row(template, lines(6, skip))) == 3


def test_inline_markup_does_not_split_a_value():
    def text(i):
        return f"{sentence(i)} <b>Bold {i}</b> and <a href='/x{i}'>linked</a> {sentence(-i)}"

    template = learned(f"<h1>{NAMES[i]}</h1><p class='summary'>{text(i)}</p>" for i in range(3))
    unseen = "<h1>Tin Cup</h1><p class='summary'><em>All</em> of H<sub>2</sub>O, <code>here</code>.</p>"
    assert row(template, unseen) == {"title": "Tin Cup", "summary": "All of H2O, here."}


@pytest.mark.parametrize("wrap", ["{}", "<section>{}</section>"])
def test_a_section_under_a_heading_is_one_cell(wrap):
    def manual(i, **sections):
        return f"<h1>{NAMES[i]}</h1>" + "".join(wrap.format(f"<h2>{k}</h2>{v}") for k, v in sections.items())

    def prose(seed):
        return "".join(f"<p>{sentence((seed, n).__hash__())}</p>" for n in range(seed % 3 + 1))

    template = learned(
        manual(i, Usage=prose(i), **({"Notes": prose(i + 20)} if i % 2 else {}), History=prose(i + 40))
        for i in range(6)
    )
    unseen = manual(
        8, History="<p>One.</p><pre>two</pre><ol><li>three</li></ol>", Bugs="<p>No.</p>", Usage="<p>Use.</p>"
    )
    assert row(template, unseen) == {"title": NAMES[8], "history": "One. two three", "usage": "Use."}


def test_an_articles_body_is_one_cell_whatever_its_subheadings():
    def article(i):
        blocks = [f"<p>{sentence(i * 10 + n, 25)}</p>" for n in range(3 + i % 3)]
        blocks.insert(2, f"<h2>About {NAMES[i]}</h2>" if i % 2 else f"<blockquote>{sentence(i)}</blockquote>")
        return blocks

    def story(i):
        return f"<h1>{NAMES[i]}</h1><time datetime='2024-05-0{i}'>{i} days ago</time><div>{''.join(article(i))}</div>"

    cells = row(learned(story(i) for i in range(1, 6)), story(7))
    assert cells.pop("title") == NAMES[7]
    assert "2024-05-07" in cells.values()
    (body,) = (cell for cell in cells.values() if len(cell) > 100)
    assert body.startswith(sentence(70, 25)) and body.endswith(sentence(73, 25)) and NAMES[7] in body


def test_a_breadcrumb_gives_the_category():
    def crumbs(i, *trail):
        links = "".join(f"<li><a href='/{step}'>{step}</a></li>" for step in ("Home", *trail))
        return f"<ol class='breadcrumb'>{links}<li class='active'>{NAMES[i]}</li></ol><h1>{NAMES[i]}</h1>"

    template = learned([crumbs(0, "Light"), crumbs(1, "Seats"), crumbs(2, "Light", "Shades")])
    cells = row(template, crumbs(3, "Kitchen", "Pots"))
    assert (cells["category"], cells["breadcrumb"]) == ("Pots", ["Home", "Kitchen", "Pots", NAMES[3]])


def test_one_author_in_learning_may_be_several_later():
    def book(i, *authors):
        return (
            f"<h1>{NAMES[i]}</h1><p>"
            + ", ".join(f"<span class='author'>{a}</span>" for a in authors)
            + "</p>"
        )

    template = learned(book(i, f"Writer {i}") for i in range(3))
    assert row(template, book(5, "Writer A", "Writer B"))["author"] == ["Writer A", "Writer B"]


@pytest.mark.parametrize("form", PAIR_FORMS)
def test_values_that_come_back_are_not_labels(form):
    def item(i):
        return facts(
            form, NAMES[i], Colour=["red", "blue"][i % 2], Origin=["Peru", "Chile"][i // 2 % 2], Wood="oak"
        )

    assert row(learned(map(item, range(8))), item(9)) == {
        "title": NAMES[9],
        "colour": "blue",
        "origin": "Peru",
        "wood": "oak",
    }


def test_a_label_in_the_plural_is_the_same_label():
    template = learned(facts("lines", NAMES[i], Director=f"Name {i}", Year=2000 + i) for i in range(3))
    assert row(template, facts("lines", "Tin Cup", Directors="Ann, Bo", Year=1999))["director"] == "Ann, Bo"


def test_a_label_with_an_empty_value_does_not_take_the_next_block():
    def item(i, code):
        return f"<h1>{NAMES[i]}</h1><p class='code'><b>Code:</b> {code}</p><div class='price'>${i}.50</div>"

    template = learned(item(i, f"K{i}" * (i % 2)) for i in range(6))
    assert row(template, item(8, "")) == {"title": NAMES[8], "price": "$8.50"}


def test_a_sections_glossary_stays_one_cell():
    def command(i):
        terms = "<dt>Help</dt><dd>Shows it.</dd>" + "".join(
            f"<dt><code>{word}</code></dt><dd><p>{sentence(i + n)}</p></dd>"
            for n, word in enumerate(WORDS[i : i + 4])
        )
        sections = {
            "Use": f"<p>{sentence(i, 30)}</p>",
            "Options": f"<div><dl>{terms}</dl></div>",
            "Notes": f"<p>{sentence(-i, 30)}</p>",
        }
        return f"<h1>{NAMES[i]}</h1>" + "".join(
            f"<section><h2>{k}</h2>{v}</section>" for k, v in sections.items()
        )

    template = learned(map(command, range(8)))
    (pages,) = (table for table in template.tables if table.per == "page")
    assert [column.name for column in pages.shown] == ["title", "use", "options", "notes"]
    assert template.read(page(command(9))).drift is None


def test_a_lone_section_is_not_filled_from_another_heading():
    template = learned(f"<h1>{NAMES[i]}</h1><h2>Notes</h2><p>{sentence(i, 4)}</p>" for i in range(3))
    assert row(template, "<h1>Tin Cup</h1><h2>Returns</h2><p>Within a week.</p>") == {"title": "Tin Cup"}


@pytest.mark.parametrize("marks", ["", " class='about'"])
def test_a_label_where_there_were_none_is_reported_and_can_be_learned(marks):
    def item(i, extra=""):
        return f"<h1>Item {i}</h1><span class='price'>${i}.00</span>{extra}<p{marks}>{sentence(i, 4)}</p>"

    rare = item(77, "<p><b>Warranty:</b> 2 years</p>")
    template = learned(map(item, range(4)))
    assert template.read(page(rare)).drift.new_labels == ("Warranty",)
    assert sentence(77, 4) in row(template, rare).values()
    assert row(learned([*map(item, range(40)), rare]), rare)["warranty"] == "2 years"


def test_a_second_items_array_does_not_join_the_first():
    def item(i):
        return f"<div class='card'><h2>{NAMES[i]}</h2><ul>{''.join(f'<li>t{i}{n}</li>' for n in range(i % 3 + 1))}</ul></div>"

    assert ["t70", "t71"] in row(learned(map(item, range(4))), item(7) + item(8)).values()


def test_a_rare_fact_beside_long_prose_is_learned():
    def item(i, extra=""):
        prose = "".join(f"<p>{sentence(i * 9 + n, 40)}</p>" for n in range(2 + i % 2))
        return f"<h1>Item {i}</h1><p><b>Size:</b> {i} m</p><p><b>Weight:</b> {i} kg</p>{extra}{prose}"

    rare = item(77, "<p><b>Warranty:</b> 2 years</p>")
    assert learned(map(item, range(6))).read(page(rare)).drift.new_labels == ("Warranty",)
    assert row(learned([*map(item, range(20)), rare]), rare)["warranty"] == "2 years"
