import logging
import os

import pytest

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="package")
def scheduler():
    """A real scheduler with two worker processes, each of which is started again if it is killed."""
    settings = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "processes": True,
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"}),  # a restart may be slow
        distributed.LocalCluster(
            **settings, n_workers=2, threads_per_worker=1, silence_logs=logging.CRITICAL
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(scheduler):
    scheduler.wait_for_workers(2, timeout=90)
    return scheduler.scheduler.address


@pytest.fixture
def workers(scheduler, address):
    import psutil

    return [psutil.Process(pid) for pid in scheduler.run(os.getpid).values()]
