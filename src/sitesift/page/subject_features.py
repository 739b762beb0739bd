"""What tells a page about one thing from a list: where its text lies, what repeats, and what it declares."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from sitesift.lazy_pattern import lazy
from sitesift.page.blocks import body_of
from sitesift.page.parse import Document, Element
from sitesift.page.survey import PARTS, Span, Survey, survey
from sitesift.page.text import title

Features = dict[str, float]

# How the names start of the features that a page may lack. The fit also sees each page without them.
DECLARED, NAMED = "declared_", "named_"

_BITS = np.array(list(PARTS.values()))
_FIRST_NAMED = list(PARTS).index("frame") + 1
_PART_NAMES = [NAMED * (place >= _FIRST_NAMED) + name for place, name in enumerate(PARTS)]
_MEASURES = (
    "pieces",
    "size",
    "linked",
    "prose",
    "links",
    "pictures",
    "headings",
    "prices",
    "dates",
    "figures",
)
_PIECES, _SIZE, _LINKED, _PROSE, _LINKS, _PICTURES, _HEADINGS, _PRICES, _DATES, _FIGURES = range(10)
_SHORTEST_PROSE, _LONGEST_VALUE = 80, 40
_NEAR, _FAR = 12, 60  # pieces after the heading
_MOST_REPEATS = 30
_MOST_OF_A_PAGE, _MUCH_OF_A_PAGE = 0.7, 0.1
_FIGURE = lazy(r"\d")
_PRICE = lazy(r"[$€£¥₹₽₩]|\d[.,]\d\d(?![\d.,])|\d ?(?:kr|zł|Kč|руб|円|元)")
_DATE = lazy(r"\b(?:19|20)\d\d\b|\d:\d\d|\d/\d\d?/\d| ago\b")
_WORD = lazy(r"\w+")
_TYPE = lazy(r'"@type"\s*:\s*\[?\s*"(\w+)')
_TYPES = {
    "product": re.compile("product|book|vehicle|car$"),
    "article": re.compile("article|blogposting"),
    "thing": re.compile("recipe|event|jobposting|movie|course|residence|restaurant|video"),
    "list": re.compile("itemlist|collectionpage|searchresults|product.group"),
    "thread": re.compile("discussion|qapage|comment|answer"),
    "site": re.compile("website|service|faqpage|aboutpage|contactpage"),
}
_BODY_WORDS = {
    "one": re.compile("single|detail|pdp|article|product(?!s)|post(?!s)"),
    "list": re.compile("archive|categor|collection|search|list|index|tag"),
    "thread": re.compile("thread|topic"),
    "page": re.compile("home|front|page-template|login|account|cart"),
}
_LIST_ROUTE = lazy(r"categor|collections/[^/]*/?$|search|/tags?/|page[=/]|/c/|list")


@dataclass(frozen=True, slots=True)
class _Page:
    """Sums over any span of pieces, each by one subtraction."""

    survey: Survey
    parts: NDArray[np.int64]
    own: NDArray[np.bool_]  # outside the menus, footers and side columns
    running: NDArray[np.float64]  # by piece and measure, of all the own pieces before it
    heading: int  # the piece that it starts at


def subject_features(document: Document) -> tuple[Features, Element | None]:
    """With them, the heading that best matches the page's title."""
    body = body_of(document)
    found = survey(body)
    parts = _parts(found)
    own = parts & PARTS["frame"] == 0
    heading, (start, end), features = _heading(found, own, title(document))
    own[start:end] = True
    running = np.vstack([np.zeros(len(_MEASURES)), (_measures(found, parts) * own[:, None]).cumsum(0)])
    page = _Page(found, parts, own, running, start)
    features |= _of_text(page) | _of_repeats(page) | _of_markup(document, body) | _declared(document)
    return features, heading


def _parts(found: Survey) -> NDArray[np.int64]:
    """Of each piece, and of an empty one at the end.

    As in <div class="has-sidebar">, what wraps much of a page and its `h1` is no frame, whatever its name.
    """
    parts = np.array([*found.parts, 0])
    tops = [start for element, (start, _) in found.headings if element.tag == "h1"]
    for named, (start, end) in found.named:
        share = (end - start) / len(parts)
        is_wrapper = share > _MOST_OF_A_PAGE or (
            share > _MUCH_OF_A_PAGE and any(start <= at < end for at in tops)
        )
        parts[start:end] |= named & ~PARTS["frame"] if is_wrapper else named
    return parts


def _measures(found: Survey, parts: NDArray[np.int64]) -> NDArray[np.float64]:
    texts = [*found.texts, ""]
    measures = np.zeros((len(texts), len(_MEASURES)))
    sizes = np.array([len(text) if text.isascii() else len(text.encode(errors="replace")) for text in texts])
    is_linked = parts & PARTS["link"] > 0
    measures[:, _PIECES] = sizes > 0
    measures[:, _SIZE] = sizes
    measures[:, _LINKED] = sizes * is_linked
    measures[:, _PROSE] = sizes * (~is_linked & (sizes >= _SHORTEST_PROSE))
    measures[list(found.links), _LINKS] = 1
    measures[:, _PICTURES] = parts & PARTS["picture"] > 0
    measures[[start for _, (start, _) in found.headings], _HEADINGS] = 1
    figures = [at for at, text in enumerate(texts) if len(text) <= _LONGEST_VALUE and _FIGURE.search(text)]
    measures[figures, _FIGURES] = 1
    measures[[at for at in figures if _PRICE.search(texts[at])], _PRICES] = 1
    measures[[at for at in figures if _DATE.search(texts[at])], _DATES] = 1
    return measures


def _heading(found: Survey, own: NDArray[np.bool_], page_title: str) -> tuple[Element | None, Span, Features]:
    in_title = set(_WORD.findall(page_title.lower()))
    best: tuple[float, Element | None, Span, list[str]] = (0, None, (0, 0), [])
    for element, (start, end) in found.headings:
        words = _WORD.findall(" ".join(found.texts[start:end]).lower())
        shared = len(in_title.intersection(words))
        match = shared / max(1, len(in_title.union(words)))
        fit = (match + 0.3 * (element.tag == "h1") + 0.1 * own[start]) * bool(words)
        if fit > best[0] + 0.05 and (element.tag == "h1" or 2 * shared > len(words)):
            best = fit, element, (start, end), words
    _, heading, span, words = best
    shared = len(in_title.intersection(words))
    return heading, span, {
        "heading_rank": int(heading.tag[1]) if heading else 0,
        "heading_words": len(words),
        "heading_in_title": shared / max(1, len(set(words))),
        "title_in_heading": shared / max(1, len(in_title)),
        "heading_figures": sum(map(str.isdigit, words)),
        "heading_plural": any(word.endswith("s") for word in words[-1:]),
        "title_words": len(in_title),
        "h1_count": sum(element.tag == "h1" for element, _ in found.headings),
    }  # fmt: skip


def _of_text(page: _Page) -> Features:
    """What the page's own text is made of: all of it, and what follows its heading."""
    running, last = page.running, len(page.parts)
    whole = running[-1]
    sizes = np.diff(running[:, _SIZE])
    is_part = (page.parts[:, None] & _BITS > 0) & page.own[:, None]
    features = _named("all", _MEASURES, whole)
    features |= _named("density", _MEASURES[2:], whole[2:] / (whole[_SIZE] + 1))
    features |= _named("before", _MEASURES[:2], running[page.heading, :2] / (whole[:2] + 1))
    features |= _named("pieces", _PART_NAMES, is_part.sum(0))
    features |= _named("share", _PART_NAMES, sizes @ is_part / (whole[_SIZE] + 1))
    features |= _named("at_heading", _PART_NAMES, is_part[page.heading])
    for name, reach in (("near", _NEAR), ("far", _FAR)):
        end = min(last, int(running[:, _PIECES].searchsorted(running[page.heading, _PIECES] + reach)))
        features |= _named(name, _MEASURES[1:], (running[end] - running[page.heading])[1:])
        features |= _named(name, _PART_NAMES, is_part[page.heading : end].sum(0))
    after = page.survey.texts[page.heading : end]
    return features | {
        "far_colons": sum(text.endswith((":", "：")) for text in after),
        "far_distinct": len(set(after)) / max(1, len(after)),
        "longest_text": sizes.max(),
        "own_share": page.own.mean(),
    }


def _named(group: str, names: Sequence[str], values: NDArray[np.generic]) -> Features:
    return {f"{name}_{group}": value for name, value in zip(names, values.tolist(), strict=True)}


def _of_repeats(page: _Page) -> Features:
    """Three repeats stand for all: the likeliest records, the likeliest cards, and the likeliest posts."""
    repeats = [spans for spans in page.survey.repeats.values() if len(spans) > 1]
    repeats.sort(key=lambda spans: -sum(end - start for start, end in spans if end - start > 1))
    described = [_of_repeat(page, spans) for spans in repeats[:_MOST_REPEATS]]
    described = [each for each in described if each[0]["size"]] or [_of_repeat(page, [(0, 0)])]
    features: Features = {}
    for name, merit in (("records", "as_records"), ("cards", "as_cards"), ("posts", "as_posts")):
        its, spans = max(described, key=lambda pair: pair[0][merit])
        its = its | _in_its_page(page, spans)
        features |= {f"{key}_of_{name}": value for key, value in its.items()}
    return features


def _of_repeat(page: _Page, spans: list[Span]) -> tuple[Features, list[Span]]:
    edges = np.array(spans)
    sums = page.running[edges[:, 1]] - page.running[edges[:, 0]]
    is_own = sums[:, _SIZE] > 0
    if not is_own.any():
        is_own[0] = True
    sums, count = sums[is_own], int(is_own.sum())
    totals, whole = sums.sum(0), page.running[-1] + 1
    having = (sums > 0).sum(0) / count
    pieces = totals[_PIECES] / count
    evenness = 1 - abs(sums[:, _PIECES] - pieces).sum() / (2 * totals[_PIECES] + 1)
    weight = np.log(count) * evenness**3 * min(pieces - 0.8, 3)
    share = min(1, totals[_SIZE] / whole[_SIZE])
    piece_share = min(1, totals[_PIECES] / whole[_PIECES])
    return {
        "count": count,
        "size": totals[_SIZE] / count,
        "pieces": pieces,
        "evenness": evenness,
        "share": share,
        "piece_share": piece_share,
        "linked": totals[_LINKED] / (totals[_SIZE] + 1),
        "prose": totals[_PROSE] / (totals[_SIZE] + 1),
        "prose_outside": whole[_PROSE] - totals[_PROSE],
        "prices_outside": whole[_PRICES] - totals[_PRICES],
        **_named("having", _MEASURES[_LINKS:], having[_LINKS:]),
        "as_records": weight * (share + piece_share),
        "as_cards": weight * piece_share * having[_LINKS] * having[_PICTURES:_FIGURES].sum(),
        "as_posts": weight * share * having[_DATES],
    }, [span for span, own in zip(spans, is_own.tolist(), strict=True) if own]


def _in_its_page(page: _Page, spans: list[Span]) -> Features:
    """Where the repeat stands, what it is called, and whether its members lead to different places."""
    spans = spans or [(0, 0)]
    first, last = spans[0][0], spans[-1][1]
    between = page.running[first] - page.running[page.heading]
    sample = [range(start, min(end, start + _FAR)) for start, end in spans[:_NEAR]]
    links, texts = page.survey.links, page.survey.texts
    addresses = {next((links[at] for at in each if at in links), "") for each in sample}
    uses = Counter(chain.from_iterable({texts[at] for at in each} for each in sample))
    middle = spans[len(spans) // 2][0]
    return {
        **_named("lead", _MEASURES, between),
        **_named("around", _PART_NAMES, page.parts[middle] & _BITS > 0),
        "share_before": page.running[first, _SIZE] / (page.running[-1, _SIZE] + 1),
        "headings_within": (page.running[last] - page.running[first])[_HEADINGS] / len(spans),
        "size_after": page.running[-1, _SIZE] - page.running[last, _SIZE],
        "holds_heading": any(start <= page.heading < end for start, end in spans),
        "distinct_links": len(addresses) / len(sample),
        "shared_texts": sum(2 * count > max(2, len(sample)) for text, count in uses.items() if text),
    }


def _of_markup(document: Document, body: Element) -> Features:
    classes = (body.attr("class") or "").lower()
    return {
        "has_password": body.select_one("input[type=password]") is not None,
        "has_next": document.select_one("[rel~=next]") is not None,
        **{f"{NAMED}body_{name}": bool(words.search(classes)) for name, words in _BODY_WORDS.items()},
    }


def _declared(document: Document) -> Features:
    """What JSON-LD, microdata, OpenGraph and the canonical link say."""
    linked = [
        name for each in document.select("script[type*='ld+json']") for name in _TYPE.findall(each.text)
    ]
    scopes = [(each.attr("itemtype") or "").rpartition("/")[2] for each in document.select("[itemtype]")]
    types = Counter(name.lower() for name in linked + scopes)
    head = document.select_one("head") or Element("head")
    metas = {each.attr("property"): each.attr("content") or "" for each in head.select("meta[property]")}
    canonical = head.select_one("link[rel=canonical]")
    path = _path((canonical.attr("href") if canonical else None) or metas.get("og:url", ""))
    features: Features = {
        "any": len(types),
        "published": "article:published_time" in metas,
        "price": "product:price:amount" in metas or "og:price:amount" in metas,
        "path_depth": len(path.strip("/").split("/")) - (path == "/") if path else -1,
        "path_words": len(re.findall(r"[^\W_]+", path.rstrip("/").rpartition("/")[2])),
        "path_figures": sum(map(str.isdigit, path)),
        "path_of_list": bool(_LIST_ROUTE.search(path)),
    }
    for kind, words in _TYPES.items():
        features[kind] = sum(count for name, count in types.items() if words.search(name))
        features[f"og_{kind}"] = bool(words.search(metas.get("og:type", "").lower()))
    return {DECLARED + name: value for name, value in features.items()}


def _path(url: str) -> str:
    try:
        return (urlsplit(url).path or "/").lower() if url else ""
    except ValueError:
        return ""
