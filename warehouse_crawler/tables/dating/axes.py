"""The period of each path along one side of a table, read with the paths before and after it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from warehouse_crawler.language import Language
from warehouse_crawler.language.periods import (
    YEAR,
    eras_in,
    find_periods,
    is_fiscal,
    is_partial,
    is_year,
    names_time,
    says_more_of_time,
)
from warehouse_crawler.language.spans import MONTHS, NO_PERIOD, Period, Span, combine, part_of
from warehouse_crawler.language.words import name_words, plain
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.dated import UNDATED, Dated, doubt_of
from warehouse_crawler.tables.dating.lines import (
    LAST,
    NO_COVER,
    TRIED,
    UNREAD,
    Line,
    about_table,
    numeral,
    opening_part,
    turns_year,
    year_cover,
)
from warehouse_crawler.tables.labels import Label

Path = Sequence[Label]
_NUMBERS = re.compile(r"\d+|元")
_SHORT_YEAR = r"(\d\d?) ?<periods.year>\.? ?(?:(\d\d?) ?<periods.month>)?"
_ANNUAL = r"<periods.year>|<periods.annual>|<labels.total>"
_RUN = r"(?:(?:<periods.week>|<periods.weekly>) )?(\d\d?) ?(?:[-–]|<periods.to>) ?(\d\d?)"
_LONGEST_STEP = 10  # years, between a year in full and a short one after it
_LONGEST_NAME = 30  # characters; a longer label is no heading of the periods under it
_MOST_SPLIT = 500  # paths, among whose words months are looked for
_SET_APART = re.compile(r"(?: [-–] |[,:] |_)([^\W\d_]{3,})(?=$| \(| [-–] |[,_])| \(([^\W\d]{3,})\)")
_JOINED_NUMBER = re.compile(r"(\D*[^\W\d_]{3})(\d{4})")
_TWO_YEARS = re.compile(rf"(?<![\d/])({YEAR}) ?/ ?({YEAR})(?![\d/])")
_FEW_MONTHS = 5  # so few initials may spell a run of months by chance
_SPRING = "04"
_MOSTLY = 0.75  # of a line's labels; it may also hold totals and notes


@lru_cache(maxsize=10_000)
def _heads_periods(text: str, language: Language) -> bool:
    words = "<periods.monthly>|<periods.quarterly>|<periods.weekly>"
    words += "|<periods.week_ending>|<periods.week_beginning>"
    name = name_words(text) if len(text) <= _LONGEST_NAME else ""
    return names_time(name, language) or language.pattern(words).search(name) is not None


def _years_of_eras(
    texts: Iterable[str], names: Sequence[str], eras: Sequence[range], language: Language
) -> dict[str, Period]:
    """Read 23年度, or 23 under 年度, by the one era in the table's notes that lasted so long."""
    is_named = any(language.equals("periods.year", plain(name)) for name in names)
    pattern = language.pattern(r"(\d\d?)" + ("<periods.year>?" if is_named else "<periods.fiscal>"))
    numbers = {text: int(found[1]) for text in texts if (found := pattern.fullmatch(plain(text)))}
    years = {text: [era[n - 1] for era in eras if 0 < n <= len(era)] for text, n in numbers.items()}
    return {text: Period(str(found[0])) for text, found in years.items() if len(found) == 1}


def _period_apart(text: str, language: Language) -> tuple[str, Period] | None:
    """Return a label without the one month that it sets apart or the number that ends it."""
    if joined := _JOINED_NUMBER.fullmatch(text):
        return joined[1], Period(joined[2]) if is_year(joined[2]) else NO_PERIOD
    found = [
        (text[: piece.start()] + text[piece.end() :], periods[0])
        for piece in _SET_APART.finditer(text)
        for periods, is_alone in [find_periods(piece[1] or piece[2], "", language)]
        if is_alone and periods[0].grain == "month"
    ]
    return found[0] if len(found) == 1 else None


def _ends_series(periods: Sequence[Period]) -> bool:
    return len(periods) > 2 and bool(periods[-1].year) and periods[-1][:2] > periods[-2][:2]


class AxisPeriods:
    """The periods of the paths of an axis, in the order of the sheet.

    ``paths`` has the labels again, with the ``period`` and ``only_period`` that their line gives
    them. ``lines`` has the lines that give only the period, and ``dated`` what each path says.
    *taken* are the names that head a line of the other axis, and so none of this one.
    *beside_years* says that the other axis has years, of which this one may count the months.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        context: Context,
        taken: Collection[str] = (),
        beside_years: bool = False,
    ) -> None:
        self._context, self._language = context, context.language
        self.paths = [list(path) for path in paths]
        self._aside: set[tuple[int, str]] = set()  # labels that may date something else
        self._unread: dict[tuple[int, str], str] = {}  # labels that bring a doubt
        self._compared: set[str] = set()  # labels such as "2014/2013"
        self.may_count = False  # a line that is not understood counts to 12 or 52
        self._read_lines(taken, beside_years)
        self._read_initials()
        self._split_periods()
        self._read_comparisons()
        self.dated = [UNDATED] * len(paths)
        self.lines: set[int] = set()
        self.names: set[str] = set()
        if self._unread or any(label.period != NO_PERIOD for path in self.paths for label in path):
            self._continue_numbers()
            self.dated = [self._of_path(path) for path in self.paths]
            self._carry_years()
            self._date_companions()
            self._date_the_rest()
            self._find_lines()
            found = {each.period for each in self.dated if each.period.year}
            last = "" if any(e.part for e in found) else max((e.year for e in found), default="")
            mentions = sum(bool(e.period.year) and not e.is_exact for e in self.dated)
            is_rare = mentions <= (1 - _MOSTLY) * len(paths)
            is_sole = len(found) == 1 and all(e.is_exact and e.period.year for e in self.dated)
            self.dated = [
                each._replace(
                    variety=len(found),
                    last_year=last,
                    is_passing=is_rare and not each.is_exact,
                    is_sole=is_sole,
                )
                for each in self.dated
            ]

    def _read_lines(self, taken: Collection[str], beside_years: bool) -> None:
        """Read each line together; apart, where a heading such as "Quarter" spans a part of it."""
        places: dict[tuple[int, str, str], list[tuple[list[Label], int]]] = defaultdict(list)
        for path in self.paths:
            above = ""
            for at, label in enumerate(path):
                places[label.line, "" if label.name in taken else label.name, above].append(
                    (path, at)
                )
                if at + 1 < len(path) and not label.only_period:
                    above = label.text if _heads_periods(label.text, self._language) else ""
        about = about_table(self._context)
        eras = eras_in((note["text"] for note in self._context.notes), self._language)
        for (number, name, above), found in places.items():
            alone = {path[at].text: path[at].period for path, at in found}
            years = {label.period.year for path, at in found for label in path[:at]} - {""}
            years_above = len(years) if len(found) > len(alone) else min(len(years), 1)
            line = Line(alone, (above, name), self._language, about, years_above)
            read = {text: line.period(text, period) for text, period in alone.items()}
            if eras and not any(each.year for each in read.values()):
                read |= _years_of_eras(alone, (above, name), eras, self._language)
            is_last = all(at + 1 == len(path) for path, at in found)  # codes have names after them
            is_beside = beside_years and not self._language.has("periods.duration", about)
            may_count = line.may_count and is_last and (years_above > 1 or is_beside)
            self.may_count |= may_count
            if may_count or (line.is_unread and not above):
                self._unread |= {(number, t): UNREAD for t in alone if not self._is_annual(t)}
            elif len(read) <= TRIED:
                self._unread |= {(number, t): doubt for t, doubt in self._unaccounted(read)}
            if line.is_other:
                self._aside.update((number, text) for text in alone)
            for path, at in found if read != alone else ():
                label = path[at]
                if (period := read[label.text]) != label.period:
                    is_only = period != NO_PERIOD and (label.only_period or not label.period.part)
                    path[at] = label._replace(period=period, only_period=is_only)

    def _unaccounted(self, read: Mapping[str, Period]) -> Iterator[tuple[str, str]]:
        """Yield the labels that speak of a time which they were not given, each with a doubt."""
        # Only among months is "August" sure to be one.
        has_parts = 2 * sum(bool(each.part) for each in read.values()) > len(read)
        speaks = says_more_of_time if has_parts else is_partial
        for text in (text for text, period in read.items() if period == NO_PERIOD):
            if self._language.equals("periods.earlier", plain(text)):
                yield text, f"“{text}” may be of an earlier period than the one given"
            elif speaks(text, self._language):
                yield text, UNREAD

    def _read_initials(self) -> None:
        """Read the months in a run of last labels such as J, F, M, A, M, J."""
        paths = [path for path in self.paths if path and len(path[-1].text) == 1]
        letters = "".join(path[-1].text for path in paths).lower()
        for months in self._language.values("periods.months") if len(paths) > _FEW_MONTHS else ():
            initials = plain("".join(each[:1] for each in months))
            start = (initials * (len(paths) // MONTHS + 2)).find(letters)
            if start >= 0 and len(initials) == MONTHS:
                for at, path in enumerate(paths, start):
                    month = Period("", part_of("month", at % MONTHS + 1))
                    path[-1] = path[-1]._replace(period=month, only_period=True)
                return

    def _split_periods(self) -> None:
        """Date labels that differ by a period alone: "Rent - March", or "POP2010" and "POP2011"."""
        if len(self.paths) > _MOST_SPLIT:
            return
        alike: dict[tuple[int, str], list[tuple[list[Label], int, Period]]] = defaultdict(list)
        for path in self.paths:
            for at, label in enumerate(path):
                is_open = label.period == NO_PERIOD
                if is_open and (found := _period_apart(label.text, self._language)):
                    alike[label.line, found[0]].append((path, at, found[1]))
        for (_, rest), places in alike.items():
            periods = {each[2] for each in places}
            for path, at, period in places if len(periods) > 1 and NO_PERIOD not in periods else ():
                path[at] = path[at]._replace(text=rest, period=period)

    def _read_comparisons(self) -> None:
        """Give "2014/2013" its later year, where it compares two years and is no financial year."""
        labels = {label for path in self.paths for label in path if label.period.year}
        pairs = {a: m for a in labels if not a.period.part and (m := _TWO_YEARS.search(a.text))}
        others = {label.period for label in labels if label not in pairs}
        for path in self.paths if pairs else ():
            for at, label in enumerate(path):
                if not (found := pairs.get(label)):
                    continue
                said = plain(" ".join((*(each.text for each in path), *self._context.titles)))
                is_change = self._language.has("periods.change", said)
                are_beside = {each.year for each in others}.issuperset(found.groups())
                is_back = found[1] > found[2]
                if is_back + is_change + are_beside > 1:
                    self._compared.add(label.text)
                    later = Period(max(found.groups()))
                    own = [each for each in others if each.year == later.year]
                    period = own[0] if len(own) == 1 else later
                    is_only = label.only_period and not own  # or it tells two columns apart
                    path[at] = label._replace(period=period, only_period=is_only)
                elif is_back and label.only_period:
                    doubt = f"“{label.text}” may compare two years, or be one financial year"
                    self._unread[label.line, label.text] = doubt

    def _continue_numbers(self) -> None:
        """Read 96 after 1995, 30 after 平成29年, and 2 after 2020年1月."""
        latest: dict[int, tuple[Label, int]] = {}  # of each line, with its year less its number
        known: dict[int, tuple[Label, Label]] = {}
        for path in self.paths:
            for at, label in enumerate(path):
                before, era = latest.get(label.line, (None, 0))
                if label.line in known and known[label.line][0] == label:
                    path[at] = known[label.line][1]
                elif label.only_period:
                    numbers = _NUMBERS.findall(plain(label.text))
                    if label.period.year.isdigit() and numbers:
                        era = int(label.period.year) - int(numbers[0].replace("元", "1")) % 100
                    latest[label.line] = label, era
                elif before and (period := self._continued(label.text, before, era)):
                    path[at] = label._replace(period=period, only_period=True)
                    latest[label.line], known[label.line] = (path[at], era), (label, path[at])

    def _continued(self, text: str, before: Label, era: int) -> Period | None:
        last = before.period
        if era and (found := self._language.pattern(_SHORT_YEAR).fullmatch(plain(text))):
            month = f"{int(found[2]):02}" if found[2] and int(found[2]) <= LAST["month"] else ""
            return Period(str(era + int(found[1])), month) if "ja" in self._language.own else None
        if (number := numeral(text)) is None or last.first:
            return None
        if last.grain not in ("year", "day"):
            is_next = number == last.number % LAST[last.grain] + 1
            return Period("", part_of(last.grain, number)) if is_next else None
        if last.part or not last.year.isdigit() or not text[-1].isdigit():
            return None
        step = (era + number - int(last.year)) % 100
        is_written_short = len(text) > 1 or era % 100 > 0
        is_next = is_written_short and (step == 1 or step in (_LONGEST_STEP // 2, _LONGEST_STEP))
        return Period(str(int(last.year) + step)) if is_next else None

    def _of_path(self, path: Path) -> Dated:
        found = [label for label in path if label.period != NO_PERIOD]
        own = [label for label in found if (label.line, label.text) not in self._aside]
        if found and not own:
            return Dated(combine(label.period for label in found), is_aside=True)
        found = own
        exact = [label for label in found if label.only_period]
        found = exact if any(label.period.year for label in exact) else found
        period = combine(label.period for label in found)
        doubts = [self._unread.get((label.line, label.text), "") for label in path]
        if UNREAD in doubts and not period.part:
            return Dated(period, bool(exact), UNREAD)
        worded = (a for a in found if not (a.only_period or a.text in self._compared))
        doubts += (doubt_of(a.text, self._language) for a in worded)
        if doubt := next((each for each in doubts if each not in ("", UNREAD)), ""):
            # A change is that of the later period, whatever it is compared with.
            said = [a.text for a in path] + ([] if found else self._context.titles)
            is_change = any(self._language.has("periods.change", plain(text)) for text in said)
            return Dated(period, bool(exact), "" if is_change else doubt)
        texts = [text for label in path for text in (label.text, label.name)]
        fiscal = bool(found) and any(is_fiscal(text, self._language) for text in texts)
        cover = NO_COVER if period.part or not period.year else year_cover(texts, self._language)
        return Dated(period, bool(exact), cover=cover, is_fiscal=fiscal)

    def _carry_years(self) -> None:
        """Count the years along a run of months, from the place where each year is written.

        A year may stand at its January, in the middle of its months, or only at the start.
        """
        runs: list[list[int]] = []
        last_key = None
        for at, (path, each) in enumerate(zip(self.paths, self.dated, strict=True)):
            depth = max((n for n, label in enumerate(path) if label.period.part), default=None)
            if depth is None or not path[depth].only_period or not each.period.part:
                continue
            key = each.period.grain, [a.text for a in path[:depth] if a.period == NO_PERIOD]
            if key != last_key:
                runs.append([])
            runs[-1].append(at)
            last_key = key
        for run in runs:
            periods = [self.dated[at].period for at in run]
            if not any(each.year for each in periods):
                if opening := opening_part(periods):
                    for at in run:
                        self.dated[at] = self.dated[at]._replace(opening=opening)
            else:
                self._count_years(run, periods)

    def _count_years(self, run: list[int], periods: list[Period]) -> None:
        turns, straddles = [0], any("/" in each.year for each in periods)
        for before, after in pairwise(periods):
            is_turn = after.part < before.part if straddles else turns_year(before, after)
            turns.append(turns[-1] + is_turn)
        start = next(n for n, each in enumerate(periods) if each.year)
        anchor, seen = start, set[str]()
        for n, (at, period) in enumerate(zip(run, periods, strict=True)):
            is_own = any(a.period.year and a.period.part for a in self.paths[at])
            is_again = period.part in seen and period.part != periods[n - 1].part
            if period.year and (is_own or is_again or period.year != periods[anchor].year):
                anchor, seen = n, set()
            seen.add(period.part)
            written = periods[anchor]
            is_back = periods[n - 1].part > period.part and turns[n] == turns[n - 1]
            year = int(written.year[:4]) + turns[n] - turns[anchor]
            if (
                "/" in written.year
            ):  # the months of a financial year, which begins in spring or later
                if len(written.year) > len("2022/23") or period.grain in ("quarter", "half"):
                    continue
                if written.part < _SPRING or turns[n] - turns[anchor] > 1:
                    continue
            elif not period.year and n > anchor and is_back:
                return  # the parts are in no order
            if not is_own and str(year) != period.year:
                self.dated[at] = self.dated[at]._replace(period=period._replace(year=str(year)))

    def _date_companions(self) -> None:
        """Date a label that comes again after each period, as in: Jan, %, Feb, %."""
        after: dict[tuple[str, ...], dict[Period, int]] = defaultdict(dict)
        latest = NO_PERIOD
        for at, (path, each) in enumerate(zip(self.paths, self.dated, strict=True)):
            if each.period != NO_PERIOD:
                latest = each.period if each.is_exact else NO_PERIOD
            elif path and not self._is_annual(path[-1].text):
                after[tuple(label.text for label in path)].setdefault(latest, at)
        periods = {each.period: each for each in self.dated if each.is_exact}
        for places in after.values():
            if NO_PERIOD not in places and len(places) >= max(2, _MOSTLY * len(periods)):
                for period, at in places.items():
                    self.dated[at] = periods[period]

    def _date_the_rest(self) -> None:
        """Date a total that follows the months of a year, and a change beside what it compares."""
        before: list[Period] = []
        series: list[Period] = []
        for at, (path, each) in enumerate(zip(self.paths, self.dated, strict=True)):
            if each.period != NO_PERIOD:
                before += [each.period] if each.is_exact or each.period.year else []
                series += [each.period] if each.is_exact and [each.period] != series[-1:] else []
                continue
            if not before or not path:
                continue
            words = plain(" ".join(label.text for label in path))
            if self._language.has("periods.change", words) and before[-1].year:
                self.dated[at] = self._of_change(words, before)
            elif run := self._run_of(path, series):
                self.dated[at] = Dated(run, is_exact=True)
            elif before[-1].part and self._is_annual(path[-1].text):
                years = {period.year for period in before}
                year = Period(years.pop()) if len(years) == 1 else NO_PERIOD
                self.dated[at] = Dated(year, is_annual=True)
            elif _ends_series(series) and not self._language.pattern(_ANNUAL).match(words):
                # A series is often followed by the detail of its last period.
                self.dated[at] = each._replace(period=series[-1], is_aside=True)

    def _run_of(self, path: Path, series: Sequence[Period]) -> Period | None:
        """Read "1 to 17" in a line of weeks or months, with the days of those before it."""
        texts = (plain(label.text) for label in path if _heads_periods(label.name, self._language))
        found = next(filter(None, map(self._language.pattern(_RUN).fullmatch, texts)), None)
        if not (found and series) or series[-1].grain not in ("week", "month"):
            return None
        year, grain = series[-1].year, series[-1].grain
        parts = {e.number: e for e in series if (e.year, e.grain, e.first) == (year, grain, "")}
        first, last = parts.get(int(found[1])), parts.get(int(found[2]))
        if not (first and last) or first.number >= last.number:
            return None
        days = Span(first.stated.start, last.stated.end) if first.stated and last.stated else None
        return Period(year, last.part, first.part, days)

    def _is_annual(self, text: str) -> bool:
        return self._language.pattern(_ANNUAL).fullmatch(plain(text)) is not None

    def _of_change(self, words: str, before: list[Period]) -> Dated:
        latest = max(before, key=lambda period: period[:2])
        words = " ".join((words, *map(plain, self._context.texts("note"))))
        is_clear = len(set(before)) <= 2 or self._language.has("periods.previous", words)
        doubt = f"a change is taken to be that of {latest}, the latest period beside it"
        return Dated(latest, doubt="" if is_clear else doubt)

    def _find_lines(self) -> None:
        texts: dict[tuple[int, str], dict[str, bool]] = defaultdict(dict)
        for path in self.paths:
            for label in path:
                is_aside = (label.line, label.text) in self._aside
                texts[label.line, label.name][label.text] = label.only_period and not is_aside
        for (line, name), each in texts.items():
            if sum(each.values()) >= _MOSTLY * len(each):
                self.lines.add(line)
                self.names.add(name)
