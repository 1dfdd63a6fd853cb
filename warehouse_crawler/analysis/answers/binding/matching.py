"""Find the figures of one table that a request may name, or why each falls short."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from warehouse_crawler.analysis.answers.binding import timing
from warehouse_crawler.analysis.answers.binding.fits import (
    FAINT,
    GAP,
    INDIRECT,
    PARTLY,
    Fit,
    excuses,
)
from warehouse_crawler.analysis.answers.binding.fitting import Fitter
from warehouse_crawler.analysis.answers.binding.labels import STEP, words_in
from warehouse_crawler.analysis.answers.binding.places import Place
from warehouse_crawler.analysis.answers.binding.profiles import Description, Member, Profile
from warehouse_crawler.analysis.answers.binding.request import Need, Request
from warehouse_crawler.analysis.answers.binding.results import Cell, Reason
from warehouse_crawler.analysis.observations import Indexes, When
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.areas.gazetteer import country_of, is_kind
from warehouse_crawler.language.areas.names import kinds_in
from warehouse_crawler.language.asking.drafts import Draft
from warehouse_crawler.language.periods import is_year

# Where a table's best figure for the words is blank or of another period, one that fits this
# much worse does not take its place.
SECOND_BEST = 1.0
_DOMAINS = {"uk": "GB", "gov": "US"}  # the others are their countries' codes


@dataclass(frozen=True)
class Match:
    """Figures of one description and area that fit a request."""

    profile: Profile
    description: Description
    fit: Fit
    cost: float
    assumed: tuple[str, ...]
    cells: tuple[Cell, ...] = ()
    split: Literal["periods", "members"] | None = None
    complete: bool = True
    excused: float = 0
    member: Member | None = None  # that a line leaves open, and the description lacks
    is_one_of_several: bool = False  # tables of a file, none of which was named

    @property
    def essence(self) -> Description:
        """The description without its implied members, which may differ from area to area."""
        implied = {member.dimension for member in self.fit.implied}
        pairs = tuple(pair for pair in self.description.pairs if pair[0] not in implied)
        return self.description._replace(pairs=pairs)


Fitted = dict[Profile, tuple[Fitter, dict[int, list[Match]]]]  # by each description's number


class Miss(NamedTuple):
    """A figure that does not fit. Of two, the one that sorts first came nearer."""

    faults: float
    reason: Reason
    missing: tuple[str, ...]
    cell: Cell
    detail: str = ""


class Freedom(NamedTuple):
    """What a line leaves open."""

    areas: Callable[[Area, Profile], bool] | None = None
    member: Callable[[Member, Profile], bool] | None = None
    periods: bool = False


class Where(NamedTuple):
    """How an area stands to the places of a request."""

    cost: float
    left: tuple[Place, ...]  # that only a label could account for
    is_named: bool
    is_allowed: bool


class Matcher:
    """Matches one request against table after table."""

    def __init__(
        self,
        request: Request,
        free: Freedom,
        home_of: Callable[[str, str], str | None],
        fitted: Fitted,
        tables: Sequence[Profile] = (),
    ) -> None:
        self.request, self.when, self.free = request, request.subject.when, free
        self._home_of, self._known, self._tables = home_of, fitted, tables
        self.misses: list[Miss] = []
        # The figure for cats alone does not answer for "cats or ferrets".
        joints = Draft.of(request.text, request.language).find_all(" <or> ")
        self._alternatives = {
            term.span
            for term in request.terms
            if any(term.end == each.start() or term.start == each.end() for each in joints)
        }
        self._timings: dict[tuple[When, ...], timing.Timing | None] = {}

    def matches(self, profile: Profile) -> list[Match]:
        if profile not in self._known:
            self._known[profile] = Fitter(self.request, profile, self._tables), {}
        table, (fitter, fits) = profile.table, self._known[profile]
        wheres = [self._where(area, profile) for area in table.area.values]
        if not (self.request.places or self.free.areas or any(x.is_allowed for x in wheres)):
            for area in profile.areas_of(self.request.names):  # a museum's name tells its town
                wheres[area] = wheres[area]._replace(is_allowed=True)
        located = profile.located if self.free.member else ()
        inside = self._inside(profile) if located else wheres
        either = [a.is_allowed or b.is_allowed for a, b in zip(wheres, inside, strict=True)]
        allowed = np.array(either, bool)[table.area.codes]
        # With none of its areas asked for, one is still read, to say that only the place is wrong.
        figures = np.flatnonzero(allowed if allowed.any() else table.area.codes == 0)
        keys = profile.described[figures] * len(wheres) + table.area.codes[figures]
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        found: list[tuple[Match, Indexes]] = []
        for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(order)], strict=False):
            at = figures[order[start:end]]
            number, area = divmod(int(keys[order[start]]), len(wheres))
            description = profile.descriptions[number]
            is_open = self.free.member or self.free.areas or wheres[area].is_named
            if start and not is_open and fitter.is_passed_over(description):
                continue
            if number not in fits:
                fits[number] = list(self._fitted(description, fitter))
            cell = Cell(table, int(at[-1]))
            for match in fits[number]:
                is_located = match.member and match.member.dimension in located
                if judged := self.judged(match, (inside if is_located else wheres)[area], cell):
                    found.append((judged, at))
        least = min((match.cost for match, _ in found), default=0) + SECOND_BEST
        return [d for match, at in found if match.cost <= least for d in self._dated(match, at)]

    def _fitted(self, description: Description, fitter: Fitter) -> Iterator[Match]:
        """Fit a description whole; for a line of members, once for each that may be left open."""
        profile, is_open = fitter.profile, self.free.member
        if not is_open:
            fit = fitter.fit(description)
            yield Match(profile, description, fit, fit.cost, fit.assumed)
            return
        for member in (profile.member(*pair) for pair in description.pairs):
            if member.path[1:] and member.path[-1].is_total:  # it stands for its heading
                member = profile.member(member.dimension, member.key.rpartition(STEP)[0])
            if is_open(member, profile) and fitter.naming.is_in_line(member):
                rest, fit = fitter.fit_open(description, member)
                yield Match(profile, rest, fit, fit.cost, fit.assumed, member=member)

    def _inside(self, profile: Profile) -> list[Where]:
        """Allow each area within the places. A row with none is there if the table's home is."""
        ids = (area.id if area else self._home(profile) or "" for area in profile.table.area.values)
        places = self.request.places
        lefts = (tuple(x for x in places if id not in x.ids and not x.holds(id)) for id in ids)
        return [Where(0, left, True, True) for left in lefts]

    def _where(self, area: Area | None, profile: Profile) -> Where:
        places = self.request.places
        if area is None:
            return Where(0, tuple(places), False, not self.free.areas)
        naming = [place for place in places if area.id in place.ids]
        holding = [place for place in places if place.holds(area.id)]
        if self.free.areas:
            left = tuple(place for place in places if place not in holding)
            return Where(0, left, bool(holding), self.free.areas(area, profile))
        if naming:
            left = tuple(place for place in places if place not in naming + holding)
            return Where(INDIRECT * _is_second(naming[0], area), left, True, True)
        return Where(FAINT, tuple(places), False, area == profile.whole_area)

    def judged(self, match: Match, where: Where, cell: Cell) -> Match | None:
        """Apply the rules on words, unit and place. Note why a figure fails them."""
        request, fit, area = self.request, match.fit, cell.area
        missing = self.missing(fit, area) | self._left_to_title(fit)
        unnamed = [member.text for member in fit.unnamed]
        if unnamed and fit.defaults == fit.unnamed and all(n.role == "verb" for n in missing):
            fit = replace(fit, cost=fit.cost + PARTLY)
            match, unnamed = replace(match, assumed=(*match.assumed, *unnamed)), []
        astray = [] if len(missing) > len(fit.met) else self._astray(where, match, area)
        # A figure with no area is about the country that the figures around it are about.
        home = self._home(match.profile) if astray and area is None else None
        vague = [place for place in astray if home in place.ids]
        is_part = not self._alternatives.isdisjoint(need.term.span for need in missing)
        excused = None if is_part else excuses(request, fit, missing)
        if fit.gaps == (fit.head,) and not missing:
            excused = 1  # it is kept as a candidate
        against = (*fit.against, *unnamed, *(fit.gaps if excused is None else ()))
        words = tuple(dict.fromkeys(n.term.text for n in request.needs if n in missing))
        detail = ""
        if against or excused is None:
            reason: Reason = "no-subject"
            detail = f"The nearest figure is for: {'; '.join(against)}." if against else ""
        elif not where.is_allowed or len(vague) < len(astray):
            reason, words = "other-place", tuple(place.text for place in astray)
            detail = "" if astray else "The table has several areas, and none for the whole."
        elif fit.other_unit:
            reason, words = "other-unit", ()
        else:
            assumed = match.assumed
            if area and not where.is_named and not self.free.areas:
                assumed += (area.name,)
            assumed += tuple(f'"{word}" is not in the table' for word in words)
            assumed += tuple(f'the table\'s "{word}"' for word in fit.gaps)
            assumed += tuple(f"{place.text}, which the table does not name" for place in vague)
            cost = fit.cost + where.cost + GAP * (excused + len(vague))
            match = replace(match, cost=cost, assumed=assumed, excused=excused)
            return replace(match, is_one_of_several=True) if fit.head in fit.gaps else match
        faults = 2 * len(missing) + len(against) + (len(astray) + fit.other_unit) / 2
        self.misses.append(Miss(faults + fit.cost / 100, reason, words, cell, detail))
        return None

    def _left_to_title(self, fit: Fit) -> frozenset[Need]:
        """Return the alternatives that other members name, if this one names some itself."""
        listed = frozenset(need for need in fit.elsewhere if need.term.span in self._alternatives)
        left = listed.difference(*map(self.request.met_by, fit.labels)) if listed else listed
        return left if left != listed else frozenset()

    def missing(self, fit: Fit, area: Area | None) -> frozenset[Need]:
        """Return what a figure lacks. No label makes a region the town of the same name."""
        if not area:
            return fit.missing
        ends = [place.end + 1 for place in self.request.places if area.id in place.ids]
        towns = {n for n in self.request.needs if n.kind == "town" and n.term.start in ends}
        missing = fit.missing | towns if area.kind == "region" else fit.missing
        return frozenset(need for need in missing if not _is_kind_of(need.term.text, area))

    def _home(self, profile: Profile) -> str | None:
        """Return the one country of a table's areas, unless it has a row; else its publisher's."""
        ids = {area.id for area in profile.table.area.values if area}
        if not ids:
            homes = (self._home_of(profile.site, folder) for folder in (profile.folder, ""))
            return profile.noted_country or next(filter(None, homes), None)
        countries = set(map(country_of, ids))
        return countries.pop() if len(countries) == 1 and not countries & ids else None

    def _astray(self, where: Where, match: Match, area: Area | None) -> list[Place]:
        """Return the places that nothing accounts for. A title does not overrule an area."""
        profile = match.profile
        fixed = {
            label
            for member in (profile.member(*pair) for pair in match.description.pairs)
            if member.is_fixed
            for label in member.path
        }
        labels = [label for label in match.fit.labels if label not in fixed] if where.left else []
        if area is None or where.is_named:
            labels += [*fixed, profile.title]
        domain = profile.site.partition(":")[0].rpartition(".")[2]
        home = None if any(profile.table.area.values) else _DOMAINS.get(domain, domain.upper())
        return [p for p in where.left if home not in p.ids and not any(map(p.is_in, labels))]

    def _dated(self, match: Match, at: Indexes) -> Iterator[Match]:
        """Yield the figures of the period, once for each frequency and each repeated row."""
        table = match.profile.table
        runs: dict[tuple[str, int], dict[When, int]] = defaultdict(dict)
        repeats: dict[When | None, int] = defaultdict(int)
        valued, is_found = at[~np.isnan(table.amount[at])], False
        for figure, when in zip(valued.tolist(), table.when.each(valued), strict=True):
            repeats[when] += 1
            if when and (frequency := timing.frequency_of(when)):
                runs[frequency, repeats[when]][when] = figure
            elif not self.free.periods and (not self.when or self._is_in_words(match)):
                is_found = True
                yield replace(match, cost=match.cost + FAINT, cells=(Cell(table, figure),))
        for run in runs.values():
            periods = tuple(sorted(run))
            if chosen := self._timing(periods, table.part.origin.fetched_at):
                is_found = True
                yield replace(
                    match,
                    cost=match.cost + chosen.cost,
                    assumed=(*match.assumed, *filter(None, [chosen.assumed])),
                    cells=tuple(Cell(table, run[periods[each]]) for each in chosen.at),
                    split="periods" if chosen.is_split else None,
                    complete=chosen.complete,
                )
        if not is_found:
            asked = (self.when.text or self.when.period or "",) if self.when else ()
            nearest = Cell(table, int((valued if len(valued) else at)[-1]))
            self.misses.append(Miss(match.cost / 100, "other-period", asked, nearest))

    def _timing(self, periods: tuple[When, ...], today: str) -> timing.Timing | None:
        if self.free.periods:
            inside = tuple(timing.within(periods, self.when))
            return timing.Timing(inside, is_split=True) if inside else None
        if periods not in self._timings:
            self._timings[periods] = timing.choose(periods, self.when, today)
        return self._timings[periods]

    def _is_in_words(self, match: Match) -> bool:
        """Whether the words around an undated figure name the years asked for."""
        years = set(filter(is_year, words_in(self.when.text if self.when else "")))
        is_plain = self.when is not None and self.when.grain in ("year", "span", None)
        dated = [label.years for label in match.fit.labels if label.years] or [
            match.profile.title.years
        ]
        # The one year in a sheet's or file's name, or in the notes, dates what says none itself.
        notes = " ".join(note["text"] for note in match.profile.table.relation.notes)
        around = (*(label.words for label in reversed(match.profile.around)), words_in(notes))
        named = (set(filter(is_year, words)) for words in around)
        held = list(filter(None, dated)) or [each for each in named if len(each) == 1][:1]
        return bool(years) and is_plain and any(years <= each for each in held)


def _is_second(place: Place, area: Area) -> bool:
    """Whether a name more likely means an area of another size: Georgia, or Washington."""
    first = place.ids[0]
    return "/" not in first and first != area.id


def _is_kind_of(word: str, area: Area) -> bool:
    kinds = kinds_in(word)
    return area.kind in kinds or ("town" in kinds and is_kind(area.id, ["town"]))
