import pytest

from sitesift.errors import SitesiftError
from tests.crawler.order.subjects import BAKING, VOLCANO
from tests.crawler.sites import prose

PRODUCTS, POSTS = 60, 400


def shop(address):
    """Products lie on six pages of a list, beside a much larger blog."""

    def link(kind, number, label="Read"):
        return f'<a href="{address(kind, number)}">{label}</a>'

    def framed(main):
        return f'<nav><a href="/">Home</a></nav><main>{main}</main>'

    posts = "".join(f"<li>{link('post', n)}" for n in range(POSTS))
    pages = {"/": framed(f"<ul class=news>{posts}</ul><p class=shop>{link('list', 0, 'Shop')}")}
    for n in range(POSTS):
        pages[address("post", n)] = framed(f"<article class=post><h2>{prose(n)}</h2><p>{prose(-n)}</article>")
    for n in range(PRODUCTS // 10):
        cards = "".join(f"<li class=card>{link('item', 10 * n + m, prose((n, m)))}" for m in range(10))
        pager = link("list", n + 1, "Next") if 10 * n + 10 < PRODUCTS else ""
        pages[address("list", n)] = framed(f"<ul class=grid>{cards}</ul><div class=pager>{pager}</div>")
    for n in range(PRODUCTS):
        about = f"{VOLCANO if n % 2 else BAKING} {prose(('item', n))[:20]}"
        pages[address("item", n)] = framed(f"<div class=item><p class=price>{n}<p class=about>{about}</div>")
    return pages, {address("item", n) for n in range(PRODUCTS)}


def in_folders(kind, number):
    return f"/{kind}/{number}"


def opaque(kind, number):
    return f"/view?id={1000 * ['post', 'list', 'item'].index(kind) + number}"


@pytest.mark.parametrize("address", [in_folders, opaque])
def test_one_example_leads_to_every_page_like_it_and_to_little_else(site, crawl, address):
    site.pages, products = shop(address)
    example = address("item", 33)
    crawled = crawl(example, like=site.url + example, max_pages=80)
    assert {path for path, page in crawled.pages.items() if page.relevant} == products


def test_routes_that_lead_to_no_such_page_are_sampled_and_the_crawl_is_complete(site, crawl):
    site.pages, products = shop(in_folders)
    crawled = crawl("/item/3", like=f"{site.url}/item/3")
    assert crawled.paths > products
    assert sum(path.startswith("/post/") for path in crawled.requests) < 8
    assert crawled.result.verdict.complete
    assert crawl("/").result.pages > POSTS


def test_the_crawl_ends_when_no_more_such_pages_turn_up_and_the_next_looks_further(site, crawl):
    site.pages, products = shop(opaque)
    example = opaque("item", 3)
    crawled = crawl(example, like=site.url + example)
    assert crawled.paths > products
    assert crawled.result.left > POSTS / 2
    assert not crawled.result.complete
    assert crawl(example, like=site.url + example).result.new >= 100


def test_a_resumed_crawl_remembers_the_routes(site, crawl):
    site.pages, products = shop(in_folders)
    crawl("/", like=f"{site.url}/item/3", max_pages=30)
    crawled = crawl("/", like=f"{site.url}/item/3", max_pages=80)
    assert {path for path, page in crawled.pages.items() if page.relevant} == products


def test_with_a_topic_a_relevant_page_has_both_the_template_and_the_subject(site, crawl):
    site.pages, _ = shop(in_folders)
    crawled = crawl("/item/2", like=f"{site.url}/item/2", topic="volcanoes", max_pages=80)
    found = {path for path, page in crawled.pages.items() if page.relevant}
    assert found == {f"/item/{n}" for n in range(1, PRODUCTS, 2)}


def test_a_strategy_that_does_not_steer_is_refused(site, crawl):
    with pytest.raises(SitesiftError, match="--strategy"):
        crawl(like=f"{site.url}/item/3", strategy="breadth-first")
