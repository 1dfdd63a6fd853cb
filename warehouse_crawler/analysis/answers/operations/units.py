"""A cell's unit and precision, and whether several cells may meet in one calculation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from warehouse_crawler.analysis.answers.binding import Cell
from warehouse_crawler.analysis.answers.binding.labels import label_of
from warehouse_crawler.analysis.answers.operations.results import refusal
from warehouse_crawler.language.quantities import currency_in
from warehouse_crawler.language.units import without_scale
from warehouse_crawler.language.words import plain

RELATIVE = frozenset({"percent", "points", "rate", "index"})  # kinds that have a base


def unit_of(cell: Cell) -> str | None:
    """Return the unit of a cell's amount, in which the table's scale is already counted."""
    if cell.unit_kind == "percent":
        return "%"
    return (without_scale(cell.unit or "") if cell.scale != 1 else cell.unit) or None


def step_of(cell: Cell) -> float:
    """Return what a cell's last digit is worth. A whole count is exact."""
    decimals = max(0, -int(Decimal(f"{cell.value:.12g}").normalize().as_tuple().exponent))
    if cell.unit_kind == "count" and cell.scale == 1 and not decimals:
        return 0
    return cell.scale * 10.0**-decimals


def require_one_unit(cells: Sequence[Cell]) -> None:
    """Refuse cells in different units. One with no unit may meet a count or money."""
    described = {(cell.unit_kind, cell.unit): cell for cell in cells}.values()
    stated = {_unit_key(cell): cell for cell in described if cell.unit_kind}
    if any(kind in RELATIVE for kind, _ in stated):
        stated = {_unit_key(cell): cell for cell in described}
    if len({kind for kind, _ in stated}) > 1 or len({base for _, base in stated if base}) > 1:
        names = (cell.unit or cell.unit_kind or "no unit" for cell in stated.values())
        detail = f"The figures are in different units: {' and '.join(names)}."
        raise refusal("other-unit", detail, stated.values())


def _unit_key(cell: Cell) -> tuple[str | None, str]:
    """Return a unit's kind, and what tells units of that kind apart: a currency, a base."""
    unit = plain(cell.unit or "")
    if cell.unit_kind == "currency":
        # The pesos of Chile are not those of Mexico, nor its dollars those of Canada.
        lands = (each.areas[0].id for each in label_of(cell.unit or "").places)
        return cell.unit_kind, currency_in(unit) + "".join(lands)
    if cell.unit_kind in ("rate", "index"):
        return cell.unit_kind, re.sub(r"\D", "", unit) or unit
    return cell.unit_kind, unit if cell.unit_kind == "other" else ""
