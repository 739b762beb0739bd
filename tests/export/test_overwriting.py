import sqlite3
from contextlib import closing
from dataclasses import replace

import openpyxl
import pandas
import pytest

import sitesift
from sitesift import SitesiftError, write_tables
from sitesift.export.overwriting import check_output, is_ours
from sitesift.store import Store
from sitesift.tables.builder import build_table
from sitesift.tables.table import TableColumn


def table_with(*names):
    rows = [dict.fromkeys(names, "brass")]
    return build_table("lamps", "lamps", [TableColumn(name, name) for name in names], rows, ["en"])


LAMPS = table_with("_page", 'name, "short"')


def run_sql(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt", "xlsx", "parquet", "db"])
@pytest.mark.parametrize("names", [("_page", "a"), ("a", "_page", "_key", "_seen"), ("ä,b", "_site")])
def test_our_own_output_is_replaced_wherever_it_was_moved(tmp_path, suffix, names):
    write_tables(table_with(*names), tmp_path / f"first.{suffix}")
    moved = (tmp_path / f"first.{suffix}").rename(tmp_path / f"moved.{suffix}")
    before = moved.read_bytes()
    write_tables({"lamps": table_with("_page", "other")}, str(moved))
    assert moved.read_bytes() != before


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt", "xlsx", "parquet"])
@pytest.mark.parametrize("content", [b"url,page\r\n1,2\r\n", b'{"url":"x"}\n', b"PK.", b"PAR1", b"\x1f\x8b."])
def test_another_file_needs_force(tmp_path, suffix, content):
    path = tmp_path / f"mine.{suffix}"
    path.write_bytes(content)
    with pytest.raises(SitesiftError, match="--force"):
        write_tables(LAMPS, path)
    assert path.read_bytes() == content
    write_tables(LAMPS, path, force=True)
    assert is_ours(path)


def test_our_output_is_the_users_once_they_have_added_to_it(tmp_path):
    paths = [tmp_path / f"out.{suffix}" for suffix in ("xlsx", "csv", "parquet", "db")]
    book_path, csv, parquet, database = paths
    for path in paths:
        write_tables(table_with("name", "_page"), path)
    book = openpyxl.load_workbook(book_path)
    book.active["C2"] = "ordered"
    book.save(book_path)
    csv.write_bytes(b"name,_page,note\r\nbrass,brass,ordered\r\n")
    pandas.read_parquet(parquet).assign(note="ordered").to_parquet(parquet)
    run_sql(database, "ALTER TABLE lamps ADD COLUMN note TEXT")
    for path in paths:
        with pytest.raises(SitesiftError, match="--force"):
            write_tables(LAMPS, path)


def test_only_a_table_of_the_same_name_stands_in_the_way_in_a_database(tmp_path):
    path = tmp_path / "my.db"
    run_sql(path, "CREATE TABLE Lamps AS SELECT 1 AS n")
    write_tables(replace(LAMPS, name="shades"), path)
    with pytest.raises(SitesiftError, match=r"table lamps .*--force"):
        write_tables(LAMPS, path)
    assert run_sql(path, "SELECT * FROM lamps") == [(1,)]
    write_tables(LAMPS, path, force=True)
    assert run_sql(path, "SELECT * FROM lamps") == [("brass", "brass")]


@pytest.mark.parametrize(("output", "theirs"), [(".", "shades.csv"), ("out.csv", "out.shades.csv")])
def test_nothing_is_written_if_one_of_several_files_is_refused(tmp_path, output, theirs):
    (tmp_path / theirs).write_text("mine")
    with pytest.raises(SitesiftError, match=theirs):
        write_tables([LAMPS, replace(LAMPS, name="shades")], tmp_path / output)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    for name in ("urls.csv", "page.html", "earlier.csv"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "link.csv").symlink_to("urls.csv")
    inputs = [None, "https://example.org/" + "a" * 5000, tmp_path, str(tmp_path / "urls.csv")]
    for name in ("urls.csv", "link.csv", "page.html"):
        with pytest.raises(SitesiftError, match="an input"):
            check_output(tmp_path / name, inputs, force=True)
    check_output(tmp_path / "earlier.csv", inputs, force=True)


@pytest.mark.parametrize("name", ["collection.sqlite", "ledger.sqlite-wal", "templates/a.json", "tables"])
def test_a_collections_own_files_are_never_replaced(tmp_path, name):
    with Store.open(tmp_path, write=True), pytest.raises(SitesiftError, match="part of the collection"):
        check_output(tmp_path / name, force=True)
    check_output(tmp_path / "export.sqlite", [tmp_path])


def test_every_other_export_is_known_as_ours(tmp_path, site):
    site.pages["/"] = '<title>Lamps</title><p>Brass lamps</p><a href="/lost">more</a>'
    sitesift.crawl(site.url, folder := tmp_path / "collection")
    (out := tmp_path / "out").mkdir()
    for name in ("p.txt", "p.jsonl", "p.md", "p.warc", "p.warc.gz"):
        sitesift.export_pages(folder, out / name)
    for name in ("failed.txt", "failed.jsonl"):
        sitesift.export_pages(folder, out / name, failed=True)
    sitesift.export_pages(folder, out, "markdown")
    sitesift.Map(folder).write_edges(out / "edges.csv")
    (out / "map.txt").write_text("\n".join(sitesift.Map(folder).tree()), encoding="utf-8")
    assert [path.name for path in out.iterdir() if not (path.stat().st_size and is_ours(path))] == []


def test_too_many_columns_are_named_as_the_cause(tmp_path):
    with pytest.raises(SitesiftError, match="2,100 columns, and SQLite holds 2,000"):
        write_tables(table_with(*(f"c{n}" for n in range(2100))), tmp_path / "out.db")
    assert not list(tmp_path.iterdir())
