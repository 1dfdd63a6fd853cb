"""Divide a table into header rows, label columns, columns of figures and columns of marks."""

from __future__ import annotations

import re
from dataclasses import dataclass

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
from warehouse_crawler.tables.structure.columns import holds_figures, sampled
from warehouse_crawler.tables.structure.detect import Detector
from warehouse_crawler.tables.structure.headers import data_rows, header_depth
from warehouse_crawler.tables.structure.model import DATA, ROW_HEADER
from warehouse_crawler.tables.structure.plan import Plan
from warehouse_crawler.tables.structure.sheet import DATE, FLAG, NUMBER, TEXT, Cells, Sheet

_WORDY = 0.5  # of a column's cells
_AFTER_FIGURES = 0.25  # weight of the belief in a label, to the right of a column of figures
_MARK = re.compile(
    rf"(?:(?:[a-z]{{1,2}}/?|[A-Z]|[*†‡#!]{{1,3}}|[{RAISED}]+|[(\[]\w\w?[)\]]|\d\d?/"
    rf"|\\\d[\d,]*\\)[, ]{{0,2}}){{1,4}}"
)
_DITTO = ("〃", '"', "″", "''")
_DRAWN = re.compile(rf"\s*(?:[-_=─━]{{5,}}|[-_=]*[|│][-_=|]*|{'|'.join(_DITTO)})\s*")
_SAMPLE = 60  # cells of a column


@dataclass(frozen=True)
class Layout:
    """Rows and columns count from the table's corner."""

    sheet: Sheet
    area: Range
    depth: int  # rows of column headers
    measures: list[int]
    labels: list[int]
    marks: dict[int, int]  # for a column, the column that holds its footnote marks or flags
    has_data: NDArray[np.bool_]  # for each row
    own: Cells  # the cell that starts at each position, or -1
    cells: Cells  # the same, with merges spread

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
    imposed = plan and plan.label_columns
    # Rows of headings inside the body must not count against a column of figures.
    records = depth + np.flatnonzero(np.isin(sheet.kinds[own[depth:]], (NUMBER, FLAG)).any(1))
    records = records if len(records) else np.arange(depth, len(own))
    body = own[records]
    believed = (beliefs[records] * (body >= 0)[:, :, None]).sum(0)
    wordy = (sheet.kinds[body] == TEXT).mean(0) > _WORDY
    measures: list[int] = []
    labels: list[int] = []
    marks: dict[int, int] = {}
    for col in range(area.width):
        cells = body[:, col][body[:, col] >= 0]
        texts = [squeeze(sheet.text(cell)) for cell in sampled(cells.tolist(), _SAMPLE)]
        above = [cell for cell in spread[:depth, col].tolist() if cell >= 0]
        header = squeeze(sheet.text(above[-1])) if above else ""
        headed = depth and own[depth - 1, col] >= 0 and not opens_as(NOTE, header, sheet.language)
        intervals = measures[-1:] == [col - 1] and _are_intervals(texts)
        if imposed is not None and sheet.cols[area.left + col] in imposed:
            labels.append(col)
            continue
        if intervals or (col and not headed and _are_marks(texts, len(cells) < len(body))):
            marks[col - 1] = col
            continue
        if imposed is not None:
            measures.append(col)
            continue
        likely = believed[col, DATA] >= believed[col, ROW_HEADER] * (
            _AFTER_FIGURES if measures else 1
        )
        # Varied numbers are labels only as codes: first in their row, or before a name.
        if not likely and col and not wordy[col + 1 : col + 2].any():
            likely = _are_varied([text for text in texts if is_number(text)])
        if measures and labels[-1:] == [col - 1] and _counts_rows(sheet, cells):
            likely = False
        dated = (sheet.kinds[cells] == DATE).sum() > len(cells) / 2
        is_measure = not dated and holds_figures(
            header, texts, not measures, bool(likely), sheet.language
        )
        (measures if is_measure or (measures and not texts) else labels).append(col)
    has_data = data_rows(sheet, own, depth, measures)
    return Layout(sheet, area, depth, measures, labels, marks, has_data, own, spread)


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


def _are_varied(numbers: list[str]) -> bool:
    if not all(text.isdigit() for text in numbers):
        return True
    ordered = numbers == sorted(numbers, key=lambda text: (len(text), text))
    return not ordered and len(set(map(len, numbers))) > 1 and len(set(numbers)) > len(numbers) / 2


def _counts_rows(sheet: Sheet, cells: Cells) -> bool:
    return [sheet.text(cell) for cell in cells[:4]] == ["1", "2", "3", "4"]


def _are_intervals(texts: list[str]) -> bool:
    found = sum(bool(re.fullmatch(ASIDE, text)) and not is_number(text) for text in texts[:9])
    return found > len(texts[:9]) / 2


def _are_marks(texts: list[str], sparse: bool) -> bool:
    """Short words in every row, such as M and F, are labels."""
    are_signs = sparse or not any(text.isalpha() for text in texts)
    return bool(texts) and are_signs and all(_MARK.fullmatch(text) for text in texts)
