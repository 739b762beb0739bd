"""Formulas, icons, tabs, notes and numbered code, rewritten as plain HTML that means the same."""

import re
from collections import defaultdict
from itertools import islice

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element, Node, Text
from sitesift.page.text import HEADINGS

# Markdown prints the text of this element as it is, with nothing escaped.
VERBATIM = "sitesift-verbatim"
# The attribute in which a panel keeps its tab's label.
_TAB_LABEL = "data-sitesift-tab"

_TEX_SIGNS = lazy(r"\s*(?:\\\((.*)\\\)|\\\[(.*)\\\])\s*", re.DOTALL)
_MATHML = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "msup": "{}^{{{}}}",
    "mover": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "munder": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
_ICONS = "svg, :is(i, span):is([aria-label], [title])"
_ICON_SIGNS = {
    "✓": re.compile(r"(?<![a-z])(check|checkmark|tick|yes|ok)(?![a-z])"),
    "✗": re.compile(r"(?<![a-z])(cross|times|close|xmark|no)(?![a-z])|-x\b"),
}
_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], input[type=radio] + * > label[for]"
_NOTE_BOXES = (
    "aside, blockquote, [role=note], [role=alert], .note, .tip, .hint, .warning, .caution, .important,"
    " .danger, .alert, .notice, [class*=admonition], [class*=callout]"
)
_WORDS_OF_A_NOTE_TITLE = 3
_GUTTER = lazy(r"line-?n|gutter|\blnt?\b|blob-num|ln-n", re.IGNORECASE)
# How highlighters mark a number that is part of the code.
_LITERAL = lazy(r"\b(m[a-z]?|il|dv|num|literal|numeric)\b|(?<!line)(?<!line-)number")


def simplify_widgets(body: Element) -> None:
    _formulas(body)
    _icons(body)
    _tabs(body)
    _note_titles(body)
    _numbers_beside_code(body)
    for code in body.select("pre:has(> *)"):
        _numbers_within_code(code.remove("button"))
    for picture in body.select("img + noscript > img:only-child"):  # what a script would have loaded
        if (stand_in := picture.parent) and (lazy := _element_before(stand_in)):
            lazy.replace_with(picture)


def label_tabs(content: Element) -> None:
    """Last of all, so that a label stays just where its panel did."""
    for panel in content.select(f"[{_TAB_LABEL}]"):
        if panel.text.strip() and (label := panel.attr(_TAB_LABEL)):
            panel.insert_before(Element("p", children=[Element("strong", children=[Text(label)])]))


def verbatim(text: str) -> Element:
    return Element(VERBATIM, children=[Text(text)])


def _formulas(body: Element) -> None:
    """As TeX between dollar signs. A renderer's wrapper holds the formula a second time, as glyphs."""
    for formula in body.select("math:not(math *), script[type^='math/tex'], .math, .arithmatex"):
        is_block = "display" in (formula.attr("type") or "") or formula.attr("display") == "block"
        if formula.tag == "math":
            source = formula.select_one("annotation[encoding*=tex i]")
            tex = source.text if source else formula.attr("alttext") or _as_tex(formula)
        elif formula.tag == "script":
            tex = formula.text
            while (copy := _element_before(formula)) and "MathJax" in (copy.attr("class") or ""):
                copy.extract()
        elif signs := _TEX_SIGNS.fullmatch(formula.text):
            tex, is_block = signs[1] or signs[2] or "", signs[2] is not None
        else:
            continue
        whole = formula.closest(".katex, .mwe-math-element, mjx-container") or formula
        if whole.parent and tex.strip():
            sign = "$$" if is_block else "$"
            whole.replace_with(verbatim(sign + " ".join(tex.split()) + sign))


def _as_tex(formula: Element) -> str:
    done: dict[Node, str] = {}
    for element in reversed(list(formula.iter_elements(include_self=True))):  # children before their parent
        parts = [done[child] for child in element if child in done]
        if (pattern := _MATHML.get(element.tag)) and len(parts) > 1:
            done[element] = pattern.format(*parts, "")
        elif not element.tag.startswith("annotation"):
            text = " ".join(parts) if parts else element.text.strip()
            done[element] = rf"\sqrt{{{text}}}" if element.tag == "msqrt" else text
    return done[formula]


def _icons(body: Element) -> None:
    """An icon says what its label does. In a cell of its own, its name will do: `<i class="fa-check">`."""
    for icon in body.select(_ICONS):
        if not icon.closest("td, li, dd, p") or icon.closest("a, button, pre"):
            continue
        name = icon.select_one("title") if icon.tag == "svg" else None
        label = icon.attr("aria-label") or icon.attr("title") or (name.text if name else "")
        if label and (icon.tag == "svg" or not icon.text.strip()) and icon.attr("aria-hidden") != "true":
            icon.replace_with(Text(f" {label} "))
    for cell in body.select("td:has(> :is(svg, i, span)):not(:has(a, button, img, input))"):
        if not cell.text.strip():
            parts = cell.iter_elements()
            names = " ".join(
                each.attr(name) or "" for each in parts for name in ("class", "href", "data-icon")
            )
            signs = [sign for sign, name in _ICON_SIGNS.items() if name.search(names.lower())]
            if len(signs) == 1 or cell.find("svg"):
                cell.text = signs[0] if len(signs) == 1 else "(icon)"


def _tabs(body: Element) -> None:
    """Each label moves from the strip to its panel."""
    strips: defaultdict[Element, list[Element]] = defaultdict(list)
    for tab in body.select(_TABS):
        strip = tab.parent and tab.parent.closest("[role=tablist], ul, nav, div")
        if strip:
            strips[strip].append(tab)
    by_id = {each.attr("id"): each for each in body.select("[id]")} if strips else {}
    for strip, tabs in strips.items():
        ids = (
            tab.attr("aria-controls") or tab.attr("data-bs-target") or tab.attr("href") or "" for tab in tabs
        )
        named = [panel for name in ids if (panel := by_id.get(name.removeprefix("#")))]
        after = [each for each in islice(strip.next_siblings, 4 * len(tabs)) if isinstance(each, Element)]
        within = after[0].select(":scope > *") if after else []
        choices = [each for each in (named, within, after) if len(each) == len(tabs) > 1]
        choices.sort(key=lambda panels: panels is not named and not panels[0].matches("[role=tabpanel]"))
        if choices and all(each.matches("div, section, article, li, pre") for each in choices[0]):
            for tab, panel in zip(tabs, choices[0], strict=True):
                panel.attrs[_TAB_LABEL] = " ".join(tab.extract().text.split())
                panel.attrs["role"] = "tabpanel"
            if not strip.text.strip():
                strip.clear()


def _note_titles(body: Element) -> None:
    """In `<div class="note"><h3>Note</h3>…</div>`, it heads only its box, and not all that follows."""
    for heading in list(body.iter_elements(HEADINGS - {"h1"})):
        words = heading.text.split()
        box = heading.closest(_NOTE_BOXES) if 0 < len(words) <= _WORDS_OF_A_NOTE_TITLE else None
        if (
            box
            and len(box.find_all(heading.tag, limit=2)) == 1
            and box.text.split(None, 1)[0].startswith(words[0])
        ):
            heading.wrap_children(Element("strong"))
            heading.tag = "p"


def _numbers_beside_code(body: Element) -> None:
    """A column of 1, 2, 3 in a cell or a box before the code, or a table with a row for each line."""
    for code in body.select(":is(td, div, pre) + :is(td, div, pre):is(pre, :has(pre))"):
        gutter = _element_before(code)
        if not gutter or not _count_up(numbers := " ".join(gutter.strings).split()):
            continue
        if _GUTTER.search(gutter.html[:300]) or len(numbers) == len(code.text.strip().splitlines()) > 1:
            if gutter.tag == "td" and (table := gutter.closest("table")):
                table.attrs["role"] = "presentation"
            gutter.extract()
    for table in body.select("table:not(:has(th, table))"):
        rows = [row.select(":scope > td") for row in table.select("tr")]
        if rows and all(len(row) == 2 for row in rows) and _GUTTER.search(rows[0][0].html):
            numbers = [row[0].text.strip() or row[0].attr("data-line-number") or "" for row in rows]
            if _count_up(numbers):
                text = Text("\n".join(row[1].text.rstrip("\n") for row in rows))
                table.replace_with(text if table.closest("pre") else Element("pre", children=[text]))


def _numbers_within_code(code: Element) -> None:
    """`<span class="ln">1</span>` at the start of every line."""
    if not code.text.lstrip()[:1].isdigit():
        return
    first = next((node.parent for node in code.descendants if type(node) is Text and node.data.strip()), None)
    if not isinstance(first, Element) or first == code:
        return
    names = first.attr("class") or ""
    numbers = [
        each
        for each in code.iter_elements(first.tag)
        if (each.attr("class"), each.attr("style")) == (first.attr("class"), first.attr("style"))
    ]
    texts = [each.text.strip() for each in numbers]
    if _count_up(texts) and (_GUTTER.search(names) or (len(texts) > 1 and not _LITERAL.search(names))):
        for each in numbers:
            each.extract()


def _count_up(texts: list[str]) -> bool:
    if not (texts and re.fullmatch(r"[0-9]{1,9}", texts[0])):
        return False
    return texts == [str(int(texts[0]) + step) for step in range(len(texts))]


def _element_before(node: Node) -> Element | None:
    return next((each for each in node.previous_siblings if isinstance(each, Element)), None)
