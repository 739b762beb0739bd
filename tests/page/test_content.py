import pytest

from sitesift.models import Page
from sitesift.page.content import cut_to_content, flat_text, learn_shared_text
from sitesift.page.parse import parse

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


def test_copies_of_a_page_do_not_make_its_text_the_frame():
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
