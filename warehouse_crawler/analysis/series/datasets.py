"""Decide whether two tables are one dataset, or siblings: alike, but about something else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from heapq import nsmallest
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.analysis.observations import Run
from warehouse_crawler.analysis.series.alignment import FAR, LEAST_LIKENESS, Pair
from warehouse_crawler.analysis.series.captions import Caption
from warehouse_crawler.analysis.series.evidence import TELLING, digits_of
from warehouse_crawler.analysis.series.sides import reading_of
from warehouse_crawler.analysis.series.wording import likeness, narrows

SKETCH = 16  # marks of each kind
LEAST_PAIRED = 0.25  # of the smaller table's runs. A new breakdown may replace most of them
LEAST_SHARING = 0.2  # of the paired runs, that share a period where the tables overlap
PROOF = 3 * TELLING  # digits in equal amounts
MOSTLY, NEARLY_ALL = 0.5, 0.9  # shares of equal amounts: under the same subject, and another
# Usual gaps. Men and women are within a few per cent, so a revision must be closer to be told.
SLIGHT, CLOSE, NEAR, LEAP = 0.02, 0.05, 0.15, 0.5
_SAMPLED = 50_000  # amounts that are looked at for marks


class Verdict(NamedTuple):
    """Why two tables are one dataset. Of several, the greatest ``strength`` is believed."""

    reason: str
    doubt: str | None
    proven: bool  # by equal amounts
    fit: tuple[int, float]  # how many of their names agree, and the share of runs paired
    gap: float

    @property
    def strength(self) -> tuple[float, ...]:
        return self.proven, *self.fit, -self.gap


def hash_of(*parts: object) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True)


def label_marks(publisher: str, caption: Caption, runs: Sequence[Run]) -> list[int]:
    """Sample a table's labels by their hash, so that tables which share many share some."""
    shared = frozenset(caption.labels)
    own = {
        (reading.area, run.frequency, *sorted(reading.wording.words - shared))
        for run in runs
        for reading in [reading_of(run)]
    }
    sample = [0, *nsmallest(SKETCH, map(hash_of, own))]
    names = ((), (caption.title, caption.labels), (caption.sheet, caption.address), caption.file)
    return [hash_of(publisher, name, each) for name in names for each in sample if name or each]


def rounded_bits(amounts: NDArray[np.float64]) -> NDArray[np.int32]:
    """Return bits that amounts share if they agree to about seven digits."""
    with np.errstate(over="ignore"):  # the largest are all alike
        return amounts.astype(np.float32).view(np.int32)


def amount_marks(publisher: str, runs: Sequence[Run]) -> list[int]:
    """Sample its telling amounts likewise, each with its period."""
    table = runs[0].table
    known = np.flatnonzero(np.isfinite(table.amount))
    periods = np.array([hash_of(each) for each in table.period.values])[table.period.codes]
    bits = rounded_bits(table.amount[known])
    mixed = (periods[known] + bits) * np.int64(0x1E3779B97F4A7C15)
    marks: dict[int, None] = {}
    for at in np.argsort(mixed)[:_SAMPLED].tolist():
        if len(marks) < SKETCH and digits_of(table.amount[known[at]]) >= TELLING:
            marks[hash_of(publisher, int(mixed[at]))] = None
        elif len(marks) == SKETCH:
            break
    return list(marks)


def may_continue(old: Caption, new: Caption) -> bool:
    """Whether the words leave room for one dataset, without equal amounts to prove it."""
    differing = (old.subject ^ new.subject) | (set(old.sheet) ^ set(new.sheet))
    differing |= set(old.address) ^ set(new.address)
    if old.bases != new.bases or narrows(differing):
        return False
    if old.subject == new.subject:
        return True
    common = len(old.subject & new.subject) / len(old.subject | new.subject)
    same_place = (old.sheet, old.address, old.serials) == (new.sheet, new.address, new.serials)
    alike = likeness(old.subject, new.subject)
    # A file loses its title as CSV, and its runs share fewer labels once it gains a column.
    reshaped = (
        (old.address, old.serials) == (new.address, new.serials)
        and all(
            x == y or not (x and y) for x, y in ((old.title, new.title), (old.sheet, new.sheet))
        )
        and (old.subject <= new.subject or new.subject <= old.subject)
    )
    return old.document != new.document and bool(
        alike >= LEAST_LIKENESS
        or reshaped
        or (alike and old.labels == new.labels)
        or (same_place and common >= LEAST_LIKENESS)
    )


def judge(old: Caption, new: Caption, pairs: Sequence[Pair], runs: int) -> Verdict | None:
    """Weigh two tables' words and their paired runs. The smaller has so many *runs*."""
    paired = len(pairs) / runs
    if paired < LEAST_PAIRED:
        return None
    sums: Counter[str] = Counter()
    for found in (pair.evidence for pair in pairs if pair.evidence.shared):
        sums.update(shared=found.shared, equal=found.equal, digits=found.digits)
    continues, together = may_continue(old, new), old.document == new.document
    # A stray row or column, such as a total that is dated otherwise, does not speak for its table.
    overlap = sum(bool(pair.evidence.shared) for pair in pairs) >= LEAST_SHARING * len(pairs)
    gaps = [each.gap for *_, each in pairs if each.gap is not None and bool(each.shared) == overlap]
    gap = median(gaps) if gaps else 0.0
    names = (old.subject == new.subject) + (old.sheet == new.sheet) + (old.address == new.address)
    needed = MOSTLY if continues and not together else NEARLY_ALL
    if sums["digits"] >= PROOF and sums["equal"] >= needed * sums["shared"]:
        if not continues and (paired < MOSTLY or old.bases != new.bases):
            return None
        reason = f"{sums['equal']:,} of the tables' {sums['shared']:,} shared amounts are equal"
        return Verdict(reason, None, True, (names, paired), gap)
    if not continues or (together and sums["shared"]):
        return None
    reason, doubt, most_gap = _by_words(old, new, overlap)
    if overlap and old.url != new.url and 2 * sums["equal"] < sums["shared"]:
        if old.last == new.last and (old.released, old.stage) == (new.released, new.stage):
            most_gap = min(most_gap, SLIGHT)  # nothing shows that one is a later edition
        if gap > SLIGHT:
            doubt = doubt or "most of the amounts that both tables have differ"
    if gap > most_gap:
        return None
    if old.scope != new.scope:
        doubt = doubt or "the tables' notes differ on what is covered"
    if gap > LEAP:
        doubt = doubt or "most amounts leap from one table to the other"
    return Verdict(reason, doubt, False, (names, paired), gap)


def _by_words(old: Caption, new: Caption, overlap: bool) -> tuple[str, str | None, float]:
    """Return a reason, a doubt, and the widest usual gap that the words would excuse."""
    if old.subject != new.subject:
        doubt = None if old.labels and old.labels == new.labels else "the tables' titles differ"
        return "the tables have similar titles", doubt, SLIGHT if overlap else NEAR
    same_address, reason = old.address == new.address, "the tables have the same subject"
    if not (old.title or same_address):
        alike = likeness(frozenset(old.address), frozenset(new.address))
        doubt = "the tables have no title, and their files have different names"
        if old.file and old.file == new.file and not overlap:
            return "the files have the same name", "the files are in different folders", NEAR
        return (
            "the tables have the same layout",
            doubt,
            SLIGHT if overlap else NEAR if alike else CLOSE,
        )
    if (old.sheet, old.numbers) != (new.sheet, new.numbers):
        replaced = {*old.sheet} - {*new.sheet} and {*new.sheet} - {*old.sheet}
        unlike = replaced or (old.sheet != new.sheet and old.document == new.document)
        return reason, "the sheets' names differ" if unlike else None, CLOSE if overlap else FAR
    if overlap and old.url != new.url:
        return reason, None, FAR if same_address else CLOSE
    return reason, None, np.inf
