"""Lay out a line chart for the template to draw."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse_crawler.core.text import number

Figure = Mapping[str, Any]
LEFT, RIGHT, TOP, BOTTOM = 80, 690, 15, 225  # of the plot, in a 720 by 255 picture
LABEL_WIDTH = 75  # the room that a period's label needs on the axis
MOST_STEPS = 5  # between the lowest and the highest grid line
_PERIOD = re.compile(r"(\d{4})(?:-([QHSW]?)(\d\d?)(?:-(\d\d))?)?")
_IN_A_YEAR = {"Q": 4, "H": 2, "S": 2, "W": 53, "": 12}


def _time(period: str) -> float | None:
    if not (found := _PERIOD.match(period)):
        return None
    year, kind, count, day = found.groups()
    return (
        int(year) + (int(count or 1) - 1) / _IN_A_YEAR[kind or ""] + (int(day or 1) - 1) / (12 * 31)
    )


def of_series(series: Sequence[Figure], chosen: Figure) -> dict[str, Any] | None:
    times = [_time(each["period"]) for each in series]
    # Editions may differ in scale. All are drawn in that of the unit that the chart names.
    scale = 1 if chosen.get("unit") == "%" else chosen.get("scale") or 1
    points = [
        {
            "x": index if None in times else times[index],
            "y": None if each["value"] is None else each["value"] * (each["scale"] or 1) / scale,
            "label": each["period"],
            "text": each["raw"],
            "id": each["id"],
            "chosen": each["id"] == chosen["id"],
        }
        for index, each in enumerate(series)
    ]
    return line(points)


def line(points: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """Place points that have ``x``, ``y`` and ``label``. A null ``y`` breaks the line."""
    values = [each["y"] for each in points if each["y"] is not None]
    if len(values) < 2 or points[-1]["x"] <= points[0]["x"]:
        return None
    ticks = _ticks(min(values), max(values))
    first, last = points[0]["x"], points[-1]["x"]

    def up(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    path, pen, dots = "", "M", []
    labels: list[dict[str, Any]] = []
    for each in points:
        x = round(LEFT + (RIGHT - LEFT) * (each["x"] - first) / (last - first), 1)
        if not labels or x - labels[-1]["x"] >= LABEL_WIDTH:
            labels.append({"x": x, "text": each["label"]})
        if each["y"] is not None:
            path += f"{pen}{x} {up(each['y'])}"
            dots.append({**each, "x": x, "y": up(each["y"])})
        pen = "M" if each["y"] is None else "L"
    levels = [{"y": up(tick), "text": number(float(f"{tick:.10g}"))} for tick in ticks]
    return {"path": path, "dots": dots, "labels": labels, "levels": levels}


def _ticks(low: float, high: float) -> list[float]:
    if 0 < low < high / 2:
        low = 0
    span = high - low or abs(high) or 1
    power = 10.0 ** math.floor(math.log10(span / (MOST_STEPS - 1)))
    step = next(size * power for size in (1, 2, 5, 10, 20) if span / (size * power) <= MOST_STEPS)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [count * step for count in range(first, max(last, first + 1) + 1)]
