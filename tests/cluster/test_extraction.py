import gzip
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sitesift.api.extract import extract
from sitesift.api.harvest import harvest
from sitesift.api.learn import learn
from sitesift.cluster import connection, partitions
from sitesift.cluster.shipping import Shipper
from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.sources.inputs import find_pages
from tests.sources.warcs import response, revisit

COUNT = 600


def lamp(number):
    # Only the last page shows that the codes are not numbers.
    code = "007" if number == COUNT - 1 else 100 + number
    return (
        f"<html lang=en><nav><a href=/>Lamps</a></nav><main><h1>Lamp no. {number}</h1><table>"
        f"<tr><th>Price<td>£{number}.50<tr><th>Code<td>{code}</table></main>"
    ).encode()


@pytest.fixture(scope="module")
def warcs(tmp_path_factory):
    """Four files. The last repeats a page of the first, and revisits another under a new URL."""
    folder = tmp_path_factory.mktemp("warcs")
    records = [response(f"http://shop.test/{number}", lamp(number)) for number in range(COUNT)]
    records += [records[0], revisit("http://shop.test/again", lamp(1))]
    for part in range(4):
        chosen = records[part * 151 : (part + 1) * 151]
        (folder / f"{part}.warc.gz").write_bytes(b"".join(map(gzip.compress, chosen)))
    return folder


@pytest.fixture(scope="module")
def template():
    return learn([Page(f"http://shop.test/{number}", lamp(number)) for number in range(5)])


def rows(result):
    return {name: list(table) for name, table in result.tables.items()}


def test_rows_equal_one_machines_though_a_worker_is_killed(address, workers, warcs):
    def kill_one(progress):
        if progress.stage == "Extracting" and len(workers) == 2:
            workers.pop().kill()

    found = rows(extract(warcs, cluster=address, on_progress=kill_one))
    assert len(workers) == 1
    assert found == rows(extract(warcs))
    assert [len(table) for table in found.values()] == [COUNT + 1]


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_parts_hold_the_same_rows_with_one_type_for_each_column(
    address, warcs, template, tmp_path, monkeypatch, format
):
    ((name, expected),) = rows(extract(warcs, template)).items()
    (tmp_path / name).mkdir()
    (tmp_path / name / f"part-000099.{format}").write_text("from an earlier run")
    monkeypatch.setattr(partitions, "_BATCHES_PER_PART", 5)
    extract(warcs.as_uri(), template, cluster=address, parts_in=tmp_path.as_uri(), parts_format=format)
    parts = sorted((tmp_path / name).iterdir())
    if format == "parquet":
        found = pytest.importorskip("pyarrow.parquet").read_table(parts).to_pylist()
    else:
        found = [json.loads(line) for part in parts for line in part.read_bytes().splitlines()]
        assert {row.pop("_table") for row in found} == {name}
    assert (len(parts), found, found[0]["code"]) == (3, expected, "100")
    assert {path.name for path in tmp_path.iterdir()} == {name, "_SUCCESS"}


def test_a_harvest_equals_one_machines(address, warcs, tmp_path):
    spread = harvest(warcs / "0.warc.gz", tmp_path / "a", cluster=address)
    assert rows(spread) == rows(harvest(warcs / "0.warc.gz", tmp_path / "b")) != {}


def test_a_local_cluster_starts_from_a_script_with_no_main_guard(warcs, template, tmp_path):
    template.save(tmp_path / "t.json")
    (script := tmp_path / "script.py").write_text("from sitesift.cli import main\nmain()\n")
    command = [
        "extract",
        warcs,
        "--template",
        "t.json",
        "--cluster",
        "local",
        "--format",
        "jsonl",
        "-o",
        "out/",
    ]
    run = subprocess.run(
        [sys.executable, script, *command], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (run.returncode, len(run.stderr.splitlines())) == (0, 1), run.stderr
    assert len(next(Path(tmp_path).glob("out/*/part-*.jsonl")).read_bytes().splitlines()) == COUNT + 1


def test_a_scheduler_that_is_not_there_is_named(warcs, monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SitesiftError, match="Cannot reach a Dask scheduler"):
            extract(warcs, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_files_that_workers_cannot_see_are_refused(warcs):
    with pytest.raises(SitesiftError, match="cannot see"):
        Shipper(ask_workers=lambda question: False).pack(len, (next(find_pages([warcs])),), {})
