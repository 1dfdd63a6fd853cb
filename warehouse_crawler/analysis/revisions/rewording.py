"""Pair the figures whose labels differ between two editions, by the alignment of series."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse_crawler.analysis.observations import Run, When
from warehouse_crawler.analysis.revisions import keys, values
from warehouse_crawler.analysis.revisions.figures import LOOSE, UNMARKED, Figures
from warehouse_crawler.analysis.revisions.keys import Indexes, Mask
from warehouse_crawler.analysis.revisions.labels import Label
from warehouse_crawler.analysis.revisions.pairs import Basis, Pairs
from warehouse_crawler.analysis.series import Pair, align
from warehouse_crawler.analysis.series.alignment import REWORDED, VALUES

# The alignment works run by run, so these keep a comparison of two huge tables to seconds.
MOST_RUNS = 50_000
MOST_POINTS = 500_000
MOST_REPEATS = 12  # more figures with the same labels are records, whose order means nothing
_THROUGHOUT_PAIRS = 10  # fewer pairs do not show that a whole table was reworded


def pair_words(pairs: Pairs) -> None:
    """Pair labels that have the same words, however each reading shared them among dimensions."""
    here, there = pairs.join(pairs.old.key(LOOSE), pairs.new.key(LOOSE))
    _add(pairs, here, there, Basis.words, False)


def pair_runs(pairs: Pairs) -> None:
    """Pair the figures of one period in the runs that are one series."""
    old, new = pairs.old, pairs.new
    if any(len(side) > MOST_RUNS * len(side.period.values) for side in (old, new)):
        return
    if not _open(pairs)[0].any() or not (aligned := align(old.runs, new.runs)):
        return
    before, after = np.full(len(old), -1), np.full(len(new), -2)
    for number, pair in enumerate(aligned):
        before[pair.a.at] = after[pair.b.at] = number
    here, there = pairs.join(
        keys.combined(before, old.period_keys), keys.combined(after, new.period_keys)
    )
    basis = np.array(list(map(_basis, aligned)))[before[here]]
    proven = np.array([pair.evidence.agrees for pair in aligned])[before[here]]
    # Repeats are told apart by their order alone, which a row that has moved puts in doubt.
    key = old.key(UNMARKED)
    repeats = keys.occurrences(key)[1][here]
    basis[(repeats > 1) & (key[here] == new.key(UNMARKED)[there])] = Basis.order
    left, right = pairs.both()
    moved = key[left[before[left] != after[right]]]
    ordered = (repeats <= MOST_REPEATS) & ~np.isin(key[here], moved)
    _add(pairs, here, there, basis, np.where(basis == Basis.order, ordered, proven))


def _basis(pair: Pair) -> Basis:
    return Basis.values if pair.reason in (VALUES, REWORDED) else Basis.words


def _open(pairs: Pairs) -> tuple[Mask, Mask]:
    """Tell which figures are unpaired in a period in which the other table has some such too."""
    before, after = pairs.old.period_keys, pairs.new.period_keys
    return (
        pairs.free_old & np.isin(before, after[pairs.free_new]),
        pairs.free_new & np.isin(after, before[pairs.free_old]),
    )


def _add(
    pairs: Pairs, here: Indexes, there: Indexes, basis: Indexes | Basis, proven: Mask | bool
) -> None:
    """Keep the pairs that claim no revision, and those whose values bear them out."""
    found = values.compare(pairs.old, pairs.new, here, there)
    basis = np.broadcast_to(basis, len(here))
    worded = basis == Basis.words
    share, _ = keys.shares(pairs.old.path(LOOSE)[here], found.close, found.counted)
    # A table that is transposed or reworded throughout vouches for its few large revisions.
    counted = found.counted & worded
    throughout = counted.sum() >= max(_THROUGHOUT_PAIRS, pairs.count / 2)
    throughout = throughout and found.close[counted].mean() >= values.NEARLY_ALL
    sure = found.same | (worded & throughout) | ((worded | proven) & (share >= values.MAJORITY))
    pairs.add(here[sure], there[sure], basis[sure])


@dataclass(frozen=True, eq=False)
class _Line(Run):
    """The figures under one label. Their other labels stand in for periods."""

    label: Label
    others: list[int]

    @cached_property
    def periods(self) -> list[When | None]:
        return [When("", "", str(each)) for each in self.others]


def pair_labels(pairs: Pairs) -> None:
    """Recognise a reworded row or column by all the values under it.

    In a table of one period each run is one figure, which proves nothing alone.
    """
    old, new = pairs.old, pairs.new
    free_old, free_new = _open(pairs)
    hashes = old.forms[:, LOOSE].copy()
    for pair in align(_lines(old, free_old, new), _lines(new, free_new, old)):
        if isinstance(pair.a, _Line) and isinstance(pair.b, _Line) and _is_proven(pair):
            hashes[old.forms[:, UNMARKED] == pair.a.label.unmarked] = pair.b.label.loose
    before = keys.sums(hashes[old.labels], old.bounds) + old.period_keys
    here, there = pairs.join(before, new.key(LOOSE))
    changed = before[here] != old.key(LOOSE)[here]
    _add(pairs, here[changed], there[changed], Basis.values, True)


def _is_proven(pair: Pair) -> bool:
    return pair.evidence.agrees or 0 < pair.evidence.equal == pair.evidence.shared


def _lines(side: Figures, free: Mask, other: Figures) -> list[Run]:
    """Return a line for each label that the other table lacks."""
    owners = np.repeat(np.arange(len(side)), np.diff(side.bounds))
    names = side.forms[:, UNMARKED]
    lacking = ~np.isin(names, other.forms[:, UNMARKED])
    spots = np.flatnonzero(free[owners] & lacking[side.labels])[:MOST_POINTS]
    spots = spots[np.argsort(names[side.labels[spots]], kind="stable")]
    _, starts = np.unique(names[side.labels[spots]], return_index=True)
    key, lines = side.key(LOOSE), list[Run]()
    undescribed = None, (), None, None, None, None, 0  # so that only their values can pair them
    for own in np.split(spots, starts)[1 : MOST_RUNS + 1]:
        label, at = Label(*side.forms[side.labels[own[0]]].tolist()), owners[own]
        lines.append(_Line(side, at, *undescribed, label, (key[at] - label.loose).tolist()))
    return lines
