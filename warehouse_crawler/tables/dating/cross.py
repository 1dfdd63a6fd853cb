"""The periods of a cross table, from the paths of its rows and columns."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import of_edition, table_period
from warehouse_crawler.tables.dating.axes import AxisPeriods
from warehouse_crawler.tables.dating.dated import as_columns, dated
from warehouse_crawler.tables.labels import Axis


def _has_years(axis: Axis) -> bool:
    """Whether most paths of an axis end in a whole year."""
    last = [each.path[-1] for each in axis.headings if each.path]
    return 2 * sum(each.only_period and not each.period.part for each in last) > len(last)


class CrossPeriods:
    """The periods of a cross table. ``rows`` and ``columns`` tell which labels only give them."""

    def __init__(self, rows: Axis, columns: Axis, context: Context) -> None:
        self._axes = rows, columns
        self.rows = AxisPeriods(
            [each.path for each in rows.headings], context, beside_years=_has_years(columns)
        )
        paths = [each.path for each in columns.headings]
        self.columns = AxisPeriods(paths, context, self.rows.names, _has_years(rows))
        corner = {label.name: None for path in (*self.rows.paths[:1], *paths) for label in path}
        years = [each for each in (*self.rows.dated, *self.columns.dated) if each.period.year]
        self._table = table_period(context, list(corner), bool(years))
        if years and not self._table.period.year:
            self._table = of_edition(context, years) or self._table

    def of_figures(self, positions: NDArray[np.intp]) -> dict[str, pa.Array]:
        """Return the columns of a batch that date the figures at these positions of the matrix."""
        sides = [
            axis.facet(periods.dated, positions)
            for axis, periods in zip(self._axes, (self.rows, self.columns), strict=True)
        ]
        found, at = arrays.for_each(lambda row, column: dated(row, column, self._table), sides)
        return as_columns(found, pa.array(at))
