"""Opening a collection's file: only ours, only a format that we read, and one writer at a time."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from sitesift.errors import BusyError, CollectionError, OutputError, SitesiftError

FILE_NAME = "collection.sqlite"
FORMAT_VERSION = 1

_LOCK_NAME = ".lock"
_APPLICATION_ID = int.from_bytes(b"sift")
_LEFT_BY_FILE_MANAGERS = {".ds_store", "thumbs.db", "desktop.ini", "lost+found"}


def is_collection(folder: str | Path) -> bool:
    return (Path(folder) / FILE_NAME).is_file()


def connect_reader(folder: Path) -> sqlite3.Connection:
    if not is_collection(folder):
        raise CollectionError(f"{folder} is not a collection. Make one with sitesift harvest, crawl or add.")
    if _is_blank(folder):
        return _create(sqlite3.connect(":memory:", check_same_thread=False))
    db = connect_unchecked(folder)
    db.execute("PRAGMA query_only = ON")
    return db


def connect_writer(folder: Path) -> sqlite3.Connection:
    """Call with the folder's lock held."""
    blank = not is_collection(folder) or _is_blank(folder)
    db = connect_unchecked(folder)
    # With a write-ahead log readers work during a crawl, and a commit survives a kill without an fsync.
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA wal_autocheckpoint = 8000")  # pages of 4 KiB: each checkpoint waits for the disk
    db.execute("PRAGMA cache_size = -32000")  # KiB: holds the index of a few hundred thousand URLs
    return _create(db) if blank else db


def lock(folder: Path) -> sqlite3.Connection:
    """Claim the folder until the result is closed. The system frees SQLite's lock if this process dies."""
    refuse_foreign(folder)
    folder.mkdir(parents=True, exist_ok=True)
    held = sqlite3.connect(folder / _LOCK_NAME, timeout=0, check_same_thread=False)
    try:
        held.execute("PRAGMA journal_mode = OFF")
        held.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        held.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise BusyError(
            f"Another sitesift is already writing to {folder}. Wait for it to end, or choose another folder."
        ) from None
    return held


def explain(folder: Path, error: sqlite3.Error) -> SitesiftError | None:
    """The error in the user's terms, where its cause lies with the disk or the file."""
    path = folder / FILE_NAME
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return OutputError(
                f"Cannot write {path}: the disk is full or failing ({error}). "
                "Free some space and run the same command again; it resumes."
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return CollectionError(
                f"{path} is damaged or is not a sitesift collection. Choose another folder."
            )
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return CollectionError(f"Cannot open {path}: {error}. Check the folder's permissions.")
        case sqlite3.SQLITE_BUSY:
            return BusyError(f"Another program has locked {path}. Close it and try again.")
    return None


def connect_unchecked(folder: Path) -> sqlite3.Connection:
    path = (folder / FILE_NAME).resolve()
    # A write-ahead log needs files beside the database, which a read-only folder cannot take.
    frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
    target = f"{path.as_uri()}?immutable=1" if frozen else path
    return sqlite3.connect(target, uri=frozen, timeout=30, check_same_thread=False)


def _create(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript(
        f"""BEGIN;
        {Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")}
        INSERT INTO settings VALUES ('id', json_quote(lower(hex(randomblob(16)))));
        PRAGMA application_id = {_APPLICATION_ID};
        PRAGMA user_version = {FORMAT_VERSION};
        COMMIT;"""
    )
    return db


def _is_blank(folder: Path) -> bool:
    """Whether the file is as a kill during its creation leaves it. Raises if it is not ours to read."""
    with closing(connect_unchecked(folder)) as db:
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if not tables:
        return True
    if application != _APPLICATION_ID:
        raise CollectionError(f"{folder / FILE_NAME} is not a sitesift collection. Choose another folder.")
    if version != FORMAT_VERSION:
        raise CollectionError(
            f"{folder} has format version {version}, and this sitesift reads version {FORMAT_VERSION}. "
            "Upgrade sitesift, or choose another folder."
        )
    return False


def refuse_foreign(folder: Path) -> None:
    if is_collection(folder):
        _is_blank(folder)
    elif folder.is_dir():
        if {entry.name.lower() for entry in folder.iterdir()} - _LEFT_BY_FILE_MANAGERS - {_LOCK_NAME}:
            raise CollectionError(
                f"{folder} holds other files and is not a collection. Choose a new or empty folder."
            )
    elif folder.exists():
        raise CollectionError(f"{folder} is a file, not a folder. Choose a new or empty folder.")
