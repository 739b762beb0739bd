"""Debian's MediaWiki on SQLite: 210 articles with an infobox, in a category that takes two pages."""

import random
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import escape
from pathlib import Path

from hosting import PHP, Case, Site, need, php_server, run
from made_up import PEOPLE, moment, prose, titles

_ROOT = Path("/usr/share/mediawiki")
_SETTINGS = """
$wgServer = 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1');
$wgArticlePath = '/index.php/$1';
$wgUsePathInfo = true;
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgJobRunRate = 0;
$wgCacheDirectory = __DIR__ . '/cache';
"""
_LABELS = ("Region", "Height", "Built", "Keeper")
_INFOBOX = '{| class="infobox"\n' + "".join(f"|-\n! {n}\n| {{{{{{{n}|}}}}}}\n" for n in _LABELS) + "|}"
_ARTICLES = """SELECT page_title, old_text FROM page JOIN slots ON slot_revision_id = page_latest
    JOIN content ON content_id = slot_content_id JOIN text ON 'tt:' || old_id = content_address
    WHERE page_namespace = 0 AND old_text LIKE '{{Lighthouse%'"""


def _pages() -> Iterator[tuple[str, str]]:
    chance = random.Random(4)
    yield "Template:Lighthouse", _INFOBOX
    yield "Category:Lighthouses", "Every lighthouse on this wiki."
    yield "Main Page", "Welcome. Start with the [[:Category:Lighthouses|list of lighthouses]]."
    for title in titles(chance, 210):
        region = chance.choice(["North Coast", "South Coast", "Outer Isles"])
        values = region, chance.randint(8, 70), chance.randint(1790, 1960), chance.choice(PEOPLE)
        facts = "".join(f"|{label}={value}" for label, value in zip(_LABELS, values, strict=True))
        text = f"{prose(chance, 2)}\n== History ==\n{prose(chance, 3)}"
        yield title, f"{{{{Lighthouse{facts}}}}}\n{text}\n[[Category:Lighthouses]] [[Category:{region}]]"


def _dump() -> str:
    pages = (
        f"<page><title>{title}</title><revision><timestamp>{moment(number):%Y-%m-%dT%H:%M:%SZ}</timestamp>"
        f"<contributor><username>Admin</username></contributor><text>{escape(text)}</text></revision></page>"
        for number, (title, text) in enumerate(_pages())
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    scripts = Path(need(f"{_ROOT}/maintenance", "apt-get install mediawiki php-cli php-sqlite3"))
    settings = folder / "LocalSettings.php"
    run(
        *(*PHP, scripts / "install.php", "--dbtype=sqlite", f"--dbpath={folder}", "--dbname=wiki"),
        *(f"--confpath={folder}", "--scriptpath=", "--skins=Vector", f"--pass={random.randbytes(12).hex()}"),
        *("--server=http://127.0.0.1", "Coast Wiki", "Admin"),
    )
    settings.write_text(settings.read_text() + _SETTINGS)
    with closing(sqlite3.connect(folder / "wiki.sqlite")) as db:
        db.execute("UPDATE revision SET rev_timestamp = '20200101000000'")  # so that ours is the main page
        db.commit()
        run(*PHP, scripts / "importDump.php", f"--conf={settings}", input=_dump())

        def articles() -> list[dict]:
            return [
                {"title": title.replace("_", " "), **dict(re.findall(r"\|(\w+)=([^|}]*)", text))}
                for title, text in db.execute(_ARTICLES)
            ]

        include = r"^/index.php(/[^:?]+|/Category:Lighthouses|\?title=Category:Lighthouses&pagefrom=.*)$"
        with php_server(_ROOT, folder, MW_CONFIG_FILE=str(settings)) as backend:
            yield Site(backend, {"mediawiki": Case("/index.php/Main_Page", articles, include)})
