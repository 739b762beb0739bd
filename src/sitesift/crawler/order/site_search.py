"""Ask a site's own search box for the topic: one request may name the very pages that are wanted."""

from collections.abc import Sequence
from urllib.parse import parse_qsl

from sitesift.actions import url_acts
from sitesift.crawler.order.base import Lead
from sitesift.models import Page
from sitesift.page.forms import Place, controls_of, submit
from sitesift.page.parse import Document, Element, base_url
from sitesift.urls import host_of, path_of, url_key

# Most searches want every word, and find too little. So so many words are then asked for one by one.
_MOST_WORDS = 3
_TYPED = "textarea, input:not([type=hidden], [type=submit], [type=image], [type=button], [type=reset])"
_CHOSEN = "[type=checkbox], [type=radio]"
_SEARCH_BOX = (
    "input[name]:is([type=search i], [name=q], [name=s], [name=query], [name*=search i], [name^=keyword i],"
    " [role=search] *, search *, form[action*=search i] *)"
)


def results_among(links: Sequence[Lead]) -> list[Lead]:
    """Where results have headings, the other links are their dates, authors and tags."""
    headed = [link for link in links if link.element is not None and link.element.closest("h2, h3, h4")]
    return headed or list(links)


class SiteSearch:
    def __init__(self, words: Sequence[str]) -> None:
        self._queries = list(dict.fromkeys([" ".join(words), *sorted(words, key=len)[::-1][:_MOST_WORDS]]))
        self._waiting: dict[str, list[str]] = {}  # the URLs not yet given out, by host
        self._keys: set[str] = set()
        self._asked: set[tuple[str, str]] = set()  # the box's name, and each query

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def shows_results(self, url: str) -> bool:
        """Also true of a search's further pages, as `/page/2?s=lava`."""
        return "?" in url and not self._asked.isdisjoint(parse_qsl(url.partition("?")[2]))

    def find_form(self, page: Page, document: Document) -> None:
        if (host := host_of(page.url)) not in self._waiting:
            place = Place(document, page.url, base_url(document, page))
            found = (self._urls(form, place) for form in document.find_all("form"))
            self._waiting[host] = next(filter(None, found), [])
            self._keys.update(map(url_key, self._waiting[host]))

    def give_up(self, url: str) -> None:
        """The site's search fails, or is closed to robots."""
        self._waiting[host_of(url)] = []

    def next_url(self) -> str | None:
        return next((urls.pop(0) for urls in self._waiting.values() if urls), None)

    def _urls(self, form: Element, place: Place) -> list[str]:
        """None unless it is a plain GET form on this host, with one box to type in."""
        boxes = [each for each in controls_of(form, place.document, _TYPED) if not each.matches(_CHOSEN)]
        if len(boxes) != 1 or not boxes[0].matches(_SEARCH_BOX):
            return []
        name = boxes[0].attr("name") or ""
        blank = submit(form, place, {name: ""})
        if blank is None or blank.data is not None or host_of(blank.url) != host_of(place.url):
            return []
        if url_acts(blank.url) or path_of(blank.url).endswith((".html", ".htm")):  # a script would answer
            return []
        self._asked.update((name, query) for query in self._queries)
        return [sent.url for query in self._queries if (sent := submit(form, place, {name: query}))]
