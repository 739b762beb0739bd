"""URLs as a browser reads them, and the key under which two spellings are one page.

Apart from `resolve` and `typed_url`, these functions take a URL that one of those two returned.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import parse_qsl, quote, unquote

from ada_url import normalize_url

from sitesift.errors import InputError
from sitesift.lazy_pattern import lazy
from sitesift.url_joining import joined_url

# Common servers refuse a request line past 8 KiB.
LONGEST_URL = 8000

_WEB = ("http://", "https://")
_USERINFO = re.compile(r"(?<=://)[^/?#]*@")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)  # but not `host:port`
_LOGIN_FIRST = re.compile(r"(?!mailto:)[^/]*@", re.IGNORECASE)  # `me:secret@host`, typed without a scheme
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile("[A-Za-z0-9._~-]")
_TRACKING = (
    r"utm_\w*|[gdf]b?clid|[gw]braid|msclkid|yclid|igshid|mc_[ce]id|_gl|_ga|_hs(?:enc|mi)|mkt_tok|srsltid"
    r"|_(?:pos|sid|ss|psq|fid|kx)|pr_(?:prod_strat|rec_id|rec_pid|ref_pid|seq)|(?:pk|mtm)_(?:campaign|kwd|source)"
)
_SESSION = r"(?:php|j|asp|asp\.net_)sess(?:ion)?[_-]?id|aspsessionid\w*|oscsid|zenid|cfid|cftoken"
# These also name stories and conference sessions, so they go only with a token for a value.
_SESSION_OR_ID = r"sid|sess(?:ion)?(?:[_-]?id)?"
_TOKEN = r"redacted_\w+|[a-z0-9]{16,}|(?=.*[a-f])[a-f0-9]{8,}"
_SESSION_PAIR = rf"(?:{_SESSION})(?:=|$)|(?:{_SESSION_OR_ID})=(?:{_TOKEN})$"
_NOISE = lazy(rf"(?:{_TRACKING})(?:=|$)|{_SESSION_PAIR}", re.IGNORECASE)
_PATH_SESSION = lazy(rf";(?:{_SESSION}|{_SESSION_OR_ID})=[^/;]*|/\(S\([a-z0-9]{{24}}\)\)", re.IGNORECASE)
# The column links of a server's folder listing: `?C=N;O=D`, and the older `?N=D`.
_LISTING_SORT = re.compile(r"C=[NMSD](?:[;&][OFV]=\w)*|[NMSD]=[AD]")
PagingKind: TypeAlias = Literal["page", "offset", "cursor"]
# The names of the parameters that say which part of a list to show.
_PAGING: dict[PagingKind, str] = {
    "page": r"(?!\w*per_page)(?:\w*[_-])?(?:page|paged|pg|seite|pagina|strona)|p|pagen_\d|(?:current|c)page"
    r"|page[_-]?(?:n[or]|num|number|index|\[number\])",
    "offset": r"(?:\w*[_-]|\$)?(?:offset|ofs|start|skip)|from|start[_-]?(?:index|at)|limitstart|resultoffset"
    r"|page\[offset\]",
    "cursor": r"_?(?:next|after|before)|\w{0,5}continue|.*cursor.*|(?:next|pag|continuation|\$skip)\w*token"
    r"|starting_after|since_id|after_id",
}
_PAGING_NAME = lazy("|".join(f"(?P<{kind}>{names})" for kind, names in _PAGING.items()), re.IGNORECASE)
_NUMBER_IN_QUERY = re.compile(r"[?&]([^=&]+)=-?(\d{1,9})(?=&|$)")
_NUMBER_IN_PATH = re.compile(r"[/_-]([a-z]{2,})[/=_-]?(\d{1,9})\b", re.IGNORECASE)
PAGE_WORDS = ("page", "seite", "pagina", "strona")
_PAGE_IN_PATH = re.compile(rf"(?:/|(?<=\w)[_-])(?:{'|'.join(PAGE_WORDS)})[/_-]?(\d{{1,9}})(?:\.html?|/)?$")
_PORT = re.compile(r":\d+$")
_DIGITS = re.compile(r"\d+")


class ListPart(NamedTuple):
    whole: str  # what the keys of all the list's parts share
    number: int | None  # a page number or an offset; None for a cursor


def resolve(base: str, href: str) -> str | None:
    """The web address that a link leads to, without fragment or password. None where there is none."""
    url = (joined_url(base, href) or "").partition("#")[0]
    if not url.startswith(_WEB) or len(url) > LONGEST_URL:
        return None
    return without_userinfo(url) if "@" in url else url


def typed_url(text: str) -> str:
    """The web address that a person means by `text`. Any `user:password@` stays in it."""
    text = text.strip()
    whole = text if _SCHEME.match(text) and not _LOGIN_FIRST.match(text) else f"https://{text.lstrip('/')}"
    try:
        url = normalize_url(whole).partition("#")[0]
    except ValueError:
        url = ""
    if not url.startswith(_WEB):
        shown = re.sub(r"^(\w+:/+)?.*@", r"\1", text)[:200]
        raise InputError(f"'{shown}' is not a web address. Give one like https://example.com/.")
    if len(url) > LONGEST_URL:
        raise InputError(f"A URL may have at most {LONGEST_URL:,} characters. Give a shorter one.")
    return url


def without_userinfo(url: str) -> str:
    scheme, _, _ = url.partition("://")
    found = _USERINFO.match(url, len(scheme) + 3)
    return url[: found.start()] + url[found.end() :] if found else url


def host_of(url: str) -> str:
    """The host, with its port where that is not the scheme's own."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def path_of(url: str) -> str:
    return url[len(origin_of(url)) :].partition("?")[0]


def folder_of(url: str) -> str:
    """`https://a/b/c.html?d` gives `https://a/b/`."""
    address = url.partition("?")[0]
    return address[: address.rindex("/") + 1]


def url_key(url: str) -> str:
    """What stays the same over a page's spellings: scheme, tracking, session, parameter order and escapes."""
    if not url.startswith(_WEB):
        return url
    rest = url.partition("://")[2].partition("#")[0]
    if "%" in rest:
        rest = _ESCAPE.sub(_plain_escape, rest)
    address, _, query = rest.partition("?")
    if ";" in address or "(" in address:
        address = _PATH_SESSION.sub("", address)
    if not query or (address.endswith("/") and _LISTING_SORT.fullmatch(query)):
        return address
    # By name alone: the order of one name's values can matter.
    kept = sorted((pair for pair in query.split("&") if pair and not _NOISE.match(pair)), key=_name)
    return f"{address}?{'&'.join(kept)}" if kept else address


def is_session(pair: str) -> bool:
    """Whether a `name=value` of a query is a visitor's session."""
    return bool(re.match(_SESSION_PAIR, pair, re.IGNORECASE))


@lru_cache(maxsize=1024)
def url_shape(url: str) -> str:
    """What a site's generated URLs share: the path without its numbers, and the names of its parameters."""
    address, _, query = url_key(url).partition("?")
    host, _, path = address.partition("/")
    names = sorted({_DIGITS.sub("#", _name(pair)) for pair in query.split("&") if pair})
    return f"{host}/{_DIGITS.sub('#', unquote(path))}" + (f"?{'&'.join(names)}" if names else "")


@lru_cache(maxsize=4096)
def paging_kind(name: str) -> PagingKind | None:
    """What a parameter of this name would count, if its value fits."""
    found = _PAGING_NAME.fullmatch(name)
    return next((kind for kind in _PAGING if found[kind]), None) if found else None


def is_paging(name: str, value: str) -> bool:
    """Whether a parameter says which part of a list to show: `page=2`, `offset=40`, `cursor=x9`."""
    kind = paging_kind(name)
    return kind == "cursor" or (kind is not None and value.isdecimal() and len(value) < 10)


def paging_number(url: str) -> re.Match[str] | None:
    """A page number or offset, in the query or the path. Group 1 is its name, and group 2 its digits."""
    start, query = len(origin_of(url)), len(url.partition("?")[0])
    found = (*_NUMBER_IN_QUERY.finditer(url, query), *_NUMBER_IN_PATH.finditer(url, start, query))
    return next((each for each in found if paging_kind(unquote(each[1])) in ("page", "offset")), None)


@lru_cache(maxsize=16_384)
def split_paging(url: str) -> ListPart | None:
    """For a URL that names a part of a list, as `/shop?page=2` and `/blog/page/2/` do."""
    if "?" not in url and not _PAGE_IN_PATH.search(url, len(url) - 30):
        return None
    address, _, query = url_key(url).partition("?")
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    paging = [value for name, _, value in pairs if is_paging(unquote(name), value) and value]
    is_cursor = any(paging_kind(name) == "cursor" for name, _, _ in pairs)
    if found := _PAGE_IN_PATH.search(address):
        address, paging = address[: found.start()], [found[1]]
    if not paging:
        return None
    rest = "&".join("".join(pair) for pair in pairs if not is_paging(unquote(pair[0]), pair[2]))
    number = int(paging[0]) if paging[0].isdecimal() and not is_cursor else None
    return ListPart(f"{address.rstrip('/')}?{rest}", number)


@lru_cache(maxsize=1024)
def whole_list(url: str) -> str:
    """Equal for every part of one list, and for its first page."""
    address, _, query = url_key(url).partition("?")
    return part.whole if (part := split_paging(url)) else f"{address.rstrip('/')}?{query}"


def plain_path(url: str) -> str:
    """Its key without the query, the paging and the last slash."""
    return whole_list(url).partition("?")[0]


def parameters_of(url: str) -> list[tuple[str, str]]:
    return list(_parameters_in(url.partition("?")[2])) if "?" in url else []


@lru_cache(maxsize=4096)
def _parameters_in(query: str) -> tuple[tuple[str, str], ...]:
    return tuple(parse_qsl(query, keep_blank_values=True))


def with_parameter(url: str, name: str, value: str) -> str:
    others = without_parameters(url, [name])
    return f"{others}{'&' if '?' in others else '?'}{quote(name, safe='$')}={quote(value, safe='')}"


def without_parameters(url: str, names: Collection[str]) -> str:
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and unquote(_name(pair)) not in names)
    return f"{address}?{kept}" if kept else address


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def is_ip_address(host: str) -> bool:
    return host.startswith("[") or _PORT.sub("", host).rpartition(".")[2].isdigit()


@lru_cache(maxsize=4096)
def domain_of(host: str) -> str:
    """The name that someone registered: `example.co.uk` for `shop.example.co.uk`."""
    name = _PORT.sub("", host)
    return name if is_ip_address(name) else _public_suffixes().privatesuffix(name) or name


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
