"""Failures that the user can mend, by what a program can do about each."""

import importlib
import sys
from types import ModuleType


class SitesiftError(Exception):
    """Its message is one line that names the cause and what to try."""


class InputError(SitesiftError):
    """An argument, an option or a named file is wrong. The same call will fail again."""


class FetchError(SitesiftError):
    """No page could be fetched. A later try may work."""


class BlockedError(FetchError):
    """The site refuses this crawler, by robots.txt, a status or a challenge. Another try will not help."""


class LoginError(FetchError):
    """The site wants a login or a key, or the one that was given has ended."""


class NoDataError(SitesiftError):
    """The inputs were read, and hold no page, list or table."""


class CollectionError(SitesiftError):
    """The folder is no collection, is damaged, or comes from a later release."""


class BusyError(CollectionError):
    """Another run is writing to the collection. The same call will work once that has ended."""


class TemplateError(SitesiftError):
    """A template file is damaged, or comes from a later release."""


class OutputError(SitesiftError):
    """A result cannot be written there, or would replace a file that is not ours."""


class MissingExtraError(SitesiftError):
    """An optional package, a browser or a model is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an optional extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra. In sitesift's folder, run: "
            f'{sys.executable} -m pip install ".[{extra}]"'
        ) from error
