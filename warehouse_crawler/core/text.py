"""Small operations on text that every reader shares."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

PERCENT = 100  # the whole, in per cent, and so the scale of a fraction shown as a percentage
_UNIT_STEP = 1000  # sizes are in decimal units: a kB is 1000 bytes
SHOWN_DIGITS = 4  # the fewest significant digits to which a sentence rounds an amount


class _NoAccents(dict[int, int | None]):
    """A table for str.translate that drops combining marks. It is filled as letters are met."""

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, None if unicodedata.combining(chr(code)) else code)


_NO_ACCENTS = _NoAccents()


def squeeze(text: str) -> str:
    """Make each run of white space, no-break spaces included, one space; trim the ends."""
    return " ".join(text.split())


def fold(text: str) -> str:
    """Drop case and accents, for comparing words."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text.casefold()).translate(_NO_ACCENTS)


def shorten(text: str, width: int = 80) -> str:
    """Cut a text to fit in a message."""
    return text if len(text) <= width else text[: width - 1] + "…"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Name the likeliest of the *known* words, or else all of them."""
    choices = list(known)
    close = difflib.get_close_matches(word, choices, 1)
    return (
        f"Did you mean {close[0]}?"
        if close
        else shorten(f"Choose from: {', '.join(choices)}.", 400)
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write ``1 page`` or ``1,200 pages``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sized(count: float) -> str:
    """Write a number of bytes as ``1.2 MB``."""
    for unit in ("B", "kB", "MB", "GB"):
        if count < _UNIT_STEP:
            return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
        count /= _UNIT_STEP
    return f"{count:,.1f} TB"


def number(value: float) -> str:
    """Write a figure's value without the noise of binary fractions."""
    return f"{value:.15g}"


def written(amount: float, unit: str | None = None) -> str:
    """Write an amount for a sentence: ``1,169``, ``8.1%`` or ``35.3 times``."""
    first_digit = Decimal(amount).adjusted()
    digits = f"{amount:,.{max(SHOWN_DIGITS - 1 - first_digit, 2)}f}".rstrip("0").rstrip(".")
    return digits + ("%" if unit == "%" else f" {unit}" if unit else "")


def citation(source: Mapping[str, Any], corrected: str | None = None) -> str:
    """Write a source, or only a place, on one line, with the correction that it was read by."""
    where = source.get("cell") or source.get("xpath") or source.get("pointer")
    if page := source.get("page"):
        where = f"page {page}"
    elif source.get("sheet") and where:
        where = f"{source['sheet']}!{where}"
    how = corrected and f"(corrected by {corrected})"
    return " ".join(filter(None, [source.get("url"), source.get("member"), where, how]))
