"""Routes to pages of one template: a URL shape in a template slot, and what fetching such links has brought."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sitesift.crawl.order.base import Lead
from sitesift.crawl.order.coverage import url_form
from sitesift.page.parse import Element

# Past this many, new routes are not told apart by their slots.
_MOST_ROUTES = 5000
_SLOT_DEPTH = 4
# Links to matches are worth less than a match, which often has such links too.
_LIST_WORTH, _HUB_WORTH = 0.1, 0.3
# The worth of trying a route that nothing is known about. It falls as evidence comes.
_CURIOSITY = 0.5
# A list that has stopped bringing new links is forgotten over about this many fetches.
_MEMORY = 4

_ITEM = re.compile(r".*\d.*|.*[-_].*[-_].*")  # a folder with a number or a long name is one item's
_NUMBER = re.compile(r"\d+")
_ONWARD = re.compile(r"(?i)\b(?:next|older|more)\b|[›»→>]")

_FETCHES, _MATCHES, _LISTED, _ONWARD_WORTH = range(4)


def slot_names(links: Sequence[Lead]) -> Iterator[str]:
    """Where each link stands in its page's template: the nearest elements, with their first classes."""
    for link in links:
        element, steps = link.element, []
        while isinstance(element, Element) and len(steps) < _SLOT_DEPTH:
            steps.append(element.tag + "." + (element.attr("class") or "").partition(" ")[0])
            element = element.parent  # type: ignore[assignment]
        is_next = (link.element and link.element.attr("rel") == "next") or _ONWARD.match(link.text)
        yield _NUMBER.sub("", " ".join(steps)) + (" next" if is_next else "")


class Routes:
    """A route has three traits: itself, its shape, and its slot. A new route starts from the other two."""

    def __init__(self) -> None:
        self._ids: dict[tuple[str, str], int] = {}
        self._traits = np.zeros((64, 2), dtype=np.intp)  # a route's shape and slot
        self._tally = np.zeros((64, 4))

    def find(self, key: str, slot: str) -> int:
        form, steps = url_form(key)
        shape = " ".join([form, *("*" if _ITEM.fullmatch(step) else step for step in steps)])
        if (route := self._ids.get((shape, slot))) is not None:
            return route
        if len(self._ids) >= _MOST_ROUTES:
            shape, slot = form, "any"
        route, traits = self._id(shape, slot), (self._id(shape, ""), self._id("", f"{form} {slot}"))
        self._traits[route] = traits
        return route

    def learn(self, routes: Sequence[int], alike: bool, fresh: Sequence[int]) -> float:
        """A URL on these routes was fetched. Returns how many matches its new links should bring."""
        _, expected = self._expected(fresh)
        listed = float(expected[:, _MATCHES].sum())
        onward = float(np.minimum(expected[:, _LISTED], 1).sum())
        tally = self._tally
        rows = np.unique([*routes, *self._traits[routes].flat])
        tally[rows, _FETCHES] += 1
        fetches = tally[rows, _FETCHES]
        tally[rows, _MATCHES] += (alike - tally[rows, _MATCHES]) / np.minimum(fetches, _MEMORY**2)
        for column, value in ((_LISTED, listed), (_ONWARD_WORTH, onward)):
            tally[rows, column] += (value - tally[rows, column]) / np.minimum(fetches, _MEMORY)
        return listed

    def best(self, routes: Sequence[int]) -> tuple[int, float]:
        """The route most worth a request, and its chance of a match."""
        doubt, expected = self._expected(routes)
        links = expected[:, _LISTED] + _HUB_WORTH * np.log1p(expected[:, _ONWARD_WORTH])
        worth = expected[:, _MATCHES] + (1 - expected[:, _MATCHES]) * _LIST_WORTH * np.log1p(links) * 2
        place = int(np.argmax(worth + _CURIOSITY * doubt))
        return routes[place], float(expected[place, _MATCHES])

    def _expected(self, routes: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """How little is known of each route, from 0 to 1, and its estimated tally."""
        own = self._tally[list(routes)]
        kin = self._tally[self._traits[list(routes)]]
        trust = kin[..., :1] / (kin[..., :1] + 1)
        inherited = (kin * trust).sum(axis=1) / (trust.sum(axis=1) + 0.1)
        fetches = own[:, :1]
        doubt = 1 / (1 + fetches[:, 0]) / np.sqrt((1 + kin[..., _FETCHES]).prod(axis=1)) ** 0.5
        return doubt, (own * fetches + inherited) / (fetches + 1)

    def _id(self, shape: str, slot: str) -> int:
        row = self._ids.setdefault((shape, slot), len(self._ids))
        if row == len(self._tally):
            self._traits = np.concatenate([self._traits, np.zeros_like(self._traits)])
            self._tally = np.concatenate([self._tally, np.zeros_like(self._tally)])
        return row
