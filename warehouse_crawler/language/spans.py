"""The days that a normalised period covers."""

from __future__ import annotations

import re
from calendar import monthrange
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_PERIOD = re.compile(r"(\d{4})(?:/(\d{2,4})|-([QSW])(\d+)|-(\d\d)(?:-(\d\d))?)?")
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
    if not (found := _PERIOD.fullmatch(period)):
        return None
    year, (last, letter, nth, month, day) = int(found[1]), found.groups()[1:]
    try:
        if last:
            end = int(last) if len(last) == YEAR_DIGITS else year + 1
            return Span(date(year, 1, 1), date(end, 12, 31), end == year + 1)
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
