"""Cut out the part of a sheet that lies round some cells, for the template to draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.tables import Cell, Grid, Range

ROWS, COLUMNS = 60, 40  # about two screens each way
CELL_CHARACTERS, WRAPPED_CHARACTERS = 400, 25  # a longer text is cut, or wraps in its column
DEEPEST_INDENT = 3  # that the style sheet has
HEAD_ROWS, HEAD_COLUMNS = 8, 3  # titles and labels stay in view, however far away the cell is


def _stretch(start: int, size: int, head: int, first: int, last: int) -> list[int]:
    kept = {*range(first, first + head), *range(start, start + size)}
    return sorted(index for index in kept if first <= index <= last)


def window(grid: Grid, cells: Sequence[str], from_row: int) -> dict[str, Any] | None:
    """*from_row* counts from 1; with 0, the window is put round the first of the *cells*."""
    marked, used = [Range.parse(cell) for cell in cells], grid.used
    if used is None:
        return None
    start = from_row - 1 if from_row else marked[0].top - ROWS // 2
    start = max(used.top, min(start, used.bottom))
    rows = _stretch(start, ROWS, HEAD_ROWS, used.top, used.bottom)
    left = max(used.left, marked[0].left - COLUMNS // 2)
    columns = _stretch(left, COLUMNS, HEAD_COLUMNS, used.left, used.right)
    head = Range(used.top, used.left, used.top + HEAD_ROWS, used.right)
    shown = [*grid.cells(head), *grid.cells(Range(start, used.left, rows[-1], used.right))]
    held = {(cell.row, cell.col): cell for cell in shown}
    covered: set[tuple[int, int]] = set()
    lines = []
    for row in rows:
        line = []
        for col in columns:
            if (row, col) not in covered:
                cell = held.get((row, col)) or Cell(row, col, "")
                down = [each for each in rows if row <= each < row + cell.rows]
                across = [each for each in columns if col <= each < col + cell.cols]
                covered.update((r, c) for r in down for c in across)
                is_marked = any(area.holds(row, col) for area in marked)
                line.append(_drawn(cell, is_marked) | {"rows": len(down), "cols": len(across)})
        lines.append(
            {"number": row + 1, "cells": line, "after_gap": row > rows[0] and row - 1 not in rows}
        )
    return {
        "kind": "sheet",
        "sheet": grid.sheet,
        "columns": [column_letters(col) for col in columns],
        "rows": lines,
        "earlier": max(1, start + 1 - ROWS) if start > used.top else None,
        "later": rows[-1] + 2 if rows[-1] < used.bottom else None,
    }


def _drawn(cell: Cell, is_marked: bool) -> dict[str, Any]:
    looks = {
        "marked": is_marked,
        "bold": cell.style.bold,
        "italic": cell.style.italic,
        "numeric": cell.number is not None or not any(map(str.isalpha, cell.text)),
        "wordy": len(cell.text) > WRAPPED_CHARACTERS and cell.cols == 1,
        f"indent-{min(cell.style.indent, DEEPEST_INDENT)}": cell.style.indent,
    }
    return {
        "text": shorten(cell.text, CELL_CHARACTERS),
        "looks": [look for look, has in looks.items() if has],
    }
