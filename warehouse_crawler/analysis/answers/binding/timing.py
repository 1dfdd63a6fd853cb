"""Choose, among the periods of a run, the one that is asked for or those that make it up."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from warehouse_crawler.analysis.observations import When
from warehouse_crawler.language import plans
from warehouse_crawler.language.spans import Span, span_of

DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "half": 182.62, "year": 365.25}
# What it costs to take a period that is not the very one: a week that ends on another weekday or
# a day that stands for its year; a fiscal year for a calendar one; the parts for the whole.
NEAR, SHIFTED, IN_PARTS = 0.1, 0.6, 0.9
ALIKE = 0.1  # periods whose lengths differ by a smaller share are of one kind
LONGEST_BREAK = 3  # days between parts, or at their ends: a year of weeks starts on a Monday
BY_WEEKS = 7  # days by which the weeks of a year may fall short of it at either end


class Timing(NamedTuple):
    """Some of a run's periods, by their places in it."""

    at: tuple[int, ...]
    cost: float = 0.0
    assumed: str = ""
    is_split: bool = False
    complete: bool = True


def span_asked(when: plans.When | None) -> Span | None:
    """Return the days that are asked for. One end may be open, as in "since 2010"."""
    if when is None or not (when.start or when.end):
        return span_of(when.period) if when and when.period else None
    start = date.fromisoformat(when.start) if when.start else date.min
    return Span(start, date.fromisoformat(when.end) if when.end else date.max)


@lru_cache(maxsize=50_000)
def days_of(when: When) -> Span | None:
    """A plug-in may give any text as a date."""
    try:
        return Span(date.fromisoformat(when.start), date.fromisoformat(when.end))
    except ValueError:
        return None


def choose(periods: Sequence[When], asked: plans.When | None, today: str) -> Timing | None:
    """Pick from periods of one frequency, in order. The latest is never a projection."""
    if asked is None or (span := span_asked(asked)) is None:
        past = [at for at, each in enumerate(periods) if each.start <= today] or [0]
        return Timing((past[-1],), 0, f"the latest period, {periods[past[-1]].period}")
    held = {at: days for at, each in enumerate(periods) if (days := days_of(each))}
    held = {at: days for at, days in held.items() if _shared(days, span) > 0}
    if not held:
        return None
    best = max(held, key=lambda at: (_shared(held[at], span), -at))
    same = (at for at in held if periods[at].period == asked.period)
    named = next((at for at in same if 2 * held[at].days > span.days), None)
    is_alike = abs(held[best].days - span.days) <= ALIKE * span.days
    taken = f"{periods[best].period} for {asked.text or asked.period}"
    if held[best] == span or named is not None:
        return Timing(
            (best if named is None or held[best] == span else named,), SHIFTED if asked.edge else 0
        )
    if is_alike:
        if 2 * abs((held[best].start - span.start).days) > min(span.days, DAYS["year"]) + 1:
            return None
        return Timing((best,), NEAR if span.days == DAYS["week"] else SHIFTED, taken)
    if held[best].days > span.days:
        # A weekly table may date each week by its last day, and so may a question.
        return Timing((best,), SHIFTED, taken) if _names_week(span, held[best]) else None
    inside = [at for at in within(periods, asked) if at in held]
    if not inside:
        return None
    if asked.edge == "middle":
        middle = span.start + timedelta(span.days // 2 - 3)  # a year's falls in June
        off = {at: max(held[at].start - middle, middle - held[at].end).days for at in inside}
        at = min(off, key=off.__getitem__)
        taken = f"{periods[at].period} for {asked.text}"
        return Timing((at,), 0, taken) if off[at] <= BY_WEEKS else None
    if asked.edge:
        at = inside[0] if asked.edge == "start" else inside[-1]
        away = held[at].start - span.start if asked.edge == "start" else span.end - held[at].end
        taken = f"{periods[at].period} for {asked.text}"
        return Timing((at,), 0, taken) if away.days <= max(held[at].days, BY_WEEKS) else None
    if len(inside) == 1 and held[best].days == 1 and _is_snapshot(periods, span):
        return Timing((best,), NEAR, f"{held[best].start} for {asked.text or asked.period}")
    complete = covers([held[at] for at in inside], span)
    return Timing(tuple(inside), IN_PARTS, "", True, complete) if len(inside) > 1 else None


def within(periods: Sequence[When], asked: plans.When | None) -> list[int]:
    """Return the periods that lie in the one asked for. A week goes by its year, or its middle."""
    span = span_asked(asked)

    def is_inside(when: When) -> bool:
        if not span or not (days := days_of(when)):
            return not span
        if asked and asked.grain == "year" and "-W" in when.period and span.start.month == 1:
            return str(span.start.year) <= when.period[:4] <= str(span.end.year)
        return 2 * _shared(days, span) > days.days

    return [at for at, each in enumerate(periods) if is_inside(each)]


def covers(parts: Sequence[Span], span: Span | None) -> bool:
    """Whether periods follow one another from the start of a span to its end."""
    if any(not 0 < (b.start - a.end).days <= _slack(a) + 1 for a, b in pairwise(parts)):
        return False
    if span is None:
        return True
    slack = BY_WEEKS - 1 if parts[0].days == BY_WEEKS and span.days >= int(DAYS["year"]) else 0
    starts = span.start == date.min or abs((parts[0].start - span.start).days) <= slack
    return starts and (span.end == date.max or abs((span.end - parts[-1].end).days) <= slack)


def counted_back(origin: When, when: plans.When) -> plans.When:
    """Return the period that lies some grains before another, and is as long."""
    days = days_of(origin)
    steps = when.back * DAYS.get(when.grain or origin.frequency, days.days if days else 0)
    if not days or steps >= days.start.toordinal():
        return plans.When(when.text, start=str(date.min), end=str(date.min))
    start, end = (_before(day, steps) for day in (days.start, days.end))
    return plans.When(when.text, start=str(start), end=str(end))


def exactly(when: When) -> plans.When:
    return plans.When(when.period, when.period, when.start, when.end)


def _before(day: date, days: float) -> date:
    """Go back some days; whole months keep the first or last day of a month."""
    found = day - timedelta(round(days))
    if days < DAYS["month"]:
        return found
    near = (found + timedelta(step) for step in (0, -1, 1, -2, 2, -3, 3))
    after = (day + timedelta(1)).day
    alike = (d for d in near if ((d + timedelta(1)).day == 1 if after == 1 else d.day == day.day))
    return next(alike, found)


def _slack(part: Span) -> int:
    return LONGEST_BREAK if part.days == BY_WEEKS else 0


def _shared(a: Span, b: Span) -> int:
    return (min(a.end, b.end) - max(a.start, b.start)).days + 1


def _names_week(day: Span, week: Span) -> bool:
    return day.days == 1 and week.days == BY_WEEKS and day.end == week.end


def _is_snapshot(periods: Sequence[When], span: Span) -> bool:
    """Whether days are as far apart as the span is long, as with a count on each 1 July."""
    ends = [days.end for days in map(days_of, periods) if days]
    return all((b - a).days >= (1 - ALIKE) * span.days for a, b in pairwise(ends))


@lru_cache(maxsize=50_000)
def frequency_of(when: When) -> str | None:
    return when.frequency if days_of(when) else None
