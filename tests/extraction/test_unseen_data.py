"""Values that are not displayed text."""

import json

from tests.extraction.made_up import NAMES, learned, page, row, rows


def test_a_title_cut_short_is_completed_from_its_attribute():
    def listing(numbers):
        item = "<li><h3><a href='{0}.html' title='{1} in a gift box'>{1}...</a></h3><p class='stars {2}'></p></li>"
        return (
            f"<ul>{''.join(item.format(i, NAMES[i], ['One', 'Four', 'Five'][i % 3]) for i in numbers)}</ul>"
        )

    assert rows(learned([listing(range(4))]), listing([7])) == [
        {"title": f"{NAMES[7]} in a gift box", "rating": "Four", "url": "https://shop.example/p/7.html"}
    ]


def test_a_lazy_image_gives_its_real_address_under_the_pages_base():
    def product(i):
        image = f"<img src='data:image/gif;base64,R0lG' data-src='img/{i}.jpg'>"
        return page(f"<h1>{NAMES[i]}</h1>{image}", i, "<base href='https://cdn.example/a/'>")

    assert row(learned(map(product, range(3))), product(7))["image"] == "https://cdn.example/a/img/7.jpg"


def described(i, shown_price=None, price=True):
    subject = {
        "@type": "Product",
        "name": NAMES[i],
        "sku": f"S{i}",
        "brand": {"@type": "Brand", "name": f"Maker {i}"},
    }
    subject |= {"offers": {"@type": "Offer", "price": f"{i + 10}.00"}, "isRelatedTo": {"gtin": f"77{i}"}}
    other = {"@type": "Product", "name": "Another", "sku": f"X{i}"}
    head = (
        f'<meta property="og:title" content="{NAMES[i]}"><meta property="og:image" content="/og/{i}.png">'
        f'<script type="application/ld+json">{json.dumps([other, subject])}</script>'
    )
    cost = f"<p class='price'>${shown_price or i + 10}.00</p>" * price
    return page(f"<h1>{NAMES[i]}</h1>{cost}<meta itemprop='mpn' content='M{i}'>", i, head)


def test_metadata_adds_columns_but_repeats_no_visible_one():
    assert row(learned(map(described, range(3))), described(7)) == {
        "title": NAMES[7],
        "price": "$17.00",
        "mpn": "M7",
        "sku": "S7",
        "brand": "Maker 7",
        "image": "https://shop.example/og/7.png",
    }


def test_displayed_text_beats_metadata_that_disagrees():
    cells = row(learned(described(i, shown_price=i + 5) for i in range(3)), described(7, shown_price=3))
    assert cells["price"] == "$3.00"
    assert "17.00" not in cells.values()


def test_microdata_in_a_link_gives_its_term():
    def item(i):
        return f"<h1>{NAMES[i]}</h1><link itemprop='availability' href='https://schema.org/{['InStock', 'SoldOut'][i % 2]}'>"

    assert row(learned(map(item, range(4))), item(7))["availability"] == "SoldOut"
