"""Mark the rows that a sum must leave out: totals, and parts of a row that is counted already."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.figures.row_paths import Entry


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
        if marks[entry.row] is None:
            for parent in entry.parents:
                if parent.has_data and marks.get(parent.row) is None:
                    marks[parent.row] = "total"
    for group in children.values():
        rows = [
            entry.row for entry in group if marks[entry.row] != "of which" and not entry.aggregate
        ]
        for total, parts in ((rows[0], rows[1:]), (rows[-1], rows[:-1])) if len(rows) > 2 else ():
            if _adds_up(values[total], values[parts]):
                marks[total] = "total"
    return [marks[entry.row] for entry in entries]


def _under_total_section(entry: Entry, shared: set[str]) -> bool:
    """``Both sexes``, as a section beside ``Men`` and ``Women``."""
    return any(
        not parent.has_data and parent.aggregate == "total" and parent.labels[0].text not in shared
        for parent in entry.parents
    )


def _adds_up(total: NDArray[np.float64], parts: NDArray[np.float64]) -> bool:
    """Whether a row that does not say so is the sum of its neighbours, beyond coincidence."""
    telling = (np.abs(total) > 20) & ((np.nan_to_num(parts) != 0).sum(0) > 1)
    equal = np.abs(np.nansum(parts, 0) - total) <= 0.001 * np.abs(total)
    agreeing = int((equal & telling).sum())
    return agreeing > telling.sum() / 2 and (agreeing > 1 or len(parts) > 3)
