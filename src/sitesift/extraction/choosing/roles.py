"""Giving columns their roles while a table is learned, and adding the places that no column has."""

from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.sample import CRUMBS, SamplePage
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import elements_of
from sitesift.extraction.meaning.field import Field
from sitesift.extraction.meaning.judging import SURE, Answer, answers
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.meaning.selector_writing import read_selectors
from sitesift.extraction.meaning.spots import Record
from sitesift.extraction.meaning.table_sample import VALUES_READ, Cell, ColumnSample, TableSample
from sitesift.extraction.meaning.value_kinds import value_of
from sitesift.extraction.meaning.vocabulary import ROLES, concept_named

_PAGES_JUDGED, _ROWS_JUDGED = 2, 3  # of a list, the first rows that each column fills
_MAY_BE_THE_TITLE = 0.1  # enough to put a column first, though not to name it
_MOST_COLUMNS = 60
_FEWEST_TO_COMPARE = 3  # pages
_SHORT = 80  # characters
_QUESTIONS = [Question.of(Field(role.name)) for role in ROLES]


def find_roles(
    columns: Sequence[Candidate], rows: int, pages: Sequence[SamplePage] | None
) -> tuple[list[Candidate], Candidate | None]:
    """The columns with any that were added, and the likeliest title. One with a role is shown.

    `pages` are the rows, in a table that has one for each page.
    """
    if pages:
        judged = list(spread(range(len(pages)), _PAGES_JUDGED))
    else:
        judged = sorted({row for column in columns for row in list(column.values)[:_ROWS_JUDGED]})
    records = [_record(pages[row]) for row in judged] if pages else []
    likeliest = sorted(columns, key=lambda column: (column.hidden, -column.score))[:_MOST_COLUMNS]
    rivals = sorted(likeliest, key=lambda column: column.spare)
    sample = TableSample([_sample(column, rows, judged) for column in rivals], records)
    has_crumbs = bool(pages and pages[0].body.select_one(CRUMBS))  # which then give the category
    questions = [each for each in _QUESTIONS if not (has_crumbs and each.field.name == "category")]
    found = dict(zip(questions, answers(sample, questions, _MAY_BE_THE_TITLE), strict=True))
    _pool_prose(found)
    if pages:
        _pass_over_the_sites_name(found, rivals, pages)
    every, title = list(columns), None
    for question, its in found.items():
        sure = [each for each in its if each.confidence >= SURE]
        # A column that comparing found holds through more changes of markup than a selector does.
        best = min(sure, key=lambda each: each.column is None) if sure else next(iter(its), None)
        column = None if best is None or best.column is None else _shown_twin(rivals[best.column], rivals)
        if best and sure and column is None:
            added = _selected(best, pages or ())
            if _adds_something(added, columns, question.kind):
                every = [each for each in every if each.id != added.id] + [column := added]
        if best and sure and column and _may_take(column, question.field.name, columns):
            column.role, column.confidence = question.field.name, best.confidence
            column.hidden = column.spare = False
            column.score = max(column.score, best.confidence)
        if question.field.name == "title" and column and not column.hidden:
            title = column
    _name_prices(every)
    _hide_parts(every)
    return every, title


def _shown_twin(column: Candidate, columns: Sequence[Candidate]) -> Candidate:
    twins = (each for each in columns if not each.spare and each.letters == column.letters)
    return next(twins, column) if column.spare else column


def _may_take(column: Candidate, role: str, columns: Sequence[Candidate]) -> bool:
    """A text that was cut stays so, unless it is a title and has no labels, as "Boat: Ash, Seats: 2" has."""
    parts = [each for each in columns if each.recipe.cuts and each.node is column.node]
    if parts and not column.recipe.cuts and column.source == "text":
        return role == "title" and not any(part.before.rstrip().endswith((":", "：")) for part in parts)
    return not column.role


def _hide_parts(columns: Sequence[Candidate]) -> None:
    """A title that stays whole is not shown in parts too, but for those that have roles."""
    wholes = {column.node for column in columns if column.role and column.node and not column.recipe.cuts}
    for column in columns:
        if column.recipe.cuts and column.node in wholes and not column.role:
            column.hidden = column.spare = True


def _pool_prose(found: dict[Question, list[Answer]]) -> None:
    """A text may surely be the row's own, and yet be as much its description as its body."""
    rivals = [
        its for question, its in found.items() if question.field.name in ("description", "body") and its
    ]
    if len(rivals) == 2 and rivals[0][0].way == rivals[1][0].way:
        likelier = max(rivals, key=lambda its: its[0].confidence)
        likelier[0] = replace(likelier[0], confidence=min(1, sum(its[0].confidence for its in rivals)))


def _pass_over_the_sites_name(
    found: dict[Question, list[Answer]], columns: Sequence[Candidate], pages: Sequence[SamplePage]
) -> None:
    """A heading that every page has is no title, where a value that differs is labelled as one."""
    question = next(each for each in found if each.field.name == "title")
    if not (its := found[question]) or len(pages) < _FEWEST_TO_COMPARE:
        return
    heading = next(iter(its[0].cells.values()))
    if not all(heading in page.texts for page in pages):
        return
    for place, column in enumerate(columns):
        is_titled = column.label and concept_named(column.label) is question.concept
        if is_titled and column.source == "text" and 2 * len(set(column.texts)) > len(pages):
            found[question] = [Answer(its[0].confidence, (), place)]
            return


def _name_prices(columns: Sequence[Candidate]) -> None:
    """What stands struck out beside a sure price is the old price. Beside another sum, it may not be."""
    picked = {
        column.recipe.pick: column for column in columns if column.recipe.pick in ("price", "old_price")
    }
    price, former = picked.get("price"), picked.get("old_price")
    if price and former and price.role == "price" and all(each.role != "old_price" for each in columns):
        former.role, former.confidence = "old_price", price.confidence
    for pick, column in picked.items():
        if column.name and column.role != pick:
            column.name = "" if pick == "price" else "former_amount"


def _record(page: SamplePage) -> Record:
    return Record([page.body], True, page.title, page.base_url, page.metadata)


def _sample(column: Candidate, rows: int, judged: Sequence[int]) -> ColumnSample:
    cells = {number: _cell(column, row) for number, row in enumerate(judged) if row in column.values}
    return ColumnSample(
        list(spread(column.texts, VALUES_READ)), len(column.values) / rows, cells, column.recipe.pick
    )


def _cell(column: Candidate, row: int) -> Cell:
    texts = column.values[row]
    text = " ".join(texts).replace("\n", " ")
    if column.node is None:
        return Cell(text, (), column.read, len(texts))
    nodes = [each.node for each in (column, *column.variants) if each.node and row in each.node.items]
    nodes.sort(key=lambda node: row not in node.texts)
    # Bare text is in the element of the slot above.
    trail = (node for node in (nodes or [column.node])[0].trail() if row in node.items)
    each_nodes = ([element for item in node.items[row] for element in elements_of(item)] for node in trail)
    elements = next(filter(None, each_nodes), [])
    source = column.read if column.read.startswith("@") else ""
    return Cell(text, elements[:1] + elements[1:][-1:], source, len(texts))


def _selected(answer: Answer, pages: Sequence[SamplePage]) -> Candidate:
    recipe = answer.recipe()
    found = (read_selectors(answer.selectors, page.body, page.metadata) for page in pages)
    values = {row: list(texts if answer.is_list else texts[:1]) for row, texts in enumerate(found) if texts}
    return Candidate(None, recipe.fields[0], values, recipe, score=answer.confidence)


def _adds_something(added: Candidate, columns: Sequence[Candidate], kind: str) -> bool:
    """A name that a shown column holds adds nothing. Columns that have no value but its own are hidden."""
    own = {row: " ".join(texts) for row, texts in added.values.items()}
    for column in (each for each in columns if not each.hidden):
        cells = {row: " ".join(texts) for row, texts in column.values.items()}
        if not (column.role or column.label) and all(
            row in own and value_of(text, kind) == value_of(own[row], kind) is not None
            for row, text in cells.items()
        ):
            column.hidden = column.spare = True
        elif kind == "name" and added.varies and not column.role and _holds(cells, own):
            return False
    return True


def _holds(cells: dict[int, str], parts: dict[int, str]) -> bool:
    return all(part in cells.get(row, "")[:_SHORT] for row, part in parts.items())
