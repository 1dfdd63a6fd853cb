"""Recognise a label that was reworded, by the values under it.

Equal values and similar spellings suggest renames. Each is then tried on all the figures that it
would pair, and kept only if their values bear it out. It claims no revision where another rename
explains the same figures about as well.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from warehouse_crawler.analysis.revisions import keys, values
from warehouse_crawler.analysis.revisions.figures import LOOSE, Figures
from warehouse_crawler.analysis.revisions.keys import Indexes, Mask
from warehouse_crawler.analysis.revisions.pairs import Basis, Pairs
from warehouse_crawler.language.editions import changes_scope, loose_words

VOTERS = 5000  # equal values that are looked at
MOST_RENAMES = 1000
WORK = 300_000_000  # renames tried, times the figures of the table
LEAD = 3  # equal values by which a rename must beat a rival, to claim a revision
SIMILAR = 0.6  # the likeness in spelling from which one label may be another reworded
SPELLINGS = 60  # labels of each side whose spelling is compared

_LEAST_CLOSE = 0.7  # of the values must be close, or the new label names another series
_LEAST_SAME = 0.25  # of the values must agree for the values to prove a rename
_VERY_SIMILAR = 0.75  # labels so alike need only near values, not equal ones
_NEAR_GAP = 0.01  # the usual gap of such near values: a slight revision
_MOST_VOTES = 9  # pairs for one value; a value that recurs more often points to no rename


class Rename(NamedTuple):
    """Labels, as loose hashes, that an old figure has in place of those of a new one."""

    gone: tuple[int, ...]
    come: tuple[int, ...]


def pair_renamed(pairs: Pairs) -> None:
    trials = _Trials(pairs)
    allowed = min(MOST_RENAMES, max(10, WORK // len(pairs.old)))
    suggested = dict.fromkeys([*_by_equal_values(pairs, allowed), *_by_spelling(pairs)])
    support = {each: trials.weigh(each) for each in islice(suggested, allowed + SPELLINGS)}
    ranked = sorted(support, key=lambda rename: -support[rename])
    kept = [rename for rename in ranked if support[rename] and trials.keeps(rename)]
    # Where a renamed row meets a renamed column, both labels differ.
    crossing = combinations([rename for rename in kept if rename.gone][:40], 2)
    for first, second in islice(crossing, allowed):
        if pairs.unfinished and not set(first.gone) & set(second.gone):
            both = Rename(first.gone + second.gone, first.come + second.come)
            pairs.add(*trials.paired_by(both), Basis.values)
    trials.part_contested()


class _Claims:
    """For each figure of one side, the best support for any partner, and for a different one."""

    def __init__(self, count: int) -> None:
        self.partner = np.full(count, -1, np.int32)
        self.best, self.second = np.zeros((2, count), np.int32)

    def add(self, at: Indexes, partner: Indexes, support: int) -> None:
        best = self.best[at]
        beaten = np.where(self.partner[at] != partner, np.minimum(best, support), 0)
        self.second[at] = np.maximum(self.second[at], beaten)
        self.partner[at] = np.where(support > best, partner, self.partner[at])
        self.best[at] = np.maximum(best, support)

    def contested(self, at: Indexes, partner: Indexes) -> Mask:
        best, second = self.best[at], self.second[at]
        close = (second > 0) & (best - second < LEAD)
        return (best > 0) & (close | (self.partner[at] != partner))


class _Trials:
    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.before, self.after = pairs.old.key(LOOSE), keys.Lookup(pairs.new.key(LOOSE))
        self.unique = np.zeros(len(pairs.old), bool)
        self.unique[keys.Lookup(self.before).at] = True
        # Among many candidates, some agree by chance.
        choice = pairs.free_new.sum() / max(1, len(pairs.new.used_periods))
        self.chance = math.log10(max(1, choice))
        self.left = np.flatnonzero(pairs.free_old)
        self.claims = _Claims(len(pairs.old)), _Claims(len(pairs.new))

    def paired_by(self, rename: Rename) -> tuple[Indexes, Indexes]:
        pairs = self.pairs
        chosen = pairs.free_old & self.unique
        for label in rename.gone:
            chosen &= pairs.old.bearing(label)
        here = np.flatnonzero(chosen)
        shift = np.uint64((sum(rename.come) - sum(rename.gone)) % (1 << 64))
        found, there = self.after.find(self.before[here] + shift)
        free = pairs.free_new[there]
        return here[found][free], there[free]

    def weigh(self, rename: Rename) -> int:
        """Note what a rename claims. Return 0 if it fails, or else 1 more than its equal values."""
        old, new = self.pairs.old, self.pairs.new
        here, there = self.paired_by(rename)
        if not len(here):
            return 0
        found = values.compare(old, new, here, there)
        if not self._borne_out(found, _likeness(old, new, rename)):
            return 0
        support = 1 + int(found.same.sum())
        self.claims[0].add(here, there, support)
        self.claims[1].add(there, here, support)
        return support

    def part_contested(self) -> None:
        """Undo the revisions that could be of either of two series with nearly the same values."""
        pairs = self.pairs
        here = self.left[pairs.partner[self.left] >= 0]
        there = pairs.partner[here].astype(np.intp)
        contested = self.claims[0].contested(here, there) | self.claims[1].contested(there, here)
        if contested.any():
            pairs.undo(here[contested & ~values.compare(pairs.old, pairs.new, here, there).same])

    def keeps(self, rename: Rename) -> bool:
        old, new = self.pairs.old, self.pairs.new
        here, there = self.paired_by(rename)
        if not len(here):
            return False
        found = values.compare(old, new, here, there)
        if not self._borne_out(found, _likeness(old, new, rename)):
            return False
        # "Other" may become "Other goods" in one section and something else in the next.
        share, _ = keys.shares(old.path(LOOSE)[here], found.close, found.counted)
        sure = found.same | (share >= values.MAJORITY) | (found.share() >= values.NEARLY_ALL)
        self.pairs.add(here[sure], there[sure], Basis.values)
        return True

    def _borne_out(self, found: values.Agreement, likeness: float) -> bool:
        counted, evidence = found.counted, found.evidence()
        if found.same.all():  # then no revision is claimed
            return likeness >= SIMILAR or evidence >= 1 + self.chance
        if not counted.any() or found.close[counted].mean() < _LEAST_CLOSE:
            return False
        if (
            evidence >= (2 if likeness >= SIMILAR else 3 + self.chance)
            and found.share() >= _LEAST_SAME
        ):
            return True
        precise = np.count_nonzero(counted & (found.digits >= values.TELLING))
        return (
            likeness >= _VERY_SIMILAR
            and int(precise) >= values.ENOUGH
            and found.usual_gap() <= _NEAR_GAP
        )


def _by_equal_values(pairs: Pairs, most: int) -> list[Rename]:
    old, new = pairs.old, pairs.new

    def valued(side: Figures, free: Mask) -> tuple[Indexes, keys.Keys]:
        at = np.flatnonzero(free & (side.digits() > 1))
        period = side.key(LOOSE)[at] - side.path(LOOSE)[at]
        return at, keys.combined(period, side.amounts(at).astype(np.float32).view(np.uint32))

    (left, before), (right, after) = valued(old, pairs.free_old), valued(new, pairs.free_new)
    shared = np.intersect1d(before, after)[:VOTERS]
    postings: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (at, key) in enumerate(((left, before), (right, after))):
        chosen = np.flatnonzero(np.isin(key, shared))[: 20 * VOTERS]
        for figure, value in zip(at[chosen].tolist(), key[chosen].tolist(), strict=True):
            postings[value][side].append(figure)
    votes: Counter[Rename] = Counter()
    for olds, news in postings.values():
        if len(olds) * len(news) <= _MOST_VOTES:
            votes.update(_difference(old.labels(a), new.labels(b)) for a in olds for b in news)
    # Of two renames with the same support, the smaller and better spelt goes first.
    ranked = votes.most_common(most)
    ranked.sort(key=lambda vote: (-vote[1], -_likeness(old, new, vote[0]), sum(map(len, vote[0]))))
    return [rename for rename, _ in ranked]


def _difference(before: list[int], after: list[int]) -> Rename:
    gone, come = [], after.copy()
    for label in before:
        if label in come:
            come.remove(label)
        else:
            gone.append(label)
    return Rename(tuple(sorted(gone)), tuple(sorted(come)))


def _by_spelling(pairs: Pairs) -> Iterator[Rename]:
    old, new = pairs.old, pairs.new
    gone = [label for label in old.texts if label and label not in new.texts]
    come = [label for label in new.texts if label and label not in old.texts]
    if max(len(gone), len(come)) > SPELLINGS:
        return
    renames = (Rename((a,), (b,)) for a in gone for b in come)
    scored = sorted(((_likeness(old, new, each), each) for each in renames), reverse=True)
    yield from (rename for likeness, rename in scored if likeness >= SIMILAR)


def _likeness(old: Figures, new: Figures, rename: Rename) -> float:
    """Score, from 0 to 1, how alike the labels are spelt; 0 if they differ in scope."""
    before, after = (
        [word for label in labels for word in loose_words(side.texts.get(label, ""))]
        for side, labels in ((old, rename.gone), (new, rename.come))
    )
    if not before or not after or any(map(changes_scope, set(before) ^ set(after))):
        return 0.0
    matcher = SequenceMatcher(None, " ".join(before)[:200], " ".join(after)[:200], autojunk=False)
    return (
        matcher.ratio() if matcher.real_quick_ratio() >= SIMILAR <= matcher.quick_ratio() else 0.0
    )
