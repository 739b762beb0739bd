"""A collection in format 1 whose template, when translated, does not read all that it did.

`format_1_cars.zip` was made by `python -m tests.format_1_cars PATH`, with the path of release db58f4f's command.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.format_1_collection import pack
from tests.loopback import Site
from tests.made_up import WORDS, framed, prose

ARCHIVE = Path(__file__).with_suffix(".zip")


def car(number, list_price):
    """Today's reader takes a sum of the class `msrp` for a former price, and gives no price."""
    name = f"{WORDS[number].title()} Tourer"
    return framed(
        f"<h1>{name}</h1><div class=offer><span class=msrp>${list_price:,}</span></div><p class=about>{prose(number)}</p>"
        f"<table><tr><th>Doors<td>{2 + number % 4}<tr><th>Trim<td>{WORDS[10 - number]} <button>More</button></table>",
        name,
    )


def pages():
    links = "".join(f"<a href=/car/{number}>{number}</a> " for number in range(8))
    return {"/": framed(links, "Cars")} | {f"/car/{n}": car(n, 19_970 + 1_115 * n) for n in range(8)}


if __name__ == "__main__":
    with Site(pages()) as site, tempfile.TemporaryDirectory() as home:
        subprocess.run([sys.argv[1], "harvest", site.url, "-o", home], check=True)
        pack(Path(home), site, ARCHIVE)
