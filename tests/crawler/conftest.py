from functools import partial

import pytest

from sitesift.net import retries
from tests.crawler.sites import run_crawl
from tests.loopback import Site


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def crawl(site, folder, monkeypatch):
    """Crawls `site` into `folder`, from its home page unless told where."""
    monkeypatch.setattr(retries, "_FIRST_BACK_OFF", 0.001)
    return partial(run_crawl, site, folder)


@pytest.fixture
def other():
    with Site() as served:
        yield served
