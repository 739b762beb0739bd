"""What holds for every list, checked on random sites whose every value is a word of its own."""

import random
import re
from collections import Counter
from itertools import product

import pytest

from tests.extraction.made_up import learned, page, rows

# Ways to show one field. Each {} is a value.
FIELDS = [
    "<p class=summary>{} {} {} {} {}</p>",
    "<footer><span class=seller>{}</span></footer>",
    "<span class='badge tooltip'>{}</span>",
    "<aside class=note>{} {}</aside>",
    "<div class=byline>{} · {}</div>",
    "<address>{}<br>{} {}</address>",
    "<ul class=tags><li>{}<li>{}<li>{}</ul>",
    "<dl><dt>Colour<dd>{}<dt>Finish<dd>{}</dl>",
    "<p class=maker><b>Maker:</b> {}</p>",
    "<div class=share><div><a href=/shelf>{}</a></div></div>",
    "<blockquote>{} <em>{}</em> {}</blockquote>",
    "<div class=stock>{} <button>Add to basket</button></div>",
    "<nav class=section><a href=/section>{}</a></nav>",
    "<figure><figcaption>{} {}</figcaption></figure>",
]
WRAPPERS = [
    ("<ul>{}</ul>", "<li class=card>{}</li>"),
    ("<section>{}</section>", "<article>{}</article>"),
    ("<div class=grid>{}</div>", "<div class=col><div class=item>{}</div></div>"),
    ("<div class=entries>{}</div>", "{}"),
]
SYLLABLES = [a + b for a, b in product("bdfgklmnprstv", "aeiou")]
VALUE = re.compile(r"\bZ[a-z]{6}\b")
SEEDS = range(25)


class Site:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.fields = self.random.sample(FIELDS, self.random.randint(2, 5))
        self.optional = self.random.choice(self.fields[1:])
        self.outer, self.wrapper = self.random.choice(WRAPPERS)
        self.used = set()

    def word(self):
        while (word := "Z" + "".join(self.random.choices(SYLLABLES, k=3))) in self.used:
            pass
        self.used.add(word)
        return word

    def filled(self, markup):
        return markup.format(*(self.word() for _ in range(markup.count("{}"))))

    def record(self, heading="h3", whole=False):
        """Its markup, by field."""
        fields = [f for f in self.fields if whole or f != self.optional or self.random.random() < 0.7]
        title = f"<{heading}><a href=/item/{len(self.used)}>{self.word()} {self.word()}</a></{heading}>"
        return {"title": title} | {field: self.filled(field) for field in fields}

    def records(self):
        return [self.record() for _ in range(self.random.randint(5, 8))]

    def listing(self, records):
        return self.outer.format("".join(self.wrapper.format("".join(r.values())) for r in records))

    def template(self, pages=3):
        return learned([self.listing(self.records()) for _ in range(pages)])


def values_in(anything):
    return Counter(VALUE.findall(str(anything).replace("\\n", " ")))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_displayed_value_of_a_record_is_in_exactly_one_shown_cell(seed):
    site = Site(seed)
    template, records = site.template(), site.records()
    found = rows(template, site.listing(records))
    assert list(map(values_in, found)) == list(map(values_in, records))
    assert "basket" not in str(found)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_displayed_value_of_a_detail_page_is_in_exactly_one_shown_cell(seed):
    site = Site(seed)
    *known, new = (f"<article>{''.join(site.record('h1').values())}</article>" for _ in range(7))
    assert values_in(learned(known).read(page(new, 99)).rows) == values_in(new)


@pytest.mark.parametrize("seed", range(6))
def test_a_prefix_is_a_label_only_where_the_records_share_it(seed):
    site = Site(seed)
    item = "<li><h3>{}: {} {}</h3><p>Venue: {}</p></li>"
    items = [site.filled(item) for _ in range(8)]
    body = f"<ul>{''.join(items)}</ul>"
    for row, markup in zip(rows(learned([body]), body), items, strict=True):
        *_, venue = words = VALUE.findall(markup)
        assert row == {"title": "{}: {} {}".format(*words), "venue": venue}


@pytest.mark.parametrize("seed", range(6))
def test_equal_columns_merge_into_the_displayed_one_and_unequal_ones_stay_apart(seed):
    site = Site(seed)
    names = [site.word() for _ in range(10)]
    others = [site.word() if n % 3 == seed % 3 else name for n, name in enumerate(names)]
    body = "".join(
        f"<div class=card><img src=/{n}.png alt={name}><h3>{name}</h3><p class=owner>{other}</p></div>"
        for n, (name, other) in enumerate(zip(names, others, strict=True))
    )
    template = learned([body])
    assert list(map(values_in, rows(template, body))) == list(map(Counter, zip(names, others, strict=True)))
    assert "attribute" not in {column.source for column in template.tables[0].shown}


@pytest.mark.parametrize("seed", range(10))
def test_each_table_is_read_by_its_own_header(seed):
    site = Site(seed)

    def table():
        header = site.random.sample(["town", "river", "mayor", "market"], 4)
        records = [{name: site.word() for name in header} for _ in range(site.random.randint(4, 6))]
        cells = "".join("<tr><td>" + "<td>".join(record.values()) for record in records)
        return f"<table><tr><th>{'<th>'.join(map(str.title, header))}{cells}</table>", records

    template = learned([table()[0] for _ in range(3)])
    body, records = table()
    assert rows(template, body) == records


@pytest.mark.parametrize("seed", SEEDS)
def test_half_of_the_pages_give_the_same_columns_as_all(seed):
    site = Site(seed)
    *known, new = (site.listing(site.records()) for _ in range(7))
    half, whole = (rows(learned(pages), new) for pages in (known[::2], known))
    assert [sorted(map(str, row.values())) for row in half] == [
        sorted(map(str, row.values())) for row in whole
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_missing_field_is_a_blank_and_never_a_neighbours_value(seed):
    site = Site(seed)
    template = site.template()
    records = [site.record(whole=True) for _ in range(5)]
    before = rows(template, site.listing(records))
    gone = values_in(records[2].pop(site.random.choice(site.fields)))
    before[2] = {name: cell for name, cell in before[2].items() if not values_in(cell) & gone}
    assert rows(template, site.listing(records)) == before
