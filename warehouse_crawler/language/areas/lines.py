"""Resolve the labels of a row or a column together, as each tells what its neighbours are."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from warehouse_crawler.language.areas import codes as official
from warehouse_crawler.language.areas.codes import Coded
from warehouse_crawler.language.areas.gazetteer import (
    Area,
    area_of,
    canonical,
    country_of,
    facts,
    is_listed,
    kind_of,
    listed,
    parents,
)
from warehouse_crawler.language.areas.keywords import country_of_host
from warehouse_crawler.language.areas.labels import Label, is_inside, read_label
from warehouse_crawler.language.areas.names import heads_places, is_word, kinds_in, slug_of
from warehouse_crawler.language.dimensions import dimension_of
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.vocabulary import ANY, Language, written
from warehouse_crawler.language.words import plain

WORLD = ""  # stands for the country of countries and groups
_NEARLY_ALL = 0.8  # where this share of a line is listed, the rest are taken for places too
_RUN = 3  # so many neighbours from one country are places, whatever else the line holds
# Abbreviations with fewer letters than this, their first apart, could spell places by chance.
_FEWEST_LETTERS = 5
_REPEATING = 1.5  # where labels stand this often on average, a repeated one is no namesake
_LONGEST_NAME = 8  # words


class _Entry(NamedTuple):
    label: Label
    code: str
    within: str


def resolve(
    labels: Sequence[str],
    *,
    codes: Sequence[str] = (),
    heading: str = "",
    within: str | Sequence[str | None] | None = None,
    language: Language,
    publisher: str | None = None,
) -> list[Area | None]:
    """Return the area of each label of a line, or None where it is not sure.

    ``codes`` has a code for each label. ``heading`` is what the line is called ("County"), with
    the heading of its codes. ``within`` is the id of an area that holds them all, or one for each.
    """
    holders = [within] * len(labels) if within is None or isinstance(within, str) else within
    given = Counter(country_of(each) for each in holders if each and is_listed(country_of(each)))
    hint = max(given, key=given.__getitem__, default="") or country_of_host(publisher or "")
    languages = tuple(dict.fromkeys((*language.codes, "en", *_languages_of(hint))))
    entries = []
    for text, code, holder in zip(labels, codes or [""] * len(labels), holders, strict=True):
        label = read_label(text, languages)
        entries.append(_Entry(label, code.strip() or label.code, holder or ""))
    line = _Line(entries, heading, hint, language, publisher or "")
    found = line.areas()
    return [found.get(entry) for entry in entries]


@cache
def _languages_of(country: str) -> tuple[str, ...]:
    from babel.languages import get_official_languages

    return tuple(each.partition("_")[0] for each in get_official_languages(country)[:2])


def _home(code: str) -> str:
    return country_of(code) if "-" in code else WORLD


def _level(code: str) -> tuple[str, str]:
    return _home(code), kind_of(code) if "-" in code else ""


def _is_kind(code: str, kinds: Iterable[str]) -> bool:
    """Whether a listed place may be what a label or a heading calls a town, county or region."""
    kind = kind_of(code) if is_listed(code) else "group"
    is_town = kind == "town" or code in listed("territories", "towns")
    fits = {"town": is_town, "county": is_town or kind == "county", "region": "-" in code}
    return any(fits.get(each, True) for each in kinds)


class _Line:
    """The distinct labels of a line, and what they say together of its country and its level."""

    def __init__(
        self, entries: list[_Entry], heading: str, hint: str, language: Language, publisher: str
    ) -> None:
        self.language, self.publisher, self.hint = language, publisher, hint
        self.kinds = kinds_in(heading)
        self.times = Counter(entries)
        self.entries = [each for each in self.times if self._may_be_place(each)]
        self.choices = {entry: self._choices(entry) for entry in self.entries}
        self.levels = Counter(
            level for each in self.choices.values() for level in {_level(code) for code in each}
        )
        self.votes = Counter(
            home
            for entry, each in self.choices.items()
            for home in {*map(_home, each), *map(country_of, entry.label.holders)}
        )
        self.share = sum(map(bool, self.choices.values())) / max(1, len(self.entries))
        self.is_listed = 2 * self.share >= 1  # else it may be towns, of which a few have namesakes
        self.home = self._home()
        self.scheme = self._scheme(heading)
        if self.scheme and self.scheme.country:
            self.home = self.scheme.country
        told = sum(bool(each.label.kind or each.label.holders) for each in self.entries)
        self.is_told = (
            heads_places(heading) or bool(self.scheme) or 2 * told > len(self.entries) > 1
        )

    def _may_be_place(self, entry: _Entry) -> bool:
        label = entry.label
        if label.whole or not label.text:
            return bool(label.whole or entry.code) and not is_word("residual", label.text)
        residual = ANY.has("places.residual", plain(label.text))
        return not (residual or aggregate_of(label.text, self.language))

    def _choices(self, entry: _Entry) -> tuple[str, ...]:
        label = entry.label
        if label.whole:
            return label.whole
        places = [each for each in label.places if not label.kind or _is_kind(each, [label.kind])]
        if label.holders:
            places = [each for each in places if any(is_inside(each, at) for at in label.holders)]
        return tuple(places)

    def _home(self) -> str | None:
        """Return the country that most labels are regions of; or WORLD; or None, if unknown."""
        (first, most), (_, second) = [*self.votes.most_common(2), (None, 0), (None, 0)][:2]
        if 2 * most < len(self.entries) and (self.hint or most < 2 * max(second, _RUN)):
            return self.hint or None
        if self.hint and self.votes[self.hint] == most:
            return self.hint
        if not most:
            return None
        if self.votes[WORLD] == most:
            spelt = not all(each.label.is_abbreviation for each in self.entries)
            if most > second or "country" in self.kinds or (spelt and "region" not in self.kinds):
                return WORLD
            (first, _), *rest = [each for each in self.votes.most_common(3) if each[0] != WORLD]
            second = rest[0][1] if rest else 0
            if not self.kinds:
                return None
        spoken = [each for each in self._spoken() if self.votes[each] == most]
        if len(spoken) == 1 or (most > second and most >= _RUN):
            return spoken[0] if spoken else first
        return first if most > second and (self.kinds or most > 1) else self.hint or None

    def _spoken(self) -> set[str]:
        return {each for code in self.language.codes for each in countries_speaking(code)}

    def _scheme(self, heading: str) -> official.Scheme | None:
        codes = {each.code for each in self.entries if each.code}
        nuts = official.schemes()["nuts"]
        regional = {each for each in codes if len(each) > 2}
        numbered = [each for each in regional if re.search(r"\d", each)]
        is_geographic = self.kinds or any(each in nuts.regions for each in numbered)
        if numbered and is_geographic and official.best_scheme([nuts], regional):
            return nuts
        offered = official.schemes_named(heading)
        worded = 2 * sum(bool(each.label.kind) for each in self.entries) > len(self.entries)
        is_named = any(each.label.text for each in self.entries)
        # Numbers alone could be the publisher's own, unless the heading names their scheme.
        if not offered and is_named and (self.kinds or worded or self.votes[self.home] >= _RUN):
            countries = self._spoken() if self.home is None else {self.home}
            offered = [each for each in official.schemes().values() if each.country in countries]
        return official.best_scheme((each for each in offered if self._agrees(each)), codes)

    def _agrees(self, scheme: official.Scheme) -> bool:
        """Whether a scheme's codes for listed areas stand beside the names of those areas."""
        agree = [
            canonical(coded.area) in map(canonical, self.choices[entry] or entry.label.places)
            for entry in self.entries
            if entry.label.text and (coded := scheme.read(entry.code)) and coded.area
        ]
        return sum(agree) >= official.FIT * len(agree) - (len(agree) > _RUN)

    def areas(self) -> dict[_Entry, Area | None]:
        """Return the area of each entry. Two entries with different codes never share one."""
        coded = {entry: self._coded(entry) for entry in self.entries}
        sure = self._sure()
        found = {entry: self._area(entry, coded[entry], entry in sure) for entry in self.entries}
        claims: dict[str, set[str]] = {}
        for entry, area in found.items():
            if area and "/" in area.id and entry.code:
                claims.setdefault(area.id, set()).add(entry.code)
        for entry, area in found.items():
            if area and len(claims.get(area.id, ())) > 1:
                id = f"{area.id}-{slug_of(entry.code)}"
                found[entry] = Area(id, area.name, area.kind) if entry.code else None
        return found

    def _coded(self, entry: _Entry) -> Coded | None:
        if not entry.code:
            return None
        return official.by_shape(entry.code) or (self.scheme and self.scheme.read(entry.code))

    def _sure(self) -> set[_Entry]:
        """Return the entries that stand among enough places to be the places that they name."""
        short = sum(each.label.is_abbreviation for each in self.entries)
        if 2 * short > len(self.entries):
            fits = self.votes[self.home] >= official.FIT * short and self.share >= official.FIT
            letters = sum(len(each.label.text) - 1 for each in self.entries)
            is_sure = (fits and (self.kinds or letters >= _FEWEST_LETTERS)) or self.scheme
            return set(self.entries) if is_sure else set()
        telling = [each for each in self.entries if not is_word("everyday", each.label.text)]
        if self.is_told or 2 * sum(bool(self.choices[each]) for each in telling) > len(telling) > 0:
            return set(self.entries)
        sure: set[_Entry] = set()
        for home in (WORLD, self.home, *self._spoken()):
            at_home = {each for each in self.entries if home in map(_home, self.choices[each])}
            for is_home, run in groupby(self.entries, at_home.__contains__):
                if is_home and len(members := list(run)) >= _RUN:
                    sure.update(members)
        return sure

    def _area(self, entry: _Entry, coded: Coded | None, is_sure: bool) -> Area | None:
        if coded and coded.area:
            return area_of(coded.area)
        if not (is_sure or coded):
            return None
        choices = self._fitting(entry, coded)
        if len({canonical(each) for each in choices}) > 1:
            weights = {
                each: (_home(each) == self.home, self.levels[_level(each)]) for each in choices
            }
            choices = [each for each in choices if weights[each] == max(weights.values())]
        if len({canonical(each) for each in choices}) > 1 or self._is_in_doubt(entry):
            return None
        return area_of(choices[0]) if choices else self._unlisted(entry, coded)

    def _is_in_doubt(self, entry: _Entry) -> bool:
        """Whether a name stands twice among towns, or alone for a country and a region."""
        if len(self.entries) == 1 and not (self.kinds or self.hint):
            near = [each for each in self.choices[entry] if _home(each) in (WORLD, *self._spoken())]
            return len({canonical(each) for each in near if kind_of(each) != "county"}) > 1
        is_rare = self.times.total() < _REPEATING * len(self.times)
        return self.times[entry] > 1 and is_rare and not (self.is_listed or entry.label.holders)

    def _fitting(self, entry: _Entry, coded: Coded | None) -> list[str]:
        """Return the listed places of an entry's name that its code, heading and holder allow."""
        choices, label = self.choices[entry], entry.label
        if coded:
            inside = (each for each in choices if "-" in each and is_inside(each, coded.holder))
            return [each for each in inside if coded.by_name and _is_kind(each, [coded.kind])]
        holder = "" if self.is_listed or label.holders else entry.within
        fitting = []
        for code in choices:
            is_total = code in (self.home, entry.within)
            is_kind = (
                not self.kinds or label.kind or _is_kind(code, self.kinds) or self._is_total(code)
            )
            is_held = "-" not in holder or is_inside(code, holder)
            is_near = _home(code) in (self.home, WORLD) or self._is_abroad(code, label)
            if (
                (is_total and "town" not in self.kinds)
                or (is_total and "-" not in code)
                or (is_kind and is_held and (is_near or label.holders))
            ):
                fitting.append(code)
        return fitting

    def _is_total(self, code: str) -> bool:
        """Whether a larger area may stand in a line of smaller ones, as "Regions" has countries."""
        return self.is_listed and "town" not in self.kinds and _level(code) != (self.home, "county")

    def _is_abroad(self, code: str, label: Label) -> bool:
        """Whether a label may be a region outside the line's country."""
        if label.is_abbreviation or is_word("everyday", label.text):
            return False
        is_alone = len(self.entries) == 1 and self.home is None and self.is_told
        many = self.votes[_home(code)] >= _RUN and (self.is_listed or self.home is None)
        return is_alone or many or label.text == code

    def _unlisted(self, entry: _Entry, coded: Coded | None) -> Area | None:
        """Give an id to a place in no list: its name under what holds it."""
        label = entry.label
        if coded and not (coded.by_name and label.text and not coded.tag.startswith("nuts")):
            return Area(
                f"{canonical(coded.holder)}/{coded.tag}", label.text or entry.code, coded.kind
            )
        is_among = self.share >= _NEARLY_ALL and len(self.entries) > _RUN
        if not (coded or ((self.is_told or is_among) and self._is_name(label))):
            return None
        headed = next(iter(self.kinds)) if len(self.kinds) == 1 else "place"
        if self.kinds - {"region", "place"} in ({"town"}, {"county"}) and not self.is_listed:
            (headed,) = self.kinds - {"region", "place"}
        kind = label.kind or (coded and coded.kind) or headed
        holder = coded.holder if coded else self._holder(entry)
        if holder is None:
            return None
        if holder and country_of(holder) in listed("countries", "unique_names"):
            holder = country_of(holder)
        is_larger = kind == "county" or (kind == "region" and bool(label.kind or coded))
        slug = slug_of(label.name) + f"-{kind}" * is_larger
        kind = kind if is_larger or kind == "town" else "place"
        name = label.text if is_larger and not label.holders else label.name
        return Area(f"{canonical(holder) or '~' + self.publisher}/{slug}", name, kind)

    def _is_name(self, label: Label) -> bool:
        words = label.name.split()
        if not 0 < len(words) <= _LONGEST_NAME or label.is_abbreviation or label.name.islower():
            return False
        if re.search(r"[\d%:=]", label.name) or not slug_of(label.name):
            return False
        is_heading = len(words) == 1 and kinds_in(label.name)
        return not (is_heading or dimension_of(label.name, self.language))

    def _holder(self, entry: _Entry) -> str | None:
        """Return what holds an unlisted place; an empty text if nothing says; None if two might."""
        if holders := entry.label.holders:
            most = max(
                self.votes[country_of(each)] + (country_of(each) == self.home) for each in holders
            )
            best = {
                each
                for each in holders
                if self.votes[country_of(each)] + (country_of(each) == self.home) == most
            }
            return best.pop() if len({canonical(each) for each in best}) == 1 else None
        if self.home == WORLD:
            return ""
        if entry.within:
            return next(filter(is_listed, (entry.within, *parents(entry.within))), "")
        is_known = self.votes[self.home] >= _RUN or self.home in listed("countries", "unique_names")
        return self.home if self.home and is_known else ""


def countries_speaking(language: str) -> frozenset[str]:
    """Return the countries whose regions a text in this language may name without more ado."""
    if language in facts()["spoken"]:
        return listed("spoken", language)
    return frozenset(written(language).get("places", {}).get("countries", "").split("|")) - {""}
