"""Fetch a site into a collection."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from sitesift.cluster.session import on_cluster, worker_for
from sitesift.crawler.crawler import Crawler
from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.result import CrawlResult
from sitesift.crawler.run_setup import SETTINGS, last_starts, with_remembered
from sitesift.crawler.starts import default_folder, read_starts
from sitesift.crawler.verdict import judge_crawl
from sitesift.crawler.worker import OpenWorker
from sitesift.errors import InputError, SitesiftError
from sitesift.keywords import CrawlKeywords
from sitesift.log import log
from sitesift.models import OnProgress, no_progress
from sitesift.net.access import grant_access
from sitesift.store import Store, is_collection
from sitesift.store.addresses import Addresses
from sitesift.store.verdict import last_verdict, save_verdict
from sitesift.url_secrets import Secrets
from sitesift.urls import origin_of, typed_url, without_userinfo

Starts: TypeAlias = str | Path | Iterable[str | Path]


def crawl(
    urls: Starts,
    folder: str | Path | None = None,
    *,
    fields: Sequence[str] = (),
    cluster: str | None = None,
    on_progress: OnProgress = no_progress,
    stop: threading.Event | None = None,
    **options: Unpack[CrawlKeywords],
) -> CrawlResult:
    """Crawl from URLs, or from text files that list them. The same call again resumes.

    Each option is the flag of the same name. Setting `stop`, like Ctrl-C, ends the run early and cleanly.
    """
    chosen = CrawlOptions(fields=fields, **options)
    starts = read_starts([urls] if isinstance(urls, str | Path) else urls)
    if first := next(iter([*starts, *map(typed_url, chosen.like)]), None):
        folder = folder or default_folder(first)
    elif not (folder and is_collection(folder)):
        raise _nowhere_to_start()
    with on_cluster(cluster), Store.open(folder, write=True) as store:
        return crawl_into(store, starts, chosen, on_progress=on_progress, stop=stop)


def crawl_into(
    store: Store,
    urls: Iterable[str | Path],
    options: CrawlOptions,
    *,
    on_progress: OnProgress = no_progress,
    stop: threading.Event | None = None,
    open_worker: OpenWorker = worker_for,
    for_tables: bool = False,
) -> CrawlResult:
    """`crawl`, for a caller that holds the collection open. With no URLs it goes on with the last crawl.

    `for_tables` leaves pages that give no rows, where a crawl for search or Markdown would fetch them.
    """
    secrets = Secrets()
    starts = _without_secrets(store, secrets, read_starts(urls))
    options = replace(options, like=_without_secrets(store, secrets, [*map(typed_url, options.like)]))
    goes_on = not (starts or options.like)
    options = with_remembered(options, store, all_options=options.refresh or goes_on)
    starts = [*(store.setting("starts", []) if goes_on else starts), *map(typed_url, options.like)]
    if not starts:
        raise _nowhere_to_start()
    access = grant_access(starts, options.headers, options.cookies, public_only=options.public_only)
    access = replace(access, secrets=secrets, starts=tuple(map(without_userinfo, starts)))
    if goes_on:  # the headers are for the site that was named last
        latest = set(map(origin_of, last_starts(store)))
        access = replace(
            access, headers={at: sent if at in latest else {} for at, sent in access.headers.items()}
        )
    halt = stop or threading.Event()
    with _undoing_a_failed_start(store, starts, options):
        with store.run("refresh" if options.refresh else "crawl") as run:
            crawler = Crawler(store, run, starts, options, access, goes_on=goes_on, for_tables=for_tables)
            result = _block_on(lambda: crawler.run(open_worker, halt, on_progress), halt)
        failure = crawler.failure(result)
        verdict = judge_crawl(store, result, refresh=options.refresh, failure=failure)
        save_verdict(store, verdict)
        log.log(logging.INFO if verdict.complete else logging.WARNING, "%s", verdict)
        if failure:
            raise failure
    return replace(result, verdict=verdict)


def _without_secrets(store: Store, secrets: Secrets, urls: list[str]) -> list[str]:
    """A page that an earlier release stored under its whole address keeps that, or it would come twice."""
    hidden = Secrets().hide_in_starts(urls)
    kept = [url for url, shown in zip(urls, hidden, strict=True) if url != shown]
    return urls if any(store.page_at(without_userinfo(url)) for url in kept) else secrets.hide_in_starts(urls)


@contextmanager
def _undoing_a_failed_start(store: Store, starts: list[str], options: CrawlOptions) -> Iterator[None]:
    """New URLs or a new form that give no page leave a collection with its sites, flags and verdict."""
    settings = {name: store.setting(name) for name in SETTINGS}
    pages, verdict = store.page_count(), last_verdict(store)
    try:
        yield
    except SitesiftError:
        is_new = not set(map(without_userinfo, starts)) <= set(settings["starts"] or ())
        is_new |= [*options.form] != (settings["options"] or {}).get("form", [])
        if verdict and is_new and 0 < pages == store.page_count():
            Addresses(store.db, store.runs()[-1].id).forget_run()
            for name, value in (settings | {"replan": True}).items():
                store.set_setting(name, value)
            save_verdict(store, verdict)
        raise


def _nowhere_to_start() -> SitesiftError:
    return InputError("There is nowhere to start. Give a URL, or a text file with a URL on each line.")


def _block_on(work: Callable[[], Coroutine[Any, Any, CrawlResult]], stop: threading.Event) -> CrawlResult:
    """In a thread of its own, since this one may have a running loop, and so that Ctrl-C tears nothing."""
    with ThreadPoolExecutor(1, "crawl") as pool:
        future = pool.submit(contextvars.copy_context().run, lambda: asyncio.run(work()))
        while not future.done():
            try:
                wait([future], timeout=0.2)  # on Windows, Ctrl-C cannot break an endless wait
            except KeyboardInterrupt:
                stop.set()
        return future.result()
