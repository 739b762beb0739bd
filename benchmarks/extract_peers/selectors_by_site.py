"""Four hand-written selectors for each site. `CSS@name` reads an attribute, and plain `CSS` the text."""

from typing import NamedTuple


class Site(NamedTuple):
    record: str | None  # None where the page is the row
    fields: dict[str, str]


SITES = {
    "books-detail": Site(
        None,
        {
            "title": "h1",
            "price": ".product_main .price_color",
            "availability": ".product_main .availability",
            "description": "#product_description + p",
        },
    ),
    "swde-movie-imdb": Site(
        None,
        {
            "title": "h1.header",
            "director": "#overview-top .txt-block a",
            "rating": ".rating-rating",
            "story": "#overview-top p + p",
        },
    ),
    "johnlewis": Site(
        None,
        {
            "title": "h1.product-header__title",
            "price": ".prices-container .price",
            "code": "p.product-code",
            "category": ".breadcrumbs__item:last-child",
        },
    ),
    "books-list": Site(
        "article.product_pod",
        {"title": "h3 a@title", "price": ".price_color", "availability": ".availability", "url": "h3 a@href"},
    ),
    "hockey": Site("tr.team", {"team": ".name", "year": ".year", "wins": ".wins", "losses": ".losses"}),
    "games-rating": Site(
        "#loop .post",
        {
            "rank": ".counter",
            "name": "a.name",
            "summary": ".post-content",
            "score": ".graph-critic .small-score",
        },
    ),
    "beer-shop": Site(
        ".product-box",
        {
            "name": ".webing-product-name",
            "volume": ".price-unit-content",
            "price": ".product-price",
            "url": "a@href",
        },
    ),
}


def split(fields: dict[str, str]) -> list[tuple[str, str, str]]:
    """Each field's name, CSS and attribute."""
    return [(name, *selector.partition("@")[::2]) for name, selector in fields.items()]
