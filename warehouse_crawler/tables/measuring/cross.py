"""The units of a cross table, from the paths of its rows and columns and the signs in its cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.language import Language
from warehouse_crawler.language.labels import quantity_of
from warehouse_crawler.language.units import Unit, is_money, is_percent, scale_of
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Axis, Label
from warehouse_crawler.tables.measuring.around import table_unit
from warehouse_crawler.tables.numbers.cells import DataCells

_TWO_UNITS = r" ?[・、;] ?| <labels.and> (?:<units.in> )?"


class PathUnit(NamedTuple):
    """What one path says of the unit."""

    unit: Unit | None = None
    quantity: str = (
        ""  # "rate" or "count", where the wording shows that the table's unit is not its
    )


def path_unit(path: Sequence[Label], language: Language) -> PathUnit:
    nearest = [label for label in reversed(path) if not label.only_period]
    quantities = (quantity_of(label.text, language) for label in nearest)
    unit = next((label.unit for label in reversed(path) if label.unit), None)
    return PathUnit(unit, next(filter(None, quantities), ""))


def unit_of(row: PathUnit, column: PathUnit, table: Unit | None, language: Language) -> Unit | None:
    own = [unit for unit in (column.unit, row.unit) if unit]
    if own:  # a percentage of, or a change in, something that has a unit is still a percentage
        return next((unit for unit in own if is_percent(unit.text, language)), own[0])
    if table is None:
        return None
    quantities = row.quantity, column.quantity
    parts = language.pattern(_TWO_UNITS).split(table.text)
    percent = [is_percent(part, language) for part in parts]
    if len(parts) == 2 and sum(percent) == 1:  # "millions of yen, %": each figure has one of them
        text = parts[percent.index("rate" in quantities)]
        return Unit(text, scale_of(text, language))
    is_no_count = is_money(table.text, language) or "100" in table.text
    if ("rate" in quantities and table.scale) or ("count" in quantities and is_no_count):
        return None
    return table


def with_sign(unit: Unit | None, sign: Unit | None) -> Unit | None:
    """A percent sign overrules the unit of the labels; ``$`` yields to ``millions of dollars``."""
    if sign is None or unit is None:
        return sign or unit
    if sign.text in ("%", "‰"):
        return Unit(unit.text if is_percent(unit.text) else sign.text, sign.scale)
    if sign.scale and sign.scale > 1:  # $2.88M
        return sign
    return Unit(unit.text, (unit.scale or 1) * sign.scale) if sign.scale else unit


def cross_units(
    rows: Axis, columns: Axis, data: DataCells, positions: NDArray[np.intp], context: Context
) -> dict[str, pa.Array]:
    """Return the columns of a batch that give the units of the figures at these positions."""
    table, language = table_unit(context), context.language
    sides = [
        axis.facet([path_unit(each.path, language) for each in axis.headings], positions)
        for axis in (rows, columns)
    ]
    units, at = arrays.for_each(
        lambda row, col, sign: with_sign(unit_of(row, col, table, language), sign) or Unit(""),
        [*sides, (data.signs, data.sign_at.ravel()[positions])],
    )
    return {
        "unit": pa.array([unit.text or None for unit in units], pa.string()).take(at),
        "scale": pa.array([unit.scale for unit in units], pa.float64()).take(at),
    }
