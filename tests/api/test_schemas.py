"""`fields` as a schema: types guide the cells, and what does not fit is blank and counted."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pydantic
import pytest

from sitesift import InputError, extract, harvest
from tests.loopback import sitesift
from tests.small_shops import NAMES, cells, north_item, save

SCHEMA = {
    "type": "object",
    "properties": {
        "title": {"type": "string"},
        "price": {"type": "number", "maximum": 16},
        "available": {"type": "integer"},
        "colour": {"enum": ["red", "green"]},
        "made": {"type": "string", "format": "date"},
    },
    "required": ["title"],
}


@pytest.fixture
def north(tmp_path):
    return save(tmp_path / "north", [north_item(n, "Ask us" if n == 2 else None) for n in range(8)])


def test_cells_have_the_schemas_types_and_misfits_are_blank_and_counted(north):
    result = extract(north, fields=SCHEMA)
    table = result.tables["fields"]
    assert table.head(1)[0][:6] == (NAMES[0], 10.5, "GBP", 20, "red", date(2024, 3, 1))
    assert cells(table, "price") == [10.5, 11.5, None, 13.5, 14.5, 15.5, None, None]
    assert cells(table, "colour")[:3] == ["red", "green", None]
    assert {each.name: each.misfits for each in result.sites[0].fields if each.misfits} == {
        "price": 3,
        "colour": 2,
    }
    assert any("3 of the values of price" in note and "Ask us" in note for note in result.notes)
    assert not result.failures


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_takes_a_file_and_its_required_fields_are_gated(north, tmp_path, encoding):
    path = tmp_path / "row.JSON"
    path.write_text(json.dumps(SCHEMA | {"required": ["price"]}, indent=1), encoding=encoding, newline="\r\n")
    done = sitesift("extract", north, "--fields", path, "--format", "jsonl")
    assert (done.returncode, json.loads(done.stdout.splitlines()[1])["available"]) == (3, 23)
    assert "north: price is filled in 5 of 8 rows" in done.stderr


def test_a_dict_of_types_is_obeyed(north):
    fields = {"price": str, "available": int, "sku": list[str], "availability": bool, "made": "string"}
    row = next(iter(extract(north, fields=fields).tables["fields"]))
    assert [row[name] for name in fields] == ["£10.50", 20, ["N-700"], True, "1 March 2024"]


class Product(pydantic.BaseModel):
    title: str
    price: float | None
    code: str = pydantic.Field("", alias="sku")
    colour: Literal["Red", "Blue"] | None = None
    made: date | None = None


@dataclass
class Priced:
    title: str
    price: float


def test_a_model_gives_instances(north, tmp_path):
    for result in (extract(north, fields=Product), harvest(north, tmp_path / "shop", fields=Product)):
        assert result.instances[0] == Product(
            title=NAMES[0], price=10.5, sku="N-700", colour="Red", made=date(2024, 3, 1)
        )
        assert (result.instances[1].colour, result.instances[2].price, result.failures) == (None, None, [])


def test_a_row_that_lacks_what_a_dataclass_requires_is_handed_back_apart(north):
    result = extract(north, fields=Priced)
    assert (result.instances[2], [row["title"] for row in result.rejected]) == (
        Priced(NAMES[3], 13.5),
        [NAMES[2]],
    )
    assert [each.column for each in result.failures] == ["price"]


def test_a_collection_keeps_its_schema(north, tmp_path):
    harvest(north, tmp_path / "shop", fields=SCHEMA)
    table = harvest(north, tmp_path / "shop").tables["fields"]
    assert (table.names[:4], cells(table, "price")[-1]) == (
        ["title", "price", "price_currency", "available"],
        None,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('["title"]', "no JSON Schema"),
        ('{"title": "string"}', "names no field"),
        ('{"properties": {"a": {"type": "money"}}}', "no valid JSON Schema"),
        ('{"properties": {"a": {"type": "object"}}}', "fields of its own"),
        ('{"properties": {"a": {"$ref": "other.json"}}}', "not in it"),
        ('{"properties": {"a": {"$ref": "#/properties/a"}}}', "circle"),
        ('{"properties": {"a": {}}, "required": ["b"]}', "requires 'b'"),
        ('{"properties": {"a": {}, "A": {}}}', "twice"),
    ],
)
def test_a_faulty_schema_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "row.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        extract(north_item(1), fields=tmp_path / "row.json")
