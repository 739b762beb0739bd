import random

import pytest

from sitesift.models import Page
from sitesift.page.content import NOTHING_SHARED, cut_to_content, flat_text, learn_shared_text
from sitesift.page.main_content import MainContent
from sitesift.page.parse import parse
from sitesift.page.text import visible_text

NAMES = ["amber", "birch", "cedar", "delta", "ember", "fjord"]
MENU = '<div class="x1"><a href="/">Home</a> <a href="/p">Pricing</a></div>'
NOTICE = '<div class="x2">Everything here belongs to Acme Holdings.</div>'


def read(html):
    return parse(Page("http://site.example/", html.encode()))


def content_of(layout, html=None):
    """The text of one page, after learning from a page for each name."""
    shared = learn_shared_text(read(layout.format(name=name)) for name in NAMES)
    return " ".join(flat_text(cut_to_content(read(html or layout.format(name="amber")), shared)).split())


def test_unmarked_menus_and_notices_go_because_pages_share_them():
    assert (
        content_of(MENU + "<div><h1>{name}</h1><p>About {name}.</p></div>" + NOTICE) == "amber About amber."
    )


def test_pages_of_many_sites_do_not_correct_each_other():
    menus = ["Home", "Contact"]
    pages = [read(f'<a href="/">{menus[n % 2]}</a><h1>{name}</h1>') for n, name in enumerate(NAMES)]
    assert learn_shared_text(pages) == NOTHING_SHARED


def test_landmarks_go_from_a_lone_page():
    page = read("<nav>Home</nav><p>Kept</p><footer>Acme</footer><script>x</script><p hidden>y</p>")
    assert flat_text(cut_to_content(page)).split() == ["Kept"]


def test_labels_tables_and_code_stay_though_every_page_has_them():
    shared = "<h2>Details</h2><div><table><tr><th>Made in the town of<td>Brass</table></div>"
    shared += "<pre>pip install it now</pre>"
    assert (
        content_of("<h1>{name}</h1>" + shared) == "amber Details Made in the town of Brass pip install it now"
    )


def test_a_menu_goes_though_it_names_the_neighbouring_page():
    bar = (
        '<div class="navbar"><a href="a">Prev</a> <a href="b">Up</a> <a href="c">Next</a> after-{name}</div>'
    )
    assert content_of("<p>{name}</p>" + bar) == "amber"


@pytest.mark.parametrize(
    "place", ["<footer>Acme{}</footer>", '<div class="sidebar">' + MENU + "{}</div>", MENU + "{}"]
)
def test_a_notice_on_one_page_stays_wherever_it_is(place):
    html = "<p>amber</p>" + place.format("<p>This lamp has been recalled.</p>")
    assert content_of("<p>{name}</p>" + place.format(""), html) == "amber This lamp has been recalled."


def test_a_footer_goes_though_its_time_stamp_varies():
    layout = "<p>{name}</p><footer><p>Page made in 12 ms by server 3</p></footer>"
    assert content_of(layout, layout.replace("12", "47").format(name="amber")) == "amber"


def test_the_footer_of_each_card_stays():
    card = '<div><h3>Lamp by {name}</h3><div class="card-footer">£5 <a href="a">Buy</a> <a href="b">Save</a> <a href="c">Share</a></div></div>'
    assert content_of(f"{MENU}<main><h1>{{name}}</h1>{card * 3}</main>").count("£5") == 3


def test_a_menu_left_open_does_not_take_the_page_with_it():
    assert "About amber" in content_of("<nav><a href='/'>Home</a><h1>{name}</h1><p>About {name}")


def test_copies_of_a_page_do_not_make_its_text_shared():
    html = "<div>One long sentence that all copies share.</div>"
    shared = learn_shared_text(read(html) for _ in range(5))
    assert "sentence" in flat_text(cut_to_content(read(html), shared))


def test_cells_and_buttons_do_not_run_together():
    page = read("<table><tr><td>a<td>b</table><button>c</button><button>d</button><ol><li>e</ol>")
    assert flat_text(cut_to_content(page)).split() == list("abcde")


def test_variants_of_one_page_keep_the_text_that_they_share():
    assert content_of("<h1>{name}</h1><div>A lamp of solid brass.</div>") == "amber A lamp of solid brass."


def test_a_shared_paragraph_stays_in_the_flow_of_text_and_goes_below_a_rule():
    assert content_of("<p>{name}</p><p>Ships in two days.</p><hr><p>© Acme</p>") == "amber Ships in two days."


STORY = "".join(
    f"<p>The {name} kiln was lit at dawn, and by noon the first cones had begun to lean.</p>"
    for name in ("gas", "wood", "salt")
)
LINKS = "".join(f'<li><a href="/{name}">{name}</a>' for name in NAMES)
AROUND = f'<div><ul>{LINKS}</ul></div><div>{{}}</div><div><a href="/t">Terms</a> © 2025 Acme. All rights reserved.</div>'


def lone(html):
    return flat_text(cut_to_content(read(html)))


def test_a_lone_page_loses_menus_that_have_no_name():
    text = lone(AROUND.format("<h1>Firing</h1>" + STORY))
    assert (text.count("cones"), "birch" in text, "Acme" in text) == (3, False, False)


def test_a_grid_is_content():
    cards = "".join(
        f'<div class="c"><a href="/p/{n}">Stoneware jug no. {n}</a><p>£{n}.50</p></div>' for n in range(12)
    )
    assert lone(AROUND.format(f"<h1>Jugs</h1><div>{cards}</div>")).count("£") == 12


@pytest.mark.parametrize("wrapper", ["<div hidden id='S:0'>{}</div>", "<noscript>{}</noscript>"])
def test_a_page_that_waits_for_its_scripts_is_read(wrapper):
    assert lone(AROUND.format(wrapper.format("<h1>Firing</h1>" + STORY))).count("cones") == 3


def test_hidden_keywords_and_a_plea_for_scripts_are_not_content():
    hidden = f'<div style="display:none">{"cheap kilns best kilns buy kilns " * 9}</div>'
    plea = "<noscript><p>This site works best with JavaScript enabled. Please turn it on in your browser, and then load this page again.</p></noscript>"
    text = lone("<body>" + plea + AROUND.format("<h1>Firing</h1>" + STORY) + hidden)
    assert ("cheap" in text, "JavaScript" in text) == (False, False)


def test_a_banner_is_not_the_first_heading():
    layout = '<div><h1><a href="/">Acme manual</a></h1></div><div><h1>{name}</h1><p>About {name}.</p></div>'
    assert content_of(layout) == "amber About amber."


def test_any_element_has_a_likelihood_and_the_page_is_unchanged():
    document = read(AROUND.format("<h1>Firing</h1>" + STORY))
    before, page = document.html, MainContent(document)
    assert (
        page.likelihood(document.select_one("li a")) < 0.1 < 0.9 < page.likelihood(document.select_one("p"))
    )
    assert document.html == before


@pytest.mark.parametrize("seed", range(30))
def test_every_shown_word_is_in_exactly_one_line(seed):
    chance = random.Random(seed)
    tags = "div p a span ul li table tr td pre h2 b section br img".split()
    html = "".join(f"<{chance.choice(['', '', '/'])}{chance.choice(tags)} href=x> w{n} " for n in range(80))
    lines = MainContent(document := read(html)).lines()
    assert " ".join(block.text for block, _ in lines).split() == visible_text(document).split()
    assert all(0 <= likelihood <= 1.001 for _, likelihood in lines)


@pytest.mark.parametrize("html", ["", "<frameset></frameset>", "<div><a href=x>a</a>" * 3000])
def test_odd_pages_are_read(html):
    assert set(lone(html).split()) <= {"a"}


def test_two_versions_of_a_text_keep_what_they_share():
    first, second = (f"<div>The lamp is made of solid brass.</div><div>Draft {n}</div>" for n in (1, 2))
    shared = learn_shared_text(map(read, (first, second)))
    assert "solid brass" in flat_text(cut_to_content(read(first), shared))


def test_a_footnote_stays_with_the_text_that_cites_it():
    story = f'<h1>Firing</h1>{STORY}<p>It reached cone six<sup><a href="#n1">1</a></sup> by dusk.</p>'
    assert "Roughly" in lone(AROUND.format(story) + '<footer><ol><li id="n1">Roughly.</li></ol></footer>')


def test_each_small_card_of_the_main_list_stays_whole():
    card = '<div class="q"><p>The {0} kiln was lit at dawn, and nobody spoke.</p><small>by <a href="/{0}">{0}</a></small></div>'
    assert lone(AROUND.format("<div>" + "".join(map(card.format, NAMES)) + "</div>")).count("by ") == 6


def cards(kind, count=6):
    card = '<div class="tile"><a href="/p/{0}"><img src="/{0}.jpg"></a><h3><a href="/p/{0}">{1} no. {0}</a></h3><p>£{0}.50</p></div>'
    return "<div>" + "".join(card.format(number, kind) for number in range(count)) + "</div>"


PRODUCT = (
    "<title>{name} kiln</title><div><h1>{name} kiln</h1><div><span>£940.00</span></div><button>Add to cart</button>"
    f"<div>{STORY.replace('kiln', '{name} kiln')}</div></div><h2>You may also like</h2>{cards('{name} jug')}"
)


@pytest.mark.parametrize("read_it", [lambda page: lone(page.format(name="amber")), content_of])
def test_a_product_keeps_its_name_and_price_and_loses_its_carousel(read_it):
    text = read_it(AROUND.replace("{}", PRODUCT))
    assert ("£940.00" in text, text.count("cones"), "jug" in text) == (True, 3, False)


def test_a_thread_keeps_who_said_what():
    post = (
        '<div class="post"><div class="user"><a class="username" href="/u/{0}">{0}</a><div>Posts: 12</div></div>'
        '<time>3 May 2024, 10:15</time><div class="message">{1}</div><a href="/reply">Reply</a></div>'
    )
    posts = "".join(map(post.format, NAMES, [STORY, "Same here.", STORY, "Thanks!", STORY, STORY]))
    text = lone(AROUND.format(f'<h1>Cones lean too early</h1><div class="thread">{posts}</div>'))
    assert all(each in text for each in (*NAMES, "Same here.", "Thanks!"))


def test_a_page_of_a_known_site_with_nothing_doubtful_is_cut_without_the_model(monkeypatch):
    monkeypatch.delattr("sitesift.page.main_content.line_odds")
    layout = (
        MENU
        + '<div><h1>{name}</h1><p>About {name}.</p><ul><li><a href="/x">More {name}</a></ul></div>'
        + NOTICE
    )
    assert content_of(layout) == "amber About amber. More amber"


def test_a_row_of_facts_stays_though_it_is_all_links_and_every_page_has_it():
    facts = '<table><tr><th><a href="/s">Status</a><td><a href="/c">Core</a><tr><th>Name<td>{name}</table>'
    assert "Status Core" in content_of(MENU + "<div><h1>{name}</h1><p>About {name}.</p>" + facts + "</div>")
