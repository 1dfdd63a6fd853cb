"""Turn a cross table into a relation with a tuple, and a figure, for each data cell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import BATCH_ROWS, NOTES, PLACE, Extracted, Measure, Relation
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.cross import CrossPeriods
from warehouse_crawler.tables.describing.cross import cross_description
from warehouse_crawler.tables.labels import Axis
from warehouse_crawler.tables.measuring.cross import cross_units
from warehouse_crawler.tables.numbers.cells import DataCells
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import Cells, Integers, Sheet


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
    corners = list(dict.fromkeys(layout.text(c) for c in corner.ravel().tolist() if c >= 0))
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
    return Extracted(relation, _batches(layout.sheet, data, rows, columns, context, corners))


def _batches(
    sheet: Sheet, data: DataCells, rows: Axis, columns: Axis, context: Context, corners: list[str]
) -> Iterator[pa.RecordBatch]:
    sides = _Side(sheet, rows), _Side(sheet, columns)
    positions = np.flatnonzero(data.cells.ravel() >= 0)
    periods = CrossPeriods(rows, columns, context)
    described = arrays.merged(
        {"doubt": pa.array(data.doubts.ravel()[positions], pa.string())},
        periods.of_figures(positions),
        cross_units(rows, columns, data, positions, context, corners),
        cross_description(rows, columns, periods, data.values, positions, context),
        {"doubt": _label_doubts(rows, positions)},
        {"aggregate": _aggregates(rows, columns, positions)},
    )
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
                "notes": _notes([each["notes"] for each in (row, col) if "notes" in each]),
                **{name: each.slice(start, BATCH_ROWS) for name, each in described.items() if each},
            }
        )


def _notes(sides: list[pa.Array]) -> pa.Array | None:
    return arrays.joined(*sides) if len(sides) > 1 else next(iter(sides), None)


def _label_doubts(axis: Axis, positions: Integers) -> pa.Array | None:
    if not any(each.doubt for each in axis.headings):
        return None
    doubts, at = axis.facet([each.doubt for each in axis.headings], positions)
    return pa.array(doubts, pa.string()).take(at)


def _aggregates(rows: Axis, columns: Axis, positions: Integers) -> pa.Array:
    sides = [a.facet([each.aggregate for each in a.headings], positions) for a in (rows, columns)]
    kinds, at = arrays.for_each(
        lambda *both: "of which" if "of which" in both else both[0] or both[1], sides
    )
    return pa.array(kinds, pa.string()).take(at)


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

    def take(self, chunk: Integers) -> dict[str, pa.Array]:
        indexes = pa.array(self._at[chunk])
        return {name: column.take(indexes) for name, column in self._columns.items()}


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
