"""A field as the model is asked about it: the words that would name it, and the kind of its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from sitesift.extraction.meaning import nearness
from sitesift.extraction.meaning.field import Field
from sitesift.extraction.meaning.vocabulary import (
    CONCEPTS,
    Concept,
    Concepts,
    concept_named,
    concepts_in,
    plain_words,
)

_KIND_OF_FORMAT = {
    "date": "date", "date-time": "date", "time": "clock", "duration": "duration", "email": "email",
    "uri": "link", "uri-reference": "link", "iri": "link",
}  # fmt: skip
_NUMERIC = ("amount", "count", "rating", "quantity", "duration", "year")
# Many things have a name or a number, so "author_name" is a name and "phone_number" a phone.
_VAGUE = ("title", "identifier", "sku")
_NEAR = 0.4  # an unknown word takes the kind of a concept that is at least this near in meaning
_STEM = 4  # a word this long may be cut short, or run on: "manuf", "casenumber"
_VALUED = [concept for concept in CONCEPTS.values() if concept.kind]
VALUE_CONCEPTS = sum(concept.bit for concept in _VALUED)


@dataclass(frozen=True)
class Question:
    field: Field
    concept: Concept | None  # the one that the whole name asks for
    is_role: bool  # its words are all in the vocabulary, so nearness in meaning is not needed

    @classmethod
    def of(cls, field: Field) -> Self:
        concept = concept_named(field.name)
        return cls(field, concept, bool(concept and concept.role))

    @cached_property
    def words(self) -> tuple[str, ...]:
        return plain_words(self.field.name) or (self.field.name,)

    @cached_property
    def described(self) -> tuple[str, ...]:
        """The words of its description that may be a label's."""
        return tuple(word for word in plain_words(self.field.description) if len(word) >= _STEM)

    @cached_property
    def concepts(self) -> Concepts:
        """Any word of these is a clue."""
        return self.concept.bit if self.concept else concepts_in(self.field.name) & VALUE_CONCEPTS

    @cached_property
    def kind(self) -> str:
        """Empty where nothing tells."""
        if kind := _KIND_OF_FORMAT.get(self.field.format):
            return kind
        kind = self._kind_by_name()
        if self.field.type in ("integer", "number") and kind not in _NUMERIC:
            return "quantity"
        return kind

    @cached_property
    def is_kind_known(self) -> bool:
        return bool(self.concept or self.field.format or self.field.type in ("integer", "number"))

    def _kind_by_name(self) -> str:
        if self.concept:
            return self.concept.kind
        named = [concept for word in self.words if (concept := _concept_of(word))]
        if telling := [each for each in named if each.name not in _VAGUE] or named:
            return telling[-1].kind  # the last word says most: `store_url`
        phrase = " ".join(self.described or self.words)
        near, kind = max(
            (nearness.between(phrase, name), concept.kind)
            for concept in _VALUED
            for name in concept.names[:2]
        )
        return kind if near >= _NEAR else ""

    def share_in(self, clue: str) -> float:
        """How much of its name a label, a class or a key has, in these words or in others for them."""
        if not clue:
            return 0
        if self.concept and concepts_in(clue) & self.concept.bit:
            return 1
        return 0 if self.is_role else _share(self.words, self.described, clue)

    def nearness_to(self, clue: str) -> float:
        return 0 if self.is_role or not clue else nearness.of_phrases(self.words + self.described, clue)


def _concept_of(word: str) -> Concept | None:
    found = concepts_in(word)
    return concept_named(word) or next((each for each in _VALUED if each.bit & found), None)


@lru_cache(maxsize=1 << 15)
def _share(words: tuple[str, ...], described: tuple[str, ...], clue: str) -> float:
    theirs = plain_words(clue)
    if "".join(words) in ("".join(theirs), *theirs):
        return 1
    concepts = concepts_in(clue) & VALUE_CONCEPTS
    held = sum(_is_among(word, theirs) or bool(concepts_in(word) & concepts) for word in words)
    # "Einlass: 19:00" is found by the description "When the doors open (Einlass)".
    is_described = bool(theirs) and all(_is_among(word, described) for word in theirs if len(word) >= _STEM)
    return max(held / len(words), is_described and max(map(len, theirs)) >= _STEM)


def _is_among(word: str, others: Sequence[str]) -> bool:
    return any(_is_same(word, other) for other in others)


def _is_same(word: str, other: str) -> bool:
    if word.removesuffix("s") == other.removesuffix("s"):
        return True
    return min(len(word), len(other)) >= _STEM and (word.startswith(other) or other.startswith(word))


def abbreviates(short: str, word: str) -> bool:
    """As "pts" does "points"."""
    letters = iter(word)
    return (
        1 < len(short) < min(len(word), 5) and short[0] == word[0] and all(each in letters for each in short)
    )
