"""Words that name the same thing, and the kind of value that goes with them.

A field that is not here is still found by its own words, and by nearness in meaning.
"""

import re
import unicodedata
from functools import lru_cache

# Each line is one meaning. A word may have several.
_MEANINGS = {
    "title": """
        title name headline heading caption subject topic product item model titel titre titulo название""",
    "prose": """
        description summary abstract excerpt synopsis snippet teaser intro overview blurb desc beschreibung
        body text content message post comment article
        instructions directions steps method procedure preparation zubereitung
        ingredients materials components zutaten ingredienti ingredientes""",
    "person": """
        author writer byline by creator user username poster member nickname autor auteur автор
        director directed regie режиссер
        artist performer singer band
        cast actors starring stars
        contact agent organizer host speaker instructor""",
    "organisation": """
        brand manufacturer maker make vendor developer marke hersteller marque marca бренд
        company employer organization organisation firm business agency unternehmen entreprise empresa
        publisher imprint verlag editeur
        seller store shop merchant
        team club
        source publication journal""",
    "date": """
        date time datetime published posted created issued released release day datum fecha дата
        updated modified edited
        join joined registered
        deadline until end expires closing
        year jahr annee год""",
    "price": """
        price cost amount fee msrp preis prix precio prezzo prijs cena цена 価格 价格
        salary pay wage compensation gehalt salaire
        shipping delivery postage""",
    "number": """
        rating score stars grade bewertung рейтинг
        reviews ratings votes voters
        comments replies answers responses
        views reads hits plays
        likes upvotes votes points reactions
        rank position place pos
        quantity qty count total
        discount saving off""",
    "measure": """
        weight wt gewicht poids peso вес
        height ht
        size area dimensions surface sqft
        duration length runtime
        distance mileage km miles
        yield yields servings serves portions""",
    "code": """
        id identifier number no code reference ref sku mpn serial nr артикул doi""",
    "place": """
        location place city town region locality where ort lieu ubicacion город 所在地
        address street addr adresse direccion адрес
        country nation land pays страна
        venue""",
    "label": """
        category section department genre type kind class topic subject tag tags cat kategorie categoria
        status state condition outcome result
        availability stock available наличие
        badge label flag ribbon sticker tag
        colour color farbe couleur цвет
        language lang""",
    "barcode": "isbn ean gtin upc barcode",
    "phone": "phone telephone tel mobile telefon telefono телефон",
    "email": "email mail",
    "link": "url link href permalink\nwebsite homepage web site www",
    "image": "image photo picture thumbnail img cover logo bild",
    "": "old was original previous regular former list before compare struck rrp uvp",
}
# What values of each kind say, to compare by meaning.
SAMPLES = {
    "person": "John Smith Maria Garcia David Chen Anna Miller James Sarah Michael Jones",
    "organisation": "Inc Ltd LLC Group Company Corp GmbH Press Systems",
    "place": "London New York California Berlin Texas Street Avenue City Canada France",
    "label": "New Sale Featured Business Technology Sports Science Health News",
    "date": "January March July October Monday Friday ago days",
    "measure": "kg lbs cm inches miles km minutes hours liters",
}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`datePublished` and `Date published:` are both ("date", "published"). Accents are dropped."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return tuple(word.casefold() for word in _WORD.findall(plain))


MEANINGS = [
    (kind, frozenset(words_of(line))) for kind, text in _MEANINGS.items() for line in text.strip().split("\n")
]


@lru_cache(maxsize=4096)
def meanings_of(word: str) -> frozenset[int]:
    """Places in MEANINGS."""
    for form in (word, word.removesuffix("s"), f"{word}s"):
        if found := frozenset(place for place, (_, words) in enumerate(MEANINGS) if form in words):
            return found
    return frozenset()
