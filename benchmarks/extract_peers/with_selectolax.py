"""Four hand-written selectors for books.toscrape.com. Usage: with_selectolax.py detail|list FOLDER"""

import json
import sys
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser


def text(node, selector):
    found = node.css_first(selector)
    return found and found.text().strip()


def detail(page):
    yield {
        "title": text(page, "h1"),
        "price": text(page, ".product_main .price_color"),
        "availability": text(page, ".product_main .availability"),
        "description": text(page, "#product_description + p"),
    }


def listed(page):
    for card in page.css("article.product_pod"):
        link = card.css_first("h3 a").attributes
        yield {
            "title": link["title"],
            "price": text(card, ".price_color"),
            "availability": text(card, ".availability"),
            "url": link["href"],
        }


read = {"detail": detail, "list": listed}[sys.argv[1]]
for path in sorted(Path(sys.argv[2]).iterdir()):
    for row in read(LexborHTMLParser(path.read_bytes())):
        print(json.dumps({"_page": str(path), **row}))
