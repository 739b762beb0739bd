"""Small collections to search."""

from sitesift.api.search import search
from sitesift.models import Page
from sitesift.store.store import Store

SITE = "https://site.example/"


def page(text, title="", language="en"):
    return f'<html lang="{language}"><meta charset="utf-8"><title>{title}</title><p>{text}'


def shelve(folder, pages, **options):
    """`pages` maps a name under `SITE`, or a whole URL, to its HTML."""
    with Store.open(folder, write=True) as store, store.run("import"):
        for name, html in pages.items():
            store.add_page(Page(name if "://" in name else SITE + name, html.encode()), **options)
    return folder


def found(folder, query, limit=1000, **options):
    return [hit.url.removeprefix(SITE) for hit in search(folder, query, limit=limit, **options)]
