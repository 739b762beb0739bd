"""The shop's made-up stock. It is the same on every run."""

from dataclasses import dataclass
from itertools import product
from random import Random

_FINISHES = {
    "Brass": "#c9a13b",
    "Copper": "#c2703d",
    "Walnut": "#7a5236",
    "Slate": "#56626e",
    "Sage": "#86a082",
    "Ivory": "#d9cfb4",
}
_MODELS = ["Alder", "Bexley", "Corvo", "Dune", "Elm", "Fenwick", "Gale", "Harbour", "Isla", "Juniper", "Kiln"]
_USES = {
    "Desk lamp": "throws a tight pool of light for reading and close work",
    "Floor lamp": "stands beside an armchair and lights the whole corner",
    "Pendant": "hangs low over a dining table or a kitchen island",
    "Wall light": "frees the bedside table and swings out when you need it",
}
_REMARKS = [
    "The cable is covered in woven cotton.",
    "It arrives assembled, with a bulb in the box.",
    "Every part can be replaced with a screwdriver.",
    "The finish darkens a little with age.",
]
_PRODUCTS = 48


@dataclass(frozen=True, slots=True)
class Product:
    sku: str
    name: str
    category: str
    finish: str
    price: float
    old_price: float | None
    stock: int
    height: int
    bulb: str
    warranty: str | None
    delivery: str  # shown only in the list
    description: str

    @property
    def path(self) -> str:
        return f"/products/{self.name.lower().replace(' ', '-')}"

    @property
    def colour(self) -> str:
        return _FINISHES[self.finish]


def catalogue() -> dict[str, Product]:
    random = Random(1)
    lamps = random.sample(list(product(_MODELS, _FINISHES, _USES)), _PRODUCTS)
    products = (_product(number, *lamp, random) for number, lamp in enumerate(lamps))
    return {each.sku: each for each in products}


def _product(number: int, model: str, finish: str, category: str, random: Random) -> Product:
    price = random.randrange(24, 320) + random.choice([0, 0.5, 0.95])
    return Product(
        sku=f"LW-{1001 + number}",
        name=f"{model} {finish} {category.title()}",
        category=category,
        finish=finish,
        price=price,
        old_price=round(price * 1.25) if number % 4 == 1 else None,
        stock=0 if number % 9 == 5 else random.randrange(2, 60),
        height=random.randrange(140, 180) if category == "Floor lamp" else random.randrange(20, 60),
        bulb=random.choice(["E27", "E14", "GU10"]),
        warranty=random.choice(["2 years", "5 years", "10 years"]) if number % 3 == 0 else None,
        delivery=random.choice(["Ships today", "Ships in 3 days", "Made to order"]),
        description=f"{model} in {finish.lower()} {_USES[category]}. {random.choice(_REMARKS)}",
    )
