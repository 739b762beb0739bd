"""Names for a kind's tables, from what its pages call themselves."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from sitesift.extract.families import site_and_path
from sitesift.extract.outline import spread
from sitesift.extract.schema import TableSpec
from sitesift.models import Page
from sitesift.page.parse import Document, Element, parse

# A name must hold for more than this share of the pages.
_MOST = 0.5
_PAGES_READ = 9
_LONGEST_NAME = 40
_UNNAMED = ("pages", "records")
# Words of addresses, markup and schema.org that fit any page on any site.
_EMPTY_WORDS = frozenset(
    """html htm php asp aspx jsp www index default home page pages web webpage website site view show
    detail details single main content contents container wrapper wrap inner outer body row col section
    sect list thing organization breadcrumb breadcrumblist all top full""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TITLE_PARTS = re.compile(r"\s+[-|–—·:»]+\s+|:\s+")


def name_tables(tables: Sequence[TableSpec], pages: Sequence[Page]) -> None:
    """Replace the generic names."""
    pages = spread(pages, _PAGES_READ)
    documents = [parse(page) for page in pages]
    subject = _subject(pages, documents)
    main, *others = sorted(tables, key=lambda table: table.hidden)
    if main.name in _UNNAMED:
        main.name = subject or main.name
    for table in others:
        if table.name in _UNNAMED:
            table.name = f"{main.name}_{table.name}"


def _subject(pages: Sequence[Page], documents: Sequence[Document]) -> str | None:
    def usual(clue: Callable[[Document], Iterable[str]]) -> str | None:
        return _usual([clue(document) for document in documents])

    crawled = [_address_words(page.url) for page in pages if not page.url.startswith("file:")]
    saved = [_address_words(page.url)[:2] for page in pages]
    return (
        _plural(usual(_declared_types))
        or usual(_parents)
        or usual(_heading)
        or (_usual(crawled) if len(crawled) > 1 else None)
        or _plural(usual(_content_classes))
        or usual(_title_parts)
        or _usual(saved)
    )


def _usual(clues: Sequence[Iterable[str]]) -> str | None:
    """The first clue that most of the pages give."""
    counts = Counter(name for page in clues for name in dict.fromkeys(map(_as_name, page)) if name)
    return next((name for name, count in counts.items() if count > _MOST * len(clues)), None)


def _as_name(text: str) -> str:
    words = [word for word in _WORD.findall(text.casefold()) if not word.isdigit()]
    name = "_".join(words)
    return name if 2 < len(name) <= _LONGEST_NAME and not _EMPTY_WORDS.issuperset(words) else ""


def _plural(name: str | None) -> str | None:
    """Only for schema.org types and class names, which are English whatever the page's language."""
    if not name or name.endswith("s"):
        return name
    if name.endswith(("x", "ch", "sh")):
        return f"{name}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"


def _declared_types(document: Document) -> Iterable[str]:
    types = [
        match[1]
        for script in document.select('script[type="application/ld+json"]')
        if (match := re.search(r'"@type"\s*:\s*"(\w+)"', script.text))
    ]
    types += [scope.attr("itemtype") or "" for scope in document.select("[itemtype]:has(h1)")[::-1]]
    types += [meta.attr("content") or "" for meta in document.select('meta[property="og:type"]')]
    names = (_CAMEL.sub(" ", re.split(r"[/.:]", name)[-1]) for name in types)
    return [name for name in names if not name.endswith(("Page", "List", "Site"))]


def _parents(document: Document) -> Iterable[str]:
    """The title of the page above, in a manual."""
    links = document.select('[rel="up"][title], [accesskey="u" i]')
    return [link.attr("title") or link.text for link in links if len(link.attr("title") or link.text) > 2]


def _heading(document: Document) -> Iterable[str]:
    """Pages of one list share their heading. A heading that is a link is the site's name."""
    return [heading.text for heading in document.select("h1") if not heading.select_one("a, img")][-1:]


def _address_words(url: str) -> list[str]:
    """The start of the file's name, then the folders, nearest first."""
    *folders, name = unquote(site_and_path(url)[1].partition("?")[0]).split("/")
    return [re.split(r"[-_.\d]", name)[0], *reversed(folders)]


def _content_classes(document: Document) -> Iterable[str]:
    """What the markup calls the elements around the page's heading."""
    heading = document.select_one("h1") or document.select_one("h2")
    around = [each for each in heading.ancestors if isinstance(each, Element)] if heading else []
    for element in sorted(around, key=lambda each: each.tag != "article"):
        words = re.findall(r"[a-z]{3,}", _CAMEL.sub(" ", element.attr("class") or "").lower())
        if element.tag == "article" or {"page", "detail", "details", "single"} & set(words):
            yield from (word for word in words if word not in _EMPTY_WORDS)


def _title_parts(document: Document) -> Iterable[str]:
    title = document.select_one("title")
    return _TITLE_PARTS.split(title.text) if title else []
