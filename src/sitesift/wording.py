"""Phrases that messages share, and text that is safe to show."""

import re
from collections.abc import Iterable

_CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_HAS_CONTROL = re.compile(_CONTROL)
# A whole command to a terminal (ECMA-48), such as a colour or a window's title, or one control character.
_ESCAPE = re.compile(rf"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{{0,200}}(?:\x07|\x1b\\)|{_CONTROL}")


def has_controls(text: str) -> bool:
    return not text.isprintable() and bool(_HAS_CONTROL.search(text))


def without_controls(text: str) -> str:
    """Tabs and line ends stay."""
    return _ESCAPE.sub("", text) if has_controls(text) else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Iterable[str], most: int) -> str:
    every = list(items)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def without_flag_advice(note: str) -> str:
    """For a reader with no command line: "Left blank: sku; point one out with --example." loses its end."""
    first, *others = re.split(r"(?<=[.;]) (?=[^\W\d])", note)
    kept = " ".join(
        [first, *(part for part in others if not re.search(r"(?:^| )--[a-z]|\bsitesift \w", part))]
    )
    return re.sub(r";$", ".", kept)
