"""What a template promises, and what reading a page with it gives."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypedDict

from sitesift.models import RawCell

# Where a column's values come from. "link" and "image" hold absolute URLs.
Source: TypeAlias = Literal["text", "link", "image", "attribute", "metadata"]


@dataclass(slots=True)
class Column:
    """The id is permanent. The name, `hidden` and the place in the table are the user's to edit."""

    id: str
    name: str
    source: Source = "text"
    hidden: bool = False
    examples: list[str] = field(default_factory=list)
    type: str | None = None  # set by the user; otherwise the values decide
    role: str = ""  # what its values are to their rows, such as "price", where that is sure
    confidence: float = 0.0  # of the role
    selector: str = ""  # where it is in a row. One that the user changes in the file is obeyed


@dataclass(frozen=True, slots=True)
class Hint:
    """A column that the user asked for: by one of its values, by a CSS selector, or out of other columns."""

    name: str
    example: str = ""
    selector: str = ""
    columns: str = ""  # the ids of those that it merges, or of the one that it is a part of
    separator: str = ""
    part: int = 0
    parts: int = 1
    on: str = ""  # the page or the site that the example or selector is from
    # What came of it. `column` is an id, and `place` says which of an example's places that reads.
    column: str = field(default="", compare=False)
    place: str = field(default="", compare=False)
    was: str = field(default="", compare=False)  # the name that learning gave the column, if it made it

    def made(self, column: Column) -> bool:
        """A rename changes the one, and a redesign the other."""
        return self.column == column.id or self.name == column.name


@dataclass(slots=True)
class TableSpec:
    id: str
    name: str
    per: Literal["page", "record"]  # one row for each page, or for each record of a list
    columns: list[Column]  # in rank order, the hidden ones included
    hidden: bool = False
    unshown: float = 0.0  # the share of its rows' own text that learning put in no shown column
    selector: str = ""  # of its records

    @property
    def shown(self) -> list[Column]:
        return [column for column in self.columns if not column.hidden]

    @property
    def title(self) -> str:
        """The id of the column that says what each row is, or "" if it has no text."""
        texts = [column for column in self.columns if column.source in ("text", "metadata")]
        best = min(texts, key=lambda c: (c.role != "title", c.hidden, c.name != "title"), default=None)
        return best.id if best else ""


class RecordSet(TypedDict):
    """Where a table's records lie in the embedded JSON. It is plain JSON itself."""

    name: str
    per: Literal["page", "record"]
    path: list[str]  # the script's id or variable, then the keys that lead to the records
    fields: dict[str, str]  # a column's name, by the dotted path of its value inside a record; best first


@dataclass(frozen=True, slots=True)
class Drift:
    """How a page departs from its template."""

    fits: bool  # False: a page of another kind, or a redesign; it gives no rows
    lost_ids: tuple[str, ...] = field(default=(), repr=False)  # of the columns in `lost`
    new_labels: tuple[str, ...] = ()  # labels that the template has no column for
    lost: tuple[str, ...] = ()  # names of the columns that every learning page filled and this one does not


@dataclass(frozen=True, slots=True)
class Reading:
    """One page's rows, by table id. A row maps column ids to cells, and leaves blanks out."""

    rows: dict[str, list[dict[str, RawCell]]]
    drift: Drift | None = None
    language: str | None = None  # the page's own `lang`


@dataclass(frozen=True, slots=True)
class Location:
    """Where in the page a cell came from."""

    table: str  # id
    row: int  # among this page's rows of that table
    column: str  # id
    value: RawCell
    selectors: tuple[str, ...]  # CSS paths of the elements that hold the value
    attribute: str | None = None  # where the value is not displayed text
