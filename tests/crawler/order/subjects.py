"""Pages on a subject, and off it."""

from tests.crawler.sites import prose

VOLCANO = (
    "A volcano is an opening in the crust through which lava, ash and gas escape from a magma chamber. "
    "When the volcano erupts, molten rock flows from the crater and builds the cone."
)
BAKING = (
    "Cream the butter with the sugar, then beat in the eggs and fold in the flour. "
    "Bake the cake for forty minutes and let it cool in the tin before you add the icing."
)


def article(title, text, links=None, *, extra="", lang="en"):
    """`links` maps each path to its anchor."""
    items = "".join(f'<li><a href="{path}">{anchor}</a>' for path, anchor in (links or {}).items())
    body = f"<h1>{title}</h1><p>{text} {prose((title, links))[:20]}</p>{extra}<ul>{items}</ul>"
    return f'<html lang="{lang}"><title>{title}</title><body>{body}'


def recipes(count, folder="/r", links=None):
    return {f"{folder}/{number}": article(f"Cake {number}", BAKING, links) for number in range(count)}
