"""`<a>2 days</a> ago` is an age. Without its last word it would read as a duration, which grows daily."""

from collections.abc import Iterator

from sitesift.page.parse import Element, Node, Text
from sitesift.page.relative_times import words_of_age


def split_ages(body: Element, selector: str) -> Iterator[tuple[Element, str, str]]:
    """Each element that has only part of an age, with the words before and after it that are the rest."""
    for element in body.select(selector):
        before, after = _text(element.previous_sibling), _text(element.next_sibling)
        if (before or after) and (words := words_of_age(before, element.text, after)):
            yield element, *words


def join_ages(body: Element, selector: str) -> None:
    for element, start, end in split_ages(body, selector):
        if isinstance(before := element.previous_sibling, Text):
            before.data = before.data.removesuffix(start)
        if isinstance(after := element.next_sibling, Text):
            after.data = after.data.removeprefix(end)
        element.set_text(start + element.text + end)


def _text(node: Node | None) -> str:
    return node.data if type(node) is Text else ""
