"""Lists that need scrolling or clicking, built in the ways that scripts build them."""

import pytest

from sitesift.models import Page
from sitesift.page.parse import parse
from tests.net.test_browser import browser, render  # noqa: F401

ALL = [f"Item {number}" for number in range(13)]
SHARED = """<!doctype html><div><h1>Shop</h1></div><div id=app></div><div><p id=status></p></div><script>
let page = 0;
const names = (from, to) => Array.from({ length: 13 }, (_, n) => `Item ${n}`).slice(from, to);
const rows = (from, to) => names(from, to).map((name) => `<li><b>${name}</b> <i>In stock</i></li>`).join("");
const shown = () => rows(page * 4, page * 4 + 4);
"""
CLICKED = {
    "load more": """app.innerHTML = `<ul id=list>${shown()}</ul><button id=more>Load more</button>`;
        more.onclick = async () => { await fetch(`/data?${++page}`); list.insertAdjacentHTML("beforeend", shown()); };""",
    "next, all drawn anew": """function draw() { app.innerHTML = `<div><ul>${shown()}</ul></div><div><p>Page ${page + 1}</p></div>
        <div><a href="#" class="${page > 2 ? "disabled" : ""}" onclick="page++; setTimeout(draw, 100)">Weiter »</a></div>`; } draw();""",
    "next, in a layout of like parts": """function draw() { app.innerHTML = `<div><div><label>Size <select><option>4</select></label></div></div><div><div><ul>${shown()}</ul></div></div>
        <div><div><p>Page ${page + 1}</p><nav><button ${page > 2 ? "disabled" : ""} onclick="page++; draw()">Next</button>${"<span>.</span>".repeat(9)}</nav></div></div>`; } draw();""",
    "next that wraps round": """app.innerHTML = `<ul id=list>${shown()}</ul><button aria-label="Next page" id=on><svg></svg></button>`;
        on.onclick = () => { page = (page + 1) % 4; list.innerHTML = shown(); };""",
    "next that ends in nothing": """function draw() { app.innerHTML = (shown() ? `<table><tr><th>Name<th>Stock${shown().replaceAll("<li>", "<tr><td>").replaceAll("<i>", "<td>")}</table>`
        : "<p>No results") + `<button onclick="page++; draw()">Next</button>`; } draw();""",
    "next that hides rows": """app.innerHTML = `<ul id=list>${rows()}</ul><button onclick="page < 3 && page++; draw()">›</button>`;
        function draw() { [...list.children].forEach((row, n) => (row.hidden = n >> 2 !== page)); } draw();""",
    "only numbers": """app.innerHTML = `<ul id=list>${shown()}</ul><p class=pager>` + [1, 2, 3, 4].map((n) =>
        `<button onclick="page = ${n - 1}; list.innerHTML = shown()">${n}</button>`).join("");""",
    "more, under a clock": """app.innerHTML = `<ul id=list>${shown()}</ul><span class=show-more id=more>Show more</span>`;
        more.onclick = () => { list.innerHTML = rows(0, ++page * 4 + 4).replace("In stock", `${page} s ago`); };""",
}
SCROLLED = {
    "rows drawn anew": """app.innerHTML = `<div id=box style="height: 200px; overflow: auto"><ul id=list style="box-sizing: border-box; height: 1300px"></ul></div>`;
        function draw() { const from = Math.floor(box.scrollTop / 100); list.style.paddingTop = `${from * 100}px`;
        list.innerHTML = rows(from, from + 3).replaceAll("<li", "<li style='height: 100px'"); }
        box.onscroll = () => setTimeout(draw, 60); draw();""",
    "elements used again": """app.innerHTML = `<ul id=list style="position: relative; height: 5200px">${rows(0, 4)}</ul>`;
        (onscroll = () => { const from = Math.min(9, Math.floor(scrollY / 400)); for (let n = from; n < from + 4; n++) {
        const row = list.children[n % 4]; row.style = `position: absolute; top: ${n * 400}px`; row.firstChild.textContent = `Item ${n}`; } })();""",
    "live prices": """const draw = () => (app.innerHTML = `<ul>${rows().replaceAll("<li", "<li style='height: 200px'").replaceAll("In stock", (page = 1 - page) + scrollY)}</ul>`);
        onscroll = draw; draw();""",
}


def items(answer):
    return [each.text for each in parse(Page(answer.url, answer.body, answer.content_type)).select("b")]


@pytest.mark.parametrize("scripts", [CLICKED, SCROLLED], ids=["clicked", "scrolled"])
def test_every_row_is_kept_once(site, scripts):
    site.pages = {f"/{n}": f"{SHARED}{script}</script>" for n, script in enumerate(scripts.values())}
    answers = render(site, *site.pages)
    found = {
        name: (sorted(items(answer)), answer.has_more) for name, answer in zip(scripts, answers, strict=True)
    }
    assert all(answer.body.partition(b"<script")[0].count(b"<ul") <= 1 for answer in answers)
    assert found == dict.fromkeys(scripts, (sorted(ALL), False))


def test_no_click_acts_or_posts_a_form_and_the_page_says_that_it_has_more(site):
    controls = [
        "<form method=post onsubmit=\"fetch('/changed'); return false\"><button>Next</button></form>",
        "<a href=\"javascript:__doPostBack('grid', 'Page$Next')\">Next</a>",
        "<button data-confirm=Sure onclick=\"fetch('/changed')\">Next</button>",
        "<button onclick=\"fetch('/changed?action=delete&id=1')\">Load more</button>",
    ]
    others = "<button onclick=\"fetch('/changed')\">Add to cart</button><div class=carousel><button onclick=\"fetch('/changed')\">Next</button></div>"
    site.pages = {
        f"/{n}": f"{SHARED}app.innerHTML = `<ul>${{shown()}}</ul>`</script>{each}{others}"
        for n, each in enumerate(controls)
    }
    assert [answer.has_more for answer in render(site, *site.pages)] == [True] * 4
    assert not [path for path in site.requests if "changed" in path]


def test_a_button_that_leaves_the_page_becomes_a_link(site):
    site.pages["/"] = (
        f"{SHARED}app.innerHTML = `<ul>${{shown()}}</ul><button id=on>Next</button>`; on.onclick = () => (location = '/b')</script>"
    )
    (answer,) = render(site, "/")
    assert items(answer) == ALL[:4]
    assert f'<a href="{site.url}/b" rel="next">'.encode() in answer.body


def test_next_to_another_item_mixes_nothing_in(site):
    site.pages[
        "/"
    ] = f"""{SHARED}function draw() {{ app.innerHTML = `<ul>${{shown()}}</ul><button id=on>Next</button>`;
        on.onclick = () => {{ document.querySelector("h1").append(++page); history.pushState(0, "", `/${{page}}`); draw(); }}; }} draw()</script>"""
    (answer,) = render(site, "/")
    assert items(answer) == ALL[:4]
    assert f'<a href="{site.url}/1" rel="next">'.encode() in answer.body


def test_text_that_a_click_takes_away_for_good_is_told(site):
    site.pages["/"] = (
        f"""{SHARED}app.innerHTML = `<ul>${{shown()}}</ul><p id=text>${{[...'abcdefghij'].join('zz ')}}</p><button onclick="text.innerText = 'Other'">Next</button>`</script>"""
    )
    assert render(site, "/")[0].has_more
