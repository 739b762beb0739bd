"""One run's `--fields`: the schema and each site's choices go in, and the table and its evidence come out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sitesift.errors import InputError
from sitesift.extraction.meaning.field import Offer
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.tables.fields.choices import Choice, Choices, plain_site, site_named
from sitesift.tables.fields.fitting import Misfits, fitted, types_wanted
from sitesift.tables.fields.gathering import FIELDS, fields_table
from sitesift.tables.fields.matching import Match, match_fields, site_names
from sitesift.tables.fields.pinning import WRITTEN, Pins, choice_of, take_up_edits
from sitesift.tables.fields.schema import Schema
from sitesift.tables.gate import Failure, fills
from sitesift.tables.hints import Learned
from sitesift.tables.table import Table

_CANDIDATES, _SAMPLE, _SAMPLE_LENGTH = 5, 3, 120


@dataclass(frozen=True, slots=True)
class Candidate:
    """A column that may hold a field."""

    table: str = ""
    column: str = ""
    selector: str = ""
    source: str = ""  # text, link, image, attribute or metadata
    sample: list[str] = field(default_factory=list)
    confidence: float = 0
    evidence: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldChoice(Candidate):
    """What one site gives for one field. Its `column` is empty where the field is blank."""

    name: str
    fill: float = 0  # the share of the site's rows
    pinned: bool = False
    absent: bool = False
    misfits: int = 0  # values that did not fit the schema
    candidates: list[Candidate] = field(default_factory=list)  # the others, the likeliest first


@dataclass(frozen=True, slots=True)
class SiteFields:
    site: str
    rows: int
    page: str  # the address of one of its pages
    fields: list[FieldChoice]

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        fields = [
            FieldChoice(**each | {"candidates": [Candidate(**other) for other in each["candidates"]]})
            for each in saved["fields"]
        ]
        return cls(saved["site"], saved["rows"], saved["page"], fields)


def blanks_of(given: Sequence[str], schema: Schema) -> list[tuple[str, str]]:
    """From SITE:NAME. A site may have a port."""
    if not schema.fields:
        raise InputError("--blank and --choices are for the table of --fields. Name the fields too.")
    blanks = []
    for text in [given] if isinstance(given, str) else given:
        site, _, name = map(str.strip, text.rpartition(":"))
        own = next((each for each in schema.names if each.casefold() == name.casefold()), None)
        if not site or own is None:
            raise InputError(f"Write --blank {text} as SITE:NAME, with one of: {', '.join(schema.names)}.")
        blanks.append((site, own))
    return blanks


class Asking:
    def __init__(
        self,
        schema: Schema,
        choices: Choices,
        blanks: Sequence[tuple[str, str]] = (),
        edited: Sequence[Column] = (),
    ) -> None:
        """`edited` are the fields in the user's order, hidden or typed."""
        self.schema, self.choices, self._edited = schema, choices, edited
        self.sites: list[SiteFields] = []
        self.notes: list[str] = []
        self.missing: list[str] = []  # a line for each --blank that names no site
        self._blanks = list(blanks)
        self._misfits = Misfits()
        self._only = ""
        self._templates: list[Template] = []

    def match(self, learned: Sequence[Learned], names: Sequence[str] = ()) -> list[Match]:
        """`names` are some of the fields, to be looked for in further templates."""
        learned = [each for each in learned if each.pages]
        fields = [each for each in self.schema.fields if not names or each.name in names]
        sites = site_names(learned)
        self._templates += [each.template for each in learned]
        # A template that is given by itself, or one site's saved pages, may go by another name here.
        if len(set(sites)) == 1 == len(self.choices.sites) and not any(each.site for each in learned):
            self._only = next(iter(self.choices.sites))
        for site in dict.fromkeys(sites):
            templates = [each.template for its, each in zip(sites, learned, strict=True) if its == site]
            take_up_edits(self._of(site), [each.name for each in fields], templates)
            for given, name in self._blanks:
                if plain_site(given) == plain_site(site):
                    self._of(site)[name] = Choice(absent=True, pinned=True)
        pages = {id(each.template): each.pages for each in learned}

        def pinned(site: str, template: Template) -> dict[str, Column | None]:
            own = {each.name: self._of(site)[each.name] for each in fields if each.name in self._of(site)}
            return Pins(template, pages[id(template)]).columns(own)

        return match_fields(fields, learned, pinned)

    def _of(self, site: str) -> dict[str, Choice]:
        return self.choices.sites.setdefault(site_named(site, self.choices.sites) or self._only or site, {})

    def table(
        self, matches: Sequence[Match], table_of: Callable[[Match, TableSpec], Table], raw: bool = False
    ) -> Table:
        chosen = {column.id: column.type for column in self._edited if column.type}
        table = fields_table(self.schema.names, matches, table_of, raw, chosen | types_wanted(self.schema))
        if self.schema.document and not raw:
            table, self._misfits = fitted(table, self.schema)
            self.notes += self._misfits.notes()
        return _as_edited(table, self._edited) if self._edited else table

    def settle(self, matches: Sequence[Match], table: Table) -> None:
        """Note what each site gave, in `choices` and in `sites`."""
        homes = {id(spec): template for template in self._templates for spec in template.tables}
        filled = fills(table, self.schema.names)
        firsts = {match.site: match for match in reversed(matches)}
        for site, match in sorted(firsts.items()):
            choices, fields = self._of(site), []
            for name in self.schema.names:
                choice, offer = choices.get(name, Choice()), match.taken.get(name)
                if offer and (choice.taught or not choice.pinned):
                    now = choice_of(homes[id(offer.spec)], offer.spec, offer.column)
                    choice = replace(now, pinned=choice.pinned, taught=choice.taught)
                elif not offer and choice.pinned and choice.place:
                    self.notes.append(f"{site}: {name} is pinned to {choice.place}, which finds nothing.")
                choices[name] = choice if offer or choice.pinned else Choice()
                fill = filled[site].share(name) if site in filled else 0
                fields.append(self._reported(name, match, choices[name], fill))
            for offer_name, offer in (
                pair for each in matches if each.site == site for pair in each.taken.items()
            ):
                homes[id(offer.spec)].notes.setdefault(WRITTEN, {})[offer_name] = choices[offer_name].place
            self.sites.append(
                SiteFields(site, filled[site].rows if site in filled else 0, match.pages[0].url, fields)
            )
        self.missing = [
            f"--blank {site}:{name} names no site of these pages. They are: {', '.join(sorted(firsts))}."
            for site, name in self._blanks
            if site_named(site, firsts) is None
        ]

    def lost_pins(self) -> list[Failure]:
        """The pinned choices that find nothing on any row of their site."""
        return [
            Failure(site.site, FIELDS, each.name, 0, site.rows)
            for site in self.sites
            for each in site.fields
            if each.pinned and not (each.absent or each.fill or each.misfits) and site.rows > 1
        ]

    def _reported(self, name: str, match: Match, choice: Choice, fill: float) -> FieldChoice:
        offer = match.taken.get(name)
        others = [each for each in match.offers.get(name, ()) if not offer or each.column is not offer.column]
        taken = _candidate(offer) if offer else Candidate(selector=choice.selector)
        return FieldChoice(
            *(getattr(taken, key) for key in Candidate.__slots__),
            name=name,
            fill=round(fill, 3),
            pinned=choice.pinned,
            absent=choice.absent,
            misfits=self._misfits.counts[match.site, name],
            candidates=[_candidate(each) for each in others if each.values][:_CANDIDATES],
        )


def _as_edited(table: Table, edited: Sequence[Column]) -> Table:
    """A column such as `price_currency` goes with its field."""
    places = {column.id: (place, column) for place, column in enumerate(edited)}
    columns, own = [], (len(places), Column("", ""))
    for column in table.columns:
        own = places.get(column.id) or (own if column.id[0] != "_" else (len(places), Column("", "")))
        chosen = own[1].type if column.id in places else None
        columns.append((own[0], replace(column, hidden=own[1].hidden, chosen=chosen)))
    return replace(table, columns=tuple(column for _, column in sorted(columns, key=lambda pair: pair[0])))


def _candidate(offer: Offer) -> Candidate:
    sample = [value[:_SAMPLE_LENGTH] for value in list(dict.fromkeys(offer.values))[:_SAMPLE]]
    column, confidence = offer.column, round(float(offer.confidence), 3)
    return Candidate(
        offer.spec.name, column.name, column.selector, column.source, sample, confidence, list(offer.evidence)
    )
