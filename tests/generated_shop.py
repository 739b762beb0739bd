"""A shop whose stock, markup and health a test can change, served by `tests.loopback.Site`."""

from dataclasses import dataclass, field
from itertools import count

from tests.made_up import WORDS, framed, prose

NOTICES = [
    "We will be back soon",
    "Wartungsarbeiten, bitte später wiederkommen",
    "ただいまメンテナンス中です",
]


@dataclass
class Product:
    number: int
    cents: int

    @property
    def name(self):
        return f"{WORDS[self.number % 11].title()} {WORDS[self.number // 11 % 11]} pot"

    @property
    def price(self):
        return f"${self.cents / 100:.2f}"


@dataclass
class GeneratedShop:
    size: int = 40
    per_page: int = 10
    folder: str = "p"
    link_query: str = ""
    week: int = 0
    redesigned: set[int] = field(default_factory=set)
    answers: dict = field(default_factory=dict)  # by path, in place of the page

    def __post_init__(self):
        self._numbers = count()
        self.products = [self.new_product() for _ in range(self.size)]

    def new_product(self):
        number = next(self._numbers)
        return Product(number, 1050 + 137 * number)

    def path(self, product):
        return f"/{self.folder}/{product.number}"

    def lists(self):
        """The products on each list page, by its path."""
        starts = range(0, len(self.products), self.per_page)
        return {
            f"/page/{n}" if n > 1 else "/": self.products[start : start + self.per_page]
            for n, start in enumerate(starts, 1)
        }

    def pages(self):
        lists = {path: self.list_page(products) for path, products in self.lists().items()}
        return lists | {self.path(each): self.product_page(each) for each in self.products} | self.answers

    def list_page(self, products, heading="Pots", links=(), head=""):
        cards = "".join(
            f'<li class="card"><h2><a href="{self.path(each)}{self.link_query.format(place)}">{each.name}</a></h2>'
            f'<span class="price">{each.price}</span><span class="shelf">Shelf {each.number % 7}</span></li>'
            for place, each in enumerate(products)
        )
        pager = "".join(f'<a href="{path}">{n}</a>' for n, path in enumerate([*self.lists(), *links], 1))
        content = f'<h1>{heading}</h1><ul class="cards">{cards}</ul><nav class="pager">{pager}</nav>'
        return framed(content, heading, head=head)

    def product_page(self, product, head="", labels=("Maker", "Code", "Weight", "Added")):
        number = product.number
        values = (f"{WORDS[number % 5].title()} & Co", f"PT-{700 + number}", f"{300 + number * 3} g")
        facts = list(zip(labels, (*values, f"{number + self.week + 2} weeks ago"), strict=True))
        if number in self.redesigned:
            terms = "".join(
                f'<dt class="term">{label}</dt><dd class="fact">{value}</dd>' for label, value in facts
            )
            return (
                f'<html lang="en"><head><title>{product.name}</title>{head}</head><body><div class="shell">'
                f'<section class="hero"><h1 class="big">{product.name}</h1><div class="buy"><strong class="amount">'
                f'{product.price}</strong></div></section><section class="more"><div class="story">{prose(number)}'
                f'</div><dl class="specs">{terms}</dl></section></div></body></html>'
            )
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts)
        return framed(
            f'<article class="product"><h1>{product.name}</h1><p class="price">{product.price}</p>'
            f'<p class="about">{prose(number)}</p><table class="facts">{rows}</table></article>',
            product.name,
            head=head,
        )


def notice(text, path="", in_frame=False):
    content = f"<h1>{text}</h1><p>{path}</p>"
    return (
        framed(content, text)
        if in_frame
        else f"<html><head><title>{text}</title></head><body>{content}</body></html>"
    )


def number_of(key):
    return int(key.rpartition("/")[2])
