from sitesift.api.collection import Collection
from tests.loopback import sitesift


def test_the_demo_harvests_its_shop_and_can_be_run_again(tmp_path):
    for _ in range(2):
        done = sitesift("demo", cwd=tmp_path)
        assert done.returncode == 0
        assert "products: 48 rows" in done.stderr
    assert [len(table) for table in Collection(tmp_path / "sitesift-demo").tables.values()] == [48]


def test_the_joined_table_has_a_file_under_both_its_names_which_follow_a_rename(tmp_path):
    sitesift("demo", cwd=tmp_path)
    home = tmp_path / "sitesift-demo" / "tables"
    assert (home / "products_joined.csv").read_bytes() == (home / "products.csv").read_bytes()
    Collection(home.parent).edit_columns("products", name="lamps", rename={"price": "cost"})
    assert {path.name for path in home.iterdir()} == {"lamps.csv", "lamps_joined.csv"}
    assert "cost" in (home / "lamps_joined.csv").read_text("utf-8").splitlines()[0]
