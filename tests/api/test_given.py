import pytest

from sitesift.api.given import given_pages
from sitesift.errors import SitesiftError
from sitesift.models import no_progress


def test_a_url_is_found_however_it_was_typed(site):
    site.pages = {"/": "<p>Home", "/caf%C3%A9": "<p>Menu"}
    refs = given_pages([site.url, f"{site.url}/café#top"], [], no_progress)
    assert [ref.load().body for ref in refs] == [b"<p>Home", b"<p>Menu"]


def test_public_only_refuses_a_private_start(site):
    with pytest.raises(SitesiftError, match="private"):
        given_pages(site.url, [], no_progress, public_only=True)
    assert site.requests == []
