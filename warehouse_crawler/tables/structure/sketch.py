"""A small stand-in for a sheet: long runs of like rows and columns keep only their ends.

A table's edges are never inside such a run, so the cost of finding them does not grow with it.
"""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.structure.sheet import BLANK, DATE, FLAG, NUMBER, Integers, Sheet

_DAY = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
_KEPT = 6  # lines at each end of a run
_MANY_ROWS, _MANY_COLS = 90, 30


class Sketch:
    """The rows and columns of a sheet that the model looks at."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        kind = sheet.kind
        row_gaps, col_gaps = _gaps(sheet.rows), _gaps(sheet.cols)
        rows = np.flatnonzero(~_are_idle_days(sheet))  # positions in the sheet's matrices
        self.rows = rows[_kept(kind[rows], row_gaps[[*rows, -1]], _MANY_ROWS)]
        self.cols = _kept(kind[self.rows].T, col_gaps, _MANY_COLS)
        at = np.ix_(self.rows, self.cols)
        self.cells, self.kind = sheet.spread[at], kind[at]
        self.filled = self.cells >= 0
        self.starts = sheet.own[at] >= 0
        # How many blank lines come before and after each line.
        self.row_gaps = np.stack([row_gaps[self.rows], row_gaps[self.rows + 1]])
        self.col_gaps = np.stack([col_gaps[self.cols], col_gaps[self.cols + 1]])

    def to_sheet(self, area: Range) -> Range:
        rows, cols = self.rows.tolist(), self.cols.tolist()
        return Range(rows[area.top], cols[area.left], rows[area.bottom], cols[area.right])


def _are_idle_days(sheet: Sheet) -> NDArray[np.bool_]:
    """For each row, whether it has only a date among others, as a holiday has in a daily series."""

    def is_day(cell: int) -> bool:
        return sheet.kinds[cell] == DATE or _DAY.fullmatch(sheet.text(cell)) is not None

    filled = sheet.own >= 0
    idle = np.zeros(len(filled), bool)
    for row in (1 + np.flatnonzero(filled[1:-1].sum(1) == 1)).tolist():
        idle[row] = all(map(is_day, sheet.own[row - 1 : row + 2, filled[row].argmax()].tolist()))
    return idle


def _gaps(lines: Integers) -> Integers:
    return np.concatenate([[9], np.minimum(np.diff(lines) - 1, 9), [9]])


def _kept(kind: NDArray[np.int8], gaps: Integers, many: int) -> Integers:
    words, filled = kind >= DATE, kind != BLANK
    figures = ((kind == NUMBER) | (kind == FLAG)).any(1)
    apart = gaps[1:-1] > 0
    unlike = apart | (words[1:] != words[:-1]).any(1) | (figures[1:] != figures[:-1])
    kept = _ends(unlike)
    if len(kept) > many:  # ragged records: go by the broad shape of a line
        count, first = filled.sum(1), filled.argmax(1)
        wordy = words.sum(1) > np.maximum(2, 1.5 * np.median(words.sum(1)) + 1)
        shape = np.stack([np.minimum(count, 2), wordy, first > np.median(first) + 3], 1)
        kept = _ends(apart | (shape[1:] != shape[:-1]).any(1))
    if len(kept) > 30 * many:  # thousands of sections: keep the surroundings of the wordy lines
        kept = _ends(wordy[1:] != wordy[:-1])
    if len(kept) > 30 * many:
        kept = np.concatenate([kept[: 15 * many], kept[-15 * many :]])
    return kept


def _ends(unlike: NDArray[np.bool_]) -> Integers:
    """Return the lines near a change; ``unlike[i]`` compares line i with line i + 1."""
    changes = np.concatenate([[0], np.flatnonzero(unlike) + 1, [len(unlike) + 1]])
    lines = np.arange(len(unlike) + 1)
    run = np.searchsorted(changes, lines, "right")
    return np.flatnonzero((lines - changes[run - 1] < _KEPT) | (changes[run] - lines <= _KEPT))
