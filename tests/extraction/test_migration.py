"""A template of format 1 keeps its names, its edits and every cell, hidden ones included."""

import json
from pathlib import Path

import pytest

from sitesift import Split, edit_columns, extract
from sitesift.errors import TemplateError
from sitesift.extraction.markup.prices import prices_in
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.migration import from_format_1
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import parse
from tests.extraction.format_1 import SITES, pages_of

FOLDER = Path(__file__).with_name("format_1")


@pytest.fixture(params=SITES)
def old_site(request):
    return request.param


def loaded_and_saved_again(site):
    template = Template.load(FOLDER / f"{site}.json")
    return template, Template.from_json(template.to_json(), site)


def test_ids_names_and_edits_are_kept(old_site):
    saved = json.loads((FOLDER / f"{old_site}.json").read_bytes())
    assert saved["sitesift_template"] == 1
    for template in loaded_and_saved_again(old_site):
        assert [
            (t.id, t.name, t.hidden, [(c.id, c.name, c.hidden) for c in t.columns]) for t in template.tables
        ] == [
            (t["id"], t["name"], t["hidden"], [(c["id"], c["name"], c["hidden"]) for c in t["columns"]])
            for t in saved["tables"]
        ]


def test_cells_are_kept_and_no_page_has_drifted(old_site):
    for template in loaded_and_saved_again(old_site):
        ids = frozenset(column.id for table in template.tables for column in table.columns)
        readings = {page.url: template.read(page, ids) for page in pages_of(old_site)}
        assert [
            {"_page": url, "_table": table.name} | {c.name: row[c.id] for c in table.columns if c.id in row}
            for url, reading in readings.items()
            for table in template.tables
            for row in reading.rows.get(table.id, ())
        ] == json.loads((FOLDER / f"{old_site}.rows.json").read_bytes())
        assert not any(reading.drift for reading in readings.values())


def test_a_translation_that_reads_every_column_raises_no_alarm(old_site):
    assert not extract(pages_of(old_site), FOLDER / f"{old_site}.json").lost


def test_an_edit_leaves_what_was_learned_as_it_was(tmp_path):
    path = tmp_path / "template.json"
    path.write_bytes(saved := (FOLDER / "cards.json").read_bytes())
    edit_columns(path, rename={"price": "cost"})
    edited = json.loads(path.read_bytes())
    assert (edited["sitesift_template"], edited["learned"]) == (1, json.loads(saved)["learned"])
    assert "cost" in Template.load(path).extract(pages_of("cards")[0])[0]
    with pytest.raises(TemplateError, match="earlier release"):
        edit_columns(path, split=Split("cost", ".", ["dollars", "cents"]))
    assert json.loads(path.read_bytes()) == edited


def test_a_price_is_still_read_from_the_first_of_its_places_that_has_one():
    learned = {"root": {"token": "", "fields": {"payable": "a"}, "positions": [{"fields": {"payable": "b"}}]}}
    table = {"paths": [], "columns": {"price": {"fields": ["a", "b"]}}}
    saved = from_format_1(learned | {"tables": {"t": table}})["tables"]["t"]["columns"]["price"]
    recipe = Recipe(saved["fields"], saved["pick"], merged=[Recipe(**each) for each in saved["merged"]])
    dear, cheap = (prices_in(parse(Page("", b"<p>$%d</p>" % sum_)).find("p")) for sum_ in (599, 499))
    assert (recipe.cell({"a$": dear, "b$": cheap}), recipe.cell({"b$": cheap})) == ("$599", "$499")
