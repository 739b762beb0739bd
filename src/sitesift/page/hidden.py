"""The one definition of hidden: by an element's own markup, a usual class, or the page's style sheet."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sitesift.page.parse import Document, Element

_HIDING = (("display", "none"), ("visibility", "hidden"))
_BY_STYLE = ",".join(f"[style*='{name}:{gap}{value}' i]" for name, value in _HIDING for gap in ("", " "))
# A selector. A whole page is hidden only until a script has run.
HIDDEN = f":is([hidden]:not([hidden=until-found]),[style]:is({_BY_STYLE})):not(html,body)"

# Hidden at every width, or for screen readers or phones only, where it repeats what the page shows elsewhere.
_UNSEEN_CLASS = re.compile(
    r"sr-?only|screen-?reader|visually-?hidden|off-?screen|(?:^|\s)d-(?:sm|md|lg)-none|(?:^|\s)(?:sm|md|lg):hidden"
    r"|^(?!.*(?:[a-z]{2}:|d-[a-z]{2}-)(?:block|flex|inline|grid|table))(?:.*\s)?(?:hidden|d-none)(?:\s|$)"
    r"|(?:^|\s)(?:visible-xs|show-for-(?:sr|small-only)|is-hidden-(?:tablet|desktop))|mobile-only|only-mobile",
    re.IGNORECASE,
)
# A selector for the classes that scripts and templates switch on and off.
SWITCHED_OFF = ":is(.hidden,.hide,.d-none,.is-hidden,.u-hidden,.ng-hide,.invisible,.uk-hidden)"

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_TOKEN = re.compile(r"([^{}]*)([{}])")
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|text-decoration)(?:-line)?\s*:\s*([^;!]*)(!?)")
_SELECTOR = re.compile(r"(?:[^,(]|\([^()]*\))+")
_OF_A_MOMENT = re.compile(r"::|:(?:hover|focus|active|target|before|after)")


def is_hidden(element: Element) -> bool:
    """Its own markup proves it."""
    return (element.attr("hidden") is not None or bool(element.attr("style"))) and element.matches(HIDDEN)


@lru_cache(maxsize=4096)
def has_unseen_class(classes: str) -> bool:
    return _UNSEEN_CLASS.search(classes) is not None


def is_unseen(element: Element) -> bool:
    """Hidden, or likely to be by its class. That is a guess, which may leave out a word but not a passage."""
    return element.tag == "noscript" or is_hidden(element) or has_unseen_class(element.attr("class") or "")


class StyleRule(NamedTuple):
    """Of two rules for one element, the greater wins."""

    important: bool
    specificity: tuple[int, int]
    order: int
    selector: str
    name: str  # display, visibility or text-decoration
    value: str
    conditional: bool  # inside `@media` or its like

    @property
    def hides(self) -> bool:
        return (self.name, self.value) in _HIDING


def style_rules(document: Document) -> Iterator[StyleRule]:
    """What the page's own `style` elements say of showing and striking out. A selector may be malformed."""
    order = 0
    for style in document.select("style:not(noscript style)"):
        always = (style.attr("media") or "all") in ("all", "screen")
        opened: list[str] = []
        for text, brace in _TOKEN.findall(_COMMENT.sub("", style.text)):
            if brace == "{":
                opened.append(text.rpartition(";")[2].strip())
            elif opened and (selectors := opened.pop())[:1] != "@":
                for name, value, important in _DECLARATION.findall(text):
                    for selector in map(str.strip, _SELECTOR.findall(selectors)):
                        if not _OF_A_MOMENT.search(selector):
                            order += 1
                            rank = bool(important), _specificity(selector), order
                            yield StyleRule(*rank, selector, name, value.strip(), bool(opened) or not always)


def _specificity(selector: str) -> tuple[int, int]:
    return selector.count("#"), sum(map(selector.count, ".[:")) - selector.count(":not(")
