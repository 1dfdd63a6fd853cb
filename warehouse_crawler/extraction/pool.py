"""The worker processes of a run: how many there may be, when each starts, and their results."""

from __future__ import annotations

import math
import os
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction.worker import Worker

# A worker spends over a second on its libraries and languages, which less work never wins back.
WORTH_A_WORKER = 3.0  # seconds
# What a document is expected to take. They vary a hundredfold, so the pool also watches the clock.
SECONDS_PER_DOCUMENT, SECONDS_PER_BYTE = 0.01, 1e-6
# Few documents come near the limit on memory, and seldom at the same time.
USUAL_SHARE_OF_LIMIT = 0.25
# For each worker. Results wait in memory behind a slow document, so that no core is idle.
LEAST_AHEAD, MOST_AHEAD, SECONDS_AHEAD = 2, 32, 4.0
_CONTAINER = Path("/sys/fs/cgroup")
_Job = TypeVar("_Job", bound=tuple[Future[Any], float])


def cost_of(size: int) -> float:
    """Guess the seconds that a document of so many bytes takes."""
    return SECONDS_PER_DOCUMENT + SECONDS_PER_BYTE * size


def cost_of_file(path: str | Path) -> float:
    with suppress(OSError, ValueError):  # it names a sheet, or its reader will say what is wrong
        return cost_of(Path(path).stat().st_size)
    return cost_of(0)


def usable_workers(megabytes: int = Limits.megabytes, reserved: int = 0) -> int:
    """Count the cores that this process may use, less those *reserved*, as far as memory goes."""
    cores: float = os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    if affinity := getattr(psutil.Process(), "cpu_affinity", None):  # macOS has none
        cores = len(affinity())
    with suppress(OSError, ValueError):  # not in a container, or in one without this limit
        quota, period = map(int, (_CONTAINER / "cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    with suppress(OSError, ValueError):
        memory = min(memory, int((_CONTAINER / "memory.max").read_text()))
    return max(1, int(min(cores - reserved, memory / (USUAL_SHARE_OF_LIMIT * megabytes * 1e6))))


class Pool:
    """Up to *size* workers, and a thread to talk to each. A worker starts once it is worth it."""

    def __init__(self, limits: Limits | None, size: int | None = None) -> None:
        if size is not None and size < 1:
            raise UsageError(f"workers must be 1 or more, not {size}.")
        self.size = size or usable_workers((limits or Limits()).megabytes)
        self._threads = ThreadPoolExecutor(self.size, "extraction")
        self.submit = self._threads.submit
        self._workers = [Worker(limits) for _ in range(self.size)]
        self._idle: list[Worker] = []
        self._freed = threading.Condition()
        self._started, self._wanted, self._next_start = 0, 1, 0.0

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """Lend a worker: the one that ran last, as it is the likeliest to have its processes."""
        with self._freed:
            while not self._idle:
                self._start_or_wait()
            worker = self._idle.pop()
        try:
            yield worker
        finally:
            with self._freed:
                self._idle.append(worker)
                self._freed.notify()

    def _start_or_wait(self) -> None:
        """Beyond those expected, the workers may double while documents keep waiting for them."""
        now = time.monotonic()
        if self._started == self.size:
            self._freed.wait()
        elif self._started >= self._wanted and now < self._next_start:
            self._freed.wait(self._next_start - now)
        else:
            self._idle.append(self._workers[self._started])
            self._started += 1
            share = 1 if self._started <= self._wanted else self._started
            self._next_start = now + WORTH_A_WORKER / share

    def worth(self, seconds: float) -> int:
        """Return how many workers so much work is worth."""
        return max(1, min(self.size, int(seconds / WORTH_A_WORKER)))

    def in_order(self, jobs: Iterable[_Job], seconds: float) -> Iterator[_Job]:
        """Yield each future with its cost, having drawn enough later ones to keep all busy.

        *seconds* is the cost of them all. The workers that it is worth start without waiting.
        """
        self._wanted, self._next_start = self.worth(seconds), time.monotonic() + WORTH_A_WORKER
        waiting = deque[_Job]()
        for job in jobs:
            waiting.append(job)
            while waiting and (waiting[0][0].done() or self._is_full(waiting)):
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()

    def _is_full(self, waiting: deque[_Job]) -> bool:
        behind = sum(cost for _, cost in waiting) - waiting[0][1]
        most = LEAST_AHEAD if behind > SECONDS_AHEAD * self.size else MOST_AHEAD
        return len(waiting) > most * self.size

    def close(self) -> None:
        """Drop what is still under way, and end the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()
