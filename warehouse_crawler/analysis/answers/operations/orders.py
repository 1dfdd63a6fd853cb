"""The operations that put figures in order: comparison, extreme, rank and count."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from warehouse_crawler.analysis.answers.operations.results import (
    Result,
    listed,
    refusal,
    shared_facets,
)
from warehouse_crawler.analysis.answers.operations.units import require_one_unit
from warehouse_crawler.core.text import written
from warehouse_crawler.language.plans import Plan


class Entry(NamedTuple):
    """One of the areas, members or periods that are put in order, with its figure."""

    label: str
    result: Result


def extreme(plan: Plan, entries: Sequence[Entry]) -> Result:
    """Return the highest or lowest. Entries that tie are all named."""
    ordered = _ordered(plan, entries)
    if not 0 < plan.place <= len(ordered):
        raise refusal("no-subject", f"There are only {_described(ordered)}.")
    best = ordered[plan.place - 1].result
    tied = [each for each in ordered if each.result.amount == best.amount]
    label, end = " and ".join(each.label for each in tied), _end(plan)
    end = f"the {end}" if plan.place == 1 else f"number {plan.place} from the {end}"
    working = f"{label}: {written(best.amount, best.unit)}, {end} of {_described(ordered)}."
    for runner_up in ordered[ordered.index(tied[-1]) + 1 :][:1]:
        working += f" Next is {runner_up.label}: {written(runner_up.result.amount, best.unit)}."
    value = best.amount if plan.wants == "amount" else label
    found = replace(best, operation=plan.operation, value=value, working=working)
    return _from([*tied, *ordered], found)


def rank(plan: Plan, entries: Sequence[Entry], own: Entry) -> Result:
    """Return an entry's place, from 1. Entries that tie share the better place."""
    ordered = _ordered(plan, entries)
    place = [each.result.amount for each in ordered].index(own.result.amount) + 1
    working = (
        f"{own.label}, with {written(own.result.amount, own.result.unit)}, is number {place} "
        f"of {_described(ordered)}, counted from the {_end(plan)}."
    )
    return _from([own, *ordered], Result("rank", place, working, (), place))


def count(plan: Plan, entries: Sequence[Entry]) -> Result:
    """Count the entries beyond the plan's threshold, or with none, beyond zero."""
    ordered, limit = _ordered(plan, entries), plan.threshold or 0
    sign, side = (-1, "below") if plan.direction == "down" else (1, "above")
    found = sum(sign * each.result.amount > sign * limit for each in ordered)
    bar = written(limit, ordered[0].result.unit)
    working = f"Of {_described(ordered)}, the number {side} {bar} is {found:,}."
    return _from(ordered, Result("count", found, working, (), found, unit_kind="count"))


def _ordered(plan: Plan, entries: Sequence[Entry]) -> list[Entry]:
    cells = [cell for each in entries for cell in each.result.cells]
    if len({frozenset(each.result.cells) for each in entries}) < max(len(entries), 2):
        raise refusal("no-subject", "There are no distinct figures to put in order.", cells)
    require_one_unit(cells)
    return sorted(entries, key=lambda each: each.result.amount, reverse=plan.direction != "down")


def _from(entries: Sequence[Entry], result: Result) -> Result:
    operands = {bound.cells: bound for each in entries for bound in each.result.operands}
    return replace(result, operands=tuple(operands.values()))


def _end(plan: Plan) -> str:
    return "lowest" if plan.direction == "down" else "highest"


def _described(entries: Sequence[Entry]) -> str:
    operation = entries[0].result.operation
    noun = "figure" if operation in ("lookup", "sum") else operation.replace("-", " ")
    shared = listed(shared_facets(cell for each in entries for cell in each.result.cells))
    return f"{len(entries):,} {noun}s" + f" for {shared}" * bool(shared)
