"""The units of a flat table, from its columns of units and scales and the names of its measures."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.language.units import Unit, as_unit, scale_of, unit_in
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Label, LabelColumn
from warehouse_crawler.tables.measuring.around import table_unit
from warehouse_crawler.tables.measuring.cross import PathUnit, path_unit, unit_of, with_sign

_TRIED = 50  # texts of a column, in which a unit is looked for


class FlatUnits:
    """Which columns give the units of a flat table's rows, and what unit each measure has.

    *signs* has the percent or currency sign that each measure's cells show.
    """

    def __init__(
        self,
        labels: Sequence[LabelColumn],
        measures: Mapping[int, Label],
        signs: Mapping[int, Unit | None],
        context: Context,
    ) -> None:
        self._language, self._table = context.language, table_unit(context)
        self._measures, self._signs = measures, signs
        self._unit, self._scale = (
            self._named(labels, key) for key in ("units.stated", "columns.scale")
        )
        self.columns = [at for at in (self._unit, self._scale) if at is not None]
        # A row's unit would overrule every column's own.
        is_settled = self._unit is not None or any(label.unit for label in measures.values())
        self._within = [
            each.at
            for each in labels
            if not is_settled and any(map(self._unit_in, each.texts[:_TRIED]))
        ]

    def _named(self, labels: Sequence[LabelColumn], key: str) -> int | None:
        return next((c.at for c in labels if c.texts and self._language.equals(key, c.name)), None)

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that give its unit."""
        own = path_unit([self._measures[at]], self._language)
        unit = with_sign(unit_of(PathUnit(), own, self._table, self._language), self._signs[at])
        return {"unit": unit.text, "scale": unit.scale} if unit else {}

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        """Return the columns of a batch that give the units of its rows."""
        units = [arrays.mapped(columns[at], self._unit_in, pa.string()) for at in self._within]
        if self._unit is not None:
            units.append(arrays.mapped(columns[self._unit], self._as_unit, pa.string()))
        unit, scales = pc.coalesce(*units) if units else None, []
        if self._scale is not None:
            scales.append(arrays.mapped(columns[self._scale], self._stated_scale, pa.float64()))
        if unit is not None:
            scales.append(arrays.mapped(unit, self._own_scale, pa.float64()))
        return {"unit": unit, "scale": pc.coalesce(*scales) if scales else None}

    def _as_unit(self, text: str) -> str:
        return as_unit(text, self._language).text

    def _unit_in(self, text: str) -> str | None:
        unit = unit_in(text, self._language)
        return unit.text if unit else None

    def _own_scale(self, unit: str) -> float | None:
        """A row with a unit of its own does not take the table's scale."""
        return scale_of(unit, self._language) or (
            1.0 if self._table and self._table.scale else None
        )

    def _stated_scale(self, text: str) -> float | None:
        """A scale is a word, or a power of ten as in SDMX."""
        if re.fullmatch(r"[1-9]|1[0-2]", text):
            return 10.0 ** int(text)
        return float(text) if re.fullmatch(r"10{2,12}", text) else scale_of(text, self._language)
