"""Drive one worker process, and end it when it passes its limits."""

from __future__ import annotations

import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import psutil
import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.processes import python_module
from warehouse_crawler.core.relations import Extracted, Problem, Relation
from warehouse_crawler.extraction.frames import Frame, receive, send
from warehouse_crawler.wrappers import Wrapper

Sink = Callable[[str, Extracted | Problem], None]


@dataclass(frozen=True)
class Limits:
    """What one document may cost."""

    seconds: float = 600
    megabytes: int = 4000


class WorkerLostError(Exception):
    """The worker died on this document. The next document gets a new worker."""


class _CutShortError(Exception):
    """The relation under way cannot be read to its end; the argument is the Problem."""


class Worker:
    def __init__(self, wrappers: Sequence[Wrapper], limits: Limits) -> None:
        self._wrappers, self._limits = wrappers, limits
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline: float | None = None
        self._killed_for = ""

    def extract(self, document: Document, type: str, extractors: Iterable[str], sink: Sink) -> None:
        """Hand *sink* each extractor's name and result, as they come."""
        path = document.content if isinstance(document.content, Path) else None
        about = {name: getattr(document, name) for name in ("url", "name", "content_type", "sheet")}
        job = {"type": type, "extractors": list(extractors), "document": about}
        try:
            jobs, results = self._pipes()
            self._deadline = time.monotonic() + self._limits.seconds
            send(jobs, Frame.JOB, job | {"path": path and str(path)})
            send(jobs, Frame.CONTENT, b"" if path else document.content)
            jobs.flush()
            _pass_on(results, sink)
        except (EOFError, BrokenPipeError):
            status = self.stop()
            cause = self._killed_for or f"its worker ended with status {status}"
            raise WorkerLostError(cause) from None
        except BaseException:  # the rest of this document's frames must not reach the next
            self.stop()
            raise
        finally:
            self._deadline = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._killed_for = ""
            self._process = python_module(
                "warehouse_crawler.extraction.child",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            threading.Thread(target=self._watch, args=[self._process], daemon=True).start()
            wrappers = [wrapper.to_json() for wrapper in self._wrappers]
            send(cast("IO[bytes]", self._process.stdin), Frame.JOB, wrappers)
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(psutil.Error):
            watched = psutil.Process(process.pid)
            while process.poll() is None:
                if (deadline := self._deadline) and (excess := self._excess(watched, deadline)):
                    self._killed_for = excess
                    process.kill()
                time.sleep(0.2)

    def _excess(self, watched: psutil.Process, deadline: float) -> str:
        if time.monotonic() > deadline:
            return f"it took more than {self._limits.seconds:g} s"
        if watched.memory_info().rss > self._limits.megabytes * 1_000_000:
            return f"it took more than {self._limits.megabytes:,} MB of memory"
        return ""

    def kill(self) -> None:
        """End the document under way, from any thread."""
        if process := self._process:
            process.kill()

    def stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        for pipe in (process.stdin, process.stdout):
            with suppress(OSError):
                cast("IO[bytes]", pipe).close()
        return process.wait()


def _pass_on(results: IO[bytes], sink: Sink) -> None:
    while True:
        kind, payload = receive(results)
        if kind is Frame.DONE:
            return
        if kind is Frame.PROBLEM:
            sink(payload["extractor"], Problem(**payload))
            continue
        relation = Relation.from_json(payload["relation"])
        try:
            sink(payload["extractor"], Extracted(relation, _batches(results)))
        except _CutShortError as cut:
            sink(payload["extractor"], cut.args[0])


def _batches(results: IO[bytes]) -> Iterator[pa.RecordBatch]:
    while True:
        kind, payload = receive(results)
        if kind is Frame.WHOLE:
            return
        if kind is Frame.PROBLEM:
            raise _CutShortError(Problem(**payload))
        yield payload
