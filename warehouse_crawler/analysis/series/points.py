"""Turn a series' members into one figure for each period, and mark what a reader must know."""

from __future__ import annotations

from collections import defaultdict
from datetime import date
from itertools import pairwise
from statistics import median_low

from warehouse_crawler.analysis.observations import records_at
from warehouse_crawler.analysis.series.alignment import FAR, SAME
from warehouse_crawler.analysis.series.blocks import Cell, Join
from warehouse_crawler.analysis.series.evidence import gap_of
from warehouse_crawler.analysis.series.members import Editions, Member
from warehouse_crawler.core.unfold import Record, amount_of
from warehouse_crawler.language.editions import plain_unit
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.warehouse import Warehouse

MISSED = 1.5  # times the usual step between periods: at least one is missing
TENFOLD = 0.9  # the gap that is a leap even in a series too short to show its usual steps
LEAST_STEPS = 3
UNORDERED = "another table gives another amount, and nothing shows which is the later"
_Held = tuple[Member, Cell]


def points_of(warehouse: Warehouse, series: str, members: list[Member]) -> list[Record]:
    """Return the latest edition's figure for each period. *members* has the earliest first."""
    periods = _by_period(members)
    editions = Editions(warehouse, (member.table for member in members))
    rivals = [
        [each for each in older if not editions.compare(latest[0].table, each[0].table)]
        for latest, *older in periods
    ]
    records = _read(warehouse, [held[0] for held in periods] + [r for each in rivals for r in each])
    tables = {member.table.id for member in members}
    first = min(members, key=lambda member: bool(member.cells[0].join)).table.id
    points = []
    for ((member, cell), *older), tied in zip(periods, rivals, strict=True):
        record, join = records[member.id(cell)], _join_of(cell, member.table.id, first, tables)
        contested = any(_amount(records[m.id(c)]) != _amount(record) for m, c in tied)
        doubts = record["doubt"], join.doubt if join else None, UNORDERED if contested else None
        added = {
            "doubt": "; ".join(filter(None, doubts)) or None,
            "series": series,
            "joined": join and join._asdict(),
            "history": [m.id(c) for m, c in older],
        }
        points.append(record | added | {"gap": False, "break": None})
    _mark_gaps(points, [held[0][1] for held in periods])
    _mark_breaks(points, [held[0][0].table.part for held in periods])
    return points


def _by_period(members: list[Member]) -> list[list[_Held]]:
    """Group the figures that have the same days or the same period, the latest edition first."""
    found: dict[tuple[str, str], list[_Held]] = defaultdict(list)
    days: dict[str, tuple[int, tuple[str, str]]] = {}
    for member in reversed(members):
        for cell in member.cells:
            part, known = days.setdefault(cell.when.period, (member.table.part, cell.when[:2]))
            found[cell.when[:2] if part == member.table.part else known].append((member, cell))
    return [found[key] for key in sorted(found)]


def _join_of(cell: Cell, table: str, first: str, tables: set[str]) -> Join | None:
    """Say why a figure is in the series. The *first* table began it, and needs no reason."""
    if cell.join:
        return cell.join if cell.join.table is None or cell.join.table in tables else None
    return None if table == first else Join(first, SAME, None)


def _read(warehouse: Warehouse, wanted: list[_Held]) -> dict[str, Record]:
    ids = defaultdict(list)
    for member, cell in wanted:
        ids[member.table.id].append(member.id(cell))
    return {
        record["id"]: record
        for table, own in ids.items()
        for record in records_at(locate_part(warehouse, table)[1], own)
    }


def _amount(record: Record) -> float | None:
    return amount_of(record["value"], record["scale"])


def _mark_gaps(points: list[Record], cells: list[Cell]) -> None:
    ends = [date.fromisoformat(cell.when.end) for cell in cells]
    steps = [(after - before).days for before, after in pairwise(ends)]
    usual = median_low(steps or [0])
    for point, step in zip(points[1:], steps, strict=True):
        point["gap"] = step > MISSED * usual


def _mark_breaks(points: list[Record], parts: list[int]) -> None:
    amounts = pairwise(map(_amount, points))
    steps = [gap_of(a, b) if a and b else 0.0 for a, b in amounts]
    crossed = [a != b for a, b in pairwise(parts)]
    for point in points:
        if ANY.pattern("<editions.break>").search(plain(point["flag_meaning"] or "")):
            point["break"] = point["flag_meaning"]
    # Where each table gives one period, the usual steps are those between tables.
    inner = [step for step, cross in zip(steps, crossed, strict=True) if not cross]
    usual = max(inner) if len(inner) >= LEAST_STEPS else median_low(steps or [0])
    leap = min(max(FAR, 2 * usual), max(TENFOLD, usual)) if len(steps) >= LEAST_STEPS else TENFOLD
    for (before, point), step, cross in zip(pairwise(points), steps, crossed, strict=True):
        old, new = (plain_unit(each["unit"] or "") for each in (before, point))
        if old and new and old != new:
            point["break"] = f"the unit changes from {before['unit']} to {point['unit']}"
        elif cross and step > leap:
            point["break"] = point["break"] or "the amount leaps where another table takes over"
