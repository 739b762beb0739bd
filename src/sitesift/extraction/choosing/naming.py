"""Column names: the page's own label or header, else a sure role, else a word that claims no role."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from sitesift.cells.finding import name_of_measure
from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.class_names import class_name, names_by_class, only_class
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.values import ICON, IMAGE, LINK, RATING
from sitesift.extraction.meaning.vocabulary import concept_named

_SIGNS = {"%": " pct ", "#": " number ", "+/-": " plus minus ", "&": " and ", "±": " plus minus "}
_LONGEST_NAME = 48
_TAG_NAMES = {"figcaption": "caption", "address": "address", "pre": "code", "cite": "source"}
# These say what kind of value a column holds, and not what that is to its row.
SHAPE_NAMES = {
    "date": "timestamp", "price": "amount", "email": "email", "phone": "phone", "url": "website",
    "percent": "percent",
}  # fmt: skip
_YEAR = re.compile(r"\(?(?:18|19|20)\d\d\)?")
_IDENTIFIER = re.compile(
    r"(?:\w{1,6}\.? ){0,2}(?=[\w-]*\d[\w-]*\d)(?:[A-Z\d]+(?:-\w+)+|(?=\d*[A-Z])[A-Z\d]{5,})\.?"
)
_TAG_ROUTE = re.compile(r"\b(?:tags?|tagged)[/=]")
_MOST_VALUES = 0.7
_SENTENCE = 70  # characters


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
    """Columns that come first choose first. `title` is the likeliest one, sure or not."""
    taken = {column.name for column in columns if column.name}

    def turn(column: Candidate) -> tuple[bool, bool, bool, bool, float]:
        is_unseen = column.unseen or column.source == "attribute"
        return column.hidden, not column.role, is_unseen, not column.label, -column.score

    for column in sorted(columns, key=turn):
        if not column.name:
            names = [name for name in map(snake_case, _names(column, title, columns)) if name]
            unused = (name for name in names if name not in taken)
            column.name = next(unused, None) or numbered(names[0] if names else _plainest(column), taken)
            taken.add(column.name)


def _plainest(column: Candidate) -> str:
    return "number" if column.shape == "number" else "text"


def _names(column: Candidate, title: Candidate | None, columns: Sequence[Candidate]) -> Iterator[str]:
    """The best first."""
    if column.read in (LINK, IMAGE):
        yield from _address_names(column, title, columns)
        return
    yield from _labels(column, columns)
    if column.role:
        yield _role_name(column)
    elif column.read == RATING:
        yield "rating"  # the class that was read says so
    # A class or a key may spell a role that the model doubts: `<span class="price">Free shipping</span>`.
    yield from (name for name in _neutral_names(column, columns) if not _is_role(name))


def _is_role(name: str) -> bool:
    concept = concept_named(name)
    return bool(concept and concept.role)


def _role_name(column: Candidate) -> str:
    """Where the markup's own word is another name for the role, such as `summary`, that."""
    word = only_class(column)
    concept = concept_named(word)
    if concept and concept.name == column.role and (column.role != "title" or word == "name"):
        return word
    return column.role


def _address_names(column: Candidate, title: Candidate | None, columns: Sequence[Candidate]) -> Iterator[str]:
    kind = "url" if column.read == LINK else "image"
    text = next((c for c in columns if c.name and c.source == "text" and column.node in c.wrappers), None)
    owner = text.name if text and text is not title else column.label or class_name(column)
    if text and text is not title and title and title.link:
        yield f"{owner}_{kind}"
    yield kind
    yield f"{owner}_{kind}"


def _labels(column: Candidate, columns: Sequence[Candidate]) -> Iterator[str]:
    if column.before.rstrip().endswith((":", "：")):
        yield _words(column.before)
    if column.source == "text" and _is_first_part(column, columns):
        yield column.label or column.header


def _words(wording: str) -> str:
    return " ".join(words_of(wording.rpartition("\n")[2]))


def _is_first_part(column: Candidate, columns: Sequence[Candidate]) -> bool:
    """Of the parts of a text, its label and its class name the first."""
    parts = (each for each in columns if each.node is column.node and each.recipe.cuts and not each.hidden)
    return not column.recipe.cuts or all(column.recipe.part <= each.recipe.part for each in parts)


def _neutral_names(column: Candidate, columns: Sequence[Candidate]) -> Iterator[str]:
    if column.read.startswith((LD, META)):
        yield from _declared_names(column.read)
        return
    if column.declared.startswith(LD):
        yield _declared_names(column.declared)[0]
    marks = (feature for node in column.wrappers for feature in node.features)
    for key in (each[len("[itemprop=") : -1] for each in marks if each.startswith("[itemprop=")):
        if key not in ("url", "item"):
            yield _declared_names(key)[0]
    yield from _names_by_wording(column)
    is_named = _is_first_part(column, columns)
    by_kind = _name_by_values(column)
    if is_named:
        yield class_name(column)
    if is_named and not by_kind and column.length <= _SENTENCE:
        yield only_class(column)
    yield by_kind
    yield from (_TAG_NAMES[node.tag] for node in column.wrappers if node.tag in _TAG_NAMES)
    if is_named:
        yield from names_by_class(column)
    trail = column.node.trail() if column.node else ()
    if outer := next((node.label for node in trail if node.label and node.label[0] != "#"), ""):
        yield outer
        yield f"{outer} {by_kind or 'detail'}"
    yield from _names_by_markup(column)


def _names_by_wording(column: Candidate) -> Iterator[str]:
    """ "12 replies", or "Joined 3 May 2021"."""
    wordings = [each for each in map(_words, (column.before, column.after)) if len(each) > 3]
    if column.shape in ("date", "price"):
        for wording in (each for each in wordings if each.count(" ") < 3):
            yield wording if column.shape in wording else f"{wording}_{column.shape}"
    elif column.shape in ("number", "percent"):
        yield from (each for each in reversed(wordings) if each.count(" ") < 2)


def _name_by_values(column: Candidate) -> str:
    texts = column.texts[:30]
    if column.read == "@datetime":
        return "timestamp"
    if column.source != "text" or column.length > _SENTENCE:
        return ""
    figures = [int(each) for text in texts if (each := text.strip("#.)")).isdecimal() and len(each) < 5]
    steps = [after - before for before, after in pairwise(figures)]
    if len(figures) == len(texts) > 3 and steps.count(1) > _MOST_VALUES * len(steps) and min(figures) < 1000:
        return "number" if texts[0][0] == "#" else "rank"
    if column.shape in SHAPE_NAMES:
        return SHAPE_NAMES[column.shape]
    for name, pattern in (("year", _YEAR), ("reference_no", _IDENTIFIER)):
        if sum(bool(pattern.fullmatch(text)) for text in texts) > _MOST_VALUES * len(texts):
            return name
    names = list(map(name_of_measure, texts[:10]))
    return next((name for name in names if names.count(name) > _MOST_VALUES * len(names)), "")


def _names_by_markup(column: Candidate) -> Iterator[str]:
    if column.read == ICON and column.node and column.node.tag == "input":
        yield "checked"
    if column.heading:
        yield "subtitle"
    if not column.varies and len(column.values) > 1:
        yield "badge"
    if column.link:
        yield "tags" if _TAG_ROUTE.search(column.link.attr("href") or "") else ""
        yield "link_text"
    if column.length > _SENTENCE:
        yield "paragraph"
    yield _plainest(column)


def _declared_names(key: str) -> list[str]:
    """`ld:Product.offers.price` is `price`, else `offers_price`. `Product.brand.name` is `brand`."""
    kind, *path = re.split(r"[.:]", key.removeprefix(LD)) if ":" in key else ("", key)
    steps = ["_".join(word for word in words_of(step) if word not in words_of(kind)) or step for step in path]
    if len(steps) > 1 and steps[-1] in ("name", "url", "value") and key.startswith(LD):
        last = steps.pop()
        steps[-1] += "_url" * (last == "url" and steps[-1] != "image")
    return [steps[-1], "_".join(steps[-2:]), "_".join([kind, *steps[-2:]])] if steps else [kind]
