"""What a row path or a column path says of the figures under it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language import Language
from warehouse_crawler.language.labels import aggregate_of, quantity_of
from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.periods import NO_PERIOD, Period, combine, find_periods, period_in
from warehouse_crawler.language.units import Unit, is_money, is_percent, scale_of, unit_in
from warehouse_crawler.tables.figures.context import Context


class Label(NamedTuple):
    """One cell of a path."""

    text: str
    marks: tuple[str, ...] = ()
    period: Period = NO_PERIOD
    only_period: bool = False
    unit: Unit | None = None
    aggregate: str | None = None
    quantity: str = (
        ""  # "rate" or "count", where the wording shows that the table's unit is not its
    )


def read_label(text: str, context: Context, hint: str = "", date: str | None = None) -> Label:
    if date:
        return Label(squeeze(text), (), Period(date[:4], date[5:]), True)
    return _read_label(text, context.marks, hint, context.language)


@lru_cache(maxsize=50_000)
def _read_label(text: str, explained: frozenset[str], hint: str, language: Language) -> Label:
    text, marks = split_marks(text, explained)
    period = period_in(text, hint, language)
    if find_periods(text, hint, language)[1]:
        return Label(text, marks, period, True)
    wording = aggregate_of(text, language), quantity_of(text, language)
    return Label(text, marks, period, False, unit_in(text, language), *wording)


class Heading(NamedTuple):
    """A whole path."""

    labels: tuple[str, ...] = ()
    when: tuple[Period, bool] = (NO_PERIOD, False)  # and whether a label gives nothing else
    what: tuple[Unit | None, str] = (None, "")  # unit and quantity
    aggregate: str | None = None
    notes: tuple[Note, ...] = ()


def heading(
    path: Sequence[Label], context: Context, aggregate: str | None = None, marks: Iterable[str] = ()
) -> Heading:
    dated = [label for label in path if label.period != NO_PERIOD]
    exact = [label for label in dated if label.only_period]
    dated = exact if any(label.period.year for label in exact) else dated
    unit = next((label.unit for label in reversed(path) if label.unit), None)
    quantity = next((label.quantity for label in reversed(path) if label.quantity), "")
    marks = [*(mark for label in path for mark in label.marks), *marks]
    return Heading(
        tuple(dict.fromkeys(label.text for label in path if label.text)),
        (combine(label.period for label in dated), bool(exact)),
        (unit, quantity),
        aggregate,
        context.notes_for(marks) if marks else (),
    )


def period_of(row: tuple[Period, bool], column: tuple[Period, bool], table: Period) -> str | None:
    """A label that is only a period outranks one that mentions it, and both outrank the title."""
    order = (column, row) if row[1] > column[1] else (row, column)
    period = combine(each for each, _ in order)
    if not period.year:
        period = Period(table.year, period.part or table.part)
    return str(period) or None


def unit_of(
    row: tuple[Unit | None, str], column: tuple[Unit | None, str], context: Context
) -> Unit | None:
    table, language = context.unit, context.language
    own = [unit for unit in (column[0], row[0]) if unit]
    if own:  # a percentage of, or a change in, something that has a unit is still a percentage
        return next((unit for unit in own if is_percent(unit.text, language)), own[0])
    if table is None:
        return None
    quantities = row[1], column[1]
    parts = language.pattern(r" ?[・、;] ?| <labels.and> (?:<units.in> )?").split(table.text)
    percent = [is_percent(part, language) for part in parts]
    if (
        len(parts) == 2 and sum(percent) == 1
    ):  # "millions of yen, %": each figure has one of the two
        text = parts[percent.index("rate" in quantities)]
        return Unit(text, scale_of(text, language))
    money = is_money(table.text, language)
    if ("rate" in quantities and table.scale) or (
        "count" in quantities and (money or "100" in table.text)
    ):
        return None
    return table


def crossed_aggregate(row: str | None, column: str | None) -> str | None:
    return "of which" if "of which" in (row, column) else row or column
