"""The forms in which a period is written, once the words of its language have become signs.

A month is a Roman numeral. Y, H, Q, M, W and D stand for the words year, half, quarter, month,
week and day; X stands for "to", and F for "of".
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from warehouse_crawler.language.spans import MONTHS, Period, years

_CENTURY = 100  # years
YEAR = r"(?:1[789]\d\d|20\d\d|2100)"  # the one pattern for a year

# Plain text has no capitals and no Roman numerals, so these signs cannot be mistaken for it.
MONTH_SIGNS = "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ"
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
ROMAN = {numeral: str(at) for at, numeral in enumerate(_NUMERALS, 1)}
_LEAP_YEAR = 2000  # in which every day of a month exists
_CENTURY_PIVOT = 50  # a year of two digits below this is in the 2000s
_Found = re.Match[str]


def _year(found: _Found) -> str:
    return full_year(found.groupdict().get("y") or "")


def full_year(year: str) -> str:
    """Give a year of two digits its century."""
    return ("20" if int(year) < _CENTURY_PIVOT else "19") + year if len(year) == 2 else year


def _month_number(found: _Found, group: str = "m") -> int:
    return MONTH_SIGNS.find(found[group]) + 1 or int(ROMAN.get(found[group], found[group]))


def _month(found: _Found) -> Period:
    return Period(_year(found), f"{_month_number(found):02}")


def _day(found: _Found) -> Period:
    day = date(int(_year(found) or _LEAP_YEAR), _month_number(found), int(found["d"]))
    return Period(_year(found), day.isoformat()[5:])


def _day_of_year(found: _Found) -> Period:
    day = date(int(found["y"]), 1, 1) + timedelta(int(found["n"]) - 1)
    return Period(str(day.year), day.isoformat()[5:])


def _months(found: _Found) -> Period:
    first, last = f"{_month_number(found, 'a'):02}", _month(found)
    return last if first == last.part else last._replace(first=first)


def _days(found: _Found) -> Period:
    month = _month_number(found, "a" if found.groupdict().get("a") else "m")
    return _day(found)._replace(first=date(_LEAP_YEAR, month, int(found["c"])).isoformat()[5:])


def _weeks(found: _Found) -> Period:
    return _week(found)._replace(first=f"W{int(found['a']):02}")


def _duration(found: _Found) -> Period:
    """Read SDMX's start and length, as in 2015-01-01/P5Y."""
    start, count = date(int(found["y"]), int(found["m"]), int(found["d"])), int(found["n"])
    if found["unit"] == "d":
        end = start + timedelta(count - 1)
    else:
        year, month = divmod(start.month - 1 + count * (MONTHS if found["unit"] == "y" else 1), 12)
        end = date(start.year + year, month + 1, 1) + timedelta(start.day - 2)
    if found["unit"] == "y" and (start.month, start.day) == (1, 1):
        return years(start.year, end.year)
    size = len("2015-01" if start.day == 1 and found["unit"] != "d" else "2015-01-01")
    first, last = start.isoformat()[:size], end.isoformat()[:size]
    return Period(last[:4], last[5:], first if first != last else "")


def _quarter(found: _Found) -> Period:
    return Period(_year(found), f"Q{ROMAN.get(found['n'], found['n'])}")


def _half(found: _Found) -> Period:
    return Period(_year(found), f"S{ROMAN.get(found['n'], found['n'])}")


def _week(found: _Found) -> Period:
    return Period(_year(found), f"W{int(found['n']):02}")


def _quarter_ending(found: _Found) -> Period:
    quarter, rest = divmod(_month_number(found), 3)
    return _month(found) if rest else Period(_year(found), f"Q{quarter}")


def _span(found: _Found) -> Period:
    first, last = int(_year(found)), int(found["z"])
    if last < _CENTURY:
        last += (first + (last == 0)) // _CENTURY * _CENTURY  # 1999-00 ends in 2000
    if last <= first:
        raise ValueError
    return years(first, last)


def _fiscal_quarter(found: _Found) -> Period:
    return _span(found)._replace(part=_quarter(found).part)


_Y = rf"(?P<y>{YEAR})"
MONTH = rf"(?P<m>[{MONTH_SIGNS}])\.?"
_M2 = r"(?P<m>0[1-9]|1[0-2])"
_M1 = r"(?P<m>0?[1-9]|1[0-2])"
_DAY = r"(?P<d>[0-3]?\d)\.?"
_GAP = r"[-,/ .:YF]{0,6}"
_QUARTERS = (
    r"(?:Q\.?[- ]?0?|[qtk])(?P<n>[1-4])",
    r"(?P<n>[1-4]|iv|i{1,3})[.o]?[- ]?[Qqt]\.?",
    r"(?:Q\.? ?|t)(?P<n>iv|i{1,3})",
)
_HALVES = (r"(?:H ?0?|[shb]|hj0)(?P<n>[12])", r"(?P<n>[12]|ii?)[.o]? ?[Hh]\.?")
_W2 = r"0?[1-9]|[1-4]\d|5[0-3]"
_WEEKS = (rf"(?:W\.? ?|w)(?P<n>{_W2})", rf"(?P<n>{_W2})\.? ?W")
_TO = r" ?[-X] ?"
_FROM_MONTH = rf"(?P<a>[{MONTH_SIGNS}])\.?"
_MONTH_RUNS = (
    rf"{_FROM_MONTH}(?:-[{MONTH_SIGNS}]\.?)?(?:{_TO}|/){MONTH}",
    rf"(?P<a>0?[1-9]|1[0-2])M?{_TO}{_M1}M",
)
_TWO_YEARS = rf"(?:fy ?)?{_Y}[-/](?P<z>{YEAR}|\d\d)"
_FISCAL_YEAR = rf"fy ?(?P<y>{YEAR}|\d\d)"
_LATE_MONTHS = "|".join(_NUMERALS[4:])  # the first four may be quarters
_ROMAN_RUN = rf"(?P<a>{'|'.join(ROMAN)})\.? ?- ?(?P<m>iii|{_LATE_MONTHS})(?! ?Q)"
_DAY_MONTH = rf"{_DAY}[- ]?(?:F )?{MONTH}"
_Form = tuple[str, Callable[[_Found], Period]]
_YEAR_MONTH = rf"{_Y}(?:-|/|[- ]?mm?){_M2}"
_OF_A_YEAR: tuple[_Form, ...] = (
    *((form, _months) for form in _MONTH_RUNS),
    (rf"W\.? ?(?P<a>{_W2}){_TO}(?:W ?)?(?P<n>{_W2})", _weeks),
    *((form, _quarter) for form in _QUARTERS),
    *((form, _half) for form in _HALVES),
    *((form, _week) for form in _WEEKS),
)
# The longest forms come first.
FORMS: tuple[_Form, ...] = (
    (rf"{_Y}-{_M2}-(?P<d>\d\d)(?:[tQ][\d:]+)?/p(?P<n>[1-9]\d?)(?P<unit>[ymd])", _duration),
    (rf"{_Y}[. ] ?(?P<n>[1-4])/4", _quarter),  # the first of four
    (rf"{_Y}[-/.]{_M1}[-/.](?P<d>\d\d?)(?:[tQ ]\d\d:[\d:.+z-]+)?", _day),
    (rf"(?P<c>[0-3]?\d)\.?(?: (?:F )?{_FROM_MONTH})?{_TO}{_DAY_MONTH}{_GAP}{_Y}", _days),
    (rf"{_FROM_MONTH} (?P<c>[0-3]?\d){_TO}{MONTH} {_DAY},? {_Y}", _days),
    (rf"{MONTH} (?P<c>[0-3]?\d){_TO}{_DAY},? {_Y}", _days),
    (rf"(?P<c>[0-3]?\d)\.(?:(?P<a>0?[1-9]|1[0-2])\.)?{_TO}(?P<d>\d\d?)\.{_M1}\.{_Y}", _days),
    (rf"{_DAY_MONTH}{_GAP}{_Y}", _day),
    (rf"(?<![a-z]-){_DAY}[ .](?P<m>{'|'.join(ROMAN)})[ .]{_Y}", _day),
    (rf"(?P<d>\d\d?)[- ]{MONTH}[- ](?P<y>\d\d)", _day),
    (rf"{MONTH} {_DAY},? {_Y}", _day),
    (rf"(?P<d>\d\d?)\. ?{_M1}\. ?{_Y}", _day),
    (rf"{_Y}Y{_M1}M{_DAY}D", _day),
    (rf"{_Y}m{_M2}d(?P<d>\d\d)", _day),
    (rf"{_Y}-d(?P<n>[0-3]\d\d)", _day_of_year),
    (rf"{_Y}(?:[uv]|sm|-s(?=\d\d))(?P<n>{_W2})", _week),
    (rf"{_Y}{_GAP}M ?{_M1}", _month),
    *((f"{_TWO_YEARS}{_GAP}{form}", _fiscal_quarter) for form in _QUARTERS),
    *((f"{form}{_GAP}{_TWO_YEARS}", _fiscal_quarter) for form in _QUARTERS),
    *((f"{_FISCAL_YEAR}{_GAP}{form}", _quarter) for form in _QUARTERS),
    *((f"{form}{_GAP}{_FISCAL_YEAR}", _quarter) for form in _QUARTERS),
    (rf"{_ROMAN_RUN}{_GAP}{_Y}", _months),
    (rf"{_Y}{_GAP}{_ROMAN_RUN}", _months),
    (rf"(?P<m>{_LATE_MONTHS})[-/. ]{_Y}", _month),
    (rf"{_Y}[-/. ](?P<m>{_LATE_MONTHS})", _month),
    (rf"{MONTH}[- ]?Q\.?{_GAP}(?P<y>{YEAR}|\d\d)", _quarter_ending),
    *((f"{_Y}{_GAP}{form}", make) for form, make in _OF_A_YEAR),
    *((f"{form}{_GAP}{_Y}", make) for form, make in _OF_A_YEAR),
    (rf"{_Y}[-:/. ](?P<n>iv|i{{1,3}})", _quarter),
    (rf"(?P<n>iv|i{{1,3}})[-/. ]{_Y}", _quarter),
    (r"[Qqt](?P<n>[1-4])[-'/ ](?P<y>\d\d)", _quarter),
    (r"(?P<n>[1-4])(?:[Qqt]|\. ?Q\.?)[-' ]?(?P<y>\d\d)", _quarter),
    (rf"{_MONTH_RUNS[0]}(?:/| ?')(?P<y>\d\d)", _months),
    (rf"{MONTH}{_GAP}{_Y}", _month),
    (rf"{MONTH}(?:[-./]| ?')(?P<y>\d\d)", _month),
    (rf"{_Y}[-,/ .:Y]{{0,3}}{MONTH}", _month),
    (rf"{_Y}[Ym]{_M1}M?", _month),
    (rf"{_M2}[-/.]{_Y}", _month),
    (rf"(?:fy|sy)?{_Y}Y? ?[-/X] ?'?(?P<z>{YEAR}|\d\d)[pref]?", _span),
    (r"fy ?(?P<y>\d\d)[-/](?P<z>\d\d)", _span),
    (rf"{_Y}sj00", lambda found: years(int(found["y"]), int(found["y"]) + 1)),
    (_YEAR_MONTH, _month),
    (r"fy ?(?P<y>\d\d)", lambda found: Period(_year(found))),
    (rf"(?:fy|cy|y|x)?{_Y}(?:\.0|-a1|jj00|[ef])?", lambda found: Period(found["y"])),
)
DAYS: tuple[_Form, ...] = (
    (_DAY_MONTH, _day),
    (rf"{_M1}M{_DAY}D", _day),
    (rf"{MONTH} {_DAY}", _day),  # alone, this may be a month and a year
)
PARTS: tuple[_Form, ...] = (
    (rf"{MONTH} Q\.?", _quarter_ending),
    (MONTH, _month),
    *((form, _months) for form in _MONTH_RUNS),
    *DAYS[:2],
    (rf"F?{_WEEKS[1]}", _week),
    (rf"W\.? ?(?P<n>{_W2})", _week),
    (rf"m{_M2}", _month),
    (rf"{_M1}M", _month),
    *((f"F?{form}", _quarter) for form in _QUARTERS),
    (_HALVES[1], _half),
    (r"H ?(?P<n>[12])", _half),
)
# A lone month is not among these: "may", "mars" and "marco" are also common words.
PARTS_IN_WORDS: tuple[_Form, ...] = (
    *((form, _months) for form in _MONTH_RUNS),
    (rf"{MONTH} Q\.?", _quarter_ending),
    *((form, _quarter) for form in _QUARTERS),
    *((form, _half) for form in _HALVES),
)
# The forms that only the neighbours of a label can justify: see period_hint.
HINTED: dict[str, tuple[_Form, ...]] = {
    "months": ((_YEAR_MONTH, _month), (rf"{_Y}[-/.] ?{_M1}", _month)),
    "short years": ((rf"{MONTH} (?P<y>\d\d)", _month),),
    "roman months": (
        (rf"(?P<m>{'|'.join(ROMAN)})[-/. ]{_Y}", _month),
        (rf"{_Y}[-/. ](?P<m>{'|'.join(ROMAN)})", _month),
    ),
    "days": ((rf"{MONTH}[- ]{_DAY}", _day),),
}
LATE_ROMAN_MONTH = re.compile(rf"(?i)(?:{_LATE_MONTHS})[-/. ]{YEAR}|{YEAR}[-/. ](?:{_LATE_MONTHS})")
_RESTATED = re.compile(rf"(?:Q\.? ?|q)[1-4] ?\(([{MONTH_SIGNS}]\.?{_TO}[{MONTH_SIGNS}]\.?)\)")
_ASIDE = re.compile(rf"(?<![-/\d])({YEAR})Y? ?\(([^()]{{1,12}})\)")
_OF_FOUR = re.compile(r"(?<=[1-4])/4(?= ?Q)")
_NTH = r"(Q\.? ?|[qt])?([1-4]|iv|i{1,3})(?![a-z\d])\.?( ?Q)?"
_QUARTER_RUN = re.compile(rf"(?<![a-z\d.]){_NTH}(?:-| X | - (?=[Qqt])){_NTH}")


def simplified(signs: str) -> str:
    """Rewrite ``Q1 (Apr to Jun)``, ``2020 (Jan-Jun)``, ``1/4 Q`` and ``Q1-Q3`` in simpler forms."""
    if "(" in signs:
        signs = _ASIDE.sub(_unbracketed, _RESTATED.sub(r"\1", signs))
    if "/4" in signs:
        signs = _OF_FOUR.sub("", signs)
    return _QUARTER_RUN.sub(_as_months, signs) if "-" in signs or "X" in signs else signs


def _unbracketed(found: _Found) -> str:
    part = read_whole(found[2], PARTS)
    return f"{found[1]} {found[2]}" if part and part.grain != "day" else found[0]


def _as_months(found: _Found) -> str:
    first, last = (int(ROMAN.get(each, each)) for each in found.group(2, 5))
    is_named = "q" in found[0].lower() or found[1] == found[4] == "t"
    if not is_named or first >= last:
        return found[0]
    return f"{MONTH_SIGNS[3 * first - 3]}-{MONTH_SIGNS[3 * last - 1]}"


@cache
def compiled(forms: tuple[_Form, ...]) -> list[tuple[re.Pattern[str], Callable[[_Found], Period]]]:
    edge = r"(?<![a-z\d])(?<!\d[.,]){}(?![a-z\d])(?![.,]\d)"
    return [(re.compile(edge.format(form)), make) for form, make in forms]


def read_whole(text: str, forms: tuple[_Form, ...]) -> Period | None:
    """Read a text that is all in one of these forms."""
    for pattern, make in compiled(forms):
        if found := pattern.fullmatch(text):
            with suppress(ValueError):
                return make(found)
    return None
