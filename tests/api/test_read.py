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


def test_no_links_leaves_the_addresses_out_of_read_and_pages(tmp_path):
    (page := tmp_path / "a.html").write_text("<h1>Firing</h1><p>Go <a href=/slow>slowly</a> to cone six.")
    sitesift("add", page, "-o", collection := tmp_path / "collection")
    assert "Go [slowly](" in sitesift("read", page).stdout
    assert "Go slowly to" in sitesift("read", page, "--no-links").stdout
    assert "Go slowly to" in sitesift("pages", collection, "--format", "chunks", "--no-links").stdout
    assert "is for Markdown" in sitesift("pages", collection, "--no-links").stderr


def test_a_page_that_only_waits_for_its_scripts_comes_with_a_warning():
    assert "--render" in read(b"<h2>Cart</h2><p>Loading...</p><p>Subtotal</p>").warning
    assert read(b"<h1>Firing</h1><p>Go slowly.").warning == ""
