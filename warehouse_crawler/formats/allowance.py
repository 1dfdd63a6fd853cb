"""How many cells a file may stand for. Every format counts them here, before it makes them.

Spans, repeats, shared texts and compression let a few bytes stand for millions of cells. So a file
is allowed cells by its size, and all else that takes time to read is counted as so many cells.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.grid import Grid

if TYPE_CHECKING:
    from numpy.typing import NDArray

ANY_FILE = 1_000_000  # cells, however small the file
PER_BYTE = 3  # an honest workbook takes a byte or more for each cell, even when zipped
# A grid is held in memory, so these hold whatever the size of its file.
MAX_GRID_CELLS = 20_000_000
MAX_GRID_AREA = 60_000_000  # rows in use times columns in use

# What each of these counts as, in cells: about as many as take the same time to read.
TABLE = 2500
COLUMN = 300  # each one past the first `_USUAL_COLUMNS` of a table
WORD_CELL = 20  # in a DOCX or ODT table, where each has paragraphs and styles to look through
BLANK = 1 / 10  # an empty position among a grid's rows and columns
STREAMED = 1 / 20  # a field of a record, empty or not, which Arrow holds
TAG = 1 / 4  # of zipped XML
CHARACTER = 1 / 100  # of a cell's text, or of a zipped part
_USUAL_COLUMNS = 100


class SwollenError(UnreadableError):
    """The file stands for more than its allowance."""


class Allowance:
    """The cells that one pass over a file of *size* bytes may still make."""

    def __init__(self, size: int) -> None:
        self._limit = max(ANY_FILE, PER_BYTE * size)
        self._spent = 0.0
        self._grid: Grid | None = None  # the one that is being filled
        self._counted = 0  # of its cells

    def check(self, cells: float, cause: str) -> None:
        """Refuse the file if it cannot have so many more *cells*, which come of *cause*."""
        if self._spent + cells > self._limit:
            raise SwollenError(
                f"with {cause}, it counts as more than {self._limit:,} cells, the limit for a file "
                "of its size. Save the part that you need as a CSV file, and add that."
            )

    def spend(self, cells: float, cause: str) -> None:
        self.check(cells, cause)
        self._spent += cells

    def grown(self, grid: Grid, coming: int = 0) -> None:
        """Count what was added to a grid since the last call, and make sure of room for more."""
        texts = grid.texts
        new = texts[self._counted :] if grid is self._grid else texts
        self._grid, self._counted = grid, len(texts)
        self.spend(len(new) + CHARACTER * sum(map(len, new)), "its cells and their texts")
        self.check(coming, "its repeated rows and columns")
        if len(texts) + len(grid.merges) + coming > MAX_GRID_CELLS:
            raise SwollenError(
                f"a sheet has more than {MAX_GRID_CELLS:,} cells. Save it as a CSV file."
            )

    def grid(self, grid: Grid) -> None:
        """Count a whole grid as its tables are found: every position, and what its merges cover."""
        self.grown(grid)
        rows, cols = (np.array(sorted(set(each)), np.int64) for each in (grid.rows, grid.cols))
        area, shape = len(rows) * len(cols), f"{len(rows):,} rows and {len(cols):,} columns"
        if area > MAX_GRID_AREA:
            raise SwollenError(
                f"a sheet is spread over {shape}, which make more than {MAX_GRID_AREA:,} cells. "
                "Save its tables as CSV."
            )
        self.columns(len(cols))
        self.spend(BLANK * (area - len(grid)), f"a table spread over {shape}")
        if grid.merges:
            top, left, bottom, right = np.array(grid.merges, np.int64).T
            covered = _among(rows, top, bottom) @ _among(cols, left, right)
            self.spend(min(int(covered), area), "its merged cells")

    def columns(self, count: int) -> None:
        self.spend(COLUMN * max(0, count - _USUAL_COLUMNS), f"a table of {count:,} columns")

    def records(self, count: int, fields: int) -> None:
        self.spend(STREAMED * count * fields, f"{count:,} records of {fields:,} fields")

    def table(self) -> None:
        self.spend(TABLE, "its many tables")


def _among(
    used: NDArray[np.int64], first: NDArray[np.int64], last: NDArray[np.int64]
) -> NDArray[np.intp]:
    """Count the rows, or the columns, in use between each *first* and its *last*."""
    return np.maximum(0, used.searchsorted(last, "right") - used.searchsorted(first))
