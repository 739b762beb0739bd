"""Requests go to new items, and not to other views of known ones."""

import pytest

from tests.crawler.sites import lamp, listing, page, prose, query_of

LAMPS = range(60)
ITEMS = {f"/p/{number}" for number in LAMPS}
COLOURS = [f"c{number}" for number in range(12)]


def catalogue(cap=None, linked_items=True, head=""):
    """Sorts by six columns, filters by twelve colours, and shows ten to a page."""

    def answer(request):
        asked = query_of(request)
        number = int(asked.pop("page", 1))
        found = [each for each in LAMPS if asked.get("colour") in (None, COLOURS[each // 5])]
        found = (
            sorted(found, key=lambda each: prose((asked["sort"], each)))
            if "sort" in asked and not cap
            else found
        )
        total, found = len(found), found[:cap]
        kept = "".join(f"{name}={value}&" for name, value in asked.items())
        links = [(f"/?{kept}page={each}", each) for each in range(1, (len(found) + 9) // 10 + 1)]
        links += [(f"/?sort={each}", each) for each in "abcdef"] + [
            (f"/?colour={each}", each) for each in COLOURS
        ]
        shown = found[number * 10 - 10 : number * 10]
        count = f"<p>{number * 10 - 9}–{number * 10 - 10 + len(shown)} of {total}"
        return head + listing(shown, *links, extra=count, linked_items=linked_items)

    return {"/": answer} | {f"/p/{number}": lamp(number) for number in LAMPS}


@pytest.mark.parametrize("linked_items", [True, False])
def test_sorts_and_filters_that_show_known_items_are_left_and_named(site, crawl, linked_items):
    site.pages = catalogue(linked_items=linked_items, head="<link rel=canonical href=/>")
    crawled = crawl()
    assert crawled.paths == {"/", *(f"/?page={n}" for n in range(2, 7)), *(ITEMS if linked_items else ())}
    assert len(crawled.requests) <= len(crawled.paths) + len(COLOURS) + 5
    assert "/?sort= (" in crawled.summary
    assert crawled.result.verdict.complete
    assert crawl().requests == []


@pytest.mark.parametrize("linked_items", [True, False])
def test_a_filter_that_reveals_items_beyond_a_capped_list_is_followed(site, crawl, linked_items):
    site.pages = catalogue(cap=20, linked_items=linked_items, head="<link rel=canonical href=/>")
    crawled = crawl()
    assert crawled.paths >= {f"/?colour={each}" for each in COLOURS[4:]} | (ITEMS if linked_items else set())
    assert crawled.result.verdict.complete


def test_include_brings_views_that_it_spells_out(site, crawl):
    site.pages = catalogue()
    assert {f"/?colour={each}" for each in COLOURS} <= crawl(include=["page=", "colour="]).paths


def test_each_tag_gets_one_request_and_only_lists_with_words_of_their_own_are_kept(site, crawl):
    site.pages = catalogue()
    for number in LAMPS:
        site.pages[f"/p/{number}"] = lamp(number, f"/tag/t{number % 20}x", f"/maker/m{number % 20}x")
    for number in range(20):
        site.pages[f"/tag/t{number}x"] = listing(LAMPS[number::20])
        site.pages[f"/maker/m{number}x"] = listing(LAMPS[number::20], extra=f"<p>Founded {1900 + number}")
    crawled = crawl()
    assert sum(path.startswith("/maker/") for path in crawled.paths) == 20
    assert sum(path.startswith("/tag/t") for path in crawled.requests) == 20
    assert not any(path.startswith("/tag/") for path in crawled.paths)


@pytest.mark.parametrize("copy", ["/p/{}?reply=1", "/p/{}?locale=de", "/de/lampe/{}", "/sale/p/{}"])
def test_copies_that_name_their_canonical_url_are_sampled_and_not_stored(site, crawl, copy):
    site.pages = catalogue()
    for number in LAMPS:
        head = f"<link rel=canonical href=/p/{number}>"
        site.pages[f"/p/{number}"] = lamp(number, copy.format(number), head=head)
        echo = "<p>Reply" if "reply" in copy else "<p>Sale"
        site.pages[copy.format(number)] = lamp(number, head=head, lang="de" if "de" in copy else "en") + echo
    crawled = crawl()
    assert {path for path in crawled.paths if "page=" not in path} == {"/", *ITEMS}
    assert len(crawled.requests) <= len(crawled.paths) + len(COLOURS) + 10


def test_the_canonical_url_takes_the_place_of_a_copy_that_came_first(site, crawl):
    head = "<link rel=canonical href=/p/1>"
    site.pages = {"/": page("home", "/sale/1"), "/p/1": lamp(1, head=head)}
    site.pages["/sale/1"] = lamp(1, "/p/1", head=head) + "<p>Sale"
    assert crawl().paths == {"/", "/p/1"}


def test_a_site_that_gives_every_page_one_canonical_url_loses_nothing(site, crawl):
    head = "<link rel=canonical href=/>"
    site.pages = catalogue(head=head) | {f"/p/{number}": lamp(number, head=head) for number in LAMPS}
    assert crawl().paths >= ITEMS


def test_a_stopped_crawl_ends_with_the_pages_of_an_undisturbed_one(site, crawl):
    site.pages = catalogue()
    for budget in (3, 20, 65, 66):
        crawl(max_pages=budget)
    assert crawl().paths == {"/", *(f"/?page={n}" for n in range(2, 7)), *ITEMS}


def test_a_start_page_that_says_nofollow_gets_advice(site, crawl):
    site.pages = {"/": page("home", "/a", head='<meta name=robots content="nofollow">')}
    crawled = crawl()
    assert "Start from a page that lists the items" in crawled.summary
    assert not crawled.result.verdict.complete


@pytest.mark.parametrize("linked_items", [True, False])
def test_page_1_of_a_list_that_counts_from_0_is_kept_beside_a_long_menu(site, crawl, linked_items):
    menu = "<ul>" + "".join(f"<li>{prose(number)}" for number in range(100, 106)) + "</ul>"
    site.pages = catalogue()
    site.pages["/"] = listing(range(10), ("/?page=1", 2), extra=menu, linked_items=linked_items)
    site.pages["/?page=1"] = listing(range(10, 20), ("/?page=0", 1), extra=menu, linked_items=linked_items)
    assert "/?page=1" in crawl().paths
