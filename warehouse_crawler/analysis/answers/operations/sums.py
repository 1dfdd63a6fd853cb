"""One amount from the cells of a subject: a look-up, or a sum or mean that is safe to make."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from warehouse_crawler.analysis.answers.binding import Bound, Cell
from warehouse_crawler.analysis.answers.binding.labels import STEP
from warehouse_crawler.analysis.answers.binding.timing import days_of, span_asked
from warehouse_crawler.analysis.answers.operations.results import (
    Result,
    about,
    facets,
    listed,
    refusal,
    shared_facets,
    tidy,
)
from warehouse_crawler.analysis.answers.operations.units import (
    RELATIVE,
    require_one_unit,
    step_of,
    unit_of,
)
from warehouse_crawler.analysis.observations import Dimensions
from warehouse_crawler.core.text import PERCENT, written
from warehouse_crawler.language.areas import parents
from warehouse_crawler.language.ideas import is_flow, is_total
from warehouse_crawler.language.spans import Span

LISTED_TERMS = 6  # a longer sum is described, and its terms are left to the evidence
UNEVEN_DAYS = 3  # by which one month may be longer than another
WHOLE_TOLERANCE = 1.0  # points by which published shares may miss 100, besides their rounding


def figure(bound: Bound) -> Result:
    """Return the amount that a subject names: its cell's, or the sum of its parts."""
    if bound.subject.when and bound.subject.when.running and not _is_running(bound):
        detail = "These figures are for single periods, and are no running total."
        raise refusal("other-period", detail, bound.cells)
    if len(bound.cells) > 1 or not bound.complete:
        return total([bound])
    cell = bound.cell
    if math.isnan(cell.amount):
        raise refusal("no-subject", f"The table has no value for {about(bound)}.", [cell])
    amount, unit = tidy(cell.amount), unit_of(cell)
    working = f"{about(bound)}: {written(amount, unit)}."
    return Result("lookup", amount, working, (bound,), amount, unit, cell.unit_kind, step_of(cell))


def total(bounds: Sequence[Bound], complete: bool = True) -> Result:
    """Add figures up, if none is missing, none counts twice, and their kind can be added."""
    cells = _terms(bounds, complete)
    if len({cell.when for cell in cells}) > 1 and (
        cells[0].unit_kind in RELATIVE or not any(map(is_flow, bounds[0].ideas))
    ):
        detail = "These figures are not known to add up over time. Ask for one period, or a mean."
        raise refusal("other-period", detail, reversed(cells))
    if cells[0].unit_kind in RELATIVE and not _share_one_whole(cells):
        detail = "Rates cannot be added, and these figures are not shares of one whole."
        raise refusal("other-unit", detail, cells)
    amount, unit = tidy(math.fsum(cell.amount for cell in cells)), unit_of(cells[0])
    working = f"The sum of {_written_out(cells)} is {written(amount, unit)}."
    step, kind = sum(map(step_of, cells)), cells[0].unit_kind
    return Result("sum", amount, working, tuple(bounds), amount, unit, kind, step, _overrun(bounds))


def mean(bounds: Sequence[Bound], complete: bool = True) -> Result:
    """Return the unweighted mean. That of several groups' rates is no one's rate, so is refused."""
    if _samples_evenly(bounds):
        bounds, complete = [replace(each, complete=True) for each in bounds], True
    cells = _terms(bounds, complete)
    if cells[0].unit_kind in RELATIVE and len({cell.when for cell in cells}) < len(cells):
        detail = "A mean of rates on different bases needs weights, which the table does not give."
        raise refusal("other-unit", detail, cells)
    amount, unit = tidy(math.fsum(cell.amount for cell in cells) / len(cells)), unit_of(cells[0])
    working = f"The mean of {_written_out(cells)} is {written(amount, unit)}."
    step = max(map(step_of, cells))
    return Result("mean", amount, working, tuple(bounds), amount, unit, cells[0].unit_kind, step)


def _terms(bounds: Sequence[Bound], complete: bool) -> list[Cell]:
    cells = [cell for bound in bounds for cell in bound.cells]
    blank = [cell for cell in cells if math.isnan(cell.amount)]
    if blank or not complete or not all(bound.complete for bound in bounds):
        over_time = bounds[0].split == "periods" or len({cell.when for cell in cells}) > 1
        detail = "The figures do not cover all that was asked for, each part once."
        raise refusal("other-period" if over_time else "no-subject", detail, blank or cells)
    require_one_unit(cells)
    if twice := _counted_twice(cells):
        detail = "One of the figures includes another, which would be counted twice."
        raise refusal("ambiguous", detail, twice)
    return cells


def _is_running(bound: Bound) -> bool:
    """Whether a figure may hold all that came before it: its series never falls."""
    cell, table = bound.cell, bound.cell.table
    alike = ~np.isnan(table.amount)
    for column in (table.measure, table.dimensions, table.area, table.unit):
        alike &= column.codes == column.codes[cell.at]
    cells = (Cell(table, at) for at in np.flatnonzero(alike).tolist())
    series = sorted((each.when, each.amount) for each in cells if each.when)
    rises = all(a[1] <= b[1] for a, b in pairwise(series))
    return bound.split != "periods" and (rises or cell.unit_kind in RELATIVE)


def _overrun(bounds: Sequence[Bound]) -> tuple[str, ...]:
    """Say so if the parts begin or end on other days than were asked for, as weeks do."""
    asked, days = span_asked(bounds[0].subject.when), _days(bounds)
    if not (asked and days) or bounds[0].split != "periods" or len(bounds) > 1:
        return ()
    first, last = days[0].start, days[-1].end
    return (f"the days from {first} to {last}",) * ((first, last) != (asked.start, asked.end))


def _samples_evenly(bounds: Sequence[Bound]) -> bool:
    """Whether figures for single days, such as each 1 July, span the period with none missing."""
    asked, days = span_asked(bounds[0].subject.when), _days(bounds)
    if not asked or len(days) < 2 or any(each.days > 1 for each in days):
        return False
    gaps = [(b.start - a.start).days for a, b in pairwise(days)]
    ends = (days[0].start - asked.start).days, (asked.end - days[-1].end).days
    return max(*gaps, *ends) <= min(gaps) + UNEVEN_DAYS


def _days(bounds: Sequence[Bound]) -> list[Span]:
    periods = (cell.when for bound in bounds for cell in bound.cells)
    return sorted(days for when in periods if when and (days := days_of(when)))


def _counted_twice(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Find cells that overlap in time, in area, or as a total and its part."""
    lines: dict[object, list[Cell]] = {}
    for cell in cells:
        lines.setdefault((cell.measure, cell.dimensions, cell.area), []).append(cell)
    for line in lines.values():
        for a, b in pairwise(sorted(line, key=lambda cell: cell.when or ())):
            if not (a.when and b.when) or b.when.start <= a.when.end:
                return a, b
    firsts = [line[0] for line in lines.values()]
    areas = {cell.area.id: cell for cell in firsts if cell.area}
    for id, cell in areas.items():
        if outer := next((areas[each] for each in parents(id) if each in areas), None):
            return outer, cell
    shared = set(firsts[0].dimensions).intersection(*(cell.dimensions for cell in firsts))
    own = {frozenset(cell.dimensions): cell for cell in firsts}
    for members, cell in own.items():
        if outer := next((own[each] for each in own if each < members), None):
            return outer, cell
        for name, member in members - shared:
            parts = (dict(each.dimensions).get(name, "") for each in own.values())
            if is_total(member.split(STEP)[-1]) or any(x.startswith(member + STEP) for x in parts):
                return cell, *firsts
    return ()


def _share_one_whole(cells: Sequence[Cell]) -> bool:
    """Whether percentages belong to a set, differing just as they do, that adds up to 100."""
    first, table = cells[0], cells[0].table
    if first.unit_kind != "percent" or any(cell.table is not table for cell in cells):
        return False
    alike = table.unit_kind.where(lambda kind: kind == "percent") & ~np.isnan(table.amount)
    for column in (table.measure, table.area, table.when):
        if len({column.codes[cell.at] for cell in cells}) == 1:
            alike &= column.codes == column.codes[first.at]
    common = set(first.dimensions).intersection(*(cell.dimensions for cell in cells))
    alike &= table.dimensions.where(common.issubset)
    # One column may hold several breakdowns, each under its own heading.
    headings = {_headings(cell.dimensions) for cell in cells}
    alike &= table.dimensions.where(lambda members: _headings(members) in headings)
    shares = [Cell(table, at) for at in np.flatnonzero(alike & (table.amount != PERCENT)).tolist()]
    slack = WHOLE_TOLERANCE + sum(map(step_of, shares)) / 2
    return abs(sum(cell.amount for cell in shares) - PERCENT) <= slack


def _headings(members: Dimensions) -> Dimensions:
    return tuple((name, member.rpartition(STEP)[0]) for name, member in members)


def _written_out(cells: Sequence[Cell]) -> str:
    shared = shared_facets(cells)
    names = [listed(each for each in facets(cell) if each not in shared) for cell in cells]
    subject = f" for {listed(shared)}" * bool(shared)
    if len(cells) > LISTED_TERMS:
        return f"{len(cells):,} figures ({names[0]} to {names[-1]}){subject}"
    terms = (f"{written(cell.amount)} ({name})" for cell, name in zip(cells, names, strict=True))
    return " and ".join(terms) + subject
