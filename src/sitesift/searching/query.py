"""What a query means. Text with no operator, or whose operators do not add up, is plain words."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from sitesift.page.words import word_spans, words

# A pasted page is a fair query, and its start says what it is about.
MOST_WORDS = 300
DEEPEST_BRACKETS = 40

_TOKEN = re.compile(
    r"""(?P<minus> (?<![^\s(]) - (?=[\w"(]) )
    | (?P<field> (?i:title|site): (?=[^\s)]) )
    | (?P<phrase> (?<![^\s(:-]) "[^"]*" )
    | (?P<sign> [()"] )
    | (?P<word> (?:[^\s()"]|\(\))+ )""",  # the brackets of `print()` are part of it
    re.VERBOSE,
)
_TYPOGRAPHIC_QUOTES = str.maketrans("“”„«»", '"""""')
_OPERATORS = ("AND", "OR", "NOT")


@dataclass(frozen=True, slots=True)
class Phrase:
    """One word, or several that must follow each other."""

    words: tuple[str, ...]
    in_title: bool = False


@dataclass(frozen=True, slots=True)
class Site:
    address: str


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"


@dataclass(frozen=True, slots=True)
class All:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Any:
    parts: tuple["Condition", ...]


Condition: TypeAlias = Phrase | Site | Not | All | Any


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: tuple[str, ...]  # those to rank by: all but the excluded
    condition: Condition | None = None  # None for a plain query, which any of its words can match
    note: str | None = None  # where it was not read as its writer may have meant


class _Malformed(ValueError):
    pass


def parse_query(text: str) -> Query:
    text = text.encode(errors="replace").decode().translate(_TYPOGRAPHIC_QUOTES).strip()
    note = None
    if excess := next(islice(word_spans(text), MOST_WORDS, None), None):
        text, note = text[: excess[0]], f"Only the first {MOST_WORDS} words of the query count."
    tokens = [
        (match[0] if match[0] in _OPERATORS or match.lastgroup == "sign" else str(match.lastgroup), match[0])
        for match in _TOKEN.finditer(text)
        if match.lastgroup not in ("word", "phrase") or words(match[0])
    ]
    if any(kind in (*_OPERATORS, "minus", "field", "phrase") for kind, _ in tokens):
        try:
            condition = _Parser(tokens).whole()
            return Query(text, tuple(_wanted_words(condition, wanted=True)), condition, note)
        except _Malformed as fault:
            note = f"Read as plain words, because {fault}."
    return Query(text, tuple(words(text)), None, note)


def _wanted_words(condition: Condition, wanted: bool) -> list[str]:
    match condition:
        case Phrase():
            return list(condition.words) if wanted else []
        case Site():
            return []
        case Not(part):
            return _wanted_words(part, not wanted)
        case All(parts) | Any(parts):
            return [word for part in parts for word in _wanted_words(part, wanted)]


class _Parser:
    """NOT binds tightest, then AND, then OR, then a mere space: so `a OR b -c` leaves out every c."""

    def __init__(self, tokens: list[tuple[str, str]]) -> None:
        self._waiting = [("end", ""), *reversed(tokens)]
        self._depth = 0

    def whole(self) -> Condition:
        condition = self._sequence(in_title=False)
        if not self._take("end"):
            raise _Malformed("a bracket has no partner")
        return condition

    def _next_is(self, *kinds: str) -> bool:
        return self._waiting[-1][0] in kinds

    def _take(self, kind: str) -> bool:
        return self._next_is(kind) and bool(self._waiting.pop())

    def _sequence(self, in_title: bool) -> Condition:
        parts = [self._alternatives(in_title)]
        while not self._next_is(")", "end"):
            parts.append(self._alternatives(in_title))
        return _joined(All, parts)

    def _alternatives(self, in_title: bool) -> Condition:
        parts = [self._conjunction(in_title)]
        while self._take("OR"):
            parts.append(self._conjunction(in_title))
        return _joined(Any, parts)

    def _conjunction(self, in_title: bool) -> Condition:
        parts = [self._operand(in_title)]
        while self._take("AND") or self._next_is("NOT"):
            parts.append(self._operand(in_title))
        return _joined(All, parts)

    def _operand(self, in_title: bool) -> Condition:
        kind, text = self._waiting.pop()
        if kind in ("word", "phrase"):
            return Phrase(tuple(words(text)), in_title)
        if text.lower() == "site:" and self._next_is("word", "phrase"):
            return Site(self._waiting.pop()[1].strip('"'))
        self._depth += 1
        if self._depth > DEEPEST_BRACKETS:
            raise _Malformed(f"it nests more than {DEEPEST_BRACKETS} deep")
        if kind in ("NOT", "minus"):
            inner: Condition = Not(self._operand(in_title))
        elif text.lower() == "title:":
            inner = self._operand(in_title=True)
        elif kind == "(":
            inner = self._sequence(in_title)
            if not self._take(")"):
                raise _Malformed("a bracket has no partner")
        else:
            raise _Malformed("a quotation mark has no partner" if kind == '"' else "an operator lacks a word")
        self._depth -= 1
        return inner


def _joined(kind: type[All | Any], parts: list[Condition]) -> Condition:
    return kind(tuple(parts)) if len(parts) > 1 else parts[0]
