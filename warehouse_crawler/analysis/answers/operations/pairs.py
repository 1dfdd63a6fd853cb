"""The operations on two figures: change, difference, ratio, share and comparison."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from warehouse_crawler.analysis.answers.binding import Bound
from warehouse_crawler.analysis.answers.operations.results import (
    Result,
    about,
    listed,
    refusal,
    shared_facets,
    tidy,
)
from warehouse_crawler.analysis.answers.operations.sums import figure
from warehouse_crawler.analysis.answers.operations.units import RELATIVE, require_one_unit
from warehouse_crawler.core.text import PERCENT, written
from warehouse_crawler.language.ideas import is_flow
from warehouse_crawler.language.plans import Operation

POINTS = "percentage points"


def combine(operation: Operation, first: Bound, second: Bound) -> Result:
    """Go from the first figure to the second in a change; else set the first against the second."""
    a, b = figure(first), figure(second)
    cells = (*first.cells, *second.cells)
    if set(first.cells) == set(second.cells):
        raise refusal("ambiguous", "Both sides of the question name the same figure.", cells)
    require_one_unit(cells)
    if operation != "share":
        _require_like_periods(first, second)
    shared = shared_facets(cells)
    said_a, said_b = (
        f"{written(each.amount, each.unit)} ({about(each.operands[0], shared)})" for each in (a, b)
    )
    if operation == "change":
        found, words = _minus(b, a), f"From {said_a} to {said_b}, the change is"
    elif operation == "relative-change":
        found, words = _percent(_over(b, a), -1), f"From {said_a} to {said_b}, the change is"
    elif operation == "ratio":
        found, words = _over(a, b), f"{said_a} divided by {said_b} is"
    elif operation == "share":
        _require_part(a, b)
        found, words = _percent(_over(a, b)), f"{said_a} out of {said_b} is"
    else:
        found, words = _minus(a, b), f"{said_a} minus {said_b} is"
    outcome = written(found.amount, found.unit)
    if operation == "relative-change" and a.unit_kind == "percent":  # often taken for points
        outcome += f" of the first figure, or {written(_minus(b, a).amount, POINTS)}"
    subject = f"{listed(shared)}. " * bool(shared)
    return replace(
        found,
        operation=operation,
        value=found.amount,
        working=f"{subject}{words} {outcome}.",
        operands=(first, second),
    )


def _minus(a: Result, b: Result) -> Result:
    amount = float(Decimal(repr(a.amount)) - Decimal(repr(b.amount)))
    found = replace(a, amount=amount, step=a.step + b.step)
    return replace(found, unit=POINTS, unit_kind="points") if a.unit_kind == "percent" else found


def _over(a: Result, b: Result) -> Result:
    if b.amount <= 0 or a.amount < 0:
        detail = "A ratio or a relative change has no meaning from zero, or with a negative figure."
        raise refusal("other-unit", detail, (*a.cells, *b.cells))
    ratio = a.amount / b.amount
    step = (a.step + ratio * b.step) / b.amount
    return replace(a, amount=tidy(ratio), step=step, unit="times", unit_kind="other")


def _percent(ratio: Result, offset: float = 0) -> Result:
    amount = round((ratio.amount + offset) * PERCENT, 9)
    return replace(ratio, amount=amount, step=ratio.step * PERCENT, unit="%", unit_kind="percent")


def _require_part(part: Result, whole: Result) -> None:
    cells = (*part.cells, *whole.cells)
    if part.unit_kind in RELATIVE:
        raise refusal("other-unit", "One rate is not a share of another.", cells)
    if part.amount > whole.amount:
        raise refusal("no-subject", "The part is larger than the whole.", cells)
    inner, outer = _days(part.operands[0]), _days(whole.operands[0])
    if inner and outer and not outer[0] <= inner[0] <= inner[1] <= outer[1]:
        raise refusal("other-period", "The part and the whole are for different periods.", cells)


def _require_like_periods(a: Bound, b: Bound) -> None:
    """Refuse a week against a year, and periods that differ though the question named none."""
    one, other = a.cell.when, b.cell.when
    if not one or not other or len(a.cells) > 1 or len(b.cells) > 1 or one == other:
        return
    if a.subject.when == b.subject.when and one.period != other.period:
        detail = f"The figures are for different periods: {one.period} and {other.period}."
        raise refusal("other-period", detail, (a.cell, b.cell))
    if one.frequency != other.frequency and any(map(is_flow, a.ideas)):
        if a.cell.unit_kind in RELATIVE:
            return
        detail = f"{one.period} and {other.period} are periods of different lengths."
        raise refusal("other-period", detail, (a.cell, b.cell))


def _days(bound: Bound) -> tuple[str, str] | None:
    dated = [cell.when for cell in bound.cells if cell.when]
    return (min(each.start for each in dated), max(each.end for each in dated)) if dated else None
