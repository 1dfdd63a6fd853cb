"""Follow the members of a dimension from their outermost label inwards, to the smallest area."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from warehouse_crawler.language.areas import Area, area_of, contains, parents, resolve
from warehouse_crawler.language.areas.codes import schemes_named
from warehouse_crawler.language.areas.gazetteer import canonical, country_of, regions_of
from warehouse_crawler.language.areas.names import LEVEL, kinds_in
from warehouse_crawler.language.dimensions import dimension_of
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.words import UNSPACED, plain
from warehouse_crawler.tables.describing.titles import JOINER
from warehouse_crawler.tables.locating.around import Around
from warehouse_crawler.tables.locating.members import MEASURE

_CODE = re.compile(r"[A-Z]{0,4}\d[\dA-Z]*")
_BARE_TOTAL = (
    rf"(?:(?:<labels.total>|<labels.all>|<labels.total_alone>|<locating.nation>|{LEVEL})\W*){{1,4}}"
)
_PADDING = re.compile(rf"^0+ |(?<=[{UNSPACED}]) ")  # the code of a total, and spaced characters
_resolve = lru_cache(maxsize=32)(resolve)  # the sheets of a workbook often have the same lines
_UNHELD = 0.05  # of a section's places; so few are too little to make it international
PARTS = 3  # members for each place, at least, for them to be its parts
MOSTLY = 0.8  # of the members of a column; the rest may be totals, or namesakes
_FEWEST = 3  # labels of a section, for them to be judged apart from the other sections


@dataclass(frozen=True)
class Line:
    """A dimension that names places, what it is taken to be called, and the columns beside it."""

    name: str
    heading: str
    codes: tuple[str, ...] = ()  # several, where a code is split into that of a region and the rest
    widths: tuple[int, ...] = ()  # of the parts of a split code
    levels: str | None = None  # says of each row what kind of place it is

    @property
    def names(self) -> list[str]:
        return [self.name, *self.codes, *([] if self.levels is None else [self.levels])]

    def code_in(self, members: Mapping[str, str | None]) -> str:
        parts = [members[name] or "" for name in self.codes]
        return "".join(map(str.zfill, parts, self.widths or (0,))) if all(parts) else ""


@dataclass
class Trail:
    """One combination of members. As areas are found, their labels leave *members*."""

    members: dict[str, str | None]
    area: Area | None = None
    is_lost: bool = False  # it names a place that is not known, for which no larger one may stand
    has_own: bool = False  # whether a label of the last line was a place
    given: dict[str, str | None] = field(init=False)

    def __post_init__(self) -> None:
        self.given = dict(self.members)


class _Step(NamedTuple):
    """A label, under the labels above it."""

    above: tuple[str, ...]
    text: str
    code: str
    within: str | None


def follow(line: Line, trails: Sequence[Trail], around: Around) -> None:
    """Narrow each trail's area by its member of one dimension."""
    paths = _paths(line, trails)
    kept: list[list[str]] = [[] for _ in trails]
    levels = [() if line.levels is None else (each.given[line.levels] or "",) for each in trails]
    for trail in trails:
        trail.has_own = False
    for depth in range(max(map(len, paths), default=0)):
        steps = {
            at: _Step(above, *path[depth], _within(trails[at], around))
            for at, path in enumerate(paths)
            if depth < len(path)
            for above in [(*levels[at], *(text for text, _ in path[:depth]))]
        }
        found = _resolved(list(dict.fromkeys(steps.values())), line, around)
        found |= dict.fromkeys(_recurring(found))
        sections: dict[tuple[str, ...], set[Area]] = defaultdict(set)
        for step, area in found.items():
            if area:
                sections[step.above].add(area)
        are_parts = _are_parts([step for at, step in steps.items() if trails[at].has_own])
        for at, step in steps.items():
            trail, area = trails[at], found[step]
            if area:
                is_wider = trail.area and contains(area.id, trail.area.id) and not trail.has_own
                trail.area, trail.is_lost = trail.area if is_wider else area, False
                trail.has_own = True
                continue
            if depth + 1 < len(paths[at]) and line.name != MEASURE and around.is_level(step.text):
                continue
            if are_parts and trail.has_own and not aggregate_of(step.text, around.language):
                trail.is_lost = True
            elif step.above in sections and not dimension_of(step.text, around.language):
                if _is_bare_total(step.text, around) and not trail.is_lost:
                    trail.area = trail.area or _whole(sections[step.above], around.area)
                    if trail.area:
                        trail.has_own = True
                        continue
                trail.is_lost = True
            is_typed = step.code and step.code != line.code_in(trail.given)
            kept[at] += [step.code, step.text] if is_typed else [step.text]
    for trail, texts in zip(trails, kept, strict=True):
        trail.members[line.name] = JOINER.join(texts) or None
        if trail.has_own and not trail.is_lost:
            trail.members |= dict.fromkeys(line.codes)


def _within(trail: Trail, around: Around) -> str | None:
    area = trail.area or around.area
    return area.id if area else None


def _paths(line: Line, trails: Sequence[Trail]) -> list[list[tuple[str, str]]]:
    """Split each member into labels, each with its code. A code stands before one name only."""
    split = [text.split(JOINER) if (text := t.members[line.name]) else [] for t in trails]
    pairs = {pair for texts in split for pair in pairwise(texts)}
    names = Counter(first for first, then in pairs if _CODE.fullmatch(first) and not then.isdigit())
    are_codes = len(names) > 1 and 2 * sum(n == 1 for n in names.values()) > len(names)
    paths = []
    for trail, texts in zip(trails, split, strict=True):
        path, code = [], ""
        for at, text in enumerate(texts, 1):
            if are_codes and text in names and at < len(texts) and not code:
                code = text
            else:
                path.append((text, code or (line.code_in(trail.given) if at == len(texts) else "")))
                code = ""
        paths.append(path)
    return paths


def _resolved(steps: Sequence[_Step], line: Line, around: Around) -> dict[_Step, Area | None]:
    """Resolve the labels of one depth together, or else those of each section.

    A section that is named after a kind of place is read again, with that name for its heading.
    """

    def together(
        steps: Sequence[_Step], line: Line = line, home: str | None = None
    ) -> dict[_Step, Area | None]:
        keys = {step: (step.text, step.code, step.within or home) for step in steps}
        distinct = list(dict.fromkeys(keys.values()))
        asked = [each for each in distinct if not _is_bare_total(each[0], around)]
        if not asked:
            return dict.fromkeys(steps)
        known = dict(zip(asked, _asked(asked, line, around), strict=True))
        return {step: known.get(key) for step, key in keys.items()}

    found = together(steps)
    sections: dict[tuple[str, ...], list[_Step]] = defaultdict(list)
    for step in steps:
        sections[step.above].append(step)
    if len(sections) > 1 and not any(found.values()):
        for section in sections.values():
            found |= together(section) if len(section) >= _FEWEST else {}
    homes = {country_of(each.id) for each in found.values() if each and "~" not in each.id}
    home = homes.pop() if len(homes) == 1 else None
    times = Counter(step.text for step in steps)
    for above, section in sections.items():
        # Labels that the other sections repeat are no places: "City / Men" and "County / Men".
        is_own = len(section) >= _FEWEST and any(times[step.text] == 1 for step in section)
        if above and is_own and (home or line.levels) and around.is_local(above[-1]):
            found |= together(section, replace(line, heading=above[-1]), home)
    return found


def _asked(
    labels: Sequence[tuple[str, str, str | None]], line: Line, around: Around
) -> list[Area | None]:
    """Return the area of each label, given with its code and the area above it."""
    texts, codes, within = zip(*labels, strict=True)
    telling = (name for name in line.codes if kinds_in(name) or schemes_named(name))
    heading = " ".join(filter(None, (line.heading, *telling))).strip(MEASURE)
    read = partial(
        _resolve, texts, heading=heading, language=around.language, publisher=around.publisher
    )
    areas = read(codes=codes, within=within)
    countries = {each.id for each in areas if each and each.kind == "country"}
    homes = {country_of(each.id) for each in areas if each and parents(each.id)}
    # The total of a line tells where the rest are, unless they are regions of many countries.
    is_total = len(countries) == 1 and len(homes) < _FEWEST and "country" not in kinds_in(heading)
    if is_total and not any(within):
        again = read(codes=codes, within=countries.pop())
        areas = [old and new for old, new in zip(areas, again, strict=True)]
    return [None if _is_astray(a, id) else a for a, id in zip(areas, within, strict=True)]


def _is_astray(area: Area | None, within: str | None) -> bool:
    """Whether a label under a region was taken for a place outside its country."""
    if not (area and within):
        return False
    own, above = parents(area.id), parents(within)
    return bool(above) and area.kind not in ("country", "group") and own[-1:] != above[-1:]


def _recurring(found: dict[_Step, Area | None]) -> list[_Step]:
    """Return the labels that stand under one place after another, and so are not their parts.

    These are partners, "CV" for a coefficient, or classes that only a heading made into places.
    """
    pairs = {(step.text, step.within) for step in found}
    times, holders = Counter(text for text, _ in pairs), {within for _, within in pairs}
    is_crossed = 2 * len(pairs) >= max(len(holders), _FEWEST) * len(times)
    return [
        step
        for step, area in found.items()
        if area
        and times[step.text] >= (2 if is_crossed else _FEWEST)
        and (is_crossed or area.kind in ("country", "group"))
    ]


def _are_parts(steps: Sequence[_Step]) -> bool:
    """Whether each of several places has labels of its own under it, as it has towns."""
    pairs = {(step.within, step.text) for step in steps}
    holders, texts = ({pair[at] for pair in pairs} for at in (0, 1))
    return len(holders) > 1 and len(texts) >= max(PARTS * len(holders), MOSTLY * len(pairs))


def _is_bare_total(text: str, around: Around) -> bool:
    """Whether a label says "Total" or "All regions", and names nothing."""
    language, words = around.language, _PADDING.sub("", plain(text))
    is_nation = language.has("locating.nation", words) or language.equals("locating.whole", words)
    is_total = is_nation or aggregate_of(text, language)
    return bool(is_total and language.pattern(_BARE_TOTAL).fullmatch(words))


def _whole(areas: set[Area], given: Area | None) -> Area | None:
    """Return the area of which a section's places are the parts. Countries may be any selection."""
    if given and any(contains(given.id, each.id) for each in areas):
        return given
    if given and given not in areas:  # a title may name one of the rows: "States and Guam"
        return None
    held = {each for each in areas if parents(each.id)}
    rest = {each.id for each in areas - held}
    rest -= {
        canonical(code) for home in {country_of(a.id) for a in held} for code in regions_of(home)
    }
    if all(id.startswith("~") for id in rest) and held and len(rest) < _UNHELD * len(areas):
        areas = held  # a country's total may take in its territories, which have codes of their own
    chains = [parents(each.id) for each in areas]
    shared = [id for id in chains[0] if all(id in chain for chain in chains)]
    if len(areas) < _FEWEST or not shared:
        return None
    if not any(each.kind == "region" or parents(each.id)[0] == shared[0] for each in areas):
        return None  # towns of several regions are a selection too
    whole = area_of(shared[0])
    return whole if whole and whole.kind != "group" else None
