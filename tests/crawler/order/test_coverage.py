from collections import Counter

import pytest

from sitesift.crawler.order.coverage import url_form
from tests.crawler.sites import linked


@pytest.mark.parametrize(
    "forms",
    [
        ("/product/{}", "/author/{}", "/tag/{}"),
        ("/en/shop/lamp-{}/index.html", "/en/blog/{}.html", "/en/help/{}.html"),
        ("/sql-{}.html", "/view-{}.html", "/app-{}.html"),
    ],
    ids=lambda forms: forms[0],
)
def test_a_small_budget_samples_every_kind_of_page(site, crawl, forms):
    kinds = {
        form.format(n): form for form, count in zip(forms, (100, 20, 20), strict=True) for n in range(count)
    }
    site.pages = linked(*kinds)
    counts = Counter(kinds[path] for path in crawl(max_pages=31, per_host=1).paths - {"/"})
    assert min(counts[form] for form in forms) >= 5


def test_a_querys_names_tell_kinds_apart_and_its_values_do_not():
    assert url_form("a.org/show?product=1") == url_form("a.org/show?product=22")
    assert url_form("a.org/show?product=1") != url_form("a.org/show?author=1")
