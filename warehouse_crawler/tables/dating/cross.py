"""The periods of a cross table, from the paths of its rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.language.periods import NO_PERIOD, Period, combine
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import table_period
from warehouse_crawler.tables.labels import Axis, Label


class PathPeriod(NamedTuple):
    """What one path says of time."""

    period: Period = NO_PERIOD
    is_exact: bool = False  # a label gives the period and nothing else


def path_period(path: Sequence[Label]) -> PathPeriod:
    dated = [label for label in path if label.period != NO_PERIOD]
    exact = [label for label in dated if label.only_period]
    dated = exact if any(label.period.year for label in exact) else dated
    return PathPeriod(combine(label.period for label in dated), bool(exact))


def period_of(row: PathPeriod, column: PathPeriod, table: Period) -> str | None:
    """A label that is only a period outranks one that mentions it, and both outrank the title."""
    order = (column, row) if row.is_exact > column.is_exact else (row, column)
    period = combine(each.period for each in order)
    if not period.year:
        period = Period(table.year, period.part or table.part)
    return str(period) or None


def cross_periods(
    rows: Axis, columns: Axis, positions: NDArray[np.intp], context: Context
) -> dict[str, pa.Array]:
    """Return the columns of a batch that date the figures at these positions of the matrix."""
    table = table_period(context)
    sides = [
        axis.facet([path_period(h.path) for h in axis.headings], positions)
        for axis in (rows, columns)
    ]
    periods, at = arrays.for_each(lambda row, col: period_of(row, col, table), sides)
    return {"period": pa.array(periods, pa.string()).take(at)}
