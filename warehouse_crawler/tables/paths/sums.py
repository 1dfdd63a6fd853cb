"""What the numbers of a table say about which of its rows or columns belong together."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]  # NaN where there is no number

_LEAST_TELLING = 20  # smaller numbers add up by chance
_FEW_PARTS = 3  # so few add up by chance in one column
_TOLERANCE = 0.001  # of the total, for rounding
_EXPECTED_TOLERANCE = 0.005  # looser, where a name or the layout already says that it is a total
_SOME_COLUMNS = 0.3  # of those with numbers; shares and averages beside the counts do not add up


def adds_up(total: Values, parts: Values) -> bool:
    """Whether a row that does not say so is the sum of its neighbours, beyond coincidence."""
    telling = (np.abs(total) > _LEAST_TELLING) & ((np.nan_to_num(parts) != 0).sum(0) > 1)
    equal = np.abs(np.nansum(parts, 0) - total) <= _TOLERANCE * np.abs(total)
    agreeing = int((equal & telling).sum())
    return agreeing > telling.sum() / 2 and (agreeing > 1 or len(parts) > _FEW_PARTS)


def is_sum(total: Values, parts: Values) -> bool:
    """Whether a row that looks like the total of some others is so."""
    known = np.abs(total) > 0
    equal = np.abs(np.nansum(parts, 0) - total) <= _EXPECTED_TOLERANCE * np.abs(total)
    return bool((equal & known).sum() > _SOME_COLUMNS * known.sum())


def is_below(whole: Values, parts: Values) -> bool:
    """Whether a row is mostly smaller than each of some others, so neither their sum nor mean."""
    least = np.fmin.reduce(parts, 0)
    known = (whole >= 0) & (least > 0)
    return bool((whole < least)[known].sum() > known.sum() / 2)


def summed_runs(values: Values) -> dict[int, int]:
    """Map each row that is the sum of the next few to the end of those, without overlaps."""
    sizes = np.abs(np.nan_to_num(values))
    telling = sizes[:, sizes.sum(0).argmax()]
    running = np.cumsum(telling)
    ends = np.searchsorted(running, running + telling * (1 - _TOLERANCE)).clip(0, len(values) - 1)
    fits = np.abs(running[ends] - running - telling) <= _TOLERANCE * telling
    found, free = {}, 0
    for at in np.flatnonzero(fits & (ends > np.arange(len(values)) + 1)).tolist():
        stop = int(ends[at]) + 1
        if at >= free and is_sum(values[at], values[at + 1 : stop]):
            found[at] = free = stop
    return found


def sums_neighbours(values: Values, col: int) -> bool:
    """Whether a column is the sum of some of those next to it."""
    rows = np.flatnonzero(np.abs(values[:, col]) > 0)[:30]
    total = values[rows, col : col + 1]
    for side in (values[rows, col + 1 :], values[rows, :col][:, ::-1]):
        for step in (1, 2, 3):  # a share or a margin of error may follow each figure
            sums = np.nancumsum(side[:, step - 1 :: step][:, :60], 1)[:, 1:]
            equal = np.abs(sums - total) <= _EXPECTED_TOLERANCE * np.abs(total)
            if (2 * equal.sum(0) > len(rows)).any():
                return True
    return False
