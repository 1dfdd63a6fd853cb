"""What the numbers of a row or a column say of their unit."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

PERCENT = 100  # the whole, in percent; also the scale of a percentage that is stored as a fraction
_NEARLY_ALL = 0.9  # of a line's numbers; a change may pass 100%, and a total may differ
_LARGE = 200  # percentages are seldom above this, and then not whole numbers
_HUGE = 1000
_FEWEST = 4  # numbers; fewer fit a sum or a ratio by chance
_LEVELS = 3  # of parts within parts, each of which adds up to the total
_MOST_WHOLES = 0.67  # for each number; indexes near 100 have one each
_SUM_TOLERANCE = 0.35  # of a percentage point, for rounding
_RATIO_TOLERANCE = 0.06  # of a percentage point: a little more than rounding to one decimal
_ROUNDED_TERMS = 0.004  # of a ratio, since its terms are rounded too
_GROUP_WIDTH, _GROUPS_APART = 0.7, 2.9  # powers of ten, within a group and across two
_NEIGHBOURS = 6  # lines on each side, among which the terms of a ratio are looked for
_TRIED_NUMBERS, _TRIED_LINES = 24, 40  # bound the search for ratios


class Numbers(NamedTuple):
    """The look of the numbers along one line. Nothing is known of a line without numbers."""

    small: bool = False  # within 100 of zero
    large: bool = False  # too large for percentages
    whole: bool = False
    is_fraction: bool = False  # within 1 of zero
    # 1 if arithmetic shows that they are percentages, 100 if it shows fractions of one, or else 0.
    percent_scale: int = 0
    two_sizes: bool = False  # they fall into two tight groups, far apart


NO_NUMBERS = Numbers()


def numbers_by_column(values: Matrix) -> list[Numbers]:
    """Describe each column of a matrix, in which NaN stands for no number."""
    given, size = ~np.isnan(values), np.abs(np.nan_to_num(values))
    count = given.sum(0)
    found = _by_size(size, lambda mask: mask.sum(0), count)
    small, whole = (
        np.array([getattr(each, name) for each in found], bool) for name in ("small", "whole")
    )
    scale = np.zeros(len(count), int)
    for factor in (100, 1):
        scale[_are_shares(size * factor, count, whole) & ~(values < 0).any(0)] = factor
    if not small.all():
        for at in np.flatnonzero(small & ~whole & (scale == 0))[:_TRIED_LINES].tolist():
            scale[at] = _ratio_scale(values, at, small)
    more = zip(found, scale.tolist(), _have_two_sizes(size).tolist(), strict=True)
    return [each._replace(percent_scale=own, two_sizes=split) for each, own, split in more]


def _have_two_sizes(size: Matrix) -> NDArray[np.bool_]:
    """Whether each column changes its magnitude, as where a scale or a separator changes."""
    powers = np.log10(np.where(size > 0, size, np.nan))
    if not powers.size:
        return np.zeros(size.shape[1], bool)
    low = (powers <= np.fmin.reduce(powers) + _GROUP_WIDTH).sum(0)
    high = (powers >= np.fmax.reduce(powers) - _GROUP_WIDTH).sum(0)
    are_apart = np.fmax.reduce(powers) - np.fmin.reduce(powers) >= _GROUPS_APART
    found: NDArray[np.bool_] = (
        are_apart & (low + high == (size > 0).sum(0)) & (np.minimum(low, high) >= _FEWEST)
    )
    return found


def _are_shares(
    size: Matrix, count: NDArray[np.intp], whole: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Whether each column adds up to 100, or to 100 for each total of 100 that it holds."""
    is_total = np.abs(size - 100) < _RATIO_TOLERANCE
    totals = is_total.sum(0)
    parts = np.where(is_total, 0, size).sum(0)
    wholes = np.round(parts / 100)  # parts may be given at several levels
    adds_up = (np.abs(parts - 100 * wholes) <= _SUM_TOLERANCE * wholes) & (
        is_total | (size < PERCENT)
    ).all(0)
    adds_up &= (count >= _FEWEST - 1) & (wholes >= 1) & (wholes + totals <= _MOST_WHOLES * count)
    adds_up &= np.where(totals > 0, wholes <= _LEVELS * totals, (wholes == 1) & ~whole)
    # One line in a hundred adds up by chance, and so does any count whose total is 100.
    is_usual = adds_up.sum() >= len(count) / _NEIGHBOURS
    found: NDArray[np.bool_] = adds_up & (is_usual | ((totals > 0) & ~whole))
    return found


def _ratio_scale(values: Matrix, at: int, small: NDArray[np.bool_]) -> int:
    """Tell whether a column is the ratio of two others, or the growth from one to another."""
    rows = np.flatnonzero(np.nan_to_num(values[:, at]))[:_TRIED_NUMBERS]
    own = values[rows, at]
    near = {0, *range(max(0, at - _NEIGHBOURS), min(len(small), at + _NEIGHBOURS))} - {at}
    terms = values[rows][:, sorted(near)]
    bases = values[:, [col for col in sorted(near) if not small[col]]]
    if len(set(own.round(3).tolist())) < _FEWEST or not bases.size:
        return 0
    with np.errstate(all="ignore"):
        ratios = (100 * terms[:, :, None] / bases[rows][:, None, :]).reshape(len(rows), -1)
        from_above = 100 * bases[rows] / bases[rows - 1]
        candidates = np.hstack([ratios, ratios - 100, from_above - 100])
        for factor in (1, 100):
            wanted = factor * own[:, None]
            fits = np.abs(candidates - wanted) <= _RATIO_TOLERANCE + _ROUNDED_TERMS * np.abs(wanted)
            if np.ptp(wanted) > 1 and fits.mean(0).max() >= _NEARLY_ALL:
                return factor
    return 0


def numbers_by_group(values: Matrix, group: NDArray[np.intp], count: int) -> list[Numbers]:
    """Describe the numbers of each group of rows, by their size alone."""
    size = np.abs(np.nan_to_num(values))

    def many(mask: NDArray[np.bool_]) -> Matrix:
        return np.bincount(group, mask.sum(1), count)  # type: ignore[return-value]

    return _by_size(size, many, many(~np.isnan(values)))


def _by_size(
    size: Matrix, many: Callable[[NDArray[np.bool_]], Matrix], count: Matrix
) -> list[Numbers]:
    """*many* counts, for each line, the numbers that a mask selects."""
    small = (many(size > PERCENT) <= (1 - _NEARLY_ALL) * count) & (count > 0)
    whole = (many(size != np.floor(size)) == 0) & (count > 0)
    large = np.where(whole, many(size > _LARGE), many(size > _HUGE)) > count / 2
    fraction = (many(size > 1) == 0) & small & ~whole
    return list(map(Numbers, *(each.tolist() for each in (small, large, whole, fraction))))
