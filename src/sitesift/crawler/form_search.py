"""`--form`: fill in the start page's form, and page through results that only a posted form gives.

A posted request is known by a made-up URL, such as `/search?state=CA&_page=2`. Its body holds tokens that
belong to one session, so it is never saved, and every run starts again from the form.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from urllib.parse import urlencode

from sitesift.actions import acts, is_command, is_identifier, url_acts
from sitesift.crawler.posting import Post, names_search, session_pagers
from sitesift.errors import InputError, SitesiftError
from sitesift.models import Page
from sitesift.page.forms import (
    SUBMIT_BUTTONS,
    Place,
    Submission,
    controls_of,
    form_of,
    is_disabled,
    label_of,
    postback,
    submit,
)
from sitesift.page.links import read_head
from sitesift.page.pagers import posted_pager
from sitesift.page.parse import Document, Element, parse
from sitesift.pager_labels import is_onward
from sitesift.urls import host_of, parameters_of, path_of, split_paging, url_key, url_shape, with_parameter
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
    def __init__(self, given: Sequence[str], earlier: Iterable[str] = (), menu: Iterable[str] = ()) -> None:
        """`earlier` holds stored URLs. The posted searches among them are made again too.

        `menu` is that of the last run, since a refresh may come to the results before the form.
        """
        self._last_menu = set(menu)
        self._earlier = [url for url in earlier if url.endswith(f"&{_PAGE}=1")]
        self._values: dict[str, list[str]] = {}  # a name that is given twice is searched for twice
        for name, _, value in (each.partition("=") for each in given):
            self._values.setdefault(name, []).append(value)
        self.posts: dict[str, Post] = {}  # by the key of the made-up URL
        self.searches: set[str] = set()  # the keys of the first pages
        self._menu: set[str] = set()  # the links of the start pages

    @property
    def menu(self) -> set[str]:
        return self._menu or self._last_menu

    def submissions(self, page: Page, links: Iterable[str]) -> list[str]:
        """The URL of each search that the start page's form is to make."""
        self._menu.update(links)
        document = parse(page)
        place = Place(document, page.url, read_head(document, page.url).base)
        form, fields = self._choose(place)
        controls = controls_of(form, document, _FIELDS)
        choices = [_choices(controls, name, self._values[given]) for given, name in fields.items()]
        if math.prod(map(len, choices)) > _MOST_SEARCHES:
            raise InputError(f"--form would make over {_MOST_SEARCHES:,} searches. Use * for fewer fields.")
        button = _search_button(form, place)
        wanted = (dict(zip(fields.values(), chosen, strict=True)) for chosen in product(*choices))
        searches = dict(_search(form, place, values, button) for values in wanted)
        names = {control.attr("name") for control in controls}
        for url in self._earlier:
            values = {name: value for name, value in parameters_of(url) if name in names}
            again, post = _search(form, place, values, button)
            if url_key(again) == url_key(url):
                searches.setdefault(again, post)
        self.posts |= {url_key(url): post for url, post in searches.items() if post}
        self.searches.update(map(search_of, searches))
        return list(searches)

    def results_among(self, url: str, links: Mapping[str, str], pagers: Collection[str]) -> dict[str, str]:
        """Without the site's menu, or other views of the results. The start page may list results too."""
        menu = self.menu
        shapes = Counter(url_shape(link) for link in links if link not in menu)
        paths = {path_of(f"http://{key}") for key in self.searches} or {path_of(url)}
        return {
            link: anchor
            for link, anchor in links.items()
            if link in pagers
            or (
                (path_of(link) not in paths or _names_item(link))
                and (shapes[url_shape(link)] or link[-1].isdecimal())
            )
        }

    def next_page(self, page: Page) -> str | None:
        """The made-up URL of the results after these, where a postback or a posted button leads to them."""
        document = parse(page)
        given = dict(parameters_of(page.url)).get(_PAGE, "")
        number = int(given) + 1 if given.isdecimal() else 2
        post = self.posts.get(url_key(page.url))
        real_url = post.sent.url if post else page.url
        place = Place(document, real_url, read_head(document, real_url).base)
        sent = _posted_pager(place, number) or (post and _linked_pager(document, post, number))
        if not sent or host_of(sent.url) != host_of(page.url):
            return None
        values, whole = post.values if post else (), f"{sent.url}&{(sent.data or b'').decode('latin-1')}"
        stands_alone = not post or "__VIEWSTATE" in whole or names_search(whole, values)
        search = None if stands_alone else self.posts.get(search_of(page.url))
        url = with_parameter(page.url, _PAGE, str(number))
        self.posts[url_key(url)] = Post(sent, real_url, values, search)
        return url

    def _choose(self, place: Place) -> tuple[Element, dict[str, str]]:
        """The first form with all the fields, and their full names: `state` finds `ctl00$main$state`."""
        known: dict[str, None] = {}
        for form in place.document.select("form"):
            controls = controls_of(form, place.document, _FIELDS)
            names = [field.attr("name") or "" for field in controls]
            by_name = {name.rpartition("$")[2]: name for name in names} | {name: name for name in names}
            if by_name.keys() >= self._values.keys():
                fields = {given: by_name[given] for given in self._values}
                boxes = (field.attr("name") for field in controls if field.matches("[type=password]"))
                if not any(name in fields.values() for name in boxes):
                    return form, fields
                raise InputError("--form does not log in. Log in with a browser, and give --cookies.")
            known |= {
                field.attr("name") or "": None for field in controls if not field.matches("[type=hidden]")
            }
        has = (
            f"Its fields are {listed(known, _MOST_NAMED)}." if known else "Start from the page with the form."
        )
        raise InputError(f"No form on {place.url} has the field {' and '.join(self._values)}. {has}")


def search_of(url: str) -> str:
    """What the pages of one posted search share."""
    return url_key(with_parameter(url, _PAGE, "1"))


def _search_button(form: Element, place: Place) -> Element | None:
    controls = controls_of(form, place.document, SUBMIT_BUTTONS)
    buttons = [button for button in controls if not is_onward(label_of(button))]
    buttons = buttons or [link for link in form.select("a") if postback(link) and _unlikeness(link) < 2]
    safe = [button for button in buttons if not _acts(button)]
    if buttons and not safe:
        raise _no_search(place)
    # A script may switch a button on once a field is filled.
    return min(safe, key=lambda button: (is_disabled(button), _unlikeness(button)), default=None)


def _search(
    form: Element, place: Place, values: dict[str, str], button: Element | None
) -> tuple[str, Post | None]:
    """Its URL, which is made up if it must be posted."""
    sent = submit(form, place, values, button)
    if not sent or url_acts(sent.url.partition("?")[0]):
        raise _no_search(place)
    if host_of(sent.url) != host_of(place.url):
        raise InputError(f"The form on {place.url} goes to {host_of(sent.url)}. Start from a page there.")
    if sent.data is None:
        return sent.url, None
    url = f"{sent.url}{'&' if '?' in sent.url else '?'}{urlencode(values)}&{_PAGE}=1"
    return url, Post(sent, place.url, tuple(values.values()))


def _no_search(place: Place) -> SitesiftError:
    return InputError(f"That form on {place.url} changes something, or is no search. It was not sent.")


def _posted_pager(place: Place, number: int) -> Submission | None:
    control = posted_pager(place.document, number)
    if not control or not (form := form_of(control, place.document)) or _acts(control):
        return None
    sent = submit(form, place, {}, control)
    return sent if sent and sent.data is not None else None


def _linked_pager(document: Document, post: Post, number: int) -> Submission | None:
    """By its label, or else the nearest that lies ahead."""
    pagers = session_pagers(document, post)
    named = [url for url, anchor in pagers.items() if anchor in (str(number), "next")]
    here = (part.number if (part := split_paging(post.sent.url)) else None) or 1
    numbers = {url: part.number or 0 for url in pagers if (part := split_paging(url))}
    ahead = sorted((url for url in numbers if numbers[url] > here), key=numbers.__getitem__)
    return next((Submission(url, None) for url in (*sorted(named), *ahead) if url != post.sent.url), None)


def _choices(controls: list[Element], name: str, given: list[str]) -> list[str]:
    """An option may be given by its value or its text."""
    fields = [field for field in controls if field.attr("name") == name]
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
            raise InputError(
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
