"""A page's displayed text as a tree of blocks: lines of text, and the boxes that group them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sitesift.page.hidden import HIDDEN
from sitesift.page.parse import Document, Element, Node, Text
from sitesift.page.text import BLOCKS, HEADINGS, UNSEEN, image_source

_BREAKS = BLOCKS - {"br", "option"}
_OWN_LINE = _BREAKS | {"td", "th"}
_NO_PROSE = ", ".join((*UNSEEN, "select", "svg"))
_OUT_OF_REACH = f"{HIDDEN}:not([role=tabpanel])"  # a tab is one click away
# A hidden box with so much text may be an answer that unfolds, or a page that shows once its scripts have
# run. So may a `noscript`, in which some forums send their threads.
_SHORTEST_PASSAGE = 100
_LONGEST_PLEA = 600  # "Please enable JavaScript"
_NEVER_UNFOLDS = UNSEEN - {"noscript"} | {"select", "svg", "p", "span", "a"}


@dataclass(slots=True)
class Block:
    """A line has text or a picture. A box has two or more blocks, which come before it in the list."""

    nodes: list[Node]  # the element, or a run of text and inline elements
    first: int  # the place of its first descendant; for a line, its own
    wrappers: list[Element] = field(default_factory=list)  # the elements that hold just this, innermost first
    text: str = ""
    inline: list[Element] = field(default_factory=list)  # the elements within a line
    linked: int = 0  # how many characters of a line are in links
    hidden: bool = False
    parent: int = -1

    @property
    def shape(self) -> tuple[str, ...]:
        """Siblings of one shape are records: the cards of a grid, or the posts of a thread."""
        if not self.wrappers:
            return ()
        outer = self.wrappers[-1]
        return outer.tag, (outer.attr("class") or "").partition(" ")[0]

    @property
    def picture(self) -> str:
        """The address of its first, if it has one."""
        for each in self.inline:
            if each.tag == "img":
                return image_source(each)
        return ""

    @property
    def heading_tag(self) -> str | None:
        for each in self.wrappers:
            if each.tag in HEADINGS:
                return each.tag
        return None


def body_of(document: Document) -> Element:
    return document.select_one("body") or Element("body")


def out_of_sight(body: Element) -> tuple[set[Element], set[Element]]:
    """What is never content, and what is hidden yet may be."""
    hidden = {*body.select(_NO_PROSE), *body.select(_OUT_OF_REACH)}
    folded = {each for each in hidden if each.tag not in _NEVER_UNFOLDS and _is_passage(each)}
    return hidden - folded, folded


def _is_passage(element: Element) -> bool:
    text = " ".join(element.stripped_strings)
    is_plea = element.tag == "noscript" and "javascript" in text.lower()
    return len(text) >= (_LONGEST_PLEA if is_plea else _SHORTEST_PASSAGE)


def read_blocks(
    body: Element, unshown: tuple[set[Element], set[Element]] | None = None, *, only_text: bool = False
) -> list[Block]:
    """Each box after its blocks, so the last is the whole page. The document is not changed.

    With `only_text` it is quicker, and knows nothing of links and pictures.
    """
    unseen, folded = unshown or out_of_sight(body)
    boxes = _ancestors(body.iter_elements(_BREAKS)) | folded | _ancestors(folded)
    has_unseen_text = _ancestors(each for each in unseen if each.text)
    blocks: list[Block] = []

    def add_line(run: list[Node], siblings: list[int]) -> None:
        pieces: list[str] = []
        inline: list[Element] = []
        for node in run:
            if type(node) is Text:
                pieces.append(node.data)
            elif type(node) is Element:
                pieces += _seen_strings(node, unseen) if node in has_unseen_text else node.strings
                if not only_text:
                    inline += node.iter_elements(include_self=node.tag not in _OWN_LINE)
        text = " ".join(" ".join(pieces).split())
        if text or any(each.tag == "img" for each in inline):
            linked = len(text) if links_open else _linked(inline, len(text)) if inline else 0
            siblings.append(len(blocks))
            blocks.append(Block(run[:], len(blocks), [], text, inline, linked, folds_open > 0))
        run.clear()

    links_open = folds_open = 0
    run: list[Node] = []
    # A stack, since pages nest deeper than Python recurses.
    stack: list[tuple[Element, Iterator[Node], list[int]]] = [(body, iter(body), [])]
    while stack:
        box, children, inner = stack[-1]
        for child in children:
            if type(child) is Text:
                if run or not child.data.isspace():
                    run.append(child)
            elif type(child) is Element and child not in unseen:
                tag = child.tag
                is_box = child in boxes and tag != "pre"
                if not is_box and tag not in _OWN_LINE:
                    run.append(child)
                    continue
                if run:
                    add_line(run, inner)
                if is_box:
                    links_open += tag == "a" and "href" in child.attrs
                    folds_open += child in folded
                    stack.append((child, iter(child), []))
                    break
                count = len(blocks)
                add_line([child], inner)
                if len(blocks) > count:
                    blocks[-1].wrappers.append(child)
        else:
            if run:
                add_line(run, inner)
            stack.pop()
            links_open -= box.tag == "a" and "href" in box.attrs
            folds_open -= box in folded
            if len(inner) > 1:
                for place in inner:
                    blocks[place].parent = len(blocks)
                blocks.append(Block([box], blocks[inner[0]].first))
            if inner:
                blocks[-1].wrappers.append(box)
                if stack:
                    stack[-1][2].append(len(blocks) - 1)
    return blocks


def _ancestors(elements: Iterable[Element]) -> set[Node]:
    found: set[Node] = set()
    for element in elements:
        above = element.parent
        while above is not None and above not in found:
            found.add(above)
            above = above.parent
    return found


def _seen_strings(element: Element, unseen: set[Element]) -> Iterator[str]:
    waiting: list[Node] = [element]
    while waiting:
        node = waiting.pop()
        if type(node) is Text:
            yield node.data
        elif node not in unseen:
            waiting += reversed(node.children)


def _linked(inline: list[Element], most: int) -> int:
    labels = [each.text for each in inline if each.tag == "a" and each.attr("href") is not None]
    return min(most, len(" ".join(" ".join(labels).split()))) if labels else 0
