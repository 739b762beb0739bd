import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.errors import SitesiftError
from tests.loopback import sitesift
from tests.made_up import job_board


@pytest.fixture
def board(site, tmp_path):
    site.pages = job_board(5)
    return Collection(harvest(site.url, tmp_path).folder)


def header(board, name):
    return (board.folder / "tables" / f"{name}.csv").read_text("utf-8-sig").splitlines()[0].split(",")


def test_edits_reach_the_csv_at_once_and_outlast_the_next_harvest(board):
    board.edit_columns("jobs", rename={"town": "place"}, hide=["salary"], order=["place"], name="posts")
    edited = header(board, "posts")
    assert edited[0] == "place" and "salary" not in edited
    assert not (board.folder / "tables" / "jobs.csv").exists()
    assert harvest(board.folder, refresh=True).tables["posts"].names == edited
    assert next(iter(board.edit_columns("posts", show=["salary"])))["salary"] == 1000


def test_an_edit_of_a_joined_table_is_one_of_its_sources_too(board):
    board.edit_columns("jobs_joined", rename={"posted": "age", "town": "place"}, order=["age"])
    harvest(board.folder, table="openings")
    joined, listed = board.tables.values()
    assert (joined.names[0], "place" in joined.names, "age" in listed.names) == ("age", True, True)


def test_two_columns_can_swap_names(board):
    board.edit_columns("jobs", rename={"town": "title", "title": "town"})
    assert next(iter(board.tables["jobs"]))["town"] == "Job 0"
    board.edit_columns("jobs_joined", rename={"town": "title", "title": "town"})
    assert next(iter(board.tables["jobs"]))["title"] == "Job 0"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"rename": {"town": "Salary"}}, "already has a column"),
        ({"rename": {"town": "_page"}}, "cannot be a name"),
        ({"hide": ["twon"]}, "Did you mean town"),
        ({"examples": {"x": "nowhere"}}, "No column of .* holds"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(board, edits, cause):
    before = (board.folder / "templates" / "jobs.json").read_bytes()
    with pytest.raises(SitesiftError, match=cause):
        board.edit_columns("jobs", **edits)
    assert (board.folder / "templates" / "jobs.json").read_bytes() == before


def test_the_command_lists_columns_with_their_types(board):
    lines = [line.split() for line in sitesift("columns", board.folder, "jobs").stdout.splitlines()]
    assert ["salary", "price", "$1000.00"] in [line[:3] for line in lines]


def test_a_page_says_which_table_it_fills_and_where_each_value_lies(board, site):
    cells = [cell for cell in board.locate(f"{site.url}/") if cell.column.name == "posted"]
    assert (cells[3].location.row, cells[3].location.value) == (3, "5 days ago")
    assert board.kinds()[f"{site.url}/jobs/3"] == "jobs"
