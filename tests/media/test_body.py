import gzip
import random
import tracemalloc
import zlib

import brotlicffi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.media.body import BadBody, BodyReader
from sitesift.media.kinds import kind_of, true_type
from sitesift.zstd import zstd

CODINGS = [
    ("gzip", gzip.compress),
    ("GZIP", lambda body: gzip.compress(body[:5]) + gzip.compress(body[5:])),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", lambda body: brotlicffi.compress(body, quality=2)),
    ("zstd", lambda body: zstd.compress(body[:5]) + zstd.compress(body[5:])),
    ("gzip, br", lambda body: brotlicffi.compress(gzip.compress(body), quality=2)),
]


def read(data, coding="", piece=65536, content_type="text/html"):
    reader = BodyReader(content_type, coding, {"html"})
    for start in range(0, len(data), piece):
        reader.feed(data[start : start + piece])
    return reader.finish()[1]


@given(
    st.sampled_from(CODINGS), st.text(min_size=1), st.integers(1, 20_000), st.sampled_from([7, 500, 65536])
)
def test_any_coding_in_any_pieces_gives_the_body_back(coding, text, repeats, piece):
    body = b"<p>" + text.encode() * repeats
    assert read(coding[1](body), coding[0], piece) == body


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_a_compressed_body_that_ends_early_is_not_whole(coding, compress):
    with pytest.raises(BadBody, match="ends early"):
        read(compress(b"<p>" + random.Random(0).randbytes(3000).hex().encode())[:-30], coding)


@pytest.mark.parametrize(("coding", "compress"), [CODINGS[0], *CODINGS[-3:]])
def test_a_bomb_is_cut_off_near_the_limit(coding, compress):
    bomb = compress(b"<p>" + b" " * 80_000_000)
    tracemalloc.start()
    with pytest.raises(BadBody, match="20 MiB"):
        read(bomb, coding)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000


@pytest.mark.parametrize(
    ("content_type", "body", "kind"),
    [
        ("text/html", b"Just words", "html"),
        ("text/html", b"", "html"),
        ("", b"\xef\xbb\xbf <!-- saved -->\n<!DOCTYPE html>", "html"),
        ("", "<html>".encode("utf-16"), "html"),
        ("text/html; charset=UTF-16LE", "Words first".encode("utf-16-le"), "html"),
        ("application/xml", b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">', "html"),
        ("text/html", b'\n<?xml version="1.0"?><sm:urlset>', "xml"),
        ("text/plain", b"<html>", "text"),
        ("application/octet-stream", b"%PDF-1.7", "pdf"),
        ("text/html", b"\x89PNG\r\n", "other"),
        ("text/html", random.Random(0).randbytes(2000), "other"),
        ("application/force-download", b"<?xml version='1.0'?><urlset>", "xml"),
        ("application/x-download", b"%PDF-1.7", "pdf"),
        ("application/msword", b"<html>", "other"),
        ("application/xml", "<rss>".encode("utf-16-be"), "xml"),
        ("text/html", b"https://shop.test/a\nhttps://shop.test/b", "text"),
        ("application/vnd.api+json", b"[]", "json"),
        ("text/html", b'[{"id": 1}]', "json"),
        ("image/svg+xml", b"<svg>", "other"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_kind_comes_from_the_label_and_the_first_bytes(content_type, body, kind):
    assert kind_of(content_type, body) == kind


def test_a_mislabelled_page_keeps_its_charset():
    assert true_type("application/xml; charset=koi8-r", "html") == "text/html; charset=koi8-r"
