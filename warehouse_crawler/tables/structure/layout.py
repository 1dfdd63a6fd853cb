"""Divide a table into header rows, label columns, columns of figures and columns of marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.language.notes import (
    NOTE,
    opens_as,
)
from warehouse_crawler.language.numbers import ASIDE, is_number
from warehouse_crawler.language.superscripts import RAISED
from warehouse_crawler.tables.structure.column_traits import SAMPLE, Column, sampled
from warehouse_crawler.tables.structure.columns import SURE, figure_odds, unsure_labels
from warehouse_crawler.tables.structure.detect import Detector
from warehouse_crawler.tables.structure.features import Floats
from warehouse_crawler.tables.structure.headers import data_rows, header_depth
from warehouse_crawler.tables.structure.model import DATA, ROW_HEADER
from warehouse_crawler.tables.structure.plan import Plan
from warehouse_crawler.tables.structure.repeats import header_sources
from warehouse_crawler.tables.structure.sheet import DATE, FLAG, NUMBER, TEXT, Cells, Sheet

_LOOK = 1.0  # the most that a column's look adds to the log-odds of its values
_MARK = re.compile(
    rf"(?:(?:[a-z]{{1,2}}/?|[A-Z]|[*†‡#!]{{1,3}}|[{RAISED}]+|[(\[]\w\w?[)\]]|\d\d?/"
    rf"|\\\d[\d,]*\\)[, ]{{0,2}}){{1,4}}"
)
_DITTO = ("〃", '"', "″", "''", "„", "”", ",,")
_DRAWN = re.compile(rf"\s*(?:[-_=─━]{{5,}}|[-_=]*[|│][-_=|]*|{'|'.join(_DITTO)})\s*")


@dataclass(frozen=True)
class Layout:
    """Rows and columns count from the table's corner."""

    detector: Detector
    plan: Plan | None  # what was imposed
    area: Range
    depth: int  # rows of column headers
    measures: list[int]
    labels: list[int]
    marks: dict[int, int]  # for a column, the column that holds its footnote marks or flags
    has_data: NDArray[np.bool_]  # for each row
    own: Cells  # the cell that starts at each position, or -1
    cells: Cells  # the same, with merges spread
    odds: list[float]  # for each column, the log-odds that it holds figures
    unsure: list[int]  # the columns of numbers that are labels on weak evidence

    @property
    def sheet(self) -> Sheet:
        return self.detector.sheet

    def text(self, cell: int) -> str:
        return squeeze(self.sheet.text(cell))

    def heading(self, col: int) -> str:
        """Return the nearest heading over a column."""
        cells = self.cells[: self.depth, col]
        return self.text(int(cells[cells >= 0][-1])) if (cells >= 0).any() else ""

    def role(self, row: int, col: int) -> str:
        return "data" if self.has_data[row] and col not in self.labels else "header"


def lay_out(detector: Detector, area: Range, plan: Plan | None = None) -> Layout:
    """Lay out an area of the sheet's matrices, keeping to what *plan* says of it."""
    sheet = detector.sheet
    own, spread = _without_rules(sheet, area)
    beliefs = detector.beliefs_in(area)
    if plan is None or plan.header_rows is None:
        depth = header_depth(sheet, own, spread, beliefs)
    else:
        depth = int(sheet.rows.searchsorted(plan.range.top + plan.header_rows)) - area.top
        depth = min(max(depth, 0), area.height - 1)
    # Rows of headings inside the body must not count against a column of figures.
    records = depth + np.flatnonzero(np.isin(sheet.kinds[own[depth:]], (NUMBER, FLAG)).any(1))
    records = records if len(records) else np.arange(depth, len(own))
    body = own[records]
    columns = columns_of(sheet, spread[:depth], body)
    if (sources := header_sources(columns)) != list(range(area.width)):
        own, spread = (np.vstack([each[:depth, sources], each[depth:]]) for each in (own, spread))
        columns = columns_of(sheet, spread[:depth], body)
    if plan and plan.label_columns is not None:
        is_label = np.isin(sheet.cols[area.slices[1]], list(plan.label_columns))
        odds = np.where(is_label, -SURE, SURE).tolist()
    else:
        is_label = np.zeros(area.width, bool)
        odds = figure_odds(columns, sheet.language, _looks(beliefs[records], body))
        dated = (sheet.kinds[body] == DATE).sum(0) * 2 > (body >= 0).sum(0)
        for col in np.flatnonzero(_have_hidden_decimals(sheet, body)).tolist():
            if odds[col] != -SURE:
                odds[col] = SURE
        for col in np.flatnonzero(dated).tolist():
            odds[col] = -SURE
    measures: list[int] = []
    labels: list[int] = []
    marks: dict[int, int] = {}
    for col, column in enumerate(columns):
        is_named = not (opens_as(NOTE, column.header) or re.fullmatch("[a-z]", column.header))
        headed = depth and own[depth - 1, col] >= 0 and is_named
        intervals = measures[-1:] == [col - 1] and _are_intervals(column.sample)
        sparse = len(column.texts) < len(body)
        if is_label[col]:
            labels.append(col)
        elif intervals or (col and not headed and _are_marks(column.sample, sparse)):
            marks[col - 1] = col
        else:
            (measures if odds[col] > 0 or (measures and not column.texts) else labels).append(col)
    has_data = data_rows(sheet, own, depth, measures)
    unsure = [col for col in unsure_labels(columns, odds, sheet.language) if col in labels]
    return Layout(
        detector, plan, area, depth, measures, labels, marks, has_data, own, spread, odds, unsure
    )


def columns_of(sheet: Sheet, header: Cells, body: Cells) -> list[Column]:
    """Return each column of a table, from its header's cells and those of its records."""
    columns = []
    for over, cells in zip(header.T.tolist(), body.T, strict=True):
        names = ["", "", *(squeeze(sheet.text(cell)) for cell in dict.fromkeys(over) if cell >= 0)]
        columns.append(Column(names[-1], _Texts(sheet, cells[cells >= 0]), names[-2]))
    return columns


class _Texts(Sequence[str]):
    """The texts of cells, made only when they are asked for."""

    def __init__(self, sheet: Sheet, cells: Cells) -> None:
        self._texts, self._cells = sheet.grid.texts, cells

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [squeeze(self._texts[cell]) for cell in self._cells[at].tolist()]
        return squeeze(self._texts[self._cells[at]])


def _looks(beliefs: Floats, body: Cells) -> list[float]:
    """The log-odds of figures in each column, by the roles that its cells seem to have."""
    believed = (beliefs * (body >= 0)[:, :, None]).sum(0) + 1e-3
    return (np.log(believed[:, DATA] / believed[:, ROW_HEADER]) / 2).clip(-_LOOK, _LOOK).tolist()


def _have_hidden_decimals(sheet: Sheet, body: Cells) -> NDArray[np.bool_]:
    """For each column, whether most cells store decimals that they do not show. No code does."""
    sample = body[sampled(range(len(body)), SAMPLE)]
    hidden = (sheet.kinds[sample] == NUMBER) & (sheet.numbers[sample] % 1 > 0)
    hidden[hidden] = [sheet.text(cell).strip().isdecimal() for cell in sample[hidden].tolist()]
    return np.asarray(hidden.sum(0) * 2 > (sample >= 0).sum(0))


def _without_rules(sheet: Sheet, area: Range) -> tuple[Cells, Cells]:
    """Blank the lines that were typed to draw the table, and fill in ditto marks."""
    own, spread = sheet.own[area.slices], sheet.spread[area.slices]
    worded = own[np.isin(sheet.kinds[own], (TEXT, FLAG))].tolist()
    drawn = {text for text in set(map(sheet.text, worded)) if _DRAWN.fullmatch(text)}
    if not drawn or len(own) <= 2:
        return own, spread
    own, spread = own.copy(), spread.copy()
    for row, col in np.argwhere(np.isin(spread, [c for c in worded if sheet.text(c) in drawn])):
        is_ditto = row and sheet.text(spread[row, col]).strip() in _DITTO
        own[row, col], spread[row, col] = -1, spread[row - 1, col] if is_ditto else -1
    return own, spread


def _are_intervals(texts: Sequence[str]) -> bool:
    found = sum(bool(re.fullmatch(ASIDE, text)) and not is_number(text) for text in texts[:9])
    return found > len(texts[:9]) / 2


def _are_marks(texts: Sequence[str], sparse: bool) -> bool:
    """Short words in every row, such as M and F, are labels."""
    are_signs = sparse or not any(text.isalpha() for text in texts)
    return bool(texts) and are_signs and all(_MARK.fullmatch(text) for text in texts)
