"""What `harvest` prints of its tables."""

import sitesift
from sitesift.cli.harvest_summary import harvest_summary
from sitesift.demo.shop import Shop


def test_with_fields_only_that_table_is_previewed(tmp_path):
    with Shop() as shop:
        result = sitesift.harvest(shop.url, tmp_path / "shop", fields=["title", "sku"])
    summary = "\n".join(harvest_summary(result))
    assert "products: 48 rows" in summary
    assert sum(line.startswith("─") for line in summary.splitlines()) == 1
    assert summary.index("fields: 48 rows") < summary.index("─") < summary.index("products: 48 rows")
