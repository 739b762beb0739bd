"""A record or a page as a run of texts, each with the boxes around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sitesift.extraction.markup.features import NAMING_ATTRIBUTES
from sitesift.extraction.markup.parts import HEADINGS
from sitesift.extraction.meaning.vocabulary import Concepts, concepts_in
from sitesift.page.parse import Element, Text

# What lies past these is not looked at. A page's subject comes early.
_MOST_BOXES, _DEEPEST = 8000, 80
_MENUS, _A_MENU = ("nav", "footer", "select"), 25  # one with more choices than this is not entered
_LONGEST_SPOKEN = 20
_NAMING = frozenset(
    ("class", "id", "rel", "headers", "property", "data-label", "data-title", "data-hook", *NAMING_ATTRIBUTES)
)
# The tags that say something of all that is inside them.
ENCLOSING = {
    "link": "a", "list": "li", "cell": "td dd", "term": "th dt label", "heading": "h1 h2 h3 h4 h5 h6",
    "button": "button", "form": "form", "nav": "nav", "header": "header", "footer": "footer",
    "aside": "aside", "main": "main", "article": "article", "time": "time", "option": "select",
    "paragraph": "p", "figure": "figure", "bold": "b strong", "struck": "del s strike", "small": "small sup",
}  # fmt: skip
WITHIN = {name: 1 << number for number, name in enumerate(ENCLOSING)}
_WITHIN_OF_TAG = {tag: WITHIN[name] for name, tags in ENCLOSING.items() for tag in tags.split()}
# "/category/lamps" and "/users/7" say what a link's text is. This is all of an address but those folders.
_NO_FOLDER = re.compile(r"^(?:\w+:)?//[^/]*|(?<=/)[^/?#]*/?(?:[?#].*)?$")


@dataclass(slots=True, eq=False)
class Box:
    element: Element
    tag: str
    parent: "Box | None"
    depth: int
    start: int  # its texts are those from here
    end: int
    marks: str  # its classes, id and the like
    concepts: Concepts  # in its marks
    inherited: Concepts  # in the marks of all the boxes around it
    within: int  # bits of WITHIN
    form: int  # alike for boxes of one tag and class, in parents that are so too
    heading: "Box | None"  # the last before it
    icon: str = ""  # the marks of the textless element before it

    def upwards(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def levels_to(self, at: int) -> int:
        """How many boxes up is the one that also holds the text at this place."""
        box, levels = self, 0
        while box.parent and not box.start <= at < box.end:
            box, levels = box.parent, levels + 1
        return levels


class Surroundings:
    def __init__(self, tops: Sequence[Element]) -> None:
        self.texts: list[str] = []
        self.owners: list[Box] = []  # of each text
        self.boxes: dict[Element, Box] = {}
        self._heading: Box | None = None
        self.root = Box(Element("div"), "", None, 0, 0, 0, "", 0, 0, 0, 0, None)
        for top in tops:
            self._enter(top, self.root, 0)
        self.root.end = len(self.texts)

    def text_of(self, box: Box) -> str:
        """Roughly: the rule for a cell's text is slower."""
        return " ".join(self.texts[box.start : box.end])

    def _enter(self, element: Element, parent: Box, parents_form: int) -> Box:
        tag, texts = element.tag, self.texts
        marks = "" if tag == "body" else _marks(element, tag)
        form = hash((tag, element.attr("class")))
        box = self.boxes[element] = Box(
            element,
            tag,
            parent,
            parent.depth + 1,
            len(texts),
            len(texts),
            marks,
            concepts_in(marks) if marks else 0,
            parent.inherited | parent.concepts,
            parent.within | _WITHIN_OF_TAG.get(tag, 0),
            form ^ parents_form >> 1,
            self._heading,
        )
        icon = ""
        for child in () if tag in _MENUS and len(element.select("a,option")) > _A_MENU else element:
            if type(child) is Text:
                if words := child.data.split():
                    texts.append(" ".join(words))
                    self.owners.append(box)
                    box.icon = box.icon or icon
            elif type(child) is Element and box.depth < _DEEPEST and len(self.boxes) < _MOST_BOXES:
                inner = self._enter(child, box, form)
                inner.icon = inner.icon or icon
                icon = inner.marks if inner.start == inner.end else ""
        box.end = len(texts)
        if tag in HEADINGS and box.end > box.start:
            self._heading = box
        return box


def _marks(element: Element, tag: str) -> str:
    marks = [element.attr(name) or "" for name in element.attrs if name in _NAMING]
    if tag == "a":
        marks.append(_folders(element.attr("href") or ""))
    # <a title="Replies">12</a>, or the name of an icon. A longer one is the text over again.
    spoken = element.attr("aria-label") or element.attr("title") or element.attr("alt") or ""
    if len(spoken) <= _LONGEST_SPOKEN:
        marks.append(spoken)
    return " ".join(marks)[:300].strip()


@lru_cache(maxsize=4096)
def _folders(href: str) -> str:
    path, _, fragment = href[:200].partition("#")
    return f"{_NO_FOLDER.sub('', path)[:60]} {fragment[:20]}"
