"""A collection's templates/ folder, which is the user's to edit."""

from pathlib import Path

from sitesift.extract.template import Template
from sitesift.tables.kinds import Kind

_FOLDER = "templates"


def load_kinds(folder: Path) -> list[Kind]:
    paths = sorted((folder / _FOLDER).glob("[!.]*.json"))
    return [Kind.of(Template.load(path), path.stem) for path in paths]


def template_path(folder: Path, kind: Kind) -> Path:
    return folder / _FOLDER / f"{kind.id}.json"
