from sitesift.api.collection import Collection
from tests.loopback import sitesift


def test_the_demo_harvests_its_shop_and_can_be_run_again(tmp_path):
    for _ in range(2):
        done = sitesift("demo", cwd=tmp_path)
        assert done.returncode == 0
        assert "products: 48 rows" in done.stderr
    assert [len(table) for table in Collection(tmp_path / "sitesift-demo").tables.values()] == [48, 48, 48]
