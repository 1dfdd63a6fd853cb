"""Turn a cross table into a relation with a tuple, and a figure, for each data cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.relations import BATCH_ROWS, NOTES, PLACE, Extracted, Measure, Relation
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.cells import DataCells
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.flat import with_sign
from warehouse_crawler.tables.figures.headings import Heading, aggregate_of, period_of, unit_of
from warehouse_crawler.tables.names import field_names
from warehouse_crawler.tables.ranges import column_letters
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import Integers, Sheet

_TEXTS = pa.list_(pa.string())


@dataclass
class Axis:
    """The paths along one side of a table, and the cell that ends each."""

    headings: list[Heading]
    cells: list[int]
    at: Integers  # for each position in the matrices of DataCells, the index of its path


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
    sides = [_Side(sheet, axis) for axis in (rows, columns)]
    positions = np.flatnonzero(data.cells.ravel() >= 0)
    for start in range(0, len(positions), BATCH_ROWS):
        chunk = positions[start : start + BATCH_ROWS]
        row, col, cells, values, sign = (
            each.ravel()[chunk]
            for each in (rows.at, columns.at, data.cells, data.values, data.sign_at)
        )
        raw = arrays.squeezed(
            pa.array([sheet.grid.texts[cell] for cell in cells.tolist()], pa.string())
        )
        place = places_of(sheet, cells)
        flags = pa.array(data.flags.ravel()[chunk], pa.string())

        def both(name: str, row: Integers = row, col: Integers = col) -> list[pa.Array]:
            return [getattr(sides[0], name).take(row), getattr(sides[1], name).take(col)]

        def crossed(
            name: str, row: Integers = row, col: Integers = col
        ) -> list[tuple[list[Any], Integers]]:
            return [
                (side.facets[name][0], side.facets[name][1][at])
                for side, at in zip(sides, (row, col), strict=True)
            ]

        periods, period_at = _for_each(
            lambda a, b: period_of(a, b, context.period), crossed("when")
        )
        units, unit_at = _for_each(
            lambda a, b, own: with_sign(unit_of(a, b, context.unit), own),
            [*crossed("what"), (data.signs, sign)],
        )
        aggregates, aggregate_at = _for_each(aggregate_of, crossed("aggregate"))
        yield arrays.batch(
            {
                "values": arrays.zipped([*both("text"), raw]),
                "place": place,
                "places": arrays.zipped([*both("place"), place]),
                "numbers": arrays.zipped([pa.array(values, mask=np.isnan(values))]),
                "flags": arrays.zipped([flags]) if flags.null_count < len(flags) else None,
                "labels": arrays.joined(*both("labels")),
                "unit": pa.array(
                    [unit.text or None if unit else None for unit in units], pa.string()
                ).take(unit_at),
                "scale": pa.array(
                    [unit.scale if unit else None for unit in units], pa.float64()
                ).take(unit_at),
                "period": pa.array(periods, pa.string()).take(period_at),
                "aggregate": pa.array(aggregates, pa.string()).take(aggregate_at),
                "doubt": pa.array(data.doubts.ravel()[chunk], pa.string()),
                "notes": arrays.joined(*both("notes"))
                if sides[0].has_notes or sides[1].has_notes
                else None,
            }
        )


class _Side:
    """An axis in Arrow, from which each batch takes what it needs."""

    def __init__(self, sheet: Sheet, axis: Axis) -> None:
        headings = axis.headings
        self.labels = pa.array([each.labels for each in headings], _TEXTS)
        self.text = pa.array([" / ".join(each.labels) or None for each in headings], pa.string())
        self.place = places_of(sheet, np.array(axis.cells, np.intp))
        self.has_notes = any(each.notes for each in headings)
        self.notes = pa.array([each.notes for each in headings], NOTES)
        self.facets = {
            name: arrays.coded([getattr(each, name) for each in headings])
            for name in ("when", "what", "aggregate")
        }


def _for_each(
    function: Callable[..., Any], arguments: Sequence[tuple[list[Any], Integers]]
) -> tuple[list[Any], Integers]:
    """Call *function* once for each combination that occurs; return the results and their indexes."""
    shape = [len(values) for values, _ in arguments]
    keys, at = np.unique(
        np.ravel_multi_index([each for _, each in arguments], shape), return_inverse=True
    )
    chosen = (
        [values[index] for index in indexes.tolist()]
        for (values, _), indexes in zip(arguments, np.unravel_index(keys, shape), strict=True)
    )
    return list(map(function, *chosen)), at


def places_of(sheet: Sheet, cells: Integers) -> pa.Array:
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
