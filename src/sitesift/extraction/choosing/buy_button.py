"""An item may sell out with nothing to show for it but its button: <button class="add" disabled>."""

from collections import Counter

from sitesift.cells.availability import is_buy_wording
from sitesift.cells.finding import availability_in
from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.drafts import Draft
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.markup.features import as_css, features, is_wordy, words_of
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, select
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import field_of, texts_selected
from sitesift.extraction.schema import Column
from sitesift.extraction.structure.alignment import make_id
from sitesift.page.parse import Element

BUY_BUTTON = "buy_button"  # the column's name and role
_BUTTONS = "button,input[type=submit],a[role=button],a[class*=btn],a[class*=button]"
_BUYING_WORDS = frozenset("cart basket bag buy addtocart purchase".split())
_ROWS_READ = 12
_USUAL = 0.8  # of the rows have it, once


def add_buy_button(draft: Draft, table_id: str, columns: list[Column], engine: LayoutEngine) -> None:
    """The column is shown if some button is disabled, and no other column says that its item is gone."""
    rows = {row: items[0] for row, items in draft.root.items.items()}
    if not (button := _selector_of_button(list(rows.values()))):
        return
    selector = f"{button}::attr(disabled)"
    states = {row: "".join(texts_selected(selector, item)) for row, item in rows.items()}
    off = {row for row, state in states.items() if state == "disabled"}
    is_told = any(_tells_apart(column, off, set(rows) - off) for column in draft.shown)
    id_, name = make_id(table_id, BUY_BUTTON), numbered(BUY_BUTTON, {column.name for column in columns})
    column = Column(
        id_, name, "attribute", not off or is_told, sorted(set(states.values()) - {""}), role=BUY_BUTTON
    )
    columns.insert(len(columns) if column.hidden else sum(not each.hidden for each in columns), column)
    engine.tables[table_id].columns[id_] = Recipe([field_of(selector)])


def _tells_apart(column: Candidate, some: set[int], others: set[int]) -> bool:
    mine, theirs = (
        {availability_in(" ".join(column.values.get(row, ()))) for row in rows} for rows in (some, others)
    )
    return mine.isdisjoint(theirs)


def _selector_of_button(rows: list[Item]) -> str:
    """A selector for each row's one button that sells, or blank."""
    sample = spread(rows, _ROWS_READ)
    selling = (each for row in sample for each in select(row, _BUTTONS) if _sells(each))
    ways = Counter(way for button in selling for way in _ways_to(button))
    for way, _ in ways.most_common(_ROWS_READ):
        counts = [len(select(row, way)) for row in sample]
        if max(counts) == 1 and sum(counts) >= _USUAL * len(sample):
            return way
    return ""


def _sells(button: Element) -> bool:
    is_named = not _BUYING_WORDS.isdisjoint(words_of(f"{button.attr('class')} {button.attr('id')}"))
    return is_buy_wording(button.text or button.attr("value") or "") or (
        is_named and button.tag != "a" and button.closest("nav,header") is None
    )


def _ways_to(button: Element) -> list[str]:
    own = [button.tag + as_css(each) for each in sorted(features(button)) if is_wordy(each)]
    holder = button.closest("form") or button.parent
    around = sorted(filter(is_wordy, features(holder))) if isinstance(holder, Element) else []
    return [*own, *(f"{as_css(each)} {button.tag}" for each in around), f"form {button.tag}", button.tag]
