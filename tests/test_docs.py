"""The examples in the README and the docs run as they are written, against the demo shop."""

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
DOCS = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NOT_RUN = {
    "--cluster": "needs a cluster",
    "dask ": "starts a cluster",
    "export DASK_": "sets up a cluster",
    "sitesift serve": "never exits",
    "benchmarks/": "is a benchmark",
    "scripts/run.py": "installs",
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
    assert program == "sitesift", f"{line} is neither run nor listed in NOT_RUN"
    return loopback.sitesift(*arguments)


@pytest.mark.parametrize("name", [name for name, text in DOCS.items() if any(examples(text))])
def test_the_examples_of_a_page_run(name, shop, given, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(given, tmp_path / "work"))
    for language, code in examples(DOCS[name]):
        done = (run_python if language == "python" else run_command)(on_loopback(code, shop))
        assert done.returncode == 0, f"{code}{os.linesep}{done.stderr}"


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_a_command_and_its_flags_are_documented(name):
    pages = "\n".join(text for text in DOCS.values() if re.search(rf"(sitesift |`){name}\b", text))
    assert pages
    options = [each for each in cli.get_command(None, name).params if each.param_type_name == "option"]
    mentioned = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", pages))
    assert [option.opts for option in options if mentioned.isdisjoint(option.opts)] == []
