import pytest

from sitesift.models import Page
from sitesift.page.markdown import to_markdown

URL = "https://site.example/docs/page.html"


def markdown(html):
    return to_markdown(Page(URL, html.encode(), "text/html; charset=utf-8")).markdown


def test_headings_and_code_survive_and_the_menu_does_not():
    html = '<nav>Home</nav><h1>1.&nbsp;Use<a href="#use">¶</a></h1>'
    html += '<pre class="language-py">if x:\n    y_z()</pre>'
    assert markdown(html) == "# 1. Use\n\n```py\nif x:\n    y_z()\n```"


def test_links_and_images_are_absolute_and_follow_the_base():
    html = '<base href="/v2/"><a href="a.html" title="A">a</a> <img src="../i.png" alt="i"> '
    html += '<a href="javascript:x()">j</a>'
    assert markdown(html) == "[a](https://site.example/v2/a.html) ![i](https://site.example/i.png) j"


def test_spanning_cells_keep_the_others_in_their_columns():
    html = "<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td>4|5</table>"
    assert markdown(html).splitlines() == [
        "| a | b | c |",
        "| --- | --- | --- |",
        "| 1 | 2 |  |",
        r"| 1 | 3 | 4\|5 |",
    ]


def test_a_table_that_only_lays_out_the_page_becomes_paragraphs():
    assert markdown("<table><tr><td><h1>Title</h1><td><p>Text</table>") == "# Title\n\nText"


def test_a_power_does_not_read_as_more_digits():
    assert markdown("10<sup>3</sup> on the 1<sup>st</sup>") == "10^3 on the 1st"


def test_an_address_that_cannot_be_read_costs_only_its_own_link():
    html = '<base href="http://[x"><a href="http://[y">bad</a> <a href="a#b">good</a>'
    assert markdown(html).endswith("[good](https://site.example/docs/a#b)")


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        ('<math alttext="a_1*b"><mi>a</mi></math>', "$a_1*b$"),
        ("<math><mfrac><mn>3</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{3}{x^{2}}$"),
        ('<math display="block"><msqrt><mi>x</mi></msqrt></math>', r"$$\sqrt{x}$$"),
        ('<span class="katex"><span><math><semantics><mn>3</mn><annotation encoding="application/x-tex">\\pi</annotation></semantics></math></span><span aria-hidden="true">π</span></span>', r"$\pi$"),
        ('<span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>', "$x^2$"),
        (r'<span class="math notranslate">\(a * b\)</span>', "$a * b$"),
    ],
)  # fmt: skip
def test_a_formula_is_tex_and_comes_once(html, tex):
    assert markdown(f"<p>It is {html} of it.") == f"It is {tex} of it."


@pytest.mark.parametrize(
    ("icon", "text"),
    [
        ('<svg role="img" aria-label="Yes"></svg>', "Yes"),
        ("<svg><title>Partly</title></svg>", "Partly"),
        ('<i class="icon" title="No"></i>', "No"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<svg><use href="#icon-xmark"/></svg>', "✗"),
        ('<svg><path d="M0 0"/></svg>', "(icon)"),
        ('<input type="checkbox" checked>', "[x]"),
        ("<span></span>", ""),
    ],
)
def test_an_icon_in_a_cell_says_what_it_shows(icon, text):
    table = markdown(f"<table><tr><th>Kiln<th>Timer<tr><td>Small<td>{icon}</table>")
    assert table.splitlines()[-1] == f"| Small | {text} |"


@pytest.mark.parametrize(
    "html",
    [
        '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>warm(1)\n  hold(2)</pre></table>',
        "<table><tr><td><pre><span>7</span><br><span>8</span></pre><td><pre>warm(1)\n  hold(2)</pre></table>",
        '<div><div class="gutter"><div>1</div><div>2</div></div><pre>warm(1)\n  hold(2)</pre></div>',
        '<pre><span class="ln">1</span>warm(1)\n<span class="ln">2</span>  hold(2)<button>Copy</button></pre>',
        '<pre><span style="user-select:none"> 9</span>warm(1)\n<span style="user-select:none">10</span>  hold(2)</pre>',
        '<pre><span class="line-number">1</span>warm(1)\n<span class="line-number">2</span>  hold(2)</pre>',
        '<table><tr><td class="blob-num" data-line-number="1"><td>warm(1)<tr><td class="blob-num" data-line-number="2"><td>  hold(2)</table>',
    ],
)
def test_code_loses_its_line_numbers(html):
    assert markdown(html) == "```\nwarm(1)\n  hold(2)\n```"


@pytest.mark.parametrize("kind", ["mi", "hljs-number"])
def test_numbers_that_are_code_stay(kind):
    html = f'<pre><span class="{kind}">1</span> tea\n<span class="{kind}">2</span> milk</pre>'
    assert markdown(html) == "```\n1 tea\n2 milk\n```"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<div class="highlight-sql notranslate"><div class="highlight"><pre>x</pre></div></div>', "sql"),
        ('<div class="highlight-default"><pre><span class="n">x</span></pre></div>', "python"),
        ('<div class="highlight-none"><pre>x</pre></div>', ""),
        ('<pre><code data-lang="go">x</code></pre>', "go"),
        ('<pre class="brush: js">x</pre>', "js"),
        ('<body class="lang-en"><div><pre>x</pre></div>', ""),
    ],
)
def test_a_fence_names_its_language(html, language):
    assert markdown(html) == f"```{language}\nx\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<div><input type="radio" id="a"><input type="radio" id="b"><div><label for="a">Linux</label><label for="b">Mac</label></div><div><div>apt</div><div>brew</div></div></div>',
        '<ul role="tablist"><li role="tab">Linux<li role="tab">Mac</ul><div><div role="tabpanel">apt</div><div role="tabpanel" hidden>brew</div></div>',
        '<ul><li><a data-toggle="tab" href="#a">Linux</a><li><a data-toggle="tab" href="#b">Mac</a></ul><div id="a">apt</div><div id="b" style="display:none">brew</div>',
        '<div><input type="radio" id="a"><label for="a"><b>Linux</b></label><div>apt</div><input type="radio" id="b"><label for="b"><b>Mac</b></label><div>brew</div></div>',
    ],
)
def test_each_tab_is_under_its_label(html):
    assert markdown(html).split() == ["**Linux**", "apt", "**Mac**", "brew"]


def test_a_task_keeps_its_box():
    html = "<ul><li><label><input type=checkbox checked><span></span></label> IPv4<li><input type=checkbox>IPv6</ul>"
    assert markdown(html) == "- [x] IPv4\n- [ ] IPv6"


@pytest.mark.parametrize(
    "html",
    [
        '<img alt="Kiln" src="data:image/gif;base64,R0" data-lazy-src="/k.jpg">',
        '<img alt="Kiln" src="/blank.gif" data-original="/k.jpg">',
        '<img alt="Kiln" data-srcset="/k.jpg 1x, /k2.jpg 2x">',
        '<picture><source srcset="/k.jpg"><img alt="Kiln"></picture>',
        '<img alt="Kiln" src="data:,"><noscript><img alt="Kiln" src="/k.jpg"></noscript>',
    ],
)
def test_a_lazy_picture_has_its_real_address(html):
    assert markdown(html) == "![Kiln](https://site.example/k.jpg)"


def test_a_card_that_is_one_link_keeps_its_heading():
    assert markdown('<a href="/k"><h3>Kiln</h3><p>£5</p></a>') == "### [Kiln](https://site.example/k)\n\n£5"


def test_emphasis_that_markdown_cannot_mark_is_dropped_but_not_from_code():
    html = "<p><b>Price:</b>5 ` <code>&lt;em></code><pre>&lt;strong></pre>"
    assert markdown(html) == "Price:5 \\` `<em>`\n\n```\n<strong>\n```"


GUIDE = "<p>This guide explains how the kiln controller is set up and used, from the first firing to the last.</p>"


def guide(html, **options):
    page = f'<nav><a href="/">Home</a></nav><main><h1>Guide</h1>{GUIDE}{html}{GUIDE}</main>'
    return to_markdown(
        Page("https://site.example/", page.encode(), "text/html; charset=utf-8"), **options
    ).markdown


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ('<p>It costs <span style="text-decoration: line-through">£95</span> £60.</p>', "costs ~~£95~~ £60."),
        ('<ul><li style="TEXT-DECORATION:LINE-THROUGH">Clay<li>Glaze</ul>', "- ~~Clay~~\n- Glaze"),
        ("<ol reversed><li>Bronze<li>Silver<li>Gold</ol>", "3. Bronze\n\n2) Silver\n1. Gold"),
        ("<ol reversed start=10><li>Ten<li value=5>Five<li>Four</ol>", "10. Ten\n\n5) Five\n\n4. Four"),
        (
            '<figure><img src="data:image/gif;base64,R0" data-src="/k.jpg" alt="Kiln"><figcaption>Our kiln</figcaption></figure>',
            "![Kiln](https://site.example/k.jpg)\n\nOur kiln",
        ),
        (
            '<figure><a href="/big.jpg"><img data-src="/k.jpg" alt="Kiln"></a><figcaption>Our kiln</figcaption></figure>',
            "k.jpg)](https://site.example/big.jpg)\n\nOur kiln",
        ),
        ('<div class="note"><h3>Note</h3><p>It is hot.</p></div>', "**Note**\n\nIt is hot."),
    ],
)
def test_what_a_page_shows_by_its_looks_is_spelled_out(html, wanted):
    assert wanted in guide(html)


def test_without_links_the_words_stay_and_the_addresses_and_pictures_go():
    html = (
        '<p>See <a href="/a" title="t">the <b>chart</b></a><img src="/i.png" alt="Icon">now.</p>'
        '<table><tr><th>Model<th>Timer<tr><td>K1<td><img src="/y.png" alt="Yes"></table>'
    )
    markdown = guide(html, links=False)
    assert "See the **chart** now." in markdown
    assert "| K1 | Yes |" in markdown
    assert "](" not in markdown
