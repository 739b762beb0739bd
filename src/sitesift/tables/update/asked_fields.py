"""`--fields` in a collection: which kinds of page may hold them, and their one table."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sitesift.extraction.meaning.field import Offer
from sitesift.extraction.schema import TableSpec
from sitesift.tables.fields import Match
from sitesift.tables.fields.asking import Asking
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.hints import Learned
from sitesift.tables.kinds import Kind
from sitesift.tables.table import Table, unused_name
from sitesift.tables.update.item_changes import Watched
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.sheets import Sheet


def find_fields(
    fields: Asking, sheets: Sequence[Sheet], with_pages: Callable[[Sequence[Kind]], list[Learned]]
) -> list[Match]:
    """An item's own page is asked first, and the list that leads to it for what the page lacks."""
    joined = {
        sheet: sheet.details for sheet in sheets if sheet.details and sheet.join and sheet.join.replaces
    }
    kinds = (kind for sheet in sheets for kind in joined.get(sheet, sheet.source).table.designs)
    matches = fields.match(with_pages([*dict.fromkeys(kinds)]))
    for sheet, details in joined.items():
        own = next((match for match in matches if _is_design(details, match.spec)), None)
        if own and (missing := [name for name in fields.schema.names if name not in own.taken]):
            lead = sheet.source.table.lead
            for match in (
                fields.match(with_pages([lead]), missing) if lead not in details.table.designs else ()
            ):
                offers = {
                    n: offer for n, offer in match.taken.items() if _is_design(sheet.source, offer.spec)
                }
                own.taken |= offers
                for name, others in match.offers.items():
                    own.offers[name] = sorted(
                        [*own.offers.get(name, ()), *others], key=lambda o: -o.confidence
                    )
                own.note += "".join(f" From its list: {n} from {o.column.name}." for n, o in offers.items())
    return matches


def gather_fields(
    fields: Asking, matches: Sequence[Match], sheets: Sequence[Sheet], tables: Sequence[Table]
) -> Table | None:
    by_id = {table.id: table for table in tables}

    def table_of(spec: TableSpec) -> Table | None:
        sheet = sheet_of(spec, sheets)
        return by_id.get(sheet.spec.id) if sheet else None

    def as_published(offer: Offer, match: Match) -> Offer:
        sheet, id = sheet_of(offer.spec, sheets), _column_id(offer, sheets)
        column = next((c for c in sheet.spec.columns if c.id == id), offer.column) if sheet else offer.column
        is_joined = sheet is sheet_of(match.spec, sheets)
        return replace(offer, spec=match.spec if is_joined else offer.spec, column=column)

    usable = [
        replace(match, taken={name: as_published(offer, match) for name, offer in match.taken.items()})
        for match in matches
        if match.taken and all(table_of(spec) is not None for spec in match.specs)
    ]
    published = {id(spec): table for m in usable for spec in m.specs if (table := table_of(spec)) is not None}
    table = fields.table(usable, lambda _, spec: published[id(spec)])
    fields.settle(matches, table)
    return replace(table, name=unused_name(table.name, {each.name for each in tables})) if usable else None


def watched_fields(matches: Sequence[Match], sheets: Sequence[Sheet]) -> list[Watched]:
    """Changes are listed under the fields' names."""
    columns: dict[Sheet, dict[str, str]] = {}
    for match in matches:
        for name, offer in match.taken.items():
            if sheet := sheet_of(offer.spec, sheets):
                columns.setdefault(sheet, {})[_column_id(offer, sheets)] = name
    return [Watched(sheet, FIELDS, named) for sheet, named in columns.items()]


def sheet_of(spec: TableSpec, sheets: Sequence[Sheet]) -> Sheet | None:
    """The one that has all of its rows."""
    own = (sheet for sheet in sheets if not sheet.stands_beside)
    return next((sheet for sheet in own if any(_is_design(each, spec) for each in sheet.sources)), None)


def _is_design(table: TableItems, spec: TableSpec) -> bool:
    return any(design.spec is spec for design in table.table.designs.values())


def _column_id(offer: Offer, sheets: Sequence[Sheet]) -> str:
    sheet = sheet_of(offer.spec, sheets)
    sources = [each for each in sheet.sources if _is_design(each, offer.spec)] if sheet else []
    return sheet.column_ids(sources[0]).get(offer.column.name, "") if sheet and sources else ""
