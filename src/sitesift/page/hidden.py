"""The one definition of hidden: by an element's own markup, or by a usual class."""

import re
from functools import lru_cache

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element

HIDING = (("display", "none"), ("visibility", "hidden"))
_BY_STYLE = ",".join(f"[style*='{name}:{gap}{value}' i]" for name, value in HIDING for gap in ("", " "))
# A selector. A whole page is hidden only until a script has run.
HIDDEN = f":is([hidden]:not([hidden=until-found]),[style]:is({_BY_STYLE})):not(html,body)"

# Hidden at every width, or for screen readers or phones only, where it repeats what the page shows elsewhere.
_UNSEEN_CLASS = lazy(
    r"sr-?only|screen-?reader|visually-?hidden|off-?screen|(?:^|\s)d-(?:sm|md|lg)-none|(?:^|\s)(?:sm|md|lg):hidden"
    r"|^(?!.*(?:[a-z]{2}:|d-[a-z]{2}-)(?:block|flex|inline|grid|table))(?:.*\s)?(?:hidden|d-none)(?:\s|$)"
    r"|(?:^|\s)(?:visible-xs|show-for-(?:sr|small-only)|is-hidden-(?:tablet|desktop))|mobile-only|only-mobile",
    re.IGNORECASE,
)
# A selector for the classes that scripts and templates switch on and off.
SWITCHED_OFF = ":is(.hidden,.hide,.d-none,.is-hidden,.u-hidden,.ng-hide,.invisible,.uk-hidden)"


def is_hidden(element: Element) -> bool:
    """Its own markup proves it."""
    return (element.attr("hidden") is not None or bool(element.attr("style"))) and element.matches(HIDDEN)


@lru_cache(maxsize=4096)
def has_unseen_class(classes: str) -> bool:
    return _UNSEEN_CLASS.search(classes) is not None


def is_unseen(element: Element) -> bool:
    """Hidden, or likely to be by its class. That is a guess, which may leave out a word but not a passage."""
    return element.tag == "noscript" or is_hidden(element) or has_unseen_class(element.attr("class") or "")
