"""Show what a reading makes of each cell near a table's edges, where corrections are made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.tables.corrections.drafting import COMPARED, Sight

# How many rows or columns are shown outside each edge, inside the first and inside the last.
_OUTSIDE, _FIRST, _LAST = 8, 25, 5
_CELL_CHARACTERS = 80


def _near(edges: Iterable[tuple[int, int]], first: int, last: int) -> list[int]:
    near: set[int] = set()
    for start, end in edges:
        near.update(range(start - _OUTSIDE, min(start + _FIRST, end + 1)))
        near.update(range(max(start, end + 1 - _LAST), end + 1 + _OUTSIDE))
    return sorted(at for at in near if first <= at <= last)


def outline(before: Sight, after: Sight) -> dict[str, Any] | None:
    """Give each cell a role under the later reading. A cube has no cells to show."""
    cells, area = after.table.cells, after.table.area
    if not (cells.has_layout and (used := cells.grid.used)):
        return None
    areas = (before.table.area, area)
    rows = _near(((each.top, each.bottom) for each in areas), used.top, used.bottom)
    columns = _near(((each.left, each.right) for each in areas), used.left, used.right)
    roles = {
        cells.position(each["source"]): "doubted" if each["doubt"] else "figure"
        for each in after.figures
    }
    known = area if len(after.figures) < COMPARED else area._replace(bottom=max(roles)[0] - 1)

    def drawn(row: int, col: int) -> dict[str, str]:
        text = shorten(cells.rows.get(row, {}).get(col, ""), _CELL_CHARACTERS)
        return {"text": text, "role": roles.get((row, col)) or _role(row, col, area, known)}

    return {
        "range": str(area),
        "columns": [column_letters(col) for col in columns],
        "rows": [{"number": row + 1, "cells": [drawn(row, c) for c in columns]} for row in rows],
    }


def _role(row: int, col: int, area: Range, known: Range) -> str:
    if not area.holds(row, col):
        return "outside"
    return "label" if known.holds(row, col) else "unseen"
