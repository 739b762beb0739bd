"""The time at which a page was made is not its item's date."""

from datetime import UTC, datetime, timedelta

import pytest

from sitesift.api.harvest import harvest
from sitesift.models import Page
from sitesift.store import Store
from tests.generated_shop import GeneratedShop

START = datetime(2024, 5, 3, 14, 30, tzinfo=UTC)


def harvested(folder, shown):
    """The shop, fetched at a page every 47 seconds. `shown` gives a page's stamp from its number and time."""
    with Store.open(folder, write=True) as store, store.run("import"):
        for number, (path, html) in enumerate(GeneratedShop(24, 12).pages().items()):
            when = START + timedelta(seconds=47 * number)
            body = html.replace("</table>", f"<tr><th>Date<td>{shown(number, when)}</table>")
            store.add_page(Page(f"https://shop.example{path}", body.encode()), fetched_at=when)
    return harvest(folder).tables["products"]


@pytest.mark.parametrize(
    ("hours", "form"), [(0, "%Y-%m-%d %H:%M:%S +0000"), (5.5, "%d %B %Y, %H:%M"), (-7, "%m/%d/%Y %I:%M %p")]
)
def test_the_time_of_the_request_is_hidden(tmp_path, hours, form):
    table = harvested(tmp_path, lambda _, when: f"{when + timedelta(hours=hours):{form}}")
    assert len(table) == 24
    assert not any("2024" in str(cell) for row in table for name, cell in row.items() if name[0] != "_")


def test_items_own_times_on_the_day_of_the_crawl_stay(tmp_path):
    table = harvested(
        tmp_path, lambda number, when: f"{when + timedelta(minutes=15 * number):%Y-%m-%d %H:%M}"
    )
    assert all("2024" in str(row["date"]) for row in table)


def test_items_that_were_made_just_before_the_crawl_keep_their_times(tmp_path):
    table = harvested(tmp_path, lambda _, when: f"{when - timedelta(seconds=20):%Y-%m-%d %H:%M:%S}")
    assert all("2024" in str(row["date"]) for row in table)
