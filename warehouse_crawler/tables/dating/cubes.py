"""The periods of a cube, from its dimensions of time or else from its title."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.formats.cube import Component
from warehouse_crawler.formats.support.columns import well_formed
from warehouse_crawler.language import Language
from warehouse_crawler.language.periods import find_periods, names_time, period_hint, period_in
from warehouse_crawler.language.spans import NO_PERIOD, Period, combine
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import table_period
from warehouse_crawler.tables.dating.dated import UNDATED, Dated, as_columns, dated
from warehouse_crawler.tables.dating.lines import TRIED, Line

# Unless a file says otherwise, a code such as 2011-12 is December, not two years.
_IN_CODES = "months"


class _Dimension:
    """A dimension, read as a line of periods. Of a code and its label, the fuller one counts."""

    def __init__(self, component: Component, language: Language) -> None:
        self.component, self._language = component, language
        codes, name = component.codes or (), component.name or component.id
        self.is_named = names_time(name_words(name), language)
        self._hint = _IN_CODES
        if codes and not component.periods:
            self._hint = period_hint(map(self._label, codes)) or period_hint(codes)
        codes = codes[:TRIED]
        alone = {self._label(code): self._alone(code) for code in codes}
        self._line = Line(alone, [name], language)
        found = [
            period
            for code in codes
            if self.is_named or find_periods(self._label(code), "", language)[1]
            if (period := self.period(code)) != NO_PERIOD
        ]
        is_time = len(found) > len(codes) / 2 and not self._line.is_other
        self.sample = found[0] if is_time else NO_PERIOD

    def _label(self, code: str) -> str:
        return well_formed(self.component.labels.get(code) or code).strip()

    def _alone(self, code: str) -> Period:
        code = self.component.periods.get(code, code)
        found = [period_in(text, self._hint, self._language) for text in (code, self._label(code))]
        return max(found, key=lambda each: (bool(each.year), bool(each.part), len(each.year)))

    def period(self, code: str) -> Period:
        alone = self._alone(code)
        if self.component.meaning == "time" and alone.year:  # the format says how long it is
            return alone
        return self._line.period(self._label(code), alone)


class CubePeriods:
    """Dates the observations of a cube. It marks the dimensions that do so as meaning time."""

    def __init__(self, components: Sequence[Component], context: Context) -> None:
        read = {
            at: _Dimension(each, context.language)
            for at, each in enumerate(components)
            if each.meaning == "time" or (each.role == "dimension" and not each.meaning)
        }
        years = [each for each in read.values() if each.sample.year]
        parts = {e.sample.grain: e for e in read.values() if e.sample.part and not e.sample.year}
        chosen = list(parts.values())
        if years and not any(each.meaning == "time" for each in components):
            chosen.append(max(reversed(years), key=lambda each: each.is_named))
        for each in chosen:
            each.component.meaning = "time"
        self._used = {at: each for at, each in read.items() if each.component.meaning == "time"}
        self._table = table_period(context, has_years=bool(self._used))

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array]:
        """Return the columns of a batch that date its rows, given a column for each component."""
        codes = [columns[at].fill_null("") for at in self._used] or [pa.repeat("", len(columns[0]))]
        coded = pc.binary_join_element_wise(*codes, "\n").dictionary_encode()
        return as_columns(list(map(self._of_row, coded.dictionary.to_pylist())), coded.indices)

    def _of_row(self, codes: str) -> tuple[str | None, ...]:
        pairs = zip(self._used.values(), codes.split("\n"), strict=False)
        own = combine(each.period(code) for each, code in pairs)
        return dated(Dated(own, True), UNDATED, self._table)
