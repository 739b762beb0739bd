"""Pages that say that they are copies of another: by `rel=canonical`, or as its translation."""

from collections.abc import Callable

from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.scope import Scope
from sitesift.page.sameness import same_page, shown_by
from sitesift.store import Store, StoredPage
from sitesift.store.addresses import Address
from sitesift.urls import host_of, parameters_of, split_paging, url_key


class Copies:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._scope = store, scope
        self._stand_ins: dict[str, int] = store.setting("canonicals", {})  # by a canonical URL's key
        self._languages: dict[str, str] = store.setting("languages", {})  # of each host's start page

    def save(self) -> None:
        self._store.set_setting("canonicals", self._stand_ins)
        self._store.set_setting("languages", self._languages)

    def note_stored(self, address: Address, facts: PageFacts, *, is_start: bool) -> None:
        """Until its canonical URL has been fetched, a page stands for it."""
        if is_start and facts.language:
            self._languages.setdefault(host_of(address.url), facts.language)
        if (canonical := self._canonical(facts)) and self._scope.has_url(canonical):
            self._stand_ins.setdefault(url_key(canonical), address.id)

    def is_canonical(self, address: Address) -> bool:
        """Whether a stored page names it so."""
        return address.key in self._stand_ins

    def original_of(
        self, address: Address, facts: PageFacts, read: Callable[[StoredPage], PageFacts]
    ) -> int | None:
        """The stored page that shows the same item. Page 2 of a list is no copy, whatever it says."""
        canonical = self._canonical(facts)
        if not (canonical or self.is_canonical(address)) or address.role not in ("page", "guest"):
            return None
        url = canonical or address.url
        page = self._store.page_at(url)
        if not page or page.gone:
            page = self._store.page(self._stand_ins.get(url_key(url), 0))
        if not page or page.gone or page.id == address.id:
            return None
        numbers = {part.number if (part := split_paging(each)) else 1 for each in (address.url, page.url)}
        own = [name for name, _ in parameters_of(address.url)] or address.key.split("/")[1:2]
        if len(numbers) > 1 or self._scope.include_mentions(address.url, set(own) - set(page.url.split("/"))):
            return None
        is_same = same_page(shown_by(facts.page), shown_by(read(page).page), declared=True)
        return page.id if is_same else None

    def _canonical(self, facts: PageFacts) -> str | None:
        if facts.translations and facts.language != (
            language := self._languages.get(host_of(facts.page.url), "")
        ):
            named = facts.translations.get(language) or facts.translations.get(language.partition("-")[0])
            if named and url_key(named) != url_key(facts.page.url):
                return named
        return facts.canonical
