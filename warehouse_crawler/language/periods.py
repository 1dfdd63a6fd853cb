"""Normalise periods: 2023, 2023-Q3, 2023-07, 2023-07-14, 2023-S1, 2023-W05, 2022/23, 2010/2015.

A text is read in two steps. The words of its language become signs, so that ``3e trimestre 2023``
and ``third quarter of 2023`` both read ``3 Q 2023``. One grammar then serves every language.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.spans import MONTHS, covering, years
from warehouse_crawler.language.spans import NO_PERIOD as NO_PERIOD
from warehouse_crawler.language.spans import Period as Period
from warehouse_crawler.language.spans import combine as combine
from warehouse_crawler.language.vocabulary import ANY, LETTER, Language, any_of
from warehouse_crawler.language.words import UNSPACED, plain

_CENTURY = 100  # years
YEAR = r"(?:1[789]\d\d|20\d\d|2100)"  # the one pattern for a year

# Plain text has no capitals and no Roman numerals, so these signs cannot be mistaken for it.
_MONTH_SIGNS = "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ"
_NOUN_SIGNS = {"to": "X", "of": "F", "year": "Y", "half": "H", "quarter": "Q", "month": "M",
               "week": "W", "day": "D"}  # fmt: skip
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
ROMAN = {numeral: str(at) for at, numeral in enumerate(_NUMERALS, 1)}
_LEAP_YEAR = 2000  # in which every day of a month exists
_CENTURY_PIVOT = 50  # a year of two digits below this is in the 2000s
_LONGEST_LABEL = 40  # characters; a longer text says more than a period
_LONGEST_TEXT = 400  # characters that are searched
_Found = re.Match[str]


def _year(found: _Found) -> str:
    return full_year(found.groupdict().get("y") or "")


def full_year(year: str) -> str:
    """Give a year of two digits its century."""
    return ("20" if int(year) < _CENTURY_PIVOT else "19") + year if len(year) == 2 else year


def _month_number(found: _Found, group: str = "m") -> int:
    return _MONTH_SIGNS.find(found[group]) + 1 or int(ROMAN.get(found[group], found[group]))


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
    month = _month_number(found, "a" if found["a"] else "m")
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


_Y = rf"(?P<y>{YEAR})"
_MONTH = rf"(?P<m>[{_MONTH_SIGNS}])\.?"
_M2 = r"(?P<m>0[1-9]|1[0-2])"
_M1 = r"(?P<m>0?[1-9]|1[0-2])"
_DAY = r"(?P<d>[0-3]?\d)\.?"
_GAP = r"[-,/ .:YF]{0,6}"
_QUARTERS = (
    r"(?:Q\.?[- ]?0?|[qtk])(?P<n>[1-4])",
    r"(?P<n>[1-4]|iv|i{1,3})[.o]?[- ]?[Qqt]\.?",
    r"Q\.? (?P<n>iv|i{1,3})",
)
_HALVES = (r"(?:H ?0?|[shb]|hj0)(?P<n>[12])", r"(?P<n>[12]|ii?)[.o]? ?[Hh]\.?")
_W2 = r"0?[1-9]|[1-4]\d|5[0-3]"
_WEEKS = (rf"(?:W\.? ?|w)(?P<n>{_W2})", rf"(?P<n>{_W2})\.? ?W")
_TO = r" ?[-X] ?"
_FROM_MONTH = rf"(?P<a>[{_MONTH_SIGNS}])\.?"
_MONTH_RUNS = (
    rf"{_FROM_MONTH}(?:-[{_MONTH_SIGNS}]\.?)?(?:{_TO}|/){_MONTH}",
    rf"(?P<a>0?[1-9]|1[0-2])M?{_TO}{_M1}M",
)
_DAY_MONTH = rf"{_DAY}[- ]?(?:F )?{_MONTH}"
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
_FORMS: tuple[_Form, ...] = (
    (rf"{_Y}-{_M2}-(?P<d>\d\d)(?:[tQ][\d:]+)?/p(?P<n>[1-9]\d?)(?P<unit>[ymd])", _duration),
    (rf"{_Y}[-/.]{_M1}[-/.](?P<d>\d\d?)(?:[tQ ]\d\d:[\d:.+z-]+)?", _day),
    (rf"(?P<c>[0-3]?\d)\.?(?: (?:F )?{_FROM_MONTH})?{_TO}{_DAY_MONTH}{_GAP}{_Y}", _days),
    (rf"{_DAY_MONTH}{_GAP}{_Y}", _day),
    (rf"{_DAY}[ .](?P<m>{'|'.join(ROMAN)})[ .]{_Y}", _day),
    (rf"(?P<d>\d\d?)[- ]{_MONTH}[- ](?P<y>\d\d)", _day),
    (rf"{_MONTH} {_DAY},? {_Y}", _day),
    (rf"(?P<d>\d\d?)\. ?{_M1}\. ?{_Y}", _day),
    (rf"{_Y}Y{_M1}M{_DAY}D", _day),
    (rf"{_Y}m{_M2}d(?P<d>\d\d)", _day),
    (rf"{_Y}-d(?P<n>[0-3]\d\d)", _day_of_year),
    (rf"{_Y}[uv](?P<n>{_W2})", _week),
    (rf"{_MONTH}[- ]Q\.?{_GAP}(?P<y>{YEAR}|\d\d)", _quarter_ending),
    *((f"{_Y}{_GAP}{form}", make) for form, make in _OF_A_YEAR),
    *((f"{form}{_GAP}{_Y}", make) for form, make in _OF_A_YEAR),
    (rf"{_Y}[-: ](?P<n>iv|i{{1,3}})", _quarter),
    (rf"(?P<n>iv|i{{1,3}})[-/. ]{_Y}", _quarter),
    (r"[Qqt](?P<n>[1-4])[-'/ ](?P<y>\d\d)", _quarter),
    (r"(?P<n>[1-4])[Qqt][-' ]?(?P<y>\d\d)", _quarter),
    (rf"{_MONTH}{_GAP}{_Y}", _month),
    (rf"{_MONTH}(?:-| ?'|\.)(?P<y>\d\d)", _month),
    (rf"{_Y}[-,/ .:Y]{{0,3}}{_MONTH}", _month),
    (rf"{_Y}[Ym]{_M1}M?", _month),
    (rf"{_M2}[-/.]{_Y}", _month),
    (rf"(?:fy|sy)?{_Y}Y? ?[-/X] ?(?P<z>{YEAR}|\d\d)", _span),
    (r"fy ?(?P<y>\d\d)[-/](?P<z>\d\d)", _span),
    (rf"{_Y}sj00", lambda found: years(int(found["y"]), int(found["y"]) + 1)),
    (_YEAR_MONTH, _month),
    (r"fy ?(?P<y>\d\d)", lambda found: Period(_year(found))),
    (rf"(?:fy|cy|y|x)?{_Y}(?:\.0|-a1|jj00)?", lambda found: Period(found["y"])),
)
_DAYS: tuple[_Form, ...] = (
    (_DAY_MONTH, _day),
    (rf"{_M1}M{_DAY}D", _day),
    (rf"{_MONTH} {_DAY}", _day),  # alone, this may be a month and a year
)
_PARTS: tuple[_Form, ...] = (
    (rf"{_MONTH} Q\.?", _quarter_ending),
    (_MONTH, _month),
    *((form, _months) for form in _MONTH_RUNS),
    *_DAYS[:2],
    (rf"F?{_WEEKS[1]}", _week),
    (rf"W\.? ?(?P<n>{_W2})", _week),
    (rf"m{_M2}", _month),
    (rf"{_M1}M", _month),
    *((f"F?{form}", _quarter) for form in _QUARTERS),
    (_HALVES[1], _half),
)
_DIGIT = re.compile(r"[\d元]")
_YEAR = re.compile(YEAR)
_MAY_HAVE_YEAR = re.compile(
    rf"{YEAR}|(?:fy ?|(?:[^\W\d]\.?|[Qqt][1-4])[-'/ .]|[1-4][Qqt])\d\d(?!\d)"
)
_SLASHED = re.compile(
    rf"(?<![\d/.-])(\d\d?)(?:/|-(?=\d+-\d{{4}}))(\d\d?)[/-]({YEAR}|\d\d)(?![\d/])"
)
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]{3,})\.?[- ](\d\d?)")
_COVERS = ("week_ending", "week_beginning", "quarter_ending", "year_ending")
_COVER = "|".join(f"(?P<{each}><periods.{each}>)" for each in _COVERS)
# The forms that only the neighbours of a label can justify: see period_hint.
_HINTED: dict[str, tuple[_Form, ...]] = {
    "months": ((_YEAR_MONTH, _month), (rf"{_Y}[-/.] ?{_M1}", _month)),
    "short years": ((rf"{_MONTH} (?P<y>\d\d)", _month),),
    "days": ((rf"{_MONTH}[- ]{_DAY}", _day),),
}
_NOTHING_ELSE = re.compile(r"[\WYFX]*(?:fy)?\W*")
# Years that date something else: a price base, a classification, the publication; and amounts.
_NOT_THE_PERIOD = (
    rf"(?:<periods.base>|<notes.title>|©) ?(?:<periods.of> )?[-:(]? ?{YEAR}(?:[-/]\d+)?"
    rf"|<periods.base_date>[^;()]{{0,25}}?{YEAR}(?:[-/]\d+)*"
    rf"|(?:\w+ )?{YEAR}(?:[-/]\d+)?\)? ?(?:= ?100|-?<periods.base_after>|<units.currency>)"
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
        self._era = re.compile(rf"({any_of(self._eras)})\.?(\d{{1,3}}|元)(?:(?=年)|$)")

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


def _whole(text: str, forms: tuple[_Form, ...]) -> Period | None:
    """Read a text that is all in one of these forms."""
    for pattern, make in _compiled(forms):
        if found := pattern.fullmatch(text):
            with suppress(ValueError):
                return make(found)
    return None


def _part(signs: str) -> Period | None:
    """Read a text that names a part of a year. A bilingual one says it twice: "Oct / Okt"."""
    parts = {_whole(each.strip(), _PARTS) for each in signs.split("/")}
    return parts.pop() if len(parts) == 1 else None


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
    rest = _SLASHED.sub(lambda found: _ordered(found, hint, language), rest)
    if len(rest) < _LONGEST_LABEL and (hint in _HINTED or not _YEAR.search(rest)):
        signs = _signs_of(language).rewrite(rest)
        if period := _whole(signs, _HINTED.get(hint, ())) or _part(signs):
            return (period,), True
    if not _MAY_HAVE_YEAR.search(rest):
        return (), False
    cover = ""
    if re.search(r"[^\d/ .:-]", rest):
        rest = language.pattern(_NOT_THE_PERIOD).sub(" other ", rest)
        if found := language.pattern(_COVER).search(rest):
            cover, rest = found.lastgroup or "", rest.replace(found[0], " ")
        rest = _signs_of(language).rewrite(rest)
    periods: list[Period] = []
    for pattern, make in _compiled(_FORMS):
        for found in list(pattern.finditer(rest)):
            try:
                periods.append(covering(make(found), cover) if cover else make(found))
            except ValueError:
                continue
            rest = rest.replace(found[0], " ", 1)
        if not _MAY_HAVE_YEAR.search(rest):
            break
    alone = bool(periods) and _NOTHING_ELSE.fullmatch(rest) is not None
    return tuple(dict.fromkeys(periods)), alone


def _ordered(found: _Found, hint: str, language: Language) -> str:
    """Rewrite 03/04/2023 in ISO order; if the order is unknown, only its year is kept."""
    day, month, year = int(found[1]), int(found[2]), full_year(found[3])
    if not hint.endswith("first") and year != found[3]:  # 1/2/20 alone may be anything
        return found[0]
    is_day_first = hint == "day first" or (language.codes and "en" not in language.codes)
    if month > MONTHS or (day <= MONTHS and hint == "month first"):
        day, month = month, day
    elif day <= MONTHS and day != month and not is_day_first:
        return year
    return f"{year}-{month:02}-{day:02}"


def period_hint(texts: Iterable[str]) -> str:
    """Learn from the labels of one line what none of them tells alone.

    That is whether 2011-12 is a month, the order of 03/04/2023, and whether Jan 20 is a day.
    """
    dates, named = set(), set()
    for text in texts:
        if found := re.fullmatch(rf"({YEAR})(?:[-/] ?|\.(?=0\d))(0?[1-9]|1[0-2])", text):
            if (int(found[1]) + 1) % 100 != int(found[2]) and len(found[2]) > 1:
                return "months"
        elif found := _SLASHED.search(text):
            if max(int(found[1]), int(found[2])) > MONTHS:
                return "day first" if int(found[1]) > MONTHS else "month first"
            dates.add((int(found[1]), int(found[2]), found[3]))
        elif (found := _MONTH_AND_NUMBER.fullmatch(text)) and is_period(found[1]):
            named.add((found[1], found[2]))
    if dates:  # with no day past the twelfth, a series is of the first days of its months
        firsts, seconds, _ = map(set, zip(*dates, strict=True))
        if len(dates) > 2 and firsts != seconds and {1} in (firsts, seconds):
            return "day first" if firsts == {1} else "month first"
    elif len(named) > 2:
        months, numbers = map(set, zip(*named, strict=True))
        if any(len(each) == 1 for each in numbers):
            return "days"
        if len(months) > 2 and len(named) >= 2 * len(numbers) and numbers.isdisjoint({"30", "31"}):
            return "short years"
    return ""


def period_in(text: str, hint: str = "", language: Language = ANY) -> Period:
    """Return the one period that a text names. Two, as in a change from one to another, span."""
    periods = find_periods(text, hint, language)[0]
    if len(periods) < 2:
        return periods[0] if periods else NO_PERIOD
    first, *_, last = sorted(periods, key=lambda each: each[:2])
    if any("/" in each.year for each in periods):
        return NO_PERIOD
    if first.part and first.grain == last.grain:
        return Period(last.year, last.part, f"{first.year}-{first.first or first.part}")
    return years(int(first.year), int(last.year))


@lru_cache(maxsize=10_000)
def cover_in(text: str, language: Language = ANY) -> tuple[str, Period]:
    """Read how a heading or a title says that periods are counted, and up to which day or month.

    "Week ended" gives ``week_ending``, "Years ended 30 June" ``year_ending`` and that day, and
    "Population at 1 January" ``at`` and that day.
    """
    text = _plain(text[:_LONGEST_TEXT], language)
    found = language.pattern(_COVER).search(text)
    if not found and not _DIGIT.search(text):
        return "", NO_PERIOD
    signs = _signs_of(language).rewrite(text[found.end() :] if found else text)
    days = [each for pattern, _ in _compiled(_DAYS) for each in pattern.finditer(signs)]
    day = (_whole(days[0][0], _DAYS) if len(days) == 1 else None) or NO_PERIOD
    if not found:
        return ("at", day) if day.part and len(re.findall(_MONTH, signs)) == 1 else ("", NO_PERIOD)
    month = re.match(rf"\W*(?:\w+ )?{_MONTH}", signs)
    return found.lastgroup or "", day if day.part or not month else _month(month)


def is_year(text: str) -> bool:
    """Whether a text is four digits that may be a year."""
    return _YEAR.fullmatch(text) is not None


def is_period(text: str, language: Language = ANY) -> bool:
    """Whether a text names one period, and says nothing else."""
    periods, alone = find_periods(text, "", language) if len(text) < _LONGEST_LABEL else ((), False)
    return alone and len(periods) == 1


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
