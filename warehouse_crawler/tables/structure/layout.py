"""Divide a table into header rows, label columns, columns of figures and columns of marks."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.ranges import Range
from warehouse_crawler.tables.structure.detect import Detector
from warehouse_crawler.tables.structure.model import COLUMN_HEADER, DATA, ROW_HEADER
from warehouse_crawler.tables.structure.sheet import DATE, FLAG, NUMBER, TEXT, YEAR, Sheet
from warehouse_crawler.tables.values.columns import holds_figures, sampled
from warehouse_crawler.tables.values.superscripts import RAISED
from warehouse_crawler.text import squeeze

_MARK = re.compile(
    rf"(?:(?:[a-z]{{1,2}}/?|[A-Z]|[*†‡#!]{{1,3}}|[{RAISED}]+|[(\[]\w\w?[)\]]|\d\d?/|\\\d[\d,]*\\)[, ]{{0,2}}){{1,4}}"
)
_MAX_DEPTH = 16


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

    @property
    def cells(self) -> NDArray[np.int32]:
        return self.sheet.spread[self.area.slices]

    @property
    def own(self) -> NDArray[np.int32]:
        return self.sheet.own[self.area.slices]

    def text(self, cell: int) -> str:
        return squeeze(self.sheet.text(cell))

    def role(self, row: int, col: int) -> str:
        return "data" if self.has_data[row] and col not in self.labels else "header"


def lay_out(detector: Detector, area: Range, depth: int | None = None) -> Layout:
    sheet = detector.sheet
    own, beliefs = sheet.own[area.slices], detector.beliefs_in(area)
    kind = sheet.kinds[own]
    if depth is None:
        depth = _header_depth(sheet, own, beliefs)
    # Rows of headings inside the body must not count against a column of figures.
    numeric = (kind == NUMBER) | (kind == FLAG)
    records = numeric[depth:].any(1) if numeric[depth:].any() else np.ones(len(own) - depth, bool)
    measures: list[int] = []
    labels: list[int] = []
    marks: dict[int, int] = {}
    for col in range(area.width):
        cells = own[depth:, col][records]
        filled = cells >= 0
        texts = [squeeze(sheet.text(cell)) for cell in sampled(cells[filled].tolist())]
        above = sheet.spread[area.slices][:depth, col]
        header = squeeze(sheet.text(above[above >= 0][-1])) if (above >= 0).any() else ""
        believed = beliefs[depth:, col][records][filled].sum(0)
        likely = bool(believed[DATA] >= believed[ROW_HEADER] * (1 if not measures else 0.25))
        headed = (own[max(depth - 1, 0) : depth, col] >= 0).any() and not header.lower().startswith(
            "note"
        )
        if col and not headed and _are_marks(texts, len(cells)):
            marks[col - 1] = col
        elif (sheet.kinds[cells] == DATE).sum() > len(texts) / 2:
            labels.append(col)
        elif holds_figures(header, texts, not measures, likely) or (measures and not texts):
            measures.append(col)
        else:
            labels.append(col)
    return Layout(
        sheet, area, depth, measures, labels, marks, _data_rows(sheet, own, depth, measures)
    )


def _are_marks(texts: list[str], rows: int) -> bool:
    sparse = len(texts) < rows or not any(text.isalpha() for text in texts)
    return bool(texts) and sparse and all(_MARK.fullmatch(text) for text in texts)


def _header_depth(sheet: Sheet, own: NDArray[np.int32], beliefs: NDArray[np.float32]) -> int:
    """Cut where the rows above are most surely headers, and those below most surely not."""
    top = own[:_MAX_DEPTH][: len(own) - 1]
    filled = top >= 0
    believed = beliefs[: len(top)] * filled[:, :, None]
    header = believed[:, :, COLUMN_HEADER].sum(1) / np.maximum(filled.sum(1), 1)
    kind = sheet.kinds[top]
    body = sheet.kinds[own[len(top) // 2 :]]
    numeric = (body == NUMBER).sum(0) > (body >= DATE).sum(0)
    numeric[0] = False
    # Whatever the classifier thinks, words over the columns of figures head them.
    worded = ((kind[:, numeric] >= DATE) | (kind[:, numeric] == YEAR)).sum(1)
    figures = (kind[:, numeric] == NUMBER).sum(1)
    before_data = figures.cumsum() == 0
    header = np.where(before_data & (worded > 1), np.maximum(header, 0.8), header)
    header = np.where(before_data & (worded == 1), np.maximum(header, 0.4), header)
    depth = int(np.concatenate([[0], (header - 0.5).cumsum()]).argmax())
    while (
        depth < len(top) and depth and is_numbering([sheet.text(c) for c in top[depth] if c >= 0])
    ):
        depth += 1
    # A last row that names no column opens the first section.
    while depth > 1 and numeric.any() and not filled[depth - 1, numeric.argmax() :].any():
        if (sheet.kinds[own[: depth - 1, : numeric.argmax()]] != TEXT).all() or _opens_section(
            sheet, top[depth - 1]
        ):
            depth -= 1
        else:
            break
    return depth


def _opens_section(sheet: Sheet, row: NDArray[np.int32]) -> bool:
    return (row >= 0).sum() == 1 and not sheet.text(row.max()).lstrip()[:1].islower()


def is_numbering(texts: list[str]) -> bool:
    """Whether a row only numbers the columns: (1) (2) (3)."""
    found = [re.fullmatch(r"\s*[(\[]?(\d{1,3})[)\]]?\s*", text, re.ASCII) for text in texts]
    numbers = [int(each[1]) for each in found if each]
    if len(numbers) < max(3 - ("(" in texts[-1] if texts else 0), len(texts) - 1):
        return False
    counting = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return counting and (numbers[0] <= 2 or "(" in texts[-1])


def _data_rows(
    sheet: Sheet, own: NDArray[np.int32], depth: int, measures: list[int]
) -> NDArray[np.bool_]:
    if not measures:
        return np.arange(len(own)) >= depth
    cells = own[:, measures]
    kind = sheet.kinds[cells]
    numbers, years, flags = ((kind == each).sum(1) for each in (NUMBER, YEAR, FLAG))
    worded = (kind >= DATE).sum(1)
    has_data = (numbers > 0) | ((years + flags > 0) & (years + flags >= worded))
    for row in np.flatnonzero((years > 0) & (numbers == 0)):
        # Years again: those of a new header, unless the figures around are of that size too.
        near = sheet.numbers[cells[max(depth, row - 2) : row + 3]]
        values = [int(sheet.text(cell)) for cell in cells[row][kind[row] == YEAR]]
        steady = len(values) > 2 and len(set(np.diff(values))) <= 2 and len(set(values)) > 1
        labelled = (own[row, : measures[0]] >= 0).any()
        alike = ((near > 1000) & (near < 4000)).sum() > len(values)
        has_data[row] &= not steady and (labelled or alike or measures[0] == 0)
    # A word that stands among numbers elsewhere is a flag, even where it fills a row.
    known = {
        sheet.text(cell)
        for cell in cells[depth:][has_data[depth:]][kind[depth:][has_data[depth:]] == TEXT]
    }
    for row in np.flatnonzero(~has_data & (worded > 0)) if known else ():
        has_data[row] = all(sheet.text(cell) in known for cell in cells[row][kind[row] == TEXT])
    has_data[:depth] = False
    return has_data
