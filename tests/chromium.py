"""Chromium for browser tests."""

import os

import pytest

from sitesift.errors import SitesiftError, import_extra
from sitesift.net.chromium import QUIET_FLAGS, find_chromium

__all__ = ["QUIET_FLAGS", "require_chromium"]


def require_chromium():
    """Its path. Without it or Playwright the test skips, or fails if SITESIFT_REQUIRE_BROWSER is set."""
    try:
        import_extra("playwright", "browser")
        path = find_chromium()
        reason = "Chromium is not on the PATH"
    except SitesiftError:
        path, reason = None, "Playwright is not installed"
    if path is None:
        (pytest.fail if os.environ.get("SITESIFT_REQUIRE_BROWSER") else pytest.skip)(reason)
    return path
