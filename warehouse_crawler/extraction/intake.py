"""Turn stored versions into readings, several at a time. Crawls, `add` and `reextract` share it."""

from __future__ import annotations

import os
import queue
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.extraction.toolkit import TABLES, Toolkit
from warehouse_crawler.extraction.worker import Limits, Worker, WorkerLostError
from warehouse_crawler.store import versions
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.readings import Gatherer, Reading
from warehouse_crawler.store.tuples import applied_to
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

COLLAPSE = 0.25  # a wrapper that keeps less than this share of a URL's tuples is reported


def usual_workers(reserved: int = 0) -> int:
    return max(1, min(4, (os.cpu_count() or 1) - reserved))


class Intake:
    def __init__(
        self, warehouse: Warehouse, toolkit: Toolkit, limits: Limits, workers: int
    ) -> None:
        self._warehouse, self._toolkit, self.limits = warehouse, toolkit, limits
        self._threads = ThreadPoolExecutor(workers, "extraction")
        self._workers = [Worker(toolkit.wrappers, limits) for _ in range(workers)]
        # Last in, first out: a process is started only when the others are busy.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(
        self,
        version: Version,
        content: bytes | Path | None = None,
        *,
        replaces: Version | None = None,
        again: bool = False,
    ) -> Future[Reading]:
        """Run the extractors that have not seen this version, or all of them *again*.

        Without *content*, the bytes come from the archive.
        """
        return self._threads.submit(self._read, version, content, replaces, again)

    def pending(self, version: Version) -> dict[str, str]:
        return _unapplied(self._toolkit, version, applied_to(self._warehouse, version))

    def _read(
        self, version: Version, content: bytes | Path | None, replaces: Version | None, again: bool
    ) -> Reading:
        applied = applied_to(self._warehouse, version)
        wanted = _unapplied(self._toolkit, version, {} if again else applied)
        reading = self._extract(version, content, wanted) if wanted else Reading(version)
        if applied:
            stored = parts_of(self._warehouse, version)
            reading.stored = [
                p for p in stored if p.origin.extractor_name not in reading.extractors
            ]
        if replaces:
            reading.problems += _collapses(parts_of(self._warehouse, replaces), reading)
        return reading

    def _extract(
        self, version: Version, content: bytes | Path | None, wanted: Mapping[str, str]
    ) -> Reading:
        try:
            with (
                versions.opened(self._warehouse, version)
                if content is None
                else nullcontext(version.document(content))
            ) as document:
                return self._gather(version, document, wanted)
        except WorkerLostError as error:
            message = (
                f"not extracted: {error}. `warehouse reextract` tries again, and takes "
                "--max-seconds and --max-memory."
            )
        except UnreadableError as error:
            message = f"not extracted: {error}"
        return Reading(version, wanted, problems=[Problem("crashed", message, next(iter(wanted)))])

    def _gather(self, version: Version, document: Document, wanted: Mapping[str, str]) -> Reading:
        gatherer, worker = Gatherer(version, wanted, self._warehouse.segments), self._idle.get()
        try:
            worker.extract(document, version.type, wanted, gatherer.add)
            return gatherer.finish()
        except BaseException:
            gatherer.abandon()
            raise
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """Drop what is still under way; it is not marked as read, so a later run does it."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()


def _unapplied(toolkit: Toolkit, version: Version, applied: Mapping[str, str]) -> dict[str, str]:
    extractors = toolkit.extractors(version.type)
    return {name: release for name, release in extractors.items() if applied.get(name) != release}


def _yields(parts: Iterable[Part]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in parts:
        counts[part.origin.extractor_name] += part.count
    return counts


def _collapses(earlier: list[Part], reading: Reading) -> list[Problem]:
    """Report the wrappers that find much less at a URL than they did in its last version."""
    now, told = _yields(reading.parts), {problem.extractor for problem in reading.problems}
    return [
        Problem(
            "template",
            f"{counted(now[name], 'tuple')}, where the last version gave {before:,}. If the "
            "layout changed, train the wrapper again with this page.",
            name,
        )
        for name, before in _yields(earlier).items()
        if name != TABLES and name in reading.extractors.keys() - told
        if now[name] < COLLAPSE * before
    ]
