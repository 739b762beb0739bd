"""Templates and collections as release 1d26134 saved them: format 2, and ledger 2.

`format_2.zip` was made by `python -m tests.format_2 PATH`, with the path of that release's `sitesift` command.

    sites/NAME/    pages/, template.json, and rows.jsonl with the text that the release extracted
    shop/          a collection with edits, an example, a split, a joined table and a change list
    two_shops/     a collection of two sites, with its choices for `--fields`
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.extraction.format_1 import SITES, pages_of
from tests.format_1_collection import shop_as_last_seen
from tests.generated_shop import GeneratedShop
from tests.loopback import Site

ARCHIVE = Path(__file__).with_suffix(".zip")
HOSTS = (b"127.0.0.1:54321", b"127.0.0.2:54321")  # stand for the servers', which have as many digits
EDITS = {
    "cards": [
        ["--rename", "title=name", "--hide", "image", "--order", "price", "--name", "goods"],
        ["--split", "name", " ", "wood,thing"],
        ["--select", "photo=img::attr(src)"],
    ],
    "table": [["--merge", "town,year", "origin"], ["--type", "weight=integer"]],
    "fact_sheet": [["--example", "days=1"], ["--example", "sent_from=Ashby"]],
}


def site_names():
    with zipfile.ZipFile(ARCHIVE) as archive:
        return sorted({name.split("/")[1] for name in archive.namelist() if name.startswith("sites/")})


def unpack(part, folder, *sites):
    """One folder of the archive, with the addresses of these servers in place of the stand-ins."""
    with zipfile.ZipFile(ARCHIVE) as archive:
        for name in archive.namelist():
            if name.startswith(f"{part}/"):
                content = archive.read(name)
                for host, site in zip(HOSTS, sites, strict=False):
                    content = content.replace(host, site.url[7:].encode())
                path = folder / name.removeprefix(f"{part}/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    return folder


def other_shop():
    return GeneratedShop(8, 4, folder="item", redesigned=set(range(8)))


def make_sites(run, home):
    for name in SITES:
        (pages := home / "sites" / name / "pages").mkdir(parents=True)
        for number, page in enumerate(pages_of(name)):
            (pages / f"p{number}.html").write_bytes(page.body)
    for case in Path(__file__).with_name("extraction").glob("cases/*/pages"):
        shutil.copytree(case, home / "sites" / case.parent.name / "pages")
    for folder in (home / "sites").iterdir():
        template = folder / "template.json"
        run("learn", folder / "pages", "-o", template, *["--paper"] * (folder.name == "paper"))
        for edit in EDITS.get(folder.name, ()):
            if edit[0] in ("--example", "--select"):
                run("learn", folder / "pages", "-o", template, *edit)
            else:
                run("columns", template, *edit)
        rows = run("extract", folder / "pages", "--template", template, "--raw", "--format", "jsonl")
        (folder / "rows.jsonl").write_bytes(rows.replace(bytes(folder), b""))


def make_collections(run, site, other):
    run("harvest", site.url, other.url, "-o", "two_shops", "--fields", "title,price,code,maker")
    run("harvest", site.url, "-o", "shop")
    for edit in (
        "products_joined --rename shelf=place --order place",
        "products --rename price=cost --hide added --order code,title --name stock",
        "stock --example grams=303",
        "stock --split maker & family,firm",
        "stock --type grams=number",
    ):
        run("columns", "shop", *edit.split())
    site.pages = shop_as_last_seen().pages()
    run("harvest", "shop", "--refresh")


def make(command):
    with (
        Site(GeneratedShop(12, 4).pages()) as site,
        Site(other_shop().pages(), "127.0.0.2") as other,
        tempfile.TemporaryDirectory() as home,
    ):

        def run(*words):
            done = subprocess.run([command, *words], cwd=home, stdout=subprocess.PIPE, check=False)
            assert done.returncode in (0, 4), words  # 4: the last refresh is partial
            return done.stdout

        make_collections(run, site, other)
        make_sites(run, Path(home))
        with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(home).rglob("[!.]*.*")):
                if "index" not in path.parts:
                    content = path.read_bytes().replace(home.encode(), b"")
                    for host, server in zip(HOSTS, (site, other), strict=True):
                        content = content.replace(server.url[7:].encode(), host)
                    archive.writestr(path.relative_to(home).as_posix(), content)


if __name__ == "__main__":
    make(sys.argv[1])
