"""Pair the figures of two editions of one table, from the surest way to the least sure.

A key pairs two figures only if each table holds it once. The looser the key, the more the values
must bear the pairing out. Whatever is left was removed or added.
"""

from __future__ import annotations

import numpy as np

from warehouse_crawler.analysis.revisions import keys, values
from warehouse_crawler.analysis.revisions.figures import EXACT, LOOSE, UNMARKED, YEARS, Figures
from warehouse_crawler.analysis.revisions.keys import Indexes, Keys, Mask
from warehouse_crawler.analysis.revisions.pairs import Basis, Pairs
from warehouse_crawler.analysis.revisions.renames import pair_renamed
from warehouse_crawler.language.editions import years_in

MOST_REPEATS = 12  # more figures under one key are records, whose order means nothing

_THROUGHOUT_PAIRS = 10  # fewer pairs do not show that a whole table was reworded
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
    for step in (_by_labels, _by_words, _repeated, _under_another_date, pair_renamed):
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
        if pairs.unfinished and len(old.units) > 1:
            pairs.add(*pairs.join(before + old.unit_keys(), after + new.unit_keys()), Basis.labels)
        if not pairs.unfinished:
            return


def _by_words(pairs: Pairs) -> None:
    """Pair labels that have the same words, in any order, if their series' values are close."""
    old, new = pairs.old, pairs.new
    here, there = pairs.join(old.key(LOOSE), new.key(LOOSE))
    if not len(here):
        return
    found = values.compare(old, new, here, there)
    counted = found.counted
    share, _ = keys.shares(old.path(LOOSE)[here], found.close, counted)
    # A table that is transposed or reworded throughout vouches for its few large revisions.
    throughout = (
        counted.sum() >= _THROUGHOUT_PAIRS and found.close[counted].mean() >= values.NEARLY_ALL
    )
    throughout &= len(here) * 2 > pairs.count
    sure = found.same | (share >= values.MAJORITY) | throughout
    pairs.add(here[sure], there[sure], Basis.words)


def _repeated(pairs: Pairs) -> None:
    """Pair figures whose labels come more than once, by value, by order and by what precedes."""
    old, new = pairs.old, pairs.new
    before, after = old.key(UNMARKED), new.key(UNMARKED)
    if not np.isin(before[pairs.free_old], after[pairs.free_new]).any():
        return
    (old_turn, old_count), (new_turn, new_count) = keys.occurrences(before), keys.occurrences(after)
    in_turn = keys.combined(before, old_turn, old_count), keys.combined(after, new_turn, new_count)
    here, there = pairs.join(*in_turn)
    same = values.compare(old, new, here, there).same
    pairs.add(here[same], there[same], Basis.order)
    shuffled = before[_by_value(pairs, before, after)]

    above = _preceding(old, old_count), _preceding(new, new_count)
    here, there = pairs.join(*in_turn)
    found = values.compare(old, new, here, there)
    anchored = (above[0][here] == above[1][there]) & (above[0][here] != 0)
    sure = (old_count[here] <= MOST_REPEATS) | anchored
    sure &= ~np.isin(before[here], shuffled) & (found.close | anchored)
    # Two repeats that changed places must not pass for two revisions.
    sure &= anchored | _same_rank(before[here], old.amounts(here), new.amounts(there))
    sure &= ~anchored | found.close | _alone(before + above[0])[here]
    pairs.add(here[sure], there[sure], Basis.order)

    here, there = pairs.join(before + above[0], after + above[1])
    sure = values.compare(old, new, here, there).close & (above[0][here] != 0)
    pairs.add(here[sure], there[sure], Basis.order)


def _alone(key: Keys) -> Mask:
    return keys.occurrences(key)[1] == 1


def _same_rank(key: Keys, before: keys.Floats, after: keys.Floats) -> Mask:
    same = np.empty(len(key), bool)
    order = np.lexsort((before, key))
    same[order] = order == np.lexsort((after, key))
    return same


def _by_value(pairs: Pairs, before: Keys, after: Keys) -> Indexes:
    """Pair figures with the same key and the same amount, and return the old ones."""

    def keyed(side: Figures, key: Keys, at: Indexes) -> Keys:
        amounts = np.nan_to_num(side.amounts(at), nan=np.inf) + 0.0
        valued = keys.combined(key[at], amounts.view(np.uint64))
        return keys.combined(valued, keys.occurrences(valued)[0])

    left, right = np.flatnonzero(pairs.free_old), np.flatnonzero(pairs.free_new)
    here, there = keys.join(keyed(pairs.old, before, left), keyed(pairs.new, after, right))
    pairs.add(left[here], right[there], Basis.order)
    return left[here]


def _preceding(side: Figures, counts: Indexes) -> Keys:
    """Hash the labels of the last figure before each one whose own labels do not repeat."""
    last = np.maximum.accumulate(np.where(counts == 1, np.arange(len(side)), -1))
    return np.where(last >= 0, keys.mixed(side.path(LOOSE))[last], np.uint64(0))


def _under_another_date(pairs: Pairs) -> None:
    """Pair figures whose only date is the whole table's, if that proves to be the edition's."""
    old, new = pairs.old, pairs.new
    here, there = pairs.join(old.path(LOOSE), new.path(LOOSE))
    wide = old.period[here] >= 0
    for side, at in ((old, here), (new, there)):
        if len(side.used_periods) > 1:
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
    undated = (old.period[here] == 0) | (new.period[there] == 0)
    alike = (
        found[undated].share() >= values.MAJORITY and found[undated].evidence() >= _UNDATED_EVIDENCE
    )
    share, _ = keys.shares(old.columns()[here], found.same, found.counted)
    sure = (proven | (undated & alike)) & (found.same | (share >= values.MAJORITY))
    pairs.add(here[sure], there[sure], Basis.values)


def _part_other_units(pairs: Pairs) -> None:
    """Undo pairs whose units differ, as after a rebasing, unless the values are alike."""
    old, new = pairs.old, pairs.new
    if len(old.units) == 1 or len(new.units) == 1:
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
    years = (years_in(unit) for unit in side.units)
    return np.array([int(year[0]) if year else 0 for year in years])[side.unit]


def _part_other_times(pairs: Pairs, redated: bool) -> None:
    """Undo pairs that may be of different times although their periods do not say so.

    Such are a column "Change on last year" in a table that has gained a year, the figures
    under a label whose year has changed, and those under a heading that kept last year's date
    while the rest moved on. They stay paired where their column is mostly the same.
    """
    old, new = pairs.old, pairs.new
    later = max(old.used_periods, default="") != max(new.used_periods, default="")
    here, there = pairs.both()
    undated = old.period[here] == 0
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
