"""One table of a grid, from its range to its relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import BATCH_ROWS, PLACE, Extracted, Finding, Note, Place
from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.tables.checks import Reading
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.figures.cross import cross_relation, places_of
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.figures.weighing import unread_column, weighed, with_findings
from warehouse_crawler.tables.numbers.cells import DataCells, read_cells
from warehouse_crawler.tables.paths.axes import Axes
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.structure.columns import sampled
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import DATE
from warehouse_crawler.tables.structure.variants import variants

_LARGEST_WEIGHED = 50_000  # cells; a larger table is read once


class Table:
    """*notes* come with the cells that they were read from."""

    def __init__(
        self,
        layout: Layout,
        notes: Sequence[tuple[Note, list[int]]],
        confidence: float,
        decimal: str | None = None,
        setting: Setting | None = None,
    ) -> None:
        self.layout, self.confidence, self._decimal = layout, confidence, decimal
        self.grid = layout.sheet.grid
        self.sheet = self.grid.sheet
        self.range = layout.sheet.to_grid(layout.area)
        self._around, self._setting = notes, setting
        self.notes = [*(note for note, _ in notes), *self.grid.notes]
        self.context = Context(self.notes, self.grid.sheet, layout.sheet.language, setting)
        self.neighbours: Sequence[Range] = ()  # the areas of all the sheet's tables
        self.findings: list[Finding] = []  # about the sheet around it

    @property
    def place(self) -> Place:
        return {"cell": str(self.range), **self.grid.place}

    def record(self, cells: bool) -> dict[str, Any]:
        """Return the ``table`` record, with only the place keys of its source."""
        return self._weighed("", {})[0]._record(cells)

    def _record(self, cells: bool) -> dict[str, Any]:
        record = {
            "source": {"sheet": self.grid.sheet, **self.place},
            "range": str(self.range),
            "title": self.context.title,
            "notes": self.notes,
            "confidence": self.confidence,
        }
        return record | {"cells": list(self._cell_records())} if cells else record

    def _cell_records(self) -> Iterator[dict[str, Any]]:
        layout, sheet = self.layout, self.layout.sheet
        roles = {
            cell: "title" if note["kind"] == "title" else "note"
            for note, cells in self._around
            for cell in cells
        }
        for row, col in np.argwhere(layout.own >= 0).tolist():
            roles[int(layout.own[row, col])] = layout.role(row, col)
        for cell in sorted(roles, key=sheet.position):
            (row, col), merge = sheet.position(cell), sheet.merges.get(cell)
            ends = {
                "row_end": merge.bottom if merge else row,
                "col_end": merge.right if merge else col,
            }
            yield {"row": row, "col": col, **ends, "text": layout.text(cell), "role": roles[cell]}

    def extracted(self, name: str, **where: Any) -> Extracted:
        """Give records under one header a tuple per row; anything else, a tuple per data cell."""
        table, reading = self._weighed(name, where)
        return with_findings(reading.extracted(), [*self.findings, *table.unread_columns()])

    def _weighed(self, name: str, where: dict[str, Any]) -> tuple[Table, Reading]:
        """Read the table, and if that fails checks, try a few other layouts."""
        reading, area = Reading(self._read(name, where)), self.layout.area
        if area.height * area.width > _LARGEST_WEIGHED or not reading.faults:
            return self, reading
        found = variants(self.layout, {each.check for each in reading.faults}, self.neighbours)
        others = ((self._laid_out(layout), handicap, change) for layout, handicap, change in found)
        return weighed(self, reading, others, lambda table: table._read(name, where))

    def _laid_out(self, layout: Layout) -> Table:
        inside = set(layout.own[layout.own >= 0].tolist())
        notes = [(note, cells) for note, cells in self._around if inside.isdisjoint(cells)]
        return Table(layout, notes, self.confidence, self._decimal, self._setting)

    def unread_columns(self) -> Iterator[Finding]:
        layout = self.layout
        for col in layout.unsure:
            count = int((layout.own[layout.has_data, col] >= 0).sum())
            yield unread_column(int(layout.sheet.cols[layout.area.left + col]), count)

    def _read(self, name: str, where: dict[str, Any]) -> Extracted:
        layout = self.layout
        where = where | {"sheet": self.sheet, "place": self.place, "confidence": self.confidence}
        if not layout.measures or not layout.has_data.any():
            return self._flat_relation(self._flat(None), name, where)
        data = read_cells(layout, self._decimal)
        axes = Axes(layout, data, self.context)
        if axes.are_flat() and not (flat := self._flat(data)).is_crossed:
            return self._flat_relation(flat, name, where)
        return cross_relation(
            name, layout, data, axes.rows(), axes.columns(), self.context, **where
        )

    def _flat(self, data: DataCells | None) -> FlatTable:
        layout, sheet = self.layout, self.layout.sheet
        headers = [
            " / ".join(dict.fromkeys(layout.text(cell) for cell in column if cell >= 0))
            for column in layout.cells[: layout.depth].T.tolist()
        ]
        body = layout.cells[layout.depth :]
        sample = [list(map(layout.text, sampled(each[each >= 0].tolist()))) for each in body.T]
        dated = body[sheet.kinds[body] == DATE].tolist()
        dates = {layout.text(cell): self.grid.dates[sheet.position(cell)] for cell in dated}
        if data is None:
            return FlatTable(headers, sample, self.context, measures=())
        signs = {
            col: data.signs_of(at)[0]
            for at, col in enumerate(layout.measures)
            if not np.isnan(sheet.numbers[data.cells[:, at]]).all()
        }
        return FlatTable(
            headers,
            sample,
            self.context,
            decimal=data.decimal,
            measures=layout.measures,
            signs=signs,
            dates=dates,
        )

    def _flat_relation(self, flat: FlatTable, name: str, where: dict[str, Any]) -> Extracted:
        if not self.grid.places:
            cols = self.layout.sheet.cols[self.layout.area.slices[1]]
            where["columns"] = tuple(map(column_letters, cols.tolist()))
        return Extracted(flat.relation(name, **where), self._flat_batches(flat))

    def _flat_batches(self, flat: FlatTable) -> Iterator[pa.RecordBatch]:
        layout, sheet = self.layout, self.layout.sheet
        rows = layout.depth + np.flatnonzero((layout.own[layout.depth :] >= 0).any(1))
        for start in range(0, len(rows), BATCH_ROWS):
            chunk = rows[start : start + BATCH_ROWS]
            cells = layout.cells[chunk]
            # A merged label belongs to each of its rows, but a merged figure counts once.
            cells[:, flat.measured] = layout.own[chunk][:, flat.measured]
            columns = [pa.array(map(sheet.text, each), pa.string()) for each in cells.T.tolist()]
            if self.grid.places:
                places = arrays.zipped([places_of(sheet, each) for each in cells.T])
                place = pa.array(map(_row_place, places.to_pylist()), PLACE)
                where = {"place": place, "places": places}
            else:
                where = {"row": pa.array(sheet.rows[layout.area.top + chunk] + 1, pa.int64())}
            numbers = ((at, sheet.numbers[cells[:, at]]) for at in flat.measured)
            stored = {at: each for at, each in numbers if not np.isnan(each).all()}
            yield flat.batch(columns, where, stored)


def _row_place(fields: list[Place | None]) -> Place:
    """Return the element, or the box, that holds a row's cells."""
    places = [place for place in fields if place]
    if paths := [path for place in places if (path := place.get("xpath"))]:
        return {"xpath": paths[-1].rpartition("/")[0]}
    boxes = [box for place in places if (box := place.get("box"))]
    if not boxes:
        return places[0] if places else {}
    left, top, right, bottom = zip(*boxes, strict=True)
    return {"page": places[0]["page"], "box": [min(left), min(top), max(right), max(bottom)]}
