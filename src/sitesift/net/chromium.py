"""Find and start Chromium, and keep it from talking to anyone by itself."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

from sitesift.errors import MissingExtraError

QUIET_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
# For what Playwright cannot catch: WebSockets, preconnects and the like. The rule covers IP addresses too.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    # macOS and Windows keep it off the PATH.
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


@asynccontextmanager
async def launch(api: ModuleType) -> AsyncIterator[Any]:
    """A browser that can reach nothing. `api` is `playwright.async_api`."""
    async with api.async_playwright() as playwright:
        path = find_chromium() or shutil.which(playwright.chromium.executable_path)
        if path is None:
            raise MissingExtraError(
                "--render needs Chromium or Chrome, and neither is on the PATH. "
                "Install one, or run: playwright install chromium"
            )
        try:
            browser = await playwright.chromium.launch(
                executable_path=path,
                args=[*QUIET_FLAGS, *_NO_NETWORK],
                # Pages' scripts are strangers' code. As root, though, Chromium starts only without a sandbox.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                handle_sigint=False,
            )
        except api.Error as error:
            raise MissingExtraError(f"{path} did not start. Run it with --headless to see why.") from error
        try:
            yield browser
        finally:
            await browser.close()
