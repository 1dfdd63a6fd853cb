"""The units of a flat table, from its columns of units and scales and the names of its measures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse_crawler.core import arrays
from warehouse_crawler.language.units import Unit, as_unit, stated_scale
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Label, LabelColumn
from warehouse_crawler.tables.measuring.around import TableUnits
from warehouse_crawler.tables.measuring.clues import Clue, clue_of
from warehouse_crawler.tables.measuring.evidence import Matrix, numbers_by_column
from warehouse_crawler.tables.measuring.measured import Measurer
from warehouse_crawler.tables.measuring.rows import Source, label_in, row_units

_TRIED = 50  # texts of a column, in which a unit is looked for


class FlatUnits:
    """Which columns give the units of a flat table's rows, and what unit each measure has.

    *signs* has the percent or currency sign that each measure's cells show, and *values* a sample
    of the numbers, with a column for each measure.
    """

    def __init__(
        self,
        labels: Sequence[LabelColumn],
        measures: Mapping[int, Label],
        signs: Mapping[int, Unit | None],
        values: Matrix,
        context: Context,
    ) -> None:
        self._language, self._signs = context.language, signs
        self._read = partial(label_in, language=context.language)
        self._table = TableUnits(
            context,
            [each.header for each in labels[:1] if "(" in each.header or " " in each.header],
        )
        numbers = numbers_by_column(values)
        self._clues = {
            at: clue_of([label], self._table, own)
            for (at, label), own in zip(measures.items(), numbers, strict=True)
        }
        self._measurer = Measurer(self._table, [], list(self._clues.values()))
        self._unit, self._scale = (
            self._named(labels, key) for key in ("units.stated", "columns.scale")
        )
        self.columns = [at for at in (self._unit, self._scale) if at is not None]
        # A row has one unit for all its figures, so it must not overrule columns that differ.
        kinds = {(clue.units, clue.wording, signs[at]) for at, clue in self._clues.items()}
        self._are_alike = len(kinds) == 1
        is_open = self._unit is None and self._are_alike
        self._within = [
            each.at
            for each in labels
            if is_open and each.at != self._scale and any(map(self._tells, each.texts[:_TRIED]))
        ]
        self._by_row = self._unit is not None or bool(self._within)

    def _tells(self, text: str) -> bool:
        """Whether a label gives a unit, or may take its row out of the table's."""
        label = self._read(text)
        is_apart = wording_of(text, self._language) in ("share", "sample")
        return bool(label and (label.unit or self._table.units or is_apart))

    def _named(self, labels: Sequence[LabelColumn], key: str) -> int | None:
        return next((c.at for c in labels if c.texts and self._language.equals(key, c.name)), None)

    @property
    def is_crossed(self) -> bool:
        """Whether both rows and columns give units, which only a cross table can weigh."""
        own = (clue.is_own or self._signs[at] for at, clue in self._clues.items())
        return self._unit is not None and not self._are_alike and any(own)

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that give its unit, unless the rows give it."""
        if self._by_row:
            return {}
        return self._measurer.measure(Clue(), self._clues[at], self._signs[at])._asdict()

    def of_rows(
        self, columns: Sequence[pa.Array], numbers: Sequence[np.ndarray]
    ) -> dict[str, pa.Array]:
        """Return the columns of a batch that give the units of its rows."""
        scales = None
        if self._scale is not None:
            read = partial(stated_scale, language=self._language)
            scales = arrays.mapped(columns[self._scale], read, pa.float64())
        if not self._by_row:
            return {} if scales is None else {"scale": scales}
        sources: list[Source] = [(columns[at], self._read) for at in self._within]
        if self._unit is not None:
            sources.append((columns[self._unit], self._as_unit))
        at = next(iter(self._clues))
        shared = (self._clues[at], self._signs[at]) if self._are_alike else (Clue(), None)
        return row_units(sources, scales, np.column_stack(numbers), self._table, *shared)

    def _as_unit(self, text: str) -> Label:
        return Label("", unit=as_unit(text, self._language))
