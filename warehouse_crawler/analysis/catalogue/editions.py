"""Tell of each listed table which others are its editions or continue it."""

from __future__ import annotations

import sqlite3
from functools import cache

from warehouse_crawler.analysis.catalogue.summaries import LISTED
from warehouse_crawler.analysis.indexing import PATIENCE
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.analysis.series.members import Editions
from warehouse_crawler.analysis.series.placing import Table, tables_where
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.warehouse import Warehouse


def editions_of(warehouse: Warehouse, parts: list[int]) -> list[Record]:
    """Return the keys on editions of each part's record. They change as other files are added."""

    def job(db: sqlite3.Connection) -> list[Record]:
        @cache
        def in_order(dataset: str) -> list[Table]:
            tables = tables_where(db, "dataset = ?", dataset)
            return Editions(warehouse, tables).sorted(tables)

        found = (tables_where(db, "part = ?", part) for part in parts)
        return [
            _keys(own[0], in_order(own[0].dataset)) if own else _keys(None, []) for own in found
        ]

    return SeriesIndex(warehouse).read(job, PATIENCE)


def _keys(own: Table | None, dataset: list[Table]) -> Record:
    others = [each for each in dataset[-LISTED:] if own and each.part != own.part]
    return {
        "dataset": own and own.dataset,
        "editions": [{"id": each.id, "url": each.caption.url} for each in others],
        "edition_count": max(1, len(dataset)),
        "latest": not own or own.part == dataset[-1].part,
    }
