"""Names for a kind's tables, from what its pages call themselves."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from sitesift.extraction.choosing.vocabulary import THINGS
from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.markup.metadata import read_metadata, subject_type
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import above
from sitesift.extraction.schema import TableSpec
from sitesift.lazy_pattern import lazy
from sitesift.models import Page
from sitesift.page.parse import Document, Element, parse
from sitesift.page.text import title

# A name must hold for more than this share of the pages. One that holds for nearly all is better.
_MOST, _NEARLY_ALL = 0.5, 0.85
_PAGES_READ = 7
_MOST_FAMILIES = 3
_LONGEST_NAME = 40
_UNNAMED = lazy(r"(pages|records)(_\d+)?")
# Words of addresses, markup and schema.org that fit any page on any site.
_EMPTY_WORDS = frozenset(
    """html htm php asp aspx jsp www index default home page pages web webpage website site view show
    detail details single main content contents container wrapper wrap inner outer body row col
    list thing organization breadcrumb all top full title header heading head flex grid left right center
    block box layout clearfix has bodywrapper documentwrapper titlepage object objects""".split()
)
_SPELLED_OUT = {"sect": "section", "prod": "product", "doc": "document"}
_SUBJECTS = THINGS | frozenset(
    "appendix chapter document entry glossary lesson part preface reference section story topic".split()
)
_TWO_WORDS = lazy(r"(?<!\S)[a-zA-Z]+[-_]?[a-zA-Z]+(?!\S)")
_NUMBERING = lazy(r"^\w+\s[\dA-Z]+\.\s")
_WORD = lazy(r"[^\W_]+")
_CAMEL = lazy(r"(?<=[a-z])(?=[A-Z])")
_LETTER = lazy(r"[^\W\d]")
_ENDING = lazy(r"(?:\.(?:com?|org|net|gov|edu|ac|ne|or)(?=\.\w\w$))?\.[a-z]+$")
_DOMAIN = lazy(r"\w\.[a-z]{2,3}\b")
_BANNERS = "dialog,[role*=dialog],[aria-modal],[hidden],[aria-hidden=true],nav,footer,aside"
_TITLE_PARTS = lazy(r"\s+[-|–—·:»]+\s+|:\s+")


def name_tables(tables: Sequence[TableSpec], pages: Sequence[Page]) -> None:
    """Replace the generic names."""
    is_named = not any(_UNNAMED.fullmatch(table.name) for table in tables if not table.hidden)
    documents = [] if is_named else [parse(page) for page in spread(pages, _PAGES_READ)]
    shown = sorted(tables, key=lambda table: table.hidden)
    # Where a page is a row beside its list, such as an issue beside its comments, the name is the page's.
    own = next((table for table in shown if table.per == "page" and not table.hidden), None)
    for table in sorted(shown, key=lambda table: table is not own):
        if _UNNAMED.fullmatch(table.name):
            name = (
                _subject(pages, documents, table.per == "record")
                if documents and (table is own or table is shown[0])
                else None
            )
            if name and all(name != other.name for other in tables):
                table.name = name
            elif lead := next(
                (each for each in shown if not _UNNAMED.fullmatch(each.name) and not each.hidden), None
            ):
                table.name = f"{lead.name}_{table.name}"


def site_name(site: str) -> str:
    """What people call it: `potshop` for shop.potshop.co.uk. Empty where it goes by a number."""
    labels = _ENDING.sub("", site.partition(":")[0]).split(".")
    return (
        "" if labels[-1] == "localhost" or not _LETTER.search(labels[-1]) else re.sub(r"\W+", "_", labels[-1])
    )


def _subject(pages: Sequence[Page], documents: Sequence[Document], is_list: bool) -> str | None:
    """The clues go from what a page says that it is, to where it happens to lie."""

    def usual(clue: Callable[[Document], Iterable[str]]) -> str | None:
        return _usual([clue(document) for document in documents])

    addresses = [_address_words(page.url) for page in pages]
    crawled = addresses if len(pages) > 1 and not pages[0].url.startswith("file:") else []
    parents = list(map(_parents, documents))
    return (
        (not is_list and _plural(usual(_declared_types)))
        or (is_list and usual(_heading))
        or (
            not is_list
            and _plural(usual(lambda document: sorted(THINGS.intersection(_item_classes(document)))))
        )
        or _usual(parents, _NEARLY_ALL)
        or _usual(crawled, _NEARLY_ALL)
        or _usual(parents)
        or _usual(crawled)
        or _plural(usual(_item_classes))
        or usual(_wares)
        or _family_names(addresses)
        or (not is_list and _plural(usual(_content_classes)))
        or usual(
            lambda document: [part for part in _title_parts(document) if not _is_the_host(part, pages[0])]
        )
        or _usual([words[:3] for words in addresses])
    )


def _is_the_host(text: str, page: Page) -> bool:
    own = site_name(site_and_path(page.url)[0]).replace("_", "")
    return bool(own) and own == _as_name(text).replace("_", "")


def _family_names(addresses: Sequence[list[str]]) -> str | None:
    """Where no one word is in most of the addresses, the two or three that are in them all."""
    words = {each[0].casefold() for each in addresses}
    few = len(words) <= min(_MOST_FAMILIES, len(addresses) / _MOST_FAMILIES)
    return _as_name(" ".join(sorted(words))) if few and all(words) else None


def _usual(clues: Sequence[Iterable[str]], share: float = _MOST) -> str | None:
    """The first clue that most of the pages give."""
    counts = Counter(name for page in clues for name in dict.fromkeys(map(_as_name, page)) if name)
    return next((name for name, count in counts.items() if count > share * len(clues)), None)


def _as_name(text: str) -> str:
    words = [word for word in _WORD.findall(text.casefold()) if not word.isdigit()]
    name = "_".join(words).removesuffix("_version")
    return name if 2 < len(name) <= _LONGEST_NAME and not _EMPTY_WORDS.issuperset(words) else ""


def _plural(name: str | None) -> str | None:
    """Only for schema.org types and class names, which are English whatever the page's language."""
    if not name or name.endswith("s"):
        return name
    if name.endswith(("x", "ch", "sh")):
        return f"{name}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"


def _declared_types(document: Document) -> Iterable[str]:
    types = [subject_type(read_metadata(document, ""))]
    types += [scope.attr("itemtype") or "" for scope in document.select("[itemtype]:has(h1)")[::-1]]
    types += [meta.attr("content") or "" for meta in document.select('meta[property="og:type"]')]
    names = (_CAMEL.sub(" ", re.split(r"[/.:]", name)[-1]) for name in types)
    return [name for name in names if not name.endswith(("Page", "List", "Site", "Organization"))]


def _parents(document: Document) -> Iterable[str]:
    """The title of the page above, in a manual, unless that is the home page."""
    home = {link.attr("href") for link in document.select('[rel="home"], [accesskey="h" i]')}
    links = (
        link for link in document.select('[rel="up"], [accesskey="u" i]') if link.attr("href") not in home
    )
    return [_NUMBERING.sub("", link.attr("title") or link.text) for link in links]


def _heading(document: Document) -> Iterable[str]:
    """Pages of one list share their heading, and it has words of their title.

    One that is a link is the site's name, and one in a dialog is a banner's.
    """
    in_title = set(_WORD.findall(title(document).casefold()))
    headings = [
        each for each in document.select("h1") if not (each.select_one("a, img") or each.closest(_BANNERS))
    ]
    titled = [each for each in headings if _share_in(each.text, in_title) >= _MOST]
    return [each.text for each in titled or headings * (len(headings) == 1)][-1:]


def _share_in(text: str, words: set[str]) -> float:
    own = _WORD.findall(text.casefold())
    return sum(word in words for word in own) / max(1, len(own))


def _address_words(url: str) -> list[str]:
    """The start of the file's name, then the folders, nearest first."""
    *folders, name = unquote(site_and_path(url)[1].partition("?")[0]).split("/")
    return [re.split(r"[-_.\d]", name)[0], *reversed(folders)]


def _around_heading(document: Document) -> list[Element]:
    heading = document.select_one("h1") or document.select_one("h2")
    return list(above(heading)) if heading else []


def _item_classes(document: Document) -> Iterable[str]:
    """As in <article class="recipe"> or <div class="job-detail">."""
    for element in _around_heading(document):
        classes = element.attr("class") or ""
        # The body's classes are about many things, such as the site's software and theme.
        for name in _TWO_WORDS.findall(classes) if element.tag == "body" else classes.split():
            words = re.findall(r"[a-z]{3,}", _CAMEL.sub(" ", name).lower())
            if element.tag == "article" or "page" in words:
                yield from (word for word in words if word in _SUBJECTS)
            if len(words) == 2 and (words[0] == "single" or words[1] in ("detail", "details")):
                yield from words


def _wares(document: Document) -> Iterable[str]:
    return ["products"] if document.select_one('.price, [itemprop="price"]') else []


def _content_classes(document: Document) -> Iterable[str]:
    """As in <div class="chapter">, around the heading and most of the text."""
    around = _around_heading(document)
    for element in around:
        word = re.fullmatch(r"([a-z]+)\d?", element.attr("class") or "")
        name = _SPELLED_OUT.get(word[1], word[1]) if word else ""
        if name in _SUBJECTS and len(element.text) * 2 > len(around[-1].text):
            yield name


def _title_parts(document: Document) -> Iterable[str]:
    """Not the site's name, which says nothing of what a row is."""
    said = document.select("meta[property='og:site_name'], meta[name=application-name]")
    names = {_as_name(each.attr("content") or "") for each in said}
    parts = _TITLE_PARTS.split(each.text) if (each := document.select_one("title")) else []
    return [part for part in parts if _as_name(part) not in names and not _DOMAIN.search(part)]
