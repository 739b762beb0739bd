"""Reading folders of labelled pages. docs/refitting.md gives their layout."""

import gzip
import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from sitesift.extraction.markup.outline import spread
from sitesift.models import Page

CASES = Path(__file__).resolve().parents[2] / "tests" / "extraction" / "cases"
_PAGES_OF_A_SITE = 4
# Other words for a subject, as public sets of pages have them.
_SUBJECTS = {
    "item": "item detail product article news blog recipe documentation",
    "listing": "listing list collection",
    "thread": "thread forum",
    "neither": "neither service",
}
_SUBJECT_OF = {word: subject for subject, words in _SUBJECTS.items() for word in words.split()}


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    site: str
    subject: str
    url: str = ""
    is_lone: bool = True  # else it is of a site whose records are known

    def load(self) -> Page:
        body = self.path.read_bytes()
        return Page(self.path.as_uri(), gzip.decompress(body) if self.path.suffix == ".gz" else body)


def host(url: str | None) -> str:
    return (urlsplit(url or "").hostname or "").removeprefix("www.")


def read_lines(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "truth.jsonl").read_bytes().splitlines() if line.strip()]


def about_site(folder: Path) -> dict:
    path = folder / "site.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def site_folders(folders: Iterable[Path], left_out: Collection[str]) -> list[Path]:
    """Each of the folders is a site, or holds sites."""
    found = (each for folder in folders for each in (folder, *sorted(folder.iterdir())))
    sites = (each for each in found if (each / "pages").is_dir() and (each / "truth.jsonl").exists())
    return [site.resolve() for site in sites if host(about_site(site).get("url")) not in left_out]


def labelled_pages(folders: list[Path], left_out: Collection[str]) -> list[LabelledPage]:
    """Where a lone page is also a site's, the site's records tell its subject."""
    of_sites = [page for site in site_folders(folders, left_out) for page in _of_site(site)]
    known = {page.url for page in of_sites} - {""}
    lone = (page for folder in folders if (folder / "html").is_dir() for page in _lone_pages(folder))
    distinct = {page.url: page for page in lone if page.site not in left_out and page.url not in known}
    return [*of_sites, *distinct.values(), *_of_cases()]


def _lone_pages(folder: Path) -> Iterator[LabelledPage]:
    for line in read_lines(folder):
        path = folder / (line.get("file") or f"html/{line['id']}.html.gz")
        subject = _SUBJECT_OF[line.get("type") or line["family"]]
        yield LabelledPage(path.resolve(), host(line["url"]), subject, line["url"])


def _of_site(folder: Path) -> Iterator[LabelledPage]:
    lines, url = read_lines(folder), about_site(folder).get("url") or ""
    attributes = {name for line in lines for record in line["records"] for name in record}
    if max(len(line["records"]) for line in lines) == 1:
        subject = "item"
    elif attributes & {"user", "author"} and not attributes & {"title", "name"}:
        subject = "thread"
    else:
        subject = "listing"
    for line in spread(lines, _PAGES_OF_A_SITE):
        yield LabelledPage(folder / "pages" / line["page"], host(url) or folder.name, subject, url, False)


def _of_cases() -> Iterator[LabelledPage]:
    """A test case that says how many rows it gives also says what its pages are."""
    for folder in sorted(CASES.iterdir()):
        rows = json.loads((folder / "case.json").read_bytes()).get("row_count")
        pages = sorted((folder / "pages").glob("*.html"))
        for path in pages[:2] if rows else ():
            yield LabelledPage(path, folder.name, "item" if rows <= len(pages) else "listing")
