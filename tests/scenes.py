"""Small seeded shops whose items are known, with the things that tempt a crawler to lose one."""

import random
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

ODD_NAMES = ["Toggle", "Like", "Delete", "Vote", "Cancel", "Buy Now", "Remove"]
COLOURS = ["red", "green", "blue"]
CITIES = ["Oslo", "Lima", "Accra"]
WORDS = "alder brass copper desk elm floor glass hall ivory jade kiln linen marble night oak".split()
NOTICES = ["The server is busy. Please try again later.", "Palvelin on ruuhkautunut.", "Hold on a moment."]
MENU = '<nav><a href="/">Home</a> <a href="/about">About</a> <a href="/logout">Log out</a></nav>'


@dataclass
class Item:
    path: str
    title: str
    price: str
    sku: str
    city: str = ""
    colour: str = ""
    category: int = 0
    place: str = "main"  # or "category", "clearance" or "variant": what alone leads to it
    canonical: str = ""
    variants: list[str] = field(default_factory=list)


class Scene:
    """Answers a loopback site's requests. Each trait is drawn by the seed, unless it is given."""

    def __init__(self, seed, **given):
        chance = self.chance = random.Random(seed)
        drawn = {
            "twins": chance.random() < 0.3,
            "variants": chance.random() < 0.3,
            "odd_names": chance.random() < 0.4,
            "hidden_in": chance.choice([None, "category", "category", "clearance"]),
            "canonicals": chance.choice([None, "true", "false", "home"]),
            "categories": chance.choice([0, 4, 13]),
            "states_total": chance.random() < 0.5,
            "numbered_pager": chance.random() < 0.5,
            "per_page": chance.choice([6, 8]),
            "fault": chance.choice([None, None, 500, 403, 404, "notice", "notice", "block"]),
            "passes": chance.random() < 0.3,  # the fault happens only once
        }
        self.traits = drawn | given
        vars(self).update(self.traits)
        self.items = self._make_items(chance.choice([20, 24, 27]))
        self._by_path = {item.path: item for item in self.items}
        self._notice, self._block_after = chance.choice(NOTICES), chance.randrange(3, 25)
        self._asked = 0
        self.faulty = given.get("faulty") or self._place_of_fault()

    @property
    def is_healthy(self):
        return self.fault is None

    def __call__(self, request):
        self._asked += 1
        if self.fault == "block" and self._asked > self._block_after:
            return 403, "Forbidden"
        if request.path == self.faulty:
            self.faulty = None if self.passes else self.faulty
            return (
                frame("Shop", f"<p>{self._notice}</p>") if self.fault == "notice" else (self.fault, "Sorry")
            )
        if item := self._by_path.get(request.path):
            return self._item_page(item)
        url = urlsplit(request.path)
        asked = dict(parse_qsl(url.query))
        if url.path == "/about":
            return frame("About", "<h1>About</h1><p>We have sold lamps since 1920.</p>")
        if url.path == "/" or url.path.startswith("/category/"):
            return self._list_page(url.path, asked)
        if url.path.endswith("/ask"):
            return frame(
                "Ask", "<h1>Ask a question</h1><form method=post><textarea name=q></textarea></form>"
            )
        return 404, "Not found"

    def _make_items(self, count):
        chance, items = self.chance, []
        names = [" ".join(chance.sample(WORDS, 3)).title() + f" {number}" for number in range(count + 6)]
        if self.odd_names:
            for name in chance.sample(ODD_NAMES, 3):
                names[chance.randrange(count)] = name
        for number in range(count + 6 * bool(self.hidden_in)):
            twin = number - number % 3 if self.twins else number
            city = CITIES[number % 3] if self.twins else ""
            path = "/".join(filter(None, ["/item", city.lower(), names[twin].lower().replace(" ", "-")]))
            items.append(Item(path, names[twin], f"${twin + 20}.50", f"SK-{1000 + twin}", city))
            items[-1].category = chance.randrange(max(self.categories, 1))
        hider = chance.randrange(max(self.categories, 1))
        for item in items[count:]:
            item.place = self.hidden_in if self.categories else "clearance"
            item.category = hider
        for item in chance.sample(items, 3) if self.canonicals == "false" else ():
            item.canonical = items[0].path
        return items + [variant for item in items[:6] if self.variants for variant in self._variants(item)]

    def _variants(self, item):
        item.colour, item.variants = COLOURS[0], [f"{item.path}?color={colour}" for colour in COLOURS[1:]]
        for path, colour in zip(item.variants, COLOURS[1:], strict=True):
            sku = f"{item.sku}-{colour}"
            yield Item(
                path, item.title, item.price, sku, item.city, colour, place="variant", canonical=item.path
            )

    def _place_of_fault(self):
        """A missing item is no fault: it has gone. So only a list's part is answered with 404."""
        if self.fault in (None, "block"):
            return None
        places = ["/?page=2", "/?page=3"]
        if self.fault != 404:
            places += [self.chance.choice([item.path for item in self.items if item.place == "main"])] * 2
        return self.chance.choice(places)

    def _list_page(self, path, asked):
        shown = [item for item in self.items if item.place == "main"]
        if path != "/":
            number = int(path.rpartition("-")[2])
            shown = [i for i in self.items if i.category == number and i.place in ("main", "category")]
        if "show" in asked:
            shown = (
                [i for i in self.items if i.place == "clearance"]
                if asked["show"] == "clearance"
                else shown[::2]
            )
        if "sort" in asked:
            shown = sorted(shown, key=lambda item: item.title, reverse=asked["sort"] == "za")
        number, size = int(asked.pop("page", 1)), self.per_page
        kept = path + "?" + "".join(f"{name}={value}&" for name, value in asked.items())
        last = (len(shown) + size - 1) // size
        pages = range(1, last + 1) if self.numbered_pager else [number + 1] * (number < last)
        pager = "".join(
            f'<a href="{kept}page={n}">{n if self.numbered_pager else "Next"}</a> ' for n in pages
        )
        cards = "".join(
            f'<li class=card><h3><a href="{item.path}">{item.title}</a></h3><span class=city>{item.city}</span>'
            f'<span class=price>{item.price}</span><a href="{item.path}/ask">Ask</a></li>'
            for item in shown[size * (number - 1) : size * number]
        )
        side = [(f"/category/kind-{n}", f"Kind {n}") for n in range(self.categories)]
        side += [(f"/?show={each}", each) for each in ("new", "popular", "rated", "clearance", "gifts")]
        side += [(f"{path}?sort={each}", each) for each in ("az", "za")]
        aside = "".join(f'<a href="{href}">{text}</a> ' for href, text in side)
        total = f"<p class=count>{len(shown)} results</p>" if self.states_total else ""
        name = "Lamps" if path == "/" else f"Kind {path.rpartition('-')[2]}"
        body = f"<h1>{name}</h1>{total}<ul class=cards>{cards}</ul><div class=pager>{pager}</div>"
        return frame(name, body, f"<aside>{aside}</aside>")

    def _item_page(self, item):
        canonical = {"home": "/", "true": item.path}.get(self.canonicals)
        head = f'<link rel=canonical href="{target}">' if (target := item.canonical or canonical) else ""
        facts = {"SKU": item.sku, "City": item.city, "Colour": item.colour}
        rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if value)
        picker = "".join(f'<a href="{path}">{path.rpartition("=")[2]}</a> ' for path in item.variants)
        about = " ".join(random.Random(item.title).choices(WORDS, k=25))
        body = (
            f"<h1>{item.title}</h1><p class=price>{item.price}</p><dl>{rows}</dl><p class=about>{about}</p>"
        )
        return frame(item.title, f"{body}<div class=picker>{picker}</div>", head=head)


def frame(title, main, beside="", head=""):
    return f"<!doctype html><html lang=en><title>{title}</title>{head}{MENU}<main>{main}</main>{beside}"
