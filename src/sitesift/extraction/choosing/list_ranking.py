"""Which of a page's lists is the one that a user came for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median, pstdev
from typing import NamedTuple

from sitesift.extraction.choosing.model import estimate, likelihood
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.outline import likeness, outline, overlap, spread
from sitesift.extraction.markup.parts import Item, elements_of, first, is_blank, raw_text, select, strings_of
from sitesift.extraction.markup.shapes import DATE, MONEY
from sitesift.extraction.structure.list_finding import Listing, find_lists
from sitesift.page.parse import Element

_RECORDS_READ = 12
_STRINGS_READ = 60
_DATE = re.compile(DATE)
# What a page's own markup says is not its subject.
_FRAMES = "nav,footer,aside,header,[role=navigation],[role=dialog],[class*=menu i],[class*=footer i],[class*=sidebar i]"
_ITEM_TYPES = (
    "Recipe",
    "Product",
    "Article",
    "NewsArticle",
    "BlogPosting",
    "JobPosting",
    "Event",
    "Movie",
    "Book",
)


class Ranked(NamedTuple):
    listing: Listing
    score: float  # about 1 for the records that a user came for, and 0 for any others
    features: dict[str, float]

    @property
    def is_facts(self) -> bool:
        """Labels with their values, or headed sections, which the pages share."""
        its = self.features
        return (
            its["leads_recur"] > 0.6
            and its["values_differ"] > 0.25
            and (its["leads_marked"] > 0.6 or its["strings"] <= 2)
        )

    @property
    def list_page(self) -> float:
        """How likely its pages are there for the list, and are not each about one thing."""
        is_slight = self.features["count"] < 3 and self.features["fields"] < 2
        return (
            0
            if self.is_facts or is_slight
            else likelihood("list_page", self.features | {"score": self.score})
        )


def rank_lists(pages: Sequence[SamplePage]) -> list[Ranked]:
    """The best first."""
    listings = find_lists([page.body for page in pages])
    features = zip(listings, list_features(listings, pages), strict=True)
    ranked = (
        Ranked(each, estimate("main_list", its) / (1 + its["is_box"] + 2 * its["is_shifted"]), its)
        for each, its in features
    )
    return sorted(ranked, key=lambda each: -each.score)


def list_features(listings: Sequence[Listing], pages: Sequence[SamplePage]) -> list[dict[str, float]]:
    about_one = fmean(
        any(key.startswith(f"ld:{t}.") for key in p.metadata for t in _ITEM_TYPES) for p in pages
    )
    headings = {heading.text for page in pages for heading in page.body.select("h1")[-1:]}
    of_pages = {
        "pages": len(pages),
        "about_one_thing": about_one,
        "headings_differ": len(headings) / len(pages),
    }
    rows = [_own_features(listing, pages) | of_pages for listing in listings]
    for name in ("text_share", "count", "fields", "values", "tidy_values", "tidy_text"):
        most = max((row[name] for row in rows), default=0) or 1
        for row in rows:
            row[f"relative_{name}"] = row[name] / most
    strong = sorted(range(len(rows)), key=lambda at: -rows[at]["tidy_values"] * rows[at]["tidy_text"])[:16]
    for listing, row in zip(listings, rows, strict=True):
        # Its rivals: those that hold its records, and those that its records hold.
        outer = [
            rows[at]
            for at in strong
            if listings[at] is not listing and listing.share_within(listings[at]) > 0.8
        ]
        inner = [
            rows[at]
            for at in strong
            if listings[at] is not listing and listings[at].share_within(listing) > 0.8
        ]
        row["outer_values"] = max((each["tidy_values"] for each in outer), default=0) / (
            row["tidy_values"] + 1
        )
        row["outer_count"] = max((each["count"] for each in outer), default=0) / row["count"]
        row["inner_values"] = max((each["tidy_values"] for each in inner), default=0) / (
            row["tidy_values"] + 1
        )
        rich = (
            each for each in inner if each["fields"] >= 2 and each["text_share"] > 0.6 * row["text_share"]
        )
        row["inner_count"] = max((each["count"] for each in rich), default=0) / row["count"]
        # A row of a grid holds nothing but several records.
        row["is_box"] = any(
            each["count"] > 1.7 * row["count"] and each["text_share"] > 0.85 * row["text_share"] and each["fields"] >= 2
            and min(each["alike"], each["distinct_links"], each["distinct"]) > 0.85 and each["outline"] > 2
            for each in inner
        )  # fmt: skip
        row["longer_run"] = any(
            each["run"] and 0.9 < each["count"] / row["count"] < 1.1 and not each["starts_late"]
            for each in outer
        )
        row["is_shifted"] = row["starts_late"] and any(
            each["run"]
            and not each["starts_late"]
            and abs(each["count"] - row["count"]) <= 1
            and listing.share_within(other) > 0.7
            for other, each in zip(listings, rows, strict=True)
        )
        peers = (each for each in outer if each["count"] >= 0.9 * row["count"])
        row["wider_peer"] = max((each["text_share"] for each in peers), default=0) / (
            row["text_share"] + 1e-6
        )
    return rows


def _own_features(listing: Listing, pages: Sequence[SamplePage]) -> dict[str, float]:
    records = listing.records
    sample = spread(records, _RECORDS_READ)
    strings = [strings_of(record) for record in sample]
    lengths = [sum(map(len, each)) for each in strings]
    seen = Counter(text for each in strings for text in set(each[:_STRINGS_READ]))
    own = [
        [text for text in each[:_STRINGS_READ] if 2 * seen[text] <= max(2, len(sample))] for each in strings
    ]
    outlines = [outline(record) for record in sample]
    alike = likeness(outlines)
    texts = [" ".join(each)[:400] for each in strings]
    distinct = len({raw_text(record)[:300] for record in spread(records, 100)}) / min(len(records), 100)
    count = len(records) / len(pages)
    tops = [elements[0] for record in sample if (elements := elements_of(record))]
    forms = [Counter(map(form_of, select(record, "*")[:150])) for record in sample[:4]]
    fields = median(map(len, own))
    text_share = fmean(lengths) * len(records) / max(1, sum(page.length for page in pages))
    beside = _share(frame_around(top) for top in tops)
    page, on_page = max(zip(pages[:2], listing.pages, strict=False), key=lambda pair: len(pair[1]))
    content = [page.content.likelihood(e) for record in spread(on_page, 8) for e in elements_of(record)[:1]]
    links = [link.attr("href") for record in on_page[:100] if (link := first(record, "a[href]"))]
    tidy = alike * distinct * (1 - 0.8 * beside)
    return {
        "count": count,
        "pages_with": _share(listing.pages),
        "count_spread": _spread_of([len(page) for page in listing.pages]),
        "text_share": text_share,
        "length": median(lengths),
        "length_spread": _spread_of(lengths),
        "strings": median(map(len, strings)),
        "strings_spread": _spread_of([len(each) for each in strings]),
        "fewest_strings": min(map(len, strings)) / max(1, median(map(len, strings))),
        "fields": fields,
        "own_share": sum(map(len, own)) / max(1, sum(len(each[:_STRINGS_READ]) for each in strings)),
        "values": count * min(fields, 12),
        "tidy_values": count * math.log1p(min(fields, 12)) * min(fields, 3) * tidy,
        "tidy_text": min(text_share, 1) * tidy,
        "alike": alike,
        "least_alike": min(overlap(outlines[len(outlines) // 2], each) for each in outlines),
        "outline": median(map(len, outlines)),
        "distinct": distinct,
        "repeats_inside": fmean(each.total() / max(1, len(each)) for each in forms),
        "nested": _share(top in listing.holders for top in tops),
        "parents": len({top.parent for top in tops}) / max(1, len(tops)),
        "link": _share(first(record, "a[href]") for record in sample),
        "link_text": sum(_link_length(record) for record in sample) / max(1, sum(lengths)),
        "picture": _share(first(record, "img") for record in sample),
        "one_heading": _share(len(select(record, "h1,h2,h3,h4,h5")) == 1 for record in sample),
        "page_heading": _share(first(record, "h1") for record in sample),
        "price": _share(map(MONEY.search, texts)),
        "date": _share(first(r, "time") or _DATE.search(text) for r, text in zip(sample, texts, strict=True)),
        "figures": _share(any(map(str.isdigit, text)) for text in texts),
        "form": _share(first(record, "input:not([type=hidden]),select,label") for record in sample),
        "beside": beside,
        "content": fmean(content) if content else -1,
        **_leads(listing),
        "starts_with_title": _share(
            _starts_with_title(r, each) for r, each in zip(sample, strings, strict=True)
        ),
        "starts_late": listing.finder.extent == "run" and _starts_late(on_page),
        "leads_marked": _share(
            ":" in each[0][:30] or _is_label(r, each[0])
            for r, each in zip(sample, strings, strict=True)
            if each
        ),
        "distinct_links": len(set(links)) / len(links) if links else 1,
        "paragraphs": _share(
            top.tag == "p" or first(record, "p + p") for top, record in zip(tops, sample, strict=False)
        ),
        "in_main": _share(top.closest("main,[role=main]") for top in tops),
        "in_article": _share(top.parent.closest("article") for top in tops if top.parent),
        "hidden": _share(top.closest("[hidden],[aria-hidden=true],[style*='none']") for top in tops),
        "grid": listing.finder.extent == "grid",
        "run": listing.finder.extent == "run",
        "lines": listing.finder.extent in ("lines", "stanzas"),
        "up": listing.finder.up,
        "by_place": ":nth" in listing.finder.selector,
        "row": _share(top.tag == "tr" for top in tops),
        "item": _share(top.tag in ("li", "article") for top in tops),
        "piece": _share(top.tag in ("td", "p", "span", "a", "dd") for top in tops),
    }


def frame_around(element: Element) -> Element | None:
    """The menu, footer or side column that it is in. What wraps most of the page is none, whatever it is called."""
    frame = element.closest(_FRAMES)
    body = frame and frame.closest("body")
    return frame if frame and body and 2 * len(frame.text) < len(body.text) else None


def _leads(listing: Listing) -> dict[str, float]:
    """Rows of facts start with labels: each comes once on a page, and on other pages with another value."""
    texts: dict[str, list[str]] = defaultdict(list)
    count = 0
    for page in listing.pages:
        rows = [each for record in page[:20] if (each := strings_of(record))]
        own = Counter(row[0].partition(":")[0] for row in rows)
        count += len(rows)
        for row in rows:
            if own[lead := row[0].partition(":")[0]] == 1:
                texts[lead].append("".join(row))
    recurring = [each for each in texts.values() if len(each) > 1]
    return {
        "leads_recur": sum(map(len, recurring)) / count,
        "values_differ": _share(len(set(each)) > 1 for each in recurring),
    }


def _starts_with_title(record: Item, strings: list[str]) -> bool:
    title = first(record, "h1,h2,h3,h4,h5,dt") or first(record, "a[href],b,strong")
    return title is not None and next(title.stripped_strings, None) in strings[:1]


def _starts_late(runs: Sequence[Item]) -> bool:
    """What ends each run stands before the first one too, so it is the start of the next record."""
    solid = [[each for each in elements_of(run) if not is_blank(each)] for run in runs[:20]]
    if not solid or not solid[0]:
        return False
    before = next(
        (e for e in solid[0][0].previous_siblings if isinstance(e, Element) and not is_blank(e)), None
    )
    return before is not None and _share(run and form_of(run[-1]) == form_of(before) for run in solid) > 0.6


def _is_label(record: Item, text: str) -> bool:
    lead = first(record, "th,dt,h2,h3,h4,b,strong")
    return lead is not None and lead.text.strip().startswith(text) and lead.select_one("a") is None


def _share(answers: Iterable[object]) -> float:
    return fmean([bool(answer) for answer in answers] or [0])


def _spread_of(numbers: Sequence[int]) -> float:
    return pstdev(map(float, numbers)) / (fmean(numbers) or 1)


def _link_length(record: Item) -> int:
    return sum(len(text) for link in select(record, "a[href]")[:30] for text in link.stripped_strings)
