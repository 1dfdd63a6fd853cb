"""Normalise periods: 2023, 2023-Q3, 2023-07, 2023-07-14, 2023-S1, 2023-W05, 2022/23, 2010/2015."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.core.text import fold
from warehouse_crawler.language.marks import split_marks

# English, French, German, Spanish, Italian, Portuguese, Dutch and Arabic, without accents.
_MONTH_NAMES = (
    "january janvier januar enero gennaio janeiro januari jan janv ene يناير",
    "february fevrier februar febrero febbraio fevereiro februari feb fev fevr فبراير",
    "march mars marz marzo marco maart mar مارس",
    "april avril abril aprile apr avr abr ابريل",
    "may mai mayo maggio maio mei مايو",
    "june juin juni junio giugno junho jun يونيو",
    "july juillet juli julio luglio julho jul juil juill يوليو",
    "august aout agosto augustus aug اغسطس",
    "september septembre septiembre settembre setembro sep sept سبتمبر",
    "october octobre oktober octubre ottobre outubro oct okt اكتوبر",
    "november novembre noviembre novembro nov نوفمبر",
    "december decembre dezember diciembre dicembre dezembro dec dez dic ديسمبر",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ORDINALS = {
    word: at
    for at, words in enumerate(
        (
            "1 i first premier primer",
            "2 ii second deuxieme segundo",
            "3 iii third troisieme tercer",
            "4 iv fourth quatrieme cuarto",
        ),
        1,
    )
    for word in words.split()
}
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}

_YEAR = r"(?:1[789]\d\d|20\d\d|2100)"
_Y = rf"(?P<y>{_YEAR})"
_MONTH = rf"(?P<m>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\b\.?"
_NTH = rf"(?P<n>{'|'.join(_ORDINALS)})(?:st|nd|rd|th|er|e|eme|o|\.)?"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th|er|\.)?"
_GAP = r"[-,/ .:]{0,3}(?:(?:of|de|del) )?"
_QUARTERS = (
    r"(?:q|t|qtr\.? ?|quarter |trim\.? ?|trimestre )(?P<n>[1-4])",
    rf"{_NTH} ?(?:quarter|qtr|trimestre|trim|quartal|q|t)\.?",
)
_HALVES = (r"(?:s|h|semestre )(?P<n>[12])", rf"{_NTH} ?(?:half|semestre|semester|halbjahr)")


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
    return ("20" if int(year) < 50 else "19") + year if len(year) == 2 else year


def _month_number(found: _Found) -> int:
    return _MONTHS.get(found["m"]) or int(found["m"])


def _month(found: _Found) -> Period:
    return Period(_year(found), f"{_month_number(found):02}")


def _day(found: _Found) -> Period:
    day = date(int(_year(found)), _month_number(found), int(found["d"]))
    return Period(str(day.year), day.isoformat()[5:])


def _quarter(found: _Found) -> Period:
    return Period(_year(found), f"Q{_ORDINALS[found['n']]}")


def _half(found: _Found) -> Period:
    return Period(_year(found), f"S{_ORDINALS[found['n']]}")


def _quarter_ending(found: _Found) -> Period:
    quarter, rest = divmod(_month_number(found), 3)
    return _month(found) if rest else Period(_year(found), f"Q{quarter}")


def _span(found: _Found) -> Period:
    first, last = int(found["y"]), int(found["z"])
    if last < 100:
        last += first // 100 * 100 + (100 if last == 0 and first % 100 == 99 else 0)
    if last <= first:
        raise ValueError
    return Period(f"{first}/{last % 100:02}" if last == first + 1 else f"{first}/{last}")


_M2 = r"(?P<m>0[1-9]|1[0-2])"
_M1 = r"(?P<m>0?[1-9]|1[0-2])"
_SHORT = rf"(?P<y>{_YEAR}|\d\d)"
_Form = tuple[str, Callable[[_Found], Period]]
_SPAN: _Form = (rf"{_Y} ?(?:[-/]|to|a|au|bis) ?(?P<z>{_YEAR}|\d\d)", _span)
_YEAR_MONTH: _Form = (rf"{_Y}(?:-|/|[- ]?m){_M2}", _month)
# The longest forms come first.
_FORMS: tuple[_Form, ...] = (
    (rf"{_Y}[-/.]{_M1}[-/.](?P<d>\d\d?)(?:[t ]\d\d:[\d:.+z-]+)?", _day),
    (rf"{_DAY}[- ](?:de )?{_MONTH}{_GAP}{_Y}", _day),
    (rf"(?P<d>\d\d?)-{_MONTH}-(?P<y>\d\d)", _day),
    (rf"{_MONTH} {_DAY},? {_Y}", _day),
    (rf"(?P<d>\d\d?)\.{_M1}\.{_Y}", _day),
    (rf"{_Y}年{_M1}月(?P<d>\d\d?)日", _day),
    (rf"{_MONTH}[- ](?:quarter|qtr)\.?{_GAP}{_SHORT}", _quarter_ending),
    *((rf"{_Y}{_GAP}{form}", _quarter) for form in _QUARTERS),
    *((rf"{form}{_GAP}{_Y}", _quarter) for form in _QUARTERS),
    (rf"{_Y}[-: ](?P<n>iv|i{{1,3}})", _quarter),
    (r"[qt](?P<n>[1-4])[-' ](?P<y>\d\d)", _quarter),
    *((rf"{_Y}{_GAP}{form}", _half) for form in _HALVES),
    *((rf"{form}{_GAP}{_Y}", _half) for form in _HALVES),
    (rf"{_Y}[- ]?w(?P<n>[0-5]\d)", lambda found: Period(found["y"], f"W{found['n']}")),
    (rf"{_MONTH}{_GAP}{_Y}", _month),
    (rf"{_MONTH}(?:-| ?')(?P<y>\d\d)", _month),
    (rf"{_Y}[- ]{{1,3}}{_MONTH}", _month),
    (rf"{_Y}(?:年|m){_M1}月?", _month),
    (rf"{_M2}[-/.]{_Y}", _month),
    _SPAN,
    _YEAR_MONTH,
    (r"fy ?(?P<y>\d\d)", lambda found: Period(_year(found))),
    (rf"(?:fy|cy|yr|y|x)?{_Y}(?:\.0)?", lambda found: Period(found["y"])),
)
_PARTS: tuple[_Form, ...] = (
    (rf"{_MONTH} (?:quarter|qtr)\.?", _quarter_ending),
    (_MONTH, _month),
    (rf"m{_M2}", _month),
    (rf"{_M1}月", _month),
    *((form, _quarter) for form in _QUARTERS),
    *((form, _half) for form in _HALVES[1:]),
)
_PART_PATTERNS = [(re.compile(form), make) for form, make in _PARTS]
_DIGIT = re.compile(r"[\d元]")
_HAS_YEAR = re.compile(rf"{_YEAR}|(?:fy ?|[a-z]{{3}}\.?[-' ]|[qt][1-4][-' ])\d\d(?!\d)")
_SLASHED = re.compile(rf"(?<![\d/])(\d\d?)[/-](\d\d?)[/-]({_YEAR})(?!\d)")
_ERA = re.compile(rf"({'|'.join(_ERAS)})(\d{{1,3}}|元)(?=年)")
# Years that date something else: a price base, a classification, the publication.
_NOT_THE_PERIOD = re.compile(
    rf"""(?:base(?:\ 100)?|base\ year|constants?|chained|prices?\ of|prix(?:\ de)?|euros|ppp|ppa
        |(?:isic|naics|sitc|nace|naf|sna|esa|sec|coicop|anzsic|iso)|table(?:au)?|figure|©|copyright
        |edition|revision|rev\.|since|depuis|before|avant|after|apres)
        \ ?(?:en\ |de\ |of\ |in\ )?[:(]?\ ?{_YEAR}(?:[-/]\d+)?
    | (?:\w+\ )?{_YEAR}(?:[-/]\d+)?\)?\ ?
        (?:=\ ?100|(?:constant\ )?(?:prices|dollars|us\$|usd|ppp)|edition)
    | (?:released?|published|updated?|revised\ on|publie|paru|mise?\ a\ jour
        |extracted|stand:).{{0,40}}
    | (?:[<>$€£]|than|under|over|moins\ de|plus\ de)\ ?{_YEAR}
    | {_YEAR}(?:\ ?(?:-|to|a)\ ?\d+)?\ ?(?:€|\$|euros|kg|cc|m2|habitants|hours|employees|salaries
        |or\ more|and\ over|ou\ plus|et\ plus|\+)""",
    re.VERBOSE,
)


@lru_cache(maxsize=1)
def _patterns() -> list[tuple[re.Pattern[str], Callable[[_Found], Period]]]:
    edge = r"(?<![a-z\d])(?<!\d[.,]){}(?![a-z\d])(?![.,]\d)"
    return [(re.compile(edge.format(form)), make) for form, make in _FORMS]


def _part(plain: str) -> Period | None:
    matches = ((pattern.fullmatch(plain), make) for pattern, make in _PART_PATTERNS)
    return next((make(found) for found, make in matches if found), None)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", split_marks(text)[0])
    if not text.isascii():
        text = re.sub(r"(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])", "", text)
        text = _ERA.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    return re.sub("[–—−‑~]", "-", fold(text)).replace("_", " ")


@lru_cache(maxsize=50_000)
def find_periods(text: str, hint: str = "") -> tuple[tuple[Period, ...], bool]:
    """Return the periods in a text, and whether it says nothing else.

    *hint* settles what one text cannot: see :func:`period_hint`.
    """
    if len(text) > 40 and not _DIGIT.search(text):
        return (), False
    plain = _plain(text[:400])
    if not _HAS_YEAR.search(plain):
        # A bilingual label says it twice: "Oct / Okt".
        parts = {_part(each.strip()) for each in plain.split("/")} if len(plain) < 40 else {None}
        part = parts.pop()
        return ((part,), True) if part and not parts else ((), False)
    periods: list[Period] = []
    rest = _NOT_THE_PERIOD.sub(" other ", plain)
    rest = _SLASHED.sub(lambda found: _ordered(found, hint), rest)
    if hint == "months" and (found := re.fullmatch(_YEAR_MONTH[0], rest)):
        return (_month(found),), True
    for pattern, make in _patterns():
        for found in list(pattern.finditer(rest)):
            try:
                periods.append(make(found))
            except ValueError:
                continue
            rest = rest.replace(found[0], " ", 1)
        if not _HAS_YEAR.search(rest):
            break
    return tuple(dict.fromkeys(periods)), re.fullmatch(
        r"[\W年度末]*(?:fy|year|annee|en)?\W*", rest
    ) is not None


def _ordered(found: _Found, hint: str) -> str:
    """Rewrite 03/04/2023 in ISO order; if the order is unknown, only its year is kept."""
    day, month = int(found[1]), int(found[2])
    if month > 12 or (day <= 12 and hint == "month first"):
        day, month = month, day
    elif day <= 12 and day != month and hint != "day first":
        return found[3]
    return f"{found[3]}-{month:02}-{day:02}"


def period_hint(texts: Iterable[str]) -> str:
    """Learn from the labels of one axis whether 2011-12 is a month, and the order of 03/04/2023."""
    for text in texts:
        if found := re.fullmatch(rf"({_YEAR})[-/](0[1-9]|1[0-2])", text):
            if (int(found[1]) + 1) % 100 != int(found[2]):
                return "months"
        elif (found := _SLASHED.search(text)) and max(int(found[1]), int(found[2])) > 12:
            return "day first" if int(found[1]) > 12 else "month first"
    return ""


def period_in(text: str, hint: str = "") -> Period:
    """Return the one period that a text names. Two, as in a change from one to another, span."""
    periods = find_periods(text, hint)[0]
    if len(periods) < 2:
        return periods[0] if periods else NO_PERIOD
    years = sorted({period.year for period in periods})
    if len(years) == 1:
        return Period(years[0])
    return NO_PERIOD if "/" in "".join(years) else Period(f"{years[0]}/{years[-1]}")


def is_period(text: str) -> bool:
    periods, alone = find_periods(text) if len(text) < 40 else ((), False)
    return alone and len(periods) == 1


def combine(periods: Iterable[Period]) -> Period:
    """Join what several labels say, from the outermost to the nearest, which wins."""
    year = part = ""
    for each in periods:
        if each.year and each.year != year and year:
            part = ""
        year, part = each.year or year, each.part or part
    return Period(year, part)


def normalise_period(text: str, hint: str = "") -> str | None:
    """``T3 2023`` gives ``2023-Q3``; a text that names no period gives None."""
    return str(period_in(text, hint)) or None
