"""Find the periods of a sentence, as people say them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from typing import cast

from warehouse_crawler.language.asking.drafts import Draft, numbered, pattern
from warehouse_crawler.language.periods import YEAR, find_periods
from warehouse_crawler.language.plans import Grain, When
from warehouse_crawler.language.spans import MONTHS, Period, Span, covering, part_of, span_of
from warehouse_crawler.language.vocabulary import Language, any_of, language_of

_WEEK = 7  # days
_NOUNS: tuple[Grain, ...] = ("half", "quarter", "month", "week", "day", "year")
_NOUN = "(?:{})".format("|".join(f"<{each}>" for each in _NOUNS))
_PER_YEAR = {"half": 2, "quarter": 4, "month": MONTHS}
_COVERS = ("week_ending", "week_beginning", "quarter_ending", "year_ending")
_ROLES = ("since", "between", "start_from", "against", "until", "to", "and")
_EDGES = "(?P<end><end>)|(?P<start><start>)|(?P<middle><middle>)"
_THE = "(?:<article> ?)?"
_BEFORE_MONTH = "(?:<preposition>|<between>|<and>|<than>|<since>|<or>|<against>|<to>|-) ?$"
_OF = rf",? (?:(?:<of>|<during>) ?)?{_THE}"
_DAY = r"[0-3]?\d(?:<periods.endings>|\.)?"
_NTH = r"(?:<ordinals>|<last>|\d\d?(?:<periods.endings>|\.))"
_COUNT = r"(?:<cardinals>|\d\d?)"
# What is written in digits is left to the reader of tables' labels.
_WRITTEN = (
    rf"\d\d?[/.]\d\d?[/.]{YEAR}|\d\d/{YEAR}|fy ?\d\d(?:\d\d)?(?:[-/]\d\d(?:\d\d)?)?"
    rf"|{YEAR}(?:-\d\d-\d\d|[- ]?[qtwmsh]\d\d?|[-/](?:{YEAR}|\d\d))?"
)
_SAME = rf"<same> (?:{_NOUN}|<period>)(?:{_OF}| )"
_BACK = (
    rf"(?:{_SAME})?(?:(?P<count>{_COUNT}) (?P<noun>{_NOUN}) <earlier>(?! <to>| <article>)"
    rf"|<previous> (?P<before>{_NOUN})|(?P<after>{_NOUN}) <previous>"
    r"|(?P<year><year_back>)|(?P<quarter><quarter_back>)|(?P<month><month_back>)"
    r"|(?P<week><week_back>))"
)


@dataclass(frozen=True)
class Dated:
    """A period, its place in the sentence with the words that lead to it, and what they say."""

    when: When
    span: tuple[int, int]
    role: str = ""  # "since", "between", "start_from", "against", "until", "to", "and"


@cache
def _months(code: str) -> dict[str, int]:
    return {k.rstrip("."): v for k, v in language_of(code).numbered("periods.months").items()}


def month_names(code: str) -> str:
    return rf"{any_of(_months(code))}\.?"


@cache
def _dates(code: str) -> str:
    """Return the template of a date: a part of a year, a year, or both."""
    month = month_names(code)
    part = (
        rf"<first> (?P<run>{_COUNT}) <month>"
        rf"|(?P<nth>{_NTH})[- ](?P<noun><half>|<quarter>|<month>)"
        rf"|(?P<code>[qtsh][1-4])|(?:<week> ?|w)(?P<week>\d\d?)|<quarter> (?P<quarter>[1-4])"
        rf"|(?:(?P<nth_week>{_NTH}) <week>{_OF})?(?:(?P<day>{_DAY}) (?:<of> )?)?(?P<month>{month})"
        rf"(?: (?P<late_day>{_DAY})(?!\d)| (?P<ends><quarter>))?|(?P<week_of_year>{_NTH}) <week>"
    )
    year = rf"(?:(?:<year>|<period>) (?:<of> )?)?(?P<year>{_WRITTEN})(?: <year>| <period>)?"
    date = rf"(?:(?:{part})(?!\w))?(?:(?:{_OF})?{year})?"
    return rf"(?<![\w$€£])(?<!\d[.,])(?=\w){date}(?![\w%])(?!\.\d|,\d{{3}})"


def nth_of(text: str, code: str) -> int:
    """Read "3", "3rd", "three" or "third"; "last" gives -1."""
    if digits := re.match(r"\d+", text):
        return int(digits[0])
    return numbered(code, "ordinals").get(text) or numbered(code, "cardinals").get(text, -1)


def place_before(draft: Draft, superlative: tuple[int, int]) -> tuple[int, int]:
    """Read the "second" of "second highest": the place, and where the whole phrase begins."""
    start = superlative[0]
    found = draft[:start].find(r"(<ordinals>|\b\d\d?<periods.endings>)[- ]$")
    return (max(1, nth_of(found[1], draft.code)), found.start()) if found else (1, start)


def grain_of(noun: str, code: str) -> Grain | None:
    """Return the length of time that a plain noun names."""
    return next((each for each in _NOUNS if pattern(code, f"<{each}>").fullmatch(noun)), None)


def _period(found: re.Match[str], year: str, code: str) -> tuple[Period, str] | None:
    """Return a date's period and grain, or None if there is no such date."""
    periods = find_periods(year, "", language_of(code))[0]
    if len(periods) != 1:
        return None
    whole = periods[0]
    if not _has_part(found):
        if not found["year"] or (span := whole.span) is None:
            return None
        return whole, "span" if "/" in whole.year and not span.straddles else whole.grain
    if "/" in whole.year:  # nothing says in which month such a year begins
        return None
    period = Period(whole.year)
    if found["month"]:
        month, day = _months(code)[found["month"].rstrip(".")], found["day"] or found["late_day"]
        period = period._replace(part=f"{month:02}" + (f"-{nth_of(day, code):02}" if day else ""))
        if found["ends"]:
            return covering(period, "quarter_ending"), "quarter"
    elif found["run"]:
        return Period(whole.year, f"{nth_of(found['run'], code):02}", "01"), "span"
    elif found["noun"]:
        grain, nth = str(grain_of(found["noun"], code)), nth_of(found["nth"], code)
        period = period._replace(part=part_of(grain, nth if nth >= 0 else _PER_YEAR[grain]))
    elif sign := found["code"]:
        period = period._replace(part=("Q" if sign[0] in "qt" else "S") + sign[1])
    elif found["quarter"]:
        period = period._replace(part=f"Q{found['quarter']}")
    else:
        nth = nth_of(found["week"] or found["week_of_year"], code)
        last = date(int(whole.year), 12, 28).isocalendar().week
        period = period._replace(part=part_of("week", nth if nth >= 0 else last))
    if found["nth_week"] and (span := period.span):
        nth = nth_of(found["nth_week"], code)
        start = span.start + timedelta((nth - 1) * _WEEK if nth > 0 else span.days - _WEEK)
        iso = (start + timedelta(_WEEK // 2)).isocalendar()
        days = Span(start, start + timedelta(_WEEK - 1))
        period = Period(str(iso.year), part_of("week", iso.week), stated=days)
    return period, period.grain


def _has_part(found: re.Match[str]) -> bool:
    return any(value for name, value in found.groupdict().items() if name != "year")


def _when(draft: Draft, found: re.Match[str], year: str) -> tuple[When, int] | None:
    """Read a date with the words before it that widen or narrow it, and say where they begin."""
    if (read := _period(found, year, draft.code)) is None:
        return None
    (period, grain), start, edge = read, found.start(), None
    before = draft[:start]
    for cover in _COVERS:
        lead = before.find(rf"<{cover}> {_THE}(?:<weekday>,? )?$")
        if lead and grain in ("day", "day" if cover.startswith("week") else "month"):
            period, grain, start = covering(period, cover), cover.split("_")[0], lead.start()
            break
    else:
        lead = before.find(rf"(?:{_EDGES})[- ](?:<of> ?)?{_THE}$")
        if lead and grain != "day":
            edge, start = lead.lastgroup, lead.start()
    if (span := period.span) is None:
        return None
    days = span.start.isoformat(), span.end.isoformat()
    text = draft.text[start : found.end()]
    return When(text, str(period), *days, cast(Grain, grain), edge), start  # type: ignore[arg-type]


def _led(draft: Draft, when: When, start: int, end: int) -> Dated:
    roles = "|".join(f"(?P<{role}><{role}>)" for role in _ROLES)
    lead = draft[:start].find(rf"(?:(?:{roles}|(?P<dash>-)) ?)?(?:(?:<during>|<of>) ?)?{_THE}$")
    assert lead  # every part of it is optional
    role = "to" if lead["dash"] else next((each for each in _ROLES if lead[each]), "")
    if role in ("between", "start_from") and (now := draft[end:].find("^ (?:<and>|<to>) <now>")):
        role, end = "since", end + now.end()
    if when.grain in ("day", "month") and draft[lead.start() : start].find(
        "^(?:<until>|<by_date>)"
    ):
        when = replace(when, running=True)
    return Dated(when, (lead.start(), end), role)


def _dates_nothing(draft: Draft, found: re.Match[str]) -> bool:
    """Whether a date is a price base, a bound or an amount; or a month's name is another word."""
    before, after = draft[: found.start()], draft[found.end() :]
    if before.find(rf"<undating> {_THE}$") or after.find(r"^[- ]?(?:= ?100|<undating_after>)"):
        return True
    is_bare = found["month"] == found[0]
    return is_bare and not before.find(_BEFORE_MONTH)


def _day_before(draft: Draft, found: re.Match[str], when: When) -> Dated | None:
    """Read the first day of "19 and 20 June" or "from 1 to 7 June"."""
    lead = draft[: found.start()].find(rf"(?<![\w.,]){_DAY}(?= ?(?:<and>|<to>|-) ?{_THE}$)")
    if not (lead and found["day"] and when.grain == "day" and when.start):
        return None
    if draft[: lead.start()].find(rf"{month_names(draft.code)} $"):
        return None
    day = f"{when.start[:-2]}{nth_of(lead[0], draft.code):02}"
    first = When(draft.text[slice(*lead.span())], day, day, day, "day")
    return _led(draft, first, *lead.span()) if day < when.start and day[-2:] != "00" else None


def find_whens(draft: Draft) -> list[Dated]:
    """Return the periods in their order. A date with no year takes that of its neighbour."""
    dates = [x for x in draft.find_all(_dates(draft.code)) if x[0] and not _dates_nothing(draft, x)]
    found: list[Dated] = []
    for at, each in enumerate(dates):
        years = (x["year"] for x in (*dates[at:], *reversed(dates[:at])) if x["year"])
        with suppress(StopIteration, ValueError):
            year, same = next(years), draft[: each.start()].find(f"{_SAME}$")
            if same and at and not _has_part(each):  # "the same month of 2019"
                if read := _when(draft, dates[at - 1], year):
                    when = replace(read[0], text=draft.text[same.start() : each.end()])
                    found.append(_led(draft, when, same.start(), each.end()))
            elif read := _when(draft, each, year):
                if other := _day_before(draft, each, read[0]):
                    found.append(other)
                found.append(_led(draft, *read, each.end()))
    rest = draft.strike(*(each.span for each in found))
    for each in rest.find_all(_BACK):
        noun = each["noun"] or each["before"] or each["after"]
        grain = grain_of(noun, draft.code) if noun else cast(Grain, each.lastgroup)
        back = nth_of(each["count"], draft.code) if each["count"] else 1
        when = When(draft.text[slice(*each.span())], grain=grain, back=back)
        found.append(_led(draft, when, *each.span()))
    if len(found) > 1:  # "from May until June" gives two ends, and no running total
        found = [replace(x, when=replace(x.when, running=False)) for x in found]
    return sorted(found, key=lambda each: each.span)


def with_years(text: str, code: str, today: date) -> str:
    """Write "last year" and "this year" in digits. "The last year" may be any twelve months."""
    draft = Draft.of(text, code)
    text = draft.text
    for found in reversed(draft.find_all("(?P<last><last_year>)|<this_year>")):
        if not draft[: found.start()].find("<article> $"):
            text = f"{text[: found.start()]}{today.year - bool(found['last'])}{text[found.end() :]}"
    return text


def whens_in(text: str, language: str | Language = "en") -> list[When]:
    """Return the periods that a text names. "From 2019 to 2021" names two; "2019-2021" one."""
    return [each.when for each in find_whens(Draft.of(text, language))]


def stretch(dated: list[Dated]) -> When | None:
    """Return the one stretch of time that these periods make: "since 2010", "from A to B"."""
    if not dated or not all(each.when.start for each in dated):
        return dated[0].when if len(dated) == 1 else None
    first, last = dated[0].when, dated[-1].when
    if len(dated) == 1:
        if dated[0].role in ("until", "between", "and", "against") and not first.running:
            return None  # the other period is missing
        is_open = dated[0].role == "since"
        return When(first.text, start=first.start, grain="span") if is_open else first
    is_run = dated[1].role in ("to", "until") or (dated[0].role, dated[1].role) == (
        "between",
        "and",
    )
    if len(dated) > 2 or not is_run or str(first.start) > str(last.start):
        return None
    period = f"{first.period}/{last.period}"
    when = When(f"{first.text} – {last.text}", None, first.start, last.end, "span")
    return replace(when, period=period) if span_of(period) else when


def ends_of(when: When) -> tuple[When, When] | None:
    """Return the first and last years of a span such as 2015-2019."""
    if not (when.start and when.end and re.fullmatch(rf"{YEAR}/\d+", when.period or "")):
        return None
    first, last = (
        When(year, year, f"{year}-01-01", f"{year}-12-31", "year")
        for year in (when.start[:4], when.end[:4])
    )
    return first, last
