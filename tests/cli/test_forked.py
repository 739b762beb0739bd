import subprocess
import sys

import pytest

from sitesift.parallel import usable_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux" or usable_cores() < 2, reason="nothing is forked")

# A forked worker has the parent's modules, and a new interpreter has not.
JOB = """
import multiprocessing, sqlite3, threading
from sitesift.cli.forked import forked_workers
from sitesift.parallel import parallel_map

with forked_workers(None, at_once=False):
    import this
    {meanwhile}
    answers = set(parallel_map(eval, ["'this' in __import__('sys').modules"] * 4, long={long}))
    print(answers, bool(multiprocessing.active_children()))
"""


def outcome(meanwhile="pass", long=True):
    script = JOB.format(meanwhile=meanwhile, long=long)
    return subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60).splitlines()[-1]


def test_a_short_job_starts_no_worker():
    assert outcome(long=False) == "{True} False"


def test_a_long_job_forks_workers_that_have_what_it_has_loaded():
    assert outcome() == "{True} True"


@pytest.mark.parametrize(
    "meanwhile",
    [
        "db = sqlite3.connect(':memory:')",
        "threading.Thread(target=threading.Event().wait, daemon=True).start()",
    ],
)
def test_a_process_with_a_database_or_a_thread_is_not_forked(meanwhile):
    assert outcome(meanwhile) == "{False} True"
