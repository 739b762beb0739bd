"""The record of a collection: responses, links, the frontier and settings, in one SQLite file."""

from sitesift.store.database import FILE_NAME, is_collection
from sitesift.store.rows import Failure, Record, Run, StoredLink, StoredPage, StoredRef
from sitesift.store.store import Store

__all__ = [
    "FILE_NAME",
    "Failure",
    "Record",
    "Run",
    "Store",
    "StoredLink",
    "StoredPage",
    "StoredRef",
    "is_collection",
]
