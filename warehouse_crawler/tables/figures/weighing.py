"""Choose among several readings of one table, by the checks that each of them fails."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from warehouse_crawler.core.relations import Extracted, Finding, Problem
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.tables.checks import Reading

Way = TypeVar("Way")
_AS_GOOD = 0.03  # a difference in cost that decides nothing
_KEPT = 0.45  # of the first reading's figures; a way that leaves fewer has lost some


def weighed(
    first: Way,
    reading: Reading,
    others: Iterable[tuple[Way, float, str]],
    read: Callable[[Way], Extracted],
) -> tuple[Way, Reading]:
    """Return the cheapest way to read a table, with its reading.

    Each of *others* has a handicap, and words that say how it differs from the *first*. Where one
    comes close, the first is kept, and those words become a doubt.
    """
    best, lowest, close = (first, reading), reading.cost - _AS_GOOD, None
    for way, handicap, change in others:
        other = Reading(read(way))
        if other.count < _KEPT * reading.count or other.cost > reading.cost - _AS_GOOD:
            continue
        if (cost := other.cost + handicap) < lowest:
            best, lowest = (way, other), cost
        elif cost < reading.cost + _AS_GOOD:
            close = change
    if close and best[0] is first:
        return first, Reading(with_doubt(read(first), f"labels: {close}"))
    return best


def with_doubt(found: Extracted, doubt: str) -> Extracted:
    measures = tuple(
        replace(each, doubt="; ".join(filter(None, (each.doubt, doubt))))
        for each in found.relation.measures
    )
    return Extracted(replace(found.relation, measures=measures), found.batches)


def unread_column(col: int, count: int) -> Finding:
    """Name a column of numbers that was taken for labels on weak evidence."""
    message = f"the numbers of column {column_letters(col)} were taken for labels"
    return Finding("numbers-as-labels", message, count, False, "--label-columns")


def unread_problems(where: str, findings: Iterable[Finding]) -> Iterator[Problem]:
    if messages := list(dict.fromkeys(each.message for each in findings)):
        advice = "If they are figures, say so with `warehouse correct --label-columns`."
        yield Problem("doubt", f"in {where}, {'; '.join(messages)}. {advice}")


def with_findings(found: Extracted, findings: Iterable[Finding]) -> Extracted:
    relation = replace(found.relation, findings=(*found.relation.findings, *findings))
    return Extracted(relation, found.batches)
