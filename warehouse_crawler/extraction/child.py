"""A worker process: documents come in on standard input, relations leave on standard output."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.extraction.frames import Frame, receive, send
from warehouse_crawler.extraction.toolkit import TABLES, Toolkit, problem_from, wrapper_of
from warehouse_crawler.wrappers import Wrapper


def _relay(out: IO[bytes], results: Iterator[Extracted | Problem], extractors: list[str]) -> None:
    """Send what one family of extractors finds. Its failure leaves the other family alone."""
    try:
        for found in results:
            name = TABLES if TABLES in extractors else wrapper_of(found)
            if isinstance(found, Problem):
                send(out, Frame.PROBLEM, asdict(found) | {"extractor": name})
                continue
            send(out, Frame.RELATION, {"extractor": name, "relation": found.relation.to_json()})
            for batch in found.batches:
                send(out, Frame.BATCH, batch)
            send(out, Frame.WHOLE)
    except (BrokenPipeError, MemoryError):
        raise
    except Exception as error:
        send(out, Frame.PROBLEM, asdict(problem_from(error)) | {"extractor": extractors[0]})


def _do(job: dict[str, Any], content: bytes, toolkit: Toolkit, out: IO[bytes]) -> None:
    document = Document(Path(job["path"]) if job["path"] else content, **job["document"])
    if TABLES in job["extractors"]:
        _relay(out, toolkit.read_tables(document, job["type"]), [TABLES])
    if wrappers := [name for name in job["extractors"] if name != TABLES]:
        _relay(out, toolkit.apply_wrappers(document, job["type"], wrappers), wrappers)
    send(out, Frame.DONE)
    out.flush()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    # A signal to the whole group is for the parent, which finishes the documents under way.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    jobs, out = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the frames
    with suppress(EOFError, BrokenPipeError):
        toolkit = Toolkit([Wrapper.from_json(each) for each in receive(jobs)[1]])
        while True:
            _do(receive(jobs)[1], receive(jobs)[1], toolkit, out)
    os._exit(0)


if __name__ == "__main__":
    main()
