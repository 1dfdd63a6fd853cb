"""What a crawl has done so far, and how it tells the user."""

from __future__ import annotations

import logging
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field

from warehouse_crawler.core.terminal import overwrite_line, printable, say
from warehouse_crawler.core.text import counted, sized
from warehouse_crawler.frontier import Coverage, Trap
from warehouse_crawler.store.readings import Reading

logger = logging.getLogger(__name__)
EXAMPLES = 3  # under each heading of the summary; `warehouse status` has them all
ENDINGS = {
    "finished": "Finished",
    "budget": "The budget is spent",
    "dried-up": "Discoveries have dried up",
    "interrupted": "Interrupted",
    "failed": "Stopped",
}


@dataclass
class Tally:
    """The totals of one run. Each is also the Scrapy stat ``warehouse/NAME``."""

    requests: int = 0
    bytes: int = 0
    pages: int = 0
    files: int = 0
    new_files: int = 0
    changed_files: int = 0
    vanished: int = 0
    failed: int = 0
    gone: int = 0
    refused: int = 0
    tuples: int = 0
    waiting: int = 0

    def to_json(self) -> dict[str, int]:
        return dict(vars(self))

    def line(self) -> str:
        return (
            f"{counted(self.requests, 'request')} ({sized(self.bytes)}), "
            f"{counted(self.pages, 'page')}, {counted(self.files, 'data file')}, "
            f"{counted(self.tuples, 'tuple')}"
        )


@dataclass
class _Notes:
    count: int = 0
    examples: list[str] = field(default_factory=list)


class Report:
    """The messages of a run on standard error: a progress line, and a summary at the end."""

    def __init__(self, logs_elsewhere: bool) -> None:
        self.tally = Tally()
        self._logs_elsewhere = logs_elsewhere
        self._notes: defaultdict[str, _Notes] = defaultdict(_Notes)
        self._started = time.monotonic()
        self._live = sys.stderr.isatty()

    def tell(self, message: str) -> None:
        say(message)
        if self._logs_elsewhere:
            logger.warning("%s", printable(message))

    def note(self, heading: str, example: str, most: int = EXAMPLES) -> None:
        """Count something for the summary, which gives a few examples under each heading."""
        logger.info("%s: %s", heading, printable(example))
        kind = self._notes[heading]
        kind.count += 1
        if len(kind.examples) < most:
            kind.examples.append(example)

    def count(self, reading: Reading) -> None:
        self.tally.tuples += sum(part.count for part in reading.current)
        for problem in reading.problems:
            example = f"{reading.version.url}: {problem.message}"
            if problem.kind == "template":
                self.note(f"Wrapper {problem.extractor} no longer fits", example)
            elif problem.loses_data:
                self.note("Archived, but could not be read", example)

    def progress(self) -> None:
        if self._live:
            overwrite_line(f"{self.tally.line()}; {counted(self.tally.waiting, 'link')} waiting")

    def summary(
        self, outcome: str, recrawl: bool, traps: list[Trap], coverage: Coverage | None
    ) -> None:
        tally, seconds = self.tally, time.monotonic() - self._started
        lines = [f"{ENDINGS.get(outcome, outcome)} after {seconds:,.0f} s: {tally.line()}."]
        if recrawl:
            lines.append(
                f"Data files: {tally.new_files:,} new, {tally.changed_files:,} changed, "
                f"{tally.vanished:,} vanished."
            )
        for trap in traps:
            dropped = counted(trap.dropped, "link")
            self.note("Endless URL spaces left", f"{trap.pattern} ({dropped}), as {trap.example}")
        for heading, kind in self._notes.items():
            lines += [f"{heading} ({kind.count:,}):", *(f"  {each}" for each in kind.examples)]
        if coverage:
            lines.append(coverage.sentence())
        if tally.waiting:
            lines.append(f"{counted(tally.waiting, 'link')} waiting: the same command goes on.")
        self.tell("\n".join(lines))
