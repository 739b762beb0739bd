"""Two shops with their own markup, whose items a test may change."""

NAMES = [
    f"{wood} {thing}"
    for thing in ("stool", "bench", "lamp")
    for wood in ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel")
]
COLOURS = ["Red", "Green", "Blue"]


def north_item(n, price=None):
    price = f"£{n + 10}.50" if price is None else price
    return (
        f"<html lang=en><title>{NAMES[n]} | North</title><main><h1>{NAMES[n]}</h1>"
        + (f"<p class=price>{price}</p>" if price else "")
        + f"<p class=stock>In stock ({20 + 3 * n} available)</p><p class=rating>{3 + n / 10:.1f}</p>"
        f"<dl><dt>SKU<dd>N-{700 + n}<dt>Colour<dd>{COLOURS[n % 3]}<dt>Made<dd>{n + 1} March 2024</dl>"
        f"<p class=about>A {NAMES[n].lower()} that was turned by hand, number {n + 300} of its line.</p></main>"
    )


def south_item(n):
    name = NAMES[-1 - n]
    return (
        f"<html lang=en><title>{name} - South</title><div id=product><h1 class=name>{name}</h1>"
        f"<span class=cost>${n + 40}.00</span><span class=member>${n + 30}.00</span><span class=votes>{36 + n}</span>"
        f"<table><tr><th>SKU<td>S{900 + n}<tr><th>Colour<td>{COLOURS[n % 2]}</table></div>"
    )


def shop(items):
    """Pages for a loopback site."""
    pages = {f"/item/{n}": html for n, html in enumerate(items)}
    return pages | {"/": "<title>Home</title>" + " ".join(f"<a href={path}>{path}</a>" for path in pages)}


def save(folder, items):
    folder.mkdir(parents=True, exist_ok=True)
    for n, html in enumerate(items):
        (folder / f"{n:02}.html").write_text(html, encoding="utf-8")
    return folder


def cells(table, name):
    return [row[name] for row in table]
