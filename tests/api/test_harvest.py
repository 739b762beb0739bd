import asyncio
import json
import signal
import subprocess
import sys
import threading

import openpyxl
import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.errors import SitesiftError
from tests.crawler.test_intake import repository
from tests.generated_shop import GeneratedShop
from tests.loopback import Site, sitesift
from tests.made_up import framed, job, job_board, job_list, recipe, saved


def files(folder):
    paths = [*folder.glob("tables/*"), *folder.glob("templates/*"), *folder.glob("changes/*")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def column(table, name):
    return [row[name] for row in table]


def test_a_list_and_its_detail_pages_give_one_table(site, tmp_path):
    site.pages = job_board(12) | {"/": job_list(range(8), "/2"), "/2": job_list(range(6, 12))}
    tables = harvest(site.url, tmp_path).tables
    (joined,) = tables.values()
    assert joined.name == "jobs" and tables["jobs_joined"] is joined
    assert [(row["salary"], row["posted"]) for row in joined] == [
        (1000 + n, f"{n + 2} days ago") for n in range(12)
    ]
    assert column(joined, "_key") == [f"{site.url}/jobs/{n}" for n in range(12)]
    assert Collection(tmp_path).search('"Job 7" salary')[0].url == f"{site.url}/jobs/7"


def test_the_list_alone_is_there_for_the_asking(site, tmp_path):
    site.pages = job_board(6, posted=False)
    assert list(harvest(site.url, tmp_path).tables) == ["jobs"]
    assert "salary" not in harvest(tmp_path, table="openings").tables["openings"].names
    assert list(harvest(tmp_path).tables) == ["jobs", "openings"]


def test_an_item_whose_page_is_missing_keeps_what_the_list_says(site, tmp_path):
    site.pages = job_board(6)
    del site.pages["/jobs/5"]
    *_, last = harvest(site.url, tmp_path).tables["jobs"]
    assert (last["title"], last["posted"], last["salary"]) == ("Job 5", "7 days ago", None)


def test_a_label_that_the_sample_missed_is_learned(site, tmp_path):
    site.pages = job_board(150)
    rare = {3: "Bonus", 77: "Visa", 140: "Shift"}
    for number, label in rare.items():
        site.pages[f"/jobs/{number}"] = job(number, f"<tr><th>{label}</th><td>Yes {number}</td></tr>")
    jobs = harvest(site.url, tmp_path).tables["jobs"]
    for number, label in rare.items():
        assert list(filter(None, column(jobs, label.lower()))) == [f"Yes {number}"]


def test_a_label_met_on_a_refresh_is_learned_and_edits_stay(site, tmp_path):
    site.pages = job_board(40)
    Collection(harvest(site.url, tmp_path).folder).edit_columns(
        "jobs", rename={"salary": "pay"}, name="posts"
    )
    site.pages["/jobs/3"] = job(3, "<tr><th>Bonus</th><td>A bicycle</td></tr>")
    result = harvest(site.url, tmp_path, refresh=True)
    row = list(result.tables["posts"])[3]
    assert (row["pay"], row["bonus"], result.lost) == (1003, "A bicycle", {})
    assert "posts: new columns: bonus." in result.notes


def test_a_larger_budget_adds_rows_to_the_same_tables(site, tmp_path):
    site.pages = job_board(20)
    first = harvest(site.url, tmp_path, max_pages=5)
    second = harvest(site.url, tmp_path, max_pages=50)
    assert (first.complete, second.complete, second.changes, second.lost) == (False, True, None, {})
    assert set(second.tables) == set(first.tables)
    assert [sum(map(bool, column(each.tables["jobs"], "salary"))) for each in (first, second)] == [4, 20]


def test_a_site_that_moves_its_pages_to_new_markup_keeps_its_column_names(site, tmp_path):
    site.pages = job_board(8)
    Collection(harvest(site.url, tmp_path).folder).edit_columns("jobs", rename={"salary": "pay"})
    moved = {f"/posts/{n}": job(n).replace('class="', 'class="v').replace("Salary", "Wage") for n in range(8)}
    site.pages = moved | {"/": site.pages["/"].replace("/jobs/", "/posts/")}
    result = harvest(site.url, tmp_path, refresh=True)
    assert column(result.tables["jobs"], "pay") == list(range(1000, 1008))
    assert result.lost == {}


def test_tables_and_templates_do_not_depend_on_the_order_of_the_pages(tmp_path):
    paths = saved(tmp_path / "pages", [*map(job, range(45)), *map(recipe, range(4))])
    assert files(harvest(paths, tmp_path / "a").folder) == files(harvest(paths[::-1], tmp_path / "b").folder)


def test_walls_and_lone_pages_are_counted_and_explained(tmp_path):
    challenge = "<title>Just a moment...</title><p>Checking your browser, ray {}</p>"
    shell = '<div id="root"></div><script src="app.js"></script>'
    saved(tmp_path / "pages", [*map(job, range(6)), *map(challenge.format, (1, 2)), shell, recipe(1)])
    done = sitesift("harvest", tmp_path / "pages", "-o", tmp_path / "out")
    left = [line for line in done.stderr.splitlines() if line.startswith("In no table")]
    assert (done.returncode, done.stdout, len(left)) == (0, "", 2)
    assert "bot challenge" in done.stderr
    assert any("--render" in line for line in left)
    assert [path.name for path in (tmp_path / "out" / "tables").iterdir()] == ["jobs.csv"]


def test_records_in_embedded_json_become_a_table(site, tmp_path):
    data = json.dumps({"props": {"lamps": [{"name": f"Lamp {n}", "watts": n + 5} for n in range(4)]}})
    site.pages["/"] = (
        f'<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">{data}</script>'
        "<script>go()</script>"
    )
    assert column(harvest(site.url, tmp_path).tables["lamps"], "watts") == [5, 6, 7, 8]


def test_oai_records_are_a_table_whose_edits_last(site, tmp_path):
    site.pages = {"/oai": repository({None: ([("one", f"{site.url}/1"), ("two", f"{site.url}/2")], "")})}
    harvest(f"{site.url}/oai", tmp_path)
    Collection(tmp_path).edit_columns("records", rename={"title": "paper"})
    assert column(harvest(tmp_path, refresh=True).tables["records"], "paper") == ["one", "two"]


def test_with_a_topic_relevant_rows_come_first(site, tmp_path):
    bread = "Sourdough bread: knead the dough, let the yeast rise and bake the loaf. " * 5
    site.pages = {f"/dish/{n}": recipe(n, bread * (n == 4)) for n in range(6)}
    site.pages["/"] = framed("".join(f'<a href="{path}">Bread</a>' for path in site.pages))
    rows = list(harvest(site.url, tmp_path, topic="baking bread").tables["recipes"])
    assert rows[0]["_page"].endswith("/dish/4")
    assert rows[0]["_relevance"] > rows[1]["_relevance"]


def test_it_runs_inside_an_event_loop_and_makes_tables_after_a_stop(site, tmp_path):
    stop = threading.Event()
    site.pages = job_board(300) | {"/jobs/20": lambda _: stop.set() or job(20)}

    async def notebook_cell():
        return harvest(site.url, tmp_path, stop=stop)

    result = asyncio.run(notebook_cell())
    assert not result.complete
    assert sum(map(bool, column(result.tables["jobs"], "salary"))) == result.crawl.pages - 1


def test_a_deleted_template_is_learned_again_and_derived_files_come_back(site, tmp_path):
    site.pages = job_board(6)
    before = files(harvest(site.url, tmp_path).folder)
    for name in ("templates/jobs.json", "tables/jobs.csv", "rows/tables.json"):
        (tmp_path / name).unlink()
    assert files(harvest(tmp_path).folder) == before


@pytest.mark.parametrize("source", ["missing.html", "./missing", "missing.warc.gz", "pages.zip"])
def test_a_missing_file_is_named_and_leaves_no_collection(tmp_path, source):
    with pytest.raises(SitesiftError, match="does not exist"):
        harvest(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_ends_the_commands_workers_too(site, tmp_path, signal_number):
    site.pages = job_board(200) | {"/jobs/9": lambda _: process.send_signal(signal_number) or job(9)}
    command = [sys.executable, "-m", "sitesift", "harvest", site.url, "-o", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        errors = process.communicate(timeout=120)[1]  # a worker left behind would hold the pipe open
    assert process.returncode in (-signal.SIGKILL, 130)
    assert "Traceback" not in errors


def test_fields_give_one_table_from_every_site_and_a_refresh_makes_it_again(site, tmp_path):
    shop = GeneratedShop(8)
    site.pages = shop.pages()
    with Site(job_board(5)) as board:
        first = harvest([site.url, board.url], tmp_path, fields=["title", "maker"])
        shop.products.pop()
        site.pages = shop.pages()
        name, table = next(iter(harvest(tmp_path, refresh=True).tables.items()))
    assert (name, table.names[:3]) == ("fields", ["title", "maker", "_site"])
    assert (len(first.tables["fields"]), len(table), len(set(column(table, "_site")))) == (13, 12, 2)


def test_table_and_columns_choose_what_is_exported_and_the_collection_keeps_all(site, tmp_path):
    site.pages = job_board(5)
    done = sitesift(
        "harvest", site.url, "-o", tmp_path / "out.csv", "--table", "jobs", "--columns", "town,title"
    )
    assert done.returncode == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[0] == "_page,town,title"
    assert "salary" in Collection(tmp_path / "out").tables["jobs"].names


def test_an_export_replaces_a_workbook_of_the_users_only_when_forced(site, tmp_path):
    site.pages = job_board(5)
    openpyxl.Workbook().save(tmp_path / "budget.xlsx")
    with pytest.raises(SitesiftError, match="--force"):
        harvest(site.url, tmp_path / "budget.xlsx")
    assert not site.requests
    harvest(site.url, tmp_path / "budget.xlsx", force=True)
    assert "jobs" in openpyxl.load_workbook(tmp_path / "budget.xlsx").sheetnames


def test_a_columns_notation_holds_from_run_to_run(site, tmp_path):
    def board(views):
        row = "<tr><th>Views</th><td>{}</td></tr>"
        return job_board(4) | {f"/jobs/{n}": job(n, row.format(text)) for n, text in enumerate(views)}

    site.pages = board(["1,234", "2,500", "12,000", "1,200,000"])
    harvest(site.url, tmp_path)
    site.pages = board(["1,234", "2,500", "12,000", "1,00"])
    for _ in range(2):
        assert column(harvest(tmp_path, refresh=True).tables["jobs"], "views") == [1234, 2500, 12000, "1,00"]
