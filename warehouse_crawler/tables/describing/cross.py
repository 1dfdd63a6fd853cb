"""The measure and the dimensions of each figure of a cross table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import DIMENSIONS
from warehouse_crawler.language.periods import NO_PERIOD
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.cross import CrossPeriods
from warehouse_crawler.tables.describing.keys import Path
from warehouse_crawler.tables.describing.sexes import under_their_total
from warehouse_crawler.tables.describing.sides import Description, describe
from warehouse_crawler.tables.describing.titles import Title
from warehouse_crawler.tables.labels import Axis
from warehouse_crawler.tables.paths.families import is_sorted
from warehouse_crawler.tables.paths.sums import Values

_ENTRIES = pa.list_(pa.struct([DIMENSIONS.key_field, DIMENSIONS.item_field]))


def cross_description(
    rows: Axis,
    columns: Axis,
    periods: CrossPeriods,
    values: Values,
    positions: NDArray[np.intp],
    context: Context,
) -> dict[str, pa.Array]:
    """Return the columns of a batch that describe the figures at these positions of the matrix."""
    title = Title(context)
    paths = under_their_total(_without_stub_names(periods.columns.paths, rows), values, title)
    measured = "row" if _is_sorted_list(paths) else "column"
    down = describe(periods.rows.paths, title, "row", periods.rows.lines, measured)
    across = describe(paths, title, "column", periods.columns.lines, measured)
    measures, at = arrays.for_each(
        title.measure,
        [
            axis.facet([each.measure for each in side], positions)
            for axis, side in ((rows, down), (columns, across))
        ],
    )
    of_rows, of_columns = _dimensions(down, across, title)
    both = arrays.joined(
        of_rows.take(rows.at.ravel()[positions]), of_columns.take(columns.at.ravel()[positions])
    )
    dimensions = pa.MapArray.from_arrays(both.offsets, *both.values.flatten(), type=DIMENSIONS)
    return {"measure": pa.array(measures, pa.string()).take(at), "dimensions": dimensions}


def _is_sorted_list(paths: Sequence[Path]) -> bool:
    """Columns in alphabetical order are places or groups, and not things that are measured."""
    names = (path[0].text for path in paths if path and path[0].period == NO_PERIOD)
    return is_sorted([name for name in dict.fromkeys(names) if not any(map(str.isdigit, name))])


def _without_stub_names(paths: Sequence[Path], rows: Axis) -> list[Path]:
    """The text beside a row of headers is as often the heading of the stub, or the table's unit."""
    stub = {label.name for each in rows.headings for label in each.path}
    beside = Counter(name for path in paths for name in {each.name for each in path})
    # Beside a row that labels only some columns, it is a line of the stub's heading.
    foreign = {
        name
        for name, count in beside.items()
        if count <= len(paths) / 2 or is_unit(name) or any(name in each for each in stub)
    }
    return [
        [label._replace(name="") if label.name in foreign else label for label in path]
        for path in paths
    ]


def _with(said: Description, name: str, default: str | None) -> tuple[tuple[str, str], ...]:
    """Return the dimensions with a default for one of them; or without it, if that is None."""
    members = {name: default, **dict(said.dimensions)}
    return tuple((n, text) for n, text in members.items() if text and (default or n != name))


def _dimensions(
    down: list[Description], across: list[Description], title: Title
) -> tuple[pa.Array, pa.Array]:
    """Return those of each row, and those of each column with the title's. No name comes twice."""
    taken = {name for each in down for name, _ in each.dimensions}
    # A second block of rows may open with its own sex, where the header has that of the first.
    headed = {dict(each.dimensions).get("sex") for each in across}
    if "sex" in taken and len(headed) == 1 and (sex := headed.pop()):
        down = [each._replace(dimensions=_with(each, "sex", sex)) for each in down]
        across = [each._replace(dimensions=_with(each, "sex", None)) for each in across]
    columns = [
        [(f"{name} (column)" if name in taken else name, text) for name, text in each.dimensions]
        for each in across
    ]
    taken |= {name for each in columns for name, _ in each}
    shared = [pair for pair in title.dimensions.items() if pair[0] not in taken]
    return (
        pa.array([each.dimensions for each in down], _ENTRIES),
        pa.array([each + shared for each in columns], _ENTRIES),
    )
