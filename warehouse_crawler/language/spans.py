"""A period, the days that it covers, and how the periods of several labels join into one."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

_PERIOD = re.compile(r"(\d{4})(?:/(\d{2,4})|-([QSW])(\d+)|-(\d\d)(?:-(\d\d))?)?")
MONTHS = 12  # in a year
SHORTEST_MONTH = 28  # days
WEEKS = 52  # in most years
YEAR_DIGITS = 4  # of a year written in full, unlike the end of 2019/20
Moment = tuple[int, int, int]  # year, month and day


class Span(NamedTuple):
    """The first and last days of a period."""

    start: date
    end: date
    straddles: bool = False  # a financial or school year

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


def _months(year: int, first: int, last: int) -> Span:
    return Span(date(year, first, 1), date(year, last, monthrange(year, last)[1]))


@lru_cache(maxsize=100_000)
def span_of(period: str) -> Span | None:
    """Return the days of a normalised period: ``2020-Q1``, ``2019/20`` or ``2020-02/2020-04``."""
    if not (found := _PERIOD.fullmatch(period)):
        first, _, last = period.partition("/")
        start, end = (span_of(first), span_of(last)) if last else (None, None)
        return Span(start.start, end.end) if start and end and start.start <= end.end else None
    year, (last, letter, nth, month, day) = int(found[1]), found.groups()[1:]
    try:
        if last:
            final = int(last) if len(last) == YEAR_DIGITS else year + 1
            return Span(date(year, 1, 1), date(final, 12, 31), final == year + 1)
        if letter == "W":
            monday, sunday = (date.fromisocalendar(year, int(nth), day) for day in (1, 7))
            return Span(monday, sunday)
        if letter:
            length = 3 if letter == "Q" else 6
            return _months(year, (int(nth) - 1) * length + 1, int(nth) * length)
        if day:
            return Span(date(year, int(month), int(day)), date(year, int(month), int(day)))
        return _months(year, int(month or 1), int(month or 12))
    except ValueError:
        return None


def end_of(period: str) -> Moment:
    """Return the last day of a normalised period, for ordering; zeros if it is none."""
    span = span_of(period)
    return (span.end.year, span.end.month, span.end.day) if span else (0, 0, 0)


# From the coarsest to the finest. "D14" is a day of a month that another label names.
_GRAINS = {"S": "half", "Q": "quarter", "": "month", "W": "week", "D": "day"}
_FINENESS = {grain: at for at, grain in enumerate(("year", *_GRAINS.values()))}
_NAMED_RUNS = {
    (1, 12): "", (1, 6): "-S1", (7, 12): "-S2",
    (1, 3): "-Q1", (4, 6): "-Q2", (7, 9): "-Q3", (10, 12): "-Q4",
}  # fmt: skip
_YEAR_LENGTHS = (365, 366)


class Period(NamedTuple):
    """A year and a part of it. A label may give only one: ``2023`` above ``Q3``."""

    year: str = ""  # "2023", or a span: "2022/23"
    part: str = ""  # "Q3", "07", "07-14", "S1" or "W05"
    first: str = ""  # where a run that ends with the part begins: "02", or "2019-11"
    stated: Span | None = None  # its days, where the name does not tell them

    def __str__(self) -> str:
        if "/" in self.year or self.part[:1] in ("", "D"):  # nothing places the part in a year
            return self.year
        if not self.year or not self.first:
            return f"{self.year}-{self.part}" if self.year else ""
        run = self._run()
        span = span_of(run)
        if span is None or span.start.day > 1 or (span.end + timedelta(1)).day > 1:
            return run
        if span.start.year < span.end.year:
            return str(years(span.start.year, span.end.year)) if span.days in _YEAR_LENGTHS else run
        name = _NAMED_RUNS.get((span.start.month, span.end.month))
        return run if name is None else self.year + name

    def _run(self) -> str:
        first = self.first
        if not first[:YEAR_DIGITS].isdigit() or len(first) < YEAR_DIGITS:
            first = f"{int(self.year) - (first > self.part)}-{first}"
        return f"{first}/{self.year}-{self.part}"

    @property
    def grain(self) -> str:
        """``year``, ``half``, ``quarter``, ``month``, ``week`` or ``day``."""
        if not self.part:
            return "year"
        return "day" if "-" in self.part else _GRAINS[self.part.rstrip("0123456789")]

    @property
    def fineness(self) -> int:
        return _FINENESS[self.grain]

    @property
    def number(self) -> int:
        """The part's place in its year; for a day, that of its month."""
        return int(self.part.lstrip("SQWD")[:2] or 0)

    @property
    def span(self) -> Span | None:
        is_run = self.first and self.year.isdigit()
        return self.stated or span_of(self._run() if is_run else str(self))


NO_PERIOD = Period()


def years(first: int, last: int) -> Period:
    if first == last:
        return Period(str(first))
    return Period(f"{first}/{last % 100:02}" if last == first + 1 else f"{first}/{last}")


def part_of(grain: str, number: int) -> str:
    """``quarter`` and 3 give ``Q3``."""
    letter = next(letter for letter, each in _GRAINS.items() if each == grain)
    return f"{letter}{number}" if letter in ("S", "Q") else f"{letter}{number:02}"


def covering(period: Period, cover: str) -> Period:
    """Widen a day or a month to the ``week_ending``, ``year_ending``... that it stands for."""
    span = period.span
    if period.first or period.grain not in ("day", "month"):
        return period
    if cover.startswith("week"):
        if span is None or period.grain != "day":
            return period
        other = span.end + timedelta(-6 if cover == "week_ending" else 6)
        return period._replace(stated=Span(min(span.end, other), max(span.end, other)))
    length = MONTHS if cover == "year_ending" else 3
    first = f"{(period.number - length) % MONTHS + 1:02}"
    run = Period(period.year, period.part[:2], first)
    if span and (span.end + timedelta(1)).day > 1 and length == MONTHS:  # as to 5 April
        start = date(span.end.year - 1, span.end.month, 1) + timedelta(span.end.day)
        return years(start.year, span.end.year)._replace(stated=Span(start, span.end))
    return run


def combine(periods: Iterable[Period]) -> Period:
    """Join what several labels say, from the outermost to the nearest, which wins."""
    found = NO_PERIOD
    for each in periods:
        found = _joined(found, each) if found != NO_PERIOD else each
    return found


def _joined(outer: Period, inner: Period) -> Period:
    week, day = (outer, inner) if outer.grain == "week" else (inner, outer)
    if week.grain == "week" and day.grain == "day" and day.stated:
        # The first week of a year may begin in December, and the last may end in January.
        middle = day.stated.start + timedelta(3)
        turn = round((middle.timetuple().tm_yday / 7 - week.number) / WEEKS)
        return Period(week.year or str(middle.year + turn), week.part, stated=day.stated)
    if inner.year and outer.year and inner.year != outer.year:
        return inner
    if {outer.grain, inner.grain} == {"month", "day"} and "D" in outer.part + inner.part:
        month, of_month = sorted((outer.part, inner.part))
        return Period(inner.year or outer.year, f"{month}-{of_month[1:]}")
    finer = outer if outer.fineness > inner.fineness or inner == NO_PERIOD else inner
    if finer.part.startswith("D") and outer.part and inner.part:  # a day of the week
        finer = outer if finer is inner else inner
    return finer._replace(year=inner.year or outer.year)
