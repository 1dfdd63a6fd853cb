"""Go from a hit back to the warehouse."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property

from warehouse_crawler.analysis import revisions
from warehouse_crawler.analysis.search.ranking import Hit
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.parts import Part, find_part
from warehouse_crawler.store.warehouse import Warehouse


class RecordLoader:
    """Loads the records of one question's hits, looking each part up once."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._parts: dict[int, Part | None] = {}

    @cached_property
    def outdated(self) -> Container[int]:
        """The parts that have a later edition at another address."""
        return revisions.later_editions(self._warehouse)

    def record(self, hit: Hit) -> Record | None:
        entry = hit.entry
        if entry.part not in self._parts:
            found = find_part(self._warehouse, entry.extraction, entry.first)
            self._parts[entry.part] = found[1] if found else None
        if (part := self._parts[entry.part]) is None:
            return None
        row = part.slice(entry.first + hit.row)
        if not part.relation.measures:
            return next(row.tuples(), None)
        ending = f".{hit.measure + 1}"
        return next((each for each in row.figures() if each["id"].endswith(ending)), None)
