"""One page's fault never ends a run. The faults are planted, since each known one has been mended."""

import pytest

from sitesift.api.extract import extract
from sitesift.api.harvest import harvest
from sitesift.extraction.template import Template
from sitesift.tables import kinds
from tests.made_up import job, saved


@pytest.fixture(params=["reading", "learning too"])
def pages(request, tmp_path, monkeypatch):
    read, learn = Template.read, kinds.learn

    def check(*pages):
        if any(b"Job 3<" in page.body for page in pages):
            raise RecursionError("too deep")

    monkeypatch.setattr(Template, "read", lambda self, page, *more: check(page) or read(self, page, *more))
    if request.param == "learning too":
        monkeypatch.setattr(kinds, "learn", lambda pages, **more: check(*pages) or learn(pages, **more))
    saved(tmp_path / "pages", list(map(job, range(12))))
    return tmp_path / "pages"


def test_a_harvest_names_the_page_and_is_partial(pages, tmp_path):
    result = harvest(pages, tmp_path / "out")
    assert [len(table) for table in result.tables.values()] == [11]
    ((reason, urls),) = result.leftovers.items()
    assert "RecursionError: too deep" in reason
    assert urls == [(pages / "3.html").as_uri()]
    assert (result.verdict.state, result.verdict.failed) == ("partial", {"cannot be read": 1})


def test_extract_names_the_page_and_reads_the_others(pages):
    result = extract(pages)
    assert [len(table) for table in result.tables.values()] == [11]
    assert any("3.html: cannot be read" in note for note in result.notes)


@pytest.mark.parametrize("hint", [{"examples": {"role": "Job 5"}}, {"selectors": {"role": "h1"}}])
def test_a_column_is_taught_from_the_other_pages(pages, hint):
    result = extract(pages, **hint)
    (table,) = result.tables.values()
    assert {row["role"] for row in table} == {f"Job {number}" for number in range(12) if number != 3}
    assert any("3.html: cannot be read" in note for note in result.notes)
