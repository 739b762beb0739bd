import sitesift
from tests.crawler.sites import prose
from tests.loopback import Site


def shop(name):
    """Forty products behind a list, and a larger blog that is linked first."""
    posts = "".join(f'<li><a href="/{n}">{prose(n)[:30]}</a>' for n in range(100, 300))
    cards = "".join(f'<li class=card><a href="/{n}">{name} lamp {n}</a>' for n in range(40))
    pages = {
        "/": f'<main><ul class=news>{posts}</ul><p class=shop><a href="/shop">Shop</a></main>',
        "/shop": f"<main><ul class=grid>{cards}</ul></main>",
    }
    for n in range(100, 300):
        pages[f"/{n}"] = f"<article class=post><h2>{prose(n)[:30]}</h2><p>{prose(-n)}</article>"
    for n in range(40):
        pages[f"/{n}"] = (
            f"<title>{name} lamp {n}</title><div class=item><h1>{name} lamp {n}</h1><p class=price>£{n + 5}.50</p>"
            f"<dl><dt>Brand</dt><dd>Maker {n}</dd><dt>Weight</dt><dd>{n + 1} kg</dd></dl></div>"
        )
    return pages


def test_a_page_limit_is_shared_between_sites_and_spent_on_pages_with_the_fields(tmp_path):
    def products(site):
        return sum(path[1:].isdigit() and int(path[1:]) < 40 for path in site.requests)

    with Site(shop("Brass")) as one, Site(shop("Iron")) as other:
        options = {"fields": ["title", "price", "brand"], "max_pages": 50}
        sitesift.crawl([one.url, other.url], tmp_path, **options)
        assert min(products(one), products(other)) >= 14
        assert [page.relevance for page in sitesift.pages(tmp_path)] == [None] * 50
        assert sitesift.crawl([], tmp_path, **options | {"max_pages": 90}).pages == 90
        assert products(one) + products(other) >= 72
