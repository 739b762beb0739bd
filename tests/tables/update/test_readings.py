import orjson

from sitesift.models import no_progress
from sitesift.store import Store
from sitesift.tables.update import readings
from sitesift.tables.update.ledger import Ledger, PageVersion


def test_a_large_list_page_is_loaded_once_for_all_its_joined_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(readings, "_KEPT_IN_MEMORY", 100)
    listing, *items = (PageVersion(f"https://a.example/{n}", "hash", "text/html", "") for n in range(20))
    with Store.open(tmp_path, write=True) as store, Ledger.open(tmp_path) as ledger:
        for page in (listing, *items):
            content = orjson.dumps({"rows": {"t": [{"c": "x" * 200}]}, "language": page.url})
            ledger.db.execute("INSERT INTO readings VALUES (?, 'hash', '', ?)", (page.url, content))
        stored, queries = readings.Readings(store, ledger, no_progress), []
        ledger.db.set_trace_callback(queries.append)
        for item in items:
            assert (stored.language(listing), stored.language(item)) == (listing.url, item.url)
        assert len(queries) == 1 + len(items)
