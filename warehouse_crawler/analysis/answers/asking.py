"""Answer a question or a plan, or say why there is no answer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import pyarrow as pa

from warehouse_crawler.analysis.answers.binding import Binder, Cell, Unbound
from warehouse_crawler.analysis.answers.operations import Result, evaluate
from warehouse_crawler.analysis.answers.operations.sides import is_one_part
from warehouse_crawler.analysis.series import SeriesColumn
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import shorten, squeeze, written
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.asking import plan_to_json, read_question
from warehouse_crawler.language.ideas import ideas_in
from warehouse_crawler.language.plans import Plan
from warehouse_crawler.store.warehouse import Warehouse

LONGEST_QUESTION = 1000  # characters: several times the longest sentence that people ask
MOST_CANDIDATES = 10
_EXAMPLE = '"What was the unemployment rate in 2023?"'
EXPLANATIONS = {
    "no-subject": "No table has a figure on this subject.",
    "other-place": "There are figures on this subject, but not for this place.",
    "other-period": "There are figures on this subject, but not for this period.",
    "other-unit": "There are figures on this subject, but in another unit.",
    "ambiguous": "Several figures fit, and they give different answers. Say which you mean.",
}


def readings_of(question: str) -> list[Plan]:
    """Return the plans that a question may stand for, the likeliest first."""
    text = squeeze(question.encode(errors="replace").decode().replace("\0", " "))
    if not text:
        raise UsageError(f"The question is empty. Ask one, such as {_EXAMPLE}")
    if len(text) > LONGEST_QUESTION:
        raise UsageError(
            f"This question is longer than {LONGEST_QUESTION:,} characters. Give one sentence."
        )
    plans = [plan for plan in read_question(text) if _names_something(plan)]
    if not plans:
        raise UsageError(
            f"{shorten(text, 40)!r} asks for no figure. Say what is counted or measured, "
            f"as in {_EXAMPLE}"
        )
    return plans


def answer(warehouse: Warehouse, plans: Sequence[Plan]) -> Record:
    """Return the record of the first reading that the figures answer, or of the best refusal."""
    plan, found = _chosen(plans, Binder(warehouse))
    record: Record = {"value": None, "unit": None, "operation": plan.operation, "working": None}
    record |= {"reason": None, "explanation": None, "plan": plan_to_json(plan)}
    for key in ("assumed", "doubts", "missing", "evidence", "nearest", "candidates"):
        record[key] = []
    if isinstance(found, Unbound):
        shown = "candidates" if found.reason == "ambiguous" else "nearest"
        return record | {
            "reason": found.reason,
            "explanation": found.detail or EXPLANATIONS[found.reason],
            "missing": list(found.missing),
            shown: records_of(warehouse, found.nearest[:MOST_CANDIDATES]),
        }
    return record | {
        "value": found.value,
        "unit": None if isinstance(found.value, str | bool) else found.unit,
        "operation": found.operation,
        "working": found.working,
        "assumed": [*found.assumed, *map(_earlier, found.superseded[:1])],
        "doubts": list(found.doubts),
        "evidence": records_of(warehouse, found.cells),
    }


def _earlier(result: Result) -> str:
    value = result.value
    said = value if isinstance(value, str) else written(value, result.unit)
    said = "the opposite" if isinstance(value, bool) else said
    return f"the latest edition; an earlier one gives {said}"


def _chosen(plans: Sequence[Plan], binder: Binder) -> tuple[Plan, Result | Unbound]:
    refusals: list[tuple[Plan, Unbound]] = []
    for at, plan in enumerate(plans):
        found, later = evaluate(plan, binder), plans[at + 1 :]
        if isinstance(found, Result) and any(is_one_part(found, x, binder) for x in later):
            continue
        if isinstance(found, Result) and found.rivals:
            cells = (bound.cell for each in (found, *found.rivals) for bound in each.operands)
            found = Unbound("ambiguous", nearest=tuple(dict.fromkeys(cells)))
        if isinstance(found, Result):
            return _published(found, later, binder) or (plan, found)
        if found.reason == "ambiguous" and len(found.nearest) > 1:
            # A less likely reading must not choose among figures that fit the likelier one.
            return plan, found
        refusals.append((plan, found))
    return min(refusals, key=lambda refused: len(refused[1].missing))


def _published(
    computed: Result, readings: Sequence[Plan], binder: Binder
) -> tuple[Plan, Result] | None:
    """Find the publisher's own figure for a computed one, which has none of its rounding."""
    if computed.operation == "lookup" or isinstance(computed.value, str | bool):
        return None
    for plan in readings:
        found = plan.operation == "lookup" and evaluate(plan, binder)
        if (
            isinstance(found, Result)
            and not found.rivals
            and {found.unit_kind, computed.unit_kind} in ({found.unit_kind}, {"percent", "points"})
            and abs(found.amount - computed.amount) <= (found.step + computed.step) / 2
        ):
            return plan, found
    return None


def _names_something(plan: Plan) -> bool:
    terms = (term for subject in plan.subjects for term in ideas_in(subject.words))
    return any(term.weight != "stop" and any(map(str.isalpha, term.text)) for term in terms)


def records_of(warehouse: Warehouse, cells: Sequence[Cell]) -> list[Record]:
    """Read the cells' records in their order, with one reading of each table."""
    found: dict[Cell, Record] = {}
    series_of = SeriesColumn(warehouse)
    for table, group in groupby(sorted(cells, key=lambda c: id(c.table)), lambda c: c.table):
        own = list(group)
        at = [cell.at for cell in own]
        ids = series_of(
            *map(pa.array, ([table.part.id] * len(at), table.ordinal[at], table.number[at]))
        )
        for cell, record, series in zip(own, table.records(at), ids.to_pylist(), strict=True):
            found[cell] = record | {"series": series}
    return [found[cell] for cell in cells]
