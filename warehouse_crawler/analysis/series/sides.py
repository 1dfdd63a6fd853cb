"""One table's runs in a comparison. What depends on that table alone is worked out once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import filterfalse, starmap
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.analysis.observations import Indexes, Run
from warehouse_crawler.analysis.series import evidence
from warehouse_crawler.analysis.series.evidence import Points
from warehouse_crawler.analysis.series.wording import (
    Wording,
    attributes_of,
    is_code,
    shared_labels,
    wording_of,
)

_Fact = TypeVar("_Fact")


class Reading(NamedTuple):
    """What a run is compared by."""

    wording: Wording
    points: Points
    area: str | None


_readings: WeakKeyDictionary[Run, Reading] = WeakKeyDictionary()
# By a table's first run. A fact that held a run would keep the table in memory for ever.
_facts: WeakKeyDictionary[Run, dict[Hashable, Any]] = WeakKeyDictionary()


def reading_of(run: Run) -> Reading:
    if (found := _readings.get(run)) is None:
        # Editions may lie in different folders, which the id of a publisher's own place names.
        area = re.sub("^~[^/]*", "~", run.area.id) if run.area else None
        found = _readings[run] = Reading(wording_of(run), evidence.points_of(run), area)
    return found


class Side:
    """Some runs of one table, of which those in ``free`` have no partner yet."""

    def __init__(self, runs: Sequence[Run], located: bool = True) -> None:
        self.runs = runs
        self._facts = _facts.setdefault(runs[0], {}) if runs else {}
        self._which = hash(tuple(runs)), located

        def readings() -> list[Reading]:
            return [r if located else r._replace(area=None) for r in map(reading_of, runs)]

        read = self.fact("readings", readings)
        self.all = dict(zip(runs, read, strict=True))
        self.free = dict(self.all)
        self.areas = self.fact("areas", lambda: {each.area for each in read})
        self.shared = self.fact("shared", lambda: shared_labels(each.wording for each in read))

    def fact(self, name: Hashable, work_out: Callable[[], _Fact]) -> _Fact:
        if (key := (self._which, name)) not in self._facts:
            self._facts[key] = work_out()
        return cast(_Fact, self._facts[key])

    def own(self, labels: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
        return tuple(filterfalse(self.shared.__contains__, labels))

    def words(self, run: Run) -> frozenset[str]:
        return frozenset().union(*self.own(self.all[run].wording.loose))

    def attributes(self, located: bool) -> set[str]:
        """A section's own total has no area, and needs the label that its places do not."""
        runs = (run for run in self.runs if bool(run.area) == located)
        return self.fact(("attributes", located), lambda: attributes_of(list(runs)))

    def has_codes(self) -> bool:
        pairs = (pair for run in self.runs for pair in run.dimensions)
        return self.fact("codes", lambda: any(starmap(is_code, set(pairs))))

    def free_at(self) -> Indexes:
        return np.flatnonzero(np.fromiter(map(self.free.__contains__, self.runs), bool))

    def hashes(self, name: Hashable, key: Key, at: Indexes) -> NDArray[np.int64]:
        """Hash the area, frequency and key of some runs. One *name* stands for one key."""
        known = self.fact(("key", name), lambda: np.zeros(len(self.runs), np.int64))
        missing = at[known[at] == 0]
        known[missing] = [
            hash((reading.area, run.frequency, key(self, run, reading.wording)))
            for run in map(self.runs.__getitem__, missing.tolist())
            for reading in [self.all[run]]
        ]
        return known[at]


Key = Callable[[Side, Run, Wording], Hashable]


def groups(a: Side, b: Side, name: Hashable, key: Key) -> Iterable[tuple[list[Run], list[Run]]]:
    """Group all the runs that have the area, frequency and key of a free run of each table."""
    if not (a.free and b.free):
        return ()
    wanted = np.intersect1d(a.hashes(name, key, a.free_at()), b.hashes(name, key, b.free_at()))
    found: dict[int, tuple[list[Run], list[Run]]] = defaultdict(lambda: ([], []))
    for which, side in enumerate((a, b) if len(wanted) else ()):
        hashes = side.hashes(name, key, np.arange(len(side.runs)))
        chosen = np.flatnonzero(np.isin(hashes, wanted))
        for at, hashed in zip(chosen.tolist(), hashes[chosen].tolist(), strict=True):
            found[hashed][which].append(side.runs[at])
    return found.values()
