"""Four hand-written selectors for books.toscrape.com. Usage: with_parsel.py detail|list FOLDER"""

import json
import sys
from pathlib import Path

from parsel import Selector


def detail(page):
    yield {
        "title": page.css("h1::text").get(),
        "price": page.css(".product_main .price_color::text").get(),
        "availability": "".join(page.css(".product_main .availability::text").getall()).strip(),
        "description": page.css("#product_description + p::text").get(),
    }


def listed(page):
    for card in page.css("article.product_pod"):
        yield {
            "title": card.css("h3 a::attr(title)").get(),
            "price": card.css(".price_color::text").get(),
            "availability": "".join(card.css(".availability::text").getall()).strip(),
            "url": card.css("h3 a::attr(href)").get(),
        }


read = {"detail": detail, "list": listed}[sys.argv[1]]
for path in sorted(Path(sys.argv[2]).iterdir()):
    for row in read(Selector(body=path.read_bytes())):
        print(json.dumps({"_page": str(path), **row}))
