"""Cut out the part of a sheet that lies round some cells, for the template to draw."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.grid import Cell, Grid
from warehouse_crawler.formats.ranges import Range, column_letters

ROWS, COLUMNS = 60, 40  # about two screens each way
CELL_CHARACTERS, WRAPPED_CHARACTERS = 400, 25  # a longer text is cut, or wraps in its column
DEEPEST_INDENT = 3  # that the style sheet has
HEAD_ROWS, HEAD_COLUMNS = 8, 3  # the sheet's corner, with its title, is always drawn


class Pinned(NamedTuple):
    """The header rows and the label columns, which stay in view however far away a cell is."""

    rows: Collection[int] = ()
    columns: Collection[int] = ()


def window(
    grid: Grid,
    cells: Sequence[str],
    from_row: int,
    pinned: Pinned | None = None,
    size: tuple[int, int] = (ROWS, COLUMNS),
) -> dict[str, Any] | None:
    """*from_row* counts from 1; with 0, the window is put round the first of the *cells*."""
    marked, used, pinned = [Range.parse(cell) for cell in cells], grid.used, pinned or Pinned()
    if used is None:
        return None
    (height, width), centre = size, marked[0] if marked else used
    start = from_row - 1 if from_row else centre.top - height // 2
    start = max(used.top, min(start, used.bottom))
    end = min(start + height, used.bottom + 1)
    left = max(used.left, centre.left - width // 2)
    rows = _kept(used.top, used.bottom, HEAD_ROWS, *range(start, end), *pinned.rows)
    columns = _kept(
        used.left, used.right, HEAD_COLUMNS, *range(left, left + width), *pinned.columns
    )
    held = _held(grid, rows, columns)
    covered: set[tuple[int, int]] = set()
    lines = []
    for row in rows:
        line = []
        for col in columns:
            if (row, col) not in covered:
                cell = held.get((row, col)) or Cell(row, col, "")
                down = [each for each in rows if row <= each < cell.row + cell.rows]
                across = [each for each in columns if col <= each < cell.col + cell.cols]
                covered.update((r, c) for r in down for c in across)
                is_beside = any(area.top <= row <= area.bottom for area in marked)
                is_above = any(area.left in across for area in marked)
                is_label, is_header = set(across) <= set(pinned.columns), row in pinned.rows
                looks = {
                    "marked": any(area.holds(cell.row, cell.col) for area in marked),
                    "leading": (is_label and is_beside) or (is_header and is_above),
                    "pinned-left": is_label,
                    "after-gap-left": col > columns[0] and col - 1 not in columns,
                }
                line.append(_drawn(cell, looks) | {"rows": len(down), "cols": len(across)})
        after_gap = row > rows[0] and row - 1 not in rows
        lines.append(
            {"number": row + 1, "cells": line, "after_gap": after_gap, "pinned": row in pinned.rows}
        )
    return {
        "kind": "sheet",
        "sheet": grid.sheet,
        "columns": [column_letters(col) for col in columns],
        "pinned": [column_letters(col) for col in pinned.columns],
        "rows": lines,
        "earlier": max(1, start + 1 - height) if start > used.top else None,
        "later": end + 1 if end <= used.bottom else None,
    }


def _kept(first: int, last: int, head: int, *wanted: int) -> list[int]:
    return sorted(at for at in {*range(first, first + head), *wanted} if first <= at <= last)


def _held(grid: Grid, rows: list[int], columns: list[int]) -> dict[tuple[int, int], Cell]:
    """A merged cell is put where it first comes into view, though it may start outside."""
    corners = {
        (merge.top, merge.left): (down[0], across[0])
        for merge in grid.merges
        if (down := [row for row in rows if merge.top <= row <= merge.bottom])
        and (across := [col for col in columns if merge.left <= col <= merge.right])
    }
    wanted = {*rows, *(row for row, _ in corners)}
    return {corners.get(cell[:2], cell[:2]): cell for cell in grid.cells(rows=wanted)}


def _drawn(cell: Cell, looks: dict[str, Any]) -> dict[str, Any]:
    looks = looks | {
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
