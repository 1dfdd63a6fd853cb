"""One table of a grid, from its range to its relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse_crawler.relations import BATCH_ROWS, PLACE, Extracted, Note, Place
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.cells import DataCells, read_cells
from warehouse_crawler.tables.figures.column_paths import ColumnPaths
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.cross import Axis, cross_relation, places_of
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.figures.headings import Label, heading, read_label
from warehouse_crawler.tables.figures.outline import Entry
from warehouse_crawler.tables.figures.row_paths import row_entries
from warehouse_crawler.tables.figures.totals import row_aggregates
from warehouse_crawler.tables.ranges import column_letters
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import DATE
from warehouse_crawler.tables.structure.surroundings import note_place
from warehouse_crawler.tables.values import words
from warehouse_crawler.tables.values.columns import header_words, sampled
from warehouse_crawler.tables.values.units import as_unit

_LONG = 150  # characters: a longer text beside the figures is a remark, not a label
_RECORDS = 3000  # rows: under one header row, so many are records whatever their look


class Table:
    def __init__(
        self,
        layout: Layout,
        notes: Sequence[tuple[Note, list[int]]],
        confidence: float,
        decimal: str | None = None,
    ) -> None:
        self.layout, self.confidence, self._decimal = layout, confidence, decimal
        self.grid = layout.sheet.grid
        self.sheet = self.grid.sheet
        self.range = layout.sheet.to_grid(layout.area)
        self._around = notes
        self.notes = [*(note for note, _ in notes), *self.grid.notes]
        self.context = Context(self.notes, self.grid.sheet)

    @property
    def place(self) -> Place:
        return {"cell": str(self.range), **self.grid.place}

    def record(self, cells: bool) -> dict[str, Any]:
        """Return the ``table`` record, with only the place keys of its source."""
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
        where |= {"sheet": self.grid.sheet, "place": self.place, "confidence": self.confidence}
        layout = self.layout
        if not layout.measures or not layout.has_data.any():
            return self._flat_relation(self._flat(None), None, name, where)
        data = read_cells(layout, self._decimal)
        if self._may_be_flat(data) and not (flat := self._flat(data)).is_crossed:
            return self._flat_relation(flat, data, name, where)
        rows, columns = self._row_axis(data), self._column_axis(data)
        return cross_relation(name, layout, data, rows, columns, self.context, **where)

    @cached_property
    def _inner_headings(self) -> tuple[dict[int, int], list[int]]:
        """Sort the body's rows that have words over the figures: bands, and header rows."""
        layout, bands, headers = self.layout, {}, []
        over = layout.cells[:, layout.measures]
        for row in np.flatnonzero(~layout.has_data & (over >= 0).any(1)).tolist():
            cells = set(over[row].tolist()) - {-1}
            if row < layout.depth or not cells & set(layout.own[row].tolist()):
                continue
            merge = layout.sheet.merges.get(max(cells))
            if len(cells) == 1 and (not merge or (over[row] >= 0).mean() > 0.5):
                named = layout.own[row, : layout.measures[0]].max(initial=-1)
                if (
                    named < 0
                    or named in cells
                    or read_label(layout.text(max(cells)), self.context).unit
                ):
                    bands[row] = cells.pop()
            else:
                headers.append(row)
        return bands, headers

    @cached_property
    def _panels(self) -> list[list[int]]:
        """Return the label columns that start each of the like parts set side by side."""
        layout = self.layout
        first = [col for col in layout.labels if col < layout.measures[0]]
        heads = [tuple(map(layout.text, each)) for each in layout.cells[: layout.depth].T.tolist()]
        panels = [first]
        for col in layout.labels[len(first) :] if first and any(heads[first[0]]) else ():
            again = list(range(col, col + len(first)))
            if again[-1] < layout.measures[-1] and [heads[at] for at in again] == [
                heads[at] for at in first
            ]:
                panels.append(again)
        return panels

    @cached_property
    def _entries(self) -> list[list[Entry]]:
        bands, headers = self._inner_headings
        return [
            row_entries(self.layout, stub, bands, set(headers), self.context)
            for stub in self._panels
        ]

    def _may_be_flat(self, data: DataCells) -> bool:
        layout = self.layout
        if layout.depth > 1 or layout.marks or any(self._inner_headings) or len(self._panels) > 1:
            return False
        if layout.area.height > _RECORDS:
            return True
        if (layout.cells != layout.own).any() or (layout.depth and (layout.own[0] < 0).any()):
            return False
        numbered = ~np.isnan(data.values)
        if any(
            len(set(signs[known].tolist())) > 1
            for signs, known in zip(data.sign_at.T, numbered.T, strict=True)
        ):
            return False
        entries = self._entries[0]
        marked = any(
            label.marks or (label.unit and len(entry.labels) == 1)
            for entry in entries
            for label in entry.labels
        )
        if marked or any(entry.parents or entry.inherited for entry in entries):
            return False
        return row_aggregates(entries, data.values) == [entry.aggregate for entry in entries]

    def _flat(self, data: DataCells | None) -> FlatTable:
        layout, sheet = self.layout, self.layout.sheet
        headers = [
            " / ".join(dict.fromkeys(layout.text(cell) for cell in column if cell >= 0))
            for column in layout.cells[: layout.depth].T.tolist()
        ]
        body = layout.cells[layout.depth :]
        sample = [
            [layout.text(cell) for cell in sampled(column[column >= 0].tolist())]
            for column in body.T
        ]
        signs = {}
        for at, col in enumerate(layout.measures if data else ()):
            if data and not np.isnan(sheet.numbers[body[:, col]]).all():
                signs[col] = data.signs[
                    np.bincount(
                        data.sign_at[~np.isnan(data.values[:, at]), at], minlength=1
                    ).argmax()
                ]
        measures = layout.measures if data else ()
        dated = body[sheet.kinds[body] == DATE].tolist()
        dates = {layout.text(cell): self.grid.dates[sheet.position(cell)] for cell in dated}
        return FlatTable(
            headers,
            sample,
            self.context,
            decimal=data and data.decimal,
            measures=measures,
            signs=signs,
            dates=dates,
        )

    def _flat_relation(
        self, flat: FlatTable, data: DataCells | None, name: str, where: dict[str, Any]
    ) -> Extracted:
        area = self.layout.area
        if not self.grid.places:
            letters = map(
                column_letters, self.layout.sheet.cols[area.left : area.right + 1].tolist()
            )
            where["columns"] = tuple(letters)
        return Extracted(flat.relation(name, **where), self._flat_batches(flat))

    def _flat_batches(self, flat: FlatTable) -> Iterator[pa.RecordBatch]:
        layout, sheet = self.layout, self.layout.sheet
        rows = layout.depth + np.flatnonzero((layout.own[layout.depth :] >= 0).any(1))
        for start in range(0, len(rows), BATCH_ROWS):
            chunk = rows[start : start + BATCH_ROWS]
            cells = layout.cells[chunk]
            cells[:, flat.measured] = layout.own[chunk][
                :, flat.measured
            ]  # a merged figure counts once
            columns = [pa.array(map(sheet.text, each), pa.string()) for each in cells.T.tolist()]
            if self.grid.places:
                places = arrays.zipped([places_of(sheet, each) for each in cells.T])
                where = {
                    "places": places,
                    "place": pa.array(map(_row_place, places.to_pylist()), PLACE),
                }
            else:
                where = {"row": pa.array(sheet.rows[layout.area.top + chunk] + 1, pa.int64())}
            stored = {at: sheet.numbers[cells[:, at]] for at in flat.measured}
            yield flat.batch(
                columns,
                where,
                {at: each for at, each in stored.items() if not np.isnan(each).all()},
            )

    def _row_axis(self, data: DataCells) -> Axis:
        layout, context = self.layout, self.context
        axis = Axis([], [], np.zeros(data.cells.shape, np.intp))
        stubs = {col for stub in self._panels for col in stub}
        extras = [col for col in layout.labels if col not in stubs]
        names = {
            col: header_words(layout.text(layout.cells[: layout.depth, col].max(initial=-1)))
            for col in layout.labels
        }
        units = [col for col, name in names.items() if words.UNIT_HEADER.fullmatch(name)]
        marks = [beside for col, beside in layout.marks.items() if col not in layout.measures]
        cells = layout.cells
        for stub, entries in zip(self._panels, self._entries, strict=True):
            served = np.array(layout.measures) > (stub[0] if stub else -1)
            for entry, aggregate in zip(
                entries, row_aggregates(entries, data.values[:, served]), strict=True
            ):
                line = cells[entry.row]
                path, notes = entry.path, []
                for cell in (cell for cell in line[extras].tolist() if cell >= 0):
                    text = layout.text(cell)
                    if len(text) > _LONG:
                        notes.append(
                            Note(kind="note", text=text, place=note_place(layout.sheet, cell))
                        )
                    else:
                        label = read_label(text, context)
                        path.append(
                            label
                            if not any(each.period.year for each in path)
                            else Label(label.text, label.marks)
                        )
                path += [
                    Label("", unit=as_unit(layout.text(c))) for c in line[units].tolist() if c >= 0
                ]
                beside = [
                    m.strip("()[]/\\")
                    for c in line[marks].tolist()
                    for m in layout.text(c).replace(",", " ").split()
                ]
                own = heading(path, context, aggregate, beside)
                axis.at[entry.row, served] = len(axis.headings)
                axis.headings.append(own._replace(notes=own.notes + tuple(notes)) if notes else own)
                axis.cells.append(int(line[stub].max(initial=-1)))
        return axis

    def _column_axis(self, data: DataCells) -> Axis:
        layout = self.layout
        count = len(layout.measures)
        axis = Axis([], [], np.zeros((layout.area.height, count), np.intp))
        top = ColumnPaths(layout, range(layout.depth), self.context)
        runs = groupby(enumerate(self._inner_headings[1]), lambda pair: pair[1] - pair[0])
        for rows in [list(range(layout.depth)), *([row for _, row in run] for _, run in runs)]:
            paths = top
            if rows and rows[0] >= layout.depth:
                paths = ColumnPaths(layout, rows, self.context)
                paths.under(top)
            axis.at[rows[0] if rows else 0 :] = len(axis.headings) + np.arange(count)
            axis.headings += paths.headings(data.values)
            axis.cells += layout.cells[rows][:, layout.measures].max(0, initial=-1).tolist()
        return axis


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
