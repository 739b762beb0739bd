"""A page's main content as Markdown, for people and retrieval systems."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from turbohtml import Markdown

from sitesift.models import Page
from sitesift.page.content import NOTHING_SHARED, SharedText, cut_to_content
from sitesift.page.links import read_head
from sitesift.page.markdown_tables import reshape_tables
from sitesift.page.parse import Element, Text, parse
from sitesift.page.passages import DEFAULT_SIZE, Passage, cut_passages
from sitesift.page.pdf import read_pdf
from sitesift.page.sections import Section, split_sections
from sitesift.page.text import image_source, is_pdf, title
from sitesift.page.widgets import VERBATIM, verbatim
from sitesift.url_joining import joined_url
from sitesift.wording import without_controls

_STYLE = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    # An underscore inside a word is never emphasis, and escaping it would hide `snake_case` from a search.
    escaping=Markdown.Escaping(underscores=False),
    converters={VERBATIM: lambda element, _: element.text},
)
# Where `**Price:**5` would not be bold, the parser falls back on HTML. Code and escapes (group 1) stay.
_EMPHASIS_TAG = re.compile(r"(\\.|(`+)(?s:.*?)(?<!`)\2(?!`))|</?(?:strong|em)>")
_WIDE_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
_LANGUAGE = re.compile(
    r"(?:(?<!\S)(?:lang|language|highlight(?:-source)?|src)-|brush: ?|sourceCode )([\w+#.-]+)"
)
# Sphinx's `default` is Python, wherever the code could be highlighted as that.
_NO_LANGUAGE = frozenset({"none", "default", "plain", "plaintext", "wrapper", "container"})


@dataclass(frozen=True, slots=True)
class MarkdownPage:
    url: str
    title: str
    sections: tuple[Section, ...] = field(repr=False)
    warning: str = ""  # from `read`: why this may not be the page that a browser shows

    @property
    def markdown(self) -> str:
        return "".join(section.text for section in self.sections)

    def passages(self, size: int = DEFAULT_SIZE) -> list[Passage]:
        """Cut by headings to at most `size` characters, but never within a table's row or a code block."""
        return cut_passages(self.url, self.title, self.sections, size)


def to_markdown(page: Page, shared: SharedText = NOTHING_SHARED, *, links: bool = True) -> MarkdownPage:
    """Without `links` it has no addresses and no pictures."""
    if is_pdf(page):
        heading, text = read_pdf(page.body)
        return MarkdownPage(
            page.url, heading, (Section((), "", _render(Element("p", children=[Text(text)]))),)
        )
    document = parse(page)
    heading, base = without_controls(title(document)), read_head(document, page.url).base
    content = cut_to_content(document, shared)
    if links:
        _tidy_links(content)
        content.rewrite_links(partial(_absolute, base))
    else:
        _drop_links(content)
    reshape_tables(content)
    _spell_out(content)
    return MarkdownPage(page.url, heading, split_sections(content, _render))


def _render(content: Element) -> str:
    text = without_controls(content.to_markdown(_STYLE))
    if "<strong>" in text or "<em>" in text:
        text = _EMPHASIS_TAG.sub(r"\1", text)
    # A rule at either end only parted the content from the menus, and would read as front matter.
    return text.removeprefix("---\n\n").removesuffix("\n\n---")


def _spell_out(content: Element) -> None:
    """What the page shows by its looks, and Markdown only in so many signs."""
    for code in content.select("pre"):
        if language := _language(code):
            for each in (code, *code.select(":scope > code")):
                each.attrs["class"] = f"language-{language}"
    for box in content.select(":is(li, td) input[type=checkbox i]"):
        box.replace_with(verbatim("[x]" if box.checked else "[ ]"), Text(" "))
    for control in content.select("button, label, textarea"):
        if control.text.strip() or control.find("img"):
            control.insert_after(Text(" "))
        else:
            control.extract()
    for struck in content.select("[style*=line-through i]:not(pre *, s, del, strike)"):
        _strike(struck)
    for countdown in content.select("ol[reversed]"):
        _count_down(countdown)
    for power in content.select("sup"):
        if power.text.lstrip("-−").isdigit() and not power.select_one("a") and not power.closest("a"):
            power.insert_adjacent_html("afterbegin", "^")  # else 10³ would read 103
    if _WIDE_SPACE.search(content.text):  # else it is written as an entity
        for piece in [each for each in content.descendants if type(each) is Text and not each.data.isascii()]:
            piece.data = _WIDE_SPACE.sub(" ", piece.data)


def _strike(element: Element) -> None:
    """Markdown's `~~` holds one line, so each text is struck out by itself."""
    for piece in [each for each in element.descendants if type(each) is Text and each.data.strip()]:
        if piece.parent and not piece.parent.closest("s, del, strike, code"):
            piece.replace_with(Element("del", children=[Text(piece.data)]))


def _count_down(countdown: Element) -> None:
    """A Markdown list only counts upward, so each item becomes a list of its own."""
    items = countdown.select(":scope > li")
    number = _whole_number(countdown.attr("start"), len(items))
    for item in items:
        number = _whole_number(item.attr("value"), number)
        countdown.append(Element("ol", {"start": str(number)}, children=[item.extract()]))
        number -= 1
    countdown.tag = "div"


def _whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r" *-?[0-9]{1,9} *", text) else default


def _language(code: Element) -> str:
    """Highlighters name it on the code, or on a wrapper: `<div class="highlight-python"><div><pre>`."""
    wrappers = (each for each in islice(code.ancestors, 7) if isinstance(each, Element))
    for each in (*code.select(":scope > code"), code, *wrappers):
        if each.tag in ("body", "main", "article") or len(each.find_all("pre", limit=2)) > 1:
            break
        found = _LANGUAGE.search(each.attr("class") or "")
        name = each.attr("data-language") or each.attr("data-lang") or (found[1] if found else "")
        if name == "default" and code.select_one("span[class]"):
            return "python"
        if name and name not in _NO_LANGUAGE:
            return name.split()[0] if name.strip() else ""
    return ""


def _absolute(base: str, href: str) -> str:
    return joined_url(base, href) or href


def _drop_links(content: Element) -> None:
    """A picture that is all a cell holds is its value, as in `<td><img alt="Yes"></td>`."""
    for image in content.select("img"):
        cell = image.closest("td, th")
        image.replace_with(Text(image.attr("alt") or "" if cell and not cell.text.strip() else " "))
    for link in content.select("a"):
        link.attrs.pop("href", None)


def _tidy_links(content: Element) -> None:
    """Drop what has no address worth keeping: inline image data, scripts, and links with nothing to click."""
    for image in content.select("img"):
        if source := image_source(image):
            image.attrs["src"] = source
        else:
            image.attrs.pop("src", None)
            image.tag = "span"
            image.text = image.attr("alt") or ""
    for link in content.select("a[href]"):
        link.attrs.pop("title", None)
        is_script = (
            (link.attr("href") or "").strip().lower().startswith(("javascript:", "data:", "vbscript:"))
        )
        # Markdown's links hold one line, so a card that is all a link would lose its headings and breaks.
        if is_script or not (link.text.strip() or link.find("img")):
            link.tag = "span"
        elif heading := link.select_one("h1, h2, h3, h4, h5, h6"):
            heading.wrap_children(Element("a", {"href": link.attr("href")}))
            link.tag = "div"
