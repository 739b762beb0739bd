"""What a collection needs to know about a page that is being imported."""

from dataclasses import dataclass, field

from sitesift.media.kinds import declared_kind
from sitesift.page.links import read_head, read_links, robot_rules
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf
from sitesift.page.walls import WALL_NAMES, Wall, wall_kind
from sitesift.sources.input_pages import InputPage, Skipped
from sitesift.urls import url_key

# Only web addresses are ever resolved, so a saved page's links are read as if this host had served it.
_STAND_IN = "saved.invalid"


@dataclass(frozen=True, slots=True)
class ImportedPage:
    found: InputPage  # not the page itself: a batch of large PDFs would fill memory
    noindex: bool = False
    wall: Wall | None = None
    anchors: dict[str, str] = field(default_factory=dict)  # by the URL key of each link's target


def read_for_import(items: list[InputPage | Skipped]) -> list[ImportedPage | Skipped]:
    return [_read(item) if isinstance(item, InputPage) else item for item in items]


def _read(found: InputPage) -> ImportedPage | Skipped:
    page = found.ref.load()
    if is_pdf(page) or declared_kind(page.content_type) == "json":
        return ImportedPage(found)
    document = parse(page)
    wall = wall_kind(document)
    if wall and wall != "shell":  # a shell may still hold its records as JSON
        return Skipped(page.name, page.url, WALL_NAMES[wall], f"a {WALL_NAMES[wall]}, not the page itself")
    saved = page.url.startswith("file:///")
    head = read_head(document, page.url.replace("file://", f"http://{_STAND_IN}", 1) if saved else page.url)
    anchors: dict[str, str] = {}
    for link in read_links(document, head):
        key = url_key(link.url)
        if saved and key.startswith(f"{_STAND_IN}/"):
            key = link.url.replace(f"http://{_STAND_IN}", "file://", 1).partition("?")[0]
        anchors[key] = anchors.get(key) or link.anchor
    rules = head.rules.union(*(robot_rules(v) for name, v in found.headers if name.lower() == "x-robots-tag"))
    return ImportedPage(found, "noindex" in rules, wall, anchors)
