"""Reduce a table's figures to what they are about: measures, members, areas, periods and doubts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from itertools import islice
from typing import Any

import numpy as np

from warehouse_crawler.analysis.observations import Coded, Observations, When
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.store.parts import Part

PIECE_FIGURES = 500_000  # are read at once, so that a table of any size takes little memory
MOST_MEMBERS = 200_000  # of a dimension; one with more is a column of identifiers
LISTED = 100  # members of each list in a record, so that a page of records stays small
LISTED_DOUBTS = 10


class Summary:
    """The distinct values of one table's observations, in reading order."""

    def __init__(self, part: Part) -> None:
        self.figures = 0
        self.measures: Counter[str] = Counter()
        self.units: Counter[str] = Counter()
        self.areas: Counter[Area] = Counter()
        self.periods: set[When] = set()
        self.doubts: Counter[str] = Counter()
        # Each member, with what a dictionary says that it means.
        self.dimensions: dict[str, dict[str, str | None]] = defaultdict(dict)
        self.meanings: set[str | None] = set()  # the same for measures that are codes
        for piece in _pieces(part):
            self._add(Observations(piece))

    def _add(self, table: Observations) -> None:
        self.figures += len(table)
        self.measures += _counts(table.measure)
        self.units += _counts(table.unit)
        self.areas += _counts(table.area)
        self.periods.update(filter(_has_days, table.when.values))
        self.doubts += _counts(table.doubt)
        self.meanings |= {table.label("", each) for each in table.measure.values if each}
        for name, member in dict.fromkeys(p for pairs in table.dimensions.values for p in pairs):
            members = self.dimensions[name]
            if member not in members and len(members) < MOST_MEMBERS:
                members[member] = table.label(name, member)

    def spans(self) -> list[tuple[date, date]]:
        """Return the first and last day of each unbroken stretch that the periods cover."""
        found: list[tuple[date, date]] = []
        for texts in sorted((each.start, each.end) for each in self.periods):
            start, end = map(date.fromisoformat, texts)
            if found and (start - found[-1][1]).days <= 1:
                found[-1] = found[-1][0], max(end, found[-1][1])
            else:
                found.append((start, end))
        return found

    def record(self) -> Record:
        return {
            "figures": self.figures,
            "measures": list(islice(self.measures, LISTED)),
            "measure_count": len(self.measures),
            "units": list(islice(self.units, LISTED)),
            "dimensions": [_dimension(*each) for each in self.dimensions.items()],
            "areas": [asdict(each) for each in islice(self.areas, LISTED)],
            "area_count": len(self.areas),
            "periods": self._periods() if self.periods else None,
            "doubted": self.doubts.total(),
            "doubts": [
                {"doubt": d, "figures": n} for d, n in self.doubts.most_common(LISTED_DOUBTS)
            ],
        }

    def _periods(self) -> Record:
        first, last = min(self.periods, key=lambda each: (each.start, each.end)), max(self.periods)
        return {
            "first": first.period,
            "last": last.period,
            "start": first.start,
            "end": last.end,
            "count": len(self.periods),
            "frequencies": sorted({each.frequency for each in self.periods}),
        }


def _pieces(part: Part) -> Iterator[Part]:
    if part.relation.measures:
        size = max(1, PIECE_FIGURES // len(part.relation.measures))
        for skipped in range(0, part.count, size):
            yield part.slice(part.origin.first + skipped, size)


def _counts(column: Coded) -> Counter[Any]:
    counts = np.bincount(column.codes, minlength=len(column.values)).tolist()
    return Counter({value: n for value, n in zip(column.values, counts, strict=True) if value})


def _has_days(when: When | None) -> bool:
    """A plug-in may give any text as a date, and one table must not stop the catalogue."""
    return when is not None and all(map(_is_day, (when.start, when.end)))


def _is_day(text: str) -> bool:
    return (span := span_of(text)) is not None and str(span.start) == text


def _dimension(name: str, members: dict[str, str | None]) -> Record:
    listed = list(islice(members, LISTED))
    labels = {member: members[member] for member in listed if members[member]}
    return {"name": name, "count": len(members), "members": listed, "labels": labels}
