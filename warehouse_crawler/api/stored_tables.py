"""The table that holds a tuple or a figure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part


class StoredTable:
    """The table round one record. Its rows are its figures or, if it has none, its tuples."""

    def __init__(self, warehouse: Warehouse, record_id: str) -> None:
        _, self._part, self._ordinal = locate_part(warehouse._store, record_id)
        relation = self._part.relation
        self._first, self._width = self._part.origin.first, max(1, len(relation.measures))
        self.name, self.title = relation.name, relation.title or relation.name
        self.most_rows = self._part.count * self._width

    def rows(self) -> Iterator[dict[str, Any]]:
        return _rows(self._part)

    def page(self, number: int | None, rows: int) -> dict[str, Any]:
        """Return about so many ``rows``, with ``page`` and ``pages``; by default, the record's."""
        tuples = max(1, rows // self._width)
        pages = -(-self._part.count // tuples)
        page = min(number or (self._ordinal - self._first) // tuples + 1, pages)
        shown = self._part.slice(self._first + (page - 1) * tuples, tuples)
        return {"rows": list(_rows(shown)), "page": page, "pages": pages}


def _rows(part: Part) -> Iterator[dict[str, Any]]:
    return part.figures() if part.relation.measures else part.tuples()
