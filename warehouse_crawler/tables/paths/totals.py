"""Mark the rows that a sum must leave out: totals, and parts of a row that is counted already."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.paths.entries import Entry
from warehouse_crawler.tables.paths.sums import adds_up

_NEARLY_ALL = 0.9  # of a parent; children that add up to less are only some of its parts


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
            if adds_up(values[total], values[parts]):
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
