"""Failures that the user can mend."""

import importlib
import sys
from types import ModuleType


class SitesiftError(Exception):
    """Its message is one line that names the cause and what to try."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an optional extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SitesiftError(
            f"This needs the '{extra}' extra. In sitesift's folder, run: "
            f'{sys.executable} -m pip install ".[{extra}]"'
        ) from error
