"""URLs fall into groups by their route and the names of their parameters: `/tag/*`, `/shop?colour=`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from sitesift.actions import is_identifier, names_action
from sitesift.urls import is_paging, parameters_of, path_of, plain_path

_DIGITS = re.compile(r"\d+")
_COUNT = re.compile(r"\D{0,30}\d{1,3}\D{0,30}")
_TELLING_ID = 8
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|cfm|pl|do)$")
# A wiki's `Talk:Lamps`, or a tracker's `issue12` beside `msg12`.
_NAMESPACE = re.compile(r"[^\W\d]+:|[a-z]{3,}(?=\d+$)|")
_SEPARATORS = re.compile(r"[/?&=;]")
_ARRANGES = re.compile(
    r"sort|order|^_?(?:desc|asc|dir|direction|view|layout|display|limit|size|max)$|per_?page|page_?size",
    re.IGNORECASE,
)
_NO_CATEGORIES = re.compile(r"/(?:(?:19|20)\d\d|tags?|labels?|authors?|users?|archives?)(?:/|$)")


class Group(NamedTuple):
    route: str  # `shop.example/tag/*`
    names: frozenset[str] = frozenset()  # of parameters
    label: str = ""  # its `action`, or the words of its links where they count something

    def __str__(self) -> str:
        route = self.route if "/" in self.route else f"{self.route}/"
        return route + (f"?{'&'.join(f'{name}=' for name in sorted(self.names))}" if self.names else "")

    @property
    def filters(self) -> bool:
        """Whether its parameters change a page, where an identifier picks one."""
        return not all(map(is_identifier, self.names))

    @property
    def pattern(self) -> str:
        """A regular expression for the URLs of its route."""
        route = re.escape(self.route).replace(r"\*", "[^/?]+")
        return rf"://{route}(?:/|/page/\d+/?)?(?:\?|$)"


class Grouping:
    """Too fine a group costs a few requests. Too coarse a one might hide data among forms."""

    def __init__(self) -> None:
        self._first_folders: dict[tuple[str, str], str] = {}  # by route and last step

    def group_of(self, url: str, item_url: str | None = None, anchor: str = "") -> Group:
        """`item_url` is the page that links to it, where that is one of many."""
        path = plain_path(url)
        names = frozenset(_DIGITS.sub("#", name) for name, _ in settings_of(url))
        if actions := sorted(
            value for name, value in settings_of(url) if names_action(name) and value.isalpha()
        ):
            return Group(route_of(url), names, " ".join(actions))
        if item_url and path.startswith((above := plain_path(item_url)) + "/"):
            below = _without_ids(path[len(above) :])
            # Behind "7 reviews" may be more than the item's page shows, and behind "2 reviews" not.
            label = anchor if "*" not in below and _COUNT.fullmatch(anchor) else ""
            return Group(route_of(item_url) + below, names, label)
        route = route_of(url)
        folder, _, last = path.rpartition("/")
        # `/p/7/reviews` after `/p/6/reviews`: the last step names a kind of page, and no item.
        is_under_id = "*/" in route and not _DIGITS.search(last)
        if is_under_id and self._first_folders.setdefault((route, last), folder) != folder:
            route = f"{route.rpartition('/')[0]}/{last}"
        return Group(route, names)


def route_of(url: str) -> str:
    """`a.org/2024/lamps` gives `a.org/*/*`."""
    host, slash, path = plain_path(url).partition("/")
    if not path:
        return host
    folder, slash, last = path.rpartition("/")
    # `/about` and `/commit?id=7` are named for what they are; `/brass-lamp` and `/p/lamp` for their item.
    is_named = _SCRIPT.search(last) or (
        last.isalpha() and (not folder or any(is_identifier(name) for name, _ in parameters_of(url)))
    )
    if not is_named:
        last = f"{found[0] if (found := _NAMESPACE.match(last)) else ''}*"
    return f"{host}/{_without_ids(folder)}{slash}{last}"


def section_of(url: str) -> str:
    """Coarser than a route: `/jobs/oslo/cook` and `/jobs/lima/clerk` both give `jobs/*/*`."""
    _, *steps = plain_path(url).split("/")
    return (
        "/".join([_without_ids(steps[0]), *"*" * (len(steps) - 1)])
        if len(steps) > 1
        else "*" * len(steps) or "/"
    )


def settings_of(url: str) -> frozenset[tuple[str, str]]:
    """Its parameters, less the blank ones and those that turn pages."""
    return frozenset((name, value) for name, value in parameters_of(url) if _is_setting(name, value, url))


def _is_setting(name: str, value: str, url: str) -> bool:
    if value:
        return name == "p" or not is_paging(name, value)
    # `/post/7?raw` is a view of a post, but `/wiki.cgi?Lamps` is a page.
    return name.isalpha() and f"{name}=" not in url and route_of(url).endswith("*")


def telling_ids(url: str) -> list[str]:
    """Its parts that are long enough to be one item's wherever they turn up, as a commit's hash is."""
    parts = _SEPARATORS.split(url.split("/", 3)[3])
    return [part for part in parts if len(part) >= _TELLING_ID and _DIGITS.search(part)]


def arranges(name: str) -> bool:
    """Whether a parameter only changes a list's order or looks."""
    return bool(_ARRANGES.search(name))


def may_be_category(url: str) -> bool:
    """As against a filter, a tag, an author or a month."""
    return all(is_identifier(name) for name, _ in settings_of(url)) and not _NO_CATEGORIES.search(
        path_of(url)
    )


def is_side_of(url: str, item_url: str) -> bool:
    """Whether it carries that page's id or name, as `/print/7` and `/login?next=/p/7` do for `/p/7`."""
    ids = [value for name, value in parameters_of(item_url) if is_identifier(name) and value]
    name = unquote(path_of(item_url)).rstrip("/").rpartition("/")[2]
    return not set(_SEPARATORS.split(unquote(url))).isdisjoint(ids or [name] if ids or name else ())


def _without_ids(path: str) -> str:
    return "/".join("*" if _DIGITS.search(step) else step for step in path.split("/"))
