"""Normalise periods: 2023, 2023-Q3, 2023-07, 2023-07-14, 2023-S1, 2023-W05, 2022/23, 2010/2015.

A text is read in two steps. The words of its language become signs, so that ``3e trimestre 2023``
and ``third quarter of 2023`` both read ``3 Q 2023``. One grammar then serves every language.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.vocabulary import ANY, LETTER, Language, any_of
from warehouse_crawler.language.words import UNSPACED, plain

_CENTURY = 100  # years
_MONTHS = 12  # in a year
YEAR = r"(?:1[789]\d\d|20\d\d|2100)"  # the one pattern for a year

# Plain text has no capitals and no Roman numerals, so these signs cannot be mistaken for it.
_MONTH_SIGNS = "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ"
_NOUN_SIGNS = {"to": "X", "of": "F", "year": "Y", "half": "H", "quarter": "Q", "month": "M",
               "week": "W", "day": "D"}  # fmt: skip
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_CENTURY_PIVOT = 50  # a year of two digits below this is in the 2000s
_LONGEST_LABEL = 40  # characters; a longer text says more than a period
_LONGEST_TEXT = 400  # characters that are searched


class Period(NamedTuple):
    """A year and a part of it. A label may give only one: ``2023`` above ``Q3``."""

    year: str = ""  # "2023", or a span: "2022/23"
    part: str = ""  # "Q3", "07", "07-14", "S1" or "W05"

    def __str__(self) -> str:
        if "/" in self.year or not self.part:  # which year a month of 2022/23 is in, nothing says
            return self.year
        return f"{self.year}-{self.part}" if self.year else ""


NO_PERIOD = Period()
_Found = re.Match[str]


def _year(found: _Found) -> str:
    year = found.groupdict().get("y") or ""
    return ("20" if int(year) < _CENTURY_PIVOT else "19") + year if len(year) == 2 else year


def _month_number(found: _Found) -> int:
    return _MONTH_SIGNS.find(found["m"]) + 1 or int(found["m"])


def _month(found: _Found) -> Period:
    return Period(_year(found), f"{_month_number(found):02}")


def _day(found: _Found) -> Period:
    day = date(int(_year(found)), _month_number(found), int(found["d"]))
    return Period(str(day.year), day.isoformat()[5:])


def _quarter(found: _Found) -> Period:
    return Period(_year(found), f"Q{_ROMAN.get(found['n'], found['n'])}")


def _half(found: _Found) -> Period:
    return Period(_year(found), f"S{_ROMAN.get(found['n'], found['n'])}")


def _week(found: _Found) -> Period:
    return Period(_year(found), f"W{int(found['n']):02}")


def _quarter_ending(found: _Found) -> Period:
    quarter, rest = divmod(_month_number(found), 3)
    return _month(found) if rest else Period(_year(found), f"Q{quarter}")


def _span(found: _Found) -> Period:
    first, last = int(found["y"]), int(found["z"])
    if last < _CENTURY:
        last += (first + (last == 0)) // _CENTURY * _CENTURY  # 1999-00 ends in 2000
    if last <= first:
        raise ValueError
    return Period(f"{first}/{last % 100:02}" if last == first + 1 else f"{first}/{last}")


_Y = rf"(?P<y>{YEAR})"
_MONTH = rf"(?P<m>[{_MONTH_SIGNS}])\.?"
_M2 = r"(?P<m>0[1-9]|1[0-2])"
_M1 = r"(?P<m>0?[1-9]|1[0-2])"
_DAY = r"(?P<d>[0-3]?\d)\.?"
_GAP = r"[-,/ .:YF]{0,6}"
_QUARTERS = (r"(?:Q\.? ?|[qtk])(?P<n>[1-4])", r"(?P<n>[1-4]|iv|i{1,3})\.? ?[Qqt]\.?")
_HALVES = (r"(?:H ?|[sh])(?P<n>[12])", r"(?P<n>[12]|ii?)\.? ?H")
_WEEK = r"(?:W\.? ?|w)(?P<n>0?[1-9]|[1-4]\d|5[0-3])"
_Form = tuple[str, Callable[[_Found], Period]]
_YEAR_MONTH = rf"{_Y}(?:-|/|[- ]?m){_M2}"
_OF_A_YEAR: tuple[_Form, ...] = (
    *((form, _quarter) for form in _QUARTERS),
    *((form, _half) for form in _HALVES),
    (_WEEK, _week),
)
# The longest forms come first.
_FORMS: tuple[_Form, ...] = (
    (rf"{_Y}[-/.]{_M1}[-/.](?P<d>\d\d?)(?:[tQ ]\d\d:[\d:.+z-]+)?", _day),
    (rf"{_DAY}[- ](?:F )?{_MONTH}{_GAP}{_Y}", _day),
    (rf"(?P<d>\d\d?)-{_MONTH}-(?P<y>\d\d)", _day),
    (rf"{_MONTH} {_DAY},? {_Y}", _day),
    (rf"(?P<d>\d\d?)\.{_M1}\.{_Y}", _day),
    (rf"{_Y}Y{_M1}M{_DAY}D", _day),
    (rf"{_Y}m{_M2}d(?P<d>\d\d)", _day),
    (rf"{_MONTH}[- ]Q\.?{_GAP}(?P<y>{YEAR}|\d\d)", _quarter_ending),
    *((f"{_Y}{_GAP}{form}", make) for form, make in _OF_A_YEAR),
    *((f"{form}{_GAP}{_Y}", make) for form, make in _OF_A_YEAR),
    (rf"{_Y}[-: ](?P<n>iv|i{{1,3}})", _quarter),
    (r"[Qqt](?P<n>[1-4])[-' ](?P<y>\d\d)", _quarter),
    (rf"{_MONTH}{_GAP}{_Y}", _month),
    (rf"{_MONTH}(?:-| ?')(?P<y>\d\d)", _month),
    (rf"{_Y}[- ]{{1,3}}{_MONTH}", _month),
    (rf"{_Y}[Ym]{_M1}M?", _month),
    (rf"{_M2}[-/.]{_Y}", _month),
    (rf"{_Y}Y? ?[-/X] ?(?P<z>{YEAR}|\d\d)", _span),
    (_YEAR_MONTH, _month),
    (r"fy ?(?P<y>\d\d)", lambda found: Period(_year(found))),
    (rf"(?:fy|cy|y|x)?{_Y}(?:\.0|-a1)?", lambda found: Period(found["y"])),
)
_PARTS: tuple[_Form, ...] = (
    (rf"{_MONTH} Q\.?", _quarter_ending),
    (_MONTH, _month),
    (rf"m{_M2}", _month),
    (rf"{_M1}M", _month),
    *((f"F?{form}", _quarter) for form in _QUARTERS),
    (_HALVES[1], _half),
)
_DIGIT = re.compile(r"[\d元]")
_YEAR = re.compile(YEAR)
_MAY_HAVE_YEAR = re.compile(rf"{YEAR}|(?:fy ?|(?:[^\W\d]\.?|[Qqt][1-4])[-' ])\d\d(?!\d)")
_SLASHED = re.compile(rf"(?<![\d/])(\d\d?)[/-](\d\d?)[/-]({YEAR})(?!\d)")
_NOTHING_ELSE = re.compile(r"[\WYFX]*(?:fy)?\W*")
# Years that date something else: a price base, a classification, the publication; and amounts.
_NOT_THE_PERIOD = (
    rf"(?:<periods.base>|<notes.title>|©) ?(?:<periods.of> )?[:(]? ?{YEAR}(?:[-/]\d+)?"
    rf"|(?:\w+ )?{YEAR}(?:[-/]\d+)?\)? ?(?:= ?100|<periods.base_after>|<units.currency>)"
    r"|<periods.published>.{0,40}"
    rf"|(?:[<>$€£]|<numbers.bound_before>) ?{YEAR}"
    rf"|{YEAR}(?: ?(?:-|<periods.to>) ?\d+)? ?(?:[€$+]|<numbers.bound_after>|<units.counted>)"
)


@cache
def _compiled(forms: tuple[_Form, ...]) -> list[tuple[re.Pattern[str], Callable[[_Found], Period]]]:
    edge = r"(?<![a-z\d])(?<!\d[.,]){}(?![a-z\d])(?![.,]\d)"
    return [(re.compile(edge.format(form)), make) for form, make in forms]


class _Signs:
    """Rewrites the words of one language that speak of time as the signs of the grammar."""

    def __init__(self, language: Language) -> None:
        signs = {
            word: _MONTH_SIGNS[at - 1] for word, at in language.numbered("periods.months").items()
        }
        for name, sign in _NOUN_SIGNS.items():
            signs = dict.fromkeys(language.phrases(f"periods.{name}"), sign) | signs
        for key, form in (("periods.ordinals", "{}"), ("periods.quarters", "Q{}")):
            signs = {word: form.format(at) for word, at in language.numbered(key).items()} | signs
        # Names with a digit at an end, as "T3", are left to the grammar, which sees what follows.
        signs = {word: sign for word, sign in signs.items() if not re.search(r"^\d|\d$", word)}
        self._signs = {self._key(word): sign for word, sign in signs.items()}
        endings = "|".join(map(re.escape, language.phrases("periods.endings")))
        self._words = re.compile(rf"{any_of(signs)}|(?<=\d)\.?(?:{endings})(?!{LETTER}|\d)")
        self._eras = {k: v for eras in ANY.values("periods.eras") for k, v in eras.items()}
        self._era = re.compile(rf"({any_of(self._eras)})(\d{{1,3}}|元)(?=年)")

    @staticmethod
    def _key(word: str) -> str:
        return word.rstrip(".").replace("-", " ")

    def years_of_eras(self, text: str) -> str:
        return self._era.sub(lambda m: str(self._eras[m[1]] + int(m[2].replace("元", "1"))), text)

    def rewrite(self, text: str) -> str:
        return self._words.sub(lambda found: self._signs.get(self._key(found[0]), ""), text)


_signs_of = cache(_Signs)


def _plain(text: str, language: Language) -> str:
    text = plain(unicodedata.normalize("NFKC", split_marks(text)[0])).replace("_", " ")
    if text.isascii():
        return text.replace("~", "-")
    text = re.sub(rf"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])", "", re.sub("[–—−‑‐~〜]", "-", text))
    return _signs_of(language).years_of_eras(text)


def _part(text: str) -> Period | None:
    matches = ((pattern.fullmatch(text), make) for pattern, make in _compiled(_PARTS))
    return next((make(found) for found, make in matches if found), None)


@lru_cache(maxsize=50_000)
def find_periods(
    text: str, hint: str = "", language: Language = ANY
) -> tuple[tuple[Period, ...], bool]:
    """Return the periods in a text, and whether it says nothing else.

    *hint* settles what one text cannot: see :func:`period_hint`.
    """
    if is_year(text):
        return (Period(text),), True
    if len(text) > _LONGEST_LABEL and not _DIGIT.search(text):
        return (), False
    rest = _plain(text[:_LONGEST_TEXT], language)
    if not _MAY_HAVE_YEAR.search(rest):
        if len(rest) >= _LONGEST_LABEL:
            return (), False
        # A bilingual label says it twice: "Oct / Okt".
        parts = {_part(each.strip()) for each in _signs_of(language).rewrite(rest).split("/")}
        part = parts.pop()
        return ((part,), True) if part and not parts else ((), False)
    if hint == "months" and (found := re.fullmatch(_YEAR_MONTH, rest)):
        return (_month(found),), True
    if re.search(r"[^\d/ .:-]", rest):
        rest = language.pattern(_NOT_THE_PERIOD).sub(" other ", rest)
        rest = _signs_of(language).rewrite(rest)
    rest = _SLASHED.sub(lambda found: _ordered(found, hint), rest)
    periods: list[Period] = []
    for pattern, make in _compiled(_FORMS):
        for found in list(pattern.finditer(rest)):
            try:
                periods.append(make(found))
            except ValueError:
                continue
            rest = rest.replace(found[0], " ", 1)
        if not _MAY_HAVE_YEAR.search(rest):
            break
    alone = bool(periods) and _NOTHING_ELSE.fullmatch(rest) is not None
    return tuple(dict.fromkeys(periods)), alone


def _ordered(found: _Found, hint: str) -> str:
    """Rewrite 03/04/2023 in ISO order; if the order is unknown, only its year is kept."""
    day, month = int(found[1]), int(found[2])
    if month > _MONTHS or (day <= _MONTHS and hint == "month first"):
        day, month = month, day
    elif day <= _MONTHS and day != month and hint != "day first":
        return found[3]
    return f"{found[3]}-{month:02}-{day:02}"


def period_hint(texts: Iterable[str]) -> str:
    """Learn from the labels of one axis whether 2011-12 is a month, and the order of 03/04/2023."""
    for text in texts:
        if found := re.fullmatch(rf"({YEAR})[-/](0[1-9]|1[0-2])", text):
            if (int(found[1]) + 1) % 100 != int(found[2]):
                return "months"
        elif (found := _SLASHED.search(text)) and max(int(found[1]), int(found[2])) > _MONTHS:
            return "day first" if int(found[1]) > _MONTHS else "month first"
    return ""


def period_in(text: str, hint: str = "", language: Language = ANY) -> Period:
    """Return the one period that a text names. Two, as in a change from one to another, span."""
    periods = find_periods(text, hint, language)[0]
    if len(periods) < 2:
        return periods[0] if periods else NO_PERIOD
    years = sorted({period.year for period in periods})
    if len(years) == 1:
        return Period(years[0])
    return NO_PERIOD if "/" in "".join(years) else Period(f"{years[0]}/{years[-1]}")


def is_year(text: str) -> bool:
    """Whether a text is four digits that may be a year."""
    return _YEAR.fullmatch(text) is not None


def is_period(text: str, language: Language = ANY) -> bool:
    """Whether a text names one period, and says nothing else."""
    periods, alone = find_periods(text, "", language) if len(text) < _LONGEST_LABEL else ((), False)
    return alone and len(periods) == 1


def combine(periods: Iterable[Period]) -> Period:
    """Join what several labels say, from the outermost to the nearest, which wins."""
    year = part = ""
    for each in periods:
        if each.year and each.year != year and year:
            part = ""
        year, part = each.year or year, each.part or part
    return Period(year, part)


def normalise_period(text: str, hint: str = "", language: Language = ANY) -> str | None:
    """``T3 2023`` gives ``2023-Q3``; a text that names no period gives None."""
    return str(period_in(text, hint, language)) or None


def names_time(name: str, language: Language = ANY, whole: bool = False) -> bool:
    """Whether the plain name of a column speaks of time; with *whole*, of nothing else."""
    nouns = "|".join(
        f"<periods.{key}>" for key in ("time", "year", "quarter", "month", "week", "day")
    )
    pattern = language.pattern(nouns)
    return (pattern.fullmatch(name) if whole else pattern.search(name)) is not None
