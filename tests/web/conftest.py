import pytest

from tests.chromium import QUIET_FLAGS, require_chromium

PATIENCE = 120_000  # milliseconds; a harvest on a busy machine


@pytest.fixture(scope="module")
def browser():
    path = require_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=list(QUIET_FLAGS))


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()
