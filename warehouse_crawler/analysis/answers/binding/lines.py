"""Gather the same figure over areas, members or periods, and find the whole of a part."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from warehouse_crawler.analysis.answers.binding import timing
from warehouse_crawler.analysis.answers.binding.choosing import MARGIN, MOST_SHOWN, Chooser
from warehouse_crawler.analysis.answers.binding.labels import STEP, Label, label_of
from warehouse_crawler.analysis.answers.binding.matching import Freedom, Match
from warehouse_crawler.analysis.answers.binding.profiles import Member, Profile
from warehouse_crawler.analysis.answers.binding.results import Bound, Cell, Line, Over, Unbound
from warehouse_crawler.language.areas import Area, parents
from warehouse_crawler.language.areas.gazetteer import is_kind
from warehouse_crawler.language.areas.names import kinds_in
from warehouse_crawler.language.ideas import ideas_of

Key = TypeVar("Key", bound=Hashable)


def freedoms(over: str) -> list[Freedom]:
    """Return what a word may leave open, the likeliest first. A "region" may be no known area."""
    if not over.strip() or frequency_named(over):
        return [Freedom(periods=True)]
    label = label_of(over)
    tests = (all, any)[: len(label.content) or 1]  # "household income" before any "household"
    members = [Freedom(member=partial(_heads, label, test)) for test in tests]
    kinds = kinds_in(over)
    if kinds:
        return [Freedom(areas=partial(_is_of, kinds)), *members]
    return [*members, Freedom(member=partial(_is_unheaded, label))]


def frequency_named(over: str) -> str | None:
    return next((name for name in timing.DAYS if name in ideas_of(over) or name == over), None)


def over_areas(chooser: Chooser) -> Line | Unbound:
    tied = chooser.best()
    sizes = Counter((match.profile, match.essence) for match in tied)
    first = max(tied, key=lambda match: sizes[match.profile, match.essence])
    when = first.cells[0].when
    alike = (m for m in chooser.matches if m.essence == first.essence)
    groups = _grouped((m for m in alike if m.cells[0].when == when), lambda m: _area_of(m).id)
    own = chooser.bound([match for match in tied if _area_of(match) == _area_of(first)])
    if own.rivals:
        return _ambiguous([own, *own.rivals])
    holders = {outer for id in groups for outer in parents(id)}
    kept = {id: group for id, group in groups.items() if id not in holders}
    members = [chooser.bound(group, _area_of(group[0]).name) for group in kept.values()]
    kinds = {_area_of(group[0]).kind for group in kept.values()}
    places = chooser.request.places
    expected = {
        area.id
        for area in first.profile.table.area.values
        if area and area.kind in kinds and all(place.holds(area.id) for place in places)
    }
    return _line(members, "areas", expected <= groups.keys())


def over_members(chooser: Chooser) -> Line | Unbound:
    def siblings(match: Match) -> Hashable:
        is_located = match.member and match.member.dimension in match.profile.located
        cell = match.cells[0]
        return match.profile, match.description, None if is_located else cell.area, cell.when

    groups = _grouped(chooser.matches, siblings)
    heads = {group[0].cells: group for group in groups.values() if len(group) > 1}
    if not heads:
        return Unbound("no-subject", nearest=chooser.matches[0].cells[:1])
    first = chooser.bound(chooser.best(among=[group[0] for group in heads.values()]))
    own, *others = (_members_of(chooser, heads[each.cells]) for each in (first, *first.rivals))
    rivals = tuple(each for each in others if isinstance(each, Line))
    return replace(own, rivals=rivals) if isinstance(own, Line) else own


def _members_of(chooser: Chooser, group: list[Match]) -> Line | Unbound:
    opened = [(match, match.member) for match in group if match.member]
    members = [chooser.plain(match, member.path[-1].text) for match, member in opened]
    spans = sorted(ages for _, member in opened if (ages := member.ages) and ages.high)
    overlap = any(a.high and a.high >= b.low for a, b in pairwise(spans))
    counted = any(cell.table.aggregate.at(cell.at) for m in group for cell in m.cells)
    return _line(members, "members", not overlap and not counted)


def over_periods(chooser: Chooser, over: str) -> Line | Unbound:
    def frequency(match: Match) -> str | None:
        when = match.cells[0].when
        return when and timing.frequency_of(when)

    named, asked = frequency_named(over), chooser.request.subject.when
    matches = [match for match in chooser.matches if named in (None, frequency(match))]
    if not matches:
        return Unbound("other-period", (over,), chooser.matches[0].cells[-1:])
    least = min(match.cost for match in matches)
    tied = [match for match in matches if match.cost < least + MARGIN]
    if named is None:  # the coarsest periods of which there are several
        several = [match for match in tied if len(match.cells) > 1] or tied
        coarsest = max(several, key=lambda match: timing.DAYS.get(frequency(match) or "", 999))
        tied = [match for match in tied if frequency(match) == frequency(coarsest)]
    tied.sort(key=lambda match: match.cost)
    single = (replace(m, cells=(cell,), split=None) for m in tied for cell in m.cells)
    groups = _grouped(single, lambda match: str(match.cells[0].when and match.cells[0].when.period))
    members = [chooser.bound(group, period) for period, group in groups.items()]
    members.sort(key=lambda member: member.cell.when or ())
    if contested := next((member for member in members if member.rivals), None):
        return _ambiguous([contested, *contested.rivals])
    spans = [days for m in members if m.cell.when and (days := timing.days_of(m.cell.when))]
    return _line(members, "periods", timing.covers(spans, timing.span_asked(asked)))


def whole_of(bound: Bound, profile: Profile) -> Bound | Unbound:
    """Widen one member to its total or its heading; failing that, the area to the table's."""
    table, cell = bound.cell.table, bound.cell
    own = profile.descriptions[profile.described[cell.at]]
    wider: dict[str, tuple[int, int]] = {}
    for number, other in enumerate(profile.descriptions):
        changed = [pair for pair in own.pairs if pair not in other.pairs]
        added = [pair for pair in other.pairs if pair not in own.pairs]
        if len(changed) == 1 and len(added) <= 1 and other.unit_kind == own.unit_kind:
            part = profile.member(*changed[0])
            whole = profile.member(*added[0]) if added else None
            if (rank := _width(part, whole)) is not None:
                wider[part.dimension] = min(
                    wider.get(part.dimension, (rank, number)), (rank, number)
                )
    options = [(number, cell.area) for _, number in wider.values()]
    if not options and profile.whole_area not in (None, cell.area):
        options = [(int(profile.described[cell.at]), profile.whole_area)]
    periods = {each.when for each in bound.cells}
    dated = table.when.where(periods.__contains__) & ~np.isnan(table.amount)
    wholes = []
    for number, area in options:
        fits = dated & (profile.described == number) & table.area.where([area].__contains__)
        if len(at := np.flatnonzero(fits).tolist()) == len(periods):
            cells, split = tuple(Cell(table, each) for each in at), bound.split if at[1:] else None
            wholes.append(replace(bound, cells=cells, split=split, rivals=(), superseded=()))
    if not wholes:
        return Unbound("no-subject", nearest=(cell,), detail="The table has no total for this.")
    return wholes[0] if len(wholes) == 1 else _ambiguous(wholes)


def _width(part: Member, whole: Member | None) -> int | None:
    """Rank what may be a member's whole: the nearest total or heading first."""
    if part.is_union or part.path[-1].is_total:
        return None
    if whole is None:
        return 0
    if part.text.startswith(whole.text + STEP):
        return -len(whole.path)
    is_over = whole.path[:-1] == part.path[: len(whole.path) - 1]
    return -len(whole.path) if is_over and (whole.is_union or whole.path[-1].is_total) else None


def _is_of(kinds: frozenset[str], area: Area, profile: Profile) -> bool:
    """An area is of the kind of its line, as Guadeloupe is among the departments of France."""
    usual, peers = profile.peers
    if area in peers and (usual in kinds or "place" in kinds):
        return True
    if area in peers and usual == "place":
        return "country" not in kinds
    return area.kind in kinds or ("town" in kinds and is_kind(area.id, ["town"]))


def _heads(
    over: Label, test: Callable[[Iterable[bool]], bool], member: Member, profile: Profile
) -> bool:
    """Whether a word says what a member is. If no heading does, the title or a vague word may."""
    if member.key.isdecimal() and not member.ages and not over.content:
        return False
    if not over.content:
        return True
    if "age" in over.ideas:
        return bool(member.ages) and any(map(str.isdigit, member.path[-1].text))
    headings = (label_of(member.dimension), *member.path[:-1])
    headings += () if profile.is_headed(over) else (profile.title,)
    is_headed = test(any(a.meets(b) for x in headings for b in x.terms) for a in over.content)
    return is_headed or profile.is_list_of(member.dimension, over)


def _is_unheaded(over: Label, member: Member, profile: Profile) -> bool:
    """Whether a member is of a list with no name, which any noun that heads no other may mean."""
    is_bare = member.dimension in ("row", "column") and all(x.is_total for x in member.path[:-1])
    return is_bare and not (member.ages or "age" in over.ideas or profile.is_headed(over))


def _area_of(match: Match) -> Area:
    area = match.cells[0].area
    assert area is not None
    return area


def _grouped(matches: Iterable[Match], key: Callable[[Match], Key]) -> dict[Key, list[Match]]:
    groups = defaultdict(list)
    for match in matches:
        groups[key(match)].append(match)
    return groups


def _line(members: list[Bound], over: Over, complete: bool) -> Line | Unbound:
    if 2 * len({member.label for member in members}) <= max(2, len(members)):
        nearest = tuple(member.cell for member in members)
        return Unbound("no-subject", nearest=nearest, detail=f"There are not several {over}.")
    shared = (each for each in members[0].assumed if all(each in m.assumed for m in members))
    return Line(tuple(members), over, complete and all(m.complete for m in members), tuple(shared))


def _ambiguous(bounds: list[Bound]) -> Unbound:
    return Unbound("ambiguous", nearest=tuple(bound.cell for bound in bounds[:MOST_SHOWN]))
