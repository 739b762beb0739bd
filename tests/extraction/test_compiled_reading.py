"""However long a job runs, and whatever it has compiled, each page reads as the tolerant reader reads it."""

import random
from dataclasses import replace

import pytest

from benchmarks.mutations import mutated
from sitesift.extraction.matching.compiled import Compiled
from sitesift.models import Page
from sitesift.page.boilerplate import Boilerplate, Needed
from sitesift.page.parse import parse
from tests.extraction.made_up import NAMES, learned, sentence

MENU = f'<nav class="top"><ul>{"".join(f"<li><a href=/{n}>{name}</a></li>" for n, name in enumerate(NAMES * 3))}</ul></nav>'


def framed(number, content):
    html = (
        f'<!doctype html><meta charset="utf-8"><body>\r\n{MENU}<main>{content}</main><footer>Made up</footer>'
    )
    return Page(f"https://shop.example/p/{number}", html.encode())


def cards(number):
    def card(n):
        badge = '<span class="flag">Last one</span>' * (n % 4 == 0)
        link = f'<h3><a href="/p/{n}">{NAMES[n % 12]} {n}</a></h3>'
        return f'<li class="card">{link}{badge}<div class="buy"><p class="price">${n}.50</p></div><fb:like></fb:like></li>'

    return framed(number, f'<ul class="list">{"".join(map(card, range(6 * number, 6 * number + 6)))}</ul>')


def sheet(number):
    facts = (
        f'<ul class="facts"><li><b>Code:</b> K{number}</li><li><b>Maker:</b> {NAMES[number % 5]}</li></ul>'
    )
    head = f'<div class="head"><h1>{NAMES[number % 12]} {number}</h1><p class="price">${number}.10</p></div>'
    return framed(number, f'{head}{facts}<div class="about"><p>{sentence(number)}</p></div>')


@pytest.mark.parametrize("make", [cards, sheet])
@pytest.mark.parametrize("seed", range(3))
def test_mutated_pages_give_the_same_cells_and_drift(make, seed, monkeypatch):
    template, chance = learned(map(make, range(5))), random.Random(seed)
    columns = frozenset(column.id for column in template.tables[0].columns)
    used = set()
    for kind, name in ((Compiled, "read"), (Boilerplate, "parse")):
        monkeypatch.setattr(kind, name, noting_success(getattr(kind, name), used))
    for number in range(200):
        page = make(number)
        if number > 70 and number % 2:
            start = page.body.index(b"<main>") * chance.randrange(2)
            page = replace(page, body=page.body[:start] + mutated(page.body[start:], chance))
        assert template.engine.read(page, columns) == template.engine.read(page, columns, compiled=False)
    assert used == {"read", "parse"}


def noting_success(method, used):
    def call(*arguments):
        if result := method(*arguments):
            used.add(method.__name__)
        return result

    return call


def test_boilerplate_is_emptied_only_where_it_stood():
    boilerplate = Boilerplate.of(list(map(sheet, range(4))), lambda _: Needed([], []))
    assert boilerplate.parse(sheet(9)).select_one("nav").text == ""
    moved = replace(sheet(9), body=sheet(9).body.replace(b"<nav", b"<div class='about'><nav"))
    assert boilerplate.parse(moved) is None


def test_what_is_needed_is_never_boilerplate():
    sample = list(map(sheet, range(4)))
    assert parse(sample[0]).select("nav a")
    assert Boilerplate.of(sample, lambda document: Needed(document.select("nav a")[-1:], [])) is None


def test_markup_too_deep_or_wide_to_compile_is_still_read():
    def deep(number):
        wide = "".join(f"<i class='c{n}'></i>" for n in range(150))
        content = f"<h1>{NAMES[number % 12]} {number}</h1>{wide}<p class='price'>${number}.10</p>"
        return framed(number, "<div>" * 28 + content + "<section>" * 400 + MENU + str(number) * 900)

    template = learned(map(deep, range(4)))
    columns = frozenset(column.id for column in template.tables[0].shown)
    readings = [template.engine.read(deep(number), columns) for number in range(70)]
    assert readings[-1] == template.engine.read(deep(69), columns, compiled=False)
    assert "Cork Mat 69" in str(readings[-1].rows)


def test_a_record_shown_twice_is_one_row_but_a_variant_with_its_link_is_another():
    template = learned(map(cards, range(5)))
    card = '<li class="card"><h3><a href="/p/1">Lamp</a></h3><span class="flag">{}</span><div class="buy"><p class="price">$1.50</p></div></li>'
    listed = "".join(map(card.format, ["Red", "Blue", "Red"]))
    assert len(template.extract(framed(0, f'<ul class="list">{listed}</ul>'))) == 2
