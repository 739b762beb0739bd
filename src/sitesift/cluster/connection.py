"""A Dask cluster as an executor."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import dask.config
import distributed
import loky
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from sitesift.cluster.shipping import Shipper, run_shipped
from sitesift.errors import SitesiftError

R = TypeVar("R")

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_WORKER_LIST_SECONDS = 5
_LOST = "The cluster's scheduler was lost. Start it, and run the same command again."
# A batch carries its pages, which Dask would warn about.
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1GB"}


class Cluster(Executor):
    """Dask runs a task again if its worker dies, so every task must be safe to repeat."""

    def __init__(self, client: Any, *, own: bool) -> None:
        self._client = client
        self._shipper = Shipper(None if own else self._sees)
        self._threads: dict[str, int] = client.nthreads()  # by worker
        self._listed_at = time.monotonic()
        self._turns = count()

    @property
    def threads(self) -> int:
        return sum(self._threads.values())

    @property
    def workers(self) -> int:
        return len(self._threads)

    def submit(self, work: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return self._submit(self._shipper.pack(work, args, kwargs))

    def submit_in_turn(self, work: Callable[..., R], *args: Any) -> Future[R]:
        """For tasks that mostly wait. Dask sees no load in those, and would heap them on one worker."""
        if time.monotonic() - self._listed_at > _WORKER_LIST_SECONDS:
            self._threads = self._client.nthreads() or self._threads
            self._listed_at = time.monotonic()
        worker = list(self._threads)[next(self._turns) % self.workers]
        return self._submit(self._shipper.pack(work, args, {}), workers=[worker], allow_other_workers=True)

    def check_shared(self, path: Path) -> None:
        self._shipper.check_shared(path)

    def _submit(self, parcel: object, **placing: Any) -> Future[Any]:
        result: Future[Any] = Future()
        task = self._client.submit(run_shipped, parcel, pure=False, **placing)
        self._client.loop.add_callback(_pass_on, task, result)
        return result

    def _sees(self, question: Callable[[], bool]) -> bool:
        return all(self._client.run(question).values())


async def _pass_on(task: Any, result: Future[Any]) -> None:
    outcome: Any
    try:
        outcome = await task
    except distributed.KilledWorker:
        outcome = SitesiftError(
            "One task keeps killing its worker. Give the workers more memory, and see their logs."
        )
    except (CancelledError, OSError):
        outcome = SitesiftError(_LOST)
    except BaseException as error:  # noqa: BLE001 (raised again in the thread that waits for it)
        outcome = error
    if result.set_running_or_notify_cancel():
        (result.set_exception if isinstance(outcome, BaseException) else result.set_result)(outcome)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        log = logging.getLogger(
            "distributed.client"
        )  # it logs tracebacks for what is reported here in a line
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        own = address.strip().lower() == "local"
        scheduler = stack.enter_context(_local_cluster()) if own else address.strip()
        try:
            client = distributed.Client(  # type: ignore[no-untyped-call]
                scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SitesiftError(
                f"Cannot reach a Dask scheduler at {address} ({error}). "
                "Give an address like tcp://HOST:8786, or 'local' to start one."
            ) from error
        stack.callback(client.close)
        try:
            if own:
                client.run(_leave_interrupts_to_the_client)
            else:
                _check_workers(client, address)
            yield Cluster(client, own=own)
        except (CommClosedError, ClosedClientError) as error:
            raise SitesiftError(_LOST) from error


@contextmanager
def _local_cluster() -> Iterator[Any]:
    with _main_module_left_alone():
        try:
            # Other settings bind every interface, or contact a public address to find their own.
            cluster = distributed.LocalCluster(  # type: ignore[no-untyped-call]
                host="127.0.0.1",
                protocol="tcp://",
                processes=True,
                dashboard_address="127.0.0.1:0",
                n_workers=loky.cpu_count(),
                threads_per_worker=1,  # the work is Python, which one process runs on one core
                silence_logs=logging.CRITICAL,
            )
        except RuntimeError as error:
            raise SitesiftError(
                f"A local cluster did not start ({error}). "
                "Check that Dask's settings do not require TLS, or leave out --cluster."
            ) from error
        try:
            yield cluster
        finally:
            with suppress(TimeoutError):  # a worker that is slow to stop is killed, and the job stands
                cluster.close()


@contextmanager
def _main_module_left_alone() -> Iterator[None]:
    """A spawned process runs its parent's script again, unless the script's spec is named `__main__`."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


def _leave_interrupts_to_the_client() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends Ctrl-C to the workers too


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except TimeoutError:
        raise SitesiftError(f"The cluster has no workers. Start some with: dask worker {address}") from None
    ours = version("sitesift")
    if any(theirs != ours for theirs in client.run(version, "sitesift", on_error="return").values()):
        raise SitesiftError(f"Some workers do not have sitesift {ours}. Install it on each of them.")
