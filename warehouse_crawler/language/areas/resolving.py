"""Give each label of a line its area: a listed one, or else an id under the area that holds it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from warehouse_crawler.language.areas.borrowed import in_english
from warehouse_crawler.language.areas.codes import Coded, by_shape
from warehouse_crawler.language.areas.gazetteer import (
    Area,
    area_of,
    canonical,
    countries_speaking,
    country_of,
    country_of_host,
    is_inside,
    is_kind,
    is_listed,
    kind_of,
    listed,
    parents,
    regions_of,
    sole_country,
)
from warehouse_crawler.language.areas.labels import Label, read_label
from warehouse_crawler.language.areas.lines import RUN, WORLD, Entry, Line, home_of, level_of
from warehouse_crawler.language.areas.names import (
    heads_places,
    is_direction,
    is_vague,
    kinds_in,
    language_of_heading,
    slug_of,
    split_kind,
)
from warehouse_crawler.language.areas.spellings import misspelt
from warehouse_crawler.language.areas.variants import (
    NEARLY_ALL,
    uncapitalised,
    variants,
    written_out,
)
from warehouse_crawler.language.dimensions import dimension_of
from warehouse_crawler.language.vocabulary import FALLBACK, Language

_RARE = 0.05  # of the labels; so few may have the names of foreign regions by chance
_REPEATING = 1.5  # where labels stand this often on average, a repeated one is no namesake
_LONGEST_NAME = 8  # words
_HOLDER = re.compile(r"(?:, | - | ?\()[^,(]+$")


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
    if not language.codes and "town" in kinds_in(heading):
        language = language_of_heading(heading)
    given = [within] * len(labels) if within is None or isinstance(within, str) else within
    holders = [_listed_holder(each or "") for each in given]
    countries = Counter(country_of(each) for each in holders if each)
    hint = max(countries, key=countries.__getitem__, default="") or country_of_host(publisher or "")
    hint = hint or ("" if "country" in kinds_in(heading) else _total_of(labels))
    labels = written_out(uncapitalised(in_english(labels, language)), hint)

    def read(country: str) -> tuple[list[Entry], Line]:
        languages = tuple(dict.fromkeys((*language.codes, "en", *_languages_of(country))))
        parsed = (read_label(text, languages) for text in labels)
        lined = zip(parsed, codes or [""] * len(labels), holders, strict=True)
        entries = [Entry(label, code.strip() or label.code, at) for label, code, at in lined]
        return entries, Line(entries, heading, hint, language)

    entries, line = read(hint)
    if line.home and not {*_languages_of(line.home)} <= {*language.own, *_languages_of(hint)}:
        entries, line = read(line.home)  # the country's own languages may know more of the names
    found = _Resolver(line, publisher or "").areas()
    return [found.get(entry) for entry in entries]


def _total_of(labels: Sequence[str]) -> str:
    """Return the country that opens or closes a line in which no other country stands."""

    def countries(text: str) -> list[str]:
        return [code for code in read_label(text, ()).whole if home_of(code) == WORLD]

    distinct = list(dict.fromkeys(labels))
    ends = countries(distinct[0]) + countries(distinct[-1]) if len(distinct) > RUN else []
    is_alone = len(ends) == 1 and not any(map(countries, distinct[1:-1]))
    return _listed_holder(ends[0]) if is_alone else ""


def _listed_holder(id: str) -> str:
    """Return the smallest country or subdivision that an area is, or lies in."""
    known = (each for each in (id, *parents(id)) if is_listed(each))
    return next((each for each in known if kind_of(each) not in ("group", "part")), "")


@cache
def _languages_of(country: str) -> tuple[str, ...]:
    from babel.languages import get_official_languages

    return tuple(each.partition("_")[0] for each in get_official_languages(country)[:2])


class _Resolver:
    def __init__(self, line: Line, publisher: str) -> None:
        self.line, self.publisher = line, publisher
        self.claimed = {code for each in line.choices.values() for code in each}
        self.namesakes = self._namesakes()
        self.quarters = self._quarters()
        self.variants = variants(line, self.claimed)
        self.spoken_home = self._spoken_home()
        holders = {each.within for each in line.entries}
        repeated = {each.within for each in line.entries if each.within in line.choices[each]}
        # Totals repeat the name of nearly every holder, and parts the names of a few.
        self.has_totals = len(holders) < RUN or len(repeated) >= NEARLY_ALL * len(holders)

    def areas(self) -> dict[Entry, Area | None]:
        """Return the area of each entry. Unlisted places of one name are told apart."""
        sure = self.line.sure()
        found = {entry: self._area(entry, entry in sure) for entry in self.line.entries}
        marks = defaultdict(set)
        for entry, area in found.items():
            if area and "/" in area.id and ":" not in area.id:
                marks[area.id].add(self._mark(entry))
        for entry, area in found.items():
            if area and len(marks[area.id] - {""}) > 1:
                mark = slug_of(self._mark(entry))
                found[entry] = replace(area, id=f"{area.id}-{mark}") if mark else None
        return found

    def _mark(self, entry: Entry) -> str:
        return entry.code or "".join(self.line.holders[entry]) or entry.within

    def _namesakes(self) -> set[tuple[str, str]]:
        """Return the levels of which a line of towns has a few names, as Uppsala is a county's."""
        line = self.line
        if line.is_listed or not line.is_told or line.home in listed("countries", "local"):
            return set()
        bare = [line.choices[e] for e in line.entries if not (e.label.kind or e.label.holders)]
        if 2 * sum(map(bool, bare)) >= len(bare):
            return set()
        named = Counter(level for each in bare for level in {*map(level_of, each)})
        there = Counter(map(level_of, regions_of(line.home or "")))
        return {level for level, count in named.items() if 1 < count < there[level] / 2}

    def _quarters(self) -> set[Entry]:
        """Return the directions that stand with their country and its regions, and nothing else."""
        line = self.line
        if line.hint not in self.claimed:
            return set()
        rest = {e for e in line.entries if line.hint not in map(country_of, line.choices[e])}
        are_all = len(rest) >= RUN and all(is_direction(each.label.name) for each in rest)
        return rest if are_all else set()

    def _spoken_home(self) -> str:
        """Return the one country of the line's language, or that whose regions share its names."""
        line = self.line
        spoken = countries_speaking(tuple({*line.language.codes} - {FALLBACK}))
        namesakes = (each.label.whole or each.label.places for each in line.telling)
        shared = Counter(home for each in namesakes for home in {*map(home_of, each)} & spoken)
        homes = [
            home for home, count in shared.items() if count > max(1, _RARE * len(line.telling))
        ]
        return sole_country(line.language) or (homes[0] if len(homes) == 1 else "")

    def _area(self, entry: Entry, is_sure: bool) -> Area | None:
        line = self.line
        coded = by_shape(entry.code) or (line.scheme.read(entry.code) if line.scheme else None)
        if coded and coded.area:
            return area_of(coded.area)
        if entry in self.quarters and not coded:
            return Area(f"{line.hint}/{slug_of(entry.label.name)}", entry.label.name, "region")
        if not (is_sure or coded) or self._is_in_doubt(entry):
            return None
        choices = [each for each in line.choices[entry] if self._fits(each, entry, coded)]
        weights = {
            each: (home_of(each) == line.home, line.levels[level_of(each)]) for each in choices
        }
        best = {canonical(each) for each in choices if weights[each] == max(weights.values())}
        if best:
            return area_of(best.pop()) if len(best) == 1 else None
        kinds = ["town" if line.kinds == {"town"} else ""]  # Monza is not "Monza e Brianza"
        if entry in self.variants and not coded and is_kind(self.variants[entry], kinds):
            return area_of(self.variants[entry])
        is_among = line.share >= NEARLY_ALL and len(line.entries) > RUN
        if line.is_listed and line.home is not None and not (coded or line.choices[entry]):
            meant = misspelt(entry.label.text, line.home)
            if meant and meant not in self.claimed and is_kind(meant, kinds):
                return area_of(meant)
        if line.home == WORLD and line.is_listed and not (entry.label.kind or entry.label.holders):
            return self._unlisted(entry, coded) if coded else None  # "Donors", among countries
        is_place = coded or ((line.is_told or is_among) and self._is_name(entry.label))
        return self._unlisted(entry, coded) if is_place else None

    def _is_in_doubt(self, entry: Entry) -> bool:
        """Whether a name stands twice among towns, or alone for a country and for a region."""
        line = self.line
        if len(line.entries) == 1 and not (line.kinds or line.hint):
            near = [each for each in line.choices[entry] if home_of(each) in (WORLD, *line.spoken)]
            larger = {canonical(each) for each in near if level_of(each)[1] != "county"}
            return len(larger) > 1
        if line.times[entry] == 1 or line.is_listed or entry.code or entry.label.holders:
            return False
        return line.times.total() < _REPEATING * len(line.times)

    def _fits(self, code: str, entry: Entry, coded: Coded | None) -> bool:
        """Whether an entry's code, heading, holder and neighbours let it be this listed place."""
        line, label = self.line, entry.label
        if coded:
            if code == coded.holder:
                return is_kind(code, ["town"])  # Paris is a commune and a département
            return coded.by_name and is_inside(code, coded.holder) and is_kind(code, [coded.kind])
        has_towns = "town" in line.kinds
        if code == line.home or (code == entry.within and not has_towns):
            is_whole = line.is_listed or self.has_totals or is_kind(code, ["town"])
            return code == line.home or is_whole  # a city-state is its own only county
        if label.is_abbreviation and home_of(code) == WORLD and self._has_lone_codes:
            return False  # "DOM" among the départements is not the Dominican Republic
        is_lone_group = code.isdigit() and line.votes[WORLD] == 1 and " " not in label.text
        if is_lone_group and "region" in line.kinds and line.share < NEARLY_ALL:
            return False  # a country may have a region "Caribbean" of its own
        if not label.kind:
            # A line of regions may have countries too, and one of counties their regions.
            is_larger = line.is_listed and not has_towns and level_of(code)[1] != "county"
            if line.kinds and not (is_larger or is_kind(code, line.kinds)):
                return False
            if level_of(code) in self.namesakes and not is_kind(code, ["town"]):
                return False
        if label.holders:  # among cities, "Madrid, Spain" is not the region
            return line.is_listed or bool(label.kind) or is_kind(code, ["town"])
        is_free = line.is_listed and not (has_towns or is_vague(label.text))
        if "-" in entry.within and not (is_free or is_inside(code, entry.within)):
            return False
        return home_of(code) in (line.home, WORLD) or self._may_be_abroad(code, label)

    @cached_property
    def _has_lone_codes(self) -> bool:
        """Whether the line is of one country's places, with too few codes to list countries."""
        line = self.line
        short = sum(each.label.is_abbreviation for each in line.entries)
        is_shown = line.scheme or line.votes[line.home or WORLD] >= RUN
        return bool(line.home and is_shown) and short < RUN

    def _may_be_abroad(self, code: str, label: Label) -> bool:
        """Whether a label may be a region outside the line's country."""
        line = self.line
        if label.is_abbreviation or is_vague(label.text):
            return False
        is_alone = len(line.entries) == 1 and line.home is None and line.is_told
        many = line.votes[home_of(code)] >= RUN and (line.is_listed or not line.is_told)
        is_plain = bool(label.kind) and home_of(code) in line.spoken and line.home is None
        is_amid = line.home == WORLD and line.share >= NEARLY_ALL and label.whole == (code,)
        # "Scotland" may stand among countries, but "Columbia" there is no District of Columbia.
        is_amid = is_amid and (area := area_of(code)) is not None and not split_kind(area.name)[1]
        return is_alone or is_amid or many or is_plain or label.text == code

    @cached_property
    def _worded_names(self) -> set[str]:
        """The labels that end in their kind, also with that word cut short."""
        return {
            label.text[:end]
            for label, _, _ in self.line.entries
            if label.kind and label.text.startswith(label.name)
            for end in range(len(f"{label.name} Cou"), len(label.text) + 1)
        }

    def _is_name(self, label: Label) -> bool:
        name = label.name
        if not 0 < len(name.split()) <= _LONGEST_NAME or label.is_abbreviation or name.islower():
            return False
        if re.search(r"[\d%:=]|^[A-Z]{,3}$", name) or not slug_of(name):
            return False
        starts = (name[: gap.start()] for gap in re.finditer(" ", name))
        if not label.kind and not self._worded_names.isdisjoint(starts):
            return False  # "Kent County Non-Migrants" beside "Kent County"
        is_other = heads_places(name) or dimension_of(name, self.line.language)
        return bool(label.kind or label.holders) or not is_other

    def _unlisted(self, entry: Entry, coded: Coded | None) -> Area:
        """Give an id to a place in no list. Its name serves, since many files have no codes."""
        label = entry.label
        if coded and (not (coded.by_name and slug_of(label.name)) or coded.tag.startswith("nuts")):
            id = f"{canonical(coded.holder)}/{coded.tag}"
            return Area(id, label.text or entry.code, coded.kind)
        kind = label.kind or self._kind(coded)
        holder = coded.holder if coded else self._holder(entry)
        if country_of(holder) in listed("countries", "unique_names"):
            holder = country_of(holder)
        if label.holders and not holder:
            return Area(f"~{self.publisher}/{slug_of(label.text)}", label.text, kind)
        is_larger = kind == "county" or (kind == "region" and not is_vague(label.name))
        slug = slug_of(label.name) + f"-{kind}" * is_larger
        text = _HOLDER.sub("", label.text) if label.holders else label.text
        name = text if is_larger and label.kind else label.name
        return Area(f"{canonical(holder) or '~' + self.publisher}/{slug}", name, kind)

    @cached_property
    def _has_whole_codes(self) -> bool:
        """Whether most codes fit their scheme as they are, with no zero put before them."""
        scheme, codes = self.line.scheme, [each.code for each in self.line.entries]
        tags = (coded.tag for coded in map(scheme.read, codes) if coded) if scheme else ()
        return 2 * len({tag.partition(":")[2] for tag in tags} & {*codes}) > len(codes)

    def _kind(self, coded: Coded | None) -> str:
        """Return the kind of an unlisted place whose label does not tell it."""
        line = self.line
        headed = frozenset() if line.is_listed else line.kinds
        if headed == {"region"} and not (line.is_loose or (coded and self._has_whole_codes)):
            return (
                "region"  # a canton has the name of a commune, and its short code may pass for one
            )
        small = headed & {"town", "county"}
        return coded.kind if coded else min(small) if len(small) == 1 else "place"

    def _holder(self, entry: Entry) -> str:
        """Return the listed area that holds an unlisted place, if anything says which."""
        line = self.line
        home = line.home or ""
        if entry.label.holders:
            near = (home, *line.spoken) if line.is_listed or home else (WORLD, *line.spoken)
            holders = {
                canonical(each)
                for each in line.holders[entry]
                if country_of(each) == home
                or home_of(each) in near
                or line.votes[home_of(each)] >= RUN
            }
            is_sure = len(holders) == 1 and not (line.home == WORLD and line.is_listed)
            return _listed_holder(holders.pop()) if is_sure else ""
        if entry.within:
            return entry.within if home in (country_of(entry.within), line.hint) else ""
        if line.home is None:
            return self.spoken_home
        is_shown = line.votes[home] >= RUN or home in self.claimed or home == self.spoken_home
        return home if is_shown or home in listed("countries", "unique_names") else ""
