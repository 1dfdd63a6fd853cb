"""Pair the runs of two tables: by their labels, then by their amounts, then by likeness."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import product
from typing import NamedTuple

from warehouse_crawler.analysis.observations import Run
from warehouse_crawler.analysis.series import evidence
from warehouse_crawler.analysis.series.evidence import Evidence
from warehouse_crawler.analysis.series.sides import Key, Side, groups, reading_of
from warehouse_crawler.analysis.series.wording import (
    Wording,
    is_code,
    is_worded,
    likeness,
    narrowing,
    narrows,
    uncoded,
)
from warehouse_crawler.analysis.series.wording import wording_of as _wording_of
from warehouse_crawler.language.editions import loose_words

FAR = 0.3  # a usual gap beyond that of a revision, or of one period from the next
LEAST_LIKENESS = 0.5
STRAY = 4  # times shorter than the run whose labels it repeats
MOST_ALIKE = 4  # runs with the same amount in one period. Among more, it points to none of them
MOST_COMPARED = 50_000  # pairs of leftover runs whose wording is compared
SAME, MARKS, TITLE, CODES, HEADINGS, ATTRIBUTES, VALUES, REWORDED = REASONS = (
    "the labels are the same",
    "the labels are the same but for marks, dates, codes or order",
    "the labels are the same under another title",
    "the codes are the same",
    "the labels are the same under other headings",
    "the labels are the same but for a rank, a mark or a section",
    "the labels differ, but the amounts agree where both have them",
    "the labels are alike",
)
BY_ORDER = "several rows or columns have these labels, and were paired by their order"
UNPROVEN = "the labels differ, and no shared period shows that they mean the same"
DISAGREES = "the amounts differ widely where both tables have them"
ONE_AREA = "only one of the tables names the area"
ONE_UNIT = "only one of the tables states the unit"


class Pair(NamedTuple):
    """Two runs that are one series, if their tables are about the same thing."""

    a: Run
    b: Run
    reason: str  # one of REASONS
    doubt: str | None
    evidence: Evidence


def align(runs_a: Sequence[Run], runs_b: Sequence[Run]) -> list[Pair]:
    """Pair each run with at most one of the other table. What is ambiguous stays unpaired.

    Whether the tables are editions or siblings is the caller's question, and the pairs'
    evidence helps to answer it.
    """
    a, b = Side(runs_a), Side(runs_b)
    pairs = []
    if len(a.areas) == len(b.areas) == 1 and (None in a.areas) != (None in b.areas):
        a, b = Side(runs_a, located=False), Side(runs_b, located=False)  # one title omits it
    steps = _by_labels, _by_amounts, _by_codes, _by_headings, _by_identity, _by_place, _by_likeness
    for step in steps:
        for pair in step(a, b) if a.free and b.free else ():
            if pair and pair.a in a.free and pair.b in b.free:
                del a.free[pair.a], b.free[pair.b]
                pairs.append(pair)
    return pairs


def _keyed(a: Side, b: Side, name: Hashable, key: Key) -> Iterator[tuple[Run, Run, str | None]]:
    """Match runs by a key that is unique in each whole table, and not just among those left."""
    for both in groups(a, b, name, key):
        left, right = both if len(both[0]) == len(both[1]) else map(_without_strays, both)
        if len(left) != len(right) or left[0] not in a.free:
            continue
        if len(left) == 1:
            if right[0] in b.free:
                yield left[0], right[0], None
        elif all([run.repeat for run in runs] == [*range(len(runs))] for runs in (left, right)):
            yield from ((x, y, BY_ORDER) for x, y in zip(left, right, strict=True))


def _without_strays(runs: list[Run]) -> list[Run]:
    """Leave out the few figures that repeat a long run's labels, as a period given twice does."""
    return [run for run in runs if not run.repeat or STRAY * len(run.at) > len(runs[0].at)]


def _pair(a: Run, b: Run, reason: str, doubt: str | None = None) -> Pair | None:
    """Weigh a match. Amounts that agree settle its doubts, and other units need such amounts."""
    old, new = reading_of(a), reading_of(b)
    found = evidence.compare(old.points, new.points)
    if found.agrees:
        return Pair(a, b, reason, None, found)
    far = (found.gap or 0) > FAR
    if old.area != new.area:
        if far:
            return None
        doubt = doubt or ONE_AREA
    if old.wording.unit != new.wording.unit:
        stated = old.wording.unit and new.wording.unit
        if stated and not 0 < found.shared == found.equal:
            return None
        doubt = doubt or (ONE_UNIT if far and not stated else None)
    if a.unit_kind and b.unit_kind and a.unit_kind != b.unit_kind and far:
        return None
    if far and reason in (REWORDED, CODES):
        return None
    return Pair(a, b, reason, DISAGREES if far and found.shared else doubt, found)


def _by_labels(a: Side, b: Side) -> Iterator[Pair | None]:
    keys: tuple[tuple[str, Key], ...] = (
        (SAME, lambda _, run, wording: (wording.exact, wording.unit, run.unit_kind)),
        (MARKS, lambda _, run, wording: (wording.loose, wording.unit)),
        (MARKS, lambda _, run, wording: wording.words),
        (TITLE, lambda side, run, wording: (side.own(wording.loose), wording.unit)),
        (TITLE, lambda side, run, wording: side.words(run)),
    )
    for number, (reason, key) in enumerate(keys):
        yield from (_pair(x, y, reason, doubt) for x, y, doubt in _keyed(a, b, number, key))


def _by_codes(a: Side, b: Side) -> Iterator[Pair | None]:
    """A code may stay when its name is reworded, or be missing from one edition."""
    free = (run for side in (a, b) if side.has_codes() for run in side.free)
    coded = {run for run in free if any(is_code(*pair) for pair in run.dimensions)}
    for name in sorted({pair[0] for run in coded for pair in run.dimensions if not is_code(*pair)}):

        def key(side: Side, run: Run, wording: Wording, name: str = name) -> Hashable:
            return run.measure, tuple(pair for pair in run.dimensions if pair[0] != name)

        for x, y, doubt in _keyed(a, b, ("without", name), key):
            if x in coded:
                narrowed = narrows(a.words(x) ^ b.words(y))
                yield _pair(x, y, CODES, doubt or (UNPROVEN if narrowed else None))
    if coded:
        for x, y, doubt in _keyed(
            a, b, "uncoded", lambda side, run, _: uncoded(run) - side.shared or run
        ):
            yield _pair(x, y, MARKS, doubt or (UNPROVEN if {x, y} <= coded else None))


def _by_headings(a: Side, b: Side) -> Iterator[Pair | None]:
    """One edition may indent a row under a heading that the other lacks."""
    for x, y, doubt in _keyed(a, b, "leaves", lambda side, _, wording: side.own(wording.leaves)):
        old, new = a.words(x), b.words(y)
        if x in a.free and (old <= new or new <= old):
            yield _pair(x, y, REWORDED if narrows(old ^ new) else HEADINGS, doubt or UNPROVEN)


def _by_identity(a: Side, b: Side) -> Iterator[Pair | None]:
    """A row stays the same when its rank, its marks or its section change."""
    idle = {(side, at): side.attributes(at) for side, at in product((a, b), (True, False))}
    if not any(idle.values()):
        return

    def key(side: Side, run: Run, _: Wording) -> Hashable:
        return frozenset().union(*side.own(_wording_of(run, idle[side, bool(run.area)]).loose))

    def said(side: Side, run: Run) -> set[str]:
        names = idle[side, bool(run.area)]
        return {text for name, text in run.dimensions if name in names and is_worded(text)}

    @cache
    def known(side: Side) -> set[str]:
        return {text for run in side.all for text in said(side, run)}

    for x, y, doubt in _keyed(a, b, "identity", key):
        old, new = said(a, x), said(b, y)
        if old == new:
            yield _pair(x, y, ATTRIBUTES, doubt)
        elif not narrows(word for word in a.words(x) ^ b.words(y) if word.isalpha()):
            if old <= new or new <= old:
                yield _pair(x, y, ATTRIBUTES, doubt or UNPROVEN)
            elif old <= known(b) or new <= known(a):  # it moved to a section that both have
                yield _pair(x, y, REWORDED, UNPROVEN)


def _by_place(a: Side, b: Side) -> Iterator[Pair | None]:
    """A place may be an area in one edition, and only a label in the other."""
    if a.areas == b.areas or None not in a.areas | b.areas:
        return

    def key(side: Side, run: Run, _: Wording) -> Hashable:
        return side.words(run).union(loose_words(run.area.name) if run.area else ())

    left, right = (Side([*side.all], located=False) for side in (a, b))
    for x, y, doubt in _keyed(left, right, "place", key):
        if bool(x.area) != bool(y.area):
            yield _pair(x, y, MARKS, doubt)


def _by_amounts(a: Side, b: Side) -> Iterator[Pair | None]:
    holders: dict[tuple[str, str], tuple[list[Run], list[Run]]] = defaultdict(lambda: ([], []))
    periods = set.intersection(*({p for r in s.free.values() for p in r.points} for s in (a, b)))
    both = sorted(enumerate((a, b)), key=lambda each: len(each[1].free))
    for at, side in both if periods else ():
        smaller = at == both[0][0]  # an amount that it lacks can pair nothing
        for run, reading in side.free.items():
            for period in periods.intersection(reading.points):
                if (held := (period, f"{reading.points[period]:.6g}")) in holders or smaller:
                    holders[held][at].append(run)
    met = {
        match
        for left, right in holders.values()
        if max(len(left), len(right)) <= MOST_ALIKE
        for match in product(left, right)
    }
    scored = []
    for x, y in met:
        old, new = a.all[x], b.all[y]
        if x.frequency != y.frequency or (old.area and new.area and old.area != new.area):
            continue
        found = evidence.compare(old.points, new.points)
        if found.equal < found.shared and narrows(a.words(x) ^ b.words(y)):
            continue
        alike = likeness(a.words(x), b.words(y))
        if found.agrees or (found.digits and found.equal == found.shared and alike):
            scored.append((found.equal + alike, x, y))
    return (_pair(x, y, VALUES) for x, y in _clear_winners(scored))


def _by_likeness(a: Side, b: Side) -> Iterator[Pair | None]:
    blocks: dict[Hashable, tuple[list[Run], list[Run]]] = defaultdict(lambda: ([], []))
    for at, side in enumerate((a, b)):
        for run, reading in side.free.items():
            blocks[reading.area, run.frequency][at].append(run)
    scored, allowed = [], MOST_COMPARED
    for left, right in sorted(blocks.values(), key=lambda both: len(both[0]) * len(both[1])):
        if (allowed := allowed - len(left) * len(right)) < 0:
            break
        rivals: dict[Hashable, list[tuple[Run, frozenset[str]]]] = defaultdict(list)
        for y in right if left else ():
            new = b.words(y)
            rivals[narrowing(new)].append((y, new))
        for x in left if right else ():
            for y, new in rivals.get(narrowing(old := a.words(x)), ()):
                if (score := likeness(old, new)) >= LEAST_LIKENESS:
                    scored.append((score, x, y))
    return (_pair(x, y, REWORDED, UNPROVEN) for x, y in _clear_winners(scored))


def _clear_winners(scored: list[tuple[float, Run, Run]]) -> list[tuple[Run, Run]]:
    """Keep the matches that each of their two runs prefers to any other."""
    scores: dict[tuple[int, Run], list[float]] = defaultdict(list)
    for score, x, y in scored:
        scores[0, x].append(score)
        scores[1, y].append(score)
    best = {key: nlargest(2, each) for key, each in scores.items()}
    winners = [
        (x, y)
        for score, x, y in scored
        if sum(other >= score for other in best[0, x] + best[1, y]) == len((x, y))
    ]
    return sorted(winners, key=lambda match: match[0].at[0])
