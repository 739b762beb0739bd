"""One invariant, on seeded shops: every item is a row, or the verdict is not complete."""

import os

import pytest

import sitesift
from sitesift.net import retries
from tests.scenes import Scene

# SITESIFT_SCENES=300 tries more.
SEEDS = [*range(int(os.environ.get("SITESIFT_SCENES", "24")))]
# These once lost an item.
SEEDS += [seed for seed in (42, 45, 100) if seed not in SEEDS]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_BACK_OFF", 0.001)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_items_page_is_stored_or_the_crawl_is_not_complete(site, tmp_path, seed):
    site.otherwise = scene = Scene(seed)
    verdict = sitesift.crawl(site.url, tmp_path / "out").verdict
    pages = {
        page.url.removeprefix(site.url): page.markdown
        for page in sitesift.pages(tmp_path / "out", markdown=True)
    }
    lost = [item.path for item in scene.items if item.sku not in pages.get(item.path, "")]
    assert not (lost and verdict.complete), scene.traits
    assert verdict.complete or not scene.is_healthy, (str(verdict), scene.traits)
    assert "/logout" not in site.requests


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_every_item_is_a_row_or_the_harvest_is_not_complete(site, tmp_path, seed):
    site.otherwise = scene = Scene(1000 + seed)
    result = sitesift.harvest(site.url, tmp_path / "out")
    rows = [set(map(str, row.values())) for table in result.tables.values() for row in table]
    lost = [
        item.path for item in scene.items if not any({item.sku, item.city or item.sku} <= row for row in rows)
    ]
    assert not (lost and result.complete), scene.traits
    assert result.complete or not scene.is_healthy, (str(result.verdict), scene.traits)
