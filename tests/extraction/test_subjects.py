"""What a page is about decides its first table."""

import pytest

from sitesift import extract
from sitesift.extraction.learning import learn
from sitesift.models import Page
from tests.extraction.made_up import NAMES, WORDS, learned, page, rows, sentence


def cards(start, count=6):
    return "".join(
        f"<li class=ware><img src=/{n}.jpg><a href=/p/{n}>{NAMES[n % 12]}</a> <b class=cost>${n + 3}.50</b></li>"
        for n in range(start, start + count)
    )


def posts(seed, count):
    return "".join(
        f"<div class=entry><b class=by>{WORDS[(seed + n) % 9]}</b> <time>2024-04-0{n + 1}</time>"
        f"<div class=words>{sentence(seed * 50 + n, 30)}</div></div>"
        for n in range(count)
    )


def product(n, more=""):
    return (
        f"<h1>{NAMES[n]}</h1><img src=/big/{n}.jpg><p class=price>${n + 40}.00</p><button>Add to basket</button>"
        f"<p class=about>{sentence(n, 30)}</p><dl><dt>Size</dt><dd>{n + 1} m</dd><dt>Finish</dt><dd>{WORDS[n]}</dd></dl>"
        f"{more}<section><h2>You may also like</h2><ul class=strip>{cards(n + 1)}</ul></section>"
    )


def category(name="Gear"):
    return (
        f"<h1>{name}</h1><div class=results><ul class=grid>{cards(0, 12)}</ul></div><a href=?page=2>Next</a>"
    )


def shown(template):
    return [(table.name, table.per) for table in template.tables if not table.hidden]


@pytest.mark.parametrize("count", [1, 2, 8])
def test_a_product_is_one_row_and_its_carousel_gives_no_table_or_cell(count):
    template = learned(map(product, range(count)))
    assert shown(template) == [("pages", "page")]
    (row,) = rows(template, product(0))
    assert row["title"] == NAMES[0]
    assert not any(name in str(row) for name in NAMES[1:])


def test_comments_are_a_further_table_and_no_columns_of_their_page():
    def body(n):
        return product(n, f"<section><h2>Opinions ({n % 4 + 2})</h2>{posts(n, n % 4 + 2)}</section>")

    template = learned(map(body, range(8)))
    assert shown(template) == [("pages", "page"), ("opinions", "record")]
    assert "2024-04" not in str(rows(template, body(3)))


def test_a_thread_gives_its_posts_though_their_authors_come_back():
    def body(n):
        return f"<h1>{sentence(n, 4)}</h1><section>{posts(n, 3 + n % 4)}</section>"

    assert len(rows(learned(map(body, range(12))), body(14))) == 5


def test_marked_words_in_prose_are_no_records_and_no_columns():
    def body(n):
        paragraphs = (
            f"<p>{sentence(n + k)[:-1]} with <code class=literal>{WORDS[k]}</code> {sentence(k).lower()}</p>"
            for k in range(5 + n % 3)
        )
        sections = (
            f"<section><h2>{sentence(n * 9 + k, 3)[:-1]}</h2><p>{sentence(k, 40)}</p></section>"
            for k in range(n % 4)
        )
        return f"<article><h1>{NAMES[n]}</h1>{''.join(paragraphs)}{''.join(sections)}</article>"

    template = learned(map(body, range(8)))
    assert shown(template) == [("pages", "page")]
    title, text = rows(template, body(3))[0].values()
    assert title == NAMES[3] and "with river" in text and text.endswith(sentence(2, 40))


def test_lone_pages_of_many_shops_give_a_row_each():
    pages = [Page(f"https://shop{n}.test/p", page(product(n)).body) for n in range(7)]
    (found,) = extract(pages).tables.values()
    assert sorted(row["price"] for row in found) == list(range(40, 47))
    assert sorted((row["_page"], row["title"]) for row in found) == [
        (p.url, NAMES[n]) for n, p in enumerate(pages)
    ]


def test_a_products_template_gives_no_row_for_a_category():
    template = learned(f"<h1>{NAMES[n]}</h1><b class=cost>${n + 3}.50</b>" for n in range(5))
    assert rows(template, category()) == []


def test_a_categorys_template_gives_no_rows_for_a_products_carousel():
    template = learn([page(category())])
    assert len(rows(template, category("Sale"))) == 12
    assert rows(template, product(1)) == []


def test_a_blogs_posts_are_rows_though_its_archives_share_their_markup():
    def post(n, heading):
        classes = f"post-{n} post type-post status-publish hentry category-{WORDS[n % 5]} tag-{WORDS[n % 7]}"
        return f"<article class='{classes}'>{heading}<time>2024-03-{n + 10}</time><p>{sentence(n, 40)}</p></article>"

    singles = [post(n, f"<h1>{NAMES[n]}</h1>") for n in range(9)]
    archives = [
        "".join(post(n, f"<h2><a href=/{n}>{NAMES[n]}</a></h2>") for n in range(k, k + 6)) for k in range(3)
    ]
    assert shown(learned(singles + archives)) == [("pages", "page")]
