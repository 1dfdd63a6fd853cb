"""A grid as matrices, over only the rows and columns that hold something."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.grid import PLAIN, Grid, Style
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.language import Language, detect_language
from warehouse_crawler.language.numbers import LARGEST, is_flag, is_number
from warehouse_crawler.language.periods import is_year

BLANK, NUMBER, YEAR, FLAG, DATE, TEXT = range(6)
_TELLING_CELLS = 5000
_USUAL_YEARS = range(1900, 2100)  # an earlier "year" in a cell is more often a figure

Integers = NDArray[np.intp]
Cells = NDArray[np.int32]  # indexes in the lists of a grid; -1 for none


class Sheet:
    """Positions here are those of the matrices; :meth:`to_grid` gives those of the file."""

    def __init__(self, grid: Grid, language: Language | None = None) -> None:
        self.grid = grid
        self.language = language or detect_language(grid_texts(grid), grid.language)
        rows, cols = np.array(grid.rows, np.intp), np.array(grid.cols, np.intp)
        self.rows, self.row_at = np.unique(rows, return_inverse=True)
        self.cols, self.col_at = np.unique(cols, return_inverse=True)
        # The index of each position's cell in the grid's lists, or -1, which the lookups below
        # answer with a last, blank entry.
        self.own = np.full((len(self.rows), len(self.cols)), -1, np.int32)
        self.own[self.row_at, self.col_at] = np.arange(len(grid))
        self.numbers = np.array([*grid.numbers, np.nan])
        self.numbers[np.abs(self.numbers) > LARGEST] = np.nan  # read as its text, and doubted
        self.kinds = self._kinds()
        self.spread = self.own.copy()  # the same, with a merged cell at every position it covers
        self.merges: dict[int, Range] = {}  # by cell, in the file's positions
        self._merge()

    def _kinds(self) -> NDArray[np.int8]:
        texts, numbers = self.grid.texts, self.numbers
        kinds = np.full(len(numbers), NUMBER, np.int8)
        doubtful = np.isnan(numbers) | (
            (numbers >= _USUAL_YEARS.start) & (numbers < _USUAL_YEARS.stop) & (numbers % 1 == 0)
        )
        indexes = np.flatnonzero(doubtful[:-1]).tolist()
        known = {text: kind_of(text) for text in {texts[index] for index in indexes}}
        kinds[indexes] = [known[texts[index]] for index in indexes]
        kinds[~np.isnan(numbers) & (kinds != YEAR)] = NUMBER
        if self.grid.dates:
            rows, cols = np.array(list(self.grid.dates)).T
            at = np.searchsorted(self.rows, rows), np.searchsorted(self.cols, cols)
            kinds[self.own[at]] = DATE
        kinds[-1] = BLANK
        return kinds

    def _merge(self) -> None:
        budget = 4 * self.own.size  # sound merges do not overlap
        for merge in self.grid.merges:
            area = self.from_grid(merge)
            block = self.own[area.slices]
            budget -= block.size
            if budget < 0:
                break
            filled = block[block >= 0]
            if not len(filled):
                continue
            if block[0, 0] >= 0 or len(filled) == 1:  # what a merge hides is not there
                block[block != filled[0]] = -1
                self.spread[area.slices] = filled[0]
                self.merges[int(filled[0])] = merge

    @cached_property
    def kind(self) -> NDArray[np.int8]:
        """The kind of cell at each position, merges spread."""
        return self.kinds[self.spread]

    @property
    def whole(self) -> Range:
        return Range(0, 0, len(self.rows) - 1, len(self.cols) - 1)

    def text(self, cell: int) -> str:
        return self.grid.texts[cell] if cell >= 0 else ""

    def style(self, cell: int) -> Style:
        return self.grid.styles[cell] if cell >= 0 else PLAIN

    def position(self, cell: int) -> tuple[int, int]:
        """Where a cell stands in the file."""
        return self.grid.rows[cell], self.grid.cols[cell]

    def from_grid(self, area: Range) -> Range:
        top, bottom = self.rows.searchsorted((area.top, area.bottom + 1)).tolist()
        left, right = self.cols.searchsorted((area.left, area.right + 1)).tolist()
        return Range(top, left, bottom - 1, right - 1)

    def to_grid(self, area: Range) -> Range:
        """Return the range in the file, out to the ends of the merged cells that start in it."""
        bottom, right = int(self.rows[area.bottom]), int(self.cols[area.right])
        below = self.rows[area.bottom + 1] if area.bottom + 1 < len(self.rows) else np.inf
        beyond = self.cols[area.right + 1] if area.right + 1 < len(self.cols) else np.inf
        block = self.spread[area.slices]
        for cell in {*block[-1].tolist(), *block[:, -1].tolist()} & self.merges.keys():
            merge = self.merges[cell]
            bottom = max(bottom, merge.bottom) if merge.bottom < below else bottom
            right = max(right, merge.right) if merge.right < beyond else right
        return Range(int(self.rows[area.top]), int(self.cols[area.left]), bottom, right)

    def tighten(self, area: Range) -> Range | None:
        """Shrink an area to the cells that start in it, and what they cover of it."""
        own = self.own[area.slices]
        starts = own >= 0
        if not starts.any():
            return None
        if self.merges:
            spread = self.spread[area.slices]
            covered = (spread >= 0) & ~starts
            starts[covered] = np.isin(spread[covered], own[starts])
        rows, cols = np.flatnonzero(starts.any(1)).tolist(), np.flatnonzero(starts.any(0)).tolist()
        top, left = area.top, area.left
        return Range(top + rows[0], left + cols[0], top + rows[-1], left + cols[-1])


def grid_texts(grid: Grid) -> Iterator[str]:
    """Yield the texts by which a grid's language is told: its notes, then its cells."""
    yield from (note["text"] for note in grid.notes)
    yield from islice(grid.texts, _TELLING_CELLS)


def kind_of(text: str) -> int:
    if is_year(text.strip()) and int(text) in _USUAL_YEARS:
        return YEAR
    return NUMBER if is_number(text) else FLAG if is_flag(text) else TEXT
