"""Labels, and the paths and columns that they make: what periods and units are read from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.core.arrays import Key
from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language import Language
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.periods import NO_PERIOD, Period, find_periods, period_in
from warehouse_crawler.language.units import Unit, unit_in
from warehouse_crawler.tables.context import Context


class Label(NamedTuple):
    """One cell of a path, with what its text says when it is read alone."""

    text: str
    marks: tuple[str, ...] = ()
    period: Period = NO_PERIOD
    only_period: bool = False
    unit: Unit | None = None
    aggregate: str | None = None
    line: int = -1  # the table's column that holds a row's label, or the row that holds a column's
    name: str = ""  # the heading of that line, if it has one: "Month", "Age"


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
    return Label(text, marks, period, False, unit_in(text, language), aggregate_of(text, language))


class Heading(NamedTuple):
    """The whole path of a row or a column, from the outermost label to the nearest."""

    path: tuple[Label, ...] = ()
    aggregate: str | None = None
    notes: tuple[Note, ...] = ()
    doubt: str | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label.text for label in self.path if label.text))


def heading(
    path: Sequence[Label], context: Context, aggregate: str | None = None, marks: Iterable[str] = ()
) -> Heading:
    marks = [*(mark for label in path for mark in label.marks), *marks]
    return Heading(tuple(path), aggregate, context.notes_for(marks) if marks else ())


@dataclass
class Axis:
    """The paths along one side of a cross table, in the order of the sheet."""

    headings: list[Heading]
    cells: list[int]  # the cell that ends each path
    at: NDArray[np.intp]  # for each position in the table's matrix of figures, its path's index

    def facet(
        self, values: Sequence[Key], positions: NDArray[np.intp]
    ) -> tuple[list[Key], NDArray[np.intp]]:
        """Given a value for each path, return the distinct ones and each position's index."""
        distinct, indexes = arrays.coded(values)
        return distinct, indexes[self.at.ravel()[positions]]


@dataclass(frozen=True)
class LabelColumn:
    """A column of a flat table that holds no figures, as a sample shows it."""

    at: int
    header: str
    name: str  # the header as plain words
    texts: Sequence[str]  # distinct, and in the order of the file
    dates: Mapping[str, str] = field(default_factory=dict)  # that texts stand for, where stored
