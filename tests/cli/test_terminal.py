"""The terminal: no commands from a page reach it, and Ctrl-C is no failure."""

import os
import signal
import subprocess
import sys

from tests.loopback import sitesift

ESCAPES = "\x1b[31m&#27;]0;owned&#7;"


def test_escapes_are_left_out_of_markdown_and_csv(tmp_path):
    rows = "".join(f"<li><h3>{ESCAPES}=Lamp {n}</h3><b class=price>${n}.50</b></li>" for n in range(8))
    filler = "<!-- " + "a page that is text, and not binary data " * 200 + "-->"
    (tmp_path / "a.html").write_text(f"<!doctype html>{filler}<title>{ESCAPES}Lamps</title><ul>{rows}</ul>")
    sitesift("harvest", tmp_path / "a.html", "-o", tmp_path / "c")
    table = next((tmp_path / "c" / "tables").glob("*.csv")).read_text("utf-8")
    markdown = sitesift("pages", tmp_path / "c", "--format", "markdown").stdout
    assert ("'=Lamp 3" in table, "=Lamp 3" in markdown) == (True, True)
    assert not {"\x1b", "\x07"} & set(table + markdown)


def test_ctrl_c_while_saved_pages_are_read_exits_with_130(tmp_path):
    command = [sys.executable, "-m", "sitesift", "harvest", tmp_path / "pipe.html", "-o", tmp_path / "c"]
    os.mkfifo(tmp_path / "pipe.html")
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run, (tmp_path / "pipe.html").open("wb"):
        run.send_signal(signal.SIGINT)  # it has opened the pipe, and waits for its content
        assert (b"Traceback" in run.stderr.read(), run.wait()) == (False, 130)
