"""A grid of plain boxes has its header as a first record: words, over figures."""

from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.naming import numbered, snake_case
from sitesift.extraction.markup.parts import first, strings_of
from sitesift.extraction.matching.labels import LONGEST_LABEL
from sitesift.extraction.matching.records import Records
from sitesift.extraction.structure.alignment import Node
from sitesift.page.parse import Element

BELOW_HEADER = ":not(:first-child)"
_FEWEST_ROWS = 4


def header_row(finder: Records, root: Node, columns: Sequence[Candidate]) -> dict[str, str]:
    """Each column's header, by its id. Empty where the first record is one like the rest."""
    if finder.extent != "element" or finder.up or finder.selector.endswith(BELOW_HEADER):
        return {}
    records = {row: items[0] for row, items in root.items.items() if isinstance(items[0], Element)}
    tops = [row for row, each in records.items() if each.matches(":first-child")]
    body = [row for row in records if row not in tops]
    if len(body) < _FEWEST_ROWS * len(tops) or len({tuple(strings_of(records[row])) for row in tops}) != 1:
        return {}
    top = records[tops[0]]
    words = strings_of(top)
    if first(top, "img") or any(len(w) > LONGEST_LABEL or any(map(str.isdigit, w)) for w in words):
        return {}
    headed = [c for c in columns if c.source == "text" and not c.spare and tops[0] in c.values]
    figures = sum(
        c.shape in ("number", "price", "percent", "date")
        and all(any(map(str.isdigit, c.values[row][0])) for row in body if row in c.values)
        for c in headed
    )
    is_marked = top.attr("class") != records[body[0]].attr("class") or len(tops) > 1
    if len(set(words)) < max(2, len(words)) or figures < 2 - is_marked:
        return {}
    return {column.id: column.values[tops[0]][0] for column in headed}


def name_by_headers(shown: Sequence[Candidate], headers: dict[str, str], every: Sequence[Candidate]) -> None:
    names = {column: name for column in shown if (name := snake_case(headers.get(column.id, "")))}
    taken = {column.name for column in every if column not in names}
    for column, name in names.items():
        column.name = numbered(name, taken)
        taken.add(column.name)
