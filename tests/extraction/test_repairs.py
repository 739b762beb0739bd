"""Markup that shows one thing and says another, in other forms than cases/ has; and its look-alikes."""

import pytest

from tests.extraction.expected import faults, typed_rows
from tests.extraction.made_up import NAMES, learned, page, row, rows, sentence
from tests.extraction.test_case_twins import SUMS, TOWNS, A, B, C, cards, details, each, fill, table

ROLES = ["Nurse", "Porter", "Cook", "Driver", "Clerk", "Welder", "Tutor"]
SHIFTS = ["for Nights", "in Theatres", "at Weekends", "with Van", "on Call", "for Ships", "by Post"]


def varied(bodies, head=""):
    """Detail pages, each with markup of its own."""
    return [page(details(inner)[i], i, head) for i, inner in enumerate(bodies)]


def jobs(titles):
    items = (f"<li class=job><h3><a href=/job/{i}>{title}</a></h3><p class=town>{TOWNS[i]}</p>" for i, title in enumerate(titles))  # fmt: skip
    return [f"<ul>{''.join(items)}</ul>"]


def marked(markup, odd):
    return jobs(
        f"Senior {markup.format(role) if i in odd else role} {SHIFTS[i]}" for i, role in enumerate(ROLES)
    )


def attribute(label, value=""):
    kind = label.strip("% ").replace(" ", "-").lower()
    return (
        f"<div class='{kind} attribute'><div class=label>{label}:</div><div class=value>{value}</div></div>"
    )


def steps(count, start=0):
    return "<ol>" + "".join(f"<li>{sentence(start + n, 6)}" for n in range(count)) + "</ol>"


def in_groups(*names, start=0):
    return "".join(
        f"<div class=group><h4>{name}</h4>{steps(2, start + 2 * n)}</div>" for n, name in enumerate(names)
    )


def reply(i, *replies):
    inner = f"<div class=replies>{''.join(replies)}</div>" if replies else ""
    return (
        fill("<article class=post><b class=who>{town}</b><div class=said>{s}</div>", i) + f"{inner}</article>"
    )


def facts(i, *names):
    spans = (f"<span><img src=/icons/{name}.svg alt=''> {SUMS[i] + 100 * len(name)}</span>" for name in names)
    return f"<div class=facts>{''.join(spans)}</div>"


FACTS = [("bed", "bath", "garage"), ("bath",), ("bed", "garage"), ("bed", "bath", "garage"), ("bed", "bath"), ("bath", "garage"), ("bed",)]  # fmt: skip
STYLE = "<style>@media print{.flag{color:red}} .tile .gone{visibility:hidden} .tile.out .gone{visibility:visible}</style>"
SWITCHED = "<p class=state><em class='yes{}'>Ready to ship</em><em class='no{}'>Unavailable</em></p>".format

TWINS = {
    "emphasis inside some titles": (marked("<em>{}</em>", {1, 4}), {"named": [{"title": "Senior Porter in Theatres"}], "row_count": 7}),
    "a search term inside every title": (marked("<mark>{}</mark>", range(7)), {"named": [{"title": "Senior Porter in Theatres"}]}),
    "a classed span inside some titles": (marked("<span class=tm>{}</span>", {1, 4}), {"named": [{"title": "Senior Porter in Theatres"}]}),
    "bold at either end of a title": (
        jobs([A, "<b>Oak</b> Stool", "Linen <b>Shade</b>", *NAMES[3:7]]),
        {"named": [{"title": B}, {"title": C}]},
    ),
    "a badge after some titles stays apart": (
        jobs(f"{name} <span class=new>New</span>" if i % 3 == 1 else name for i, name in enumerate(NAMES[:7])),
        {"named": [{"title": B}]},
    ),
    "ruby with brackets, on detail pages": (
        details("<p class=maker><ruby><rb>{town}</rb><rp>(</rp><rt>よみ</rt><rp>)</rp></ruby>工房</p>"),
        {"rows": [[B, "Birkdale工房"]], "absent": ["よみ"]},
    ),
    "a fraction with a plain slash and no space": (
        table("{n} in", {1: "2<sup>3</sup>/<sub>4</sub> in"}, header="Depth"),
        {"rows": [["Birkdale", "2 3/4 in"]]},
    ),
    "a percent sign and a minus in their own cells": (
        [f"<table><tr><th>Town<th colspan=3>Change<th>Founded{each('<tr><td>{town}<td><td>{n}.5<td>%<td>{y}', {1: '<tr><td>{town}<td>−<td>{n}.5<td>%<td>{y}'})}</table>"],
        {"named": [{"town": "Birkdale", "change": -139.5}, {"town": "Ashby", "change": 24.5}]},
    ),
    "a currency and a bracket under blank headers": (
        [f"<table><tr><th>Town<th><th>Balance<th>{each('<tr><td>{town}<td>€<td>{n}<td>', {1: '<tr><td>{town}<td>€<td>({n}<td>)'})}</table>"],
        {"named": [{"town": "Birkdale", "balance": -139, "balance_currency": "EUR"}]},
    ),
    "a dash for nothing is no sign": (
        [f"<table><tr><th>Town<th colspan=2>Goals{each('<tr><td>{town}<td>{n}<td>–', {1: '<tr><td>{town}<td>–<td>{n}'})}</table>"],
        {"rows": [["Birkdale", 139]], "absent": ["-139"]},
    ),
    "a span in pixels": (
        [f"<table><tr><th>Town<th>Seat<th>Port<th>People{each('<tr><td>{town}<td>{name}<td>Quay {i}<td>{n}', {1: '<tr><td>{town}<td colspan=2px>{name}<td>{n}'})}</table>"],
        {"named": [{"town": "Birkdale", "people": 139}]},
    ),
    "a badge that visibility hides": (
        [page(cards("<p class=price>£{n}.00</p><small class=gone>Sold out</small>")[0].replace("tile><h3><a href=/item/2", "'tile out'><h3><a href=/item/2"), head=STYLE)],
        {"rows": [[C, "Sold out"]], "named": [{"title": A, "gone": None}], "row_count": 7},
    ),
    "wordings that a class switches": (
        varied(SWITCHED(*((" d-none", "") if i in (1, 3) else ("", " d-none"))) for i in range(5)),
        {"rows": [[A, "Ready to ship"], [B, "Unavailable"]]},
    ),
    "wordings that a style switches, in cards": (
        cards("<div class=stock><span>In stock</span><span style='display:none'>Sold out</span></div>", {1: "<div class=stock><span style='display:none'>In stock</span><span>Sold out</span></div>"}),
        {"rows": [[A, "In stock"], [B, "Sold out"]]},
    ),
    "a tab that the style sheet hides is still read": (
        varied(["<div class=tab>Made in {town} since {y}</div>"] * 5, "<style>.tab{display:none}.tab.on{display:block}</style>"),
        {"rows": [[B, "Made in Birkdale since 1713"]]},
    ),
    "a struck-out time element": (
        cards("<p class=when><time datetime=2025-03-1{i}>1{i} March 2025</time></p>", {1: "<p class=when><del><time datetime=2025-03-11>11 March 2025</time></del></p>"}),
        {"rows": [[B, "11 March 2025 (struck out)"], [C, "2025-03-12"]], "absent": ["2025-03-11"]},
    ),
    "a date that a style strikes out": (
        [page(table("<span>1{i} March 2025</span>", {1: "<span class=off>11 March 2025</span>"}, header="Date")[0], head="<style>.off{text-decoration:line-through}</style>")],
        {"named": [{"town": "Birkdale", "date": "11 March 2025 (struck out)"}]},
    ),
    "a label in three pieces, in a row of its own": (
        varied(f"<ul><li>{label} {{n}} seats<li><b>Town:</b> {{town}}</ul>" for label in ["<b>Main hall:</b>", "<b>Ma</b><b>in</b> <strong>hall:</strong>", *["<b>Main hall:</b>"] * 3]),
        {"named": [{"title": B, "main_hall": "139 seats"}]},
    ),
    "a blank row's label takes no value from the next row": (
        varied(f"<div class=facts><div class=half>{attribute('Town', '{town}')}{attribute('Seats', '{n}')}</div><div class=half>{attribute('Start date')}{attribute('Due date')}{attribute('% Done', '<p>0%</p>')}{attribute('Estimate')}</div></div>" for _ in range(5)),
        {"absent": ["% Done"], "named": [{"title": B, "seats": 139}]},
    ),
    "steps in wrapped groups": (
        varied(f"<h2>Method</h2>{inner}<h2>Notes</h2>" for inner in [steps(3), in_groups("Dough", "Glaze", start=10), steps(4, 20), in_groups("Stock", "Soup", "Toast", start=30), steps(2, 40)]),
        {"named": [{"title": B, "method": sentence(10, 6)}, {"title": B, "method": sentence(13, 6)}, {"title": A, "method": sentence(0, 6)}]},
    ),
    "subheadings that every page has name columns": (
        varied(f"<div class=verdict><h2>Verdict</h2><h3>Pros</h3>{steps(2 + i % 2, 10 * i)}<h3>Cons</h3>{steps(2, 10 * i + 5)}</div>" for i in range(5)),
        {"named": [{"title": B, "pros": sentence(10, 6), "cons": sentence(15, 6)}]},
    ),
    "figures that pictures label": (
        cards("", {i: facts(i, *names) for i, names in enumerate(FACTS)}),
        {"named": [{"title": B, "bed": None, "bath": 539}, {"title": C, "bed": 358, "garage": 658}]},
    ),
    "figures that sprites after them label": (
        cards("", {i: "<ul class=facts>" + "".join(f"<li><b>{SUMS[i] + len(name)}</b><svg><use href=#i-{name} /></svg>" for name in names) + "</ul>" for i, names in enumerate(FACTS)}),
        {"named": [{"title": B, "bed": None, "bath": 143}]},
    ),
    "wordings that take turns in paragraphs of their own": (
        varied(f"<p class=price>£{{n}}.00</p><p class=a {'hidden' * (i == 1)}>In stock</p><p class=b {'hidden' * (i != 1)}>Sold out</p>" for i in range(5)),
        {"named": [{"title": A, "availability": "In stock"}, {"title": B, "availability": "Sold out"}]},
    ),
    "a fraction of styled spans": (
        details("<p class=size>Makes <span class=frac>{n}<span class=sr-only>+</span><span>3</span>&frasl;<span>4</span></span> cups</p>"),
        {"rows": [[B, "Makes 139 3/4 cups"]]},
    ),
    "a scale word that every card has": (cards("<p class=worth>{i},{c} Mill. €</p>"), {"rows": [[B, 1_500_000.0]]}),
    "a unit of time that every card has": (cards("<p class=takes>1{i} hours</p>"), {"rows": [[B, 660]]}),
    "hours and minutes in elements of their own": (
        cards("<p class=takes><b>{i}</b> <span>hr</span> <b>1{i}</b> <span>mins</span></p>"),
        {"rows": [[B, 71]]},
    ),
    "replies in a wrapper": (
        [reply(0, reply(1, reply(2, reply(3))), reply(4)) + reply(5, reply(6)) + reply(7)],
        {"rows": [["Birkdale", sentence(1)], ["Denby", sentence(3)]], "absent": [f"{sentence(1)} Colne"], "row_count": 8},
    ),
    "yes and no icons on detail pages": (
        varied(f"<table><tr><th>Town<td>{{town}}<tr><th>Parking<td><i class=icon aria-label={said}></i></table>" for said in ["Yes", "No", "Yes", "Yes", "No"]),
        {"named": [{"title": A, "parking": "Yes"}, {"title": B, "parking": "No"}]},
    ),
    "ticks and crosses that only a class names": (
        varied(f"<dl><dt>Town<dd>{{town}}<dt>Lift<dd><span class='fa fa-{icon}'></span></dl>" for icon in ["check", "times", "check", "check", "times"]),
        {"named": [{"title": A, "lift": "Yes"}, {"title": B, "lift": "No"}]},
    ),
    "a disabled buy button": (
        varied(f"<p class=price>£{{n}}.00</p><button class=buy {'disabled' * (i == 1)}>Add to basket</button>" for i in range(5)),
        {"named": [{"title": A, "buy_button": "enabled"}, {"title": B, "buy_button": "disabled"}]},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_twin(name):
    bodies, expected = TWINS[name]
    found = typed_rows([page(body, n) if isinstance(body, str) else body for n, body in enumerate(bodies)])
    assert not list(faults(found, **expected)), found[:3]


def test_a_date_that_is_struck_out_after_learning_is_not_live():
    template = learned(table("1{i} March 2025", header="Date"))
    (later,) = table("1{i} March 2025", {1: "<s>11 March 2025</s>"}, header="Date")
    assert rows(template, later)[1]["date"] == "11 March 2025 (struck out)"


def posts(inner, count=6):
    """`inner` is the rest of each post's markup."""
    items = (
        f"<div class='row post'><b class=who>{TOWNS[i]}</b>{inner.format(n=i + 2, said=sentence(i, 20), name=NAMES[i])}</div>"
        for i in range(count)
    )
    return f"<div class=thread>{''.join(items)}</div>"


@pytest.mark.parametrize(
    ("markup", "age"),
    [("Added <a>{n} days</a> ago", "2 days ago"), ("Erstellt vor <span>{n} Tagen</span>", "vor 2 Tagen")],
)
def test_an_age_keeps_the_word_that_stands_outside_its_element(markup, age):
    body = posts(f"<div class=when>{markup}</div><p>{{said}}</p>")
    assert any(age in cell for cell in rows(learned([body]), body)[0].values())


def test_re_in_a_subject_is_no_label_and_a_permalink_sign_no_column():
    body = posts("<h4>Re: {name} <a href='/t?post={n}#{n}'>¶</a></h4><p>{said}</p>")
    first = rows(learned([body]), body)[0]
    assert f"Re: {NAMES[0]}" in first.values()
    assert not any("¶" in cell for cell in first.values())


def test_a_label_without_its_value_is_no_column():
    body = posts("<h4><a href=/t/{n}>{name}</a></h4><p>{said}</p>")
    body = body.replace("<h4>", "<div class=category>Go to the page:</div><h4>", 2)
    assert "Go to the page:" not in rows(learned([body]), body)[0].values()


def test_a_row_of_the_layout_within_each_record_is_no_record():
    inner = "<div class=box><div class='row meta'><div class=col><i>1{n} March 2024</i></div><div class=col>#{n}</div></div><p>{said}</p></div>"
    bar = "<div class='row controls'><div class=col>Pages 1</div></div>"
    bodies = [bar + posts(inner, count) + bar for count in (3, 4, 6)]
    assert len(rows(learned(bodies), bodies[2])) == 6


def test_a_button_that_was_always_enabled_is_a_hidden_column():
    template = learned(details("<p class=price>£{n}.00</p><form><button>Add to cart</button></form>"))
    later = details("<p class=price>£{n}.00</p><form><button disabled>Sold out</button></form>")[1]
    assert "buy_button" not in row(template, later)
    next(column for column in template.tables[0].columns if column.role == "buy_button").hidden = False
    assert row(template, later)["buy_button"] == "disabled"
