"""Which URLs a crawl may follow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from sitesift.actions import may_act, url_acts
from sitesift.crawler.options import CrawlOptions
from sitesift.errors import InputError
from sitesift.urls import (
    domain_of,
    folder_of,
    host_of,
    is_ip_address,
    origin_of,
    parameters_of,
    path_of,
    url_key,
)

_SIGNS_OF_REGEX = re.compile(r"[\\^$|(\[]|[.\])][*+]")
# Enough to find a site's siblings, however many other sites it links to.
_MOST_OTHER_HOSTS = 10_000


class _Patterns:
    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self.include = [_compile(pattern) for pattern in include if pattern]
        self.exclude = [_compile(pattern) for pattern in exclude if pattern]


class Scope:
    def __init__(self, options: CrawlOptions, *, logged_in: bool = False) -> None:
        self._chosen = options.scope
        self._folders_bind = not options.ascends_past_folder
        self.logged_in = logged_in
        self._patterns = _Patterns(options.include, options.exclude)
        self._earlier_patterns: dict[str, _Patterns] = {}  # by host
        self._harmless: set[tuple[str, str]] = set()  # the parameters of the start URLs
        self._folders: dict[str, set[str]] = defaultdict(set)  # by host, as URL keys
        self._domains: set[str] = set()
        self._other_hosts: Counter[str] = Counter()
        self.outside_folder = 0
        self.filtered = 0
        self.acting: set[int] = set()  # the hashes of links that were left because they change the site
        self.risky: set[int] = set()  # and of those left because, with a login, the job does not need them

    def keep_patterns(self, by_host: Mapping[str, Sequence[Sequence[str]]]) -> None:
        """Sites from earlier commands keep their own `--include` and `--exclude`."""
        self._earlier_patterns = {host: _Patterns(*patterns) for host, patterns in by_host.items()}

    def add_start(self, typed: str, landed: str | None, *, listing: bool = False) -> bool:
        """Take in a start URL and where its redirects led, if known yet. Says whether the scope grew."""
        landed = landed or (typed if _names_folder(typed) or "?" in typed else f"{typed}/")
        self._harmless.update(parameters_of(typed), parameters_of(landed))
        grew = False
        # A sitemap or feed speaks for its whole host, whatever its own address.
        in_folder = self._chosen == "folder" or (
            self._chosen is None and self._folders_bind and not listing and _names_folder(typed)
        )
        # `/docs` that lands on `/docs/` names that folder, not the one above it.
        for url in (landed,) if path_of(landed) == f"{path_of(typed)}/" else (typed, landed):
            folder = url_key(folder_of(url)) if in_folder else f"{host_of(url)}/"
            grew |= folder not in self._folders[host_of(url)]
            self._folders[host_of(url)].add(folder)
            if self._chosen == "domain":
                self._domains.add(domain_of(host_of(url)))
        return grew

    def allows(self, url: str, key: str, *, is_paging: bool = False, is_vouched: bool = False) -> bool:
        """Whether a link may be followed. Counts those that may not, for the summary.

        One that `is_vouched` for by its place on the page is not judged by its words.
        """
        host = host_of(url)
        if not self.has_host(host):
            if len(self._other_hosts) < _MOST_OTHER_HOSTS or host in self._other_hosts:
                self._other_hosts[host] += 1
        elif not self.holds(url, key):
            self.outside_folder += 1
        elif not self.passes(url):
            self.filtered += 1
        elif is_vouched:
            return True
        elif url_acts(url):
            self.acting.add(hash(url))
        elif not is_paging and self.is_risky(url):
            self.risky.add(hash(url))
        else:
            return True
        return False

    def keeps_to_lists(self, url: str) -> bool:
        """With a login, only lists and their records are followed, unless `--include` says what is."""
        return self.logged_in and not self._patterns_for(url).include

    def is_safe(self, url: str) -> bool:
        return not (url_acts(url) or self.is_risky(url))

    def is_named(self, url: str) -> bool:
        """Whether `--include` asks for it."""
        return _matches(self._patterns_for(url).include, url)

    def include_mentions(self, url: str, words: Iterable[str]) -> bool:
        """Whether a pattern of `--include` that it matches spells out one of these."""
        include = self._patterns_for(url).include
        return any(word in each.pattern and _matches([each], url) for each in include for word in words)

    def is_risky(self, url: str) -> bool:
        return self.logged_in and may_act(url, self._harmless) and not self.is_named(url)

    def _patterns_for(self, url: str) -> _Patterns:
        return self._earlier_patterns.get(host_of(url), self._patterns)

    def holds(self, url: str, key: str) -> bool:
        """Whether it lies within the scope, whatever the patterns say."""
        host = host_of(url)
        return self.has_host(host) and (
            self._chosen in ("web", "domain") or _is_under(key, self._folders[host])
        )

    def passes(self, url: str) -> bool:
        return not self.excludes(url) and (not self._patterns_for(url).include or self.is_named(url))

    def serves(self, url: str) -> bool:
        """Whether it may be fetched as a sitemap or as search results, which may lie in any folder."""
        return self.has_host(host_of(url)) and not self.excludes(url) and not url_acts(url)

    def has_url(self, url: str) -> bool:
        return self.has_host(host_of(url))

    def has_host(self, host: str) -> bool:
        if host in self._folders or self._chosen == "web":
            return True
        return self._chosen == "domain" and domain_of(host) in self._domains

    def excludes(self, url: str) -> bool:
        return _matches(self._patterns_for(url).exclude, url)

    def describe(self) -> tuple[str, list[str]]:
        """The kind of scope, and the places in it."""
        if self._chosen in ("web", "domain"):
            return self._chosen, sorted(self._domains)
        if all(f"{host}/" in folders for host, folders in self._folders.items()):
            return "host", list(self._folders)
        return "folder", sorted(folder for folders in self._folders.values() for folder in folders)

    def siblings(self) -> list[str]:
        """Hosts of the same domains that were linked to and left out, the most linked first."""
        domains = {domain_of(host) for host in self._folders} if self._other_hosts else set()
        others = (host for host, _ in self._other_hosts.most_common() if not self.has_host(host))
        if all(map(is_ip_address, domains)):  # which spares loading the list of suffixes
            others = (host for host in others if is_ip_address(host))
        return [host for host in others if domain_of(host) in domains]


def _names_folder(url: str) -> bool:
    return path_of(url).endswith("/")


def _is_under(key: str, folders: set[str]) -> bool:
    address = key.partition("?")[0] + "/"
    end = -1
    while (end := address.find("/", end + 1)) >= 0:
        if address[: end + 1] in folders:
            return True
    return False


def _compile(pattern: str) -> re.Pattern[str]:
    """Plain text with `*` for a wildcard, unless it has the signs of a regular expression."""
    if _SIGNS_OF_REGEX.search(pattern) and not pattern.startswith("*"):
        try:
            return re.compile(pattern)
        except re.error as error:
            raise InputError(
                f"The pattern '{pattern}' is not a regular expression ({error}). Try one like '*/tag/*'."
            ) from None
    parts = ".*".join(map(re.escape, pattern.strip("*").split("*")))
    has_ending = "*" in pattern and not pattern.endswith("*")  # so `*.js` leaves `.json` alone
    return re.compile(parts + (r"(?:\?|$)" if has_ending else ""))


def _matches(patterns: Sequence[re.Pattern[str]], url: str) -> bool:
    if not patterns:
        return False
    from_path = url[len(origin_of(url)) :]
    forms = {url, from_path, unquote(url), unquote(from_path)}
    return any(pattern.search(form) for pattern in patterns for form in forms)
