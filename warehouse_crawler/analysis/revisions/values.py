"""Tell whether paired figures have the same value, whatever their scale and precision."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.analysis.revisions import keys
from warehouse_crawler.analysis.revisions.figures import Figures
from warehouse_crawler.analysis.revisions.keys import Floats, Indexes, Mask

CLOSE = 0.1  # the relative gap of an ordinary revision
TELLING = 3  # significant digits from which two values seldom agree by chance
_SCALE_POWERS = (2, 3, 4, 6, 8, 9)

ENOUGH = 3  # pairs from which a pattern is trusted; one or two may be chance
MAJORITY = 0.5  # of a series or column: if so many agree, they vouch for the rest
NEARLY_ALL = 0.8  # of a table's pairs: if so many agree, they vouch for every series
_MOST_WRITTEN_DECIMALS = 6  # a value with more was computed, and its last digits are noise
_LEAST_POWER = 1.9  # of ten: just under the smallest change of scale, a hundredfold
_POWER_SLACK = 0.03  # off a whole power of ten, about 7%: room for rounding and revisions


@dataclass(frozen=True)
class Agreement:
    """How the values of some pairs compare. Each array has an entry for each pair."""

    same: Mask
    gap: Floats  # relative to the larger value; NaN unless both are numbers
    digits: NDArray[np.int8]  # significant in the coarser value; 0 for zeros and flags
    amount: Floats

    def __getitem__(self, chosen: Mask | Indexes) -> Agreement:
        return Agreement(
            self.same[chosen], self.gap[chosen], self.digits[chosen], self.amount[chosen]
        )

    @property
    def close(self) -> Mask:
        return self.same | (self.gap <= CLOSE)

    @property
    def counted(self) -> Mask:
        """The pairs that say something: two zeros or two flags agree in any two tables."""
        return ~np.isnan(self.gap) & ((self.digits > 0) | ~self.same)

    def evidence(self) -> int:
        """Add up the digits of the distinct values that agree; each one's first comes free."""
        agreeing = np.flatnonzero(self.same & (self.digits > 1))[:1000]
        _, first = np.unique(self.amount[agreeing], return_index=True)
        return int(np.sum(self.digits[agreeing[first]] - 1))

    def share(self, digits: int = TELLING) -> float:
        """Return the share that agree, among values of that many digits if most are such."""
        counted = self.counted
        telling = counted & (self.digits >= digits)
        chosen = telling if telling.sum() * 4 >= counted.sum() else counted
        return float(self.same[chosen].mean()) if chosen.any() else 0.0

    def usual_gap(self) -> float:
        gaps = np.where(self.same, 0, self.gap)[self.counted]
        return float(np.median(gaps)) if len(gaps) else 1.0


def compare(old: Figures, new: Figures, here: Indexes, there: Indexes) -> Agreement:
    before, after = old.amount[here], new.amount[there]
    with np.errstate(all="ignore"):
        factor = _unstated_factor(old, new, here, there, after / before)
        before *= factor
        difference, size = np.abs(after - before), np.maximum(np.abs(before), np.abs(after))
        computed = np.minimum(old.decimals[here], new.decimals[there]) > _MOST_WRITTEN_DECIMALS
        same = difference <= size * np.where(computed, 1e-7, 1e-14)
        gap = np.where(same, 0, difference / size)
    same |= np.isnan(before) & np.isnan(after)
    same |= (old.nil[here] & (after == 0)) | (new.nil[there] & (before == 0))
    if len(left := np.flatnonzero(~same & ~np.isnan(gap))):
        allowed = _rounding(old, new, here[left], there[left], factor[left])
        same[left] = difference[left] <= allowed
    return Agreement(same, gap, np.minimum(old.digits(here), new.digits(there)), after)


def _unstated_factor(
    old: Figures, new: Figures, here: Indexes, there: Indexes, ratio: Floats
) -> Floats:
    """Find the columns that moved by a power of ten, where one side's scale was not read.

    If the tables are worded alike, no scale changed, and such a move is a revision.
    """
    factor = np.ones(len(here))
    unstated = ~(old.stated[here] & new.stated[there])
    known = np.flatnonzero(unstated & np.isfinite(ratio) & (ratio > 0))
    powers = np.log10(ratio[known])
    if not np.any(np.abs(powers) > _LEAST_POWER):
        return factor
    scaled = not np.array_equal(old.scale[here], new.scale[there])
    if not scaled and old.wording == new.wording:
        return factor
    column = keys.combined(old.unit.codes[here], new.unit.codes[there], old.columns()[here])
    group, counts = keys.groups(column[known])
    low, high = keys.quantiles(powers, group, counts, 0.2, 0.7)
    power = np.rint(high)
    fits = np.isin(np.abs(power), _SCALE_POWERS) & (np.abs([low, high] - power) < _POWER_SLACK).all(
        axis=0
    )
    fits &= (counts >= ENOUGH) | scaled
    found, at = keys.Lookup(np.unique(column[known])).find(column)
    factor[found] = np.where(fits, 10.0**power, 1.0)[at]
    return factor


def _rounding(old: Figures, new: Figures, here: Indexes, there: Indexes, factor: Floats) -> Floats:
    """Return half the last digit of the side that is rounded more, or zero if neither is.

    A whole series must be written more coarsely: 5 among 4.8 and 5.1 is 5.0, and not "about 5".
    """

    def steps(side: Figures, at: Indexes, factor: Floats | float) -> list[Floats]:
        scale = side.scale[at] * factor
        return [scale * 10.0 ** -each[at].astype(float) for each in side.precision]

    (old_usual, old_finest), (new_usual, new_finest) = (
        steps(old, here, factor),
        steps(new, there, 1.0),
    )
    step = np.where(old_finest > 2 * new_usual, old_finest, 0)
    step = np.where(new_finest > 2 * old_usual, new_finest, step)
    return step * 0.500001
