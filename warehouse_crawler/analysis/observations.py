"""One table's figures as columns, and the runs of them that differ only by period."""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import ROW
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.periods import find_periods
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.warehouse import Warehouse

CACHED_FIGURES = 2_000_000  # some hundreds of MB
RUN_WEIGHT = 10  # a run, with what is worked out from it, takes the memory of so many figures
NEAR_TUPLES = 2000  # reading so many more costs less than opening the segment again
# The most days that a period of each frequency has. Longer ones go by their number of years.
_FREQUENCIES = {1: "day", 10: "week", 45: "month", 135: "quarter", 270: "half", 540: "year"}
_UNUSED = {"row", "place", "places", "notes", "confidence", "confidences"}
_BETWEEN = "\x1f"

Indexes = NDArray[np.intp]
Floats = NDArray[np.float64]
Dimensions = tuple[tuple[str, str], ...]  # names and members, in the file's order


class Coded(NamedTuple):
    """A column: its distinct values, and the index among them of each figure's."""

    values: list[Any]
    codes: Indexes

    def at(self, figure: int) -> Any:
        return self.values[self.codes[figure]]

    def where(self, test: Callable[[Any], object]) -> NDArray[np.bool_]:
        """Tell of each figure whether its value passes, with one call for each distinct value."""
        return np.array([bool(test(each)) for each in self.values], bool)[self.codes]

    def each(self, figures: Indexes | slice = slice(None)) -> list[Any]:
        return [self.values[code] for code in self.codes[figures].tolist()]


class When(NamedTuple):
    """A period with its first and last days, as ISO dates. Periods sort by their end."""

    end: str
    start: str
    period: str

    @property
    def frequency(self) -> str:
        days = int((np.datetime64(self.end) - np.datetime64(self.start)).astype(int)) + 1
        names = [*_FREQUENCIES.values(), f"{round(days / 365.25)} years"]
        return names[bisect_left(list(_FREQUENCIES), days)]


@dataclass(frozen=True, eq=False)
class Run:
    """The figures of a table that differ only by period. No two of them share one."""

    table: Observations = field(repr=False)
    at: Indexes = field(repr=False)  # their places in the table's columns, in order of period
    measure: str | None
    dimensions: Dimensions
    area: Area | None
    unit: str | None
    unit_kind: str | None
    frequency: str | None  # day, week, month, quarter, half, year or "5 years"; None if undated
    repeat: int  # above 0 where earlier figures of the table are described in just the same way

    @cached_property
    def periods(self) -> list[When | None]:
        return self.table.when.each(self.at)

    @property
    def amounts(self) -> Floats:
        return self.table.amount[self.at]


class Observations:
    """The figures of one table, in reading order. Each column has an entry for each figure.

    ``ordinal``, ``number``, ``value``, ``scale`` and ``amount`` are arrays, with NaN for no value.
    The other columns are :class:`Coded`, and are worked out when first asked for.
    """

    def __init__(self, part: Part) -> None:
        self.part, self.relation = part, part.relation
        batches = part.batches() if self.relation.measures else ()
        used = (b.select([n for n in b.schema.names if n not in _UNUSED]) for b in batches)
        # A copy, since a slice would keep its whole row group in memory.
        read = [pa.Table.from_batches([pa.concat_batches([batch])]) for batch in used]
        self._rows = pa.concat_tables(read or [ROW.empty_table()], promote_options="default")
        self._given = set(self._rows.column_names)
        self._width = max(1, len(self.relation.measures))
        numbers = self._for_each_measure("numbers").to_numpy(zero_copy_only=False)
        kept = ~np.isnan(numbers)
        if "flags" in self._given:
            kept |= self._for_each_measure("flags").is_valid().to_numpy(zero_copy_only=False)
        self._kept = np.flatnonzero(kept)
        self._row, self._measure = np.divmod(self._kept, self._width)
        self.ordinal: Indexes = self._row + part.origin.first  # of the figure's tuple
        self.number: Indexes = self._measure + 1  # of its measure, as in its id
        self.value: Floats = numbers[self._kept]
        scales = self.column("scale")
        self.scale: Floats = np.array([each or 1 for each in scales.values], float)[scales.codes]
        self.amount: Floats = self.value * self.scale

    @classmethod
    def of(cls, warehouse: Warehouse, part: Part) -> Self:
        """Return a stored table's observations, from memory if they were read lately."""
        key = cls.__name__, warehouse.folder, part.id, part.origin, part.count, part.links.key
        return cast(Self, _recent.get(key, lambda: cls(part)))

    def __len__(self) -> int:
        return len(self.value)

    def id(self, figure: int) -> str:
        return f"{self.part.origin.key}-{self.ordinal[figure]}.{self.number[figure]}"

    def find(self, id: str) -> int | None:
        """Return the place of the figure with this id; for a tuple's id, of its first figure."""
        ordinal, _, number = id.rpartition("-")[2].partition(".")
        found = np.flatnonzero(
            (self.ordinal == int(ordinal)) & (self.number == int(number) if number else True)
        )
        return int(found[0]) if len(found) else None

    def records(self, figures: Sequence[int] | Indexes) -> list[Record]:
        """Return the whole records of some figures, with their sources and notes."""
        return list(records_at(self.part, [self.id(each) for each in figures]))

    def column(self, name: str) -> Coded:
        """Return a key that a tuple gives, or else its measure."""
        own = self._of_tuples(name, _coded)
        shared = Coded(*arrays.coded([getattr(each, name) for each in self.relation.measures]))
        return self._combined(own, shared, lambda a, b: b if a is None else a)

    measure = cached_property(lambda self: self.column("measure"))
    unit = cached_property(lambda self: self.column("unit"))
    unit_kind = cached_property(lambda self: self.column("unit_kind"))
    period = cached_property(lambda self: self.column("period"))
    aggregate = cached_property(lambda self: self.column("aggregate"))

    @cached_property
    def flag(self) -> Coded:
        return self._of_figures("flags")

    @cached_property
    def doubt(self) -> Coded:
        return _joined(lambda a, b: a or b, self._of_figures("doubts"), self.column("doubt"))

    @cached_property
    def when(self) -> Coded:
        """Each figure's :class:`When`, or None."""
        return _joined(_when, self.period, self.column("period_start"), self.column("period_end"))

    @cached_property
    def area(self) -> Coded:
        """Each figure's :class:`Area`, or None."""
        own = self._of_tuples("area", lambda areas: _distinct(areas, pc.struct_field(areas, "id")))
        shared = Coded([each.area for each in self.relation.measures], np.arange(self._width))
        return self._combined(own, shared, lambda a, b: Area(**(a or b)) if a or b else None)

    @cached_property
    def dimensions(self) -> Coded:
        """Each figure's :data:`Dimensions`. The first release's have labels with empty names."""
        measures, fields = self.relation.measures, self.relation.dimension_fields
        if fields is None:
            listed = self._column("labels")
            own = _distinct(listed, pc.binary_join(listed, _BETWEEN))
            rows = _joined(
                lambda given, *texts: tuple(texts if given is None else given),
                own,
                *map(self._field, self.relation.label_fields),
            )
            paths = Coded([each.labels for each in measures], np.arange(self._width))
            return self._combined(rows, paths, lambda a, b: _undated((*a, *b)))
        rows = _joined(
            lambda own, *texts: (
                *(pair for pair in zip(fields, texts, strict=True) if pair[1]),
                *(own or ()),
            ),
            self._of_tuples("dimensions", _distinct_maps),
            *map(self._field, fields.values()),
        )
        shared = Coded(*arrays.coded([tuple(each.dimensions.items()) for each in measures]))
        return self._combined(rows, shared, lambda a, b: tuple(dict(a + b).items()))

    def label(self, dimension: str, member: str) -> str | None:
        """Return what a dictionary says that a dimension's code means."""
        links, at = self.part.links, (self.relation.dimension_fields or {}).get(dimension, -1)
        found = (
            links.codes(link).get(link.code_in([member] * (at + 1)) or "")
            for link in links.made
            if link.field in (at, None)
        )
        return " / ".join(filter(None, found)) or None

    @cached_property
    def run(self) -> Indexes:
        """The number of each figure's run. Runs are numbered in reading order."""
        described = _numbered(*(each.codes for each in self._described))
        alike = _numbered(described, self.when.codes)
        order = np.argsort(alike, kind="stable")
        self._repeat = np.empty(len(self), np.intp)
        self._repeat[order] = np.arange(len(self)) - np.searchsorted(alike[order], alike[order])
        return _numbered(described, self._repeat)

    @cached_property
    def runs(self) -> list[Run]:
        periods = self.when.values
        rank = np.argsort(sorted(range(len(periods)), key=lambda at: periods[at] or ()))
        order = np.lexsort((rank[self.when.codes], self.run))
        starts = _firsts(self.run[order])
        firsts, bounds = order[starts], [*starts.tolist(), len(self)]
        keys = [each.each(firsts) for each in self._described] + [self._repeat[firsts].tolist()]
        return [
            Run(self, order[bounds[n] : bounds[n + 1]], *key)
            for n, key in enumerate(zip(*keys, strict=True))
        ]

    @cached_property
    def _described(self) -> tuple[Coded, ...]:
        frequency = _joined(lambda when: when and when.frequency, self.when)
        return self.measure, self.dimensions, self.area, self.unit, self.unit_kind, frequency

    def _column(self, name: str) -> pa.Array:
        if name in self._given:
            return self._rows[name].combine_chunks()
        return pa.nulls(len(self._rows), ROW.field(name).type)

    def _of_tuples(self, name: str, code: Callable[[pa.Array], Coded]) -> Coded:
        return code(self._column(name)) if name in self._given else _nothing(len(self._rows))

    def _of_figures(self, name: str) -> Coded:
        if name not in self._given:
            return _nothing(len(self))
        return _coded(self._for_each_measure(name).take(self._kept))

    def _field(self, at: int) -> Coded:
        return _coded(pc.list_element(self._column("values"), at))

    def _for_each_measure(self, name: str) -> pa.Array:
        """Spread a column of lists, which may be null, to one entry for each tuple and measure."""
        lists = self._column(name)
        if not lists.null_count:
            return lists.flatten()
        given = np.repeat(lists.is_valid().to_numpy(zero_copy_only=False), self._width)
        return lists.flatten().take(pa.array(given.cumsum() - 1, mask=~given))

    def _combined(self, rows: Coded, measures: Coded, join: Callable[[Any, Any], Any]) -> Coded:
        return _joined(
            join,
            Coded(rows.values, rows.codes[self._row]),
            Coded(measures.values, measures.codes[self._measure]),
        )


class _Recent:
    """The tables that were read last, up to ``CACHED_FIGURES``."""

    def __init__(self) -> None:
        self._tables: OrderedDict[Hashable, tuple[Observations, int]] = OrderedDict()
        self._weight, self._lock = 0, threading.Lock()

    def get(self, key: Hashable, read: Callable[[], Observations]) -> Observations:
        held = self._tables.get(key)
        table = held[0] if held else read()
        with self._lock:
            if self._tables:  # it was weighed before its caller asked for its runs
                last = next(reversed(self._tables))
                self._keep(last, self._tables[last][0])
            self._keep(key, table)
            while self._weight > CACHED_FIGURES:
                self._weight -= self._tables.popitem(last=False)[1][1]
        return table

    def _keep(self, key: Hashable, table: Observations) -> None:
        weight = len(table) + RUN_WEIGHT * len(vars(table).get("runs", ())) + NEAR_TUPLES
        self._weight += weight - self._tables.pop(key, (table, 0))[1]
        self._tables[key] = table, weight


_recent = _Recent()


def records_at(part: Part, ids: Sequence[str]) -> Iterator[Record]:
    """Yield the records of some of a table's figures, in the order of their ids."""
    ordinals = np.unique([int(id.rpartition("-")[2].partition(".")[0]) for id in ids])
    found, wanted = {}, set(ids)
    for near in np.split(ordinals, np.flatnonzero(np.diff(ordinals) > NEAR_TUPLES) + 1):
        if not len(near):
            continue
        first = int(near[0])
        read = part.slice(first, int(near[-1]) - first + 1) if part.segment else part
        rows = pa.concat_tables(map(pa.table, read.batches()), promote_options="default")
        chosen = rows.take(near - read.origin.first).combine_chunks().to_batches()
        held = Part(part.id, part.origin, part.relation, len(near), tuple(chosen), links=part.links)
        for record in held.figures():
            row, _, number = record["id"].rpartition("-")[2].partition(".")
            id = f"{part.origin.key}-{near[int(row) - part.origin.first]}.{number}"
            if id in wanted:
                found[id] = record | {"id": id}
    return (found[id] for id in ids)


def _nothing(count: int) -> Coded:
    return Coded([None] * bool(count), np.zeros(count, np.intp))


def _coded(column: pa.Array) -> Coded:
    encoded = column.dictionary_encode(null_encoding="encode")
    return Coded(encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.intp))


def _distinct(column: pa.Array, texts: pa.Array) -> Coded:
    """Code a nested column, by a text that stands for each of its entries."""
    codes = texts.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.intp)
    return Coded(column.take(_firsts(codes)).to_pylist(), codes)


def _distinct_maps(maps: pa.Array) -> Coded:
    pairs = pc.binary_join_element_wise(maps.keys, maps.items, _BETWEEN)
    return _distinct(maps, pc.binary_join(pa.ListArray.from_arrays(maps.offsets, pairs), _BETWEEN))


def _numbered(*columns: Indexes) -> Indexes:
    """Number the combinations of some codes, in order of appearance."""
    found = np.zeros(len(columns[0]), np.intp)
    for codes in columns:
        if np.count_nonzero(codes):
            pairs = pa.array(found * (int(codes.max()) + 1) + codes)
            found = pairs.dictionary_encode().indices.to_numpy().astype(np.intp)
    return found


def _firsts(numbers: Indexes) -> Indexes:
    """Return where each number first stands, of numbers given in order of appearance."""
    highest = np.maximum.accumulate(numbers)
    return highest.searchsorted(np.arange(highest[-1] + 1)) if len(numbers) else numbers


def _joined(function: Callable[..., Any], *columns: Coded) -> Coded:
    """Call *function* once for each combination of values that occurs."""
    numbers = _numbered(*(each.codes for each in columns))
    firsts = _firsts(numbers)
    values, codes = arrays.coded(list(map(function, *(each.each(firsts) for each in columns))))
    return Coded(values, codes[numbers])


def _when(period: str | None, start: str | None, end: str | None) -> When | None:
    if period and start and end:
        return When(end, start, period)
    span = span_of(period) if period else None
    return When(str(span.end), str(span.start), period) if span and period else None


def _undated(labels: Sequence[str | None]) -> Dimensions:
    return tuple(("", each) for each in labels if each and not all(find_periods(each)))
