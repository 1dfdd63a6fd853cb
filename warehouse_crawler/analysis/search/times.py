"""Tell how well a figure's period answers the one that was asked for."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.analysis.search import lexicon
from warehouse_crawler.core.text import fold
from warehouse_crawler.language.periods import find_periods

SAME = 1.0
EQUIVALENT = 0.9  # another name for it: Sep-2019 for T3 2019, in a quarterly table
STRADDLING = 0.7  # 2018/19 for 2019
MATCHING = 0.5  # any better fit counts as the period that was asked for
PARTLY = 0.45  # one holds the other
UNDATED = 0.25  # an undated figure may be the one, and a figure of another period is not
RUN_OF_YEARS = 800  # days: longer than the two years that a financial year touches
_PERIOD = re.compile(r"(\d{4})(?:/(\d{2,4})|-([QSW])(\d+)|-(\d\d)(?:-(\d\d))?)?")
_LETTERS = re.compile(r"\b[a-z]{2,}\b")
_PRICE_BASE = re.compile(
    r"\b(?:base(?: 100)?(?: en| in)?|constants?|chained|euros(?: de)?) \d{4}\b"
    r"|\b\d{4}(?: ?= ?100| (?:constant|prices|dollars)\b)"
)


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
            end = int(last) if len(last) == 4 else year + 1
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


def order(period: str) -> tuple[date, int, str]:
    """Sort by the last day; a year comes after its own last month, but a run of years before."""
    span = span_of(period)
    if span is None:
        return date.min, 0, period
    return span.end, span.days if span.days < RUN_OF_YEARS else 0, period


def years(period: str) -> list[str]:
    span = span_of(period)
    return [str(span.start.year), str(span.end.year)] if span else []


def _if_dating(word: re.Match[str]) -> str:
    """Blank other words: to a table's reader, "released in 2016" dates the file, not a figure."""
    return word[0] if word[0] in lexicon.kind("time") | lexicon.kind("dating") else "x"


def asked_in(text: str) -> list[str]:
    """Return the periods that a sentence names. Two years also name the run between them."""
    dates = _LETTERS.sub(_if_dating, _PRICE_BASE.sub(" ", fold(text)))
    dates = re.sub(r"x(?:\W+x\b)+", "x", dates)
    periods = [str(period) for period in find_periods(dates)[0] if period.year]
    plain = sorted(int(period) for period in periods if period.isdigit())
    if len(plain) == 2:
        first, last = plain
        periods.append(f"{first}/{last % 100:02}" if last == first + 1 else f"{first}/{last}")
    return [period for period in periods if span_of(period)]


def fits(asked: Sequence[str], held: Sequence[str]) -> list[float]:
    """Rate each period of one table, from 0 to 1. What one means depends on the others."""
    rates = [0.0 if period else UNDATED for period in held]
    for wanted in filter(None, map(span_of, asked)):
        first, last = str(wanted.start.year - 1), str(wanted.end.year + 1)
        near = {
            at: span
            for at, period in enumerate(held)
            if (first <= period[:4] <= last or "/" in period) and (span := span_of(period))
        }
        inside = [span.days // 20 for span in near.values() if wanted.holds(span)]
        for at, span in near.items():
            rates[at] = max(rates[at], _fit(wanted, span, inside.count(span.days // 20) == 1))
    return rates


def _fit(wanted: Span, held: Span, alone: bool) -> float:
    """*alone* says that the table has no other period of that length in the one wanted."""
    if wanted[:2] == held[:2]:
        return SAME
    if wanted.straddles:  # 2018/19 is often headed "2019" or "June 2019"
        ends = wanted.holds(held) and held.end.year == wanted.end.year
        return (STRADDLING if ends else PARTLY) if wanted.holds(held) else 0.0
    if wanted.holds(held):
        if wanted.days > RUN_OF_YEARS:
            return UNDATED
        return EQUIVALENT if alone else PARTLY + 0.02 * (held.end.month == wanted.end.month)
    if not held.holds(wanted):
        return 0.0
    if held.straddles:
        return STRADDLING if wanted.end.year == held.end.year else STRADDLING - 0.1
    if held.days > RUN_OF_YEARS:
        return PARTLY if wanted.end.year == held.end.year else UNDATED
    on_an_edge = wanted.days == 1 and wanted.start in (held.start, held.end)
    closes_a_quarter = held.days < 100 and wanted.end == held.end
    return EQUIVALENT if on_an_edge or closes_a_quarter else PARTLY
