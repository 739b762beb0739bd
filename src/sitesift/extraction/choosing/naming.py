"""Column names, from the page's own words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.markup.features import is_opaque
from sitesift.extraction.markup.fields import Step
from sitesift.extraction.markup.furniture import words_of
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import HEADINGS
from sitesift.extraction.markup.prices import STRUCK_TAGS

# Words that fields are commonly called by. A class that has one is a name, not a style.
FIELD_WORDS = frozenset(
    "title name headline subtitle price brand author byline date time description summary snippet "
    "excerpt abstract rating score rank reviews votes category genre tag tags sku isbn code "
    "availability stock location address street city locality region country postal zip phone tel "
    "email website company employer salary team position year type status size color colour weight "
    "height volume unit quantity duration publisher director model version discount percentage "
    "deposit shipping delivery comments points synopsis ingredients breadcrumb signature".split()
)
# Words that records are commonly called by.
THINGS = frozenset(
    "product article post job event result review comment quote team player book movie film game offer "
    "listing recipe course member method directive question car hotel restaurant paper project store".split()
)
# Words of layout and style, which say nothing about a value.
_NOISE = frozenset(
    "col cols row rows column grid cell flex block inline container wrapper wrap inner outer box "
    "panel module section content contents main body item items entry list card tile pod info detail "
    "details data field value val label txt text font bold italic small large big medium light dark "
    "left right center centre middle top bottom first last second pull float clear clearfix xs sm md "
    "lg xl xxl mt mb ml mr mx my pt pb pl pr px py js ui btn button link links icon muted primary "
    "secondary default normal hidden visible show display style styled styles layout page ctl lbl uc "
    "div span table td tr el elem element component widget header heading head hd bd ft product "
    "products class id itemprop testid test qa cy stat the gray grey black white red green blue "
    "semibold base tight relative absolute rounded border shadow truncate uppercase justify between "
    "gap space full auto none responsive fluid quiet sub holder area view tiny sect copy".split()
)
_SIGNS = {
    "%": " pct ",
    "#": " number ",
    "+/-": " plus minus ",
    "+ / -": " plus minus ",
    "&": " and ",
    "±": " plus minus ",
}
_UTILITY = re.compile(
    r"\.-?(?:[mp][trblxy]?|[wh]|gap|text|bg|flex|items|justify|self|font|border|rounded|leading|tracking|space|min|max"
    r"|grid|col|shrink|line|align|fa|icon|btn|u|whitespace|overflow|object|ring|list|visually|sr)-(?!price|title|name)"
)
_TAG_NAMES = {
    "figcaption": "caption",
    "del": "old_price",
    "s": "old_price",
    "address": "address",
    "time": "date",
    "blockquote": "quote",
    "pre": "code",
    "cite": "source",
}
_LONGEST_NAME = 48


def snake_case(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    kept = "".join(
        c if unicodedata.category(c)[0] in "LMN" else "" if c in "'’" else " " for c in text.lower()
    )
    return "_".join(kept.split())[:_LONGEST_NAME].rstrip("_")


def class_name(step: Step) -> tuple[str, bool]:
    """The best name in a step's classes, and whether it has one of the words that fields are called by."""
    best, best_rank = "", (False, False, -9)
    generated = sum(map(is_opaque, step.features)) >= max(1, len(step.features) / 3)
    for feature in step.features:
        if (
            is_opaque(feature)
            or (generated and FIELD_WORDS.isdisjoint(words_of(feature)))
            or (feature[0] == "." and re.search(r"[:\[/]", feature))
        ):
            continue
        if _UTILITY.match(feature):
            continue
        every = words_of(feature.rpartition("__")[2])
        declared = feature.startswith("[itemprop")
        words = [
            w
            for w in dict.fromkeys(every[declared:])
            if declared or (w not in _NOISE and len(w) > 2) or w in FIELD_WORDS
        ]
        if "price" in words and "list" in every:
            words.insert(0, "list")
        if len(words) > 1 and words[-1] in ("color", "colour", "size") and words[0] in FIELD_WORDS:
            words.pop()
        if not words:
            continue
        rank = (declared, not FIELD_WORDS.isdisjoint(words), -abs(len(words) - 1))
        if rank > best_rank:
            best, best_rank = "_".join(words[-3:]), rank
    return best, best_rank[0] or best_rank[1]


def own_name(candidate: Candidate) -> tuple[str, bool]:
    """What the markup calls this value, and whether that is sure to be a name."""
    steps = list(candidate.steps)
    labelled = max((i for i, step in enumerate(steps) if step.label), default=-1)
    near = steps[max(labelled + 1, 1 if candidate.depth and len(steps) > 1 else 0) :][::-1]
    if near and "[itemprop=name]" in near[0].features:
        # The name of a brand or an author.
        owners = (
            f
            for step in near[1:3]
            for f in step.features
            if f.startswith("[itemprop=") and f != "[itemprop=url]"
        )
        if owner := next(owners, None):
            return snake_case(" ".join(words_of(owner.split()[0])[1:])), True
    named = [class_name(step) for step in near[: min(3, candidate.alone)]]
    caption = next((step.caption for step in near[: candidate.leads][:2] if _is_caption(step.caption)), "")
    if caption.endswith(":") and not named[0][1]:
        return snake_case(caption), True
    for name, sure in named:
        if sure:
            return name, True
    if len(caption) > 3:
        return snake_case(caption), True
    if name := next((name for name, _ in named if name), ""):
        return name, False
    # The first value in an element may go by that element's name, if it is sure to be one.
    name, sure = next(
        (each for step in near[: min(2, candidate.leads)] if (each := class_name(step))[1]), ("", False)
    )
    return name, sure


def _is_caption(text: str) -> bool:
    return 0 < len(text) <= 30 and len(text.split()) <= 3 and text.lstrip("([")[:1].isalpha()


def metadata_name(key: str) -> str:
    path = (
        key.removeprefix(LD).split(".")[1:]
        if key.startswith(LD)
        else re.split("[:.]", key.removeprefix(META))
    )
    path = [
        part for part in path if part not in ("og", "offers", "product", "article", "amount", "dc")
    ] or path
    if len(path) > 1 and path[-1] in ("name", "url", "value"):
        path.pop()
    return (
        snake_case(" ".join(words_of(path[-1]) + tuple(re.findall(r"\d+$", path[-1])))) if path else "value"
    )


def _choices(candidate: Candidate, text_names: dict[tuple[Step, ...], str], folder: str) -> Iterator[str]:
    """Names for it, the best first."""
    if candidate.is_metadata:
        yield metadata_name(candidate.field.id)
        return
    name, sure = own_name(candidate)
    label, reads = snake_case(candidate.label), candidate.field.reads
    if candidate.role and not (candidate.role == "price" and name in ("salary", "fee", "rent", "fare")):
        yield candidate.role
    if not candidate.field.is_text:
        owner = text_names.get(candidate.field.trail) or label or name
        ending = {"@href": "url", "@src": "image", "@class": "rating"}.get(
            reads, snake_case(reads.removeprefix("@data-"))
        )
        if reads == "@content" or (
            reads in ("@title", "@aria-label") and candidate.field.trail not in text_names
        ):
            yield owner
        if reads in ("@src", "@class", "@datetime") or reads.startswith("@data-"):
            yield ending
        yield ending if not owner or owner.endswith(ending) else f"{owner}_{ending}"
        return
    twin = next((metadata_name(t.field.id) for t in candidate.twins if t.field.id.startswith(LD)), "")
    shape = candidate.shape if candidate.shape not in ("number", "percent") else ""
    if label:
        if candidate.leads >= len(candidate.steps) - max(i for i, s in enumerate(candidate.steps) if s.label):
            yield label
            above = [snake_case(step.label) for step in candidate.field.trail if step.label][:-1]
            yield f"{above[-1]}_{label}"[:_LONGEST_NAME] if above else ""
        yield from (name if sure else "", f"{label}_{name or shape}" if name or shape else label)
        return
    if sure:
        yield name
        yield f"{section}_{name}" if (section := _section(candidate)) else ""
        return
    yield from (twin, name if shape == "price" else "", shape)
    if candidate.length > 30 and any(step.tag in ("p", "") for step in candidate.steps[-1:]):
        yield from (_section(candidate), "description", "summary")
    yield from (
        name,
        _section(candidate),
        folder,
        *(
            _TAG_NAMES.get(step.tag, "")
            for step in candidate.steps[:-3:-1]
            if step.tag not in STRUCK_TAGS or candidate.shape
        ),
    )
    if {step.tag for step in candidate.steps[-2:] if not step.label} & HEADINGS:
        yield "heading"
    yield "description" if candidate.length > 80 else candidate.shape or "text"


def _folder(links: Candidate) -> str:
    """Links that all lead into /authors/ are authors."""
    urls = (url for cell in links.cells for url in ([cell] if isinstance(cell, str) else cell or ()) if url)
    folders = {
        tuple(url.partition("?")[0].rstrip("/").split("/")[3:-1][-1:])
        for url in urls
        if url.startswith("http")
    }
    (name,) = folders.pop() or ("",) if len(folders) == 1 else ("",)
    return snake_case(name) if name.isalpha() and len(name) > 2 else ""


def _section(candidate: Candidate) -> str:
    return next((snake_case(step.label) for step in candidate.steps[::-1][:4] if step.label), "")


def name_columns(candidates: Sequence[Candidate]) -> None:
    """Give each a name of its own. The earlier in the sequence, the better its claim."""
    taken: set[str] = set()
    text_names: dict[tuple[Step, ...], str] = {}
    folders = {c.field.trail: _folder(c) for c in candidates if c.field.reads == "@href"}
    by_claim = sorted(candidates, key=lambda c: (c.hidden, not c.role, not c.field.is_text, not c.label))
    for candidate in by_claim:
        choices = [
            choice
            for choice in _choices(candidate, text_names, folders.get(candidate.field.trail, ""))
            if choice
        ] or ["value"]
        fallback = choices[-1] if candidate.field.is_text and not candidate.role else choices[0]
        name = next((choice for choice in choices if choice not in taken), None) or numbered(fallback, taken)
        taken.add(name)
        candidate.name = name
        if candidate.field.is_text:
            text_names.setdefault(candidate.field.trail, name)


def numbered(name: str, taken: set[str]) -> str:
    return next(
        each for number in count(1) if (each := f"{name}_{number}" if number > 1 else name) not in taken
    )
