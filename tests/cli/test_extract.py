import json
import re

import pytest

from sitesift.api.extract import extract
from sitesift.api.harvest import harvest
from sitesift.api.learn import learn
from sitesift.errors import SitesiftError
from sitesift.extraction.template import Template
from tests.loopback import sitesift
from tests.made_up import job, job_board, job_list, recipe, saved


@pytest.fixture
def pages(tmp_path):
    return saved(
        tmp_path / "pages", [job(n, "<tr><th>Bonus</th><td>Tea</td></tr>" * (n == 2)) for n in range(5)]
    )


@pytest.fixture
def template(pages, tmp_path):
    learn(pages).save(tmp_path / "jobs.json")
    return tmp_path / "jobs.json"


def jsonl(*args, **options):
    done = sitesift("extract", *args, "--format", "jsonl", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_row_has_its_table_its_page_as_given_and_then_every_column(pages, tmp_path):
    assert sitesift("learn", "pages", "-o", "t.json", cwd=tmp_path).returncode == 0
    first, *_ = jsonl("pages", "--template", "t.json", "--raw", cwd=tmp_path)
    assert list(first.items())[:3] == [("_table", "jobs"), ("_page", "pages/0.html"), ("title", "Job 0")]
    assert (first["salary"], first["bonus"]) == ("$1000.00", None)


def test_columns_are_chosen_ordered_and_typed(pages, template):
    first, *_ = jsonl(*pages, "--template", template, "--columns", "Salary, title")
    assert list(first.items())[2:] == [("salary", 1000), ("salary_currency", "$"), ("title", "Job 0")]


def test_without_a_template_each_kind_gets_a_table_and_the_largest_is_first(tmp_path):
    paths = saved(tmp_path, [*map(recipe, range(2)), *map(job, range(3))])
    assert {name: len(table) for name, table in extract(paths).tables.items()} == {"jobs": 3, "recipes": 2}
    assert list(extract(paths).tables) == ["jobs", "recipes"]
    assert list(extract(paths, table="recipes").tables) == ["recipes"]


def test_many_pages_are_read_in_order_by_several_workers(template, tmp_path):
    saved(tmp_path / "many", list(map(job, range(420))))
    assert [row["title"] for row in jsonl(tmp_path / "many", "--template", template)] == [
        f"Job {n}" for n in range(420)
    ]


def test_urls_are_fetched_and_their_links_are_not(site, template):
    site.pages = job_board(4)
    result = extract([f"{site.url}/jobs/2", f"{site.url}/lost", f"{site.url}/jobs/1"], template)
    assert [row["title"] for row in result.tables["jobs"]] == ["Job 2", "Job 1"]
    assert "/lost" in result.notes[0]
    assert len(extract(f"{site.url}/").tables.popitem()[1]) == 4
    assert "/jobs/3" not in site.requests


def test_a_file_of_urls_gives_a_row_for_each(site, template, tmp_path):
    site.pages = job_board(4)
    listed, page = tmp_path / "jobs.csv", tmp_path / "saved.txt"
    listed.write_bytes(f"\ufeffAddress;Note\r\n{site.url}/jobs/2;new\r\n\r\n{site.url}/jobs/1;\r\n".encode())
    page.write_text(job(3))
    assert [row["title"] for row in jsonl(listed, page, "--template", template)] == [
        "Job 2",
        "Job 1",
        "Job 3",
    ]


def test_drift_is_reported_with_the_columns_affected(template, tmp_path):
    lacking = re.sub("<tr><th>Town.*?</tr>", "", job(1))
    paths = saved(tmp_path / "new", [lacking, job(2, "<tr><th>Visa</th><td>Yes</td></tr>"), recipe(1)])
    result = extract(paths, template)
    blanks, labels, unfit = result.notes
    assert "0.html" in blanks and "town (1)" in blanks
    assert "1.html" in labels and "visa" in labels.lower()
    assert "2.html" in unfit and "salary" in unfit
    assert [row["town"] for row in result.tables["jobs"]] == [None, "Town cedar"]


def test_a_later_value_that_is_no_price_is_kept_and_reported(pages, template, tmp_path):
    odd = saved(tmp_path / "odd", [job(9).replace("$1009.00", "Ask us")])
    result = extract([*pages, *odd], template)
    assert [row["salary"] for row in result.tables["jobs"]][-2:] == [1004, "Ask us"]
    assert "Ask us" in result.notes[0]


def test_an_example_names_a_column_and_brings_it_forward_even_a_hidden_one(pages, template):
    assert sitesift("columns", template, "--hide", "salary").returncode == 0
    assert "salary" not in extract(pages, template).tables["jobs"].names
    names = extract(pages, template, examples={"title": "1003.00"}).tables["jobs"].names
    assert names[:4] == ["_page", "title", "title_currency", "title_2"]


def test_a_harvested_collection_gives_its_own_tables_with_their_edits(site, tmp_path):
    site.pages = job_board(4)
    harvest(site.url, tmp_path)
    assert sitesift("columns", tmp_path, "jobs", "--rename", "salary=pay").returncode == 0
    first, *_ = jsonl(tmp_path, "--columns", "pay,posted", "--raw")
    assert first == {
        "_table": "jobs",
        "_page": f"{site.url}/jobs/0",
        "pay": "$1000.00",
        "posted": "2 days ago",
    }


def test_the_regular_expression_matches_the_pages_that_it_was_learned_from(pages):
    expression = sitesift("learn", *pages, "--paper", "--regex").stdout.removesuffix("\n")
    assert all(re.fullmatch(expression, page.read_text()) for page in pages)


def test_one_bad_file_does_not_stop_the_others(pages, template, tmp_path):
    (tmp_path / "empty.html").touch()
    result = extract([tmp_path / "empty.html", *pages], template)
    assert (len(result.tables["jobs"]), "empty.html" in result.notes[0]) == (5, True)


SIGN_IN = "<title>Sign in</title><h1>Sign in</h1><form><input><input type=password><button>Go</button></form>"


@pytest.mark.parametrize(
    ("html", "options", "cause"),
    [
        ([""], {}, "empty"),
        ([SIGN_IN], {}, "no list"),
        (
            [SIGN_IN, SIGN_IN],
            {},
            "In no table: 2 pages",
        ),
        ([job_list(range(4))], {"table": "nope"}, "no table 'nope'"),
        ([job(1), job(2)], {"columns": ["salry"]}, "Did you mean salary"),
        ([job(1), job(2)], {"examples": {"pay": "$5"}}, "No column holds"),
        ([job(1)], {"template": "missing.json"}, "no template"),
    ],
)
def test_bad_input_gets_one_line_with_the_cause(tmp_path, html, options, cause):
    with pytest.raises(SitesiftError, match=cause) as raised:
        extract(saved(tmp_path, html), **options)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("form", [str, str.encode])
def test_the_library_learns_from_html_itself(form, template):
    learned = learn([form(job(n)) for n in range(5)])
    assert learned.extract(job(7))[0].items() <= Template.load(template).extract(job(7))[0].items()
    (table,) = extract([form(job(7)), form(job(8))], learned).tables.values()
    assert [row["_page"] for row in table] == ["page:1", "page:2"]


@pytest.mark.parametrize("call", [learn, extract])
def test_a_shell_whose_json_holds_only_settings_is_named_as_a_shell(call):
    shell = '<div id="root"></div><script>window.settings = {"build": "7"}</script><script src=a.js></script>'
    with pytest.raises(SitesiftError, match=r"empty JavaScript shell .*--render"):
        call([shell])


def test_learning_again_keeps_the_edits_in_the_file(pages, template):
    edits = ["--rename", "salary=pay", "--keep", "town,pay", "--type", "pay=integer", "--name", "posts"]
    assert sitesift("columns", template, *edits).returncode == 0
    assert sitesift("learn", *pages[1:], "-o", template).returncode == 0
    first, *_ = jsonl(*pages, "--template", template)
    assert (first["_table"], list(first)[2:], first["pay"]) == ("posts", ["town", "pay", "pay_text"], 1000)


def test_an_input_or_a_file_of_the_users_is_not_written_over(pages, template, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    for command in ("learn", "extract"):
        assert "--force" in sitesift(command, *pages, "-o", mine).stderr
    assert "input" in sitesift("learn", *pages, "-o", pages[0], "--force").stderr
    assert (
        "input"
        in sitesift("extract", *pages, "--template", template, "-o", template, "--format", "csv").stderr
    )
    assert mine.read_text() == "a,b\n1,2\n"
    assert sitesift("extract", *pages, "-o", mine, "--force").returncode == 0
    assert "Job 1" in mine.read_text()


def test_every_table_that_has_the_columns_is_given(tmp_path):
    paths = saved(tmp_path, [*map(recipe, range(2)), *map(job, range(3))])
    assert list(extract(paths, columns=["title"]).tables) == ["jobs", "recipes"]
    assert list(extract(paths, columns=["title", "salary"]).tables) == ["jobs"]


def test_headers_and_cookies_go_with_a_url(site, template, tmp_path):
    sent = []
    site.pages = {"/jobs/1": lambda request: sent.append(request.headers) or job(1)}
    (jar := tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tanna\n")
    jsonl(f"{site.url}/jobs/1", "--template", template, "--cookies", jar, "--header", "X-Team: blue")
    assert (sent[0]["Cookie"], sent[0]["X-Team"]) == ("user=anna", "blue")


def test_an_example_that_is_not_found_fails_the_run_but_costs_no_rows(pages):
    done = sitesift("extract", *pages, "--example", "pay=$1002.00", "--example", "desk=walnut")
    assert (done.returncode, "Job 4" in done.stdout) == (1, True)
    assert "pay is filled in 100%" in done.stderr and "'walnut'" in done.stderr
