import json

import pytest

from tests.loopback import sitesift
from tests.searching.shelves import SITE, page, shelve


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    pages = {"a": page("A brass lamp", "Lamps \x1b[31m"), "b": page("An oak desk for a hat", "Desks")}
    return shelve(tmp_path_factory.mktemp("shelf"), pages)


def test_results_show_title_url_snippet_and_reasons_with_no_control_codes(shelf):
    done = sitesift("search", shelf, "brass", "--explain")
    assert done.stdout.splitlines()[:3] == ["1. Lamps \ufffd[31m", f"   {SITE}a", "   A **brass** lamp"]
    assert '"brass" (body 1)' in done.stdout
    assert done.stderr == "1 of 1 matching page\n"


def test_a_query_may_start_with_a_minus(shelf):
    hit = json.loads(sitesift("search", shelf, "-hat", "--format", "jsonl").stdout)
    assert hit["url"] == f"{SITE}a"


def test_a_batch_as_a_spreadsheet_saves_it_gives_trec_lines(shelf, tmp_path):
    queries = tmp_path / "queries.tsv"
    queries.write_bytes(b'\xef\xbb\xbfID\tQuery\r\nq1\t"""oak desk"""\r\n\t\r\nq2\twool\r\n')
    done = sitesift("search", shelf, "--queries", queries, "--format", "trec")
    name, q0, url, rank, score, system = done.stdout.split()
    assert (name, q0, url, rank, system) == ("q1", "Q0", f"{SITE}b", "1", "sitesift")
    assert float(score) > 0
    assert done.stderr.startswith("Query q2: No page")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"1,lamp", "line 1"), (b"1\ta\n1\tb", "used twice"), ("1\ta".encode("utf-16"), "UTF-8")],
)
def test_a_bad_query_file_gets_one_line(shelf, tmp_path, content, cause):
    (tmp_path / "queries.tsv").write_bytes(content)
    done = sitesift("search", shelf, "--queries", tmp_path / "queries.tsv")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
