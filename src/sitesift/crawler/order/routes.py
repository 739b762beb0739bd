"""Routes to a template's pages: a URL shape in a template slot, and what such links have brought."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.coverage import url_form
from sitesift.page.parse import Element, Node

# Past these, new routes are not told apart by their slots, and new leads between them go unnoted.
_MOST_ROUTES, _MOST_LEADS = 5000, 20_000
_LEADS_PER_PAGE = 16
_SLOT_DEPTH = 4
# The worth of trying a route that nothing is known about. It falls as evidence comes.
_CURIOSITY = 0.9
# Old results fade over this many fetches. A list that has run out of new links shows that sooner.
_MATCH_MEMORY, _LEAD_MEMORY = 16, 4

_ITEM = re.compile(r".*\d.*|.*[-_].*[-_].*")  # a folder with a number or a long name is one item's
_NUMBER = re.compile(r"\d+")
_ONWARD = re.compile(r"(?i)\b(?:next|older|more)\b|[›»→>]")

_ROW = np.dtype([("fetches", float), ("matches", float), ("worth", float), ("traits", np.intp, 2)])
_LEAD = np.dtype([("source", np.intp), ("target", np.intp), ("links", float)])


def slot_names(links: Sequence[Lead]) -> Iterator[str]:
    """Where each link stands in its page's template: the nearest elements, with their first classes."""
    for link in links:
        steps: list[str] = []
        element: Node | None = link.element
        while isinstance(element, Element) and len(steps) < _SLOT_DEPTH:
            steps.append(element.tag + "." + (element.attr("class") or "").partition(" ")[0])
            element = element.parent
        is_next = (link.element and link.element.attr("rel") == "next") or _ONWARD.match(link.text)
        yield _NUMBER.sub("", " ".join(steps)) + (" next" if is_next else "")


class Routes:
    """Results are kept for each route, and for its two traits, shape and slot, from which a new one starts.

    A route's worth is the matches that it gives per request: its own pages, or those that they lead to.
    A list with ten new links to matches is worth 10/11, and a page with four such lists 4/5 of that.
    """

    def __init__(self) -> None:
        self._row_of: dict[tuple[str, str], int] = {}
        self._rows = np.zeros(_MOST_ROUTES + 3, dtype=_ROW)
        self._lead_of: dict[tuple[int, int], int] = {}
        self._leads = np.zeros(_MOST_LEADS, dtype=_LEAD)  # new links per fetch, from a row to a trait

    def find(self, key: str, slot: str) -> int:
        form, steps = url_form(key)
        shape = " ".join([form, *("*" if _ITEM.fullmatch(step) else step for step in steps)])
        if (route := self._row_of.get((shape, slot))) is not None:
            return route
        traits = [(shape, ""), ("", f"{form} {slot}")]
        if len(self._row_of) >= _MOST_ROUTES:
            return next((self._row_of[trait] for trait in traits if trait in self._row_of), 0)
        route, *kin = (self._row_of.setdefault(name, len(self._row_of)) for name in [(shape, slot), *traits])
        self._rows["traits"][[route, *kin]] = [kin, [kin[0]] * 2, [kin[1]] * 2]
        return route

    def learn(self, routes: Sequence[int], alike: bool, fresh: Sequence[int]) -> None:
        """A URL on these routes was fetched, and its page had a new link on each of the `fresh` ones."""
        rows, traits = self._rows[: len(self._row_of)], self._rows["traits"]
        fetched = np.unique([*routes, *traits[routes].flat])
        rows["fetches"][fetched] += 1
        counts = rows["fetches"][fetched]
        rows["matches"][fetched] += (alike - rows["matches"][fetched]) / np.minimum(counts, _MATCH_MEMORY)
        rates = np.zeros(len(rows))
        rates[fetched] = 1 / np.minimum(counts, _LEAD_MEMORY)
        self._note_leads(fetched.tolist(), Counter(traits[list(fresh)].ravel().tolist()), rates)
        leads = self._leads[: len(self._lead_of)]
        # One step from the matches a page: the worth of a far route settles as the crawl goes on.
        onward = rows["worth"][leads["target"]] * leads["links"] / (leads["links"] + 1)
        rows["worth"] = rows["matches"]
        np.maximum.at(rows["worth"], leads["source"], onward)

    def best(self, routes: Sequence[int]) -> tuple[int, float]:
        """The route most worth a request, and its chance of a match."""
        own = self._rows[routes]
        kin = self._rows[own["traits"]]
        trust = kin["fetches"] / (kin["fetches"] + 1)

        def expected(name: str) -> NDArray[np.float64]:
            inherited = (kin[name] * trust).sum(axis=1) / (trust.sum(axis=1) + 0.1)
            return np.asarray((own[name] * own["fetches"] + inherited) / (own["fetches"] + 1))

        doubt = 1 / (1 + own["fetches"]) / (1 + kin["fetches"]).prod(axis=1) ** 0.25
        place = int(np.argmax(expected("worth") + _CURIOSITY * doubt))
        return routes[place], float(expected("matches")[place])

    def _note_leads(self, sources: list[int], targets: Counter[int], rates: NDArray[np.float64]) -> None:
        known = self._leads[: len(self._lead_of)]
        known["links"] *= 1 - rates[known["source"]]
        links = self._leads["links"]
        for source in sources:
            for target, count in targets.most_common(_LEADS_PER_PAGE):
                if (source, target) not in self._lead_of and len(self._lead_of) < _MOST_LEADS:
                    self._leads[len(self._lead_of)] = source, target, 0
                    self._lead_of[source, target] = len(self._lead_of)
                if (lead := self._lead_of.get((source, target))) is not None:
                    links[lead] += count * rates[source]
