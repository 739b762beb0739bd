import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitesift.api.search import search
from sitesift.models import Page
from sitesift.searching.indexing import update_index
from sitesift.store.store import Store
from tests.pdfs import make_pdf
from tests.searching.shelves import SITE, found, page, shelve


def pages_indexed(folder):
    steps = []
    search(folder, "lamp", on_progress=steps.append)
    return steps[-1].done if steps else 0


@pytest.mark.parametrize(("size", "read_again"), [(3, 4), (600, 2)])
def test_the_index_catches_up_with_new_and_changed_pages(tmp_path, size, read_again):
    shelve(tmp_path, {str(number): page(f"old n{number}") for number in range(size)})
    assert pages_indexed(tmp_path) == size
    assert pages_indexed(tmp_path) == 0
    shelve(tmp_path, {"1": page("fresh lamp"), "new": page("fresh desk")})
    assert pages_indexed(tmp_path) == read_again
    assert sorted(found(tmp_path, "fresh")) == ["1", "new"]
    assert found(tmp_path, "n1") == []


def rewrite(path, content):
    path.unlink()  # the open index has it mapped, and would crash on a file that was cut short in place
    path.write_bytes(content)


def flip_a_byte(path):
    content = bytearray(path.read_bytes() or b"x")
    content[len(content) // 2] ^= 0xFF
    rewrite(path, content)
    os.utime(path, (1, 1))  # as the clock may not have ticked since it was written


@pytest.mark.parametrize("damage", [os.remove, lambda path: rewrite(path, b""), flip_a_byte])
@pytest.mark.parametrize("pattern", ["manifest", "*/meta.json", "*/*.idx", "*/*.store"])
def test_a_damaged_index_is_rebuilt(tmp_path, damage, pattern):
    assert found(shelve(tmp_path, {"a": page("lamp")}), "lamp") == ["a"]
    damage(next((tmp_path / "index").glob(pattern)))
    assert found(tmp_path, "lamp") == ["a"]
    assert len(list((tmp_path / "index").glob("build*"))) == 1


def test_a_copied_index_is_not_rebuilt_but_another_collections_is(tmp_path):
    found(shelve(tmp_path / "one", {"a": page("lamp")}), "lamp")
    shutil.copytree(tmp_path / "one", tmp_path / "copy", copy_function=shutil.copy)
    assert pages_indexed(tmp_path / "copy") == 0
    shutil.copytree(tmp_path / "one" / "index", shelve(tmp_path / "two", {"b": page("lamp")}) / "index")
    assert found(tmp_path / "two", "lamp") == ["b"]


def test_searches_that_start_together_all_get_their_answer(tmp_path):
    shelve(tmp_path, {"a": page("lamp")})
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(found, [tmp_path] * 4, ["lamp"] * 4)) == [["a"]] * 4


def test_a_page_that_asks_not_to_be_indexed_is_left_out_and_counted(tmp_path):
    shelve(tmp_path, {"a": page("desk")})
    results = search(shelve(tmp_path, {"b": page("lamp")}, noindex=True), "lamp")
    assert not results
    assert "noindex: 1" in results.note


def test_an_empty_collection_says_so(tmp_path):
    assert search(shelve(tmp_path, {}), "NOT lamp").note == "The collection has no pages to search."


@pytest.mark.parametrize(
    "roots", [("https://a.example/", "https://b.example/"), ("file:///s/a/", "file:///s/b/")]
)
def test_each_site_loses_its_own_frame(tmp_path, roots):
    for root, motto in zip(roots, ["Lamps for every home", "Desks for every office"], strict=True):
        shelve(tmp_path, {f"{root}{n}": page(f"n{n} {root}</p><div>{motto}</div>") for n in range(8)})
    shelve(tmp_path, {f"{roots[1]}own": page("One lamp")})
    assert found(tmp_path, "lamp desk") == [f"{roots[1]}own"]


def test_a_pdf_is_searched_by_its_text(tmp_path):
    with Store.open(tmp_path, write=True) as store, store.run("import"):
        store.add_page(Page(f"{SITE}paper", make_pdf("Glaciers are retreating"), "application/pdf"))
    assert found(tmp_path, "glacier") == ["paper"]


def test_an_index_that_will_not_open_is_rebuilt_though_it_looks_unchanged(tmp_path):
    with Store.open(shelve(tmp_path, {"a": page("lamp")})) as store:
        update_index(store)
    meta = next((tmp_path / "index").glob("*/meta.json"))
    before = meta.stat()
    meta.write_bytes(b"?" * before.st_size)
    os.utime(meta, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(tmp_path, "lamp") == ["a"]
