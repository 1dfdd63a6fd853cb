"""Read the record of a hit back from the warehouse."""

from __future__ import annotations

from warehouse_crawler.search.ranking import Hit
from warehouse_crawler.store.parts import Part, find_part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.unfold import Record


class Reader:
    """Serves one question, and looks each part up once."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self._parts: dict[tuple[str, int], tuple[Version, Part] | None] = {}

    def part(self, hit: Hit) -> tuple[Version, Part] | None:
        where = hit.entry.extraction, hit.entry.first
        if where not in self._parts:
            self._parts[where] = find_part(self.warehouse, *where)
        return self._parts[where]

    def record(self, hit: Hit, labelled: bool = True) -> Record | None:
        if (found := self.part(hit)) is None:
            return None
        row = found[1].slice(hit.ordinal)
        if not row.relation.measures:
            return next(row.tuples(), None)
        ending = f".{hit.measure + 1}"
        return next((each for each in row.figures(labelled) if each["id"].endswith(ending)), None)
