"""The periods of a flat table, from its columns of dates and from the names of its measures."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.language.periods import (
    Period,
    combine,
    find_periods,
    names_time,
    period_hint,
    period_in,
)
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import table_period
from warehouse_crawler.tables.dating.cross import PathPeriod, path_period, period_of
from warehouse_crawler.tables.labels import Label, LabelColumn

_TRIED = 40  # texts of a column
_MOST_MISSES = 0.25  # of them; a column of periods may also hold totals and notes
_SHORTEST_TIMESTAMP = 14  # characters, as in "1/2/2020 10:00"
_PARTS = {"periods.month": ("{:02}", 12), "periods.quarter": ("Q{}", 4)}


class FlatPeriods:
    """Which columns date the rows of a flat table, and what period each measure has."""

    def __init__(
        self, labels: Sequence[LabelColumn], measures: Mapping[int, Label], context: Context
    ) -> None:
        self._language, self._table, self._measures = (
            context.language,
            table_period(context),
            measures,
        )
        self._hints = {each.at: period_hint(each.texts) for each in labels}
        whole = [each for each in labels if self._gives(each, "year")]
        whole.sort(
            key=lambda c: (not names_time(c.name, self._language), not self._gives(c, "part"))
        )
        parts = [each for each in labels if each not in whole and self._gives(each, "part")]
        years = [label for label in measures.values() if label.period.year]
        dated = any(label.only_period for label in years) or len(years) > len(measures) / 2
        self._used = [] if dated else whole[:1] + parts[-1:]
        self.columns = [each.at for each in whole]  # those that hold periods
        own_parts = sum(bool(m.period.part and not m.period.year) for m in measures.values())
        # Only a cross table can join a period that is split between rows and columns.
        self.is_crossed = bool((own_parts > 1 and whole) or (years and parts and not whole))

    def _gives(self, column: LabelColumn, field: str) -> bool:
        """Whether nearly all of a column's texts give a year, or a part of one."""
        texts, language = column.texts[:_TRIED], self._language
        if not texts or language.pattern("<periods.other>|<columns.code>").search(column.name):
            return False
        named, misses = names_time(column.name, language), 0
        for text in texts:
            alone = named or text in column.dates or find_periods(text, "", language)[1]
            misses += not (alone and getattr(self._period(column, text), field))
            if misses > _MOST_MISSES * len(texts):
                return False
        return True

    def _period(self, column: LabelColumn, text: str) -> Period:
        if stored := column.dates.get(text):
            return Period(stored[:4], stored[5:])
        if text.isascii() and text.isdigit() and names_time(column.name, self._language):
            for key, (form, last) in _PARTS.items():
                if (
                    self._language.equals(key, column.name)
                    and len(text) <= 2
                    and 0 < int(text) <= last
                ):
                    return Period("", form.format(int(text)))
            if found := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text):  # 202307 and 20230714
                return period_in("-".join(filter(None, found.groups())), "months")
        return period_in(text, self._hints[column.at], self._language)

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that date it."""
        return {"period": period_of(PathPeriod(), path_period([self._measures[at]]), self._table)}

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        """Return the columns of a batch that date its rows."""
        if not self._used:
            return {}

        def period(text: str) -> str | None:
            found = combine(map(self._period, self._used, text.split("\n")))
            is_bare_part = found.part and not found.year
            return str(found._replace(year=self._table.year) if is_bare_part else found) or None

        texts = [_without_time(columns[each.at]).fill_null("") for each in self._used]
        joined = pc.binary_join_element_wise(*texts, "\n")
        return {"period": arrays.mapped(joined, period, pa.string())}


def _without_time(texts: pa.Array) -> pa.Array:
    """Drop the time of day, which would make every text distinct."""
    if (pc.max(pc.binary_length(texts)).as_py() or 0) < _SHORTEST_TIMESTAMP:
        return texts
    return pc.replace_substring_regex(texts, r"(\d)[T ]\d\d?:\d\d.*", r"\1")
