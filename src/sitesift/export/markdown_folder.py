"""A folder with a Markdown file for each page, kept in step with the collection."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from sitesift.errors import OutputError
from sitesift.export.overwriting import check_output, is_ours
from sitesift.files import replacing
from sitesift.page.markdown import MarkdownPage
from sitesift.store.store import Store

# With the hash and a folder's path, this stays within Windows' 260 characters.
_LONGEST_NAME_BYTES = 100
_FETCHED_AT = re.compile(rb'\nfetched_at: ".*')


@dataclass(slots=True)
class FolderChanges:
    """The names of the files, by what an export did with them."""

    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # their pages are gone
    edited: list[str] = field(default_factory=list)  # left alone, though their pages changed or are gone


def markdown_file(page: MarkdownPage, fetched_at: str) -> bytes:
    """With YAML front matter that says where it came from."""
    fields = {
        "url": page.url,
        "title": "".join(filter(str.isprintable, page.title)),
        "fetched_at": fetched_at,
    }
    matter = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return f"---\n{matter}---\n\n{page.markdown}\n".encode()


def file_name(url: str) -> str:
    """A readable name that depends on the URL alone. The hash parts URLs that would read the same."""
    address = re.sub(r"\.html?$", "", unquote(url.partition("://")[2]).lower())
    readable = re.sub(r"\W+", "-", address).encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip("-")
    return f"{readable or 'page'}-{hashlib.sha256(url.encode()).hexdigest()[:12]}.md"


def write_folder(
    store: Store, folder: Path, files: Iterable[tuple[str, bytes]], force: bool
) -> FolderChanges:
    """The collection notes what it wrote, and so knows its own files from edited ones and from others'."""
    if folder.is_file():
        raise OutputError(f"{folder} is a file. Name a folder, or a file that ends in .md.")
    note = store.folder / "exports" / f"{_digest(bytes(folder.resolve()))}.json"
    written: dict[str, str] = {}
    with suppress(OSError, ValueError):
        written = json.loads(note.read_bytes())
    live = {file_name(page.url) for page in store.pages()}
    gone = {*written, *(file_name(page.url) for page in store.pages(since=0) if page.gone)} - live
    for name in live - written.keys():
        check_output(folder / name, force=force)
    folder.mkdir(parents=True, exist_ok=True)
    changes = FolderChanges()
    try:
        for name, text in files:
            found, wanted = _digest_of(folder / name), _digest(text)
            if found == wanted:
                changes.unchanged.append(name)
            elif found and found != written.get(name, found) and not force:
                (changes.unchanged if written[name] == wanted else changes.edited).append(name)
                continue
            else:
                (folder / name).write_bytes(text)
                changes.written.append(name)
            written[name] = wanted
        for name in sorted(gone):
            if found := _digest_of(folder / name):
                if found != written.get(name, found) or not is_ours(folder / name):
                    changes.edited.append(name)
                    continue
                (folder / name).unlink()
                changes.removed.append(name)
            written.pop(name, None)
    finally:
        with suppress(OSError):  # a collection that is read-only can still be exported
            note.parent.mkdir(exist_ok=True)
            with replacing(note) as draft:
                draft.write_text(json.dumps(written))
    return changes


def _digest_of(file: Path) -> str | None:
    return _digest(file.read_bytes()) if file.is_file() else None


def _digest(text: bytes) -> str:
    """A page that was only fetched again is the same."""
    return hashlib.sha256(_FETCHED_AT.sub(b"", text, count=1)).hexdigest()[:16]
