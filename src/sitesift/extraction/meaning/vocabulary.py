"""The concepts of `vocabulary.toml`, and finding them in a label, a class or a key."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

Concepts: TypeAlias = int  # a bit for each concept

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_LONGEST_PHRASE = 3
# A word this long is looked for inside others too: "productprice", "Verkaufspreis".
_STEM = 5
_BYSTANDER = re.compile(r"Person|\w*Organization|\w+Object|Comment|Review")
_NEUTRAL = re.compile(r"(?:text|number|badge|paragraph|link_text|subtitle)(?:_\d+)?")
_OF_ANOTHER_TYPE = 3  # ranks
_UNSPACED = 0x2E80  # the scripts from here on put no space between words


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    bit: Concepts
    kind: str
    names: tuple[str, ...]
    words: tuple[str, ...]
    declared: tuple[str, ...]
    role: bool


@lru_cache(maxsize=1 << 14)
def plain_words(text: str) -> tuple[str, ...]:
    """`datePublished` and `Date published:` are both ("date", "published"). Accents are dropped."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
        text = "".join(each for each in letters if not unicodedata.combining(each))
    return tuple(word.lower() for word in _WORD.findall(text))


def _load() -> dict[str, Concept]:
    entries = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
    concepts = {}
    for number, (name, entry) in enumerate(entries.items()):
        names = entry.get("names", "").split()
        words = [name, *names, *entry.get("words", "").split()]
        concepts[name] = Concept(
            name,
            1 << number,
            entry.get("kind", ""),
            tuple("".join(plain_words(each)) for each in (*names, *entry.get("also", "").split())),
            tuple("".join(plain_words(each)) for each in words),
            tuple(entry.get("declared", "").split()),
            entry.get("role", False),
        )
    return concepts


CONCEPTS = _load()
ROLES = [concept for concept in CONCEPTS.values() if concept.role]
_BY_NAME = {name: concept for concept in reversed(CONCEPTS.values()) for name in concept.names}
_BY_WORD: dict[str, Concepts] = {}
for _concept in CONCEPTS.values():
    for _word in _concept.words:
        _BY_WORD[_word] = _BY_WORD.get(_word, 0) | _concept.bit


def bits(names: str) -> Concepts:
    return sum(CONCEPTS[name].bit for name in names.split())


def concept_named(name: str) -> Concept | None:
    return _BY_NAME.get("".join(plain_words(name)))


def is_neutral(name: str) -> bool:
    """Whether a column has this name for want of any other, so that it says nothing of its values."""
    return bool(_NEUTRAL.fullmatch(name))


def role_of(name: str) -> str:
    """The concept that a field of this name asks for, as `Column.role` spells it, or empty."""
    concept = concept_named(name)
    return concept.name if concept else ""


@lru_cache(maxsize=1 << 15)
def concepts_in(text: str) -> Concepts:
    words = plain_words(text)
    found = 0
    for start, word in enumerate(words):
        found |= _concepts_of_word(word)
        for following in words[start + 1 : start + _LONGEST_PHRASE]:
            word += following
            found |= _BY_WORD.get(word, 0)
    return found


@lru_cache(maxsize=1 << 15)
def _concepts_of_word(word: str) -> Concepts:
    if word in _BY_WORD:
        return _BY_WORD[word]
    found = 0
    if ord(word[-1]) >= _UNSPACED:
        word = word[:24]
        for start in range(len(word)):
            for end in range(start + 2, min(len(word), start + 9) + 1):
                found |= _BY_WORD.get(word[start:end], 0)
        return found
    for length in range(_STEM, min(len(word) - 1, 16)):
        found |= _BY_WORD.get(word[:length], 0) | _BY_WORD.get(word[-length:], 0)
    return found


@lru_cache(maxsize=1 << 14)
def declared_rank(key: str, concept: Concept, subject: str = "") -> int:
    """1 if the key is the best for the concept, 2 if the next, and so on; 0 if it is none of its keys.

    `subject` is the schema.org type of what the page is about. The `description` of a `Person` beside a
    recipe is no description of it, and the `headline` of the article around it is a lesser title.
    """
    kind = key[3:].partition(".")[0] if key.startswith("ld:") else ""
    if subject and _BYSTANDER.fullmatch(kind):
        return 0
    path = re.sub(r"^ld:[^.]*\.|^meta:(?:(?:og|product|article|book):)*", "", key.lower())
    for rank, ending in enumerate(concept.declared, 1):
        if ending in (path, key.lower().removeprefix("meta:")):
            return rank + _OF_ANOTHER_TYPE * bool(subject and kind and kind != subject)
    return 0
