"""What a value is to its record, where the page has no word for it: its title, its author, its category."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.model import likelihood
from sitesift.extraction.choosing.vocabulary import ROLE_OF
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import raw_text, select

ROLES = ("title", "author", "description", "badge", "reviews")
_SURE = 0.4
_ROUTES = {
    "author": re.compile(
        r"\b(?:authors?|users?|u|members?|memberlist|profiles?|people|staff|by)\b[/.?]|/[@~]"
    ),
    "category": re.compile(r"\b(?:categor\w+|topics?|sections?|genres?)\b[/=]"),
    "tags": re.compile(r"\b(?:tags?|tagged)\b[/=]"),
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b"
_TIME = re.compile(
    rf"\bago\b|\d\d?:\d\d ?[ap]m|^(?:today|yesterday|tomorrow)|\b{_MONTH}\.? \d|\d {_MONTH}", re.IGNORECASE
)
_IDENTIFIER = re.compile(
    r"(?:\w{1,6}\.? ){0,2}(?=[\w-]*\d[\w-]*\d)(?:[A-Z\d]+(?:-\w+)+|(?=\d*[A-Z])[A-Z\d]{5,})\.?"
)


def title_of(columns: Sequence[Candidate], per_page: bool) -> Candidate | None:
    """The column that says what each row is."""
    texts = [c for c in columns if c.source == "text" and not c.hidden and c.recipe.pick != "array"]
    named = [c for c in texts if not (c.shape or is_time(c) or is_identifier(c) or route_role(c))]
    rows = max((len(column.values) for column in texts), default=0)
    if per_page and (headings := [c for c in named if c.heading == 1 and len(set(c.texts)) > 0.8 * rows]):
        return max(headings, key=lambda column: column.score)
    if terms := [column for column in named if any(node.tag == "dt" for node in column.wrappers)]:
        return max(terms, key=lambda column: len(column.values))
    scores = {c: likelihood("title", role_features(c, columns)) for c in named if 2 * len(c.values) > rows}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > (0.05 if best.heading and best.length > 15 else 0.15) else None


def fitted_role(column: Candidate, columns: Sequence[Candidate]) -> str:
    features = role_features(column, columns)
    score, role = max((likelihood(role, features), role) for role in ROLES[1:])
    return role if score >= _SURE else ""


def route_role(column: Candidate) -> str:
    """What the column's links lead to."""
    href = (column.link.attr("href") or "") if column.link and column.length < 30 else ""
    return next((name for name, route in _ROUTES.items() if route.search(href)), "")


def is_time(column: Candidate) -> bool:
    return column.length < 45 and _mostly(_TIME.search(text) for text in column.texts[:10])


def is_identifier(column: Candidate) -> bool:
    return _mostly(_IDENTIFIER.fullmatch(text) for text in column.texts[:10])


def _mostly(answers: Iterable[object]) -> bool:
    return fmean(map(bool, answers)) > 0.5


def role_features(column: Candidate, columns: Sequence[Candidate]) -> dict[str, float]:
    texts = spread(column.texts, 12)
    words = [word for text in texts for word in text.split()[:12]]
    others = [c for c in columns if c is not column and c.source == "text" and not c.spare and c.varies]
    around = column.wrappers[-1].parent or column.wrappers[-1] if column.wrappers else None
    near = select(around.sample, "[class]")[:12] if around and around.parent else []
    near_roles = {ROLE_OF.get(word) for each in near for word in words_of(each.attr("class") or "")}
    route = route_role(column)
    return column.features | {
        "capitals": fmean([word[0].isupper() for word in words] or [0]),
        "upper": fmean(text.isupper() for text in texts),
        "commas": fmean("," in text for text in texts),
        "stops": fmean(text.endswith((".", "…", "!", "?")) for text in texts),
        "bracketed": column.before.endswith("(")
        or bool(column.node and raw_text(column.node.sample).lstrip()[:1] == "("),
        "after_by": column.before.casefold().rstrip(": ").endswith("by"),
        "beside_price": any(each.shape == "price" for each in others),
        "beside_date": any(each.shape == "date" or is_time(each) for each in others),
        "beside_heading": any(each.heading and each.length > column.length for each in others),
        "longer": sum(each.length > column.length for each in others),
        "longer_links": sum(each.length > column.length and each.link is not None for each in others),
        **{f"leads_to_{role}": route == role for role in _ROUTES},
        **{f"near_{role}": role in near_roles for role in ("author", "rating", "reviews", "badge", "title")},
        **{f"named_{role}": role in column.roles for role in ROLES},
    }
