"""The periods of a flat table, from its columns of dates and from the names of its measures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import DIMENSIONS
from warehouse_crawler.language.periods import (
    YEAR,
    find_periods,
    is_fiscal,
    is_year,
    names_time,
    period_hint,
    period_in,
    says_more_of_time,
)
from warehouse_crawler.language.spans import NO_PERIOD, Period, combine
from warehouse_crawler.language.words import name_words, plain
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import of_edition, table_period
from warehouse_crawler.tables.dating.axes import AxisPeriods
from warehouse_crawler.tables.dating.dated import KEYS, UNDATED, Dated, as_columns, dated
from warehouse_crawler.tables.dating.lines import (
    TRIED,
    UNREAD,
    Line,
    about_table,
    foreign_months,
    numeral,
    opening_part,
)
from warehouse_crawler.tables.labels import Label, LabelColumn

_MOST_MISSES = 0.25  # of a column's texts; a column of periods may also hold totals and notes
_REMEMBERED = 50_000  # dates, which recur from batch to batch
_ENDS_IN_YEAR = re.compile(rf"(\D*[^\W\d_])[ _]({YEAR})")
_SHORTEST_TIMESTAMP = 14  # characters, as in "1/2/2020 10:00"


class _Column:
    """A column of labels, read as a line of periods."""

    def __init__(self, column: LabelColumn, context: Context) -> None:
        self.at, self._column, self._context = column.at, column, context
        self.header, self.size = column.header, len(column.texts)
        language = context.language
        self.is_named = names_time(column.name, language)
        texts = column.texts[:TRIED]
        self.is_fiscal = any(is_fiscal(text, language) for text in (column.header, *texts[:1]))
        self._hint = period_hint(column.texts)
        self._changes: dict[str, Period] = {}
        self.periods: list[Period] = []
        self.needs_order = False  # some labels lean on those above them
        self.mentions = False  # its labels name periods, perhaps among other words
        self.is_unread = self.may_count = False
        are_numerals = len(texts) > 2 and all(numeral(text) is not None for text in texts[:3])
        is_open = self.is_named or are_numerals
        if len(texts) < TRIED:
            alone = {text: self._alone(text) for text in texts}
            is_open = is_open or bool(foreign_months(alone, language))
            mentioned = {each for each in alone.values() if each.year}
            self.mentions = len(mentioned) >= max(2, (1 - _MOST_MISSES) * len(texts))
        if not is_open and sum(map(self._may_date, texts[:4])) < min(len(texts), 2):
            return
        self._read(texts)
        self.is_unread = self._line.is_unread or language.equals("periods.partial", column.name)
        self.may_count = self._line.may_count
        if self._line.is_other or (language.has("columns.code", column.name) and not self.is_named):
            return
        self._date_changes(texts)
        dates = (text for text in texts if is_open or text in self._changes or self._may_date(text))
        found = list(map(self.period, dates))
        found = [each for each in found if each != NO_PERIOD]
        years = sum(bool(each.year) for each in found)
        short = sum(numeral(text) is not None for text in texts)
        self.needs_order = 0 < years < len(found) or bool(years and short and years < len(texts))
        if len(found) >= (1 - _MOST_MISSES) * len(texts):
            self.periods = found
        elif (self.is_named and len(found) > 1) or (years > 1 and 2 * years >= len(texts)):
            self.is_unread = True  # too few of its labels are periods for it to date the rows

    def _date_changes(self, texts: Sequence[str]) -> None:
        """Give "Change 2016/2015" the one period of its column that is in the later year."""
        language = self._context.language
        changes = [text for text in texts if language.has("periods.change", plain(text))]
        others = {self.period(text) for text in texts if text not in changes} if changes else ()
        for text in changes:
            year = max(re.findall(YEAR, text), default="")
            if len(found := [each for each in others if year and each.year == year]) == 1:
                self._changes[text] = found[0]

    @property
    def says_more(self) -> bool:
        """Whether some of its labels also say what the figures are."""
        return bool(self._changes)

    def _may_date(self, text: str) -> bool:
        language = self._context.language
        is_packed = is_year(text[:4]) and text[-1].isdigit() and len(text) <= len("2023-07")
        return (
            is_packed or text in self._column.dates or find_periods(text, self._hint, language)[1]
        )

    def _read(self, texts: Sequence[str]) -> None:
        alone = {text: self._alone(text) for text in texts}
        about = about_table(self._context)
        self._line = Line(alone, [self._column.header], self._context.language, about)

    def settle(self, texts: Sequence[str]) -> None:
        """Read the line again from unbroken rows: every third month of a sample looks quarterly."""
        self._hint = self._hint or period_hint(texts)
        self._read(list(dict.fromkeys((*texts[:TRIED], *self._column.texts[:TRIED]))))

    def _alone(self, text: str) -> Period:
        if stored := self._column.dates.get(text):
            return Period(stored[:4], stored[5:10])
        return period_in(text, self._hint, self._context.language)

    def period(self, text: str) -> Period:
        return self._changes.get(text) or self._line.period(text, self._alone(text))

    @property
    def has_years(self) -> bool:
        return 2 * sum(bool(each.year) for each in self.periods) > len(self.periods)

    @property
    def fineness(self) -> int:
        return sorted(each.fineness for each in self.periods)[len(self.periods) // 2]


class FlatPeriods:
    """Which columns date the rows of a flat table, and what period each measure has.

    ``columns`` has every column that gives only a period or a part of one, and ``labels`` each
    measure's header with the period that it was found to name.
    """

    def __init__(
        self, labels: Sequence[LabelColumn], measures: Mapping[int, Label], context: Context
    ) -> None:
        read = [_Column(each, context) for each in labels if each.texts]
        lines = [each for each in read if each.periods]
        self.columns = [each.at for each in lines]
        self._telling = next((each for each in lines if each.says_more), None)
        self._language = context.language
        whole = [each for each in lines if each.has_years]
        whole = _best_first(whole, context)
        parts = list({each.fineness: each for each in lines if not each.has_years}.values())
        paths = [[label] for label in measures.values()]
        axis = AxisPeriods(paths, context, beside_years=len(lines) == 1 and not lines[0].fineness)
        self._measures = dict(zip(measures, axis.dated, strict=True))
        self.labels = {at: path[0] for at, path in zip(measures, axis.paths, strict=True)}
        years = [each for each in axis.dated if each.period.year]
        is_wide = any(each.is_exact for each in years) or len(years) > len(measures) / 2
        if (
            whole
            and years
            and (True, len(set(whole[0].periods))) > max(each.rank for each in years)
        ):
            is_wide = False  # the header names forecasts or bases, and each row has its date
        self._used = [] if is_wide else whole[:1] + sorted(parts, key=lambda each: each.fineness)
        if is_wide and not whole:
            self.labels = _without_years(self.labels, self._measures)
        self._opening = opening_part(parts[0].periods) if len(parts) == 1 else ""
        if whole and (whole[0].fineness or "/" not in whole[0].periods[0].year):
            self._opening = ""  # each row names its own calendar year
        sizes = Counter(len(each.texts) for each in labels)  # codes have as many names beside them
        may_count = any(each.may_count and sizes[each.size] == 1 for each in read)
        is_unread = any(each.is_unread for each in read) or bool(may_count and whole)
        self._doubt = UNREAD if is_unread else _rivals(whole)
        is_annual = len(self._used) == 1 and not self._used[0].fineness
        self._last_year = max(e.year for e in self._used[0].periods) if is_annual else ""
        self._is_settled = False
        self._of_row = lru_cache(_REMEMBERED)(self._read_row)
        corner = [each.header for each in labels if each.at not in self.columns]
        self._table = table_period(context, corner[:1], bool(years or whole))
        if years and not (whole or self._table.period.year):
            self._table = of_edition(context, years) or self._table
        own_parts = sum(bool(each.period.part and not each.period.year) for each in axis.dated)
        # Only a cross table can join a period that is split between rows and columns.
        self._is_split = bool((own_parts > 1 and whole) or (years and parts and not whole))
        self.is_crossed = self._is_split or axis.may_count or any(each.needs_order for each in read)
        self.is_crossed |= not (whole or years) and any(each.mentions for each in read[:1])

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that date it."""
        own = self._measures[at]
        row = UNDATED if own.period.year else Dated(doubt=self._doubt)
        fields = dict(zip(KEYS, dated(row, own, self._table), strict=True))
        if self._is_split and own.period != NO_PERIOD:
            return fields | {
                "doubt": "period: a part of it is in the row, and a part in the header"
            }
        return dict.fromkeys(KEYS) if self._used and fields["doubt"] else fields

    def dimensions(self, columns: Sequence[pa.Array]) -> pa.Array | None:
        """Return as a member each label that says more than its period: "Change 2016/2015"."""
        if (line := self._telling) is None:
            return None

        def members(text: str) -> list[tuple[str, str]]:
            is_change = self._language.has("periods.change", plain(text))
            return [(line.header or "row", text)] if is_change else []

        return arrays.mapped(columns[line.at].fill_null(""), members, DIMENSIONS)

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array]:
        """Return the columns of a batch that date its rows."""
        if not self._used:
            return {}
        texts = [_without_time(columns[each.at]).fill_null("") for each in self._used]
        if not self._is_settled:
            for line, each in zip(self._used, texts, strict=True):
                line.settle([text for text in pc.unique(each).to_pylist() if text])
            self._is_settled = True
        coded = pc.binary_join_element_wise(*texts, "\n").dictionary_encode()
        return as_columns(list(map(self._of_row, coded.dictionary.to_pylist())), coded.indices)

    def _read_row(self, joined: str) -> tuple[str | None, ...]:
        texts = joined.split("\n")
        period = combine(line.period(text) for line, text in zip(self._used, texts, strict=True))
        is_more = not period.part and says_more_of_time(texts[0], self._language)
        own = Dated(
            period,
            True,
            self._doubt or (UNREAD if is_more else ""),
            opening=self._opening if period.part else "",
            variety=max(len(set(line.periods)) for line in self._used),
            last_year=self._last_year,
            is_fiscal=any(line.is_fiscal for line in self._used),
        )
        return dated(own, UNDATED, self._table)


def _without_years(labels: Mapping[int, Label], dates: Mapping[int, Dated]) -> dict[int, Label]:
    """Take the year out of headers that differ by it alone: "Visits 2020", "Visits 2021"."""
    rests = {
        at: found[1]
        for at, label in labels.items()
        if not label.only_period and not dates[at].doubt
        if (found := _ENDS_IN_YEAR.fullmatch(label.text)) and found[2] == str(dates[at].period)
    }
    times = Counter(rests.values())
    return {
        at: label._replace(text=rests[at]) if at in rests and times[rests[at]] > 1 else label
        for at, label in labels.items()
    }


def _best_first(columns: Sequence[_Column], context: Context) -> list[_Column]:
    """The finest comes first, unless it has other years than one that is just called "Year"."""
    bare = (each for each in columns if names_time(name_words(each.header), context.language, True))
    years = {int(period.year[:4]) for each in bare for period in each.periods if period.year}

    def is_apart(column: _Column) -> bool:
        own = [int(each.year[:4]) for each in column.periods if each.year]
        misses = sum(years.isdisjoint((year - 1, year, year + 1)) for year in own)
        return misses > _MOST_MISSES * len(own)

    return sorted(columns, key=lambda each: (not each.is_named, is_apart(each), -each.fineness))


def _rivals(whole: Sequence[_Column]) -> str:
    """Return a doubt if the two best columns of dates are as good as each other, and differ."""
    if len(whole) < 2:
        return ""
    first, second = whole[:2]
    are_alike = (first.is_named, first.fineness) == (second.is_named, second.fineness)
    if not are_alike or second.size == 1 or set(first.periods) == set(second.periods):
        return ""
    return f"it is taken from “{first.header}”, but “{second.header}” has other dates"


def _without_time(texts: pa.Array) -> pa.Array:
    """Drop the time of day, which would make every text distinct."""
    if (pc.max(pc.binary_length(texts)).as_py() or 0) < _SHORTEST_TIMESTAMP:
        return texts
    return pc.replace_substring_regex(texts, r"(\d)[T ]\d\d?:\d\d[^/]*$", r"\1")
