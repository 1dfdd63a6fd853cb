"""Decide which table of a new document is which of an old one, and pair their figures."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse_crawler.analysis.revisions import keys
from warehouse_crawler.analysis.revisions.figures import LOOSE, Figures
from warehouse_crawler.analysis.revisions.labels import hash_of
from warehouse_crawler.analysis.revisions.pairing import pair_figures
from warehouse_crawler.analysis.revisions.pairs import Pairs
from warehouse_crawler.analysis.revisions.values import TELLING
from warehouse_crawler.analysis.series.captions import Names
from warehouse_crawler.analysis.series.datasets import rounded_bits

SKETCH = 32
CANDIDATES = 4  # old tables that are tried for each new one
_COMMON = 200  # a mark that more tables share tells nothing
_RARE_DIGITS = 5  # a value of so many significant digits marks a table without its labels
_MOST_SORTED = 100_000  # hashes: only the lowest are wanted, and sorting millions is slow
_LEAST_EVIDENCE = 4  # digits that agree (see Agreement.evidence); fewer may do so by chance
_NEAR_GAP = 0.05  # a usual gap so small shows the same table, whatever its rivals


@dataclass(frozen=True)
class Table:
    """A table's figures and caption, with the hashes by which similar tables are found."""

    figures: Figures
    caption: Names

    @cached_property
    def value_marks(self) -> list[int]:
        """Sample the telling values by their hash, so that tables which share many share some."""
        side = self.figures
        at = np.flatnonzero(side.digits() >= TELLING)
        at = at if len(at) >= SKETCH else np.flatnonzero(side.digits() >= 2)
        amounts = rounded_bits(side.amount[at]).view(np.uint32)
        # Three digits recur in any large table, so those are taken with their labels.
        labels = np.where(side.digits(at) >= _RARE_DIGITS, np.uint64(0), side.key(LOOSE)[at])
        return _lowest(keys.combined(amounts, labels))

    @cached_property
    def label_marks(self) -> list[int]:
        return _lowest(keys.mixed(self.figures.path(LOOSE)))


def _lowest(hashes: keys.Keys) -> list[int]:
    if len(hashes) > _MOST_SORTED:
        hashes = np.partition(hashes, _MOST_SORTED)[:_MOST_SORTED]
    return list(np.unique(hashes)[:SKETCH].tolist())


@dataclass(frozen=True)
class Match:
    """An old table and a new one that are the same table, with their paired figures."""

    old: int  # the tables' positions in their documents
    new: int
    pairs: Pairs


def match_tables(olds: Sequence[Table], news: Sequence[Table]) -> list[Match]:
    """Pair the figures of two editions of a document. A table may have been split or joined."""
    alone = len(olds) == len(news) == 1
    tried = []
    for a, b in _candidates(olds, news):
        old, new = olds[a], news[b]
        pairs = pair_figures(old.figures, new.figures, old.caption.redated(new.caption))
        if pairs.count and _is_same_table(old.caption, new.caption, pairs, alone):
            tried.append((_strength(old.caption, new.caption, pairs), Match(a, b, pairs)))
    tried.sort(key=lambda each: each[0], reverse=True)
    free_old, free_new = ([np.ones(len(t.figures), bool) for t in side] for side in (olds, news))
    matches = []
    for _, match in tried:
        a, b, pairs = match.old, match.new, match.pairs
        if not (free_old[a].any() and free_new[b].any()):
            continue
        if not (free_old[a].all() and free_new[b].all()):
            redated = olds[a].caption.redated(news[b].caption)
            pairs = pair_figures(pairs.old, pairs.new, redated, (free_old[a], free_new[b]))
            if not _values_agree(pairs, 0.5):
                continue
        elif not _values_agree(pairs, 0.2) and _has_rival(match, tried):
            continue
        free_old[a], free_new[b] = pairs.free_old, pairs.free_new
        matches.append(Match(a, b, pairs))
    return sorted(matches, key=lambda match: (match.new, match.old))


def _candidates(olds: Sequence[Table], news: Sequence[Table]) -> Iterator[tuple[int, int]]:
    if len(olds) == 1 or len(news) == 1:
        yield from ((a, b) for a in range(len(olds)) for b in range(len(news)))
        return
    postings: dict[int, list[int]] = defaultdict(list)
    for a, old in enumerate(olds):
        for mark in _marks(old):
            postings[mark].append(a)
    for b, new in enumerate(news):
        votes: Counter[int] = Counter()
        for mark, weight in _marks(new).items():
            if len(postings[mark]) <= _COMMON:
                votes.update(dict.fromkeys(postings[mark], weight))
        yield from ((a, b) for a, _ in votes.most_common(CANDIDATES))


def _marks(table: Table) -> dict[int, int]:
    title, sheet = (
        (sorted(name.words), name.numbers) for name in (table.caption.title, table.caption.sheet)
    )
    relation = table.figures.relation
    names = (title, title[0], sheet, (relation.member, relation.sheet), relation.name)
    return (
        dict.fromkeys(table.label_marks, 1)
        | dict.fromkeys(table.value_marks, 4)
        | {hash_of(f"{kind} {name}"): SKETCH // 2 for kind, name in enumerate(names)}
    )


def _values_agree(pairs: Pairs, share: float) -> bool:
    return pairs.agreement.share() >= share and pairs.agreement.evidence() >= _LEAST_EVIDENCE


def _is_same_table(old: Names, new: Names, pairs: Pairs, alone: bool) -> bool:
    """Refuse a sibling: a table with the same layout, about something else."""
    found = pairs.agreement
    if _values_agree(pairs, 0.5):
        return True
    titled = bool(old.title.words and new.title.words)
    if titled and old.title.words != new.title.words:
        # Men and women are within a few per cent; a reworded title alone leaves them closer.
        return _values_agree(pairs, 0.2) or found.usual_gap() <= (0.01 if alone else 0.002)
    if alone:
        return True
    same_sheet = (old.sheet.words, old.sheet.numbers) == (new.sheet.words, new.sheet.numbers)
    if same_sheet and pairs.old.relation.member == pairs.new.relation.member:
        return True
    renumbered = titled and old.sheet.words == new.sheet.words
    return _values_agree(pairs, 0.2) or found.usual_gap() <= (0.05 if renumbered else 0.002)


def _strength(old: Names, new: Names, pairs: Pairs) -> tuple[float, ...]:
    found = pairs.agreement
    names = (old.title.words == new.title.words) + (old.title == new.title)
    names += (old.sheet == new.sheet) + (pairs.old.relation.member == pairs.new.relation.member)
    covered = pairs.count / max(len(pairs.old), len(pairs.new))
    same = float(found.same[found.counted].sum()) / max(len(pairs.old), len(pairs.new))
    in_place = pairs.old.relation.name == pairs.new.relation.name
    return same + names / 4 + covered / 4, -found.usual_gap(), in_place


def _has_rival(match: Match, tried: list[tuple[tuple[float, ...], Match]]) -> bool:
    """Whether only its position tells a table from another, and its values are far off too."""
    if match.pairs.agreement.usual_gap() <= _NEAR_GAP:
        return False
    own = next(strength for strength, each in tried if each is match)
    return any(
        each is not match and strength[0] == own[0]
        for strength, each in tried
        if each.old == match.old or each.new == match.new
    )
