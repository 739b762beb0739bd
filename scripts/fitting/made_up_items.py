"""Small plain sites whose every value has a known meaning, to fit on beside the real ones.

Real pages are large and busy, and few of those that are labelled show jobs, events or property.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass

# For each field: its kind of value, its labels in English, German, French and Spanish, and its classes.
# A field that a reader knows without either has "-" among its classes.
_FIELDS = """
price | money | Price/Our price/Now; Preis; Prix; Precio | price amount product-price cost current - -
old_price | dearer | Was/RRP/List price; UVP/statt; Ancien prix; Antes | old-price was compare-at -
unit_price | per_unit | Unit price; Grundpreis; Prix au kilo; Precio por kg | unit-price base-price price -
instalment | per_month | Finance; Ratenzahlung; Financement; Cuotas | finance monthly price -
saving | saved | You save; Ersparnis; Économie; Ahorro | saving discount -
shipping | cheap | Shipping/Delivery; Versand; Livraison; Envío | shipping delivery
sku | code | SKU/Item no./Product code/Code; Artikelnummer; Référence; Código | sku product-code
isbn | barcode | ISBN/ISBN-13; ISBN; ISBN; ISBN | isbn
brand | firm | Brand/Brand name/Manufacturer/Maker; Marke/Hersteller; Marque; Marca | brand vendor manufacturer
availability | stock | Availability/Stock; Verfügbarkeit; Disponibilité; Disponibilidad | stock availability -
rating | rating | Rating; Bewertung; Note; Valoración | rating stars score
review_count | count:reviews | Reviews; Bewertungen; Avis; Opiniones | review-count reviews -
colour | word | Colour/Color; Farbe; Couleur; Color | colour color
material | word | Material; Material; Material; Material | material
weight | unit:kg | Weight; Gewicht; Poids; Peso | weight
category | word | Category/Section; Kategorie; Catégorie; Categoría | category cat
description | sentence | Description; Beschreibung; Description; Descripción | description summary desc - -
body | prose | Text; Text; Texte; Texto | content body text message - -
author | person | Author/By/Posted by; Autor/Von; Auteur/Par; Autor/Por | author byline user username
date | date | Date/Published/Posted; Datum; Date/Publié le; Fecha | date published posted-on - -
updated | date | Updated/Last modified; Aktualisiert; Mis à jour; Actualizado | updated modified
joined | date | Joined/Registered; Registriert; Inscrit; Registrado | joined
deadline | date | Deadline/Closing; Frist; Fin; Hasta | deadline
comments | count:comments | Comments/Replies; Kommentare; Commentaires; Comentarios | comments replies -
points | count:points | Points/Votes; Punkte; Points; Puntos | points score votes -
views | count:views | Views; Aufrufe; Vues; Vistas | views -
total_time | minutes | Total time/Ready in/Total; Gesamtzeit; Temps total; Tiempo total | total-time
prep_time | minutes | Prep time/Prep; Arbeitszeit; Prep; Prep | prep-time
cook_time | minutes | Cook time/Cook; Kochzeit; Cuisson; Cocción | cook-time
servings | few | Serves/Servings; Portionen; Personnes; Raciones | servings yield
company | firm | Company/Employer; Unternehmen/Arbeitgeber; Entreprise; Empresa | company employer
location | town | Location/City; Ort/Standort; Lieu/Ville; Ubicación | location city place
salary | wage | Salary/Pay; Gehalt; Salaire; Salario | salary pay
venue | firm | Venue; Veranstaltungsort; Salle; Sala | venue
time | clock | Time; Uhrzeit; Heure; Hora | time -
organizer | firm | Organizer; Veranstalter; Organisateur; Organizador | organizer
bedrooms | few | Bedrooms/Beds; Schlafzimmer; Chambres; Dormitorios | bedrooms beds
bathrooms | few | Bathrooms/Baths; Badezimmer; Bathrooms; Baños | bathrooms
area | unit:m² | Area/Floor area; Wohnfläche; Surface; Superficie | area
status | word | Status/State; Status; Statut; Estado | status state
assignee | person | Assignee; Assignee; Assignee; Assignee | assignee
publisher | firm | Publisher; Verlag; Éditeur; Editorial | publisher
pages | few | Pages; Seiten; Pages; Páginas | pages
phone | phone | Phone/Tel; Telefon; Téléphone; Teléfono | phone tel
"""  # noqa: E501 (a row of the table reads best whole)
# The fields of each kind of thing. Those before the bar are nearly always there.
_THINGS = [
    "price | old_price sku brand availability rating review_count colour material weight description",
    "price | unit_price instalment saving shipping old_price description",
    "price | unit_price instalment availability",
    "price | sku description colour category weight",
    "author date | updated category comments views body description",
    "description | date category author",
    "brand price | old_price review_count availability",
    "author | comments views points",
    "author points | comments date",
    "body |",
    "| total_time prep_time cook_time servings author rating review_count description",
    "company location | salary date deadline description",
    "date | venue location time price organizer description",
    "price | location bedrooms bathrooms area description phone",
    "author | price isbn publisher pages date rating description",
    "status | author assignee date updated comments body",
    "| colour material weight location phone description",
    "| description body",
    "description |",
    "old_price price | saving availability",
    "instalment price |",
    "unit_price price |",
]
_POST = "author body | date joined"
# How a site dresses up a class.
_STYLINGS = [
    ["{}"],
    ["{}"],
    ["card__{}", "card__{} card__meta"],
    ["product-{}", "item-{}", "card-text-{}"],
    ["{} font-size-sm", "text-color-muted {}", "{} body-small", "{} type-label"],
]
_LANGUAGES = ("en", "de", "fr", "es")
_WORDS = (
    "alder brass copper desk elm floor glass hall ivory jade kiln linen marble night oak pine quiet river "
    "stone table under valley winter yellow harbour morning garden engine paper bridge cloud lamp stool"
).split()
_FIRST_NAMES = "Ana Tom Ivy Max Joy Sam Lena Omar Ruth Piet Nora Ravi".split()
_TOWNS = ["Leeds", "Lyon", "Bremen", "Austin, TX", "Porto", "Remote", "Oslo, Norway", "New York", "Madrid"]
_MONTHS = "January March April May June August September November".split()
_OTHERS = ["Related", "You may also like", "More like this", "Customers also bought"]
_DECLARED = {
    "sku": "sku", "brand": "brand", "description": "description", "author": "author", "venue": "location",
    "organizer": "organizer", "publisher": "publisher", "isbn": "isbn", "colour": "color",
    "company": "hiringOrganization", "area": "floorSize", "bedrooms": "numberOfBedrooms",
}  # fmt: skip

# As a catalogue has them that was filled by a program.
_TERSE = {
    "firm": ["Works {}", "Firm {}", "Studio {}"],
    "person": ["u{}", "Member {}", "writer{}"],
    "code": ["K{}", "A-{}", "{}0"],
    "sentence": ["Lot {} of our range.", "About number {}"],
    "town": ["Town {}"],
}

Record = dict[str, str]


@dataclass(frozen=True)
class Shown:
    """How one site shows one field."""

    name: str
    kind: str
    label: str
    css: str
    tag: str
    share: float  # of the records that have it


class ItemWriter:
    def __init__(self, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.language = chance.choice([0, 0, 0, 0, 1, 2, 3])
        self.is_post = chance.random() < 0.08
        usual, _, others = (_POST if self.is_post else chance.choice(_THINGS)).partition("|")
        names = [name for name in usual.split() if chance.random() < 0.93]
        names += chance.sample(others.split(), chance.randint(0, min(5, len(others.split()))))
        # A label says what its value is, whatever else the page holds.
        self.is_fact_sheet = not self.is_post and chance.random() < 0.25
        if self.is_fact_sheet:
            names = chance.sample(sorted(_TABLE), chance.randint(2, 8))
        if chance.random() < 0.6:
            chance.shuffle(names)
        self.is_table = self.is_fact_sheet or chance.random() < 0.2
        self.labelling = chance.choice([0, 0, 0.3, 0.6, 1])
        self.styling = chance.choice(_STYLINGS)
        self.has_relative_dates = chance.random() < 0.2
        self.fields = [self._shown(name) for name in names]
        self.money = chance.choice(["${:.2f}", "£{:.2f}", "{:.2f} €", "€{:.0f}", "${:.0f}", "{:.2f} EUR"])
        self.day = chance.choice(["{m} {d}, {y}", "{d} {m} {y}", "{y}-{n:02}-{d:02}", "{d:02}.{n:02}.{y}"])
        self.pair = chance.choice(
            [
                "<p>{0}: {1}</p>",
                "<p><b>{0}:</b> {1}</p>",
                "<ul><li>{0}: {1}</li></ul>",
                "<dl><dt>{0}</dt><dd>{1}</dd></dl>",
                "<table><tr><th>{0}</th><td>{1}</td></tr></table>",
                "<div><span>{0}</span> <span>{1}</span></div>",
            ]
        )
        self.has_terms = names == ["description"] and chance.random() < 0.7  # as a manual's entries have
        self.has_handles = chance.random() < 0.3
        self.is_terse = chance.random() < 0.2
        self.numbered = chance.choice(["", "", "", " {}"])
        self.heading = chance.choice(
            ["<h2>{}</h2>", "<h3>{}</h3>", "{}", "<span class=name>{}</span>", "<b>{}</b>"]
        )

    def _shown(self, name: str) -> Shown:
        chance = self.chance
        kind, labels, classes = _TABLE[name]
        label = chance.choice(labels.split("; ")[self.language].split("/"))
        css = chance.choice(classes.split())
        is_prose = kind in ("sentence", "prose")
        if self.is_table or chance.random() < self.labelling * (0.2 if is_prose else 1):
            css = chance.choice([css, "-", "-"])
        else:
            label = ""
        share = 0.7 if name in ("old_price", "saving") else chance.choice([1, 1, 1, 0.8])
        tag = chance.choice(["p", "div"] if is_prose else ["p", "div", "span"])
        if css != "-" and kind in ("firm", "person", "word", "town") and chance.random() < 0.25:
            css += "-name"
        css = chance.choice(self.styling).format(css) if css != "-" else ""
        return Shown(name, kind, label, css, tag, share)

    def words(self, least: int, most: int) -> str:
        return " ".join(self.chance.sample(_WORDS, self.chance.randint(least, most)))

    def value(self, kind: str, price: float) -> str:
        chance = self.chance
        kind, _, unit = kind.partition(":")
        factor = {"money": 1, "dearer": chance.uniform(1.1, 1.7), "saved": 0.2, "per_month": 1 / 12}.get(kind)
        if kind in ("per_unit", "cheap", "wage"):
            factor = {"per_unit": chance.choice([0.3, 0.5, 2, 4]), "cheap": 4.95 / price, "wage": 300}[kind]
        if factor:
            return self.money.format(price * factor)
        parts = {"y": chance.randint(2015, 2026), "d": chance.randint(13, 28), "n": chance.randint(1, 12)}
        values = {
            "date": self.day.format(m=chance.choice(_MONTHS), **parts),
            "code": f"{self.words(1, 1)[:2].upper()}-{chance.randint(10, 9999)}",
            "barcode": f"978{chance.randint(10**9, 10**10 - 1)}",
            "firm": self.words(1, 2).title() + chance.choice(["", " Ltd", " & Co"]),
            "person": self.person(),
            "town": chance.choice(_TOWNS),
            "word": chance.choice(_WORDS[:6]).title(),
            "stock": chance.choice(["In stock", "In stock", "Sold out", "Out of stock", "Only 3 left"]),
            "rating": f"{chance.uniform(2, 5):.1f}",
            "count": str(chance.randint(2, 900)),
            "few": str(chance.randint(1, 6)),
            "unit": f"{chance.randint(2, 140)} {unit}",
            "minutes": f"{chance.randint(1, 11) * 5} min",
            "clock": f"{chance.randint(10, 22)}:{chance.choice(['00', '30'])}",
            "phone": f"+44 20 {chance.randint(1000, 9999)} {chance.randint(1000, 9999)}",
            "sentence": self.words(5, 22).capitalize() + ".",
            "prose": " ".join(self.words(6, 25).capitalize() + "." for _ in range(chance.randint(1, 5))),
        }
        if kind == "date" and self.has_relative_dates:
            return f"{chance.randint(2, 11)} {chance.choice(['mins', 'hours', 'days', 'months'])} ago"
        if self.is_terse and kind in _TERSE:
            return random.Random(self.pair + self.day).choice(_TERSE[kind]).format(chance.randint(0, 40))
        return values[kind]

    def person(self) -> str:
        name = self.chance.choice(_FIRST_NAMES)
        if self.has_handles:
            return f"{name.lower()}{self.chance.randint(1, 99)}"
        return f"{name} {self.words(1, 1).title()}"

    def record(self) -> Record:
        price = self.chance.randint(300, 90000) / 100
        record = {each.name: self.value(each.kind, price) for each in self.fields}
        record |= {each.name: "" for each in self.fields if self.chance.random() > each.share}
        title = self.words(1, 4).title() + self.numbered.format(self.chance.randint(1, 999))
        if self.has_terms:
            title = ("--" if self.numbered else "") + self.words(1, 2).replace(" ", "_")
        return record if self.is_post else {"title": title} | record

    def markup(self, field: Shown, value: str) -> str:
        css = f' class="{field.css}"' if field.css else ""
        wording = {
            "per_unit": ["{} / kg", "({} per 100 g)", "1 kg = {}", "{}/l"],
            "per_month": [
                "From {} a month",
                "or {}/mo",
                "12 payments of {}",
                "{} per month",
                "{}/mo for a year",
            ],
            "saved": ["Save {}", "{} off"],
            "dearer": ["<del>{}</del>", "<s>{}</s>", "Was {}"],
            "person": ["{}", "{}", "by {}"] if field.name == "author" else ["{}"],
            "count:reviews": ["{} reviews", "({} reviews)"],
            "count:comments": ["{} comments"],
            "count:views": ["{} views"],
            "count:points": ["{} points"],
        }.get(field.kind, ["{}"])
        if field.label:
            return self.pair.format(field.label, f"<span{css}>{value}</span>" if css else value)
        own = random.Random(f"{field}{self.pair}{self.money}")
        if own.random() < 0.4:
            value = f"<span{own.choice(['', ' class=price']) * (field.kind[:4] == 'per_')}>{value}</span>"
        return f"<{field.tag}{css}>{own.choice(wording).format(value)}</{field.tag}> "

    def values(self, record: Record) -> str:
        return "".join(self.markup(each, record[each.name]) for each in self.fields if record[each.name])

    def listed(self, records: list[Record]) -> str:
        titles = [
            f"<a href=/item/{self.chance.randrange(10**5)}>{each['title']}</a>" if "title" in each else ""
            for each in records
        ]
        if self.has_terms:
            term = random.Random(self.day + self.money).choice(
                ["{}", "<code>{}</code>", "<code class=name>{}</code>"]
            )
            entries = (
                f"<dt>{term.format(each['title'])}</dt><dd>{self.values(each)}</dd>" for each in records
            )
            return f"<dl>{''.join(entries)}</dl>"
        if not self.is_table:
            cards = zip(titles, records, strict=True)
            return (
                "<ul>"
                + "".join(f"<li>{self.heading.format(t) * bool(t)}{self.values(r)}</li>" for t, r in cards)
                + "</ul>"
            )
        first = random.Random(self.pair + self.day).choice(["Name", "Title", "Item", "Summary", ""])
        head = "".join(f"<th>{each}</th>" for each in (first, *(field.label for field in self.fields)))
        rows = (
            "".join(f"<td>{each}</td>" for each in (title, *(record[field.name] for field in self.fields)))
            for title, record in zip(titles, records, strict=True)
        )
        return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def site(self) -> Iterator[tuple[str, list[Record]]]:
        """Each page, with its records."""
        chance = self.chance
        title = chance.choice(["{}", "{} | Example", "Example", "", "Example - {}"])
        frame = chance.choice(["{}", "<main>{}</main>", "<div class=page>{}</div>", "<article>{}</article>"])
        if chance.random() < 0.7:
            frame = f"<nav><a href=/>Home</a> <a href=/about>About</a></nav>{frame}<footer>© Example</footer>"
        start = f"<!doctype html><html lang={_LANGUAGES[self.language]}><meta charset=utf-8>"
        if self.is_post or self.has_terms or (not self.is_fact_sheet and chance.random() < 0.45):
            records = [self.record() for _ in range(chance.choice([4, 6, 12]))]
            yield f"{start}<title>{title.format('All')}</title>{frame.format(self.listed(records))}", records
            return
        has_others, is_declared = chance.random() < 0.3, chance.random() < 0.25
        others = f"<section><h2>{chance.choice(_OTHERS)}</h2>{{}}</section>"
        unshown = [name for name in _DECLARED if is_declared and chance.random() < 0.4]
        tag = chance.choice(["h1", "h1", "h1", "h1", "h2"])
        for _ in range(chance.choice([1, 2, 3, 4])):
            record = self.record()
            shown = {name: value * (name not in unshown) for name, value in record.items()}
            body = f"<{tag}>{record['title']}</{tag}>{self.values(shown)}"
            if has_others:
                body += others.format(self.listed([self.record() for _ in range(3)]))
            declared = {"@type": "Thing", "name": record["title"]}
            declared |= {key: record[name] for name, key in _DECLARED.items() if record.get(name)}
            script = f'<script type="application/ld+json">{json.dumps(declared)}</script>' * is_declared
            yield (
                f"{start}<title>{title.format(record['title'])}</title>{script}{frame.format(body)}",
                [record],
            )


_TABLE = {name: rest for name, *rest in (line.split(" | ") for line in _FIELDS.strip().splitlines())}
