"""Markdown cut to passages of a size that suits retrieval."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sitesift.errors import InputError
from sitesift.page.anchors import anchored
from sitesift.page.sections import Section

DEFAULT_SIZE = 2000

_CODE = r"[ >]*(?:(?:[-*+]|\d+\.) +)*(?P<fence>`{3,})[^`\n]*\n(?:.*\n)*?[ >]*(?P=fence) *(?:\n|\Z)"
_LINE = re.compile(rf"(?:{_CODE}|.+\n?|\n)\n*")
_ROW = re.compile(r"[ >]*(?:(?:[-*+]|\d+\.) +)*\|")
_HEADER_RULE = re.compile(r"[ >]*\|(?: :?-+:? \|)+\n")
# One short line that is no row, item or fence, and does not end as a sentence does.
_LEAD_IN = re.compile(r"(?![ >]*(?:\||```|[-*+] |\d+[.)] ))[^\n]{0,300}(?<![.!?。！？])(?<![.!?][)\"”*])")
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？])")
_WORD = re.compile(r"(?:!?\[[^\[\]\n]{0,200}\]\(\S+\)|\S)\S*\s*|\s+")


@dataclass(frozen=True, slots=True)
class Passage:
    id: str  # from the page's URL and the headings, so it holds while the text is edited
    url: str  # with the anchor of its heading
    title: str  # of the page
    headings: tuple[str, ...]
    text: str  # Markdown


def check_size(size: int) -> None:
    if size < 1:
        raise InputError("Give a passage size of 1 or more characters, such as 2000.")


def cut_passages(url: str, title: str, sections: Sequence[Section], size: int) -> list[Passage]:
    check_size(size)
    parts: list[Section] = []
    for section in _with_definitions(sections):
        last = parts[-1] if parts else None
        fits = last is not None and len(last.text) + len(section.text) <= size
        if last and section.is_term and fits:
            parts[-1] = replace(last, text=last.text + section.text)
            continue
        # A heading with nothing under it but the next is no passage by itself.
        if last and last.headings == section.headings[: len(last.headings)] != () and _is_bare(last.text):
            section = replace(section, text=parts.pop().text + section.text)
        parts += [replace(section, text=text) for text in _packed(section.text, size)]
    uses: Counter[str] = Counter()
    passages = []
    for part in parts:
        if text := part.text.strip("\n").rstrip():
            uses[place := "\n".join((url, *part.headings, part.anchor if part.is_term else ""))] += 1
            name = hashlib.sha256(f"{place}\n{uses[place]}".encode()).hexdigest()[:20]
            passages.append(Passage(name, anchored(url, part.anchor), title, part.headings, text))
    return passages


def _with_definitions(sections: Sequence[Section]) -> list[Section]:
    """Terms that share a definition make one section: `<dt id=a>…<dt id=b>…<dd>`."""
    joined: list[Section] = []
    for section in sections:
        if section.is_term and joined and joined[-1].is_term and joined[-1].text == _lead_in(joined[-1].text):
            joined[-1] = replace(joined[-1], text=joined[-1].text + section.text)
        else:
            joined.append(section)
    return joined


def _lead_in(text: str) -> str:
    """The last paragraphs, as far as they only announce what follows: a term, or "For example:"."""
    start = len(text)
    while text.endswith("\n\n", 0, start):
        opening = text.rfind("\n\n", 0, start - 2) + 2 if "\n\n" in text[: start - 2] else 0
        if not _LEAD_IN.fullmatch(text, opening, start - 2):
            break
        start = opening
    return text[start:]


def _is_bare(text: str) -> bool:
    return all(line.startswith("#") for line in text.splitlines() if line)


def _packed(text: str, size: int) -> Iterator[str]:
    """A table that goes on in the next passage has its header again."""
    passage = ""
    for piece, header in _pieces(text, size):
        length = len(piece.rstrip())
        # What is too long in any case may as well keep its heading or header.
        if passage and len(passage) + length > size and not (length > size and _is_bare(passage)):
            lead_in = "" if header else _lead_in(passage)
            if lead_in != passage and lead_in and (len(lead_in) + length <= size or length > size):
                yield passage.removesuffix(lead_in)
                passage = lead_in
            else:
                yield passage
                passage = header if len(header) + length <= size or length > size else ""
        passage += piece
    yield passage


def _pieces(text: str, size: int) -> Iterator[tuple[str, str]]:
    """The largest that fit: paragraphs, lines, sentences or words. A row comes with its table's header."""
    if len(text) <= size:
        yield text, ""
        return
    paragraph: list[re.Match[str]] = []
    for match in _LINE.finditer(text):
        paragraph.append(match)
        if not match[0].endswith("\n\n") and match.end() < len(text):
            continue
        if match.end() - paragraph[0].start() <= size * 0.75:
            yield text[paragraph[0].start() : match.end()], ""
        else:
            yield from _lines(paragraph, size)
        paragraph = []


def _lines(paragraph: list[re.Match[str]], size: int) -> Iterator[tuple[str, str]]:
    header = ""
    for at, line in enumerate(paragraph):
        if _HEADER_RULE.match(line[0]) and header:
            continue
        if not _ROW.match(line[0]):
            header = ""
        if at + 1 < len(paragraph) and _HEADER_RULE.match(paragraph[at + 1][0]) and _ROW.match(line[0]):
            header = line[0] + paragraph[at + 1][0]
            yield header, ""
        elif header or line["fence"] or len(line[0].rstrip()) <= size:
            yield line[0], header
        else:
            yield from ((piece, "") for piece in _sentences(line[0], size))


def _sentences(line: str, size: int) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(line):
        for word in [sentence] if len(sentence) <= size else _WORD.findall(sentence):
            yield from (word[start : start + size] for start in range(0, len(word), size))
