import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sitesift import learn
from tests.made_up import job, job_board


def test_the_scrapy_callback_in_the_docs_gives_typed_rows(site, tmp_path):
    pytest.importorskip("scrapy")
    site.pages = job_board(4)
    learn([job(n) for n in range(5)]).save(tmp_path / "template.json")
    docs = (Path(__file__).parent.parent / "docs/columns.md").read_text(encoding="utf-8")
    spider = re.search(r"```py\n(.*?)```", docs, re.DOTALL)[1]
    (tmp_path / "spider.py").write_text(spider.replace("https://shop.example", site.url))
    command = ["-m", "scrapy", "runspider", "spider.py", "-O", "rows.json", "-s", "TELNETCONSOLE_ENABLED=0"]
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True, capture_output=True)
    rows = json.loads((tmp_path / "rows.json").read_text())
    assert sorted((row["title"], row["salary"]) for row in rows) == [(f"Job {n}", 1000 + n) for n in range(4)]
