from dataclasses import replace

import pytest

from sitesift.errors import SitesiftError
from sitesift.tables.builder import build_table
from sitesift.tables.database import load_tables, save_tables
from sitesift.tables.table import TableColumn

COLUMNS = [TableColumn("p", "price"), TableColumn("t", "tags"), TableColumn("h", "secret", hidden=True)]


def lamps(price="$1.50"):
    return build_table("id", "lamps", COLUMNS, [{"p": price, "t": ["a", "b"], "h": "007"}, {"t": '["c"]'}])


def test_saved_tables_come_back_the_same(tmp_path):
    assert load_tables(tmp_path) == []
    save_tables(tmp_path, [lamps()])
    (table,) = load_tables(tmp_path)
    assert (table.columns, list(table.raw_rows())) == (lamps().columns, list(lamps().raw_rows()))


def test_relabelling_copies_no_rows(tmp_path):
    (before,) = save_tables(tmp_path, [lamps()])
    (after,) = save_tables(tmp_path, [before.relabelled([("h", "agent", False), ("p", "price", True)])])
    assert after.source.path == before.source.path
    assert list(after) == [{"agent": "007"}, {"agent": None}]


def test_a_reader_keeps_its_rows_through_a_save(tmp_path):
    (before,) = save_tables(tmp_path, [lamps()])
    (after,) = save_tables(tmp_path, [lamps("$2.00")])
    assert (before.head(1)[0][0], after.head(1)[0][0]) == (1.5, 2)


def test_a_failed_save_leaves_the_last_good_tables(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    save_tables(tmp_path, [lamps()])
    with pytest.raises(KeyboardInterrupt):
        save_tables(tmp_path, [lamps("$2.00"), replace(lamps(), source=interrupted)])
    assert list(load_tables(tmp_path)[0]) == list(lamps())


def test_a_damaged_catalogue_is_named(tmp_path):
    save_tables(tmp_path, [lamps()])
    (tmp_path / "rows" / "tables.json").write_text("{")
    with pytest.raises(SitesiftError, match="damaged"):
        load_tables(tmp_path)
