"""Where jobs run: in threads of this process, or on a Dask cluster."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.recurring.jobs import Job, Result, run_job

Start = Callable[[Job], Future[Result]]


@contextmanager
def cluster_at(address: str) -> Iterator[Executor]:
    """Connect to a Dask scheduler. It gives the tasks of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            '--cluster needs an extra. In a checkout: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WarehouseError(
            f"{address}: no Dask scheduler answers ({error}). Start one with `dask scheduler`."
        ) from None
    with client:
        yield client.get_executor(pure=False)


@contextmanager
def runner(cluster: str | None, most: int) -> Iterator[Start]:
    """Yield a way to start jobs. Those on this machine are stopped on leaving."""
    if cluster:
        with cluster_at(cluster) as executor:
            yield lambda job: executor.submit(run_job, job)
        return
    stop, threads = threading.Event(), ThreadPoolExecutor(most, "crawl")
    try:
        yield lambda job: threads.submit(run_job, job, stop)
    finally:
        stop.set()
        threads.shutdown(cancel_futures=True)
