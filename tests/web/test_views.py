import os
import re
import socket
import time
from html import unescape
from pathlib import Path

import pytest

from sitesift.api.crawl import crawl
from sitesift.api.harvest import harvest
from sitesift.demo.shop import Shop
from tests.loopback import Site, sitesift
from tests.web.served import served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "shop"
    with Shop() as shop:
        harvest(shop.url, folder)
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with served(folder) as server:
        yield server


@pytest.mark.parametrize("host", ["shop.example", "127.0.0.1.shop.example", "localhost@shop.example"])
def test_a_foreign_host_is_refused(server, host):
    assert server.ask("/", Host=host).status == 403


@pytest.mark.parametrize("sender", [None, "null", "http://shop.example", "http://127.0.0.1:1"])
def test_changes_are_accepted_only_from_the_page_itself(server, sender):
    assert server.ask("/stop", {}, Origin=sender).status == 403
    assert server.ask("/stop", {}).status == 303


@pytest.mark.parametrize(
    "path", ["/", "/pages/1/frame", "/download", "/?token=", "/?token=%C3%A9", "/nothing"]
)
def test_without_the_token_nothing_is_answered(server, path):
    for cookie in (None, server.cookie[:-1], server.cookie.partition("=")[0] + "="):
        answer = server.ask(path, Cookie=cookie)
        assert (answer.status, "Set-Cookie" in answer.headers) == (403, False)
    assert server.ask("/stop", {}, Cookie=None).status == 403


def test_a_path_is_traced_on_whichever_site_has_it(site, tmp_path):
    site.pages = {"/": "<h1>Lamps</h1>"}
    with Site({"/": "<h1>Desks</h1><a href=/oak>Oak</a>", "/oak": "<h1>An oak desk</h1>"}) as other:
        crawl([site.url, other.url], tmp_path / "c")
    with served(tmp_path / "c") as server:
        while server.ask("/map/ready").status != 204:
            time.sleep(0.05)
        for path in ("/oak", "/"):
            assert 'class="path"' in server.ask(f"/map?to={path}").text


def test_the_token_is_exchanged_for_a_cookie_and_leaves_the_address(server):
    answer = server.ask(f"/search?q=lamp&{server.address.partition('?')[2]}", Cookie=None)
    assert answer.headers["Location"] == f"{server.origin}/search?q=lamp"
    assert "HttpOnly" in answer.headers["Set-Cookie"]


def test_every_link_of_every_view_answers_and_stays_on_this_host(server):
    waiting, tried = ["/", "/search?q=lamp"], set()
    while waiting:
        path = waiting.pop()
        shape = re.sub(r"(?<==)[^&]*|\d+", "", path)
        if shape not in tried:
            tried.add(shape)
            answer = server.ask(path.partition("#")[0])
            assert path.startswith("/")
            assert answer.status in (200, 303), path
            links = re.findall(r'(?:href|src)="(?!#|data:)([^"]+)"', answer.text)
            waiting += map(unescape, answer.headers.get_all("Location") or links)
    assert {"/map?id=", "/pages//frame?cell=", "/download/products?format="} <= tried


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/tables/nothing", 404, "no table"),
        ("/tables/products?page=999999&sort=x&in=y&q=%00", 200, "No rows"),
        ("/tables/products?q=%3Cb%3E", 200, "&lt;b&gt;"),
        ("/cell/products?row=999&column=x", 404, "no longer"),
        ("/pages/" + "9" * 30, 404, "no such page"),
        ("/download/products?format=doc", 400, "no format"),
        ("/search?q=brass", 200, "<mark>"),
        ("/search?q=%22AND(&page=-1", 200, "Search"),
        ("/map?from=999&until=3&to=nowhere", 200, "not among the stored pages"),
        ("/failed?kind=robots.txt", 200, "/basket"),
        ("/changes?list=9", 200, "No refresh yet"),
    ],
)
def test_odd_requests_get_a_page_that_explains(server, path, status, words):
    answer = server.ask(path)
    assert (answer.status, words in answer.text) == (status, True)


@pytest.mark.parametrize(
    ("form", "words"),
    [({"url": "file:///notes.html"}, "not a web address"), ({"url": "x", "max_pages": "0"}, "whole number")],
)
def test_a_bad_form_comes_back_with_the_cause(server, form, words):
    answer = server.ask("/harvest", form)
    assert (answer.status, words in answer.text) == (400, True)


def test_a_harvest_that_stores_nothing_says_why(tmp_path, site):
    with served(tmp_path / "new") as server:
        assert re.search('role="alert">[^<]*404', server.run("/harvest", {"url": f"{site.url}/missing"}))


def test_no_browser_opens_without_a_terminal_and_the_folder_is_left_alone(tmp_path):
    with served(
        tmp_path / "new", env=os.environ | {"BROWSER": f"touch {tmp_path}/opened %s"}, cwd=tmp_path
    ) as server:
        assert "Start harvest" in server.ask("/").text
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_or_a_foreign_folder_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in sitesift("serve", tmp_path, "--port", taken.getsockname()[1]).stderr
    (tmp_path / "notes.txt").touch()
    assert "not a collection" in sitesift("serve", tmp_path, "--port", 0).stderr


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_the_token_reaches_the_browser_in_a_private_file(tmp_path):
    os.mkfifo(opened := tmp_path / "opened")
    environment = os.environ | {"BROWSER": f"sh -c 'echo $0 > {opened}' %s"}
    near, far = os.openpty()
    with served(tmp_path / "new", env=environment, stdin=far, stdout=far) as server:
        opener = Path(opened.read_text().strip().removeprefix("file://"))
        assert server.address in opener.read_text()
        assert opener.parent.stat().st_mode & 0o077 == 0
    os.close(near)
    os.close(far)
    assert not opener.exists()
