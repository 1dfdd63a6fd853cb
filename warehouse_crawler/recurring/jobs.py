"""Run one site's crawl in a process of its own. A thread here and a Dask worker do the same."""

from __future__ import annotations

import tempfile
import threading
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from warehouse_crawler.core.processes import Child, ChildLostError
from warehouse_crawler.store.sites import lock_name

LOCK_WAITS, LOCK_WAIT_SECONDS = 6, 3.0  # a dead worker's crawl takes a moment to let go


@dataclass(frozen=True)
class Job:
    """One site's crawl: its name in warehouse.toml, its options and its Scrapy settings."""

    name: str
    options: dict[str, Any] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)

    @property
    def lock_name(self) -> str:
        return lock_name(self.options.get("url", ""), self.options.get("mirror"))


@dataclass(frozen=True)
class Result:
    """How a job ended."""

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
    with tempfile.TemporaryFile() as log:
        try:
            with Child("warehouse_crawler.recurring.child", log, detached=True) as child:
                child.send(asdict(job))
                with child.watched(stop=stop):
                    result = Result(**child.receive())
                child.wait()  # for the rest of its log
        except ChildLostError as error:
            result = Result("killed", f"the crawl was lost: {error}")
        log.seek(0)
        return replace(result, said=log.read().decode(errors="replace").strip())
