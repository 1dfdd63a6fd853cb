"""The columns of a flat table that qualify its figures: period, unit, scale, flag and notes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.relations import NOTES, Note
from warehouse_crawler.language import Language
from warehouse_crawler.language.labels import aggregate_of, aggregate_sieve
from warehouse_crawler.language.periods import (
    Period,
    combine,
    find_periods,
    names_time,
    period_hint,
    period_in,
)
from warehouse_crawler.language.units import as_unit, scale_of, unit_in
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.headings import Label
from warehouse_crawler.tables.structure.columns import sampled

_LONGEST_FLAG = 4  # characters
_REMARK = 25  # characters; shorter texts under "Notes" tell rows apart, as labels do
_SHORTEST_TIMESTAMP = 14  # characters, as in "1/2/2020 10:00"
_NOTE = r"(?:.* )?<columns.note>|<notes.source>"
_PARTS = {"periods.month": ("{:02}", 12), "periods.quarter": ("Q{}", 4)}
_LONG = 150  # characters: a longer text describes, and is no label


class Qualifiers:
    """The roles of a flat table's columns that are no measures, and what they say of each row."""

    def __init__(
        self,
        headers: Sequence[str],
        sample: Sequence[Sequence[str]],
        measures: Mapping[int, Label],
        context: Context,
        dates: Mapping[str, str],
    ) -> None:
        self._names = [name_words(header) for header in headers]
        self._distinct = {
            at: sampled(list(dict.fromkeys(texts)))
            for at, texts in enumerate(sample)
            if at not in measures and measures
        }
        self._context, self._dates, self._language = context, dates, context.language
        self.flags = self._flag_columns(list(measures))
        self._notes = [at for at in self._distinct if self._describes(at)]
        self.labels = [
            at for at in self._distinct if at not in (*self._notes, *self.flags.values())
        ]
        self._unit, self._scale = self._named("units.stated"), self._named("columns.scale")
        # A row's unit or period would overrule every column's own.
        own_units = any(label.unit for label in measures.values())
        self._unit_from = [] if own_units or self._unit is not None else self._with_units()
        self._hints = {at: period_hint(self._distinct[at]) for at in self.labels}
        whole = [at for at in self.labels if self._gives(at, "year")]
        whole.sort(
            key=lambda at: (
                not names_time(self._names[at], self._language),
                not self._gives(at, "part"),
            )
        )
        parts = [at for at in self.labels if at not in whole and self._gives(at, "part")]
        self.dates_rows, self.has_parts = bool(whole), bool(parts) and not whole
        own_periods = [label for label in measures.values() if label.period.year]
        dated = (
            any(label.only_period for label in own_periods) or len(own_periods) > len(measures) / 2
        )
        self._periods = [] if dated else whole[:1] + parts[-1:]
        self._totals = [
            at
            for at in self.labels
            if len(self._distinct[at]) > 1 and at not in (*whole, self._unit)
        ]

    def _named(self, key: str) -> int | None:
        return next(
            (
                at
                for at in self.labels
                if self._language.equals(key, self._names[at]) and self._distinct[at]
            ),
            None,
        )

    def _flag_columns(self, measures: list[int]) -> dict[int, int]:
        """Map a measure to the column of its flags: the one beside it, or the table's only one."""
        found: dict[int, int] = {}
        for at, texts in self._distinct.items():
            if not texts or max(map(len, texts)) > _LONGEST_FLAG:
                continue
            name = self._names[at]
            if len(measures) == 1 and self._language.equals("columns.flag", name):
                found.setdefault(measures[0], at)
            elif at - 1 in measures and (not name or self._language.has("columns.flag", name)):
                found[at - 1] = at
        return found

    def _describes(self, at: int) -> bool:
        texts = self._distinct[at]
        if not texts or at == min(self._distinct):
            return False
        length = median(map(len, texts))
        return length > _LONG or (
            length > _REMARK
            and self._language.pattern(_NOTE).fullmatch(self._names[at]) is not None
        )

    def _with_units(self) -> list[int]:
        return [at for at in self.labels if any(map(self._unit_text, self._distinct[at][:50]))]

    def _gives(self, at: int, field: str) -> bool:
        """Whether nearly all of a column's texts give a year, or a part of one."""
        texts, name = self._distinct[at][:40], self._names[at]
        if not texts or self._language.pattern("<periods.other>|<columns.code>").search(name):
            return False
        named, misses = names_time(name, self._language), 0
        for text in texts:
            alone = named or text in self._dates or find_periods(text, "", self._language)[1]
            misses += not (alone and getattr(self._period(at, text), field))
            if misses > len(texts) / 4:
                return False
        return True

    def _period(self, at: int, text: str) -> Period:
        if stored := self._dates.get(text):
            return Period(stored[:4], stored[5:])
        if text.isascii() and text.isdigit() and names_time(self._names[at], self._language):
            for key, (form, last) in _PARTS.items():
                if (
                    self._language.equals(key, self._names[at])
                    and len(text) <= 2
                    and 0 < int(text) <= last
                ):
                    return Period("", form.format(int(text)))
            if len(text) in (6, 8):  # 202307 and 20230714
                return period_in(
                    re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1-\2-\3", text).strip("-"), "months"
                )
        return period_in(text, self._hints[at], self._language)

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        return {
            "period": self._row_periods(columns),
            **self._row_units(columns),
            "aggregate": _first(
                [
                    arrays.mapped(
                        columns[at],
                        partial(aggregate_of, language=self._language),
                        pa.string(),
                        aggregate_sieve(self._language),
                    )
                    for at in self._totals
                ]
            ),
            "notes": self._row_notes(columns),
        }

    def _row_periods(self, columns: Sequence[pa.Array]) -> pa.Array | None:
        if not self._periods:
            return None

        def period(text: str) -> str | None:
            found = combine(map(self._period, self._periods, text.split("\n")))
            return (
                str(
                    found
                    if found.year or not found.part
                    else found._replace(year=self._context.period.year)
                )
                or None
            )

        # Without the time of day, which would make every text distinct.
        texts = [_without_time(columns[at]).fill_null("") for at in self._periods]
        return arrays.mapped(pc.binary_join_element_wise(*texts, "\n"), period, pa.string())

    def _row_units(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        if self._unit is not None:
            unit = arrays.mapped(
                columns[self._unit], lambda text: as_unit(text, self._language).text, pa.string()
            )
        else:
            unit = _first(
                [arrays.mapped(columns[at], self._unit_text, pa.string()) for at in self._unit_from]
            )
        scales = (
            []
            if self._scale is None
            else [
                arrays.mapped(columns[self._scale], partial(_scale, self._language), pa.float64())
            ]
        )
        if unit is not None:  # a row with a unit of its own does not take the table's scale
            plain = 1.0 if self._context.unit and self._context.unit.scale else None
            scales.append(
                arrays.mapped(
                    unit, lambda text: scale_of(text, self._language) or plain, pa.float64()
                )
            )
        return {"unit": unit, "scale": _first(scales)}

    def _unit_text(self, text: str) -> str | None:
        unit = unit_in(text, self._language)
        return unit.text if unit else None

    def _row_notes(self, columns: Sequence[pa.Array]) -> pa.Array | None:
        notes = None
        for at in self._notes:
            kind = "source" if self._language.has("notes.source", self._names[at]) else "note"
            own = arrays.mapped(columns[at], partial(_as_notes, kind), NOTES)
            notes = own if notes is None else arrays.joined(notes, own)
        return notes


def _without_time(texts: pa.Array) -> pa.Array:
    if (pc.max(pc.binary_length(texts)).as_py() or 0) < _SHORTEST_TIMESTAMP:
        return texts
    return pc.replace_substring_regex(texts, r"(\d)[T ]\d\d?:\d\d.*", r"\1")


def _as_notes(kind: str, text: str) -> list[Note]:
    return [Note(kind=kind, text=text, place=None)]


def _first(columns: list[pa.Array]) -> pa.Array | None:
    return pc.coalesce(*columns) if columns else None


def _scale(language: Language, text: str) -> float | None:
    """A scale is a word, or a power of ten as in SDMX."""
    if re.fullmatch(r"[1-9]|1[0-2]", text):
        return 10.0 ** int(text)
    return float(text) if re.fullmatch(r"10{2,12}", text) else scale_of(text, language)
