"""When a topic crawl leaves its best lead to look around, and where it looks.

A table of contents is irrelevant itself, and names every relevant page. No link score can see that, so
exploring has turns of its own: every other request while the best lead disappoints, and a few however well
it does, as a better one may be unseen. Turns grow rarer while they reveal nothing.
"""

import re
from collections.abc import Mapping

import numpy as np

from sitesift.crawler.order.base import Lead
from sitesift.embedding import Floats
from sitesift.lazy_pattern import lazy

# How much each of `Candidates.prospects` says that a link reveals the pages wanted. They are fitted by
# `benchmarks/fit_link_scores.py`.
WEIGHTS = {
    "nearness": 8.0,
    "label": 15.0,
    "contents": 6.36,
    "folder_index": 3.43,
    "folder_growth": 2.57,
    "folder_depth": -1.52,
}
_TURN_WHILE_POOR, _TURN_WHILE_GOOD = 2, 16
# A page of no more merit than this is a disappointment.
_GOOD_MERIT = 0.65
FEW_LINKS = 3

# In the main languages of the web. A longer label is a page's own title: "Initial Contents of a Catalog".
_CONTENTS = lazy(
    r"\b(?:contents|toc|site ?map|categories|topics|inhalt(?:sverzeichnis)?|kategorien|sommaire"
    r"|matières|plan du site|catégories|índice|indice|categor[ií]as|categorie|inhoud"
    r"|содержание|оглавление)\b|目次|目录"
    r"|^(?:(?:general|full|complete|alphabetical|keyword|subject|site) )?index$",  # not "Create index"
    re.IGNORECASE,
)
_MOST_WORDS = 4
_FOLDER_INDEX = re.compile(r"(.*/)(?:(?:index|default)\.\w+)?")


class Turns:
    def __init__(self) -> None:
        self._since = 0  # requests, since the last that explored
        self._is_poor = False
        self._fruitless = 0  # turns in a row that revealed next to nothing

    def followed(self, merit: float) -> None:
        self._since += 1
        self._is_poor = merit <= _GOOD_MERIT

    def explored(self, new_links: int) -> None:
        self._since = 0
        self._fruitless = self._fruitless + 1 if new_links < FEW_LINKS else 0

    @property
    def is_stuck(self) -> bool:
        return self._fruitless > 0 and self._is_poor

    @property
    def is_due(self) -> bool:
        return self._since + 1 >= (_TURN_WHILE_POOR if self._is_poor else _TURN_WHILE_GOOD) + self._fruitless


def exploring_worth(prospects: Mapping[str, Floats]) -> Floats:
    weights = np.array(list(WEIGHTS.values()), np.float32)
    return np.asarray(weights @ np.array([prospects[name] for name in WEIGHTS], np.float32))


def is_contents(link: Lead) -> bool:
    """Whether it is called a table of contents, an index or the like."""
    relation = "" if link.element is None else link.element.attr("rel") or ""
    return link.text.count(" ") < _MOST_WORDS and any(map(_CONTENTS.search, (link.text, relation)))


def folder_indexed(key: str) -> str | None:
    """`a.org/docs/` for that key itself or for `a.org/docs/index.html`, and None for any other page."""
    found = _FOLDER_INDEX.fullmatch(key)
    return found[1] if found else None
