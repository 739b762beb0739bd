"""Everyday trouble on small pages. Each folder in cases/ says what it shows, and what must come out."""

import json
from pathlib import Path

import pytest

from tests.extraction.expected import faults, typed_rows

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder):
    case = json.loads((folder / "case.json").read_bytes())
    situation = case.pop("situation")
    found = typed_rows(folder / "pages", case.pop("columns", ()))
    assert not list(faults(found, **case)), (situation, found)
