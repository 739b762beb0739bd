"""Menus, adverts and lists of other things: the parts of a page that are not about its subject."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sitesift.extraction.markup.features import features, is_opaque
from sitesift.extraction.markup.fields import Step
from sitesift.extraction.markup.parts import HEADINGS
from sitesift.page.parse import Element

BREADCRUMB = re.compile("crumb", re.IGNORECASE)
_TAGS = frozenset(("nav", "footer", "aside", "select", "dialog"))
_WORDS = frozenset(
    "nav navbar navigation navheader navfooter submenu megamenu footer foot masthead sidebar aside "
    "rail ad ads advert advertisement sponsor sponsored promo banner related recommended "
    "recommendations recommendation similar upsell upsells crosssell recent recently popular "
    "trending share sharing social cookie cookies consent newsletter subscribe login signin modal "
    "popup popover tooltip dropdown flyout overlay pagination pager paging toc filter filters facet "
    "facets sort sorting toolbar skip minicart basket prev next previous".split()
)
_SIDE_WORDS = frozenset(("aside", "sidebar", "rail", "banner"))
_PAGE_TURNING = frozenset(("navheader", "navfooter", "pagination", "pager", "paging"))
_HEADINGS = re.compile(
    r"related|similar|also (?:like|bought|viewed)|you m(?:ay|ight)|recommend|recently viewed"
    r"|more from|sponsored|(?:previous|next) (?:topic|page|article)",
    re.IGNORECASE,
)
_SPLIT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a class or id, however they were joined."""
    return tuple(word.lower() for word in _SPLIT.findall(name))


@lru_cache(maxsize=8192)
def is_furniture(step: Step) -> bool:
    if (step.tag in _TAGS and not step.label) or _HEADINGS.search(f"{step.label} {step.caption}"):
        return not any(map(BREADCRUMB.search, step.features))
    return any(map(names_furniture, step.features))


def heads_other_things(heading: str) -> bool:
    """ "You may also like", and so on. A longer heading only happens to have such a word."""
    return len(heading.split()) <= 6 and _HEADINGS.search(heading) is not None


def is_furniture_element(element: Element) -> bool:
    return element.tag in _TAGS or any(map(names_furniture, features(element)))


def interrupts_prose(element: Element) -> bool:
    """A picture, an advert or a box of links between paragraphs is not part of the text."""
    if element.tag in ("figure", "form", "button") or is_furniture_element(element):
        return True
    if element.tag not in ("div", "section") and not (element.tag == "ul" and element.attr("class")):
        return False
    if element.select_one("form,button,figure") or (
        element.select_one("img") and not element.select_one("p,pre")
    ):
        return True
    return sum(len(link.text) for link in element.select("a[href]")) > 0.5 * len(
        " ".join(element.text.split())
    )


def names_furniture(feature: str) -> bool:
    words = words_of(feature)
    if "menu" in words and {"menu", "id", "main", "top", "side", "site", "sub", "mega", "mobile"}.issuperset(
        words
    ):
        return True  # any other may be a restaurant's
    return not (_WORDS.isdisjoint(words) or is_opaque(feature)) and {"price", "has", "with", "no"}.isdisjoint(
        words
    )


def shared_steps(first: Sequence[Step], second: Sequence[Step]) -> int:
    count = 0
    for mine, its in zip(first, second, strict=False):
        if mine.key != its.key:
            break
        count += 1
    return count


def is_fact(trail: Sequence[Step]) -> bool:
    """Whether a label stands right before it, outside any list or advert."""
    labelled = any(step.label and step.tag not in HEADINGS for step in trail[-2:])
    return labelled and not any(
        s.list_id
        or s.key == "row()"
        or s.tag in ("nav", "footer", "select", "button")
        or _HEADINGS.search(s.label)
        or not _PAGE_TURNING.isdisjoint(words_of(" ".join(s.features)))
        for s in trail
    )


def is_beside(trail: Sequence[Step], content: Sequence[Step]) -> bool:
    """In a side column and nothing worse. A lone value there may well be the subject's."""
    steps = trail[shared_steps(trail, content) :]
    names = (set(words_of(" ".join(step.features))) & _WORDS for step in steps if is_furniture(step))
    plain = not any(step.list_id or step.tag in ("a", "nav", "footer", "select") for step in steps)
    return (
        plain
        and all(words <= _SIDE_WORDS for words in names)
        and not any(_HEADINGS.search(s.label + s.caption) for s in steps)
    )


def is_aside(trail: Sequence[Step], content: Sequence[Step]) -> bool:
    """`content` leads to the page's subject. What wraps that too is no menu, whatever it is called."""
    return any(map(is_furniture, trail[shared_steps(trail, content) :]))
