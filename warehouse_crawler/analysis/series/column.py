"""The key ``series`` of many figures at a time, for SQL and for records."""

from __future__ import annotations

import logging
import sqlite3
import threading
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.analysis.series import blocks
from warehouse_crawler.analysis.series.blocks import UNDATED
from warehouse_crawler.analysis.series.index import SeriesIndex
from warehouse_crawler.analysis.series.members import Membership, series_id
from warehouse_crawler.core.terminal import PROGRESS_LOG
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.warehouse import Warehouse

KEPT_CELLS = 16 * blocks.BLOCK_FIGURES  # SQL reads a few segments at a time, each in order
_Numbers = NDArray[np.int64]
_log = logging.getLogger(PROGRESS_LOG)


class SeriesColumn:
    """A function of parts, ordinals and measures. It reads the index only if it is called.

    It does not wait for a build elsewhere: tables that this has not reached have no series.
    """

    def __init__(self, warehouse: Warehouse) -> None:
        self._index, self._lock = SeriesIndex(warehouse), threading.Lock()
        self._moved: dict[tuple[int, int], str] | None = None
        self._datasets: dict[int, tuple[str, int, int] | None] = {}  # and blocks' start and size
        self._blocks: dict[tuple[int, int], _Numbers] = {}

    def __call__(self, parts: pa.Array, ordinals: pa.Array, measures: pa.Array) -> pa.Array:
        columns = [np.asarray(each, np.int64) for each in (parts, ordinals, measures)]
        with self._lock:
            if sum(each.size for each in self._blocks.values()) > KEPT_CELLS:
                self._blocks.clear()
            try:
                return self._series(None, *columns)
            except KeyError:  # something is yet to be read
                read = self._index.glance if self._unfinished else self._index.read
                found = read(lambda db: self._series(db, *columns))
                return pa.nulls(len(parts), pa.string()) if found is None else found

    @cached_property
    def _unfinished(self) -> bool:
        if busy := self._index.is_busy():
            _log.warning(
                "note: the index of series is still being built, so `series` may be empty. "
                "Try again once the crawl or `add` has ended."
            )
        return busy

    def _series(
        self, db: sqlite3.Connection | None, parts: _Numbers, ordinals: _Numbers, measures: _Numbers
    ) -> pa.Array:
        if db and self._moved is None:
            self._moved = Membership(self._index.warehouse, db).moved
        found, moved = np.full(len(parts), None, object), self._moved or {}
        for part in np.unique(parts).tolist():
            if db and part not in self._datasets:
                self._datasets[part] = _layout(db, part)
            if not (layout := self._datasets[part]):
                continue
            dataset, start, size = layout
            firsts = np.where(parts == part, ordinals - (ordinals - start) % size, -1)
            for first in np.unique(firsts[parts == part]).tolist():
                if db and (part, first) not in self._blocks:
                    self._blocks[part, first] = blocks.around(db, part, first)[1]
                at = np.flatnonzero(firsts == first)
                cells = self._blocks[part, first][ordinals[at] - first, measures[at] - 1]
                numbers, codes = np.unique(cells, return_inverse=True)
                ids = [
                    None if n == UNDATED else moved.get((part, n)) or series_id(dataset, n)
                    for n in numbers.tolist()
                ]
                found[at] = np.array(ids, object)[codes]
        return pa.array(found, pa.string())


def _layout(db: sqlite3.Connection, part: int) -> tuple[str, int, int] | None:
    query = "SELECT dataset, min(first), width FROM tables JOIN blocks USING (part) WHERE part = ?"
    dataset, start, width = db.execute(query, (part,)).fetchone()
    return (dataset, start, blocks.size_of(width)) if dataset else None


def with_series(warehouse: Warehouse, records: Iterable[Record]) -> list[Record]:
    """Fill in the series of a few records. Tuples have none, and stay as they are."""
    found = list(records)
    if dated := [record for record in found if "value" in record and record["period"]]:
        places = (
            (*locate_part(warehouse, each["id"])[1:], int(each["id"].rpartition(".")[2]))
            for each in dated
        )
        columns = zip(*((part.id, ordinal, n) for part, ordinal, n in places), strict=True)
        ids = SeriesColumn(warehouse)(*map(pa.array, columns)).to_pylist()
        for record, id in zip(dated, ids, strict=True):
            record["series"] = id
    return found
