import os

import pytest

from sitesift.net import retries


@pytest.fixture(autouse=True)
def short_back_off_and_no_proxy(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_BACK_OFF", 0.005)
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
