"""A field that is asked for, and a column that may hold it."""

from dataclasses import dataclass

from sitesift.extraction.schema import Column, TableSpec


@dataclass(frozen=True, slots=True)
class Field:
    """The members are JSON Schema's."""

    name: str
    type: str = ""
    format: str = ""
    description: str = ""
    enum: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Offer:
    spec: TableSpec
    column: Column
    values: list[str]  # a sample, without blanks
    confidence: float  # how often such an offer is right, on sites that the model was not fitted on
    evidence: tuple[str, ...] = ()  # in words, as in "labelled 'Preis'"
