"""Of a template's pages, the few to teach it from: those that `--on` names and that show the examples."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from sitesift.extraction.examples.wanted import Wanted
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import Hint
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import source_text
from sitesift.sources.input_pages import PageRef

SAMPLE_PAGES = 30
_SEARCHED = 300  # once each example has been seen, the search for other places ends after so many pages
_SHOWING = 8  # pages for one example
_OCCURRENCES = 50  # in one page
_SCRIPT = re.compile(r"<(script|style)\b(?![^>]*json).*?</\1>", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_SCHEME = re.compile(r"^\w+://(?:www\.)?|^www\.")
_VARYING = re.compile(r"[\d\s]+")
_CONTEXT = 30


def pages_named(on: str, site: str, refs: Sequence[PageRef]) -> Sequence[PageRef]:
    """`on` is a page's address or file, a site, or a folder. Empty, it means every page."""
    if not on:
        return refs
    path = Path(on).expanduser()
    name = _plain(path.resolve().as_uri() if "://" not in on and len(on) < 255 and path.exists() else on)
    if site and name == _plain(site):
        return refs
    addresses = [(ref, _plain(ref.url)) for ref in refs]
    return [ref for ref, address in addresses if address == name] or [
        ref for ref, address in addresses if f"/{name.strip('/')}/" in f"/{address}/"
    ]


def _plain(address: str) -> str:
    return _SCHEME.sub("", unquote(address).casefold()).partition("#")[0].rstrip("/")


def readable_pages(template: Template, refs: Iterable[PageRef]) -> dict[PageRef, Page]:
    """A page with a fault teaches nothing. It is named later, when the rows are read."""

    def load(ref: PageRef) -> Page:
        template.read(page := ref.load())
        return page

    pages = {ref: attempt(load, ref) for ref in refs}
    return {ref: page for ref, page in pages.items() if not isinstance(page, PageFault)}


def pages_showing(
    template: Template,
    homes: Mapping[Hint, Sequence[PageRef]],
    refs: Sequence[PageRef],
    *,
    first: bool = False,
) -> tuple[list[Page], set[Hint]]:
    """A sample that starts with pages that show the examples; and the examples that were seen.

    `homes` are the pages that each hint may be from. With `first`, the user pointed into the first page.
    """
    sample = readable_pages(template, dict.fromkeys([*refs[:first], *spread(refs, SAMPLE_PAGES)]))
    wanted = {hint: Wanted(hint.example) for hint in homes if hint.example and not first}
    allowed = {hint: set(own) for hint, own in homes.items()}
    contexts: dict[Hint, set[str]] = {hint: set() for hint in wanted}
    showing: dict[Hint, list[Page]] = {hint: [] for hint in wanted}
    together: list[tuple[int, Page]] = []
    named = [ref for hint, own in homes.items() if hint.on for ref in own[:SAMPLE_PAGES]]
    for number, ref in enumerate(dict.fromkeys([*named, *refs[:1], *sample, *refs]) if wanted else ()):
        if number >= _SEARCHED and all(showing.values()):
            break
        if not (its := [hint for hint in wanted if ref in allowed[hint]]):
            continue
        if isinstance(page := sample.get(ref) or attempt(lambda each: each.load(), ref), PageFault):
            continue
        source = html.unescape(_SCRIPT.sub("", source_text(page)))
        found = {hint: each for hint in its if (each := _contexts(wanted[hint], source))}
        if not (found and (ref in sample or readable_pages(template, [ref]))):
            continue
        together = sorted([*together, (len(found), page)], key=lambda pair: -pair[0])[:2]
        for hint, each in found.items():
            # The same words around it on another page are most likely the same place.
            if len(showing[hint]) < 2 or (each - contexts[hint] and len(showing[hint]) < _SHOWING):
                showing[hint].append(page)
                contexts[hint] |= each
    rounds = (own[n] for n in range(_SHOWING) for own in showing.values() if n < len(own))
    pages = [*(page for count, page in together if count > 1), *rounds, *sample.values()]
    return list(dict.fromkeys(pages)), {hint for hint, own in showing.items() if own}


def _contexts(wanted: Wanted, source: str) -> set[str]:
    """What stands around the value, each time that the page's text or markup seems to show it."""
    if not wanted.probe.search(source):
        return set()
    if wanted.is_long or "://" in wanted.value:
        folded = source.casefold()
        return (
            {""}
            if 2 * sum(word.casefold() in folded for word in wanted.words) >= len(wanted.words)
            else set()
        )
    for text in (_TAG.sub("\n", source), source):
        if spans := wanted.spans(text)[:_OCCURRENCES]:
            around = (
                text[max(0, start - _CONTEXT) : start] + "|" + text[end : end + _CONTEXT]
                for start, end in spans
            )
            return {_VARYING.sub("", each) for each in around}
    # Hidden words may stand among its own.
    return {""} if len(wanted.words) > 1 and all(word in source for word in wanted.words) else set()
