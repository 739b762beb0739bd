"""What marks an element out from its siblings: its classes, id and naming attributes, less passing states."""

import re
from functools import lru_cache

from sitesift.page.parse import Element

NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "data-stat")
SELECTOR = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)  # a feature that CSS takes as it stands
STRUCK = "[style*=line-through]"

# Classes that tell how an element stands today, not what it is.
_STATE = re.compile(
    r"(?:^|[-_])(?:(?:odd|even|alt)(?:row|line|item)?|row(?:odd|even|alt)|active|inactive|selected|current(?![-_]?price)|disabled|highlight(?:ed)?)"
    r"(?:$|[-_])|(?:^|[-_])(?:(?:in|out[-_]?of|low|no)[-_]?stock|sold[-_]?out|(?:un)?available)$|--(?:first|last)$"
    r"|^(?:first|last|open|clearfix|zero|one|two|three|four|five)$|^(?:is|has)-"
    r"|^(?:text|bg|label|badge)-(?:success|danger|warning|info)$",
    re.IGNORECASE,
)
_PRICE_STATE = re.compile("price", re.IGNORECASE)
# A build's hash: letters and digits run together, or capitals where no word would have them.
_HASH = (
    r"(?:(?=[a-zA-Z\d]*\d[a-zA-Z]|[a-zA-Z]+\d{2}|\d{5})[a-zA-Z\d]{5,}"
    r"|(?=[a-zA-Z]*[a-z][A-Z]{2}|(?:[a-z]{1,2}[A-Z]){2})[a-zA-Z]{5,8})"
)
_HASHED_NAME = re.compile(rf"(.{{4,}}?)(?:[-_]{{1,3}}{_HASH}|__[\w-]{{5}}(?<![a-z]{{5}}))")
_OPAQUE = re.compile(rf"[.#]_?(?:[a-z]{{1,3}}-)?{_HASH}|\.(?:css|sc|jsx)-\w+")
_SCRAPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


@lru_cache(maxsize=8192)
def class_features(classes: str) -> frozenset[str]:
    kept = (name for name in classes.split() if not _STATE.search(name) or _PRICE_STATE.search(name))
    return frozenset("." + (stem[1] if (stem := _HASHED_NAME.fullmatch(name)) else name) for name in kept)


def features(element: Element) -> frozenset[str]:
    """Spelled as in CSS: `.price`, `#main`, `[itemprop=name]`."""
    attributes = element.attrs
    if not attributes:
        return frozenset()
    found = class_features(element.attr("class") or "")
    for name in attributes:
        if name == "id":
            found |= {f"#{element.attr(name)}"}
        elif name == "style":
            found |= {STRUCK} if "line-through" in (element.attr(name) or "") else set()
        elif name in NAMING_ATTRIBUTES:
            found |= {f"[{name}={element.attr(name)}]"}
    return found


@lru_cache(maxsize=8192)
def is_opaque(feature: str) -> bool:
    """Made by a build tool: it means nothing, and may differ tomorrow."""
    if feature[0] == "[":
        return False
    scraps = _SCRAPS.findall(feature)
    jumbled = len(scraps) > 2 and len(feature) <= 2.6 * len(scraps) and sum(map(str.isupper, feature)) > 0
    return jumbled or _OPAQUE.fullmatch(feature) is not None


def form_of(element: Element) -> str:
    """Its tag and those classes that could be shared with its like."""
    return _form(element.tag, element.attr("class") or "")


@lru_cache(maxsize=8192)
def _form(tag: str, classes: str) -> str:
    return tag + "".join(sorted(name for name in class_features(classes) if not re.search(r"\d", name)))
