"""Tell a number that is shown from one that its publisher hid behind a text such as ``<5``."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
NIL = " \xa0\n-‐‑–—―−－$€£¥%"  # a zero shown with only these is still a zero
_PLAIN = re.compile(r"[-−(]?\d[\d.,\s]*[%)]?|.*\d(?:[Ee][-+]?|/)\d.*")
_BOUND = re.compile(r"[<>≤≥＜＞≦≧]|\d ?[-–] ?\d")
_NUMBER = re.compile(r"\d+(?:[.,'’\s]\d{3})*(?:[.,]\d+)?")
_SHOWN_AS = (1, 100, 1e-3, 1e-6, 1e-9)  # itself, a percentage, thousands, millions or billions
_MOST_DIGITS = 30


class Mask(str):
    """What a number format shows in place of a number. It may be empty."""


def is_mask(text: str, number: float) -> bool:
    """Judge by the text alone, for files that store it beside the number: ODS and HTML."""
    if _PLAIN.fullmatch(text):
        return False
    found = _NUMBER.search(text)
    if found is None:
        return bool(number or text.strip(NIL))
    if _BOUND.search(text):
        return True
    groups = re.findall(r"\d+", found[0][:_MOST_DIGITS])
    digits, places = int("".join(groups)), len(groups[-1]) if len(groups) > 1 else 0
    return not any(
        abs(abs(number) * factor * shift - digits) < 1
        for factor in _SHOWN_AS
        if factor <= 1 or "%" in text
        for shift in (1, 10**places)
    )
