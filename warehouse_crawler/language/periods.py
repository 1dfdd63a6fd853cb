"""Normalise periods: 2023, 2023-Q3, 2023-07, 2023-07-14, 2023-S1, 2023-W05, 2022/23, 2010/2015.

A text is read in two steps. The words of its language become signs, so that ``3e trimestre 2023``
and ``third quarter of 2023`` both read ``3 Q 2023``. One grammar, in period_forms, then serves
every language.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.period_forms import (
    DAYS,
    FORMS,
    HINTED,
    LATE_ROMAN_MONTH,
    MONTH,
    MONTH_SIGNS,
    PARTS,
    PARTS_IN_WORDS,
    compiled,
    full_year,
    read_whole,
    simplified,
)
from warehouse_crawler.language.period_forms import YEAR as YEAR
from warehouse_crawler.language.spans import MONTHS, covering, span_of, years
from warehouse_crawler.language.spans import NO_PERIOD as NO_PERIOD
from warehouse_crawler.language.spans import Period as Period
from warehouse_crawler.language.spans import combine as combine
from warehouse_crawler.language.vocabulary import ANY, LETTER, Language, any_of
from warehouse_crawler.language.words import HANGUL, UNSPACED, name_words, plain

_NOUN_SIGNS = {"to": "X", "of": "F", "year": "Y", "half": "H", "quarter": "Q", "month": "M",
               "week": "W", "day": "D"}  # fmt: skip
_PRESENT_ERA = 15  # years that an era without a successor is taken to last
_LONGEST_LABEL = 40  # characters; a longer text says more than a period
_LONGEST_TEXT = 400  # characters that are searched
_DIGIT = re.compile(r"[\d元]")
_YEAR = re.compile(YEAR)
_ISO_DAY = re.compile(rf"{YEAR}-[01]\d-[0-3]\d")
_MORE = re.compile(rf"[\d{MONTH_SIGNS}HQ]|\bt?[ivx]+\b")
_MAY_HAVE_YEAR = re.compile(
    rf"{YEAR}|(?:fy ?|(?:[^\W\d]\.?|[Qqt][1-4])(?:[-'/ .]| ')|[1-4][Qqt])\d\d(?!\d)"
)
_SLASHED = re.compile(
    rf"(?<![\d/.-])(\d\d?)(?:/|-(?=\d+-\d{{4}}))(\d\d?)[/-]({YEAR}|\d\d)(?![\d/])"
)
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]{3,})\.?[- ](\d\d?)")
_COVERS = ("week_ending", "week_beginning", "quarter_ending", "year_ending")
_COVER = "|".join(f"(?P<{each}><periods.{each}>)(?![- ]<periods.time>)" for each in _COVERS)
_CALENDAR_YEAR = re.compile(r"\bcy (\d\d)\b")
_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
_BETWEEN = rf"<periods.between> ((?:\d\d?\.? )?[{MONTH_SIGNS}]\.?(?: \d\d?)?) <labels.and> "
_PARTIAL = (
    r"<periods.partial>|(?:<periods.first> \w+|\d <periods.first>) "
    r"(?:<periods.month>|<periods.monthly>|<periods.quarterly>|<periods.weekly>)"
)
_PART_SIGN = re.compile(
    rf"[{MONTH_SIGNS}]|\b(?:[1-4]|iv|i{{1,3}})[.a-z]{{0,2}} ?[QH]|[QH] ?[1-4]\b|W ?\d"
)
_NOT_IN_NUMBER = r"(?!(?<=\d)\d)"
_JOINED = re.compile(rf"(?<=[{UNSPACED}{HANGUL}]) | (?=[{UNSPACED}{HANGUL}])")
_THEN_TO = rf"{YEAR}(?: ?\S{{1,9}}){{0,2}}? ?(?:-|<periods.to>) ?(?:\S+ ){{0,3}}\S*{YEAR}"
_NOTHING_ELSE = re.compile(r"[\WYFX]*(?:fy)?\W*")
_NUMBERED = r"(?:(?:n\w?\W{0,2})?\d+/)?"  # as in "Regulation no. 34/2019"
# Years that date something else: a price base, a classification, the publication; and amounts.
_NOT_THE_PERIOD = (
    rf"(?:<periods.base>|<notes.title>|©) ?(?:<periods.of> )?[-:(]? ?{_NUMBERED}{YEAR}(?:[-/]\d+)?"
    rf"(?! <periods.to> {YEAR})"
    rf"|<periods.base>-?\d\d? v\.? ?{YEAR}"  # a version of a classification
    rf"|<periods.base>[^;(),=]{{0,30}}= ?100|{YEAR}[-:. ]?[qtmk]\d+ ?= ?100"
    rf"|<periods.base_date>[^;()]{{0,25}}?{YEAR}(?:[-/]\d+)*"
    rf"|(?:\w+ )?{YEAR}(?:[-/]\d+)?\)? ?(?:= ?100|-?<periods.base_after>|<units.currency>)"
    rf"|{YEAR}\D{{0,20}}?<periods.base_later>"
    r"|<periods.published>.{0,40}"
    rf"|(?:[<>$€£]|<numbers.bound_before>) ?{YEAR}"
    rf"|{YEAR}(?: ?(?:-|<periods.to>) ?\d+)? ?(?:[€$+]|<numbers.bound_after>|<units.counted>)"
)


class _Signs:
    """Rewrites the words of one language that speak of time as the signs of the grammar."""

    def __init__(self, language: Language) -> None:
        signs = {
            word: MONTH_SIGNS[at - 1] for word, at in language.numbered("periods.months").items()
        }
        for name, sign in _NOUN_SIGNS.items():
            signs = dict.fromkeys(language.phrases(f"periods.{name}"), sign) | signs
        for key, form in (
            ("periods.ordinals", "{}"),
            ("periods.quarters", "Q{}"),
            ("periods.halves", "H{}"),
        ):
            signs = {word: form.format(at) for word, at in language.numbered(key).items()} | signs
        # Names with a digit at an end, as "T3", are left to the grammar, which sees what follows.
        signs = {w: s for w, s in signs.items() if s[0] != "Q" or not re.search(r"^\d|\d$", w)}
        self._signs = {self._key(word): sign for word, sign in signs.items()}
        endings = "|".join(map(re.escape, language.phrases("periods.endings")))
        self._words = re.compile(
            rf"{_NOT_IN_NUMBER}{any_of(signs)}{_NOT_IN_NUMBER}"
            rf"|(?<=\d)\.?(?:{endings})(?!{LETTER}|\d)"
        )
        self._between = language.pattern(_BETWEEN)
        self._eras = {k: v for eras in ANY.values("periods.eras") for k, v in eras.items()}
        for initials in language.values("periods.era_initials") if language.codes else ():
            self._eras |= initials
        self._era = re.compile(rf"({any_of(self._eras)})\.?(\d{{1,3}}|元)(?=年|$|\.\d|\(\d{{4}}\))")

    @staticmethod
    def _key(word: str) -> str:
        return word.rstrip(".").replace("-", " ")

    def years_of_eras(self, text: str) -> str:
        def year(found: re.Match[str]) -> str:
            gap = " " * text[found.start() - 1 : found.start()].isdigit()  # after a table's number
            return f"{gap}{self._eras[found[1]] + int(found[2].replace('元', '1'))}"

        return self._era.sub(year, text)

    def rewrite(self, text: str) -> str:
        signs = self._words.sub(lambda found: self._signs.get(self._key(found[0]), ""), text)
        return simplified(self._between.sub(r"\1 X ", signs))


_signs_of = cache(_Signs)


def _plain(text: str, language: Language) -> str:
    text = plain(unicodedata.normalize("NFKC", split_marks(text)[0])).replace("_", " ")
    if text.isascii() and "ja" not in language.codes:
        return text.replace("~", "-")
    text = _JOINED.sub("", re.sub("[–—−‑‐~〜]", "-", text))
    return _signs_of(language).years_of_eras(text)


def _part(signs: str) -> Period | None:
    """Read a text that names a part of a year. A bilingual one says it twice: "Oct / Okt"."""
    parts = {read_whole(each.strip(), PARTS) for each in signs.split("/")}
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
    if _ISO_DAY.fullmatch(text):  # the commonest form by far, in the longest files
        return ((Period(text[:4], text[5:]),), True) if span_of(text) else ((), False)
    if len(text) > _LONGEST_LABEL and not _DIGIT.search(text):
        return (), False
    periods, rest = _scanned(text, hint, language)
    return periods, bool(periods) and _NOTHING_ELSE.fullmatch(rest) is not None


def _scanned(text: str, hint: str, language: Language) -> tuple[tuple[Period, ...], str]:
    """Return the periods in a text, and the signs and words that are left."""
    rest = _plain(text[:_LONGEST_TEXT], language)
    rest = _SLASHED.sub(lambda found: _ordered(found, hint, language), rest)
    rest = _CALENDAR_YEAR.sub(lambda found: full_year(found[1]), rest)
    if len(rest) < _LONGEST_LABEL and (hint in HINTED or not _YEAR.search(rest)):
        signs = _signs_of(language).rewrite(rest)
        forms = HINTED.get(hint, ())
        if period := read_whole(rest, forms) or read_whole(signs, forms) or _part(signs):
            return (period,), ""
    if not _MAY_HAVE_YEAR.search(rest):
        return (), rest
    cover = ""
    if re.search(r"[^\d/ .:-]", rest):
        rest = language.pattern(_NOT_THE_PERIOD).sub(" other ", rest)
        if found := language.pattern(_COVER).search(rest):
            cover, rest = found.lastgroup or "", rest.replace(found[0], " ")
        rest = _signs_of(language).rewrite(rest)
    periods: list[Period] = []
    # With no other number and no sign of a month or a quarter, only the last form can be found.
    for pattern, make in compiled(FORMS if _MORE.search(_YEAR.sub("", rest, 1)) else FORMS[-1:]):
        for found in list(pattern.finditer(rest)):
            try:
                periods.append(covering(make(found), cover) if cover else make(found))
            except ValueError:
                continue
            rest = rest.replace(found[0], " ", 1)
        if not _MAY_HAVE_YEAR.search(rest):
            break
    return tuple(dict.fromkeys(periods)), rest


def is_partial(text: str, language: Language = ANY) -> bool:
    """Whether a text speaks of a part of a year that is not read, such as "year to date"."""
    return language.pattern(_PARTIAL).search(plain(text[:_LONGEST_TEXT])) is not None


@lru_cache(maxsize=10_000)
def says_more_of_time(text: str, language: Language = ANY) -> bool:
    """Whether a text names a month or another part of a year, beside the periods read from it."""
    if find_periods(text, "", language)[1]:
        return False
    if is_partial(text, language):
        return True
    periods, rest = _scanned(text, "", language)
    left = _PART_SIGN.findall(rest if periods else _signs_of(language).rewrite(rest))
    # In small letters, "may", "mar" and "set" are other words.
    words = [word for word in re.findall(r"\b[a-z]{3}\b", text) if is_period(word, language)]
    is_cover = not any(each.part for each in periods) and bool(cover_in(text, language)[1].part)
    return len(left) > len(words) + is_cover


def _ordered(found: re.Match[str], hint: str, language: Language) -> str:
    """Rewrite 03/04/2023 in ISO order; if the order is unknown, only its year is kept."""
    day, month, year = int(found[1]), int(found[2]), full_year(found[3])
    if not hint.endswith("first") and year != found[3]:  # 1/2/20 alone may be anything
        return found[0]
    is_day_first = hint == "day first" or language.lent or "en" not in (language.codes or ["en"])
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
        elif LATE_ROMAN_MONTH.fullmatch(text):
            return "roman months"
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
        # Or of another fixed day, if its months run on into a new year.
        if len(firsts) == 1 and _run_over_new_year((year, month) for _, month, year in dates):
            return "day first"
        if len(seconds) == 1 and _run_over_new_year((year, month) for month, _, year in dates):
            return "month first"
    elif len(named) > 2:
        months, numbers = map(set, zip(*named, strict=True))
        if any(len(each) == 1 for each in numbers):
            return "days"
        if len(months) > 2 and len(named) >= 2 * len(numbers) and numbers.isdisjoint({"30", "31"}):
            return "short years"
    return ""


def _run_over_new_year(dates: Iterable[tuple[str, int]]) -> bool:
    """Whether years and months have no gap. Whole years may be twelve days of each."""
    months = sorted(int(year) * MONTHS + month - 1 for year, month in dates)
    first, last = months[0], months[-1]
    are_whole = first % MONTHS == len(months) % MONTHS == 0
    return (
        last - first + 1 == len(months) > 2 and first // MONTHS < last // MONTHS and not are_whole
    )


def period_in(text: str, hint: str = "", language: Language = ANY) -> Period:
    """Return the one period that a text names. Two, as in a change from one to another, span."""
    periods = find_periods(text, hint, language)[0]
    if len(periods) > 1:
        periods = _outside_brackets(text, hint, language) or periods
    if len(periods) < 2:
        return periods[0] if periods else NO_PERIOD
    first, *_, last = sorted(periods, key=lambda each: each[:2])
    if any("/" in each.year for each in periods):  # as in "2016/17 to 2018/19"
        is_run = len(periods) == 2 and "/" in first.year and "/" in last.year
        return years(int(first.year[:4]), last.span.end.year) if is_run and last.span else NO_PERIOD
    if first.part and first.grain == last.grain:
        return Period(last.year, last.part, f"{first.year}-{first.first or first.part}")
    return years(int(first.year), int(last.year))


def _outside_brackets(text: str, hint: str, language: Language) -> tuple[Period, ...]:
    return find_periods(_BRACKETS.sub(" ", text), hint, language)[0]


def has_loose_dates(text: str, language: Language = ANY) -> bool:
    """Whether a text names several years, and no word or dash makes them the ends of a span."""
    periods = find_periods(text, "", language)[0]
    if len(periods) > 1:
        periods = _outside_brackets(text, "", language) or periods
    if len({each.year for each in periods}) < 2:
        return False
    is_run = len(periods) == 2 and periods[0].grain == periods[1].grain
    return not (is_run and language.pattern(_THEN_TO).search(_plain(text, language)))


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
    days = [each for pattern, _ in compiled(DAYS) for each in pattern.finditer(signs)]
    day = (read_whole(days[0][0], DAYS) if len(days) == 1 else None) or NO_PERIOD
    if not found:
        return ("at", day) if day.part and len(re.findall(MONTH, signs)) == 1 else ("", NO_PERIOD)
    month = re.match(rf"\W*(?:\w+ )?{MONTH}", signs)
    return found.lastgroup or "", day if day.part or not month else read_whole(
        month["m"], PARTS
    ) or NO_PERIOD


def part_in(text: str, language: Language = ANY) -> Period:
    """Return the one part of a year that a title names among other words: "first quarter"."""
    periods = sorted(find_periods(text, "", language)[0], key=lambda each: each.year)
    # In "January to May 2019 and 2020", the months are those of both years.
    if cover_in(text, language)[0] or any(each.part for each in periods[len(periods) > 1 :]):
        return NO_PERIOD
    rest = language.pattern(_NOT_THE_PERIOD).sub(" ", _plain(text[:_LONGEST_TEXT], language))
    rest = language.pattern(r"<notes.title> ?[\d.-]+|<units.measures>").sub(" ", rest)
    signs = _signs_of(language).rewrite(_YEAR.sub(" ", rest))
    found = []
    for pattern, make in compiled(PARTS_IN_WORDS):
        found += [
            make(each) for each in pattern.finditer(signs) if each[0].lower() != each[0]
        ]  # "q3" may be a question
        signs = pattern.sub(" ", signs)
    return found[0] if len(set(found)) == 1 else NO_PERIOD


def eras_in(texts: Iterable[str], language: Language) -> list[range]:
    """Return the years of each era that some texts name, in a language that has eras."""
    found = []
    for eras in language.values("periods.eras") if language.codes else ():
        texts = list(texts)
        starts = sorted(eras.values())
        ends = dict(zip(starts, (*starts[1:], starts[-1] + _PRESENT_ERA), strict=True))
        named = (start for name, start in eras.items() if any(name in text for text in texts))
        found += [range(start + 1, ends[start] + 2) for start in named]
    return found


@lru_cache(maxsize=10_000)
def is_fiscal(text: str, language: Language = ANY) -> bool:
    """Whether a text speaks of a financial year, whose first quarter may begin in any month."""
    return language.has("periods.fiscal", name_words(text[:_LONGEST_TEXT]))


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
    pattern = language.pattern(f"{nouns}|^<periods.half>$")
    return (pattern.fullmatch(name) if whole else pattern.search(name)) is not None
