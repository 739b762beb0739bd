"""A small shop for a loopback site: one list, and a page for each item."""


def card(n):
    note = f'<span class="badge">Sale {n}</span>' if n % 2 else ""
    return f"""<li class="item"><a class="name" href="/item/{n}">Lamp number {n}</a>
        <span class="price">£{n}.50</span><span class="colour">Shade {n * 3}</span>{note}</li>"""


def listing(numbers):
    return f"<title>Lamps</title><h1>Lamps</h1><ul>{''.join(map(card, numbers))}</ul>"


def stock(site, count):
    site.pages = {"/": listing(range(1, count + 1))} | {
        f"/item/{n}": f"""<title>Lamp number {n}</title><main><h1>Lamp number {n}</h1><dl><dt>Maker</dt><dd>Works {n * 7}</dd>
            <dt>Size</dt><dd>{n + 10} by {n + 40}</dd></dl><p class="stock">In stock ({n + 20} available)</p></main>"""
        for n in range(1, count + 1)
    }
    return dict(site.pages)
