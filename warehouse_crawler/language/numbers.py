"""Read numbers written as text, by the convention of their column."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language.cldr import WORLD_CURRENCIES
from warehouse_crawler.language.superscripts import RAISED, level_text
from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import plain

_LONGEST_NUMBER, _LONGEST_FLAG = 64, 24  # characters; a longer text is words
_FEWEST_GROUPED = 3  # so many numbers with three digits after the sign, and no other, are no chance
_MANY_GROUPED = 8  # so many with three digits after a comma, and none below 1, are thousands
_MOSTLY_BRACKETED = 0.45  # of a column: so many are more likely errors or shares than losses

# Arabic, Persian and full-width digits and signs, and the many minus signs.
_PLAIN_FORMS = str.maketrans(
    "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹０１２３４５６７８９٫٬٪，．％（）＋−–—‐‑‒－△▲’ʼ",
    "0123456789" * 3 + ".,%,.%()+---------''",
    "\u200b\u200e\u200f\u202a\u202b\u202c\ufeff",
)
CURRENCY_SIGNS = "$€£¥₹₩"
_CURRENCY = rf"(?:[A-Z]{{1,2}}\$|[{CURRENCY_SIGNS}]|{'|'.join(WORLD_CURRENCIES)})"
_KEY = r"[(\[](?:[A-Za-z]{1,3}|\d\d?|[*†‡]{1,4})[)\]]"
_MARK = rf"(?:[*†‡#!]{{1,4}}|[{RAISED}][{RAISED},/ ]{{0,8}}|{_KEY})"
# A share, a margin or an interval that is printed in the cell of its figure.
ASIDE = r"(?:[(\[][-+±]?\d[-–;,.%\d\ to]{1,24}[)\]]|(?:±|\+/-)\ ?\d[\d.,]*%?)"
_NUMBER = re.compile(
    rf"""(?P<lead>[*^~≈\#]{{1,2}}|[rpe](?=\ ?\d)|\([rpe]\))?\ ?
    (?P<open>[(\[]\ ?)?
    (?P<sign>[-+±])?\ ?(?P<before>{_CURRENCY})?\ ?(?P<late_sign>-|\((?=[\d.,]+\)))?
    (?P<digits>\d[\d.,'\ ]{{0,40}}(?<=[\d.])|[.,]\d+)(?P<exponent>[eE][-+]?\d{{1,3}})?
    (?P<last_sign>-)?\ ?(?P<after>[%‰]|{_CURRENCY}|pts?\b|pp\b)?
    \ ?(?P<close>[)\]])?\ ?(?P<percent>%)?
    (?(before)(?P<power>[KkMmB]|bn)?)
    (?P<mark>\ ?{_MARK}{{1,2}}|\ ?{ASIDE}
        |(?<=\ )(?:[a-z]{{1,2}}|[A-Z])|[prebuE])?""",
    re.VERBOSE | re.ASCII,
)
# Whole parts grouped by threes, or the Indian way.
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})+|(?:,\d\d)+,\d{{3}})"
_WITH_DECIMAL = {
    ".": re.compile(rf"(?:\d*|{_GROUPED.format('[, ]')})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,\d+)?"),
}
_FLAG = re.compile(
    r"""[-.…:/*_—―ー‥·•xX×†‡\#?~=\ ]{1,6} | \(\ ?(?:[A-Z]{1,2}|[a-z]|[-*†‡\#.—]{1,3})\ ?\)
    | -[A-Za-z]- | \[[a-z]{1,4}\] | :\ ?[a-z]{1,3} | [<>≤≥]=?\ ?-?[\d.,\ ]+%?\ ?[a-z*]?
    | ε | [sScCeEFuUzZ]
    | (?i: \(?n[./]?\ ?[acdprsef]\.?\)? | n\.?[ye]\.?[aps]\.? | s[./]?\ ?[ods]\.?
        | nan | null )
    | \#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|VALEUR!)""",
    re.VERBOSE,
)
_USUAL_NUMBER = re.compile(r"-?(?:\d{1,40}|[1-9]\d{0,2}(?:,\d{3}){1,9})(?:\.\d+)?%?", re.ASCII)
_THOUSANDS = ("000", "(000)", "[000]")  # a unit, and no way to write zero
_THOUSAND_OF = re.compile(r"1[\s,.]?000\s([a-z]{1,2})")  # "1000 t" is a unit, and has no flag
_MEASURE = "<units.measures>|<units.bracketed>"
PLAIN_NUMBER = re.compile(r"-?\d{1,40}(?:\.\d+)?", re.ASCII)


# No figure is larger: this is a code such as 12E300, or a program's sign for a missing value.
# Sums and products of smaller numbers do not overflow.
LARGEST = 1e100


class Reading(NamedTuple):
    """What a data cell says. A flag beside a value qualifies it; alone, it stands for it."""

    value: float | None = None
    flag: str | None = None
    unit: str | None = None  # a percent or currency sign
    doubt: str | None = None


@dataclass(frozen=True)
class Convention:
    """How a column writes its numbers."""

    decimal: str | None = None  # "." or ","; None if nothing tells
    brackets: str = "negative"  # or "aside", as for standard errors; or "unclear"
    mixed: bool = False  # both decimal signs are, or may be, in use
    missing: frozenset[str] = frozenset()  # numbers that are declared to stand for no figure


class _Parts(NamedTuple):
    digits: str
    exponent: str
    decimals: str  # the decimal signs under which the digits make a number
    negative: bool
    bracketed: bool
    unit: str | None
    mark: str | None


@lru_cache(maxsize=50_000)
def _parts(text: str) -> _Parts | None:
    found = (
        _NUMBER.fullmatch(squeeze(text.translate(_PLAIN_FORMS)))
        if len(text) < _LONGEST_NUMBER
        else None
    )
    if not found:
        return None
    opened = found["open"] or found["late_sign"] == "("
    digits = found["digits"].replace("'", " ")
    decimals = "".join(sign for sign, form in _WITH_DECIMAL.items() if form.fullmatch(digits))
    is_interval = f"{(found['open'] or '')[:1]}{found['close']}" in ("[)", "(]")
    if not decimals or bool(opened) != bool(found["close"]) or is_interval:
        return None
    mark = level_text(found["mark"] or found["lead"] or "").strip()
    return _Parts(
        digits,
        found["exponent"] or "",
        decimals,
        "-" in (found["sign"], found["late_sign"], found["last_sign"]),
        bool(opened),
        found["after"]
        or found["percent"]
        or (found["before"] or "") + (found["power"] or "")
        or None,
        (mark[1:-1] if re.fullmatch(r"[(\[][\w*†‡]+[)\]]", mark) else mark) or None,
    )


def is_number(text: str) -> bool:
    if text in _THOUSANDS:
        return False
    if _USUAL_NUMBER.fullmatch(text):
        return True
    is_unit = (found := _THOUSAND_OF.fullmatch(text)) and ANY.pattern(_MEASURE).fullmatch(found[1])
    return not is_unit and _parts(text) is not None


def is_flag(text: str) -> bool:
    """Whether this is one of the usual signs for a figure that is missing or withheld."""
    if len(text) >= _LONGEST_FLAG:
        return False
    text = squeeze(text.translate(_PLAIN_FORMS))
    return _FLAG.fullmatch(text) is not None or ANY.equals("numbers.missing", plain(text))


def shared_decimal(
    texts: Iterable[str], decimal: str | None = None, language: Language = ANY
) -> str | None:
    """Return the decimal sign that a table's numbers show, or else *decimal*."""
    numbers = [parts for text in texts if (parts := _parts(text))]
    points, commas = (sum(each.decimals == sign for each in numbers) for sign in ".,")
    if points or commas:
        return "." if points >= commas else ","
    return _beside_groups(numbers, language) or decimal


def _beside_groups(numbers: list[_Parts], language: Language) -> str | None:
    """Return the decimal sign, if the other sign is seen to group thousands.

    Beside 14.870 and 2.155, a plain 986 shows that: a fixed number of decimals would give 986.000.
    """
    signs = Counter(sign for each in numbers for sign in ".," if sign in each.digits)
    bare = [len(each.digits) for each in numbers if each.digits.isdigit() and each.digits != "0"]
    if len(signs) != 1 or not bare or max(bare) > len("999"):
        return None
    ((grouping, count),) = signs.items()
    other = "," if grouping == "." else "."
    is_shown = count >= _FEWEST_GROUPED and len("999") in bare
    return other if is_shown or language.decimal == other else None


def infer_convention(
    texts: Iterable[str], decimal: str | None = None, language: Language = ANY
) -> Convention:
    """Learn from a column's own texts. Where they leave the decimal sign open, *decimal* is what
    the rest of the file suggests, and *language* has the last word.
    """
    numbers = [parts for text in texts if (parts := _parts(text))]
    points, commas = (sum(each.decimals == sign for each in numbers) for sign in ".,")
    mixed = bool(points and commas)
    if points or commas:
        decimal = "." if points >= commas else ","
    elif decimal is None:
        decimal = language.decimal
        # Languages with a decimal comma have countries without, such as Mexico and Switzerland;
        # and 1.234 beside 987 may be a foreign office's English.
        with_comma = sum("," in each.digits for each in numbers)
        is_whole = (each.digits.isdigit() and len(each.digits) == len("999") for each in numbers)
        mixed = (
            with_comma > 0
            if decimal == ","
            else any(is_whole) and any("." in each.digits for each in numbers)
        )
        if decimal is None and with_comma >= _MANY_GROUPED:
            decimal = "."
    bracketed = sum(each.bracketed for each in numbers)
    if bracketed == len(numbers) > 1:
        brackets = "aside"
    elif any(each.negative for each in numbers) or bracketed >= max(
        3, _MOSTLY_BRACKETED * len(numbers)
    ):
        brackets = "unclear"
    else:
        brackets = "negative"
    return Convention(decimal, brackets, mixed)


def read_number(text: str, convention: Convention = Convention()) -> Reading:
    """Read one data cell. Text that is no number is a flag, and never zero."""
    if text in convention.missing:
        return Reading(None, text)
    parts = _parts(text)
    if parts is None:
        flag = squeeze(text) or None
        odd = flag and not is_flag(flag) and re.fullmatch(r"[-+\d.,' ]{3,}", flag)
        return Reading(None, flag, None, "digits that make no number" if odd else None)
    decimal, doubt = _decimal_sign(parts, convention)
    digits = re.sub(r"[ ,]" if decimal == "." else r"[ .]", "", parts.digits).replace(",", ".")
    value = float(digits + parts.exponent)
    if value > LARGEST:
        return Reading(None, squeeze(text), None, "too large a number")
    if parts.bracketed and not parts.negative and convention.brackets == "negative":
        value, doubt = -value, doubt or "brackets were read as a minus sign"
    elif parts.bracketed and not parts.negative and convention.brackets == "unclear":
        doubt = doubt or "brackets were not read as a minus sign"
    return Reading((-value if parts.negative else value) + 0.0, parts.mark, parts.unit, doubt)


def _decimal_sign(parts: _Parts, convention: Convention) -> tuple[str, str | None]:
    if len(parts.decimals) == 1:
        return parts.decimals, None
    sign = next((each for each in ".," if each in parts.digits), None)
    if sign is None or (convention.decimal and not convention.mixed):
        return convention.decimal or ".", None
    decimal = convention.decimal or "."
    name = "point" if sign == "." else "comma"
    role, other = ("decimals", "thousands") if sign == decimal else ("thousands", "decimals")
    return decimal, f"the {name} was read as marking {role}, but may mark {other}"
