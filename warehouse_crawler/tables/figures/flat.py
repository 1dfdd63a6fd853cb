"""Turn columns of text into a flat relation: a tuple for each row, a figure for each measure."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.relations import (
    BATCH_ROWS,
    PLACE,
    Extracted,
    Measure,
    Note,
    Place,
    Relation,
)
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.names import field_names
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.language import Language
from warehouse_crawler.language.numbers import (
    PLAIN_NUMBER,
    Convention,
    infer_convention,
    read_number,
)
from warehouse_crawler.language.periods import NO_PERIOD, period_hint
from warehouse_crawler.language.units import Unit, as_unit, is_percent, scale_of
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.headings import heading, period_of, read_label, unit_of
from warehouse_crawler.tables.figures.qualifiers import Qualifiers
from warehouse_crawler.tables.structure.columns import holds_figures, sampled

_WITH_POINT = r"^-?\d{1,40}(\.\d+)?$"
_WHOLE = r"^-?\d{1,40}$"
_WITH_COMMA = r"^-?\d{1,40}(,\d+)?$"
_NOT_THOUSANDS = r"^-?(\d{1,40}(\.(\d\d?|\d{4,}))?|0\.\d+)$"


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
            _measures(self.headers, sample, self.context.language) if measures is None else measures
        )
        signs = signs or {}
        written = {
            at: [text for text in sample[at] if not text.isdigit()]
            for at in self.measured
            if at not in signs
        }
        every = (text for texts in written.values() for text in sampled(texts))
        decimal = infer_convention(every, decimal).decimal
        self._conventions = {
            at: _convention(sample[at], written.get(at, []), decimal) for at in self.measured
        }
        self._signs = {**{at: _sign(sample[at]) for at in written}, **signs}
        hint = period_hint(self.headers)
        self._labels = {
            at: read_label(self.headers[at], self.context, hint) for at in self.measured
        }
        self._qualifiers = Qualifiers(self.headers, sample, self._labels, self.context, dates or {})
        odd = (t for at in self.measured for t in set(sample[at]) if not PLAIN_NUMBER.fullmatch(t))
        self._flags = {flag for text in odd if (flag := read_number(text).flag)}
        self._flags.update(text for at in self._qualifiers.flags.values() for text in sample[at])

    @property
    def is_crossed(self) -> bool:
        """Whether a period is split between rows and columns, which only a cross table can join."""
        parts = sum(
            bool(each.period.part and not each.period.year) for each in self._labels.values()
        )
        years = sum(bool(each.period.year) for each in self._labels.values())
        return (parts > 1 and self._qualifiers.dates_rows) or (
            years > 0 and self._qualifiers.has_parts
        )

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
            label_fields=tuple(self._qualifiers.labels) if measures else (),
            measures=measures,
            legend=self.context.legend(self._flags),
            **where,
        )

    def _measure(self, at: int) -> Measure:
        label = self._labels[at]
        path = heading([label], self.context)
        unit = unit_of((None, ""), path.what, self.context)
        unit = with_sign(unit, self._signs[at])
        return Measure(
            at,
            path.labels,
            unit.text if unit else None,
            unit.scale if unit else None,
            period_of((NO_PERIOD, False), path.when, self.context.period),
            label.aggregate if len(self.measured) > 1 else None,
            notes=path.notes,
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
        return arrays.batch(parts | self._qualifiers.of_rows(columns))


def _by_row(numbers: list[np.ndarray]) -> tuple[np.ndarray, pa.Array]:
    values = np.column_stack(numbers).ravel()
    return np.arange(0, len(values) + 1, len(numbers), dtype=np.int32), pa.array(
        values, mask=np.isnan(values)
    )


def _measures(
    headers: Sequence[str], sample: Sequence[Sequence[str]], language: Language
) -> list[int]:
    found: list[int] = []
    for at, (header, texts) in enumerate(zip(headers, sample, strict=True)):
        if holds_figures(header, texts, not found, None, language):
            found.append(at)
    # Were every column a code, nothing would be measured: the last is given a second chance.
    if (
        not found
        and len(headers) > 1
        and holds_figures(headers[-1], sample[-1], False, None, language)
    ):
        found.append(len(headers) - 1)
    return found


def _convention(texts: Sequence[str], written: Sequence[str], decimal: str | None) -> Convention:
    convention = infer_convention(sampled(written), decimal)
    if convention.brackets != "negative" and len(written) < len(texts):
        return infer_convention(sampled(texts), convention.decimal)
    return convention


def _sign(texts: Sequence[str]) -> Unit | None:
    """Return the percent or currency sign of a column, if its numbers bear no other."""
    if not texts or all(PLAIN_NUMBER.fullmatch(text) for text in texts[:20]):
        return None
    signs = [reading.unit for text in sampled(texts) if (reading := read_number(text)).value]
    shown = set(filter(None, signs))
    if len(shown) != 1 or signs.count(None) > len(signs) / 10:
        return None
    return as_unit(shown.pop())


def with_sign(unit: Unit | None, sign: Unit | None) -> Unit | None:
    """A percent sign overrules the unit of the labels; ``$`` yields to ``millions of dollars``."""
    if sign is None or unit is None:
        return sign or unit
    if sign.text in ("%", "‰"):
        return Unit(unit.text if is_percent(unit.text) else sign.text, sign.scale)
    if sign.scale and sign.scale > 1:  # $2.88M
        return sign
    return Unit(unit.text, (unit.scale or 1) * sign.scale) if sign.scale else unit


def read_column(
    texts: pa.Array, convention: Convention, stored: np.ndarray | None = None
) -> tuple[np.ndarray, pa.Array | None, pa.Array | None]:
    """Return a column's numbers (NaN for none), flags and doubts. Plain numbers stay in Arrow."""
    if stored is not None:
        values, rest = stored.copy(), np.isnan(stored)
        rest &= texts.is_valid().to_numpy(zero_copy_only=False)
    else:
        form = (
            _WHOLE
            if convention.mixed
            else {".": _WITH_POINT, ",": _WITH_COMMA, None: _NOT_THOUSANDS}[convention.decimal]
        )
        plain = pc.match_substring_regex(texts, form)
        digits = pc.if_else(plain, texts, None) if plain.false_count else texts
        if form == _WITH_COMMA:
            digits = pc.replace_substring(digits, ",", ".")
        values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        rest = ~plain.fill_null(True).to_numpy(zero_copy_only=False)
    if not rest.any():
        return values, None, None
    distinct = texts.filter(rest).dictionary_encode()
    readings = [read_number(text, convention) for text in distinct.dictionary.to_pylist()]
    at = np.zeros(len(texts), np.intp)
    at[rest] = distinct.indices.to_numpy()
    values[rest] = np.array([each.value for each in readings], float)[at[rest]]
    indexes = pa.array(at, mask=~rest)
    flags, doubts = [each.flag for each in readings], [each.doubt for each in readings]
    if len({scale_of(each.unit or "") for each in readings if each.value}) > 1:
        doubts = [doubt or "the column mixes scales: see the raw text" for doubt in doubts]
    spread = (
        pa.array(each, pa.string()).take(indexes) if any(each) else None for each in (flags, doubts)
    )
    return values, next(spread), next(spread)


def flat_relation(
    name: str,
    headers: Sequence[str],
    columns: Sequence[Sequence[str | None]],
    places: Sequence[Place],
    *,
    notes: Sequence[Note] = (),
    decimal: str | None = ".",
    measures: Collection[int] | None = None,
    **where: Any,
) -> Extracted:
    """Make a relation of records held in memory, given the place of each record."""
    texts = [arrays.squeezed(pa.array(column, pa.string())) for column in columns]
    sample = [column.drop_null().to_pylist() for column in texts]
    table = FlatTable(headers, sample, Context(notes), decimal=decimal, measures=measures)
    batches = (
        table.batch(
            [column[start : start + BATCH_ROWS] for column in texts],
            {"place": pa.array(places[start : start + BATCH_ROWS], PLACE)},
        )
        for start in range(0, len(places), BATCH_ROWS)
    )
    return Extracted(table.relation(name, **where), batches)
