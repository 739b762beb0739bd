"""A collection in format 1, with edits, a joined table, a change list and a row that outlived its page.

`format_1_collection.zip` was made by running this file with the path of release db58f4f's `sitesift` command.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.generated_shop import GeneratedShop
from tests.loopback import Site

ARCHIVE = Path(__file__).with_suffix(".zip")
PORT = b"127.0.0.1:54321"  # stands for the server's, which has as many digits


def shop_as_last_seen():
    """One price has changed, and the first product has moved to a list page that fails."""
    shop = GeneratedShop(12, 4)
    shop.products[5].cents += 200
    shop.products.append(shop.products.pop(0))
    shop.answers = {"/page/3": (500, "Oops")}
    return shop


def unpack(folder, site, source=ARCHIVE):
    with zipfile.ZipFile(source) as archive:
        for name in archive.namelist():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(archive.read(name).replace(PORT, site.url[7:].encode()))


def pack(folder, site, target):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("[!.]*.*")):
            if "index" not in path.parts:
                content = path.read_bytes().replace(site.url[7:].encode(), PORT)
                archive.writestr(path.relative_to(folder).as_posix(), content)


def make(command):
    with Site(GeneratedShop(12, 4).pages()) as site, tempfile.TemporaryDirectory() as home:

        def run(line):
            subprocess.run([command, *line.split()], cwd=home, check=True)

        run(f"harvest {site.url} -o shop")
        run("columns shop products --rename price=cost --hide description --order code,title --name stock")
        run("columns shop products_joined --rename shelf=place --order place")
        site.pages = shop_as_last_seen().pages()
        run("harvest shop --refresh")
        pack(Path(home, "shop"), site, ARCHIVE)


if __name__ == "__main__":
    make(sys.argv[1])
