"""Where to cut a column's texts: the trinary tree over their words.

What the texts share is template, and the rest are values. Dates, sums and figures each count as one token, so
a pattern carries shape: "Ruiz v. Lee (16-335) (May 2, 2017)" shares `( FIGURE ) ( DATE )` with its like.
Titles and prose share nothing that sets values apart, and stay whole.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

from sitesift.extraction.markup.shapes import DATE, MONEY
from sitesift.extraction.matching.cuts import Cut
from sitesift.extraction.trinary_tree import Alphabet, Node, Search, Settings, create_trinary_tree
from sitesift.lazy_pattern import lazy

_START, _END, _DATE, _SUM, _CODE, _FIGURE = "START", "END", "DATE", "SUM", "CODE", "FIGURE"
_VALUES = {
    _DATE: rf"(?<![\w-]){DATE}(?![\w-])",
    _SUM: re.sub(r"\((?!\?)", "(?:", f"(?:{MONEY.pattern})"),
    # An identifier: "16-P-335", "SC19285" or "220536".
    _CODE: r"(?<![\w.,-])(?=[\w-]*\d[\w-]*\d)"
    r"(?:[A-Z\d]+(?:-[A-Za-z\d]+)*-[A-Z\d]+(?:-[a-z]+)?|[A-Z\d]{5,})(?![\w-]|[.,]\d)",
    _FIGURE: r"(?<![\w-])#?(?:[^\W\d_]+-?)*+\d\w*(?:[-.,:/]\w*\d\w*|-\w+)*+%?",
}
_TOKEN = lazy(
    "|".join(f"(?P<{name}>{each})" for name, each in _VALUES.items()) + r"|\w+(?:[-'’/]\w+)*\.?|\S|\n"
)
_BARS = frozenset("|·•»›\n")  # these set values apart wherever they stand
_SEPARATORS = _BARS | frozenset("—–-/;,:：()[]（）、.")
_DASHES = frozenset("/-–—")  # and so do these, where a text has several
_SHARE = 0.75
_SETTINGS = Settings(1, 16, (Search(_SHARE, most=1), Search(_SHARE)))
_LONGEST = 400  # the mean length of texts that may be cut
_LINE = 150
_FEWEST_TEXTS = 3
_MOST_CUTS = 8
_SHORTEST_NOUN = 4  # "km" and "lbs" belong to their figure; "reviews" names it


@dataclass(slots=True)
class Cutting:
    cuts: list[Cut] = field(default_factory=list)
    wording: list[str] = field(default_factory=list)  # the template's own words at each cut


def learn_cuts(texts: Sequence[str], *, is_title: bool, is_labelled: bool) -> Cutting:
    """Bars do not cut a title. A labelled value keeps the noun after its figure, which may be its unit."""
    cutting = Cutting()
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < _FEWEST_TEXTS or fmean(map(len, distinct)) > _LONGEST:
        return cutting
    lines = Counter(text.count("\n") for text in distinct)
    shortest = (
        fmean(min(map(len, text.split("\n"))) for text in distinct if "\n" in text) if max(lines) else 0
    )
    if (
        max(lines) > _MOST_CUTS
        or shortest > _LINE / 2
        or (lines.most_common(1)[0][1] < 0.6 * len(distinct) and fmean(map(len, distinct)) > _LINE)
    ):
        return cutting  # paragraphs
    alphabet = Alphabet[str]()
    tree = create_trinary_tree([alphabet.text(_tokens(text)) for text in distinct], _SETTINGS)
    starts = dict.fromkeys(distinct, 0)
    patterns = list(map(alphabet.tokens, _patterns(tree)))
    shared = [token for pattern in patterns for token in pattern]
    bars = _BARS | {sign for sign in _DASHES if shared.count(sign) > 1}
    for pattern in patterns:
        done = 0
        for start, end in _template_spans(pattern, frozenset() if is_title else bars, is_labelled):
            if len(cutting.cuts) < _MOST_CUTS and (regex := _regex(pattern, done, start, end, starts)):
                following = pattern[end] if end < len(pattern) else ""
                cutting.cuts.append(Cut(regex, {_DATE: "date", _SUM: "price"}.get(following, "")))
                cutting.wording.append(_wording(regex, starts))
                starts |= {
                    t: found.end("cut")
                    for t, at in starts.items()
                    if (found := re.compile(regex).search(t, at))
                }
            done = end
    return cutting


def _tokens(text: str) -> list[str]:
    words = (found.lastgroup or _stem(found[0]) for found in _TOKEN.finditer(text))
    return [_START, *words, _END]


def _stem(word: str) -> str:
    return word.casefold().removesuffix("s") if len(word) > _SHORTEST_NOUN else word.casefold()


def _patterns(node: Node) -> Iterator[str]:
    """In the order of the text. One that repeats comes as often as nearly every text has it."""
    if node.children:
        prefixes, separators, suffixes = node.children
        yield from _patterns(prefixes)
        yield node.pattern
        counts = sorted(text.count(node.pattern) for text in node.texts if text)
        fewest = counts[int((1 - _SHARE) * len(counts))]
        if fewest == 2:
            yield from _patterns(separators)
        yield from [node.pattern] * min(fewest - 1, _MOST_CUTS)
        yield from _patterns(suffixes)


@dataclass(slots=True)
class _Stretch:
    """The tokens of a pattern between two separators."""

    start: int
    end: int
    tokens: list[str]
    opened: bool  # the pattern shows where it starts
    closed: bool

    @property
    def kinds(self) -> list[str]:
        return [token for token in self.tokens if token in _VALUES]

    @property
    def is_value(self) -> bool:
        return self.opened and self.closed and bool(self.kinds)

    @property
    def stands_out(self) -> bool:
        """More than a lone figure, which titles and sentences have too."""
        return self.is_value and self.kinds != [_FIGURE]


def _template_spans(pattern: list[str], bars: frozenset[str], is_labelled: bool) -> list[tuple[int, int]]:
    """The runs of a pattern that stand between values. An empty one is a cut at white space."""
    gaps = [token in _SEPARATORS or token in (_START, _END) for token in pattern]
    runs = [
        (is_gap, [at for at, _ in run]) for is_gap, run in groupby(enumerate(gaps), key=lambda pair: pair[1])
    ]
    stretches = {
        n: _Stretch(run[0], run[-1] + 1, pattern[run[0] : run[-1] + 1], n > 0, n + 1 < len(runs))
        for n, (is_gap, run) in enumerate(runs)
        if not is_gap
    }
    spans: list[tuple[int, int]] = []
    is_title = not bars
    for n, (is_gap, run) in enumerate(runs):
        signs = set(pattern[run[0] : run[-1] + 1])
        before, after = stretches.get(n - 1), stretches.get(n + 1)
        if not is_gap:
            spans += _wording_in(stretches[n], pattern, is_labelled)
        elif before and not before.kinds and signs & {":", "："} and not (is_title and before.opened):
            spans.append(
                (run[0] - len(before.tokens) - (before.opened and not is_title), run[-1] + 1)
            )  # a label
        elif _sets_apart(signs, bars, before, after):
            spans.append((run[0], run[-1] + 1))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return [(start, end) for start, end in merged if _is_cut(set(pattern[start:end]))]


def _is_cut(tokens: set[str]) -> bool:
    """A sign at either end of a text is its own, unless it is a bracket: `--verbose` keeps its dashes."""
    return tokens.isdisjoint((_START, _END)) or bool(tokens - {_START, _END, ".", *_DASHES})


def _sets_apart(
    signs: set[str], bars: frozenset[str], before: _Stretch | None, after: _Stretch | None
) -> bool:
    if "\n" in signs:
        return not (before and not before.opened and not before.kinds)  # "Ruiz v." is only wrapped
    if signs & bars or {_START, "("} <= signs:
        return True
    if before and after and before.kinds and before.kinds[-1:] == after.kinds[:1] and signs <= set("-–—/:"):
        return False  # a range or a score
    weak = not bars or not signs.isdisjoint(",、.")
    return any(each and (each.stands_out if weak else each.is_value) for each in (before, after))


def _wording_in(stretch: _Stretch, pattern: list[str], is_labelled: bool) -> Iterator[tuple[int, int]]:
    """The words around a date, after a count, or before a name."""
    tokens, kinds = stretch.tokens, stretch.kinds
    if kinds == [_DATE]:
        at = stretch.start + tokens.index(_DATE)
        if at > stretch.start or not stretch.opened:
            yield stretch.start - (stretch.opened and pattern[stretch.start - 1] == _START), at
        if at + 1 < stretch.end or not stretch.closed:
            yield at + 1, stretch.end
    elif stretch.is_value and kinds in ([_FIGURE], [_CODE]) and kinds == tokens[:1] and not is_labelled:
        if 1 < len(tokens) < 4 and len(tokens[1]) >= _SHORTEST_NOUN and tokens[-1] != "ago":
            yield stretch.start + 1, stretch.end
    elif tokens == [_CODE] and stretch.opened and not stretch.closed and pattern[stretch.start - 1] == _START:
        yield stretch.end, stretch.end
    elif tokens[0] == "by" and stretch.opened:
        yield stretch.start - 1, stretch.start + 1
    elif tokens[-1] == "by" and not stretch.closed:
        yield stretch.end - 1, stretch.end


def _regex(pattern: list[str], done: int, start: int, end: int, starts: dict[str, int]) -> str:
    """The cut with as little of the pattern around it as finds the same place in every text."""

    def with_context(before: int, after: int) -> str:
        left, cut, right = (
            r"\s*".join(map(_source, pattern[a:b])) for a, b in ((before, start), (start, end), (end, after))
        )
        if pattern[start:end][:1] == [_START]:
            return f"(?P<cut>(?:{cut}\\s*)?)"
        return f"{left}(?P<cut>[ ]*{cut}\\s*)(?={right})" if cut else f"{left}(?P<cut> )(?={right})"

    def places(regex: str) -> dict[str, int]:
        search = re.compile(regex).search
        return {text: found.start("cut") for text, at in starts.items() if (found := search(text, at))}

    surest = places(with_context(min(done, start), len(pattern)))
    if len(surest) < 0.5 * len(starts):
        return ""
    # Only a bar needs no context: a comma or a bracket may as well be a title's.
    for reach in range((_BARS | _DASHES).isdisjoint(pattern[start:end]), len(pattern) + 1):
        regex = with_context(max(min(done, start), start - reach), min(len(pattern), end + reach))
        if surest.items() <= places(regex).items():
            return regex
    return ""


def _source(token: str) -> str:
    if token in _VALUES:
        return f"(?:{_VALUES[token]})"
    if token in (_START, _END):
        return "^" if token == _START else "$"
    if token in ("-", "/"):
        return rf"(?:(?<!\w){token}|{token}(?!\w))"
    return rf"(?i:\b{re.escape(token)}s?(?!\w))" if token[0].isalnum() else re.escape(token)


def _wording(regex: str, starts: dict[str, int]) -> str:
    found = (re.compile(regex).search(text, at) for text, at in starts.items())
    return max((each["cut"] for each in found if each), key=len, default="")
