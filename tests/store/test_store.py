import pickle
import sqlite3
from contextlib import closing

import pytest

from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.store import FILE_NAME, Store


def add(folder, **bodies):
    with Store.open(folder, write=True) as store, store.run("import"):
        for name, body in bodies.items():
            store.add_page(Page(f"http://a.test/{name}", body), headers={"Set-Cookie": "s=1", "ETag": "x"})


def test_every_fetch_is_kept_and_each_body_once(tmp_path):
    add(tmp_path, a=b"same", b=b"same")
    add(tmp_path, a=b"other")
    with Store.open(tmp_path) as store:
        assert [store.load(page).body for page in store.pages()] == [b"same", b"other"]
        counts = [
            store.db.execute(f"SELECT count(*) FROM {name}").fetchone() for name in ("fetches", "bodies")
        ]
        assert counts == [(3,), (2,)]


def test_only_a_real_change_comes_after_a_sequence_number(tmp_path):
    add(tmp_path, a=b"1", b=b"2")
    with Store.open(tmp_path) as store:
        mark, ids = store.sequence(), [page.id for page in store.pages()]
        add(tmp_path, a=b"1", b=b"3")
        assert [page.id for page in store.pages(since=mark)] == ids[1:]


def test_a_page_is_found_under_any_spelling_and_loads_in_another_process(tmp_path):
    add(tmp_path, a=b"body")
    with Store.open(tmp_path) as store:
        page = store.page_at("https://a.test/a?utm_source=x")
        assert store.response(page) == (200, [("ETag", "x")])
        ref = pickle.dumps(store.ref(page))
    assert pickle.loads(ref).load() == Page("http://a.test/a", b"body")


def test_a_second_writer_is_refused_while_readers_see_what_is_committed(tmp_path):
    with Store.open(tmp_path, write=True) as store, store.run("import") as run:
        store.add_page(Page("http://a.test/1", b"1"))
        run.commit()
        store.add_page(Page("http://a.test/2", b"2"))
        with pytest.raises(SitesiftError, match="already writing"):
            add(tmp_path, c=b"3")
        with Store.open(tmp_path) as reader:
            assert reader.page_count() == 1


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)


def newer_format(folder):
    add(folder, a=b"1")
    run_sql(folder / FILE_NAME, "PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (lambda folder: (folder / "thesis.txt").write_text("mine"), "holds other files"),
        (lambda folder: (folder / FILE_NAME).write_text("mine" * 100), "not a sitesift collection"),
        (lambda folder: run_sql(folder / FILE_NAME, "CREATE TABLE mine (x)"), "not a sitesift collection"),
        (newer_format, "format version 99"),
    ],
)
def test_a_folder_that_is_not_ours_is_refused_untouched(tmp_path, fill, cause):
    fill(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SitesiftError, match=cause):
        add(tmp_path, a=b"2")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_collection_killed_at_birth_reads_as_empty_and_can_be_written(tmp_path):
    (tmp_path / FILE_NAME).touch()
    with Store.open(tmp_path) as store:
        assert list(store.pages()) == []
    add(tmp_path, a=b"1")
    with Store.open(tmp_path) as store:
        assert store.page_count() == 1
