"""Choose the dimensions that say where figures are, and the columns of codes that go with them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from math import prod

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.language import ANY
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.areas.borrowed import tells_partners
from warehouse_crawler.language.areas.gazetteer import is_kind
from warehouse_crawler.language.areas.names import (
    heads_places,
    heads_seats,
    is_vague,
    key_of,
    kinds_in,
)
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.locating.around import Around
from warehouse_crawler.tables.locating.paths import MOSTLY, PARTS, Line, Trail, follow

_SAMPLED = 200  # members, by which a dimension is judged
_CODE = re.compile(r"[A-Z\d][A-Z\d_.\-]*\d[A-Z]?|\d|[A-Z]{2,3}\d?")
_SEARCHED = 40  # members, at most, among whose words places are looked for
_CROSSED = 1.5  # pairs for each member of the longer line
_NAMESAKES = 2  # codes for each name, at most: there are many counties of one name
_MOST_PARTS = 4  # columns over which one code is split
_CAPITALS = 0.25  # of the regions; so many share a name with their parts only if those are towns

Columns = Mapping[str, pa.Array]


@dataclass(frozen=True)
class Choice:
    """The lines that give the area, the coarsest first."""

    lines: Sequence[Line] = ()
    spare: Sequence[str] = ()  # columns of codes or translations that say no more than the lines
    is_unsure: bool = False  # a line has places that are not known, or two lines of places cross

    @property
    def names(self) -> list[str]:
        named = (name for line in self.lines for name in line.names)
        return list(dict.fromkeys([*named, *self.spare]))


def choose(columns: Columns, around: Around) -> Choice:
    """Tell which of these columns of members name the area of their figures."""
    members = {name: pc.unique(each).drop_null() for name, each in columns.items()}
    sizes = {name: len(each) for name, each in members.items() if len(each)}
    codes = [name for name in sizes if _are_codes(members[name][:_SAMPLED].to_pylist())]
    found: dict[Line, list[Area]] = {}
    unknown: list[str] = []  # headed as places or held by them, of which none is known
    coded = {
        name: _with_codes(name, codes, members, columns) for name in sizes if name not in codes
    }
    # Codes wait for the names that may claim them. Letters, such as "TX", may be names themselves.
    late = {c for c in codes if not _are_letters(members[c])}
    late.update(*(line.codes for line in coded.values()))
    for name in sorted(sizes, key=lambda name: (name in late, sizes[name])):
        if any(name in line.codes for line in found) or _is_remark(name, sizes, around):
            continue
        holders = [] if name in codes else [h for h in found if _holds(h.name, name, columns)]
        levels = _levels_of(name, members, columns, around)
        readings = _readings(
            replace(coded.get(name, Line(name, name)), levels=levels), sizes, around
        )
        regions = (members[each.name] for each in holders if not is_slight(found[each]))
        if any(_has_namesakes(each, members[name]) for each in regions):
            readings = chain(readings, [Line(name, ANY.phrases("places.town")[0])])
        for line in readings:
            if areas := _sampled_areas([*holders, line] if line.codes else [line], columns, around):
                found |= {} if _are_others(line, areas, around) else {line: areas}
                break
        else:
            if around.are_small(name, members[name][:_SAMPLED].to_pylist()):
                return Choice(is_unsure=True)
            # Beside a line of towns, names that are about as many are those of things in them.
            towns = {line for line, areas in found.items() if areas[0].kind == "town"}
            is_held = holders and towns.issubset(holders)
            are_seats = heads_seats(name) and not is_vague(name)
            is_headed = around.is_level(name) or heads_places(name) or are_seats
            if sizes[name] > 1 and (is_headed or is_held):
                unknown.append(name)
    lines = sorted(found, key=lambda line: sizes[line.name])
    twins = []
    for pair in combinations(list(lines), 2):
        if not set(pair) <= set(lines):
            continue
        if sizes[pair[0].name] >= MOSTLY * sizes[pair[1].name] and _agree(pair, columns, around):
            twins.append(min(reversed(pair), key=lambda line: len(set(found[line]))))
            lines.remove(twins[-1])
        elif _cross(pair[0].name, pair[1].name, columns):
            if (other := _dimension_of(pair, found, around)) is None:
                return Choice(is_unsure=True)
            lines.remove(other)
    if lines and _are_namesakes(lines[-1], found[lines[-1]], around):
        return Choice(is_unsure=True)
    used = Choice(lines).names
    for name in unknown:
        is_class = any(_cross(name, line.name, columns) for line in lines)
        if not (is_class or (used and _determine(columns, used, name))):
            return Choice(is_unsure=True)
    if around.area and not found:
        if around.is_slight and max(sizes.values(), default=0) > _SEARCHED:
            return Choice(is_unsure=True)  # so many names may be those of its parts
        worded = (members[name].to_pylist() for name in sizes if 1 < sizes[name] <= _SEARCHED)
        return Choice(is_unsure=any(map(around.has_parts_in, worded)))
    spare = [c for c in codes if used and sizes[c] > 1 and _determine(columns, used, c)]
    spare = [c for c in spare if _is_code_of_place(c, columns, lines, around)]
    return Choice(lines, [*spare, *(line.name for line in twins if lines)])


def _agree(pair: Sequence[Line], columns: Columns, around: Around) -> bool:
    """Whether two lines name the same country in each row, as translations do."""
    first, second = (line.name for line in pair)
    if not (_determine(columns, [first], second) and _determine(columns, [second], first)):
        return False
    ones = _sample(pair, columns)
    others = [Trail(dict(each.given)) for each in ones]
    follow(pair[0], ones, around)
    follow(pair[1], others, around)
    both = [(a.area, b.area) for a, b in zip(ones, others, strict=True) if a.area and b.area]
    return sum(a == b and a.kind == "country" for a, b in both) > MOSTLY * len(both)


def _is_remark(name: str, sizes: Mapping[str, int], around: Around) -> bool:
    """Whether a column only tells the chief town of the place that each row is about."""
    if around.has_seats or not heads_seats(name):
        return False
    places = (each for each in sizes if heads_places(each) and not heads_seats(each))
    return any(sizes[each] >= MOSTLY * sizes[name] for each in places)


def _are_namesakes(line: Line, areas: Sequence[Area], around: Around) -> bool:
    """Whether rows that are said to be towns were taken for the regions of their names."""
    is_plain = not kinds_in(line.heading) & {"county", "region"}
    is_said = around.has_seats or heads_seats(line.heading) or (around.has_towns and is_plain)
    return is_said and not is_slight(areas) and 2 * sum(map(is_larger, areas)) > len(areas)


def is_larger(area: Area) -> bool:
    """Whether an area is a listed part of a country, and no town."""
    return "-" in area.id and "/" not in area.id and not is_kind(area.id, ["town"])


def _readings(line: Line, sizes: Mapping[str, int], around: Around) -> Iterator[Line]:
    """Yield the ways in which a column may be a line of places, the best informed first."""
    yield line
    if line.codes:
        yield replace(line, codes=())
    if _is_misnamed(line, sizes, around):
        yield replace(line, heading=around.breakdown)


def _with_codes(name: str, codes: Sequence[str], members: Columns, columns: Columns) -> Line:
    """Find the column of codes that tells a column's names, or else neighbours that do together."""
    size, order = len(members[name]), list(columns)
    numbers = {code for code in codes if not _are_letters(members[code])}
    # Letters or ranks that outnumber the names are those of things in the places, such as airports.
    official = {code for code in numbers if not pc.equal(members[code], "1").true_count}
    alone = (code for code in codes if code in official or len(members[code]) <= size)
    ranked = sorted(alone, key=lambda code: (len(members[code]) < size, len(members[code])))
    parts = {code for code in numbers if size > 2 * PARTS and len(members[code]) > 1}
    split = (order[at : at + n] for n in range(2, _MOST_PARTS + 1) for at in range(len(order)))
    for run in chain(([code] for code in ranked), filter(parts.issuperset, split)):
        count = prod(len(members[code]) for code in run)
        if run[1:] and count >= MOSTLY * size:
            count = len(_distinct(columns, run))
        # A total may have no code.
        if 1 < MOSTLY * size <= count <= _NAMESAKES * size and _determine(columns, run, name):
            widths = (pc.max(pc.utf8_length(members[code])).as_py() for code in run)
            return Line(name, name, tuple(run), tuple(widths) if run[1:] else ())
    return Line(name, name)


def _levels_of(name: str, members: Columns, columns: Columns, around: Around) -> str | None:
    """Find the column that says what each of a column's names is, and calls some places."""
    size = len(members[name])
    for other, texts in members.items():
        is_few = 1 < len(texts) < min(size, _SEARCHED)
        if is_few and any(map(around.is_local, texts.to_pylist())):
            return other if len(_distinct(columns, [name, other])) < _CROSSED * size else None
    return None


def is_slight(areas: Iterable[Area | None]) -> bool:
    """Whether little but a heading says that these are places: at most one is in a list."""
    return len({each.id for each in areas if each and "/" not in each.id}) < 2


def _are_codes(texts: Sequence[str]) -> bool:
    return sum(bool(_CODE.fullmatch(text)) for text in texts) >= MOSTLY * len(texts)


def _are_letters(codes: pa.Array) -> bool:
    return bool(2 * pc.utf8_is_alpha(codes).true_count > len(codes))


def _distinct(columns: Columns, names: Sequence[str]) -> pa.Table:
    table = pa.table({str(at): columns[name] for at, name in enumerate(names)})
    return table.group_by(table.column_names, use_threads=False).aggregate([])


def _determine(columns: Columns, names: Sequence[str], other: str) -> bool:
    """Whether the members of some columns tell that of another, where they have any."""
    both = _distinct(columns, [*names, other])
    both = both.filter(both[0].is_valid() if len(names) == 1 else both[-1].is_valid())
    return bool(len(both) == len(both.group_by(both.column_names[:-1]).aggregate([])))


def _holds(outer: str, inner: str, columns: Columns) -> bool:
    """Whether each member of a column has several of another, and shares hardly any."""
    pairs = _distinct(columns, [outer, inner]).drop_null()
    few, many = (len(each.unique()) for each in pairs.columns)
    return few > 1 and many >= max(PARTS * few, MOSTLY * len(pairs))


def _has_namesakes(regions: pa.Array, parts: pa.Array) -> bool:
    names = {*map(key_of, regions.to_pylist())}
    return len(names & {*map(key_of, parts.to_pylist())}) >= max(2, _CAPITALS * len(names))


def _is_code_of_place(name: str, columns: Columns, lines: Sequence[Line], around: Around) -> bool:
    """A class of places, such as their size band, is told by the place too, but is no code."""
    is_code = around.language.has("columns.code", name_words(name))
    *holders, last = (line.name for line in lines)
    return is_code or _determine(columns, [name, *holders], last)


def _sample(lines: Sequence[Line], columns: Columns) -> list[Trail]:
    names = Choice(lines).names
    distinct = _distinct(columns, names)
    step = -(-len(distinct) // _SAMPLED)
    rows = zip(*(each.to_pylist()[::step] for each in distinct.columns), strict=True)
    return [Trail(dict(zip(names, row, strict=True))) for row in rows]


def _sampled_areas(lines: Sequence[Line], columns: Columns, around: Around) -> list[Area]:
    """Return the areas that the last of some lines gives to a sample of the rows."""
    trails = _sample(lines, columns)
    for line in lines:
        follow(line, trails, around)
    return [each.area for each in trails if each.area and (each.has_own or not lines[1:])]


def _is_misnamed(line: Line, sizes: Mapping[str, int], around: Around) -> bool:
    """Whether the title may tell what a line is, where its own heading is missing or misleads."""
    is_plain = line.name == "row" or around.is_level(line.name)
    is_breakdown = around.is_level(around.breakdown)
    is_named = any(name_words(name) == name_words(around.breakdown) for name in sizes)
    return is_plain and is_breakdown and not is_named and sizes[line.name] == max(sizes.values())


def _is_headed(line: Line, key: str, around: Around) -> bool:
    return around.language.has(key, name_words(line.heading))


def _are_others(line: Line, areas: Sequence[Area], around: Around) -> bool:
    """Whether the places of a line are partners, origins or nationalities."""
    if _is_headed(line, "locating.other", around):
        return True
    are_countries = 2 * sum(each.kind in ("country", "group") for each in areas) > len(areas)
    if _is_headed(line, "locating.reporter", around) or not are_countries:
        return False
    own = around.area
    is_home = own and any(own == each or own.kind == "group" for each in areas)
    is_said = around.language.has("locating.other", name_words(around.breakdown))
    is_said = is_said or tells_partners(f"{line.heading} {around.title}", around.language)
    return len(set(areas)) > 1 and (is_said or (around.has_flows and not is_home))


def _cross(first: str, second: str, columns: Columns) -> bool:
    """Whether the members of two columns recur with each other, so that neither is a mere group."""
    pairs = _distinct(columns, [first, second]).drop_null()
    few, many = sorted(len(each.unique()) for each in pairs.columns)
    shared = pc.is_in(pairs[0].unique(), pairs[1].unique()).true_count  # origins are destinations
    is_full = 2 * len(pairs) >= few * many and len(pairs) >= _CROSSED * many
    return few > 1 and (is_full or (2 * shared > few and len(pairs) > many and shared > many / 2))


def _dimension_of(
    pair: tuple[Line, Line], found: Mapping[Line, list[Area]], around: Around
) -> Line | None:
    """Of two lines that cross, return the one that is not the area, if that can be told."""
    for others in (
        [line for line in pair if not _is_headed(line, "locating.reporter", around)],
        [line for line in pair if is_slight(found[line])],
    ):
        if len(others) == 1:
            return others[0]
    fewer, more = (set(found[line]) for line in pair)
    return pair[0] if is_slight(fewer) and fewer.isdisjoint(more) else None
