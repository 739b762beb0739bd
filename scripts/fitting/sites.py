"""Sites whose records are known, real and made up."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from fitting.labelled import about_site, host
from fitting.made_up_sites import made_up_sites
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.outline import spread
from sitesift.models import Page
from sitesift.page.parse import parse

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "benchmarks"))
from score_tables import read_truth

MADE_UP_SITES = 360
_PAGES_READ = 12


@dataclass
class Site:
    name: str
    pages: list[SamplePage]
    truth: list[list[dict[str, set[str]]]]  # each page's records: for each attribute, its accepted spellings
    is_list: bool
    partial: bool = False  # the pages have more records than the truth
    is_real: bool = False

    def first_page(self) -> "Site":
        return Site(self.name, self.pages[:1], self.truth[:1], self.is_list, self.partial, self.is_real)


def sample_of(page: Page) -> SamplePage:
    return SamplePage.of(page, parse(page))


def sites_in(folders: list[Path]):
    yield from map(_real_site, folders)
    for number, written in enumerate(made_up_sites(MADE_UP_SITES)):
        yield _made_up_site(f"made-up {number}", written)


def _real_site(folder: Path) -> Site:
    about, truth = about_site(folder), read_truth(folder)
    names = spread(sorted(truth), _PAGES_READ)
    pages = [sample_of(Page(f"file:///{name}", (folder / "pages" / name).read_bytes())) for name in names]
    links = {"url", *about.get("links", [])}
    records = [
        [
            {a: set(map(letters_of, forms)) for a, forms in each.items() if a not in links}
            for each in truth[name]
        ]
        for name in names
    ]
    is_list = max(map(len, records)) > 1
    name = host(about.get("url")) or folder.name
    return Site(name, pages, records, is_list, about.get("partial", False), is_real=True)


def _made_up_site(name: str, written) -> Site:
    pages = [sample_of(Page(f"file:///{n}", html.encode())) for n, (html, _) in enumerate(written)]
    truth = [
        [
            {a: {letters_of(re.sub("<[^>]*>", "", value))} - {""} for a, value in each.items()}
            for each in records
        ]
        for _, records in written
    ]
    return Site(name, pages, truth, len(truth[0]) > 1)
