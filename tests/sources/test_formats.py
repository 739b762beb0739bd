import base64
import gzip
import io
import json
import pickle
import random
import tarfile
import zipfile
from email import policy
from email.message import EmailMessage

import pytest
from warcio import ArchiveIterator

import sitesift
from sitesift.page.text import read_text
from sitesift.sources import archives
from sitesift.sources.inputs import find_pages
from tests.sources.warcs import response

PAGE = b"<!doctype html><p>Lamp"
URL = "https://shop.test/lamps"


def mhtml(text, url=URL, charset="utf-8", cte="quoted-printable"):
    message = EmailMessage(policy.SMTP)
    message["Date"] = "Tue, 2 Jan 2024 03:04:05 +0100"
    message.add_related(f"<p>{text}", "html", charset, cte, headers=[f"Content-Location: {url}"])
    message.add_related("<p>Advert", "html", headers=["Content-Location: https://ads.test/"])
    return message.as_bytes()


def entry(url, status=200, mime="text/html", headers=(), **content):
    answer = {
        "status": status,
        "headers": [{"name": n, "value": v} for n, v in headers],
        "content": {"mimeType": mime, **content},
    }
    return {"startedDateTime": "2024-01-02T03:04:05.000Z", "request": {"url": url}, "response": answer}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}}).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, mode=""):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{mode}") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def pages_and_problems(files):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        problems = []
        refs = pickle.loads(pickle.dumps(list(find_pages([tmp_path], problems.append))))
        return [ref.load() for ref in refs], problems

    return pages_and_problems


@pytest.mark.parametrize(
    ("charset", "cte"), [("utf-8", "quoted-printable"), ("koi8-r", "base64"), ("utf-8", "8bit")]
)
def test_mhtml_gives_its_page_under_its_address_and_not_its_frames(read, charset, cte):
    (page,), problems = read({"a.mht": mhtml("Лампа " * 30, charset=charset, cte=cte)})
    assert (page.url, read_text(page)[1].split(), problems) == (URL, ["Лампа"] * 30, [])


def test_two_mhtml_files_from_one_address_both_stay(read, tmp_path):
    (first, second), _ = read({"1.mhtml": mhtml("One"), "2.mhtml": mhtml("Two")})
    assert (first.url, second.url) == (URL, (tmp_path / "2.mhtml").as_uri())
    assert second.body.startswith(f"<!-- saved from url=(0023){URL} -->".encode())


def test_har_gives_its_pages_and_names_what_it_lacks(read):
    entries = (
        entry(f"{URL}/1", mime="text/html; charset=latin1", text="<meta charset=latin1><p>Größe"),
        entry(
            f"{URL}/2",
            mime="text/html; charset=latin1",
            text=base64.b64encode(b"<p>\xe9").decode(),
            encoding="base64",
        ),
        entry(f"{URL}/3", size=900),
        entry(f"{URL}/4", text="<p>" + "a" * 2**20, size=2**21),
        entry(f"{URL}/5", 404, text="<p>Gone"),
        entry(f"{URL}.js", mime="text/javascript", text="<!-- 1"),
        {"request": 1},
    )
    pages, problems = read({"a.har": b"\xef\xbb\xbf" + har(*entries)})
    assert [(page.url[-1], read_text(page)[1]) for page in pages] == [("1", "Größe"), ("2", "é")]
    assert [problem.kind for problem in problems] == ["no body", "truncated", "damaged"]


def test_json_is_read_from_a_capture_that_has_no_pages(read):
    answer = entry(f"{URL}.json", mime="application/json", text='[{"name": "Lamp"}]')
    assert [page.url for page in read({"a.har": har(answer)})[0]] == [f"{URL}.json"]
    assert [page.url for page in read({"a.har": har(answer, entry(URL, text="<p>Lamp"))})[0]] == [URL]


def test_no_secret_in_a_har_file_is_stored_or_exported(tmp_path):
    secrets = [
        (name, "s3cret") for name in ("Set-Cookie", "X-Auth-Token", "x-csrf-token", "X-WP-Nonce", "X-Api-Key")
    ]
    page = entry("https://ann:s3cret@shop.test/", headers=[*secrets, ("ETag", "1")], text="<p>Lamp")
    (tmp_path / "a.har").write_bytes(har(page))
    sitesift.add(tmp_path / "a.har", tmp_path / "shop")
    sitesift.export_pages(tmp_path / "shop", tmp_path / "shop.warc")
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.glob("shop*/*.sqlite*"))
    exported = (tmp_path / "shop.warc").read_bytes()
    assert b"s3cret" not in exported
    assert [r.http_headers["ETag"] for r in ArchiveIterator(io.BytesIO(exported)) if r.http_headers] == ["1"]


FOLDER = {
    "s/p10.html": PAGE,
    "s/p2-Dateien/ad.html": PAGE,
    "s/p2.html": PAGE,
    "s/q.mhtml": mhtml("Lamp"),
    "s/a.css": b"p{}",
    "__MACOSX/s/._p2.html": b"\0",
    "s/r.warc.gz": b"".join(gzip.compress(response(f"{URL}/{n}", PAGE + b"%d" % n)) for n in (1, 2)),
}
ARCHIVES = {
    "a.zip": zipped(FOLDER),
    "a.wacz": zipped(FOLDER, zipfile.ZIP_STORED),
    **{f"a.tar.{mode}".rstrip("."): tarred(FOLDER, mode) for mode in ("", "gz", "bz2", "xz")},
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_reads_as_the_folder_in_it(read, tmp_path, name):
    pages, problems = read({name: ARCHIVES[name]})
    inside = f"{(tmp_path / name).as_uri()}/s"
    assert [page.url for page in pages] == [
        f"{inside}/p2.html",
        f"{inside}/p10.html",
        URL,
        f"{URL}/1",
        f"{URL}/2",
    ]
    assert (pages[0].body, pages[-1].body) == (PAGE, PAGE + b"2")
    assert list(map(str, problems)) == ["Left out 1 other file: 1 .css"]


def test_add_counts_every_file_that_it_leaves_out(tmp_path):
    (tmp_path / "in").mkdir()
    files = {
        "a.zip": zipped({**FOLDER, "b.zip": zipped({"c.html": PAGE})}),
        "b.xlsx": zipped({"x.html": PAGE}),
    }
    for name, data in files.items():
        (tmp_path / "in" / name).write_bytes(data)
    result = sitesift.add(tmp_path / "in", tmp_path / "shop")
    assert result.added == 5
    assert result.skipped == {
        "other file": 2,
        "hidden file": 1,
        "browser's resource folder": 1,
        "unreadable": 1,
    }


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: zipped({"a.html": bytes(9**7)}),
        lambda: tarred({"a.bin": bytes(9**7)}, "bz2"),
        lambda: tarred({"a" * 9**7: b""}, "bz2"),
    ],
    ids=["zip", "tar", "tar header"],
)
def test_a_bomb_is_refused(read, monkeypatch, bomb):
    monkeypatch.setattr(archives, "FREE_BYTES", 1000)
    pages, (problem,) = read({"a.zip": bomb()})
    assert (pages, "times its size" in problem.reason) == ([], True)


@pytest.mark.parametrize("name", [*ARCHIVES, "a.mhtml", "a.har"])
def test_damage_anywhere_never_raises_and_a_cut_is_told(read, name):
    whole = {**ARCHIVES, "a.mhtml": mhtml("Lamp " * 200), "a.har": har(entry(URL, text="<p>Lamp"))}[name]
    assert read({name: whole[: len(whole.rstrip(b"\0")) // 2 + 7]})[1]
    chance = random.Random(1)
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        read({name: bytes(data)})


def rows(start):
    lamps = [{"id": n, "name": f"Lamp {n}", "watts": n * 7} for n in range(start, start + 10)]
    return json.dumps({"data": {"lamps": lamps}})


def posted(text):
    made = entry(f"{URL}/graphql", mime="application/json", text=text)
    return made | {"request": made["request"] | {"method": "POST"}}


CONFIG = entry(
    f"{URL}/config", mime="application/json", text='{"theme": "dark", "locale": "en", "beta": true}'
)
SHELL = entry(URL, text="<!doctype html><div id=root></div><script src=/app.js></script>")


@pytest.mark.parametrize("others", [[], [CONFIG], [CONFIG, SHELL]])
@pytest.mark.parametrize("answers", [1, 4])
def test_every_posted_answer_of_a_har_file_gives_its_rows(tmp_path, answers, others):
    (tmp_path / "a.har").write_bytes(har(*others, *(posted(rows(10 * n)) for n in range(answers))))
    assert len(sitesift.harvest(tmp_path / "a.har", tmp_path / "c").tables["lamps"]) == 10 * answers


@pytest.mark.parametrize("request_first", [True, False])
def test_every_posted_answer_of_a_warc_file_is_a_page(read, request_first):
    head = f"WARC/1.0\r\nWARC-Type: request\r\nWARC-Target-URI: {URL}\r\nContent-Length: 24\r\n\r\n"
    request = f"{head}POST /lamps HTTP/1.1\r\n\r\n\r\n\r\n".encode()
    pairs = [(request, response(URL, PAGE + b"%d" % n))[:: 1 if request_first else -1] for n in range(3)]
    pages, problems = read({"a.warc": b"".join(b"".join(pair) for pair in pairs)})
    assert (len({page.url for page in pages}), problems) == (3, [])


@pytest.mark.parametrize("is_zipped", [True, False])
def test_a_har_file_finds_the_bodies_that_lie_beside_it(read, is_zipped):
    files = {"a" * 40 + ".html": PAGE, "b" * 40 + ".json": rows(0).encode()}
    page, data = files
    entries = entry(URL, _file=page), entry(f"{URL}.json", mime="application/json", _file=data)
    files["har.har"] = har(*entries)
    pages, problems = read({"a.har.zip": zipped(files)} if is_zipped else files)
    assert ([page.url for page in pages], problems) == ([URL, f"{URL}.json"], [])


@pytest.mark.parametrize("into_header", [0, 100])
def test_a_tar_file_that_is_cut_between_members_makes_the_run_partial(tmp_path, into_header):
    whole = tarred({f"{n}.html": PAGE + b"%d" % n for n in range(6)})
    (tmp_path / "a.tar").write_bytes(whole[: 3 * 1024 + into_header])
    result = sitesift.harvest(tmp_path / "a.tar", tmp_path / "c")
    assert (result.imported.added, result.complete, "a.tar" in result.verdict.reason) == (3, False, True)
