"""Give the figures of a relation their areas, whatever kind of table it was read from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import AREA, AreaKey, Extracted, Measure, Relation
from warehouse_crawler.language import detect_language
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.areas.names import KINDS, kinds_in
from warehouse_crawler.tables.checks.reading import CHECKED
from warehouse_crawler.tables.locating import members
from warehouse_crawler.tables.locating.around import Around
from warehouse_crawler.tables.locating.lines import Choice, Columns, choose, is_larger, is_slight
from warehouse_crawler.tables.locating.members import MEASURE
from warehouse_crawler.tables.locating.paths import Trail, follow
from warehouse_crawler.tables.setting import Setting

_NEIGHBOURS = 200  # earlier combinations, among which those of a later batch are read
_MANY = 10  # places; a heading over fewer unknown names is too little evidence
_WORDING = 20  # members of each dimension, by which the language is told

Combination = tuple[str | None, ...]
Members = dict[str, str | None]


def located(found: Extracted, document: Document, setting: Setting | None = None) -> Extracted:
    """Find the places in a table's rows, in its columns and around it. The smallest is the area."""
    relation, rest = found.relation, iter(found.batches)
    head = list(_head(relation, rest))
    if not head:
        return Extracted(relation, rest)
    down = {
        name: pa.concat_arrays([members.column(relation, each, name) for each in head])
        for name in members.names_in(relation, head)
    }
    across = _columns_of(relation.measures)
    language = detect_language(_wording(relation, down, across))
    around = Around(relation, document, language, (setting or Setting.of(document)).sheets)
    rows = _Side(down, around)
    columns = _Side(across, around)
    if rows.varies and columns.varies and is_slight(columns.areas):
        columns = _Side({}, around)
    batches: Iterator[pa.RecordBatch] = chain(head, rest)
    is_crossed = rows.varies and columns.varies
    if is_crossed or rows.choice.is_unsure or columns.choice.is_unsure:
        return Extracted(relation, batches)
    whole = [each for each in (*rows.areas, *columns.areas) if each] or filter(None, [around.area])
    is_of_seats = around.has_seats and all(map(is_larger, whole))  # and not of all their region
    if not (rows.varies or columns.varies) and (
        is_of_seats or around.are_small(around.breakdown, ())
    ):
        return Extracted(relation, batches)
    measures = relation.measures
    if columns.choice.lines and not rows.varies:
        measures = tuple(columns.measures(measures))
        if columns.varies:
            return Extracted(replace(relation, measures=measures), batches)
    if not rows.choice.lines:
        if not columns.choice.lines:
            measures = tuple(replace(each, area=key_of(around.area)) for each in measures)
        return Extracted(replace(relation, measures=measures), batches)
    if columns.choice.lines:  # one place, which holds those of the rows
        measures = tuple(replace(m, area=None) for m in columns.measures(relation.measures))
    fields = relation.dimension_fields or {}
    fields = {name: at for name, at in fields.items() if name not in rows.choice.names}
    return Extracted(
        replace(relation, measures=measures, dimension_fields=fields),
        (rows.batch(relation, each) for each in batches if len(each)),
    )


def key_of(area: Area | None) -> AreaKey | None:
    return AreaKey(id=area.id, name=area.name, kind=area.kind) if area else None


def _head(relation: Relation, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    room = CHECKED if relation.measures else 0
    while room > 0 and (batch := next(batches, None)) is not None:
        yield from [batch] if len(batch) else []
        room -= len(batch) * len(relation.measures)


def _columns_of(measures: Sequence[Measure]) -> Columns:
    said = [{MEASURE: each.measure, **each.dimensions} for each in measures]
    names = dict.fromkeys(name for each in said for name in each)
    return {name: pa.array([each.get(name) for each in said], pa.string()) for name in names}


def _wording(relation: Relation, *sides: Columns) -> Iterator[str]:
    yield from (relation.title or "", *relation.fields)
    for column in (each for side in sides for each in side.values()):
        yield from filter(None, column.unique()[:_WORDING].to_pylist())


def _keys(columns: Sequence[pa.Array]) -> pa.Array:
    """Join each tuple's members, with bytes that no UTF-8 text holds."""
    texts = (each.cast(pa.binary()) for each in columns)
    return pc.binary_join_element_wise(
        *texts, b"\xff", null_handling="replace", null_replacement=b"\xfe"
    )


def _results(keys: pa.Array, trails: Sequence[Trail]) -> pa.RecordBatch:
    areas = pa.array([key_of(each.area) for each in trails], AREA)
    left = members.in_arrow([each.members for each in trails])
    return pa.record_batch({"key": keys, "area": areas, **left})


class _Side:
    """The areas of the tuples of a relation, or of its measures. Each combination is read once."""

    def __init__(self, columns: Columns, around: Around) -> None:
        self.choice: Choice = choose(columns, around)
        self._around = around
        self._known: dict[Combination, Trail] = {}
        self._results = _results(pa.array([], pa.binary()), [])  # the same, for whole batches
        self._taken: dict[tuple[str, Combination], Members] = {}
        self.areas: set[Area | None] = set()
        if self.choice.lines:
            self._read([columns[name] for name in self.choice.names])
        self.varies = len(self.areas) > 1

    def measures(self, measures: Sequence[Measure]) -> Iterator[Measure]:
        for measure in measures:
            said = {MEASURE: measure.measure, **measure.dimensions}
            trail = self._known[tuple(map(said.get, self.choice.names))]
            said |= trail.members
            what = said.pop(MEASURE)
            dimensions = {name: text for name, text in said.items() if text}
            yield replace(measure, measure=what, dimensions=dimensions, area=key_of(trail.area))

    def batch(self, relation: Relation, batch: pa.RecordBatch) -> pa.RecordBatch:
        names = self.choice.names
        at = self._read([members.column(relation, batch, name) for name in names])
        found = self._results.take(at)
        return arrays.batch(members.rewritten(batch, names, found) | {"area": found["area"]})

    def _read(self, columns: Sequence[pa.Array]) -> pa.Array:
        """Return the index of each tuple's combination among the known ones, which may grow."""
        keys = _keys(columns)
        at = pc.index_in(keys, self._results["key"])
        if not at.null_count:
            return at
        unknown = keys.filter(at.is_null()).unique()
        firsts = pc.index_in(unknown, keys)
        new = list(zip(*(each.take(firsts).to_pylist() for each in columns), strict=True))
        self._learn(new)
        learnt = _results(unknown, [self._known[each] for each in new])
        self._results = pa.concat_batches([self._results, learnt])
        return pc.index_in(keys, self._results["key"])

    def _learn(self, new: Sequence[Combination]) -> None:
        names = self.choice.names
        asked = [*new, *islice(self._known, _NEIGHBOURS)]
        trails = [Trail(dict(zip(names, each, strict=True))) for each in asked]
        for line in self.choice.lines:
            follow(line, trails, self._around)
        areas = {each.area for each in trails if each.area}
        told = (
            line.levels or kinds_in(line.heading).intersection(KINDS) for line in self.choice.lines
        )
        is_attested = len(areas) >= _MANY and (any(told) or all(a.kind != "place" for a in areas))
        for combination, trail in zip(new, trails, strict=False):
            given = trail.given
            area = None if trail.is_lost else trail.area or self._around.area
            self.areas.add(area)
            if area and self._around.is_unheld(area, is_attested):
                trail.members, trail.area = given, None
            elif trail.is_lost or not trail.area:
                trail.members, trail.area = given, area
            else:
                trail.members |= dict.fromkeys(self.choice.spare)
                self._keep_apart(trail, trail.area, given)
            self._known[combination] = trail

    def _keep_apart(self, trail: Trail, area: Area, given: Members) -> None:
        """Of two rows that come to one area, the second keeps the labels in which it differs."""
        first = self._taken.setdefault((area.id, tuple(trail.members.values())), given)
        if first is not given:
            own = {n: t if t != first[n] else trail.members[n] for n, t in given.items()}
            is_free = self._taken.setdefault((area.id, tuple(own.values())), given) is given
            trail.members = own if is_free else given
