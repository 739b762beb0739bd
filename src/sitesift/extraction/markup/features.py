"""What marks an element out from its siblings: its classes, id and naming attributes, less passing states."""

import json
import re
from functools import lru_cache

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element

NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "data-stat")
_PLAIN = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)  # a feature that CSS takes as it stands

# Classes that tell how an element stands today, not what it is.
_STATE = lazy(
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
_HASHED_NAME = lazy(rf"(.{{4,}}?)(?:[-_]{{1,3}}{_HASH}|__[\w-]{{5}}(?<![a-z]{{5}}))")
_OPAQUE = re.compile(rf"[.#]_?(?:[a-z]{{1,3}}-)?{_HASH}|\.(?:css|sc|jsx)-\w+")
_SCRAPS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
_DIGIT = re.compile(r"\d")
STEM = "*"  # ends a class whose hash was cut off: `.Card_title__x1Y2z` is `.Card_title*`


@lru_cache(maxsize=8192)
def class_features(classes: str) -> frozenset[str]:
    kept = (name for name in classes.split() if not _STATE.search(name) or _PRICE_STATE.search(name))
    return frozenset(
        f".{stem[1]}{STEM}" if (stem := _HASHED_NAME.fullmatch(name)) else f".{name}" for name in kept
    )


def features(element: Element) -> frozenset[str]:
    """Spelled much as in CSS: `.price`, `#main`, `[itemprop=name]`."""
    found = class_features(element.attr("class") or "")
    for name in element.attrs:
        if name == "id" or name in NAMING_ATTRIBUTES:
            value = "_".join((element.attr(name) or "").split())
            found |= {f"#{value}" if name == "id" else f"[{name}={value}]"}
    return found


def as_css(feature: str) -> str:
    if _PLAIN.fullmatch(feature):
        return feature
    if feature[0] == "[":
        name, _, value = feature[1:-1].partition("=")
        test = f"{name}="
    else:
        test = "id=" if feature[0] == "#" else "class*=" if feature.endswith(STEM) else "class~="
        value = feature[1:].removesuffix(STEM)
    return f"[{test}{json.dumps(value, ensure_ascii=False)}]"


@lru_cache(maxsize=8192)
def is_opaque(feature: str) -> bool:
    """Made by a build tool: it means nothing, and may differ tomorrow."""
    if feature[0] == "[" or feature.endswith(STEM):
        return False
    scraps = _SCRAPS.findall(feature)
    jumbled = len(scraps) > 2 and len(feature) <= 2.6 * len(scraps) and sum(map(str.isupper, feature)) > 0
    return jumbled or _OPAQUE.fullmatch(feature) is not None


@lru_cache(maxsize=8192)
def is_wordy(feature: str) -> bool:
    """A person's word for the element, with no hash or number in it."""
    return not (is_opaque(feature) or _DIGIT.search(feature))


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a class or id, however they were joined."""
    return tuple(word.lower() for word in _WORDS.findall(name))


def form_of(element: Element) -> str:
    """Its tag and those classes that could be shared with its like."""
    return _form(element.tag, element.attr("class") or "")


@lru_cache(maxsize=8192)
def _form(tag: str, classes: str) -> str:
    return tag + "".join(sorted(name for name in class_features(classes) if not _DIGIT.search(name)))
