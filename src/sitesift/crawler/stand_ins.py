"""Know a notice or a login page in place of a stored page, by what the page has lost and not by its words."""

import re
from urllib.parse import unquote

from sitesift.crawler.page_facts import PageFacts
from sitesift.media.kinds import declared_kind
from sitesift.page.parse import Document, parse
from sitesift.page.text import visible_lines
from sitesift.urls import parameters_of, path_of

# What a notice adds to the site's menus, at most: characters, and links to a status page or a contact.
_LONGEST_NOTICE, _MOST_LINKS = 600, 4
_LOGIN_PATH = re.compile(
    r"(?:^|[/_.:=-])(?:(?:user)?log[_-]?[io]n|sign[_-]?in|sso|authorize|sessions?/new|anmeld(?:en|ung)|connexion)"
    r"(?:\.\w+|/|$)",
    re.IGNORECASE,
)


def is_notice(old: PageFacts, new: PageFacts, *, is_shared: bool = False) -> bool:
    """Whether `new` lacks the old page's name and parts, and says little instead.

    A new design keeps the words, and a renamed item keeps the parts. Text that several pages now share
    need not lose the name, since that may be the site's.
    """
    kinds = [declared_kind(each.page.content_type) for each in (old, new)]
    if kinds != ["html", "html"]:
        return kinds[0] != kinds[1] and new.fingerprint.length < 10 * _LONGEST_NOTICE
    if (old.heading == new.heading and not is_shared) or len(
        new.links.keys() - old.links.keys()
    ) > _MOST_LINKS:
        return False
    before, after = parse(old.page), parse(new.page)
    lines = list(visible_lines(after))
    name = old.heading.rpartition("\n")[2]
    if not is_shared and name != new.heading.rpartition("\n")[2] and name and name in " ".join(lines):
        return False
    added = set(lines) - set(visible_lines(before))
    parts, left = _parts(before), _parts(after)
    if len(left) >= len(parts) and new.fingerprint.length > old.fingerprint.length:
        return False  # the old one may have been the notice
    if sum(map(len, added)) > _LONGEST_NOTICE or len(parts - left) < min(2, len(parts) / 4):
        return False
    # Only the innermost count, since the outer ones hold the site's menus too.
    lost = (each for each in before.select("body *") if (each.tag, each.attr("class")) not in left)
    words = {word for each in lost if not each.select_one("div, p, ul, table") for word in each.text.split()}
    return 2 * len(words & set(" ".join(lines).split())) <= len(words)


def asks_for_password(facts: PageFacts) -> bool:
    return b"password" in facts.page.body and bool(parse(facts.page).select_one("input[type=password]"))


def is_login_url(url: str) -> bool:
    titles = (value for name, value in parameters_of(url) if name in ("title", "route", "action", "mode"))
    return any(_LOGIN_PATH.search(text) for text in (path_of(url), *titles))


def leads_back(url: str, asked: str) -> bool:
    """Whether it holds the way back to the page that was asked for, as `/entrar?next=/orders` does."""
    path = unquote(path_of(asked))
    return path != "/" and any(path in value for _, value in parameters_of(url))


def _parts(document: Document) -> set[tuple[str, str | None]]:
    return {(element.tag, element.attr("class")) for element in document.select("body *")}
