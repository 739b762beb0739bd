"""Sitemaps, feeds, OAI-PMH, ascents and documents, from end to end."""

import gzip
from urllib.parse import parse_qsl

import pytest

from sitesift.store import Store
from tests.crawler.sites import XML, linked, page, redirect, urlset

DELETED = ' status="deleted"'
PDF = (200, b"%PDF-1.4 one", {"Content-Type": "application/pdf"})


def found_by(crawled):
    return {path: stored.found_by for path, stored in crawled.pages.items()}


def rss(*urls):
    items = "".join(f"<item><title>Post</title><link>{url}</link></item>" for url in urls)
    return (
        200,
        f'<rss version="2.0"><channel>{items}</channel></rss>',
        {"Content-Type": "application/rss+xml"},
    )


def test_sitemaps_named_by_robots_txt_are_read_once_each_through_cycles_and_damage(site, other, crawl):
    maps = [f"{site.url}/{name}" for name in ("index.xml", "a.xml.gz", "b.txt", "page.xml")]
    site.pages = {
        "/": page("home"),
        "/robots.txt": f"Sitemap: {maps[0]}",
        "/index.xml": urlset(*maps, tag="sitemapindex", entry="sitemap"),
        "/a.xml.gz": (
            200,
            gzip.compress(urlset(f"{site.url}/a", other.url)[1].encode()),
            {"Content-Type": "application/gzip"},
        ),
        "/b.txt": (200, f"{site.url}/b\n", {"Content-Type": "text/plain"}),
        "/page.xml": page("not a sitemap"),
        "/a": page("a"),
        "/b": page("b"),
    }
    crawled = crawl()
    assert found_by(crawled) == {"/": "start", "/a": "sitemap", "/b": "sitemap"}
    assert len(crawled.requests) == len(set(crawled.requests))
    assert not other.requests


def test_the_usual_sitemap_and_a_pages_feed_are_found_unless_the_strategy_is_links_only(site, crawl):
    site.pages = {
        "/": page("home", head='<link rel="alternate" type="application/rss+xml" href="/feed">'),
        "/sitemap.xml": urlset(f"{site.url}/a"),
        "/feed": rss(f"{site.url}/b"),
        "/a": page("a"),
        "/b": page("b"),
    }
    assert crawl(strategy="breadth-first").requests == ["/"]
    assert found_by(crawl()) == {"/": "start", "/a": "sitemap", "/b": "feed"}


def test_a_missing_sitemap_is_no_failure_and_costs_no_page_that_it_redirects_to(site, crawl):
    site.pages = {
        "/": page("home", "/a"),
        "/a": page("a", "/b"),
        "/b": page("b"),
        "/sitemap.xml": redirect("/b"),
    }
    crawled = crawl()
    assert crawled.paths == {"/", "/a", "/b"}
    assert not crawled.failures


@pytest.mark.parametrize(("listing", "kind"), [(urlset, "sitemap"), (rss, "feed")])
def test_a_listing_as_the_start_is_known_by_its_answer_and_speaks_for_its_host(site, crawl, listing, kind):
    site.pages = {"/news/": listing(f"{site.url}/a"), "/a": page("a", "/b"), "/b": page("b")}
    crawl("/news/", max_pages=1)
    assert found_by(crawl("/news/")) == {"/a": kind, "/b": "link"}


def test_a_feed_served_apart_from_its_site_gives_its_entries_and_no_more(site, other, crawl):
    site.pages = {"/feed": rss(f"{other.url}/a")}
    other.pages = {"/a": page("a", "/b")}
    assert crawl("/feed").paths == {f"{other.url}/a"}
    assert "/b" not in other.requests


def repository(batches):
    """`batches` maps a resumption token to its records, as (identifier, landing URL), and the next token."""
    busy = [True]

    def answer(request):
        query = dict(parse_qsl(request.path.partition("?")[2]))
        body = '<error code="badVerb"/>'
        if "resumptionToken" in query and busy and busy.pop():
            return 503, "", {"Retry-After": "0"}
        if query.get("verb") == "ListRecords":
            records, token = batches[query.get("resumptionToken")]
            body = "".join(
                f"<record><header{'' if url else DELETED}><identifier>{name}</identifier></header>"
                f'<metadata><dc xmlns="http://purl.org/dc/elements/1.1/"><title>{name}</title>'
                f"<identifier>{url}</identifier></dc></metadata></record>"
                for name, url in records
            )
            body = f"<ListRecords>{body}<resumptionToken>{token}</resumptionToken></ListRecords>"
        return 200, f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{body}</OAI-PMH>', XML

    return answer


def test_a_repository_gives_each_live_record_and_its_landing_page_and_paper(site, other, crawl, folder):
    batches = {
        None: ([("one", f"{other.url}/handle/1"), ("gone", "")], "a&amp;b=/+"),
        "a&b=/+": ([("two", f"{other.url}/handle/2")], "a&amp;b=/+"),
    }
    site.pages = {"/oai": repository(batches), "/one": page("one")}
    other.pages = {
        "/handle/1": redirect(f"{site.url}/one"),
        "/handle/2": redirect("/two"),
        "/two": page("two", "/unrelated", head='<meta name="citation_pdf_url" content="/bitstream">'),
        "/bitstream": PDF,
    }
    crawled = crawl("/oai", documents=True)
    assert found_by(crawled) == {"/one": "oai", f"{other.url}/two": "oai", f"{other.url}/bitstream": "link"}
    assert "/unrelated" not in other.requests
    with Store.open(folder) as store:
        assert [record.fields["title"] for record in store.records()] == [["one"], ["two"]]


def test_a_repository_with_no_records_is_no_failure(site, crawl):
    site.pages = {"/oai": (200, '<OAI-PMH><error code="noRecordsMatch"/></OAI-PMH>', XML)}
    assert crawl("/oai?verb=ListRecords&metadataPrefix=oai_dc").result.complete


def test_pdfs_are_stored_only_when_asked_for_even_on_a_later_run(site, crawl):
    site.pages = linked("/a.pdf") | {"/a.pdf": PDF}
    assert crawl().failures == {"/a.pdf": "not a page"}
    assert crawl(documents=True).pages["/a.pdf"].content_type == "application/pdf"


def test_the_ascent_goes_past_closed_folders_and_ignores_a_listings_sort_links(site, crawl):
    site.pages = {
        "/a/b/c/start.html": page("start"),
        "/a/b/c/": (403, ""),
        "/a/": page("Index of /a", "?C=N;O=D", "?C=M;O=A", "orphan.html"),
        "/a/orphan.html": page("orphan"),
    }
    crawled = crawl("/a/b/c/start.html")
    assert found_by(crawled) == {"/a/b/c/start.html": "start", "/a/": "ascent", "/a/orphan.html": "link"}
    assert not crawled.failures
    assert not any("?" in path for path in crawled.requests)
