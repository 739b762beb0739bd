"""Labels: the words that say what the value after them is. A label beats position."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.parts import HEADINGS, INLINE, Item, Part, Run, is_blank, parts_of
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element, path_finder

LONGEST_LABEL = 60
LABEL_TAGS = frozenset(("th", "dt", "label"))
_LEADING_TAGS = HEADINGS | LABEL_TAGS | {"dl", "tr"}
_MOST_PAIRS_IN_A_ROW = 4
_BEFORE_COLON = lazy(
    r"[\s|·•,;]*+(?!(?i:re|aw|fwd?):)"  # a reply's subject starts so
    r"([^\W\d_](?:\w{0,5}\.)?[^:：.!?,;|·•]{0,39}\.?)(?::(?!//|:|\d\d\b(?<=\d:\d\d))|：)"
)
_EDIT_LINK = re.compile(r"\[\s*\w+\s*\]\s*$")
_INNER_COLON = re.compile(r":(?<=[^\W_]:)\s*[^\W_]")  # "Colour: red" is more than a label
_LETTER = re.compile(r"[^\W\d_]")
_SERIAL = re.compile(r"\d{5}")
_PLURAL = re.compile(r"(?<=\w{3}[^\Ws])(?:\(s\)|s)$")
_END_LENGTH = 7  # room for that ending and the four letters before it
_SIGNS_BEFORE = re.compile(r"[\W_]+(?=[^\W_])")
_SIGNS_AFTER = " :：*¶#?."
_children_of = path_finder("*")


Labels = Mapping[str, bool]  # by key, whether a label shares a row of its own with its value


class Lead(NamedTuple):
    """What may be a label."""

    key: str
    text: str
    tag: str  # "" where it shares its text with its value, as in `Colour: red`
    marked: bool  # by a colon, or by a tag made for labels
    rest: str = ""  # of that text


class Pair(NamedTuple):
    lead: Lead
    value: Item


@lru_cache(maxsize=8192)
def label_key(text: str) -> str:
    """Case, spacing, a plural and a closing colon do not make a new label. Empty if this cannot be one."""
    key = " ".join(text.split())
    if not (key[:1].isalnum() and key[-1].isalnum()):
        key = _trimmed(key)
    if len(key) > LONGEST_LABEL + len("(s)"):
        return ""
    key = key.casefold()
    if key.endswith(("s", "(s)")):
        key = key[:-_END_LENGTH] + _PLURAL.sub("", key[-_END_LENGTH:])
    return key if len(key) <= LONGEST_LABEL and _LETTER.search(key) and not _SERIAL.search(key) else ""


def _trimmed(text: str) -> str:
    """Without the signs around it, as in "* Size:" or "History [edit]"."""
    if signs := _SIGNS_BEFORE.match(text):
        text = text[signs.end() :]
    if text.endswith("]"):
        return _EDIT_LINK.sub("", text).strip()
    return text.rstrip(_SIGNS_AFTER) or text


def lead_at(parts: Sequence[Part], place: int) -> Lead | None:
    part = parts[place]
    if isinstance(part, str):
        found = _BEFORE_COLON.match(part) if ":" in part or "：" in part else None
        return Lead(label_key(found[1]), found[1], "", True, part[found.end() :]) if found else None
    text = part.text
    if len(text) > 8 * LONGEST_LABEL or not (lead := _lead_in(text, part.tag)):
        return None
    after = parts[place + 1] if place + 1 < len(parts) else ""
    if isinstance(after, str) and ":" in after and after.lstrip()[:2].strip() == ":":
        lead = lead._replace(marked=True)
    if (
        lead.tag in ("div", "header")
        and (heading := part.select_one("h2,h3,h4,h5,h6"))
        and label_key(heading.text) == lead.key
    ):
        return lead._replace(tag=heading.tag)  # a heading in a wrapper
    return lead


@lru_cache(maxsize=8192)
def _lead_in(text: str, tag: str) -> Lead | None:
    """By an element's own text and tag, which a site repeats on every page."""
    if (":" in text and _INNER_COLON.search(text)) or not (key := label_key(text)):
        return None
    text = (_EDIT_LINK.sub("", text) if "]" in text else text).strip()
    if ":" in key or text.endswith("::"):
        return None
    return Lead(key, text, tag, text.endswith((":", "：")) or tag in LABEL_TAGS)


def opened(wrapper: Element) -> list[Part]:
    """What a row or section holds, looking through elements that only wrap another."""
    while True:
        parts = parts_of(wrapper)
        first = -1
        for at, part in enumerate(parts):
            if not part.strip() if isinstance(part, str) else is_blank(part) and part.tag not in ("td", "dd"):
                continue  # an empty cell still holds its place
            if first >= 0:
                return parts[first:]
            first = at
        if first < 0:
            return []
        only = parts[first]
        if isinstance(only, str) or only.text.rstrip().endswith(":"):
            return parts[first:]
        wrapper = only


def paired(parts: list[Part], known: Labels, *, in_row: bool = False) -> list[Part | Pair]:
    """The parts, with each label and its value as one. A row that holds only such pairs gives its pairs."""
    if not in_row and (rows := _plain_rows(parts, known)):
        return rows
    leads: list[Lead | None] = [None] * len(parts)
    labels = leads.copy()
    leading = []  # the places of the parts that may be a label, or a row that starts with one
    for at, part in enumerate(parts):
        if type(part) is str:
            if ":" not in part and "：" not in part:
                continue
        elif not (in_row or _may_lead(part, known)):  # type: ignore[arg-type]
            continue
        leading.append(at)
        lead = leads[at] = lead_at(parts, at)
        if lead and (lead.key in known or (in_row and _is_next_label(lead, parts, at))):
            labels[at] = lead
    out: list[Part | Pair] = []
    done = 0
    for at in leading:
        if at < done:
            continue
        out += parts[done:at]
        part, label, done = parts[at], labels[at], at + 1
        if label and not in_row and known[label.key] and label.tag not in HEADINGS and label.tag:
            out.append(Pair(label, ""))  # a row with no value
        elif label:
            done = _value_end(label, parts, leads, labels, at + 1, in_row and not out)
            out.append(_pair(label, parts[at + 1 : done]))
        elif not in_row and isinstance(part, Element) and (pairs := _pairs_in(part, known)):
            out += pairs
        else:
            out.append(part)
    out += parts[done:]
    return out


def _plain_rows(parts: list[Part], known: Labels) -> list[Part | Pair]:
    """The commonest sheet of facts, quickly: every row is a known label's cell and a value's. Else empty."""
    pairs: list[Part | Pair] = []
    for part in parts:
        if isinstance(part, str):
            if not part.isspace():
                return []
        elif (
            part.tag == "tr"
            and len(cells := _children_of(part)) == 2
            and known.get(key := label_key(text := cells[0].text))
        ):
            pairs.append(Pair(Lead(key, text.strip(), cells[0].tag, True), cells[1]))
        else:
            return []
    return pairs


def _may_lead(part: Element, known: Labels) -> bool:
    """Its first words are the start of a label, or are marked as one."""
    strings = part.stripped_strings
    if not (words := next(strings, "")):
        return False
    if ":" in words or "：" in words or part.tag in _LEADING_TAGS:
        return True
    key = label_key(words) if len(words) <= LONGEST_LABEL else None
    return key is not None and (f"\n{key}" in "\n".join(("", *known)) or next(strings, "")[:1] in (":", "："))


def labelled_children(parent: Element, known: Labels) -> Iterator[Element]:
    """Those that are labels, or rows of labelled values. Pairing reads only the start of the others."""
    for child in _children_of(parent):
        if _may_lead(child, known) and (lead_at([child], 0) or _pairs_in(child, known)):
            yield child


def _is_next_label(lead: Lead, parts: list[Part], place: int) -> bool:
    """In a row of labelled values, one that is marked as a label is one, even if learning never saw it."""
    before = parts[place - 1]
    return lead.marked and (
        bool(lead.tag) or (isinstance(parts[0], str) and (not place or getattr(before, "tag", "") == "br"))
    )


def _pairs_in(wrapper: Element, known: Labels) -> list[Pair]:
    parts = opened(wrapper)
    if not parts or not (lead := lead_at(parts, 0)) or not (lead.key in known or lead.marked):
        return []
    if lead.key in known and lead.tag != "dt" and _is_one_value(parts[1:], known):
        return [_pair(lead, parts[1:])]
    pieces = paired(parts, known, in_row=True)
    pairs = [piece for piece in pieces if isinstance(piece, Pair)]
    if not any(pair.lead.key in known for pair in pairs):
        return []
    whole = all(isinstance(piece, Pair) or is_blank(piece) for piece in pieces)
    return pairs if whole and (len(pairs) <= _MOST_PAIRS_IN_A_ROW or lead.tag != "dt") else []


def _is_one_value(parts: list[Part], known: Labels) -> bool:
    """Nothing in them could be another label, as in most rows: <li><b>Size:</b> 40 cm</li>"""
    for at, part in enumerate(parts):
        if isinstance(part, str):
            if "：" in part or ":" in (part if at else part.lstrip().removeprefix(":")):
                return False
        elif (
            part.tag in _LEADING_TAGS
            or part.tag in ("div", "header")
            or ":" in (text := part.text)
            or "：" in text
            or label_key(text) in known
        ):
            return False
    return True


def _value_end(
    label: Lead,
    parts: list[Part],
    leads: list[Lead | None],
    labels: list[Lead | None],
    start: int,
    leads_row: bool,
) -> int:
    """Where the value that starts at `start` ends."""
    on_a_line = not label.tag or label.tag in INLINE
    last: Part | None = label.rest if label.rest.strip() else None  # the latest part of the value
    own_line = False  # a label on a line of its own heads the next line
    for place in range(start, len(parts)):
        part, lead = parts[place], leads[place]
        if isinstance(part, str):
            if part.strip() in ("", ":"):
                continue
            if labels[place] and (last is not None or not label.tag) and label.tag not in HEADINGS:
                return place
        elif label.tag in HEADINGS or (label.tag == "p" and not leads_row):
            rank = lead.tag if lead else part.tag
            if rank in HEADINGS and (rank <= label.tag or (labels[place] and label.marked)):
                return place
            if label.tag == "p" and labels[place]:
                return place
        elif labels[place] and part.tag != "dd" and (last is not None or part.tag == label.tag or on_a_line):
            return place
        elif label.tag == "dt":
            if part.tag != "dd":
                return place
        elif on_a_line and part.tag == "br":
            if last is not None and not own_line and not leads_row:
                return place
            own_line = last is None
            continue
        elif lead and lead.marked and lead.tag and (last is not None or on_a_line):
            return place  # a label that learning never saw
        elif last is None:
            if _is_next_row(parts[start - 1], part):
                return place
        elif not leads_row and _is_next_thing(last, part, label):
            return place
        last = part
    return len(parts)


def _is_next_row(label: Part, part: Element) -> bool:
    """A row whose value is blank looks like a label alone. The next row starts as it does."""
    if isinstance(label, str) or len(own := _children_of(label)) < 2 or not (others := _children_of(part)):
        return False
    return form_of(own[0]) == form_of(others[0]) and others[0].text.rstrip().endswith((":", "："))


def _is_next_thing(last: Part, part: Element, label: Lead) -> bool:
    if isinstance(last, str) or last.tag in INLINE:
        return part.tag not in INLINE or not (label.marked or isinstance(last, str))
    return part.tag == label.tag or form_of(part) != form_of(last)


def _pair(label: Lead, value: list[Part]) -> Pair:
    if label.rest:
        value.insert(0, label.rest)
    if value and isinstance(value[0], str):
        value[0] = value[0].lstrip().lstrip(":：")
    solid = None
    for part in value:
        if part.strip() if isinstance(part, str) else part.tag != "br":
            if solid is not None:
                return Pair(label, Run(value))
            solid = part
    return Pair(label, Run(value) if solid is None else solid)
