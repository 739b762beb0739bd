"""A crawl skips only on proof, and pages without data cost a few requests."""

import pytest

import sitesift
from tests.crawler.sites import lamp, listing, page, prose, query_of

LAMPS = range(40)
FORM = "<title>Review</title><h1>Write a review</h1><form method=post><textarea name=text></textarea></form>"


def shop(*menu, start="/", beside=lambda number: ""):
    """Forty lamps on two pages. `menu` is on the first, and `beside` on each lamp's page."""
    pages = {
        start: listing(LAMPS[:20], (f"{start}?page=2", 2), *menu),
        f"{start}?page=2": listing(LAMPS[20:], (start, 1)),
    }
    return pages | {f"/p/{number}": lamp(number) + beside(number) for number in range(100)}


def asked(crawled, part):
    return sum(part in path for path in crawled.requests)


@pytest.mark.parametrize("address", ["/kind/k{}", "/?kind=k{}", "/kind.php?cat_id={}"])
@pytest.mark.parametrize("hidden_on", ["first", "second"])
def test_one_of_thirteen_categories_that_alone_holds_items_is_found(site, crawl, address, hidden_on):
    site.pages = shop(*((address.format(number), f"Kind {number}") for number in range(13)))
    for number in range(13):
        own = address.format(number)
        second = own + ("&" if "?" in own else "?") + "page=2"
        shown = {"first": LAMPS[number : number + 5], "second": LAMPS[number + 9 : number + 12]}
        shown |= {hidden_on: range(90, 95)} if number == 7 else {}
        site.pages |= {own: listing(shown["first"], (second, 2)), second: listing(shown["second"])}
    assert crawl().paths >= {f"/p/{number}" for number in range(90, 95)}


def test_filters_are_combined_only_where_each_showed_new_items(site, crawl):
    new = {("closed",): range(50, 55), ("pull",): range(60, 65), ("closed", "pull"): range(70, 75)}
    values = {"state": ["closed"], "type": ["pull"], "label": list("abcdef"), "owner": list("uvwxyz")}

    def answer(request):
        chosen = query_of(request)
        links = [
            ("/?" + "&".join(f"{k}={v}" for k, v in sorted((chosen | {name: value}).items())), value)
            for name, its in values.items()
            for value in its
        ]
        known = LAMPS[len(request.path) % 7 :: 5] if chosen else LAMPS
        return listing(new.get(tuple(chosen.values()), known), *links)

    site.pages = shop() | {"/": answer}
    crawled = crawl()
    assert crawled.paths >= {f"/p/{number}" for numbers in new.values() for number in numbers}
    assert asked(crawled, "?") <= 14 + 3


@pytest.mark.parametrize("address", ["/?city={}", "/from/{}"])
def test_a_filter_whose_value_is_named_like_a_command_is_asked_for(site, crawl, address):
    cities = ["BOM", "DEL", "OSL"]
    site.pages = shop(*((address.format(city), city) for city in cities))
    site.pages |= {
        address.format(city): listing(range(50 + 5 * at, 55 + 5 * at)) for at, city in enumerate(cities)
    }
    assert "/p/57" in crawl().paths


def test_forms_logins_and_permalinks_cost_a_few_requests_and_a_refresh_none(site, crawl):
    def beside(number):
        links = (f"/p/{number}/review", f"/login?next=/p/{number}", f"/post/{number + 500}")
        return f"<p class=post>{prose(-number)}</p>" + "".join(f"<a href={link}>more</a>" for link in links)

    site.pages = shop(beside=beside)
    for number in LAMPS:
        site.pages[f"/p/{number}/review"] = f"{FORM}<a href=/p/{number}>Lamp {prose(number)[:13]}</a>"
        site.pages[f"/login?next=/p/{number}"] = f"<h1>Log in</h1><input type=password><footer>{number}ms"
        site.pages[f"/post/{number + 500}"] = f"<h1>Post {number + 500}</h1><p>{prose(-number)}"
    crawled = crawl()
    assert crawled.paths == {"/", "/?page=2", *(f"/p/{number}" for number in LAMPS)}
    assert max(asked(crawled, part) for part in ("/review", "/login", "/post/5")) <= 5
    assert "held no data of their own" in crawled.summary
    assert crawled.result.verdict.complete
    refreshed = crawl(refresh=True)
    assert not any(asked(refreshed, part) for part in ("/review", "/login", "/post/5"))


def test_an_items_reviews_are_fetched_where_they_are_more_than_its_page_shows(site, crawl):
    def reviews(number, most):
        return "".join(f"<p class=review>{prose((number, at))}" for at in range(counts[number])[:most])

    counts = [7 if number in (11, 23) else 2 for number in range(100)]
    site.pages = shop(beside=lambda n: f"{reviews(n, 3)}<a href=/p/{n}/reviews>{counts[n]} reviews</a>")
    site.pages |= {f"/p/{number}/reviews": f"<h1>Reviews</h1>{reviews(number, 9)}" for number in LAMPS}
    crawled = crawl()
    assert {path for path in crawled.paths if "reviews" in path} == {"/p/11/reviews", "/p/23/reviews"}


def test_a_page_is_not_taken_for_empty_because_its_own_permalink_repeats_it(site, crawl):
    site.pages = {
        "/": page("home", "/a/first"),
        "/a/first": lamp(99, *(f"/note/n{number}" for number in LAMPS)),
    }
    for number in LAMPS:
        site.pages[f"/note/n{number}"] = lamp(number, f"/version/v{number}x")
        site.pages[f"/version/v{number}x"] = lamp(number) + "<p>Old version"
    assert crawl().paths >= {f"/note/n{number}" for number in LAMPS}


def test_each_level_of_a_deep_directory_is_followed(site, crawl):
    def index(path, names):
        rows = "".join(
            f"<li><a href={path}{name}/>Place {path}{name}</a> <i>{len(path)} km</i>" for name in names
        )
        return f"<title>Places</title><h1>Places</h1><ul class=places>{rows}</ul>"

    def answer(request):
        depth = request.path.count("/")
        if depth == 4:
            return f"<h1>Place {request.path[:-1]}</h1><p class=shop>Open"
        return index(request.path, [f"{'rcs'[depth - 1]}{number}" for number in range(5)])

    site.otherwise = lambda request: answer(request) if request.path.endswith("/") else (404, "")
    assert sum(path.count("/") == 4 for path in crawl().paths) == 125


def test_a_harvest_of_one_list_leaves_the_rest_of_the_site_to_a_crawl(site, folder):
    site.pages = shop(("/wiki/w0", "Wiki"), start="/lamps")
    site.pages |= {
        f"/wiki/w{n}": page(f"w{n}", f"/wiki/w{2 * n + 1}", f"/wiki/w{2 * n + 2}") for n in range(127)
    }
    result = sitesift.harvest(f"{site.url}/lamps", folder)
    assert result.complete
    assert sum("/wiki/" in path for path in site.requests) <= 50
    assert result.crawl.elsewhere
    assert sitesift.crawl(f"{site.url}/lamps", folder).pages == 2 + len(LAMPS) + 127


def test_a_harvests_refresh_skips_pages_that_give_no_rows_and_lead_to_none(site, folder):
    site.pages = shop(("/about", "About"), ("/more", "More")) | {
        "/about": "<p>Since 1920.<a href=/p/1>A lamp</a>"
    }
    site.pages["/more"] = "<p>Also see <a href=/p/77>this one</a>."
    sitesift.harvest(site.url, folder)
    site.requests.clear()
    assert sitesift.harvest(site.url, folder, refresh=True).complete
    assert ("/about" in site.requests, "/more" in site.requests) == (False, True)
    sitesift.crawl(site.url, folder, refresh=True)
    assert "/about" in site.requests


def test_an_empty_filter_is_not_kept(site, crawl):
    site.pages = shop(("/?colour=red", "Red"), ("/?colour=pink", "Pink"))
    site.pages |= {"/?colour=red": listing(range(50, 55)), "/?colour=pink": "<h1>Lamps</h1><p>0 results."}
    assert {path for path in crawl().paths if "colour" in path} == {"/?colour=red"}


def test_two_pages_that_each_led_to_the_other_are_judged(site, crawl, caplog):
    def sitemap(*paths):
        entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
        return 200, f"<urlset>{entries}</urlset>", {"Content-Type": "application/xml"}

    site.pages = shop() | {"/sitemap.xml": sitemap("/log/77", "/diff/77")}
    forms = [f"/form/77/{number}" for number in range(30)]
    site.pages |= {"/log/77": page("log", "/diff/77", *forms), "/diff/77": page("diff", "/log/77")}
    site.pages |= {path: f"{FORM}<p>{number}" for number, path in enumerate(forms)}
    assert crawl().result.verdict.complete
    assert "could not be compared" not in caplog.text


def test_a_members_posts_cost_one_request_and_a_topic_keeps_its_own_address(site, crawl):
    def posts(number):
        links = "".join(
            f'<li class=post><h3><a href="/t/lamp-{t}?post={t}{number}">On lamp {t}</a></h3><p>{prose((t, number))}'
            for t in range(10)
        )
        return f'<title>Posts</title><h1>Posts</h1><ul>{links}</ul><a href="?page={number + 1}">Next</a>'

    topics = listing(range(10), ("/member/7", "Ada")).replace("/p/", "/t/lamp-")
    site.pages = {"/": page("home", "/t/lamp-3?post=31", "/board"), "/board": topics, "/member/7": posts(1)}
    site.pages |= {f"/member/7?page={number}": posts(number) for number in range(2, 9)}
    site.pages |= {f"/t/lamp-{number}": lamp(number) for number in range(10)}
    crawled = crawl()
    assert {path for path in crawled.paths if path.startswith("/t/")} == {f"/t/lamp-{n}" for n in range(10)}
    assert asked(crawled, "/member/7") == 1


def test_a_heading_that_most_forms_have_is_no_data(site, crawl):
    site.pages = shop(beside=lambda number: f"<a href=/p/{number}/review>more</a>")
    for number in LAMPS:
        seen = "<h2>Things you recently viewed</h2>" * bool(number % 3)
        site.pages[f"/p/{number}/review"] = f"{FORM}<a href=/p/{number}>Lamp {prose(number)[:13]}</a>{seen}"
    assert asked(crawl(), "/review") <= 5
