"""Read the labels of a row or a column together: 1 to 12 under "Month", or quarterly dates."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise

from warehouse_crawler.language import Language
from warehouse_crawler.language.borrowing import run_of_months
from warehouse_crawler.language.period_forms import ROMAN, YEAR, full_year
from warehouse_crawler.language.periods import cover_in, is_period, names_time, period_in
from warehouse_crawler.language.spans import (
    MONTHS,
    NO_PERIOD,
    SHORTEST_MONTH,
    WEEKS,
    Period,
    covering,
    part_of,
    years,
)
from warehouse_crawler.language.words import name_words, plain
from warehouse_crawler.tables.context import Context

LAST = {"half": 2, "quarter": 4, "month": MONTHS, "day": 31, "week": WEEKS + 1}
TRIED = 60  # labels of a long line that are read to know it: enough for the weeks of a year
Cover = tuple[str, Period]  # see cover_in
NO_COVER: Cover = ("", NO_PERIOD)
_OF_YEARS = ("year_ending", "at")
_NUMERAL = re.compile(rf"[qtsh']?(\d\d?)(?:\.0?|[ºo°])?|({'|'.join(ROMAN)})\.?")
_NUMBERED_WORD = re.compile(r"(\d\d?|[ivx]+)\.? ([^\W\d]+)\.?")
_ROMAN_RUN = re.compile(r"([ivx]+) ?[-–] ?([ivx]+)")
_SHORT_SPAN = re.compile(r"(\d\d)[-/](\d\d)")
_PACKED = re.compile(rf"({YEAR})[-/. ]?(\d\d?)(\d\d)?")  # 202307, 20230714 and 2023.3
_DAY_AND_MONTH = re.compile(r"([0-3]\d)[./](0[1-9]|1[0-2])(?:\.(\d\d)?)?")
SLASHED = re.compile(r"(?<![\d/-])\d\d?[-/]\d\d?[-/]\d{4}")
_MONTH_NAME = re.compile(r"[^\s\d]{2,15}(?: \d\d?)?")
_MOST_BESIDE_MONTHS = 4  # labels, such as a total and a change
_DIGIT = re.compile(r"\d")
_LETTER_AND_DIGIT = re.compile(r"[A-Za-z] ?\d")
_MAY_BE_DATE = re.compile(r"^[^:]*\d[^:]*$")
_NO_TIME = "<periods.duration>|<periods.ranks>|<columns.code>|<columns.serial>|<columns.row>"
_CYCLES = {2: "half", 4: "quarter", MONTHS: "month", WEEKS: "week", WEEKS + 1: "week"}
UNREAD = "some labels seem to be dates, months or weeks, and were not understood"
# Fewer numbers under an unclear heading are as likely classes, semesters or days of the week.
_SHORTEST_RUN = {"half": 2, "quarter": 2, "month": 3, "week": 3, "day": 8}
_FEW = 0.2  # of a line's labels; one or two months among so many others are names
_LONGEST_SHORT_WORD = 3  # letters; such a word ends many others by chance
_LONGEST_NUMERAL = 5  # characters
_LONGEST_NAME = 5  # words; a longer heading only mentions a month or a week
_FEWEST_DATES = 3  # fewer show no rhythm
_MOST_OTHERS = 0.34  # of a line's labels, which may also be totals and notes
_OPENING_MONTHS, _CLOSING_MONTHS = {1, 4, 7, 10}, {3, 6, 9, 12}


def numeral(text: str) -> int | None:
    """Return the number that a bare ``3``, ``03``, ``3.`` or ``III`` stands for."""
    found = _NUMERAL.fullmatch(plain(text)) if len(text) <= _LONGEST_NUMERAL else None
    return int(found[1] or ROMAN[found[2]]) if found else None


@lru_cache(maxsize=10_000)
def grains_named(name: str, language: Language) -> tuple[str, ...]:
    """Return the units of the calendar that a heading names, such as ``month``."""
    words = name_words(name)
    if words.count(" ") >= _LONGEST_NAME or language.has("periods.duration", words):
        return ()
    return tuple(grain for grain in (*LAST, "year") if language.has(f"periods.{grain}", words))


def foreign_months(alone: Mapping[str, Period], language: Language) -> dict[str, Period]:
    """Read the months of any language, in a line that has some known ones or is as long as a year.

    Other lines are not tried, since CLDR is slow to load.
    """
    if len(alone) > MONTHS + _MOST_BESIDE_MONTHS or any(each.year for each in alone.values()):
        return {}
    names = [text for text in alone if _MONTH_NAME.fullmatch(text)]
    names = [text for text in names if not language.equals("labels.total", plain(text))]
    known = sum(alone[text].grain == "month" for text in names)
    if known >= min(len(names), MONTHS) or (len(names) < MONTHS and not known):
        return {}
    found = run_of_months(names)
    months = {text: Period("", part_of("month", number)) for text, number in found.items()}
    return months if len(months) > known else {}


class Line:
    """What the labels of one row or column say of time, when they are read together.

    *alone* maps each text, in the order of the file, to what it says by itself. *names* are the
    headings of the line, and *about* is from `about_table`. *years_above* counts the
    years under which the labels stand, if they start again under each.
    """

    def __init__(
        self,
        alone: Mapping[str, Period],
        names: Sequence[str],
        language: Language,
        about: str = "",
        years_above: int = 0,
    ) -> None:
        self._language, self._about = language, " ".join((about, *map(name_words, names)))
        self._months = foreign_months(alone, language)
        alone = {**alone, **self._months}
        self._named = [grain for name in names for grain in grains_named(name, language)]
        words = [name_words(name) for name in names]
        self._is_time = any(names_time(each, language) for each in words)
        # The heading is a word for time and nothing else. "WK" or "Sem" may stand for anything.
        self._is_sure = any(
            names_time(each, language, whole=True) and not _is_abbreviation(each, language)
            for each in words
        )
        covers = (cover_in(each, language)[0] for each in (*words, *names))
        self.cover = next((each for each in covers if each not in ("", "at")), "")
        if not self.cover and _are_weekly(alone.values()):
            titled = cover_in(about, language)[0]
            self.cover = titled if titled.startswith("week") else ""
        undated = [text for text, period in alone.items() if period == NO_PERIOD]
        is_other = any(language.has("periods.other", name_words(name)) for name in names)
        # Dates of birth or of publication; or classes, as "Before 1919" among spans of years.
        self.is_other = (is_other and not self.cover) or _are_classes(alone, undated)
        self._numbers = _numbers(undated, len(alone))
        self._is_headed = len(names[-1]) > 1
        recurs = years_above > 1 and not self._is_headed
        self._counted = self._grain_of_numerals(len(undated) == len(alone), recurs)
        self._packed = self._grain_of_packed(alone)
        # A few of its months tell a line whose language was misjudged, as Okt among Sep and Nov.
        self._has_months = 2 * sum(each.grain == "month" for each in alone.values()) >= len(alone)
        days = [int(found[1]) for text in undated if (found := _DAY_AND_MONTH.fullmatch(text))]
        self._has_days = (
            len(days) > (1 - _MOST_OTHERS) * len(alone)
            and (1 if self._is_sure else SHORTEST_MONTH) <= max(days) <= LAST["day"]
        )
        self._rhythm = ""
        self._lookalikes: set[str] = set()
        read = {text: self.period(text, period) for text, period in alone.items()}
        self._rhythm = "" if self.cover else self._find_rhythm(read)
        if not self._is_sure:
            self._lookalikes = self._find_lookalikes(read, years_above > 0)
        is_read = any(each.part or (each.year and not self._named) for each in read.values())
        is_read |= (self._named == ["year"] and len(undated) < len(alone)) or bool(self._counted)
        self.is_unread = len(alone) > 2 and not is_read and self._is_promised(words, undated)
        # Nothing told whether 01/02/2020 is in January or February.
        self.is_unread |= any(e.year and not e.part and SLASHED.search(t) for t, e in read.items())
        # It counts to 12 or 52, as months and weeks do, but so do some lists of regions.
        counts = _cycle(self._numbers) in ("month", "week")
        counts |= not (language.codes or language.lent) and _are_numbered_parts(undated)
        self.may_count = (
            counts and not is_read and not any(map(language.pattern(_NO_TIME).search, words))
        )

    def _is_promised(self, words: list[str], undated: list[str]) -> bool:
        """Whether the heading says that the labels are periods."""
        if any(self._language.has("periods.duration", each) for each in words) or self.is_other:
            return False
        if self._is_sure and self._named == ["year"]:
            return _are_short_years(self._numbers)
        if self._is_sure and not self._named:  # "Date" or "Period", but not over times of day
            return 2 * sum(bool(_MAY_BE_DATE.search(text)) for text in undated) > len(undated)
        nouns = (self._language.phrases(f"periods.{g}") for g in ("quarter", "month", "week"))
        endings = tuple(noun for each in nouns for noun in each if len(noun) > _LONGEST_SHORT_WORD)
        if self._is_sure:
            return self._named in (["quarter"], ["month"], ["week"])
        return bool(self._numbers) and any(each.endswith(endings) for each in words)

    def _find_lookalikes(self, read: Mapping[str, Period], has_year: bool) -> set[str]:
        """Return the labels that are periods alone, but not among their neighbours.

        Such are the code 2011 among 1011 and 3011, Q1 among five quintiles, and the town of March.
        """
        dated = {text: each for text, each in read.items() if each != NO_PERIOD}
        if not dated:
            return set()
        others = Counter(_DIGIT.sub("0", text) for text in read if text not in dated)
        shapes = {text: _DIGIT.sub("0", text) for text in dated}
        counts = Counter(shapes.values())
        found = {text for text, shape in shapes.items() if others[shape] >= counts[shape]}
        parts = {text for text, each in dated.items() if not each.year}
        if not has_year and len(parts) == len(dated) <= _FEW * len(read) and len(parts) <= 2:
            return parts
        short = {text for text in parts if _LETTER_AND_DIGIT.fullmatch(text)}
        if short and (
            any(others[shapes[text]] for text in short)
            or {dated[text].part for text in short} == {"Q1", "Q3"}
            or (self._language.has("periods.ranks", self._about) and not self._mentions("quarter"))
        ):
            found |= short
        return found

    def period(self, text: str, alone: Period) -> Period:
        """Return the period of one of the line's labels, given what it says by itself."""
        if text in self._lookalikes:
            return NO_PERIOD
        alone = self._months.get(text, alone)
        period = self._unpacked(text) or (alone if alone != NO_PERIOD else self._bare(text))
        if self.cover:
            return covering(period, self.cover)
        return _coarser(period, self._rhythm) if self._rhythm else period

    def _mentions(self, grain: str) -> bool:
        words = f"<periods.{grain}>" + f"|<periods.{grain}ly>" * (grain != "half")
        return self._language.pattern(words).search(self._about) is not None

    def _grain_of_numerals(self, are_all: bool, recurs: bool) -> str:
        """Tell what bare numbers count. That takes a clear heading, or two weaker signs."""
        numbers = self._numbers
        if not numbers:
            return ""
        found = set(numbers.values())
        fitting = [g for g in LAST if g in self._named and max(found) and max(found) <= LAST[g]]
        if fitting:
            gaps = sum(n % LAST[fitting[0]] + 1 not in found for n in found - {0})
            is_run = len(found) >= _SHORTEST_RUN[fitting[0]] and gaps <= 2 and gaps < len(found)
            is_sure = (self._is_sure or is_run) and not {"day", "week"} <= set(self._named)
            return fitting[0] if is_sure else ""
        if self._named == ["year"] and are_all:
            # Without a leading zero or a year in full that agrees, they may be ages.
            stated = {int(year[2:]) for year in re.findall(YEAR, self._about)}
            is_sure = any(text[0] in "0'" for text in numbers) or (
                self._is_sure and max(found) in stated
            )
            is_short = _are_short_years(numbers) and "ja" not in self._language.codes
            return "year" if is_short and is_sure else ""
        if not (grain := _cycle(numbers)):
            return ""
        is_roman = not any(re.search(r"\d", text) for text in numbers)
        # A list of classes would begin with its first; a series begins where its records do.
        order = [n for n in numbers.values() if n]
        is_turned = order[0] > 1 and order == [
            *range(order[0], max(order) + 1),
            *range(1, order[0]),
        ]
        is_plain = (grain != "half" and recurs) or (grain == "month" and is_roman)
        is_plain |= grain in ("month", "week") and is_turned
        is_plain |= self._mentions(grain) and (grain in ("month", "week") or not self._is_headed)
        return grain if is_plain or self._is_time else ""

    def _grain_of_packed(self, alone: Mapping[str, Period]) -> str:
        """Tell what follows the year in 202307, 2023.3 or 2003/4: by the heading or the cycle."""
        matches = (
            _PACKED.fullmatch(t)
            for t, each in alone.items()
            if not each.part and "/" not in each.year
        )
        found = [each for each in matches if each]
        ends = {int(each[2]) for each in found if not each[3]}
        named = [g for g in LAST if g in self._named and ends and max(ends) <= LAST[g]]
        if found and all(map(_ends_in_next_year, found)):
            # Alone, 201112 may be a month and 2003/4 a quarter. Any run of digits may be a code.
            is_clear = len(found) > 1 or not (named or (ends and max(ends) <= MONTHS))
            if is_clear and (self._is_time or (len(found) > 1 and not found[0][0].isdigit())):
                return "year"
        if not ends:
            return "day" if found and self._is_time else ""
        if named:
            return named[0]
        is_cycle = ends == set(range(1, len(ends) + 1)) and len(found) > len(ends)
        is_padded = all(len(each[2]) > 1 for each in found)
        if is_cycle and len(ends) == LAST["quarter"]:
            return "quarter" if self._is_time or not is_padded else ""
        is_time = self._is_time or (len(found) == len(alone) > 2 and found[-1][1] in self._about)
        if (is_cycle and len(ends) == MONTHS) or (is_time and is_padded and max(ends) <= MONTHS):
            return "month"
        return "week" if self._is_time and max(ends) in (WEEKS, WEEKS + 1) else ""

    def _unpacked(self, text: str) -> Period | None:
        if not self._packed or not (found := _PACKED.fullmatch(text)):
            return None
        if self._packed == "year" and _ends_in_next_year(found):
            return years(int(found[1]), int(found[1]) + 1)
        if found[3]:
            return period_in("-".join(found.groups()))
        is_part = self._packed not in ("day", "year") and 0 < int(found[2]) <= LAST[self._packed]
        return Period(found[1], part_of(self._packed, int(found[2]))) if is_part else None

    def _bare(self, text: str) -> Period:
        grain = self._counted
        if grain and (number := numeral(text)) is not None:
            if grain == "year":
                return Period(full_year(f"{number:02}"))
            return Period("", part_of(grain, number)) if 0 < number <= LAST[grain] else NO_PERIOD
        if grain == "month" and (found := _ROMAN_RUN.fullmatch(plain(text))):
            first, last = (f"{numeral(each) or 0:02}" for each in found.groups())
            return Period("", last, first) if "00" < first < last else NO_PERIOD
        if self._has_days and (found := _DAY_AND_MONTH.fullmatch(text)):
            return Period(full_year(found[3] or ""), f"{found[2]}-{found[1]}")
        if self._has_months and is_period(text):
            return period_in(text)
        is_span = self._is_time and (found := _SHORT_SPAN.fullmatch(text))
        if is_span and found and (int(found[1]) + 1) % 100 == int(found[2]):
            return years(year := int(full_year(found[1])), year + 1)
        return NO_PERIOD

    def _find_rhythm(self, periods: Mapping[str, Period]) -> str:
        """Tell whether dates stand for months, quarters or years, as a spreadsheet stores them."""
        dated = {text: each for text, each in periods.items() if each.year.isdigit() and each.part}
        grains = {each.grain for each in dated.values()}
        if len(set(dated.values())) < _FEWEST_DATES or grains not in ({"day"}, {"month"}):
            return ""
        if any(each.first or _coarser(each, "month").grain == "day" for each in dated.values()):
            return ""
        months = {each.number for each in dated.values()}
        in_figures = not any(re.search(r"[^\W\dTZ]", text) for text in dated)
        if len(months) == 1:
            days = {each.part for each in dated.values()}
            is_flow = days == {"12-31"} and not self._language.has("periods.stock", self._about)
            is_year = days == {"01-01"} or is_flow or self._named == ["year"]
            return "year" if in_figures and is_year else ""
        if len(months) >= _FEWEST_DATES and (
            months <= _OPENING_MONTHS or months <= _CLOSING_MONTHS
        ):
            is_plain = in_figures and (grains == {"day"} or months <= _OPENING_MONTHS)
            return "quarter" if is_plain or self._mentions("quarter") else ""
        return "month" if in_figures and len(months) >= _FEWEST_DATES else ""


def _ends_in_next_year(packed: re.Match[str]) -> bool:
    """Whether digits may be a financial or school year: 2003/4, 201617 or 20162017."""
    end = packed[2] + (packed[3] or "")
    return str(int(packed[1]) + 1).endswith(end) and (len(end) > 1 or not packed[0].isdigit())


def _is_abbreviation(word: str, language: Language) -> bool:
    keys = (f"periods.{grain}" for grain in LAST)
    return word.isascii() and any(
        f"{word}." in language.phrases(key) or (len(word) <= 2 and word in language.phrases(key))
        for key in keys
    )


def _numbers(undated: Sequence[str], count: int) -> dict[str, int]:
    """Return the bare numbers among the *count* labels of a line, if few others are undated."""
    numbers = {text: number for text in undated if (number := numeral(text)) is not None}
    others = sum(text not in numbers and not _ROMAN_RUN.match(plain(text)) for text in undated)
    return numbers if others <= max(2, _MOST_OTHERS * count) else {}


def _cycle(numbers: Mapping[str, int]) -> str:
    """Return the parts of a year that are as many as these numbers, which count from 1."""
    order = list(numbers.values())
    found = set(order) - ({0} if order and order[0] else set())  # a later 0 stands for "unknown"
    return _CYCLES.get(len(found), "") if found == set(range(1, len(found) + 1)) else ""


def _are_numbered_parts(texts: Sequence[str]) -> bool:
    """Whether labels count to 4 or 12 before one word, as quarters and months do anywhere."""
    found = [each for text in texts[:TRIED] if (each := _NUMBERED_WORD.fullmatch(plain(text)))]
    numbers = {each[0]: number for each in found if (number := numeral(each[1]))}
    return len({each[2] for each in found}) == 1 and _cycle(numbers) in ("quarter", "month")


def _are_weekly(periods: Iterable[Period]) -> bool:
    """Whether some dates are all on one day of the week."""
    days = [span.end for each in periods if each.grain == "day" and (span := each.span)]
    return len(days) >= _FEWEST_DATES and len({day.weekday() for day in days}) == 1


def _are_short_years(numbers: Mapping[str, int]) -> bool:
    return bool(numbers) and all(re.fullmatch(r"'?\d\d", text) for text in numbers)


def _are_classes(alone: Mapping[str, Period], undated: Sequence[str]) -> bool:
    spans = sum(len(each.year) > len("2022/23") for each in alone.values())
    return spans > 1 and 2 * spans >= len(alone) and any(re.search(YEAR, each) for each in undated)


def _coarser(period: Period, grain: str) -> Period:
    """Return the month, quarter or year that a date opens or closes. Any other date is kept."""
    span = period.span
    if span is None or period.first or period.grain not in ("day", "month"):
        return period
    if span.start.day > 1 and (span.end + timedelta(1)).day > 1:
        return period
    if grain == "year":
        return Period(period.year)
    number = period.number if grain == "month" else (period.number + 2) // 3
    return Period(period.year, part_of(grain, number))


def about_table(context: Context) -> str:
    """Return the title in plain words, and the years in the file's name."""
    return " ".join((plain(context.title or ""), *re.findall(YEAR, context.setting.file_name)))


def year_cover(texts: Iterable[str], language: Language) -> Cover:
    """Return the day or month on which some headings say that years end, or are counted."""
    covers = (cover_in(text, language) for text in texts if " " in text or not text.isascii())
    return next((each for each in covers if each[1].part and each[0] in _OF_YEARS), NO_COVER)


def turns_year(before: Period, after: Period) -> bool:
    """Whether a new year begins between two parts: December and January, or Q4 and Q1."""
    last = {"day": MONTHS, "week": WEEKS}.get(before.grain) or LAST.get(before.grain, 0)
    return before.grain == after.grain and after.number == 1 and before.number >= last


def opening_part(periods: Iterable[Period]) -> str:
    """Return the first of some parts that run once over a new year, as April to March do."""
    parts = list(dict.fromkeys(each for each in periods if each.part and not each.year))
    parts = [each for each in parts if each.grain == parts[0].grain and "D" not in each.part]
    falls = [(a, b) for a, b in pairwise(parts) if b.part < a.part]
    is_once = len(falls) == 1 and turns_year(*falls[0]) and parts[-1].part < parts[0].part
    return parts[0].part if is_once else ""
