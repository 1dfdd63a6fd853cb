"""Turn columns of text into a flat relation: a tuple for each row, a figure for each measure."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import (
    Measure,
    Relation,
)
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.language.numbers import (
    PLAIN_NUMBER,
    infer_convention,
    read_number,
    shared_decimal,
)
from warehouse_crawler.language.periods import period_hint
from warehouse_crawler.language.units import Unit
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.flat import FlatPeriods
from warehouse_crawler.tables.describing.flat import FlatDescription
from warehouse_crawler.tables.figures.qualifiers import Qualifiers
from warehouse_crawler.tables.labels import heading, read_label
from warehouse_crawler.tables.measuring.flat import FlatUnits
from warehouse_crawler.tables.numbers.columns import (
    column_convention,
    column_sign,
    read_column,
    sampled_values,
)
from warehouse_crawler.tables.structure.columns import figure_columns, sampled


class FlatTable:
    """How to read a table's columns, decided once from a sample; then any number of batches.

    *sample* has each column's distinct or first texts, squeezed, without empty ones. *decimal* is
    the sign to assume if the numbers do not tell. *measures* overrides the choice of columns. Where
    cells store their values, *signs* gives the unit that a column shows, and *dates* the date that
    a text stands for.
    """

    def __init__(
        self,
        headers: Sequence[str],
        sample: Sequence[Sequence[str]],
        context: Context | None = None,
        *,
        decimal: str | None = None,
        measures: Collection[int] | None = None,
        signs: Mapping[int, Unit | None] | None = None,
        dates: Mapping[str, str] | None = None,
    ) -> None:
        self.headers, self.context = [squeeze(each) for each in headers], context or Context()
        self.measured = sorted(
            figure_columns(self.headers, sample, self.context.language)
            if measures is None
            else measures
        )
        signs = signs or {}
        language, formats = self.context.language, self.context.setting.formats
        written = {at: sample[at] for at in self.measured if at not in signs}
        every = (text for texts in written.values() for text in sampled(texts))
        decimal = shared_decimal(every, decimal, language)
        self._conventions = {
            at: column_convention(
                written.get(at, []), decimal, language, formats.get(self.headers[at])
            )
            for at in self.measured
        }
        signs = {**{at: column_sign(sample[at]) for at in written}, **signs}
        hint = period_hint(self.headers)
        self._labels = {
            at: read_label(self.headers[at], self.context, hint) for at in self.measured
        }
        self._qualifiers = Qualifiers(
            self.headers, sample, self.measured, self.context.language, dates or {}
        )
        self._periods = FlatPeriods(self._qualifiers.labels, self._labels, self.context)
        # A stored number is shown as its format says, whatever the document's language.
        shown = [
            self._conventions[at] if at in written else infer_convention(sampled(sample[at]), ".")
            for at in self.measured
        ]
        values = sampled_values([sample[at] for at in self.measured], shown)
        self._units = FlatUnits(self._qualifiers.labels, self._labels, signs, values, self.context)
        spoken_for = {*self._periods.columns, *self._units.columns, *self._qualifiers.counters}
        rest = [each for each in self._qualifiers.labels if each.at not in spoken_for]
        self._description = FlatDescription(rest, self._periods.labels, values, self.context)
        odd = (t for at in self.measured for t in set(sample[at]) if not PLAIN_NUMBER.fullmatch(t))
        self._flags = {flag for text in odd if (flag := read_number(text).flag)}
        self._flags.update(text for at in self._qualifiers.flags.values() for text in sample[at])

    @property
    def is_crossed(self) -> bool:
        """Whether rows and columns each give a part of the period or the unit."""
        return self._periods.is_crossed or self._units.is_crossed

    def relation(self, name: str, **where: Any) -> Relation:
        """*where* takes the other fields of a :class:`Relation`: sheet, place, columns, member."""
        letters = where.get("columns") or map(column_letters, range(len(self.headers)))
        measures = tuple(map(self._measure, self.measured))
        return Relation(
            name,
            "flat",
            field_names(self.headers, letters),
            title=self.context.title,
            notes=self.context.shared_notes(),
            label_fields=tuple(each.at for each in self._qualifiers.labels),
            measures=measures,
            dimension_fields=dict(self._description.fields),
            legend=self.context.legend(self._flags),
            **where,
        )

    def _measure(self, at: int) -> Measure:
        label = self._labels[at]
        path = heading([label], self.context)
        when, what = self._periods.of_measure(at), self._units.of_measure(at)
        doubt = "; ".join(filter(None, (when.get("doubt"), what.get("doubt"))))
        described: dict[str, Any] = {**when, **what, "doubt": doubt or None}
        return Measure(
            at,
            path.labels,
            aggregate=label.aggregate if len(self.measured) > 1 else None,
            notes=path.notes,
            **self._description.of_measure(at),
            **described,
        )

    def batch(
        self,
        columns: Sequence[pa.Array],
        where: Mapping[str, pa.Array],
        stored: Mapping[int, np.ndarray] | None = None,
    ) -> pa.RecordBatch:
        """*where* holds ``row``, or ``place`` and ``places``; *stored* has numbers, or NaN."""
        columns = [arrays.squeezed(column) for column in columns]
        parts = {"values": arrays.zipped(columns), **where}
        if not self.measured:
            return arrays.batch(parts)
        numbers, flags, doubt = [], [], None
        for at in self.measured:
            values, flag, unsure = read_column(
                columns[at], self._conventions[at], (stored or {}).get(at)
            )
            if at in self._qualifiers.flags:
                beside = columns[self._qualifiers.flags[at]]
                flag = beside if flag is None else pc.coalesce(flag, beside)
            if unsure is not None:
                if len(self.measured) > 1:
                    unsure = pc.binary_join_element_wise(self.headers[at], unsure, ": ")
                doubt = unsure if doubt is None else pc.coalesce(doubt, unsure)
            numbers.append(values)
            flags.append(flag)
        if any(flag is not None for flag in flags):
            none = pa.nulls(len(columns[0]), pa.string())
            parts["flags"] = arrays.zipped([none if flag is None else flag for flag in flags])
        parts |= {"numbers": pa.ListArray.from_arrays(*_by_row(numbers)), "doubt": doubt}
        parts = arrays.merged(
            parts, self._periods.of_rows(columns), self._units.of_rows(columns, numbers)
        )
        parts |= self._description.of_rows(columns)
        parts["dimensions"] = self._periods.dimensions(columns)
        parts["aggregate"] = self._qualifiers.aggregates(
            columns, self._periods.columns + self._units.columns
        )
        return arrays.batch(parts | {"notes": self._qualifiers.notes(columns)})


def _by_row(numbers: list[np.ndarray]) -> tuple[np.ndarray, pa.Array]:
    values = np.column_stack(numbers).ravel()
    return np.arange(0, len(values) + 1, len(numbers), dtype=np.int32), pa.array(
        values, mask=np.isnan(values)
    )
