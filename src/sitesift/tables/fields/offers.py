"""For each table of a template, the columns that may hold each field."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from sitesift.extraction.choosing.naming import SHAPE_NAMES, numbered, snake_case
from sitesift.extraction.matching.selectors import source_of
from sitesift.extraction.meaning.field import Offer
from sitesift.extraction.meaning.judging import DOUBTFUL, SURE, Answer, answers
from sitesift.extraction.meaning.located import table_samples
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.meaning.rivals import NO_WORDS
from sitesift.extraction.meaning.table_sample import TableSample
from sitesift.extraction.meaning.value_kinds import OF_FIXED_FORM, is_of_kind
from sitesift.extraction.meaning.vocabulary import is_neutral, plain_words
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.template import Template
from sitesift.models import Page

Offers = dict[str, list[Offer]]  # by field, the likeliest first

# Of a shown column that has the field's own name. That name is the page's or the user's.
_NAMED = 0.9
_INNER = 0.8  # what a list within a page counts for, as one cell of that page's row


def offers_by_table(
    questions: Sequence[Question],
    template: Template,
    pages: Sequence[Page],
    settled: Mapping[str, Column | None],
) -> dict[str, Offers]:
    """A place that no column has is added to the template, hidden. `settled` fields are the user's choice."""
    samples = table_samples(template, pages)
    offers: dict[str, Offers] = {}
    for spec in template.tables:
        sample = samples[spec.id]
        values = {column.id: each.values for column, each in zip(spec.columns, sample.columns, strict=True)}
        found = answers(sample, questions) if any(values.values()) or sample.pages else [[]] * len(questions)
        offers[spec.id] = {}
        for question, its in zip(questions, found, strict=True):
            name = question.field.name
            judged = [_offer(answer, name, template, spec, sample) for answer in its]
            if name in settled:
                first = [c for c in spec.columns if c is settled[name]]
                sure = [Offer(spec, c, values.get(c.id, []), 1.0, ("chosen",)) for c in first]
            else:
                sure = (
                    _named(question, spec, values, judged)
                    or _of_its_role(question, spec, values, judged)
                    or _named_in_other_words(question, judged)
                )
            rest = [each for each in judged if all(each.column is not other.column for other in sure)]
            if sure or name in settled:
                rest = [replace(each, confidence=min(each.confidence, DOUBTFUL)) for each in rest]
            offers[spec.id][name] = sure + rest
    for spec in template.tables:
        for question in questions if spec.per == "page" else ():
            _add_inner_lists(question, spec, offers, question.field.name in settled)
    return offers


def _offer(answer: Answer, name: str, template: Template, spec: TableSpec, sample: TableSample) -> Offer:
    if answer.column is not None:
        values = sample.columns[answer.column].values
        return Offer(spec, spec.columns[answer.column], values, answer.confidence, answer.evidence)
    recipe, values = answer.recipe(), list(answer.cells.values())
    id_ = make_id(spec.id, *recipe.fields)
    if not (column := next((each for each in spec.columns if each.id == id_), None)):
        unused = numbered(f"{name}_candidate", {each.name for each in spec.columns})
        examples = [each[:80] for each in values[:2]]
        column = Column(id_, unused, source_of(answer.selectors[0]), hidden=True, examples=examples)
        template.add_column(spec, column, recipe)
    return Offer(spec, column, values, answer.confidence, answer.evidence)


def _named(
    question: Question, spec: TableSpec, values: Mapping[str, list[str]], judged: Sequence[Offer]
) -> list[Offer]:
    """The shown column of the field's name. The user may have given it that name."""
    name = snake_case(question.field.name)
    column = next((each for each in spec.shown if each.name.casefold() == name), None)
    its = values.get(column.id, []) if column else []
    if column is None or not its or is_neutral(name) or _has_the_role(column, question):
        return []
    if (
        question.kind in OF_FIXED_FORM
        and question.is_role
        and not any(is_of_kind(v, question.kind) for v in its)
    ):
        return []
    needs_figures = question.field.type in ("integer", "number") or question.field.format.startswith("date")
    if needs_figures and not any(map(str.isdigit, "".join(its))):
        return []
    # Where the name is the page's own word, the model has weighed it already.
    is_weighed = any(each.column is column and each.evidence != NO_WORDS for each in judged)
    if _is_sure(judged) and (is_weighed or judged[0].column is column):
        return []
    return [Offer(spec, column, its, _NAMED, (f"named {column.name!r}",))]


def _of_its_role(
    question: Question, spec: TableSpec, values: Mapping[str, list[str]], judged: Sequence[Offer]
) -> list[Offer]:
    """What was sure on the rows that the template was learned from holds, unless these say otherwise."""
    if _is_sure(judged):
        return []
    columns = (each for each in spec.shown if _has_the_role(each, question) and values.get(each.id))
    return [
        Offer(spec, column, values[column.id], column.confidence, (f"learned as the {column.role}",))
        for column in islice(columns, 1)
    ]


def _named_in_other_words(question: Question, judged: Sequence[Offer]) -> list[Offer]:
    """Likelier than not is enough where the page's whole name for a column is a word for the field."""
    if not question.concept or not judged or not DOUBTFUL < judged[0].confidence < SURE:
        return []
    column = judged[0].column
    is_the_pages = not column.hidden and column.name not in SHAPE_NAMES.values()
    is_its_word = "".join(plain_words(column.name)) in question.concept.words
    return [replace(judged[0], confidence=SURE)] if is_the_pages and is_its_word else []


def _has_the_role(column: Column, question: Question) -> bool:
    return question.concept is not None and column.role == question.concept.name


def _is_sure(judged: Sequence[Offer]) -> bool:
    return bool(judged) and judged[0].confidence >= SURE


def _add_inner_lists(
    question: Question, spec: TableSpec, offers: dict[str, Offers], is_settled: bool
) -> None:
    """A page's one row may gather a list, such as its ingredients."""
    name = question.field.name
    if not (is_settled or question.field.type == "array" or name.endswith("s")) or question.kind == "count":
        return
    inner = [
        each if is_settled else replace(each, confidence=_INNER * each.confidence)
        for table, its in offers.items()
        for each in its[name][:1]
        if table != spec.id and each.spec.per == "record" and each.spec.id == table
    ]
    offers[spec.id][name] = sorted([*offers[spec.id][name], *inner], key=lambda each: -each.confidence)
