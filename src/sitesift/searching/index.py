"""An up-to-date index, open for reading."""

import math
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import tantivy

from sitesift.models import OnProgress
from sitesift.page.stop_words import is_stop_word
from sitesift.page.words import stem, without_accents
from sitesift.searching.manifest import Manifest, index_folder
from sitesift.searching.vocabulary import marked, term_codes
from sitesift.store.store import Store


@dataclass(frozen=True, slots=True)
class Word:
    """Something sought, and the terms that it is in the index: one for each language or spelling."""

    text: str
    terms: dict[str, int]  # each with the number of pages that have it

    @property
    def pages(self) -> int:
        return sum(self.terms.values())

    @property
    def codes(self) -> list[int]:
        return list(term_codes(self.terms))


# Staying open saves a query a third of its time. But Windows could then not delete the collection.
@lru_cache(maxsize=0 if sys.platform == "win32" else 2)
def _searcher(build: Path, sequence: int) -> tantivy.Searcher:
    index = tantivy.Index.open(str(build))
    index.config_reader("manual")  # else a thread polls the folder
    return index.searcher()


class Index:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.version = f"{manifest.build}-{manifest.sequence}"
        self.statistics = manifest.statistics
        self.searcher = _searcher(folder.absolute() / manifest.build, manifest.sequence)

    @classmethod
    def open(cls, store: Store, on_progress: OnProgress) -> Self:
        manifest = Manifest.read(store)
        if manifest and manifest.is_current(store):
            try:
                return cls(index_folder(store), manifest)
            except ValueError:
                manifest.withdraw(store)
        from sitesift.searching.indexing import update_index  # most queries need no HTML parser

        return cls(index_folder(store), update_index(store, on_progress))

    def word(self, text: str) -> Word:
        """`text` is one of `page.words.words`."""
        bare = without_accents(text)
        forms = [
            marked(stem(form, language), language)
            for language in self.statistics.languages
            for form in {text, bare}
        ]
        forms += [
            pair.partition("=")[2] for pair, _ in self.searcher.terms_with_prefix("spellings", f"{bare}=")
        ]
        return self.known(text, forms, ("content", "anchors"))

    def known(self, text: str, terms: list[str], fields: tuple[str, ...]) -> Word:
        counts = {
            term: max(self.searcher.doc_freq(field, term) for field in fields) for term in sorted(set(terms))
        }
        return Word(text, {term: pages for term, pages in counts.items() if pages})

    def is_stop_word(self, word: str) -> bool:
        return is_stop_word(word, *self.statistics.languages[:1])

    def rarity(self, pages: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self.statistics.pages - pages, 0) + 0.5) / (pages + 0.5))
