import pytest

from sitesift.net.access import Access, grant_access
from sitesift.net.guard import Reach, reach_of
from tests.loopback import Site
from tests.net.fetching import fake_dns, fetch

PUBLIC = "100.200.1.1"  # only ever a fake DNS answer


@pytest.mark.parametrize(
    ("reach", "addresses"),
    [
        (Reach.PUBLIC, f"{PUBLIC} 2a00::1 ::ffff:{PUBLIC} 64:ff9b::{PUBLIC}"),
        (
            Reach.PRIVATE,
            "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 ::1 :: fd00::1 fec0::1",
        ),
        (Reach.PRIVATE, "::ffff:127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: ::127.0.0.1"),
        (Reach.ANY, "169.254.1.1 fe80::1%eth0 ::ffff:169.254.1.1 224.0.0.1"),
    ],
)
def test_addresses_are_classed_however_they_are_wrapped(reach, addresses):
    assert {reach_of(address) for address in addresses.split()} == {reach}


@pytest.mark.parametrize("host", ["127.0.0.1", "inside.test", "twice.test", "[::ffff:7f00:1]"])
def test_a_public_crawl_cannot_connect_to_loopback(site, monkeypatch, host):
    fake_dns(monkeypatch, {"inside.test": ["127.0.0.1"], "twice.test": ["127.0.0.1", "::1"]})
    problem = fetch(f"http://{host}:{site.server.server_port}/", access=Access()).problem
    assert (problem.kind, problem.may_pass, site.requests) == ("private address", False, [])


def test_a_start_host_that_turns_private_is_refused(site, monkeypatch):
    names = {"shop.test": [PUBLIC]}
    fake_dns(monkeypatch, names)
    url = f"http://shop.test:{site.server.server_port}/"
    access = grant_access([url])
    names["shop.test"] = ["127.0.0.1"]
    assert fetch(url, access=access).problem.kind == "private address"
    assert site.requests == []


def test_a_private_start_may_lead_to_other_private_hosts_but_not_link_local_ones(site):
    access = grant_access([site.url])
    with Site({"/": "<p>Wiki"}) as other:
        assert fetch(f"{other.url}/", access=access).body == b"<p>Wiki"
        assert access.reach_for(other.url) < Reach.ANY


def test_beside_a_public_start_only_the_named_private_origin_is_open(site, monkeypatch):
    fake_dns(monkeypatch, {"shop.test": [PUBLIC]})
    site.pages["/"] = "<p>Home"
    access = grant_access(["http://shop.test/", site.url])
    with Site() as other:
        assert fetch(f"{site.url}/", access=access).problem is None
        assert fetch(f"{other.url}/", access=access).problem.kind == "private address"
        assert other.requests == []


def test_behind_a_proxy_the_target_is_checked_and_the_proxy_may_be_private(site, monkeypatch):
    fake_dns(monkeypatch, {"shop.test": [PUBLIC], "inside.test": ["127.0.0.1"]})
    monkeypatch.setenv("http_proxy", site.url)
    site.pages["http://shop.test/"] = "<p>Home"
    access = grant_access(["http://shop.test/"])
    assert fetch("http://shop.test/", access=access).body == b"<p>Home"
    assert fetch("http://inside.test/", access=access).problem.kind == "private address"
    assert site.requests == ["http://shop.test/robots.txt", "http://shop.test/"]
