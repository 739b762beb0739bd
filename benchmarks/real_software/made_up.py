"""Seeded, made-up content."""

import random
from datetime import UTC, datetime, timedelta
from itertools import product

PEOPLE = ["Ada Marsh", "Bruno Keller", "Chloe Okafor", "Dmitri Lund"]
LOGINS = [name.split()[0].lower() for name in PEOPLE]
_QUALITIES = "amber brisk copper dusty eager frozen gentle hollow ivory jagged lofty mossy narrow".split()
_PLACES = "harbour meadow orchard quarry ridge summit tunnel valley island forest canyon".split()
_THINGS = "lantern compass kettle ladder bridge engine garden market window anchor".split()
_VERBS = "faces shelters follows overlooks replaces supplies outlasts joins hides carries".split()


def titles(random: random.Random, count: int) -> list[str]:
    """None is part of another."""
    chosen = random.sample(list(product(_QUALITIES, _PLACES, _THINGS)), count)
    return [" ".join(words).capitalize() for words in chosen]


def prose(random: random.Random, sentences: int) -> str:
    pick = random.choice
    return " ".join(
        f"The {pick(_QUALITIES)} {pick(_THINGS)} {pick(_VERBS)} every {pick(_THINGS)} in the {pick(_PLACES)}."
        for _ in range(sentences)
    )


def moment(number: int) -> datetime:
    """About three days apart."""
    return datetime(2023, 1, 3, 9, tzinfo=UTC) + timedelta(days=3 * number, minutes=37 * number % 500)


def forum_topics(seed: int, count: int, boards: list[str], lengths: list[int]) -> list[dict]:
    """Each topic has one of the `boards`, and one of the `lengths` as its number of posts."""
    chance = random.Random(seed)
    return [
        {
            "title": title,
            "board": chance.choice(boards),
            "date": moment(number).isoformat(),
            "posts": [(chance.choice(LOGINS), prose(chance, 2)) for _ in range(chance.choice(lengths))],
        }
        for number, title in enumerate(titles(chance, count))
    ]
