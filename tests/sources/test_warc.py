import gzip
from itertools import accumulate

import brotlicffi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.sources.inputs import find_pages
from tests.sources.warcs import record, response, revisit

HTML = "Content-Type: text/html"
CHUNKED = "Transfer-Encoding: chunked"
BODY = b"<html><p>Brass lamp</p>"
BODIES = {f"http://shop.test/{number}": b"<p>Lamp %d</p>" % number for number in range(4)}
RECORDS = [response(url, body) for url, body in BODIES.items()]
PACKINGS = {
    "plain": b"".join,
    "gzip by record": lambda records: b"".join(map(gzip.compress, records)),
    "gzip as a whole": lambda records: gzip.compress(b"".join(records)),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warcs")

    def pages_and_problems(*files):
        paths = [folder / f"{number}.warc" for number in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        problems = []
        return [(ref.url, ref.load().body) for ref in find_pages(paths, problems.append)], problems

    return pages_and_problems


def chunks(data):
    return (
        b"".join(b"%x;x=y\r\n%s\r\n" % (len(part), part) for part in (data[:5], data[5:]))
        + b"0\r\nA: b\r\n\r\n"
    )


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_both_versions_are_read_however_they_are_packed(read, packing, version):
    records = [response(f"<{url}>", body, version=version) for url, body in BODIES.items()]
    assert read(PACKINGS[packing](records)) == (list(BODIES.items()), [])


@pytest.mark.parametrize(
    ("payload", "headers"),
    [
        (chunks(BODY), ["transfer-encoding: Chunked"]),
        (chunks(gzip.compress(BODY)), [CHUNKED, "Content-Encoding: gzip"]),
        (brotlicffi.compress(BODY), ["Content-Encoding: br"]),
        (BODY, [CHUNKED, "Content-Encoding: gzip"]),
    ],
    ids=["chunked", "chunked gzip", "brotli", "decoded by the archiver"],
)
def test_codings_are_undone(read, payload, headers):
    assert read(record("http://shop.test/", payload, HTML, *headers)) == ([("http://shop.test/", BODY)], [])


@pytest.mark.parametrize(
    "partial",
    [
        record("http://shop.test/", BODY, Truncated="length"),
        record("http://shop.test/", BODY, HTML, "Content-Length: 999"),
        record("http://shop.test/", chunks(BODY)[:-20], HTML, CHUNKED),
        record("http://shop.test/", gzip.compress(BODY)[:-9], HTML, "Content-Encoding: gzip"),
    ],
    ids=["marked", "short", "chunked", "gzip"],
)
def test_a_page_captured_in_part_is_reported_and_the_rest_are_read(read, partial):
    pages, problems = read(partial + RECORDS[0])
    assert (len(pages), [problem.kind for problem in problems]) == (1, ["truncated"])


def test_only_pages_are_taken(read):
    others = [
        record("http://shop.test/", kind="request"),
        record("http://shop.test/gone", BODY, status=404),
        record("http://shop.test/old", BODY, status=301),
        record("http://shop.test/a.png", b"\x89PNG", "Content-Type: image/png"),
        record("dns:shop.test", b"127.0.0.1"),
    ]
    assert read(b"".join(others)) == ([], [])


@pytest.mark.parametrize("step", [1, -1], ids=["original first", "revisit first"])
def test_a_revisit_takes_its_body_from_any_file_and_doubles_nothing(read, step):
    files = [
        response("http://shop.test/a", BODY),
        revisit("http://shop.test/b", BODY) + revisit("http://shop.test/a", BODY),
    ]
    assert read(*files[::step]) == ([("http://shop.test/a", BODY), ("http://shop.test/b", BODY)], [])


def test_a_revisit_never_takes_another_version_of_its_page(read):
    later = revisit("http://shop.test/b", b"<p>Other", Refers_To_Target_URI="http://shop.test/a")
    pages, problems = read(response("http://shop.test/a", BODY) + later)
    assert (len(pages), [problem.kind for problem in problems]) == (1, ["revisit"])


def test_a_file_cut_anywhere_gives_its_whole_records_and_says_where_it_broke(read):
    whole = b"".join(RECORDS)
    starts = [0, *accumulate(map(len, RECORDS))]
    for length in range(5, len(whole)):
        count = sum(end - 4 <= length for end in starts[1:])
        pages, problems = read(whole[:length])
        assert pages == list(BODIES.items())[:count]
        if length > starts[count]:
            assert f"truncated at record {count + 1} (byte {starts[count]:,} " in problems[0].reason


def test_a_cut_gzip_file_gives_its_whole_records(read):
    pages, (problem,) = read(PACKINGS["gzip by record"](RECORDS)[:-40])
    assert pages == list(BODIES.items())[:3]
    assert "truncated at record 4" in problem.reason


def test_a_header_without_end_is_refused(read):
    pages, (problem,) = read(gzip.compress(RECORDS[0] + b"WARC/1.0\r\n" + b"A: b\r\n" * 2_000_000, 1))
    assert (len(pages), "damaged at record 2" in problem.reason) == (1, True)


@given(st.sampled_from(list(PACKINGS)), st.integers(0, 900), st.binary(min_size=1))
def test_damage_never_raises(read, packing, place, noise):
    data = PACKINGS[packing](RECORDS)
    pages, problems = read(data[:place] + noise + data[place + len(noise) :])
    assert pages or problems
