"""The table that holds a tuple or a figure, and the figure's series in that table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.language.periods import find_periods
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part

Figure = Mapping[str, Any]
SERIES_REACH = 20_000  # figures on each side of one, searched for the rest of its series
LEAST_PERIODS = 3  # two points show no course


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

    def series_of(self, figure: Figure) -> list[Figure]:
        """Return the figures that differ by their period only; none, if that is in doubt."""
        if not figure.get("period") or figure.get("value") is None:
            return []
        reach, subject = SERIES_REACH // self._width, _subject(figure)
        around = self._part.slice(max(self._first, self._ordinal - reach), 2 * reach + 1)
        found = [each for each in around.figures() if each["period"] and _subject(each) == subject]
        if len(found) < LEAST_PERIODS or len({each["period"] for each in found}) < len(found):
            return []
        return sorted(found, key=lambda each: each["period"])


def _rows(part: Part) -> Iterator[dict[str, Any]]:
    return part.figures() if part.relation.measures else part.tuples()


def _subject(figure: Figure) -> tuple[Any, ...]:
    """What a figure is about, whatever its date. Years and quarters are separate series."""
    words = []
    for label in figure["labels"]:
        periods, says_no_more = find_periods(label)
        if not (periods and says_no_more):
            words.append(re.sub(r"\d", "", label) if periods else label)
    return (*words, figure["unit"], figure["scale"], re.sub(r"\d", "0", figure["period"]))
