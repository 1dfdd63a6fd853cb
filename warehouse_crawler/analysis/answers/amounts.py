"""A claimed amount, and whether a figure bears it out."""

from __future__ import annotations

import math
from typing import Literal

from warehouse_crawler.analysis.answers.operations import Result
from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.quantities import Quantity, currency_in
from warehouse_crawler.language.words import plain

Fit = Literal["same", "unstated", "other"]

# A round number may be this far off: 100,000 does not stand for 140,000.
ROUND, HEDGED = 0.05, 0.10
COARSE = 0.2  # nor does "a million" stand for all that rounds to it
ABOUT = 0.03  # and "about" allows this much, however many digits follow
TRUNCATED = 0.015  # a writer may cut digits off in place of rounding
UNDERSTATED = 1.2  # what has grown 2.4 times is still said to have doubled
LOOSE = 1.5  # times its allowance, within which a hedged or round number is not called false
LOOSE_FACTORS = 0.85, 1.4  # nor is "doubled", of 1.7 to 2.8 times
# A figure with no scale that is a thousand times too small, give or take this, may have lost one.
SAME_SIZE, _SCALES = 1.5, (1e3, 1e6, 1e9)
OF_A_SIZE = 3  # a figure that is more times off than this may well be about something else
_EXACT_BELOW = 100  # a number of two digits that ends in zero is seldom a rounded one


class Amount(Quantity):
    """A claimed quantity, with the rules by which a figure agrees with it."""

    @property
    def digits(self) -> int:
        """How many digits are significant: the more, the less a match can be chance."""
        return len(str(round(abs(self.value) / self.step)).rstrip("0"))

    @property
    def is_open(self) -> bool:
        return self.bound in ("more-than", "less-than")

    def chance(self, found: float) -> float:
        """The odds that a figure agrees as well by chance: that range, as a share of its size."""
        if not self.value:
            return 1
        if self.is_open:
            return min(1, max(HEDGED, 2 * abs(found / self.value - 1)))
        return min(1, 2 * self._slack() / abs(self.value))

    def _slack(self) -> float:
        whole = round(abs(self.value) / self.step)
        zeros = len(str(whole)) - len(str(whole).rstrip("0")) if whole else 0
        size, rounded = abs(self.value), self.step * 10**zeros / 2
        is_scaled = self.step > 1 and not self.percent
        half = min(self.step / 2, COARSE * size) if is_scaled else self.step / 2
        if self.bound in ("about", "nearly"):
            return max(half, min(rounded, HEDGED * size), ABOUT * size)
        exact = self.percent or size < _EXACT_BELOW  # the zero of "40%" is a digit like any other
        return max(half, 0 if exact else min(rounded, ROUND * size))

    def admits(self, value: float, step: float = 0) -> bool:
        """*step* is what the last digit of the table's own figure is worth.

        Coarse figures excuse no more than a hedge does, or they would agree with any small change.
        """
        rounding = min(step / 2, HEDGED * abs(self.value)) if step > self.step else 0
        noise = 1e-9 * abs(value) + rounding
        beyond = (value - self.value) * (-1 if self.value < 0 else 1)
        if self.bound == "more-than":
            return beyond >= -noise
        if self.bound == "less-than":
            return beyond <= noise
        if self.bound == "nearly" and beyond > 0:
            return beyond <= max(noise, TRUNCATED * abs(value))
        if self.times and self.bound == "exactly" and self.text.isalpha() and beyond > 0:
            return value <= UNDERSTATED * self.value
        truncated = 0 < beyond < min(self.step, TRUNCATED * abs(value))
        return truncated or abs(beyond) <= self._slack() + noise

    def refutes(self, value: float, step: float = 0) -> bool:
        """Whether a value is too far off to be called a loose way of putting it."""
        if self.admits(value, step) or abs(value - self.value) <= step / 2:
            return False
        if self.times and not self.is_open:
            return not LOOSE_FACTORS[0] <= value / (self.value or 1) <= LOOSE_FACTORS[1]
        is_loose = self.bound in ("about", "nearly") or not any(map(str.isdigit, self.text))
        is_loose |= self._slack() > self.step and not self.is_open
        return not is_loose or abs(value - self.value) > LOOSE * self._slack()

    def is_near(self, value: float, factor: float) -> bool:
        if not value or not self.value:
            return value == self.value or self.percent
        return abs(math.log(abs(value / self.value))) <= math.log(factor)

    def fit(self, found: Result) -> Fit:
        """Tell whether a result is the kind of quantity that is claimed."""
        kind = found.unit_kind
        if self.times:
            return "same" if found.operation == "ratio" else "other"
        if kind in ("percent", "points"):
            return "same" if self.percent else "unstated" if self.step < 1 else "other"
        if self.percent:
            is_possible = self.points or abs(found.amount) <= PERCENT
            return "unstated" if is_possible and kind not in ("count", "currency") else "other"
        cell = found.cells[0]
        currency = currency_in(plain(cell.unit or ""))
        if self.currency and (kind in ("count", "index") or currency not in ("", self.currency)):
            return "other"
        lost = cell.scale == 1 and any(self.is_near(found.amount * x, SAME_SIZE) for x in _SCALES)
        return "unstated" if lost else "same"
