import pytest

from sitesift.api.read import read
from sitesift.demo.shop import Shop
from sitesift.errors import SitesiftError
from tests.loopback import sitesift
from tests.pdfs import make_pdf


def test_the_command_prints_a_page_without_its_menu():
    with Shop() as shop:
        product = next(iter(shop.products.values()))
        printed = sitesift("read", shop.url + product.path[1:]).stdout
        missing = sitesift("read", shop.url + "nothing-here")
    assert "# " in printed
    assert "£" in printed
    assert (missing.returncode, missing.stdout, "404" in missing.stderr) == (1, "", True)


def test_a_file_may_be_html_or_a_pdf(tmp_path):
    (tmp_path / "a.html").write_text(
        "<title>Kiln</title><nav><a href=/>Home</a></nav><h1>Firing</h1><p>Go slowly."
    )
    (tmp_path / "b.pdf").write_bytes(make_pdf("Glaciers are retreating"))
    page = read(tmp_path / "a.html")
    assert (page.title, page.markdown) == ("Kiln", "# Firing\n\nGo slowly.")
    assert read(tmp_path / "b.pdf").markdown == "Glaciers are retreating"
    with pytest.raises(SitesiftError, match="several pages"):
        read(tmp_path)
