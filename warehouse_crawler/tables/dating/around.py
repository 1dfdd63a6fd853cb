"""The period that the text around a table gives to all of its figures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, pairwise
from pathlib import PurePosixPath

from warehouse_crawler.core.relations import Note
from warehouse_crawler.language import Language
from warehouse_crawler.language.notes import NOTE, opens_as, without_key
from warehouse_crawler.language.period_forms import full_year
from warehouse_crawler.language.periods import (
    YEAR,
    find_periods,
    is_fiscal,
    is_partial,
    is_period,
    part_in,
    period_in,
    says_more_of_time,
)
from warehouse_crawler.language.spans import NO_PERIOD, Period, combine, end_of
from warehouse_crawler.language.words import plain, split_words
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.dated import UNDATED, Dated, doubt_of
from warehouse_crawler.tables.dating.lines import SLASHED, year_cover

_LONGEST_AVERAGE = 6 * 366  # days; a longer span in a title is that of a series, not of one figure
_MONTH = 31  # days
_TWO_YEARS = 2 * 366  # days
_EDITION_LAG = 3  # years, by which that of a yearbook may follow that of its figures
_SHORT_NOTE = 80  # characters; a longer note tells a story, with dates of its own
_LONGEST_SUBTITLE = 160  # characters
_SENTENCE = 15  # words; a note so long is prose, even beside a title
_SUBTITLE_ROWS = 2  # a short note so near to a title is a part of it
_COVER_ROWS = 3  # that make the heading of a cover sheet
_COUNTING_DAYS = ("12-31", "06-30", "01-01")  # on which stocks are counted, and little is published
_FIRST_NAMED_YEAR = "1950"  # a lower number in a name is a code, or a short year and a month
_STATED = r"(?:<periods.stated>|<periods.time>|<periods.month>|<periods.quarter>) ?:"
_OPEN_BRACKET = re.compile(r"[(（][^)）]*$")  # the title goes on in the next line
_SHORT_DATE = re.compile(r"^(\W*\d\d?\.\d\d\.)(\d\d)\b")
_DAY_AND_MONTH = re.compile(r"(?<![\d.])(\d\d)\.(\d\d)\.(\d\d)?(?![\d.])")
_NAMED_DAY = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_REPORTING_LAG = timedelta(31)  # from the day of the figures to that of their publication
_RUN_TOGETHER = re.compile(r"(?<=[^\W\d_]{2})(?=\d{4})|(?<=\d{4})(?=[a-zA-Z]{3})")
_PACKED_MONTH = re.compile(rf"(?<!\d)({YEAR})(0[1-9]|1[0-2])(?![-_.]?\d)")
_STAMP = re.compile(rf"{YEAR}[-_.]?[01]\d[-_.]?[0-3]\d|[0-3]\d[-_.]?[01]\d[-_.]?{YEAR}|\d{{5,}}")


def table_period(context: Context, corner: Sequence[str] = (), has_years: bool = False) -> Dated:
    """Weigh the sources, from the titles to the file's name. A weak one alone brings a doubt.

    *corner* has the headings of the label columns. *has_years* says that the labels date some
    figures, so that the names of the sheet and the file are likely to be those of an edition.
    """
    language = context.language
    texts = (*context.titles, *corner, *context.texts("unit"), *context.texts("scope"))
    sheet = _in_name(context.sheet or "", language)
    said = list(_statements(context, corner))
    read = {text: period for text in said if (period := _read(text, language)).year}
    read = {text: read[text] for text in read if not _is_imprint(text, read, context)}
    # A day in the midst of a month is as often that on which the table was made.
    firm = [text for text, period in read.items() if not _is_any_day(period)]
    # Where labels date the other figures, only the corner may be a heading like theirs.
    rest = [text for text in read if text in corner or not has_years]
    stated = [read[text] for text in firm or rest]
    if stated:
        found = _weighed(stated, sheet, has_years)
        if found.period == stated[0] and not found.doubt:
            found = found._replace(doubt=_why_unsure((firm or rest)[0], read, context))
    else:
        found = UNDATED if has_years else _from_afar(context, sheet)
    found = _with_part(found, [text for text in said if text not in corner], sheet, context)
    fiscal = any(is_fiscal(text, language) for text in texts)
    return found._replace(cover=year_cover(texts, language), is_fiscal=fiscal)


def _with_part(found: Dated, said: Sequence[str], sheet: Period, context: Context) -> Dated:
    """Add the part of each year that a table is of: "Month: May", or "Sales in the first half"."""
    language = context.language
    bare = (t.partition(":")[2].strip() if opens_as(_STATED, t, language) else t for t in said)
    alone = {_read(text, language) for text in bare if is_period(text, language)}
    alone = {each for each in alone if not each.year and each.grain != "day"}
    parts = alone or {part_in(text, language) for text in context.titles} - {NO_PERIOD}
    if len(parts) == 1:
        return found._replace(part=min(parts), is_exact=bool(alone))
    if found.period.part:
        return found
    unread = [text for text in context.titles if _may_narrow(text, language)]
    unread += [context.sheet or ""] if sheet.part and not sheet.year else []
    return found._replace(unread=next(iter(unread), ""))


def _may_narrow(title: str, language: Language) -> bool:
    """Whether a title has a part of a year. A month must be spelt right: "marco" is no "março"."""
    if not says_more_of_time(title, language):
        return False
    months = "|".join(chain.from_iterable(language.values("periods.months"))).lower().split("|")
    return is_partial(title, language) or not set(months).isdisjoint(split_words(title.lower()))


def of_edition(context: Context, labels: Sequence[Dated]) -> Dated | None:
    """Date a whole table by the names that lead to it, if its *labels* mention only that period."""
    found = table_period(context)
    return found if all(e.period == found.period and not e.is_exact for e in labels) else None


def _is_imprint(text: str, read: Mapping[str, Period], context: Context) -> bool:
    """Whether a lone month is that of publication: the title ends in a year shortly before it."""
    period = read[text]
    if not (period.span and period.span.days <= _MONTH and is_period(text, context.language)):
        return False
    years = (read[each] for each in context.titles if each in read)
    return any(
        0 < period.span.end.year - int(year.year) <= _EDITION_LAG
        for year in years
        if year.year.isdigit() and not year.part
        if any(re.search(rf"[,:–-] ?{year}$", each) for each in context.titles)
    )


def _why_unsure(text: str, read: Mapping[str, Period], context: Context) -> str:
    """Say why the text that dates a table may date something else."""
    period, language = read[text], context.language
    if _is_any_day(period) and is_period(text, language):
        return f"{period} stands alone, and may be the day of publication"
    if text.count(" ") >= _SENTENCE and text in context.texts("note"):
        return f"only a note says {period}"
    for other in (read[each] for each in context.titles if each in read):
        if _holds(other, period) or _holds(period, other):
            continue
        if not 0 <= end_of(str(other))[0] - end_of(str(period))[0] <= _EDITION_LAG:
            return f"the text around the table says both {other} and {period}"
    if language.has("periods.yearbook", plain(text)):
        return f"{period} may be only the year of the edition"
    if not period.part and SLASHED.search(text):
        return f"nothing tells the day from the month of its date in {period}"
    is_year = period.year.isdigit() and not period.part and text in context.titles
    return doubt_of(text, language, is_year and bool(part_in(text, language).part))


def _read(text: str, language: Language) -> Period:
    return period_in(text, "", language)


def _is_any_day(period: Period) -> bool:
    span = period.span
    return bool(span and span.days == 1 and 1 not in (span.end.day, (span.end + timedelta(1)).day))


def _statements(context: Context, corner: Sequence[str]) -> Iterator[str]:
    """Yield the texts that speak of this table, the nearest first. Source lines never date it."""
    language = context.language
    yield from (text for text in (*corner, *reversed(context.titles)) if is_period(text, language))
    asides = [text for text in context.titles if text.startswith(("(", "（"))]
    yield from (text for text in reversed(context.titles) if text not in asides)
    yield from asides
    yield from (f"{a} {b}" for a, b in pairwise(context.titles) if _OPEN_BRACKET.search(a))
    titles = [_row(note) for note in context.notes if note["kind"] == "title"]
    for note in context.notes:
        text = note["text"]
        if note["kind"] in ("scope", "unit") or opens_as(_STATED, text, language):
            yield text[:_SHORT_NOTE]
        elif _is_remark(note, language) and is_period(text, language):
            yield text
        elif any(0 < abs(_row(note) - row) <= _SUBTITLE_ROWS for row in titles):
            yield from [text] if _is_remark(note, language, _LONGEST_SUBTITLE) else []
    yield from corner
    for text in (*corner, *(note["text"] for note in context.notes)):
        day = without_key("periods.as_of", text, language)
        if day != text and _read(day, language).part in _COUNTING_DAYS:
            yield day


def _row(note: Note) -> int:
    found = re.fullmatch(r"[A-Z]+(\d+)(?::.*)?", note["place"] or "")
    return int(found[1]) if found else 0


def _is_remark(note: Note, language: Language, longest: int = _SHORT_NOTE) -> bool:
    """Whether a note is a few words about the table, and no footnote or source."""
    text = note["text"]
    return note["kind"] == "note" and len(text) <= longest and not opens_as(NOTE, text, language)


def _holds(outer: Period, inner: Period) -> bool:
    return bool(outer.span and inner.span and outer.span.holds(inner.span))


def _weighed(stated: list[Period], sheet: Period, has_years: bool) -> Dated:
    """Take the nearest statement, or a narrower one within it, as a sheet for each year has."""
    period = stated[0]
    for other in (*stated[1:], sheet):
        if "/" in str(period) and len(str(period)) > len("2022/23") and _holds(period, other):
            period = other
    if sheet.part and not sheet.year and period.year.isdigit() and not period.part:
        period = combine((period, sheet))  # a sheet for each month of the title's year
    span = period.span
    if sheet.year and span and sheet.span and not (_holds(sheet, period) or _holds(period, sheet)):
        return Dated(period, doubt=f"the title says {period}, but the sheet's name says {sheet}")
    if span and span.days > (_TWO_YEARS if has_years else _LONGEST_AVERAGE):
        said = "its labels name none of" if has_years else "no label says which of"
        return Dated(period, doubt=f"{said} the years {period} that the title gives")
    return Dated(period)


def _in_name(name: str, language: Language) -> Period:
    """Read the name of a sheet or a file, where words and numbers run together."""
    if find_periods(name, "", language)[1]:  # but "T1" is as often a table's number as a quarter
        period = _read(name, language)
        return period if period.year or not re.search(r"\d", name) else NO_PERIOD
    name = _PACKED_MONTH.sub(_unpacked, name)
    name = _STAMP.sub(" ", name)  # the day on which it was saved, or a catalogue number
    name = _RUN_TOGETHER.sub(" ", name)
    period = _read(re.sub(rf"({YEAR})_(?={YEAR})", r"\1-", name), language)
    return period if period.year >= _FIRST_NAMED_YEAR else NO_PERIOD


def _unpacked(found: re.Match[str]) -> str:
    """Write out the month 202301, but not 201112, which may be a financial year."""
    is_span = (int(found[1]) + 1) % 100 == int(found[2])
    return found[0] if is_span else f" {found[1]}m{found[2]} "


def _as_of(context: Context) -> Dated:
    """Read "Data as of: 9 December 2021", which is all that a table of running totals says."""
    guides = (row[0] for row in context.setting.guides() if row) if context.sheet else ()
    for text in chain((note["text"] for note in context.notes), guides):
        if (day := without_key("periods.as_of", text, context.language)) != text:
            day = _SHORT_DATE.sub(lambda found: found[1] + full_year(found[2]), day)
            if (period := _read(day, context.language)).year:
                return Dated(period, doubt=f"{period} may be only the day of publication")
    return UNDATED


def _of_the_day(context: Context, stem: str) -> Dated:
    """Date one of a run of daily reports, by its day of publication or a day shortly before."""
    found, language = _as_of(context), context.language
    short = _DAY_AND_MONTH.search(context.sheet or "")
    is_bare = not context.titles  # a printed table would state its day
    if (is_bare or short) and not found.period.year and (named := _NAMED_DAY.search(stem)):
        with suppress(ValueError):  # a catalogue number
            period = _read(str(date(*map(int, named.group(1, 3, 4)))), language)
            found = Dated(period, doubt=f"only the file's name says {period}")
    if (span := found.period.span) and short:
        for day in (span.end - timedelta(back) for back in range(_REPORTING_LAG.days)):
            if f"{day:%d.%m.%y}".startswith(short[0]):
                return Dated(_read(str(day), language))
    return found


def _on_cover(context: Context) -> Dated:
    """Take the one year in the heading of a workbook's first explaining sheet: "Census 2021"."""
    rows = context.setting.guides()[:_COVER_ROWS] if context.sheet else ()
    short = (row[0] for row in rows if len(row) == 1 and len(row[0]) <= _SHORT_NOTE)
    periods = {_read(text, context.language) for text in short} - {NO_PERIOD}
    if len(periods) == 1 and (period := periods.pop()).year.isdigit() and not period.part:
        return Dated(period, doubt=f"only the cover sheet says {period}")
    return UNDATED


def _from_afar(context: Context, sheet: Period) -> Dated:
    """Date a table that does not date itself, by the names that lead to it."""
    language, setting = context.language, context.setting
    stem = PurePosixPath(setting.file_name).stem
    remarks = [_read(n["text"], language) for n in context.notes if _is_remark(n, language)]
    remarks = [each for each in remarks if each.year and not _is_any_day(each)]
    names = {
        "the sheet's name": sheet,
        "the list of contents": _read(" ".join(context.listed_as()), language),
        "the link's text": _read(setting.link_text, language),
        "the file's name": _in_name(stem, language),
        "a note": remarks[0] if len(set(remarks)) == 1 else NO_PERIOD,
    }
    found = [(source, period) for source, period in names.items() if period.year]
    if not found:
        daily = _of_the_day(context, stem)
        return daily if daily.period.year else _on_cover(context)
    source, period = found[0]
    if (span := period.span) is None or span.days > _LONGEST_AVERAGE:
        return UNDATED
    others = [each.year for _, each in found[1:]]
    others += [_read(text, language).year for text in context.texts("source")]
    is_in_short = source == "a note" and period.year[2:] in re.findall(r"\d+", stem)
    is_sure = period is sheet or is_in_short or period.year in others
    # Bare records are dated by their file's name, as a printed table is by its title.
    is_sure |= len(found) == 1 and source == "the file's name" and not context.notes
    if period.part and period is not sheet and source != "the link's text":
        is_sure = False  # the month of a file is often that of its edition
    return Dated(period, doubt="" if is_sure else f"only {source} says {period}")
