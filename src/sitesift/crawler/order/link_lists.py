"""How a page arranges its links: in lists, each under a caption, as a table of contents does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sitesift.crawler.order.base import Lead
from sitesift.page.parse import Element

_LONGEST_CAPTION = 200
# A list may lie in so many wrappers that open with it, as in <dt>Caption</dt><dd><dl>.
_WRAPPERS = 3


@dataclass(slots=True)
class LinkList:
    """As in `<li><a>Caption</a><ul>…</ul></li>`, or `<h2>Caption</h2><ul>…</ul>`."""

    caption: str
    caption_link: Lead | None
    links: list[Lead] = field(default_factory=list)


def link_lists(links: Sequence[Lead]) -> list[LinkList]:
    """A link belongs to the innermost list around it, and those in none make one more."""
    lists: dict[Element | None, LinkList] = {None: LinkList("", None)}
    lead_of = {link.element: link for link in links}
    for link in links:
        holder = None if link.element is None else link.element.closest("ul, ol, dl, table")
        if holder is not None and holder not in lists:
            caption = _caption(holder)
            first = (
                caption if caption is None or caption.tag == "a" else next(caption.iter_elements("a"), None)
            )
            text = "" if caption is None else caption.text
            lists[holder] = (
                LinkList(text, None if first is None else lead_of.get(first))
                if len(text) <= _LONGEST_CAPTION
                else LinkList("", None)
            )
        lists[holder].links.append(link)
    return [each for each in lists.values() if each.links]


def _caption(holder: Element) -> Element | None:
    for _ in range(_WRAPPERS):
        before = next((node for node in holder.previous_siblings if isinstance(node, Element)), None)
        if before is not None or not isinstance(holder.parent, Element):
            return before
        holder = holder.parent
    return None
