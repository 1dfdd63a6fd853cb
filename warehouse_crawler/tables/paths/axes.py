"""The two axes of a cross table: a path for each row, and for each column."""

from __future__ import annotations

from bisect import bisect
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from warehouse_crawler.core.relations import Note
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.language.units import as_unit
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Axis, Heading, Label, heading, read_label
from warehouse_crawler.tables.numbers.cells import DataCells
from warehouse_crawler.tables.paths.column_paths import ColumnPaths
from warehouse_crawler.tables.paths.entries import Entry
from warehouse_crawler.tables.paths.outline import outline
from warehouse_crawler.tables.paths.row_paths import row_entries
from warehouse_crawler.tables.paths.sums import Values
from warehouse_crawler.tables.paths.totals import row_aggregates
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.repeats import MOST_REGROUPED, companions, repeated_groups
from warehouse_crawler.tables.structure.surroundings import note_place

_WIDEST_HEADING = 0.5  # of the columns of figures; a merged cell over more opens a section
_LONG = 150  # characters: a longer text beside the figures is a remark, not a label
_TRIED = 4  # rows, by which a column is known to hold periods
_RECORDS = 3000  # rows: under one header row, so many are records whatever their look


class Axes:
    """Reads the row paths and the column paths of a table, and tells whether it needs them."""

    def __init__(self, layout: Layout, data: DataCells, context: Context) -> None:
        self._layout, self._data, self._context = layout, data, context
        self._bands, self._headers = self._inner_headings()
        if self._ends_in_band():
            layout = self._layout = replace(layout, depth=layout.depth - 1)
            self._bands, self._headers = self._inner_headings()
        self._stubs = self._find_stubs()
        headers = [layout.heading(col) for col in range(layout.area.width)]
        regroups = len(self._stubs) == 1 and layout.own.size < MOST_REGROUPED
        self._groups = repeated_groups(headers, layout.measures) if regroups else []
        if self._groups:
            self._stubs = [[col for col in self._stubs[0] if col < self._groups[0].start]]
        in_stubs = {col for stub in self._stubs for col in stub}
        self._extras = [col for col in layout.labels if col not in in_stubs]
        names = {col: name_words(layout.heading(col)) for col in layout.labels}
        named = (col for col in names if context.language.equals("units.stated", names[col]))
        self._units = [col for col in named if not self._numbers_rows(col)]
        self._marks = [beside for col, beside in layout.marks.items() if col not in layout.measures]

    def _numbers_rows(self, col: int) -> bool:
        """Whether a column has numbers that no unit or scale is written as."""
        texts = set(map(self._layout.text, self._layout.cells[self._layout.has_data, col].tolist()))
        return sum(text.isdecimal() and text.rstrip("0") != "1" for text in texts) > len(texts) / 2

    def _inner_headings(self) -> tuple[dict[int, int], list[int]]:
        """Sort the body's rows that have words over the figures: bands, and header rows."""
        layout, bands, headers = self._layout, {}, []
        over = layout.cells[:, layout.measures]
        for row in np.flatnonzero(~layout.has_data & (over >= 0).any(1)).tolist():
            cells = set(over[row].tolist()) - {-1}
            if row < layout.depth or not cells & set(layout.own[row].tolist()):
                continue
            cell, name = max(cells), layout.own[row, : layout.measures[0]].max(initial=-1)
            is_narrow = cell != name and (over[row] >= 0).mean() <= _WIDEST_HEADING
            is_narrow &= cell in layout.sheet.merges or self._is_unit_of_one(row, cell)
            if len(cells) > 1 or is_narrow:
                headers.append(row)
            elif (label := read_label(layout.text(cell), self._context)).unit or (
                # "see note 3", under one column, heads nothing.
                name in (-1, cell)
                and (
                    label.period.year or cell in layout.sheet.merges or not label.text[0].islower()
                )
            ):
                bands[row] = cell
        return bands, headers

    def _is_unit_of_one(self, row: int, cell: int) -> bool:
        """Whether a unit under one heading is for its column, whose numbers are unlike the rest.

        Elsewhere it was typed in the middle, or at an end, for all the columns.
        """
        layout = self._layout
        over = layout.cells[:, layout.measures]
        is_lone = (over[layout.depth :][~layout.has_data[layout.depth :]] >= 0).sum() == 1
        if not (0 < row == layout.depth and is_lone):
            return False
        at = int(over[row].argmax())
        head, label = (read_label(layout.text(c), self._context) for c in (over[row - 1, at], cell))
        has_decimals = np.asarray((np.nan_to_num(self._data.values) % 1 > 0).any(0))
        is_unlike = has_decimals[at] and not has_decimals.all()
        return bool(label.unit and head.text and not head.only_period and is_unlike)

    def _ends_in_band(self) -> bool:
        """Whether the header's last row is the first section: "Men", above a band "Women"."""
        layout = self._layout
        if layout.depth < 2 or layout.plan or not self._bands:
            return False
        last, (row, band) = layout.cells[layout.depth - 1], min(self._bands.items())
        if not layout.has_data[:row].any() or ((last >= 0) != (layout.cells[row] == band)).any():
            return False
        first, *others = set(last.tolist()) - {-1}
        is_alike = not others and layout.sheet.style(first) == layout.sheet.style(band)
        return is_alike and not read_label(layout.text(first), self._context).unit

    def _find_stubs(self) -> list[list[int]]:
        """Return the label columns on the left, and again for each like part set beside them."""
        layout = self._layout
        first = [col for col in layout.labels if col < layout.measures[0]]
        heads = [tuple(map(layout.text, each)) for each in layout.cells[: layout.depth].T.tolist()]
        wanted, stubs = [heads[col] for col in first], [first]
        for start in layout.labels[len(first) :] if first else ():
            stop = start + len(first)
            if stop <= layout.measures[-1] and any(wanted[0]) and heads[start:stop] == wanted:
                stubs.append(list(range(start, stop)))
            elif start < layout.measures[-1] and self._has_own_periods(start, first[0]):
                stubs.append([start])
        return stubs

    def _has_own_periods(self, col: int, first: int) -> bool:
        """Whether a column of periods follows an empty one, and so dates the figures after it."""
        layout, language = self._layout, self._context.language
        before, own = layout.sheet.cols[layout.area.left + col - 1 :][:2].tolist()
        if own - before < 2 or col - 1 not in layout.measures or col + 1 not in layout.measures:
            return False
        cells = layout.cells[layout.has_data][:, [first, col]]
        tried = cells[(cells >= 0).all(1)][:_TRIED].ravel().tolist()
        return bool(tried) and all(is_period(layout.text(cell), language) for cell in tried)

    @cached_property
    def _entries(self) -> list[list[Entry]]:
        headers = set(self._headers)
        return [
            outline(
                row_entries(self._layout, stub, self._bands, headers, self._context),
                self._values_beside(stub),
            )
            for stub in self._stubs
        ]

    def _values_beside(self, stub: list[int]) -> Values:
        start, *later = (
            bisect(self._layout.measures, s[0]) if s else 0 for s in self._stubs if s >= stub
        )
        return self._data.values[:, start : min(later, default=None)]

    def are_flat(self) -> bool:
        """Whether one header row and each row's own cells say all that the paths would."""
        layout, data = self._layout, self._data
        if layout.depth > 1 or layout.marks or self._bands or self._headers or len(self._stubs) > 1:
            return False
        if self._groups or companions(list(map(layout.heading, layout.measures))):
            return False
        if layout.area.height > _RECORDS:
            return True
        if (layout.cells != layout.own).any() or (layout.depth and (layout.own[0] < 0).any()):
            return False
        if any(len(data.signs_of(col)) > 1 for col in range(len(layout.measures))):
            return False
        entries = self._entries[0]
        for entry in entries:
            has_unit = len(entry.labels) == 1 and entry.labels[0].unit
            if (
                entry.parents
                or entry.inherited
                or entry.is_joined
                or has_unit
                or any(each.marks for each in entry.labels)
            ):
                return False
        return row_aggregates(entries, data.values) == [entry.aggregate for entry in entries]

    def rows(self) -> Axis:
        axis = Axis([], [], np.zeros(self._data.cells.shape, np.intp))
        measures = np.array(self._layout.measures)
        for stub, entries in zip(self._stubs, self._entries, strict=True):
            rows = [entry.row for entry in entries]
            aggregates = row_aggregates(entries, self._values_beside(stub))
            beside = range(stub[0] if stub and not self._groups else 0, self._layout.area.width)
            for part in (beside, *self._groups):
                start, stop = measures.searchsorted([part.start, part.stop])
                axis.at[rows, start:stop] = len(axis.headings) + np.arange(len(rows))[:, None]
                foreign = {col for group in self._groups if group is not part for col in group}
                axis.headings += map(partial(self._row_heading, foreign), entries, aggregates)
                axis.cells += self._layout.cells[rows][:, stub].max(1, initial=-1).tolist()
        return axis

    def _row_heading(self, foreign: set[int], entry: Entry, aggregate: str | None) -> Heading:
        """Add to a row's path what its other columns say: more labels, a unit, marks, remarks.

        The *foreign* columns speak of other figures in the row.
        """
        layout, path, notes = self._layout, entry.path, []

        def filled(columns: list[int]) -> list[int]:
            cells = (int(layout.cells[entry.row, col]) for col in columns if col not in foreign)
            return [cell for cell in cells if cell >= 0]

        for col in self._extras:
            if col in foreign or (cell := int(layout.cells[entry.row, col])) < 0:
                continue
            text = layout.text(cell)
            if len(text) > _LONG:
                notes.append(Note(kind="note", text=text, place=note_place(layout.sheet, cell)))
                continue
            label = read_label(text, self._context)
            dated = any(each.period.year for each in path)
            path.append(
                (Label(label.text, label.marks) if dated else label)._replace(
                    line=col, name=layout.heading(col)
                )
            )
        path += [
            Label("", unit=as_unit(layout.text(cell), self._context.language))
            for cell in filled(self._units)
        ]
        marks = " ".join(map(layout.text, filled(self._marks))).replace(",", " ").split()
        own = heading(path, self._context, aggregate, [mark.strip("()[]/\\") for mark in marks])
        return own._replace(notes=own.notes + tuple(notes), doubt=entry.doubt)

    def columns(self) -> Axis:
        layout, count = self._layout, len(self._layout.measures)
        axis = Axis([], [], np.zeros(self._data.cells.shape, np.intp))
        runs = groupby(enumerate(self._headers), lambda pair: pair[1] - pair[0])
        headers = [list(range(layout.depth)), *([row for _, row in run] for _, run in runs)]
        if len(headers) == 2 and headers[1][0] == layout.depth:  # it only goes on with the header
            headers = [headers[0] + headers[1]]
        top = ColumnPaths(layout, headers[0], self._context)
        for rows in headers:
            paths = top
            if axis.headings:
                paths = ColumnPaths(layout, rows, self._context)
                paths.under(top)
            axis.at[rows[0] if rows else 0 :] = len(axis.headings) + np.arange(count)
            axis.headings += paths.headings(self._data.values)
            axis.cells += layout.cells[rows][:, layout.measures].max(0, initial=-1).tolist()
        return axis
