"""The one shape in which every reader gives a sheet, a CSV file or a table of a page."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

from warehouse_crawler.core.relations import Note, Place
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import Range

Position = tuple[int, int]  # row and column, from 0


class Style(NamedTuple):
    """How a cell looks, which tells headers, totals and levels apart."""

    bold: bool = False
    italic: bool = False
    underline: bool = False
    size: float = 0.0  # in points; 0 if unknown
    indent: int = 0  # in steps of about two spaces
    align: str = ""  # left, center, right, or across (centred over the empty cells that follow)
    fill: str = ""  # equal for equal colours; empty for none or white
    borders: str = ""  # some of "lrtb"
    number_format: str = ""  # as Excel writes it


PLAIN = Style()


class Cell(NamedTuple):
    """One cell of a grid, with its position from 0."""

    row: int
    col: int
    text: str  # what a reader sees; superscripts are Unicode's (2012ʳ)
    number: float | None = None  # as stored, if the format stores numbers
    style: Style = PLAIN
    rows: int = 1  # how many rows and columns it spans
    cols: int = 1
    place: Place | None = None  # where A1 notation does not apply: an xpath, or a page and box


@dataclass
class Grid:
    """The cells that hold something, in parallel lists: blank space costs nothing.

    Build one with :meth:`from_cells` or :meth:`from_rows`, or with :meth:`add`.
    """

    sheet: str | None = None
    place: Place = field(default_factory=Place)  # of the whole grid, in a page or a PDF
    bounded: bool = False  # the grid is one table, perhaps with title and note rows
    header_rows: int | None = None  # if the format says how many of its first rows are headers
    notes: list[Note] = field(default_factory=list)  # text around the grid, such as a caption
    language: str | None = None  # as the file declares it
    rows: list[int] = field(default_factory=list)
    cols: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # with their indentation and line breaks
    numbers: list[float] = field(default_factory=list)  # NaN where no number is stored
    styles: list[Style] = field(default_factory=list)
    merges: list[Range] = field(default_factory=list)
    dates: dict[Position, str] = field(default_factory=dict)  # ISO 8601, as precise as shown
    places: dict[Position, Place] = field(default_factory=dict)
    uncomputed: list[Position] = field(default_factory=list)  # formulas with no stored result

    @classmethod
    def from_cells(cls, cells: Iterable[Cell], sheet: str | None = None) -> Self:
        grid = cls(sheet)
        for row, col, text, number, style, rows, cols, place in cells:
            grid.add(row, col, text, math.nan if number is None else number, style)
            if rows > 1 or cols > 1:
                grid.merges.append(Range(row, col, row + rows - 1, col + cols - 1))
            if place:
                grid.places[row, col] = place
        return grid

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str | None]], sheet: str | None = None) -> Self:
        grid = cls(sheet)
        for row, texts in enumerate(rows):
            for col, text in enumerate(texts):
                if text:
                    grid.add(row, col, text)
        return grid

    def add(
        self, row: int, col: int, text: str, number: float = math.nan, style: Style = PLAIN
    ) -> None:
        if text and not text.isspace():
            self.rows.append(row)
            self.cols.append(col)
            self.texts.append(text)
            self.numbers.append(number)
            self.styles.append(style)

    def replace_numbers(self, texts: dict[int, str]) -> None:
        """Put texts in place of the numbers at some indexes. An empty text removes its cell."""
        for index, text in texts.items():
            self.texts[index], self.numbers[index] = text, math.nan
        if not all(texts.values()):
            kept = list(map(bool, self.texts))
            columns: list[list[Any]] = [self.rows, self.cols, self.texts, self.numbers, self.styles]
            for values in columns:
                values[:] = compress(values, kept)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def used(self) -> Range | None:
        """The smallest range that holds every cell."""
        if not self.texts:
            return None
        return Range(min(self.rows), min(self.cols), max(self.rows), max(self.cols))

    def cells(
        self, within: Range | None = None, rows: Container[int] | None = None
    ) -> Iterator[Cell]:
        """Yield the cells in reading order, or those of some *rows*, their white space squeezed."""
        held = zip(self.rows, self.cols, range(len(self)), strict=True)
        for row, col, index in sorted(held if rows is None else (c for c in held if c[0] in rows)):
            if within is None or within.holds(row, col):
                number, span = self.numbers[index], self._spans.get((row, col))
                yield Cell(
                    row,
                    col,
                    squeeze(self.texts[index]),
                    None if math.isnan(number) else number,
                    self.styles[index],
                    span.height if span else 1,
                    span.width if span else 1,
                    self.places.get((row, col)),
                )

    def text_rows(self) -> Iterator[list[str]]:
        """Yield each row that holds something, over the columns that hold something."""
        slots = {col: slot for slot, col in enumerate(sorted(set(self.cols)))}
        current = -1
        texts: list[str] = []
        for cell in self.cells():
            if cell.row != current:
                if texts:
                    yield texts
                current, texts = cell.row, [""] * len(slots)
            texts[slots[cell.col]] = cell.text
        if texts:
            yield texts

    @cached_property
    def _spans(self) -> dict[Position, Range]:
        return {(merge.top, merge.left): merge for merge in self.merges}


@dataclass
class PrintedGrid(Grid):
    """A table found on the pages of a PDF, with what tells how far to trust it."""

    pages: list[int] = field(default_factory=list)
    framed: bool = False  # rules part its columns
    decimal: str | None = None  # the decimal sign of the text around it, if that is clear
    # How sure OCR was of each cell, by the cell's page and box; empty if OCR was not used.
    certainties: dict[tuple[float, ...], float] = field(default_factory=dict)
