"""The table that holds a tuple or a figure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from warehouse_crawler.analysis.catalogue import entry_of
from warehouse_crawler.analysis.observations import Observations
from warehouse_crawler.api.facets import Facets
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part

FILTERED_FIGURES = 500_000  # a larger table takes too long to read for a page


class StoredTable:
    """The table round one record. Its rows are its figures or, if it has none, its tuples."""

    def __init__(self, warehouse: Warehouse, record_id: str) -> None:
        self._store = warehouse._store
        _, self._part, self._ordinal = locate_part(warehouse._store, record_id)
        relation = self._part.relation
        self._first, self._width = self._part.origin.first, max(1, len(relation.measures))
        self.name, self.title = relation.name, relation.title or relation.name
        self.most_rows = self._part.count * self._width

    def rows(self) -> Iterator[dict[str, Any]]:
        return _rows(self._part)

    def entry(self) -> dict[str, Any] | None:
        """Return what the catalogue says of it, if it is current."""
        return entry_of(self._store, self._part.id)

    def facets(self) -> Facets | None:
        """Return the ways to narrow its figures, unless it has none or too many."""
        if not self._part.relation.measures or self.most_rows > FILTERED_FIGURES:
            return None
        table = Observations.of(self._store, self._part)
        return Facets(table) if len(table) else None

    def page(self, number: int | None, rows: int) -> dict[str, Any]:
        """Return about so many ``rows``, with ``page`` and ``pages``; by default, the record's."""
        tuples = max(1, rows // self._width)
        pages = -(-self._part.count // tuples)
        page = min(number or (self._ordinal - self._first) // tuples + 1, pages)
        shown = self._part.slice(self._first + (page - 1) * tuples, tuples)
        return {"rows": list(_rows(shown)), "page": page, "pages": pages}


def _rows(part: Part) -> Iterator[dict[str, Any]]:
    return part.figures() if part.relation.measures else part.tuples()
