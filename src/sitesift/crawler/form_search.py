"""`--form`: fill in the start page's form, and page through results that only a posted form gives.

A posted request is known by a made-up URL, such as `/search?state=CA&_page=2`. Its body holds tokens that
belong to one session, so it is never saved, and every run starts again from the form.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product

from sitesift.actions import acts, is_command, is_identifier, url_acts
from sitesift.crawler.worker import Post
from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.page.forms import SUBMIT_BUTTONS, encoded, label_of, postback, submit
from sitesift.page.links import read_head
from sitesift.page.pagers import posted_pager
from sitesift.page.parse import Element, parse
from sitesift.pager_labels import is_onward
from sitesift.urls import host_of, parameters_of, path_of, url_key, url_shape, with_parameter
from sitesift.wording import listed

_MOST_SEARCHES = 10_000
_MOST_NAMED = 12
_PAGE = "_page"
_FIELDS = "input[name]:not([type=submit], [type=button], [type=image]), select[name], textarea[name]"
# The button to press, by its label or else its name. "Update" is a search's only where no other is.
_SEARCH_WORDS = (
    "search|find|\\bgo\\b|such|cherch|busca|cerca|zoek|поиск|検索|搜索",
    "^(?:show|filter|apply|update|submit)",
)


class FormSearch:
    def __init__(self, given: Sequence[str]) -> None:
        self._values: dict[str, list[str]] = {}  # a name that is given twice is searched for twice
        for name, _, value in (each.partition("=") for each in given):
            self._values.setdefault(name, []).append(value)
        self.posts: dict[str, Post] = {}  # by the key of the made-up URL
        self.searches: set[str] = set()  # the keys of the first pages
        self._menu: set[str] = set()  # the links of the start pages

    def submissions(self, page: Page, links: Iterable[str]) -> list[str]:
        """The URL of each search that the start page's form is to make."""
        self._menu.update(links)
        document = parse(page)
        form, fields = self._choose(document.select("form"), page.url)
        buttons = [button for button in form.select(SUBMIT_BUTTONS) if not is_onward(label_of(button))]
        buttons = buttons or [link for link in form.select("a") if postback(link) and _unlikeness(link) < 2]
        safe = [button for button in buttons if not _acts(button)]
        button = min(safe, key=_unlikeness, default=None)
        choices = [_choices(form, name, self._values[given]) for given, name in fields.items()]
        if math.prod(map(len, choices)) > _MOST_SEARCHES:
            raise SitesiftError(
                f"--form would make over {_MOST_SEARCHES:,} searches. Use * for fewer fields."
            )
        base, urls = read_head(document, page.url).base, []
        for chosen in product(*choices):
            values = dict(zip(fields.values(), chosen, strict=True))
            sent = submit(form, base, document.encoding, values, button)
            if not sent or (buttons and not safe) or url_acts(sent.url.partition("?")[0]):
                raise SitesiftError(
                    f"That form on {page.url} changes something, or is no search. It was not sent."
                )
            if host_of(sent.url) != host_of(page.url):
                raise SitesiftError(
                    f"The form on {page.url} goes to {host_of(sent.url)}. Start from a page there."
                )
            url = sent.url
            if sent.data is not None:
                url += f"{'&' if '?' in url else '?'}{encoded(values.items(), 'utf-8')}&{_PAGE}=1"
                self.posts[url_key(url)] = Post(sent.url, sent.data, page.url)
            urls.append(url)
        self.searches.update(map(search_of, urls))
        return urls

    def results_among(self, links: dict[str, str], pagers: Collection[str]) -> dict[str, str]:
        """Without the site's menu, or other views of the results. The start page may list results too."""
        shapes = Counter(url_shape(url) for url in links if url not in self._menu)
        paths = {path_of(f"http://{key}") for key in self.searches}
        return {
            url: anchor
            for url, anchor in links.items()
            if url in pagers
            or (
                (path_of(url) not in paths or _names_item(url))
                and (shapes[url_shape(url)] or url[-1].isdecimal())
            )
        }

    def next_page(self, page: Page) -> str | None:
        """The made-up URL of the results after these, where a postback or a posted button leads to them."""
        document = parse(page)
        given = dict(parameters_of(page.url)).get(_PAGE, "")
        number = int(given) + 1 if given.isdecimal() else 2
        control = posted_pager(document, number)
        if not control or not (form := control.closest("form")) or _acts(control):
            return None
        post = self.posts.get(url_key(page.url))
        real_url = post.url if post else page.url
        sent = submit(form, read_head(document, real_url).base, document.encoding, {}, control)
        if not sent or sent.data is None or host_of(sent.url) != host_of(page.url):
            return None
        url = with_parameter(page.url, _PAGE, str(number))
        self.posts[url_key(url)] = Post(sent.url, sent.data, real_url)
        return url

    def _choose(self, forms: list[Element], url: str) -> tuple[Element, dict[str, str]]:
        """The first form with all the fields, and their full names: `state` finds `ctl00$main$state`."""
        known: dict[str, None] = {}
        for form in forms:
            names = [field.attr("name") or "" for field in form.select(_FIELDS)]
            by_name = {name.rpartition("$")[2]: name for name in names} | {name: name for name in names}
            if by_name.keys() >= self._values.keys():
                fields = {given: by_name[given] for given in self._values}
                if not any(box.attr("name") in fields.values() for box in form.select("[type=password]")):
                    return form, fields
                raise SitesiftError("--form does not log in. Log in with a browser, and give --cookies.")
            known |= {
                field.attr("name") or "": None for field in form.select(f":is({_FIELDS}):not([type=hidden])")
            }
        has = (
            f"Its fields are {listed(known, _MOST_NAMED)}." if known else "Start from the page with the form."
        )
        raise SitesiftError(f"No form on {url} has the field {' and '.join(self._values)}. {has}")


def search_of(url: str) -> str:
    """What the pages of one posted search share."""
    return url_key(with_parameter(url, _PAGE, "1"))


def _choices(form: Element, name: str, given: list[str]) -> list[str]:
    """An option may be given by its value or its text."""
    fields = [field for field in form.select(_FIELDS) if field.attr("name") == name]
    options = [option for field in fields for option in field.select("option:not([disabled])")]
    options += [field for field in fields if field.attr("type") in ("radio", "checkbox")]
    values = {str(option.field_value): option.text.strip().casefold() for option in options}
    chosen: list[str] = []
    for value in given:
        if value == "*" and values:
            chosen += filter(None, values)
        elif value in values or not any(field.tag == "select" for field in fields):
            chosen.append(value)
        elif same := [option for option, text in values.items() if text == value.casefold()]:
            chosen.append(same[0])
        else:
            raise SitesiftError(
                f"The field {name} has no option '{value}'. Try {listed(values, _MOST_NAMED)}, or *."
            )
    return chosen


def _names_item(url: str) -> bool:
    return any(is_identifier(name) for name, _ in parameters_of(url))


def _unlikeness(control: Element) -> int:
    """Lowest for a plain search button, and highest for one with a sign for its label."""
    names = (label_of(control), control.attr("name") or "")
    matches = (re.search(words, name, re.IGNORECASE) for words in _SEARCH_WORDS for name in names)
    return next((place for place, found in enumerate(matches) if found), 4 if len(names[0]) > 1 else 5)


def _acts(control: Element) -> bool:
    attributes = {name: control.attr(name) or "" for name in control.attrs if name != "formmethod"}
    return acts("", label_of(control), attributes) or is_command(
        attributes.get("name", "").rpartition("$")[2]
    )
