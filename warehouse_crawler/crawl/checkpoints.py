"""Commit a crawl as it goes, so that a crash loses little and the next run can go on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

from warehouse_crawler.analysis import derived
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.crawl.report import Tally
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.store.journal import Journal
from warehouse_crawler.store.locks import Lock
from warehouse_crawler.store.readings import Reading
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.warehouse import Warehouse


class Checkpoints:
    """Commits fetches, the frontier and tuples, and keeps the derived indexes up with them.

    *save_frontier* is called with the connection of the transaction that commits the fetches, so
    that no page is done without its links.
    """

    def __init__(
        self,
        warehouse: Warehouse,
        journal: Journal,
        lock: Lock,
        save_frontier: Callable[..., None],
        tally: Tally,
        state: CrawlState,
    ) -> None:
        self._warehouse, self._journal, self._lock = warehouse, journal, lock
        self._save_frontier, self._tally, self._state = save_frontier, tally, state
        self._tuples = TupleWriter(warehouse)
        self._indexing: threading.Thread | None = None

    def add(self, reading: Reading) -> None:
        self._tuples.add(reading)
        self.commit_if_due()

    def commit_if_due(self) -> None:
        if self._journal.due or self._tuples.due:
            self.commit(tuples=self._tuples.due)

    def commit(self, *, tuples: bool) -> None:
        if not self._state.can_commit:
            return
        with self._state.guarded():
            if not self._lock.is_held():
                raise WarehouseError("the lock on this site was lost. Run the same command again.")
            self._journal.commit(self._save_frontier, tally=self._tally.to_json())
            if tuples:
                self._tuples.commit()
                self._index_meanwhile()

    def finish_indexes(self) -> None:
        if self._state.can_commit:
            with self._state.guarded():
                derived.finish(self._warehouse)

    def _index_meanwhile(self) -> None:
        """Index in a thread that the crawl never waits for: the index commits as it goes."""

        def index() -> None:
            with suppress(WarehouseError, OSError):  # the end of the run tries again, and tells
                derived.index(self._warehouse)

        if not self._state.outcome and not (self._indexing and self._indexing.is_alive()):
            self._indexing = threading.Thread(target=index, daemon=True)
            self._indexing.start()
