"""What each site of a collection gives for `--fields`, and correcting that."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sitesift.api.publishing import current_tables, editing
from sitesift.errors import InputError
from sitesift.extraction.edits import find
from sitesift.extraction.reshaping import remove_column
from sitesift.extraction.schema import Column
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store
from sitesift.tables.fields.asking import FieldChoice, SiteFields
from sitesift.tables.fields.choices import Choice, Choices, site_named
from sitesift.tables.fields.pinning import WRITTEN, choice_of, taught_column
from sitesift.tables.fields.saved import choices_folder, saved_sites
from sitesift.tables.hints import NEWLY_TAUGHT
from sitesift.tables.kinds import Kind
from sitesift.tables.update.catalogue import Catalogue


def list_fields(folder: str | Path) -> list[SiteFields]:
    """For each site and field: the column taken, its evidence and fill, and the other candidates."""
    current_tables(Path(folder))
    with Store.open(folder) as store:
        return saved_sites(store)


def pin_field(
    folder: str | Path,
    site: str,
    name: str,
    *,
    column: str = "",
    selector: str = "",
    on_progress: OnProgress = no_progress,
) -> FieldChoice:
    """Read a site's field from this column, or by this selector. With neither, keep its present one."""

    def choose(kinds: list[Kind], its: SiteFields, field: FieldChoice) -> Choice:
        own = [field.table, *(each.table for each in (*field.candidates, *its.fields))]
        tables = [(kind.template, spec) for kind in kinds for spec in kind.template.tables]
        tables.sort(key=lambda pair: own.index(pair[1].name) if pair[1].name in own else len(own))
        if selector:
            try:
                Choice(selector.strip()).recipe()
            except ValueError as error:
                raise InputError(f"{error}.") from None
            return Choice(
                selector.strip(), rows=choice_of(*tables[0], tables[0][1].columns[0]).rows, pinned=True
            )
        if not (column or field.column):
            raise InputError(f"{its.site} has no column for {field.name}. Give a column or a selector.")
        chosen = find([each for _, spec in tables for each in spec.columns], column or field.column, "column")
        home = next(pair for pair in tables if any(each is chosen for each in pair[1].columns))
        return replace(choice_of(*home, chosen), pinned=True)

    return _change(Path(folder), site, name, choose, on_progress)


def blank_field(
    folder: str | Path, site: str, name: str, on_progress: OnProgress = no_progress
) -> FieldChoice:
    """That site has no such field."""
    return _change(Path(folder), site, name, lambda *_: Choice(absent=True, pinned=True), on_progress)


def unpin_field(
    folder: str | Path, site: str, name: str, on_progress: OnProgress = no_progress
) -> FieldChoice:
    """Forget what was chosen, taught or blanked, and let the field be looked for afresh."""

    def choose(kinds: list[Kind], _: SiteFields, field: FieldChoice) -> Choice:
        for template in (kind.template for kind in kinds):
            template.notes.get("fields", {}).pop(field.name, None)
            if taught := taught_column(template, field.name):
                remove_column(template, *taught)
        return Choice()

    return _change(Path(folder), site, name, choose, on_progress)


def _change(
    folder: Path,
    site: str,
    name: str,
    choose: Callable[[list[Kind], SiteFields, FieldChoice], Choice],
    on_progress: OnProgress,
) -> FieldChoice:
    its, field = _named(list_fields(folder), site, name)
    with editing(folder, on_progress, corrected=[field.name]) as (store, catalogue):
        kinds, choices = _kinds_of(its, catalogue), Choices.load(choices_folder(store))
        choice = choose(kinds, its, field)
        choices.sites.setdefault(site_named(its.site, choices.sites) or its.site, {})[field.name] = choice
        for notes in (kind.template.notes for kind in kinds):
            notes.pop(NEWLY_TAUGHT, None)
            notes.get(WRITTEN, {}).pop(field.name, None)
        choices.save()
    return _named(list_fields(folder), site, name)[1]


def _named(sites: list[SiteFields], site: str, name: str) -> tuple[SiteFields, FieldChoice]:
    if not sites:
        raise InputError(
            "This collection has no table of fields. Make one with: sitesift harvest DIR --fields A,B"
        )
    names = {each.site: each for each in sites}
    if (own := site_named(site, names)) is None:
        raise InputError(f"There is no site {site!r}. Choose from: {', '.join(names)}.")
    fields = {each.name: each for each in names[own].fields}
    return names[own], fields[find([Column(each, each) for each in fields], name, "field").name]


def _kinds_of(site: SiteFields, catalogue: Catalogue) -> list[Kind]:
    """Saved pages that do not name their site are known by their tables."""
    tables = {each.table for field in site.fields for each in (field, *field.candidates)}
    named = [kind for kind in catalogue.kinds if kind.site == site.site]
    unnamed = [kind for kind in catalogue.kinds if not kind.site]
    return named or [k for k in unnamed if any(spec.name in tables for spec in k.template.tables)] or unnamed
