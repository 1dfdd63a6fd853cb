"""A claimed amount, and whether a figure bears it out."""

from __future__ import annotations

import math
from dataclasses import dataclass

from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language import ANY
from warehouse_crawler.language.quantities import Quantity, currency_in
from warehouse_crawler.language.units import is_percent, is_unit, scale_of
from warehouse_crawler.language.words import plain

# A round number may be this far off: 100,000 does not stand for 140,000.
ROUND, HEDGED = 0.05, 0.10
ABOUT = 0.03  # and "about" allows this much, however many digits follow
TRUNCATED = 0.015  # a writer may cut digits off in place of rounding
PRECISE = 3  # significant digits, from which two numbers seldom agree by chance
LARGEST_PERCENT = 1000  # a figure above this, with no stated unit, is no percentage
_RATIO = "%|<units.percent>|<labels.rate>|<words.ratio>"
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

    @property
    def is_precise(self) -> bool:
        return self.digits >= PRECISE and not self.is_open

    def _slack(self) -> float:
        whole = round(abs(self.value) / self.step)
        zeros = len(str(whole)) - len(str(whole).rstrip("0")) if whole else 0
        size, rounded = abs(self.value), self.step * 10**zeros / 2
        if self.bound in ("about", "nearly"):
            return max(self.step / 2, min(rounded, HEDGED * size), ABOUT * size)
        exact = self.percent or size < _EXACT_BELOW  # the zero of "40%" is a digit like any other
        return max(self.step / 2, 0 if exact else min(rounded, ROUND * size))

    def admits(self, value: float, step: float = 0) -> bool:
        """*step* is what the last digit of the table's own figure is worth."""
        noise = step / 2 + 1e-9 * abs(value) if step > self.step else 1e-9 * abs(value)
        beyond = (value - self.value) * (-1 if self.value < 0 else 1)
        if self.bound == "more-than":
            return beyond >= -noise
        if self.bound == "less-than":
            return beyond <= noise
        if self.bound == "nearly" and beyond > 0:
            return beyond <= max(noise, TRUNCATED * abs(value))
        truncated = 0 < beyond < min(self.step, TRUNCATED * abs(value))
        return truncated or abs(beyond) <= self._slack() + noise

    def is_near(self, value: float, factor: float) -> bool:
        if not value or not self.value:
            return value == self.value or self.percent
        return abs(math.log(abs(value / self.value))) <= math.log(factor)


@dataclass(frozen=True)
class Measured:
    """A figure in the terms of a claim."""

    value: float
    step: float
    sure: bool  # the table states the unit or scale that was used


def _step(value: float) -> float:
    decimals = f"{value:.12g}".partition(".")[2]
    return 0 if "e" in decimals else 10.0 ** -len(decimals)


def measure(figure: Record, claimed: Amount) -> Measured | None:
    """Return None if the figure is another kind of quantity: a count for a share, say."""
    if (value := figure["value"]) is None:
        return None
    unit, labels = plain(figure["unit"] or ""), plain(" ; ".join(figure["labels"]))
    stated = (ANY.pattern("<units.stated> ?:(.*)").match(plain(n["text"])) for n in figure["notes"])
    unit = unit or " ; ".join(found[1].strip() for found in stated if found)
    title = plain(figure["title"] or "")
    stating = [unit, *filter(is_unit, figure["labels"])]
    scale = figure["scale"] or next(filter(None, map(scale_of, stating)), None)
    in_percent = is_percent(unit or labels)
    if claimed.percent:
        telling = labels if unit else f"{labels} ; {title}"
        likely = ANY.pattern(_RATIO).search(telling)
        if not in_percent and (not likely or currency_in(unit) or abs(value) > LARGEST_PERCENT):
            return None if unit or abs(value) > PERCENT else Measured(value, _step(value), False)
        scale = scale if scale == PERCENT else 1
        if (
            scale == 1
            and abs(value) <= 2
            and not in_percent
            and claimed.is_near(value * PERCENT, 5)
        ):
            scale = PERCENT  # a share written as a fraction
        return Measured(value * scale, _step(value) * scale, True)
    # A unit said once for the table, such as "number and %", may not be this column's.
    if in_percent and (
        scale == PERCENT or not ANY.pattern("<labels.and>|<words.or>|,").search(unit)
    ):
        return None
    if claimed.currency and currency_in(unit or labels) not in ("", claimed.currency):
        return None
    return Measured(value * (scale or 1), _step(value) * (scale or 1), scale is not None)
