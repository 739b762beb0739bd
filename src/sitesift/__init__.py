"""Point it at a site and get the pages that matter, a search over them, and clean named tables."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sitesift.errors import SitesiftError as SitesiftError

# Each name is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "add": "api.add",
    "crawl": "api.crawl",
    "SitesiftError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sitesift' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sitesift.{_HOMES[name]}"), name)
