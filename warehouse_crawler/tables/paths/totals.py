"""Mark the rows that a sum must leave out: totals, and parts of a row that is counted already."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.paths.outline import Entry

_NEARLY_ALL = 0.9  # of a parent; children that add up to less are only some of its parts
_LEAST_TELLING = 20  # smaller numbers add up by chance
_FEW_PARTS = 3  # so few add up by chance in one column
_ROW_TOLERANCE = 0.001  # of the total, for rounding
_COLUMN_TOLERANCE = 0.005  # looser, since the column's name already says that it is a total


def row_aggregates(entries: list[Entry], values: NDArray[np.float64]) -> list[str | None]:
    """*values* has a row for each row of the table, and NaN where there is no number."""
    children: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        children[entry.parents[-1].row if entry.parents else -1].append(entry)
    shared = set.intersection(*({label.text for label in entry.path} for entry in entries))
    marks: dict[int, str | None] = {}
    for entry in entries:
        own = [
            label.aggregate
            for label in (*entry.inherited, *entry.labels)
            if label.text not in shared
        ]
        above = [parent.aggregate for parent in entry.parents]
        if "of which" in own or "of which" in above:
            marks[entry.row] = "of which"
        elif "total" in own or _under_total_section(entry, shared):
            marks[entry.row] = "total"
        else:
            marks[entry.row] = None
    for entry in entries:
        if entry.row in children:
            _mark_family(entry, children[entry.row], values, marks)
    for entry in entries:
        for parent in entry.parents:
            if marks.get(parent.row) == "of which":
                marks[entry.row] = "of which"
            elif not entry.parents[-1].has_data and parent.has_data and marks[entry.row] is None:
                marks[parent.row] = "total"  # broken down in sections
    for group in children.values():
        rows = [
            entry.row for entry in group if marks[entry.row] != "of which" and not entry.aggregate
        ]
        for total, parts in ((rows[0], rows[1:]), (rows[-1], rows[:-1])) if len(rows) > 2 else ():
            if _adds_up(values[total], values[parts]):
                marks[total] = "total"
    return [marks[entry.row] for entry in entries]


def _mark_family(
    parent: Entry, children: list[Entry], values: NDArray[np.float64], marks: dict[int, str | None]
) -> None:
    """Either the parent is the total of its children, or they are only some of its parts."""
    rows = [child.row for child in children if not any(label.unit for label in child.labels)]
    if not rows:  # the same thing in another unit, such as a share
        return
    whole, parts = values[parent.row], values[rows].sum(0)
    known = (whole > 0) & ~np.isnan(parts)
    short = known.any() and np.median(parts[known] / whole[known]) < _NEARLY_ALL
    if children[0].aggregate == "of which" or (short and marks[parent.row] is None):
        marks.update(dict.fromkeys(rows, "of which"))
    elif any(marks[row] != "of which" for row in rows):
        marks[parent.row] = marks[parent.row] or "total"


def _under_total_section(entry: Entry, shared: set[str]) -> bool:
    """``Both sexes``, as a section beside ``Men`` and ``Women``."""
    return any(
        not parent.has_data and parent.aggregate == "total" and parent.labels[0].text not in shared
        for parent in entry.parents
    )


def _adds_up(total: NDArray[np.float64], parts: NDArray[np.float64]) -> bool:
    """Whether a row that does not say so is the sum of its neighbours, beyond coincidence."""
    telling = (np.abs(total) > _LEAST_TELLING) & ((np.nan_to_num(parts) != 0).sum(0) > 1)
    equal = np.abs(np.nansum(parts, 0) - total) <= _ROW_TOLERANCE * np.abs(total)
    agreeing = int((equal & telling).sum())
    return agreeing > telling.sum() / 2 and (agreeing > 1 or len(parts) > _FEW_PARTS)


def sums_neighbours(values: NDArray[np.float64], col: int) -> bool:
    """Whether a column is the sum of some of those next to it."""
    rows = np.flatnonzero(np.abs(values[:, col]) > 0)[:30]
    total = values[rows, col : col + 1]
    for side in (values[rows, col + 1 :], values[rows, :col][:, ::-1]):
        for step in (1, 2, 3):  # a share or a margin of error may follow each figure
            sums = np.nancumsum(side[:, step - 1 :: step][:, :60], 1)[:, 1:]
            if (
                2 * (np.abs(sums - total) <= _COLUMN_TOLERANCE * np.abs(total)).sum(0) > len(rows)
            ).any():
                return True
    return False
