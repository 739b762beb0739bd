import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.kinds.signature import Signature
from sitesift.extraction.kinds.sorting import layout_of, sort_pages
from sitesift.models import Page
from sitesift.sources.input_pages import PackedRef
from tests.made_up import framed, job, job_list, prose, recipe


def refs(pages):
    return [PackedRef.of(Page(url, html.encode())) for url, html in pages.items()]


def grouped(pages):
    urls = list(pages)
    return sorted(sorted(urls[place] for place in group.pages) for group in sort_pages(refs(pages)).groups)


def numbered(prefix, pages):
    return {f"{prefix}{number:02}": html for number, html in enumerate(pages)}


def sizes(pages):
    return sorted(map(len, grouped(numbered("file:///saved/", pages))))


def reviews(seed):
    each = (
        f'<li class="review"><b class="by">Ann</b><p class="said">{prose(seed + n, 80)}</p></li>'
        for n in range(5)
    )
    return f'<section class="reviews"><ul>{"".join(each)}</ul></section>'


def test_a_huge_shared_menu_does_not_join_lists_and_details():
    lists = [job_list(range(n, n + 9), menu=300) for n in range(4)]
    assert sizes(lists + [job(n, menu=300) for n in range(6)]) == [4, 6]


def test_an_optional_block_that_holds_most_of_the_text_does_not_split_a_kind():
    none = '<div class="empty"><span class="hint">No reviews yet</span></div>'
    assert sizes([job(n, more=reviews(n) if n % 2 else none) for n in range(24)]) == [24]


def test_numbered_and_state_classes_do_not_split_a_kind():
    assert sizes([job(n).replace('"job"', f'"job-{n} job {"abc"[n % 3]}"') for n in range(12)]) == [12]


def test_a_state_that_comes_before_the_class_does_not_split_a_kind():
    pages = [job(n).replace(' class="about"', "") for n in range(12)]
    assert sizes([html.replace('"job"', '"urgent job"', n % 2) for n, html in enumerate(pages)]) == [12]


@pytest.mark.parametrize("words", [2, 60])
def test_two_notices_that_take_turns_do_not_split_a_kind(words):
    notices = [
        f'<div class="{state}"><p>{prose(state, words)}</p><a>Ask</a></div>' for state in ("open", "closed")
    ]
    assert sizes([job(n, more=notices[n % 2]) for n in range(12)]) == [12]


def test_a_block_with_more_parts_than_the_page_does_not_split_a_kind():
    block = "".join(f'<div class="{a}{b}">x</div>' for a in "abcdefgh" for b in "abcdefgh")
    assert sizes([job(n, more=block * (n % 2)) for n in range(12)]) == [12]


def test_a_nearly_empty_kind_does_not_swallow_a_rich_one():
    def rich(n):
        return "".join(f'<div class="{a}{b}">{prose(a + b + str(n))}</div>' for a in "abcde" for b in "abcde")

    assert sizes([framed(f"<h1>{n}</h1>{rich(n) * (n < 5)}", menu=12) for n in range(14)]) == [5, 9]


def test_a_block_that_only_one_folder_has_makes_another_kind():
    plain = numbered("http://site.test/jobs/", map(job, range(12)))
    reviewed = numbered("http://site.test/firms/", (job(n, more=reviews(n)) for n in range(12)))
    assert grouped(plain | reviewed) == [sorted(reviewed), sorted(plain)]


def test_one_kind_in_many_folders_is_one_group():
    pages = {f"http://site.test/{'abc'[n % 3]}/{n}": job(n) for n in range(40)}
    assert grouped(pages) == [sorted(pages)]


def test_two_hosts_with_one_template_stay_apart():
    one, other = (numbered(f"http://{host}.test/", map(job, range(3))) for host in ("one", "other"))
    assert grouped(one | other) == [sorted(one), sorted(other)]


def test_saved_pages_that_name_different_sites_stay_apart():
    heads = [
        f'<link rel="canonical" href="https://www.{host}.test/">'
        for host in ("one", "one", "two", "two", "two")
    ]
    assert sizes([job(n, head=head) for n, head in enumerate(heads)]) == [2, 3]


def test_shells_are_grouped_by_the_shape_of_their_data():
    def shell(data):
        return f'<div id="app"></div><script>window.state = {json.dumps(data)}</script>'

    items = [shell({"item": {"name": prose(n), "price": n}}) for n in range(3)]
    lists = [shell({"hits": [{"title": prose(n), "id": n}] * 5}) for n in range(2)]
    assert sizes(items + lists) == [2, 3]


def test_a_page_of_a_known_kind_joins_it_and_founds_no_group():
    (known,) = sort_pages(refs(numbered("http://site.test/", map(job, range(3))))).groups
    known.pages.clear()
    sorting = sort_pages(refs(numbered("http://site.test/", [recipe(1), job(9)])), [known])
    assert (known.pages, [group.pages for group in sorting.groups]) == ([1], [[0]])


MIXED = numbered(
    "http://site.test/",
    [*map(job, range(5)), *map(recipe, range(4)), job_list(range(5)), job(7, more=reviews(1)), framed("")],
)


@given(st.permutations(list(MIXED)))
def test_groups_do_not_depend_on_the_order_of_the_pages(urls):
    assert grouped({url: MIXED[url] for url in urls}) == grouped(MIXED)


def test_a_signature_survives_being_saved():
    layout = layout_of(Page("http://site.test/", job(1).encode()))
    assert Signature.from_text(layout.to_text()) == layout


@pytest.mark.parametrize("about", ["<h1>About</h1>", "<h1>About us</h1><p>Potters since 1990.</p>"])
@pytest.mark.parametrize("count", [3, 9, 24])
def test_a_plain_page_neither_joins_a_kind_nor_ties_two_together(about, count):
    item = '<li class="pot"><a href="/p/{0}">Stoneware pot {0}</a><span class="price">${0}.50</span></li>'
    facts = "<table><tr><th>Glaze</th><td>{}</td></tr></table>"
    bodies = {"about": about, "": f"<h1>Pots</h1><ul>{''.join(map(item.format, range(count)))}</ul>"}
    for n in range(count):
        bodies[f"p/{n}"] = f'<h1>Pot {n}</h1><p class="price">${n}.50</p>{facts.format(prose(n, 6))}'
    frame = '<nav><a href="/">Home</a></nav><main>{}</main><footer>Pot Shop</footer>'
    pages = {f"http://shop.test/{path}": frame.format(body) for path, body in bodies.items()}
    assert sorted(map(len, grouped(pages))) == [1, 1, count]


def test_a_list_a_fact_sheet_and_prose_in_the_same_tags_are_three_kinds():
    row = '<tr><td><a href="/p/{0}">Stoneware pot {0}</a></td><td>${0}.50</td></tr>'
    facts = (
        "<table><tr><th>Price</th><td>${0}.50</td></tr><tr><th>Glaze</th><td>Ash no. {0}</td></tr></table>"
    )
    pages = {f"p/{n}": f"<h1>Pot {n}</h1>{facts.format(n)}" for n in range(8)}
    pages[""] = (
        f"<h1>Pots</h1><table><tr><th>Name</th><th>Price</th></tr>{''.join(map(row.format, range(8)))}"
    )
    pages["about"] = f"<h1>About us</h1><p>{prose(0, 12)}</p>"
    assert sorted(map(len, grouped({f"http://shop.test/{at}": html for at, html in pages.items()}))) == [
        1,
        1,
        8,
    ]


def test_short_lists_and_short_fact_sheets_under_one_menu_are_two_kinds():
    item = '<li><a href="/p/{0}">Stoneware {0}</a></li>'
    facts = "<table><tr><th>Price</th><td>${0}.50</td></tr><tr><th>Code</th><td>0120{0}</td></tr></table>"
    lists = [f"<h1>Pots</h1><ul>{''.join(map(item.format, range(n, n + 3)))}</ul>" for n in (0, 3)]
    sheets = [f"<h1>Stoneware {n}</h1>{facts.format(n)}" for n in range(6)]
    menu = '<header><a class="logo">Pots</a><nav><ul><li><a href="/">Home</a></li></ul></nav></header>'
    assert sizes([f"{menu}<main>{body}</main><footer><p>Ltd</p></footer>" for body in lists + sheets]) == [
        2,
        6,
    ]
