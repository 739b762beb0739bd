"""The one folder that an agent may read and write. Its arguments may come from a stranger's page."""

import re
from dataclasses import dataclass
from pathlib import Path

from sitesift.errors import InputError
from sitesift.store import is_collection
from sitesift.wording import listed

# With no dot, a name cannot lead out of the folder, or be taken for a workbook to write.
_COLLECTION_NAME = re.compile(r"\w[\w -]{0,99}")


@dataclass(frozen=True, slots=True)
class Workspace:
    root: Path  # with its symbolic links resolved

    def source(self, given: str) -> str | Path:
        """A web address as it is, or the path of a file or a folder in the workspace."""
        if re.match(r"(?i)https?:", given):
            return given
        if not (path := self._inside(given)).exists():
            raise InputError(f"There is no file {given!r} in {self.root}. A URL starts with https://.")
        return path

    def collection(self, name: str, *, new: bool = False) -> Path:
        if not _COLLECTION_NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a collection. Use letters, digits and hyphens.")
        if not (new or is_collection(self.root / name)):
            others = listed((path.name for path in sorted(self.root.iterdir()) if is_collection(path)), 50)
            raise InputError(f"There is no collection {name!r}. Choose from: {others or '(none yet)'}.")
        return self._inside(name)

    def _inside(self, name: str) -> Path:
        path = (self.root / name).resolve()
        links = filter(Path.is_symlink, path.rglob("*"))
        if path.is_relative_to(self.root) and all(link.resolve().is_relative_to(self.root) for link in links):
            return path
        raise InputError(f"{name!r} leads outside {self.root}, which is all that this server may use.")
