"""A site's choices as one small file: for each field its selector or its column, or that the site lacks it.

{
 "site": "shop.example",
 "fields": {
  "title": {"selector": "h1", "pinned": false},
  "price": "p.now",
  "isbn": {"absent": true}
 }
}
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitesift.errors import InputError
from sitesift.extraction.matching.cuts import Cut
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import recipe_of
from sitesift.files import read_json, replacing
from sitesift.page.parse import Element

CHOICES = "choices"  # a folder of a collection
PAGE_ROWS = "page"
_KEYS = {
    "selector": str,
    "column": str,
    "rows": str,
    "cuts": list,
    "absent": bool,
    "pinned": bool,
    "taught": bool,
}


@dataclass(frozen=True, slots=True)
class Choice:
    """With no selector and no column, nothing is chosen yet."""

    selector: str = ""
    column: str = ""  # by name, where it has no selector
    rows: str = ""  # "page", or the selector of a list's records. Empty: the first table that has it
    cuts: tuple[Cut, ...] = ()  # for a selector that ends in ::part(N)
    absent: bool = False
    pinned: bool = False  # the user chose it
    taught: bool = False  # by an example, which finds its place again after a redesign

    @property
    def place(self) -> str:
        return self.selector or self.column

    def recipe(self) -> Recipe:
        return recipe_of(self.selector, Recipe([], cuts=list(self.cuts)))


@dataclass(slots=True)
class Choices:
    """Those of every site. With no folder, they last for one run."""

    folder: Path | None = None
    sites: dict[str, dict[str, Choice]] = field(default_factory=dict)
    _saved: dict[str, tuple[Path, dict[str, Choice]]] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path | None) -> "Choices":
        """`folder` may also be one site's file."""
        is_file = folder is not None and folder.suffix.lower() == ".json" and not folder.is_dir()
        choices = cls(folder.parent if folder and is_file else folder)
        for path in [folder] if folder and is_file else json_files(folder) if folder else ():
            site, fields = _read(path)
            if site in choices.sites:
                raise InputError(
                    f"{path} and {choices._saved[site][0].name} are both for {site}. Delete one."
                )
            choices.sites[site], choices._saved[site] = fields, (path, dict(fields))
        return choices

    @property
    def names(self) -> list[str]:
        """Of every field that some site has a choice for."""
        return list(dict.fromkeys(name for fields in self.sites.values() for name in fields))

    @property
    def were_saved(self) -> bool:
        return bool(self._saved)

    def save(self) -> None:
        """A file whose choices stand stays as the user left it."""
        for site, fields in self.sites.items() if self.folder else ():
            assert self.folder
            path, saved = self._saved.get(site, (_new_path(self.folder, site), None))
            if fields != saved:
                self.folder.mkdir(parents=True, exist_ok=True)
                with replacing(path) as temporary:
                    temporary.write_text(_text(site, fields), encoding="utf-8")
                self._saved[site] = path, dict(fields)


def json_files(home: Path) -> list[Path]:
    return [home] if home.is_file() else sorted(home.glob("[!.]*.json"))


def site_named(given: str, sites: Iterable[str]) -> str | None:
    """The user may give a site as an address, or with `www.`"""
    return next((site for site in sites if plain_site(site) == plain_site(given)), None)


def plain_site(name: str) -> str:
    return re.sub(r"^(?:\w+://)?(?:www\.)?", "", name.strip().casefold()).partition("/")[0]


def _new_path(folder: Path, site: str) -> Path:
    stem = re.sub(r"[^\w.-]+", "_", site).strip(".")[:100] or "site"
    while (path := folder / f"{stem}.json").exists():
        stem += "_"
    return path


def _read(path: Path) -> tuple[str, dict[str, Choice]]:
    whole = read_json(path)
    try:
        if not isinstance(whole, dict) or not isinstance(whole.get("fields"), dict):
            raise ValueError('it has no "fields"')
        if unknown := whole.keys() - {"site", "rows", "fields"}:
            raise ValueError(f'"{min(unknown)}" is not one of its keys')
        site, rows = whole.get("site", path.stem), whole.get("rows", "")
        if not isinstance(site, str) or not isinstance(rows, str):
            raise ValueError('"site" and "rows" must be texts')
        return site.strip(), {name: _choice(name, each, rows) for name, each in whole["fields"].items()}
    except (ValueError, re.error) as error:
        raise InputError(f"{path} is no file of choices: {error}. Mend it, or delete it.") from None


def _choice(name: str, written: Any, rows: str) -> Choice:
    """A text is a selector, and null says that the field is absent. What a user writes is pinned."""
    given: Any = (
        {"absent": True}
        if written is None
        else {"selector": written}
        if isinstance(written, str)
        else written
    )
    if not isinstance(given, dict):
        raise ValueError(f'"{name}" must be a selector, null, or an object')
    if wrong := [key for key, value in given.items() if not isinstance(value, _KEYS.get(key, ()))]:
        raise ValueError(f'"{name}" cannot have {json.dumps(given[wrong[0]])} as "{wrong[0]}"')
    if given.get("selector") and given.get("column"):
        raise ValueError(f'"{name}" has both a selector and a column')
    parts: dict[str, Any] = {"rows": rows, "pinned": True} | given
    parts["cuts"] = tuple(map(_cut, given.get("cuts", ())))
    choice = Choice(**parts)
    if choice.selector:
        choice.recipe()
    if choice.rows:
        try:
            Element("p").matches(choice.rows)
        except ValueError:
            raise ValueError(f'"{choice.rows}" is not a CSS selector') from None
    if choice.absent:
        return Choice(absent=True, pinned=True)
    return choice if choice.place else Choice()


def _cut(written: Any) -> Cut:
    parts = [written] if isinstance(written, str) else written
    if not (
        isinstance(parts, list) and len(parts) in (1, 2) and all(isinstance(each, str) for each in parts)
    ):
        raise ValueError("a cut is a regular expression")
    if "cut" not in re.compile(parts[0]).groupindex:
        raise ValueError(f'the cut "{parts[0]}" has no group named cut')
    return Cut(*parts)


def _text(site: str, fields: dict[str, Choice]) -> str:
    """A line for each field."""
    every = [choice.rows for choice in fields.values() if choice.place]
    rows = max(every, key=every.count, default="")
    lines = [f"  {_json(name)}: {_json(_written(choice, rows))}" for name, choice in fields.items()]
    head = f' "site": {_json(site)},\n' + (f' "rows": {_json(rows)},\n' if rows else "")
    return f'{{\n{head} "fields": {{\n' + ",\n".join(lines) + "\n }\n}\n"


def _written(choice: Choice, rows: str) -> dict[str, Any]:
    if not choice.place:
        return {"absent": True} if choice.absent else {}
    written: dict[str, Any] = {"selector": choice.selector} if choice.selector else {"column": choice.column}
    written |= {"rows": choice.rows} if choice.rows != rows else {}
    written |= {"pinned": choice.pinned} | ({"taught": True} if choice.taught else {})
    cuts = [[cut.pattern, cut.shape] if cut.shape else cut.pattern for cut in choice.cuts]
    return written | ({"cuts": cuts} if cuts else {})


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
