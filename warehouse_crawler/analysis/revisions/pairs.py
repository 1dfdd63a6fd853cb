"""Which figure of a new table is which of an old one."""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property

import numpy as np

from warehouse_crawler.analysis.revisions import keys, values
from warehouse_crawler.analysis.revisions.figures import Figures
from warehouse_crawler.analysis.revisions.keys import Indexes, Keys, Mask


class Basis(IntEnum):
    """What a pairing rests on."""

    labels = 0  # the same labels and period
    words = 1  # the same words, in another order or with another date or scale
    order = 2  # labels that repeat, in the same place among their neighbours
    values = 3  # other labels, over a series whose values agree


class Pairs:
    """The pairing of two tables' figures. *free* marks those that no other table has taken."""

    def __init__(self, old: Figures, new: Figures, free: tuple[Mask, Mask] | None = None) -> None:
        self.old, self.new = old, new
        self.free_old = free[0].copy() if free else np.ones(len(old), bool)
        self.free_new = free[1].copy() if free else np.ones(len(new), bool)
        self.partner = np.full(len(old), -1, np.int32)
        self.basis = np.zeros(len(old), np.int8)

    @property
    def unfinished(self) -> bool:
        return bool(self.free_old.any() and self.free_new.any())

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.partner >= 0))

    def join(self, before: Keys, after: Keys) -> tuple[Indexes, Indexes]:
        """Return the free figures that share a key which no other figure of their table has."""
        here, there = keys.join(before, after)
        free = self.free_old[here] & self.free_new[there]
        return here[free], there[free]

    def add(self, here: Indexes, there: Indexes, basis: Basis | Indexes) -> None:
        self.partner[here], self.basis[here] = there, basis
        self.free_old[here] = self.free_new[there] = False

    def undo(self, here: Indexes) -> None:
        self.free_old[here] = self.free_new[self.partner[here]] = True
        self.partner[here] = -1

    def both(self) -> tuple[Indexes, Indexes]:
        here = np.flatnonzero(self.partner >= 0)
        return here, self.partner[here].astype(np.intp)

    @cached_property
    def agreement(self) -> values.Agreement:
        """How the values of :meth:`both` compare. Ask only once the pairing is done."""
        return values.compare(self.old, self.new, *self.both())
