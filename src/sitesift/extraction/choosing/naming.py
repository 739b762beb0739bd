"""Column names: the page's label or header, else what its markup declares, else the value's role."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.roles import fitted_role, is_identifier, is_time, route_role
from sitesift.extraction.choosing.vocabulary import FIELD_WORDS, ROLE_OF, THINGS, class_words
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.markup.metadata import LD
from sitesift.extraction.markup.values import ICON, IMAGE, LINK, RATING

_SIGNS = {"%": " pct ", "#": " number ", "+/-": " plus minus ", "&": " and ", "±": " plus minus "}
_LONGEST_NAME = 48
_TAG_NAMES = {"figcaption": "caption", "address": "address", "time": "date", "pre": "code", "cite": "source"}
_SHAPE_NAMES = {"date": "date", "price": "price", "email": "email", "phone": "phone", "url": "website"}
_VALUE_NAMES = [
    ("year", re.compile(r"^\(?(?:18|19|20)\d\d\)?$")),
    ("duration", re.compile(r"^(?:\d+ ?(?:h|hrs?|hours?|mins?|minutes?|secs?)\b ?)+$", re.IGNORECASE)),
    ("availability", re.compile(r"\b(?:in|out of) stock\b|\bsold out\b", re.IGNORECASE)),
    ("rating", re.compile(r"^\d(?:[.,]\d\d?)? ?(?:/ ?(?:5|10)\b|out of \d|stars?\b)", re.IGNORECASE)),
    ("location", re.compile(r"^[A-Z][a-z][\w .'-]+, [A-Z]{2}$")),
]
# schema.org's own words, where a person would use another.
_DECLARED = {
    "name": "title", "headline": "title", "date_published": "date", "published_time": "date",
    "date_created": "date", "rating_value": "rating", "review_count": "reviews", "rating_count": "ratings",
    "article_body": "body", "ingredient": "ingredients", "text": "body",
}  # fmt: skip
_BYLINE = re.compile(r"\b(?:by|von|par|por|door)\W*$", re.IGNORECASE)
# After the word for a thing in a class, these add nothing: `author-name`, `price-wrapper`.
_FILLER = frozenset(
    "name text value link label count num number wrap wrapper container box item inner list s".split()
)
_STYLE_PREFIXES = frozenset("text font bg fa icon btn has is typography".split())
_LOOKS = (_FILLER - {"name"}) | frozenset(
    "col row column grid cell flex block inline outer panel section content main body entry card tile "
    "info detail details data field val txt font bold italic small smaller large big medium light "
    "dark left right center centre middle top bottom first last second clear btn button icon muted "
    "primary secondary default normal hidden visible show header head footer meta gray grey black "
    "white red green blue relative absolute rounded truncate nowrap ellipsis underline uppercase full "
    "lead active".split()
)
_SPELLED_OUT = {
    "desc": "description",
    "cat": "category",
    "eyebrow": "category",
    "kicker": "category",
    "byline": "author",
}
_SENTENCE = 70  # a text this long is a description, unless it is the title


def snake_case(text: str) -> str:
    text = re.sub(r"\s*/\s*", "/", unicodedata.normalize("NFKC", text))
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    kept = "".join(
        c if unicodedata.category(c)[0] in "LMN" else "" if c in "'’" else " " for c in text.lower()
    )
    return "_".join(dict.fromkeys(kept.split()))[:_LONGEST_NAME].rstrip("_")


def numbered(name: str, taken: set[str]) -> str:
    return next(each for each in (name if n == 1 else f"{name}_{n}" for n in count(1)) if each not in taken)


def name_columns(columns: Sequence[Candidate], title: Candidate | None) -> None:
    """Columns that come first choose first."""
    taken = {column.name for column in columns if column.name}
    for column in sorted(
        columns,
        key=lambda column: (
            column.hidden,
            column.unseen or column.source == "attribute",
            not column.label,
            column is not title,
            -column.score,
        ),
    ):
        if not column.name:
            names = [name for name in map(snake_case, _names(column, title, columns)) if name]
            column.name = next((name for name in names[:-1] if name not in taken), None) or numbered(
                names[0], taken
            )
            taken.add(column.name)


def _names(column: Candidate, title: Candidate | None, columns: Sequence[Candidate]) -> Iterator[str]:
    """The best first. The last says nothing."""
    if column.node is None:
        yield from _declared_names(column.read)
    elif column.read in (LINK, IMAGE):
        kind = "url" if column.read == LINK else "image"
        beside = next((c for c in columns if c.name and c.source == "text" and _is_text_of(c, column)), None)
        owner = beside.name if beside and beside is not title else column.label or _class_name(column)
        yield from [f"{owner}_{kind}"] * bool(beside and beside is not title and title and title.link)
        yield from (kind, f"{owner}_{kind}")
    elif column.read == RATING:
        yield "rating"
    else:
        yield from _value_names(column, title, columns)
    yield "text" if column.shape != "number" else "number"


def _is_text_of(text: Candidate, link: Candidate) -> bool:
    return link.node in text.wrappers


def _value_names(column: Candidate, title: Candidate | None, columns: Sequence[Candidate]) -> Iterator[str]:
    assert column.node
    before, after = (" ".join(words_of(each.rpartition("\n")[2])) for each in (column.before, column.after))
    if before and column.before.rstrip().endswith((":", "：")):
        yield before
    siblings = [each for each in columns if each.node is column.node and each.recipe.cuts and not each.hidden]
    # Of the parts of a text, the label and the class name the first.
    is_named = all(column.recipe.part <= each.recipe.part for each in siblings) or not column.recipe.cuts
    if is_named and column.source == "text":
        yield column.label or column.header
    if column is title:
        yield "name" if _only_class(column) == "name" else "title"
    elif column.declared.startswith(LD):
        yield from _declared_names(column.declared)[:1]
        yield "name" * column.declared.endswith(".name")
    declared = (
        f[len("[itemprop=") : -1]
        for node in column.wrappers
        for f in node.features
        if f.startswith("[itemprop=")
    )
    yield from (
        name for key in declared for name in _declared_names(key)[:1] if name not in ("url", "item", "title")
    )
    by_class = _class_name(column)
    by_values = _name_by_values(column)
    yield by_values * (not by_class)
    if kind := _SHAPE_NAMES.get(column.shape) or (
        "date" if is_time(column) or column.read == "@datetime" else ""
    ):
        wording = next((each for each in (before, after) if len(each) > 3 and each.count(" ") < 3), "")
        yield wording if kind in wording else wording and f"{wording}_{kind}"
        yield by_class * (
            any(word in by_class for word in (kind, "salary", "shipping"))
            or ROLE_OF.get(by_class) == kind == "date"
        )
        yield kind
        yield "datetime" * (column.read == "@datetime")
        yield from (f"{each}_{kind}" for each in (by_class, column.label) if each)
    elif column.shape in ("number", "percent"):
        yield from (each for each in (after, before) if len(each) > 3 and each.count(" ") < 2)
    elif _BYLINE.search(column.before) or route_role(column) == "author":
        yield "author"
    is_long = column.length > _SENTENCE
    yield by_class * (
        is_named and not kind and (not is_long or ROLE_OF.get(by_class, "description") == "description")
    )
    yield _only_class(column) * (is_named and not is_long and column is not title)
    yield "number" * all(re.fullmatch(r"#\d+", text) for text in column.texts[:5])
    if is_identifier(column) and column.source == "text":
        yield "reference_no"
    elif column.source == "text" and not kind and column.features:
        yield route_role(column)
        yield from (_TAG_NAMES[node.tag] for node in column.wrappers if node.tag in _TAG_NAMES)
        if is_long and not title:
            yield (
                "post_text"
                if any(
                    each.name in ("author", "user", "username")
                    or "author" in each.roles
                    or route_role(each) == "author"
                    for each in columns
                )
                else "body"
            )
        yield fitted_role(column, columns)
    yield from ("description", "body") * is_long
    outer = next((node.label for node in column.node.trail() if node.label and node.label[0] != "#"), "")
    yield from [outer, f"{outer} {kind or 'detail'}"] * bool(outer)
    yield "subtitle" * bool(column.heading) or "badge" * (not column.varies)
    yield (
        "checked"
        if column.node.tag == "input" and column.read == ICON
        else column.read[1:] * (column.read == "@datetime")
    )


def _name_by_values(column: Candidate) -> str:
    texts = column.texts[:30]
    figures = [int(each) for text in texts if (each := text.strip("#.)")).isdecimal() and len(each) < 5]
    steps = [after - before for before, after in pairwise(figures)]
    if len(figures) == len(texts) > 3 and steps.count(1) > 0.7 * len(steps) and min(figures) < 1000:
        return "number" if texts[0][0] == "#" else "rank"
    fits = (name for name, form in _VALUE_NAMES if sum(map(bool, map(form.search, texts))) > 0.7 * len(texts))
    return next(fits, "") if column.length < 40 and column.source == "text" else ""


def _declared_names(key: str) -> list[str]:
    """`ld:Product.offers.price` is `price`, else `offers_price`. `Product.brand.name` is `brand`."""
    kind, *path = re.split(r"[.:]", key.removeprefix(LD)) if ":" in key else ("", key)
    steps = ["_".join(word for word in words_of(step) if word not in words_of(kind)) or step for step in path]
    if len(steps) > 1 and steps[-1] in ("name", "url", "value") and key.startswith(LD):
        last = steps.pop()
        steps[-1] += "_url" * (last == "url" and steps[-1] != "image")
    return (
        [_DECLARED.get(steps[-1], steps[-1]), "_".join(steps[-2:]), "_".join([kind, *steps[-2:]])]
        if steps
        else [kind]
    )


def _class_name(column: Candidate) -> str:
    """From a class only where it ends in a word for a thing: `product-price`, but not `font-weight-bold`."""
    for node in column.wrappers:
        for words in sorted(map(_without_filler, class_words(node.features)), key=len):
            last = words[-1] if words else ""
            if not (last in ROLE_OF or last in FIELD_WORDS or last in THINGS) or words[0] in _STYLE_PREFIXES:
                continue
            if ROLE_OF.get(last) == "body" or last in ("item", "product", "listing"):
                continue
            if last in THINGS and (column.length > _SENTENCE or node is not column.node):
                continue
            qualifier = [
                word
                for word in words[-2:-1]
                if word in FIELD_WORDS or ROLE_OF.get(word) not in (None, "body", ROLE_OF.get(last))
            ]
            return "_".join([*qualifier, _SPELLED_OUT.get(last, last)])
    return ""


def _only_class(column: Candidate) -> str:
    """On an English page, an element's one class, if that is a plain word which is not about looks."""
    node = next((node for node in column.wrappers[:3] if node.features), None)
    page = node.element.closest("html") if node and node.element else None
    if (
        node is None
        or page is None
        or len(node.features) > 1
        or not (page.attr("lang") or "en").lower().startswith("en")
    ):
        return ""
    word = min(node.features)[1:]
    return word if re.fullmatch(r"(?=.*[aeiouy])[a-z]{3,12}", word) and word not in _LOOKS else ""


def _without_filler(words: tuple[str, ...]) -> tuple[str, ...]:
    while len(words) > 1 and words[-1] in _FILLER and words[-2] not in ("product", "item"):
        words = words[:-1]
    return words
