import gzip
import pickle

import pytest

from sitesift.errors import SitesiftError
from sitesift.sources.inputs import find_pages

PAGE = b"<!doctype html><p>Lamp"


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)

    return write


def test_a_folder_gives_its_pages_in_natural_order_under_any_name(save):
    pages = {"s/p2.HTML": PAGE, "s/p10.htm": b"Words", "s/q/a1b2": PAGE, "s/view.php": PAGE}
    others = {"s/a.css": b"p{}", "s/a.svg": b"<svg/>", "s/._p2.html": b"\0", "s/p10_files/ad.html": PAGE}
    save(pages | others | {"s/z.html.gz": gzip.compress(PAGE)})
    problems = []
    found = [ref.load() for ref in find_pages(["s"], problems.append)]
    assert [(page.name.replace("\\", "/"), page.body) for page in found] == [
        *pages.items(),
        ("s/z.html.gz", PAGE),
    ]
    assert list(map(str, problems)) == ["Left out 2 other files: 1 .css, 1 .svg"]


@pytest.mark.parametrize(
    ("folder", "page", "is_read"),
    [
        ("shop-Dateien", PAGE, False),
        ("shop_fichiers", PAGE, False),
        ("shop.files", PAGE, False),
        ("shop_ไฟล์", b'<iframe src="./shop_%E0%B9%84%E0%B8%9F%E0%B8%A5%E0%B9%8C/ad.html">', False),
        ("shop_archive", PAGE, True),
        ("shop-old", b"<img src=shop-old/a.png><a href=shop-old/ad.html>Old</a>", True),
        ("other_files", PAGE, True),
    ],
)
def test_a_browsers_resource_folder_is_left_out_in_any_language(save, folder, page, is_read):
    save({"shop.html": page, f"{folder}/ad.html": PAGE})
    assert len(list(find_pages(["."]))) == 1 + is_read


@pytest.mark.parametrize(
    "path",
    [
        "http://ann:s3cret@a.test/",
        "https://ann:s3/cr@t@a.test",
        "ann:s3cret@a.test",
        "nope://ann:s3cret@a.test/x",
    ],
)
def test_a_password_in_a_path_is_never_shown(path):
    with pytest.raises(SitesiftError, match=r"a\.test") as raised:
        next(find_pages([path]))
    assert "s3" not in str(raised.value)


def test_a_page_keeps_its_path_as_given_and_loads_from_anywhere(save, tmp_path, monkeypatch):
    save({"a b.html": PAGE})
    (ref,) = find_pages(["./a b.html", tmp_path / "a b.html"])
    monkeypatch.chdir(tmp_path.parent)
    page = pickle.loads(pickle.dumps(ref)).load()
    assert (page.name, page.url, page.body) == ("./a b.html", (tmp_path / "a b.html").as_uri(), PAGE)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (bytes(range(256)), "not a page"),
        (gzip.compress(PAGE)[:12], "unreadable"),
        (PAGE * 1_000_000, "too large"),
        (gzip.compress(PAGE * 1_000_000, 1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_reported_and_the_others_are_read(save, data, kind):
    save({"a.html": data, "b.html": PAGE})
    problems = []
    assert [ref.load().body for ref in find_pages(["."], problems.append)] == [PAGE]
    assert [problem.kind for problem in problems] == [kind]


def test_a_missing_path_is_told_before_any_page_is_read(save):
    save({"a.html": PAGE})
    with pytest.raises(SitesiftError, match="typo does not exist"):
        next(find_pages(["a.html", "typo"]))


def test_fsspec_addresses_are_read():
    files = pytest.importorskip("fsspec").filesystem("memory")
    files.pipe({"/inputs/a.html": PAGE, "/inputs/b.html.gz": gzip.compress(PAGE)})
    assert [ref.load().body for ref in find_pages(["memory://inputs"])] == [PAGE, PAGE]


def test_json_and_feeds_are_pages_when_named_or_alone(save):
    data = {"a.json": b'[{"name": "Lamp"}]', "b.xml": b"<?xml version='1.0'?><rss><item>Lamp</item></rss>"}
    save({f"{folder}/{name}": body for folder in ("alone", "site") for name, body in data.items()})
    save({"site/c.html": PAGE, "alone/sitemap.xml": b"<urlset></urlset>"})
    assert [ref.load().body for ref in find_pages(["alone"])] == [*data.values()]
    assert [ref.load().body for ref in find_pages(["site"])] == [PAGE]
    assert len(list(find_pages(["site/a.json", "site/b.xml", "site/c.html"]))) == 3
