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
from warehouse_crawler.tables.values.numbers import is_number
from warehouse_crawler.tables.values.superscripts import RAISED
from warehouse_crawler.text import squeeze

_MARK = re.compile(
    rf"(?:(?:[a-z]{{1,2}}/?|[A-Z]|[*†‡#!]{{1,3}}|[{RAISED}]+|[(\[]\w\w?[)\]]|\d\d?/|\\\d[\d,]*\\)[, ]{{0,2}}){{1,4}}"
)
_DITTO = ("〃", '"', "″", "''")
_DRAWN = re.compile(rf"\s*(?:[-_=─━]{{5,}}|[-_=]*[|│][-_=|]*|{'|'.join(_DITTO)})\s*")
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
    own: NDArray[np.int32]  # the cell that starts at each position, or -1
    cells: NDArray[np.int32]  # the same, with merges spread

    def text(self, cell: int) -> str:
        return squeeze(self.sheet.text(cell))

    def role(self, row: int, col: int) -> str:
        return "data" if self.has_data[row] and col not in self.labels else "header"


def lay_out(detector: Detector, area: Range, depth: int | None = None) -> Layout:
    sheet = detector.sheet
    own, spread = _without_rules(sheet, area)
    beliefs = detector.beliefs_in(area)
    kind = sheet.kinds[own]
    if depth is None:
        depth = _header_depth(sheet, own, spread, beliefs)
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
        above = spread[:depth, col]
        header = squeeze(sheet.text(above[above >= 0][-1])) if (above >= 0).any() else ""
        believed = beliefs[depth:, col][records][filled].sum(0)
        likely = bool(believed[DATA] >= believed[ROW_HEADER] * (1 if not measures else 0.25))
        # A figure with decimals is a label only as a code: first in its row, or before a name.
        before_words = (kind[depth:, col + 1 : col + 2] == TEXT).sum() > len(texts) / 2
        likely |= bool(
            col
            and not before_words
            and any("." in text or "," in text for text in texts if is_number(text))
        )
        likely &= not (labels and labels[-1] == col - 1 and measures and _counts_rows(texts))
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
    has_data = _data_rows(sheet, own, depth, measures)
    return Layout(sheet, area, depth, measures, labels, marks, has_data, own, spread)


def _without_rules(sheet: Sheet, area: Range) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Blank the lines that were typed to draw the table, and fill in ditto marks."""
    own, spread = sheet.own[area.slices], sheet.spread[area.slices]
    worded = own[np.isin(sheet.kinds[own], (TEXT, FLAG))].tolist()
    drawn = {text for text in set(map(sheet.text, worded)) if _DRAWN.fullmatch(text)}
    if not drawn:
        return own, spread
    own, spread = own.copy(), spread.copy()
    for row, col in np.argwhere(np.isin(spread, [c for c in worded if sheet.text(c) in drawn])):
        is_ditto = row and sheet.text(spread[row, col]).strip() in _DITTO
        own[row, col], spread[row, col] = -1, spread[row - 1, col] if is_ditto else -1
    return own, spread


def _counts_rows(texts: list[str]) -> bool:
    return len(texts) > 3 and texts[:9] == [str(number) for number in range(1, 10)][: len(texts)]


def _are_marks(texts: list[str], rows: int) -> bool:
    sparse = len(texts) < rows or not any(text.isalpha() for text in texts)
    return bool(texts) and sparse and all(_MARK.fullmatch(text) for text in texts)


def _header_depth(
    sheet: Sheet, own: NDArray[np.int32], spread: NDArray[np.int32], beliefs: NDArray[np.float32]
) -> int:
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
    # Numbers under headers that already tell the columns apart are figures, however bold.
    while depth > 1 and figures[depth - 1] > numeric.sum() / 2:
        paths = {
            tuple(map(sheet.text, column)) for column in spread[: depth - 1, numeric].T.tolist()
        }
        if len(paths) < numeric.sum() or (own[depth - 1, : numeric.argmax()] < 0).all():
            break
        depth -= 1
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
    top = {tuple(map(sheet.text, line)) for line in cells[:depth].tolist()}
    firsts = {line[0] for line in top if any(line)}
    for row, cell in enumerate(cells[:, 0].tolist() if len(measures) > 1 else ()):
        if sheet.text(cell) in firsts and tuple(map(sheet.text, cells[row])) in top:
            has_data[row] = False  # the header again, at the top of a printed page
    has_data[:depth] = False
    return has_data
