"""Links that are worth a request for what they may reveal: contents, categories and the folders above."""

import re

from sitesift.crawler.order.base import Lead

# In the main languages of the web. A longer label is a page's own title: "Initial Contents of a Catalog".
_CONTENTS = re.compile(
    r"\b(?:contents|toc|site ?map|categories|topics|inhalt(?:sverzeichnis)?|kategorien|sommaire|matières"
    r"|plan du site|catégories|índice|indice|categor[ií]as|categorie|inhoud"
    r"|содержание|оглавление)\b|目次|目录",
    re.IGNORECASE,
)
_MOST_WORDS = 4
_FOLDER_INDEX = re.compile(r"(.*/)(?:(?:index|default)\.\w+)?")
_SEQUENCE = re.compile(r"(?:next|prev(?:ious)?|up)\b", re.IGNORECASE)
_SEQUENCE_KEYS = ("n", "p", "u")


def is_contents(link: Lead) -> bool:
    return link.text.count(" ") < _MOST_WORDS and bool(_CONTENTS.search(f"{_relation(link)} {link.text}"))


def folder_indexed(key: str) -> str | None:
    """`a.org/docs/` for that key itself or for `a.org/docs/index.html`, and None for any other page."""
    found = _FOLDER_INDEX.fullmatch(key)
    return found[1] if found else None


def is_in_sequence(link: Lead) -> bool:
    """Whether it leads to the next page, the previous one or the one above, as in a book."""
    if _SEQUENCE.match(_relation(link)) or _SEQUENCE.fullmatch(link.text.strip(" «»‹›←→<>")):
        return True
    return link.element is not None and (link.element.attr("accesskey") or "").lower() in _SEQUENCE_KEYS


def _relation(link: Lead) -> str:
    return "" if link.element is None else link.element.attr("rel") or ""
