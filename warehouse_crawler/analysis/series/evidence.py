"""What the amounts of two runs say for or against their being one series."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

from warehouse_crawler.analysis.observations import Run

TELLING = 3  # significant digits. Shorter values are often equal by chance
MOST_ROUNDING = 0.005  # 1,000 may be 1,004 rounded, but is not taken for 1,400
Points = Mapping[str, float]  # amounts by period, in order


class Evidence(NamedTuple):
    """How two runs compare: in the periods that both have, or else where they come nearest."""

    shared: int  # periods with an amount in both, other than two zeros
    equal: int  # those whose amounts are the same, but for rounding
    digits: int  # in the equal amounts that are telling: how unlikely that is to be chance
    gap: float | None  # the usual difference, as a share of the larger amount

    @property
    def agrees(self) -> bool:
        """Whether the amounts alone show one series."""
        return self.digits >= 2 * TELLING and 2 * self.equal >= self.shared


def points_of(run: Run) -> Points:
    both = zip(run.periods, run.amounts.tolist(), strict=True)
    return {when.period if when else "": amount for when, amount in both if not math.isnan(amount)}


def digits_of(amount: float) -> int:
    return len(f"{abs(amount):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def gap_of(a: float, b: float) -> float:
    return abs(a - b) / max(abs(a), abs(b)) if a != b else 0.0


def compare(a: Points, b: Points) -> Evidence:
    shared = [(a[period], b[period]) for period in a if period in b]
    if not shared:
        if not (a and b):
            return Evidence(0, 0, 0, None)
        earlier, later = (a, b) if min(a) < min(b) else (b, a)
        return Evidence(0, 0, 0, gap_of(earlier[max(earlier)], later[min(later)]))
    shared = [pair for pair in shared if any(pair)]
    equal = [digits for pair in shared if (digits := _equal_digits(*pair))]
    gap = median(gap_of(*pair) for pair in shared) if shared else None
    return Evidence(len(shared), len(equal), sum(n for n in equal if n >= TELLING), gap)


def _equal_digits(a: float, b: float) -> int:
    if gap_of(a, b) > MOST_ROUNDING:
        return 0
    digits = digits_of(a) if a == b else min(digits_of(a), digits_of(b))
    return digits if a == b or f"{a:.{digits - 1}e}" == f"{b:.{digits - 1}e}" else 0
