"""Which of a site's fields a person or an agent should look at first."""

from sitesift.tables.fields.asking import FieldChoice, SiteFields
from sitesift.wording import counted

# A field is taken from a confidence of 0.55. Up to this, it is worth a look.
TRUSTED = 0.8
WELL_FILLED = 0.5


def doubt_of(field: FieldChoice) -> str:
    """Why it may be wrong, or nothing. What the user chose is in doubt only if it has stopped working."""
    if field.absent:
        return ""
    if field.misfits:
        return f"{counted(field.misfits, 'value')} did not fit"
    if field.pinned:
        return "" if field.fill else "its pinned place gives nothing"
    if not field.column:
        return "no sure match" if field.candidates else "not found"
    if field.confidence < TRUSTED:
        return "an unsure match"
    return "mostly blank" if field.fill < WELL_FILLED else ""


def doubtful_first(sites: list[SiteFields]) -> list[SiteFields]:
    return sorted(sites, key=lambda site: -sum(bool(doubt_of(field)) for field in site.fields))
