"""Compare stored tables, and read back only the figures that differ, as change records."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from warehouse_crawler.analysis.revisions.figures import Figures
from warehouse_crawler.analysis.revisions.keys import Indexes
from warehouse_crawler.analysis.revisions.matching import Match, Table, match_tables
from warehouse_crawler.analysis.revisions.pairs import Basis
from warehouse_crawler.analysis.series.captions import Names
from warehouse_crawler.store.parts import Part

Record = dict[str, Any]
KINDS = ("revised", "added", "removed")
AT_ONCE = 10_000  # records in memory


def table_of(part: Part) -> Table:
    figures = Figures(part)
    return Table(figures, Names.of(part.relation, part.origin.url))


class Comparison:
    """Two editions of a document, or of one table."""

    def __init__(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        self.olds, self.news = ([p for p in side if p.relation.measures] for side in (olds, news))
        self._before = [table_of(part) for part in self.olds]
        self._after = [table_of(part) for part in self.news]
        self.matches: list[Match] = match_tables(self._before, self._after)

    def sizes(self) -> tuple[int, int, int]:
        """Count the old figures, the new ones and the pairs."""
        old, new = (sum(len(t.figures) for t in side) for side in (self._before, self._after))
        return old, new, sum(match.pairs.count for match in self.matches)

    def changes(self, kinds: Collection[str] = KINDS, whole: bool = True) -> Iterator[Record]:
        """Yield revisions first. Unless the documents are *whole*, skip the unmatched tables."""
        for match in self.matches if "revised" in kinds else ():
            yield from self._revised(match)
        for kind, side, tables in (("added", 1, self._after), ("removed", 0, self._before)):
            for at, table in enumerate(tables):
                own = [m.pairs for m in self.matches if (m.old, m.new)[side] == at]
                if kind not in kinds or not (own or whole) or self._is_read_otherwise(side, at):
                    continue
                left = np.ones(len(table.figures), bool)
                for pairs in own:
                    left[pairs.both()[side]] = False
                for figure in _records(table.figures, np.flatnonzero(left)):
                    yield {"change": kind, "old": None, "new": None, ("old", "new")[side]: figure}

    def _is_read_otherwise(self, side: int, at: int) -> bool:
        """Whether a correction, and not the publisher, may account for a table's lone figures."""
        own = [match for match in self.matches if (match.old, match.new)[side] == at]
        if own:
            return any(_said([self.olds[m.old]]) != _said([self.news[m.new]]) for m in own)
        return _said(self.olds) != _said(self.news)

    def _revised(self, match: Match) -> Iterator[Record]:
        pairs = match.pairs
        here, there = (side[~pairs.agreement.same] for side in pairs.both())
        olds, news = _records(pairs.old, here), _records(pairs.new, there)
        for old, new, basis in zip(olds, news, pairs.basis[here].tolist(), strict=True):
            if old["corrected"] != new["corrected"] and old["raw"] == new["raw"]:
                continue  # the publisher wrote the same, and a person had one of them read anew
            yield {"change": "revised", "old": old, "new": new, "paired_by": Basis(basis).name}


def _said(parts: Sequence[Part]) -> set[str]:
    """Return what the corrections of some tables say, apart from a range, which may have grown."""
    said = (part.relation.corrected.partition(": ")[2] for part in parts if part.relation.corrected)
    return {re.sub(r"^range [A-Z\d:]+", "range", each) for each in said}


def _records(figures: Figures, at: Indexes) -> Iterator[Record]:
    for start in range(0, len(at), AT_ONCE):
        yield from figures.records(at[start : start + AT_ONCE])
