"""The units of a cube, from what it declares, its dimension of units and its members' labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.cube import Component
from warehouse_crawler.formats.support.columns import well_formed
from warehouse_crawler.language.units import Unit, scale_of, stated_scale, unit_in
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.measuring.around import TableUnits
from warehouse_crawler.tables.measuring.clues import Clue, clue_of
from warehouse_crawler.tables.measuring.measured import Measured, Measurer
from warehouse_crawler.tables.measuring.rows import Source, label_in, row_units

# Eurostat's unit codes, such as MIO_EUR.
_CODED_SCALES = (
    (1e9, re.compile(r"^BN_")),
    (1e6, re.compile(r"^MIO(_|$)|(^|_)M(EUR|NAC|PPS)$")),
    (1e3, re.compile(r"^THS(_|$)")),
)


class CubeUnits:
    """Gives a cube's observations their units. *declared* is the unit of the whole cube."""

    def __init__(
        self, components: Sequence[Component], declared: Unit | None, context: Context
    ) -> None:
        self._components, self._language = components, context.language
        declared = declared and declared._replace(text=well_formed(declared.text))
        stating = [each for each in components if each.units or each.meaning == "unit"]
        # What a cube declares is not to be second-guessed by its title.
        self._table = TableUnits(
            Context(language=context.language) if stating else context, (), declared
        )
        self._own = {
            each.id: clue_of([Label(name, unit=unit_in(name, self._language))], self._table)
            for each in components
            if each.role == "measure" and (name := well_formed(each.name or each.id))
        }
        is_open = not declared and len(set(self._own.values())) == 1
        self._sources = stating or [
            each
            for each in components
            if is_open
            and each.labels
            and each.role == "dimension"
            and each.meaning != "time"
            and "curr" not in each.id.lower()
        ]

    def of_measure(self, measure: Component) -> Measured:
        """Return the unit of a measure, unless each observation gives it."""
        clue = self._own.get(measure.id, Clue())
        if self._sources:
            return Measured()
        return Measurer(self._table, [], [clue]).measure(Clue(), clue)

    def of_rows(self, columns: Sequence[pa.Array], numbers: pa.Array | None) -> dict[str, pa.Array]:
        """Return the columns of a batch that give the units; *numbers* is its column of figures."""
        pairs = list(zip(self._components, columns, strict=True))
        sources: list[Source] = [
            (column, partial(self._label, each))
            for each, column in reversed(pairs)
            if any(each is source for source in self._sources)
        ]
        scales = [
            arrays.mapped(column, partial(self._scale, each), pa.float64())
            for each, column in pairs
            if each.meaning in ("power", "factor")
        ]
        stated = pc.coalesce(*scales) if scales else None
        if numbers is None or not sources:
            return {} if stated is None else {"scale": stated}
        values = numbers.flatten().to_numpy(zero_copy_only=False).reshape(len(numbers), -1)
        clues = set(self._own.values())
        shared = clues.pop() if len(clues) == 1 else Clue()
        return row_units(sources, stated, np.asarray(values), self._table, shared)

    def _label(self, component: Component, code: str) -> Label | None:
        text = squeeze(well_formed(component.labels.get(code) or code))
        if component.meaning == "unit":
            coded = (scale for scale, form in _CODED_SCALES if form.search(code))
            return Label("", unit=Unit(text, scale_of(text, self._language) or next(coded, None)))
        if unit := component.units.get(code):
            return Label("", unit=unit._replace(text=well_formed(unit.text)))
        is_read = code in component.labels and not component.units
        return label_in(text, self._language) if is_read else None

    def _scale(self, component: Component, code: str) -> float | None:
        if component.meaning == "factor":
            return float(code) if re.fullmatch(r"10{3,15}", code) else None
        return 1e10 if code == "10" else stated_scale(code, self._language)
