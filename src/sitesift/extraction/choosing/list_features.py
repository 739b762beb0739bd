"""What tells a page's main list from its menus, its wrappers and the pieces of its records."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import fmean, median

from sitesift.extraction.choosing.judgements import Features
from sitesift.extraction.choosing.sample import SamplePage, frame_around
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.outline import likeness, outline, overlap, spread
from sitesift.extraction.markup.parts import (
    Item,
    as_parts,
    elements_of,
    first,
    is_blank,
    raw_text,
    select,
    strings_of,
)
from sitesift.extraction.markup.shapes import DATE, MONEY
from sitesift.extraction.structure.list_finding import Listing
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import CHILDREN, Element, Text

_RECORDS_READ, _STRINGS_READ, _NODES_READ = 8, 60, 200
_RIVALS = 16
_MOST_PAGES = 0.6
_DATE = lazy(DATE)
_FIGURES_OF_A_DATE = lazy(r"\d(?:\d{3}|[-/.]\d\d?[-/.]\d)")  # far quicker to look for


def list_features(listings: Sequence[Listing], pages: Sequence[SamplePage]) -> list[Features]:
    headings = {heading.text for page in pages for heading in page.body.select("h1")[-1:]}
    of_pages = {
        "pages": len(pages),
        "headings_differ": len(headings) / len(pages),
    }
    rows = [_own(listing, pages) | of_pages for listing in listings]
    for name in ("text_share", "count", "fields", "values", "tidy_values", "tidy_text", "cells", "content"):
        most = max((row[name] for row in rows), default=0) or 1
        for row in rows:
            row[f"relative_{name}"] = row[name] / most
    pairs = list(zip(listings, rows, strict=True))
    strong = sorted(pairs, key=lambda pair: -pair[1]["tidy_values"] * pair[1]["tidy_text"])[:_RIVALS]
    for listing, row in pairs:
        outer = [its for other, its in strong if other is not listing and listing.share_within(other) > 0.8]
        inner = [its for other, its in strong if other is not listing and other.share_within(listing) > 0.8]
        row |= _beside_rivals(row, outer, inner)
        # A selector of the records themselves holds better on other pages than one of a mark inside them.
        row["has_plainer_twin"] = bool(listing.finder.up) and any(
            overlap(listing.tops, other.tops) > 0.8 for other in listings if not other.finder.up
        )
        row["is_shifted"] = row["starts_late"] and any(
            its["run"] > its["starts_late"]
            and abs(its["count"] - row["count"]) <= 1
            and listing.share_within(other) > 0.7
            for other, its in pairs
        )
    return rows


def _beside_rivals(own: Features, outer: list[Features], inner: list[Features]) -> Features:
    """`outer` are the lists that hold its records, and `inner` those that its records hold."""

    def most(name: str, rivals: Iterable[Features]) -> float:
        return max((each[name] for each in rivals), default=0) / (own[name] + 0.01)

    rich = [each for each in inner if each["fields"] >= 2 and each["text_share"] > 0.6 * own["text_share"]]
    peers = [each for each in outer if each["count"] >= 0.9 * own["count"]]
    return {
        "outer_values": most("tidy_values", outer),
        "outer_count": most("count", outer),
        "outer_cells": most("cells", outer),
        "inner_values": most("tidy_values", inner),
        "inner_count": most("count", rich),
        "inner_cells": most("cells", inner),
        "more_of_them": most(
            "count",
            (e for e in outer if e["slot_fill"] > 0.75 and e["mean_length"] < 1.5 * own["mean_length"]),
        ),
        "wider_peer": most("text_share", peers),
        "longer_run": any(
            each["run"] > each["starts_late"] and each["count"] < 1.1 * own["count"] for each in peers
        ),
        # A row of a grid holds nothing but several records.
        "is_box": any(
            each["count"] > 1.7 * own["count"]
            and each["text_share"] > 0.85 * own["text_share"]
            and min(each["alike"], each["distinct_links"], each["distinct"]) > 0.85
            and each["outline"] > 2
            for each in rich
        ),
    }


def content_likelihood(listing: Listing, pages: Sequence[SamplePage]) -> float:
    """That its records are main content, on one of the first two pages. -1 where those have none."""
    page, records = max(zip(pages[:2], listing.pages, strict=False), key=lambda pair: len(pair[1]))
    found = [page.content.likelihood(top) for record in spread(records, 8) for top in elements_of(record)[:1]]
    return fmean(found) if found else -1


def _own(listing: Listing, pages: Sequence[SamplePage]) -> Features:
    records, extent = listing.records, listing.finder.extent
    sample = spread(records, _RECORDS_READ)
    on_page = max(listing.pages[:2], key=len)
    links = [link.attr("href") for record in on_page[:40] if (link := first(record, "a[href]"))]
    texts = [raw_text(record)[:300] for record in spread(records, 40)]
    own = _of_records(sample) | _of_slots(sample) | _of_leads(listing)
    own |= {
        "count": len(records) / len(pages),
        "pages_with": _share(listing.pages),
        "count_spread": _spread([len(page) for page in listing.pages]),
        "text_share": own["mean_length"] * len(records) / max(1, sum(page.length for page in pages)),
        "content": content_likelihood(listing, pages),
        "distinct": len(set(texts)) / len(texts),
        "distinct_links": len(set(links)) / len(links) if links else 1,
        "nested": _share(top in listing.holders for record in sample for top in elements_of(record)[:1]),
        "missed_siblings": _missed_siblings(listing, on_page) if extent == "element" else 0,
        "starts_late": extent == "run" and _starts_late(on_page),
        "grid": extent == "grid",
        "run": extent == "run",
        "lines": extent in ("lines", "stanzas"),
        "up": listing.finder.up,
        "by_place": ":nth" in listing.finder.selector,
    }
    tidy = own["alike"] * own["distinct"] * (1 - 0.8 * own["beside"])
    return own | {
        "values": own["count"] * min(own["fields"], 12),
        "tidy_values": own["count"] * math.log1p(min(own["fields"], 12)) * min(own["fields"], 3) * tidy,
        "tidy_text": min(own["text_share"], 1) * tidy,
        "cells": own["count"] * min(own["slots"], 8) * own["slot_fill"] * own["distinct"],
    }


def _of_records(sample: Sequence[Item]) -> Features:
    strings = [strings_of(record) for record in sample]
    counts, lengths = [len(each) for each in strings], [sum(map(len, each)) for each in strings]
    seen = Counter(text for each in strings for text in set(each[:_STRINGS_READ]))
    own = [sum(2 * seen[text] <= max(2, len(sample)) for text in each[:_STRINGS_READ]) for each in strings]
    outlines = [outline(record) for record in sample]
    texts = [" ".join(each)[:400] for each in strings]
    leads = [(record, each[0]) for record, each in zip(sample, strings, strict=True) if each]
    tops = [top for record in sample for top in elements_of(record)[:1]]
    linked = sum(len(link.text.strip()) for record in sample for link in select(record, "a[href]")[:30])
    return {
        "mean_length": fmean(lengths),
        "length_spread": _spread(lengths),
        "strings": median(counts),
        "strings_spread": _spread(counts),
        "fewest_strings": min(counts) / max(1, median(counts)),
        "fields": median(own),
        "own_share": sum(own) / max(1, sum(min(count, _STRINGS_READ) for count in counts)),
        "alike": likeness(outlines),
        "least_alike": min(overlap(outlines[len(outlines) // 2], each) for each in outlines),
        "outline": median(map(len, outlines)),
        "link": _share(first(record, "a[href]") for record in sample),
        "link_text": linked / max(1, sum(lengths)),
        "picture": _share(first(record, "img") for record in sample),
        "one_heading": _share(len(select(record, "h1,h2,h3,h4,h5")) == 1 for record in sample),
        "page_heading": _share(first(record, "h1") for record in sample),
        "price": _share(map(MONEY.search, texts[:5])),
        "date": _share(
            first(r, "time") or _has_date(text) for r, text in zip(sample[:5], texts, strict=False)
        ),
        "figures": _share(any(map(str.isdigit, text)) for text in texts),
        "form": _share(first(record, "input:not([type=hidden]),select,label") for record in sample),
        "leads_marked": _share(":" in lead[:30] or _is_label(record, lead) for record, lead in leads),
        "starts_with_title": _share(_starts_with_title(record, lead) for record, lead in leads),
        "parents": len({top.parent for top in tops}) / max(1, len(tops)),
        "beside": _share(map(frame_around, tops[:3])),
        "in_main": _share(top.closest("main,[role=main]") for top in tops),
        "in_article": _share(top.parent and top.parent.closest("article") for top in tops),
        "hidden": _share(top.closest("[hidden],[aria-hidden=true],[style*='none']") for top in tops),
        "paragraphs": _share(top.tag == "p" or top.select_one("p + p") for top in tops),
        "row": _share(top.tag == "tr" for top in tops),
        "item": _share(top.tag in ("li", "article") for top in tops),
        "piece": _share(top.tag in ("td", "p", "span", "a", "dd") for top in tops),
    }


def _of_slots(sample: Sequence[Item]) -> Features:
    """A rough table of the records: each text goes by the markup around it."""
    rows = [_texts_by_form(record) for record in sample]
    holders = Counter(form for row in rows for form in row)
    steady = {form for form, count in holders.items() if count >= 0.6 * len(rows)}
    varying = [form for form in steady if len({row[form][0] for row in rows if form in row}) > 1]
    counts = {form: [len(row[form]) for row in rows if form in row] for form in steady}
    slots = sum(min(counts[form]) if max(counts[form]) - min(counts[form]) < 2 else 1 for form in varying)
    fills = [len(steady.intersection(row)) / max(1, len(steady)) for row in rows]
    every = [(form, len(texts), sum(map(len, texts))) for row in rows for form, texts in row.items()]
    length = sum(size for _, _, size in every) or 1
    return {
        "slots": slots,
        "lone_slots": sum(max(counts[form]) == 1 for form in varying),
        "slot_fill": fmean(fills),
        "odd_records": _share(fill < 0.6 for fill in fills),
        "steady_text": sum(size for form, _, size in every if form in steady) / length,
        "repeated_text": sum(size for _, count, size in every if count > 1) / length,
        "least_repeats": min((median(counts[form]) for form in varying), default=0),
        "rare_forms": (len(holders) - len(steady)) / (len(steady) + 1),
    }


def _texts_by_form(record: Item) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for part in as_parts(record):
        if isinstance(part, str):
            texts[""] += [text] if (text := part.strip()) else []
            continue
        for node in islice(part.descendants, _NODES_READ):
            if type(node) is Text and (text := node.data.strip()) and type(parent := node.parent) is Element:
                texts[form_of(parent)].append(text)
    return {form: each for form, each in texts.items() if each}


def _of_leads(listing: Listing) -> Features:
    """Rows of facts start with labels: each comes once on a page, and on other pages with another value."""
    texts: dict[str, list[str]] = defaultdict(list)
    count = 0
    for page in listing.pages if len(listing.pages) > 1 else ():
        rows = [(text, text.partition(":")[0]) for record in page[:12] if (text := _first_string(record))]
        own = Counter(lead for _, lead in rows)
        count += len(rows)
        for record, (_, lead) in zip(page, rows, strict=False):
            texts[lead] += [raw_text(record)] * (own[lead] == 1)
    shown_on = sum(map(bool, listing.pages))
    recurring = [each for each in texts.values() if len(each) >= max(2, _MOST_PAGES * shown_on)]
    return {
        "leads_recur": sum(map(len, recurring)) / max(1, count),
        "values_differ": _share(len(set(each)) > 1 for each in recurring),
    }


def _missed_siblings(listing: Listing, records: Sequence[Item]) -> float:
    """Of the records' like siblings, the share that it leaves out."""
    tops = [top for record in spread(records, 3) for top in elements_of(record)]
    like = []
    for top in tops:
        siblings = top.parent.find_all(top.tag, axis=CHILDREN) if top.parent else []
        own = outline(top)
        for each in spread(siblings, 8):
            if each in listing.tops or (not is_blank(each) and overlap(outline(each), own) > 0.5):
                like.append(each not in listing.tops)
    return _share(like)


def _has_date(text: str) -> bool:
    return bool(_FIGURES_OF_A_DATE.search(text) and _DATE.search(text))


def _first_string(record: Item) -> str:
    strings = (
        part.strip() if isinstance(part, str) else next(part.stripped_strings, "")
        for part in as_parts(record)
    )
    return next(filter(None, strings), "")


def _starts_with_title(record: Item, lead: str) -> bool:
    title = first(record, "h1,h2,h3,h4,h5,dt") or first(record, "a[href],b,strong")
    return title is not None and next(title.stripped_strings, None) == lead


def _starts_late(runs: Sequence[Item]) -> bool:
    """What ends each run stands before the first one too, so it is the start of the next record."""
    solid = [[each for each in elements_of(run) if not is_blank(each)] for run in runs[:20]]
    if not solid or not solid[0]:
        return False
    earlier = (each for each in solid[0][0].previous_siblings if isinstance(each, Element))
    before = next((form_of(each) for each in earlier if not is_blank(each)), None)
    return _share(run and form_of(run[-1]) == before for run in solid) > 0.6


def _is_label(record: Item, text: str) -> bool:
    lead = first(record, "th,dt,h2,h3,h4,b,strong")
    return lead is not None and lead.text.strip().startswith(text) and lead.select_one("a") is None


def _share(answers: Iterable[object]) -> float:
    found = list(map(bool, answers))
    return sum(found) / len(found) if found else 0


def _spread(numbers: Sequence[int]) -> float:
    mean = fmean(numbers)
    return math.sqrt(fmean([(number - mean) ** 2 for number in numbers])) / (mean or 1)
