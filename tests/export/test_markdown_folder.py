import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.api.pages import export_pages
from sitesift.errors import SitesiftError
from sitesift.export.markdown_folder import file_name, markdown_file
from sitesift.models import Page
from sitesift.page.markdown import to_markdown
from sitesift.store.store import Store
from tests.searching.shelves import SITE, page, shelve

URL = "https://site.example/docs/page.html"
A, B = file_name(SITE + "a"), file_name(SITE + "b")


def delete(folder, name):
    with Store.open(folder, write=True) as store, store.run("refresh") as run:
        run.mark_gone(store.page_at(SITE + name).id)


@pytest.fixture
def site(tmp_path):
    return shelve(tmp_path / "site", {"a": page("Lamp"), "b": page("Desk")})


def test_a_deleted_page_takes_its_file_and_no_other(site, tmp_path):
    out = tmp_path / "md"
    export_pages(site, out, "markdown")
    export_pages(shelve(tmp_path / "other", {"c": page("Rug")}), out, "markdown")
    (out / "notes.md").write_text("Mine")
    delete(site, "b")
    changes = export_pages(site, out, "markdown")
    assert (changes.written, changes.unchanged, changes.removed) == ([], [A], [B])
    assert {file.name for file in out.iterdir()} == {A, file_name(SITE + "c"), "notes.md"}


def test_an_edited_file_is_neither_replaced_nor_removed(site, tmp_path):
    out = tmp_path / "md"
    export_pages(site, out, "markdown")
    for name in (A, B):
        (out / name).write_bytes((out / name).read_bytes() + b"My note")
    delete(shelve(site, {"a": page("New lamp")}), "b")
    assert export_pages(site, out, "markdown").edited == [A, B]
    assert all("My note" in (out / name).read_text() for name in (A, B))
    assert export_pages(site, out, "markdown", force=True).written == [A]


def test_a_file_of_the_user_is_refused_before_any_is_written(site, tmp_path):
    (tmp_path / B).write_text("Mine")
    with pytest.raises(SitesiftError, match="--force"):
        export_pages(site, tmp_path, "markdown")
    assert not (tmp_path / A).exists()


def test_a_title_cannot_break_out_of_the_front_matter():
    page = Page(URL, b'<title>a: "b"\n---\nurl: x</title><p>Text')
    assert markdown_file(to_markdown(page), "2026-01-02T03:04:05Z").decode().splitlines() == [
        "---",
        f'url: "{URL}"',
        r'title: "a: \"b\" --- url: x"',
        'fetched_at: "2026-01-02T03:04:05Z"',
        "---",
        "",
        "Text",
    ]


@given(st.text())
def test_file_names_are_safe_and_differ_even_where_case_is_ignored(path):
    name = file_name(f"{URL}/../{path}a")
    assert re.fullmatch(r"\w[\w-]*\.md", name)
    assert len(name.encode()) < 128
    assert name.lower() != file_name(f"{URL}/../{path}A").lower()
