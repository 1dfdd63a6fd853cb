"""Pair the figures of two editions of one table.

Figures that the files label alike are paired at once, in columns. The series' alignment pairs the
rest, and the values must bear it out before a revision is claimed. What is left was removed or
added.
"""

from __future__ import annotations

import numpy as np

from warehouse_crawler.analysis.revisions import keys, values
from warehouse_crawler.analysis.revisions.figures import EXACT, LOOSE, UNMARKED, YEARS, Figures
from warehouse_crawler.analysis.revisions.keys import Indexes, Keys, Mask
from warehouse_crawler.analysis.revisions.pairs import Basis, Pairs
from warehouse_crawler.analysis.revisions.rewording import pair_labels, pair_runs, pair_words
from warehouse_crawler.language.editions import years_in

_MEASURED_DIGITS = 4  # a value so precise is a measurement, which seldom repeats in another year
_PROOF_PAIRS = 8  # of such values are needed to overrule a date; a few may be constants
_PROOF_EVIDENCE = 24  # digits that agree: what eight distinct values of four digits give
_UNDATED_EVIDENCE = 5  # digits that agree; few will do, as there is no date to overrule
_SAME_UNIT_GAP = 0.02  # values so near are in one unit, however it is worded
_UNDATED_SHARE = 0.7  # of an undated column must agree, as nothing else shows it is of one time
_DATED_SHARE = 0.2  # of a dated column must agree; less, as its periods match too


def pair_figures(
    old: Figures, new: Figures, redated: bool = False, free: tuple[Mask, Mask] | None = None
) -> Pairs:
    """*redated* says that the tables' titles or names bear different dates."""
    pairs = Pairs(old, new, free)
    for step in (_by_labels, pair_words, _repeated, pair_labels, pair_runs, _under_another_date):
        if pairs.unfinished:
            step(pairs)
    _part_other_units(pairs)
    _part_other_times(pairs, redated)
    return pairs


def _by_labels(pairs: Pairs) -> None:
    old, new = pairs.old, pairs.new
    for form in (EXACT, UNMARKED):
        before, after = old.key(form), new.key(form)
        pairs.add(*pairs.join(before, after), Basis.labels)
        if pairs.unfinished and len(old.unit.values) > 1:
            pairs.add(*pairs.join(before + old.unit_keys(), after + new.unit_keys()), Basis.labels)
        if not pairs.unfinished:
            return


def _repeated(pairs: Pairs) -> None:
    """Pair the figures whose labels come more than once and whose amount has not changed."""

    def keyed(side: Figures, at: Indexes) -> Keys:
        amounts = np.nan_to_num(side.amount[at], nan=np.inf) + 0.0
        valued = keys.combined(side.key(UNMARKED)[at], amounts.view(np.uint64))
        return keys.combined(valued, keys.occurrences(valued)[0])

    left, right = np.flatnonzero(pairs.free_old), np.flatnonzero(pairs.free_new)
    here, there = keys.join(keyed(pairs.old, left), keyed(pairs.new, right))
    pairs.add(left[here], right[there], Basis.order)


def _alone(key: Keys) -> Mask:
    return keys.occurrences(key)[1] == 1


def _under_another_date(pairs: Pairs) -> None:
    """Pair figures whose only date is the whole table's, if that proves to be the edition's."""
    old, new = pairs.old, pairs.new
    here, there = pairs.join(old.path(LOOSE), new.path(LOOSE))
    wide = np.ones(len(here), bool)
    for side, at in ((old, here), (new, there)):
        if len(side.periods) > 1:
            wide &= side.path(YEARS)[at] == 0
    here, there = here[wide], there[wide]
    found = values.compare(old, new, here, there)
    # Rates and thresholds stay the same for years; measurements of four digits do not.
    precise = found.counted & (found.digits >= _MEASURED_DIGITS)
    proven = (
        precise.sum() >= _PROOF_PAIRS
        and found.same[precise].mean() >= values.NEARLY_ALL
        and found.evidence() >= _PROOF_EVIDENCE
    )
    undated = ~(old.dated[here] & new.dated[there])
    alike = (
        found[undated].share() >= values.MAJORITY and found[undated].evidence() >= _UNDATED_EVIDENCE
    )
    share, _ = keys.shares(old.columns()[here], found.same, found.counted)
    sure = (proven | (undated & alike)) & (found.same | (share >= values.MAJORITY))
    pairs.add(here[sure], there[sure], Basis.values)


def _part_other_units(pairs: Pairs) -> None:
    """Undo pairs whose units differ, as after a rebasing, unless the values are alike."""
    old, new = pairs.old, pairs.new
    if not (any(old.unit.values) and any(new.unit.values)):
        return
    here, there = pairs.both()
    before, after = old.unit_keys()[here], new.unit_keys()[there]
    other = (before != after) & (before != 0) & (after != 0)
    here, there = here[other], there[other]
    found = values.compare(old, new, here, there)
    rebased = _base_years(old)[here] != _base_years(new)[there]
    alike = found.same | (~rebased & (found.gap <= _SAME_UNIT_GAP))
    share, _ = keys.shares(keys.combined(before[other], after[other]), alike, found.counted)
    pairs.undo(here[(share < values.MAJORITY) & ~found.same])


def _base_years(side: Figures) -> Indexes:
    years = (years_in(unit or "") for unit in side.unit.values)
    return np.array([int(year[0]) if year else 0 for year in years])[side.unit.codes]


def _part_other_times(pairs: Pairs, redated: bool) -> None:
    """Undo pairs that may be of different times although their periods do not say so.

    Such are a column "Change on last year" in a table that has gained a year, the figures
    under a label whose year has changed, and those under a heading that kept last year's date
    while the rest moved on. They stay paired where their column is mostly the same.
    """
    old, new = pairs.old, pairs.new
    later = max(old.periods, default="") != max(new.periods, default="")
    here, there = pairs.both()
    undated = ~old.dated[here]
    doubted = (undated & (redated or later)) | (old.path(YEARS)[here] != new.path(YEARS)[there])
    if later and len(here) * 2 < min(len(old), len(new)):
        doubted |= _alone(old.path(LOOSE))[here] & _alone(new.path(LOOSE))[there]
    here, there, undated = here[doubted], there[doubted], undated[doubted]
    found = values.compare(old, new, here, there)
    column = keys.combined(old.columns()[here], undated)
    share, agreeing = keys.shares(column, found.same, found.counted & (found.digits > 1))
    sure = np.where(
        undated, (share >= _UNDATED_SHARE) & (agreeing >= values.ENOUGH), share >= _DATED_SHARE
    )
    pairs.undo(here[~sure & ~found.same])
