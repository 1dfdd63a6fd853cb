"""Tell how well a figure's period answers the one that was asked for."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from warehouse_crawler.language.spans import Span, span_of

SAME = 1.0
EQUIVALENT = 0.9  # another name for it: Sep-2019 for T3 2019, in a quarterly table
STRADDLING = 0.7  # 2018/19 for 2019
MATCHING = 0.5  # any better fit counts as the period that was asked for
PARTLY = 0.45  # one holds the other
UNDATED = 0.25  # an undated figure may be the one, and a figure of another period is not
RUN_OF_YEARS = 800  # days: longer than the two years that a financial year touches
_OVER_A_QUARTER = 100  # days: a period of fewer is at most a quarter, which has up to 92


def order(period: str) -> tuple[date, int, str]:
    """Sort by the last day; a year comes after its own last month, but a run of years before."""
    span = span_of(period)
    if span is None:
        return date.min, 0, period
    return span.end, span.days if span.days < RUN_OF_YEARS else 0, period


def years(period: str) -> list[str]:
    span = span_of(period)
    return [str(span.start.year), str(span.end.year)] if span else []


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


def runs_over(asked: Sequence[str], held: Sequence[str]) -> list[bool]:
    """Tell which periods run from the first to the last of several that were asked for."""
    spans = list(filter(None, map(span_of, asked)))
    if len(spans) <= 1:
        return [False] * len(held)
    whole = min(span.start for span in spans), max(span.end for span in spans)
    return [span is not None and span[:2] == whole for span in map(span_of, held)]


def _fit(wanted: Span, held: Span, alone: bool) -> float:
    """*alone* says that the table has no other period of that length in the one wanted."""
    if wanted[:2] == held[:2]:
        return SAME
    if min(wanted.days, held.days) > RUN_OF_YEARS:  # by how far the two runs overlap
        starts, lasts = sorted((wanted.start, held.start)), sorted((wanted.end, held.end))
        return max(0.0, STRADDLING * ((lasts[0] - starts[1]) / (lasts[1] - starts[0])))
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
    closes_a_quarter = held.days < _OVER_A_QUARTER and wanted.end == held.end
    return EQUIVALENT if on_an_edge or closes_a_quarter else PARTLY
