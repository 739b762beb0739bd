"""A value as the user typed or copied it, and whether a text is that value or holds it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from sitesift.extraction.choosing.candidates import letters_of
from sitesift.lazy_pattern import lazy

Span = tuple[int, int]

_LONG = 60  # letters. So long a text is copied with a word more or less
_NEARLY = 0.8  # of the words of a long text
_END = 20  # so many letters show where a long text starts or ends
_SHORT = 12  # a value of so few letters may match another by chance
_FEW_FIGURES = 4  # so short a number is in several places by chance
_LEADING_WORDS = 4
_WORD = re.compile(r"[^\W_]+")
_FIGURE = re.compile(r"\d+(?:[.,\s'’]\d{3}(?!\d))*")
_NO_CENTS = r"(?:[.,]00(?!\d))?"  # 580 is "580,00"
_GAP = r"[\W_]*"
# Chinese, Japanese, Korean and Thai put no space, or none that can be relied on, between words.
_SPACED_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff]"
# "11" is not in "£21.11", "110" or "10:11", and "Ma" is not in "Max".
_INSIDE = lazy(
    rf"(?<=\d)[.,:]?\d|(?<=\d[.,:])\d|(?<={_SPACED_LETTER}){_SPACED_LETTER}"
    r"|(?<=\d)(?<!\d{4})\s\d{3}(?!\d)|(?<=\d\s)(?<!\d{4}\s)\d{3}(?!\d)"
)


class Wanted:
    def __init__(self, value: str) -> None:
        self.value = value
        self.letters = letters_of(value)
        self.words = _WORD.findall(value)
        self.is_long = len(self.letters) > _LONG
        self.is_figure = self.letters.isdigit() and len(self.letters) <= _FEW_FIGURES

    @cached_property
    def probe(self) -> re.Pattern[str]:
        """One of its first words. Wherever the value starts, this is near."""
        return _spelling(max(self.words[:_LEADING_WORDS], key=len, default=self.value)[:_END])

    def fit(self, text: str) -> float:
        """1 if the text is the value, however it is spaced. A long text that nearly is gets less."""
        if not self.letters:
            return float(text.strip() == self.value)
        if not len(self.letters) * _NEARLY <= len(text) <= 4 * len(self.value) + _LONG:
            return 0
        if self.letters in (letters_of(text), self.value.isdigit() and letters_of(_without_cents(text))):
            return float(self._has_its_figures(text))
        return share if self.is_long and (share := self._words_shared(text)) >= _NEARLY else 0

    def spans(self, text: str, *, whole: bool = True) -> list[Span]:
        """Where the text shows the value. With `whole`, not as a piece of a word or of a longer figure."""
        if self.is_long:
            return list(self._long_spans(text))
        found = (match.span() for match in self._pattern.finditer(text))
        return [
            (start, end)
            for start, end in found
            if self._has_its_figures(text[start:end])
            and not (whole and (_INSIDE.match(text, start) or _INSIDE.match(text, end)))
        ]

    def is_piece(self, text: str) -> bool:
        """Whether the value has most words of this text, as a list has those of one of its items."""
        words = _WORD.findall(text.casefold())
        return sum(word in self._counts for word in words) >= _NEARLY * len(words) > 0

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """The signs at its ends, as in "$5" or "(7)", are taken along where the text has them."""
        if not self.words:
            return re.compile(re.escape(self.value))
        before = self.value[: self.value.index(self.words[0])]
        after = self.value[self.value.rindex(self.words[-1]) + len(self.words[-1]) :]
        opening, closing = (r"\s*".join(map(re.escape, "".join(end.split()))) for end in (before, after))
        opening = rf"(?:{opening}\s*)?" if opening else ""
        closing = rf"(?:\s*{closing})?" if closing else _NO_CENTS * self.value.isdigit()
        return re.compile(opening + _spelling("".join(self.words)).pattern + closing, re.IGNORECASE)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(word.casefold() for word in self.words)

    def _words_shared(self, text: str) -> float:
        counts = Counter(_WORD.findall(text.casefold()))
        return min(0.99, (counts & self._counts).total() / max(counts.total(), self._counts.total()))

    def _has_its_figures(self, text: str) -> bool:
        """ "01" is not "0-1", nor "39" "3.9". But "1,299" is "1299"."""
        return len(self.letters) > _SHORT or _figures(self.value) in (
            _figures(text),
            _figures(_without_cents(text)),
        )

    def _long_spans(self, text: str) -> Iterator[Span]:
        letters = "".join(self.words)
        if head := _spelling(letters[:_END]).search(text):
            for tail in _spelling(letters[-_END:]).finditer(text, head.end()):
                if self.fit(text[head.start() : tail.end()]):
                    closing = self.value[self.value.rindex(letters[-1]) + 1 :]
                    yield head.start(), tail.end() + len(closing) * text.startswith(closing, tail.end())
                    return


def _spelling(letters: str) -> re.Pattern[str]:
    return re.compile(_GAP.join(map(re.escape, letters)), re.IGNORECASE)


def _without_cents(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]00(?!\d)", "", text)


def _figures(text: str) -> list[str]:
    return list(map(letters_of, _FIGURE.findall(text)))
