"""Set a result against what the question says of it, and against those of other bindings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from warehouse_crawler.analysis.answers.binding import Bound
from warehouse_crawler.analysis.answers.operations.results import (
    RefusalError,
    Result,
    facets,
    refusal,
)
from warehouse_crawler.language.plans import Plan


def judged(plan: Plan, found: Result) -> Result:
    """Where the plan wants a truth, tell whether the amount lies on the side that it says."""
    if plan.wants != "truth":
        return found
    level = plan.threshold
    if level is None and found.operation in ("lookup", "sum", "share"):
        detail = "No figure settles this question. Ask for an amount, or compare two figures."
        raise refusal("no-subject", detail, found.cells)
    gap = found.amount - (float(found.operation == "ratio") if level is None else level)
    value = gap < 0 if plan.direction == "down" else gap > 0
    rivals, superseded = (
        tuple(each for each in map(partial(judged, plan), others) if each.value != value)
        for others in (found.rivals, found.superseded)
    )
    return replace(found, value=value, rivals=rivals, superseded=superseded)


def weighed(operation: Callable[..., Result], *bounds: Bound) -> Result:
    """Apply an operation to the figures, then to their rivals and their earlier editions."""
    found = operation(*bounds)

    def others(alternatives: Callable[[Bound], Iterable[Bound]]) -> tuple[Result, ...]:
        results = []
        for at, bound in enumerate(bounds):
            for other in alternatives(bound):
                # A rival brings the other figures of its own table, where it has some.
                chosen = [
                    next((r for r in alternatives(each) if _beside(r, other)), each)
                    for each in bounds
                ]
                chosen[at] = other
                with suppress(RefusalError):
                    results.append(operation(*chosen))
        distinct = {each.cells: each for each in results if not each.agrees_with(found)}
        return tuple(distinct.values())

    return replace(
        found, rivals=others(lambda b: b.rivals), superseded=others(lambda b: b.superseded)
    )


def _beside(a: Bound, b: Bound) -> bool:
    """Whether two figures are of one table and measure, and differ in one thing at most."""
    return a.cell.table is b.cell.table and len(set(facets(a.cell)) - set(facets(b.cell))) <= 1
