from concurrent.futures import ThreadPoolExecutor
from threading import get_ident
from types import SimpleNamespace

import pytest

from sitesift import parallel


@pytest.mark.parametrize(("batches", "shared"), [(3, 0), (7, 0), (8, 4), (30, 26)])
def test_workers_join_only_if_as_much_is_left_as_was_done_alone(monkeypatch, batches, shared):
    done = []
    clock = SimpleNamespace(perf_counter=lambda: len(done) / 4, thread_time=lambda: len(done) / 4)
    monkeypatch.setattr(parallel, "time", clock)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)

    def work(number):
        done.append(get_ident())
        return number

    with ThreadPoolExecutor(2) as pool, parallel.running_locally(lambda: parallel.Workers(pool, 2)):
        assert list(parallel.parallel_map(work, range(batches))) == list(range(batches))
    assert sum(thread != get_ident() for thread in done) == shared
