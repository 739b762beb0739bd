"""Which of a table's possible columns are shown, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from sitesift.extraction.choosing.candidates import Candidate, candidate
from sitesift.extraction.choosing.column_finding import candidates_of
from sitesift.extraction.choosing.column_ranking import column_features
from sitesift.extraction.choosing.judgements import likelihoods_of
from sitesift.extraction.choosing.naming import name_columns
from sitesift.extraction.choosing.price_columns import price_columns
from sitesift.extraction.choosing.roles import find_roles
from sitesift.extraction.choosing.sample import CRUMBS, SamplePage
from sitesift.extraction.choosing.vocabulary import names_a_field
from sitesift.extraction.markup.metadata import LD
from sitesift.extraction.markup.parts import has_words
from sitesift.extraction.markup.text import trimmed
from sitesift.extraction.markup.values import CSS, IMAGE, LINK, PRICES, RATING
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.structure.alignment import Node
from sitesift.page.main_content import LEAST_LIKELIHOOD
from sitesift.page.parse import Element
from sitesift.pager_labels import is_onward

MOST_SHOWN = 40
_MOST_HIDDEN = 40
_FEW = 15  # a page with no more values than this shows them all
_WANTED = 0.25  # columns this likely to be wanted come first
_LIKELY, _SLIGHT, _UNLIKELY = 0.08, 0.02, 0.01
_MANY_ROWS, _MOST_WORDS_OF_LABEL = 5, 4
_LONGEST_FACT, _PASSAGE = 200, 300


class Choice(NamedTuple):
    columns: list[Candidate]
    unshown: float


def choose_columns(root: Node, pages: Sequence[SamplePage] | None) -> Choice:
    """The shown ones first. `pages` are the rows, in a table that has one for each page."""
    rows = len(root.items)
    columns = candidates_of(root, pages)
    features = column_features(columns, root, pages)
    for column, its, score in zip(columns, features, likelihoods_of("wanted", features), strict=True):
        column.features, column.score = its, score
    columns = price_columns(columns)
    wording = {
        trimmed(words) for c in columns if c.varies and c.shape != "price" for words in (c.before, c.after)
    }
    for column in columns:
        column.hidden = column.spare or not _is_shown(column, rows, pages is not None, wording)
    if pages and len(own := [c for c in columns if _is_own_text(c) and not c.features["beside"]]) <= _FEW:
        for column in own:
            column.hidden = False
    for column in columns:
        column.hidden |= column.is_of_others or (pages is not None and _leads_to_neighbours(column))
    if pages:
        _hide_rare_labels(columns, rows)
    for column in columns:
        if column.recipe.pick == "old_price":
            column.hidden = all(each.hidden for each in columns if each.recipe.pick == "price")
    columns, title = find_roles(columns, rows, pages)
    _show_links(columns, title, rows, pages is not None)
    if pages:
        columns += _breadcrumb(root, title, columns)
        _hide_rival_metadata(columns)
    shown = sorted((column for column in columns if not column.hidden), key=lambda column: -column.score)
    for column in shown[MOST_SHOWN:]:
        column.hidden = True
    hidden = sorted((column for column in columns if column.hidden), key=lambda column: -column.score)
    columns = _in_order(shown[:MOST_SHOWN], root, title) + hidden[:_MOST_HIDDEN]
    name_columns(columns, title)
    return Choice(columns, _unshown_share(shown + hidden))


def _is_own_text(column: Candidate) -> bool:
    return (
        column.source == "text"
        and column.varies
        and not (column.spare or column.unseen or column.control or column.is_of_others)
    )


def _unshown_share(columns: Sequence[Candidate]) -> float:
    """Wording that every row has, controls and what lies outside a page's content do not count."""
    own = [
        column
        for column in dict.fromkeys(columns)
        if _is_own_text(column)
        if not column.features.get("per_page") or column.features["content"] > 0.5
    ]
    sizes = [(len("".join(column.texts)), column.hidden) for column in own]
    return round(sum(size for size, hidden in sizes if hidden) / max(1, sum(size for size, _ in sizes)), 2)


def _is_shown(column: Candidate, rows: int, per_page: bool, wording: set[str]) -> bool:
    if column.read in (LINK, IMAGE) or _says_nothing(column, rows):
        return False
    if column.score >= _WANTED * (1 + 2 * column.features["beside"] + 1.5 * column.unseen) and (
        column.varies or column.source == "text"
    ):
        return True
    if column.source == "attribute":
        is_value = column.read in ("@datetime", "@content", RATING) or column.shape == "date"
        return is_value and column.shape != "url" and 2 * len(column.values) > rows
    if per_page:
        return _is_shown_for_a_page(column, rows)
    if column.unseen or (column.control and not column.varies):
        return False
    # The same words in every record, or beside another value, are the template's. In only some, they are a
    # badge.
    is_badge = (
        len(column.values) < rows
        and column.link is None
        and 3 <= column.length < 40
        and column.texts[0] not in wording
    )
    return column.varies or bool(column.label) or is_badge


def _says_nothing(column: Candidate, rows: int) -> bool:
    """A label whose value is elsewhere, such as "Go to page:", or one sign in every row, such as "¶"."""
    text = column.texts[0]
    is_sign = len(column.values) == rows > 1 and not (column.label or has_words(text))
    return not column.varies and (is_sign or text.endswith((":", "：")))


def _is_shown_for_a_page(column: Candidate, rows: int) -> bool:
    """A labelled fact, or content that differs from page to page and is not plainly unwanted."""
    its = column.features
    if column.node is None:
        is_declared = column.read.startswith(LD) and column.shape != "url"
        return column.varies and is_declared and column.score >= _UNLIKELY
    if its["beside"]:
        return False
    is_content = its["content"] >= LEAST_LIKELIHOOD and not (column.unseen or column.control)
    is_short = column.length < _LONGEST_FACT and not column.unseen
    if column.label and rows == 1:
        return is_short and is_content and _is_in_a_sheet(column)
    if column.label:
        return (is_short and (column.varies or is_content or _is_among_facts(column))) or (
            column.varies and (is_content or column.score >= _LIKELY)
        )
    if not column.varies:
        return False
    if is_short and any(
        node.label or names_a_field(node.features) for node in islice(column.node.trail(), 3)
    ):
        return column.score >= _UNLIKELY / 2
    # On the sites left out of the fit, none of 1,400 unlabelled texts below these scores was a wanted one.
    least = _SLIGHT if 2 * len(column.values) >= rows else 2 * _SLIGHT
    return column.score >= _LIKELY or (is_content and (column.score >= least or column.length > _PASSAGE))


def _leads_to_neighbours(column: Candidate) -> bool:
    """Links such as "Previous" and "Next" come and go with the visitor's last search."""
    if column.label:
        return False
    onward = sum(any(map(is_onward, filter(has_words, texts))) for texts in column.values.values())
    return 2 * onward > len(column.values)


def _is_in_a_sheet(column: Candidate) -> bool:
    """On a lone page, a label is one only beside others. Else it may be the name of a speaker."""
    sheet = next(node.parent for node in column.wrappers if node.label)
    labels = [each.label for each in sheet.children if each.label] if sheet else []
    return len(labels) > 1 and len(column.label.split()) <= _MOST_WORDS_OF_LABEL


def _hide_rare_labels(columns: Sequence[Candidate], rows: int) -> None:
    """One page among many that has dozens of labels of its own is a glossary, and they are its terms."""
    rare = [c for c in columns if c.label and not c.hidden and len(c.values) == 1]
    for column in rare if rows >= _MANY_ROWS and len(rare) > _FEW else ():
        column.hidden = True


def _is_among_facts(column: Candidate) -> bool:
    sheet = next(node.parent for node in column.wrappers if node.label)
    return sheet is not None and any(
        each.label and len(set(each.texts.values())) > 1 for each in sheet.children
    )


def _show_links(columns: Sequence[Candidate], title: Candidate | None, rows: int, per_page: bool) -> None:
    """The row's own link and picture, and the links that are a cell of their own."""
    for read in (IMAGE,) if per_page else (LINK, IMAGE):
        found = [c for c in columns if c.read == read and not (c.spare or c.unseen or c.is_of_others)]
        own = title.node.trail() if title and title.node else ()
        nodes = {*own, *(title.wrappers if title else ())}
        best = max(
            found, key=lambda c: len(set(c.texts)) * (1 + (c.node in nodes)) * (1 + c.score), default=None
        )
        if best and len(set(best.texts)) >= (0.8 if per_page else 0.3) * rows:
            best.hidden = False
            best.name = "url" if read == LINK else "image"
            lists = [node for node in islice(best.node.trail(), 1, 5) if node.is_list] if best.node else []
            for gallery in (c for c in found if per_page and c.node in lists[:1]):
                gallery.hidden, gallery.name = False, "images"
        for column in found if read == LINK else ():
            column.hidden &= not (
                len(set(column.texts)) > 0.5 * rows and any(node.label for node in column.wrappers)
            )


def _hide_rival_metadata(columns: Sequence[Candidate]) -> None:
    """What a page shows beats what its metadata says. Where it shows no picture, the metadata's will do."""
    shown = [column for column in columns if not column.hidden and column.node]
    pictures = [
        column for column in columns if column.node is None and column.read.endswith(("image", "image.url"))
    ]
    for column in columns:
        if column.node is None and column.read.endswith(".price") and not column.role:
            column.hidden |= any(c.read == PRICES for c in shown)
    if not any(c.read == IMAGE for c in shown) and (picture := next((c for c in pictures if c.varies), None)):
        picture.hidden, picture.name = False, "image"


def _breadcrumb(root: Node, title: Candidate | None, columns: Sequence[Candidate]) -> Iterator[Candidate]:
    node = next(
        (
            n
            for n in root.walk()
            if n.texts
            and isinstance(n.sample, Element)
            and n.parent
            and n.sample.matches(CRUMBS)
            and len(n.sample.text) < 2000
        ),
        None,
    )
    if node is None or not isinstance(node.sample, Element):
        return
    steps = candidate(node, CSS + ("li" if node.sample.select_one("li") else "a"))
    if steps and steps.varies and fmean(map(len, steps.values.values())) > 1:
        inside = set(node.walk())
        for column in columns:
            column.hidden |= (
                column.node in inside
                and column is not title
                and column.role != "brand"
                and (column.score < _WANTED or column.recipe.pick == "array")
            )
        steps.name, steps.score = "breadcrumb", _WANTED / 2
        yield steps
        recipe = Recipe(steps.recipe.fields, "category", merged=[title.recipe] if title else [])
        titles = dict.fromkeys(title.recipe.fields[:1], title.values) if title else {}
        cells = {
            row: recipe.cell({recipe.fields[0]: each} | {k: v.get(row, []) for k, v in titles.items()})
            for row, each in steps.values.items()
        }
        if values := {row: [cell] for row, cell in cells.items() if isinstance(cell, str)}:
            yield replace(steps, values=values, recipe=recipe, name="category")


def _in_order(shown: Sequence[Candidate], root: Node, title: Candidate | None) -> list[Candidate]:
    """A table keeps the order of its header.

    Else: the title, what is likely wanted, the rest, then addresses.
    """
    order = {node: place for place, node in enumerate(root.walk())}
    is_grid = (
        all(node.label for node in root.children)
        and root.element is not None
        and root.element.tag in ("td", "th")
    )

    def place(column: Candidate) -> tuple[int, float, int]:
        at = order[column.node] if column.node else len(order)
        if column.read in (LINK, IMAGE):
            return 3, column.read == LINK, at
        if is_grid or column.score >= _WANTED or column is title:
            return int(is_grid or column is not title), at, column.recipe.part
        return 2, -round(column.score, 2), at

    return sorted(shown, key=place)
