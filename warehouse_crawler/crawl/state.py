"""Whether a crawl is still making requests, and if not, why."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse_crawler.core.errors import WarehouseError, explained

logger = logging.getLogger(__name__)


class CrawlState:
    """The outcome of one run. Any component may end the run through it; the first reason stays."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # the warehouse, to name in the message of a disk error
        self.outcome: str | None = None  # set when no more requests are to be made
        self.error: str | None = None
        self.can_commit = True

    @property
    def succeeded(self) -> bool:
        return self.outcome not in ("failed", "interrupted", None)

    def stop(self, outcome: str) -> None:
        self.outcome = self.outcome or outcome

    def fail(self, message: str) -> None:
        self.outcome, self.error = "failed", self.error or message

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """End the crawl on a failure of the warehouse. Memory may then be ahead of the disk, so
        nothing more is committed, and the next run goes on from the last commit."""
        try:
            yield
        except Exception as error:
            self.can_commit = False
            if isinstance(error, OSError):
                error = explained(error, self._folder)
            elif not isinstance(error, WarehouseError):
                logger.exception("A fault in warehouse-crawler; please report it")
            self.fail(str(error) or type(error).__name__)
