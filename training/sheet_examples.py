"""Labelled sheets for the cell classifier, and the altered copies that widen them."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.grid import PLAIN, Grid
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.formats.workbooks import reader as workbooks
from warehouse_crawler.tables.structure import model
from warehouse_crawler.tables.structure.sheet import Sheet
from warehouse_crawler.tables.structure.sketch import Sketch


@dataclass(frozen=True)
class Example:
    name: str
    publisher: str
    grid: Grid
    tables: list[Range]
    headers: list[Range]
    titles: list[Range]


def load(folder: Path) -> Iterator[Example]:
    for line in (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        (grid,) = workbooks.read_grids(
            Document(folder / "files" / truth["file"], sheet=truth["sheet"])
        )
        ranges = truth["tables"], truth["cells"]["header"], truth["cells"]["title"]
        yield Example(
            truth["file"], truth["source"], grid, *([*map(Range.parse, r)] for r in ranges)
        )


def targets(example: Example, sketch: Sketch) -> np.ndarray:
    """Return the true outputs of the classifier at each position of the sketch."""
    sheet = sketch.sheet
    planes = np.zeros((*sheet.own.shape, 9), bool)
    header = np.zeros(sheet.own.shape, bool)
    for area in example.headers:
        header[sheet.from_grid(area).slices] = True
    header = np.isin(sheet.spread, sheet.own[header & (sheet.own >= 0)])
    for area in example.titles:
        planes[(*sheet.from_grid(area).slices, model.TITLE)] = True
    for area in true_areas(example, sheet):
        table, heads = planes[area.slices], header[area.slices]
        data = (sheet.own[area.slices] >= 0) & ~heads
        first_data = data.any(1).argmax() if data.any() else 1
        above = np.flatnonzero(heads[:first_data, data.any(0)].any(1))
        depth = above[-1] + 1 if len(above) else 0
        table[:, :, model.TITLE] = False
        table[:, :, model.INSIDE], table[:, :, model.DATA] = True, ~heads
        table[:depth, :, model.COLUMN_HEADER] = heads[:depth]
        table[depth:, :, model.ROW_HEADER] = heads[depth:]
        table[0, :, model.TOP] = table[-1, :, model.BOTTOM] = True
        table[:, 0, model.LEFT] = table[:, -1, model.RIGHT] = True
    return planes[np.ix_(sketch.rows, sketch.cols)]


def true_areas(example: Example, sheet: Sheet) -> list[Range]:
    return [area for table in example.tables if (area := sheet.tighten(sheet.from_grid(table)))]


Mapper = Callable[[int], int]


def _moved(
    example: Example, row_to: Mapper, col_to: Mapper, keep: Callable[[int, int], bool]
) -> Example:
    def move(area: Range) -> Range:
        return Range(row_to(area.top), col_to(area.left), row_to(area.bottom), col_to(area.right))

    old, grid = example.grid, Grid()
    for row, col, *content in zip(
        old.rows, old.cols, old.texts, old.numbers, old.styles, strict=True
    ):
        if keep(row, col):
            grid.add(row_to(row), col_to(col), *content)
            if (row, col) in old.dates:
                grid.dates[row_to(row), col_to(col)] = old.dates[row, col]
    grid.merges = [move(merge) for merge in old.merges if keep(merge.top, merge.left)]
    ranges = example.tables, example.headers, example.titles
    return Example(example.name, example.publisher, grid, *([*map(move, each)] for each in ranges))


def _without(example: Example, rows: set[int], cols: set[int]) -> Example:
    """Delete whole rows and columns."""
    gone_rows, gone_cols = np.array(sorted(rows)), np.array(sorted(cols))
    return _moved(
        example,
        lambda row: row - int(gone_rows.searchsorted(row)),
        lambda col: col - int(gone_cols.searchsorted(col)),
        lambda row, col: row not in rows and col not in cols,
    )


def shortened(example: Example) -> Example:
    """Drop the middle of long and wide tables, which teaches nothing more."""
    sheet = Sheet(example.grid)
    rows, cols = set(), set()
    for table in example.tables if len(example.tables) == 1 else ():
        rows |= set(range(table.top + 24, table.bottom - 12))
        cols |= set(range(table.left + 12, table.right - 5))
    return _without(example, rows, cols) if len(sheet.grid) > 400 else example


def _unstyled(example: Example, chance: random.Random) -> Example:
    """As the sheet would be if saved as CSV, or by a program that draws no lines."""
    grid = replace(example.grid)
    if chance.random() < 0.5:
        grid.styles = [style._replace(fill="", borders="") for style in grid.styles]
    else:
        grid.styles = [PLAIN] * len(grid)
        grid.merges = [] if chance.random() < 0.6 else grid.merges
    return replace(example, grid=grid)


def _respaced(example: Example, chance: random.Random) -> Example:
    """Close up the blank rows, or open one between the tables and what surrounds them."""
    if chance.random() < 0.6:
        used = set(example.grid.rows)
        ends = {table.bottom for table in example.tables}
        blank = set(range(max(used))) - used - ends
        return _without(example, blank if len(example.tables) == 1 else set(), set())
    cuts = np.array(sorted(row for t in example.tables for row in (t.top, t.bottom + 1)))
    return _moved(example, lambda r: r + int(cuts.searchsorted(r, "right")), int, lambda r, c: True)


def _cropped(example: Example, chance: random.Random) -> Example:
    """Lose what stands above the tables, below them, or both."""
    top = min(table.top for table in example.tables) if chance.random() < 0.7 else 0
    bottom = max(table.bottom for table in example.tables) if chance.random() < 0.6 else 10**7
    return _moved(example, int, int, lambda row, col: top <= row <= bottom)


def _joined(first: Example, second: Example, chance: random.Random) -> Example:
    """Put two sheets in one, the second below the first or beside it."""
    a, b = first.grid.used, second.grid.used
    assert a and b
    ends = [a, *first.grid.merges]
    if chance.random() < 0.8:
        down = max(each.bottom for each in ends) - b.top + chance.choice((2, 2, 3, 4))
        across = first.tables[0].left - second.tables[0].left
    else:
        down = first.tables[0].top - second.tables[0].top
        across = max(each.right for each in ends) - b.left + chance.choice((2, 3))
    one = _moved(first, lambda row: row + 500, lambda col: col + 500, lambda r, c: True)
    two = _moved(
        second, lambda row: row + 500 + down, lambda col: col + 500 + across, lambda r, c: True
    )
    for name in ("rows", "cols", "texts", "numbers", "styles", "merges"):
        getattr(one.grid, name).extend(getattr(two.grid, name))
    one.grid.dates.update(two.grid.dates)
    ranges = one.tables + two.tables, one.headers + two.headers, one.titles + two.titles
    return Example(first.name, first.publisher, one.grid, *ranges)


def _beside_notes(example: Example, chance: random.Random) -> Example:
    """Move a table to the right of its title and notes, as if to make room for a chart."""
    (table, *others), used = example.tables, example.grid.used
    if others or not used:
        return example
    up, across = chance.randint(0, min(table.top, 3)), used.right + chance.randint(2, 9)
    lift = chance.randint(0, table.height)

    def move(area: Range) -> Range:
        down, right = (-up, across) if table.holds(area.top, area.left) else (0, 0)
        down -= lift if area.top > table.bottom else 0
        return Range(area.top + down, area.left + right, area.bottom + down, area.right + right)

    def to(row: int, col: int) -> tuple[int, int]:
        return move(Range(row, col, row, col))[:2]

    old = example.grid
    rows, cols = map(list, zip(*map(to, old.rows, old.cols), strict=True))
    dates = {to(*position): day for position, day in old.dates.items()}
    grid = replace(old, rows=rows, cols=cols, merges=[*map(move, old.merges)], dates=dates)
    ranges = example.tables, example.headers, example.titles
    return Example(example.name, example.publisher, grid, *([*map(move, each)] for each in ranges))


def altered(example: Example, chance: random.Random) -> Example:
    """Return a copy as another publisher might have laid it out. It uses no other workbook."""
    if chance.random() < 0.4:
        example = _respaced(example, chance)
    if chance.random() < 0.25:
        example = _cropped(example, chance)
    draw = chance.random()
    if draw < 0.2:
        example = _joined(example, _cropped(example, chance), chance)
    elif draw < 0.3:
        example = _beside_notes(example, chance)
    return _unstyled(example, chance) if chance.random() < 0.6 else example
