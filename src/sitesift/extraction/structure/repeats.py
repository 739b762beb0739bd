"""The trinary tree over one element's children: its landmarks, and its repeats."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sitesift.extraction.trinary_tree import Alphabet, Node, Search, Settings, branches, create_trinary_tree

# Patterns are single tokens, since a token already carries its context. A landmark comes once in most
# texts. Failing that, a pattern that repeats in any text starts a list; one text is enough for that.
_SETTINGS = Settings(
    min_size=1,
    max_size=1,
    searches=(Search(share=0.8, most=1), Search(share=0, fewest=2, texts=1)),
)
_TOKENS_READ = 400
# A sibling belongs to a record if it follows this share of the records' first tokens.
_MEMBER_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Structure:
    landmarks: set[str]
    records: dict[str, list[str]]  # the first token of a record with no wrapper -> the tokens after it
    groups: set[str]  # those first tokens that head several of one thing


def find_structure(sequences: Sequence[Sequence[str]]) -> Structure:
    alphabet = Alphabet[str]()
    texts = [alphabet.text(tokens[:_TOKENS_READ]) for tokens in sequences]
    repeated = {letter for text in set(texts) for letter, count in Counter(text).items() if count > 1}
    landmarks: set[str] = set()
    records: dict[str, list[str]] = {}
    claimed: set[str] = set()
    groups: set[str] = set()
    for node in branches(create_trinary_tree(texts, _SETTINGS)) if repeated else ():
        (token,) = alphabet.tokens(node.pattern)
        if node.pattern not in repeated:
            if sum(node.pattern in text for text in texts) >= 0.8 * len(texts):
                landmarks.add(token)
        elif node.is_repeatable and token not in claimed and (members := _members(node)):
            records[token] = alphabet.tokens(members)
            claimed.update(records[token], [token])
            if _heads_several(node):
                groups.add(token)
    return Structure(landmarks - claimed, records, groups)


def _heads_several(node: Node) -> bool:
    assert node.children
    between = [text for text in node.children[1].texts if text]
    return sum(len(text) > len(set(text)) for text in between) * 2 > len(between)


def _members(node: Node) -> str:
    """What stands in a repeated pattern's separators, if the same things keep standing there."""
    assert node.children
    prefixes, separators, suffixes = node.children
    between = [text for text in separators.texts if text is not None]
    # The last repeat is a record like the others, so its suffix counts too.
    tails = between + [text or "" for text in suffixes.texts]
    counts = Counter(letter for text in tails for letter in set(text))
    inside = set("".join(between))
    steady = {letter for letter in inside if counts[letter] >= _MEMBER_SHARE * len(tails)}
    if not steady or sum(map(bool, between)) < _MEMBER_SHARE * len(between):
        return ""
    leading = sum(not steady.isdisjoint(text or "") for text in prefixes.texts)
    return "" if leading > 0.5 * len(prefixes.texts) else "".join(sorted(inside))
