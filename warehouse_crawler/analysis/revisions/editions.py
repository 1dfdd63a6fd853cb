"""Decide whether tables at two addresses are editions of one table, and which is the later."""

from __future__ import annotations

import json
from typing import NamedTuple

import numpy as np

from warehouse_crawler.analysis.revisions.labels import hash_of
from warehouse_crawler.analysis.revisions.matching import Table
from warehouse_crawler.analysis.revisions.pairs import Pairs
from warehouse_crawler.analysis.revisions.values import ENOUGH
from warehouse_crawler.analysis.series.captions import Dates, Names

_DAY = 86_400
MIN_COVERAGE = 0.6  # of the figures of the shared periods must be paired
# Digits that agree (see Agreement.evidence), for tables named alike, for copies, and otherwise.
SOME, GOOD, STRONG = 4, 8, 12

_NEAR_GAP = 0.02  # a usual gap so small shows editions, if the names are the same
_SHARE_SAME_NAMES = 0.2  # of the values must agree otherwise: a low bar, as the names vouch too
_SHARE_OTHER_NAMES = 0.75  # must agree if names differ, as they do for siblings
_COVERAGE_OTHER_NAMES = 0.9  # of the figures must then be paired: an edition keeps its rows
_DATASET_GAP = 0.05  # the widest usual gap between two editions of one dataset


class Dating(NamedTuple):
    """What tells an edition's age: its own dates, as in a series, and else how it was fetched."""

    dates: Dates
    modified: float  # from Last-Modified, in seconds since 1970; or zero
    crawl: int

    @classmethod
    def from_json(cls, text: str) -> Dating:
        dates, modified, crawl = json.loads(text)
        return cls(Dates(*dates), modified, crawl)

    def order(self, other: Dating) -> tuple[int, str]:
        """Return 1 if *other* is the later, -1 if the earlier or 0, and what says so."""
        if (told := self.dates.order(other.dates))[0]:
            return told
        # Files that are published together differ by minutes.
        if self.modified and other.modified and abs(self.modified - other.modified) > _DAY:
            return (1 if self.modified < other.modified else -1), "modified"
        if self.crawl != other.crawl:
            return (1 if self.crawl < other.crawl else -1), "crawl"
        return told


def signature(table: Table) -> list[int]:
    """Return marks of which two editions share some: sampled values, and the undated names."""
    names = [(sorted(name.words), name.numbers) for name in table.caption.names]
    return [*table.value_marks, hash_of(str(names))]


def is_copy(pairs: Pairs) -> bool:
    """Whether two tables hold the same figures, as the XLSX and the CSV of one edition do."""
    if not pairs.count == len(pairs.old) == len(pairs.new):
        return False
    return bool(pairs.agreement.same.all()) and pairs.agreement.evidence() >= GOOD


def may_be_editions(old: Names, new: Names, ordered_by: str) -> bool:
    """Two regions may share their national rows, so names that differ need a clear order."""
    same_words = all(a.words == b.words for a, b in zip(old.names, new.names, strict=True))
    same_title = bool(old.title.words) and old.title.words == new.title.words
    return same_words or same_title or ordered_by in ("period", "name") or old.redated(new)


def are_editions(old: Names, new: Names, pairs: Pairs, ordered_by: str, one_dataset: bool) -> bool:
    """Believe the series, if they put both tables in *one_dataset*.

    They know no undated table, and the less alike the names of those are, the more their values
    must agree: siblings share a layout too.
    """
    if not pairs.count or _coverage(pairs) < MIN_COVERAGE:
        return False
    found = pairs.agreement
    both = list(zip(old.names, new.names, strict=True))
    same_words = all(a.words == b.words for a, b in both)
    share, evidence = found.share(), found.evidence()
    gap = found.usual_gap() if found.counted.sum() >= ENOUGH else 1.0
    if one_dataset and (same_words or ordered_by == "period") and gap <= _DATASET_GAP:
        return True
    if same_words and all(a.numbers == b.numbers for a, b in both):
        near = bool(new.title.words or new.address.words) and gap <= _NEAR_GAP
        # Two years of an undated table pair only where they are equal, which proves nothing.
        return near or (share >= _SHARE_SAME_NAMES and evidence >= SOME)
    return (
        may_be_editions(old, new, ordered_by)
        and share >= _SHARE_OTHER_NAMES
        and evidence >= STRONG
        and _coverage(pairs) >= _COVERAGE_OTHER_NAMES
    )


def _coverage(pairs: Pairs) -> float:
    """Return the share that is paired, of the smaller table's figures in the shared periods."""
    here, there = pairs.both()
    sides = ((pairs.old, here), (pairs.new, there))
    return pairs.count / min(
        int(np.isin(s.period.codes, s.period.codes[at]).sum()) for s, at in sides
    )
