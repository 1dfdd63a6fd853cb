"""Write numbers with the marks of the page's language, since 1.234 is not 1,234."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from warehouse_crawler.core.text import written

MOST_DECIMALS = 6  # more are the remains of a spreadsheet's division
_PLAIN = re.compile(r"[-\u2212]?([0-9][0-9.,'\s]{0,40}?)(\s?%)?")
_FRENCH_MARKS = str.maketrans(",.", "\u202f,")


def localized(english: str, language: str) -> str:
    return english.translate(_FRENCH_MARKS) if language == "fr" else english


def published(record: Mapping[str, Any], language: str) -> str:
    """Write a figure in its table's scale, with the decimals that its publisher gave it.

    A cell that holds more than a number, such as "<5" or "12 p", stays as it is.
    """
    raw, value = record.get("raw") or "", record.get("value")
    plain = _PLAIN.fullmatch(raw)
    if value is None or (raw and not plain):
        return str(raw or record.get("flag") or "")
    if record.get("unit_kind") == "percent" and record.get("amount") is not None:
        value = record["amount"]  # the cell may hold a fraction
    digits, sign = (_digits(plain[1]), plain[2] or "") if plain else (None, "")
    if sign and record.get("amount") is None:
        return raw  # the first release stored no amount, and its value may be a fraction
    for decimals in range(MOST_DECIMALS + 1):
        if _digits(text := f"{value:,.{decimals}f}") == digits:
            return localized(text, language) + sign
    return localized(written(value), language) + sign


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).lstrip("0")
