"""Templates of format 1, and the made-up sites that they were learned from.

Each NAME.json is what the last release of that format saved for the first four pages of a site, with the first
column renamed, the third hidden, and the last moved to the front. NAME.rows.json has what that release then
extracted from all six pages. Neither can be made again with today's code, so leave these sites as they are.
"""

import json

from sitesift.models import Page

NAMES = ["Lamp", "Stool", "Shade", "Kettle", "Coaster", "Throw", "Tray"]
WOODS = ["Oak", "Pine", "Walnut", "Birch", "Cedar", "Elm"]
TOWNS = ["Ashby", "Birkdale", "Colne", "Denby", "Eccles"]


def name(i):
    return f"{WOODS[i % 6]} {NAMES[i % 7]}"


def prose(i):
    return f"Made in {TOWNS[i % 5]} from {WOODS[i % 6].lower()}, and finished by hand over {i + 2} days."


def five(item):
    return lambda n: "".join(map(item, range(5 * n, 5 * n + 5)))


@five
def cards(i):
    tags = "".join(f"<a class=tag href=/tag/{k}>{TOWNS[k % 5].lower()}</a> " for k in range(i, i + 1 + i % 3))
    price = f"<del>${i + 40}.00</del> <ins>${i + 20}.50</ins>" if i % 3 == 1 else f"${i + 20}.00"
    return (
        f"<li class=card><img src=/img/{i}.jpg alt=''><h3><a href=/item/{i}>{name(i)}</a></h3>"
        f"<p class=maker>{TOWNS[i % 5]} Works</p><p class=price>{price}</p><div class=tags>{tags}</div></li>"
    )


@five
def table_rows(i):
    return f"<tr><td><a href=/item/{i}>{name(i)}</a><td>{TOWNS[i % 5]}<td>{1700 + 7 * i}<td>{i + 3} kg"


@five
def runs(i):
    return f"<h3><a href=/item/{i}>{name(i)}</a></h3><p class=date>{i + 1} May 2025</p><p class=about>{prose(i)}</p>"


def fact_sheet(n):
    colour = f"<tr><th>Colour<td>{['Red', 'Green', 'Blue'][n % 3]}" * (n != 2)
    care = "".join(f"<li>Oil it every {k + 2} weeks</li>" for k in range(n, n + 2 + n % 2))
    return (
        f"<ul class=breadcrumb><li><a href=/>Home</a><li><a href=/c/{n}>{WOODS[n]} goods</a><li>{name(n)}</ul>"
        f"<h1>{name(n)}</h1><p class=price>${n + 20}.00</p>"
        f"<table><tr><th>Code<td>K{700 + n}{colour}<tr><th>Weight<td>{n + 3} kg</table>"
        f"<h2>Description</h2><p>{prose(n)}</p><p>{prose(n + 8)}</p><h2>Care</h2><ul>{care}</ul>"
        f"<h2>Delivery</h2><p>Sent from {TOWNS[n % 5]} within {n + 1} working days.</p>"
    )


def embedded(n):
    items = [
        {"name": name(i), "stock": i + 3, "maker": {"town": TOWNS[i % 5]}, "url": f"/item/{i}"}
        for i in range(5 * n, 5 * n + 5)
    ]
    data = json.dumps({"props": {"pageProps": {"products": items}}})
    return f"<div id=__next></div><script id=__NEXT_DATA__ type=application/json>{data}</script>"


SITES = {
    "cards": lambda n: f"<ul class=grid>{cards(n)}</ul>",
    "table": lambda n: f"<table><tr><th>Item<th>Town<th>Year<th>Weight{table_rows(n)}</table>",
    "headless_table": lambda n: f"<table>{table_rows(n)}</table>",
    "fact_sheet": fact_sheet,
    "runs": lambda n: f"<div class=news>{runs(n)}</div>",
    "embedded": embedded,
    "paper": lambda n: f"<h1>{name(n)}</h1><b>{TOWNS[n % 5]}</b><i>{1700 + 7 * n}</i><p>{WOODS[n]}</p>",
}


def pages_of(site):
    frame = (
        "<!doctype html><html lang=en><meta charset=utf-8><body><nav><a href=/>Home</a></nav>"
        "<main>{}</main><footer>Made up for tests</footer>"
    )
    return [Page(f"https://shop.example/p/{n}", frame.format(SITES[site](n)).encode()) for n in range(6)]
