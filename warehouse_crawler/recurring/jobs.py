"""Run one site's crawl in a process of its own. A thread here and a Dask worker do the same."""

from __future__ import annotations

import json
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from warehouse_crawler.core.processes import python_module
from warehouse_crawler.store.sites import lock_name

LOCK_WAITS, LOCK_WAIT_SECONDS = 6, 3.0  # a dead worker's crawl takes a moment to let go


@dataclass(frozen=True)
class Job:
    name: str
    options: dict[str, Any] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)

    @property
    def lock_name(self) -> str:
        return lock_name(self.options.get("url", ""), self.options.get("mirror"))


@dataclass(frozen=True)
class Result:
    outcome: str  # the crawl's own, or "busy" if another process has the site, or "killed"
    error: str | None = None
    site: str | None = None  # its id in the catalogue
    said: str = ""  # what the crawl wrote to standard error


def run_job(job: Job, stop: threading.Event | None = None) -> Result:
    stop = stop or threading.Event()
    result = _attempt(job, stop)
    for _ in range(LOCK_WAITS):
        if result.outcome != "busy" or stop.wait(LOCK_WAIT_SECONDS):
            break
        result = _attempt(job, stop)
    return result


def _attempt(job: Job, stop: threading.Event) -> Result:
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as out:
        # The job goes through a pipe, which no `ps` shows, and whose end tells the child to stop.
        child = python_module(
            "warehouse_crawler.recurring.child",
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=log,
            start_new_session=True,
        )
        assert child.stdin
        with suppress(BrokenPipeError), child.stdin as pipe:
            pipe.write(json.dumps(asdict(job), default=str).encode() + b"\n")
            pipe.flush()
            while child.poll() is None and not stop.wait(0.1):
                pass
        status = child.wait()
        log.seek(0)
        out.seek(0)
        said = log.read().decode(errors="replace").strip()
        with suppress(ValueError):
            return Result(**json.load(out), said=said)
        return Result("killed", f"the crawl ended with status {status}", said=said)
