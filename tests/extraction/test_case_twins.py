"""The troubles of cases/, in other markup, so that no rule fits only the way that one page was built."""

import json

import pytest

from tests.extraction.expected import faults, typed_rows
from tests.extraction.made_up import NAMES, page, sentence

A, B, C = NAMES[:3]
TOWNS = ["Ashby", "Birkdale", "Colne", "Denby", "Eccles", "Filey", "Goole", "Hythe"]
SUMS = [24, 139, 58, 12, 210, 77, 33, 91]
CENTS = [99, 50, 95, 49, 25, 10, 75, 60]


def fill(markup, i):
    return markup.format(
        i=i, name=NAMES[i], town=TOWNS[i], n=SUMS[i], c=CENTS[i], y=1700 + 13 * i, s=sentence(i)
    )


def each(markup, odd=(), count=7):
    """`odd` has other markup for some of the items, by number."""
    return "".join(fill(dict(odd).get(i, markup), i) for i in range(count))


def cards(inner, odd=()):
    card = "<article class=tile><h3><a href=/item/{{i}}>{{name}}</a></h3>{}</article>".format
    return [f"<section>{each(card(inner), {i: card(text) for i, text in dict(odd).items()})}</section>"]


def table(cell, odd=(), after="", header="Count"):
    row = "<tr><td>{{town}}<td>{}<td>{{y}}".format
    rows = each(row(cell), {i: row(text) for i, text in dict(odd).items()})
    return [f"<table><tr><th>Town<th>{header}<th>Founded{rows}</table>{after}"]


def details(inner):
    return [
        fill(f"<h1>{{name}}</h1><div class=item>{inner}<p class=about>{{s}}</p></div>", i) for i in range(5)
    ]


def with_json_ld(write):
    def one(i):
        data = {
            "@type": "Product",
            "name": NAMES[i],
            "description": sentence(i),
            "offers": {"price": f"2.{i}49"},
        }
        script = f"<script type='application/ld+json'>{write(i, json.dumps(data))}</script>"
        return page(f"<h1>{NAMES[i]}</h1><p class=ort>{TOWNS[i]}</p>", i, script)

    return [one(i) for i in range(5)]


TILE = "<div class=tile><h3><a href=/item/{i}>{name}</a></h3><b class=cost>${n}.{c}</b></div>"
ROW = "<tr><td>{town}<td>{n}<td>{y}"
TWINS = {
    "an advert with the same class": (
        [each(TILE, {3: "<div class=tile><h3><a href=/newsletter>Get our letter</a></h3><i>Weekly</i></div>"})],
        {"rows": [[C, 58.95]], "absent": ["Get our"], "row_count": 6},
    ),
    "an advert across a table": (
        [f"<table><tr><th>Town<th>Count<th>Founded{each(ROW, {3: '<tr><td colspan=3><a href=/ad>Get our letter</a>'})}</table>"],
        {"rows": [["Colne", 58]], "absent": ["Get our"], "row_count": 6},
    ),
    "references with no sup": (
        table("{n}", {1: "{n}<a class=ref href='#r1'>[12]</a>", 2: "{n}<sup>[a]</sup><sup>[3]</sup>"}),
        {"rows": [["Birkdale", 139], ["Colne", 58]], "typed": [139, 58]},
    ),
    "references in a span": (
        table("{n}", {1: "{n}<span class=cite>[2]</span>"}),
        {"rows": [["Birkdale", 139]], "typed": [139]},
    ),
    "a grid of divs with no roles": (
        ["<div class=grid><div class='row head'><div class=col>Town</div><div class=col>People</div><div class=col>Founded</div></div>"
         + each("<div class=row><div class=col>{town}</div><div class=col>{n}</div><div class=col>{y}</div></div>") + "</div>"],
        {"named": [{"town": "Colne", "founded": 1726}], "absent": ["Founded"], "row_count": 7},
    ),
    "a grid of spans in row groups": (
        ["<div role=grid><div role=rowgroup><div role=row><span role=columnheader>Town</span><span role=columnheader>People</span></div></div><div role=rowgroup>"
         + each("<div role=row><span role=rowheader>{town}</span><span role=gridcell>{n}</span></div>") + "</div></div>"],
        {"named": [{"town": "Colne", "people": 58}], "row_count": 7},
    ),
    "three rows on every page": (
        ["".join(f"<div class=job><h2>{NAMES[3 * p + i]}</h2><em>${40 + 3 * p + i}.00</em></div>" for i in range(3)) for p in range(4)],
        {"rows": [[NAMES[4], 44.0]], "row_count": 12},
    ),
    "a power after a factor": (
        table("{n} × 10<sup>−{i}</sup>"),
        {"rows": [["Colne", "58 × 10^−2"]]},
    ),
    "a power raised by its style": (
        table("10<span style='vertical-align:super'>{i}</span>"),
        {"absent": ["102", "103"], "row_count": 7},
    ),
    "footnotes that are not links": (
        table("{n}", {1: "{n}<sup>1</sup>", 2: "{n}<sup>*</sup>"}, "<p><sup>1</sup> An estimate.</p>"),
        {"rows": [["Birkdale", 139], ["Colne", 58]], "typed": [139]},
    ),
    "footnotes in a numbered list": (
        table("{n}", {1: "{n}<sup class=footnote>1</sup>", 2: "{n}<a href='#f2'><sup>2</sup></a>"}, "<ol><li>An estimate.<li id=f2>With farms.</ol>"),
        {"rows": [["Birkdale", 139], ["Colne", 58]], "typed": [139]},
    ),
    "icons from a font": (
        table("<i class='fa fa-check' title=Yes></i>", dict.fromkeys((1, 4), "<i class='fa fa-times' title=No></i>")),
        {"rows": [["Ashby", "Yes"], ["Birkdale", "No"]]},
    ),
    "icons drawn in svg": (
        table("<svg role=img aria-label=Yes><path/></svg>", dict.fromkeys((1, 4), "<svg role=img aria-label=No><path/></svg>")),
        {"rows": [["Ashby", "Yes"], ["Birkdale", "No"]]},
    ),
    "icons named by an svg title": (
        table("<svg><title>Yes</title></svg>", dict.fromkeys((1, 4), "<svg><title>No</title></svg>")),
        {"rows": [["Ashby", "Yes"], ["Birkdale", "No"]]},
    ),
    "an instalment in a card": (
        cards("<p><span>${n}.00</span>/mo for 10 months</p><p><strong>${n}0.00</strong></p>"),
        {"named": [{"title": B, "price": 1390.0}]},
    ),
    "an instalment as a product": (
        details("<p class=pay>4 payments of <b>${n}.00</b></p><p class=amount>${n}0.00</p>"),
        {"named": [{"title": B, "price": 1390.0}]},
    ),
    "labels parted by bars": (
        [f"<ul>{each('<li>Town: {town} | Wells: {n} | Founded: {y}</li>')}</ul>"],
        {"named": [{"town": "Colne", "wells": 58, "founded": 1726}], "row_count": 7},
    ),
    "bold labels in one paragraph": (
        [each("<p><b>Town:</b> {town}; <b>Wells:</b> {n}</p>")],
        {"named": [{"town": "Colne", "wells": 58}], "row_count": 7},
    ),
    "a gallery with a placeholder file": (
        details("<ul class=shots>" + "".join(f"<li><img src=/blank.gif data-lazy-src=/{{i}}-{k}.jpg>" for k in "abc") + "</ul>"),
        {"rows": [[B, "https://shop.example/1-a.jpg", "https://shop.example/1-c.jpg"]], "absent": ["blank.gif"]},
    ),
    "a gallery of source sets": (
        details("<div class=shots>" + "".join(f"<img data-srcset='/{{i}}-{k}.jpg 800w'>" for k in "abc") + "</div>"),
        {"rows": [[B, "https://shop.example/1-a.jpg", "https://shop.example/1-c.jpg"]]},
    ),
    "a label for phones": (
        table("<span class='md:hidden'>Count: </span>{n}"),
        {"named": [{"town": "Colne", "count": 58}]},
    ),
    "a copy for phones under the site's own class": (
        table("<span class=show-mobile>{town}</span> {name}", header="Entry"),
        {"rows": [["Colne", C]]},
    ),
    "German notation on an English page": (
        cards("<p class=cost>{n}.490,00 €</p><p class=mileage>{n}.500 km</p>"),
        {"rows": [[B, 139490.0, 139500]]},
    ),
    "a nested table with a header": (
        table("{name}", {0: "<table><tr><th>Day<th>Hour<tr><td>Mon<td>8:00<tr><td>Sat<td>9:00</table>"}, header="Hall"),
        {"named": [{"town": "Colne", "hall": C, "founded": 1726}, {"town": "Ashby", "founded": 1700}]},
    ),
    "placeholders in cards": (
        cards("<p class=price>${n}.{c}</p>", {1: "<p class=price>from ${n}.{c}</p>", 3: "<p class=price>—</p>", 4: "<p class=price>n/a</p>"}),
        {"typed": [24.99, 139.5], "row_count": 7},
    ),
    "counts in a profile": (
        details("<ul class=stats><li><b>{n}</b> posts<li><b>{y}</b> followers</ul><a class=handle href=/u/{i}>@{town}</a>"),
        {"rows": [[B, 139, 1713, "@Birkdale"]], "row_count": 5},
    ),
    "an age with its date in a time element": (
        cards("<time datetime=2025-05-1{i}>{n} days ago</time>"),
        {"rows": [[C, "2025-05-12"]]},
    ),
    "an age with its date in an abbreviation": (
        cards("<p>Posted <abbr title=2025-05-1{i}>{n} days ago</abbr></p>"),
        {"rows": [[C, "2025-05-12"]]},
    ),
    "a plain header, repeated": (
        [f"<table><thead><tr><th>Town<th>Count<th>Founded<tbody>{each(ROW, {3: '<tr><td>Town<td>Count<td>Founded'})}<tfoot><tr><th>Town<th>Count<th>Founded</table>"],
        {"named": [{"town": "Colne", "count": 58}], "absent": ["Founded"], "row_count": 6},
    ),
    "variants in option groups": (
        details("<select name=size><option value=''>Choose<optgroup label=Sizes><option>Low ${n}.00<option>Tall ${n}.{c}</optgroup></select>"),
        {"rows": [[B, "Tall $139.50"]]},
    ),
    "variants as radio buttons": (
        details("<form><label><input type=radio name=v>Low {town}</label><label><input type=radio name=v>Tall {town}</label></form>"),
        {"rows": [[B, "Tall Birkdale"]]},
    ),
    "cents in a span before the sign": (
        cards("<p class=cost><span class=int>{n}</span><span class=dec>{c}</span> <span>zł</span></p>"),
        {"rows": [[A, 24.99], [B, 139.5]]},
    ),
    "a price in four spans": (
        cards("<p class=cost><span>$</span><span class=whole>{n}<span class=point>.</span></span><span class=part>{c}</span></p>"),
        {"rows": [[A, 24.99], [B, 139.5]]},
    ),
    "a price in blocks": (
        cards("<div class=cost><div class=sign>€</div><div class=whole>{n}</div><div class=cents>{c}</div></div>"),
        {"rows": [[A, 24.99], [B, 139.5]]},
    ),
    "raised cents in a table": (
        table("{n}<sup>{c}</sup>&nbsp;€", header="Toll"),
        {"rows": [["Ashby", 24.99]], "absent": ["2499"]},
    ),
    "raised cents with no sign": (
        cards("<p class=price>{n}<sup>{c}</sup></p>"),
        {"rows": [[A, 24.99]]},
    ),
    "a number struck out by its style": (
        table("{n}", {1: "<span style='text-decoration: line-through'>20</span> 15", 2: "<s>31</s>16"}),
        {"rows": [["Birkdale", 15], ["Colne", 16]], "typed": [15, 16]},
    ),
    "a number struck out by its class": (
        table("{n}", {1: "<span class=line-through>20</span> <b>15</b>"}),
        {"rows": [["Birkdale", 15]], "typed": [15]},
    ),
    "three decimals in microdata": (
        details("<div itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=1.{c}9></div><p class=fee>{n},{c} €</p>"),
        {"rows": [[B, 1.509]], "absent": ["1509"]},
    ),
    "two columns with no header": (
        [f"<table>{each('<tr><td>{town}<td>{n}')}</table>"],
        {"rows": [["Ashby", 24]], "row_count": 7},
    ),
    "two columns with row headers": (
        [f"<table><tr><th>Town<th>People{each('<tr><th scope=row>{town}<td>{n}')}</table>"],
        {"named": [{"town": "Ashby", "people": 24}], "row_count": 7},
    ),
    "a unit price in a card": (
        cards("<small>(£{n}.{c} per 100g)</small><div><span>£{n}0.00</span></div>"),
        {"named": [{"title": B, "price": 1390.0}]},
    ),
    "a unit price with the unit first": (
        details("<p class=price>1 kg = {n},{c} €</p><p class=price>{n}0,00 €</p>"),
        {"named": [{"title": B, "price": 1390.0}]},
    ),
    "JSON-LD with a last comma, or in a comment": (
        with_json_ld(lambda i, text: {1: text[:-1] + ",}", 2: f"<!-- {text} -->", 3: text + ";"}.get(i, text)),
        {"rows": [[B, 2.149], [C, 2.249], [NAMES[3], 2.349]], "row_count": 5},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_twin(name):
    bodies, expected = TWINS[name]
    found = typed_rows([page(body, n) if isinstance(body, str) else body for n, body in enumerate(bodies)])
    assert not list(faults(found, **expected)), found
