"""Start, limit and end child processes: extraction workers, scheduled crawls and SQL queries.

The parent holds a :class:`Child`, and the child a :class:`Parent`. They exchange messages, each
either JSON or plain bytes, over pipes that no ``ps`` shows. The end of the parent's pipe tells
the child to stop, on any system and however the parent ended.
"""

from __future__ import annotations

import json
import os
import queue
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import psutil

from warehouse_crawler.core import system
from warehouse_crawler.core.errors import WarehouseError

CHECK_SECONDS = 0.1  # a process can take some hundreds of MB in this time, and no more
DESCENDANTS_SECONDS = 2.0  # finding them reads the whole process table, so it is done less often
EXIT_SECONDS = 1.0  # from closing its pipes to its exit; killed sooner, a child loses its status
_HEADER = struct.Struct("!?Q")  # whether the message is JSON, and its length


@dataclass(frozen=True)
class Limits:
    """What one piece of work may cost. The defaults are those of an extractor on a document."""

    seconds: float = 600
    megabytes: int = 4000  # resident, with the processes that the child has started


class ChildLostError(WarehouseError):
    """The child ended before it had answered. The message says why, and starts with "it"."""


class _Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: Any) -> None:
        is_json = not isinstance(message, bytes | memoryview)
        data = json.dumps(message, default=str).encode() if is_json else message
        self._outgoing.write(_HEADER.pack(is_json, len(data)))
        self._outgoing.write(data)
        self._outgoing.flush()

    def receive(self) -> Any:
        """Wait for the next message. Raise EOFError if the other side is gone."""
        is_json, length = _HEADER.unpack(self._read(_HEADER.size))
        return json.loads(self._read(length)) if is_json else self._read(length)

    def _read(self, length: int) -> bytes:
        if len(data := self._incoming.read(length)) < length:
            raise EOFError
        return data


def _start(
    module: str, environment: dict[str, str], log: IO[bytes] | None, detached: bool
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log or subprocess.DEVNULL,
        **(system.out_of_reach_of_ctrl_c() if detached else {}),
    )


class Child(_Channel):
    """One of our modules, running in a new Python process. Talk to it inside :meth:`watched`."""

    def __init__(self, module: str, log: IO[bytes] | None = None, detached: bool = False) -> None:
        """What the child prints goes to *log*. If *detached*, Ctrl-C does not reach it."""
        # The child imports this very package, since a Scrapyd egg is on no other path; and with
        # -P, nothing from the current folder, which may hold downloaded files.
        home = str(Path(__file__).parents[2])
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home])),
            "PYTHONIOENCODING": "utf-8",  # as the log is read
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._process = _start(module, environment, log, detached)
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)
        self._killed_for = ""

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Any) -> None:
        with suppress(OSError, ValueError):  # it has ended, and `receive` says why
            super().send(message)

    def receive(self) -> Any:
        """Wait for the next message. Raise ChildLostError if the child ends first."""
        try:
            return super().receive()
        except (EOFError, ValueError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(EXIT_SECONDS)
            status = self.close()
            raise ChildLostError(self._killed_for or f"it ended with status {status}") from None

    @contextmanager
    def watched(
        self, limits: Limits | None = None, stop: threading.Event | None = None
    ) -> Iterator[None]:
        """Kill the child if it passes its *limits*, and ask it to end once *stop* is set.

        After any error the child is closed, since its unread messages would be taken for the
        answer to the next question.
        """
        done = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=[limits, stop, done], daemon=True)
        watchdog.start()
        try:
            yield
        except BaseException:
            self.close()
            raise
        finally:
            done.set()
            watchdog.join()

    def _watch(
        self, limits: Limits | None, stop: threading.Event | None, done: threading.Event
    ) -> None:
        started = listed = time.monotonic()
        family: list[psutil.Process] = []
        while not done.wait(CHECK_SECONDS):
            if stop and stop.is_set():
                self.ask_to_end()
            if limits is None:
                continue
            now = time.monotonic()
            if not family or now - listed > DESCENDANTS_SECONDS:
                is_late = now - started > DESCENDANTS_SECONDS
                family, listed = self._family(is_late or system.STARTS_THROUGH_LAUNCHER), now
            if now - started > limits.seconds:
                self._killed_for = f"it took more than {limits.seconds:g} s"
            elif sum(map(_resident, family)) > limits.megabytes * 1_000_000:
                self._killed_for = f"it took more than {limits.megabytes:,} MB of memory"
            if self._killed_for:
                return self.kill()

    def _family(self, descendants: bool = True) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.is_running:  # or its id may be another process's by now
                child = psutil.Process(self._process.pid)
                return [child, *(child.children(recursive=True) if descendants else ())]
        return []

    def ask_to_end(self) -> None:
        with suppress(OSError):
            self._outgoing.close()

    def wait(self) -> int:
        return self._process.wait()

    def kill(self) -> None:
        """End the child and its descendants at once. Any thread may call this."""
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> int:
        """Kill the child if it still runs, and return its exit status."""
        self.kill()
        self.ask_to_end()
        self._incoming.close()
        return self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


class Parent(_Channel):
    """The child's end of the pipes. The process exits when its parent closes them, or dies."""

    def __init__(self, before_exit: Callable[[], None] = lambda: None) -> None:
        super().__init__(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        # What a library prints or reads must not be mixed with the messages. On Windows, loading
        # NumPy or SciPy would also hang for as long as a thread is reading standard input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[before_exit], daemon=True).start()

    def _listen(self, before_exit: Callable[[], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._messages.put(super().receive())
        before_exit()
        os._exit(1)

    def receive(self) -> Any:
        return self._messages.get()
