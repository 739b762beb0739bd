import pytest

from tests.crawler.sites import linked
from tests.loopback import Site, sitesift


def test_a_file_of_urls_is_crawled_into_a_folder_named_after_the_site(site, tmp_path):
    site.pages = linked("/a")
    (tmp_path / "urls.txt").write_text(f"{site.url}\n")
    done = sitesift("crawl", "urls.txt", cwd=tmp_path)
    name = f"127-0-0-1-{site.server.server_port}"
    assert (done.returncode, done.stdout) == (0, "")
    assert f"2 pages in {name}" in done.stderr
    assert (tmp_path / name / "collection.sqlite").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "nowhere to start"),
        (["ftp://127.0.0.1/"], "not a web address"),
        (["http://127.0.0.1/", "--max-pages", "0"], "--max-pages"),
        (["http://127.0.0.1/", "--delay", "nan"], "--delay"),
    ],
)
def test_bad_input_gets_one_line_and_makes_no_folder(tmp_path, args, cause):
    done = sitesift("crawl", *args, "-o", tmp_path / "out")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_dead_host_gets_one_line(tmp_path):
    with Site() as site:
        pass
    done = sitesift("crawl", site.url, "-o", tmp_path / "out")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert site.url in done.stderr
