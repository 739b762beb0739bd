"""Pages to serve, and a crawl of them to look into."""

import random
from dataclasses import dataclass
from urllib.parse import parse_qsl

from sitesift.api.crawl import crawl
from sitesift.cli.crawl_summary import crawl_summary
from sitesift.crawler.result import CrawlResult
from sitesift.store import Store

XML = {"Content-Type": "application/xml"}


def prose(seed):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("aeioubdklmnrst", k=6)) for _ in range(12))


def page(name, *links, head=""):
    """A page whose text no other name gives."""
    anchors = "".join(f'<a href="{link}">more</a>' for link in links)
    return (
        f"<!doctype html><head><title>{name}</title>{head}</head><h1>{name}</h1><p>{prose(name)}</p>{anchors}"
    )


def linked(*paths):
    """A home page, and a page for each of its links."""
    return {"/": page("home", *paths)} | {path: page(path) for path in paths}


def tree(size):
    """Pages that each link to three more."""
    paths = ["/", *(f"/p/{number}" for number in range(1, size))]
    return {path: page(path, *paths[3 * at + 1 : 3 * at + 4]) for at, path in enumerate(paths)}


def redirect(location, status=302, **headers):
    return status, "", {"Location": location} | headers


def urlset(*urls, tag="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return 200, f'<{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{tag}>', XML


@dataclass
class Crawled:
    """URLs on the site under test are given as paths."""

    result: CrawlResult
    summary: str
    pages: dict
    failures: dict  # their kinds
    requests: list  # of this run, less robots.txt

    @property
    def paths(self):
        return set(self.pages)


def run_crawl(site, folder, *starts, **options):
    site.requests.clear()
    urls = [
        site.url + start if str(start).startswith("/") and isinstance(start, str) else start
        for start in starts
    ]
    result = crawl(urls or f"{site.url}/", folder, **options)
    with Store.open(folder) as store:
        pages = {stored.url.removeprefix(site.url): stored for stored in store.pages()}
        failures = {failure.url.removeprefix(site.url): failure.kind for failure in store.failures()}
        assert len(pages) == result.pages
    requests = [path for path in site.requests if path != "/robots.txt"]
    return Crawled(result, "\n".join(crawl_summary(result)), pages, failures, requests)


def listing(numbers, *links, extra="", linked_items=True):
    """A table of lamps, and links given as `(href, text)`."""
    name = '<a href="/p/{0}">Lamp {1}</a>' if linked_items else "Lamp {1}"
    rows = "".join(f"<tr><td>{name.format(n, prose(n)[:13])}<td>{n}9.50" for n in numbers)
    anchors = " ".join(f'<a href="{href}">{text}</a>' for href, text in links)
    return (
        f"<!doctype html><title>Lamps</title><h1>Lamps</h1><table class=lamps>{rows}</table>{anchors}{extra}"
    )


def lamp(number, *links, head="", lang="en"):
    anchors = "".join(f'<a href="{link}">more</a>' for link in links)
    name = f"Lamp {prose(number)[:13]}"
    body = f"<h1>{name}</h1><p class=price>{number}9.50<p class=about>{prose((lang, number))}</p>{anchors}"
    return f"<!doctype html><html lang={lang}><title>{name}</title>{head}{body}"


def query_of(request):
    return dict(parse_qsl(request.path.partition("?")[2]))
