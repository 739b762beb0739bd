"""The words that markup uses for things. Classes are in English whatever the page's language."""

from functools import lru_cache

from sitesift.extraction.markup.features import is_opaque, words_of
from sitesift.extraction.markup.outline import Marks

# A role, and the words of a class that give it.
_ROLES = {
    "title": "title headline heading name subject",
    "description": "description desc summary excerpt snippet abstract teaser blurb "
    "intro dek standfirst synopsis",
    "body": "body message content post comment article prose",
    "author": "author byline user username poster creator",
    "date": "date time datetime timestamp published posted updated",
    "price": "price cost amount money",
    "brand": "brand vendor manufacturer maker",
    "category": "category categories cat genre topic kicker eyebrow",
    "location": "location address place venue city locality region country",
    "reviews": "reviews review ratings",
    "rating": "rating stars",
    "badge": "badge badges flag ribbon sticker",
}
ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
# Other words that fields are commonly called by. A class that has one is a name, not a style.
FIELD_WORDS = frozenset(
    "subtitle pay score rank votes likes views replies comments tag tags sku isbn code availability "
    "stock street phone email website company employer organizer salary team position year type "
    "status size color colour weight volume unit quantity duration publisher director artist model "
    "version discount saving shipping delivery points ingredients instructions signature language "
    "condition source level area handle".split()
)
# Words that records are commonly called by.
THINGS = frozenset(
    "product article post job event result review comment quote team player book movie film game offer "
    "listing recipe course member method question answer car hotel restaurant paper project store story "
    "message ticket video episode".split()
)


@lru_cache(maxsize=8192)
def class_words(features: Marks) -> tuple[tuple[str, ...], ...]:
    """The words of each class that a person wrote.

    Of `card__title`, only the part that is the element's own.
    """
    kept = (
        f for f in sorted(features) if not is_opaque(f) and not (f[0] == "." and any(c in f for c in ":[/("))
    )
    return tuple(
        words
        for f in kept
        if (words := words_of(f.partition("=")[2] or f.rpartition("__")[2].partition("--")[0]))
    )


@lru_cache(maxsize=8192)
def class_roles(features: Marks) -> frozenset[str]:
    return frozenset(
        ROLE_OF[word] for words in class_words(features) for word in words[-2:] if word in ROLE_OF
    )


def names_a_field(features: frozenset[str]) -> bool:
    """A class calls it a short value of a known kind, such as an address or tags."""
    if class_roles(features) - {"body", "title"}:
        return True
    return any(len(words) < 3 and not FIELD_WORDS.isdisjoint(words) for words in class_words(features))
