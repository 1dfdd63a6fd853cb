"""Tell how far a long run has got: as a bar on a terminal, and otherwise as a line now and then.

Nothing is shown, and no thread is started, unless the log of progress is at level INFO.
"""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from warehouse_crawler.core import terminal

QUIET_SECONDS = 3.0  # a shorter run shows no bar
BAR_SECONDS = 0.2  # between two drawings of the bar
LINE_SECONDS = 15.0  # before each plain line, so that the log of a long run stays short
SAMPLE_SECONDS = 1.0  # of work must be seen before its pace is trusted
WIDEST_BAR, NARROWEST_BAR = 30, 5
_MOST_OF_A_UNIT = 90  # seconds or minutes, from which the next unit is used
_Thing = TypeVar("_Thing")
_log = logging.getLogger(terminal.PROGRESS_LOG)


@dataclass
class Step:
    """One stage of a run, with its *total* of things and the *work* that they are together."""

    name: str
    total: int = 0
    noun: str = ""
    work: float = 0
    done: float = 0
    worked: float = 0
    # The pace is taken from the first thing done, which also paid for loading the libraries.
    _first: tuple[float, float] | None = None

    def advance(self, things: float = 1, work: float | None = None) -> None:
        self.done += things
        self.worked += things if work is None else work
        self._first = self._first or (time.monotonic(), self.worked)

    def leave_out(self, work: float) -> None:
        """Count a thing that needed no work, and so says nothing of the pace."""
        self.done += 1
        self.work -= work

    def seconds_left(self, now: float) -> float | None:
        since, before = self._first or (now, 0)
        if now - since < SAMPLE_SECONDS or self.worked <= before:
            return None
        return (now - since) * max(0, self.work - self.worked) / (self.worked - before)

    def count(self, now: float) -> str:
        left = self.seconds_left(now)
        rest = f", about {_duration(left)} left" if left else ""
        return f"{int(self.done):,} of {self.total:,} {self.noun}{rest}"

    def line(self, now: float) -> str:
        return f"{self.name}: {self.count(now)}." if self.total else f"{self.name}..."

    def bar(self, now: float, columns: int) -> str:
        count = self.count(now)
        width = min(WIDEST_BAR, columns - len(f"{self.name} [] {count}"))
        if not self.total or width < NARROWEST_BAR:
            return self.line(now)
        filled = "#" * int(width * min(1, self.worked / self.work) if self.work > 0 else 0)
        return f"{self.name} [{filled:-<{width}}] {count}"


def _duration(seconds: float) -> str:
    if seconds < _MOST_OF_A_UNIT:
        return f"{max(1, round(seconds))} s"
    minutes = round(seconds / 60)
    return (
        f"{minutes} min" if minutes < _MOST_OF_A_UNIT else f"{minutes // 60} h {minutes % 60} min"
    )


_steps: ContextVar[list[Step] | None] = ContextVar("steps", default=None)


@contextmanager
def step(name: str, total: int = 0, noun: str = "", work: float = 0) -> Iterator[Step]:
    """Show a step while it lasts. Steps within it are of the same run, and are shown instead."""
    with run() as steps:
        steps.append(Step(name, total, noun, work or total))
        try:
            yield steps[-1]
        finally:
            steps.pop()


def through(things: Collection[_Thing], name: str, noun: str) -> Iterator[_Thing]:
    """Make a step of a loop over things that cost about the same."""
    with step(name, len(things), noun) as own:
        for thing in things:
            yield thing
            own.advance()


@contextmanager
def run(shown: bool = True) -> Iterator[list[Step]]:
    """Make one run of the steps within, or join the run that this thread is in."""
    if (steps := _steps.get()) is not None:
        yield steps
        return
    steps, ended = list[Step](), threading.Event()
    token = _steps.set(steps)
    showing = threading.Thread(target=_show, args=[steps, ended], daemon=True)
    try:
        if shown and _log.isEnabledFor(logging.INFO):
            showing.start()
        yield steps
    finally:
        ended.set()
        _steps.reset(token)
        if showing.is_alive():
            showing.join()


def _show(steps: list[Step], ended: threading.Event) -> None:
    """This has a thread of its own, since one document may take minutes."""
    live = terminal.shows_bars()
    pause = QUIET_SECONDS if live else LINE_SECONDS
    with suppress(OSError):  # a terminal that has gone is no reason to stop the work
        while not ended.wait(pause):
            for latest in steps[-1:]:
                if live:
                    terminal.overwrite_line(latest.bar(time.monotonic(), terminal.line_width()))
                else:
                    _log.info(latest.line(time.monotonic()))
            pause = BAR_SECONDS if live else LINE_SECONDS
        if live:
            terminal.overwrite_line("")
