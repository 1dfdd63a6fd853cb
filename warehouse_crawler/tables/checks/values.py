"""Checks of the values: sums hold, percentages are plausible, and figures are no serial numbers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from warehouse_crawler.tables.checks.figures import Fault, Figures, groups, share_of

_LARGEST_PERCENTAGE = 1000  # a change may pass it, but not in most of a row or a column
_MOSTLY = 0.5
_SHORTEST_RUN = 8  # figures that count 1, 2, 3 by chance are fewer
_COUNTING = 0.9  # of the steps in such a line
# Published totals are rounded, so parts may miss them by half a unit each, or by this share.
_ROUNDING = 0.02
_FEWEST_PARTS = 2


def _amounts(figures: Figures) -> np.ndarray:
    scale = figures.key("scale")
    return figures.values * np.array([each or 1 for each in scale.values], float)[scale.at]


def percentages(figures: Figures) -> Iterator[Fault]:
    """A row or a column of percentages does not run into the thousands."""
    percent = figures.given & figures.key("unit_kind").where(lambda kind: kind == "percent")
    huge = percent & (np.abs(_amounts(figures)) > _LARGEST_PERCENTAGE)
    if huge.any():
        shares = (share_of(huge, percent, line) for line in (figures.rows, figures.columns))
        if (mask := percent & (np.maximum(*shares) > _MOSTLY)).any():
            message = f"{figures.first(mask & huge)} is too large for a percentage"
            yield Fault("large-percentage", mask, message, "--unit")


def fractions(figures: Figures) -> Iterator[Fault]:
    """A table's percentages do not all lie between 0 and 1, unless they are fractions of one."""
    percent = figures.given & figures.key("unit_kind").where(lambda kind: kind == "percent")
    mask = percent & figures.key("scale").where(lambda scale: not scale)
    values = figures.values[mask]
    if len(values) < _SHORTEST_RUN or values.min() < 0 or not _MOSTLY < values.max() <= 1:
        return
    if (values.round(1) != values).mean() > _MOSTLY:
        message = f"no percentage passes 1, so {figures.first(mask)} may be a fraction of one"
        yield Fault("fractions", mask, message, "--scale")


def serial_numbers(figures: Figures) -> Iterator[Fault]:
    """A column that counts 1, 2, 3 numbers its rows, and a row that does so heads its columns."""
    given = figures.given
    for line, side, remedy in (
        (figures.columns, "column", "--label-columns"),
        (figures.rows, "row", "--header-rows"),
    ):
        order = np.flatnonzero(given)[np.argsort(line[given], kind="stable")]
        lines, values = line.ravel()[order], figures.values.ravel()[order]
        steps = (np.diff(values) == 1) & (np.diff(lines) == 0)
        counts = np.bincount(lines[1:][steps], minlength=int(line.max()) + 1)
        sizes = np.bincount(lines, minlength=len(counts))
        counting = (counts >= _SHORTEST_RUN - 1) & (counts >= _COUNTING * (sizes - 1))
        if (mask := given & counting[line]).any():
            message = f"the {side} of {figures.first(mask)} counts up by one, as labels do"
            yield Fault("serial-numbers", mask, message, remedy)


def totals(figures: Figures) -> Iterator[Fault]:
    """A table's only total is the sum of the other rows, or lies among them, as an average does."""
    given, values = figures.given, figures.values
    kinds = figures.key("aggregate")
    total, part = (
        given & kinds.where(lambda kind: kind == "total"),
        given & kinds.where(lambda kind: not kind),
    )
    if not total.any() or not part.any():
        return
    group = groups(figures.columns, figures.key("period").at, figures.key("unit").at)
    size = int(group.max()) + 1
    count, whole = (np.bincount(group[total], weights, size) for weights in (None, values[total]))
    parts, summed = (np.bincount(group[part], weights, size) for weights in (None, values[part]))
    largest = np.zeros(size)
    np.maximum.at(largest, group[part], np.abs(values[part]))
    tried = (count == 1) & (parts >= _FEWEST_PARTS) & (np.abs(whole) > largest)
    fails = tried & (np.abs(summed - whole) > _ROUNDING * np.abs(whole) + parts / 2)
    if fails.sum() > _MOSTLY * tried.sum():
        mask = (total | part) & fails[group]
        message = f"the total in {figures.first(total & mask)} is not the sum of the other rows"
        yield Fault("totals", mask, message, "--range")
