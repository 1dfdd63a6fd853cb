"""Join what a figure's row, its column and its table say of time, and write it into a batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from warehouse_crawler.language import Language
from warehouse_crawler.language.periods import has_loose_dates, says_more_of_time
from warehouse_crawler.language.spans import MONTHS, NO_PERIOD, Period, Span, combine, covering
from warehouse_crawler.tables.dating.lines import NO_COVER, UNREAD, Cover

KEYS = ("period", "period_start", "period_end", "doubt")
_LONGEST_YEARS = 2 * 366  # days; the bounds of 2022/23 where its months are not stated
_QUOTED = 80  # characters
_YEAR = 365  # days
_MID_YEAR = "07"
_TWO_YEARS = len("2022/23")


class Dated(NamedTuple):
    """What one path, or the text around a table, says of time."""

    period: Period = NO_PERIOD
    is_exact: bool = False  # a label gives the period and nothing else
    doubt: str = ""
    opening: str = ""  # the first part of an axis whose parts run over a new year: "04"
    is_annual: bool = False  # a whole year among its months or quarters
    cover: Cover = NO_COVER  # the day on which years end or are counted, where that is stated
    is_aside: bool = False  # its heading speaks of births, buildings or publication
    variety: int = 0  # how many periods its axis has
    last_year: str = ""  # the latest on its axis, if that has only whole years
    part: Period = NO_PERIOD  # that a title names apart from any year: "first quarter"
    unread: str = ""  # a title or a sheet's name that speaks of a part of a year in another way
    is_passing: bool = False  # a label mentions it among other words, as few on its axis do
    is_sole: bool = False  # every path of its axis has a label that is just this period
    is_fiscal: bool = False  # its words speak of a financial year

    @property
    def rank(self) -> tuple[bool, int]:
        """Of two paths that each name a period, the one of higher rank dates the figure."""
        return self.is_exact, self.variety


UNDATED = Dated()


def dated(row: Dated, column: Dated, table: Dated) -> tuple[str | None, ...]:
    """Return a figure's KEYS.

    A label that is only a period outranks one that mentions it, and both outrank the title.
    """
    row, column = _unless_aside(row, column, table), _unless_aside(column, row, table)
    lesser, greater = (column, row) if row.rank > column.rank else (row, column)
    if greater.is_exact and greater.period.span and greater.period.part and not lesser.is_exact:
        lesser = UNDATED  # a date among other words does not alter a label that is a whole date
    period, doubt = combine((lesser.period, greater.period)), row.doubt or column.doubt
    if lesser.period.year and greater.period.year and lesser.variety > 1:
        period = greater.period if greater.period.part else period
        if lesser.is_exact and lesser.period.year != greater.period.year:
            doubt = doubt or "both the rows and the columns are periods"
    doubt = "" if period.part and doubt == UNREAD else doubt
    opening = row.opening or column.opening
    if not period.year:
        period, doubt = _in_table(period, table.period, opening, row, column), doubt or table.doubt
    elif opening and period.year.isdigit():
        doubt = doubt or _two_years(period)
    if "/" in period.year and period.part:
        if opening and len(period.year) == _TWO_YEARS and period.grain != "quarter":
            period = period._replace(year=str(int(period.year[:4]) + (period.part < opening)))
        else:
            doubt = doubt or f"nothing says which year of {period.year} its {period.grain} is in"
    elif opening and not (table.period.part or row.period.year or column.period.year):
        doubt = doubt or _two_years(period)
    if not period.year:
        return (None,) * len(KEYS)
    doubt = doubt or _of_fiscal_year(period, row, column, table)
    if doubt == _two_years(period) and any(each.is_fiscal for each in (row, column, table)):
        period = _in_fiscal_year(period, opening)
    if row.is_exact and row.variety == 1 and greater is row:
        period, doubt = _against_title(period, table.period, doubt)
    elif column.is_sole and not row.period.year:
        doubt = _against_title(period, table.period, doubt, "column")[1]
    if row.is_passing and row.period.year and not (period.part or column.period.year):
        doubt = doubt or _in_passing(period, table.period)
    if period.year.isdigit() and not period.part:
        period, unsure = _narrowed(period, row, column, table)
        doubt = doubt or unsure
    span = _days(period, next((e.cover for e in (column, row, table) if e.cover[0]), NO_COVER))
    span = span or period.span
    doubt = doubt or ("" if span else f"the calendar has no {period}")
    start, end = (span.start.isoformat(), span.end.isoformat()) if span else (None, None)
    return str(period), start, end, f"period: {doubt}" if doubt else None


def doubt_of(text: str, language: Language, is_narrowed: bool = False) -> str:
    """Return a doubt if the period that was read from a text is not all that it says of time.

    *is_narrowed*: the part of a year that it names will be joined to its year.
    """
    if has_loose_dates(text, language):
        return f"“{text[:_QUOTED]}” names several years, which may be no span"
    is_more = not is_narrowed and says_more_of_time(text, language)
    return f"“{text[:_QUOTED]}” names a part of a year that was not read" if is_more else ""


def _unless_aside(own: Dated, other: Dated, table: Dated) -> Dated:
    """A year of birth dates a figure only if nothing else does."""
    if not own.is_aside:
        return own
    if other.period.year or table.period.year.isdigit():
        return UNDATED
    return own._replace(doubt=f"{own.period} may date something other than the figure")


def _against_title(own: Period, table: Period, doubt: str, line: str = "row") -> tuple[Period, str]:
    """One period on every line dates the whole table, as its title does, so the two must agree."""
    inner, outer = own.span, table.span
    if not (inner and outer) or inner.holds(outer):
        return own, doubt
    if outer.holds(inner) and outer.days <= _LONGEST_YEARS:
        # A column such as "Period end" names only the last month of the title's quarter.
        return (table if table.part and inner.end == outer.end else own), doubt
    return own, doubt or f"every {line} says {own}, but the text around the table says {table}"


def _of_fiscal_year(period: Period, *sources: Dated) -> str:
    """A quarter or a half is read as the calendar's, which that of a financial year may not be."""
    ends = {each.cover[1].number for each in sources if each.cover[0] == "year_ending"}
    is_fiscal = ends != {MONTHS} if ends else any(each.is_fiscal for each in sources)
    if is_fiscal and period.grain in ("quarter", "half"):
        return f"{period} may be a {period.grain} of a financial year, and so of other months"
    return ""


def _in_fiscal_year(period: Period, opening: str) -> Period:
    """A financial year is mostly named after the calendar year that has most of its months."""
    if period.grain != "month":
        return period
    shift = (period.part < opening) - (opening >= _MID_YEAR)
    return period._replace(year=str(int(period.year) + shift))


def _in_passing(period: Period, table: Period) -> str:
    return "" if period.year == table.year else f"the row only mentions {period}"


def _narrowed(year: Period, row: Dated, column: Dated, table: Dated) -> tuple[Period, str]:
    """Give a bare year the months that the title names, unless other labels name their own."""
    part, title = table.part, table.period
    last_years = {row.last_year, column.last_year} - {""}
    if (row.period.year or column.period.year) and not last_years:
        return year, ""
    if title.part and title.year in last_years:  # "January to June 2020" over 2019 and 2020
        part = (
            title._replace(first=title.first.split("-")[-1]) if title.grain != "day" else NO_PERIOD
        )
    if table.unread and last_years and not (row.cover[0] or column.cover[0] or table.cover[0]):
        return year, f"“{table.unread[:_QUOTED]}” may narrow {year} to a part of it"
    period = part._replace(year=year.year)
    is_stated = part is table.part and table.is_exact
    # A year is often counted in December, and a run of twelve months only says when years begin.
    is_year_end = (part.part, part.first) == ("12", "") and not is_stated
    if not period.span or period.span.days >= _YEAR or is_year_end:
        return year, ""
    is_clear = is_stated or (part is table.part and (part.grain != "month" or not last_years))
    return period, "" if is_clear else f"only the title says that {year} stands for {period}"


def _two_years(period: Period) -> str:
    return f"the labels run over a new year, and only {period.year} is named"


def _in_table(own: Period, table: Period, opening: str, row: Dated, column: Dated) -> Period:
    """Give a figure whose labels name no year that of its table."""
    if not own.part:
        is_annual = (row.is_annual or column.is_annual) and not table.first
        return Period(table.year) if is_annual else table
    if own.part.startswith("D"):
        return combine((table, own))
    if table.first and table.span and table.span.start.year < table.span.end.year:
        return own._replace(year=f"{table.span.start.year}/{table.year[2:]}")
    if opening and table.part and table.year.isdigit():  # the title names the last of the parts
        return own._replace(year=str(int(table.year) - (own.part >= opening)))
    return own._replace(year=table.year)


def _days(period: Period, cover: Cover) -> Span | None:
    span, (kind, day) = period.span, cover
    if not (span and kind) or period.part or period.stated or len(period.year) > _TWO_YEARS:
        return span
    last = day._replace(year=str(span.end.year))
    if kind == "at":
        return span if span.straddles else last.span
    return covering(last, kind).span


def as_columns(found: Sequence[tuple[str | None, ...]], at: pa.Array) -> dict[str, pa.Array]:
    """Return the columns of a batch, given the distinct results of `dated` and each row's index."""
    columns = {key: [each[n] for each in found] for n, key in enumerate(KEYS)}
    return {key: pa.array(each, pa.string()).take(at) for key, each in columns.items() if any(each)}
