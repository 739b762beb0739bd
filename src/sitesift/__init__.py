"""Point it at a site and get the pages that matter, a search over them, and clean named tables."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sitesift.api.add import AddResult as AddResult
    from sitesift.api.add import add as add
    from sitesift.api.collection import Collection as Collection
    from sitesift.api.columns import Merge as Merge
    from sitesift.api.columns import RenameError as RenameError
    from sitesift.api.columns import Split as Split
    from sitesift.api.columns import edit_columns as edit_columns
    from sitesift.api.columns import find_places as find_places
    from sitesift.api.columns import list_columns as list_columns
    from sitesift.api.columns import preview_column as preview_column
    from sitesift.api.columns import preview_reshape as preview_reshape
    from sitesift.api.crawl import crawl as crawl
    from sitesift.api.dry_run import dry_run as dry_run
    from sitesift.api.extract import extract as extract
    from sitesift.api.fields import blank_field as blank_field
    from sitesift.api.fields import list_fields as list_fields
    from sitesift.api.fields import pin_field as pin_field
    from sitesift.api.fields import unpin_field as unpin_field
    from sitesift.api.harvest import HarvestResult as HarvestResult
    from sitesift.api.harvest import harvest as harvest
    from sitesift.api.learn import learn as learn
    from sitesift.api.pages import export_pages as export_pages
    from sitesift.api.pages import failed_pages as failed_pages
    from sitesift.api.pages import pages as pages
    from sitesift.api.pages import passages as passages
    from sitesift.api.read import read as read
    from sitesift.api.search import search as search
    from sitesift.api.site_map import Map as Map
    from sitesift.crawler.result import CrawlResult as CrawlResult
    from sitesift.errors import BlockedError as BlockedError
    from sitesift.errors import BusyError as BusyError
    from sitesift.errors import CollectionError as CollectionError
    from sitesift.errors import FetchError as FetchError
    from sitesift.errors import InputError as InputError
    from sitesift.errors import LoginError as LoginError
    from sitesift.errors import MissingExtraError as MissingExtraError
    from sitesift.errors import NoDataError as NoDataError
    from sitesift.errors import OutputError as OutputError
    from sitesift.errors import SitesiftError as SitesiftError
    from sitesift.errors import TemplateError as TemplateError
    from sitesift.export.formats import write_tables as write_tables
    from sitesift.extraction.template import Template as Template
    from sitesift.models import Page as Page
    from sitesift.page.markdown import MarkdownPage as MarkdownPage
    from sitesift.page.passages import Passage as Passage
    from sitesift.store.verdict import Verdict as Verdict
    from sitesift.tables.hints import On as On
    from sitesift.tables.table import Table as Table

# Each name is imported when first used, so that a command loads only what it needs.
_HOMES = {
    "AddResult": "api.add",
    "add": "api.add",
    "Collection": "api.collection",
    "edit_columns": "api.columns",
    "list_columns": "api.columns",
    "preview_column": "api.columns",
    "preview_reshape": "api.columns",
    "find_places": "api.columns",
    "RenameError": "api.columns",
    "On": "tables.hints",
    "Split": "api.columns",
    "Merge": "api.columns",
    "crawl": "api.crawl",
    "dry_run": "api.dry_run",
    "extract": "api.extract",
    "list_fields": "api.fields",
    "pin_field": "api.fields",
    "blank_field": "api.fields",
    "unpin_field": "api.fields",
    "HarvestResult": "api.harvest",
    "harvest": "api.harvest",
    "learn": "api.learn",
    "export_pages": "api.pages",
    "failed_pages": "api.pages",
    "pages": "api.pages",
    "passages": "api.pages",
    "read": "api.read",
    "search": "api.search",
    "Map": "api.site_map",
    "CrawlResult": "crawler.result",
    "SitesiftError": "errors",
    "InputError": "errors",
    "FetchError": "errors",
    "BlockedError": "errors",
    "LoginError": "errors",
    "NoDataError": "errors",
    "CollectionError": "errors",
    "BusyError": "errors",
    "TemplateError": "errors",
    "OutputError": "errors",
    "MissingExtraError": "errors",
    "write_tables": "export.formats",
    "Template": "extraction.template",
    "Page": "models",
    "MarkdownPage": "page.markdown",
    "Passage": "page.passages",
    "Verdict": "store.verdict",
    "Table": "tables.table",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sitesift' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sitesift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
