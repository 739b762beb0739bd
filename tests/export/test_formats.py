import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import openpyxl
import pandas
import polars
import pytest

from sitesift.cells.types import ColumnType
from sitesift.errors import SitesiftError
from sitesift.export import xlsx
from sitesift.export.formats import write
from sitesift.export.terminal import preview
from sitesift.store import Store
from sitesift.tables.builder import build_table
from sitesift.tables.table import TableColumn

HOSTILE = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "<r><t>x</t></r>", "{=1}", 'a "b", c', "Grüße 日本", "_x0041_"]


def table_of(name="lamps", known=None, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return build_table(name, name, [TableColumn(key, key) for key in columns], rows, ["en"], known)


@pytest.fixture
def lamps():
    return table_of(
        code=["01234", "5"],
        price=["1.299,00 €", None],
        stock=[None, "-3"],
        added=["4 March 2024", "1 May 1850"],
        seen=["2024-03-04T10:00:00+01:00", None],
        tags=[["a", "b"], "c"],
    )


def strays():
    return table_of(known={"n": ColumnType("integer", ".")}, n=["1", "2", "007"])


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def test_csv_is_marked_as_utf8_and_holds_plain_numbers(tmp_path, lamps):
    write([lamps], tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbfcode,price,price_currency,stock")
    assert polars.read_csv(tmp_path / "out.CSV", infer_schema=False).rows() == [
        ("01234", "1299", "EUR", None, "2024-03-04", "2024-03-04 10:00:00+01:00", "a | b"),
        ("5", None, None, "-3", "1850-05-01", None, "c"),
    ]


def test_csv_disarms_formulas_in_cells_and_headers(tmp_path):
    write([table_of(**{"=name": HOSTILE})], tmp_path / "out.csv")
    cells = polars.read_csv(tmp_path / "out.csv")["'=name"].to_list()
    assert cells == [f"'{text}" for text in HOSTILE[:4]] + HOSTILE[4:]


def test_xlsx_has_a_sheet_for_each_table_with_real_numbers_and_dates(tmp_path, lamps):
    write([lamps, replace(lamps, name="LAMPS"), replace(lamps, name="a/b" * 20)], tmp_path / "out.xlsx")
    book = sheets(tmp_path / "out.xlsx")
    assert len(book) == 3
    assert book["lamps"][1:] == [
        ("01234", 1299, "EUR", None, datetime(2024, 3, 4), datetime(2024, 3, 4, 9), "a | b"),
        ("5", None, None, -3, "1850-05-01", None, "c"),
    ]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx")["lamps"].freeze_panes == "A2"


def test_xlsx_holds_page_text_as_text(tmp_path):
    write([table_of(text=HOSTILE[:-1])], tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in HOSTILE[:-1]]


def test_xlsx_says_what_did_not_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 2)
    notes = write([table_of(text=["a", "b", "😀" * 20_000])], tmp_path / "out.xlsx")
    book = sheets(tmp_path / "out.xlsx")
    assert book["lamps"] == [("text",), ("a",), ("b",)]
    assert book["lamps_2"][1][0].endswith("😀 […cut]")
    assert "2 sheets" in notes[0]
    assert "32,767" in notes[1]


def test_jsonl_parquet_and_sqlite_hold_text_exactly(tmp_path):
    texts = [*HOSTILE, "x" * 40_000, "\x1b[2J\0"]
    for suffix in ("jsonl", "parquet", "db"):
        write([table_of(**{'a"; --': texts})], tmp_path / f"out.{suffix}")
    lines = (tmp_path / "out.jsonl").read_bytes().splitlines()
    assert [json.loads(line) for line in lines] == [{"_table": "lamps", 'a"; --': text} for text in texts]
    assert polars.read_parquet(tmp_path / "out.parquet").rows() == [(text,) for text in texts]
    assert query(tmp_path / "out.db", "SELECT * FROM lamps") == [(text,) for text in texts]


def test_parquet_and_polars_agree_on_types(tmp_path, lamps):
    write([lamps], tmp_path / "out.parquet")
    frame = polars.read_parquet(tmp_path / "out.parquet")
    assert frame.rows() == [
        ("01234", 1299.0, "EUR", None, date(2024, 3, 4), datetime(2024, 3, 4, 9, tzinfo=UTC), ["a", "b"]),
        ("5", None, None, -3, date(1850, 5, 1), None, ["c"]),
    ]
    assert frame.equals(lamps.to_polars())


def test_pandas_columns_add_up(lamps):
    frame = lamps.to_pandas()
    assert (frame.price.sum(), frame.stock.sum(), frame.code[0]) == (1299, -3, "01234")
    assert frame.added.max() == pandas.Timestamp("2024-03-04")


def test_values_that_do_not_parse_survive_typed_formats(tmp_path):
    write([strays()], tmp_path / "out.parquet")
    write([strays()], tmp_path / "out.sqlite")
    columns = polars.read_parquet(tmp_path / "out.parquet").to_dict(as_series=False)
    assert columns == {"n": [1, 2, None], "n_text": [None, None, "007"]}
    assert query(tmp_path / "out.sqlite", "SELECT n FROM lamps") == [(1,), (2,), ("007",)]


def test_sqlite_leaves_the_other_tables_of_a_database(tmp_path, lamps):
    path = tmp_path / "out.sqlite"
    for table in (table_of("mine", n=["1"]), lamps, lamps):
        write([table], path)
    assert query(path, "SELECT n FROM mine") == [(1,)]
    assert query(path, "SELECT sum(price), max(added), min(tags) FROM lamps") == [
        (1299, "2024-03-04", '["a", "b"]')
    ]


def test_sqlite_never_writes_into_a_collection(tmp_path):
    with Store.open(tmp_path, write=True), pytest.raises(SitesiftError, match="own database"):
        write([table_of("pages", n=["1"])], tmp_path / "collection.sqlite")


@pytest.mark.parametrize("format", ["csv", "jsonl", "table"])
def test_a_terminal_gets_no_control_codes(format, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write([table_of(text=["a\x1b[2J\x9bz"])], None, format)
    assert re.search("a[^\x1b\x9b]*z", capsys.readouterr().out)


def test_further_tables_go_beside_a_csv_or_are_named(tmp_path, lamps, capsys):
    tables = [lamps, replace(lamps, name="../up")]
    assert "out._up.csv" in write(tables, tmp_path / "out.csv")[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out._up.csv", "out.csv"]
    assert "../up" in write(tables, None, "csv")[0]
    assert len(capsys.readouterr().out.splitlines()) == 3


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet", "sqlite"])
def test_an_interrupted_export_leaves_the_old_file(tmp_path, lamps, suffix):
    def interrupted():
        yield from lamps.source()
        raise KeyboardInterrupt

    path = tmp_path / f"out.{suffix}"
    write([table_of(n=[])], path)
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write([replace(lamps, source=interrupted)], path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_file_that_is_open_elsewhere_gets_a_new_one_beside_it(tmp_path, lamps, monkeypatch):
    def as_on_windows(source, target, replace=Path.replace):
        if target.name == "lamps.csv":
            raise PermissionError(13, "The process cannot access the file")
        return replace(source, target)

    (tmp_path / "lamps.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "lamps.new.csv" in write([lamps], tmp_path, "csv")[0]
    assert polars.read_csv(tmp_path / "lamps.new.csv").height == 2


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        (None, "xlsx", "needs a file"),
        ("out.xls", None, "implies no format"),
        ("no/out.csv", None, "no folder"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, lamps, name, format, message):
    with pytest.raises(SitesiftError, match=message):
        write([lamps], name and tmp_path / name, format)


def test_the_terminal_table_fits_and_names_what_it_leaves_out(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    text = preview(table_of(a=["日本" * 30], b=["\x1b[2J" + "x" * 50], c=["y" * 50]))
    assert "\x1b" not in text
    assert text.splitlines()[2:] == ["日本日本日本日本日…   [2J" + "x" * 14 + "…", "No room for: c"]


def test_the_notebook_display_escapes_page_text():
    html = table_of(text=["<script>"])._repr_html_()
    assert "<td>&lt;script&gt;</td>" in html
