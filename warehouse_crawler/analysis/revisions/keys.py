"""Joins and groups over arrays of 64-bit hashes, whose sums wrap around."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


def mixed(numbers: NDArray[Any]) -> Keys:
    """Scatter integers, so that a sum of them collides only by chance."""
    keys = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys


def combined(*parts: NDArray[Any]) -> Keys:
    keys = mixed(parts[0])
    for part in parts[1:]:
        keys = mixed(keys + part.astype(np.uint64))
    return keys


def sums(keys: Keys, offsets: Indexes) -> Keys:
    """Add up each run of *keys* between two offsets."""
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys, dtype=np.uint64)])
    return running[offsets[1:]] - running[offsets[:-1]]


class Lookup:
    """Finds the keys that occur exactly once."""

    def __init__(self, keys: Keys) -> None:
        order = np.argsort(keys)
        ranked = keys[order]
        alone = np.ones(len(keys), bool)
        differs = ranked[1:] != ranked[:-1]
        alone[1:] &= differs
        alone[:-1] &= differs
        self.keys, self.at = ranked[alone], order[alone]

    def find(self, keys: Keys) -> tuple[Mask, Indexes]:
        """Return which of *keys* are here, and where those are."""
        if not len(self.keys):
            return np.zeros(len(keys), bool), self.at
        spot = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        found = self.keys[spot] == keys
        return found, self.at[spot[found]]


def join(old: Keys, new: Keys) -> tuple[Indexes, Indexes]:
    """Pair the positions of the keys that each side holds exactly once."""
    left = Lookup(old)
    found, there = Lookup(new).find(left.keys)
    return left.at[found], there


def groups(keys: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """Number the distinct keys; return each position's number, and each number's count."""
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return group, counts


def occurrences(keys: Keys) -> tuple[Indexes, Indexes]:
    """Return, for each position, how often its key came before, and how often it comes in all."""
    group, counts = groups(keys)
    before = np.empty(len(keys), np.intp)
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    before[np.argsort(group, kind="stable")] = np.arange(len(keys)) - starts
    return before, counts[group]


def quantiles(values: NDArray[Any], group: Indexes, counts: Indexes, *at: float) -> list[Any]:
    """Return each group's quantiles, taking the higher value where one falls between two."""
    ranked, starts = values[np.lexsort((values, group))], np.cumsum(counts) - counts
    return [ranked[starts + np.ceil((counts - 1) * share).astype(np.intp)] for share in at]


def shares(keys: Keys, holds: Mask, counted: Mask) -> tuple[Floats, Floats]:
    """For each position: of the counted ones with its key, the share that hold, and how many do."""
    group, _ = groups(keys)
    good, total = np.bincount(group, holds & counted), np.bincount(group, counted)
    return (good / np.maximum(total, 1))[group], good[group].astype(float)
