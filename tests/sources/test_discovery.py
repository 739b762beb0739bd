import gzip
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.sources.discovery import read_listing

HERE = "http://shop.test/sitemap.xml"
A, B = "http://shop.test/a?x=1&y=2", "http://shop.test/b?x=1&y=2"
OAI = "http://papers.test/oai"
FIRST = f"{OAI}?verb=ListRecords&metadataPrefix=oai_dc"


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="{namespace}">{entries}</urlset>'


def escaped(url):
    return url.replace("&", "&amp;")


def urls(body):
    return [entry.url for entry in read_listing(HERE, body.encode() if isinstance(body, str) else body).pages]


PLAIN = urlset(escaped(A), escaped(B))
FORMS = {
    "plain": PLAIN,
    "bare ampersand": urlset(A, escaped(B)),
    "cdata": urlset(f"\n <![CDATA[{A}]]>\n", f"<![CDATA[{B}]]>"),
    "leading space": "\ufeff\n  " + PLAIN,
    "gzip": gzip.compress(PLAIN.encode()),
    "utf-16": PLAIN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16, no mark": PLAIN.replace("UTF-8", "UTF-16").encode("utf-16-be"),
    "only said to be utf-16": PLAIN.replace("UTF-8", "UTF-16"),
    "utf-16 text": f"{A}\n{B}".encode("utf-16"),
    "past gb2312": PLAIN.replace("UTF-8", "GB2312").replace("<url>", "<url><t>镕</t>").encode("gbk"),
    "past ascii": PLAIN.replace("UTF-8", "US-ASCII").replace("<url>", "<url><t>é</t>"),
    "unknown charset": PLAIN.replace("UTF-8", "nonsense"),
    "not links": urlset("file:///etc/hosts", escaped(A), "", "http://[", escaped(B)),
    "images": PLAIN.replace("<url>", "<url><image xmlns='i'><loc>/i.png</loc></image>"),
    "stray byte": PLAIN.replace("<url>", "<url><t>café</t>").encode("latin-1"),
    "stray bracket": PLAIN.replace("<url>", "<url><t>a < b</t>"),
    "cut short": urlset(escaped(A), escaped(B), "http://shop.test/cdef")[:-23],
    "text": f"\ufeff{A}\r\n\r\n# note\r\n {B}",
    "gzipped text": gzip.compress(f"{A}\n{B}\n".encode()),
    "rss": f"<rss><channel><link>/</link><item><title>A&nbsp;&mdash;</title><link>{A}</link></item>"
    f"<item><guid>{escaped(B)}</guid></item><item><guid isPermaLink='false'>http://x</guid></item></channel></rss>",
    "rdf": f"<r:RDF xmlns:r='r' xmlns='s'><item><link>{A}</link></item><item><link>{B}</link></item></r:RDF>",
    "atom": "<feed xmlns='http://www.w3.org/2005/Atom' xml:base='/deep/'><link href='/'/>"
    "<entry><link rel='enclosure' href='/a.mp3'/><link href='../a?x=1&amp;y=2'/></entry>"
    f"<entry><link rel='alternate' href='{B}'/></entry></feed>",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_sitemap_gives_the_same_pages(form):
    assert urls(FORMS[form]) == [A, B]


def test_an_index_leads_to_more_sitemaps():
    listing = read_listing(HERE, b"<sitemapindex><sitemap><loc>/one.xml.gz</loc></sitemap></sitemapindex>")
    assert (listing.pages, listing.more) == ((), ("http://shop.test/one.xml.gz",))


def test_a_feed_gives_each_entrys_words_and_its_older_pages():
    feed = b"""<feed><link rel="next" href="?page=2"/><entry><title>Brass &amp; tin</title><link href="/a"/>
        <summary>&lt;p>Two lamps&lt;/p></summary></entry></feed>"""
    listing = read_listing(HERE, feed)
    assert (listing.kind, listing.more) == ("feed", (f"{HERE}?page=2",))
    assert listing.pages[0].text == "Brass & tin Two lamps"


@pytest.mark.parametrize(
    "body", [b"", b"<!DOCTYPE html><p>Not found", b"Not found", gzip.compress(b"\0" * 9999)]
)
def test_anything_else_is_no_listing(body):
    assert read_listing(HERE, body) is None


@pytest.mark.parametrize("padding", ["", "<!--" + " " * 2000 + "-->"])
def test_entities_are_never_expanded(tmp_path, padding):
    (secret := tmp_path / "secret").write_text("s3cret")
    laughs = "".join(f'<!ENTITY l{n + 1} "{f"&l{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE urlset [<!ENTITY f SYSTEM "{secret.as_uri()}"><!ENTITY l0 "lol">{laughs}]>'
    body = urlset("/&f;", "/&l12;", escaped(A)).replace("?><", f"?>{padding}{doctype}<", 1)
    assert urls(body) == ["http://shop.test/&f;", "http://shop.test/&l12;", A]


def test_a_sitemap_is_read_up_to_its_limits():
    listing = read_listing(HERE, urlset(*(f"/{number}" for number in range(50_001))).encode())
    assert (len(listing.pages), "50,000" in listing.problem) == (50_000, True)
    assert "50 MiB" in read_listing(HERE, gzip.compress(b"<urlset>" + b" " * 60_000_000, 1)).problem


@given(
    st.sampled_from([form for form in FORMS.values() if isinstance(form, str)]),
    st.integers(0, 200),
    st.binary(),
)
def test_damage_never_raises_or_gives_anything_but_web_addresses(form, place, noise):
    body = form.encode()
    listing = read_listing(HERE, body[:place] + noise + body[place:])
    assert listing is None or all(entry.url.startswith("http") for entry in listing.pages)


def oai(content):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{content}</OAI-PMH>'.encode()


def record(name, *identifiers):
    fields = "<dc:title>On brass</dc:title><dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator>"
    fields += "".join(f"<dc:identifier>{identifier}</dc:identifier>" for identifier in identifiers)
    return (
        f"<record><header><identifier>{name}</identifier><datestamp>2020-01-02</datestamp></header>"
        f"<metadata><o:dc xmlns:o='o' xmlns:dc='dc'>{fields}</o:dc></metadata></record>"
    )


@pytest.mark.parametrize(
    "query", ["", "?verb=Identify", "?verb=ListRecords", "?verb=ListRecords&metadataPrefix=marc"]
)
def test_any_answer_of_a_repository_leads_to_its_records(query):
    assert read_listing(OAI + query, oai("<error code='badVerb'/>")).more == (FIRST,)


def test_live_records_come_once_and_deleted_ones_apart():
    gone = "<record><header status='deleted'><identifier>oai:2</identifier></header></record>"
    listing = read_listing(
        FIRST, oai(f"<ListRecords>{record('oai:1') * 2}{gone}<resumptionToken/></ListRecords>")
    )
    assert [each.fields for each in listing.records] == [{"title": ["On brass"], "creator": ["Ann", "Bo"]}]
    assert (listing.deleted, listing.more, listing.repository) == (("oai:2",), (), OAI)


def test_a_resumption_token_is_escaped_and_not_followed_twice():
    answer = oai("<ListRecords><resumptionToken>a/b+c &amp;d=#%</resumptionToken></ListRecords>")
    (following,) = read_listing(FIRST, answer).more
    assert parse_qs(urlsplit(following).query) == {
        "verb": ["ListRecords"],
        "resumptionToken": ["a/b+c &d=#%"],
    }
    assert read_listing(following, answer).more == ()


def test_no_records_is_an_end_and_other_errors_are_told():
    assert read_listing(FIRST, oai("<error code='noRecordsMatch'/>")).problem == ""
    assert "badResumptionToken" in read_listing(FIRST, oai("<error code='badResumptionToken'/>")).problem


@pytest.mark.parametrize(
    ("identifiers", "landing"),
    [
        (["http://papers.test/1.pdf", "doi:10.1/x", "http://papers.test/1"], "http://papers.test/1"),
        (["ISBN 1", "10.1/x"], "https://doi.org/10.1/x"),
        (["https://doi.org/10.1/x", "hdl:20/1"], "https://hdl.handle.net/20/1"),
        (["urn:nbn:1", "file:///etc/hosts"], None),
    ],
)
def test_the_landing_page_is_the_nearest_web_address(identifiers, landing):
    assert read_listing(FIRST, oai(record("oai:1", *identifiers))).records[0].landing_url == landing
