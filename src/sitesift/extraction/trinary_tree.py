"""Trinity's trinary tree (Sleiman and Corchuelo, 2012).

Find a pattern that the texts share, split them into its prefixes, separators and suffixes, and recurse.
A text here is a `str` with one character for each token, so that searching for a pattern runs in C.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Search:
    """What counts as a shared pattern: one that at least `share` of the texts hold `fewest` times or more."""

    share: float = 1.0
    fewest: int = 1
    most: float = math.inf  # no text may hold it more often than this
    texts: int = 2  # a node with fewer non-empty texts has nothing to compare


@dataclass(frozen=True, slots=True)
class Settings:
    """The paper's min and max pattern sizes, and the searches to try in turn."""

    min_size: int
    max_size: int
    searches: tuple[Search, ...] = (Search(),)


@dataclass(slots=True)
class Node:
    """`None` among the texts is the paper's nil: the pattern came once there, so nothing separates it."""

    texts: list[str | None]
    pattern: str = ""
    children: "tuple[Node, Node, Node] | None" = None  # prefixes, separators, suffixes

    @property
    def is_empty(self) -> bool:
        return not any(self.texts)

    @property
    def is_optional(self) -> bool:
        return "" in self.texts and not self.is_empty

    @property
    def is_repeatable(self) -> bool:
        return self.children is not None and any(text is not None for text in self.children[1].texts)


class Alphabet(Generic[T]):
    """Spells token sequences as texts, and back."""

    def __init__(self) -> None:
        self._letters: dict[T, str] = {}
        self._tokens: list[T] = []

    def text(self, tokens: Iterable[T]) -> str:
        return "".join(self._letters.get(token) or self._add(token) for token in tokens)

    def tokens(self, text: str) -> list[T]:
        return [self._tokens[ord(letter)] for letter in text]

    def _add(self, token: T) -> str:
        letter = self._letters[token] = chr(len(self._tokens))
        self._tokens.append(token)
        return letter


def create_trinary_tree(texts: Sequence[str], settings: Settings) -> Node:
    """The paper's Fig. 2, with a stack in place of recursion."""
    root = Node(list(texts))
    pending = [(root, settings.max_size)]
    while pending:
        node, size = pending.pop()
        present = sorted(filter(None, node.texts), key=len)
        found = (find_pattern(present, settings.min_size, size, search) for search in settings.searches)
        if pattern := next(filter(None, found), None):
            # A longer pattern of this search would have been found in the parent.
            pending.extend((child, len(pattern)) for child in _expand(node, pattern))
    return root


def find_pattern(texts: Sequence[str], min_size: int, max_size: int, search: Search) -> str:
    """The longest shared pattern, the earliest among equals; empty if there is none."""
    if len(texts) < search.texts:
        return ""
    spare = len(texts) - max(1, math.ceil(search.share * len(texts)))
    is_shared = _sharing_test(texts, search, spare)
    best = ""
    # A pattern that at most `spare` texts lack is in one of any `spare + 1` of them.
    for base in dict.fromkeys(texts[: spare + 1]):
        start, size = 0, max(min_size, len(best) + 1)
        while start + size <= len(base) and size <= max_size:
            if is_shared(base[start : start + size]):
                best = base[start : start + size]
                size += 1
            else:
                start += 1
    return best


def _sharing_test(texts: Sequence[str], search: Search, spare: int) -> Callable[[str], bool]:
    refused: set[str] = set()
    counts_matter = search.fewest > 1 or search.most < math.inf

    def is_shared(pattern: str) -> bool:
        if pattern in refused:
            return False
        lacking = 0
        for text in texts:
            count = text.count(pattern) if counts_matter else pattern in text
            lacking += count < search.fewest
            if lacking > spare or count > search.most:
                refused.add(pattern)
                return False
        return True

    return is_shared


def _expand(node: Node, pattern: str) -> tuple[Node, Node, Node]:
    prefixes, separators, suffixes = Node([]), Node([]), Node([])
    for text in filter(None, node.texts):
        prefix, *rest = text.split(pattern)
        prefixes.texts.append(prefix)
        if rest:
            separators.texts.extend(rest[:-1] or [None])
            suffixes.texts.append(rest[-1])
    node.pattern, node.children = pattern, (prefixes, separators, suffixes)
    return node.children


def branches(root: Node) -> Iterator[Node]:
    """The nodes that hold a pattern, in page order."""
    pending = [(root, False)]
    while pending:
        node, reached = pending.pop()
        if reached:
            yield node
        elif node.children:
            prefixes, separators, suffixes = node.children
            pending += [(suffixes, False), (separators, False), (node, True), (prefixes, False)]
