"""Lay out a line chart for the template to draw."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from warehouse_crawler.core.text import number
from warehouse_crawler.language.spans import span_of

Point = Mapping[str, Any]
LEFT, RIGHT, TOP, BOTTOM = 80, 690, 15, 225  # of the plot, which the page stretches to its width
LABEL_WIDTH = 100  # the room that a period's label needs on the axis
MOST_STEPS = 5  # between the lowest and the highest grid line
LEAST_YEARS = 3  # over fewer, the axis names periods and not years
MOST_YEAR_LABELS = 8


def of_series(series: Sequence[Point], chosen: str) -> dict[str, Any] | None:
    """Draw amounts against time, with the figure whose id is *chosen* picked out."""
    starts = list(map(_start, series))
    days = [each for each in starts if each]
    dated = len(days) == len(series)
    points = [
        {
            "x": days[index].toordinal() if dated else index,
            "y": each["amount"],
            "label": each["period"],
            "text": each["raw"],
            "id": each["id"],
            "chosen": chosen in (each["id"], *each["history"]),
            "gap": each["gap"],
            "break": each["break"],
            "doubt": each["doubt"],
            "earlier": [old["amount"] for old in each["earlier"] if old["amount"] is not None],
        }
        for index, each in enumerate(series)
    ]
    return line(points, _years(min(days), max(days)) if days and dated else [])


def _start(point: Point) -> date | None:
    span = span_of(point["period_start"] or point["period"] or "")
    return span.start if span else None


def _years(first: date, last: date) -> list[Point]:
    """Label some round years at their first days."""
    if last.year - first.year < LEAST_YEARS:
        return []
    step = math.ceil(_step(last.year - first.year, MOST_YEAR_LABELS))
    days = (date(year, 1, 1) for year in range(first.year, last.year + 1) if year % step == 0)
    return [{"x": day.toordinal(), "label": str(day.year)} for day in days if day >= first]


def line(points: Sequence[Point], axis: Sequence[Point] = ()) -> dict[str, Any] | None:
    """Place points that have ``x``, ``y`` and ``label``; the *axis* has other labels to show.

    The line stops at a null ``y``, and before a point that has a ``gap`` or a ``break``.
    """
    values = [each["y"] for each in points if each["y"] is not None]
    if len(values) < 2 or len(places := {each["x"] for each in points}) < 2:
        return None
    ticks, first, last = _ticks(min(values), max(values)), min(places), max(places)

    def along(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (x - first) / (last - first), 1)

    def up(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    path, lifted, dots = "", True, []
    for each in points:
        if each["y"] is not None:
            x, y = along(each["x"]), up(each["y"])
            path += f"{'M' if lifted or each.get('gap') or each.get('break') else 'L'}{x} {y}"
            dots.append({**each, "x": x, "y": y, "value": each["y"]})
        lifted = each["y"] is None
    labels: list[dict[str, Any]] = []
    for each in axis or points:
        if axis or not labels or along(each["x"]) - labels[-1]["x"] >= LABEL_WIDTH:
            labels.append({"x": along(each["x"]), "text": each["label"]})
    return {
        "path": path,
        "dots": dots,
        "labels": labels,
        "levels": [{"y": up(tick), "value": tick, "text": number(tick)} for tick in ticks],
        "breaks": [along(each["x"]) for each in points if each.get("break")],
    }


def _step(span: float, most: int) -> float:
    """Return the least round number of which *most* cover the span."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(size * power for size in (1, 2, 5, 10, 20) if span / (size * power) <= most)


def _ticks(low: float, high: float) -> list[float]:
    if 0 < low < high / 2:
        low = 0
    step = _step(high - low or abs(high) or 1, MOST_STEPS)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [float(number(count * step)) for count in range(first, max(last, first + 1) + 1)]
