"""What a harvest's sources and output mean."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.starts import default_folder, is_url_list, read_starts
from sitesift.errors import CollectionError, InputError
from sitesift.export.formats import check_tables_output
from sitesift.sources.inputs import list_inputs
from sitesift.store import is_collection

Sources: TypeAlias = str | Path | Iterable[str | Path]

_EXPORTS = (".xlsx", ".csv", ".jsonl", ".parquet", ".sqlite", ".db")
# With no scheme, "shop.example/lamps" is an address, and "lamps.html" a file that is missing.
_ADDRESS = re.compile(
    r"https?:|(?![\w.-]+\.(?:m?html?|mht|warc|wacz|har|pdf|zip|tar|t?gz|xz|bz2)$)"
    r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class HarvestPlan:
    folder: Path
    urls: list[str]
    paths: list[str]
    crawls: bool
    export: Path | None  # `-o shop.xlsx` asks for that file, with the collection beside it in shop/
    inputs: list[str | Path | None]  # all that the run reads, which the export may not replace


def plan_harvest(
    sources: Sources, output: str | Path | None, options: CrawlOptions, *, force: bool
) -> HarvestPlan:
    """It refuses what it can before any folder is made."""
    given = [sources] if isinstance(sources, str | Path) else list(sources)
    urls = read_starts(filter(_is_start, given))
    paths = [str(source) for source in given if not _is_start(source)]
    list_inputs(paths)
    inputs = [*given, *options.like, options.cookies]
    folder, export = Path(output) if output else None, None
    if folder and folder.suffix.lower() in _EXPORTS and not folder.is_dir():
        check_tables_output(folder, None, [*inputs, folder.with_suffix("")], force=force)
        folder, export = folder.with_suffix(""), folder
    if folder is None:
        folder = _default_folder(urls + read_starts(options.like), paths)
    paths = [path for path in paths if Path(path).resolve() != folder.resolve()]
    if not (urls or paths or options.like or is_collection(folder)):
        raise CollectionError(
            f"{folder} is not a collection. Give a URL to harvest, or another folder for -o."
        )
    asks_for_a_crawl = not paths and options != CrawlOptions(fields=options.fields)
    return HarvestPlan(folder, urls, paths, bool(urls or options.like or asks_for_a_crawl), export, inputs)


def _is_start(source: str | Path) -> bool:
    if os.path.exists(source):  # noqa: PTH110 (never raises, even for a URL too long to be a path)
        return is_url_list(source)
    return isinstance(source, str) and bool(_ADDRESS.match(source))


def _default_folder(urls: list[str], paths: list[str]) -> Path:
    if urls:
        return default_folder(urls[0])
    if not paths:
        raise InputError("There is nothing to harvest. Give a URL, saved pages or a WARC file.")
    first = Path(paths[0])
    return first if is_collection(first) else Path(f"{first.resolve().name.split('.')[0] or 'pages'}-harvest")
