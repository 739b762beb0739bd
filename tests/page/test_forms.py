"""A form is sent as Chromium sends it."""

import re

import pytest

from sitesift.models import Page
from sitesift.page.forms import Place, submit
from sitesift.page.parse import base_url, parse
from tests.chromium import QUIET_FLAGS, require_chromium

FIELD = "<input name=q value='Größe ~*'>"
GO = "<button id=go name=b value=1>Search</button>"
FORMS = [
    f"<table><form action=/r><input type=hidden name=h value=1><tr><td>{FIELD}<td>{GO}</tr></form></table>",
    f"<input name=before form=f value=1><form id=f>{FIELD}<input name=no form=g></form><button id=go form=f>Go</button>",
    f"<form action=/r>{FIELD}<button id=go formmethod=post formaction=other?a=1>Search</button></form>",
    f"<form accept-charset='bogus iso-8859-1'>{FIELD}<input type=hidden name=_charset_>{GO}</form>",
    f"<form method=post enctype=multipart/form-data>{GO}{FIELD}<input type=file name=f></form>",
    f"<form method=post enctype=text/plain>{FIELD}<textarea name=t>a\nb</textarea>{GO}</form>",
    f"<base href=/elsewhere/><form>{FIELD}<input type=image id=go name=map></form>",
    f"<form><fieldset disabled>{FIELD}</fieldset><select name=s><option>a</select><input id=go type=submit name=g></form>",
]


def plain(body):
    return body and re.sub(rb"--[-\w]{20,}", b"--", body)


def test_each_form_gives_the_request_that_chromium_makes(site):
    path = require_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=path, args=[*QUIET_FLAGS]).new_page()
        for markup in FORMS:
            site.pages["/shop/find"] = markup
            tab.goto(url := f"{site.url}/shop/find?from=1")
            site.last_body = None
            with tab.expect_navigation():
                tab.evaluate("document.getElementById('go').click()")
            document = parse(page := Page(url, markup.encode(), "text/html; charset=utf-8"))
            place = Place(document, url, base_url(document, page))
            sent = submit(document.select_one("form"), place, {}, document.select_one("#go"))
            assert (sent.url, plain(sent.data)) == (tab.url, plain(site.last_body)), markup


@pytest.mark.parametrize(
    "field", ["<input name=a value=old>", "<input type=radio name=a value=x checked>" * 2]
)
def test_a_given_value_takes_its_fields_place(field):
    document = parse(Page("https://shop.test/", f"<form>{field}<input name=z value=1></form>".encode()))
    place = Place(document, "https://shop.test/", "https://shop.test/")
    assert submit(document.select_one("form"), place, {"a": "new"}).url == "https://shop.test/?a=new&z=1"
