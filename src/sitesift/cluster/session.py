"""Choosing a cluster for a job. Dask is imported only when one is asked for."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from sitesift.errors import import_extra
from sitesift.parallel import running_on

if TYPE_CHECKING:
    from sitesift.cluster.connection import Cluster
    from sitesift.crawler.worker import Worker, WorkerSettings

_current: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Inside the block, parallel work and crawls run on the scheduler at `address`. "local" starts one."""
    if address is None:
        yield
        return
    import_extra("distributed", "cluster")
    from sitesift.cluster.connection import connect

    with connect(address) as cluster, running_on(cluster, cluster.threads):
        token = _current.set(cluster)
        try:
            yield
        finally:
            _current.reset(token)


def current_cluster() -> "Cluster | None":
    return _current.get()


def worker_for(settings: "WorkerSettings") -> "AbstractAsyncContextManager[Worker]":
    """What fetches a crawl's pages: the cluster inside `on_cluster`, and otherwise this process."""
    from sitesift.crawler.worker import LocalWorker

    if (cluster := current_cluster()) is None:
        return LocalWorker(settings)
    from sitesift.cluster.crawling import ClusterWorker

    return ClusterWorker(cluster, settings)
