"""Trinity as published: the paper's tokens and settings, and its regular expression with capturing groups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from string import ascii_uppercase

from sitesift.errors import InputError
from sitesift.extraction.trinary_tree import Alphabet, Node, Settings, create_trinary_tree

# The paper's search bounds: min = 1, and max = 5% of the longest page.
_MAX_SIZE_SHARE = 0.05
# The search for a pattern takes time quadratic in a page's tokens.
MOST_TOKENS = 40_000

# A comment, a script or style block, a tag, or a run of text. Nothing is repaired.
_TOKEN = r"(?><!--.*?(?:-->|\Z)|<(?i:script\b.*?(?:</script>|\Z)|style\b.*?(?:</style>|\Z))|<[^>]*>?|[^<]+)"
_TOKENS = re.compile(_TOKEN, re.DOTALL)


@dataclass(slots=True)
class Part:
    """A node of the tree without its texts. A leaf has a group, unless all its texts were empty."""

    group: str = ""
    pattern: list[str] = field(default_factory=list)
    children: list[int] = field(default_factory=list)  # prefix, separator and suffix, as places in the list
    optional: bool = False
    closure: str = ""  # "*" or "+" where the pattern repeats


def tokenize(html: str) -> list[str]:
    return [token for raw in _TOKENS.findall(html) if (token := " ".join(raw.split()))]


def learn_parts(pages: Sequence[str], max_size: int | None = None) -> list[Part]:
    """The tree of these pages as a flat list, its root first."""
    alphabet = Alphabet[str]()
    texts = [alphabet.text(tokenize(page)) for page in pages]
    longest = max(map(len, texts))
    if longest > MOST_TOKENS:
        raise InputError(
            f"A page has {longest:,} tokens, and paper mode takes {MOST_TOKENS:,}. Leave out --paper."
        )
    settings = Settings(min_size=1, max_size=max_size or max(1, int(_MAX_SIZE_SHARE * longest)))
    names = _group_names()
    parts: list[Part] = []
    pending: list[tuple[Node, Part | None]] = [(create_trinary_tree(texts, settings), None)]
    while pending:
        node, parent = pending.pop()
        if parent:
            parent.children.append(len(parts))
        parts.append(part := Part(pattern=alphabet.tokens(node.pattern), optional=node.is_optional))
        if node.children:
            if node.is_repeatable:
                part.closure = "*" if None in node.children[1].texts else "+"
            pending.extend((child, part) for child in reversed(node.children))
        elif not node.is_empty:
            part.group = next(names)
    return parts


def _group_names() -> Iterator[str]:
    for size in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=size))


def capture(parts: list[Part], html: str) -> dict[str, list[str]] | None:
    """What `regex(parts)` captures, with every repeat of a group; None unless the whole page matches."""
    alphabet = Alphabet[str]()
    groups: dict[str, list[str]] = {}
    pending = [(parts[0], alphabet.text(tokenize(html)))]
    while pending:
        part, text = pending.pop()
        if part.optional and not text:
            continue
        if part.group:
            groups.setdefault(part.group, []).append(" ".join(alphabet.tokens(text)))
        elif part.pattern:
            pieces = text.split(alphabet.text(part.pattern), -1 if part.closure else 1)
            if len(pieces) < (3 if part.closure == "+" else 2):
                return None
            prefix, separator, suffix = (parts[place] for place in part.children)
            pending += [(suffix, pieces[-1]), *((separator, piece) for piece in pieces[-2:0:-1])]
            pending.append((prefix, pieces[0]))
        elif text:
            return None
    return groups


def regex(parts: list[Part]) -> str:
    """The paper's Fig. 3, for Python's `re`.

    Each part stops at the first place where the pattern after it stands, as the tree's split does.
    So the expression never backtracks, however many groups it has.
    """
    out = [r"(?s)\A\s*+"]
    pending: list[str | tuple[Part, list[str]]] = [(parts[0], [])]
    while pending:
        step = pending.pop()
        if isinstance(step, str):
            out.append(step)
            continue
        part, follow = step
        end = _literal(follow) or r"\Z"
        steps: list[str | tuple[Part, list[str]]] = []
        if part.group:
            steps.append(rf"(?P<{part.group}>(?>(?:{_TOKEN}\s*+)*?(?={end})))")
        elif part.pattern:
            prefix, separator, suffix = (parts[place] for place in part.children)
            pattern = _literal(part.pattern)
            steps += [(prefix, part.pattern), pattern]
            if part.closure:
                again = rf"(?=(?:(?!{end}){_TOKEN}\s*+)*?{_literal(part.pattern, before=follow)})"
                steps += [f"(?>(?:{again}", (separator, part.pattern), f"{pattern}){part.closure})"]
            steps.append((suffix, follow))
        if part.optional:
            steps = [f"(?:(?!{end})", *steps, ")?"]
        pending.extend(reversed(steps))
    return "".join(out) + r"\Z"


def _literal(tokens: list[str], before: Sequence[str] = ()) -> str:
    """Match these tokens, but not where the pattern `before` starts among them."""
    out = []
    for place, token in enumerate(tokens):
        if before and all(mine == its for mine, its in zip(tokens[place:], before, strict=False)):
            out.append(f"(?!{_literal(list(before))})")
        out.append(r"\s++".join(map(re.escape, token.split())) + r"\s*+")
        if not token.startswith("<"):
            out.append("(?![^<])")
        elif tokenize(token + "x")[0] != token:  # left open, so it runs to the end of the page
            out.append(r"\Z")
    return "".join(out)
