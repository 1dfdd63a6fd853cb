"""Turn a cross table into a relation with a tuple, and a figure, for each data cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.relations import BATCH_ROWS, NOTES, PLACE, Extracted, Measure, Relation
from warehouse_crawler.formats.names import field_names
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.language.units import Unit
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.axes import Axis
from warehouse_crawler.tables.figures.cells import DataCells
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.flat import with_sign
from warehouse_crawler.tables.figures.headings import crossed_aggregate, period_of, unit_of
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import Cells, Integers, Sheet

_FACETS = ("when", "what", "aggregate")  # fields of a Heading


def cross_relation(
    name: str,
    layout: Layout,
    data: DataCells,
    rows: Axis,
    columns: Axis,
    context: Context,
    **where: Any,
) -> Extracted:
    corner = layout.cells[
        : layout.depth, [col for col in layout.labels if col < layout.measures[0]]
    ]
    stub = " / ".join(dict.fromkeys(layout.text(c) for c in corner[-1:].ravel().tolist() if c >= 0))
    relation = Relation(
        name,
        "cross",
        field_names((stub, "column", "value"), ("row", "", "")),
        title=context.title,
        notes=context.shared_notes(),
        measures=(Measure(2),),
        legend=context.legend(filter(None, set(data.flags.ravel().tolist()))),
        **where,
    )
    return Extracted(relation, _batches(layout.sheet, data, rows, columns, context))


def _batches(
    sheet: Sheet, data: DataCells, rows: Axis, columns: Axis, context: Context
) -> Iterator[pa.RecordBatch]:
    sides = _Side(sheet, rows), _Side(sheet, columns)
    positions = np.flatnonzero(data.cells.ravel() >= 0)
    for start in range(0, len(positions), BATCH_ROWS):
        chunk = positions[start : start + BATCH_ROWS]
        cells, values = data.cells.ravel()[chunk], data.values.ravel()[chunk]
        raw = arrays.squeezed(
            pa.array(map(sheet.grid.texts.__getitem__, cells.tolist()), pa.string())
        )
        place, flags = places_of(sheet, cells), pa.array(data.flags.ravel()[chunk], pa.string())
        row, col = (side.take(chunk) for side in sides)
        yield arrays.batch(
            {
                "values": arrays.zipped([row["text"], col["text"], raw]),
                "place": place,
                "places": arrays.zipped([row["place"], col["place"], place]),
                "numbers": arrays.zipped([pa.array(values, mask=np.isnan(values))]),
                "flags": arrays.zipped([flags]) if flags.null_count < len(flags) else None,
                "labels": arrays.joined(row["labels"], col["labels"]),
                "doubt": pa.array(data.doubts.ravel()[chunk], pa.string()),
                "notes": _notes([each["notes"] for each in (row, col) if "notes" in each]),
                **_crossed(sides, chunk, data, context),
            }
        )


def _notes(sides: list[pa.Array]) -> pa.Array | None:
    return arrays.joined(*sides) if len(sides) > 1 else next(iter(sides), None)


def _crossed(
    sides: tuple[_Side, _Side], chunk: Integers, data: DataCells, context: Context
) -> dict[str, pa.Array]:
    """Return what a figure has from its row and its column together."""
    when, what, kinds = ([side.facet(name, chunk) for side in sides] for name in _FACETS)
    periods, period_at = _for_each(lambda row, col: period_of(row, col, context.period), when)
    units, unit_at = _for_each(
        lambda row, col, sign: with_sign(unit_of(row, col, context), sign) or Unit(""),
        [*what, (data.signs, data.sign_at.ravel()[chunk])],
    )
    aggregates, aggregate_at = _for_each(crossed_aggregate, kinds)
    return {
        "unit": pa.array([unit.text or None for unit in units], pa.string()).take(unit_at),
        "scale": pa.array([unit.scale for unit in units], pa.float64()).take(unit_at),
        "period": pa.array(periods, pa.string()).take(period_at),
        "aggregate": pa.array(aggregates, pa.string()).take(aggregate_at),
    }


class _Side:
    """An axis in Arrow, from which each batch takes what it needs."""

    def __init__(self, sheet: Sheet, axis: Axis) -> None:
        headings, self._at = axis.headings, axis.at.ravel()
        self._columns = {
            "labels": pa.array([each.labels for each in headings], pa.list_(pa.string())),
            "text": pa.array([" / ".join(each.labels) or None for each in headings], pa.string()),
            "place": places_of(sheet, np.array(axis.cells, np.int32)),
        }
        if any(each.notes for each in headings):
            self._columns["notes"] = pa.array([each.notes for each in headings], NOTES)
        self._facets = {
            name: arrays.coded([getattr(each, name) for each in headings]) for name in _FACETS
        }

    def take(self, chunk: Integers) -> dict[str, pa.Array]:
        indexes = pa.array(self._at[chunk])
        return {name: column.take(indexes) for name, column in self._columns.items()}

    def facet(self, name: str, chunk: Integers) -> tuple[list[Any], Integers]:
        distinct, indexes = self._facets[name]
        return distinct, indexes[self._at[chunk]]


def _for_each(
    function: Callable[..., Any], arguments: Sequence[tuple[list[Any], Integers]]
) -> tuple[list[Any], Integers]:
    """Call *function* once for each combination that occurs; return the results, and indexes."""
    shape = [len(values) for values, _ in arguments]
    keys, at = np.unique(
        np.ravel_multi_index([each for _, each in arguments], shape), return_inverse=True
    )
    chosen = (
        [values[index] for index in indexes.tolist()]
        for (values, _), indexes in zip(arguments, np.unravel_index(keys, shape), strict=True)
    )
    return list(map(function, *chosen)), at


def places_of(sheet: Sheet, cells: Cells) -> pa.Array:
    """Return the place of each cell; null for -1."""
    if sheet.grid.places:
        known = sheet.grid.places
        return pa.array(
            [known.get(sheet.position(c)) if c >= 0 else None for c in cells.tolist()], PLACE
        )
    letters = pa.array(map(column_letters, sheet.cols.tolist()), pa.string()).take(
        sheet.col_at[cells]
    )
    numbers = pa.array(sheet.rows[sheet.row_at[cells]] + 1).cast(pa.string())
    return arrays.cell_places(pc.binary_join_element_wise(letters, numbers, ""), cells < 0)
