"""Start URLs, typed or listed in a file."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sitesift.errors import InputError
from sitesift.urls import host_of, typed_url, without_userinfo

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".urls", ".lst")
_PATH = re.compile(r"[./\\~]|[A-Za-z]:[/\\]")
_BARE_ADDRESS = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d][\w-]+|localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_WEB_ADDRESS = re.compile(r"https?:", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*")


def is_url_list(path: str | Path) -> bool:
    """Whether a source names a file of start URLs, as against a saved page."""
    return str(path).lower().endswith(_LIST_SUFFIXES) and os.path.isfile(path)  # noqa: PTH113 (never raises)


def read_starts(sources: Iterable[str | Path]) -> list[str]:
    """Absolute URLs, with any `user:password@` still in them."""
    return [url for source in sources for url in _from_source(source)]


def default_folder(url: str) -> Path:
    """`example-com` for `https://www.example.com/`: safe on every system, and never read back as a URL."""
    words = re.findall(r"[a-z0-9]+", host_of(without_userinfo(url)).removeprefix("www."))
    return Path("-".join(words if len(words) > 1 else [*words, "site"])[:100])


def _from_source(source: str | Path) -> list[str]:
    text = str(source)
    if os.path.isfile(text):  # noqa: PTH113 (never raises, even for a URL too long to be a path)
        return _from_file(Path(text))
    names_a_list = text.lower().endswith(_LIST_SUFFIXES) and not ("/" in text and _is_address(text))
    if isinstance(source, Path) or names_a_list or _PATH.match(text):
        shown = re.sub(r"[^/]*:[^/]*@", "", text)
        raise InputError(f"There is no file {shown}. Give a URL, or a text file with a URL on each line.")
    return [typed_url(text)]


def _from_file(path: Path) -> list[str]:
    urls: list[str] = []
    try:
        for number, cells in enumerate(_rows(path), 1):
            address = next(filter(_WEB_ADDRESS.match, cells), None) or next(filter(_is_address, cells), None)
            if address:
                urls.append(typed_url(address))
            elif any(cells) and (urls or any(":/" in cell for cell in cells)):  # else a title or header row
                raise InputError(
                    f"Line {number} of {path} holds no web address. Mend it, or start it with #."
                )
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not UTF-8 text. Save it as that, with a URL on each line.") from None
    if not urls:
        raise InputError(f"{path} lists no URLs. Put one on each line; for saved pages use sitesift add.")
    return urls


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig") as file:
        lines = [_COMMENT.sub("", line) for line in file]
    # A URL may hold commas, so only a spreadsheet's file is split at them.
    marks = "\t;," if path.suffix.lower() == ".csv" else "\t"
    delimiter = max(marks, key=lambda mark: sum(mark in line for line in lines))
    for line in lines:
        yield [
            cell.strip(" \u00a0\u200b\ufeff") for cell in next(csv.reader([line], delimiter=delimiter), [])
        ]


def _is_address(text: str) -> bool:
    return bool(_WEB_ADDRESS.match(text) or _BARE_ADDRESS.match(text))
