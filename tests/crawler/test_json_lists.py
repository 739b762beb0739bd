"""A JSON list is read to a proven end, or the run is partial."""

import itertools
import json
import random
import re
import time

import pytest

from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.crawler.sites import query_of

JSON = {"Content-Type": "application/json"}
LAMPS = [{"id": f"lamp-{number}", "watts": number} for number in range(47)]


def serve(site, shape, known=None):
    """`shape` makes the answer from the parameters. With `known`, any other parameter is refused."""

    def answer(request):
        asked = query_of(request)
        if known is not None and asked.keys() - set(known):
            return 400, "{}", JSON
        made = shape(asked)
        status, data, headers = made if isinstance(made, tuple) else (200, made, {})
        return status, json.dumps(data), JSON | headers

    site.pages = {"/api": answer}


def ten(start):
    return LAMPS[int(start) : int(start) + 10]


def stored(folder):
    with Store.open(folder) as store:
        text = "".join(store.load(page).body.decode() for page in store.pages())
    return sorted(map(int, re.findall(r'"watts": (\d+)', text)))


def by_cursor(key, name, end=None):
    def shape(asked):
        start = int(asked.get(name, "at0").removeprefix("at").replace("*", "0"))
        return {"rows": ten(start)} | ({key: f"at{start + 10}"} if start < 40 else end or {})

    return shape


def after_an_id(asked):
    start = int(asked.get("starting_after", "lamp--1").removeprefix("lamp-")) + 1
    return {"has_more": start < 37, "data": ten(start)}


def continued(asked):
    start = int(asked.get("lpcontinue", 0))
    more = {"continue": {"lpcontinue": str(start + 10), "continue": "-||"}} if start < 40 else {}
    return more | {"query": {"pages": {str(row["watts"]): row for row in ten(start)}}}


def limited(asked):
    start = int(asked.get("resultOffset", 0))
    flag = {"exceededTransferLimit": True} if start < 40 else {}
    return {"fields": [{"name": str(n)} for n in range(30)], "features": ten(start)} | flag


def refused_past_the_end(asked):
    rows = ten(int(asked.get("page", 1)) * 10 - 10)
    return rows or (400, {"code": "invalid_page_number"}, {})


SHAPES = {
    "bare, from page 1": (lambda asked: ten(int(asked.get("page", 1)) * 10 - 10), None),
    "bare, from page 0": (lambda asked: ten(int(asked.get("page", 0)) * 10), None),
    "bare, by $offset": (lambda asked: ten(asked.get("$offset", 0)), ["$offset"]),
    "a count, by start": (
        lambda asked: {"result": {"count": 47, "results": ten(asked.get("start", 0))}},
        None,
    ),
    "a nested total": (lambda q: {"hits": {"total": {"value": 47}, "hits": ten(q.get("from", 0))}}, ["from"]),
    "an offset that is a cursor": (by_cursor("offset", "offset"), ["offset"]),
    "a bookmark": (by_cursor("bookmark", "bookmark"), None),
    "a token under another name": (by_cursor("next_token", "pagination_token"), None),
    "a next page that is a token": (by_cursor("next_page", "page", {"next_page": None}), ["page"]),
    "parameters under next": (
        lambda q: {
            "rows": ten((n := int(q.get("page", 1))) * 10 - 10),
            "next": {"page": n + 1} if n < 5 else None,
        },
        None,
    ),
    "an envelope in a list": (
        lambda q: [{"page": int(q.get("page", 1)), "pages": 5}, ten(int(q.get("page", 1)) * 10 - 10)],
        None,
    ),
    "a cursor in a header": (
        lambda q: (
            200,
            ten(n := int(q.get("cursor", "c0")[1:])),
            {"X-Next-Cursor": f"c{n + 10}"} if n < 40 else {},
        ),
        None,
    ),
    "beside a longer list": (
        lambda q: {"tags": [{"id": n} for n in range(30)]} | by_cursor("next_cursor", "cursor")(q),
        None,
    ),
    "after an id": (after_an_id, ["starting_after"]),
    "continued": (continued, None),
    "a transfer limit": (limited, None),
    "refused past the end": (refused_past_the_end, None),
    "the last page for any beyond": (lambda asked: ten(min(int(asked.get("page", 1)), 5) * 10 - 10), None),
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_record_arrives_once_and_again_on_a_refresh(site, crawl, folder, name):
    serve(site, *SHAPES[name])
    for refresh in (False, True):
        assert crawl("/api", refresh=refresh).result.verdict.complete
        assert stored(folder) == [*range(47)]


@pytest.mark.parametrize("own", ["from=2020", "since=1700000000", "after=2024-01-01"])
def test_a_filter_with_a_name_of_paging_is_kept(site, crawl, folder, own):
    serve(site, lambda asked: {"total": 47, "rows": ten(int(asked.get("page", 1)) * 10 - 10)})
    assert all(own in path for path in crawl(f"/api?{own}").requests)
    assert stored(folder) == [*range(47)]


def test_each_page_is_asked_for_once(site, crawl):
    serve(site, by_cursor("next_cursor", "cursor"))
    for refresh in (False, True):
        assert len(crawl("/api", refresh=refresh).requests) == 5


def test_a_cursor_that_stays_the_same_is_read_resumed_and_refreshed(site, crawl, folder):
    position = [0]

    def scroll(asked):
        position[0] = 0 if asked["cursor"] == "*" else position[0] + 10
        return {"next-cursor": "same", "total-results": 47, "items": ten(position[0])}

    serve(site, scroll, ["cursor"])
    assert not crawl("/api?cursor=*", max_pages=2).result.verdict.complete
    for refresh in (False, True):
        assert crawl("/api?cursor=*", refresh=refresh).result.verdict.complete
        assert stored(folder) == [*range(47)]


@pytest.mark.parametrize(
    ("shape", "known", "is_complete"),
    [
        (lambda _: ten(0), None, False),
        (lambda _: LAMPS[:18], None, True),
        (lambda _: (200, ten(0), {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}), None, True),
        (lambda _: {"count": 10, "rows": ten(0)}, None, True),
        (lambda _: LAMPS, [], True),
        (lambda _: ten(0), [], False),
        (lambda _: {"total": 47, "rows": ten(0)}, None, False),
        (lambda _: {"remaining": 37, "rows": ten(0)}, None, False),
        (lambda _: {"pagination": {"current": 1, "last": 5}, "rows": ten(0)}, None, False),
        (lambda _: (200, ten(0), {"Content-Range": "items 0-9/47"}), None, False),
        (lambda _: {"more": True, "rows": ten(0)}, None, False),
        (lambda _: {"scroll_id": "x1", "rows": ten(0)}, None, False),
        (lambda _: (200, ten(0), {"X-Total-Count": "47"}), None, False),
        (lambda _: {"next": "/api?again=1", "rows": ten(0)}, None, False),
        (lambda _: {"next": "https://elsewhere.invalid/2", "rows": ten(0)}, None, False),
        (lambda _: {"total": 47, "next": None, "rows": ten(0)}, None, False),
        (lambda _: [{"id": random.random()} for _ in range(10)], None, False),
    ],
)
def test_a_list_that_cannot_be_paged_is_complete_only_with_no_sign_of_more(
    site, crawl, shape, known, is_complete
):
    serve(site, shape, known)
    for _ in range(2):
        assert crawl("/api").result.verdict.complete == is_complete


@pytest.mark.parametrize("rows", [[], ten(0)])
def test_fresh_cursors_without_new_records_end(site, crawl, folder, rows):
    fresh = itertools.count()
    serve(site, lambda asked: {"rows": rows if asked else ten(0), "next_cursor": f"c{next(fresh)}"})
    assert len(crawl("/api").requests) < 30
    assert stored(folder) == [*range(10)]


def test_empty_pages_in_the_middle_are_passed(site, crawl, folder):
    pages = [ten(0), [], [], ten(10), []]

    def shape(asked):
        at = int(asked.get("cursor", "c0")[1:])
        return {"rows": pages[at], "next_cursor": f"c{at + 1}" if at < 4 else None}

    serve(site, shape)
    assert crawl("/api").result.verdict.complete
    assert stored(folder) == [*range(20)]


def test_a_list_with_new_records_on_any_page_ends_as_partial(site, crawl, monkeypatch):
    monkeypatch.setattr("sitesift.crawler.json_lists._LONG_LIST", 6)
    serve(site, lambda asked: [{"id": f"{asked['page']}-{row}"} for row in range(10)])
    assert "however far" in crawl("/api?page=1").result.verdict.reason


@pytest.mark.parametrize(
    "fault",
    [
        {"error": "busy"},
        {"errors": [{"message": "busy"}], "data": None},
        {"success": False, "rows": []},
        {"message": "Try again later"},
        {"total_pages": 5, "rows": []},
    ],
)
def test_an_error_with_status_200_is_a_failed_page_whose_records_stay(site, crawl, folder, fault):
    def shape(asked):
        return {"total_pages": 5, "rows": ten(int(asked.get("page", 1)) * 10 - 10)}

    serve(site, shape)
    crawl("/api")
    serve(site, lambda asked: fault if asked.get("page") == "3" else shape(asked))
    assert not crawl("/api", refresh=True).result.verdict.complete
    assert stored(folder) == [*range(47)]


def test_a_start_that_answers_with_an_error_says_which(site, crawl):
    serve(site, lambda _: {"error": {"message": "bad key"}})
    with pytest.raises(SitesiftError, match="bad key"):
        crawl("/api")


def test_a_spent_quota_is_waited_for(site, crawl, folder):
    spent = [(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()))})]
    whole = by_cursor("next_cursor", "cursor")
    serve(site, lambda asked: spent.pop() if asked and spent else whole(asked))
    assert crawl("/api").result.verdict.complete
    assert stored(folder) == [*range(47)]
