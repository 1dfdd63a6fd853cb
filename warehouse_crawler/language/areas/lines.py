"""What the labels of a row or a column say together: their country, level and scheme of codes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from warehouse_crawler.language.areas import codes as official
from warehouse_crawler.language.areas.gazetteer import (
    canonical,
    countries_speaking,
    country_of,
    is_inside,
    is_kind,
    kind_of,
    parents,
    regions_of,
)
from warehouse_crawler.language.areas.labels import Label
from warehouse_crawler.language.areas.names import heads_places, is_vague, is_word, kinds_in
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.vocabulary import ANY, FALLBACK, Language
from warehouse_crawler.language.words import name_words, plain

WORLD = ""  # stands for the country of countries and groups
RUN = 3  # so many neighbours from one country are places, whatever else the line holds
# Abbreviations with fewer letters than this, their first apart, could spell places by chance.
_FEWEST_LETTERS = 5
_LARGE_MINORITY = 0.25  # of the labels; namesakes of foreign regions are rarer
_WORDED = 0.15  # of the labels: with so many "Stadt" or "County", official codes are believed
_SHOWN = 0.6  # of the regions that labels name; the others are namesakes, as Texas County is
_FEWEST_CODES = 10  # fewer numbers with no names could fit a scheme by chance


class Entry(NamedTuple):
    """A label, its code, and the id of an area that holds it."""

    label: Label
    code: str
    within: str


def home_of(code: str) -> str:
    return country_of(code) if "-" in code else WORLD


def level_of(code: str) -> tuple[str, str]:
    return home_of(code), kind_of(code) if "-" in code else ""


class Line:
    """The distinct labels of a line. ``hint`` is the country that its table or publisher is of."""

    def __init__(self, entries: Sequence[Entry], heading: str, hint: str, language: Language):
        self.language, self.hint, self.kinds = language, hint, kinds_in(heading)
        self.spoken = countries_speaking(language.codes or language.own)
        self.times = Counter(entries)
        self.entries = [each for each in self.times if self._may_be_place(each)]
        # "North" and "Centre" are regions of too many countries to speak for any.
        self.telling = [each for each in self.entries if not is_vague(each.label.text)]
        self._held = Counter(
            home for each in self.entries for home in {*map(home_of, each.label.holders)}
        )
        # "Texas (TX)" repeats itself, but "São Paulo (SP)" among towns is one of them.
        held = [each.label for each in self.entries if each.label.holders]
        same = sum(each.text[-1] == ")" and bool({*each.places} & {*each.holders}) for each in held)
        self._is_repeated = same > official.FIT * len(held)
        self.holders = {each: self._holders(each.label) for each in self.entries}
        self.choices = {each: self._choices(each) for each in self.entries}
        self.levels = Counter(
            level for each in self.choices.values() for level in {*map(level_of, each)}
        )
        self.votes = Counter(
            home
            for each in self.telling
            for home in {
                *map(home_of, self.choices[each]),
                *map(home_of, () if self._is_repeated else self.holders[each]),
            }
        )
        self.share = sum(map(bool, self.choices.values())) / max(1, len(self.entries))
        self.is_listed = 2 * self.share >= 1  # else it may be towns, of which a few have namesakes
        self.home = self._home()  # a country, or WORLD, or None where it is not known
        self._is_headed = heads_places(heading)
        self.is_loose = ANY.has("places.loose", name_words(heading))
        self._is_worded = _most(each.label.kind or each.label.holders for each in self.entries)
        self.scheme = self._scheme(heading)
        if self.scheme and self.scheme.country:
            self.home = self.scheme.country
        # Whether more than their being in a list says that the labels are places.
        self.is_told = (
            self._is_headed or bool(self.scheme) or (self._is_worded and len(self.entries) > 1)
        )

    def _may_be_place(self, entry: Entry) -> bool:
        label = entry.label
        if label.whole or not label.text:
            return bool(label.whole or entry.code) and not is_word("residual", label.text)
        test = ANY.starts if label.holders or entry.code else ANY.has
        residual = test("places.residual", plain(label.text))
        return not (residual or aggregate_of(label.text, self.language))

    def _holders(self, label: Label) -> tuple[str, ...]:
        """Return what "PR" in "Toledo (PR)" may be, given the other labels and the language."""

        def weight(code: str) -> tuple[int, bool, bool]:
            home = home_of(code)
            return self._held[home], home == self.hint != WORLD, home in self.spoken

        best = max(map(weight, label.holders), default=None)
        return tuple(each for each in label.holders if weight(each) == best)

    def _choices(self, entry: Entry) -> tuple[str, ...]:
        label, holders = entry.label, self.holders[entry]
        if label.whole:
            return label.whole
        places = [each for each in label.places if not label.kind or is_kind(each, [label.kind])]
        if self._is_repeated:
            return tuple(each for each in places if not label.holders or each in label.holders)
        return tuple(p for p in places if not holders or any(is_inside(p, at) for at in holders))

    def _home(self) -> str | None:
        (_, most), (_, second) = [*self.votes.most_common(2), (None, 0), (None, 0)][:2]
        leaders = [each for each, votes in self.votes.items() if votes == most]
        is_held = all(each.within for each in self.entries)
        if is_held and ("town" in self.kinds or (WORLD not in leaders and most < RUN)):
            return self.hint or None
        is_few = 2 * most < len(self.telling)
        if is_few and not self.hint and most >= max(RUN, 2 * second):
            is_few = not self._stands_out(leaders[0], most)
        if not most or is_few or self.hint in set(leaders) - {WORLD}:
            return self.hint or None
        if WORLD in leaders:
            is_short = all(each.label.is_abbreviation for each in self.entries)
            is_plain = not (is_short or "region" in self.kinds)
            if len(leaders) == 1 or "country" in self.kinds or is_plain:
                return WORLD
            leaders = [each for each in leaders if each != WORLD and self.kinds]
        spoken = [each for each in leaders if each in self.spoken]
        if len(spoken) == 1:
            return spoken[0]
        return leaders[0] if len(leaders) == 1 and (self.kinds or most > 1) else self.hint or None

    def _stands_out(self, home: str, votes: int) -> bool:
        """Whether a minority tells the country, which US towns with British names do not."""
        largest = [each for each in regions_of(home) if parents(each) == [home]]
        is_spoken = home in countries_speaking(tuple({*self.language.codes} - {FALLBACK}))
        is_covered = 2 * self.levels[level_of(largest[0])] > len(largest) if largest else False
        return is_spoken or is_covered or votes >= _LARGE_MINORITY * len(self.telling)

    def _scheme(self, heading: str) -> official.Scheme | None:
        codes = {each.code for each in self.entries if each.code}
        nuts = official.schemes()["nuts"]
        regional = {each for each in codes if len(each) > len("DE")}
        numbered = [each for each in regional if re.search(r"\d", each)]
        is_geographic = self.kinds or any(each in nuts.regions for each in numbered)
        if (
            numbered
            and is_geographic
            and official.best_scheme([nuts], regional)
            and not self._is_elsewhere(nuts)
        ):
            return nuts
        if offered := official.schemes_named(heading):
            return official.best_scheme(filter(self._agrees, offered), codes)
        countries = (
            {self.home} - {WORLD}
            if self.home is not None
            else countries_speaking(self.language.codes)
        )
        offered = [each for each in official.schemes().values() if each.country in countries]
        if any(each.label.text for each in self.entries):
            worded = sum(bool(each.label.kind) for each in self.entries)
            is_worded = self._is_worded or worded >= max(RUN, _WORDED * len(self.entries))
            is_geographic = self._is_headed or is_worded or self.votes[self.home or ""] >= RUN
            shown = filter(self._is_shown, official.schemes().values() if codes else ())
            fitting = (
                official.best_scheme(filter(self._agrees, each), codes)
                for each in (offered if is_geographic else (), shown)
            )
            return next(filter(None, fitting), None)
        # Numbers alone could be the publisher's own, above all if they count from 1.
        counted = {str(number) for number in range(len(codes) + 1)}
        is_own = {code.lstrip("0") or "0" for code in codes} <= counted
        if is_own or len(codes) < _FEWEST_CODES or not (self._is_headed and self.home):
            return None
        return official.best_scheme(filter(self._agrees, offered), codes, fit=1)

    def _is_shown(self, scheme: official.Scheme) -> bool:
        """Whether codes lie in the regions that stand beside them, or whose names they have."""
        regions = set()
        for entry in self.entries if scheme.country else ():
            said = (entry.within, *entry.label.whole, *entry.label.places)
            near = [each for each in said if home_of(each) == scheme.country]
            if near and (coded := scheme.read(entry.code)):
                own = canonical(coded.area or coded.holder)
                regions.add((near[0], any(own == at or is_inside(own, at) for at in near)))
        right = sum(is_right for _, is_right in regions)
        return right >= max(RUN, len(regions) * _SHOWN)

    def _is_elsewhere(self, scheme: official.Scheme) -> bool:
        """Whether the names are of another country than the codes: Finland has an MK01 too."""
        return _most(
            country_of(coded.area or coded.holder) not in map(country_of, choices)
            for entry, choices in self.choices.items()
            if choices and (coded := scheme.read(entry.code))
        )

    def _agrees(self, scheme: official.Scheme) -> bool:
        """Whether the listed areas that a scheme reads are those of the names and the heading."""
        agree = [
            canonical(coded.area) in map(canonical, self.choices[entry] or entry.label.places)
            if entry.label.text
            else not self.kinds or is_kind(coded.area, self.kinds)
            for entry in self.entries
            if (coded := scheme.read(entry.code)) and coded.area
        ]
        names = Counter(each.label.text for each in self.entries if each.label.text and each.code)
        if self.is_listed and names.total() > 2 * len(names):
            return False  # the names are those of regions, and the codes those of their towns
        return sum(agree) >= official.FIT * len(agree) - (len(agree) > RUN)

    def sure(self) -> set[Entry]:
        """Return the entries that stand among enough places to be places."""
        short = sum(each.label.is_abbreviation for each in self.entries)
        if 2 * short > len(self.entries):
            fits = self.home is not None and self.votes[self.home] >= official.FIT * short
            letters = sum(len(each.label.text) - 1 for each in self.entries)
            is_enough = self._is_headed or (
                letters >= _FEWEST_LETTERS and self.share >= official.FIT
            )
            return set(self.entries) if (fits and is_enough) or self.scheme else set()
        if self.is_told or _most(self.choices[each] for each in self.telling):
            return set(self.entries)
        sure: set[Entry] = set()
        for home in {WORLD, self.home or WORLD, *self.spoken} & set(self.votes):
            at_home = {each for each in self.entries if home in map(home_of, self.choices[each])}
            for is_home, run in groupby(self.entries, at_home.__contains__):
                members = list(run)
                if is_home and sum(not is_vague(each.label.text) for each in members) >= RUN:
                    sure.update(members)
        return sure


def _most(facts: Iterable[object]) -> bool:
    found = list(map(bool, facts))
    return 2 * sum(found) > len(found)
