"""The examples in the README and the docs run as they are written, against the demo shop, and their links hold."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import sitesift
from sitesift.cli import cli
from sitesift.demo.shop import Shop
from tests import loopback

ROOT = Path(__file__).parent.parent
PATHS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DOCS = {path.name: path.read_text(encoding="utf-8") for path in PATHS}
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NOT_RUN = {
    "--cluster": "needs a cluster",
    "dask ": "starts a cluster",
    "export DASK_": "sets up a cluster",
    "sitesift serve": "never exits",
    "benchmarks/": "is a benchmark",
    "scripts/run.py": "installs",
    "scripts/fit_": "fits a model",
    "pip install": "installs",
}


def examples(text):
    """Each command and each Python block, in order."""
    for language, code in BLOCK.findall(text):
        if language == "python":
            yield language, code
            continue
        for line in code.replace("\\\n", " ").splitlines():
            is_command = line.startswith("$ ") if language == "console" else shlex.split(line, comments=True)
            if is_command and not any(mark in line for mark in NOT_RUN):
                yield "sh", line.removeprefix("$ ")


@pytest.fixture(scope="module")
def shop():
    shop = Shop()
    shop.products = dict(list(shop.products.items())[:14])
    shop.set_price("LW-1001", 51.77)
    with shop:
        yield shop


@pytest.fixture(scope="module")
def given(shop, tmp_path_factory):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("given")
    pages = [shop.render(product.path) for product in shop.products.values()]
    for name, some in {"pages": pages[:6], "saved": pages[:6], "saved-pages": pages[:6]}.items():
        (folder / name).mkdir()
        for number, html in enumerate(some):
            (folder / name / f"{number}.html").write_text(html, encoding="utf-8")
    (folder / "more-pages").mkdir()
    (folder / "more-pages/product.html").write_text(pages[-1], encoding="utf-8")
    (folder / "urls.txt").write_text(f"{shop.url}\n")
    (folder / "queries.tsv").write_text("1\tbrass lamp\n2\tpendant\n")
    sitesift.harvest(shop.url, folder / "shop")
    sitesift.learn(folder / "pages").save(folder / "template.json")
    assert loopback.sitesift("pages", "shop", "-o", "archive.warc.gz", cwd=folder).returncode == 0
    return folder


def on_loopback(code, shop):
    product = shop.url + shop.products["LW-1001"].path[1:]
    code = re.sub(r"https://(shop\.example|example\.org)/[\w/-]+", product, code)
    code = re.sub(r"https://(shop\.example|example\.org)/?", shop.url, code)
    assert set(re.findall(r"\w+://([^/:\s]+)", code)) <= {"127.0.0.1"}, f"no stand-in for a host in {code}"
    return code


def run_python(code):
    command = [sys.executable, "-c", f"import sitesift\n{code}"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "sqlite3":  # not every machine has that program
        with closing(sqlite3.connect(arguments[0])) as database:
            return subprocess.CompletedProcess(line, 0, database.execute(arguments[1]).fetchall())
    if program == "cat":
        texts = [path.read_text(encoding="utf-8-sig") for path in Path().glob(arguments[0])]
        return subprocess.CompletedProcess(line, 0, "".join(texts), "")
    assert program == "sitesift", f"{line} is neither run nor listed in NOT_RUN"
    return loopback.sitesift(*arguments)


def run(language, code, shop):
    done = (run_python if language == "python" else run_command)(on_loopback(code, shop))
    assert done.returncode == 0, f"{code}{os.linesep}{done.stderr}"
    return done


@pytest.mark.parametrize("name", [path.name for path in PATHS[1:] if any(examples(DOCS[path.name]))])
def test_the_examples_of_a_page_run(name, shop, given, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(given, tmp_path / "work"))
    for language, code in examples(DOCS[name]):
        run(language, code, shop)


def test_the_readme_shows_what_its_commands_print(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    printed = ""
    shop, lamps = sorted([Shop(), Shop()], key=lambda each: each.url)  # rows go by address
    with shop, lamps:
        lamps.redesign()
        products = {shop: "LW-1001", lamps: "LW-1002"}
        urls = (site.url + site.products[sku].path[1:] for site, sku in products.items())
        Path("urls.txt").write_text("\n".join(urls) + "\n")
        for language, code in examples(DOCS["README.md"]):
            if "--refresh" in code:
                shop.set_price("LW-1004", 149)
                shop.remove("LW-1008")
            done = run(language, code.replace("https://lamps.example/", lamps.url), shop)
            printed += done.stdout + done.stderr
    for name, site in {"shop.example": shop, "lamps.example": lamps}.items():
        printed = re.sub(rf"127\.0\.0\.1:{site.port}\b", name, printed)
    printed = re.sub(" +", " ", printed)
    blocks = [code for language, code in BLOCK.findall(DOCS["README.md"]) if language == "console"]
    for line in "".join(blocks).splitlines():
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
        assert line.startswith("$ ") or re.search(pattern, printed), f"{line} is not in{os.linesep}{printed}"


def anchors(path):
    prose = re.sub(r"(?ms)^```.*?^```", "", path.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", [*PATHS, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_heading(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_a_command_and_its_flags_are_documented(name):
    pages = "\n".join(text for text in DOCS.values() if re.search(rf"(sitesift |`){name}\b", text))
    assert pages
    options = [each for each in cli.get_command(None, name).params if each.param_type_name == "option"]
    mentioned = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", pages))
    assert [option.opts for option in options if mentioned.isdisjoint(option.opts)] == []
